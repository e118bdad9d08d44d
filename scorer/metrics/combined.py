"""Metrics that are made of others: a mean of metrics, and one metric's mean over the slices."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, Protocol, Self

import numpy as np

from scorer.base.arrays import Floats, Ints
from scorer.base.toml_keys import key, one_of
from scorer.metrics.base import Known, Metric
from scorer.metrics.weights import Weights


class Sliced(Protocol):
    @property
    def slices(self) -> Sequence[tuple[Any, Ints, Ints]]:
        """For each slice: its pair, the indices of its units in the test set, and the units' sizes."""


@dataclass(frozen=True, kw_only=True)
class Combined(Metric[Any]):
    parts: tuple[Metric[Any], ...]

    @classmethod
    def of(cls, parts: Sequence[Metric[Any]], family: str, words: str) -> Self:
        """Return the combination of these metrics, which has the requirements of all of them."""
        return cls(
            parts=tuple(parts),
            family=family,
            words=words,
            bounds=(fmean(part.bounds[0] for part in parts), fmean(part.bounds[1] for part in parts)),
            lower_is_better=parts[0].lower_is_better,
            whole_numbers=all(part.whole_numbers for part in parts),
            of_entities=any(part.of_entities for part in parts),
            of_types=any(part.of_types for part in parts),
            is_smooth=all(part.is_smooth for part in parts),
            tells_errors_apart=any(part.tells_errors_apart for part in parts),
            needs_scores=any(part.needs_scores for part in parts),
        )

    @property
    def simple_parts(self) -> list[Metric[Any]]:
        return [simple for part in self.parts for simple in part.simple_parts]

    def observations(self, pair: Any) -> float | None:
        return min(filter(None, (part.observations(pair) for part in self.parts)), default=None)

    @property
    def needs_slices(self) -> bool:
        return any(part.needs_slices for part in self.parts)

    @property
    def code_file(self) -> str | None:
        return next(filter(None, (part.code_file for part in self.parts)), None)

    def with_code(self, source: bytes) -> Self:
        return replace(self, parts=tuple(part.with_code(source) for part in self.parts))

    @property
    def is_ready(self) -> bool:
        return all(part.is_ready for part in self.parts)

    def faults(self, known: Known) -> list[str]:
        faults = [fault for part in self.parts for fault in part.faults(known)]
        if len({part.lower_is_better for part in self.parts}) > 1:
            faults.append("A mean cannot mix higher-is-better and lower-is-better metrics.")
        if len({part.code_file for part in self.parts} - {None}) > 1:
            faults.append("The Python metrics of one mean must be in one file.")
        return faults


class Mean(Combined):
    def compute(self, pair: Any, weights: Weights) -> Floats:
        mean: Floats = np.mean([part.compute(pair, weights) for part in self.parts], axis=0)
        return mean

    def reference(self, pair: Any) -> float | None:
        scores = [score for part in self.parts if (score := part.reference(pair)) is not None]
        return fmean(scores) if len(scores) == len(self.parts) else None

    @property
    def spec(self) -> dict[str, Any]:
        return {"mean": [part.spec for part in self.parts]}

    @property
    def name(self) -> str:
        return f"mean({', '.join(part.name for part in self.parts)})"

    @property
    def title(self) -> str:
        return f"mean of {' and '.join(part.title for part in self.parts)}"


@dataclass(frozen=True, kw_only=True)
class PerSlice(Combined):
    """A metric's mean over the slices. A resample's mean leaves out the slices that it has no item of."""

    takes: tuple[str, ...] = ("per", "weigh")

    per: str | None = key(one_of("slice"), None)
    weigh: str | None = key(one_of("size"), None)

    @property
    def needs_slices(self) -> bool:
        return bool(self.per)

    def compute(self, pair: Sliced, weights: Weights) -> Floats:
        if not pair.slices:  # the pair is one slice itself
            return self.parts[0].compute(pair, weights)
        total = np.zeros(len(weights))
        total_weight = np.zeros(len(weights))
        for part, units, lengths in pair.slices:
            (size,) = weights.part(np.arange(len(weights)), units).sums(lengths)
            drawn = np.flatnonzero(size)
            weight = size[drawn] if self.weigh else 1
            if len(drawn):
                total[drawn] += weight * self.parts[0].compute(part, weights.part(drawn, units))
                total_weight[drawn] += weight
        return total / total_weight

    def reference(self, pair: Sliced) -> float | None:
        if not pair.slices:
            return self.parts[0].reference(pair)
        scores = [score for part, _, _ in pair.slices if (score := self.parts[0].reference(part)) is not None]
        sizes = [int(lengths.sum()) for _, _, lengths in pair.slices]
        return fmean(scores, sizes if self.weigh else None) if len(scores) == len(sizes) else None

    def faults(self, known: Known) -> list[str]:
        faults = super().faults(known)
        if not self.per:
            faults.append("""'weigh' can be used only with per = "slice".""")
        return faults

    @property
    def spec(self) -> dict[str, Any]:
        inner = self.parts[0].spec
        return ({"name": inner} if isinstance(inner, str) else inner) | self.options

    @property
    def name(self) -> str:
        options = ", ".join(f'{name}="{value}"' for name, value in self.options.items())
        inner = self.parts[0].name
        return f"{inner[:-1]}, {options})" if inner.endswith(")") else f"{inner}({options})"

    @property
    def title(self) -> str:
        return f"{self.parts[0].title}, mean over slices{' by size' if self.weigh else ''}"

"""What every metric declares."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple, Self, TypeVar

from scorer.base import toml_keys
from scorer.base.arrays import Floats
from scorer.metrics.weights import Weights

T = TypeVar("T", contravariant=True)
SHARE = (0.0, 1.0)
CORRELATION = (-1.0, 1.0)
_OPTIONS_IN_WORDS = {
    "labels": "over {}",
    "positive": "of {}",
    "match": "{} match",
    "k": "top {}",
    "clip": "clipped at {}",
    "ties=gold-order": "ties in the order of the gold",
    "ties=trec": "ties as in trec_eval",
    "empty=skip": "over queries with a relevant item",
    "normalize=squad": "normalized as in SQuAD",
    "normalize=none": "not normalized",
    "tokens=mixed": "by character in scripts without spaces",
    "tokens=spaces": "split at spaces",
}


@dataclass(frozen=True)
class Known:
    """A task's classes. If the task does not list them, they are empty until its gold is read."""

    labels: Sequence[str] = ()
    types: Sequence[str] = ()  # entity types
    positive: str | None = None
    parents: Mapping[str, Sequence[str]] = field(default_factory=dict)  # each label's parents

    @property
    def usual_positive(self) -> str | None:
        """The positive label. If the task names none, it is 1 for labels 0 and 1, or true for booleans."""
        if self.positive:
            return self.positive
        spellings = {label.casefold(): label for label in self.labels}
        if spellings.keys() == {"0", "1"}:
            return spellings["1"]
        if spellings.keys() == {"false", "true"}:
            return spellings["true"]
        return None


class Measures(NamedTuple):
    """What an F1 is made of."""

    precision: float
    recall: float
    aligned_accuracy: float | None = None  # a parser's accuracy on the words that match a gold word


@dataclass(frozen=True, kw_only=True)
class Metric(ABC, Generic[T]):
    """A metric on pairs of the type T. Its options are the fields that it declares with `key`."""

    family: str  # its name without options
    words: str  # its title without options
    bounds: tuple[float, float]
    lower_is_better: bool
    whole_numbers: bool = False  # it sums only counts, for which single precision is exact and faster
    is_smooth: bool = False  # it measures the size of each error, instead of counting correct items
    tells_errors_apart: bool = True  # the score depends on which wrong label an item gets
    of_entities: bool = False  # its classes are entity types, and not labels
    takes: tuple[str, ...] = ()  # the options that a task may set
    of_types: bool = True  # it distinguishes entity types
    needs_scores: bool = False  # a run must have scores, with or without labels
    needs_only_an_order: bool = False  # only the order of the scores matters, and not their values
    needs_soft_labels: bool = False  # the gold must have soft labels

    @abstractmethod
    def compute(self, pair: T, weights: Weights) -> Floats:
        """Return a value for each weighting."""

    @abstractmethod
    def reference(self, pair: T) -> float | None:
        """Return the score by a library or a plain second implementation, or None if there is neither."""

    def observations(self, pair: T) -> float | None:
        """Return the number of observations behind the score, or None if it is the number of gold items."""
        return None

    def outcomes(self, pair: T) -> Floats | None:
        """Return a replacement for the pair's `outcomes`, or None if those suit this metric."""
        return None

    def measures(self, pair: T) -> Measures | None:
        """Return the precision and the recall, if the metric is an F score."""
        return None

    @property
    def simple_parts(self) -> list[Metric[Any]]:
        """The metrics that this metric is a mean of, or else just this metric."""
        return [self]

    @property
    def needs_slices(self) -> bool:
        return False

    @property
    def needs_rows(self) -> bool:
        """Whether it is given all columns of the gold and of the run."""
        return False

    @property
    def needs_order(self) -> bool:
        """Whether the score depends on the order of the task's labels."""
        return False

    @property
    def code_file(self) -> str | None:
        """The organizer's Python file that the metric runs, relative to the suite's folder."""
        return None

    def with_code(self, source: bytes) -> Self:
        return self

    @property
    def is_ready(self) -> bool:
        """Whether the metric can be computed. A custom metric cannot until its code is loaded."""
        return True

    def faults(self, known: Known) -> list[str]:
        """Return an error message for each reason why the metric cannot be used for this task."""
        return []

    @cached_property
    def options(self) -> dict[str, Any]:
        return toml_keys.table_of(self)

    @property
    def spec(self) -> str | dict[str, Any]:
        """The metric as suite.toml has it."""
        return {"name": self.family, **self.options} if self.options else self.family

    @cached_property
    def name(self) -> str:
        """The canonical name, including the options, as in `micro_f1(without=["Other"])`."""
        options = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.options.items()]
        return f"{self.family}({', '.join(options)})" if options else self.family

    @property
    def title(self) -> str:
        """The metric in words that a paper could print, as in "micro F1 (without Other)"."""
        options = []
        for name, value in self.options.items():
            shown = ", ".join(value) if isinstance(value, list) else value
            usual = _OPTIONS_IN_WORDS.get(name, name + " {}")
            options.append(_OPTIONS_IN_WORDS.get(f"{name}={shown}", usual).format(shown))
        return f"{self.words} ({'; '.join(options)})" if options else self.words


@dataclass(frozen=True, kw_only=True)
class Formula(Metric[T]):
    """A metric with no options. `formula` computes it, and `second` checks it for `--verify`."""

    formula: Callable[[T, Weights], Floats]
    second: Callable[[T], float]

    def compute(self, pair: T, weights: Weights) -> Floats:
        return self.formula(pair, weights)

    def reference(self, pair: T) -> float:
        return float(self.second(pair))


def by_name(*metrics: Metric[T]) -> dict[str, Metric[T]]:
    return {metric.family: metric for metric in metrics}

"""The gold and a run of spans, counted by entity and by character."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from scorer.base import limits
from scorer.base.arrays import LABEL, Array, Floats, Ints, Values, tuples
from scorer.fields.labels import NO_ANSWER
from scorer.kinds.base import Gold
from scorer.kinds.entity_pair import EntityPair
from scorer.metrics import matching
from scorer.metrics.base import Metric
from scorer.metrics.counts import Counts, Events
from scorer.metrics.entities import Listed
from scorer.metrics.matching import Entities

_UNTYPED = "span"
STRIDE = limits.OFFSET + 1  # a character's position in the test set is: its unit × STRIDE + its offset


def _characters(first: Ints, last: Ints, units: int) -> Floats:
    """Return how many characters these spans cover in each unit."""
    order = np.argsort(first, kind="stable")
    first = first[order]
    last = last[order]
    covered_before = np.maximum.accumulate(np.concatenate([[-1], last[:-1]]))[: len(last)]
    added = (last - np.maximum(first - 1, covered_before)).clip(min=0)
    return np.bincount(first // STRIDE, added, units).astype(float)


def _pieces(spans: Iterable[tuple[int, ...]]) -> Iterator[tuple[int, int, int]]:
    for start, end, code, *gaps in spans:
        edges = [start, *gaps, end]
        yield from ((left, right, code) for left, right in zip(edges[::2], edges[1::2], strict=True))


class SpanPair(EntityPair):
    baseline_name = "predicting no spans"

    def __init__(self, gold: Gold, run: Values, labels: Sequence[str]) -> None:
        super().__init__(gold, run)
        self.has_types = bool(labels)
        self.types = (*(labels or [_UNTYPED]), NO_ANSWER)
        self._counts: dict[str, Counts] = {}  # a cache, by the option `match`

    def _as_entities(self, by_item: Array) -> Entities:
        """Return these spans as entities, with positions in the whole test set (see STRIDE)."""
        by_unit = by_item[np.argsort(self.unit_of)]
        sizes = np.fromiter(map(len, by_unit), np.intp, len(by_unit))
        spans = list(chain.from_iterable(by_unit))
        gaps = None
        if max(map(len, spans), default=3) > 3:  # after start, end and type come the edges of any gaps
            gaps = tuples([span[3:] for span in spans])
            spans = [span[:3] for span in spans]
        start, end, types = np.fromiter(chain.from_iterable(spans), np.intp, 3 * len(spans)).reshape(-1, 3).T
        text_start = np.repeat(np.arange(len(by_unit)) * STRIDE, sizes)
        return Entities(text_start + start, text_start + end - 1, np.ascontiguousarray(types), gaps)

    @cached_property
    def spans(self) -> Entities:
        return self._as_entities(self.predicted)

    @cached_property
    def pieces(self) -> Entities:
        """The run's spans, with each discontinuous span split into its pieces."""
        if self.spans.gaps is None:
            return self.spans
        return self._as_entities(tuples([tuple(sorted(_pieces(spans))) for spans in self.predicted]))

    @cached_property
    def events(self) -> Events:
        return Events(self.spans.first // STRIDE, self.spans.type, len(self.types))

    def entities(self, strict: bool = False) -> tuple[Entities, Entities]:
        return self.perfect.spans, self.spans

    def entity_counts(self, strict: bool = False, match: str = "exact") -> Counts:
        if match in self._counts:
            return self._counts[match]
        if match == "proportional":
            gold, run = self.perfect.pieces, self.pieces
            counts = matching.proportional_counts(gold, run, lambda place: place // STRIDE, self.types)
        else:
            gold, run = self.entities()
            counts = matching.counts(self.perfect.events, gold, run, self.events.unit, match, self.types)
        self._counts[match] = counts
        return counts

    def listed_entities(self, strict: bool) -> tuple[Listed, Listed]:
        def listed(side: Array) -> Listed:
            return [
                [(start, end, self.types[code], *gaps) for start, end, code, *gaps in spans] for spans in side
            ]

        return listed(self.gold.truth), listed(self.predicted)

    @cached_property
    def set_sizes(self) -> tuple[Floats, Floats]:
        gold = self.perfect.pieces
        run = self.pieces
        units = self.gold.units
        both = _characters(gold.first, gold.last, units) + _characters(run.first, run.last, units)
        either = _characters(np.append(gold.first, run.first), np.append(gold.last, run.last), units)
        return both - either, both

    def plain_sets(self) -> list[tuple[Set[int], Set[int]]]:
        def covered(spans: Iterable[tuple[int, ...]]) -> set[int]:
            return {place for start, end, _ in _pieces(spans) for place in range(start, end)}

        return list(zip(map(covered, self.gold.truth), map(covered, self.predicted), strict=True))

    def outcomes(self, metric: Metric[Self]) -> Array:
        if metric.of_entities:
            errors = self.entity_counts(match=metric.options.get("match", "exact")).errors
            return errors.by_unit(self.gold.units)[self.unit_of]
        shared, both = self.set_sizes
        differing: Array = both - 2 * shared
        return differing[self.unit_of]

    def agreement(self) -> float:
        """Return the character overlap with the gold. Chance is the overlap with the next text's gold."""
        shared, both = (float(part.sum()) for part in self.set_sizes)
        shifted = self.with_run(Values({LABEL: np.roll(self.predicted, 1)}))
        chance = float(shifted.set_sizes[0].sum())
        return (shared - chance) / (both / 2 - chance) if both / 2 > chance else 1.0

    def reading_agreement(self) -> float:
        """Return the F1 of exact boundaries, which falls to 0 if all offsets are slightly wrong."""
        gold, run = self.entities()
        hits = float(matching.among(run, gold, typed=False).sum())
        return 2 * hits / max(len(gold.first) + len(run.first), 1)

    def observations(self) -> int:
        # A span counts as several observations: guessing both of its ends is far harder than a class.
        return 4 * len(self.perfect.spans.first)

    def baseline(self) -> Values:
        return Values({LABEL: tuples([()] * len(self.gold))})

    def text_of(self, item: int) -> str:
        return self.gold.texts[self.gold.text_name][item] if self.gold.text_name else ""

    @cached_property
    def row_of_unit(self) -> list[int]:
        return list(np.argsort(self.unit_of).tolist())

    def written(self, entities: Entities) -> Values:
        rows: list[set[tuple[int, ...]]] = [set() for _ in self.row_of_unit]
        for (first, last, *gaps), code in zip(entities.outlines(), entities.type.tolist(), strict=True):
            rows[self.row_of_unit[first // STRIDE]].add((first % STRIDE, last % STRIDE + 1, code, *gaps))
        return Values(self.run | {LABEL: tuples([tuple(sorted(spans)) for spans in rows])})

    def mentions(self) -> list[str]:
        return [
            self.text_of(row)[start:end] for row in self.row_of_unit for start, end, *_ in self.predicted[row]
        ]

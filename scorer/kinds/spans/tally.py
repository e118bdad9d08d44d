"""A run of spans, counted by entity and by character."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from scorer import limits
from scorer.arrays import Floats, Values
from scorer.kept import Keeper
from scorer.kinds import mistakes
from scorer.kinds.base import Tally
from scorer.kinds.mistakes import Mistake, Stretch
from scorer.kinds.task import Gold
from scorer.metrics import matching
from scorer.metrics.counts import NO_ANSWER, Counts, Events
from scorer.metrics.entities import Listed
from scorer.metrics.matching import Entities

_STRIDE = limits.OFFSET + 1  # from one text's places to the next one's


def _characters(first: Values, last: Values, units: int) -> Floats:
    """By unit, how many these spans cover."""
    order = np.argsort(first, kind="stable")
    first, last = first[order], last[order]
    covered = np.maximum.accumulate(np.concatenate([[-1], last[:-1]]))[: len(last)]
    return np.bincount(first // _STRIDE, (last - np.maximum(first - 1, covered)).clip(min=0), units).astype(
        float
    )


class SpanTally(Tally, Keeper):
    def __init__(self, gold: Gold, predicted: Values, types: Sequence[str]) -> None:
        super().__init__(gold, predicted)
        self.types = (*types, NO_ANSWER)

    def _flat(self, values: Values) -> Entities:
        by_unit = values[np.argsort(self.gold.unit_of)]
        sizes = np.fromiter(map(len, by_unit), np.intp, len(values))
        numbers = np.fromiter(
            chain.from_iterable(chain.from_iterable(by_unit)), np.intp, 3 * int(sizes.sum())
        )
        start, end, types = numbers.reshape(-1, 3).T
        base = np.repeat(np.arange(len(values)) * _STRIDE, sizes)
        return Entities(base + start, base + end - 1, np.ascontiguousarray(types))

    def entities(self, strict: bool = False) -> tuple[Entities, Entities]:
        gold = self.gold.kept("entities", lambda: self._flat(self.gold.truth))
        return gold, self.kept("entities", lambda: self._flat(self.predicted))

    def entity_counts(self, strict: bool = False, match: str = "exact") -> Counts:
        gold, found = self.entities()
        events = self.gold.kept("types", lambda: Events(gold.first // _STRIDE, gold.type, len(self.types)))
        return self.kept(
            match, lambda: matching.counts(events, gold, found, found.first // _STRIDE, match, self.types)
        )

    def listed_entities(self, strict: bool) -> tuple[Listed, Listed]:
        gold, found = (
            [[(a, b, self.types[t]) for a, b, t in spans] for spans in side]
            for side in (self.gold.truth, self.predicted)
        )
        return gold, found

    @cached_property
    def _sizes(self) -> tuple[Floats, Floats]:
        (gold, found), units = self.entities(), self.gold.units
        both = _characters(gold.first, gold.last, units) + _characters(found.first, found.last, units)
        either = _characters(
            np.concatenate([gold.first, found.first]), np.concatenate([gold.last, found.last]), units
        )
        return both - either, both

    def set_sizes(self) -> tuple[Floats, Floats]:
        return self._sizes

    def plain_sets(self) -> list[tuple[Set[int], Set[int]]]:
        gold, found = (
            [{at for a, b, _ in spans for at in range(a, b)} for spans in side]
            for side in (self.gold.truth, self.predicted)
        )
        return list(zip(gold, found, strict=True))

    def mistakes(self) -> Iterable[Mistake]:
        """With places counted in each text."""
        row_of = np.argsort(self.gold.unit_of).tolist()

        def within(found: Stretch | None) -> Stretch | None:
            return found and Stretch(found.first % _STRIDE, found.last % _STRIDE, found.label)

        for found in mistakes.of_entities(*self.entities(), self.types):
            truth, guess = within(found.gold_stretch), within(found.predicted_stretch)
            yield replace(
                found, item=row_of[found.item // _STRIDE], gold_stretch=truth, predicted_stretch=guess
            )

    def errors_by_label(self) -> dict[str, float]:
        return self.entity_counts().errors_by_name()

    def agreement(self) -> float:
        """How far its characters overlap the gold's, beyond how far they overlap the next text's."""
        shared, both = (float(part.sum()) for part in self.set_sizes())
        chance = float(SpanTally(self.gold, np.roll(self.predicted, 1), self.types[:-1]).set_sizes()[0].sum())
        return (shared - chance) / (both / 2 - chance) if both / 2 > chance else 1.0

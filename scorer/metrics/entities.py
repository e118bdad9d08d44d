"""Metrics over entities. As in seqeval, the macro average also counts a type that is only predicted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np

from scorer.arrays import Flags, Ints
from scorer.metrics.averages import Averaged
from scorer.metrics.counts import Counts, Totals

Entity = tuple[int, int, str]  # its start, its exclusive end and its type
Listed = list[list[Entity]]  # by sentence or text


class Entities(NamedTuple):
    """In text order."""

    first: Ints
    last: Ints
    type: Ints

    def only(self, kept: Flags | Ints) -> Entities:
        return Entities(self.first[kept], self.last[kept], self.type[kept])


class WithEntities(Protocol):
    def entity_counts(self, strict: bool) -> Counts | None: ...

    def listed_entities(self, strict: bool) -> tuple[Listed, Listed] | None:
        """The gold's and the run's, found by other means than the counts were."""


def matches(gold: Entities, predicted: Entities) -> tuple[Flags, Flags]:
    """For each predicted entity: whether gold has one with its boundaries, and one with its type too."""
    if not len(gold.first):
        return np.zeros(len(predicted.first), dtype=bool), np.zeros(len(predicted.first), dtype=bool)
    near = np.searchsorted(gold.first, predicted.first).clip(max=len(gold.first) - 1)
    bounds = (gold.first[near] == predicted.first) & (gold.last[near] == predicted.last)
    return bounds, bounds & (gold.type[near] == predicted.type)


def outcomes(gold: Entities, predicted: Entities) -> dict[str, int]:
    """What became of each gold entity, and how many predicted ones touch no gold entity."""

    def touched(these: Entities, others: Entities) -> int:
        begun = np.searchsorted(others.first, these.last, side="right")
        return int((begun > np.searchsorted(others.last, these.first)).sum())

    same_bounds, right = (int(mask.sum()) for mask in matches(gold, predicted))
    found = touched(gold, predicted)
    return {
        "correct": right,
        "wrong type": same_bounds - right,
        "wrong boundary": found - same_bounds,
        "missed": len(gold.first) - found,
        "spurious": len(predicted.first) - touched(predicted, gold),
    }


@dataclass(frozen=True, kw_only=True)
class OverEntities(Averaged[WithEntities]):
    strict: bool = False
    of_entities: bool = True

    def counts(self, tally: WithEntities) -> Counts | None:
        return tally.entity_counts(self.strict)

    def counted(self, tally: WithEntities, names: Sequence[str], totals: Totals) -> Flags:
        return totals.gold + totals.predicted > 0

    def reference(self, tally: WithEntities) -> float:
        sides = tally.listed_entities(self.strict)
        if sides is None:
            return nan
        gold, found = ({(n, *entity) for n, unit in enumerate(side) for entity in unit} for side in sides)
        hits, both = Counter(e[3] for e in gold & found), Counter(e[3] for e in [*gold, *found])
        if not both:
            return 0.0
        if self.average == "micro":
            return 2 * hits.total() / both.total()
        return fmean(2 * hits[name] / both[name] for name in both)

"""Precision, recall and F over entities.

As in seqeval, the macro average also counts a type that is only predicted.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import nan
from statistics import fmean
from typing import Any, Protocol

from scorer.base.arrays import Flags
from scorer.base.toml_keys import key, one_of
from scorer.metrics.averages import Averaged, named
from scorer.metrics.base import Metric, by_name
from scorer.metrics.counts import Counts, Totals
from scorer.metrics.matching import MATCHES

Entity = tuple[Any, ...]  # its start, its exclusive end, its type, and the edges of any gaps
Listed = list[list[Entity]]  # the entities of each sentence or text, in text order


def _edges(entity: Entity) -> list[int]:
    return [entity[0], *entity[3:], entity[1]]


def _merged(entities: list[Entity]) -> list[Entity]:
    """Merge overlapping pieces of the same type. This simple version is for the second implementation."""
    merged: list[Entity] = []
    for entity in entities:
        edges = _edges(entity)
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            piece = start, end, entity[2]
            touched = [other for other in merged if other[2] == piece[2] and _overlap(other, piece)]
            merged = [other for other in merged if other not in touched]
            starts, ends, _ = zip(piece, *touched, strict=True)
            merged.append((min(starts), max(ends), entity[2]))
    return merged


def _overlap(a: Entity, b: Entity) -> bool:
    return bool(a[0] < b[1] and b[0] < a[1])


def _overlapping_pairs(gold: list[Entity], predicted: list[Entity]) -> Iterator[tuple[Entity, Entity]]:
    """Pair each prediction with an unpaired gold entity that it overlaps, preferring equal boundaries."""
    free = list(gold)
    for guess in predicted:
        overlapping = [truth for truth in free if _overlap(truth, guess)]
        if overlapping:
            truth = min(overlapping, key=lambda entity: (entity != guess, _edges(entity) != _edges(guess)))
            free.remove(truth)
            yield truth, guess


def _count_by_type(side: Listed) -> Counter[str]:
    return Counter(entity[2] for unit in side for entity in unit)


class WithEntities(Protocol):
    def entity_counts(self, strict: bool = False, match: str = "exact") -> Counts | None: ...

    def listed_entities(self, strict: bool) -> tuple[Listed, Listed] | None:
        """Return the gold's and the run's entities, found independently of `entity_counts`."""


@dataclass(frozen=True, kw_only=True)
class OverEntities(Averaged[WithEntities]):
    strict: bool = False
    of_entities: bool = True
    match: str = key(one_of(*MATCHES), "exact")

    def counts(self, pair: WithEntities) -> Counts | None:
        return pair.entity_counts(self.strict, self.match)

    def usual_classes(self, pair: WithEntities, totals: Totals) -> Flags:
        return totals.gold + totals.predicted > 0

    def reference(self, pair: WithEntities) -> float:
        sides = pair.listed_entities(self.strict)
        if sides is None:
            return nan
        if self.match == "proportional":
            sides = list(map(_merged, sides[0])), list(map(_merged, sides[1]))
        gold, predicted = map(_count_by_type, sides)
        gold_credit, predicted_credit = self._credits_by_type(*sides)

        def pooled(names: Sequence[str]) -> float:
            precision = sum(predicted_credit[n] for n in names) / max(sum(predicted[n] for n in names), 1)
            recall = sum(gold_credit[n] for n in names) / max(sum(gold[n] for n in names), 1)
            return self._measure_from(precision, recall)

        types = self.labels or [name for name in gold + predicted if name not in self.without]
        if self.average == "micro" or not types:
            return pooled(types)
        return fmean(pooled([name]) for name in types)

    def _credits_by_type(self, gold: Listed, predicted: Listed) -> tuple[dict[str, float], dict[str, float]]:
        """Return the total credit of each type's gold entities, and that of its predicted entities."""
        gold_credit: dict[str, float] = defaultdict(float)
        predicted_credit: dict[str, float] = defaultdict(float)
        is_proportional = self.match == "proportional"
        for unit in zip(gold, predicted, strict=True):
            for truth, guess, credit in self._matches(*unit):
                gold_credit[truth[2]] += credit / (truth[1] - truth[0] if is_proportional else 1)
                predicted_credit[guess[2]] += credit / (guess[1] - guess[0] if is_proportional else 1)
        return gold_credit, predicted_credit

    def _matches(self, gold: list[Entity], predicted: list[Entity]) -> Iterator[tuple[Entity, Entity, float]]:
        """Yield one unit's pairs of a gold and a predicted entity, each with its credit."""
        if self.match == "exact":
            for entity in set(gold) & set(predicted):
                yield entity, entity, 1
        elif self.match == "proportional":
            for truth, guess in product(gold, predicted):
                shared = min(truth[1], guess[1]) - max(truth[0], guess[0])
                yield truth, guess, max(shared, 0) if truth[2] == guess[2] else 0
        else:
            for truth, guess in _overlapping_pairs(gold, predicted):
                same = _edges(truth) == _edges(guess)
                credit = {"overlap": truth[2] == guess[2], "boundary": same, "partial": 1 if same else 0.5}
                yield truth, guess, float(credit[self.match])


def catalogue(strict: bool = False) -> dict[str, Metric[WithEntities]]:
    prefix = "strict_entity_" if strict else "entity_"
    metrics = [
        OverEntities(**fields, strict=strict)
        for fields in named(prefix, ("macro", "micro"), prefix.replace("_", " "))
    ]
    return by_name(*(replace(metric, takes=(*metric.takes, "match")) for metric in metrics))

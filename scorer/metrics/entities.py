"""Precision, recall and F over entities. As in seqeval, the macro average also counts a type that is only
predicted.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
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
Listed = list[list[Entity]]  # by sentence or text, in text order


def _edges(entity: Entity) -> list[int]:
    return [entity[0], *entity[3:], entity[1]]


def _merged(entities: list[Entity]) -> list[Entity]:
    """Merge the pieces of one type that overlap, in the plainest way, for the reference."""
    merged: list[Entity] = []
    for entity in entities:
        edges = _edges(entity)
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            touched = [one for one in merged if one[2] == entity[2] and one[0] < end and start < one[1]]
            merged = [one for one in merged if one not in touched]
            whole = [(start, end), *touched]
            merged.append((min(one[0] for one in whole), max(one[1] for one in whole), entity[2]))
    return merged


class WithEntities(Protocol):
    def entity_counts(self, strict: bool = False, match: str = "exact") -> Counts | None: ...

    def listed_entities(self, strict: bool) -> tuple[Listed, Listed] | None:
        """Return the gold's and the run's entities, found by other means than the counts were."""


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
        gold, predicted = (Counter(entity[2] for unit in side for entity in unit) for side in sides)
        credit_of = dict.fromkeys(gold, 0.0)
        right = dict.fromkeys(predicted, 0.0)
        for unit in zip(*sides, strict=True):
            for truth, guess, credit in self._matches(*unit):
                is_proportional = self.match == "proportional"
                credit_of[truth[2]] += credit / (truth[1] - truth[0] if is_proportional else 1)
                right[guess[2]] += credit / (guess[1] - guess[0] if is_proportional else 1)
        types = self.labels or [name for name in gold + predicted if name not in self.without]

        def measure(names: list[str]) -> float:
            precision = sum(right.get(n, 0) for n in names) / max(sum(predicted[n] for n in names), 1)
            recall = sum(credit_of.get(n, 0) for n in names) / max(sum(gold[n] for n in names), 1)
            both = (
                (1 + self.beta**2) / (1 / precision + self.beta**2 / recall) if precision and recall else 0.0
            )
            return {"precision": precision, "recall": recall, "f1": both}[self.measure]

        return (
            measure(list(types))
            if self.average == "micro" or not types
            else fmean(measure([name]) for name in types)
        )

    def _matches(self, gold: list[Entity], predicted: list[Entity]) -> Iterator[tuple[Entity, Entity, float]]:
        """Match the entities in the plainest way, for the reference."""
        if self.match == "exact":
            yield from ((entity, entity, 1) for entity in set(gold) & set(predicted))
            return
        if self.match == "proportional":
            for truth, guess in product(gold, predicted):
                shared = min(truth[1], guess[1]) - max(truth[0], guess[0])
                yield truth, guess, max(shared, 0) * (truth[2] == guess[2])
            return
        free = list(gold)
        for guess in predicted:
            overlapping = [truth for truth in free if truth[0] < guess[1] and guess[0] < truth[1]]
            if overlapping:
                free.remove(truth := min(overlapping, key=lambda e: (e != guess, _edges(e) != _edges(guess))))
                same = _edges(truth) == _edges(guess)
                credit = {"overlap": truth[2] == guess[2], "boundary": same, "partial": 1 if same else 0.5}
                yield truth, guess, float(credit[self.match])


def catalogue(strict: bool = False) -> dict[str, Metric[WithEntities]]:
    prefix = "strict_entity_" if strict else "entity_"
    metrics = [
        OverEntities(**own, strict=strict)
        for own in named(prefix, ("macro", "micro"), prefix.replace("_", " "))
    ]
    return by_name(*(replace(metric, takes=(*metric.takes, "match")) for metric in metrics))

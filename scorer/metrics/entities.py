"""Precision, recall and F over entities. As in seqeval, the macro average also counts a type that is only
predicted.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan
from statistics import fmean
from typing import Protocol

from scorer.base.arrays import Flags
from scorer.base.toml_keys import key, one_of
from scorer.metrics.averages import Averaged, named
from scorer.metrics.base import Metric, by_name
from scorer.metrics.counts import Counts, Totals
from scorer.metrics.matching import MATCHES

Entity = tuple[int, int, str]  # its start, its exclusive end and its type
Listed = list[list[Entity]]  # by sentence or text, in text order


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
        gold, predicted = (Counter(entity[2] for unit in side for entity in unit) for side in sides)
        credit_of = dict.fromkeys(gold, 0.0)
        right = dict.fromkeys(predicted, 0.0)
        for truth, guess, credit in (
            match for unit in zip(*sides, strict=True) for match in self._matches(*unit)
        ):
            credit_of[truth[2]] += credit
            right[guess[2]] += credit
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
        free = list(gold)
        for guess in predicted:
            overlapping = [truth for truth in free if truth[0] < guess[1] and guess[0] < truth[1]]
            if overlapping:
                free.remove(truth := min(overlapping, key=lambda e: (e != guess, e[:2] != guess[:2])))
                same = truth[:2] == guess[:2]
                credit = {"overlap": truth[2] == guess[2], "boundary": same, "partial": 1 if same else 0.5}
                yield truth, guess, float(credit[self.match])


def catalogue(strict: bool = False) -> dict[str, Metric[WithEntities]]:
    prefix = "strict_entity_" if strict else "entity_"
    metrics = [
        OverEntities(**own, strict=strict)
        for own in named(prefix, ("macro", "micro"), prefix.replace("_", " "))
    ]
    return by_name(*(replace(metric, takes=(*metric.takes, "match")) for metric in metrics))

"""Means over items of how far two sets overlap. Each is 1 where both sets are empty."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, Protocol

import numpy as np

from scorer.base.arrays import Floats
from scorer.metrics.base import SHARE, Metric
from scorer.metrics.weights import Weights


class WithSets(Protocol):
    @property
    def set_sizes(self) -> tuple[Floats, Floats]:
        """For each unit, the size of the two sets' intersection, and the sum of their sizes."""

    def plain_sets(self) -> list[tuple[Set[int], Set[int]]]:
        """Return each item's gold and predicted set, for a second implementation."""


@dataclass(frozen=True, kw_only=True)
class Overlap(Metric[WithSets]):
    """Dice's coefficient (F1), Jaccard's index (intersection over union), or whether the sets are equal."""

    way: Literal["dice", "jaccard", "equal"]
    bounds: tuple[float, float] = SHARE
    lower_is_better: bool = False
    of_types: bool = False

    def of_each_unit(self, pair: WithSets) -> Floats:
        shared, both = pair.set_sizes
        top, bottom = (shared, both - shared) if self.way == "jaccard" else (2 * shared, both)
        if self.way == "equal":
            return np.where(top == bottom, 1.0, 0.0)
        return np.where(top == bottom, 1.0, top / np.maximum(bottom, 1))

    def compute(self, pair: WithSets, weights: Weights) -> Floats:
        return weights.means(self.of_each_unit(pair))[0]

    def reference(self, pair: WithSets) -> float:
        def score(gold: Set[int], predicted: Set[int]) -> float:
            if gold == predicted or self.way == "equal":
                return float(gold == predicted)
            if self.way == "jaccard":
                return len(gold & predicted) / len(gold | predicted)
            return 2 * len(gold & predicted) / (len(gold) + len(predicted))

        return fmean(score(*sets) for sets in pair.plain_sets())


OF_LABEL_SETS = (
    Overlap(family="samples_f1", words="samples F1", way="dice"),
    Overlap(family="jaccard", words="Jaccard", way="jaccard"),
    Overlap(family="accuracy", words="accuracy", way="equal"),
)

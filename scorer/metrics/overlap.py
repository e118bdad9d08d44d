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
        """Each unit's size of what the two sets share, and their two sizes together."""

    def plain_sets(self) -> list[tuple[Set[int], Set[int]]]:
        """Return each item's gold and predicted set, for a second implementation."""


@dataclass(frozen=True, kw_only=True)
class Overlap(Metric[WithSets]):
    """Dice's coefficient, which is F1; Jaccard's, which is intersection over union; or whether they are
    equal.
    """

    way: Literal["dice", "jaccard", "equal"]
    bounds: tuple[float, float] = SHARE
    lower_is_better: bool = False
    of_types: bool = False

    def of_each_unit(self, pair: WithSets) -> Floats:
        shared, both = pair.set_sizes
        top, bottom = (shared, both - shared) if self.way == "jaccard" else (2 * shared, both)
        return np.where(top == bottom, 1.0, 0.0 if self.way == "equal" else top / np.maximum(bottom, 1))

    def compute(self, pair: WithSets, weights: Weights) -> Floats:
        return weights.means(self.of_each_unit(pair))[0]

    def reference(self, pair: WithSets) -> float:
        def one(gold: Set[int], predicted: Set[int]) -> float:
            if gold == predicted or self.way == "equal":
                return float(gold == predicted)
            return len(gold & predicted) / (
                len(gold | predicted) if self.way == "jaccard" else (len(gold) + len(predicted)) / 2
            )

        return fmean(one(*sets) for sets in pair.plain_sets())


OF_LABEL_SETS = (
    Overlap(family="samples_f1", words="samples F1", way="dice"),
    Overlap(family="jaccard", words="Jaccard", way="jaccard"),
    Overlap(family="accuracy", words="accuracy", way="equal"),
)

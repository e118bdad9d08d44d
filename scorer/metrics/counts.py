"""Hits, predictions and gold items by unit and class, and the F1 scores made from them.

F1 = 2 hits / (predicted + gold), and 0 where both are 0.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.base import Metric, Weights
from scorer.task import Floats, Ints

# Up to here a units-by-classes matrix is small, and float32 sums its whole numbers exactly.
_DENSE_CELLS = 8_000_000


class Totals(NamedTuple):
    """Each is one row a weighting, one column a class."""

    hits: Floats
    predicted: Floats
    gold: Floats


@dataclass(frozen=True, eq=False)
class Counts:
    """A list of events, each in one unit and one of 3 × `classes` columns."""

    unit: Ints
    column: Ints
    units: int
    names: Sequence[str]  # of the classes

    @property
    def classes(self) -> int:
        return len(self.names)

    @classmethod
    def of(
        cls,
        gold: tuple[Ints, Ints],
        predicted: tuple[Ints, Ints],
        hit: NDArray[np.bool_],
        units: int,
        names: Sequence[str],
    ) -> Counts:
        """From the (unit, class) of each gold and each predicted thing, and which predictions are right."""
        classes = len(names)
        unit = np.concatenate([predicted[0][hit], predicted[0], gold[0]])
        column = np.concatenate([predicted[1][hit], predicted[1] + classes, gold[1] + 2 * classes])
        return cls(unit, column, units, names)

    @cached_property
    def _matrix(self) -> NDArray[np.float32]:
        width = 3 * self.classes
        cells = np.bincount(self.unit * width + self.column, minlength=self.units * width)
        return cells.reshape(self.units, width).astype(np.float32)

    def totals(self, weights: Weights) -> Totals:
        width = 3 * self.classes
        if max(self.units * width, len(self.unit)) <= _DENSE_CELLS:
            sums = (weights @ self._matrix).astype(np.float64)
        else:
            sums = np.array([np.bincount(self.column, row[self.unit], width) for row in weights])
        return Totals(*(sums[:, part * self.classes : (part + 1) * self.classes] for part in range(3)))

    @cached_property
    def whole(self) -> Totals:
        """Of the test set as it is."""
        return Totals(*np.bincount(self.column, minlength=3 * self.classes).reshape(3, 1, -1).astype(float))


def metric(
    title: str, counts_of: Callable[[Any], Counts | None], average: Callable[[Totals], Floats]
) -> Metric:
    """Each average of counts is linear in the hits, so a class's share is the score of its hits alone."""

    def compute(tally: Any, weights: Weights) -> Floats:
        counts = counts_of(tally)
        return np.full(len(weights), np.nan) if counts is None else average(counts.totals(weights))

    def shares(tally: Any) -> dict[str, float]:
        counts = counts_of(tally)
        if counts is None:
            return {}
        whole, each = counts.whole, np.arange(counts.classes)
        parts = (average(whole._replace(hits=whole.hits * (each == c)))[0] for c in each)
        return dict(zip(counts.names, map(float, parts), strict=True))

    return Metric(title, compute, whole_numbers=True, shares=shares)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """top / bottom, and 0 where bottom is 0."""
    result: Floats = np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 0)
    return result


def class_f1(totals: Totals) -> Floats:
    return ratio(2 * totals.hits, totals.predicted + totals.gold)


def macro_f1(totals: Totals) -> Floats:
    """The mean F1 of the classes that occur in gold."""
    return ratio(class_f1(totals).sum(axis=1), (totals.gold > 0).sum(axis=1))


def union_macro_f1(totals: Totals) -> Floats:
    """The mean F1 of the classes that occur in gold or among the predictions."""
    return ratio(class_f1(totals).sum(axis=1), (totals.gold + totals.predicted > 0).sum(axis=1))


def weighted_f1(totals: Totals) -> Floats:
    """Each class's F1, weighted by its share of the gold."""
    return ratio((class_f1(totals) * totals.gold).sum(axis=1), totals.gold.sum(axis=1))


def accuracy(totals: Totals) -> Floats:
    return ratio(totals.hits.sum(axis=1), totals.gold.sum(axis=1))


def micro_f1(totals: Totals) -> Floats:
    """F1 of the counts summed over the classes that occur in gold."""
    predicted = (totals.predicted * (totals.gold > 0)).sum(axis=1)
    return ratio(2 * totals.hits.sum(axis=1), predicted + totals.gold.sum(axis=1))


def union_micro_f1(totals: Totals) -> Floats:
    """F1 of the counts summed over all classes."""
    return ratio(2 * totals.hits.sum(axis=1), (totals.predicted + totals.gold).sum(axis=1))

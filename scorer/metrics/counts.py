"""Hits, predictions and gold items by unit and class, and the F1 scores made from them.

F1 = 2 hits / (predicted + gold), and 0 where both are 0.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.base import Weights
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
    classes: int

    @classmethod
    def of(cls, gold: tuple[Ints, Ints], predicted: tuple[Ints, Ints], hit: NDArray[np.bool_],
           units: int, classes: int) -> Counts:  # fmt: skip
        """From the (unit, class) of each gold and each predicted thing, and which predictions are right."""
        unit = np.concatenate([predicted[0][hit], predicted[0], gold[0]])
        column = np.concatenate([predicted[1][hit], predicted[1] + classes, gold[1] + 2 * classes])
        return cls(unit, column, units, classes)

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


def micro_f1(totals: Totals) -> Floats:
    """F1 of the counts summed over the classes that occur in gold."""
    predicted = (totals.predicted * (totals.gold > 0)).sum(axis=1)
    return ratio(2 * totals.hits.sum(axis=1), predicted + totals.gold.sum(axis=1))


def union_micro_f1(totals: Totals) -> Floats:
    """F1 of the counts summed over all classes."""
    return ratio(2 * totals.hits.sum(axis=1), (totals.predicted + totals.gold).sum(axis=1))

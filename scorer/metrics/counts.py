"""Gold items and errors by unit and class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scorer.base.arrays import Array, Flags, Floats, Ints
from scorer.metrics.weights import Weights

# Up to here a units-by-classes matrix is small, and float32 sums its whole numbers exactly.
_DENSE_CELLS = 8_000_000


class Totals(NamedTuple):
    """Each is one row a weighting, one column a class."""

    hits: Floats
    predicted: Floats
    gold: Floats
    found: Floats  # the hits by the gold's class, which is another only where types need not match


class Events:
    """Things to count, each in one unit and of one class."""

    def __init__(self, unit: Ints, column: Ints, classes: int, amount: Floats | None = None) -> None:
        """Count each thing once, or by its `amount`, which is a share of it."""
        self.unit = unit
        self.column = column
        self.classes = classes
        self.amount = amount
        # The sums for one weighting and for many. They serve the next metric, and the gold's the next run.
        self._last: dict[bool, tuple[Weights, Floats]] = {}

    @cached_property
    def whole(self) -> Floats:
        return np.bincount(self.column, self.amount, self.classes)[None].astype(float)

    def by_unit(self, units: int) -> Array:
        """Return a number for each unit, which is the same for units with events of the same classes."""
        return np.bincount(self.unit, np.sqrt(self.column + 1), units)

    def sums(self, weights: Weights) -> Floats:
        """Return a row of counts for each weighting, with a column for each class."""
        last = self._last.get(one := len(weights) == 1)
        if last is None or last[0] is not weights:
            last = self._last[one] = weights, self._summed(weights)
        return last[1]

    def _summed(self, weights: Weights) -> Floats:
        cluster = weights.clusters_of(self.unit)
        if len(weights) == 1 or max(weights.clusters * self.classes, len(self.unit)) > _DENSE_CELLS:
            amount = 1 if self.amount is None else self.amount
            sums_by_row = [
                np.bincount(self.column, row[cluster] * amount, self.classes) for row in weights.drawn
            ]
            return np.array(sums_by_row, float)
        has_events = np.bincount(cluster, minlength=weights.clusters) > 0
        drawn = weights.drawn.T if has_events.all() else weights.drawn.T[has_events]
        row = (np.cumsum(has_events) - 1)[cluster]
        cells = np.bincount(row * self.classes + self.column, self.amount, len(drawn) * self.classes)
        matrix = cells.reshape(len(drawn), self.classes).astype(np.float32)
        sums: Floats = (matrix.T @ drawn).T.astype(np.float64)  # by columns, which sum faster
        return sums


@dataclass(frozen=True, eq=False)
class Counts:
    """A run is the gold, which all runs share, and its errors, which are few."""

    gold: Events
    errors: Events  # the classes twice: of the gold things that it missed, and of its wrong predictions
    # Where types need not match, the errors have the classes a third time: of all its predictions.
    names: Sequence[str]  # of the classes

    @classmethod
    def of(cls, gold: Events, missed: Flags | Ints, wrong: tuple[Ints, Ints], names: Sequence[str]) -> Counts:
        """Return the counts, given the missed gold things and each wrong prediction's unit and class."""
        unit = np.concatenate([gold.unit[missed], wrong[0]])
        column = np.concatenate([gold.column[missed], wrong[1] + gold.classes])
        return cls(gold, Events(unit, column, 2 * gold.classes), names)

    @classmethod
    def pooled(cls, shared: Ints, gold: Ints, predicted: Ints) -> Counts:
        """Return the counts of a single class, given the sizes of each unit's sets and their overlap."""
        units = np.arange(len(shared))
        missed_and_spurious = np.append(gold - shared, predicted - shared).astype(float)
        errors = Events(np.tile(units, 2), np.repeat([0, 1], len(units)), 2, missed_and_spurious)
        return cls(Events(units, np.zeros_like(units), 1, gold.astype(float)), errors, ["all"])

    def _totals(self, gold: Floats, errors: Floats) -> Totals:
        size = len(self.names)
        found = gold - errors[:, :size]
        wrong = errors[:, size : 2 * size]
        predicted = errors[:, 2 * size :]
        if predicted.size:
            return Totals(predicted - wrong, predicted, gold, found)
        return Totals(found, found + wrong, gold, found)

    def totals(self, weights: Weights) -> Totals:
        return self._totals(self.gold.sums(weights), self.errors.sums(weights))

    @cached_property
    def whole(self) -> Totals:
        """The totals of the test set as it is."""
        return self._totals(self.gold.whole, self.errors.whole)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Return top / bottom, and 0 where bottom is 0."""
    result: Floats = np.divide(top, bottom, out=np.zeros_like(top, float), where=bottom > 0)
    return result

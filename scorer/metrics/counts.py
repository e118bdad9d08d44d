"""Gold items and errors by unit and class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scorer.base.arrays import Array, Flags, Floats, Ints
from scorer.metrics.weights import Weights

# Up to this size a units-by-classes matrix is small, and float32 sums its whole numbers exactly.
_DENSE_CELLS = 8_000_000


class Totals(NamedTuple):
    """Each array has a row for each weighting and a column for each class."""

    hits: Floats
    predicted: Floats
    gold: Floats
    found: Floats  # the hits by gold class; the same array as `hits` unless entity types need not match


class Events:
    """Things to count, such as labels or entities. Each is in one unit and has one class (`column`)."""

    def __init__(self, unit: Ints, column: Ints, classes: int, amount: Floats | None = None) -> None:
        """Each event counts once, unless `amount` gives the weight of each event."""
        self.unit = unit
        self.column = column
        self.classes = classes
        self.amount = amount
        # The latest sums for a single weighting (True) and for many (False). The next metric reuses them,
        # and for the gold's events so does the next run.
        self._last: dict[bool, tuple[Weights, Floats]] = {}

    @cached_property
    def whole(self) -> Floats:
        return np.bincount(self.column, self.amount, self.classes)[None].astype(float)

    def by_unit(self, units: int) -> Array:
        """Return a number for each unit, which is the same for units with events of the same classes."""
        return np.bincount(self.unit, np.sqrt(self.column + 1), units)

    def sums(self, weights: Weights) -> Floats:
        """Return a row of counts for each weighting, with a column for each class."""
        is_single = len(weights) == 1
        last = self._last.get(is_single)
        if last is None or last[0] is not weights:
            last = self._last[is_single] = weights, self._summed(weights)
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
        sums: Floats = (matrix.T @ drawn).T.astype(np.float64)  # column-major order sums faster
        return sums


@dataclass(frozen=True, eq=False)
class Counts:
    """A run's counts, stored as the gold's events, which all runs share, and the run's errors, which are few.

    The columns of `errors` list the classes twice: for the missed gold events, and for the wrong predictions.
    Where entity types need not match, they list the classes a third time, for all predictions.
    """

    gold: Events
    errors: Events
    names: Sequence[str]  # the classes' names

    @classmethod
    def of(cls, gold: Events, missed: Flags | Ints, wrong: tuple[Ints, Ints], names: Sequence[str]) -> Counts:
        """Return the counts, given the missed gold events and each wrong prediction's unit and class."""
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
        """The totals of the test set itself, without resampling."""
        return self._totals(self.gold.whole, self.errors.whole)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Return top / bottom, and 0 where bottom is 0."""
    result: Floats = np.divide(top, bottom, out=np.zeros_like(top, float), where=bottom > 0)
    return result

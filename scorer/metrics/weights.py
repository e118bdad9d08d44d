"""How often each unit counts: once in the score itself, and as often as it was drawn in a resample."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scorer.base.arrays import Array, Floats, Ints

BLOCK_CELLS = 4_000_000  # the most weights that are in memory at once


@dataclass(frozen=True, eq=False)
class Weights:
    """Several weightings of a test set. Summing by cluster first makes large sets cheap to resample."""

    drawn: Array  # a row for each weighting, and a column for each cluster
    cluster_of_unit: Ints | None = None  # None where each unit is a cluster

    def __len__(self) -> int:
        return len(self.drawn)

    @property
    def clusters(self) -> int:
        return int(self.drawn.shape[1])

    @property
    def units(self) -> int:
        return self.clusters if self.cluster_of_unit is None else len(self.cluster_of_unit)

    def clusters_of(self, units: Ints) -> Ints:
        return units if self.cluster_of_unit is None else self.cluster_of_unit[units]

    def sums(self, *terms: Array) -> list[Floats]:
        """Return the sum of each term under each weighting. A term has a number for each unit."""
        if self.cluster_of_unit is not None:
            terms = tuple(np.bincount(self.cluster_of_unit, term, self.clusters) for term in terms)
        return list((self.drawn @ np.stack(terms, axis=1, dtype=float)).T)

    def means(self, *terms: Array) -> list[Floats]:
        count, *sums = self.sums(np.ones(self.units), *terms)
        return [total / count for total in sums]

    def part(self, weightings: Ints, units: Ints) -> Weights:
        """Return some of the weightings, for a part of the test set."""
        used, cluster_of_unit = np.unique(self.clusters_of(units), return_inverse=True)
        return Weights(self.drawn[np.ix_(weightings, used)], cluster_of_unit)

    def blocks(self) -> Iterator[Array]:
        """Yield the weightings with a column for each unit, for a metric that is not made of sums."""
        if self.cluster_of_unit is None:
            yield self.drawn
            return
        rows = max(1, BLOCK_CELLS // self.units)
        for start in range(0, len(self), rows):
            yield self.drawn[start : start + rows].take(self.cluster_of_unit, axis=1)

    def rows(self) -> Iterator[Array]:
        """Yield one weighting at a time, with a number for each unit."""
        return (row for block in self.blocks() for row in block)

"""Precision, recall and F-beta, averaged over classes.

Precision = hits / predicted, recall = hits / gold, and F = (1 + β²) hits / (β² gold + predicted). Each is 0
where its denominator is.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from scorer.arrays import Flags, Floats, Weights
from scorer.metrics.base import SHARE, Metric, T
from scorer.metrics.counts import Counts, Totals, ratio

Average = Literal["macro", "micro", "weighted", "binary"]
Measure = Literal["precision", "recall", "f1"]


def fraction(totals: Totals, measure: Measure) -> tuple[Floats, Floats]:
    """Each class's numerator and denominator."""
    if measure == "f1":
        return 2 * totals.hits, totals.gold + totals.predicted
    return totals.hits, totals.predicted if measure == "precision" else totals.gold


@dataclass(frozen=True, kw_only=True)
class Averaged(Metric[T]):
    average: Average
    measure: Measure
    bounds: tuple[float, float] = SHARE
    lower_is_better: bool = False
    whole_numbers: bool = True

    @abstractmethod
    def counts(self, tally: T) -> Counts | None:
        """None where the metric does not exist."""

    @abstractmethod
    def counted(self, tally: T, names: Sequence[str], totals: Totals) -> Flags:
        """The classes that count, in each weighting."""

    def _parts(self, totals: Totals, counted: Flags) -> tuple[Floats, Floats]:
        """Each class's part of the numerator, and the denominator."""
        top, bottom = (np.where(counted, side, 0) for side in fraction(totals, self.measure))
        if self.average == "micro":
            return top, bottom.sum(axis=1)
        weight = np.where(counted, totals.gold if self.average == "weighted" else 1.0, 0)
        return ratio(top, bottom) * weight, weight.sum(axis=1)

    def compute(self, tally: T, weights: Weights) -> Floats:
        counts = self.counts(tally)
        if counts is None:
            return np.full(len(weights), np.nan)
        totals = counts.totals(weights)
        parts, whole = self._parts(totals, self.counted(tally, counts.names, totals))
        return ratio(parts.sum(axis=1), whole)

    def shares(self, tally: T) -> dict[str, float]:
        counts = self.counts(tally)
        if counts is None:
            return {}
        parts, whole = self._parts(counts.whole, self.counted(tally, counts.names, counts.whole))
        return dict(zip(counts.names, ratio(parts, whole[:, None])[0].tolist(), strict=True))

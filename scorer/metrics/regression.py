"""Regression metrics. Predictions are never clipped or rounded.

A correlation does not exist where either side is constant, nor R² where the gold is. Values are
centred before they are squared, so that a large offset costs no precision.
"""

from __future__ import annotations

from functools import cached_property
from math import inf

import numpy as np

from scorer.metrics.base import Metric, Weights
from scorer.task import Floats, Gold, Ints, Values

# A spread this small a share of the sum of squares is rounding left over from a constant.
_FLAT = 1e-12


def _standard(values: Floats) -> tuple[Floats, float]:
    """The values around a median and within ±1, so that no square overflows, and their scale."""
    centred = values - np.partition(values, len(values) // 2)[len(values) // 2]
    scale = float(np.abs(centred).max()) or 1.0
    return centred / scale, scale


class Tally:
    def __init__(self, gold: Gold, predicted: Values) -> None:
        self.gold, self.predicted = gold, predicted
        self.x, self.y = np.empty(len(gold)), np.empty(len(gold))
        self.x[gold.unit_of], self.y[gold.unit_of] = gold.truth, predicted
        self.gold_scale = _standard(self.x)[1]

    @cached_property
    def _terms(self) -> Floats:
        x, y, error = _standard(self.x)[0], _standard(self.y)[0], self.y - self.x
        return np.stack([np.ones(len(x)), x, y, x * x, y * y, x * y, error * error, np.abs(error)])

    def means(self, weights: Weights) -> dict[str, Floats]:
        count, *sums = self._terms @ weights.T
        names = ("x", "y", "xx", "yy", "xy", "squared", "absolute")
        return {name: total / count for name, total in zip(names, sums, strict=True)}

    @cached_property
    def ties(self) -> tuple[Ints, Ints]:
        """For each unit, the place of its gold and of its prediction among the distinct values."""
        return np.unique(self.x, return_inverse=True)[1], np.unique(self.y, return_inverse=True)[1]


def _variance(mean: Floats, mean_square: Floats) -> Floats:
    variance = mean_square - mean * mean
    return np.where(variance > _FLAT * mean_square, variance, np.nan)


def r2(tally: Tally, weights: Weights) -> Floats:
    """1 − mean squared error / variance of the gold."""
    m = tally.means(weights)
    return 1 - m["squared"] / tally.gold_scale / tally.gold_scale / _variance(m["x"], m["xx"])


def pearson(tally: Tally, weights: Weights) -> Floats:
    m = tally.means(weights)
    spread = np.sqrt(_variance(m["x"], m["xx"]) * _variance(m["y"], m["yy"]))
    result: Floats = np.clip((m["xy"] - m["x"] * m["y"]) / spread, -1, 1)
    return result


def spearman(tally: Tally, weights: Weights) -> Floats:
    """Pearson of the ranks, ties sharing their mean rank. Each weighting is ranked anew."""

    def centred_ranks(place: Ints, row: Floats) -> Floats:
        sizes = np.bincount(place, row)
        ranks: Floats = np.cumsum(sizes) - (sizes + sizes.sum()) / 2
        return ranks[place]

    def one(row: Floats) -> float:
        x, y = (centred_ranks(place, row) for place in tally.ties)
        return float((row * x) @ y / np.sqrt(((row * x) @ x) * ((row * y) @ y)))

    result: Floats = np.clip([one(np.asarray(row, np.float64)) for row in weights], -1, 1)
    return result


def mse(tally: Tally, weights: Weights) -> Floats:
    return tally.means(weights)["squared"]


def mae(tally: Tally, weights: Weights) -> Floats:
    return tally.means(weights)["absolute"]


METRICS = {
    "r2": Metric("R²", r2, (-inf, 1.0)),
    "pearson": Metric("Pearson", pearson, (-1.0, 1.0), needs_spread=True),
    "spearman": Metric("Spearman", spearman, (-1.0, 1.0), needs_spread=True),
    "mse": Metric("MSE", mse, (0.0, inf), lower_is_better=True),
    "mae": Metric("MAE", mae, (0.0, inf), lower_is_better=True),
}

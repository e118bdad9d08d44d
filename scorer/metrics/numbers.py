"""Regression metrics. Predictions are never clipped or rounded.

A correlation is undefined if the gold or the run is constant, and R² if the gold is. Values are
centred before they are squared, so that a large offset costs no precision.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import cached_property
from math import inf, nan
from typing import Protocol

import numpy as np

from scorer.base.arrays import Floats, Ints
from scorer.metrics.base import CORRELATION, Formula, Metric, by_name
from scorer.metrics.weights import Weights

# A variance below this share of the mean square is only the rounding error of a constant series.
_FLAT = 1e-12


class Series:
    """The gold's or a run's number for each unit."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        centred = values - np.partition(values, len(values) // 2)[len(values) // 2]
        self.scale = float(np.abs(centred).max()) or 1.0
        self.standard = centred / self.scale  # around a median and within ±1, so that no square overflows

    @cached_property
    def places(self) -> Ints:
        """Each unit's index among the sorted distinct values."""
        return np.unique(self.values, return_inverse=True)[1]


class Numbers(Protocol):
    @property
    def x(self) -> Series:
        """The gold."""

    @property
    def y(self) -> Series:
        """The run."""


def _variance(mean: Floats, mean_square: Floats) -> Floats:
    variance = mean_square - mean * mean
    return np.where(variance > _FLAT * mean_square, variance, np.nan)


def r2(pair: Numbers, weights: Weights) -> Floats:
    """Return 1 − mean squared error / variance of the gold."""
    x = pair.x.standard
    mean_x, mean_xx, squared_error = weights.means(x, x * x, (pair.y.values - pair.x.values) ** 2)
    return 1 - squared_error / pair.x.scale / pair.x.scale / _variance(mean_x, mean_xx)


def pearson(pair: Numbers, weights: Weights) -> Floats:
    x = pair.x.standard
    y = pair.y.standard
    mean_x, mean_xx, mean_y, mean_yy, mean_xy = weights.means(x, x * x, y, y * y, x * y)
    spread = np.sqrt(_variance(mean_x, mean_xx) * _variance(mean_y, mean_yy))
    result: Floats = np.clip((mean_xy - mean_x * mean_y) / spread, -1, 1)
    return result


def spearman(pair: Numbers, weights: Weights) -> Floats:
    """Return Pearson of the ranks, with ties at their mean rank. Each weighting is ranked anew."""

    def centred_ranks(place: Ints, row: Floats) -> Floats:
        sizes = np.bincount(place, row)
        ranks: Floats = np.cumsum(sizes) - (sizes + sizes.sum()) / 2
        return ranks[place]

    def correlation(row: Floats) -> float:
        x, y = (centred_ranks(place, row) for place in (pair.x.places, pair.y.places))
        return float((row * x) @ y / np.sqrt(((row * x) @ x) * ((row * y) @ y)))

    result: Floats = np.clip([correlation(np.asarray(row, np.float64)) for row in weights.rows()], -1, 1)
    return result


def kendall(pair: Numbers, weights: Weights) -> Floats:
    """Return tau-b. A unit that is drawn twice ties with itself on both sides."""
    return np.concatenate([_tau(pair, np.asarray(block, np.float64)) for block in weights.blocks()])


def _tau(pair: Numbers, rows: Floats) -> Floats:
    """Return tau-b for each row of weights."""
    # `few` is the side with fewer distinct values, for which counting the inversions is faster.
    few, many = sorted((pair.x.places, pair.y.places), key=np.max)
    both = np.unique(many * (few.max() + 1) + few, return_inverse=True)[1]

    def tied(places: Ints) -> Floats:
        order = np.argsort(places, kind="stable")
        sizes = np.add.reduceat(rows[:, order], np.flatnonzero(np.diff(places[order], prepend=-1)), axis=1)
        pairs: Floats = (sizes * sizes).sum(axis=1)
        return pairs

    pairs = rows.sum(axis=1) ** 2  # each pair of units is counted in both orders
    tied_few = tied(few)
    tied_many = tied(many)
    untied = pairs - tied_few - tied_many + tied(both)
    agreeing = untied - 4 * _inversions(few, np.argsort(both, kind="stable"), rows)  # concordant − discordant
    result: Floats = np.clip(agreeing / np.sqrt((pairs - tied_few) * (pairs - tied_many)), -1, 1)
    return result


def _inversions(places: Ints, order: Ints, rows: Floats) -> Floats:
    """Return the total weight of the pairs of units whose `places` decrease when they are put in `order`.

    As in a radix sort, each pair is counted at the highest bit in which its two places differ.
    """
    total = np.zeros(len(rows))
    for bit in reversed(range(int(places.max()).bit_length())):
        higher = places[order] >> (bit + 1)
        is_set = (places[order] >> bit) & 1
        drawn = rows[:, order]
        ones = drawn * is_set
        before = np.cumsum(ones, axis=1) - ones
        total += ((before - before[:, np.searchsorted(higher, higher)]) * (drawn - ones)).sum(axis=1)
        order = order[np.argsort(places[order] >> bit, kind="stable")]
    return total


def rmse(pair: Numbers, weights: Weights) -> Floats:
    return np.sqrt(mse(pair, weights))


def mse(pair: Numbers, weights: Weights) -> Floats:
    return weights.means((pair.y.values - pair.x.values) ** 2)[0]


def mae(pair: Numbers, weights: Weights) -> Floats:
    return weights.means(np.abs(pair.y.values - pair.x.values))[0]


def _scipy(name: str) -> Callable[[Numbers], float]:
    def correlation(pair: Numbers) -> float:
        from scipy import stats

        if np.ptp(pair.x.values) == 0 or np.ptp(pair.y.values) == 0:
            return nan
        with warnings.catch_warnings(action="ignore"):  # SciPy warns of nearly constant input
            return float(getattr(stats, name)(pair.x.values, pair.y.values).statistic)

    return correlation


def _sklearn(name: str, needs_spread: bool = False) -> Callable[[Numbers], float]:
    def score(pair: Numbers) -> float:
        from sklearn import metrics

        if needs_spread and np.ptp(pair.x.values) == 0:
            return nan
        return float(getattr(metrics, name)(pair.x.values, pair.y.values))

    return score


def _correlation(formula: Callable[[Numbers, Weights], Floats], in_scipy: str) -> Metric[Numbers]:
    name = formula.__name__
    return Formula(
        family=name,
        words=name.title(),
        bounds=CORRELATION,
        lower_is_better=False,
        is_smooth=True,
        formula=formula,
        second=_scipy(in_scipy),
    )


def _error(formula: Callable[[Numbers, Weights], Floats], in_sklearn: str) -> Metric[Numbers]:
    name = formula.__name__
    return Formula(
        family=name,
        words=name.upper(),
        bounds=(0.0, inf),
        lower_is_better=True,
        is_smooth=True,
        formula=formula,
        second=_sklearn(in_sklearn),
    )


CORRELATIONS = by_name(
    _correlation(pearson, "pearsonr"),
    _correlation(spearman, "spearmanr"),
    _correlation(kendall, "kendalltau"),
)
METRICS: dict[str, Metric[Numbers]] = by_name(
    Formula(
        family="r2",
        words="R²",
        bounds=(-inf, 1.0),
        lower_is_better=False,
        is_smooth=True,
        formula=r2,
        second=_sklearn("r2_score", needs_spread=True),
    ),
    *CORRELATIONS.values(),
    _error(mse, "mean_squared_error"),
    _error(rmse, "root_mean_squared_error"),
    _error(mae, "mean_absolute_error"),
)

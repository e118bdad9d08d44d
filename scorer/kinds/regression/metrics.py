"""Regression metrics. Predictions are never clipped or rounded.

A correlation does not exist where either side is constant, nor R² where the gold is. Values are
centred before they are squared, so that a large offset costs no precision.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from functools import cached_property
from math import inf, nan
from typing import Any

import numpy as np

from scorer.arrays import Floats, Ints, Values, Weights
from scorer.kept import Keeper
from scorer.kinds.base import Tally
from scorer.kinds.mistakes import Mistake
from scorer.kinds.task import Gold
from scorer.metrics.base import CORRELATION, Formula, Metric, by_name

# A spread this small a share of the sum of squares is rounding left over from a constant.
_FLAT = 1e-12


def _standard(values: Floats) -> tuple[Floats, float]:
    """The values around a median and within ±1, so that no square overflows, and their scale."""
    centred = values - np.partition(values, len(values) // 2)[len(values) // 2]
    scale = float(np.abs(centred).max()) or 1.0
    return centred / scale, scale


class NumberTally(Tally, Keeper):
    def __init__(self, gold: Gold, predicted: Values) -> None:
        super().__init__(gold, predicted)
        self.x, self.y = np.empty(len(gold)), np.empty(len(gold))
        self.x[gold.unit_of], self.y[gold.unit_of] = gold.truth, predicted
        self.gold_scale = _standard(self.x)[1]

    def _term(self, name: str) -> Floats:
        if name in ("squared", "absolute"):
            return np.abs(self.y - self.x) ** (2 if name == "squared" else 1)
        sides = [_standard(self.x if side == "x" else self.y)[0] for side in name]
        return sides[0] * sides[1] if sides[1:] else sides[0]

    def means(self, weights: Weights, *names: str) -> dict[str, Floats]:
        """Of these terms, and of x and xx. Those are the gold's, and serve one run after another."""
        last: list[Any] = self.gold.kept(("means", len(weights) == 1), lambda: [None, None])
        if last[0] is not weights:
            last[:] = (
                weights,
                weights @ np.stack([np.ones(len(self.x)), self._term("x"), self._term("xx")], 1),
            )
        count, x, xx = last[1].T
        sums = weights @ self.kept(names, lambda: np.stack(list(map(self._term, names)), 1))
        return {
            name: total / count for name, total in zip(("x", "xx", *names), (x, xx, *sums.T), strict=True)
        }

    @cached_property
    def ties(self) -> tuple[Ints, Ints]:
        """For each unit, the place of its gold and of its prediction among the distinct values."""
        return np.unique(self.x, return_inverse=True)[1], np.unique(self.y, return_inverse=True)[1]

    def mistakes(self) -> Iterable[Mistake]:
        for item, (gold, found) in enumerate(
            zip(self.gold.truth.tolist(), self.predicted.tolist(), strict=True)
        ):
            if found != gold:
                yield Mistake(
                    item,
                    "too high" if found > gold else "too low",
                    f"{gold:g}",
                    f"{found:g}",
                    "",
                    size=abs(found - gold),
                )

    def agreement(self) -> float:
        return float(np.nan_to_num(self.score(METRICS["pearson"])))

    def swapped(self) -> tuple[Tally, str] | None:
        if self.agreement() > -0.3:
            return None
        mirrored = self.gold.truth.mean() - (self.predicted - self.predicted.mean())
        return NumberTally(self.gold, mirrored), "the scale reversed: check which end is high"


def _variance(mean: Floats, mean_square: Floats) -> Floats:
    variance = mean_square - mean * mean
    return np.where(variance > _FLAT * mean_square, variance, np.nan)


def r2(tally: NumberTally, weights: Weights) -> Floats:
    """1 − mean squared error / variance of the gold."""
    m = tally.means(weights, "squared")
    return 1 - m["squared"] / tally.gold_scale / tally.gold_scale / _variance(m["x"], m["xx"])


def pearson(tally: NumberTally, weights: Weights) -> Floats:
    m = tally.means(weights, "y", "yy", "xy")
    spread = np.sqrt(_variance(m["x"], m["xx"]) * _variance(m["y"], m["yy"]))
    result: Floats = np.clip((m["xy"] - m["x"] * m["y"]) / spread, -1, 1)
    return result


def spearman(tally: NumberTally, weights: Weights) -> Floats:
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


def kendall(tally: NumberTally, weights: Weights) -> Floats:
    """Tau-b. A unit that is drawn twice ties with itself on both sides."""
    few, many = sorted(tally.ties, key=np.max)
    both = np.unique(many * (few.max() + 1) + few, return_inverse=True)[1]
    rows = np.asarray(weights, np.float64)

    def tied(places: Ints) -> Floats:
        order = np.argsort(places, kind="stable")
        sizes = np.add.reduceat(rows[:, order], np.flatnonzero(np.diff(places[order], prepend=-1)), axis=1)
        pairs: Floats = (sizes * sizes).sum(axis=1)
        return pairs

    pairs, tied_few, tied_many = rows.sum(axis=1) ** 2, tied(few), tied(many)  # each pair counts both ways
    agreeing = (
        pairs
        - tied_few
        - tied_many
        + tied(both)
        - 4 * _inversions(few, np.argsort(both, kind="stable"), rows)
    )
    result: Floats = np.clip(agreeing / np.sqrt((pairs - tied_few) * (pairs - tied_many)), -1, 1)
    return result


def _inversions(places: Ints, order: Ints, rows: Floats) -> Floats:
    """The weight of the pairs whose places fall, in this order. Each is counted at the highest bit that
    differs.
    """
    total = np.zeros(len(rows))
    for bit in reversed(range(int(places.max()).bit_length())):
        higher, is_set = places[order] >> (bit + 1), (places[order] >> bit) & 1
        drawn = rows[:, order]
        ones = drawn * is_set
        before = np.cumsum(ones, axis=1) - ones
        total += ((before - before[:, np.searchsorted(higher, higher)]) * (drawn - ones)).sum(axis=1)
        order = order[np.argsort(places[order] >> bit, kind="stable")]
    return total


def rmse(tally: NumberTally, weights: Weights) -> Floats:
    return np.sqrt(mse(tally, weights))


def mse(tally: NumberTally, weights: Weights) -> Floats:
    return tally.means(weights, "squared")["squared"]


def mae(tally: NumberTally, weights: Weights) -> Floats:
    return tally.means(weights, "absolute")["absolute"]


def _scipy(name: str) -> Callable[[NumberTally], float]:
    def correlation(tally: NumberTally) -> float:
        from scipy import stats

        if np.ptp(tally.x) == 0 or np.ptp(tally.y) == 0:
            return nan
        with warnings.catch_warnings(action="ignore"):  # of nearly constant input
            return float(getattr(stats, name)(tally.gold.truth, tally.predicted).statistic)

    return correlation


def _sklearn(name: str, needs_spread: bool = False) -> Callable[[NumberTally], float]:
    def score(tally: NumberTally) -> float:
        from sklearn import metrics

        if needs_spread and np.ptp(tally.x) == 0:
            return nan
        return float(getattr(metrics, name)(tally.gold.truth, tally.predicted))

    return score


def _correlation(formula: Callable[[NumberTally, Weights], Floats], in_scipy: str) -> Metric[NumberTally]:
    name = formula.__name__
    return Formula(
        family=name,
        words=name.title(),
        bounds=CORRELATION,
        lower_is_better=False,
        formula=formula,
        second=_scipy(in_scipy),
    )


def _error(formula: Callable[[NumberTally, Weights], Floats], in_sklearn: str) -> Metric[NumberTally]:
    name = formula.__name__
    return Formula(
        family=name,
        words=name.upper(),
        bounds=(0.0, inf),
        lower_is_better=True,
        formula=formula,
        second=_sklearn(in_sklearn),
    )


CORRELATIONS = by_name(
    _correlation(pearson, "pearsonr"),
    _correlation(spearman, "spearmanr"),
    _correlation(kendall, "kendalltau"),
)
METRICS: dict[str, Metric[NumberTally]] = by_name(
    Formula(
        family="r2",
        words="R²",
        bounds=(-inf, 1.0),
        lower_is_better=False,
        formula=r2,
        second=_sklearn("r2_score", needs_spread=True),
    ),
    *CORRELATIONS.values(),
    _error(mse, "mean_squared_error"),
    _error(rmse, "root_mean_squared_error"),
    _error(mae, "mean_absolute_error"),
)

"""A score with its uncertainty, which covers both the choice of test items and the choice of seeds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import fsum, inf, isfinite, sqrt

import numpy as np

from scorer.base.arrays import Array, Floats
from scorer.stats import student

Interval = tuple[float, float]
ALPHA = 0.05
_ROUNDING = 1e-6  # a standard error below this share of `Estimate.granularity` is only rounding error


def mean(values: Sequence[float]) -> float:
    return values[0] if min(values) == max(values) else fsum(values) / len(values)


def std(values: Sequence[float]) -> float | None:
    """Return the sample standard deviation, or None for a single value."""
    centre = mean(values)
    return sqrt(fsum((v - centre) ** 2 for v in values) / (len(values) - 1)) if len(values) > 1 else None


def seed_terms(scores: Sequence[float]) -> Floats:
    """Return s²/S, and what it adds to the numerator and denominator of the Welch–Satterthwaite formula.

    s is the standard deviation of the S seeds' scores. In the formula, s²/S is weighted by (S + 1)/(S − 1).
    Without that weight, a few seeds that agree by luck give too many degrees of freedom, just when the
    interval is already too narrow.
    """
    term = (std(scores) or 0.0) ** 2 / len(scores)
    freedom = max(len(scores) - 1, 1)
    weight = term * (freedom + 2) / freedom
    return np.array([term, weight, weight * weight / freedom])


def share_and_freedom(sizes: Array) -> tuple[float, float]:
    """Return the ratio of a cluster bootstrap's variance to the true variance, and the degrees of freedom.

    For n clusters of equal size they are (n − 1)/n and n − 1. Both are lower if a few large clusters decide
    the score. They follow Satterthwaite, for the worst case: a cluster's items are all right or all wrong.

    Let x be the clusters' scores, independent and of variance 1, and w their shares of the items. The true
    variance of the score is Σ w². The bootstrap estimates it as Σ w² (x − w·x)², which is a quadratic form
    xᵀAx. Its mean is the trace of A, and its degrees of freedom are (trace of A)² / (trace of A²). Both
    traces are expanded below, so that the matrix is never built.
    """
    if len(sizes) < 2:
        return 1, 1
    shares = sizes / sizes.sum()
    squares = shares**2
    total = float(squares.sum())
    offsets = total / 2 - shares
    trace = float(squares @ (1 + 2 * offsets))
    trace_of_square = 2 * total * (squares @ offsets**2) + 2 * (squares @ offsets) ** 2
    trace_of_square += squares**2 @ (1 + 4 * offsets)
    return trace / total, trace**2 / float(trace_of_square)


def error_and_freedom(item_variance: Floats, seeds: Floats, item_freedom: float) -> tuple[Floats, Floats]:
    """Return the standard errors and their degrees of freedom. `seeds` has `seed_terms` for each error."""
    seed_variance, numerator, denominator = seeds.T
    with np.errstate(all="ignore"):
        denominator = denominator + item_variance / item_freedom * item_variance
        freedom = np.nan_to_num(
            (item_variance + numerator) / denominator * (item_variance + numerator), nan=inf, posinf=inf
        )
    return np.sqrt(item_variance + seed_variance), freedom.clip(min=1)


def wilson(distance: float, scale: float, span: float = inf) -> Interval:
    """Return Wilson's interval: the two x for which (x − distance)² = scale · x · (1 − x / span).

    `distance` is the score's distance from a bound of the metric, and `span` is the width of its range.
    For an accuracy on n items, `distance` is the error rate, `span` is 1 and `scale` is t²/n.
    """
    distance = min(max(distance, 0), span)
    centre = distance + scale / 2
    margin = sqrt(scale * distance * (1 - distance / span) + scale**2 / 4)
    return (centre - margin) / (1 + scale / span), (centre + margin) / (1 + scale / span)


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimate:
    """A score, with what is needed to compute its confidence interval and paired tests."""

    value: float
    # The score's deviation in each resample, scaled so that the squares sum to the variance.
    deviations: Floats
    seeds: Floats  # the three numbers from `seed_terms`, each summed over the systems and tasks
    freedom: float  # the degrees of freedom of the variance over test items
    granularity: float  # how far one observation can move the score
    is_smooth: bool  # the metric measures the size of each error, instead of counting correct items
    outcomes: Array  # a number for each cluster, equal for systems that have the same result on it

    @classmethod
    def mean_of(cls, parts: Sequence[Estimate]) -> Estimate:
        return cls(
            value=mean([part.value for part in parts]),
            deviations=np.mean([part.deviations for part in parts], axis=0),
            seeds=np.sum([part.seeds for part in parts], axis=0) / float(len(parts)) ** np.array([2, 2, 4]),
            freedom=min(part.freedom for part in parts),
            granularity=mean(
                [part.granularity for part in parts if not part.is_smooth] or [parts[0].granularity]
            ),
            is_smooth=all(part.is_smooth for part in parts),
            outcomes=np.concatenate([part.outcomes for part in parts]),
        )

    def without_seeds(self) -> Estimate:
        """Return the estimate for these particular runs, which covers only the choice of test items."""
        return replace(self, seeds=np.zeros(3))

    @property
    def item_variance(self) -> float:
        return float(self.deviations @ self.deviations)

    @property
    def spread(self) -> tuple[float, float]:
        """The standard error and its degrees of freedom."""
        error, freedom = error_and_freedom(np.array([self.item_variance]), self.seeds[None], self.freedom)
        return float(error[0]), float(freedom[0])

    @property
    def unseen_error(self) -> float:
        """How far one more wrong item would move the score. Its square is added to the variance.

        This allows for errors that the test set happens to lack, which no resample can show. It is 0 for a
        smooth metric, whose variance the resamples do show, unless all items score exactly alike.
        """
        has_variance = self.is_smooth and sqrt(self.item_variance) > _ROUNDING * self.granularity
        return 0 if has_variance else self.granularity

    def interval(self, bounds: Interval = (-inf, inf)) -> Interval:
        """Return Wilson's 95% interval with a continuity correction, for the effective number of items."""
        error, freedom = self.spread
        t = student.critical_value(freedom)
        variance = error**2 + self.unseen_error**2
        lowest, highest = bounds
        if not (isfinite(lowest) or isfinite(highest)) or not lowest <= self.value <= highest:
            return self.value - t * sqrt(variance), self.value + t * sqrt(variance)
        span = highest - lowest
        distance = highest - self.value if isfinite(highest) else self.value - lowest
        # The variance of a single observation. For an accuracy p it is p(1 − p).
        unit_variance = distance * (1 - distance / span) + self.unseen_error
        step = variance / (unit_variance or self.granularity)  # 1/n for an accuracy
        near = wilson(distance - step / 2, t * t * step, span)[0]
        far = wilson(distance + step / 2, t * t * step, span)[1]
        low, high = (highest - far, highest - near) if isfinite(highest) else (lowest + near, lowest + far)
        return max(min(low, self.value), lowest), min(max(high, self.value), highest)

"""Intervals and paired tests that cover both the choice of test items and the choice of seeds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, inf, sqrt

import numpy as np

from scorer.stats import student
from scorer.task import Floats

Interval = tuple[float, float]
ALPHA = 0.05


def mean(values: Sequence[float]) -> float:
    return values[0] if min(values) == max(values) else fsum(values) / len(values)


def std(values: Sequence[float]) -> float | None:
    """The sample standard deviation, which one value does not have."""
    centre = mean(values)
    return sqrt(fsum((v - centre) ** 2 for v in values) / (len(values) - 1)) if len(values) > 1 else None


@dataclass(frozen=True, eq=False)
class Estimate:
    """A score, and what its uncertainty is made of."""

    value: float
    noise: Floats  # its deviation in each resample, scaled so that the squares sum to the variance
    seed_variance: float  # the sum of the terms s²/S
    seed_doubt: float  # the sum of the terms (s²/S)² / (S − 1), for Welch–Satterthwaite

    @classmethod
    def of_runs(cls, scores: Sequence[float], resampled: Floats) -> Estimate | None:
        """Resamples in which the metric does not exist are left out; None if too few remain."""
        known = np.isfinite(resampled)
        if known.sum() < 2:
            return None
        noise = np.where(known, resampled - resampled[known].mean(), 0) / sqrt(known.sum() - 1)
        term = (std(scores) or 0.0) ** 2 / len(scores)
        return cls(mean(scores), noise, term, term * term / max(len(scores) - 1, 1))

    @classmethod
    def mean_of(cls, parts: Sequence[Estimate]) -> Estimate:
        return cls(
            mean([part.value for part in parts]),
            np.mean([part.noise for part in parts], axis=0),
            fsum(part.seed_variance for part in parts) / len(parts) ** 2,
            fsum(part.seed_doubt for part in parts) / len(parts) ** 4,
        )

    def minus(self, other: Estimate) -> Estimate:
        return Estimate(
            self.value - other.value,
            self.noise - other.noise,
            self.seed_variance + other.seed_variance,
            self.seed_doubt + other.seed_doubt,
        )

    @property
    def variance(self) -> float:
        return float(np.square(self.noise).sum()) + self.seed_variance

    def interval(self, bounds: Interval = (-inf, inf)) -> Interval:
        """The 95% interval, cut to the bounds."""
        freedom = _freedom(np.array([self.variance]), np.array([self.seed_doubt]))
        margin = float(student.critical_value(freedom)[0]) * sqrt(self.variance)
        return max(self.value - margin, bounds[0]), min(self.value + margin, bounds[1])

    def p_value(self) -> float:
        """The two-sided p for a true value of 0."""
        return float(_p_values(*np.array([[self.value], [self.variance], [self.seed_doubt]]))[0])


def _freedom(variance: Floats, seed_doubt: Floats) -> Floats:
    with np.errstate(all="ignore"):
        freedom: Floats = np.nan_to_num(variance / seed_doubt * variance, nan=inf, posinf=inf).clip(min=1)
    return freedom


def _p_values(difference: Floats, variance: Floats, seed_doubt: Floats) -> Floats:
    with np.errstate(all="ignore"):
        t = np.where(difference == 0, 0, difference / np.sqrt(variance))
    return student.two_sided_p(t, _freedom(variance, seed_doubt))


def pairwise_p(estimates: Sequence[Estimate]) -> Floats:
    """`a.minus(b).p_value()` for all pairs in `np.triu_indices` order, from one matrix product."""
    a, b = np.triu_indices(len(estimates), 1)
    noise = np.array([estimate.noise for estimate in estimates])
    value, seeds, doubt = np.array([(e.value, e.seed_variance, e.seed_doubt) for e in estimates]).T
    covariance = noise @ noise.T
    items = (covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]).clip(min=0)
    return _p_values(value[a] - value[b], items + seeds[a] + seeds[b], doubt[a] + doubt[b])

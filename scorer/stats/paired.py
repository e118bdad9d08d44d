"""The paired test of two systems, which `compare`, leads and rank ranges all use.

It is a t-test on the differences within resamples, with two guards for systems that differ on few clusters.
If they differ on m clusters, the difference is first reduced by a typical cluster's share of it, as in
McNemar's continuity correction. And p is never below 2/2ᵐ, the chance that m coins all show the same side.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import copysign, inf, sqrt

import numpy as np

from scorer.base.arrays import Array, Floats
from scorer.stats import student
from scorer.stats.inference import ALPHA, Estimate, Interval, error_and_freedom, wilson


def _correction(item_variance: Floats, differing: Array) -> Floats:
    correction: Floats = np.sqrt(item_variance / np.maximum(differing, 1))
    return correction


def _p_values(
    delta: Floats, item_variance: Floats, seeds: Floats, freedom: float, differing: Array
) -> Floats:
    error, joint_freedom = error_and_freedom(item_variance, seeds, freedom)
    distance = np.abs(delta) - _correction(item_variance, differing)
    with np.errstate(all="ignore"):
        t = np.where(distance > 0, distance / error, 0)
    p: Floats = np.maximum(student.two_sided_p(t, joint_freedom), np.minimum(2.0 ** (1 - differing), 1))
    return p


def p_values(estimates: Sequence[Estimate]) -> Floats:
    """Return a matrix with the two-sided p of each pair."""
    a, b = np.triu_indices(len(estimates), 1)
    value = np.array([estimate.value for estimate in estimates])
    deviations = np.array([estimate.deviations for estimate in estimates])
    seeds = np.array([estimate.seeds for estimate in estimates])
    outcomes = np.array([estimate.outcomes for estimate in estimates])
    differing = np.concatenate(
        [(outcomes[index + 1 :] != row).sum(axis=1) for index, row in enumerate(outcomes)]
    )
    covariance = deviations @ deviations.T
    variance = (covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]).clip(min=0)
    matrix = np.ones(covariance.shape)
    matrix[a, b] = _p_values(
        value[a] - value[b], variance, seeds[a] + seeds[b], estimates[0].freedom, differing
    )
    matrix[b, a] = matrix[a, b]
    return matrix


@dataclass(frozen=True)
class Gap:
    """The difference of two systems' scores."""

    estimate: Estimate
    differing: int  # the number of clusters on which their results differ

    @classmethod
    def between(cls, a: Estimate, b: Estimate) -> Gap:
        difference = replace(
            a, value=a.value - b.value, deviations=a.deviations - b.deviations, seeds=a.seeds + b.seeds
        )
        return cls(
            replace(difference, granularity=max(a.granularity, b.granularity)),
            int((a.outcomes != b.outcomes).sum()),
        )

    def without_seeds(self) -> Gap:
        return replace(self, estimate=self.estimate.without_seeds())

    @property
    def seed_share(self) -> float:
        """The part of the variance that comes from the seeds."""
        seed_variance = float(self.estimate.seeds[0])
        return seed_variance / (seed_variance + self.estimate.item_variance) if seed_variance else 0.0

    @property
    def _continuity_correction(self) -> float:
        return float(_correction(np.array(self.estimate.item_variance), np.array(self.differing)))

    def p_value(self) -> float:
        """Return the two-sided p for a true difference of 0."""
        estimate = self.estimate
        delta, variance, differing = np.array([[estimate.value], [estimate.item_variance], [self.differing]])
        return float(_p_values(delta, variance, estimate.seeds[None], estimate.freedom, differing)[0])

    def interval(self, span: float = inf) -> Interval:
        """Return the 95% interval, which includes 0 exactly if the test finds no difference.

        A true gap implies errors, and those add variance even if few of them occur in this test set.
        """
        error, freedom = self.estimate.spread
        t = student.critical_value(freedom)
        unseen_error = self.estimate.unseen_error

        def upper_end(delta: float) -> float:
            usual = delta + self._continuity_correction + t * error
            if delta < 0 and self.p_value() < ALPHA:
                return usual
            with_unseen_errors = (
                wilson(delta + unseen_error / 2, t * t * unseen_error)[1] if delta > -unseen_error else 0
            )
            return min(max(usual, with_unseen_errors), span)

        return -upper_end(-self.estimate.value), upper_end(self.estimate.value)

    def p_reaching(self, limit: float) -> float:
        """Return the one-sided p for the hypothesis that the true difference is at the limit or beyond."""
        error, freedom = self.estimate.spread
        unseen_error = self.estimate.unseen_error
        distance = abs(limit) - copysign(1, limit) * self.estimate.value
        t = _ratio(distance - self._continuity_correction, error)
        if unseen_error:
            t = min(t, _ratio(distance - unseen_error / 2, sqrt(unseen_error * abs(limit))))
        tail = float(student.two_sided_p(t, freedom)[0]) / 2
        return tail if t > 0 else 1 - tail


def _ratio(distance: float, error: float) -> float:
    if error:
        return distance / error
    return copysign(inf, distance) if distance else 0.0

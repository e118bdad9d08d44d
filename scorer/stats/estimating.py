"""Estimating a system's score and its uncertainty from its runs."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite, sqrt

import numpy as np

from scorer.base.arrays import Array
from scorer.kinds.base import Pair
from scorer.metrics.base import Metric
from scorer.stats.inference import Estimate, mean, seed_terms, share_and_freedom
from scorer.stats.resample import drawn_together, resampled


def estimate(metric: Metric[Pair], pairs: Sequence[Pair], resamples: int, seed: int) -> Estimate | None:
    """Return the estimate from the resamples in which the metric is defined, or None if there are too few."""
    if not resamples:
        return None
    gold = pairs[0].gold
    scores = [pair.score(metric) for pair in pairs]
    draws = resampled(metric, pairs, gold, resamples, seed)
    is_defined = np.isfinite(draws)
    if is_defined.sum() < 2 or not all(map(isfinite, scores)):
        return None
    clusters = drawn_together(gold)
    cluster_of_item = gold.unit_of if clusters is None else clusters[gold.unit_of]
    share, freedom = share_and_freedom(np.bincount(cluster_of_item))
    if metric.is_smooth:  # with few clusters, its variance is itself uncertain and usually underestimated
        share **= 3
    outcomes = np.mean([_outcomes(metric, pair) for pair in pairs], axis=0)
    span = metric.bounds[1] - metric.bounds[0]
    if not isfinite(span):
        span = _unbounded_scale(pairs[0])
    return Estimate(
        value=mean(scores),
        deviations=np.where(is_defined, draws - draws[is_defined].mean(), 0)
        / sqrt((is_defined.sum() - 1) * share),
        seeds=seed_terms(scores),
        freedom=freedom,
        granularity=span / (metric.observations(pairs[0]) or len(gold)),
        is_smooth=metric.is_smooth,
        outcomes=np.bincount(cluster_of_item, outcomes),
    )


def _outcomes(metric: Metric[Pair], pair: Pair) -> Array:
    outcomes = metric.outcomes(pair)
    return pair.outcomes(metric) if outcomes is None else outcomes


def _unbounded_scale(pair: Pair) -> float:
    """Return the scale of a metric that has no bounds: the distance from the baseline to a perfect score."""
    distance = abs(pair.perfect.official_or_nan - pair.perfect.baseline_score)
    return distance if isfinite(distance) and distance else 1.0

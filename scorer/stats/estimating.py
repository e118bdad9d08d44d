"""From a system's runs to its estimate."""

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
    """Leave out the resamples in which the metric does not exist, and return None if too few remain."""
    if not resamples:
        return None
    gold = pairs[0].gold
    scores = [pair.score(metric) for pair in pairs]
    draws = resampled(metric, pairs, gold, resamples, seed)
    known = np.isfinite(draws)
    if known.sum() < 2 or not all(map(isfinite, scores)):
        return None
    clusters = drawn_together(gold)
    cluster_of_item = gold.unit_of if clusters is None else clusters[gold.unit_of]
    share, freedom = share_and_freedom(np.bincount(cluster_of_item))
    if metric.is_smooth:  # whose few clusters' spread is itself uncertain, and most often too small
        share **= 3
    outcomes = np.mean([_outcomes(metric, pair) for pair in pairs], axis=0)
    span = metric.bounds[1] - metric.bounds[0]
    return Estimate(
        value=mean(scores),
        noise=np.where(known, draws - draws[known].mean(), 0) / sqrt((known.sum() - 1) * share),
        seeds=seed_terms(scores),
        freedom=freedom,
        grain=(span if isfinite(span) else _reach(pairs[0])) / (metric.observations(pairs[0]) or len(gold)),
        is_smooth=metric.is_smooth,
        outcomes=np.bincount(cluster_of_item, outcomes),
    )


def _outcomes(metric: Metric[Pair], pair: Pair) -> Array:
    of_the_metric = metric.outcomes(pair)
    return pair.outcomes(metric) if of_the_metric is None else of_the_metric


def _reach(pair: Pair) -> float:
    """Return the scale of a metric that has no bounds: how far the best constant is from perfect."""
    reach = abs(pair.perfect.official_or_nan - pair.perfect.baseline_score)
    return reach if isfinite(reach) and reach else 1.0

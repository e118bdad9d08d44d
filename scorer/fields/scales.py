"""The scale of a run's scores, and the probabilities that follow from them.

Scores are an array with a row for each item and a column for each label. Where a run has one number for two
classes, the other class has NaN.
"""

from __future__ import annotations

from collections.abc import Collection
from math import inf

import numpy as np

from scorer.base.arrays import Flags, Floats
from scorer.read.layout import SCALES

PROBABILITY, PERCENT, LOG_PROBABILITY, LOGIT = SCALES
_RANGES = {PROBABILITY: (0, 1), PERCENT: (0, 100), LOG_PROBABILITY: (-inf, 0), LOGIT: (-inf, inf)}
_ROUNDING = 1e-6
_ROUNDING_OF_A_TOOL = 1e-4  # fastText adds 1e-5 to each probability
_NEARLY_ALL = 0.9  # the share of rows whose probabilities must sum to 1 to confirm a scale
_MOST = 0.75  # the share of values that must be in a scale's range for the scale to be possible
_MANY = 0.01  # scores are logits only if each sign occurs in about this share of the rows, and at least twice
_TINY = 1e-15

_PROBABILITY_WORDS = {"p", "prob", "probs", "proba", "probas", "probability", "probabilities", "softmax"}


def named(words: Collection[str]) -> str | None:
    """Return the scale that these words of a column's name state, if they state one."""
    name = set(words)
    if name & {"logit", "logits", "logodds"} or {"log", "odds"} <= name:
        return LOGIT
    if name & {"logp", "logprob", "logprobs", "logproba"} or ("log" in name and name & _PROBABILITY_WORDS):
        return LOG_PROBABILITY
    if name & {"percent", "percentage", "pct"}:
        return PERCENT
    return PROBABILITY if name & _PROBABILITY_WORDS else None


def outside(scores: Floats, scale: str, tolerance: float = _ROUNDING_OF_A_TOOL) -> Flags:
    """Return which scores are impossible on this scale."""
    lowest, highest = _RANGES[scale]
    return (scores < lowest - tolerance) | (scores > highest + tolerance)


def sum_tolerance(classes: int) -> float:
    """Return how far the sum of the classes' probabilities can be from 1, if each has two decimals."""
    return min(0.0051 * classes, 0.05)


def shown_by(scores: Floats, exclusive: bool) -> str | None:
    """Return the scale if the values clearly show it, or else None. A single outlier never decides it."""
    if exclusive and not np.isnan(scores).any():
        for scale in (PROBABILITY, PERCENT, LOG_PROBABILITY):
            sums = probabilities(scores, scale, exclusive)[0].sum(axis=1)
            is_in_range = ~outside(scores, scale).any(axis=1)
            sums_to_one = np.abs(sums - 1) <= sum_tolerance(scores.shape[1])
            if (is_in_range & sums_to_one).mean() >= _NEARLY_ALL:
                return scale if is_in_range.all() else None
    values = scores[~np.isnan(scores)]
    if not outside(values, PROBABILITY, _ROUNDING).any():
        return PROBABILITY
    many = max(2, _MANY * len(scores))
    has_both_signs = min((values < -_ROUNDING).sum(), (values > _ROUNDING).sum()) >= many
    return LOGIT if has_both_signs and not _most_fit(values, PROBABILITY) else None


def _most_fit(values: Floats, scale: str) -> bool:
    return bool(outside(values, scale).mean() <= 1 - _MOST)


def possible(scores: Floats) -> list[str]:
    """Return the scales whose range includes most of the values."""
    return [scale for scale in SCALES if _most_fit(scores[~np.isnan(scores)], scale)]


def from_probability(probability: Floats, scale: str) -> Floats:
    """Return probabilities as they are written on this scale."""
    if scale in (PROBABILITY, PERCENT):
        return probability * _RANGES[scale][1]
    inside = probability.clip(_TINY, 1 - _TINY)
    logarithm: Floats = np.log(inside if scale == LOG_PROBABILITY else inside / (1 - inside))
    return logarithm


def probabilities(scores: Floats, scale: str, exclusive: bool) -> tuple[Floats, Floats]:
    """Return each label's probability, and a number that orders the items in the same way.

    The second number still separates items whose probabilities round to 0 or 1.
    """
    is_absent = np.isnan(scores)
    other_class = scores[:, ::-1]
    if scale != LOGIT:
        given = np.exp(scores.clip(max=0)) if scale == LOG_PROBABILITY else scores / _RANGES[scale][1]
        given = given.clip(0, 1)
        return np.where(is_absent, 1 - given[:, ::-1], given), np.where(is_absent, -other_class, scores)
    if not exclusive:
        return _sigmoid(scores), scores
    if scores.shape[1] == 2:
        margins = np.nan_to_num(scores) - np.nan_to_num(other_class)
        return _sigmoid(margins), margins
    logarithms = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
    return np.exp(logarithms), logarithms


def _sigmoid(logits: Floats) -> Floats:
    probability: Floats = np.exp(-np.logaddexp(0, -logits))
    return probability

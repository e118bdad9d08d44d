"""Warnings about a valid run whose score suggests a mistake in the files. None of them names a gold label."""

from __future__ import annotations

from math import isfinite, sqrt
from statistics import fmean

import numpy as np

from scorer.align.base import Aligned
from scorer.base.problems import Log
from scorer.kinds.base import Pair

_FAR_HIGHER = 0.15  # a gain in agreement with the gold, where chance is 0 and perfect is 1
# A perfect run is suspicious from this many items on. Fewer suffice if it was one of several candidates.
_SUSPICIOUS_SIZE = 50
_SUSPICIOUS_SIZE_AMONG_SEVERAL = 10
_SHUFFLES = 5
_ROUNDING = 1e-12


def check(pair: Pair, run: Aligned, has_rivals: bool, hosted: bool, doubts: Log, warnings: Log) -> None:
    """Warn if the score is suspiciously high or low. If `hosted`, give no hint that helps to probe the gold.

    `has_rivals` says that the run is one of several that could be the predictions.
    """
    if pair.is_perfect():
        if not hosted:
            _warn_of_a_copy(len(pair.gold), has_rivals or "column" in run.layout.assumed, doubts, warnings)
        return
    was_inferred = bool(run.layout.assumed or pair.gold.layout.assumed) and not hosted
    if was_inferred:
        from scorer.infer import score_checks

        if score_checks.doubt_another_reading(pair, run, doubts):
            return
    is_below_baseline = _warn_of_a_low_score(pair, hosted, warnings)
    if is_below_baseline and was_inferred:
        score_checks.doubt_a_weak_score(pair, run, doubts)


def _warn_of_a_copy(items: int, is_one_of_several: bool, doubts: Log, warnings: Log) -> None:
    if is_one_of_several and items >= _SUSPICIOUS_SIZE_AMONG_SEVERAL:
        from scorer.infer.score_checks import doubt_a_copy

        doubt_a_copy(doubts)
    elif items >= _SUSPICIOUS_SIZE:
        warnings.add("matches-gold", "Every prediction is right. Check that this is not the gold column.")


def _warn_of_a_low_score(pair: Pair, hosted: bool, warnings: Log) -> bool:
    """Warn of swapped labels or of an unbeaten baseline. Return whether a baseline is unbeaten."""
    task = pair.gold.task
    agreement = pair.reading_agreement() if task.metric.needs_scores else pair.agreement()
    swap = "" if hosted else _swap_hint(pair, agreement)
    baseline = _baseline_not_beaten(pair, agreement)
    if baseline is None:
        if swap:
            warnings.add("swapped-labels", swap.strip())
        return False
    name, score = baseline
    figure = "" if hosted or not isfinite(score) else f", whose {task.metric.title} is {score:.3f}"
    warnings.add(
        "below-baseline", f"On {task.name}, this run is not clearly better than {name}{figure}.{swap}"
    )
    return True


def _baseline_not_beaten(pair: Pair, agreement: float) -> tuple[str, float] | None:
    """Return the name and the score of a baseline that the run does not beat: a constant run, or chance."""
    gold = pair.gold
    metric = gold.task.metric
    # Metrics of order skip the constant run: under some rules for ties, it inherits the gold's order.
    if not metric.needs_only_an_order and _fails_to_beat(pair, constant := pair.perfect.baseline_score):
        name = "giving every item the same score" if metric.needs_scores else pair.baseline_name
        return name, constant
    is_like_chance = agreement < min(2 / sqrt(len(gold)), 0.1)
    if gold.task.kind.alignment.has_a_fixed_form or not (is_like_chance or metric.needs_only_an_order):
        return None
    chance = _score_when_shuffled(pair)
    if is_like_chance or _fails_to_beat(pair, chance):
        return "its own predictions in random order", chance
    return None


def _fails_to_beat(pair: Pair, baseline: float) -> bool:
    metric = pair.gold.task.metric
    lead = pair.score(metric) - baseline
    return (-lead if metric.lower_is_better else lead) <= _ROUNDING


def _score_when_shuffled(pair: Pair) -> float:
    random = np.random.default_rng(0)
    orders = (random.permutation(len(pair.gold)) for _ in range(_SHUFFLES))
    return fmean(pair.with_run(pair.run.take(order)).official_or_nan for order in orders)


def _swap_hint(pair: Pair, agreement: float) -> str:
    swapped = pair.swapped() if agreement + _FAR_HIGHER <= 1 else None
    if swapped is None or swapped[0].agreement() < max(agreement, 0) + _FAR_HIGHER:
        return ""
    return f" It would score far higher with {swapped[1]}."

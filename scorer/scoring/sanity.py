"""Warnings about a valid run whose score suggests a slip. None of them names a gold label."""

from __future__ import annotations

from math import isfinite, sqrt
from statistics import fmean

import numpy as np

from scorer.align.base import Aligned
from scorer.base.problems import Log
from scorer.kinds.base import Pair

_FAR_HIGHER = 0.15  # in agreement with the gold, where chance is 0 and perfect is 1
_TOO_GOOD_FROM = 50  # items
_TOO_GOOD_AMONG_SEVERAL_FROM = 10
_SHUFFLES = 5
_ROUNDING = 1e-12


def check(pair: Pair, run: Aligned, has_rivals: bool, hosted: bool, doubts: Log, warnings: Log) -> None:
    """Warn of a likely slip. A hosted participant gets no hint that would help to probe the gold.

    `has_rivals` says that the run is one of several that could be the predictions.
    """
    gold = pair.gold
    was_inferred = bool(run.layout.assumed or gold.layout.assumed) and not hosted
    if pair.is_perfect():
        is_chosen = has_rivals or "column" in run.layout.assumed
        if is_chosen and len(gold) >= _TOO_GOOD_AMONG_SEVERAL_FROM and not hosted:
            from scorer.infer.alarm import doubt_a_copy

            doubt_a_copy(doubts)
        elif len(gold) >= _TOO_GOOD_FROM and not hosted:
            warnings.add("matches-gold", "Every prediction is right. Check that this is not the gold column.")
        return
    if was_inferred:
        from scorer.infer import alarm

        if alarm.doubt_another_reading(pair, run, doubts):
            return
    agreement = pair.likeness() if gold.task.metric.needs_scores else pair.agreement()
    swap = "" if hosted else _swap_hint(pair, agreement)
    baseline = _baseline_not_beaten(pair, agreement)
    if baseline is None:
        if swap:
            warnings.add("swapped-labels", swap.strip())
        return
    name, score = baseline
    figure = "" if hosted or not isfinite(score) else f", whose {gold.task.metric.title} is {score:.3f}"
    warnings.add(
        "below-baseline", f"On {gold.task.name}, this run is not clearly better than {name}{figure}.{swap}"
    )
    if was_inferred:
        alarm.doubt_a_weak_score(pair, run, doubts)


def _baseline_not_beaten(pair: Pair, agreement: float) -> tuple[str, float] | None:
    """Return the name and the score of a baseline that the run does not beat: a constant run, or chance."""
    gold = pair.gold
    metric = gold.task.metric

    def beats(baseline: float) -> bool:
        lead = pair.score(metric) - baseline
        return not (-lead if metric.lower_is_better else lead) <= _ROUNDING

    # Under some rules for ties, a constant run ranks the items as well as the gold's own order does.
    if not metric.needs_only_an_order and not beats(constant := pair.perfect.baseline_score):
        return "giving every item the same score" if metric.needs_scores else pair.baseline_name, constant
    is_like_chance = agreement < min(2 / sqrt(len(gold)), 0.1)
    if gold.task.kind.alignment.has_a_fixed_form or not (is_like_chance or metric.needs_only_an_order):
        return None
    random = np.random.default_rng(0)
    shuffled = (pair.with_run(pair.run.take(random.permutation(len(gold)))) for _ in range(_SHUFFLES))
    chance = fmean(one.official_or_nan for one in shuffled)
    return ("its own predictions in random order", chance) if is_like_chance or not beats(chance) else None


def _swap_hint(pair: Pair, agreement: float) -> str:
    swapped = pair.swapped() if agreement + _FAR_HIGHER <= 1 else None
    if swapped is None or swapped[0].agreement() < max(agreement, 0) + _FAR_HIGHER:
        return ""
    return f" It would score far higher with {swapped[1]}."

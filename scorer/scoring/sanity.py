"""Warnings about a valid run whose score suggests a slip. None of them names a gold label."""

from __future__ import annotations

from math import sqrt

from scorer.base.problems import Log
from scorer.kinds.pair import Pair

_FAR_HIGHER = 0.15  # in agreement with the gold, where chance is 0 and perfect is 1
_TOO_GOOD_FROM = 50  # items


def check(pair: Pair, score: float, by_position: bool, hosted: bool, log: Log) -> None:
    """Warn of a likely slip. A hosted participant gets no hint that would help to probe the gold."""
    gold = pair.gold
    metric = gold.task.metric
    if pair.is_perfect():
        if len(gold) >= _TOO_GOOD_FROM and not hosted:
            log.add("matches-gold", "Every prediction is right. Check that this is not the gold column.")
        return
    agreement = pair.likeness() if metric.needs_scores else pair.agreement()
    baseline = pair.perfect.baseline_score
    swap = "" if hosted else _swap_hint(pair, agreement)
    by_chance = agreement < min(2 / sqrt(len(gold)), 0.1)
    no_better = (baseline - score if metric.lower_is_better else score - baseline) <= 1e-12
    if not (no_better or by_chance):
        if swap:
            log.add("swapped-labels", swap.strip())
        return
    message = f"This run is no better than {pair.baseline_name if no_better else 'chance'}."
    if not swap and by_chance and by_position and not pair.is_constant():
        message += (
            " Its items were matched by position, and may be in another order: write their ids or tokens."
        )
    log.add("below-baseline", message + swap)


def _swap_hint(pair: Pair, agreement: float) -> str:
    swapped = pair.swapped() if agreement + _FAR_HIGHER <= 1 else None
    if swapped is None or swapped[0].agreement() < max(agreement, 0) + _FAR_HIGHER:
        return ""
    return f" It would score far higher with {swapped[1]}."

"""Warnings about a valid run whose score suggests a slip. None of them names a gold label."""

from __future__ import annotations

from functools import lru_cache
from math import sqrt
from typing import Any

import numpy as np

from scorer.kinds import KINDS, official_metric
from scorer.problems import Log
from scorer.task import Gold

_FAR_HIGHER = 0.15  # in agreement with the gold, where chance is 0 and perfect is 1
_TOO_GOOD_FROM = 50  # items


@lru_cache(maxsize=64)
def _baseline(gold: Gold) -> float:
    kind = KINDS[gold.task.kind]
    return kind.score(kind.tally(gold, kind.baseline(gold)), gold.task.metric)


def check(tally: Any, score: float, by_position: bool, hosted: bool, log: Log) -> None:
    """A hosted participant gets no hint that would help to probe the gold."""
    gold: Gold = tally.gold
    kind, metric = KINDS[gold.task.kind], official_metric(gold.task)
    if np.array_equal(tally.predicted, gold.truth):
        if len(gold) >= _TOO_GOOD_FROM and not hosted:
            log.add("matches-gold", "Every prediction is right. Check that this is not the gold column.")
        return
    agreement, baseline = kind.agreement(tally), _baseline(gold)
    swap = "" if hosted else _swap_hint(tally, agreement)
    by_chance = agreement < min(2 / sqrt(len(gold)), 0.1)
    no_better = (baseline - score if metric.lower_is_better else score - baseline) <= 1e-12
    if not (no_better or by_chance):
        if swap:
            log.add("swapped-labels", swap.strip())
        return
    message = f"This run is no better than {kind.baseline_name if no_better else 'chance'}."
    if not swap and by_chance and by_position and tally.predicted.min() < tally.predicted.max():
        message += (
            " Its items were matched by position, and may be in another order: write their ids or tokens."
        )
    log.add("below-baseline", message + swap)


def _swap_hint(tally: Any, agreement: float) -> str:
    kind = KINDS[tally.gold.task.kind]
    swapped = kind.swapped(tally)
    if (
        swapped is None
        or kind.agreement(kind.tally(tally.gold, swapped[0])) < max(agreement, 0) + _FAR_HIGHER
    ):
        return ""
    return f" It would score far higher with {swapped[1]}."

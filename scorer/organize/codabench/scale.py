"""Keeping scores on the platform's scale. It drops one of 1e10 or more, and a missing score sorts first.

To fail an upload for its score would tell on which side of that limit the gold puts it. So a run is failed
for its own numbers, by a limit that is fixed in the bundle, and any score that is still too large is cut.
"""

from __future__ import annotations

from dataclasses import replace
from math import isfinite

import numpy as np

from scorer.base.arrays import LABEL, Values
from scorer.base.problems import Log
from scorer.kinds.base import Gold
from scorer.runs.checking import Run
from scorer.scoring.results.about import About
from scorer.suites.folder import Suite

LARGEST_SCORE = 9_999_999_999.0
_POWERS = [10.0**exponent for exponent in range(31)]


def largest_predictions(suite: Suite, log: Log) -> dict[str, float]:
    """Return the limit for each task whose score grows without bound with its numbers."""
    largest = {}
    for name in suite.tasks:
        gold = suite.gold(name)
        metric = gold.task.metric
        unbounded = not all(map(isfinite, metric.bounds)) and not metric.code_file
        if unbounded and gold.fields[LABEL].numeric:
            largest[name] = _largest(gold, log.about(name))
    return largest


def _largest(gold: Gold, log: Log) -> float:
    """Return the greatest power of ten at which all scores fit, but none so low as to fail fair runs."""
    task = gold.task

    def fits(size: float) -> bool:
        worst = np.where(gold.truth > 0, -size, size)
        return abs(gold.paired(Values({LABEL: worst})).score(task.metric)) <= LARGEST_SCORE

    needed = 2 * max(abs(number) for number in (*gold.truth.tolist(), *task.table().get("range", ())))
    sizes = [size for size in _POWERS if size >= needed] or _POWERS[-1:]
    if not fits(sizes[0]):
        message = (
            f"A poor run's {task.metric.title} may be beyond ±{LARGEST_SCORE:,.0f}, the platform's limit."
        )
        log.add(
            "out-of-range", f"{message} Such runs will tie there: choose a larger unit, or another metric."
        )
    return max(filter(fits, sizes), default=sizes[0])


def screened(run: Run, largest: float, task: str) -> Run:
    """Return the task with an error for each run that has too large a number."""
    if run.aligned is None:
        return run
    numbers = run.aligned.values[LABEL]
    wild = np.flatnonzero(np.abs(numbers) > largest)
    if not len(wild):
        return run
    message = (
        f"Found {numbers[wild[0]]:g}, and this task takes no number beyond ±{largest:,.0f}: "
        "the platform could not hold the score. Check whether the model diverged."
    )
    line = int(run.aligned.lines[wild[0]])
    run.about(Log(run.problems, task)).add("out-of-range", message, line, len(wild), "error")
    return replace(run, aligned=None)


def held(score: float | None, about: About) -> float:
    """Return the score that the platform gets. For no score, that is the worst one."""
    if score is None:
        score = max(about.bounds) if about.lower_is_better else min(about.bounds)
    return min(max(score, -LARGEST_SCORE), LARGEST_SCORE)

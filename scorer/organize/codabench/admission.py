"""Deciding whether an upload is scored, and keeping scores within the range that the platform can store.

The decision uses only the blind pack, which participants already have, so a refusal reveals nothing.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np

from scorer.base.arrays import LABEL, Values
from scorer.base.options import Options
from scorer.base.problems import Log, Problem, has_errors, listed
from scorer.kinds.base import Gold
from scorer.runs.checking import CheckedTask, Run
from scorer.runs.files import Submission
from scorer.scoring import pipeline
from scorer.scoring.results.about import About
from scorer.suites.folder import Suite

LARGEST_SCORE = 9_999_999_999.0
_POWERS = [10.0**exponent for exponent in range(31)]


def largest_predictions(suite: Suite, log: Log) -> dict[str, float]:
    """Return the largest prediction that is accepted, for each numeric task whose metric is unbounded."""
    largest = {}
    for name in suite.tasks:
        gold = suite.gold(name)
        metric = gold.task.metric
        unbounded = not all(map(isfinite, metric.bounds)) and not metric.code_file
        if unbounded and gold.fields[LABEL].numeric:
            largest[name] = _largest(gold, log.about(name))
    return largest


def _largest(gold: Gold, log: Log) -> float:
    """Return the largest power of ten at which the worst run's score can still be stored.

    The limit is at least twice the largest gold value, so that reasonable runs are never refused.
    """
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
            "out-of-range", f"{message} Such runs will tie. Scale the values down, or choose another metric."
        )
    return max(filter(fits, sizes), default=sizes[0])


def _screened_run(run: Run, largest: float, task: str) -> Run:
    """Return the run, with an error and without its values if it has too large a number."""
    if run.aligned is None:
        return run
    numbers = run.aligned.values[LABEL]
    too_large = np.flatnonzero(np.abs(numbers) > largest)
    if not len(too_large):
        return run
    message = (
        f"Found {numbers[too_large[0]]:g}, and this task takes no number beyond ±{largest:,.0f}: "
        "the platform could not store the score. Check whether the model diverged."
    )
    line = int(run.aligned.lines[too_large[0]])
    run.about(Log(run.problems, task)).add("out-of-range", message, line, len(too_large), "error")
    return replace(run, aligned=None)


def storable(score: float | None, about: About) -> float:
    """Return the score, clamped to the platform's range. A missing score becomes the worst possible one."""
    if score is None:
        score = max(about.bounds) if about.lower_is_better else min(about.bounds)
    return min(max(score, -LARGEST_SCORE), LARGEST_SCORE)


@dataclass(frozen=True)
class Admission:
    granted: bool
    tasks: list[CheckedTask]
    general_problems: list[Problem]  # those that belong to no single task

    @property
    def problems(self) -> list[Problem]:
        of_tasks = [problem for task in self.tasks for problem in (*task.problems, *task.gold_doubts)]
        return self.general_problems + of_tasks


def decide(submission: Submission, pack: Suite, options: Options, largest: Mapping[str, float]) -> Admission:
    """Check an upload against the pack. It must have every task, as a missing score would rank first."""
    log = Log()
    tasks = [_screened_task(task, largest) for task in pipeline.check(submission, pack, options, log)]
    statuses = {task.gold.task.name: task.status for task in tasks}
    # If a task's runs are different systems, an invalid run does not make the whole task invalid.
    valid = "invalid" not in statuses.values()
    if tasks and (absent := [name for name in pack.tasks if name not in statuses]):
        log.add("no-predictions", f"Found no predictions for {listed(absent, 100)}. Hand in every task.")
    elif valid and options.strict and "provisional" in statuses.values():
        message = "This competition takes only official scores. Hand in every run, and fix unclear files."
        log.add("run-count", message, severity="error")
    return Admission(valid and not has_errors(log.problems), tasks, log.problems)


def _screened_task(checked: CheckedTask, largest: Mapping[str, float]) -> CheckedTask:
    name = checked.gold.task.name
    if name not in largest:
        return checked
    return replace(checked, runs=[_screened_run(run, largest[name], name) for run in checked.runs])

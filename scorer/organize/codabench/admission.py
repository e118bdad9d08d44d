"""Whether an upload is scored, and the size of the numbers that the platform can hold.

The decision sees only the participants' own pack, so a refusal tells them nothing.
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


@dataclass(frozen=True)
class Admission:
    granted: bool
    tasks: list[CheckedTask]
    own: list[Problem]  # those of no single task

    @property
    def problems(self) -> list[Problem]:
        return [*self.own, *(p for task in self.tasks for p in (*task.problems, *task.gold_doubts))]


def decide(submission: Submission, pack: Suite, options: Options, largest: Mapping[str, float]) -> Admission:
    """A missing score sorts first on the platform, so a submission must have every task."""
    log = Log()
    tasks = [_screened(task, largest) for task in pipeline.check(submission, pack, options, log)]
    statuses = {task.gold.task.name: task.status for task in tasks}
    valid = "invalid" not in statuses.values()  # where runs are different systems, one spoils only itself
    if tasks and (absent := [name for name in pack.tasks if name not in statuses]):
        log.add("no-predictions", f"Found no predictions for {listed(absent, 100)}. Hand in every task.")
    elif valid and options.strict and "provisional" in statuses.values():
        message = "This competition takes only official scores. Hand in every run, and see to any doubt."
        log.add("run-count", message, severity="error")
    return Admission(valid and not has_errors(log.problems), tasks, log.problems)


def _screened(checked: CheckedTask, largest: Mapping[str, float]) -> CheckedTask:
    name = checked.gold.task.name
    if name not in largest:
        return checked
    return replace(checked, runs=[screened(run, largest[name], name) for run in checked.runs])

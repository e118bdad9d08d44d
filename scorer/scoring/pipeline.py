"""Validating or scoring a whole submission."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, get_args

from scorer.errors import ScorerError
from scorer.kinds import official_metric
from scorer.problems import Log, folded, has_errors
from scorer.results.scores import GroupResult, Result, RunCheck, TaskCheck, TaskResult, Validation
from scorer.scoring import tasks as task_scoring
from scorer.selection import task_in
from scorer.settings import Settings
from scorer.stats.inference import Estimate, Interval, mean
from scorer.stats.resample import one_thread
from scorer.submission import reading
from scorer.submission.files import Submission
from scorer.suite.folder import Suite
from scorer.task import Status, Task
from scorer.version import VERSION


def signature(suite: Suite, settings: Settings) -> str:
    switches = "".join(f"|{name}" for name in ("lenient", "strict") if getattr(settings, name))
    resampling = f"resamples:{settings.resamples}|seed:{settings.random_seed}"
    return f"v:{VERSION}|gold:{suite.fingerprint}|{resampling}{switches}"


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=get_args(Status).index)


def bounds_of(tasks: Iterable[Task]) -> Interval:
    """Of the mean of these tasks' scores."""
    lows, highs = zip(*(official_metric(task).bounds for task in tasks), strict=True)
    return sum(lows) / len(lows), sum(highs) / len(highs)


def _common(
    submission: Submission,
    suite: Suite,
    settings: Settings,
    log: Log,
    tasks: Mapping[str, TaskCheck | TaskResult],
) -> dict[str, Any]:
    """The fields that a validation and a result share."""
    log.problems.extend(note for note in suite.notes if note.task in tasks)
    short = settings.strict and any(task.status == "provisional" for task in tasks.values())
    return {
        "submission": submission.name,
        "suite": suite.name,
        "signature": signature(suite, settings),
        "ok": not has_errors(log.problems) and not short,
        "problems": folded(log.problems),
        "not_submitted": tuple(task for task in suite.tasks if task not in tasks and not settings.task),
    }


def validate(submission: Submission, suite: Suite, settings: Settings) -> Validation:
    log, tasks = Log(), {}
    for read in reading.read(submission, suite, task_in(suite, settings.task), settings.lenient, log):
        runs = tuple(RunCheck(run.seed, run.files) for run in read.runs)
        tasks[read.gold.task.name] = TaskCheck(read.status, read.gold.task.runs, runs)
        log.problems.extend(read.log.problems)
    return Validation(tasks=tasks, **_common(submission, suite, settings, log, tasks))


def require_labels(suite: Suite) -> None:
    if suite.config.blind:
        raise ScorerError(
            f"{suite.root} is a blind pack: it has no labels, so nothing can be scored against it. "
            "Check your files with `score-submission validate`."
        )


def score(submission: Submission, suite: Suite, settings: Settings) -> Result:
    require_labels(suite)
    log, tasks = Log(), {}
    with one_thread():
        for read in reading.read(submission, suite, task_in(suite, settings.task), settings.lenient, log):
            task = read.gold.task
            tasks[task.name] = task_scoring.score(read, settings)
            log.problems.extend(read.log.problems)
            if not settings.hosted:
                log.problems.extend(suite.inspect(task.name)[1])
            if task.note:
                log.about(task.name).add("protocol", task.note)
    groups = {
        name: _group(members, [tasks[task] for task in members if task in tasks])
        for name, members in suite.config.groups.items()
        if any(task in tasks for task in members)
    }
    return Result(tasks=tasks, groups=groups, **_common(submission, suite, settings, log, tasks))


def _group(members: tuple[str, ...], tasks: list[TaskResult]) -> GroupResult:
    if len(tasks) < len(members):
        return GroupResult(status=worst(["incomplete", *(task.status for task in tasks)]), tasks=members)
    status, scores = worst(task.status for task in tasks), [t.score for t in tasks if t.score is not None]
    if status == "invalid":
        return GroupResult(status=status, tasks=members)
    parts = [task._estimate for task in tasks if task._estimate]
    estimate = Estimate.mean_of(parts) if len(parts) == len(tasks) else None
    ci = estimate.interval(bounds_of(task._task for task in tasks)) if estimate else None
    return GroupResult(status=status, score=mean(scores), ci=ci, tasks=members, _estimate=estimate)

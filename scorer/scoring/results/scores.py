"""One submission's result."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from scorer.base.problems import INTERNAL, ScorerError, Status, listed
from scorer.explain.breakdown import Breakdown
from scorer.scoring.results.about import About, Evidence
from scorer.scoring.results.base import CHOICE, Tabular, ends
from scorer.stats.inference import Interval


@dataclass(frozen=True)
class RunCheck:
    seed: str
    files: tuple[str, ...]


@dataclass(frozen=True)
class TaskCheck:
    status: Status
    required_runs: int
    runs: tuple[RunCheck, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Validation(Tabular):
    submission: str
    tasks: Mapping[str, TaskCheck]
    not_submitted: tuple[str, ...]

    def _summary(self) -> Iterable[str]:
        return (f"{name} {task.status}" for name, task in self.tasks.items())

    def _columns(self) -> tuple[str, ...]:
        return "name", "status", "runs", "required_runs"

    def _records(self) -> Iterable[dict[str, Any]]:
        return (vars(task) | {"name": name, "runs": len(task.runs)} for name, task in self.tasks.items())


@dataclass(frozen=True)
class RunResult:
    seed: str
    files: tuple[str, ...]
    metrics: Mapping[str, float | None]  # empty if the run has no score
    status: Status


@dataclass(frozen=True)
class Figures:
    """The figures that are shown with an F score."""

    precision: float
    recall: float
    aligned_accuracy: float | None
    ci: Interval | None


@dataclass(frozen=True, kw_only=True)
class TaskResult:
    status: Status
    metric: str
    score: float | None = None
    std: float | None = None
    ci: Interval | None = None
    required_runs: int
    runs: tuple[RunResult, ...]
    metrics: Mapping[str, float | None] = field(default_factory=dict)  # means over the runs
    measures: Mapping[str, Figures] = field(default_factory=dict)  # by metric
    references: Mapping[str, float]
    details: Breakdown | None = None
    combine: str = "mean"
    run: str | None = None  # the run that gave the score; None for a mean
    setting: str | None = None  # in a sweep, the setting that was best on the dev set
    dev_score: float | None = None
    # With combine = "each", a separate result for each run.
    systems: tuple[TaskResult, ...] = field(default=(), metadata=INTERNAL, repr=False)
    # With --all-runs, the runs that do not count for the score. They get no rank.
    other_runs: tuple[TaskResult, ...] = field(default=(), metadata=INTERNAL, repr=False)
    # For the quick check: how the gold and the runs were read, and the tables by label, rare labels included.
    reading: tuple[str, str] = field(default=("", ""), metadata=INTERNAL, repr=False)
    tables: Breakdown = field(default_factory=Breakdown, metadata=INTERNAL, repr=False)
    about: About = field(metadata=INTERNAL, repr=False)
    evidence: Evidence = field(default_factory=Evidence, metadata=INTERNAL, repr=False, compare=False)

    @property
    def run_scores(self) -> list[float]:
        runs = [run for run in self.runs if self.run in (None, run.seed)]
        return [score for run in runs if (score := run.metrics.get(self.metric)) is not None]


@dataclass(frozen=True, kw_only=True)
class GroupResult:
    status: Status
    score: float | None = None
    ci: Interval | None = None
    tasks: tuple[str, ...]
    run: str | None = None
    systems: tuple[GroupResult, ...] = field(default=(), metadata=INTERNAL, repr=False)
    about: About = field(metadata=INTERNAL, repr=False)
    evidence: Evidence = field(default_factory=Evidence, metadata=INTERNAL, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Result(Tabular):
    submission: str
    tasks: Mapping[str, TaskResult]
    groups: Mapping[str, GroupResult]
    not_submitted: tuple[str, ...]

    @property
    def score(self) -> float:
        """The score of the only task."""
        score = self._only_task().score
        if score is None:
            raise self._no_score_error()
        return score

    @property
    def ci(self) -> Interval:
        """The 95% interval of the only task's score."""
        task = self._only_task()
        if task.ci is not None:
            return task.ci
        if task.score is None:
            raise self._no_score_error()
        raise ScorerError("No resamples were drawn, so there is no interval.")

    @property
    def metrics(self) -> dict[str, float]:
        """Each metric that has a value, by name. With several tasks, the names are `task/metric`."""
        if not self.tasks or any(task.score is None for task in self.tasks.values()):
            raise self._no_score_error()
        return {
            metric if len(self.tasks) == 1 else f"{name}/{metric}": value
            for name, task in self.tasks.items()
            for metric, value in task.metrics.items()
            if value is not None
        }

    def _only_task(self) -> TaskResult:
        if len(self.tasks) > 1:
            raise ScorerError(f"The result has the tasks {listed(self.tasks)}. Take one from `tasks`.")
        if not self.tasks:
            raise self._no_score_error()
        return next(iter(self.tasks.values()))

    def _no_score_error(self) -> ScorerError:
        errors = [problem for problem in self.problems if problem.severity == "error"]
        causes = (f"{error.place}: {error.message}" if error.file else error.message for error in errors[:3])
        return ScorerError("\n".join(["There is no score.", *causes]))

    def without_details(self) -> Result:
        return replace(self, tasks={name: replace(task, details=None) for name, task in self.tasks.items()})

    def _summary(self) -> Iterable[str]:
        for name, task in self.tasks.items():
            score = "" if task.score is None else f" {task.score:.3f}"
            yield f"{name}{score} {task.status}"

    def _columns(self) -> tuple[str, ...]:
        figures = "score", "std", "ci_low", "ci_high"
        choice = CHOICE if any(task.setting for task in self.tasks.values()) else ()
        return "type", "name", "run", *choice, "metric", *figures, "runs", "required_runs", "status"

    def _records(self) -> Iterable[dict[str, Any]]:
        for name, task_result in self.tasks.items():
            for task in task_result.systems or [task_result]:
                yield (
                    vars(task) | ends("ci", task.ci) | {"type": "task", "name": name, "runs": len(task.runs)}
                )
        for name, group_result in self.groups.items():
            for group in group_result.systems or [group_result]:
                yield vars(group) | ends("ci", group.ci) | {"type": "group", "name": name}

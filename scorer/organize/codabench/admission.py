"""Whether an upload is scored. It sees only the participants' own pack, so a refusal tells them nothing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from scorer.base.options import Options
from scorer.base.problems import Log, Problem, has_errors, listed
from scorer.organize.codabench import scale
from scorer.runs.checking import CheckedTask
from scorer.runs.files import Submission
from scorer.scoring import pipeline
from scorer.suites.folder import Suite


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
    return replace(checked, runs=[scale.screened(run, largest[name], name) for run in checked.runs])

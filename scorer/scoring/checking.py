"""Finding a submission's tasks and their files, and having each task checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scorer.base.options import Options
from scorer.base.problems import Log, listed
from scorer.runs import archives
from scorer.runs import claims as claiming
from scorer.runs.claims import Claim
from scorer.runs.files import Submission
from scorer.scoring import sweep
from scorer.scoring.file_check import FileCheck
from scorer.scoring.task_check import CheckedTask, check_task
from scorer.suites.folder import Suite
from scorer.suites.source import task_in


def check(submission: Submission, suite: Suite, options: Options, log: Log) -> Iterator[CheckedTask]:
    """Yield the submitted tasks, in the suite's order. `log` gets the problems of no task."""
    if submission.refusal:
        log.about(file=submission.name).refuse(submission.refusal)
        return
    only = task_in(suite, options.task)
    of_paths = Log()
    by_task: dict[str, list[Claim]] = defaultdict(list)
    by_file: dict[str, list[str]] = defaultdict(list)
    for claim in claiming.find(submission, suite, only, options.pattern, of_paths):
        by_task[claim.task].append(claim)
        by_file[claim.member.path].append(claim.task)
    log.problems.extend(problem for problem in of_paths.problems if problem.task is None)
    golds = [suite.gold(task) for task in suite.tasks if task in by_task]
    any_found = False
    for gold in golds:
        files = FileCheck(submission, suite, gold, options.lenient)
        name = gold.task.name
        claims = [claim for claim in by_task[name] if files.is_meant(claim, by_file[claim.member.path])]
        own_log = Log([problem for problem in of_paths.problems if problem.task == name], name)
        if any(claim.said and claim.said.setting for claim in claims):
            any_found = True
            yield sweep.chosen(files, claims, options, own_log)
        elif claims := sweep.of_split(claims, suite.split):
            any_found = True
            yield check_task(files, claims, own_log)
    if not any_found:
        log.add("no-predictions", _nothing_found(submission, suite, only, options.pattern))


def _nothing_found(submission: Submission, suite: Suite, only: str | None, pattern: Sequence[str]) -> str:
    task = only or next(iter(suite.tasks))
    message = f"Found no predictions for {listed([only] if only else suite.tasks, 20)}."
    if nested := [member.path for member in submission.members if archives.is_packed(member.path)]:
        return f"{message} An archive inside it, {listed(nested, 3)}, was not opened. Hand in its files."
    if pattern:
        return f"{message} No path in the submission fits the pattern from its start to its end."
    example = f"{task}/seed1{suite.tasks[task].kind.alignment.suffix}"
    return f"{message} Put the task in each file's path, as in {example}, or name it with --task."

"""Choosing a task's setting on the dev set. The choice opens no file of the test set."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from scorer.base.choosing import DOUBT
from scorer.base.options import Options
from scorer.base.problems import Log, Problem, ScorerError, has_errors, has_forgiven, listed, quoted
from scorer.runs import naming
from scorer.runs.claims import Claim
from scorer.scoring import tasks
from scorer.scoring.file_check import FileCheck
from scorer.scoring.task_check import CheckedTask, Choice, check_task
from scorer.suites import parts
from scorer.suites.folder import Suite

_DIGITS = 12  # to which scores must agree to be equal


def of_split(claims: list[Claim], split: str) -> list[Claim]:
    """Return the files that a pattern's {split} gives to this part, and those that name no part."""
    return [claim for claim in claims if not claim.said or claim.said.split in (None, split)]


@lru_cache(maxsize=1)
def _dev_suite(suite: Suite) -> Suite:
    if suite.lone_file:
        raise ScorerError(
            "A {setting} is chosen on the dev set. Give a suite whose task names its `dev` file."
        )
    return suite if suite.split == "dev" else parts.of(suite, "dev")


def _by_setting(claims: list[Claim], split: str) -> dict[str, list[Claim]]:
    """Return the part's files for each setting, in the order of the settings' names and numbers."""
    grouped = defaultdict(list)
    for claim in claims:
        if claim.said and claim.said.setting and claim.said.split == split:
            grouped[claim.said.setting].append(claim)
    return dict(
        sorted(grouped.items(), key=lambda item: [piece.zfill(20) for piece in naming.pieces(item[0])])
    )


def chosen(files: FileCheck, claims: list[Claim], options: Options, log: Log) -> CheckedTask:
    """Return the runs of the setting with the best mean on the dev set."""
    on_dev = _by_setting(claims, "dev")
    reported = _by_setting(claims, files.suite.split)
    if untried := [setting for setting in reported if setting not in on_dev]:
        message = f"The setting {listed(untried)} has no dev predictions, so it cannot be chosen."
        log.add("ignored-file" if on_dev else "no-predictions", message)
    for claim in claims:
        if not (claim.said and claim.said.setting):
            message = "Not used: it names no setting, and this task's other files do."
            log.about(file=claim.member.file).add("ignored-file", message)
    choice = _choice(files, on_dev, options, log)
    if choice and choice.setting in reported:
        return replace(check_task(files, reported[choice.setting], log), choice=choice)
    if choice:
        wanted = ", ".join(claim.said.test_path for claim in on_dev[choice.setting] if claim.said)
        finding = f"The setting {quoted(choice.setting)} is best on dev, with {choice.dev_score:.3f}"
        needed = f" An official score needs {files.gold.task.runs} runs." if files.gold.task.runs > 1 else ""
        log.add("no-predictions", f"{finding}, and has no test predictions. Make {wanted}.{needed}")
    return CheckedTask(files.gold, [], log.problems, [], choice)


def _choice(files: FileCheck, on_dev: dict[str, list[Claim]], options: Options, log: Log) -> Choice | None:
    """Return the best setting, or None if the dev files of any have errors, since that one could be best."""
    task = files.gold.task
    suite = _dev_suite(files.suite)
    dev_files = FileCheck(files.submission, suite, suite.gold(task.name), files.lenient)
    log.problems.extend(suite.doubts(task.name))
    choices = []
    for setting, claims in on_dev.items():
        checked = check_task(dev_files, claims, Log(task=task.name))
        result = tasks.score(checked, Options(resamples=0, hosted=options.hosted))
        log.problems.extend(filter(_bears_on_the_choice, checked.problems))
        if result.score is not None:
            choices.append(Choice(setting, result.score))
        elif not has_errors(filter(_bears_on_the_choice, checked.problems)):
            log.add("assumed", f"The setting {quoted(setting)} has no {task.metric.title} on dev, and loses.")
    if on_dev and not choices and not has_errors(log.problems):
        log.add("undefined-metric", f"{task.metric.title} does not exist on dev for any setting.")
    if has_errors(log.problems):
        return None
    sign = 1 if task.metric.lower_is_better else -1
    best, *others = sorted(choices, key=lambda choice: round(sign * choice.dev_score, _DIGITS))
    if tied := [other.setting for other in others if not round(other.dev_score - best.dev_score, _DIGITS)]:
        log.add(
            "assumed", f"The setting {quoted(best.setting)} ties on dev with {listed(tied)}, and comes first."
        )
    return best


def _bears_on_the_choice(problem: Problem) -> bool:
    """Return whether a dev score may be wrong. A sweep may well have few seeds, or runs that collapse."""
    is_a_fault = problem.severity == "error" and problem.code != "undefined-metric"
    return is_a_fault or problem.code == DOUBT or has_forgiven([problem])

"""Choosing a task's setting on the dev set. The choice opens no file of the test set."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from scorer.base.options import Options
from scorer.base.problems import DOUBT, Log, Problem, ScorerError, has_errors, has_forgiven, listed, quoted
from scorer.read import paths
from scorer.read.member import RunFile
from scorer.runs.checking import CheckedTask, Choice, check_task
from scorer.runs.reading import RunReader
from scorer.scoring import tasks
from scorer.suites import parts
from scorer.suites.folder import Suite

_DIGITS = 12  # to which scores must agree to be equal


@lru_cache(maxsize=1)
def _dev_suite(suite: Suite) -> Suite:
    if suite.lone_file:
        raise ScorerError(
            "A {setting} is chosen on the dev set. Give a suite whose task names its `dev` file."
        )
    return suite if suite.split == "dev" else parts.of(suite, "dev")


def _by_setting(files: list[RunFile], split: str) -> dict[str, list[RunFile]]:
    """Return the part's files for each setting, in the order of the settings' names and numbers."""
    grouped = defaultdict(list)
    for file in files:
        if file.said.setting and file.said.split == split:
            grouped[file.said.setting].append(file)
    return dict(
        sorted(grouped.items(), key=lambda item: [piece.zfill(20) for piece in paths.pieces(item[0])])
    )


def chosen(reader: RunReader, files: list[RunFile], options: Options, log: Log) -> CheckedTask:
    """Return the runs of the setting with the best mean on the dev set."""
    on_dev = _by_setting(files, "dev")
    reported = _by_setting(files, reader.suite.split)
    if untried := [setting for setting in reported if setting not in on_dev]:
        message = f"The setting {listed(untried)} has no dev predictions, so it cannot be chosen."
        log.add("ignored-file" if on_dev else "no-predictions", message)
    for file in files:
        if not file.said.setting:
            message = "Not used: it names no setting, and this task's other files do."
            log.about(file=file.member.file).add("ignored-file", message)
    choice = _choice(reader, on_dev, options, log)
    if choice and choice.setting in reported:
        return replace(check_task(reader, reported[choice.setting], True, log), choice=choice)
    if choice:
        wanted = ", ".join(file.said.test_path for file in on_dev[choice.setting])
        finding = f"The setting {quoted(choice.setting)} is best on dev, with {choice.dev_score:.3f}"
        needed = (
            f" An official score needs {reader.gold.task.runs} runs." if reader.gold.task.runs > 1 else ""
        )
        log.add("no-predictions", f"{finding}, and has no test predictions. Make {wanted}.{needed}")
    return CheckedTask(reader.gold, [], log.problems, [], choice)


def _choice(reader: RunReader, on_dev: dict[str, list[RunFile]], options: Options, log: Log) -> Choice | None:
    """Return the best setting, or None if the dev files of any have errors, since that one could be best."""
    task = reader.gold.task
    suite = _dev_suite(reader.suite)
    dev_reader = RunReader(reader.submission, suite, suite.gold(task.name), reader.lenient)
    log.problems.extend(suite.doubts(task.name))
    choices = []
    for setting, files in on_dev.items():
        checked = check_task(dev_reader, files, True, Log(task=task.name))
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

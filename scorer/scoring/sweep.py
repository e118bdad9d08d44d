"""Choosing a task's setting on the dev set. The choice opens no file of the test set."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

from scorer.base.options import Options
from scorer.base.problems import (
    DOUBT,
    Log,
    Problem,
    ScorerError,
    has_errors,
    has_lenient_repairs,
    listed,
    quoted,
)
from scorer.read import paths
from scorer.read.member import RunFile
from scorer.runs.checking import CheckedTask, Choice, check_task
from scorer.runs.reading import RunReader
from scorer.scoring import tasks
from scorer.suites import parts
from scorer.suites.folder import Suite

_DIGITS = 12  # scores that agree to this many decimals count as equal


@lru_cache(maxsize=1)
def _dev_suite(suite: Suite) -> Suite:
    if suite.is_single_file:
        raise ScorerError(
            "A {setting} is chosen on the dev set. Give a suite whose task names its `dev` file."
        )
    return suite if suite.split == "dev" else parts.of(suite, "dev")


def _by_setting(files: list[RunFile], split: str) -> dict[str, list[RunFile]]:
    """Return one split's files for each setting. Settings are sorted by name, and numbers by value."""
    grouped = defaultdict(list)
    for file in files:
        if file.path_fields.setting and file.path_fields.split == split:
            grouped[file.path_fields.setting].append(file)
    return dict(
        sorted(grouped.items(), key=lambda item: [piece.zfill(20) for piece in paths.pieces(item[0])])
    )


def check_best_setting(reader: RunReader, files: list[RunFile], options: Options, log: Log) -> CheckedTask:
    """Return the runs of the setting with the best mean on the dev set."""
    on_dev = _by_setting(files, "dev")
    reported = _by_setting(files, reader.suite.split)
    if untried := [setting for setting in reported if setting not in on_dev]:
        message = f"The setting {listed(untried)} has no dev predictions, so it cannot be chosen."
        log.add("ignored-file" if on_dev else "no-predictions", message)
    elif not on_dev:
        log.add("no-predictions", "No setting has dev predictions, so none can be chosen.")
    for file in files:
        if not file.path_fields.setting:
            message = "Not used: it names no setting, and this task's other files do."
            log.about(file=file.member.file).add("ignored-file", message)
    choices = _dev_scores(reader, on_dev, options, log)
    if has_errors(log.problems):  # a setting whose dev files have errors could be the best one
        return CheckedTask(reader.gold, [], log.problems, [])
    choice = _best(choices, reader.gold.task.metric.lower_is_better, log)
    if choice.setting in reported:
        return replace(check_task(reader, reported[choice.setting], True, log), choice=choice)
    _ask_for_test_runs(choice, on_dev[choice.setting], reader.gold.task.runs, log)
    return CheckedTask(reader.gold, [], log.problems, [], choice)


def _ask_for_test_runs(choice: Choice, dev_files: list[RunFile], required_runs: int, log: Log) -> None:
    wanted = ", ".join(file.path_fields.test_path for file in dev_files)
    finding = f"The setting {quoted(choice.setting)} is best on dev, with {choice.dev_score:.3f}"
    needed = f" An official score needs {required_runs} runs." if required_runs > 1 else ""
    log.add("no-predictions", f"{finding}, and has no test predictions. Make {wanted}.{needed}")


def _dev_scores(
    reader: RunReader, on_dev: dict[str, list[RunFile]], options: Options, log: Log
) -> list[Choice]:
    """Return each setting that has a score on the dev set, with that score."""
    task = reader.gold.task
    suite = _dev_suite(reader.suite)
    dev_reader = RunReader(reader.submission, suite, suite.gold(task.name), reader.lenient)
    log.problems.extend(suite.doubts(task.name))
    choices = []
    for setting, files in on_dev.items():
        checked = check_task(dev_reader, files, True, Log(task=task.name))
        result = tasks.score(checked, Options(resamples=0, hosted=options.hosted))
        problems = list(filter(_affects_the_choice, checked.problems))
        log.problems.extend(problems)
        if result.score is not None:
            choices.append(Choice(setting, result.score))
        elif not has_errors(problems):
            log.add(
                "assumed",
                f"The setting {quoted(setting)} has no {task.metric.title} on dev, so it is not chosen.",
            )
    if on_dev and not choices and not has_errors(log.problems):
        log.add("undefined-metric", f"{task.metric.title} does not exist on dev for any setting.")
    return choices


def _best(choices: list[Choice], lower_is_better: bool, log: Log) -> Choice:
    sign = 1 if lower_is_better else -1
    best, *others = sorted(choices, key=lambda choice: round(sign * choice.dev_score, _DIGITS))
    if tied := [other.setting for other in others if round(other.dev_score - best.dev_score, _DIGITS) == 0]:
        tie = f"The setting {quoted(best.setting)} ties on dev with {listed(tied)}"
        log.add("assumed", f"{tie}, and is chosen because its name comes first.")
    return best


def _affects_the_choice(problem: Problem) -> bool:
    """Return whether the problem may make a dev score wrong. Few seeds or collapsed runs are normal here."""
    is_a_fault = problem.severity == "error" and problem.code != "undefined-metric"
    return is_a_fault or problem.code == DOUBT or has_lenient_repairs([problem])

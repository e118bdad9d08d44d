"""The four jobs, from paths or objects to results. The Python API and the command line both call these."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorer import comparison
from scorer.errors import ScorerError
from scorer.problems import Log
from scorer.results.differences import Comparison
from scorer.results.scores import Result, Validation
from scorer.scoring import pipeline
from scorer.selection import Choice, task_in
from scorer.settings import Settings
from scorer.submission import claims, files, memory
from scorer.suite.folder import Suite

if TYPE_CHECKING:
    from scorer.results.standings import Leaderboard


@contextmanager
def _opened(
    given: list[Any], choice: Choice, settings: Settings
) -> Iterator[tuple[Suite, list[files.Submission]]]:
    with ExitStack() as stack:
        on_disk = [isinstance(preds, str | os.PathLike) for preds in given]
        found = [
            stack.enter_context(files.opened(Path(preds))) if is_path else memory.outline(preds)
            for preds, is_path in zip(given, on_disk, strict=True)
        ]

        def named(suite: Suite) -> set[str]:
            return {task for submission in found for task in claims.tasks_named(submission, suite)}

        suite = choice.fitting(named, settings.task)
        for at, preds in enumerate(given):
            if not on_disk[at]:
                found[at] = memory.submission(preds, suite, task_in(suite, settings.task))
        yield suite, found


def score(preds: Any, choice: Choice, settings: Settings) -> Result:
    with _opened([preds], choice, settings) as (suite, (submission,)):
        return pipeline.score(submission, suite, settings)


def validate(preds: Any, choice: Choice, settings: Settings) -> Validation:
    with _opened([preds], choice, settings) as (suite, (submission,)):
        return pipeline.validate(submission, suite, settings)


def compare(a: Any, b: Any, choice: Choice, settings: Settings) -> Comparison:
    with _opened([a, b], choice, settings) as (suite, submissions):
        return comparison.compare(
            *(pipeline.score(submission, suite, settings) for submission in submissions)
        )


def leaderboard(
    folder: Path,
    out: Path | None,
    choice: Choice,
    settings: Settings,
    jobs: int | None,
    progress: Callable[[int, int], None] | None = None,
) -> Leaderboard:
    from scorer.grading import board, teams
    from scorer.report import site

    if jobs is not None and jobs < 1:
        raise ScorerError("The number of jobs must be at least 1.")
    log = Log()
    entrants = teams.find(folder, bool(settings.task) or choice.is_lone_file, out, log)
    suite = choice.fitting(partial(teams.tasks_named, entrants), settings.task)
    if out is None:
        return board.grade(entrants, suite, settings, log, jobs, None, progress)
    with site.staged(out) as staged:
        reporter = partial(site.write_team, staged)
        result = board.grade(
            entrants, suite, replace(settings, breakdown=True), log, jobs, reporter, progress
        )
        site.write_board(staged, result)
    return result

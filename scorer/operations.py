"""What the commands do, from paths or objects to results. The API and the command line share it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorer.errors import ScorerError
from scorer.options import Options
from scorer.problems import Log
from scorer.runs import claims, files, memory
from scorer.scoring import comparison, pipeline
from scorer.scoring.results.differences import Comparison
from scorer.scoring.results.scores import Result, Validation
from scorer.suites.folder import Suite
from scorer.suites.source import GoldSource, task_in

if TYPE_CHECKING:
    from scorer.scoring.results.standings import Leaderboard


@contextmanager
def _opened(
    given: list[Any], source: GoldSource, options: Options
) -> Iterator[tuple[Suite, list[files.Submission]]]:
    with ExitStack() as stack:
        on_disk = [isinstance(preds, str | os.PathLike) for preds in given]
        found = [
            stack.enter_context(files.opened(Path(preds))) if is_path else memory.outline(preds)
            for preds, is_path in zip(given, on_disk, strict=True)
        ]

        def named(suite: Suite) -> set[str]:
            return {
                task
                for submission in found
                for task in claims.tasks_named(submission, suite, options.pattern)
            }

        source = replace(source, run=Path(given[0]) if on_disk[0] else None)
        suite = source.fitting(named, options.task)
        for at, preds in enumerate(given):
            if not on_disk[at]:
                found[at] = memory.submission(preds, suite, task_in(suite, options.task))
        yield suite, found


def score(preds: Any, source: GoldSource, options: Options) -> Result:
    with _opened([preds], source, options) as (suite, (submission,)):
        return pipeline.score(submission, suite, options)


def validate(preds: Any, source: GoldSource, options: Options) -> Validation:
    with _opened([preds], source, options) as (suite, (submission,)):
        return pipeline.validate(submission, suite, options)


def compare(a: Any, b: Any, source: GoldSource, options: Options) -> Comparison:
    with _opened([a, b], source, options) as (suite, submissions):
        results = [pipeline.score(submission, suite, options) for submission in submissions]
    if results[0].submission == results[1].submission and all(
        isinstance(x, str | os.PathLike) for x in (a, b)
    ):
        names = _told_apart(Path(a), Path(b))
        results = [replace(result, submission=name) for result, name in zip(results, names, strict=True)]
    return comparison.compare(*results)


def _told_apart(*paths: Path) -> list[str]:
    """The shortest ends of the paths that differ: `bert/preds` and `xlmr/preds`."""
    parts = [Path(os.path.abspath(path)).parts for path in paths]  # noqa: PTH100 (it must not follow links)
    depths = range(1, max(map(len, parts)) + 1)
    depth = next((n for n in depths if len({own[-n:] for own in parts}) == len(parts)), 1)
    return [files.text_of(Path(*own[-depth:]).as_posix()) for own in parts]


def leaderboard(
    folder: Path,
    out: Path | None,
    source: GoldSource,
    options: Options,
    teams: Path | None,
    jobs: int | None,
    progress: Callable[[int, int], None] | None = None,
) -> Leaderboard:
    from scorer.report import site
    from scorer.runs.entrants import Folder
    from scorer.scoring.leaderboard import board, roster

    if jobs is not None and jobs < 1:
        raise ScorerError("The number of jobs must be at least 1.")
    log, known = Log(), roster.read(teams)
    arrived = Folder(folder, options.pattern, out, teams, log)
    backers = cache(lambda: arrived.backers(source.candidates()))
    suite = source.fitting(lambda candidate: backers().get(candidate.root, set()), options.task)
    one_task = bool(options.task) or suite.lone_file or len(suite.tasks) == 1
    if options.pattern:
        claims.require_a_task(options.pattern, one_task)
    entrants = arrived.entrants(suite, one_task)
    if all(known.of(entrant.name).withdrawn for entrant in entrants):
        raise ScorerError(f"Every team in {folder} has withdrawn.")
    if out is None:
        return board.grade(entrants, suite, options, known, log, jobs, None, progress)
    earlier = site.Earlier.at(out)
    with site.staged(earlier) as staged:
        reporter = partial(site.write_team, staged)
        result = board.grade(
            entrants, suite, replace(options, breakdown=True), known, log, jobs, reporter, progress
        )
        result = earlier.remembered_in(result)
        site.write_board(staged, result)
    return result

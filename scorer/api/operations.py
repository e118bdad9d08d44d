"""What the commands do, from paths or objects to results. The API and the command line share it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cache, partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorer.base.options import Given, Options
from scorer.base.problems import Log, Refusal, ScorerError, quoted, require
from scorer.runs import files, finding, memory
from scorer.runs.pattern import any_has
from scorer.scoring import pipeline
from scorer.scoring.results.scores import Result, Validation
from scorer.suites.folder import Suite
from scorer.suites.memory import RunAtHand
from scorer.suites.source import GoldSource, only_task

if TYPE_CHECKING:
    from scorer.runs.arrivals import Folder
    from scorer.runs.entrants import Entrant
    from scorer.scoring.results.differences import Comparison
    from scorer.scoring.results.standings import Leaderboard, Look, ResultsTable
    from scorer.scoring.results.wrong_items import ErrorList


@contextmanager
def _opened(
    given: list[Any], source: GoldSource, options: Options
) -> Iterator[tuple[Suite, list[files.Submission]]]:
    with ExitStack() as stack:
        on_disk = list(map(_is_path, given))
        submissions = [
            stack.enter_context(files.opened(Path(preds))) if is_path else memory.outline(preds)
            for preds, is_path in zip(given, on_disk, strict=True)
        ]

        def named(suite: Suite) -> set[str]:
            return {
                task
                for submission in submissions
                for task in finding.tasks_named(submission, suite, options.pattern)
            }

        source = replace(source, run=partial(_at_hand, given[0], submissions[0], source))
        suite = source.fitting(named, options.tasks)
        for at, preds in enumerate(given):
            if not on_disk[at]:
                submissions[at] = memory.submission(preds, suite, only_task(suite, options.tasks))
        yield suite, submissions


def _at_hand(preds: Any, submission: files.Submission, source: GoldSource) -> RunAtHand | None:
    """Return the likeliest run of a submission, to be looked at together with a lone gold file."""
    if source.holds_the_run:
        return RunAtHand(is_the_gold=True)
    if not _is_path(preds):
        return RunAtHand(memory.first_run(preds))
    if not source.held and submission.lone_file and Path(preds).samefile(source.path):
        return RunAtHand(is_the_gold=True)
    possible = [file.member for file in finding.candidates(submission) if not file.entry]
    others = [one for one in possible if source.held or not (one.disk and one.disk.samefile(source.path))]
    with suppress(Refusal):
        for member in sorted(others, key=lambda member: "pred" not in member.name)[:1]:
            return RunAtHand(submission.document(member))
    return None


def _source_for(preds: Any, given: Given) -> GoldSource:
    """Return the gold's source. One file or table that no suite claims is its own gold, if it can be."""
    source = GoldSource.of(given)
    has_records = isinstance(preds, list) and all(isinstance(row, dict) for row in preds)
    is_one_table = Path(preds).is_file() if _is_path(preds) else has_records or memory.is_table(preds)
    if not is_one_table or source.gold or source.suite or given.get("task"):
        return source
    suites = GoldSource(None).candidates() if not source.is_lone_file else []
    there = [suite for suite in suites if suite.built]
    if source.is_lone_file or (len(there) == 1 and len(there[0].tasks) == 1):
        return source
    with files.opened(Path(preds)) if _is_path(preds) else nullcontext(memory.outline({})) as submission:
        if any(finding.tasks_named(submission, suite, Options.of(given).pattern) for suite in suites):
            return source
    both = replace(GoldSource.of({**given, "gold": preds}), holds_the_run=True)
    try:
        with _opened([preds], both, Options()) as (suite, (submission,)):
            checked = pipeline.validate(submission, suite, Options())
    except ScorerError as error:
        return both if error.remedies and not there else source
    has_one_column = any(problem.reason == "no run" for problem in checked.problems)
    return source if has_one_column or (there and not checked.ok) else both


def score(preds: Any, given: Given) -> Result:
    options = Options.of(given)
    with _opened([preds], _source_for(preds, given), options) as (suite, (submission,)):
        return pipeline.score(submission, suite, options)


def validate(preds: Any, given: Given) -> Validation:
    options = Options.of({**given, "resamples": 0})
    with _opened([preds], _source_for(preds, given), options) as (suite, (submission,)):
        return pipeline.validate(submission, suite, options)


def compare(a: Any, b: Any, given: Given) -> Comparison:
    from scorer.scoring import comparison

    options = replace(Options.of(given), tests_reported=True)
    with _opened([a, b], GoldSource.by_any_metric(given), options) as (suite, submissions):
        first, second = (pipeline.score(one, suite, options) for one in _told_apart([a, b], submissions))
    return comparison.compare(first, second, given.get("margin"))


def _told_apart(given: list[Any], submissions: list[files.Submission]) -> list[files.Submission]:
    """Rename submissions of one name by the ends of their paths: `bert/preds` and `xlmr/preds`."""
    if len({one.name for one in submissions}) == len(given) or not all(map(_is_path, given)):
        return submissions
    parts = [Path(os.path.abspath(path)).parts for path in given]  # noqa: PTH100 (it must not follow links)
    depths = range(1, max(map(len, parts)) + 1)
    depth = next((n for n in depths if len({own[-n:] for own in parts}) == len(set(parts))), 1)
    names = (files.text_of(Path(*own[-depth:]).as_posix()) for own in parts)
    return [replace(submission, name=name) for submission, name in zip(submissions, names, strict=True)]


def _is_path(preds: Any) -> bool:
    return isinstance(preds, str | os.PathLike)


def _in_folder(arrived: Folder, source: GoldSource, options: Options) -> tuple[Suite, list[Entrant]]:
    backers = cache(lambda: arrived.backers(source.candidates()))
    suite = source.fitting(lambda candidate: backers().get(candidate.root, set()), options.tasks)
    one_task = bool(only_task(suite, options.tasks)) or suite.lone_file or len(suite.tasks) == 1
    if options.pattern:
        finding.require_a_task(options.pattern, one_task)
    return suite, arrived.entrants(suite, one_task)


@contextmanager
def _named(
    systems: Mapping[Any, Any], source: GoldSource, options: Options
) -> Iterator[tuple[Suite, list[Entrant]]]:
    from scorer.runs.entrants import by_step

    if not systems:
        raise ScorerError("Give at least one system.")
    with _opened(list(systems.values()), source, options) as (suite, submissions):
        pairs = zip(map(str, systems), submissions, strict=True)
        yield suite, [one for name, own in pairs for one in by_step(name, own, options.pattern, suite)]


def leaderboard(folder: Path, given: Given) -> Leaderboard:
    return _graded(folder, GoldSource.of(given), {**given, "on_a_board": True})


def _graded(folder: Path, source: GoldSource, given: Given) -> Leaderboard:
    """Grade the teams.

    What has moved since an older board is for the organizers, and stays out of the site.
    """
    from scorer.report import site
    from scorer.runs.arrivals import Folder
    from scorer.scoring.leaderboard import board, roster, since

    options = Options.of(given)
    out, teams, old = (_path(name, given) for name in ("out", "roster", "since"))
    jobs = given.get("jobs")
    progress = given.get("progress")
    require("jobs", jobs, Integral | None, "a whole number")
    if jobs is not None and jobs < 1:
        raise ScorerError("The number of jobs must be at least 1.")
    log = Log()
    known = roster.read(teams)
    before = old and since.read(old)
    withdrawn = [team for team, profile in known.items() if profile.withdrawn]
    suite, entrants = _in_folder(Folder(folder, options.pattern, out, teams, withdrawn, log), source, options)
    if all(known.of(entrant.name).withdrawn for entrant in entrants):
        raise ScorerError(f"Every team in {folder} has withdrawn.")
    if out is None:
        result = board.grade(entrants, suite, options, known, log, jobs, None, progress)
        return replace(result, since=since.compared(result, before) if before else None)
    with site.staged(site.Earlier.at(out)) as staged:
        reporter = partial(site.write_team, staged, suite.tasks)
        result = board.grade(
            entrants, suite, replace(options, breakdown=True), known, log, jobs, reporter, progress
        )
        site.write_board(staged, result)
        return replace(result, since=since.compared(result, before) if before else None)


def _path(name: str, given: Given) -> Path | None:
    require(name, given.get(name), str | os.PathLike | None, "a path")
    return None if given.get(name) is None else Path(given[name])


def table(systems: Path | Mapping[Any, Any], look: Look, given: Given) -> ResultsTable:
    """Return the systems in the order of the roster, and then of the mapping or the folder."""
    from scorer.scoring.leaderboard import board, roster
    from scorer.scoring.results.standings import ResultsTable

    given = {**given, "html": None, "svg": None, "pdf": None}  # which here need no scores by label
    source = GoldSource.by_any_metric(given)
    known = roster.read(_path("roster", given))
    if isinstance(systems, Mapping):
        options = Options.of(given)
        with _named(systems, source, options) as (suite, entrants):
            graded = board.grade(entrants, suite, options, known, Log(), 1, None, None)
    else:
        graded = _graded(systems, source, given)
    names = Counter(team.name for team in graded.teams.values())
    if twice := [name for name, count in names.items() if count > 1]:
        raise ScorerError(
            f"Two systems are named {quoted(twice[0])}. Give each its own name in the teams' file."
        )
    graded = board.with_failed_choices(graded)
    return ResultsTable(**vars(graded), look=replace(look, order=known.in_order(graded.teams)))


def errors(preds: list[Any] | Mapping[Any, Any], given: Given) -> ErrorList:
    """List the wrong items. A pattern with {team} finds the submissions in one folder."""
    from scorer.runs.arrivals import Folder
    from scorer.scoring import error_list

    source = (
        _source_for(preds[0], given) if isinstance(preds, list) and len(preds) == 1 else GoldSource.of(given)
    )
    options = Options.of({**given, "resamples": 0})
    label = given.get("label")
    require("label", label, str | None, "one label")

    def each(suite: Suite, entrants: list[Entrant]) -> Iterator[tuple[files.Submission, Options]]:
        for entrant in entrants:
            with entrant.opened(suite) as submission:
                yield submission, replace(options, pattern=entrant.pattern)

    if isinstance(preds, Mapping):
        with _named(preds, source, options) as (suite, entrants):
            return error_list.of(each(suite, entrants), suite, label)
    if len(preds) == 1 and _is_path(preds[0]) and any_has(options.pattern, "team"):
        folder = Folder(Path(preds[0]), options.pattern, None, None, (), Log())
        suite, entrants = _in_folder(folder, source, options)
        return error_list.of(each(suite, entrants), suite, label)
    with _opened(preds, source, options) as (suite, submissions):
        named = {one.name: one for one in _told_apart(preds, submissions)}
        return error_list.of(((one, options) for one in named.values()), suite, label)

"""What the commands do, from paths or objects to results. The API and the command line share it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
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
from scorer.suites.memory import SampleRun
from scorer.suites.source import GoldSource, only_task

if TYPE_CHECKING:
    from scorer.runs.arrivals import Folder
    from scorer.runs.entrants import Entrant
    from scorer.scoring.results.differences import Comparison
    from scorer.scoring.results.standings import Leaderboard, Look, ResultsTable
    from scorer.scoring.results.wrong_items import ErrorList


@contextmanager
def _opened(
    all_preds: list[Any], source: GoldSource, options: Options
) -> Iterator[tuple[Suite, list[files.Submission]]]:
    with ExitStack() as stack:
        on_disk = list(map(_is_path, all_preds))
        submissions = [
            stack.enter_context(files.opened(Path(preds))) if is_path else memory.outline(preds)
            for preds, is_path in zip(all_preds, on_disk, strict=True)
        ]

        def tasks_named_in(suite: Suite) -> set[str]:
            return {
                task
                for submission in submissions
                for task in finding.tasks_named(submission, suite, options.pattern)
            }

        source = replace(source, run=partial(_likeliest_run, all_preds[0], submissions[0], source))
        suite = source.fitting(tasks_named_in, options.tasks)
        for index, preds in enumerate(all_preds):
            if not on_disk[index]:
                submissions[index] = memory.submission(preds, suite, only_task(suite, options.tasks))
        yield suite, submissions


def _likeliest_run(preds: Any, submission: files.Submission, source: GoldSource) -> SampleRun | None:
    """Return the submission's likeliest run, which helps to infer how to read a single gold file."""
    if source.holds_the_run:
        return SampleRun(is_the_gold=True)
    if not _is_path(preds):
        return SampleRun(memory.first_run(preds))
    if submission.is_single_file and _is_the_gold_file(Path(preds), source):
        return SampleRun(is_the_gold=True)
    members = [file.member for file in finding.candidates(submission) if not file.entry]
    members = [member for member in members if not _is_the_gold_file(member.disk, source)]
    if not members:
        return None
    likeliest = min(members, key=lambda member: "pred" not in member.name)
    try:
        return SampleRun(submission.document(likeliest))
    except Refusal:
        return None


def _is_the_gold_file(path: Path | None, source: GoldSource) -> bool:
    return not source.in_memory and path is not None and path.samefile(source.path)


def _source_for(preds: Any, given: Given) -> GoldSource:
    """Return the gold's source. A single file or table that belongs to no suite may hold the gold too."""
    source = GoldSource.of(given)
    if not _is_one_table(preds) or source.gold or source.suite or given.get("task") or source.is_single_file:
        return source
    suites = GoldSource(None).candidates()
    has_built_suites = any(suite.built for suite in suites)
    if _belongs_to_a_suite(preds, suites, given):
        return source
    combined = replace(GoldSource.of({**given, "gold": preds}), holds_the_run=True)
    return combined if _holds_gold_and_run(preds, combined, has_built_suites) else source


def _is_one_table(preds: Any) -> bool:
    if _is_path(preds):
        return Path(preds).is_file()
    has_records = isinstance(preds, list) and all(isinstance(row, dict) for row in preds)
    return has_records or memory.is_table(preds)


def _belongs_to_a_suite(preds: Any, suites: list[Suite], given: Given) -> bool:
    """Return whether there is only one task to score, or the path of the predictions names a task."""
    built = [suite for suite in suites if suite.built]
    if len(built) == 1 and len(built[0].tasks) == 1:
        return True
    with files.opened(Path(preds)) if _is_path(preds) else nullcontext(memory.outline({})) as submission:
        return any(finding.tasks_named(submission, suite, Options.of(given).pattern) for suite in suites)


def _holds_gold_and_run(preds: Any, combined: GoldSource, has_built_suites: bool) -> bool:
    """Return whether to read gold and run from one table. If a suite is built, the table must validate."""
    try:
        with _opened([preds], combined, Options()) as (suite, (submission,)):
            checked = pipeline.validate(submission, suite, Options())
    except ScorerError as error:
        return bool(error.remedies) and not has_built_suites
    if any(problem.reason == "no run" for problem in checked.problems):
        return False
    return checked.ok or not has_built_suites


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
        submissions = _with_distinct_names([a, b], submissions)
        first, second = (pipeline.score(submission, suite, options) for submission in submissions)
    return comparison.compare(first, second, given.get("margin"))


def _with_distinct_names(all_preds: list[Any], submissions: list[files.Submission]) -> list[files.Submission]:
    """If submissions share a name, name them by the ends of their paths: `bert/preds` and `xlmr/preds`."""
    are_distinct = len({submission.name for submission in submissions}) == len(all_preds)
    if are_distinct or not all(map(_is_path, all_preds)):
        return submissions
    paths = [Path(os.path.abspath(path)).parts for path in all_preds]  # noqa: PTH100 (keeps symlinks)
    depths = range(1, max(map(len, paths)) + 1)
    depth = next((n for n in depths if len({parts[-n:] for parts in paths}) == len(set(paths))), 1)
    names = (files.text_of(Path(*parts[-depth:]).as_posix()) for parts in paths)
    return [replace(submission, name=name) for submission, name in zip(submissions, names, strict=True)]


def _is_path(preds: Any) -> bool:
    return isinstance(preds, str | os.PathLike)


def _entrants_in(folder: Folder, source: GoldSource, options: Options) -> tuple[Suite, list[Entrant]]:
    backers = cache(lambda: folder.backers(source.candidates()))
    suite = source.fitting(lambda candidate: backers().get(candidate.root, set()), options.tasks)
    one_task = bool(only_task(suite, options.tasks)) or suite.is_single_file or len(suite.tasks) == 1
    if options.pattern:
        finding.require_a_task(options.pattern, one_task)
    return suite, folder.entrants(suite, one_task)


@contextmanager
def _opened_systems(
    systems: Mapping[Any, Any], source: GoldSource, options: Options
) -> Iterator[tuple[Suite, list[Entrant]]]:
    from scorer.runs.entrants import by_step

    if not systems:
        raise ScorerError("Give at least one system.")
    with _opened(list(systems.values()), source, options) as (suite, submissions):
        entrants: list[Entrant] = []
        for name, submission in zip(systems, submissions, strict=True):
            entrants += by_step(str(name), submission, options.pattern, suite)
        yield suite, entrants


def leaderboard(folder: Path, given: Given) -> Leaderboard:
    return _grade_folder(folder, GoldSource.of(given), {**given, "for_leaderboard": True})


def _grade_folder(folder: Path, source: GoldSource, given: Given) -> Leaderboard:
    """Grade the teams in a folder.

    The changes since an earlier leaderboard are for the organizers, so they are left out of the site.
    """
    from scorer.report import site
    from scorer.runs.arrivals import Folder
    from scorer.scoring.leaderboard import board, roster, since

    options = Options.of(given)
    out, roster_path, since_path = (_path(name, given) for name in ("out", "roster", "since"))
    jobs = _jobs(given)
    progress = given.get("progress")
    log = Log()
    profiles = roster.read(roster_path)
    earlier = since_path and since.read(since_path)
    withdrawn = [team for team, profile in profiles.items() if profile.withdrawn]
    uploads = Folder(folder, options.pattern, out, roster_path, withdrawn, log)
    suite, entrants = _entrants_in(uploads, source, options)
    if all(profiles.of(entrant.name).withdrawn for entrant in entrants):
        raise ScorerError(f"Every team in {folder} has withdrawn.")
    if out is None:
        result = board.grade(entrants, suite, options, profiles, log, jobs, None, progress)
        return replace(result, since=since.compared(result, earlier) if earlier else None)
    with site.staged(site.Earlier.at(out)) as staged:
        reporter = partial(site.write_team, staged, suite.tasks)
        result = board.grade(
            entrants, suite, replace(options, breakdown=True), profiles, log, jobs, reporter, progress
        )
        site.write_board(staged, result)
        return replace(result, since=since.compared(result, earlier) if earlier else None)


def _jobs(given: Given) -> int | None:
    jobs: int | None = given.get("jobs")
    require("jobs", jobs, Integral | None, "a whole number")
    if jobs is not None and jobs < 1:
        raise ScorerError("The number of jobs must be at least 1.")
    return jobs


def _path(name: str, given: Given) -> Path | None:
    require(name, given.get(name), str | os.PathLike | None, "a path")
    return None if given.get(name) is None else Path(given[name])


def table(systems: Path | Mapping[Any, Any], look: Look, given: Given) -> ResultsTable:
    """Return the systems in the order of the roster, and then of the mapping or the folder."""
    from scorer.scoring.leaderboard import board, roster
    from scorer.scoring.results.standings import ResultsTable

    given = {**given, "html": None, "svg": None, "pdf": None}  # a table's pages need no scores by label
    source = GoldSource.by_any_metric(given)
    profiles = roster.read(_path("roster", given))
    if isinstance(systems, Mapping):
        options = Options.of(given)
        with _opened_systems(systems, source, options) as (suite, entrants):
            graded = board.grade(entrants, suite, options, profiles, Log(), 1, None, None)
    else:
        graded = _grade_folder(systems, source, given)
    names = Counter(team.name for team in graded.teams.values())
    if repeated := [name for name, count in names.items() if count > 1]:
        raise ScorerError(
            f"Two systems are named {quoted(repeated[0])}. Give each its own name in the teams file."
        )
    graded = board.with_failed_choices(graded)
    return ResultsTable(**vars(graded), look=replace(look, order=profiles.in_order(graded.teams)))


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

    def opened_in_turn(suite: Suite, entrants: list[Entrant]) -> Iterator[tuple[files.Submission, Options]]:
        for entrant in entrants:
            with entrant.opened(suite) as submission:
                yield submission, replace(options, pattern=entrant.pattern)

    if isinstance(preds, Mapping):
        with _opened_systems(preds, source, options) as (suite, entrants):
            return error_list.of(opened_in_turn(suite, entrants), suite, label)
    if len(preds) == 1 and _is_path(preds[0]) and any_has(options.pattern, "team"):
        folder = Folder(Path(preds[0]), options.pattern, None, None, (), Log())
        suite, entrants = _entrants_in(folder, source, options)
        return error_list.of(opened_in_turn(suite, entrants), suite, label)
    with _opened(preds, source, options) as (suite, submissions):
        by_name = {submission.name: submission for submission in _with_distinct_names(preds, submissions)}
        return error_list.of(((submission, options) for submission in by_name.values()), suite, label)

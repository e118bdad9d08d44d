"""Grading all teams against one suite."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from unicodedata import normalize

from scorer.base.options import Options
from scorer.base.problems import DOUBT, Log, Problem, Refusal, ScorerError, listed, quoted, suggestion
from scorer.runs import finding
from scorer.runs.entrants import Entrant
from scorer.scoring import pipeline
from scorer.scoring.leaderboard import caps, ranking, workers
from scorer.scoring.leaderboard.roster import Roster
from scorer.scoring.results.about import About
from scorer.scoring.results.scores import GroupResult, Result, TaskResult
from scorer.scoring.results.standings import Leaderboard, Standing, Team
from scorer.suites.folder import Suite

Progress = Callable[[int, int], None]  # takes the number of teams graded so far, and their total
Graded = list[tuple[Entrant, Result]]


def _absent(entrants: list[Entrant], roster: Roster, log: Log) -> tuple[str, ...]:
    """Return the names of the teams in the roster that have no upload."""
    present = {normalize("NFC", entrant.name) for entrant in entrants}
    absent = [team for team, profile in roster.items() if team not in present and not profile.withdrawn]
    for team in absent:
        message = f"The teams file names {quoted(team)}, but no upload of that team was graded."
        log.add("ignored-file", message + suggestion(team, present.difference(roster)))
    return tuple(roster[team].name or team for team in absent)


def _enrolled(entrants: list[Entrant], roster: Roster) -> list[Entrant]:
    """Return the entrants with their display names, leaving out those who have withdrawn."""
    return [
        replace(entrant, title=entrant.title.replace(entrant.name, profile.name or entrant.name, 1))
        for entrant in entrants
        if not (profile := roster.of(entrant.name)).withdrawn
    ]


def grade(
    entrants: list[Entrant],
    suite: Suite,
    options: Options,
    roster: Roster,
    log: Log,
    jobs: int | None,
    reporter: workers.Reporter | None,
    progress: Progress | None,
) -> Leaderboard:
    withdrawn = {entrant.name for entrant in entrants if roster.of(entrant.name).withdrawn}
    absent = _absent(entrants, roster, log)
    entrants = _enrolled(entrants, roster)
    pipeline.require_labels(suite)
    unbuilt = Log()
    built = suite.ready(unbuilt)
    pipeline.require_code(built.tasks.values())
    graded: Graded = []
    for pair in zip(entrants, workers.score_all(entrants, built, options, jobs, reporter), strict=True):
        graded.append(pair)
        if progress:
            progress(len(graded), len(entrants))
    if unbuilt.problems:
        wanted = suite.tasks if built.split == "test" else _tasks_named(entrants, suite)
        log.problems.extend(problem for problem in unbuilt.problems if problem.task in wanted)
    teams = _teams(graded, roster)
    _note_how_to_raise_caps(teams, log)
    _warn_of_missing_tracks(teams, log)
    ranking.flag_copies(graded, roster, log)
    board = _ranked(graded, teams, built, options, roster, log)
    return replace(board, withdrawn=len(withdrawn), absent=absent)


def _ranked(
    graded: Graded, teams: dict[str, Team], suite: Suite, options: Options, roster: Roster, log: Log
) -> Leaderboard:
    """Return the leaderboard, with a ranking for each task and group that some team has handed in."""
    about = {name: About.task(task) for name, task in suite.tasks.items()}
    tasks = _rankings(suite.tasks, graded, attrgetter("tasks"), roster, options.strict)
    groups = _rankings(suite.config.groups, graded, attrgetter("groups"), roster, options.strict)
    for name in tasks:
        log.problems.extend(suite.doubts(name))
    return Leaderboard(
        suite=suite.name,
        signature=pipeline.signature(suite, options),
        ok=any(row.score is not None for rows in tasks.values() for row in rows),
        problems=_board_problems(graded, suite, log),
        tasks=tasks,
        groups=groups,
        teams=teams,
        pages=tuple(entrant.report for entrant, _ in graded),
        has_a_suite=not suite.is_single_file,
        references={name: about[name].references for name in tasks if about[name].references},
        about_tasks=about,
        about_groups={name: _about_group(suite.config.groups[name], about) for name in groups},
    )


def _rankings(
    names: Iterable[str],
    graded: Graded,
    entries_of: Callable[[Result], Mapping[str, TaskResult | GroupResult]],
    roster: Roster,
    strict: bool,
) -> dict[str, tuple[Standing, ...]]:
    """Return the ranking of each named task or group. `entries_of` takes those from a team's result."""
    rankings = {}
    for name in names:
        entries = [
            (entrant, entries_of(result)[name]) for entrant, result in graded if name in entries_of(result)
        ]
        if entries:
            rankings[name] = ranking.rank(entries, roster, strict)
    return rankings


def _about_group(members: tuple[str, ...], about_tasks: Mapping[str, About]) -> About:
    return About.group(members, [about_tasks[task] for task in members if task in about_tasks])


def _board_problems(graded: Graded, suite: Suite, log: Log) -> tuple[Problem, ...]:
    """Return the problems that concern the whole leaderboard, each once."""
    problems = [*_widespread_problems(graded, log.problems), *log.problems]
    for _, result in graded:
        problems += [problem for problem in result.problems if problem.code in ("protocol", "not-verified")]
    return tuple(dict.fromkeys([*problems, *suite.notes]))


def _widespread_problems(graded: Graded, reported: list[Problem]) -> Iterator[Problem]:
    """Yield each error or doubt that most of a task's teams have, since its cause may lie in the settings."""
    handed_in = Counter(task for _, result in graded for task in result.tasks)
    for (task, _), by_team in _by_task_and_code(graded, reported).items():
        if len(by_team) > max(handed_in[task] / 2, 1) or len(graded) == 1:
            team, problem = next(iter(by_team.items()))
            yield problem.of(f"{len(by_team)} of {handed_in[task]} teams have this problem, such as {team}")


def _by_task_and_code(graded: Graded, reported: list[Problem]) -> dict[tuple[str, str], dict[str, Problem]]:
    """Return each team's first error or doubt of each task and code. Doubts in `reported` are skipped."""
    grouped: dict[tuple[str, str], dict[str, Problem]] = defaultdict(dict)
    for entrant, result in graded:
        for problem in result.problems:
            is_a_new_doubt = problem.code == DOUBT and problem not in reported
            if problem.task and (problem.severity == "error" or is_a_new_doubt):
                grouped[problem.task, problem.code].setdefault(entrant.title, problem)
    return grouped


def _tasks_named(entrants: list[Entrant], suite: Suite) -> set[str]:
    named = set()
    for entrant in entrants:
        with suppress(Refusal, ScorerError, OSError), entrant.opened(suite) as submission:
            named |= finding.tasks_named(submission, suite, entrant.pattern)
    return named


def _teams(graded: Graded, roster: Roster) -> dict[str, Team]:
    """Return the teams. A team with several steps gets the problems of all, and the last step's report."""
    teams: dict[str, Team] = {}
    for entrant, result in graded:
        earlier = teams.get(entrant.name, Team(True, "", (), ""))
        problems = (
            *earlier.problems,
            *(problem for problem in result.problems if problem.severity != "note"),
        )
        profile = roster.of(entrant.name)
        teams[entrant.name] = Team(
            ok=earlier.ok and result.ok,
            report=entrant.report,
            problems=tuple(dict.fromkeys(problems)),
            name=profile.name or entrant.name,
            affiliation=profile.affiliation,
            track=profile.track,
            baseline=profile.baseline,
            late=profile.late,
        )
    return teams


def _note_how_to_raise_caps(teams: dict[str, Team], log: Log) -> None:
    if any(problem.code == "not-graded" for team in teams.values() for problem in team.problems):
        log.add(
            "assumed", f"If a team reached a cap, raise it by setting {caps.SECONDS} or {caps.MEBIBYTES}."
        )


def _warn_of_missing_tracks(teams: dict[str, Team], log: Log) -> None:
    trackless = [team.name for team in teams.values() if not team.track and not team.baseline]
    if trackless and any(team.track for team in teams.values()):
        message = f"In no track, and therefore ranked separately: the teams {listed(trackless, 100)}."
        log.add("no-track", f"{message} Give each a `track` in the teams file.")


def with_failed_choices(board: Leaderboard) -> Leaderboard:
    """Mark the board as failed if a setting that won on dev has no score, and add the errors that say why."""
    failed = {
        (row.team, task)
        for task, rows in board.tasks.items()
        for row in rows
        if row.setting and row.score is None
    }
    errors = [
        problem.of(team.name)
        for name, team in board.teams.items()
        for problem in team.problems
        if problem.severity == "error" and (name, problem.task) in failed
    ]
    return replace(board, ok=board.ok and not failed, problems=(*errors, *board.problems))

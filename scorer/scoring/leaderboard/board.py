"""Grading all teams against one suite."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from unicodedata import normalize

from scorer.base.options import Options
from scorer.base.problems import DOUBT, Log, Problem, Refusal, ScorerError, listed, quoted, suggestion
from scorer.runs import finding
from scorer.runs.entrants import Entrant
from scorer.scoring import pipeline
from scorer.scoring.leaderboard import caps, ranking, workers
from scorer.scoring.leaderboard.roster import Roster
from scorer.scoring.results.about import About
from scorer.scoring.results.scores import Result
from scorer.scoring.results.standings import Leaderboard, Team
from scorer.suites.folder import Suite

Progress = Callable[[int, int], None]  # the teams done, and all of them
Graded = list[tuple[Entrant, Result]]


def _absent(entrants: list[Entrant], roster: Roster, log: Log) -> tuple[str, ...]:
    """Return the names of the listed teams that have no upload."""
    present = {normalize("NFC", entrant.name) for entrant in entrants}
    absent = [team for team, profile in roster.items() if team not in present and not profile.withdrawn]
    for team in absent:
        message = f"The file of teams names {quoted(team)}, of whom nothing was graded."
        log.add("ignored-file", message + suggestion(team, present.difference(roster)))
    return tuple(roster[team].name or team for team in absent)


def _enrolled(entrants: list[Entrant], roster: Roster) -> list[Entrant]:
    """Return the entrants under the names to show, without those who have withdrawn."""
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
    all_tasks = suite
    suite = suite.ready(unbuilt)
    pipeline.require_code(suite.tasks.values())
    graded: Graded = []
    for pair in zip(entrants, workers.score_all(entrants, suite, options, jobs, reporter), strict=True):
        graded.append(pair)
        if progress:
            progress(len(graded), len(entrants))
    if unbuilt.problems:
        wanted = _tasks_named(entrants, all_tasks) if suite.split != "test" else all_tasks.tasks
        log.problems.extend(problem for problem in unbuilt.problems if problem.task in wanted)
    teams = _teams(graded, roster)
    if any(problem.code == "not-graded" for team in teams.values() for problem in team.problems):
        log.add("assumed", f"If a team reached a cap, {caps.SECONDS} and {caps.MEBIBYTES} raise it.")
    _warn_of_the_trackless(teams, log)
    ranking.flag_copies(graded, roster, log)
    tasks = {}
    groups = {}
    about = {name: About.task(task) for name, task in suite.tasks.items()}
    for name in suite.tasks:
        if entries := [(entrant, result.tasks[name]) for entrant, result in graded if name in result.tasks]:
            tasks[name] = ranking.rank(entries, roster, options.strict)
            log.problems.extend(suite.doubts(name))
    for name in suite.config.groups:
        if means := [(entrant, result.groups[name]) for entrant, result in graded if name in result.groups]:
            groups[name] = ranking.rank(means, roster, options.strict)
    for_all = (p for _, result in graded for p in result.problems if p.code in ("protocol", "not-verified"))
    return Leaderboard(
        suite=suite.name,
        signature=pipeline.signature(suite, options),
        ok=any(row.score is not None for rows in tasks.values() for row in rows),
        problems=tuple(
            dict.fromkeys([*_of_most_teams(graded, log.problems), *log.problems, *for_all, *suite.notes])
        ),
        tasks=tasks,
        groups=groups,
        teams=teams,
        pages=tuple(entrant.report for entrant in entrants),
        has_a_suite=not suite.lone_file,
        withdrawn=len(withdrawn),
        absent=absent,
        references={name: about[name].references for name in tasks if about[name].references},
        about_tasks=about,
        about_groups={
            name: About.group(members, [about[task] for task in members if task in about])
            for name, members in suite.config.groups.items()
            if name in groups
        },
    )


def _of_most_teams(graded: Graded, for_all: list[Problem]) -> Iterator[Problem]:
    """Yield each error or doubt that most of a task's teams have, since its cause may lie in the settings."""
    handed_in = Counter(task for _, result in graded for task in result.tasks)
    by_fault: dict[tuple[str, str], dict[str, Problem]] = defaultdict(dict)
    for entrant, result in graded:
        for problem in result.problems:
            is_of_its_files = problem.severity == "error" or (
                problem.code == DOUBT and problem not in for_all
            )
            if problem.task and is_of_its_files:
                by_fault[problem.task, problem.code].setdefault(entrant.title, problem)
    for (task, _), by_team in by_fault.items():
        if len(by_team) > max(handed_in[task] / 2, 1) or len(graded) == 1:
            team, problem = next(iter(by_team.items()))
            yield problem.of(f"{len(by_team)} of {handed_in[task]} teams have this problem, such as {team}")


def _tasks_named(entrants: list[Entrant], suite: Suite) -> set[str]:
    named = set()
    for entrant in entrants:
        with suppress(Refusal, ScorerError, OSError), entrant.opened(suite) as submission:
            named |= finding.tasks_named(submission, suite, entrant.pattern)
    return named


def _teams(graded: Graded, roster: Roster) -> dict[str, Team]:
    """Return the teams. One with several steps has the problems of all, and the last one's report."""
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


def _warn_of_the_trackless(teams: dict[str, Team], log: Log) -> None:
    trackless = [team.name for team in teams.values() if not team.track and not team.baseline]
    if trackless and any(team.track for team in teams.values()):
        message = f"In no track, and so ranked apart from all tracks: {listed(trackless, 100)}."
        log.add("no-track", f"{message} Give each a `track` in the file of teams.")


def with_failed_choices(board: Leaderboard) -> Leaderboard:
    """Return the board as failed if a setting that won on dev has no score, with the runs that it needs."""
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

"""Grading all teams against one suite."""

from __future__ import annotations

from collections.abc import Callable

from scorer.grading import ranking, teams
from scorer.problems import Log
from scorer.results.scores import Result
from scorer.results.standings import Leaderboard, Team
from scorer.scoring import pipeline
from scorer.settings import Settings
from scorer.suite.folder import Suite

Progress = Callable[[int, int], None]  # the teams done, and all of them


def grade(
    entrants: list[teams.Entrant],
    suite: Suite,
    settings: Settings,
    log: Log,
    jobs: int | None,
    reporter: teams.Reporter | None,
    progress: Progress | None,
) -> Leaderboard:
    pipeline.require_labels(suite)
    suite = suite.ready(log)
    results: dict[str, Result] = {}
    for result in teams.score_all(entrants, suite, settings, jobs, reporter):
        results[result.submission] = result
        if progress:
            progress(len(results), len(entrants))
    ranking.flag_copies(results, log)
    tasks, groups = {}, {}
    for name, task in suite.tasks.items():
        if entries := {team: result.tasks[name] for team, result in results.items() if name in result.tasks}:
            tasks[name] = ranking.rank(entries, task, settings.strict)
            if task.note:
                log.about(name).add("protocol", task.note)
    for name, members in suite.config.groups.items():
        if means := {team: result.groups[name] for team, result in results.items() if name in result.groups}:
            first = next(suite.tasks[task] for task in members if task in suite.tasks)
            groups[name] = ranking.rank(means, first, settings.strict)
    listed = {}
    for entrant in entrants:
        result = results[entrant.name]
        problems = tuple(problem for problem in result.problems if problem.severity != "note")
        listed[entrant.name] = Team(result.ok, entrant.report, problems)
    return Leaderboard(
        suite=suite.name,
        signature=pipeline.signature(suite, settings),
        ok=any(row.score is not None for rows in tasks.values() for row in rows),
        problems=(*log.problems, *suite.notes),
        tasks=tasks,
        groups=groups,
        teams=listed,
        _tasks=suite.tasks,
        _groups=suite.config.groups,
    )

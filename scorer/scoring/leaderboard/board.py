"""Grading all teams against one suite."""

from __future__ import annotations

from collections.abc import Callable

from scorer.options import Options
from scorer.problems import Log
from scorer.scoring import pipeline
from scorer.scoring.leaderboard import ranking, teams
from scorer.scoring.results.about import About
from scorer.scoring.results.scores import Result
from scorer.scoring.results.standings import Leaderboard, Team
from scorer.suites.folder import Suite

Progress = Callable[[int, int], None]  # the teams done, and all of them


def grade(
    entrants: list[teams.Entrant],
    suite: Suite,
    options: Options,
    log: Log,
    jobs: int | None,
    reporter: teams.Reporter | None,
    progress: Progress | None,
) -> Leaderboard:
    pipeline.require_labels(suite)
    suite = suite.ready(log)
    results: dict[str, Result] = {}
    for result in teams.score_all(entrants, suite, options, jobs, reporter):
        results[result.submission] = result
        if progress:
            progress(len(results), len(entrants))
    ranking.flag_copies(results, log)
    tasks, groups, about = {}, {}, {}
    for name, task in suite.tasks.items():
        if entries := {team: result.tasks[name] for team, result in results.items() if name in result.tasks}:
            tasks[name] = ranking.rank(entries, options.strict)
            if task.note:
                log.about(name).add("protocol", task.note)
    for name in suite.config.groups:
        if means := {team: result.groups[name] for team, result in results.items() if name in result.groups}:
            about[name] = next(iter(means.values())).about
            groups[name] = ranking.rank(means, options.strict)
    listed = {}
    for entrant in entrants:
        result = results[entrant.name]
        problems = tuple(problem for problem in result.problems if problem.severity != "note")
        listed[entrant.name] = Team(result.ok, entrant.report, problems)
    return Leaderboard(
        suite=suite.name,
        signature=pipeline.signature(suite, options),
        ok=any(row.score is not None for rows in tasks.values() for row in rows),
        problems=(*log.problems, *suite.notes),
        tasks=tasks,
        groups=groups,
        teams=listed,
        about_tasks={name: About.task(task) for name, task in suite.tasks.items()},
        about_groups=about,
    )

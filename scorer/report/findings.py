"""What a leaderboard finds, in sentences: who leads, who beats whom, and why a team has no rank."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Literal

from scorer.base import problems
from scorer.base.problems import DOUBT, Problem, counted, has_forgiven
from scorer.report.blocks import number, p_value
from scorer.report.rankings import Ranking, rankings, shown_as
from scorer.scoring.results.about import joined
from scorer.scoring.results.standings import Leaderboard, Standing
from scorer.stats.inference import ALPHA

_NAMED = 3
_MOST_TEAMS = 20
STATES = {
    "official": "has all the runs that the task asks for, and it is clear how its files are read.",
    "provisional": "has too few runs, an unclear file or a forgiven error, so its score may change.",
    "incomplete": "lacks a task of the group, so it has no mean and no rank.",
    "invalid": "has an error in its files, so it has no score and no rank.",
    "baseline": "is shown for comparison, and not ranked.",
    "late": "came after the deadline, so it is shown and not ranked.",
    "contrastive": "is a further run of its team, which is shown and not ranked.",
}
Result = Literal["win", "loss", "open", "untested", "self"]


@dataclass(frozen=True)
class Lead:
    """The sentence is `who` and then `words`."""

    ranking: Ranking
    who: str
    words: str
    is_real: bool = False


def _name(row: Standing) -> str:
    """Return the row's title, with no comma to get lost in a list."""
    which = row.title.removeprefix(row.name).removeprefix(", ")
    return f"{row.name} ({which})" if which else row.name


def _some(rows: Sequence[Standing]) -> str:
    titles = list(map(_name, rows))
    return joined([*titles[:_NAMED], f"{len(titles) - _NAMED:,} others"] if titles[_NAMED + 1 :] else titles)


def _verdict(ranking: Ranking, rivals: list[Standing], shared: bool) -> str:
    if not rivals:
        return ". Nobody else is ranked."
    runner_up = f"{_name(rivals[0])} is next, with {number(rivals[0].score)}."
    if not ranking.is_tested:
        return f". {runner_up} The lead was not tested."
    subject = "they are" if shared else "it is"
    close = [row for row in rivals if row.contests_the_lead or row.tied_with_best]
    if not close:
        return f", and the lead is real: {subject} significantly ahead of every other team. {runner_up}"
    not_behind = f"{_some(close)} {'are' if close[1:] else 'is'} not significantly behind"
    if close[0] is rivals[0]:
        return f", but the lead is not clear: {not_behind}. {runner_up}"
    ahead = f"significantly ahead of the runner-up, {_name(rivals[0])} with {number(rivals[0].score)}"
    return f", {ahead}. The lead over all is not clear: {not_behind}."


def tied_by_seeds(ranking: Ranking, where: str = "") -> list[str]:
    """Return a sentence on the rows that the test items alone would put behind the leader."""
    rows = [row for row in ranking.rows if row.is_close_by_seeds and row.tied_with_best]
    if not rows:
        return []
    verb = "count" if rows[1:] else "counts"
    best = f"the best on {where}" if where else "the best"
    return [f"{_some(rows)} {verb} as tied with {best} only because scores vary so much between seeds."]


def lead(ranking: Ranking) -> Lead:
    first = [row for row in ranking.ranked if row.rank == 1]
    rivals = [row for row in ranking.ranked if all(row.team != leader.team for leader in first)]
    if not first:
        return Lead(ranking, "", "Nobody is ranked.")
    words = f"{'share the lead' if first[1:] else 'leads'} with {number(first[0].score)}"
    words += _verdict(ranking, rivals, shared=len(first) > 1)
    p = first[0].p_with_seeds
    if p is not None and not rivals[0].contests_the_lead and not rivals[0].tied_with_best and len(first) == 1:
        survives = "would also survive" if p < ALPHA else "may not survive"
        words += (
            " Given the spread over seeds, "
            f"the lead over {_name(rivals[0])} {survives} retraining (p {p_value(p)})."
        )
    if any(row.status == "provisional" for row in first):
        words += " The leading score is provisional."
    is_real = ranking.is_tested and bool(rivals) and not any(row.contests_the_lead for row in rivals)
    return Lead(ranking, _some(first), words, is_real)


def leads(board: Leaderboard) -> list[Lead]:
    """Return the lead of each group, and of each task that no group with a leader speaks for."""
    tables = rankings(board)
    spoken_for = {(task, table.track) for table in tables if table.ranked for task in table.about.members}
    return [
        lead(table) for table in tables if table.about.members or (table.name, table.track) not in spoken_for
    ]


def duels(leaders: Sequence[Standing], own: int) -> list[tuple[Standing, Result, float]]:
    """Return how one of the leaders does against each, with the plain test's p. A tied team loses to none."""

    def result(other: int, p: float) -> Result:
        if other == own:
            return "self"
        if isnan(p):
            return "untested"
        if p >= ALPHA or leaders[max(own, other)].tied_with_best:
            return "open"
        return "win" if own < other else "loss"

    return [(leaders[other], result(other, p), p) for other, p in enumerate(leaders[own].p_values)]


def any_beats(leaders: Sequence[Standing]) -> bool:
    return any(result == "win" for own in range(len(leaders)) for _, result, _ in duels(leaders, own))


def states(rows: Iterable[Standing]) -> list[str]:
    """Return the states of these rows that need explaining."""
    present = {name for row in rows for name in (shown_as(row), row.status)}
    return [name for name in STATES if name in present and name != "official"]


def _spoils(problem: Problem) -> bool:
    return problem.code in ("run-count", DOUBT) or has_forgiven([problem])


def why_provisional(board: Leaderboard, ranking: Ranking, row: Standing) -> str:
    tasks = ranking.about.members or (ranking.name,)
    causes = (p for p in board.teams[row.team].problems if p.task in tasks and _spoils(p))
    return next((f"{p.task}: {p.message}" if ranking.about.members else p.message for p in causes), "")


def why_unranked(board: Leaderboard, ranking: Ranking, row: Standing) -> str:
    if row.rank:
        return ""
    if row.status == "provisional" and not row.is_only_shown:
        cause = why_provisional(board, ranking, row)
        return f"Not ranked: only official scores are, and this one is provisional. {cause}".strip()
    if row.status == "incomplete":
        scored = {task for task, rows in board.tasks.items() for one in rows if one.team == row.team}
        if lacking := [task for task in ranking.about.members if task not in scored]:
            return f"This entry has no predictions for {joined(lacking)}, so it has no mean and no rank."
    return f"This entry {STATES[row.status if row.score is None else shown_as(row)]}"


def held_back(board: Leaderboard) -> list[tuple[Standing, str]]:
    """Return each team that --strict leaves unranked, with the tasks and their reasons."""
    by_team: dict[tuple[str, str], tuple[Standing, dict[str, list[str]]]] = {}
    for ranking in [table for table in rankings(board) if not table.about.members]:
        for row in ranking.rows:
            if row.status == "provisional" and not (row.rank or row.is_only_shown):
                causes = by_team.setdefault((row.team, row.title), (row, {}))[1]
                causes.setdefault(why_provisional(board, ranking, row), []).append(ranking.name)
    return [
        (row, " ".join(f"{', '.join(tasks)}: {cause or 'provisional.'}" for cause, tasks in causes.items()))
        for row, causes in by_team.values()
    ]


def doubts(board: Leaderboard) -> list[tuple[str, str]]:
    """Return whose files could be read in another way, and the first reason. Teams may share a reason."""
    of_the_golds = [problem for problem in problems.doubts(board.problems) if not problem.submission]
    places = {(problem.task, problem.place) for problem in of_the_golds}
    by_reason: dict[str, dict[str, Problem]] = defaultdict(dict)
    for team in board.teams.values():
        causes = (
            problem
            for problem in problems.doubts(team.problems)
            if (problem.task, problem.place) not in places
        )
        if first := next(causes, None):
            by_reason[first.message][team.name] = first
    reasons = [(f"the gold of {problem.task}", problem.message) for problem in of_the_golds]
    for message, by_team in by_reason.items():
        names = list(by_team)
        if len(names) == 1:
            reasons.append((names[0], f"{by_team[names[0]].place}: {message}"))
        else:
            others = [f"{len(names) - _MOST_TEAMS:,} others"] if len(names) > _MOST_TEAMS else []
            reasons.append((joined([*names[:_MOST_TEAMS], *others]), message))
    return reasons


def failures(board: Leaderboard) -> dict[str, str]:
    """Return each team that does not pass, with its first reason."""
    reasons = {}
    for name, team in board.teams.items():
        errors = [problem for problem in team.problems if problem.severity == "error"]
        if errors:
            more = f" {len(errors) - 1} more in its report." if errors[1:] else ""
            reasons[name] = f"{errors[0].place} {errors[0].code}: {errors[0].message}{more}".strip()
    return reasons


def not_graded(board: Leaderboard) -> list[tuple[str, str]]:
    """Return each entry of the teams' folder that is no team, with the reason and the remedy."""
    passed_over = [p for p in board.problems if p.code == "ignored-file" and p.file]
    reasons = (problem.message.removeprefix("Not graded: ") for problem in passed_over)
    entries = [(p.place, why[0].upper() + why[1:]) for p, why in zip(passed_over, reasons, strict=True)]
    return entries + [(team, "No upload of this team was found.") for team in board.absent]


def withdrawals(board: Leaderboard) -> list[str]:
    return [f"Left out after withdrawing: {counted(board.withdrawn, 'team')}."] if board.withdrawn else []

"""A leaderboard's findings as sentences: who leads, who beats whom, and why a team has no rank."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan
from typing import Literal

from scorer.base import problems
from scorer.base.problems import DOUBT, Problem, counted, has_lenient_repairs
from scorer.report.blocks import number, p_value
from scorer.report.rankings import Ranking, rankings, shown_as
from scorer.scoring.results.about import joined
from scorer.scoring.results.standings import Leaderboard, Standing
from scorer.stats.inference import ALPHA

_MAX_NAMES_IN_LEAD = 3
_MAX_NAMES_PER_DOUBT = 20
STATES = {
    "official": "has all the runs that the task asks for, and it is clear how its files are read.",
    "provisional": "has too few runs, an unclear file or a tolerated error, so its score may change.",
    "incomplete": "lacks a task of the group, so it has no mean and no rank.",
    "invalid": "has an error in its files, so it has no score and no rank.",
    "baseline": "is shown for comparison, and not ranked.",
    "late": "came after the deadline, so it is shown and not ranked.",
    "contrastive": "is an additional run of its team, which is shown and not ranked.",
}
DuelResult = Literal["win", "loss", "open", "untested", "self"]


@dataclass(frozen=True)
class Lead:
    """Who leads a ranking, as a sentence in two parts, so that a page can print the names in bold."""

    ranking: Ranking
    who: str
    words: str
    is_real: bool = False  # the leader is significantly ahead of every other team

    @property
    def sentence(self) -> str:
        return f"{self.who} {self.words}".strip()


def _name(row: Standing) -> str:
    """Return the row's title with its run or step in parentheses, since a comma would confuse a list."""
    run_or_step = row.title.removeprefix(row.name).removeprefix(", ")
    return f"{row.name} ({run_or_step})" if run_or_step else row.name


def _names(rows: Sequence[Standing]) -> str:
    """Return the rows' names as a phrase. A long list ends in a count, such as "and 5 others"."""
    names = list(map(_name, rows))
    others = len(names) - _MAX_NAMES_IN_LEAD
    if others > 1:
        names = [*names[:_MAX_NAMES_IN_LEAD], f"{others:,} others"]
    return joined(names)


def _verdict(ranking: Ranking, rivals: list[Standing], shared: bool) -> str:
    """Return the rest of the sentence "X leads with 0.9", starting with its punctuation."""
    if not rivals:
        return ". Nobody else is ranked."
    runner_up = f"{_name(rivals[0])} is next, with {number(rivals[0].score)}."
    if not ranking.is_tested:
        return f". {runner_up} The lead was not tested."
    subject = "they are" if shared else "it is"
    close = [row for row in rivals if row.contests_the_lead or row.tied_with_best]
    if not close:
        return f", and the lead is real: {subject} significantly ahead of every other team. {runner_up}"
    verb = "are" if len(close) > 1 else "is"
    not_behind = f"{_names(close)} {verb} not significantly behind"
    if close[0] is rivals[0]:
        return f", but the lead is not clear: {not_behind}. {runner_up}"
    ahead = f"significantly ahead of the runner-up, {_name(rivals[0])} with {number(rivals[0].score)}"
    return f", {ahead}. The lead over the other teams is not clear: {not_behind}."


def tied_by_seeds(ranking: Ranking) -> list[str]:
    """Return a sentence on the rows that tie with the best only because of the variance between seeds."""
    rows = [row for row in ranking.rows if row.is_close_by_seeds and row.tied_with_best]
    if not rows:
        return []
    verb = "count" if len(rows) > 1 else "counts"
    return [
        f"{_names(rows)} {verb} as tied with the best on {ranking.name} "
        "only because scores vary so much between seeds."
    ]


def _caveats(leaders: list[Standing], rivals: list[Standing]) -> list[str]:
    """Return sentences on whether a clear lead would hold with other seeds, and whether it is provisional."""
    sentences = []
    p = leaders[0].p_with_seeds
    if p is not None and len(leaders) == 1 and not (rivals[0].contests_the_lead or rivals[0].tied_with_best):
        survives = "would also survive" if p < ALPHA else "may not survive"
        sentences.append(
            "Given the spread over seeds, "
            f"the lead over {_name(rivals[0])} {survives} retraining (p {p_value(p)})."
        )
    if any(row.status == "provisional" for row in leaders):
        sentences.append("The leading score is provisional.")
    return sentences


def lead(ranking: Ranking) -> Lead:
    leaders = [row for row in ranking.ranked if row.rank == 1]
    if not leaders:
        return Lead(ranking, "", "Nobody is ranked.")
    leading_teams = {row.team for row in leaders}
    rivals = [row for row in ranking.ranked if row.team not in leading_teams]
    verb = "share the lead" if len(leaders) > 1 else "leads"
    words = f"{verb} with {number(leaders[0].score)}{_verdict(ranking, rivals, shared=len(leaders) > 1)}"
    words = " ".join([words, *_caveats(leaders, rivals)])
    return Lead(ranking, _names(leaders), words, _is_significant(ranking, rivals))


def _is_significant(ranking: Ranking, rivals: list[Standing]) -> bool:
    return ranking.is_tested and bool(rivals) and not any(row.contests_the_lead for row in rivals)


def leads(board: Leaderboard) -> list[Lead]:
    """Return the lead of each group, and of each task that is not part of a group with ranked teams."""
    tables = rankings(board)
    in_groups = {(task, table.track) for table in tables if table.ranked for task in table.about.members}
    return [
        lead(table) for table in tables if table.about.members or (table.name, table.track) not in in_groups
    ]


def duels(leaders: Sequence[Standing], index: int) -> list[tuple[Standing, DuelResult, float]]:
    """Return how the team at `index` does against each leading team, with the uncorrected p-value.

    A team that is tied with the best never counts as losing.
    """

    def result(other: int, p: float) -> DuelResult:
        if other == index:
            return "self"
        if isnan(p):
            return "untested"
        if p >= ALPHA or leaders[max(index, other)].tied_with_best:
            return "open"
        return "win" if index < other else "loss"

    return [(leaders[other], result(other, p), p) for other, p in enumerate(leaders[index].p_values)]


def any_beats(leaders: Sequence[Standing]) -> bool:
    return any(result == "win" for index in range(len(leaders)) for _, result, _ in duels(leaders, index))


def states(rows: Iterable[Standing]) -> list[str]:
    """Return the statuses among these rows that need an explanation, which are all but "official"."""
    present = {name for row in rows for name in (shown_as(row), row.status)}
    return [name for name in STATES if name in present and name != "official"]


def _makes_provisional(problem: Problem) -> bool:
    return problem.code in ("run-count", DOUBT) or has_lenient_repairs([problem])


def _why_provisional(board: Leaderboard, ranking: Ranking, row: Standing) -> str:
    tasks = ranking.about.members or (ranking.name,)
    for problem in board.teams[row.team].problems:
        if problem.task in tasks and _makes_provisional(problem):
            return f"{problem.task}: {problem.message}" if ranking.about.members else problem.message
    return ""


def _missing_tasks(board: Leaderboard, group: Ranking, team: str) -> list[str]:
    submitted = {task for task, rows in board.tasks.items() for row in rows if row.team == team}
    return [task for task in group.about.members if task not in submitted]


def why_unranked(board: Leaderboard, ranking: Ranking, row: Standing) -> str:
    """Return a sentence for a row that has no rank."""
    if row.status == "provisional" and not row.is_unranked:
        cause = _why_provisional(board, ranking, row)
        return f"Not ranked: only official scores are ranked, and this one is provisional. {cause}".strip()
    if row.status == "incomplete" and (missing := _missing_tasks(board, ranking, row.team)):
        return f"This entry has no predictions for {joined(missing)}, so it has no mean and no rank."
    return f"This entry {STATES[row.status if row.score is None else shown_as(row)]}"


def unranked_by_strict(board: Leaderboard) -> list[tuple[Standing, str]]:
    """Return each team that --strict leaves unranked, with the tasks and their reasons."""
    by_team: dict[tuple[str, str], tuple[Standing, dict[str, list[str]]]] = {}
    for ranking in rankings(board):
        if ranking.about.members:
            continue
        for row in ranking.rows:
            if row.status == "provisional" and not (row.rank or row.is_unranked):
                _, causes = by_team.setdefault((row.team, row.title), (row, {}))
                cause = _why_provisional(board, ranking, row) or "provisional."
                causes.setdefault(cause, []).append(ranking.name)
    return [
        (row, " ".join(f"{', '.join(tasks)}: {cause}" for cause, tasks in causes.items()))
        for row, causes in by_team.values()
    ]


def doubts(board: Leaderboard) -> list[tuple[str, str]]:
    """Return whose files could be read in another way, the gold's first, with the reason.

    Only a team's first reason is given, and teams with the same reason share an entry.
    """
    gold_doubts = [problem for problem in problems.doubts(board.problems) if not problem.submission]
    gold_places = {(problem.task, problem.place) for problem in gold_doubts}
    by_message: dict[str, dict[str, Problem]] = defaultdict(dict)
    for team in board.teams.values():
        for problem in problems.doubts(team.problems):
            if (problem.task, problem.place) not in gold_places:
                by_message[problem.message][team.name] = problem
                break
    entries = [(f"the gold of {problem.task}", problem.message) for problem in gold_doubts]
    return entries + [_doubt_entry(message, by_team) for message, by_team in by_message.items()]


def _doubt_entry(message: str, by_team: dict[str, Problem]) -> tuple[str, str]:
    names = list(by_team)
    if len(names) == 1:
        return names[0], f"{by_team[names[0]].place}: {message}"
    if len(names) > _MAX_NAMES_PER_DOUBT:
        names = [*names[:_MAX_NAMES_PER_DOUBT], f"{len(names) - _MAX_NAMES_PER_DOUBT:,} others"]
    return joined(names), message


def failures(board: Leaderboard) -> dict[str, str]:
    """Return each team that has errors, with its first error."""
    reasons = {}
    for name, team in board.teams.items():
        errors = [problem for problem in team.problems if problem.severity == "error"]
        if errors:
            more = f" {len(errors) - 1} more in its report." if len(errors) > 1 else ""
            reasons[name] = f"{errors[0].place} {errors[0].code}: {errors[0].message}{more}".strip()
    return reasons


def not_graded(board: Leaderboard) -> list[tuple[str, str]]:
    """Return what was skipped in the teams' folder, and the listed teams without an upload, with reasons."""
    entries = []
    for problem in board.problems:
        if problem.code == "ignored-file" and problem.file:
            reason = problem.message.removeprefix("Not graded: ")
            entries.append((problem.place, reason[0].upper() + reason[1:]))
    return entries + [(team, "No upload of this team was found.") for team in board.absent]


def withdrawals(board: Leaderboard) -> list[str]:
    return [f"Left out after withdrawing: {counted(board.withdrawn, 'team')}."] if board.withdrawn else []

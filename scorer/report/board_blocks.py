"""A leaderboard as tables: one for each ranking, or side by side for a paper."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from scorer import readings
from scorer.report.blocks import ABSENT, Block, Emphasis, interval, mean_and_std, without_empty_columns
from scorer.scoring.results.about import About
from scorer.scoring.results.standings import Leaderboard, Standing

_PAPER_COLUMNS = 5
RANGE_NOTE = (
    "The range holds the ranks that paired tests leave open (Holm-corrected within each table, 5% level). "
    "With one run, intervals and tests cover the test set only."
)


@dataclass(frozen=True)
class Ranking:
    name: str
    rows: tuple[Standing, ...]
    about: About

    @property
    def measure(self) -> str:
        return self.about.measure + (", lower is better" if self.about.lower_is_better else "")


def rankings(board: Leaderboard) -> list[Ranking]:
    """Groups first, and each track apart. A baseline with no track stands in all of them."""
    tables = [(name, rows, board.about_groups[name]) for name, rows in board.groups.items()]
    tables += [(name, rows, board.about_tasks[name]) for name, rows in board.tasks.items()]
    return [
        Ranking(f"{name}, track {track}" if track else name, in_track(rows, track), about)
        for name, rows, about in tables
        for track in tracks(rows)
    ]


def tracks(rows: Iterable[Standing]) -> list[str | None]:
    return list(dict.fromkeys(row.track for row in rows if row.track or not row.baseline)) or [None]


def in_track(rows: Iterable[Standing], track: str | None) -> tuple[Standing, ...]:
    return tuple(row for row in rows if row.track == track or (row.baseline and not row.track))


def doubts(board: Leaderboard) -> list[tuple[str, str]]:
    """Whose reading is in doubt, and the first reason."""
    of_gold = readings.doubts(board.problems)
    found = [(f"the gold of {problem.task}", problem.message) for problem in of_gold]
    for team in board.teams.values():
        own = [problem for problem in readings.doubts(team.problems) if problem not in of_gold]
        found += [(team.name, f"{problem.place}: {problem.message}") for problem in own[:1]]
    return found


def policy_notes(board: Leaderboard) -> list[str]:
    tasks: dict[str, list[str]] = {}
    for name in board.tasks:
        tasks.setdefault(board.about_tasks[name].policy, []).append(name)
    return [f"{', '.join(names)}: {policy}" for policy, names in tasks.items() if policy]


def rank_range(row: Standing) -> str:
    return "–".join(map(str, dict.fromkeys(row.rank_range))) if row.rank_range else ABSENT


def failures(board: Leaderboard) -> dict[str, str]:
    """Each team that does not pass, with its first reason."""
    found = {}
    for name, team in board.teams.items():
        errors = [problem for problem in team.problems if problem.severity == "error"]
        if errors:
            more = f" {len(errors) - 1} more in its report." if errors[1:] else ""
            found[name] = f"{errors[0].place} {errors[0].code}: {errors[0].message}{more}".strip()
    return found


def _ranking(ranking: Ranking, most: int | None) -> Block:
    shown = [row for at, row in enumerate(ranking.rows) if most is None or at < most or row.baseline]
    rows = [
        [
            str(row.rank or ABSENT),
            rank_range(row),
            row.title,
            row.affiliation or "",
            "" if row.is_one_of_several else row.run or "",
            mean_and_std(row.score, row.std),
            interval(row.ci),
            "baseline" if row.baseline and row.status == "official" else row.status,
        ]
        for row in shown
    ]
    rest = len(ranking.rows) - len(rows)
    header = ["rank", "range", "team", "affiliation", "run", "score", "95% CI", "status"]
    title, notes = f"{ranking.name} ({ranking.measure})", [f"And {rest:,} more."] if rest else []
    return without_empty_columns(Block(title, header, "rrllllll", rows, notes))


def of_board(board: Leaderboard, most: int | None = None) -> list[Block]:
    blocks = [
        Block(f"Leaderboard of {board.suite}"),
        *(_ranking(ranking, most) for ranking in rankings(board)),
    ]
    if failed := [[board.teams[team].name, reason] for team, reason in failures(board).items()]:
        blocks.append(Block("Teams with errors", ["team", "reason"], "ll", failed))
    if unsure := doubts(board):
        blocks.append(Block("Readings in doubt", ["of", "doubt"], "ll", [list(pair) for pair in unsure]))
    notes = [RANGE_NOTE] if any(row.rank_range for rows in board.tasks.values() for row in rows) else []
    notes += policy_notes(board) + [p.message for p in board.problems if p.code == "identical-teams"]
    return [*blocks, Block(notes=notes)]


def for_a_paper(board: Leaderboard) -> list[Block]:
    """A table for each group, with its mean last, and tables for the other tasks; each track has its own."""
    tables = {
        name: [task for task in board.about_groups[name].members if task in board.tasks]
        for name in board.groups
    }
    grouped = {task for tasks in tables.values() for task in tasks}
    blocks = []
    for name, tasks in [*tables.items(), (None, [task for task in board.tasks if task not in grouped])]:
        columns = [Ranking(task, board.tasks[task], board.about_tasks[task]) for task in tasks]
        if name is not None and len(board.about_groups[name].members) > 1:
            columns.append(Ranking("mean", board.groups[name], board.about_groups[name]))
        for track in tracks(row for column in columns for row in column.rows):
            title = " ".join(filter(None, [board.suite, name, track and f"(track {track})"]))
            own = [replace(column, rows=in_track(column.rows, track)) for column in columns]
            blocks += [
                _side_by_side(title, own[at : at + _PAPER_COLUMNS])
                for at in range(0, len(own), _PAPER_COLUMNS)
            ]
    return blocks


def _side_by_side(title: str, columns: list[Ranking]) -> Block:
    by_team = [
        {(row.team, row.title): row for row in column.rows if row.score is not None} for column in columns
    ]
    cells, emphasis = [], dict[tuple[int, int], Emphasis]()
    for at, team in enumerate(dict.fromkeys(team for rows in reversed(by_team) for team in rows)):
        cells.append([team[1]])
        for place, rows in enumerate(by_team, 1):
            row = rows.get(team)
            cells[-1].append(
                mean_and_std(row.score, row.std) + ("" if row.status == "official" else "†")
                if row
                else ABSENT
            )
            if row and row.tied_with_best:
                emphasis[at, place] = "best" if row.rank == 1 else "tied"
    measures: dict[str, list[str]] = {}
    for column in [column for column in columns if not column.about.members]:
        measures.setdefault(column.about.measure, []).append(column.name)
    notes = [
        "".join(f"{measure} for {', '.join(names)}; " for measure, names in measures.items())
        + "mean ± standard deviation over runs.",
        "Bold is the best; underlined is not significantly behind (paired tests, Holm-corrected, 5% level).",
        *dict.fromkeys(column.about.policy for column in columns if column.about.policy),
    ]
    if any("†" in cell for row in cells for cell in row[1:]):
        notes.append("† marks a provisional score.")
    return Block(
        title,
        ["team", *(column.name for column in columns)],
        "l" + "r" * len(columns),
        cells,
        notes,
        emphasis,
    )

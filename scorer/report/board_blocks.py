"""A leaderboard as tables: one for each ranking, or side by side for a paper."""

from __future__ import annotations

from dataclasses import dataclass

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
    """Groups first."""
    groups = [Ranking(name, rows, board.about_groups[name]) for name, rows in board.groups.items()]
    return groups + [Ranking(name, rows, board.about_tasks[name]) for name, rows in board.tasks.items()]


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


def of_board(board: Leaderboard, most: int | None = None) -> list[Block]:
    blocks = [Block(f"Leaderboard of {board.suite}")]
    for ranking in rankings(board):
        rows = [
            [
                str(r.rank or ABSENT),
                rank_range(r),
                r.team,
                mean_and_std(r.score, r.std),
                interval(r.ci),
                r.status,
            ]
            for r in ranking.rows[:most]
        ]
        rest = len(ranking.rows) - len(rows)
        header = ["rank", "range", "team", "score", "95% CI", "status"]
        title = f"{ranking.name} ({ranking.measure})"
        blocks.append(
            without_empty_columns(
                Block(title, header, "rrllll", rows, [f"And {rest:,} more."] if rest else [])
            )
        )
    if failed := failures(board):
        blocks.append(
            Block("Teams with errors", ["team", "reason"], "ll", [list(pair) for pair in failed.items()])
        )
    notes = [RANGE_NOTE] if any(row.rank_range for rows in board.tasks.values() for row in rows) else []
    return [*blocks, Block(notes=notes + [p.message for p in board.problems if p.code == "identical-teams"])]


def for_a_paper(board: Leaderboard) -> list[Block]:
    """A table for each group, with its mean last, and tables for the other tasks."""
    tables = [
        (
            name,
            [(task, board.tasks[task]) for task in board.about_groups[name].members if task in board.tasks],
            [("mean", rows)],
        )
        for name, rows in board.groups.items()
    ]
    grouped = {task for _, columns, _ in tables for task, _ in columns}
    tables.append(("", [(task, rows) for task, rows in board.tasks.items() if task not in grouped], []))
    blocks = []
    for name, tasks, mean in tables:
        columns = tasks + mean if mean and len(board.about_groups[name].members) > 1 else tasks
        for at in range(0, len(columns), _PAPER_COLUMNS):
            blocks.append(
                _side_by_side(board, f"{board.suite} {name}".strip(), columns[at : at + _PAPER_COLUMNS])
            )
    return blocks


def _side_by_side(board: Leaderboard, title: str, columns: list[tuple[str, tuple[Standing, ...]]]) -> Block:
    teams = dict.fromkeys(row.team for _, rows in reversed(columns) for row in rows if row.score is not None)
    by_team = [{row.team: row for row in rows if row.score is not None} for _, rows in columns]
    cells, emphasis = [], dict[tuple[int, int], Emphasis]()
    for at, team in enumerate(teams):
        cells.append([team])
        for column, rows in enumerate(by_team, 1):
            row = rows.get(team)
            cells[-1].append(
                mean_and_std(row.score, row.std) + ("" if row.status == "official" else "†")
                if row
                else ABSENT
            )
            if row and row.tied_with_best:
                emphasis[at, column] = "best" if row.rank == 1 else "tied"
    measures: dict[str, list[str]] = {}
    for name in [name for name, rows in columns if board.tasks.get(name) is rows]:
        measures.setdefault(board.about_tasks[name].measure, []).append(name)
    notes = [
        "".join(f"{measure} for {', '.join(names)}; " for measure, names in measures.items())
        + "mean ± standard deviation over runs.",
        "Bold is the best; underlined is not significantly behind (paired tests, Holm-corrected, 5% level).",
    ]
    if any("†" in cell for row in cells for cell in row[1:]):
        notes.append("† marks a provisional score.")
    return Block(
        title, ["team", *(name for name, _ in columns)], "l" + "r" * len(columns), cells, notes, emphasis
    )

"""A leaderboard as tables: one for each ranking, or side by side for a paper."""

from __future__ import annotations

from dataclasses import replace

from scorer.report import findings
from scorer.report.blocks import (
    ABSENT,
    Block,
    Emphasis,
    all_on_split,
    interval,
    mean_and_std,
    number,
    without_empty_columns,
)
from scorer.report.rankings import Ranking, by_track, in_track, rank_range, state, tracks, whole
from scorer.scoring.results.standings import Leaderboard

_PAPER_COLUMNS = 5
RANGE_NOTE = (
    "The range holds the ranks that paired tests leave open (Holm-corrected within each table, 5% level). "
    "With one run, intervals and tests cover the test set only."
)
STRICT_NOTE = "Only official scores are ranked (--strict), and these are provisional."


def policy_notes(board: Leaderboard) -> list[str]:
    tasks: dict[str, list[str]] = {}
    for name in board.tasks:
        tasks.setdefault(board.about_tasks[name].policy, []).append(name)
    return [f"{', '.join(names)}: {policy}" for policy, names in tasks.items() if policy]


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
            state(row),
        ]
        for row in shown
    ]
    rest = len(ranking.rows) - len(rows)
    header = ["rank", "range", "team", "affiliation", "run", "score", "95% CI", "status"]
    title, notes = f"{ranking.title} ({ranking.about.caption})", [f"And {rest:,} more."] if rest else []
    notes += [ranking.about.description] if ranking.about.members else []
    return without_empty_columns(Block(title, header, "rrllllll", rows, notes))


def _published(table: Ranking) -> list[Block]:
    rows = [[system, number(score)] for system, score in table.about.references.items()]
    title = f"{table.name}: published scores ({table.about.caption})"
    return [Block(title, ["system", "score"], "lr", rows)] if rows else []


def _remarks(board: Leaderboard) -> list[Block]:
    failed = [[board.teams[team].name, reason] for team, reason in findings.failures(board).items()]
    held_back = [[row.title, reason] for row, reason in findings.held_back(board)]
    blocks = [
        Block("Not ranked", ["team", "reason"], "ll", held_back, [STRICT_NOTE]),
        Block("Teams with errors", ["team", "reason"], "ll", failed),
        Block("Readings in doubt", ["of", "doubt"], "ll", list(map(list, findings.doubts(board)))),
        Block("Not graded", ["entry", "reason"], "ll", list(map(list, findings.not_graded(board)))),
    ]
    return [block for block in blocks if block.rows]


def of_board(board: Leaderboard, most: int | None = None) -> list[Block]:
    leads = [f"{lead.ranking.title}: {f'{lead.who} {lead.words}'.strip()}" for lead in findings.leads(board)]
    blocks, tables = [Block(f"Leaderboard of {board.suite}", notes=leads)], whole(board)
    for table in tables:
        blocks += [*(_ranking(ranking, most) for ranking in by_track(table)), *_published(table)]
    notes = [RANGE_NOTE] if any(table.is_tested for table in tables) else []
    states = findings.states(row for table in tables for row in table.rows)
    notes += [f"An entry marked {name} {findings.STATES[name]}" for name in states]
    notes += policy_notes(board) + [p.message for p in board.problems if p.code == "identical-teams"]
    return [
        *all_on_split(blocks, board.split),
        *_remarks(board),
        Block(notes=notes + findings.withdrawals(board)),
    ]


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
    return all_on_split(blocks, board.split)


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
    notes = _caption(columns)
    if any("†" in cell for row in cells for cell in row[1:]):
        notes.append("† marks a provisional score.")
    published = _published_side_by_side(columns)
    return Block(
        title,
        ["team", *(column.name for column in columns)],
        "l" + "r" * len(columns),
        cells + published,
        notes,
        emphasis,
        len(cells) if published else None,
    )


def _published_side_by_side(columns: list[Ranking]) -> list[list[str]]:
    """Under a heading, in the order of the first column that has each."""
    systems = dict.fromkeys(system for column in columns for system in column.about.references)
    rows = [[name, *(number(column.about.references.get(name)) for column in columns)] for name in systems]
    return [["Published scores", *[""] * len(columns)], *rows] if rows else []


def _caption(columns: list[Ranking]) -> list[str]:
    measures: dict[str, list[str]] = {}
    for column in [column for column in columns if not column.about.members] or columns:
        measures.setdefault(column.about.caption, []).append(column.name)
    tests = "; underlined is not significantly behind (paired tests, Holm-corrected, 5% level)."
    return [
        "".join(f"{measure} for {', '.join(names)}; " for measure, names in measures.items())
        + "mean ± standard deviation over runs.",
        "Bold is the best" + (tests if any(column.is_tested for column in columns) else "."),
        *dict.fromkeys(column.about.policy for column in columns if column.about.policy),
    ]

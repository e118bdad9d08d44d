"""A leaderboard as tables, one for each ranking."""

from __future__ import annotations

from scorer.report import findings
from scorer.report.blocks import (
    ABSENT,
    Block,
    all_on_split,
    interval,
    mean_and_std,
    number,
    without_empty_columns,
)
from scorer.report.rankings import Ranking, across_tracks, by_track, rank_range, state
from scorer.scoring.results.standings import Leaderboard, Move, Placing, Standing

RANGE_NOTE = (
    "Intervals and tests apply to the runs that were handed in, and cover the choice of test items alone. "
    "A lead is real if a paired test at 5% finds all other teams worse. "
    "A team's range gives the ranks that such tests cannot rule out, corrected for multiple comparisons."
)
BOLD_NOTE = "Bold marks the best score and those tied with it, whose range of ranks includes 1."
STRICT_NOTE = "Only official scores are ranked, and these are provisional."


def policy_notes(board: Leaderboard) -> list[str]:
    tasks: dict[str, list[str]] = {}
    for name in board.tasks:
        tasks.setdefault(board.about_tasks[name].policy, []).append(name)
    return [f"{', '.join(names)}: {policy}" for policy, names in tasks.items() if policy]


def _ranking_row(row: Standing, ranking: Ranking) -> list[str]:
    return [
        str(row.rank or ABSENT),
        rank_range(row),
        row.title,
        row.affiliation or "",
        "" if row.is_one_of_several else row.run or "",
        mean_and_std(row.score, row.std),
        interval(row.ci),
        *(number(row.metrics.get(name)) for name in ranking.about.reported),
        state(row),
    ]


def _ranking(ranking: Ranking, max_rows: int | None) -> Block:
    """Return a ranking's table. Baselines are shown even if they come after the first `max_rows` rows."""
    rows = [
        _ranking_row(row, ranking)
        for index, row in enumerate(ranking.rows)
        if max_rows is None or index < max_rows or row.baseline
    ]
    notes = []
    if omitted := len(ranking.rows) - len(rows):
        notes.append(f"And {omitted:,} more.")
    if ranking.about.members:
        notes.append(ranking.about.description)
    metrics = [about.measure for about in ranking.about.reported.values()]
    header = ["rank", "range", "team", "affiliation", "run", "score", "95% CI", *metrics, "status"]
    align = "rrlllll" + "r" * len(metrics) + "l"
    title = f"{ranking.title} ({ranking.about.caption})"
    return without_empty_columns(Block(title, header, align, rows, notes))


def reported(ranking: Ranking) -> Block:
    """Return each team's official score beside the extra metrics that the task lists in `report`."""
    titles = [about.measure for about in ranking.about.reported.values()]
    rows = [
        [row.title, number(row.score), *map(number, row.metrics.values())]
        for row in ranking.rows
        if row.metrics
    ]
    return Block("", ["team", ranking.about.measure, *titles], "lr" + "r" * len(titles), rows)


def _published(table: Ranking) -> list[Block]:
    rows = [[system, number(score)] for system, score in table.about.references.items()]
    title = f"{table.name}: published scores ({table.about.caption})"
    return [Block(title, ["system", "score"], "lr", rows)] if rows else []


def _problem_tables(board: Leaderboard) -> list[Block]:
    failed = [
        [board.teams[team].name, board.teams[team].affiliation or "", board.teams[team].track or "", reason]
        for team, reason in findings.failures(board).items()
    ]
    unranked = [[row.title, reason] for row, reason in findings.unranked_by_strict(board)]
    blocks = [
        Block("Not ranked", ["team", "reason"], "ll", unranked, [STRICT_NOTE]),
        without_empty_columns(
            Block("Teams with errors", ["team", "affiliation", "track", "reason"], "llll", failed)
        ),
        Block("Unclear files", ["whose", "question"], "ll", list(map(list, findings.doubts(board)))),
        Block("Not graded", ["entry", "reason"], "ll", list(map(list, findings.not_graded(board)))),
    ]
    return [block for block in blocks if block.rows]


def _notes(board: Leaderboard, tables: list[Ranking]) -> list[str]:
    notes = [RANGE_NOTE] if any(table.is_tested for table in tables) else []
    states = findings.states(row for table in tables for row in table.rows)
    notes += [f"An entry marked {name} {findings.STATES[name]}" for name in states]
    notes += policy_notes(board)
    notes += [problem.message for problem in board.problems if problem.code == "identical-teams"]
    return notes + findings.withdrawals(board)


def of_board(board: Leaderboard, most: int | None = None) -> list[Block]:
    leads = [f"{lead.ranking.title}: {lead.sentence}" for lead in findings.leads(board)]
    blocks = [Block(f"Leaderboard of {board.suite}", notes=leads)]
    tables = across_tracks(board)
    for table in tables:
        blocks += [_ranking(ranking, most) for ranking in by_track(table)]
        blocks += _published(table)
    return [*all_on_split(blocks, board.split), *_problem_tables(board), Block(notes=_notes(board, tables))]


_NOT_LISTED = Placing(None, None, "not listed")


def _change(before: str, now: str) -> str:
    return now if before == now else f"{before} to {now}"


def _move_title(move: Move, board: Leaderboard) -> str:
    title = board.teams[move.team].name if move.team in board.teams else move.team
    if move.run is not None:
        title += f", run {move.run}"
    if move.step is not None:
        title += f", step {move.step}"
    return title


def _move_row(move: Move, board: Leaderboard) -> list[str]:
    """Return the row of one change. Its scores have as many digits as it takes to see that they differ."""
    before = move.before or _NOT_LISTED
    now = move.now or _NOT_LISTED
    gap = abs((now.score or 0) - (before.score or 0))
    digits = 3
    while 1e-12 < gap < 10**-digits:
        digits += 1
    return [
        move.name,
        _move_title(move, board),
        _change(number(before.score, digits=digits), number(now.score, digits=digits)),
        _change(str(before.rank or ABSENT), str(now.rank or ABSENT)),
        "" if before.status == now.status else _change(before.status, now.status),
    ]


def of_moves(board: Leaderboard) -> list[Block]:
    if board.since is None:
        return []
    rows = [_move_row(move, board) for move in board.since.moves]
    notes = ["The gold or its rules have changed." if board.since.gold_changed else "The gold is the same."]
    if not rows:
        notes.append("No score or rank has moved.")
    header = ["table", "team", "score", "rank", "status"]
    return [without_empty_columns(Block("Since the earlier leaderboard", header, "lllll", rows, notes))]

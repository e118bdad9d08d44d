"""A leaderboard as tables, one for each ranking."""

from __future__ import annotations

from itertools import count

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
from scorer.report.rankings import Ranking, by_track, rank_range, state, whole
from scorer.scoring.results.standings import Leaderboard, Move, Placing

RANGE_NOTE = (
    "Intervals and tests are of the runs that were handed in, and cover the choice of test items alone. "
    "A lead is real if a paired test at 5% puts every other team behind. "
    "A range holds the ranks that such tests leave open, corrected for its team's many comparisons."
)
BOLD_NOTE = "Bold is the best, or tied with it: its range includes 1."
STRICT_NOTE = "Only official scores are ranked, and these are provisional."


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
            *(number(row.metrics.get(name)) for name in ranking.about.reported),
            state(row),
        ]
        for row in shown
    ]
    rest = len(ranking.rows) - len(rows)
    header = [
        "rank",
        "range",
        "team",
        "affiliation",
        "run",
        "score",
        "95% CI",
        *(about.measure for about in ranking.about.reported.values()),
        "status",
    ]
    title = f"{ranking.title} ({ranking.about.caption})"
    notes = [f"And {rest:,} more."] if rest else []
    notes += [ranking.about.description] if ranking.about.members else []
    return without_empty_columns(
        Block(title, header, "rrlllll" + "r" * len(ranking.about.reported) + "l", rows, notes)
    )


def reported(ranking: Ranking) -> Block:
    """Return each row's score with those of the task's `report`."""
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


def _remarks(board: Leaderboard) -> list[Block]:
    failed = [
        [board.teams[team].name, board.teams[team].affiliation or "", board.teams[team].track or "", reason]
        for team, reason in findings.failures(board).items()
    ]
    held_back = [[row.title, reason] for row, reason in findings.held_back(board)]
    blocks = [
        Block("Not ranked", ["team", "reason"], "ll", held_back, [STRICT_NOTE]),
        without_empty_columns(
            Block("Teams with errors", ["team", "affiliation", "track", "reason"], "llll", failed)
        ),
        Block("Unclear files", ["of", "question"], "ll", list(map(list, findings.doubts(board)))),
        Block("Not graded", ["entry", "reason"], "ll", list(map(list, findings.not_graded(board)))),
    ]
    return [block for block in blocks if block.rows]


def of_board(board: Leaderboard, most: int | None = None) -> list[Block]:
    leads = [f"{lead.ranking.title}: {f'{lead.who} {lead.words}'.strip()}" for lead in findings.leads(board)]
    blocks = [Block(f"Leaderboard of {board.suite}", notes=leads)]
    tables = whole(board)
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


_NOWHERE = Placing(None, None, "not listed")


def _step(before: str, now: str) -> str:
    return now if before == now else f"{before} to {now}"


def _row(move: Move, board: Leaderboard) -> list[str]:
    """Scores have as many digits as it takes to see that they differ."""
    before = move.before or _NOWHERE
    now = move.now or _NOWHERE
    gap = abs((now.score or 0) - (before.score or 0))
    digits = next(digits for digits in count(3) if not 1e-12 < gap < 10**-digits)
    name = board.teams[move.team].name if move.team in board.teams else move.team
    return [
        move.name,
        name
        + ("" if move.run is None else f", run {move.run}")
        + ("" if move.step is None else f", step {move.step}"),
        _step(*(number(side.score, digits=digits) for side in (before, now))),
        _step(*(str(side.rank or ABSENT) for side in (before, now))),
        "" if before.status == now.status else _step(before.status, now.status),
    ]


def of_moves(board: Leaderboard) -> list[Block]:
    if board.since is None:
        return []
    rows = [_row(move, board) for move in board.since.moves]
    notes = ["The gold or its rules have changed." if board.since.gold_changed else "The gold is the same."]
    notes += [] if rows else ["No score or rank has moved."]
    header = ["table", "team", "score", "rank", "status"]
    return [without_empty_columns(Block("Since the earlier leaderboard", header, "lllll", rows, notes))]

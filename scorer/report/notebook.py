"""Results as a notebook draws them, and as Python prints them."""

from __future__ import annotations

from scorer.report import (
    board_blocks,
    comparison_blocks,
    curves,
    error_blocks,
    html,
    messages,
    paper_blocks,
    quick,
    score_blocks,
    terminal,
)
from scorer.report.blocks import Block
from scorer.scoring.results.base import Outcome
from scorer.scoring.results.differences import Comparison
from scorer.scoring.results.scores import Result, Validation
from scorer.scoring.results.standings import Leaderboard, ResultsTable
from scorer.scoring.results.wrong_items import ErrorList

_WIDTH = 100
_ROWS = 20  # of a table that can be of any length


def _blocks(result: Outcome) -> list[Block]:
    match result:
        case Result():
            return score_blocks.of_result(result) if result.has_a_suite else quick.of_result(result)
        case Validation():
            return score_blocks.of_validation(result)
        case Comparison():
            return comparison_blocks.of_comparison(result, details=True)
        case ResultsTable():
            return paper_blocks.of_table(result)
        case Leaderboard():
            return board_blocks.of_board(result, _ROWS) + board_blocks.of_moves(result)
        case ErrorList():
            return error_blocks.of_errors(result, _ROWS)
    return []


def printed(result: Outcome) -> str:
    blocks = _blocks(result)
    errors = [problem for problem in result.problems if problem.severity == "error"]
    others = messages.besides(result.problems, blocks, is_brief=True)
    parts = (
        terminal.of(result, blocks, _WIDTH, colour=False),
        messages.as_text([*errors, *others], _WIDTH, is_brief=True),
    )
    return "".join(parts).rstrip("\n")


def drawn(result: Outcome) -> str:

    shown = messages.folded(problem for problem in result.problems if problem.severity != "note")
    rows = [[one.severity, one.code, one.place, " ".join([one.text, *one.lines])] for one in shown]
    problems = [Block("", ["severity", "code", "place", "problem"], "llll", rows[:_ROWS])] if rows else []
    figure = curves.drawn(result, "svg") if isinstance(result, ResultsTable) else None
    return html.fragment([*_blocks(result), *problems, Block(notes=[result.signature])], figure)

"""Results as a notebook draws them."""

from __future__ import annotations

from scorer.report import (
    board_blocks,
    comparison_blocks,
    curves,
    error_blocks,
    html,
    messages,
    paper_blocks,
    score_blocks,
)
from scorer.report.blocks import Block
from scorer.scoring.results.base import Outcome
from scorer.scoring.results.differences import Comparison
from scorer.scoring.results.scores import Result, Validation
from scorer.scoring.results.standings import Leaderboard, ResultsTable
from scorer.scoring.results.wrong_items import ErrorList

_ROWS = 20  # of a table that can be of any length


def _blocks(result: Outcome) -> list[Block]:
    match result:
        case Result():
            return score_blocks.of_result(result)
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


def drawn(result: Outcome) -> str:
    shown = messages.merged(problem for problem in result.problems if problem.severity != "note")
    rows = [[one.severity, one.code, one.place, one.text] for one in shown]
    problems = [Block("", ["severity", "code", "place", "problem"], "llll", rows[:_ROWS])] if rows else []
    figure = curves.drawn(result, "svg") if isinstance(result, ResultsTable) else None
    return html.fragment([*_blocks(result), *problems, Block(notes=[result.signature])], figure)

"""Results as HTML for a notebook, and as text for `print`."""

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
_MAX_ROWS = 20  # for leaderboards and lists of errors or problems, which can be of any length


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
            return board_blocks.of_board(result, _MAX_ROWS) + board_blocks.of_moves(result)
        case ErrorList():
            return error_blocks.of_errors(result, _MAX_ROWS)
    return []


def printed(result: Outcome) -> str:
    blocks = _blocks(result)
    errors = [problem for problem in result.problems if problem.severity == "error"]
    others = messages.besides(result.problems, blocks, is_brief=True)
    text = terminal.of(result, blocks, _WIDTH, colour=False)
    text += messages.as_text([*errors, *others], _WIDTH, is_brief=True)
    return text.rstrip("\n")


def drawn(result: Outcome) -> str:
    shown = messages.summarized(problem for problem in result.problems if problem.severity != "note")
    rows = [
        [message.severity, message.code, message.place, " ".join([message.text, *message.lines])]
        for message in shown
    ]
    problems = [Block("", ["severity", "code", "place", "problem"], "llll", rows[:_MAX_ROWS])] if rows else []
    figure = curves.drawn(result, "svg") if isinstance(result, ResultsTable) else None
    return html.fragment([*_blocks(result), *problems, Block(notes=[result.signature])], figure)

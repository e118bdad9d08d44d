"""Self-contained pages, with no script and nothing to fetch."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from scorer.kinds.breakdown import SMALLEST_SHOWN
from scorer.problems import printable
from scorer.report import blocks, board_blocks, comparison_blocks, messages, plots, score_blocks
from scorer.scoring.results.differences import Comparison
from scorer.scoring.results.scores import Result
from scorer.scoring.results.standings import Leaderboard
from scorer.scoring.stats.inference import ALPHA


def _finalize(value: Any) -> Any:
    return printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals |= {
        "text": blocks,
        "scores": score_blocks,
        "boards": board_blocks,
        "axis": plots.axis,
        "merged": messages.merged,
        "ALPHA": ALPHA,
        "SMALLEST_SHOWN": SMALLEST_SHOWN,
    }
    return environment


def submission_page(result: Result, back: str | None = None) -> str:
    """`back` is a link to the leaderboard."""
    return _environment().get_template("submission.html").render(result=result, back=back)


def comparison_page(result: Comparison, details: bool) -> str:
    tables = comparison_blocks.of_comparison(result, details)
    return _environment().get_template("comparison.html").render(result=result, tables=tables)


def board_page(result: Leaderboard) -> str:
    return _environment().get_template("leaderboard.html").render(result=result)

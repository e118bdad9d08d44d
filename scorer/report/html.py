"""Self-contained HTML pages. Only the leaderboard's index has a script, and it also works without it."""

from __future__ import annotations

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from scorer.base.problems import counted, printable
from scorer.explain.breakdown import SMALLEST_SHOWN
from scorer.report import (
    blocks,
    board_blocks,
    breakdown_blocks,
    comparison_blocks,
    findings,
    messages,
    methods,
    overview,
    paper_blocks,
    plots,
    rankings,
    score_blocks,
)
from scorer.scoring.results.differences import Comparison
from scorer.scoring.results.scores import Result
from scorer.scoring.results.standings import Leaderboard, ResultsTable, Standing, Team

_TEMPLATES = Path(__file__).with_name("templates")
_PRINT_WIDTH = 95  # characters of a table's row that A4 has room for
_STANDING = "<!--standing-->"  # a placeholder in submission.html, which escaped user text cannot contain


def _finalize(value: Any) -> Any:
    return printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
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
        "breakdowns": breakdown_blocks,
        "comparisons": comparison_blocks,
        "base64": lambda data: b64encode(data).decode(),
        "findings": findings,
        "rankings": rankings,
        "plots": plots,
        "counted": counted,
        "methods": methods.paragraph,
        "zip": zip,
        "SMALLEST_SHOWN": SMALLEST_SHOWN,
    }
    return environment


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def submission_page(result: Result, back: str | None = None) -> str:
    """Return the page. `back` is a link to the leaderboard, and adds the placeholder for `with_standing`."""
    return _render("submission.html", result=result, back=back)


def with_standing(
    page: str, board: Leaderboard, profile: Standing | Team, places: list[overview.Place]
) -> str:
    return page.replace(_STANDING, _render("standing.html", board=board, profile=profile, places=places), 1)


def comparison_page(result: Comparison) -> str:
    return _render("comparison.html", result=result)


def board_page(result: Leaderboard) -> str:
    """Return the index. Its content security policy allows only its own script, identified by a digest."""
    script = (_TEMPLATES / "overview.js").read_text(encoding="utf-8")
    digest = b64encode(sha256(script.encode()).digest()).decode()
    return _render("leaderboard.html", result=result, grid=overview.of(result), script=script, digest=digest)


def fragment(tables: list[blocks.Block], svg: bytes | None) -> str:
    return _render("notebook.html", blocks=tables, figure=svg)


def table_page(result: ResultsTable, svg: bytes | None) -> str:
    """Return the page of a paper's table. It is shown in one piece, and printed in pieces that fit A4."""
    on_screen = paper_blocks.of_table(result)
    on_paper = paper_blocks.of_table(result, _PRINT_WIDTH)
    return _render("table.html", on_screen=on_screen, on_paper=on_paper, figure=svg, result=result)

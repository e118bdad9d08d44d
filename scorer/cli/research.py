"""The commands for a paper's table and for error analysis."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scorer.base.problems import ScorerError
from scorer.cli import display, flags
from scorer.cli.flags import PATH

if TYPE_CHECKING:
    from scorer.scoring.results.standings import ResultsTable


def _write_pages(result: ResultsTable, given: dict[str, Any]) -> None:
    for form, content in _draw_pages(result, given).items():
        if given[form] and content:
            display.save(given[form], f"--{form}", content)


def _draw_pages(result: ResultsTable, given: dict[str, Any]) -> dict[str, str | bytes | None]:
    from scorer.report import curves, html

    if (given["svg"] or given["pdf"]) and not curves.exist(result):
        raise ScorerError("There are no curves to draw. Give a --pattern that has {step}.")
    svg = curves.drawn(result, "svg") if given["svg"] or given["html"] else None
    return {
        "svg": svg,
        "pdf": curves.drawn(result, "pdf") if given["pdf"] else None,
        "html": html.table_page(result, svg) if given["html"] else None,
    }


@click.command(short_help="Print systems by tasks, as a paper does.")
@click.argument("systems", metavar="DIR", type=PATH)
@flags.options(*flags.BY_ANY_METRIC)
@click.option("--digits", type=int, metavar="N", help="Decimal places. [default: 3, or 1 with --percent]")
@click.option("--percent", is_flag=True, help="Write 0.925 as 92.5.")
@click.option("--no-published", is_flag=True, help="Leave out the rows of published scores.")
@click.option(
    "--teams", "roster", type=PATH, metavar="FILE", help="A file with the systems' names, in order."
)
@flags.options("html")
@click.option("--svg", type=PATH, metavar="FILE", help="Write the curves as SVG.")
@click.option("--pdf", type=PATH, metavar="FILE", help="Write the curves as PDF.")
@flags.options(*flags.COMPUTING, "jobs")
def table(systems: Path, **given: Any) -> None:
    """Score each folder or archive in DIR as one system, and print one table.

    With {step} in --pattern, each step has its row, and --html, --svg and --pdf draw curves.
    With {setting} and {split}, each system's setting is chosen on the dev set.

    \b
    Examples:
      score-submission table runs/ --format latex --digits 4
      score-submission table runs/ --html curves.html \\
        --pattern '{system}/{task}/seed{run}/checkpoint-{step}/predictions.txt'
    """
    from scorer.api import operations
    from scorer.cli.shell import advised
    from scorer.report import paper_blocks
    from scorer.scoring.results.standings import Look

    look = Look(given["digits"], given["percent"], not given["no_published"])
    result = advised(partial(operations.table, systems, look), given)
    _write_pages(result, given)
    width = display.width() if given["form"] == "table" else None
    display.result(
        result, paper_blocks.of_table(result, width, in_plain_text=width is not None), given["form"]
    )
    sys.exit(0 if result.ok else 1)


@click.command(short_help="List every wrong item, with its gold.")
@click.argument("preds", nargs=-1, required=True, type=PATH)
@flags.options(*flags.READING)
@click.option("--label", metavar="LABEL", help="Only items with this gold or predicted label or entity type.")
def errors(preds: tuple[Path, ...], **given: Any) -> None:
    """List the items that any run of PREDS gets wrong. The list shows gold: do not publish it.

    With two submissions, it shows which items the first fixes and breaks. With many, it starts with the items
    on which most runs agree against the gold, since the gold may be wrong there.

    \b
    Examples:
      score-submission errors preds/ --task hr500k --label misc
      score-submission errors large/ base/
      score-submission errors teams/* --format csv
    """
    from scorer.api import operations
    from scorer.cli.shell import advised
    from scorer.report import error_blocks

    result = advised(partial(operations.errors, list(preds)), given)
    needs_blocks = given["form"] not in ("json", "csv")
    display.result(result, error_blocks.of_errors(result) if needs_blocks else [], given["form"])
    sys.exit(0 if result.ok else 1)


COMMANDS = (table, errors)

"""The commands that read predictions."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from scorer.base.problems import counted, has_errors
from scorer.cli import display, flags
from scorer.cli.flags import PATH

if TYPE_CHECKING:
    from scorer.report.blocks import Block
    from scorer.scoring.results.base import Tabular

_LEADERS_SHOWN = 10


def _finish(result: Tabular, blocks: list[Block], given: dict[str, Any]) -> NoReturn:
    display.result(result, blocks, given["form"], is_brief=given.get("details") is False)
    if not result.ok and not has_errors(result.problems) and given["form"] != "json":
        display.say("error: --strict does not accept a provisional score.", sys.stderr)
    sys.exit(0 if result.ok else 1)


def _score(preds: Path, given: dict[str, Any]) -> NoReturn:
    from scorer.api import operations
    from scorer.cli.shell import advised
    from scorer.report import quick, score_blocks

    result = advised(partial(operations.score, preds), given)
    if given["html"]:
        from scorer.report import html

        display.save(given["html"], "--html", html.submission_page(result))
    for form in ("svg", "pdf"):
        if given.get(form) and any(task.score is not None for task in result.tasks.values()):
            from scorer.report import confusion

            display.save(given[form], f"--{form}", confusion.drawn(result, form))
    shown = result if given["details"] or given.get("slice_by") else result.without_details()
    only_slices = not given["details"]
    for_a_paper = given["form"] == "latex"
    if result.has_a_suite or for_a_paper:
        _finish(shown, score_blocks.of_result(shown, only_slices, for_a_paper), given)
    _finish(shown, quick.of_result(shown, only_slices), given)


@click.command(short_help="Validate and score predictions (the default command).")
@click.argument("preds", type=PATH)
@flags.options(*flags.READING, "subset", "details", "slice_by", "html")
@click.option(
    "--svg", type=PATH, metavar="FILE", help="Draw the confusion matrix, or predicted against gold numbers."
)
@click.option("--pdf", type=PATH, metavar="FILE", help="Draw the same figure as PDF.")
@flags.options(*flags.COMPUTING)
def score(preds: Path, **given: Any) -> None:
    """Validate and score PREDS: a folder, a .zip or .tar.gz, or one file.

    \b
    Examples:
      score-submission preds/
      score-submission preds.zip --details --html report.html
      score-submission predictions.txt --task hr500k
      score-submission out.conll --gold test.conll
      score-submission gold_and_predictions.csv
    """
    _score(preds, given)


@click.command(short_help="Check predictions without scoring them.")
@click.argument("preds", type=PATH)
@flags.options(*flags.READING, "subset")
def validate(preds: Path, **given: Any) -> None:
    """Run every check of PREDS that needs no gold labels. The gold may be a blind pack.

    \b
    Example:
      score-submission validate preds/ --gold pack/
    """
    from scorer.api import operations
    from scorer.cli.shell import advised
    from scorer.report import score_blocks

    result = advised(partial(operations.validate, preds), given)
    _finish(result, score_blocks.of_validation(result), given)


@click.command(short_help="Say which differences between two systems are significant.")
@click.argument("a", type=PATH)
@click.argument("b", type=PATH)
@flags.options(*flags.BY_ANY_METRIC)
@click.option(
    "--margin", type=float, metavar="D", help="Also test whether the difference is within ±D, such as 0.01."
)
@click.option("--details", is_flag=True, help="Add the labels that account for each difference.")
@flags.options("slice_by", "html", *flags.COMPUTING)
def compare(a: Path, b: Path, **given: Any) -> None:
    """The difference A - B for each task and group, with its interval and p-value.

    \b
    Examples:
      score-submission compare large/ base/ --details
      score-submission compare large/ base/ --margin 0.01 --slice-by length
    """
    from scorer.api import operations
    from scorer.cli.shell import advised
    from scorer.report import comparison_blocks

    result = advised(partial(operations.compare, a, b), given)
    if given["html"]:
        from scorer.report import html

        display.save(given["html"], "--html", html.comparison_page(result))
    _finish(result, comparison_blocks.of_comparison(result, given["details"]), given)


@click.command(short_help="Grade and rank all teams.")
@click.argument("teams", metavar="DIR", type=PATH)
@click.option("--out", type=PATH, required=True, metavar="OUT", help="The folder for the tables and pages.")
@flags.options(*flags.READING)
@click.option(
    "--teams",
    "roster",
    type=PATH,
    metavar="FILE",
    help="Names, affiliations, tracks, baselines and withdrawals.",
)
@click.option(
    "--details", "every_row", is_flag=True, help=f"Print all teams, not the first {_LEADERS_SHOWN}."
)
@click.option(
    "--all-runs", is_flag=True, help="If only the primary or best run counts, show the others, unranked."
)
@click.option(
    "--since", type=PATH, metavar="OLD.json", help="Also list the changes since this leaderboard.json."
)
@flags.options(*flags.COMPUTING, "jobs")
def leaderboard(teams: Path, every_row: bool, **given: Any) -> None:
    """Grade each folder or archive in DIR as one team.

    Writes index.html, a page for each team, and leaderboard.json, .csv, .md and .tex. A team with errors is
    listed with its reason; the exit status is 1 only if no team has a score.

    \b
    Example:
      score-submission leaderboard teams/ --out site/ --strict
    """
    from scorer.api import operations
    from scorer.cli.shell import advised
    from scorer.report import board_blocks, paper_blocks

    with display.progress() as update:

        def show_progress(done: int, total: int) -> None:
            update(f"Grading {counted(total, 'team')}", done, total)

        given |= {"progress": show_progress, "by_an_organizer": True}
        board = advised(partial(operations.leaderboard, teams), given)
    most_rows = _LEADERS_SHOWN if given["form"] == "table" and not every_row else None
    blocks = (
        paper_blocks.of_board(board) if given["form"] == "latex" else board_blocks.of_board(board, most_rows)
    )
    display.result(board, blocks + board_blocks.of_moves(board), given["form"])
    if given["form"] == "csv":
        display.aside(board_blocks.of_moves(board))
    display.say(f"Wrote {given['out'] / 'index.html'}.", sys.stderr)
    sys.exit(0 if board.ok else 1)


@click.command(short_help="Score the example that is built in.")
@flags.options("format", "details", "html", *flags.COMPUTING)
def demo(**given: Any) -> None:
    """Score simulated predictions against a small, model-labelled suite.

    \b
    Example:
      score-submission demo --html report.html
    """
    package = Path(__file__).parent.parent
    gold = package / "demo_gold"
    teams = package / "demo_teams"
    if not gold.is_dir():  # in a checkout they are beside the package
        gold = package.parent / "gold" / "demo"
        teams = package.parent / "examples" / "teams"
    _score(teams / "large", given | {"gold": gold})


COMMANDS = (score, validate, compare, leaderboard, demo)

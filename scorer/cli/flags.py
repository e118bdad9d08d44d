"""The options that commands share, and the records that they become."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from scorer.base.options import RESAMPLES

if TYPE_CHECKING:
    from scorer.suites.source import GoldSource

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)


def _flag(name: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, is_flag=True, help=text)


def _once(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(set(values)) > 1:
        raise click.BadParameter("Give one task, or leave the option out for all of them.")
    return values[0] if values else None


gold = click.option(
    "--gold",
    type=PATH,
    help="A suite folder, a folder of suites or one gold file. [default: $SCORER_GOLD, or ./gold]",
)
suite = click.option("--suite", metavar="NAME", help="The suite, where --gold holds several.")
output_format = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "markdown", "csv", "latex"]),
    default="table",
    help="What to print. [default: table]",
)
details = _flag("--details", "Add each run, label and slice, and examples of errors, which show gold labels.")
slice_by = click.option(
    "--slice-by", metavar="COLUMN", help="Also score by this column of the gold, by `length` or by `unseen`."
)
html = click.option("--html", type=PATH, metavar="FILE", help="Also write a self-contained report.")

gold_column = click.option(
    "--gold-column", metavar="COLUMN", help="The gold's column of labels: a name, or a number from 1."
)
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="A key of a task, such as run_layout.header=false.",
)
kind = click.option(
    "--kind",
    metavar="KIND",
    help="Of a lone gold file: tagging, classification, regression, multilabel, spans, conllu or text.",
)

allow_code = _flag("--allow-code", "Run the Python metrics in the suite's folder.")
jobs = click.option(
    "--jobs", "workers", type=int, metavar="N", help="Worker processes. [default: by cores and teams]"
)
_metric = click.option(
    "--metric",
    metavar="NAME",
    help='For one gold file: the official metric, such as micro_f1(without=["O"]).',
)
_any_metric = click.option(
    "--metric",
    "metrics",
    multiple=True,
    metavar="NAME",
    help="Score by this, in each task whose kind has it.",
)

_READING = [
    gold,
    suite,
    click.option(
        "--task",
        metavar="NAME",
        multiple=True,
        callback=_once,
        help="Only this task; also the task of files that name none.",
    ),
    kind,
    _metric,
    click.option("--positive", metavar="LABEL", help="For one gold file: the label of the binary metrics."),
    click.option("--report", metavar="METRIC", multiple=True, help="A further metric to show."),
    allow_code,
    click.option(
        "--split",
        type=click.Choice(["test", "dev"]),
        default="test",
        help="The part to score. [default: test]",
    ),
    click.option("--column", metavar="COLUMN", help="The column of predictions: a name, or a number from 1."),
    gold_column,
    settings,
    click.option(
        "--pattern",
        metavar="PATH",
        multiple=True,
        help="Which files are runs, such as '{task}/seed{run}/pred.txt'. May be repeated.",
    ),
    output_format,
    _flag("--strict", "Do not accept a provisional score."),
    _flag("--lenient", "Count missing and unknown labels as wrong; the task is then provisional."),
]
_COMPUTING = [
    _flag("--verify", "Compute each score again with scikit-learn, seqeval and SciPy."),
    click.option(
        "--resamples", default=RESAMPLES, metavar="N", help=f"0 for no intervals. [default: {RESAMPLES}]"
    ),
    click.option("--random-seed", default=0, metavar="N", help="Of the resamples. [default: 0]"),
]


def reading(command: Command) -> Command:
    for option in reversed(_READING):
        command = option(command)
    return command


def reading_by_any_metric(command: Command) -> Command:
    for option in reversed(_READING):
        command = (_any_metric if option is _metric else option)(command)
    return command


def computing(command: Command) -> Command:
    for option in reversed(_COMPUTING):
        command = option(command)
    return command


def source_of(given: dict[str, Any]) -> GoldSource:
    from scorer.suites.source import GoldSource

    return GoldSource.of(given)

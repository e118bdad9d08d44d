"""The options that commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from scorer.base.options import FLAGS, Flag, Reading, Scoring

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)


def _option(keyword: str, flag: Flag) -> Callable[[Command], Command]:
    name = f"--{keyword.replace('_', '-')}"
    if not flag.placeholder:
        return click.option(name, is_flag=True, help=flag.help)
    return click.option(
        name,
        type=click.Choice(flag.placeholder.split("|")) if "|" in flag.placeholder else None,
        metavar=flag.placeholder,
        multiple=flag.repeats,
        default=flag.default,
        help=flag.help + ("" if flag.default is None else f" [default: {flag.default}]"),
    )


_OPTIONS: dict[str, Callable[[Any], Any]] = {
    keyword: _option(keyword, flag) for keyword, flag in FLAGS.items()
}
_OPTIONS |= {
    "gold": click.option(
        "--gold",
        type=PATH,
        help="A suite folder, a folder of suites or one gold file. [default: $SCORER_GOLD, or ./gold]",
    ),
    "keys": click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="A key of a task, such as run_layout.header=false.",
    ),
    "metrics": _option(
        "metric", Flag("NAME", "Score by this metric, in each task whose kind offers it.", repeats=True)
    ),
    "format": click.option(
        "--format",
        "form",
        type=click.Choice(["table", "json", "markdown", "csv", "latex"]),
        default="table",
        help="What to print. [default: table]",
    ),
    "details": _option(
        "details", Flag("", "Add each run, label and slice, and examples of errors, which show gold labels.")
    ),
    "subset": _option(
        "subset", Flag("", "Score only the items that the run has. The score is then provisional.")
    ),
    "slice_by": _option(
        "slice_by", Flag("COLUMN", "Also score by this column of the gold, by `length` or by `unseen`.")
    ),
    "html": click.option("--html", type=PATH, metavar="FILE", help="Also write a self-contained report."),
    "jobs": click.option(
        "--jobs",
        type=int,
        metavar="N",
        help="Worker processes. [default: from the number of cores and teams]",
    ),
    "allow_leaks": _option("allow_leaks", Flag("", "Continue even if the pack leaks test labels.")),
    "out": click.option("--out", type=PATH, required=True, metavar="DIR", help="The folder to write."),
}
READING = ("gold", *Reading.__annotations__, "format")
BY_ANY_METRIC = tuple("metrics" if name == "metric" else name for name in READING)
COMPUTING = tuple(name for name in Scoring.__annotations__ if name not in READING)


def options(*names: str) -> Callable[[Command], Command]:
    """Return a decorator that gives a command these options."""

    def decorated(command: Command) -> Command:
        for name in reversed(names):
            command = _OPTIONS[name](command)
        return command

    return decorated

"""Printing: results to standard output, and problems and progress to standard error."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import click

from scorer.base.output import new_file, write_text
from scorer.base.problems import Problem, ScorerError, printable

if TYPE_CHECKING:
    from scorer.report.blocks import Block
    from scorer.scoring.results.base import Tabular

_WIDTH = 80


def _width_and_colour(stream: TextIO) -> tuple[int, bool]:
    """Return the width, and whether to use colour."""
    if not stream.isatty():
        return _WIDTH, False
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return max(shutil.get_terminal_size().columns, _WIDTH), colour


def width() -> int:
    return _width_and_colour(sys.stdout)[0]


def save(path: Path, option: str, content: str | bytes) -> None:
    """Write the file. An existing file is replaced only if its extension fits the option."""
    kind = option.removeprefix("--")
    if path.exists() and path.suffix.lower() not in (f".{kind}", f".{kind[:3]}"):
        raise ScorerError(f"{path} exists and does not end in .{kind}. Give {option} another name.")
    with new_file(path) as staged:
        if isinstance(content, str):
            write_text(staged, content)
        else:
            staged.write_bytes(content)


def _print(text: str, stream: TextIO) -> None:
    click.echo(text, nl=False, err=stream is sys.stderr)


def say(text: str, stream: TextIO | None = None) -> None:
    _print(printable(text) + "\n", stream or sys.stdout)


def problems(shown: Iterable[Problem], is_brief: bool = False) -> None:
    from scorer.report import messages

    _print(messages.as_text(shown, *_width_and_colour(sys.stderr), is_brief), sys.stderr)


def aside(blocks: list[Block]) -> None:
    """Print the tables that have no place in the format that was asked for."""
    from scorer.report import terminal

    _print(terminal.tables(blocks, "", *_width_and_colour(sys.stderr)), sys.stderr)


def result(table: Tabular, blocks: list[Block], form: str, is_brief: bool = False) -> None:
    """Print the errors, then the result, and then the warnings and notes.

    With `is_brief`, routine warnings and notes are folded into a line for each code.
    """
    from scorer.report import markup, messages

    if form != "json":
        problems(problem for problem in table.problems if problem.severity == "error")
    if form == "table":
        from scorer.report import terminal

        _print(terminal.of(table, blocks, *_width_and_colour(sys.stdout)), sys.stdout)
    elif form == "json":
        click.echo(markup.as_json(table).encode(), nl=False)
    elif form == "csv":
        click.echo(markup.as_csv(table).encode(), nl=False)
    elif form == "markdown":
        click.echo(markup.markdown(blocks, table.signature).encode(), nl=False)
    else:
        from scorer.report import latex, methods

        click.echo(latex.document(blocks, methods.paragraph(table), table.signature).encode(), nl=False)
    if form != "json":
        others = messages.besides(table.problems, blocks if form == "table" else [], is_brief)
        problems(others, is_brief)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function of a step's title, amount done and total. Without a terminal, it prints the title."""
    if not sys.stderr.isatty():
        begun = set()

        def line(title: str, _done: int, _total: int) -> None:
            if title not in begun:
                begun.add(title)
                say(title, sys.stderr)

        yield line
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True, color_system="standard" if _width_and_colour(sys.stderr)[1] else None),
        transient=True,
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda title, done, total: bar.update(task, description=title, completed=done, total=total)

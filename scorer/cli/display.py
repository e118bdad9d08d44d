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


def _look(stream: TextIO) -> tuple[int, bool]:
    """Return the width, and whether to use colour."""
    if not stream.isatty():
        return _WIDTH, False
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return max(shutil.get_terminal_size().columns, _WIDTH), colour


def width() -> int:
    return _look(sys.stdout)[0]


def save(path: Path, option: str, content: str | bytes) -> None:
    """Write the file. It replaces only a file of its own kind."""
    kind = option.removeprefix("--")
    if path.exists() and path.suffix.lower() not in (f".{kind}", f".{kind[:3]}"):
        raise ScorerError(f"{path} exists and is no {kind.upper()} file. Give {option} another name.")
    with new_file(path) as staged:
        if isinstance(content, str):
            write_text(staged, content)
        else:
            staged.write_bytes(content)


def _print(text: str, stream: TextIO) -> None:
    click.echo(text, nl=False, err=stream is sys.stderr)


def say(text: str, stream: TextIO | None = None) -> None:
    _print(printable(text) + "\n", stream or sys.stdout)


def problems(shown: Iterable[Problem]) -> None:
    from scorer.report import messages

    _print(messages.as_text(shown, *_look(sys.stderr)), sys.stderr)


def aside(blocks: list[Block]) -> None:
    """Print the tables that have no place in the format that was asked for."""
    from scorer.report import terminal

    _print(terminal.tables(blocks, "", *_look(sys.stderr)), sys.stderr)


def result(table: Tabular, blocks: list[Block], form: str, is_brief: bool = False) -> None:
    """Print the errors, then the result, and then the warnings and notes.

    Brief ones fold routine findings.
    """
    from scorer.report import markup, messages

    if form != "json":
        problems(problem for problem in table.problems if problem.severity == "error")
    if form == "table":
        from scorer.report import terminal

        _print(terminal.of(table, blocks, *_look(sys.stdout)), sys.stdout)
    elif form in ("json", "csv"):
        click.echo((markup.as_json if form == "json" else markup.as_csv)(table).encode(), nl=False)
    elif form == "markdown":
        click.echo(markup.markdown(blocks, table.signature).encode(), nl=False)
    else:
        from scorer.report import latex, methods

        click.echo(latex.document(blocks, methods.paragraph(table), table.signature).encode(), nl=False)
    if form != "json":
        others = messages.besides(table.problems, blocks if form == "table" else [], is_brief)
        _print(messages.as_text(others, *_look(sys.stderr), is_brief), sys.stderr)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function that takes a step's title and how far it is. A log gets a line for each step."""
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
        console=Console(stderr=True, color_system="standard" if _look(sys.stderr)[1] else None),
        transient=True,
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda title, done, total: bar.update(task, description=title, completed=done, total=total)

"""Tables for a terminal."""

from __future__ import annotations

import re
from collections.abc import Sequence
from io import StringIO

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from scorer.base.problems import printable
from scorer.report.blocks import Block

_STYLES = {"official": "green", "provisional": "yellow", "incomplete": "yellow", "invalid": "red"}
_NARROWEST_TEXT, _LONGEST_WORD = 8, 20
_FIGURES = re.compile(r"[\d.e+±–†*~ -]+(to [\d.e+-]+)?")


def _narrowest(cells: Sequence[str]) -> int:
    pieces = (piece for cell in cells for piece in ([cell] if _FIGURES.fullmatch(cell) else cell.split()))
    return max(_NARROWEST_TEXT, min(max(map(cell_len, pieces), default=0), _LONGEST_WORD))


def _table(block: Block, width: int) -> Table:
    """Fit the table: headers wrap, then gaps shrink, then texts wrap. No figure or name is cut."""
    rows = [[printable(cell) for cell in row] for row in block.rows]
    cells = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    widths = [max(n, cell_len(title)) for n, title in zip(cells, block.titles, strict=True)]
    gap = 2

    def excess() -> int:
        return sum(widths) + gap * (len(widths) - 1) - width

    if excess() > 0:
        widths = [max(n, *map(cell_len, title.split())) for n, title in zip(cells, block.titles, strict=True)]
    if 0 < excess() < len(widths):
        gap = 1
    least = [_narrowest(column) for column in zip(block.titles, *rows, strict=True)]
    while excess() > 0 and (loose := [at for at, size in enumerate(widths) if size > least[at]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    table = Table(
        box=None, padding=(0, gap, 0, 0), pad_edge=False, width=width + excess() if excess() > 0 else None
    )
    for title, side, size in zip(block.titles, block.align, widths, strict=True):
        table.add_column(
            Text(printable(title)), justify="left" if side == "l" else "right", width=size, overflow="fold"
        )
    for at, row in enumerate(rows):
        if at and at == block.rule_before:
            table.add_row()
        styles = (
            _STYLES.get(cell, "") if title == "status" else ""
            for title, cell in zip(block.titles, row, strict=True)
        )
        table.add_row(*map(Text, row, styles))
    return table


def tables(blocks: list[Block], footer: str, width: int, colour: bool) -> str:
    out = StringIO()
    console = Console(
        file=out, width=width, force_terminal=colour, color_system="standard" if colour else None, emoji=False
    )
    for at, block in enumerate(blocks):
        parts: list[Text | Table] = [Text(printable(block.title), "bold")] if block.title else []
        parts += [_table(block, width)] if block.rows else []
        notes = [Text(printable(note), "dim") for note in block.notes]
        if at and (parts or notes):
            parts.insert(0, Text())
        if block.rows and notes:
            parts.append(Text())
        for part in [*parts, *notes]:
            console.print(part, overflow="fold", crop=False)
    if footer:
        console.print(Text(footer, "dim"), overflow="fold")
    return "".join(line.rstrip(" ") + "\n" for line in out.getvalue().splitlines())

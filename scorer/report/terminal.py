"""Tables for a terminal, in plain text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from textwrap import wrap

from scorer.base.problems import printable
from scorer.report.blocks import Block
from scorer.scoring.results.base import Outcome

_BOLD, _DIM = "1", "2"
_STYLES = {"official": "32", "valid": "32", "provisional": "33", "incomplete": "33", "invalid": "31"}
_NARROWEST_TEXT = 8
_LONGEST_WORD = 20
_TITLE_LINES = 3
_FIGURES = re.compile(r"[\d.e+±–†*~ -]+(to [\d.e+-]+)?")
_NARROW_LETTERS = re.compile("[ -~\u00a1-\u02ff\u0370-\u0482\u2010-\u2027]*")


def _width(text: str) -> int:
    """Return the cells of a terminal that the text fills. A Chinese character takes two."""
    if _NARROW_LETTERS.fullmatch(text):
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _wrapped(text: str, width: int) -> list[str]:
    if _width(text) <= width:
        return [text]
    letters = max(1, width * len(text) // _width(text))
    return wrap(text, letters, break_on_hyphens=False)


def _narrowest(cells: Sequence[str]) -> int:
    pieces = (piece for cell in cells for piece in ([cell] if _FIGURES.fullmatch(cell) else cell.split()))
    return max(_NARROWEST_TEXT, min(max(map(_width, pieces), default=0), _LONGEST_WORD))


def _narrowest_title(title: str) -> int:
    """Return the width of the longest word, or more where the title would take too many lines."""
    return max([_width(title) // _TITLE_LINES, *map(_width, title.split())])


def _fitted(titles: list[str], rows: list[list[str]], width: int) -> tuple[list[int], int]:
    """Return the columns' widths and their gap. Headers wrap, then gaps shrink, and then texts wrap."""
    cells = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    widths = [max(size, _width(title)) for size, title in zip(cells, titles, strict=True)]
    gap = 2

    def excess() -> int:
        return sum(widths) + gap * (len(widths) - 1) - width

    if excess() > 0:
        widths = [max(size, _narrowest_title(title)) for size, title in zip(cells, titles, strict=True)]
    if 0 < excess() < len(widths):
        gap = 1
    least = [_narrowest(column) for column in zip(titles, *rows, strict=True)]
    while excess() > 0 and (loose := [at for at, size in enumerate(widths) if size > least[at]]):
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths, gap


def _styled(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text


def _table(block: Block, width: int, colour: bool) -> list[str]:
    titles = list(map(printable, block.titles or [""] * len(block.align)))
    rows = [list(map(printable, row)) for row in block.rows]
    widths, gap = _fitted(titles, rows, width)

    def line(cells: Sequence[str], is_header: bool) -> str:
        padded = []
        for cell, title, side, size in zip(cells, titles, block.align, widths, strict=True):
            style = _BOLD if is_header else _STYLES.get(cell, "") if title == "status" else ""
            padding = " " * (size - _width(cell))
            padded.append(
                _styled(cell, style, colour) + padding
                if side == "l"
                else padding + _styled(cell, style, colour)
            )
        return (" " * gap).join(padded).rstrip(" ")

    from_the_bottom = (_wrapped(title, size)[::-1] for title, size in zip(titles, widths, strict=True))
    header = list(zip_longest(*from_the_bottom, fillvalue=""))[::-1] if block.header else []
    lines = [line(cells, is_header=True) for cells in header]
    for at, row in enumerate(rows):
        if at and at == block.rule_before:
            lines.append("")
        lines += [
            line(cells, is_header=False) for cells in zip_longest(*map(_wrapped, row, widths), fillvalue="")
        ]
    return lines


def tables(blocks: list[Block], footer: str, width: int, colour: bool) -> str:
    def paragraph(text: str, style: str) -> list[str]:
        return [_styled(line, style, colour) for line in _wrapped(printable(text), width)] if text else []

    lines: list[str] = []
    for block in blocks:
        own = paragraph(block.title, _BOLD) + (_table(block, width, colour) if block.rows else [])
        notes = [line for note in block.notes for line in paragraph(note, _DIM)]
        own += ["", *notes] if block.rows and notes else notes
        lines += ["", *own] if lines and own else own
    if footer and blocks and not blocks[-1].notes and not blocks[0].header:
        lines.append("")
    return "".join(f"{line}\n" for line in [*lines, *([_styled(footer, _DIM, colour)] if footer else [])])


def of(result: Outcome, blocks: list[Block], width: int, colour: bool) -> str:
    """Return a result's tables. Without a suite there is nothing official about a score."""
    return tables(
        blocks if result.has_a_suite else list(map(_unofficial, blocks)), result.signature, width, colour
    )


def _unofficial(block: Block) -> Block:
    if block.header[-1:] != ["status"]:
        return block
    return replace(block, rows=[[*row[:-1], row[-1].replace("official", "valid")] for row in block.rows])

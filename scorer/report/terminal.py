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

_BOLD = "1"
_DIM = "2"
_STYLES = {"official": "32", "valid": "32", "provisional": "33", "incomplete": "33", "invalid": "31"}
_NARROWEST_TEXT = 8
_LONGEST_WORD = 20
_TITLE_LINES = 3
_FIGURES = re.compile(r"[\d.e+±–†*~ -]+(to [\d.e+-]+)?")
_NARROW_LETTERS = re.compile("[ -~\u00a1-\u02ff\u0370-\u0482\u2010-\u2027]*")


def _width(text: str) -> int:
    """Return how many terminal columns the text takes. A Chinese character takes two."""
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
    """Return the column widths and the gap between columns.

    To fit a table that is too wide, first the headers wrap, then the gap shrinks, and then the cells wrap.
    """
    cells = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    widths = [max(size, _width(title)) for size, title in zip(cells, titles, strict=True)]
    gap = 2

    def excess() -> int:
        return sum(widths) + gap * (len(widths) - 1) - width

    if excess() > 0:
        widths = [max(size, _narrowest_title(title)) for size, title in zip(cells, titles, strict=True)]
    if 0 < excess() < len(widths):
        gap = 1
    minimums = [_narrowest(column) for column in zip(titles, *rows, strict=True)]
    return _shrunk(widths, minimums, excess()), gap


def _shrunk(widths: list[int], minimums: list[int], excess: int) -> list[int]:
    """Remove `excess` characters one by one, each from the widest column that is above its minimum."""
    widths = list(widths)
    for _ in range(excess):
        shrinkable = [index for index, size in enumerate(widths) if size > minimums[index]]
        if not shrinkable:
            break
        widths[max(shrinkable, key=widths.__getitem__)] -= 1
    return widths


def _styled(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text


def _table(block: Block, width: int, colour: bool) -> list[str]:
    titles = list(map(printable, block.titles))
    rows = [list(map(printable, row)) for row in block.rows]
    widths, gap = _fitted(titles, rows, width)

    def line(cells: Sequence[str], is_header: bool) -> str:
        padded = []
        for cell, title, side, size in zip(cells, titles, block.align, widths, strict=True):
            status_style = _STYLES.get(cell, "") if title == "status" else ""
            text = _styled(cell, _BOLD if is_header else status_style, colour)
            padding = " " * (size - _width(cell))
            padded.append(text + padding if side == "l" else padding + text)
        return (" " * gap).join(padded).rstrip(" ")

    from_the_bottom = (_wrapped(title, size)[::-1] for title, size in zip(titles, widths, strict=True))
    header = list(zip_longest(*from_the_bottom, fillvalue=""))[::-1] if block.header else []
    lines = [line(cells, is_header=True) for cells in header]
    for index, row in enumerate(rows):
        if index and index == block.rule_before:
            lines.append("")
        lines += [
            line(cells, is_header=False) for cells in zip_longest(*map(_wrapped, row, widths), fillvalue="")
        ]
    return lines


def _paragraph(text: str, style: str, width: int, colour: bool) -> list[str]:
    return [_styled(line, style, colour) for line in _wrapped(printable(text), width)] if text else []


def _block_lines(block: Block, width: int, colour: bool) -> list[str]:
    lines = _paragraph(block.title, _BOLD, width, colour)
    notes = [line for note in block.notes for line in _paragraph(note, _DIM, width, colour)]
    if block.rows:
        lines += _table(block, width, colour)
        if notes:
            lines.append("")
    return lines + notes


def tables(blocks: list[Block], footer: str, width: int, colour: bool) -> str:
    lines: list[str] = []
    for block in blocks:
        block_lines = _block_lines(block, width, colour)
        if lines and block_lines:
            lines.append("")
        lines += block_lines
    if footer:
        if blocks and not blocks[-1].notes and not blocks[0].header:
            lines.append("")
        lines.append(_styled(footer, _DIM, colour))
    return "".join(f"{line}\n" for line in lines)


def of(result: Outcome, blocks: list[Block], width: int, colour: bool) -> str:
    """Return a result's tables. Without a suite no score is official, so that status is shown as "valid"."""
    if not result.has_a_suite:
        blocks = list(map(_unofficial, blocks))
    return tables(blocks, result.signature, width, colour)


def _unofficial(block: Block) -> Block:
    if not block.header or block.header[-1] != "status":
        return block
    return replace(block, rows=[[*row[:-1], row[-1].replace("official", "valid")] for row in block.rows])

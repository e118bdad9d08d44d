"""Delimited text as rows of cells, before anything is known about headers or columns.

Cells are found by array operations on the bytes, so that no Python code runs for each token.
"""

from __future__ import annotations

import csv
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from io import StringIO
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer import limits
from scorer.arrays import Ints
from scorer.columns import cells
from scorer.columns.cells import Fields
from scorer.columns.sheet import Sheet, starts_of
from scorer.problems import Refusal

ONE_COLUMN = "\0"  # a separator that no text holds
_NEWLINE = ord("\n")


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows that are not blank. Empty cells at a row's end do not count."""

    separator: str
    fields: Fields
    first: Ints  # each row's first cell
    widths: Ints
    lines: Ints
    blanks: Ints  # the number of blank lines above each row
    initials: NDArray[Any]  # each row's first byte

    def __len__(self) -> int:
        return len(self.first)

    def row(self, row: int) -> list[str]:
        """To tell what the row is. It stops at the first cell that is too many for a table."""
        return self.fields.stretch(int(self.first[row]), min(int(self.widths[row]), limits.COLUMNS + 1))

    def starting(self, character: str) -> list[int]:
        """The rows that start with it, and if it is not ASCII, some others."""
        return [int(row) for row in np.flatnonzero(self.initials == character.encode()[0])]

    def cells_at(self, places: Ints) -> list[str]:
        return self.fields.take(places)

    def take(self, rows: Any) -> Grid:
        arrays = {
            name: getattr(self, name)[rows] for name in ("first", "widths", "lines", "blanks", "initials")
        }
        return replace(self, **arrays)

    @cached_property
    def usual_width(self) -> int:
        """The commonest, and of two that are as common the wider."""
        counts = np.bincount(self.widths)
        return len(counts) - 1 - int(counts[::-1].argmax())

    @property
    def starts(self) -> Ints:
        return np.flatnonzero(np.concatenate([[True], self.blanks[1:] != self.blanks[:-1]])[: len(self)])

    def sheet(self, width: int, names: list[str] | None = None, shift: Ints | int = 0) -> Sheet:
        """`shift` skips that many of a row's cells after its first."""
        limits.enforce(width, limits.COLUMNS, "columns", int(self.lines[0]))
        limits.enforce(width * len(self), limits.FIELDS, "fields in a file")
        places = (column + shift for column in range(1, width))
        others = (np.where(at < self.widths, self.first + at, -1) for at in places)
        columns = [cells.column(self.fields, found) for found in (self.first, *others)]
        return Sheet(columns, self.lines, names, self.starts)

    def flat(self) -> Sheet:
        """All cells as one column, with each row as a sentence."""
        starts = starts_of(self.widths)
        places = np.arange(self.widths.sum()) + np.repeat(self.first - starts, self.widths)
        return Sheet([cells.column(self.fields, places)], np.repeat(self.lines, self.widths), starts=starts)


def head(text: str, lines: int = 200) -> list[str]:
    """The first lines that are not blank."""
    found = text[:200_000].lstrip("\n").split("\n", 2 * lines)[: 2 * lines]
    return list(islice(filter(str.strip, found), lines))


def separator_of(lines: list[str]) -> str:
    """The one that cuts the most lines into equally many cells; failing all, the space."""
    if 2 * (tabbed := sum("\t" in line for line in lines)) > len(lines):
        return "\t"
    # A tab is never there by chance, so its lines need not agree.
    best, best_share = ("\t", 2 * tabbed / len(lines)) if 4 * tabbed > len(lines) else (" ", 0.5)
    for separator in filter("".join(lines).__contains__, ";,|"):
        rows = csv.reader((line[:20_000] + "\n" for line in lines), delimiter=separator)
        try:
            widths = Counter(map(len, rows))
        except csv.Error:  # a quote that never closes
            continue
        cut = [count for width, count in widths.items() if width > 1]
        share = max(cut, default=0) / max(widths.total(), 1)
        if share > best_share:
            best, best_share = separator, share
    return best


def _cuts(data: bytes, separator: int) -> tuple[Ints, Ints]:
    """Where each cell ends, and which cells end a line. The limits come before any array of that size."""
    codes = np.frombuffer(data, np.uint8)
    limits.enforce(int(np.count_nonzero(marks := codes == _NEWLINE)) - 1, limits.LINES, "lines in a file")
    marks |= codes == separator
    limits.enforce(int(np.count_nonzero(marks)) - 1, limits.FIELDS, "fields in a file")
    cuts = np.flatnonzero(marks)
    last = np.flatnonzero(codes.take(cuts) == _NEWLINE)
    if len(data) > limits.LINE_BYTES:
        lengths = np.diff(cuts[last], prepend=-1) - 1
        limits.enforce(int(lengths.max()), limits.LINE_BYTES, "bytes in a line", int(lengths.argmax()) + 1)
    return cuts, last


def _trimmed(text: str) -> str:
    return "\n".join([line.rstrip(" \t") for line in text.split("\n")])


def split(text: str, separator: str, encoded: bytes | None = None) -> Grid:
    """Cuts at every tab or space: quotes are text like any other. Several spaces count as one."""
    cuts, last = _cuts(data := (encoded or text.encode()) + b"\n", ord(separator))
    codes, line_ends = np.frombuffer(data, np.uint8), cuts[last]
    before_ends = codes.take(line_ends - 1)
    if ((before_ends == ord(" ")) | (before_ends == ord("\t"))).any():
        return split(_trimmed(text), separator)
    if separator == " " and (text.startswith(" ") or any(map(text.__contains__, ("\t", "  ", "\n ")))):
        text = ("\n" + text).replace("\t", " ")
        while "  " in text:
            text = text.replace("  ", " ")
        return split(text.replace("\n ", "\n")[1:], separator)
    fields, first = Fields(data, cuts, separator.encode()), np.concatenate([[0], last[:-1] + 1])
    initials = codes.take(np.concatenate([[0], line_ends[:-1] + 1]))
    rows = np.flatnonzero(initials != _NEWLINE)
    return _grid(separator, fields, first, last + 1 - first, rows, rows + 1, initials)


def parse(text: str, separator: str) -> Grid:
    """Reads quoted cells as CSV has them. A TSV file whose quotes do not pair up holds them as text."""
    if separator in ("\t", " ", ONE_COLUMN) and '"' not in text:
        return split(text, separator)
    _cuts(text.replace(separator, ONE_COLUMN).encode() + b"\n", 0)  # for its limits
    try:
        grid = _quoted(_trimmed(text.replace("\t", " ") if separator == " " else text) + "\n", separator)
    except Refusal as refusal:
        if separator == "\t" and refusal.code == "unreadable":
            return split(text, separator)
        raise
    if separator == "\t":
        tabs = [line.count("\t") for line in text.split("\n") if line.strip(" \t")]
        if len(tabs) > len(grid) and len(set(tabs)) == 1:  # stray quotes have swallowed whole rows
            return split(text, separator)
    return grid


def _quoted(text: str, separator: str) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    found: list[str] = []
    widths, initials, lines = [], [], [1]
    try:
        for row in reader:
            if len(row) > 1:  # a lone "" is a missing value, but ";;" is a blank row
                while row and not row[-1]:
                    row.pop()
            found += row
            widths.append(len(row))
            initials.append(row[0][0].encode()[0] if row and row[0] else 0)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        message = f"This row is not valid CSV ({error}). Look for a quote that is not closed or not doubled."
        raise Refusal("unreadable", message, lines[-1]) from None
    sizes, rows = np.array(widths), np.flatnonzero(widths)
    return _grid(
        separator, Fields.of(found), starts_of(sizes), sizes, rows, np.array(lines)[rows], np.array(initials)
    )


def _grid(
    separator: str, fields: Fields, first: Ints, widths: Ints, rows: Ints, lines: Ints, initials: NDArray[Any]
) -> Grid:
    """Of the `rows` that are not blank, which start on these `lines`."""
    blanks = rows - np.arange(len(rows))
    return Grid(separator, fields, first[rows], widths[rows], lines, blanks, initials.take(rows))

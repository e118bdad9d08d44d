"""Delimited text as rows of cells, before anything is known about headers or columns.

All cells are split off by one call and stay in one list, so that no Python code runs for each token.
"""

from __future__ import annotations

import csv
from collections import Counter
from dataclasses import dataclass, replace
from io import StringIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer import limits
from scorer.arrays import Ints
from scorer.columns.sheet import Sheet, starts_of
from scorer.problems import Refusal

ONE_COLUMN = "\0"  # a separator that no text holds
_NEWLINE = ord("\n")


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows that are not blank. Empty cells at a row's end do not count."""

    separator: str
    cells: list[str]  # ends with an empty one, which stands for any that is absent
    first: Ints  # each row's first cell
    widths: Ints
    lines: Ints
    blanks: Ints  # the number of blank lines above each row
    initials: NDArray[Any]  # the code of each row's first character, if that is ASCII

    def __len__(self) -> int:
        return len(self.first)

    def row(self, row: int) -> list[str]:
        """To tell what the row is. It stops at the first cell that is too many for a table."""
        return self.cells[self.first[row] : self.first[row] + min(self.widths[row], limits.COLUMNS + 1)]

    def starting(self, character: str) -> list[int]:
        """The rows that start with it."""
        return [int(row) for row in np.flatnonzero(self.initials == ord(character))]

    def cells_at(self, places: Ints) -> list[str]:
        """Evenly spaced cells, as a column's mostly are, come as one slice."""
        steps = places[1:] - places[:-1]
        if len(steps) and places[0] >= 0 and steps.min() == steps.max() > 0:
            return self.cells[places[0] : places[-1] + 1 : steps[0]]
        return list(map(self.cells.__getitem__, places.tolist()))

    def take(self, rows: Any) -> Grid:
        arrays = {
            name: getattr(self, name)[rows] for name in ("first", "widths", "lines", "blanks", "initials")
        }
        return replace(self, **arrays)

    @property
    def usual_width(self) -> int:
        """The commonest, and of two that are as common the wider."""
        counts = np.bincount(self.widths)
        return len(counts) - 1 - int(counts[::-1].argmax())

    @property
    def starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.blanks, prepend=-1))

    def sheet(self, width: int, names: list[str] | None = None, shift: Ints | int = 0) -> Sheet:
        """`shift` skips that many of a row's cells after its first."""
        limits.enforce(width, limits.COLUMNS, "columns", int(self.lines[0]))
        limits.enforce(width * len(self), limits.FIELDS, "fields in a file")
        places = (column + shift if column else 0 for column in range(width))
        columns = [self.cells_at(np.where(at < self.widths, self.first + at, -1)) for at in places]
        return Sheet(columns, self.lines, names, self.starts)

    def flat(self) -> Sheet:
        """All cells as one column, with each row as a sentence."""
        starts = starts_of(self.widths)
        places = np.arange(self.widths.sum()) + np.repeat(self.first - starts, self.widths)
        return Sheet([self.cells_at(places)], np.repeat(self.lines, self.widths), starts=starts)


def head(text: str, lines: int = 200) -> list[str]:
    """The first lines that are not blank."""
    found = text[:200_000].lstrip("\n").split("\n", 2 * lines)[: 2 * lines]
    return [line for line in found if line.strip(" \t")][:lines]


def separator_of(lines: list[str]) -> str:
    """The one that cuts the most lines into equally many cells; failing all, the space."""
    best, best_share, text = " ", 0.5, "".join(lines)
    for separator in filter(text.__contains__, "\t;,|"):
        if best_share > 1:  # which only tabs reach
            break
        quote = None if separator == "\t" else '"'
        rows = csv.reader((line[:20_000] + "\n" for line in lines), delimiter=separator, quotechar=quote)
        try:
            widths = Counter(map(len, rows))
        except csv.Error:  # a quote that never closes
            continue
        cut = [count for width, count in widths.items() if width > 1]
        # A tab is never there by chance, so its lines need not agree.
        share = (2 * sum(cut) if separator == "\t" else max(cut, default=0)) / max(widths.total(), 1)
        if share > best_share:
            best, best_share = separator, share
    return best


def _codes(text: str) -> NDArray[np.uint16]:
    """In which ASCII characters are themselves."""
    return np.frombuffer(text.encode("utf-16-le"), "<u2")


def _tidy(text: str, separator: str) -> str:
    text += "\n"
    if len(text) > min(limits.LINES, limits.LINE_BYTES // 4):  # a shorter text cannot reach a limit
        limits.enforce(newlines := text.count("\n") - 1, limits.LINES, "lines in a file")
        limits.enforce(text.count(separator) + newlines, limits.FIELDS, "fields in a file")
        lengths = np.diff(np.flatnonzero(np.frombuffer(text.encode(), np.uint8) == _NEWLINE), prepend=-1) - 1
        limits.enforce(int(lengths.max()), limits.LINE_BYTES, "bytes in a line", int(lengths.argmax()) + 1)
    codes = _codes(text)
    before = codes[:-1]
    if ((codes[1:] == _NEWLINE) & ((before == ord(" ")) | (before == ord("\t")))).any():
        text = "\n".join([line.rstrip(" \t") for line in text.split("\n")])
    return text


def split(text: str, separator: str) -> Grid:
    """Cuts at every separator: quotes are text like any other. Several spaces count as one."""
    text = _tidy(text, separator)
    if separator == " ":
        text = ("\n" + text).replace("\t", " ")
        while "  " in text:
            text = text.replace("  ", " ")
        text = text.replace("\n ", "\n")[1:]
    data = _codes(text)
    cuts = np.flatnonzero((data == _NEWLINE) | (data == ord(separator)))
    last = np.flatnonzero(data[cuts] == _NEWLINE)
    ends = cuts[last]
    initials = data[np.concatenate([[0], ends[:-1] + 1])]
    blank = initials == _NEWLINE
    data = np.delete(data, ends[blank])
    data[(ends - np.cumsum(blank))[~blank]] = ord(separator)  # the line ends, in their new places
    cells = str(data.data, "utf-16-le").split(separator)
    widths = np.where(blank, 0, np.diff(last, prepend=-1))
    return _grid(separator, cells, widths, np.arange(1, len(last) + 1), initials)


def parse(text: str, separator: str) -> Grid:
    """Reads quoted cells as CSV has them. A TSV file whose quotes do not pair up holds them as text."""
    if separator in ("\t", " ", ONE_COLUMN) and '"' not in text:
        return split(text, separator)
    try:
        grid = _quoted(_tidy(text.replace("\t", " ") if separator == " " else text, separator), separator)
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
    cells: list[str] = []
    widths, initials, lines = [], [], [1]
    try:
        for row in reader:
            if len(row) > 1:  # a lone "" is a missing value, but ";;" is a blank row
                while row and not row[-1]:
                    row.pop()
            cells += row
            widths.append(len(row))
            initials.append(ord(row[0][0]) if row and row[0] else 0)
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        message = f"This row is not valid CSV ({error}). Look for a quote that is not closed or not doubled."
        raise Refusal("unreadable", message, lines[-1]) from None
    return _grid(separator, [*cells, ""], np.array(widths), np.array(lines[:-1]), np.array(initials))


def _grid(separator: str, cells: list[str], widths: Ints, lines: Ints, initials: NDArray[Any]) -> Grid:
    """From all rows, of which the blank ones have no cells."""
    rows = np.flatnonzero(widths)
    widths = widths[rows]
    return Grid(
        separator, cells, starts_of(widths), widths, lines[rows], rows - np.arange(len(rows)), initials[rows]
    )

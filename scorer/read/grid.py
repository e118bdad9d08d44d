"""Delimited text or a worksheet as rows of cells, before anything is known about headers or columns."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from io import StringIO
from itertools import chain, islice
from typing import cast

import numpy as np

from scorer.base import limits
from scorer.base.arrays import Array, Ints, starts_of
from scorer.base.problems import Refusal
from scorer.read.cells import Cells, texts_of
from scorer.read.table import Table

ONE_COLUMN = "\0"  # a separator that no text holds
_OPENING_QUOTE = re.compile('[\t\n] *+"')
_HEAD_CHARACTERS = 200_000
_SPARE_SPACES = re.compile("(?<![^ \n]) +")  # spaces at the start of a line, or after another space


@dataclass(frozen=True, eq=False)
class Grid:
    """The rows that are not blank. Empty cells at a row's end do not count."""

    separator: str
    cells: Array  # the cells of all rows in one flat array
    firsts: Ints  # where each row starts among the cells
    widths: Ints
    lines: Ints  # the line on which each row starts
    blank_lines: Ints
    is_text: bool = False  # every cell is known to be a string

    @classmethod
    def of(cls, separator: str, rows: Sequence[Cells], lines: Sequence[int] | Ints | None = None) -> Grid:
        """Return the grid of these rows. An empty row is a blank line. By default each row is one line."""
        numbers = np.arange(1, len(rows) + 1) if lines is None else np.array(lines, np.intp)
        widths = np.fromiter(map(len, rows), np.intp, len(rows))
        cells = np.fromiter(chain.from_iterable(rows), object, widths.sum())
        filled = widths > 0
        return cls(
            separator, cells, starts_of(widths)[filled], widths[filled], numbers[filled], numbers[~filled]
        )

    def __len__(self) -> int:
        return len(self.lines)

    def _texts(self, cells: Array) -> list[str]:
        return cells.tolist() if self.is_text else texts_of(cells.tolist())

    def row(self, row: int) -> list[str]:
        """Return a row as text. A very wide row is cut one cell beyond the limit on columns."""
        return self._texts(self.cells[self.firsts[row] :][: min(self.widths[row], limits.COLUMNS + 1)])

    @property
    def rows(self) -> list[Cells]:
        cells = self.cells.tolist()
        ends = (self.firsts + self.widths).tolist()
        return [cells[first:end] for first, end in zip(self.firsts.tolist(), ends, strict=True)]

    @cached_property
    def first_cells(self) -> list[str]:
        return self._texts(self.cells[self.firsts])

    @cached_property
    def last_cells(self) -> list[str]:
        return self._texts(self.cells[self.firsts + self.widths - 1])

    @cached_property
    def _all_first_cells(self) -> str:
        return "".join(self.first_cells)

    def starting(self, text: str) -> list[int]:
        """Return the rows whose first cell starts with this text."""
        if text not in self._all_first_cells:
            return []
        return [row for row, cell in enumerate(self.first_cells) if cell.startswith(text)]

    def without(self, dropped: Sequence[int]) -> Grid:
        if not dropped:
            return self
        kept = np.delete(np.arange(len(self)), dropped)
        return replace(self, firsts=self.firsts[kept], widths=self.widths[kept], lines=self.lines[kept])

    @cached_property
    def usual_width(self) -> int:
        """The most common width of a row. In a tie, the greater width wins."""
        counts = np.bincount(self.widths)
        return len(counts) - 1 - int(counts[::-1].argmax())

    @cached_property
    def starts(self) -> Ints:
        """The first row, and each row that has a blank line between it and the one before."""
        blanks_above = np.searchsorted(self.blank_lines, self.lines)
        return np.flatnonzero(np.diff(blanks_above, prepend=-1))

    def table(self, width: int, names: list[str] | None = None) -> Table:
        """Return the first columns. A row that is too short gets empty cells."""
        limits.enforce(width, limits.COLUMNS, "columns", int(self.lines[0]))
        limits.enforce(width * len(self), limits.FIELDS, "fields in a file")
        columns = [self._column(column) for column in range(width)]
        return Table(columns, self.lines, names, self.starts, is_text=self.is_text)

    def _column(self, column: int) -> Cells:
        cells = self.cells.take(self.firsts + column, mode="clip")
        cells[self.widths <= column] = ""
        return cast(Cells, cells.tolist())

    def flat(self) -> Table:
        """Return all cells as one column, with each row as a sentence."""
        cells = list(chain.from_iterable(self.rows))
        return Table([cells], np.repeat(self.lines, self.widths), starts=starts_of(self.widths))


def head(text: str, lines: int = 200) -> list[str]:
    """Return the first lines that are not blank."""
    end = text.find("\n", _HEAD_CHARACTERS)
    first = text[: None if end < 0 else end].lstrip("\n").split("\n", 2 * lines)[: 2 * lines]
    return list(islice(filter(str.strip, first), lines))


def separator_of(lines: list[str]) -> str:
    """Return the separator that splits the most lines into the same number of cells, or else the space."""
    share_with_tabs = sum("\t" in line for line in lines) / max(len(lines), 1)
    if share_with_tabs > 0.5:
        return "\t"
    # Tabs rarely occur in ordinary text, so lines with tabs count even if their widths differ.
    shares = {"\t": 2 * share_with_tabs} if share_with_tabs > 0.25 else {" ": 0.5}
    text = "".join(lines)
    for separator in ";,|":
        if separator not in text:
            continue
        rows = csv.reader((line + "\n" for line in lines), delimiter=separator)
        try:
            widths = Counter(map(len, rows))
        except csv.Error:  # a quote that never closes
            continue
        agreeing_rows = max((count for width, count in widths.items() if width > 1), default=0)
        shares[separator] = agreeing_rows / max(widths.total(), 1)
    return max(shares, key=shares.__getitem__)


def _check_size(text: str, separator: str) -> None:
    line_count = text.count("\n")
    limits.enforce(line_count, limits.LINES, "lines in a file")
    limits.enforce(line_count + text.count(separator), limits.FIELDS, "fields in a file")
    if len(text) > limits.LINE_BYTES:
        lengths = list(map(len, text.split("\n")))
        longest = max(lengths)
        limits.enforce(longest, limits.LINE_BYTES, "characters in a line", lengths.index(longest) + 1)


def _lines(text: str) -> list[str]:
    """Return the lines without the spaces at their ends."""
    return [line.rstrip(" \t") for line in text.removesuffix("\n").split("\n")]


def split(text: str, separator: str) -> Grid:
    """Split at every separator, and treat quotes as ordinary text. Several spaces count as one separator."""
    text = text.replace("\t", " ") if separator == " " else text
    _check_size(text, separator)
    text = text if text.endswith("\n") else f"{text}\n"
    if separator == " ":
        text = _SPARE_SPACES.sub("", text)
    if " \n" in text or "\t\n" in text:
        text = "\n".join(_lines(text)) + "\n"
    # One split cuts the whole file. Each line end becomes a cell, which shows where its row ends.
    pieces = text.replace("\n", f"{separator}\n{separator}").split(separator)
    cells = np.fromiter(pieces, object, len(pieces))
    ends = np.flatnonzero(cells == "\n")
    firsts = np.append(0, ends[:-1] + 1)
    is_blank = ends - firsts == 1
    is_blank[is_blank] = cells[firsts[is_blank]] == ""
    lines = np.arange(1, len(ends) + 1)
    widths = (ends - firsts)[~is_blank]
    return Grid(separator, cells, firsts[~is_blank], widths, lines[~is_blank], lines[is_blank], is_text=True)


def parse(text: str, separator: str) -> Grid:
    """Read quoted cells as CSV has them."""
    if separator in ("\t", ONE_COLUMN):
        has_quoted_cells = _OPENING_QUOTE.search(f"\n{text}")
        return _with_quoted_cells(text, separator) if has_quoted_cells else split(text, separator)
    if separator == " " and '"' not in text:
        return split(text, separator)
    spaced = text.replace("\t", " ") if separator == " " else text
    _check_size(spaced, separator)
    return _csv((line + "\n" for line in _lines(spaced)), separator, skip_spaces=True, strict=True)


def _with_quoted_cells(text: str, separator: str) -> Grid:
    """Read TSV, which may or may not be quoted. Each cell is judged alone, so a stray quote is just text."""
    _check_size(text, separator)
    lines = _lines(text)
    usual_separators = Counter(line.count(separator) for line in lines if line).most_common(1)[0][0]
    text = "\n".join(lines) + "\n"
    quoted_cell = re.compile(rf' *+"((?:[^"]++|"")*+)"(?=[{separator}\n])')
    plain_cell = re.compile(rf"[^{separator}\n]*+")

    def joins_whole_rows(cell: str, line: int) -> bool:
        """Return whether a quoted cell is really the text between two stray quotes.

        It is if it spans several cells, and its lines have the usual number of separators without quoting.
        """
        covered = lines[line - 1 : line + cell.count("\n")]
        spans_cells = separator in cell or ("\n" in cell and usual_separators > 0)
        return spans_cells and all(other.count(separator) == usual_separators for other in covered if other)

    rows: list[list[str]] = []
    first_lines = []
    position = 0
    line = 1
    while position < len(text):
        row: list[str] = []
        first_lines.append(line)
        while not row or text[position - 1] != "\n":
            cell = quoted_cell.match(text, position)
            if cell and not joins_whole_rows(cell[1], line):
                row.append(cell[1].replace('""', '"'))
                line += cell[1].count("\n")
            elif cell := plain_cell.match(text, position):
                row.append(cell[0])
            position = cell.end() + 1 if cell else len(text)
        is_blank = not lines[first_lines[-1] - 1]
        rows.append([] if is_blank else _without_empty_ends(row))
        line += 1
    return replace(Grid.of(separator, rows, first_lines), is_text=True)


def _without_empty_ends(row: list[str]) -> list[str]:
    """Drop the empty cells at the row's end. A single "" is a missing value, but ";;" is a blank row."""
    if len(row) > 1:
        while row and not row[-1]:
            row.pop()
    return row


def parse_verbatim(text: str, separator: str) -> Grid:
    """Read CSV, and keep the spaces around cells and the line ends inside them, which `parse` normalises."""
    return _csv(StringIO(text, newline=""), separator, skip_spaces=False, strict=False)


def _csv(text_lines: Iterable[str], separator: str, skip_spaces: bool, strict: bool) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    reader = csv.reader(text_lines, delimiter=separator, skipinitialspace=skip_spaces, strict=strict)
    rows = []
    lines = [1]
    try:
        for row in reader:
            rows.append(_without_empty_ends(row))
            lines.append(reader.line_num + 1)
    except csv.Error as error:
        message = f"This row is not valid CSV ({error}). Look for a quote that is not closed or not doubled."
        raise Refusal("unreadable", message, lines[-1]) from None
    return replace(Grid.of(separator, rows, lines[:-1]), is_text=True)

"""Applying a layout to delimited text: its separator, the lines to pass over, and its header."""

from __future__ import annotations

import csv
from dataclasses import replace
from io import BytesIO, TextIOWrapper

import numpy as np

from scorer import limits
from scorer.columns import grid as grids
from scorer.columns.document import Document
from scorer.columns.grid import Grid
from scorer.columns.layout import NO_SEPARATOR, WHITESPACE, Form, Layout
from scorer.columns.sheet import Sheet, unquoted
from scorer.problems import Refusal

DOCUMENT_MARK = "-DOCSTART-"
_CHARACTERS = {WHITESPACE: " ", NO_SEPARATOR: grids.ONE_COLUMN, None: grids.ONE_COLUMN}
_ROW_NAMES_SEEN = 20


def _below_skipped(text: str, layout: Layout) -> str:
    """The skipped lines stay as blank ones, so that the others keep their numbers."""
    if not layout.skip:
        return text
    *above, below = (text + "\n").split("\n", layout.skip)
    return "\n" * len(above) + below


def head(document: Document, layout: Layout) -> list[str]:
    """The first lines that a separator would have to cut."""

    def first() -> list[str]:
        text, comment = document.worksheet(layout.worksheet).text[:200_000], layout.comment or "#"
        if comment not in text:
            return grids.head(_below_skipped(text, layout))
        lines = grids.head(_below_skipped(text, layout), 500)
        return ([line for line in lines if not line.startswith(comment)] or lines)[:200]

    return document.kept(("head", layout.worksheet, layout.skip, layout.comment), first)


def all_rows(document: Document, layout: Layout, form: Form) -> Grid:
    """Below the skipped lines, with the comments."""
    separator = _CHARACTERS.get(layout.separator, str(layout.separator))
    document = document.worksheet(layout.worksheet)

    def cut() -> Grid:
        text = _below_skipped(document.text, layout)
        if layout.comment and form != "token":  # a quote in a comment opens no cell
            lines = text.split("\n")
            text = "\n".join("" if line.startswith(layout.comment) else line for line in lines)
        if form == "token" and separator in "\t " and not document.worksheets:  # where quotes are tokens
            return grids.split(text, separator, None if layout.skip else document.encoded)
        return grids.parse(text, separator)

    return document.kept((separator, layout.skip or 0, form != "token" and layout.comment, form), cut)


def _comments(document: Document, layout: Layout, grid: Grid) -> list[int]:
    found = np.flatnonzero(np.isin(grid.lines, layout.comment_lines)).tolist() if layout.comment_lines else []
    if layout.comment and (possible := grid.starting(layout.comment[0])):
        lines = document.worksheet(layout.worksheet).text.split("\n")
        found += [row for row in possible if f"{lines[grid.lines[row] - 1]} ".startswith(layout.comment)]
    return found


def document_marks(grid: Grid) -> list[int]:
    return [row for row in grid.starting("-") if grid.row(row)[0].startswith(DOCUMENT_MARK)]


def rows(document: Document, layout: Layout, form: Form) -> Grid:
    """The header, if there is one, and the data."""
    grid = all_rows(document, layout, form)
    dropped = _comments(document, layout, grid)
    if form == "token":
        dropped += document_marks(grid)
    if dropped:
        grid = grid.take(np.delete(np.arange(len(grid)), dropped))
    if not len(grid):
        found = "no tokens" if form == "token" else "only empty rows"
        raise Refusal("empty-file", f"The file has {found}. Check that the export finished.")
    return grid


def sheet(document: Document, layout: Layout, form: Form) -> Sheet:
    grid, names, above = rows(document, layout, form), None, layout.skip or 0
    if layout.header:
        names, above, grid = header_cells(grid, 0), int(grid.lines[0]), grid.take(slice(1, None))
        if not len(grid):
            raise Refusal("empty-file", "The file has a header but no rows. Check that the export finished.")
        names = _with_row_names(names, grid)
    if layout.is_flat:
        return grid.flat()
    if form == "token":
        return tokens(grid, names)
    found = _rectangle(grid, names)
    return _with_blanks(found, above, document.text, layout) if layout.blank_lines else found


def header_cells(grid: Grid, row: int) -> list[str]:
    """Without the `# ` that numpy.savetxt puts before a header."""
    cells = [unquoted(cell) for cell in grid.row(row)]
    if len(cells) > 1 and cells[0] == "#" and grid.separator == " ":
        return cells[1:]
    return [cells[0].removeprefix("# "), *cells[1:]]


def _with_row_names(names: list[str], body: Grid) -> list[str]:
    """R's write.table gives its row names no header."""
    if body.usual_width != len(names) + 1:
        return names
    first = body.cells_at(body.first)
    numbered = len(set(first)) == len(first) and all(unquoted(c).isdecimal() for c in first[:_ROW_NAMES_SEEN])
    return ["", *names] if numbered else names


def _rectangle(body: Grid, names: list[str] | None) -> Sheet:
    """A row with too many cells has shifted its columns, so nothing in it can be trusted."""
    width = len(names) if names else body.usual_width
    for row in np.flatnonzero(body.widths > width)[:1]:
        message = (
            f"Found {body.widths[row]} fields, expected {width}. "
            "Put quotes around text that holds the separator, and write numbers with a decimal point."
        )
        raise Refusal("unreadable", message, int(body.lines[row]))
    return replace(body.sheet(width, names), starts=None)


def _with_blanks(found: Sheet, above: int, text: str, layout: Layout) -> Sheet:
    """With a row of empty cells for each blank line."""
    lines = text.removesuffix("\n").split("\n")
    blank = [number for number, line in enumerate(lines, 1) if number > above and line.strip() in ("", '""')]
    numbers = np.union1d(found.lines, np.array(blank, np.intp))[: layout.most_rows]
    limits.enforce(len(numbers) * len(found.columns), limits.FIELDS, "fields in a file")
    cells = np.full((len(found.columns), len(numbers)), "", dtype=object)
    cells[:, np.searchsorted(numbers, found.lines)] = found.columns
    return replace(found, columns=cells.tolist(), lines=numbers)


def tokens(grid: Grid, names: list[str] | None = None) -> Sheet:
    """Where spaces separate the columns, a row with more cells has a token with spaces in it."""
    width = len(names) if names else grid.usual_width
    extra = (grid.widths - width).clip(min=0)
    if not extra.any():
        return grid.sheet(width, names)
    if grid.separator != " " or width == 1:
        row = int(extra.argmax() if extra.max() == 1 else np.flatnonzero(extra)[0])
        message = (
            f"Found {grid.widths[row]} fields, where other lines have {width}. "
            "Look for two lines that ran together, or a separator inside a token."
        )
        raise Refusal("unreadable", message, int(grid.lines[row]))
    found = grid.sheet(width, names, extra)
    words = list(found.columns[0])
    for row in np.flatnonzero(extra).tolist():
        words[row] = " ".join(grid.row(row)[: extra[row] + 1])
    return replace(found, columns=[words, *found.columns[1:]])


def verbatim(document: Document, layout: Layout, found: Sheet, column: int) -> list[str]:
    """A column with the spaces around its cells and the line ends inside them, which reading tidies away."""
    cells, separator = list(found.columns[column]), layout.separator or ""
    if len(separator) != 1 or separator == " " or not document.data:
        return cells
    lines = TextIOWrapper(BytesIO(document.data), "utf-8-sig", newline="").readlines()
    for row, line in enumerate(found.lines.tolist()):
        plain = lines[line - 1].rstrip("\r\n").split(separator)
        quoted = next(csv.reader(lines[line - 1 : line + cells[row].count("\n")], delimiter=separator), [])
        same = (
            c[column] for c in (quoted, plain) if column < len(c) and c[column].split() == cells[row].split()
        )
        cells[row] = next(same, cells[row])
    return cells

"""Applying a layout to delimited text: its separator, the lines to pass over, and its header."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from scorer.columns import grid as grids
from scorer.columns.document import Document
from scorer.columns.grid import Grid
from scorer.columns.layout import LINE, NO_SEPARATOR, WHITESPACE, Form, Layout
from scorer.columns.sheet import Sheet, unquoted
from scorer.problems import Refusal

DOCUMENT_MARK = "-DOCSTART-"
_CHARACTERS = {WHITESPACE: " ", NO_SEPARATOR: grids.ONE_COLUMN, None: grids.ONE_COLUMN}
_ROW_NAMES_SEEN = 20


def all_rows(document: Document, layout: Layout, form: Form) -> Grid:
    """Below the skipped lines, with the comments."""
    separator = _CHARACTERS.get(layout.separator, str(layout.separator))

    def cut() -> Grid:
        text = document.text
        if layout.skip:  # they stay as blank lines, so that the others keep their numbers
            *above, below = (text + "\n").split("\n", layout.skip)
            text = "\n" * len(above) + below
        quotes_are_text = form == "token" and separator in "\t "
        return grids.split(text, separator) if quotes_are_text else grids.parse(text, separator)

    return document.kept(("grid", separator, layout.skip or 0, form), cut)


def document_marks(grid: Grid) -> list[int]:
    return [row for row in grid.starting("-") if grid.row(row)[0].startswith(DOCUMENT_MARK)]


def rows(document: Document, layout: Layout, form: Form) -> Grid:
    """The header, if there is one, and the data."""
    grid = all_rows(document, layout, form)
    dropped = (
        np.flatnonzero(np.isin(grid.lines, layout.comment_lines)).tolist() if layout.comment_lines else []
    )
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
    if layout.sentence == LINE:
        return grid.flat()
    if form == "token":
        return tokens(grid, names)
    found = _rectangle(grid, names)
    return _with_blanks(found, above) if layout.blank_lines else found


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


def _with_blanks(found: Sheet, above: int) -> Sheet:
    size = int(found.lines[-1]) - above
    cells = np.full((len(found.columns), size), "", dtype=object)
    cells[:, found.lines - above - 1] = found.columns
    return replace(found, columns=cells.tolist(), lines=np.arange(size) + above + 1)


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
    for row in np.flatnonzero(extra).tolist():
        found.columns[0][row] = " ".join(grid.row(row)[: extra[row] + 1])
    return found

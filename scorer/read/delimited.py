"""Applying a layout to delimited text or a workbook: the separator, the lines to skip and the header."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from scorer.base import limits
from scorer.base.problems import Refusal, listed, quoted
from scorer.read import grid as grids
from scorer.read.cells import text_of, unquoted
from scorer.read.document import Document
from scorer.read.grid import Grid
from scorer.read.layout import NO_SEPARATOR, WHITESPACE, Form, Layout
from scorer.read.names import role
from scorer.read.table import Table

DOCUMENT_MARK = "-DOCSTART-"
_SEPARATOR_CHARACTERS = {WHITESPACE: " ", NO_SEPARATOR: grids.ONE_COLUMN, None: grids.ONE_COLUMN}
_ROW_NAMES_CHECKED = 20


def _below_skipped(text: str, layout: Layout) -> str:
    """Return the text with the skipped lines blank, so that the others keep their numbers."""
    if not layout.skip:
        return text
    *above, below = text.split("\n", layout.skip)
    return "\n" * len(above) + (below if len(above) == layout.skip else "")


def head(document: Document, layout: Layout) -> list[str]:
    """Return the first lines of data, from which the separator can be inferred."""
    lines = grids.head(_below_skipped(document.text, layout), 500)
    uncommented = [line for line in lines if not line.startswith(layout.comment or "#")]
    return (uncommented or lines)[:200]


def _worksheet(document: Document, layout: Layout) -> Grid:
    name = layout.worksheet or next(iter(document.worksheets))
    if name not in document.worksheets:
        message = f"Found no worksheet {quoted(name)} among {listed(document.worksheets)}."
        raise Refusal("ambiguous-columns", message)
    grid = document.worksheets[name]
    return grid.without(np.flatnonzero(grid.lines <= (layout.skip or 0)).tolist())


def all_rows(document: Document, layout: Layout, form: Form) -> Grid:
    """Return the rows below the skipped lines, comments included."""
    if document.worksheets:
        return _worksheet(document, layout)
    separator = _SEPARATOR_CHARACTERS.get(layout.separator, str(layout.separator))
    is_one_text_a_line = separator == grids.ONE_COLUMN and document.suffix not in (".csv", ".tsv")
    quotes_are_text = is_one_text_a_line or (form == "token" and separator in "\t ")
    comment = None if form == "token" else layout.comment
    cache_key = (separator, layout.skip or 0, comment, quotes_are_text)
    if cache_key not in document.grids:
        text = _with_empty_comments(_below_skipped(document.text, layout), comment)
        to_grid = grids.split if quotes_are_text else grids.parse
        document.grids[cache_key] = to_grid(text, separator)
    return document.grids[cache_key]


def _with_empty_comments(text: str, prefix: str | None) -> str:
    """Reduce each comment line to its prefix, so that a quote in a comment cannot open a quoted cell."""
    if not prefix:
        return text
    return "\n".join(prefix if line.startswith(prefix) else line for line in text.split("\n"))


def _comments(layout: Layout, grid: Grid) -> list[int]:
    comments: list[int] = []
    if layout.comment_lines:
        comments += np.flatnonzero(np.isin(grid.lines, layout.comment_lines)).tolist()
    if layout.comment:
        for row in grid.starting(layout.comment[0]):
            if f"{grid.separator.join(grid.row(row))} ".startswith(layout.comment):
                comments.append(row)
    return comments


def rows(document: Document, layout: Layout, form: Form) -> Grid:
    """Return the header, if there is one, and the data."""
    grid = all_rows(document, layout, form)
    marks = grid.starting(DOCUMENT_MARK) if form == "token" else []
    grid = grid.without(_comments(layout, grid) + marks)
    if not len(grid):
        content = "no tokens" if form == "token" else "only empty rows"
        raise Refusal("empty-file", f"The file has {content}. Check that the export finished.")
    return grid


def table(document: Document, layout: Layout, form: Form) -> Table:
    grid = rows(document, layout, form)
    names = None
    last_line_above = layout.skip or 0
    if layout.header:
        names = header_cells(grid, 0)
        last_line_above = int(grid.lines[0])
        grid = grid.without([0])
        if not len(grid):
            raise Refusal("empty-file", "The file has a header but no rows. Check that the export finished.")
        names = _with_row_names(names, grid)
    if layout.is_flat:
        return grid.flat()
    if form == "token":
        return _tokens(grid, names)
    table = _rectangle(grid, names)
    if not layout.blank_lines:
        return table
    blank_lines = grid.blank_lines[grid.blank_lines > last_line_above]
    return _with_rows_on(table, np.union1d(table.lines, blank_lines)[: layout.most_rows].tolist())


def header_cells(grid: Grid, row: int) -> list[str]:
    """Return a row as names, without the `# ` that numpy.savetxt puts before a header."""
    cells = [unquoted(cell) for cell in grid.row(row)]
    if len(cells) > 1 and cells[0] == "#" and grid.separator == " ":
        return cells[1:]
    return [cells[0].removeprefix("# "), *cells[1:]]


def _with_row_names(names: list[str], body: Grid) -> list[str]:
    """Return the header with an empty name for the row names that R's write.table leaves untitled."""
    if body.usual_width != len(names) + 1:
        return names
    all_differ = len(set(body.first_cells)) == len(body)
    are_numbers = all(unquoted(cell).isdecimal() for cell in body.first_cells[:_ROW_NAMES_CHECKED])
    return ["", *names] if all_differ and are_numbers else names


def _rectangle(body: Grid, names: list[str] | None) -> Table:
    """Return the rows as a table. A row with too many cells is refused, since its columns may be shifted."""
    width = len(names) if names else body.usual_width
    too_wide = np.flatnonzero(body.widths > width)
    if len(too_wide):
        message = (
            f"Found {body.widths[too_wide[0]]} fields, expected {width}. "
            "Put quotes around text that holds the separator, and write numbers with a decimal point."
        )
        raise Refusal("unreadable", message, int(body.lines[too_wide[0]]))
    last_column_is_read = bool(names) and role(names[-1] if names else "") in ("gold", "label")
    too_narrow = np.flatnonzero(body.widths < width - 1)
    if last_column_is_read and len(too_narrow) > len(body) / 4:
        message = (
            f"Found {body.widths[too_narrow[0]]} fields, expected {width}. Give every row all its columns."
        )
        raise Refusal("unreadable", message, int(body.lines[too_narrow[0]]))
    return replace(body.table(width, names), starts=None)


def _with_rows_on(table: Table, lines: list[int]) -> Table:
    """Return the table with a row for each of these lines. A line that had no row gets empty cells."""
    limits.enforce(len(lines) * table.width, limits.FIELDS, "fields in a file")
    row_on = {line: row for row, line in enumerate(table.lines.tolist())}
    columns = [[cells[row_on[line]] if line in row_on else "" for line in lines] for cells in table.columns]
    return replace(table, columns=columns, lines=np.array(lines))


def _tokens(grid: Grid, names: list[str] | None) -> Table:
    """Return a row for each token. In a space-separated file, extra cells mean that the token has spaces."""
    width = len(names) if names else grid.usual_width
    too_wide = np.flatnonzero(grid.widths > width).tolist()
    if too_wide and (grid.separator != " " or width == 1):
        message = (
            f"Found {grid.widths[too_wide[0]]} fields, where other lines have {width}. "
            "Look for two lines that ran together, or a separator inside a token."
        )
        raise Refusal("unreadable", message, int(grid.lines[too_wide[0]]))
    if too_wide:
        mended = grid.rows
        for row in too_wide:
            token_cells = len(mended[row]) - width + 1
            mended[row] = [" ".join(map(text_of, mended[row][:token_cells])), *mended[row][token_cells:]]
        grid = replace(Grid.of(" ", mended, grid.lines), blank_lines=grid.blank_lines)
    return grid.table(width, names)


def verbatim(document: Document, layout: Layout, table: Table, column: int) -> list[str]:
    """Return a column's cells with their outer spaces and original line ends, which span offsets count."""
    texts = list(table.texts(column))
    separator = layout.separator or ""
    if len(separator) != 1 or separator == " " or document.worksheets:
        return texts
    quoted_grid = grids.parse_verbatim(document.verbatim, separator)
    quoted_row_on = dict(zip(quoted_grid.lines.tolist(), quoted_grid.rows, strict=True))
    lines = document.text.split("\n")
    for row, line in enumerate(table.lines.tolist()):
        for cells in (quoted_row_on.get(line, ()), lines[line - 1].split(separator)):
            if column < len(cells) and text_of(cells[column]).split() == texts[row].split():
                texts[row] = text_of(cells[column])
                break
    return texts


def inner_blank_lines(document: Document, layout: Layout, form: Form) -> int:
    """Return how many blank lines were skipped between the values of a file with one column."""
    if not document.is_delimited(form) or layout.blank_lines is not None:
        return 0
    grid = rows(document, layout, form)
    header_rows = 1 if layout.header else 0
    if grid.usual_width > 1 or len(grid) <= header_rows:
        return 0
    first = grid.lines[header_rows]
    return int(((grid.blank_lines > first) & (grid.blank_lines < grid.lines[-1])).sum())

"""The layout of a run that has a row for each item."""

from collections.abc import Callable
from dataclasses import replace

from scorer.align.expected import Expected
from scorer.align.ids import join
from scorer.base.arrays import SCORE
from scorer.base.problems import Log
from scorer.fields.labels import titled_for
from scorer.guess import answers, container, ids, run_header
from scorer.read import delimited, reader
from scorer.read.cells import flag_of, is_number, sample, unquoted, whole_number
from scorer.read.document import Document
from scorer.read.grid import Grid
from scorer.read.layout import LINE, NO_SEPARATOR, Form, Layout
from scorer.read.names import role


def propose(document: Document, told: Layout, expected: Expected, form: Form, log: Log) -> Layout:
    layout = shape(document, told, expected, form, log)
    if layout.sentence == LINE:
        return replace(layout, label=1)
    table = reader.table_of(document, layout, form)
    layout = ids.propose(layout, table, expected, log)
    items = join(reader.read(document, layout, form), expected.items).items
    return answers.propose(layout, reader.untold(layout, table), answers.Run(table, items, expected), log)


def shape(document: Document, told: Layout, expected: Expected, form: Form, log: Log) -> Layout:
    """Return the layout, but for the columns' jobs."""
    if not document.is_delimited(form):
        return told
    gold = expected.items
    field = expected.label
    layout = container.opened(document, told, "run_layout", log)
    if layout.separator is None:
        layout = replace(layout, separator=_separator(document, layout, expected, log))
    grid = delimited.rows(document, layout, form)
    if (
        len(grid) == 1
        and grid.widths[0] == len(gold) > 1
        and not field.is_open
        and field.share(grid.row(0)) > 0.5
        and not told.fields
    ):
        log.add("adapted", "Read the one line as a prediction for each item.")
        return layout.filled(sentence=LINE)

    def is_score(cell: str) -> bool:
        return "." in cell and is_number(cell)

    def is_data(cell: str) -> bool:
        return (bool(cell) and field.marks_data(cell)) or is_score(cell) or unquoted(cell) in gold.row_of

    if layout.comment is None and (comments := _comments(grid, is_data, below_data=told.header is not False)):
        log.add("adapted", "Passed over the lines that start with #.", comments[0])
        layout = replace(layout, comment_lines=comments)
        grid = delimited.rows(document, layout, form)
    if SCORE in expected.fields and _is_titled_for_the_classes(grid, expected):
        layout = layout.filled(header=True)
    if field.is_open and grid.usual_width == 1 and len(grid) == len(gold):
        layout = layout.filled(header=False)
    blanks = len(grid.blank_lines) if grid.usual_width == 1 else 0
    size = len(gold) - blanks if len(gold) - blanks <= len(grid) < len(gold) else len(gold)
    clues = run_header.Clues(size, is_data, (expected.column, gold.label_name, gold.id_name))
    return _with_blanks(document, run_header.with_header(layout, grid, clues, log), len(gold), form)


def _is_titled_for_the_classes(grid: Grid, expected: Expected) -> bool:
    """Return whether the first row has labels, which elsewhere mark a row of data, above numbers."""
    top = delimited.header_cells(grid, 0)
    below = grid.row(min(1, len(grid) - 1))
    if len(grid) < 2 or not all(map(is_number, expected.label.labels)):
        titles = {
            title
            for title, cell in zip(top, below, strict=False)
            if is_number(cell) or (flag_of(cell) is not None and flag_of(title) is None)
        }
        return sum(not is_number(title) and expected.label.marks_data(title) for title in titles) > 1
    has_fractions = sum(is_number(cell) and whole_number(cell) is None for cell in below) > 1
    return has_fractions and len(grid) > len(expected.items) and bool(titled_for(top, expected.label.labels))


def _separator(document: Document, layout: Layout, expected: Expected, log: Log) -> str:
    """Return the separator, or none if whole lines are values: a label may hold a space or a comma."""
    lines = delimited.head(document, layout)
    separator = container.separator(document, layout)
    several_columns = (
        layout.id
        or layout.text
        or layout.where
        or layout.score
        or layout.label not in (None, 1, -1, *layout.names)
    )
    if several_columns or separator == "\t":
        return separator
    if expected.label.is_open:  # every line is a value, so only a header or ids show that it has columns
        cells = lines[0].split(separator)
        has_header = len(cells) > 1 and any(role(cell) in ("id", "index", "prediction") for cell in cells)
        has_ids = ids.looks_like_keys([line.partition(separator)[0] for line in lines], expected.items)
        return separator if has_header or has_ids else NO_SEPARATOR
    if max(field.share(sample(lines, 25) or [""]) for field in expected.answers) < 0.5:
        return separator
    if separator not in ",;|":
        return NO_SEPARATOR
    # 1,5 is an id and a value only if the part before the comma numbers the rows.
    cut = [line for line in lines if separator in line]
    first_cells = [line.partition(separator)[0] for line in lines]
    if not _are_whole_values(cut, expected) or ids.looks_like_keys(first_cells, expected.items):
        return separator
    if not expected.label.holds_several and not set(cut) <= set(expected.label.labels):
        container.doubt_decimal_commas(lines, "run_layout", "--column", log)
    return NO_SEPARATOR


def _are_whole_values(lines: list[str], expected: Expected) -> bool:
    """Return whether lines that hold a separator are labels all the same. Scores are read as columns."""
    return expected.label.accepts(lines[0]) and expected.label.share(sample(lines, 25)) > 0.75


def _comments(grid: Grid, is_data: Callable[[str], bool], below_data: bool) -> tuple[int, ...]:
    """Return the lines of the comments. Those above the data are left, since one may be the header."""
    rows = [row for row in grid.starting("#") if not any(map(is_data, grid.row(row)))]
    return tuple(int(grid.lines[row]) for at, row in enumerate(rows) if row != at or not below_data)


def _with_blanks(document: Document, layout: Layout, size: int, form: Form) -> Layout:
    """Return the layout with blank lines as missing values, if that makes the number of rows right."""
    table = reader.table_of(document, layout, form)
    if layout.blank_lines is not None or table.width > 1 or len(table) >= size:
        return layout
    spaced = reader.table_of(document, replace(layout, blank_lines=True), form)
    fits = len(spaced) >= size and not any(spaced.texts(0)[size:])
    return replace(layout, blank_lines=True, most_rows=size) if fits else layout

"""The layout of gold that has a row for each item."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scorer.base.choosing import Question, setting
from scorer.base.problems import Log, counted
from scorer.guess import container, gold_columns, gold_header
from scorer.guess.clues import GoldClues
from scorer.read import delimited, reader
from scorer.read.cells import flag_of, is_code, is_number, is_prose, sample
from scorer.read.document import Document
from scorer.read.grid import Grid
from scorer.read.layout import NO_SEPARATOR, WHITESPACE, Column, Form, Layout
from scorer.read.table import Table

_FOR_FLAGS = (
    " For a column of 0 and 1 for each label, name them in a header and give --kind multilabel, "
    "or list them as gold_layout.score if each item has one class."
)


def propose(document: Document, told: Layout, clues: GoldClues, form: Form, log: Log) -> Layout:
    layout = shape(document, told, clues, form, log)
    table = reader.table_of(document, layout, form)
    free = [column for column in reader.untold(layout, table) if column != table.named("slice")]
    ids = reader.told_place(layout.id, table) if layout.id is not None else _id_column(table, free, clues)
    layout = layout.filled(id=reader.name_of(ids, table))
    if layout.score is not None:  # soft labels, beside which the hard ones are in `label` or follow from them
        return layout.filled(
            label=reader.name_of(table.named("label"), table) if table.named("label") in free else None
        )
    if clues.blind or layout.fields:
        return layout
    return replace(layout, label=_label(table, [c for c in free if c != ids], clues, form, log))


def shape(document: Document, told: Layout, clues: GoldClues, form: Form, log: Log) -> Layout:
    if not document.is_delimited(form):
        return told
    layout = container.opened(document, told, "gold_layout", log)
    if layout.separator is None:
        layout = replace(layout, separator=_separator(document, layout, clues, form, log))
    grid = delimited.rows(document, layout, form)
    if layout.comment is None and (comments := _comments(grid)):
        log.add("assumed", f"Passed over the gold's {counted(len(comments), 'comment line')}.")
        if comments == grid.starting("#"):
            layout = replace(layout, comment="#")
        else:
            layout = replace(layout, comment_lines=tuple(grid.lines[comments].tolist()))
        grid = delimited.rows(document, layout, form)
    layout = gold_header.with_header(layout, grid, clues, False, log)
    if grid.usual_width > 1 or layout.blank_lines is not None:
        return layout
    if clues.blanks_are_items:
        return replace(layout, blank_lines=True)
    if blank := blank_lines(document, layout, form):
        remedy = setting("""'unlabelled=[""]'""", "gold_layout.blank_lines=false")
        question = Question(f"the gold's {counted(blank, 'blank line')}", remedy)
        question.doubt("spacing", "items with no label", log)
    return layout


def _comments(grid: Grid) -> list[int]:
    """Return the rows that start with # and are no whole row. One that is, at the top, may be the header."""
    marked = grid.starting("#")
    if grid.usual_width == 1:
        return [row for row in marked if grid.first_cells[row].startswith("# ")]
    short = [row for row in marked if grid.widths[row] < grid.usual_width]
    at_the_top = [
        row for at, row in enumerate(marked) if at == row and grid.first_cells[row].startswith("# ")
    ]
    return sorted({*short, *at_the_top}) if short or at_the_top[1:] else []


def blank_lines(document: Document, layout: Layout, form: Form) -> int:
    """Return how many blank lines are passed over among the values of a file with one column."""
    if not document.is_delimited(form) or layout.blank_lines is not None:
        return 0
    table = reader.table_of(document, layout, form)
    if table.width > 1 or table.lines[-1] - table.lines[0] < len(table):
        return 0
    spaced = reader.table_of(document, replace(layout, blank_lines=True), form)
    return int(((spaced.lines > table.lines[0]) & (spaced.lines < table.lines[-1])).sum()) + 2 - len(table)


def _separator(document: Document, layout: Layout, clues: GoldClues, form: Form, log: Log) -> str:
    """Return the separator.

    A label may hold a space or a comma, so it takes more than that lines have one.
    """
    likeliest = container.separator(document, layout)
    lines = delimited.head(document, layout)
    told_columns = (
        layout.id or layout.text or layout.where or layout.label not in (None, 1, -1, *layout.names)
    )
    if likeliest in ("\t", NO_SEPARATOR) or told_columns:
        return likeliest
    if sum(line.strip() in clues.labels for line in lines) > len(lines) / 2:
        return NO_SEPARATOR
    rows = [line.split(None if likeliest == WHITESPACE else likeliest) for line in lines]
    firsts = [row[0] for row in rows]
    starts_with_ids = len(set(firsts)) == len(firsts) > 1 and all(map(is_code, firsts[1:]))
    even = Counter(map(len, rows)).most_common(1)[0][1] > 0.9 * len(rows) and len(rows[-1]) > 1
    if likeliest == WHITESPACE:
        return likeliest if starts_with_ids and even else NO_SEPARATOR
    if starts_with_ids:
        return likeliest
    decimal_commas = (
        likeliest == "," and all(map(is_number, lines[1:])) and "," not in lines[0].strip("0123456789,-+")
    )
    if decimal_commas and not (form == "list" and clues.labels):
        container.doubt_decimal_commas(lines, "gold_layout", "--gold-column", log)
    joined_labels = form == "list" and len(rows[0]) < max(map(len, rows)) and '"' not in "".join(lines)
    return (
        NO_SEPARATOR
        if decimal_commas or (joined_labels and len({c for r in rows for c in r}) < len(rows))
        else likeliest
    )


def _id_column(table: Table, free: list[int], clues: GoldClues) -> int | None:
    def is_unique(column: int) -> bool:
        return len(set(table.texts(column))) == len(table)

    if table.names:
        named = [column for column in (table.named("id"), table.named("idx")) if column in free]
        unique = [c for c in table.having("id") + table.having("index") if c in free and is_unique(c)]
        return next(iter(named + unique), None)
    first = table.texts(0)
    width = table.width
    may_be_first = 0 in free and width > 1 and len(set(first)) > 0.9 * len(first)
    if may_be_first and all(map(is_code, sample(first))):
        return 0
    # Whole numbers that all differ are ids only beside a column that could be the labels.
    labelled = len(free) < width or any(gold_columns.holds_labels(table.texts(c)) for c in free)
    later = [c for c in free if c and len(table) > gold_columns.FEW and is_unique(c) and labelled]
    if codes := [c for c in later if all(map(is_code, sample(table.texts(c))))]:
        return codes[0]
    return 0 if may_be_first and width == 2 and is_unique(0) and not is_prose(table.texts(1)) else None


def _label(
    table: Table, free: list[int], clues: GoldClues, form: Form, log: Log
) -> Column | tuple[Column, ...] | None:
    if clues.column is not None:
        return reader.name_of(reader.place_of(clues.column, table), table)
    flags = [column for column in free if _holds_flags(table.texts(column))]
    has_a_column_of_labels = table.named("label") is not None or table.named("labels") is not None
    if form == "list" and clues.label_sets and table.names and flags[1:] and not has_a_column_of_labels:
        flags = [column for column in free if table.name(column) in clues.labels] if clues.labels else flags
        log.add("assumed", f"The gold has a column of 0 and 1 for each label: {table.titles(flags)}.")
        return tuple(reader.name_of(column, table) or 1 for column in flags)
    hint = _FOR_FLAGS if flags[1:] else ""
    return reader.name_of(gold_columns.of_labels(table, free, clues, hint, log), table)


def _holds_flags(cells: Sequence[str]) -> bool:
    """Return whether most cells are 0 or 1, so that a bad one is an error and costs the task no label."""
    filled = [cell.strip().lower() for cell in sample(cells) if cell.strip() not in ("", "-1")]
    return sum(flag_of(cell) is not None for cell in filled) > 0.8 * len(filled)

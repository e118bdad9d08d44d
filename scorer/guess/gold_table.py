"""The layout of gold that has a row for each item."""

from scorer.columns import delimited, reader
from scorer.columns import grid as grids
from scorer.columns.document import Document
from scorer.columns.layout import NO_SEPARATOR, Form, Layout
from scorer.columns.roles import role
from scorer.columns.sheet import Sheet
from scorer.problems import Refusal, quoted, suggestion


def shape(document: Document, told: Layout, form: Form) -> Layout:
    """A gold table's first row is its header, unless it has no name that we know."""
    if not document.is_delimited(form):
        return told
    separator = grids.separator_of(grids.head(document.text))
    layout = told.filled(separator=NO_SEPARATOR if separator == " " else separator)
    grid = delimited.rows(document, layout, form)
    if len(grid) < 2:
        raise Refusal("empty-file", "The file has no rows below its header.")
    names = [name.strip() for name in grid.row(0)]
    if len(names) <= 2 and all(role(name) == "unknown" for name in names):
        return layout.filled(header=False, id=1 if names[1:] else None, label=len(names))
    return layout.filled(header=True)


def propose(document: Document, told: Layout, form: Form, column: str | None, blind: bool) -> Layout:
    layout = shape(document, told, form)
    sheet = reader.sheet_of(document, layout, form)
    label = None if blind or layout.label else label_column(sheet, column)
    return layout.filled(id=reader.name_of(_id_column(sheet), sheet), label=reader.name_of(label, sheet))


def label_column(sheet: Sheet, name: str | None) -> int:
    for column in (sheet.named(name), sheet.named("label")):
        if column is not None:
            return column
    possible = sheet.having("gold") or sheet.having("label") or sheet.having("score") if sheet.names else [0]
    if len(possible) == 1 and name is None:
        return possible[0]
    message = f"Found no column {quoted(name or 'label')} among {sheet.titles(range(len(sheet.columns)))}."
    remedy = " Give the gold's column that name, or set `column` in suite.toml."
    raise Refusal("ambiguous-columns", message + suggestion(name or "label", sheet.names or ()) + remedy, 1)


def _id_column(sheet: Sheet) -> int | None:
    named = [column for column in (sheet.named("id"), sheet.named("idx")) if column is not None]
    unique = [
        c for c in sheet.having("id") + sheet.having("index") if len(set(sheet.columns[c])) == len(sheet)
    ]
    return next(iter(named + unique), None)

"""The one reader: it applies a layout to a document, be that gold or a run."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from scorer.arrays import Ints
from scorer.columns import conllu, delimited
from scorer.columns.document import Document
from scorer.columns.layout import LINE, Column, Form, Layout
from scorer.columns.sheet import Sheet
from scorer.problems import Refusal, quoted, suggestion


@dataclass(frozen=True, eq=False)
class Columns:
    """A file's rows, and the places of the columns that have a job."""

    sheet: Sheet
    layout: Layout
    id: int | None
    label: int | None  # None in a blind pack
    text: int | None

    def __len__(self) -> int:
        return len(self.sheet)

    def cells(self, column: int | None) -> list[str] | None:
        return None if column is None else self.sheet.columns[column]

    @property
    def labels(self) -> list[str]:
        return self.cells(self.label) or []


def read(document: Document, layout: Layout, form: Form) -> Columns:
    sheet = sheet_of(document, layout, form)
    if layout.sentence and layout.sentence != LINE:
        sheet = replace(sheet, starts=runs_in(sheet.columns[place_of(layout.sentence, sheet)]))
    named = (layout.id, layout.label, layout.text)
    return Columns(
        sheet, layout, *(place_of(c, sheet) if isinstance(c, Column) and c else None for c in named)
    )


def sheet_of(document: Document, layout: Layout, form: Form) -> Sheet:
    """All of the columns, by the part of the layout that does not name any. It is worked out once."""
    shape = replace(
        layout, id=None, label=None, text=None, cluster=None, counts_from=None, ids_in_doubt=False
    )
    shape = replace(shape, sentence=LINE if layout.sentence == LINE else None)
    return document.kept(("sheet", repr(shape), form), lambda: _sheet(document, shape, form))


def _sheet(document: Document, layout: Layout, form: Form) -> Sheet:
    sheet = document.sheet(form)
    if sheet is None:
        sheet = delimited.sheet(document, layout, form)
    if sheet.ranges and not layout.multiword:
        sheet = conllu.words_only(sheet)
    return sheet


def place_of(column: Column, sheet: Sheet) -> int:
    """From 0. A column that is not there is never replaced by another."""
    width = len(sheet.columns)
    if isinstance(column, int):
        if abs(column) <= width:
            return column - 1 if column > 0 else width + column
        message = f"Found no column {column}: the file has {width}."
    elif (found := sheet.named(column)) is not None:
        return found
    elif sheet.names:
        message = f"Found no column {quoted(column)} among {sheet.titles(range(width))}."
        message += suggestion(column, sheet.names)
    else:
        message = f"Found no column {quoted(column)}: the file has no header."
    raise Refusal("ambiguous-columns", message, sheet.line(0))


def name_of(place: int | None, sheet: Sheet) -> Column | None:
    """What a layout calls this column: its name, if that is its own, or else its number."""
    if place is None:
        return None
    return sheet.names[place] if sheet.names and sheet.named(sheet.names[place]) == place else place + 1


def runs_in(cells: list[str]) -> Ints:
    """Where each stretch of equal cells starts."""
    values = np.array(cells, dtype=object)
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))

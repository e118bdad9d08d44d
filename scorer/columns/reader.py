"""The one reader: it applies a layout to a document, be that gold or a run."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorer import limits
from scorer.arrays import Ints
from scorer.columns import conllu, delimited, lists
from scorer.columns.document import Document
from scorer.columns.layout import LINE, Column, Form, Layout
from scorer.columns.sheet import Sheet, starts_of
from scorer.problems import Refusal, quoted, suggestion

_WHOLE = ("", ".0", ".00", "e+00", ".00e+00", f".{'0' * 18}e+00")  # as tools write 0 and 1
FLAGS = {"false": False, "true": True} | {f"{bit}{end}": bool(bit) for bit in (0, 1) for end in _WHOLE}
_NUMBER = re.compile(r"-?[1-9]\d{0,2}")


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

    def cells(self, column: int | None) -> Sequence[str] | None:
        return None if column is None else self.sheet.columns[column]

    def name(self, column: int | None) -> str | None:
        return self.sheet.names[column] if self.sheet.names and column is not None else None

    @property
    def labels(self) -> Sequence[str]:
        return self.cells(self.label) or []


def read(document: Document, layout: Layout, form: Form) -> Columns:
    sheet = sheet_of(document, layout, form)
    if layout.sentence and layout.sentence != LINE and form == "token":
        sheet = replace(sheet, starts=runs_in(sheet.columns[place_of(layout.sentence, sheet)]))
    label = layout.label
    if isinstance(label, tuple):
        gather = _scores if layout.scores else _gathered
        sheet, label = gather(sheet, [place_of(column, sheet) for column in label]), -1
    return Columns(sheet, layout, *(told_place(column, sheet) for column in (layout.id, label, layout.text)))


def _scores(sheet: Sheet, places: list[int]) -> Sheet:
    """With a last column that lists each row's."""
    rows = zip(*(sheet.columns[place] for place in places), strict=True)
    return replace(
        sheet, columns=[*sheet.columns, list(map(json.dumps, rows))], names=sheet.names and [*sheet.names, ""]
    )


def _gathered(sheet: Sheet, places: list[int]) -> Sheet:
    """From a column of 0 and 1 for each label, a last column that lists each row's labels."""
    if not sheet.names:
        raise Refusal(
            "ambiguous-columns", "A column for each label needs a header that names them.", sheet.line(0)
        )
    labels: list[list[str]] = [[] for _ in range(len(sheet))]
    for place in places:
        for row, cell in enumerate(sheet.columns[place]):
            if (flag := FLAGS.get(cell.strip().lower())) is None:
                message = f"Found {quoted(cell)} in column {sheet.titles([place])}, expected 0 or 1."
                raise Refusal("unknown-label" if cell.strip() else "missing-value", message, sheet.line(row))
            if flag:
                labels[row].append(sheet.names[place])
    names = ["" if place in places else name for place, name in enumerate(sheet.names)]
    return replace(sheet, columns=[*sheet.columns, list(map(json.dumps, labels))], names=[*names, ""])


def sheet_of(document: Document, layout: Layout, form: Form) -> Sheet:
    """All of the columns, by the part of the layout that gives none a job. It is worked out once."""
    return document.kept(
        (layout.shape, form), lambda: _sheet(document.worksheet(layout.worksheet), layout, form)
    )


def _sheet(document: Document, layout: Layout, form: Form) -> Sheet:
    sheet = document.sheet(form)
    if sheet is None:
        sheet = delimited.sheet(document, layout, form)
    for column, wanted in (layout.where or {}).items():
        cells = sheet.columns[place_of(int(column) if _NUMBER.fullmatch(column) else column, sheet)]
        sheet = sheet.without([row for row, cell in enumerate(cells) if cell.strip() != wanted])
        if not len(sheet):
            raise Refusal("empty-file", f"No row has {quoted(wanted)} in column {quoted(column)}.")
    if layout.listed is not None:
        return _by_token(sheet, layout.listed)
    return conllu.words_only(sheet) if sheet.ranges and not layout.multiword else sheet


def _by_token(sheet: Sheet, main: int) -> Sheet:
    """From a row for each sentence. A column that holds no lists is left empty."""
    lengths, columns = [len(lists.words(cell)) for cell in sheet.columns[main]], []
    limits.enforce(sum(lengths) * len(sheet.columns), limits.FIELDS, "fields in a file")
    if not sum(lengths):
        raise Refusal("empty-file", "The file's lists are all empty. Check that the export finished.")
    for cells in sheet.columns:
        found = list(map(lists.words, cells))
        if list(map(len, found)) != lengths and not lists.is_list(cells[0]):
            found = [[""] for _ in cells]
        pairs = zip(found, lengths, strict=True)
        columns.append([word for words, n in pairs for word in words[:n] + [""] * (n - len(words))])
    return Sheet(columns, np.repeat(sheet.lines, lengths), sheet.names, starts_of(lengths))


def told_place(column: Column | tuple[Column, ...] | None, sheet: Sheet) -> int | None:
    return place_of(column, sheet) if column and isinstance(column, Column) else None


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


def runs_in(cells: Sequence[str]) -> Ints:
    """Where each stretch of equal cells starts."""
    values = np.array(cells, dtype=object)
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))

"""The one reader: it applies a layout to a document, be that gold or a run."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorer.base import limits
from scorer.base.arrays import LABEL, ROW, Ints, starts_of
from scorer.base.choosing import Question
from scorer.base.problems import Log, Refusal, quoted, suggestion
from scorer.read import conllu, delimited, lists
from scorer.read.cells import Cells, Record
from scorer.read.document import Document
from scorer.read.layout import DOCUMENT, LINE, Column, Form, Layout
from scorer.read.table import Table

_COLUMN_NUMBER = re.compile(r"-?[1-9]\d{0,2}")


@dataclass(frozen=True, eq=False)
class Columns:
    """A file's rows, and the places of the columns that have a job."""

    table: Table
    layout: Layout
    id: int | None
    text: int | None
    fields: Mapping[str, tuple[int, ...]]  # each field's column or columns; a blind pack has no fields

    def __len__(self) -> int:
        return len(self.table)

    def texts(self, column: int | None) -> list[str] | None:
        return None if column is None else self.table.texts(column)

    def name(self, column: int | None) -> str | None:
        return self.table.names[column] if self.table.names and column is not None else None

    @property
    def label_name(self) -> str | None:
        """The name of the label's column, if it has just one."""
        places = self.fields.get(LABEL, ())
        return self.name(places[0]) if len(places) == 1 else None

    @property
    def others(self) -> list[int]:
        """The columns that hold neither the ids nor a field."""
        taken = {self.id, *(place for places in self.fields.values() for place in places)}
        return [column for column in range(self.table.width) if column not in taken]

    def cells(self) -> dict[str, Cells]:
        """Return each field's cells. A field of several columns has a list or a record for each row."""
        cells = {name: self._cells(name) for name in self.fields}
        if self.layout.whole_rows:
            names = [self.table.name(column) or str(column) for column in range(self.table.width)]
            cells[ROW] = [
                Record(zip(names, row, strict=True)) for row in zip(*self.table.columns, strict=True)
            ]
        return cells

    def _cells(self, field: str) -> Cells:
        table = self.table
        places = self.fields[field]
        if not isinstance(self.layout.fields[field], tuple):
            return table.columns[places[0]]
        if field == LABEL and not table.names:
            message = "A column for each label needs a header that names them."
            raise Refusal("ambiguous-columns", message, table.line(0))
        return table.gathered(places)


def read(document: Document, layout: Layout, form: Form) -> Columns:
    table = table_of(document, layout, form)
    if layout.sentence and layout.sentence != LINE and form == "token":
        table = replace(table, starts=runs_in(table.texts(place_of(layout.sentence, table))))
    fields = {name: places_of(columns, table) for name, columns in layout.fields.items()}
    return Columns(table, layout, told_place(layout.id, table), told_place(layout.text, table), fields)


def table_of(document: Document, layout: Layout, form: Form) -> Table:
    """Return all columns, by the part of the layout that gives none of them a job."""
    how = (layout.shape, form)
    if how not in document.tables:
        document.tables[how] = _table(document, layout, form)
    return document.tables[how]


def _table(document: Document, layout: Layout, form: Form) -> Table:
    is_delimited = document.is_delimited(form)
    table = delimited.table(document, layout, form) if is_delimited else document.own_table(form)
    for column, wanted in (layout.where or {}).items():
        texts = table.texts(_where_column(column, table))
        table = table.without([row for row, text in enumerate(texts) if text.strip() != wanted])
        if not len(table):
            raise Refusal("empty-file", f"No row has {quoted(wanted)} in column {quoted(column)}.")
    if layout.listed is not None:
        return _by_token(table, layout.listed)
    return conllu.words_only(table) if table.ranges and not layout.multiword else table


def _by_token(table: Table, main: int) -> Table:
    """Turn a row for each sentence into a row for each token. A column that holds no lists is left empty."""
    lengths = [len(lists.words(cell)) for cell in table.columns[main]]
    limits.enforce(sum(lengths) * table.width, limits.FIELDS, "fields in a file")
    if not sum(lengths):
        raise Refusal("empty-file", "The file's lists are all empty. Check that the export finished.")
    columns = []
    for cells in table.columns:
        sentences = list(map(lists.words, cells))
        if list(map(len, sentences)) != lengths and not lists.is_list(cells[0]):
            sentences = [[] for _ in cells]
        padded = ([*words[:n], *[""] * (n - len(words))] for words, n in zip(sentences, lengths, strict=True))
        columns.append([word for words in padded for word in words])
    return Table(columns, np.repeat(table.lines, lengths), table.names, starts_of(lengths))


def told_place(column: Column | tuple[Column, ...] | None, table: Table) -> int | None:
    """Return the place of a layout's column, if the layout names exactly one."""
    return place_of(column, table) if column and isinstance(column, Column) else None


def places_of(columns: Column | tuple[Column, ...], table: Table) -> tuple[int, ...]:
    return tuple(place_of(one, table) for one in (columns if isinstance(columns, tuple) else [columns]))


def place_of(column: Column, table: Table) -> int:
    """Return a column's place from 0. One that is not there is never replaced by another."""
    if isinstance(column, int):
        if abs(column) <= table.width:
            return column - 1 if column > 0 else table.width + column
        message = f"Found no column {column}: the file has {table.width}."
    elif (place := table.named(column)) is not None:
        return place
    elif table.names:
        message = f"Found no column {quoted(column)} among {table.titles(range(table.width))}."
        message += suggestion(column, table.names)
    else:
        message = f"Found no column {quoted(column)}: the file has no header."
    raise Refusal("ambiguous-columns", message, table.line(0))


def name_of(place: int | None, table: Table) -> Column | None:
    """Return what a layout calls this column: its name, if no other has that, or else its number."""
    if place is None:
        return None
    return table.name(place) if table.named(table.name(place)) == place else place + 1


def runs_in(texts: Sequence[str]) -> Ints:
    """Return where each stretch of equal texts starts. A blank one belongs to the stretch before it."""
    filled = np.array([row for row, text in enumerate(texts) if text.strip() or not row])
    values = np.array(texts, dtype=object)[filled]
    starts: Ints = filled[np.concatenate([[True], values[1:] != values[:-1]])]
    return starts


def doubt_letter_case(document: Document, layout: Layout, form: Form, log: Log) -> None:
    """Warn where `where` has passed over rows that it would keep but for their letter case."""
    for column, wanted in (layout.where or {}).items():
        others = {name: value for name, value in (layout.where or {}).items() if name != column}
        table = table_of(document, replace(layout, where=others, listed=None), form)
        texts = {text.strip() for text in table.texts(_where_column(column, table))}
        if missed := sorted(text for text in texts - {wanted} if text.casefold() == wanted.casefold()):
            question = Question(f"the rows with {quoted(missed[0])}", "Spell it one way, as `where` has it.")
            question.doubt("other rows", f"rows with {quoted(wanted)}", log)


def _where_column(column: str, table: Table) -> int:
    return place_of(int(column) if _COLUMN_NUMBER.fullmatch(column) else column, table)


def untold(layout: Layout, table: Table) -> list[int]:
    """Return the columns to which the layout gives no job."""
    told = (layout.id, layout.text, layout.cluster, layout.query, layout.slice)
    taken = {
        told_place(column, table)
        for column in told
        if column != DOCUMENT or table.named(DOCUMENT) is not None
    }
    taken.update(_where_column(column, table) for column in layout.where or ())
    taken.update(place for columns in layout.fields.values() for place in places_of(columns, table))
    return [column for column in range(table.width) if column not in taken]

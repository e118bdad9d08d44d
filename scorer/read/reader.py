"""Applying a layout to a document. The gold and the runs are read by the same functions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scorer.base import limits
from scorer.base.arrays import LABEL, ROW, Ints, starts_of
from scorer.base.problems import Refusal, quoted
from scorer.read import conllu, delimited, lists
from scorer.read.cells import Cells, Record, plain_id
from scorer.read.document import Document
from scorer.read.layout import LINE, Form, Layout
from scorer.read.table import Table

_COLUMN_NUMBER = re.compile(r"-?[1-9]\d{0,2}")


def cells_of(table: Table, layout: Layout) -> dict[str, Cells]:
    """Return each field's cells. A field of several columns has a list or a record for each row."""
    cells: dict[str, Cells] = {}
    for field, columns in layout.fields.items():
        if not isinstance(columns, tuple):
            cells[field] = table.columns[table.place(columns)]
        elif field == LABEL and not table.names:
            message = "A column for each label needs a header that names them."
            raise Refusal("ambiguous-columns", message, table.line(0))
        else:
            cells[field] = table.gathered(table.places(columns))
    if layout.whole_rows:
        names = [table.name(column) or str(column) for column in range(table.width)]
        cells[ROW] = [Record(zip(names, row, strict=True)) for row in zip(*table.columns, strict=True)]
    return cells


def ids_of(table: Table, layout: Layout) -> list[str] | None:
    """Return each row's id, or None if the layout gives no ids."""
    columns = list(map(table.texts, table.places(layout.id)))
    return joined_ids(columns) if columns else None


def joined_ids(columns: Sequence[list[str]]) -> list[str]:
    """Return each row's id. An id that spans several columns has its parts joined by hyphens."""
    if len(columns) == 1:
        return columns[0]
    return ["-".join(map(plain_id, parts)) for parts in zip(*columns, strict=True)]


def tokens_of(document: Document, layout: Layout) -> Table:
    """Return a table with a row for each token, and with the first row of each sentence."""
    table = table_of(document, layout, "token")
    if layout.sentence and layout.sentence != LINE:
        return replace(table, starts=runs_in(table.texts(table.place(layout.sentence))))
    return table


def table_of(document: Document, layout: Layout, form: Form) -> Table:
    """Return all columns of a document. Tables are cached by `Layout.shape`, which ignores columns' jobs."""
    cache_key = (layout.shape, form)
    if cache_key not in document.tables:
        document.tables[cache_key] = _table(document, layout, form)
    return document.tables[cache_key]


def _table(document: Document, layout: Layout, form: Form) -> Table:
    is_delimited = document.is_delimited(form)
    table = delimited.table(document, layout, form) if is_delimited else document.structured_table(form)
    for column, wanted in (layout.where or {}).items():
        texts = table.texts(where_column(column, table))
        table = table.without([row for row, text in enumerate(texts) if text.strip() != wanted])
        if not len(table):
            raise Refusal("empty-file", f"No row has {quoted(wanted)} in column {quoted(column)}.")
    if layout.listed is not None:
        return _by_token(table, layout.listed)
    return conllu.words_only(table) if table.ranges and not layout.multiword else table


def _by_token(table: Table, length_column: int) -> Table:
    """Turn a row for each sentence into a row for each token. A column that holds no lists is left empty."""
    lengths = [len(lists.words(cell)) for cell in table.columns[length_column]]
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


def runs_in(texts: Sequence[str]) -> Ints:
    """Return where each sequence of equal texts starts. A blank text continues the sequence before it."""
    filled = np.array([row for row, text in enumerate(texts) if text.strip() or not row])
    values = np.array(texts, dtype=object)[filled]
    starts: Ints = filled[np.concatenate([[True], values[1:] != values[:-1]])]
    return starts


def where_column(column: str, table: Table) -> int:
    """Return the index of the column that a key of `where` gives. In TOML, even a numeric key is text."""
    return table.place(int(column) if _COLUMN_NUMBER.fullmatch(column) else column)

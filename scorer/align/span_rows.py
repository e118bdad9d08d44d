"""Files with a row for each span. A row with blank offsets only says that its document exists."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scorer.align import ids
from scorer.align.base import Expected, GoldFile
from scorer.align.items import Items, slices_of
from scorer.base.arrays import LABEL, Array, Ints, tuples
from scorer.base.problems import Log, Refusal, counted, quoted
from scorer.read import reader, writing
from scorer.read.cells import Cells, Record, is_blank
from scorer.read.layout import Column, Layout
from scorer.read.standoff import GAPS
from scorer.read.table import Table


def with_span_rows(table: Table, layout: Layout) -> Layout | None:
    """Return the complete layout if its `start` is a column, and not a key of the records in one column."""
    if layout.span_rows:
        return layout
    if layout.fields or not layout.start:
        return None
    if isinstance(layout.start, str) and table.named(layout.start) is None:
        return None
    if not layout.end or not (layout.id or table.named("id") is not None):
        message = "A file with a row for each span needs `id`, `start` and `end` in its layout."
        raise Refusal("ambiguous-columns", message, table.line(0))
    return replace(layout, span_rows=True).filled(id="id", offsets="characters")


def cells_of(table: Table, layout: Layout) -> list[tuple[Record, ...]]:
    """Return a list for each row, which holds the row's span as a record, or is empty if it has none."""
    columns = _span_columns(table, layout)
    records = (Record(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return [() if is_blank(record["start"]) and is_blank(record["end"]) else (record,) for record in records]


def _span_columns(table: Table, layout: Layout) -> dict[str, Cells]:
    """Return the column for each key of a span's record."""
    keys = {"start": layout.start or "start", "end": layout.end or "end", "label": layout.type}
    if layout.format:
        usual = {"label": "type", "text": "quote", GAPS: GAPS}
        keys |= {key: name for key, name in usual.items() if table.named(name) is not None}
    return {key: table.columns[table.place(column)] for key, column in keys.items() if column}


def _documents(table: Table, layout: Layout) -> list[str]:
    documents = [key.strip() for key in reader.ids_of(table, layout) or ()]
    if "" in documents:
        raise Refusal("missing-value", "This row has no id.", table.line(documents.index("")))
    return documents


def gold_file(table: Table, layout: Layout, blind: bool) -> tuple[GoldFile, Ints]:
    """Return the documents with their spans, and each row's document."""
    documents = _documents(table, layout)
    rows_of: dict[str, list[int]] = {}
    for row, key in enumerate(documents):
        rows_of.setdefault(key, []).append(row)
    first_rows = [rows[0] for rows in rows_of.values()]

    def of_each_document(column: Column) -> list[str]:
        """Return the first cell that is not empty among each document's rows."""
        texts = table.texts(table.place(column))
        return [next(filter(None, (texts[row] for row in rows)), "") for rows in rows_of.values()]

    items = Items(
        keys=list(rows_of),
        lines=table.lines[first_rows],
        texts={"text": of_each_document(layout.text)} if layout.text else {},
        text_name="text" if layout.text else None,
        slices=slices_of(of_each_document(layout.slice)) if layout.slice else {},
        clusters=np.array(of_each_document(layout.cluster), object) if layout.cluster else None,
    )
    cells = cells_of(table, layout)
    spans = [tuple(span for row in rows for span in cells[row]) for rows in rows_of.values()]
    return GoldFile(items, {} if blind else {LABEL: spans}, layout), ids.by_id(documents, items)


def documents_of(table: Table, layout: Layout, expected: Expected, log: Log) -> Ints:
    """Return the gold's document for each row of a run, or -1 for one that the gold lacks."""
    gold = expected.items
    documents = _documents(table, layout)
    items = ids.by_id(documents, gold)
    unknown = np.flatnonzero(items < 0)
    count = len({documents[row] for row in unknown})
    if count and expected.surplus and len(unknown) < len(items):
        log.add("adapted", f"Skipped {counted(count, 'document')} that the test set lacks.")
    elif count:
        message = f"The test set has no document {quoted(documents[unknown[0]])}."
        message += f" Its first is {quoted(gold.keys[0])}."
        log.add("unknown-id", message, table.line(unknown[0]), count, remedies=[{"surplus": True}])
    if absent := len(gold) - ids.covered(items):
        lacking = f"{absent:,} of the {counted(len(gold), 'document')}"
        if layout.format:
            log.add("absent-items", f"The run has no file for {lacking}, so it predicts no spans there.")
        else:
            log.add("adapted", f"The run has no row for {lacking}, so it predicts no spans there.")
    return items


def by_document(spans: Array, lines: Ints, items: Ints, size: int) -> tuple[Array, Ints]:
    """Return each document's spans and its first line, given those of each row."""
    gathered: list[set[tuple[int, ...]]] = [set() for _ in range(size)]
    for item, row_spans in zip(items.tolist(), spans, strict=True):
        gathered[item].update(row_spans)
    first_lines = np.zeros(size, np.intp)
    first_lines[items[::-1]] = lines[::-1]
    return tuples([tuple(sorted(document_spans)) for document_spans in gathered]), first_lines


def written(keys: Sequence[str], spans: Sequence[Sequence[Sequence[object]]], layout: Layout) -> str:
    """Return a run that this layout reads. A span is [start, end] or [start, end, type]."""
    # The last cell, "span", lands in the column `type` only if the span has no type.
    rows = [(key, *span, "span") for key, item_spans in zip(keys, spans, strict=True) for span in item_spans]
    jobs = ["id", "start", "end", "type"] if layout.type else ["id", "start", "end"]
    columns = {job: [str(row[place]) for row in rows] for place, job in enumerate(jobs)}
    return writing.by_layout(layout, columns, {})

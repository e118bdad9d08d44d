"""Spans of characters in each row's text."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from scorer.align import offsets, span_rows
from scorer.align.base import Aligned, Expected, GoldFile
from scorer.align.items import Items
from scorer.align.rows import Rows
from scorer.base.arrays import LABEL, Array, Ints, Values
from scorer.base.problems import Log, Refusal, Remedy, has_errors, quoted
from scorer.base.toml_keys import LABELS, SWITCH, key
from scorer.fields import gold_labels
from scorer.fields.base import Field, Spelling
from scorer.fields.labels import LabelField
from scorer.fields.spans import OFFSETS, SpanField, packed, parsed
from scorer.kinds.base import Gold, Kind, Task
from scorer.kinds.span_pair import SpanPair
from scorer.metrics import entities
from scorer.metrics.base import Known, Metric, by_name
from scorer.metrics.overlap import Overlap
from scorer.read import delimited, reader, writing
from scorer.read.cells import Cells, is_blank, is_prose
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.names import name_words
from scorer.read.table import Table

_METRICS: dict[str, Metric[SpanPair]] = {
    **entities.catalogue(),
    **by_name(
        Overlap(family="char_f1", words="character F1", way="dice"),
        Overlap(family="char_iou", words="character IoU", way="jaccard"),
    ),
}


class RowsOfText(Rows):
    """Rows that keep their text exactly as it is written, since span offsets refer to it."""

    def pack_suffix(self, items: Items) -> str:
        return ".jsonl"  # JSON keeps every space and line break

    def read_gold(self, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        if layout.span_rows:
            return _gold_of_span_rows(self.table(document, layout), layout, blind, log)
        file = super().read_gold(document, layout, blind, log)
        items = file.items
        if file.layout.text is None:
            items = replace(items, text_name=_text_column(items))
        if items.text_name is None or not document.is_delimited(self.form):
            return replace(file, items=items)
        table = reader.table_of(document, file.layout, self.form)
        column = next(c for c in range(table.width) if table.texts(c) == items.texts[items.text_name])
        exact = delimited.verbatim(document, file.layout, table, column)
        return replace(file, items=replace(items, texts={**items.texts, items.text_name: exact}))

    def align(self, document: Document, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
        """Align the rows, and then convert their offsets to character offsets."""
        if layout.span_rows:
            return _run_of_span_rows(self.table(document, layout), layout, expected, log)
        run = super().align(document, layout, expected, log)
        items = expected.items
        if run is None or has_errors(log.problems):
            return run
        spans = _in_characters(run.values[LABEL], items, layout)
        return replace(run, values=Values(run.values | {LABEL: spans}))

    def write_inputs(self, items: Items) -> str:
        texts = {name: texts for name, texts in items.texts.items() if name != items.text_name}
        if items.text_name:
            texts["text"] = items.texts[items.text_name]
        slices = {"slice": items.slice_names} if items.slices else {}
        return writing.json_lines({"id": items.keys, **slices, **texts})

    def write_run(self, items: Items, predictions: Mapping[str, list[str]], layout: Layout) -> str:
        if items.text_name:  # an empty text can have no span
            texts = items.texts[items.text_name]
            rows = zip(predictions[LABEL], texts, strict=True)
            predictions = {LABEL: [spans if text else "[]" for spans, text in rows]}
        spans = [json.loads(cell) for cell in predictions[LABEL]]
        if layout.start and not layout.fields:
            return span_rows.written(items.keys, spans, layout)
        if layout.start or layout.end or layout.type:
            predictions = {LABEL: _as_json_records(spans, layout)}
        return super().write_run(items, predictions, layout)


def _text_column(items: Items) -> str | None:
    """Return the only column that is named "text", or else the only column of prose, if there is one."""
    named = [name for name in items.texts if name_words(name) == ["text"]]
    candidates = named or [name for name, texts in items.texts.items() if is_prose(texts)]
    return candidates[0] if len(candidates) == 1 else None


def _as_json_records(spans_by_item: list[list[Any]], layout: Layout) -> list[str]:
    """Return each item's spans as a JSON list of records, with the keys that the layout names."""
    keys = [str(layout.start or "start"), str(layout.end or "end"), str(layout.type or "label")]
    records_by_item = [[dict(zip(keys, span, strict=False)) for span in spans] for spans in spans_by_item]
    return [json.dumps(records, ensure_ascii=False) for records in records_by_item]


def _in_characters(spans: Array, items: Items, layout: Layout) -> Array:
    """Return the spans with character offsets. Converting from another unit needs the texts."""
    if items.text_name is not None:
        return offsets.converted(spans, items.texts[items.text_name], layout)
    if layout.offsets not in (None, "characters"):
        message = f"Offsets in {layout.offsets} need the gold's texts."
        raise Refusal("invalid-span", message, None, [{"gold_layout.text": ...}])
    return spans


def _gold_of_span_rows(table: Table, layout: Layout, blind: bool, log: Log) -> GoldFile:
    """Read a gold with one span per row. Each row is checked first, so that an error names its line."""
    file, documents = span_rows.gold_file(table, layout, blind)
    rows = parsed(span_rows.cells_of(table, layout), table.lines, Spelling.of(layout), log, "gold_layout")
    row_items = file.items.taken(documents)
    spans = _in_characters(packed(rows, [0] * len(rows)), row_items, layout)
    _check_ends(row_items, spans, table.lines, "gold_layout", log)
    return replace(file, cells={LABEL: [()] * len(file.items)}) if has_errors(log.problems) else file


def _run_of_span_rows(table: Table, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
    """Read a run with one span per row. Each row is checked first, so that an error names its line."""
    documents = span_rows.documents_of(table, layout, expected, log)
    table = table.without(np.flatnonzero(documents < 0))
    documents = documents[documents >= 0]
    if has_errors(log.problems):
        return None
    row_items = expected.items.taken(documents)
    spans = expected.label.read(span_rows.cells_of(table, layout), table.lines, log)
    spans = _in_characters(spans, row_items, layout)
    if expected.check_text:
        _check_ends(row_items, spans, table.lines, "run_layout", log)
    spans, lines = span_rows.by_document(spans, table.lines, documents, len(expected.items))
    return Aligned(Values({LABEL: spans}), lines, layout)


@dataclass(frozen=True, kw_only=True)
class Spans(Kind[SpanPair]):
    name = "spans"
    alignment = RowsOfText("list")

    labels: tuple[str, ...] = key(LABELS, ())  # the span types; empty if the spans are untyped
    numbered: bool = key(SWITCH, False)

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        order = self.labels if self.numbered else ()
        return {LABEL: SpanField(self.labels, spelling, order, task.metric.of_types)}

    def metrics(self) -> Mapping[str, Metric[SpanPair]]:
        return _METRICS

    def pair(self, gold: Gold, run: Values) -> SpanPair:
        return SpanPair(gold, run, self.labels)

    def usual_metrics(self) -> Sequence[str]:
        return "entity_macro_f1", "entity_micro_f1", "char_f1", "char_iou"

    def default_metric(self) -> str:
        return "entity_micro_f1" if self.labels else "char_f1"

    def with_more_labels(self, labels: Collection[str]) -> Self:
        return replace(self, labels=gold_labels.in_order({*self.labels, *labels}))

    def known(self) -> Known:
        return Known(self.labels, self.labels)

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        rows = parsed(cells[LABEL], items.lines, task.gold_spelling, log, "gold_layout")
        names = [span.type for row in rows for span in row]
        has_types = not all(map(is_blank, names))
        if has_types and not self.labels:
            task = replace(task, found_labels=gold_labels.counted(names))
        labels = self.labels or gold_labels.found_in(task.found_labels)
        codes = [0] * len(names)
        if has_types or len(labels) > 1:
            field = LabelField(labels, Spelling(), labels if self.numbered else ())
            span_lines = np.repeat(items.lines, list(map(len, rows)))
            codes = gold_labels.coded(field, task.label_map, names, span_lines, log).tolist()
        spans = _in_characters(packed(rows, codes), items, task.gold_layout)
        if task.check_text:
            _check_ends(items, spans, items.lines, "gold_layout", log)
        return task.having(labels=labels), Values({LABEL: spans})

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        if task.check_text:
            _check_ends(items, run.values[LABEL], run.lines, "run_layout", log)


def _check_ends(items: Items, values: Array, lines: Ints, layout: str, log: Log) -> None:
    """Report spans that end beyond their text. `layout` is the key that the remedies change."""
    if items.text_name is None:
        return
    texts = items.texts[items.text_name]
    beyond = [row for row, spans in enumerate(values) for _, end, *_ in spans if end > len(texts[row])]
    if beyond:
        row = beyond[0]
        message = (
            f"A span of item {quoted(items.keys[row])} ends at {max(end for _, end, *_ in values[row]):,}, "
            f"but its text has {len(texts[row]):,} characters. "
            f"{OFFSETS}"
        )
        remedies: list[Remedy] = [{f"{layout}.offsets": unit} for unit in ("utf-16", "bytes")]
        remedies.append({"check_text": False})
        log.add("invalid-span", message, int(lines[row]), len(beyond), remedies=remedies)

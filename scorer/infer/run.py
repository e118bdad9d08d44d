"""The layout of a run, from the file and the gold together."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import numpy as np

from scorer.align import from_spans, ids, span_rows, token_order
from scorer.align.base import Aligned, Expected, in_order
from scorer.align.items import Items
from scorer.align.span_rows import with_span_rows
from scorer.base.arrays import LABEL
from scorer.base.problems import Log, Refusal, listed, quoted
from scorer.fields.base import Spelling
from scorer.infer import answers, classes, keys, labels, offsets, shape
from scorer.infer.answers import Rank, RunTable
from scorer.infer.columns import Column, free_columns, mostly
from scorer.infer.doubts import doubt, either
from scorer.infer.header import Hints
from scorer.kinds.base import Gold, Task
from scorer.kinds.tagging.kind import Tagging
from scorer.read import reader
from scorer.read.cells import is_mark, is_number, unquoted
from scorer.read.document import Document
from scorer.read.layout import LINE, Layout
from scorer.read.names import role
from scorer.read.table import Table

_OF_THE_SHAPE = (
    "separator",
    "skip",
    "comment",
    "header",
    "blank_lines",
    "sentence",
    "where",
    "worksheet",
    "listed",
)
_DIGITS = re.compile("[0-9]{1,18}")


def shape_of(document: Document, layout: Layout, task: Task, expected: Expected, log: Log) -> Layout:
    """Return the layout as far as it cuts the file into rows and columns."""
    gold = expected.items
    form = task.kind.alignment.form
    has_tokens = form == "token"

    def is_id(cell: str) -> bool:
        if has_tokens:
            return unquoted(cell) == gold.keys[0] != ""
        return unquoted(cell) in gold.row_of or (
            cell.isdecimal() and len(cell) < 10 and int(cell) <= len(gold)
        )

    hints = Hints(
        layout="run_layout",
        is_answer=expected.label.marks_data,
        is_id=is_id,
        names=(task.column_name, gold.label_name, gold.id_name or None),
        rows=len(gold),
        sentences=gold.units,
        is_open=expected.label.is_open,
    )
    return shape.of(document, layout, form, hints, log)


def layout_of(
    document: Document, layout: Layout, gold: Gold, expected: Expected, lists: classes.Lists, log: Log
) -> Layout:
    """Return the complete layout of a run. `lists` are the lists of classes that lie beside it."""
    task = gold.task
    usable = {} if layout.classes or not lists else classes.usable(lists, task, log)
    if usable:
        spelling = Spelling.of(replace(layout, classes=next(iter(usable.values()))), task.label_map)
        expected = replace(expected, fields=task.fields(spelling))
    has_tokens = task.kind.alignment.form == "token"
    if has_tokens and (of_spans := _of_spans(document, layout, task, expected, log)):
        return of_spans
    if task.holds_a_run and not layout.format:
        layout = replace(layout, comment_lines=gold.layout.comment_lines)
        layout = layout.filled(**{key: getattr(gold.layout, key) for key in _OF_THE_SHAPE})
    layout = shape_of(document, layout, task, expected, log)
    table = task.kind.alignment.table(document, layout)
    if of_spans := with_span_rows(table, layout):
        return of_spans
    if layout.sentence == LINE and table.width == 1:
        layout = layout.filled(label=1)
    if has_tokens:
        layout = _of_tokens(layout, table, gold, expected, log)
    else:
        layout = _of_rows(layout, table, gold, expected, log)
    layout = classes.with_classes(layout, table, task, usable, log)
    if task.kind.name == "regression":
        labels.doubt_thousands(table.texts(table.places(layout.label)[0]), log)
    return classes.with_confidence(layout, table, task, log)


def _with_answers(layout: Layout, columns: list[Column], run: RunTable, gold: Gold, log: Log) -> Layout:
    """Choose the answers. In a file that holds the gold too, no column is on both sides."""
    if not gold.task.holds_a_run or layout.format:
        return answers.with_answers(layout, columns, run, log)
    table = run.table
    of_the_gold = {place for job in gold.layout.fields.values() for place in table.places(job)}
    if not of_the_gold.isdisjoint(place for job in layout.fields.values() for place in table.places(job)):
        raise Refusal(
            "ambiguous-columns", "One column cannot be both the gold and the predictions.", table.line(0)
        )
    others = [column for column in columns if column.place not in of_the_gold]
    if not layout.fields and not any(answers.could_be_answers(column, run) for column in others):
        message = "The file has the gold, and no column of predictions beside it. Add one named 'prediction'."
        raise Refusal("ambiguous-columns", message, table.line(0), reason="no run")
    return answers.with_answers(layout, others, run, log)


def _of_rows(layout: Layout, table: Table, gold: Gold, expected: Expected, log: Log) -> Layout:
    items = expected.items
    if gold.task.holds_a_run and not layout.format:
        taken = table.places(gold.layout.id) + table.places(gold.layout.query)
        columns = [column for column in free_columns(table, layout) if column.place not in taken]
        layout = replace(layout, id=False)
        return _with_answers(
            layout, columns, RunTable(table, in_order(len(table), items), gold.task, expected), gold, log
        )
    columns = free_columns(table, replace(layout, text=None))
    may_share = (len(columns) > 1 or bool(layout.fields)) and not gold.task.needs_rows
    shared = keys.shared_columns(columns, expected) if may_share and items.texts else []
    if not layout.fields and len(shared) == len(columns):
        shared = [one for one in shared if one.is_exact][: len(columns) - 1]
    layout = keys.with_ids(layout, table, columns, shared, items, log)
    rows = ids.items_of(table, layout, items)
    explained = {*table.places(layout.id), *table.places(layout.text), *(one.column.place for one in shared)}
    run = RunTable(table, rows, gold.task, expected)
    layout = answers.with_answers(layout, [one for one in columns if one.place not in explained], run, log)
    jobs = {place for job in (layout.id, *layout.fields.values()) for place in table.places(job)}
    keys.check_rows(layout, [one for one in columns if one.place not in jobs], shared, rows, expected, log)
    return layout.assuming("offsets") if gold.task.kind.name == "spans" and layout.offsets is None else layout


def _of_tokens(layout: Layout, table: Table, gold: Gold, expected: Expected, log: Log) -> Layout:
    columns = free_columns(table, layout)
    if layout.text is None and len(columns) > (0 if layout.label else 1):
        tokens = _token_column(columns, expected)
        layout = layout.filled(text=tokens and tokens.called)
        columns = [column for column in columns if column is not tokens]
    if layout.id is None and not (layout.text and expected.items.has_keys and expected.check_text):
        layout = layout.assuming("row order")
    run = RunTable(table, token_order.places_of(table, expected.items), gold.task, expected)
    return _with_answers(layout, columns, run, gold, log)


def _token_column(columns: list[Column], expected: Expected) -> Column | None:
    gold = expected.items
    exact = [column for column in columns if gold.has_keys and column.texts == gold.keys]
    named = [column for column in columns if column.role == "token" and "id" not in column.name.lower()]
    if exact or named:
        return (exact or named)[0]
    words = [
        column
        for column in columns
        if column.role in ("unknown", "other", "sentence")
        and column.type not in ("empty", "list")
        and not mostly(is_number, column.some, 0.5)
        and (expected.label.is_open or expected.label.share(column.cells) < 0.5)
    ]
    known = {column: np.mean([unquoted(text) in gold.row_of for text in column.some]) for column in words}
    best = max(words, key=known.__getitem__, default=None)
    if best and known[best] > 0.3:
        return best
    # Words that are not the gold's are still tokens, of another text. The last column is left for tags.
    return words[0] if words and words[0].place < words[0].table.width - 1 else None


def _of_spans(document: Document, layout: Layout, task: Task, expected: Expected, log: Log) -> Layout | None:
    """Return the layout of a tagging run that has a list of character spans for each sentence."""
    records = document.tree.value if document.tree else None
    if not isinstance(records, list) or not records:
        return None
    key = layout.label if isinstance(layout.label, str) else None
    if key is None and isinstance(records[0], dict):
        key = _key_of_spans(records, task, expected, log)
    if not from_spans.holds_spans(records, key):
        return None
    if layout.id is not False and all(
        isinstance(record, dict) and "text" not in record for record in records
    ):
        for name in [name for name in records[0] if name == layout.id or role(name) in ("id", "index")]:
            numbers = [
                [int(digits) for digits in _DIGITS.findall(str(record.get(name)))] for record in records
            ]
            if numbers != sorted(numbers):
                message = (
                    f"The records were taken in the test set's order, and not in that of {quoted(name)}."
                )
                doubt(log, f"{message} Give each record its 'text'.", [{"run_layout.id": False}])
                break
    layout = replace(layout, label=key, has_spans=True)
    has_texts = isinstance(records[0], dict) and "text" in records[0]
    return layout if has_texts or layout.id is not None else layout.assuming("row order")


def _key_of_spans(records: list[Any], task: Task, expected: Expected, log: Log) -> str | None:
    ranks = {
        name: answers.rank_of(name, task, expected)
        for name, value in records[0].items()
        if type(value) is list
    }
    least = Rank.QUALIFIED if max(ranks.values(), default=0) >= Rank.QUALIFIED else Rank.NAMED
    named = sorted((name for name in ranks if ranks[name] >= least), key=ranks.__getitem__, reverse=True)
    if not any(from_spans.holds_spans(records, name) for name in named):
        return None
    by_spans: dict[str, str] = {}
    for name in named:
        spans = [from_spans.spans_of(record, name) for record in records]
        if any(spans):
            by_spans.setdefault(repr(spans), name)
    best, *others = by_spans.values() or named[:1]
    remedies = [{"run_layout.label": name} for name in (best, *others)]
    message = (
        f"The predictions could be in the field {either(map(quoted, (best, *others)))}. "
        "Name theirs 'prediction'."
    )
    if others and ranks[others[0]] == ranks[best]:
        raise Refusal("ambiguous-columns", message, None, remedies)
    if others:
        doubt(log, f"{message} The first was taken.", remedies)
    return best


def review(document: Document, run: Aligned, gold: Gold, expected: Expected, scored: Items, log: Log) -> None:
    """Doubt a run that was read without an error, where its values speak against the reading."""
    task = gold.task
    if task.kind.name == "spans":
        table = task.kind.alignment.table(document, run.layout)
        items = expected.items
        rows = ids.items_of(table, run.layout, items).tolist()
        is_by_span = run.layout.span_rows
        cells = (
            span_rows.cells_of(table, run.layout) if is_by_span else reader.cells_of(table, run.layout)[LABEL]
        )
        texts = items.texts[items.text_name] if items.text_name and task.check_text else None
        own_texts = texts and [texts[item] for item in rows]
        own_cells = [cell if item >= 0 else () for cell, item in zip(cells, rows, strict=True)]
        offsets.review(own_cells, own_texts, table.lines, run.layout, "run_layout", log)
    if isinstance(task.kind, Tagging) and not task.kind.run_scheme:
        _review_scheme(task, task.kind, run, scored, log)
    if task.has_guessed_labels and task.kind.name == "classification" and not task.kind.is_open:
        used = set(run.values[LABEL].tolist())
        for code, label in enumerate(task.kind.known().labels if len(used) > 1 else ()):
            if is_mark(label) and code not in used:
                labels.doubt_a_mark(label, task, log)


def _review_scheme(task: Task, kind: Tagging, run: Aligned, items: Items, log: Log) -> None:
    own, expected, counted_in = kind.schemes_of(run)
    if own is expected:
        return
    remedies = [{"run_scheme": scheme.name} for scheme in (own, expected)]
    tagged = kind.tags.tagged(run.values[LABEL], items)
    is_strict = any(part.family.startswith("strict_") for part in task.metric.simple_parts)
    if is_strict and len(np.unique(tagged.prefix)) == 1 and tagged.fits(expected):
        doubt(log, f"The tags were taken for {own.name}, but may be ill-formed {expected.name}.", remedies)
    if own is not counted_in and own.prefixes == counted_in.prefixes and not task.metric.of_entities:
        message = (
            f"The tags look like {own.name}, but were counted as they are written, "
            f"and not as {counted_in.name}."
        )
        doubt(log, message, remedies)


def doubt_new_labels(new_labels: set[str], gold: Gold, log: Log) -> None:
    """Warn of labels that only the run has, and that may be other spellings of the gold's."""
    message = (
        f"The run predicts {listed(sorted(new_labels))}, which the gold never has, so that counts as wrong. "
        "It could also be another spelling of one of the gold's labels."
    )
    doubt(log, message, [{"labels": gold.task.table()["labels"]}, {"label_map": ...}])

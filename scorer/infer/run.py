"""Inferring a run's layout from its file and the gold, and checking the values that it then gives."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from scorer.align import from_spans, ids, span_rows, token_order
from scorer.align.base import Aligned, Expected, in_order
from scorer.align.items import Items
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
from scorer.read.cells import is_number, is_placeholder, unquoted
from scorer.read.document import Document
from scorer.read.layout import LINE, Layout
from scorer.read.names import role
from scorer.read.table import Table

# The keys of a layout that say how a file is split into rows and columns.
_SHAPE_KEYS = (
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
    """Return the layout with the keys that split the file into rows and columns."""
    gold = expected.items
    form = task.kind.alignment.form
    has_tokens = form == "token"

    def is_id(cell: str) -> bool:
        if has_tokens:
            return unquoted(cell) == gold.keys[0] != ""
        is_a_row_number = cell.isdecimal() and len(cell) < 10 and int(cell) <= len(gold)
        return is_a_row_number or unquoted(cell) in gold.row_of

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
    document: Document, layout: Layout, gold: Gold, expected: Expected, lists: classes.ClassLists, log: Log
) -> Layout:
    """Return the complete layout of a run. `lists` are the lists of classes in the files beside it."""
    task = gold.task
    lists = classes.usable_lists(lists, task, log) if lists and not layout.classes else {}
    if lists:
        spelling = Spelling.of(replace(layout, classes=tuple(next(iter(lists.values())))), task.label_map)
        expected = replace(expected, fields=task.fields(spelling))
    has_tokens = task.kind.alignment.form == "token"
    if has_tokens and (span_layout := _span_list_layout(document, layout, task, expected, log)):
        return span_layout
    if _is_in_the_gold_file(layout, task):
        layout = _with_shape_of(gold.layout, layout)
    layout = shape_of(document, layout, task, expected, log)
    table = task.kind.alignment.table(document, layout)
    if span_layout := span_rows.with_span_rows(table, layout):
        return span_layout
    layout = _with_columns(layout, table, gold, expected, log)
    layout = classes.with_classes(layout, table, task, lists, log)
    if task.kind.name == "regression":
        labels.doubt_thousands(table.texts(table.places(layout.label)[0]), log)
    return classes.with_confidence(layout, table, task, log)


def _is_in_the_gold_file(layout: Layout, task: Task) -> bool:
    """Return whether the predictions are further columns of the gold's table."""
    return task.includes_predictions and not layout.format


def _with_shape_of(gold_layout: Layout, layout: Layout) -> Layout:
    layout = replace(layout, comment_lines=gold_layout.comment_lines)
    return layout.filled(**{key: getattr(gold_layout, key) for key in _SHAPE_KEYS})


def _with_columns(layout: Layout, table: Table, gold: Gold, expected: Expected, log: Log) -> Layout:
    """Return the layout with the columns of the ids or tokens, and those of the answers."""
    if layout.sentence == LINE and table.width == 1:
        layout = layout.filled(label=1)
    if gold.task.kind.alignment.form == "token":
        return _token_layout(layout, table, gold, expected, log)
    if not _is_in_the_gold_file(layout, gold.task):
        return _row_layout(layout, table, gold.task, expected, log)
    gold_ids = table.places(gold.layout.id) + table.places(gold.layout.query)
    columns = _except(free_columns(table, layout), gold_ids)
    run = RunTable(table, in_order(len(table), expected.items), gold.task, expected)
    return _with_answers_beside_the_gold(replace(layout, id=False), columns, run, gold.layout, log)


def _except(columns: list[Column], places: Collection[int]) -> list[Column]:
    return [column for column in columns if column.place not in places]


def _answer_places(table: Table, layout: Layout) -> set[int]:
    return {place for columns in layout.fields.values() for place in table.places(columns)}


def _with_answers_beside_the_gold(
    layout: Layout, columns: list[Column], run: RunTable, gold_layout: Layout, log: Log
) -> Layout:
    """Choose the answers in a file that holds the gold too, where no column may serve as both."""
    gold_places = _answer_places(run.table, gold_layout)
    if gold_places & _answer_places(run.table, layout):
        message = "One column cannot be both the gold and the predictions."
        raise Refusal("ambiguous-columns", message, run.first_line)
    others = _except(columns, gold_places)
    if not layout.fields and not any(answers.could_be_answers(column, run) for column in others):
        message = "The file has the gold, and no column of predictions beside it. Add one named 'prediction'."
        raise Refusal("ambiguous-columns", message, run.first_line, reason="no run")
    return answers.with_answers(layout, others, run, log)


# A row for each item


def _row_layout(layout: Layout, table: Table, task: Task, expected: Expected, log: Log) -> Layout:
    columns = free_columns(table, replace(layout, text=None))
    shared = _shared_columns(columns, layout, task, expected)
    layout = keys.with_ids(layout, table, columns, shared, expected.items, log)
    items = ids.items_of(table, layout, expected.items)
    inputs = {*table.places(layout.id), *table.places(layout.text), *(match.column.place for match in shared)}
    run = RunTable(table, items, task, expected)
    layout = answers.with_answers(layout, _except(columns, inputs), run, log)
    used = {*table.places(layout.id), *_answer_places(table, layout)}
    keys.check_rows(layout, _except(columns, used), shared, items, expected, log)
    return layout.assuming("offsets") if task.kind.name == "spans" and layout.offsets is None else layout


def _shared_columns(
    columns: list[Column], layout: Layout, task: Task, expected: Expected
) -> list[keys.SharedColumn]:
    """Return the columns that the gold has too, leaving at least one column for the answers."""
    has_a_spare_column = len(columns) > 1 or bool(layout.fields)
    if not has_a_spare_column or task.needs_rows or not expected.items.texts:
        return []
    shared = keys.shared_columns(columns, expected)
    if not layout.fields and len(shared) == len(columns):
        return [match for match in shared if match.is_exact][: len(columns) - 1]
    return shared


# A row for each token


def _token_layout(layout: Layout, table: Table, gold: Gold, expected: Expected, log: Log) -> Layout:
    columns = free_columns(table, layout)
    has_a_spare_column = len(columns) > (0 if layout.label else 1)
    if layout.text is None and has_a_spare_column and (tokens := _token_column(columns, expected)):
        layout = replace(layout, text=tokens.called)
        columns.remove(tokens)
    tokens_are_checked = layout.text and expected.items.has_keys and expected.check_text
    if layout.id is None and not tokens_are_checked:
        layout = layout.assuming("row order")
    run = RunTable(table, token_order.places_of(table, expected.items), gold.task, expected)
    if _is_in_the_gold_file(layout, gold.task):
        return _with_answers_beside_the_gold(layout, columns, run, gold.layout, log)
    return answers.with_answers(layout, columns, run, log)


def _token_column(columns: list[Column], expected: Expected) -> Column | None:
    """Return the column that has exactly the gold's tokens, or is named like tokens, or looks like them."""
    gold = expected.items
    for column in columns:
        if gold.has_keys and column.texts == gold.keys:
            return column
    for column in columns:
        if column.role == "token" and "id" not in column.name.lower():
            return column
    return _likeliest_tokens([column for column in columns if _may_hold_words(column, expected)], gold)


def _may_hold_words(column: Column, expected: Expected) -> bool:
    return (
        column.role in ("unknown", "other", "sentence")
        and column.type not in ("empty", "list")
        and not mostly(is_number, column.sample_texts, 0.5)
        and (expected.label.is_open or expected.label.share(column.cells) < 0.5)
    )


def _likeliest_tokens(columns: list[Column], gold: Items) -> Column | None:
    def share_in_the_gold(column: Column) -> float:
        return float(np.mean([unquoted(text) in gold.row_of for text in column.sample_texts]))

    if not columns:
        return None
    best = max(columns, key=share_in_the_gold)
    if share_in_the_gold(best) > 0.3:
        return best
    # Words that the gold lacks may be the tokens of another text. The last column is kept for the tags.
    first = columns[0]
    return first if first.place < first.table.width - 1 else None


# A list of spans for each sentence


def _span_list_layout(
    document: Document, layout: Layout, task: Task, expected: Expected, log: Log
) -> Layout | None:
    """Return the layout of a tagging run that has a list of character spans for each sentence."""
    records = document.tree.value if document.tree else None
    if not isinstance(records, list) or not records:
        return None
    key = layout.label if isinstance(layout.label, str) else None
    if key is None and isinstance(records[0], dict):
        key = _span_key(records, task, expected, log)
    if not from_spans.holds_spans(records, key):
        return None
    layout = replace(layout, label=key, has_spans=True)
    if isinstance(records[0], dict) and "text" in records[0]:
        return layout
    _doubt_unsorted_ids(records, layout, log)
    return layout.assuming("row order") if layout.id is None else layout


def _doubt_unsorted_ids(records: list[Any], layout: Layout, log: Log) -> None:
    """Warn if records without texts, which are matched by position, have ids that are out of order."""
    if layout.id is False or not all(isinstance(record, dict) and "text" not in record for record in records):
        return
    for key in records[0]:
        if key != layout.id and role(key) not in ("id", "index"):
            continue
        numbers = [list(map(int, _DIGITS.findall(str(record.get(key))))) for record in records]
        if numbers != sorted(numbers):
            message = (
                f"The records were matched by position, but the values of {quoted(key)} are out of order. "
                "Give each record its 'text'."
            )
            doubt(log, message, [{"run_layout.id": False}])
            return


def _span_key(records: list[Any], task: Task, expected: Expected, log: Log) -> str | None:
    """Return the key under which the records have their predicted spans."""
    ranks = _best_named_lists(records[0], task, expected)
    if not any(from_spans.holds_spans(records, key) for key in ranks):
        return None
    best, *others = _keys_with_distinct_spans(records, list(ranks))
    if not others:
        return best
    remedies = [{"run_layout.label": key} for key in (best, *others)]
    message = (
        f"The predictions could be in the field {either(map(quoted, (best, *others)))}. "
        "Name the field of predictions 'prediction'."
    )
    if ranks[others[0]] == ranks[best]:
        raise Refusal("ambiguous-columns", message, None, remedies)
    doubt(log, f"{message} The first of these fields was used.", remedies)
    return best


def _best_named_lists(record: dict[str, Any], task: Task, expected: Expected) -> dict[str, Rank]:
    """Return the ranks of the keys that hold a list and are named like predictions, highest first."""
    ranks = {
        key: answers.rank_of(key, task, expected) for key, value in record.items() if type(value) is list
    }
    has_a_prediction = any(rank >= Rank.QUALIFIED_PRED for rank in ranks.values())
    lowest = Rank.QUALIFIED_PRED if has_a_prediction else Rank.GENERIC
    best_first = sorted(ranks, key=ranks.__getitem__, reverse=True)
    return {key: ranks[key] for key in best_first if ranks[key] >= lowest}


def _keys_with_distinct_spans(records: list[Any], candidates: list[str]) -> list[str]:
    """Drop each key that has no spans, or the same as an earlier key. If all are empty, keep the first."""
    by_spans: dict[str, str] = {}
    for key in candidates:
        spans = [from_spans.spans_of(record, key) for record in records]
        if any(spans):
            by_spans.setdefault(repr(spans), key)
    return list(by_spans.values()) or [candidates[0]]


# Checking a run after it has been read


def review(document: Document, run: Aligned, gold: Gold, expected: Expected, scored: Items, log: Log) -> None:
    """Warn if the values of a run that was read without an error suggest that it was misread."""
    task = gold.task
    if task.kind.name == "spans":
        _review_offsets(document, run.layout, task, expected.items, log)
    if isinstance(task.kind, Tagging) and not task.kind.run_scheme:
        _review_scheme(task, task.kind, run, scored, log)
    if task.has_guessed_labels and task.kind.name == "classification" and not task.kind.is_open:
        _review_unpredicted_labels(task, run, log)


def _review_offsets(document: Document, layout: Layout, task: Task, gold: Items, log: Log) -> None:
    table = task.kind.alignment.table(document, layout)
    items = ids.items_of(table, layout, gold).tolist()
    cells = span_rows.cells_of(table, layout) if layout.span_rows else reader.cells_of(table, layout)[LABEL]
    matched_cells = [cell if item >= 0 else () for cell, item in zip(cells, items, strict=True)]
    texts = gold.texts[gold.text_name] if gold.text_name and task.check_text else None
    row_texts = [texts[item] for item in items] if texts else None
    offsets.review(matched_cells, row_texts, table.lines, layout, "run_layout", log)


def _review_unpredicted_labels(task: Task, run: Aligned, log: Log) -> None:
    """Warn of a gold label such as 'NA' that the run never predicts, since it may mark unlabelled items."""
    predicted = set(run.values[LABEL].tolist())
    if len(predicted) < 2:
        return
    for code, label in enumerate(task.kind.known().labels):
        if is_placeholder(label) and code not in predicted:
            labels.doubt_a_mark(label, task, log)


def _review_scheme(task: Task, kind: Tagging, run: Aligned, items: Items, log: Log) -> None:
    """Warn if the run's tags seem to follow another scheme than the gold's, and the score may suffer."""
    run_scheme, gold_scheme, counted_in = kind.schemes_of(run)
    if run_scheme is gold_scheme:
        return
    remedies = [{"run_scheme": scheme.name} for scheme in (run_scheme, gold_scheme)]
    tagged = kind.tags.tagged(run.values[LABEL], items)
    is_strict = any(part.family.startswith("strict_") for part in task.metric.simple_parts)
    if is_strict and len(np.unique(tagged.prefix)) == 1 and tagged.fits(gold_scheme):
        message = f"The tags were read as {run_scheme.name}, but may be ill-formed {gold_scheme.name}."
        doubt(log, message, remedies)
    is_unconverted = run_scheme is not counted_in and run_scheme.prefixes == counted_in.prefixes
    if is_unconverted and not task.metric.of_entities:
        message = (
            f"The tags look like {run_scheme.name}, but were scored as they are written, "
            f"without being converted to {counted_in.name}."
        )
        doubt(log, message, remedies)


def doubt_new_labels(new_labels: set[str], gold: Gold, log: Log) -> None:
    """Warn of labels that only the run has, and that may be other spellings of the gold's."""
    message = (
        f"The run predicts {listed(sorted(new_labels))}, which the gold does not contain. "
        "Such a prediction counts as wrong, but could be another spelling of one of the gold's labels."
    )
    doubt(log, message, [{"labels": gold.task.table()["labels"]}, {"label_map": ...}])

"""Translating a task of suite format 1, which took a gold column where format 2 asks or refuses."""

from __future__ import annotations

from dataclasses import replace

from scorer import formats
from scorer.base.arrays import LABEL
from scorer.base.problems import Log
from scorer.fields import gold_labels
from scorer.formats.base import Wanted
from scorer.infer import gold
from scorer.infer.columns import are_entity_tags
from scorer.infer.doubts import doubt
from scorer.kinds.base import Task
from scorer.read import reader
from scorer.read.cells import whole_number
from scorer.read.document import Document
from scorer.read.table import Table


def translated(task: Task, document: Document, log: Log) -> Task:
    """Return the task with all that format 1 took for granted of this gold file said outright."""
    is_newer = document.files or task.gold_layout.start  # than anything that format 1 could read
    if is_newer or task.kind.alignment.has_a_fixed_form:
        return task
    if formats.recognised(document, task.gold_layout, Wanted(task.kind.name)):
        return task
    is_tagging = task.kind.name == "tagging"
    form = task.kind.alignment.form
    evidence = gold.Evidence.of(task)
    table = reader.table_of(document, gold.shape_of(document, task.gold_layout, form, evidence, Log()), form)
    if task.gold_layout.label is None and table.named(task.column_name) is None:
        column = _tag_column(task, table, log) if is_tagging else _label_column(task, table)
        task = replace(task, gold_layout=task.gold_layout.filled(label=table.called(column)))
    if is_tagging and not task.kind.known().labels:
        layout = gold.layout_of(document, task.layout(of_a_run=False), form, evidence, Log())
        tags = gold_labels.counted(reader.cells_of(reader.table_of(document, layout, form), layout)[LABEL])
        if None not in map(whole_number, tags):  # numbers were classes, whatever their column's name
            task = task.having(labels=gold_labels.found_in(tags))
    return task


def _label_column(task: Task, table: Table) -> int | None:
    """Return `label` or the only column for a `column` that is missing, and a lone `score` for no label."""
    if task.column:
        return table.width - 1 if not table.names and table.width <= 2 else table.named("label")
    scores = table.having("score")
    return scores[0] if len(scores) == 1 and not table.having("gold", "label") else None


def _tag_column(task: Task, table: Table, log: Log) -> int | None:
    """Return the only column of tags for a `column` that is missing, and the last of several for none."""
    columns = [column for column in range(table.width) if are_entity_tags(table.texts(column))]
    if task.column:
        if table.width == 2 or len(columns) == 1:
            return (columns or [1])[-1]
        return None
    named = [column for column in columns if table.role(column) == "label"]
    if len({tuple(table.texts(column)) for column in named}) < 2 or table.having("gold"):
        return None
    message = (
        f"The gold's tags were taken from column {table.titles(named[-1:])}, "
        f"and not {table.titles(named[:-1])}."
    )
    doubt(
        log, message, [{"gold_layout.label": table.called(column)} for column in named[::-1]], table.line(0)
    )
    return named[-1]

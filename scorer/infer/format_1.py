"""Translating a task from suite format 1 to format 2.

Format 1 chose the gold's column by default in some cases where format 2 warns or refuses the file.
"""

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
    """Return the task with explicit settings for everything that format 1 assumed about this gold file."""
    if not _needs_translation(task, document):
        return task
    is_tagging = task.kind.name == "tagging"
    form = task.kind.alignment.form
    evidence = gold.GoldEvidence.of(task)
    table = reader.table_of(document, gold.shape_of(document, task.gold_layout, form, evidence, Log()), form)
    if task.gold_layout.label is None and table.named(task.column_name) is None:
        column = _tag_column(task, table, log) if is_tagging else _label_column(task, table)
        task = replace(task, gold_layout=task.gold_layout.filled(label=table.called(column)))
    if is_tagging and not task.kind.known().labels:
        layout = gold.layout_of(document, task.layout(of_a_run=False), form, evidence, Log())
        tags = gold_labels.counted(reader.cells_of(reader.table_of(document, layout, form), layout)[LABEL])
        if None not in map(whole_number, tags):  # format 1 read numbers as classes, in any column
            task = task.having(labels=gold_labels.found_in(tags))
    return task


def _needs_translation(task: Task, document: Document) -> bool:
    """Return whether format 1 could read this gold, and had to choose a column in it."""
    is_new_in_format_2 = document.files or task.gold_layout.start
    if is_new_in_format_2 or task.kind.alignment.has_a_fixed_form:
        return False
    return not formats.recognised(document, task.gold_layout, Wanted(task.kind.name))


def _label_column(task: Task, table: Table) -> int | None:
    """Return the column of labels that format 1 fell back on.

    If the task's `column` is missing, that is `label`, or the last of at most two unnamed columns.
    If the task has no `column`, it is the only column of scores, unless a column is named for labels.
    """
    if task.column:
        return table.width - 1 if not table.names and table.width <= 2 else table.named("label")
    scores = table.having("score")
    return scores[0] if len(scores) == 1 and not table.having("gold", "label") else None


def _tag_column(task: Task, table: Table, log: Log) -> int | None:
    """Return the column of tags that format 1 fell back on.

    If the task's `column` is missing, that is the only column that can hold the tags.
    """
    columns = [column for column in range(table.width) if are_entity_tags(table.texts(column))]
    if not task.column:
        return _last_named_column(columns, table, log)
    if table.width == 2 or len(columns) == 1:
        return columns[-1] if columns else 1
    return None


def _last_named_column(columns: list[int], table: Table, log: Log) -> int | None:
    """Return the last of several different columns that are named for tags, and warn of the others."""
    named = [column for column in columns if table.role(column) == "label"]
    if len({tuple(table.texts(column)) for column in named}) < 2 or table.having("gold"):
        return None
    *others, last = named
    message = (
        f"The gold's tags were taken from column {table.titles([last])}, and not {table.titles(others)}."
    )
    remedies = [{"gold_layout.label": table.called(column)} for column in reversed(named)]
    doubt(log, message, remedies, table.line(0))
    return last

"""Translating a task of suite format 1, which took a gold column where format 2 asks or refuses."""

from __future__ import annotations

from dataclasses import replace

from scorer import formats
from scorer.base.arrays import LABEL
from scorer.base.choosing import Question
from scorer.base.problems import Log
from scorer.fields import gold_labels
from scorer.formats.base import Wanted
from scorer.guess.clues import GOLD_COLUMN, holds_entity_tags
from scorer.kinds import gold as golds
from scorer.kinds.task import Task
from scorer.read import reader
from scorer.read.cells import whole_number
from scorer.read.document import Document
from scorer.read.table import Table


def translated(task: Task, document: Document, blind: bool, log: Log) -> Task:
    """Return the task with all that format 1 took for granted of this gold file said outright."""
    task = replace(task, runs_need_column=False)
    if blind or formats.recognised(document, task.gold_layout, Wanted(task.kind.name)):
        return task
    is_tagging = task.kind.name == "tagging"
    clues = replace(golds.clues_of(task), blind=True)  # so that the column of labels is not asked for
    layout = task.kind.alignment.read_gold(document, task, clues, Log()).layout
    table = reader.table_of(document, layout, "token" if is_tagging else "value")
    if task.gold_layout.label is None and table.named(task.column_name) is None:
        column = _tag_column(task, table, log) if is_tagging else _label_column(task, table)
        task = replace(task, gold_layout=task.gold_layout.filled(label=reader.name_of(column, table)))
    if is_tagging and not task.kind.known().labels:
        tags = task.kind.alignment.read_gold(document, task, golds.clues_of(task), Log()).cells[LABEL]
        if None not in map(whole_number, set(tags)):  # numbers were classes, whatever their column's name
            task = task.having(labels=gold_labels.found_in(tags, log, marks=False, joints=" "))
    return task


def _label_column(task: Task, table: Table) -> int | None:
    """Return `label` or the only column for a `column` that is missing, and a lone `score` for no label."""
    if task.column:
        return table.width - 1 if not table.names and table.width <= 2 else table.named("label")
    scores = table.having("score")
    return scores[0] if len(scores) == 1 and not table.having("gold", "label") else None


def _tag_column(task: Task, table: Table, log: Log) -> int | None:
    """Return the only column of tags for a `column` that is missing, and the last of several for none."""
    columns = [column for column in range(table.width) if holds_entity_tags(table.texts(column))]
    if task.column:
        if table.width == 2 or len(columns) == 1:
            return (columns or [1])[-1]
        return None
    named = [column for column in columns if table.role(column) == "label"]
    if len({tuple(table.texts(column)) for column in named}) < 2 or table.having("gold"):
        return None
    question = Question("the gold's tags", GOLD_COLUMN, table.line(0))
    question.doubt(f"column {table.titles(named[-1:])}", f"column {table.titles(named[:-1])}", log)
    return named[-1]

"""From a gold file to a task's gold, for any kind."""

from __future__ import annotations

import numpy as np

from scorer.align.labels import Spelling
from scorer.align.values import whole_number
from scorer.arrays import Flags
from scorer.columns.document import Document
from scorer.guess.clues import GoldClues
from scorer.kinds.task import Gold, Task
from scorer.problems import Log, Refusal, has_errors, quoted


def clues_of(task: Task, blind: bool = False) -> GoldClues:
    blanks = "" in task.unlabelled or task.kind.blanks_are_values()
    return GoldClues(
        task.kind.known().labels, task.column, blind, task.format_1, task.holds_a_run, blanks and not blind
    )


def read(task: Task, document: Document, blind: bool, log: Log) -> Gold:
    file = task.kind.gold_file(document, task, clues_of(task, blind), log)
    if blind:
        return Gold(task=task, values=None, layout=file.layout, **file.items.as_arguments())
    items, cells, labelled = file.items, file.cells, _labelled(file.cells, task.unlabelled)
    if labelled is not None:
        items, cells = (
            items.only(labelled),
            [cell for cell, kept in zip(cells, labelled, strict=True) if kept],
        )
        log.add(
            "assumed",
            f"{len(labelled) - len(cells):,} of {len(labelled):,} items have no label, and are not scored.",
        )
    task, values = task.kind.gold_values(task, items, cells, log)
    if not has_errors(log.problems):
        _check_label_map(task, log)
    whole = None if labelled is None else file.items
    return Gold(
        task=task, values=values, whole=whole, labelled=labelled, layout=file.layout, **items.as_arguments()
    )


def _labelled(cells: list[str], marks: tuple[str, ...]) -> Flags | None:
    """None if all are."""
    numbers = {whole_number(mark) for mark in marks} - {None}
    unlabelled = (
        {c for c in set(cells) if c.strip() in marks or whole_number(c.strip()) in numbers} if marks else ()
    )
    if not unlabelled:
        return None
    labelled = np.array([cell not in unlabelled for cell in cells])
    if not labelled.any():
        raise Refusal("missing-value", "Every item is unlabelled.")
    return labelled


def _check_label_map(task: Task, log: Log) -> None:
    coder = task.kind.coder(task, Spelling()) if task.label_map else None
    for label in task.label_map.values():
        if coder and not coder.accepts(label):
            log.add("broken-gold", f"label_map leads to {quoted(label)}, which is no valid prediction.")

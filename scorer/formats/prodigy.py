"""Prodigy's `db-out`: spans, choices, or one label to accept or reject.

A task that was ignored has no label. Nor has one whose spans or choices were rejected.
"""

from __future__ import annotations

from typing import Any

from scorer.base.problems import Refusal
from scorer.formats.base import Recognised, Wanted, carried, lines_of, of_choices, records_of, several_layers
from scorer.read.document import Document

_ANSWERS = ("accept", "reject", "ignore")


def read(document: Document, wanted: Wanted) -> Recognised | None:
    tasks = records_of(document)
    if not tasks or not (wanted.is_told or all(map(_is_task, tasks))):
        return None
    keys = {key for task in tasks for key in task}
    lines = lines_of(document)
    if "accept" in keys and "spans" in keys and wanted.kind is None:
        raise several_layers("choices")
    if "accept" in keys and not wanted.spans:
        return of_choices([_accepted(task, "accept") for task in tasks], lines, wanted)
    if "spans" in keys or wanted.spans:
        return Recognised([_accepted(task, "spans") for task in tasks], "spans", lines)
    if len({str(task.get("label")) for task in tasks}) > 1:
        message = "These tasks accept or reject different labels. Write one label for each item."
        raise Refusal("ambiguous-columns", message)
    records = [_accepted(task, "answer") | {"label": _verdict(task)} for task in tasks]
    return Recognised(records, "classification", lines)


def _is_task(record: dict[str, Any]) -> bool:
    return record.get("answer") in _ANSWERS and ("_input_hash" in record or "_task_hash" in record)


def _verdict(task: dict[str, Any]) -> Any:
    return None if task.get("answer") == "ignore" else task.get("answer")


def _accepted(task: dict[str, Any], key: str) -> dict[str, Any]:
    answer = task.get("answer", "accept")
    return carried(task) | {"answer": answer, "label": task.get(key, []) if answer == "accept" else None}

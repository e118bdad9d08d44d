"""Prodigy's `db-out`: spans, choices, or one label to accept or reject.

An annotation task has no label if it was ignored, or if its spans or choices were rejected.
"""

from __future__ import annotations

from typing import Any

from scorer.base.problems import Refusal
from scorer.formats.base import (
    Recognised,
    Wanted,
    id_and_text,
    lines_of,
    of_choices,
    records_of,
    several_layers,
)
from scorer.read.document import Document

_ANSWERS = ("accept", "reject", "ignore")


def read(document: Document, wanted: Wanted) -> Recognised | None:
    tasks = records_of(document)
    if not tasks or not (wanted.format_is_given or all(map(_is_task, tasks))):
        return None
    keys = set[str]().union(*tasks)
    lines = lines_of(document)
    if {"accept", "spans"} <= keys and wanted.kind is None:
        raise several_layers("choices")
    if "accept" in keys and not wanted.spans:
        return of_choices(_accepted(tasks, "accept"), lines, wanted)
    if "spans" in keys or wanted.spans:
        return Recognised(_accepted(tasks, "spans"), "spans", lines)
    return Recognised(_verdicts(tasks), "classification", lines)


def _is_task(record: dict[str, Any]) -> bool:
    return record.get("answer") in _ANSWERS and ("_input_hash" in record or "_task_hash" in record)


def _verdicts(tasks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return records whose label is "accept" or "reject". All tasks must ask about the same label."""
    if len({str(task.get("label")) for task in tasks}) > 1:
        message = "These Prodigy examples accept or reject different labels. Write one label for each item."
        raise Refusal("ambiguous-columns", message)
    records = _accepted(tasks, "answer")
    for record, task in zip(records, tasks, strict=True):
        record["label"] = None if task.get("answer") == "ignore" else task.get("answer")
    return records


def _accepted(tasks: list[dict[str, Any]], key: str) -> list[dict[str, Any]]:
    """Return records whose label is the value of this key, or None if the task was not accepted."""
    records = []
    for task in tasks:
        answer = task.get("answer", "accept")
        label = task.get(key, []) if answer == "accept" else None
        records.append(id_and_text(task) | {"answer": answer, "label": label})
    return records

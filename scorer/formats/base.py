"""What the named formats share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scorer.base.arrays import LABEL, SCORE, Ints
from scorer.base.problems import Refusal
from scorer.read.document import Document


@dataclass(frozen=True)
class Wanted:
    """What is to be read from a file, which may hold several things."""

    kind: str | None  # None where the gold is to tell
    is_run: bool = False
    is_told: bool = False  # the layout names the format, so the file need not prove it
    labels: Sequence[str] = ()  # the task's, where a run is read
    threshold: float = 0.5
    items: int = 0  # of the test set

    @property
    def spans(self) -> bool:
        return self.kind in ("spans", "tagging")


@dataclass(frozen=True, eq=False)
class Recognised:
    """A file's items as records with the keys `id`, `text` and `label` or `score`, as far as it has them."""

    records: list[dict[str, Any]]
    kind: str | None  # that its gold is of, if the format tells
    lines: Ints | None = None
    field: str | None = LABEL  # the key of the answers; None where there are several to choose from


def records_of(document: Document) -> list[dict[str, Any]]:
    """Return the document's records, or none if it holds anything else."""
    value = document.tree.value if document.tree else None
    if isinstance(value, list) and all(isinstance(record, dict) for record in value):
        return value
    return []


def lines_of(document: Document) -> Ints | None:
    return document.tree.known_lines if document.tree else None


def carried(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record's id and text, as far as it has them."""
    return {key: record[key] for key in ("id", "text") if key in record}


def of_choices(records: list[dict[str, Any]], lines: Ints | None, wanted: Wanted) -> Recognised:
    """Return records whose labels are lists: classes if no item has several, and otherwise label sets."""
    sizes = [len(record[LABEL]) for record in records if isinstance(record[LABEL], list)]
    kind = wanted.kind or ("classification" if max(sizes, default=1) == 1 else "multilabel")
    if kind == "classification":  # where an empty list is an item that nobody has annotated
        records = [record | {LABEL: record[LABEL] or None} for record in records]
    return Recognised(records, kind, lines)


def of_best_labels(rows: list[dict[str, float]], lines: Ints | None, wanted: Wanted) -> Recognised:
    """Return a run that has each item's best few labels with their scores, or all of them."""
    has_all = len(rows[0]) >= max(len(wanted.labels), 2) and all(row.keys() == rows[0].keys() for row in rows)
    is_binary = wanted.kind == "classification" and len(wanted.labels) == 2
    if has_all or (is_binary and all(len(row) == 1 and set(row) <= set(wanted.labels) for row in rows)):
        return Recognised([{SCORE: row} for row in rows], wanted.kind, lines, SCORE)
    if wanted.kind != "multilabel":
        best = [max(row, key=row.__getitem__, default=None) for row in rows]
        return Recognised([{LABEL: label} for label in best], wanted.kind, lines)
    if not all(0 <= score <= 1 for row in rows for score in row.values()):
        message = "The file has the scores of only some labels, and they are not probabilities."
        raise Refusal("not-a-number", f"{message} Write a score for every label, or the labels themselves.")
    chosen = [[label for label, score in row.items() if score >= wanted.threshold] for row in rows]
    return Recognised([{LABEL: labels} for labels in chosen], wanted.kind, lines)


def several_layers(classes: str) -> Refusal:
    """Return the error for a gold that has both spans and classes, which its tool calls by this word."""
    remedies = [{"kind": kind} for kind in ("spans", "classification", "multilabel")]
    return Refusal(
        "ambiguous-columns", f"The file has both spans and {classes}. Keep one of them.", None, remedies
    )

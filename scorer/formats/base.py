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

    kind: str | None  # None if the kind is to be inferred from the gold
    is_run: bool = False
    format_is_given: bool = False  # the layout names the format, so the reader need not recognise it
    labels: Sequence[str] = ()  # the task's labels, when a run is read
    threshold: float = 0.5
    items: int = 0  # the size of the test set

    @property
    def spans(self) -> bool:
        return self.kind in ("spans", "tagging")


@dataclass(frozen=True, eq=False)
class Recognised:
    """A file's items as records with the keys `id`, `text` and `label` or `score`, as far as it has them."""

    records: list[dict[str, Any]]
    kind: str | None  # the kind of task, if the format reveals it
    lines: Ints | None = None
    field: str | None = LABEL  # the key that holds the answers; None if no single key does


def records_of(document: Document) -> list[dict[str, Any]]:
    """Return the document's records, or an empty list if it is not a list of records."""
    value = document.tree.value if document.tree else None
    if isinstance(value, list) and all(isinstance(record, dict) for record in value):
        return value
    return []


def lines_of(document: Document) -> Ints | None:
    return document.tree.known_lines if document.tree else None


def id_and_text(record: dict[str, Any]) -> dict[str, Any]:
    """Return whichever of the keys `id` and `text` the record has, with their values."""
    return {key: record[key] for key in ("id", "text") if key in record}


def of_choices(records: list[dict[str, Any]], lines: Ints | None, wanted: Wanted) -> Recognised:
    """Read lists of labels as classification if no item has several labels, and otherwise as multilabel."""
    sizes = [len(record[LABEL]) for record in records if isinstance(record[LABEL], list)]
    kind = wanted.kind or ("classification" if max(sizes, default=1) == 1 else "multilabel")
    if kind == "classification":  # an empty list then means that nobody has annotated the item
        records = [record | {LABEL: record[LABEL] or None} for record in records]
    return Recognised(records, kind, lines)


def of_best_labels(rows: list[dict[str, float]], lines: Ints | None, wanted: Wanted) -> Recognised:
    """Read a run that scores each item's top labels: as scores if none is missing, or else as labels."""
    if _gives_every_score(rows, wanted):
        return Recognised([{SCORE: row} for row in rows], wanted.kind, lines, SCORE)
    if wanted.kind == "multilabel":
        records = [{LABEL: labels} for labels in _above_threshold(rows, wanted.threshold)]
        return Recognised(records, wanted.kind, lines)
    best = [max(row, key=row.__getitem__, default=None) for row in rows]
    return Recognised([{LABEL: label} for label in best], wanted.kind, lines)


def _gives_every_score(rows: list[dict[str, float]], wanted: Wanted) -> bool:
    """Return whether every label's score is known. With two classes, one score implies the other."""
    if len(rows[0]) >= max(len(wanted.labels), 2) and all(row.keys() == rows[0].keys() for row in rows):
        return True
    is_binary = wanted.kind == "classification" and len(wanted.labels) == 2
    return is_binary and all(len(row) == 1 and set(row) <= set(wanted.labels) for row in rows)


def _above_threshold(rows: list[dict[str, float]], threshold: float) -> list[list[str]]:
    """Return each item's labels whose probability is at least the threshold."""
    if not all(0 <= score <= 1 for row in rows for score in row.values()):
        message = "The file has the scores of only some labels, and they are not probabilities."
        raise Refusal("not-a-number", f"{message} Write a score for every label, or the labels themselves.")
    return [[label for label, score in row.items() if score >= threshold] for row in rows]


def several_layers(classes: str) -> Refusal:
    """Return the error for a gold that has both spans and classes. `classes` is its tool's word for them."""
    remedies = [{"kind": kind} for kind in ("spans", "classification", "multilabel")]
    return Refusal(
        "ambiguous-columns", f"The file has both spans and {classes}. Keep one of them.", None, remedies
    )

"""Gold in memory, which is read and fingerprinted as a JSON file of the same values would be."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scorer.base.problems import ScorerError
from scorer.read.document import Document
from scorer.read.records import plain

PATH = Path("gold.json")
IGNORED = -100  # in a trainer's labels: padding, and a word's later pieces


@dataclass(frozen=True)
class Held:
    document: Document
    as_json: bytes  # for the fingerprint


@dataclass(frozen=True)
class RunAtHand:
    """A run that is looked at together with a lone gold file."""

    document: Document | None = None
    is_the_gold: bool = False  # one file holds both


def held(gold: Iterable[Any], metric: object) -> tuple[Held, dict[str, Any]]:
    """Return the gold, and the keys of a task that its Python types tell."""
    keys = {}
    if isinstance(gold, list | tuple) and any(isinstance(one, set | frozenset) for one in gold):
        keys = {"kind": "multilabel"}
    value = plain(gold.to_frame("label") if hasattr(gold, "to_frame") else gold)
    if not value:
        raise ScorerError("The gold is empty.")
    if isinstance(value, Mapping) and not all(isinstance(column, list) for column in value.values()):
        value = {"id": list(value), "label": list(value.values())}
    elif isinstance(value, list) and not isinstance(value[0], Mapping):
        value = {"label": value}
    if isinstance(value, Mapping) and value.get("label") and len(set(map(len, value.values()))) == 1:
        keys = _told_by(value["label"], metric) | keys
        value = [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    try:
        return Held(Document.in_memory(value), json.dumps(value).encode()), keys
    except TypeError as error:
        raise ScorerError(f"The gold must hold labels, numbers, label sets or tags: {error}.") from None


def _told_by(labels: list[Any], metric: object) -> dict[str, Any]:
    """Return the keys that the labels' types tell. A list that repeats a label is a sentence."""
    rows = [one for one in labels if isinstance(one, list)]
    flat = [label for row in rows for label in row] if rows else labels
    keys: dict[str, Any] = {"unlabelled": [IGNORED]} if IGNORED in flat else {}
    if rows and all(isinstance(label, str | int) for label in flat):
        are_flags = set(flat) <= {0, 1} and len(set(map(len, rows))) == 1
        if not are_flags and any(len(set(row)) < len(row) for row in rows):
            keys["kind"] = "tagging"
    elif metric is None and all(isinstance(label, float) for label in labels):
        keys["kind"] = "regression"
    return keys

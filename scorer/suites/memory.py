"""Gold in memory, which is read and fingerprinted as a JSON file of the same values would be."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from scorer.base.problems import ScorerError
from scorer.read.document import Document
from scorer.read.records import plain

PATH = Path("gold.json")
IGNORED = -100  # the label that a trainer gives to padding, and to a word's later subwords


@dataclass(frozen=True)
class GoldInMemory:
    document: Document
    as_json: bytes  # for the fingerprint


@dataclass(frozen=True)
class SampleRun:
    """A run that helps to infer how a gold file without a suite is read."""

    document: Document | None = None
    is_the_gold: bool = False  # one file holds both the gold and the predictions


def gold_of(gold: Iterable[Any], metric: object) -> tuple[GoldInMemory, dict[str, Any]]:
    """Return the gold, and the task's keys that follow from its Python types."""
    value = _as_table(gold)
    keys = {}
    if isinstance(value, Mapping) and value.get("label") and len(set(map(len, value.values()))) == 1:
        keys = _keys_from_labels(value["label"], metric)
        value = [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    if isinstance(gold, list | tuple) and any(isinstance(label, set | frozenset) for label in gold):
        keys["kind"] = "multilabel"
    try:
        return GoldInMemory(Document.in_memory(value), json.dumps(value).encode()), keys
    except TypeError as error:
        raise ScorerError(f"The gold must hold labels, numbers, label sets or tags: {error}.") from None


def _as_table(gold: Iterable[Any]) -> Any:
    """Return the gold as a dict of columns, or as a list of records if it is one already."""
    value = plain(gold.to_frame("label") if hasattr(gold, "to_frame") else gold)
    if not value:
        raise ScorerError("The gold is empty.")
    if isinstance(value, Mapping) and not all(isinstance(column, list) for column in value.values()):
        return {"id": list(value), "label": list(value.values())}
    if isinstance(value, list) and not isinstance(value[0], Mapping):
        return {"label": value}
    return value


def _keys_from_labels(labels: list[Any], metric: object) -> dict[str, Any]:
    rows = [label for label in labels if isinstance(label, list)]
    flat = list(chain.from_iterable(rows)) if rows else labels
    keys: dict[str, Any] = {"unlabelled": [IGNORED]} if IGNORED in flat else {}
    if rows and _are_sentences(rows, flat):
        keys["kind"] = "tagging"
    elif metric is None and all(isinstance(label, float) for label in labels):
        keys["kind"] = "regression"
    return keys


def _are_sentences(rows: list[list[Any]], flat: list[Any]) -> bool:
    """Return whether the rows are sequences of tags: one repeats a label, and they are not a 0/1 matrix."""
    if not all(isinstance(label, str | int) for label in flat):
        return False
    are_flags = set(flat) <= {0, 1} and len(set(map(len, rows))) == 1
    return not are_flags and any(len(set(row)) < len(row) for row in rows)

"""What `gold init` chooses where a file does not say how it is to be read, with the alternatives."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scorer.base.problems import Log, Refusal
from scorer.guess import gold_columns, gold_table
from scorer.guess.clues import GoldClues
from scorer.read import reader
from scorer.read.cells import flag_of
from scorer.read.document import Document
from scorer.read.layout import LAYOUT, Layout
from scorer.read.table import Table
from scorer.suites.folder import read_bytes

_OF_SPLITS = ("split", "set", "subset", "partition", "part", "fold")
_TEST_SETS = ("test", "dev", "validation", "valid", "val")  # the first that a file has is its gold
_NAMED = 12  # alternatives


@dataclass(frozen=True)
class Choice:
    keys: Mapping[str, Any]
    words: str = ""  # for a comment in the draft


def table_in(path: Path, keys: Mapping[str, Any]) -> Table | None:
    """Return the file as a table with a header, if it is one."""
    told: Layout = LAYOUT.convert(keys.get("gold_layout", {}))
    try:
        document = Document.of(path.name, read_bytes(path))
        table = reader.table_of(
            document, gold_table.shape(document, told, GoldClues(), "value", Log()), "value"
        )
    except Refusal:
        return None
    return table if table.names else None


def of_rows(table: Table | None, keys: Mapping[str, Any]) -> Choice:
    """Return the test set's rows, where a column says which split each row is in."""
    if table is None or "where" in keys.get("gold_layout", {}):
        return Choice({})
    for column in [place for name in _OF_SPLITS if (place := table.named(name)) is not None]:
        splits = {text.strip().casefold(): text.strip() for text in table.texts(column)}
        if chosen := next((splits[name] for name in _TEST_SETS if name in splits), None):
            others = [split for split in splits.values() if split != chosen]
            words = f"`where` keeps the rows of {_spelt(chosen)}. The others are of {_spelt(*others)}."
            return Choice({"gold_layout": {"where": {table.name(column): chosen}}}, words if others else "")
    return Choice({})


def of_labels(table: Table | None, rows: Choice) -> Iterator[Choice]:
    """Yield readings of a table whose labels could be in several columns, the likeliest first."""
    if table is None:
        return
    taken = rows.keys.get("gold_layout", {}).get("where", {})
    free = [
        c for c in range(table.width) if table.role(c) not in ("id", "index") and table.name(c) not in taken
    ]
    flags = [table.name(c) for c in free if None not in map(flag_of, set(table.texts(c)))]
    if flags[1:]:
        words = "Took the columns of 0 and 1 for one set of labels. Each could be a task of its own instead,"
        yield Choice(
            {"kind": "multilabel"},
            f'{words} with kind = "classification" and a `column` among {_spelt(*flags)}.',
        )
    possible = [
        table.name(c)
        for c in free
        if gold_columns.holds_labels(table.texts(c)) and len(set(table.texts(c))) > 1
    ]
    for name in possible[::-1][:_NAMED]:
        others = _spelt(*(other for other in possible if other != name))
        words = f"Took the labels from {_spelt(name)}." + (
            f" They could as well be in {others}." if others else ""
        )
        yield Choice({"gold_layout": {"label": name}}, words)


def _spelt(*names: str) -> str:
    return ", ".join(json.dumps(name, ensure_ascii=False) for name in names[:_NAMED]) + ", …" * bool(
        names[_NAMED:]
    )

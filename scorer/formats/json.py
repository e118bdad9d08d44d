"""The shapes that predictions take in JSON: lists, records, columns, ids with values, and BENCHić's."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorer import limits
from scorer.formats.json_text import Parsed
from scorer.formats.names import role
from scorer.formats.sheet import Sheet, starts_of
from scorer.problems import Refusal, quoted
from scorer.task import Ints


@dataclass(frozen=True)
class Entry:
    """One test set's predictions in a BENCHić file."""

    test: str
    train: str
    seed: str
    predictions: Any


def entries(parsed: Parsed) -> list[Entry]:
    """Empty unless this is BENCHić's format."""
    found = parsed.value.get("predictions") if isinstance(parsed.value, dict) else None
    if not isinstance(found, list) or not any(isinstance(e, dict) and "test" in e for e in found[:10]):
        return []
    limits.enforce(len(found), limits.MEMBERS, "test sets in a file")
    for entry in found:
        if not isinstance(entry, dict) or not _cell(entry.get("test")).strip() or "predictions" not in entry:
            raise Refusal("unreadable", "Each entry of 'predictions' needs a 'test' and its 'predictions'.")
    return [
        Entry(_cell(e["test"]).split()[0], _cell(e.get("train")), _cell(e.get("seed")), e["predictions"])
        for e in found
    ]


def _cell(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:  # as a regression head returns it
        return _cell(value[0])
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _cells(values: list[Any]) -> list[str]:
    return values if set(map(type, values)) == {str} else list(map(_cell, values))


def sheet(parsed: Parsed, value: Any, sentences: bool) -> Sheet:
    """With `sentences`, an inner list holds a sentence's items; without, a row's cells."""
    if not isinstance(value, list | dict) or not value:
        raise Refusal("empty-file", "The file has no list of predictions. Check that the export finished.")
    if isinstance(value, dict):
        return _from_object(parsed, value, sentences)
    lines, kinds = parsed.item_lines(value), set(map(type, value))
    if kinds == {dict}:
        names = list(dict.fromkeys(name for record in value for name in record))
        _limit(len(names), len(value))
        return _table([[record.get(name) for record in value] for name in names], names, lines, sentences)
    if kinds == {list} and not sentences:
        return _from_rows(value, None, lines)
    return _table([value], None, lines, sentences)


def _limit(columns: int, rows: int) -> None:
    if not columns:
        raise Refusal("empty-file", "The file's items are all empty. Check that the export finished.")
    limits.enforce(columns, limits.COLUMNS, "columns")
    limits.enforce(columns * rows, limits.FIELDS, "fields in a file")


def _from_rows(rows: list[list[Any]], names: list[str] | None, lines: Ints) -> Sheet:
    width = max(map(len, rows))
    _limit(width, len(rows))
    columns = [[_cell(row[c]) if c < len(row) else "" for row in rows] for c in range(width)]
    return Sheet(columns, lines, names if names and len(names) == width else None)


def _from_object(parsed: Parsed, value: dict[str, Any], sentences: bool) -> Sheet:
    inner: dict[str, Any] = {name: item for name, item in value.items() if isinstance(item, list | dict)}
    known = {name: item for name, item in inner.items() if role(name) in ("prediction", "label")}
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # pandas' "split"
        rows, index = value["data"], value.get("index")
        if set(map(type, rows)) == {list} and isinstance(index, list) and len(index) == len(rows):
            rows = [[key, *row] for key, row in zip(index, rows, strict=True)]
            return _from_rows(rows, ["", *_cells(value["columns"])], parsed.item_lines(value["data"]))
    if inner.keys() == {"schema", "data"}:  # pandas' "table"
        return sheet(parsed, inner["data"], sentences)
    if not known and len(inner) != 1:  # each key is an id
        keys, items, lines = list(value), list(value.values()), parsed.item_lines(value)
        if set(map(type, items)) == {dict}:
            names = list(dict.fromkeys(name for item in items for name in item))
            _limit(len(names), len(items))
            cells = [[item.get(name) for item in items] for name in names]
            return _table([keys, *cells], ["idx", *names], lines, sentences)
        return _table([keys, items], ["idx", "prediction"], lines, sentences)
    main = max((known or inner).items(), key=lambda item: (role(item[0]) == "prediction", len(item[1])))[1]
    columns = {
        name: item for name, item in inner.items() if type(item) is type(main) and len(item) == len(main)
    }
    for name in inner.keys() - columns.keys():
        if role(name) in ("id", "index"):
            message = f"{quoted(name)} has {len(inner[name]):,} items, but the predictions {len(main):,}."
            raise Refusal("missing-items", f"{message} Write one of each for every item.")
    if len(columns) == 1 or not main:  # a wrapper around the predictions
        return sheet(parsed, main, sentences)
    _limit(len(columns), len(main))
    if isinstance(main, dict):  # pandas' "columns"
        cells = [[column.get(key) for key in main] for column in columns.values()]
        return _table([list(main), *cells], ["", *columns], parsed.item_lines(main), sentences)
    return _table(list(columns.values()), list(columns), parsed.item_lines(main), sentences)


def _table(columns: list[list[Any]], names: list[str] | None, lines: Ints, sentences: bool) -> Sheet:
    nested = [c for c, cells in enumerate(columns) if sentences and list in set(map(type, cells))]
    if not nested:
        return Sheet([_cells(cells) for cells in columns], lines, names)
    # A truncated sentence has more tokens than tags, and the tags say how long it is.
    rank = {"prediction": 3, "label": 2, "unknown": 1}
    main = max(nested, key=lambda c: (rank.get(role(names[c]), 0) if names else 0, c))
    lengths = [len(tags) if isinstance(tags, list) else 0 for tags in columns[main]]
    _limit(len(nested) * bool(sum(lengths)), sum(lengths))
    flat = [
        [cell for cells, n in zip(columns[c], lengths, strict=True) for cell in _fitted(cells, n)]
        for c in nested
    ]
    titles = names and [names[c] for c in nested]
    if len(flat) == 1 and (pairs := _pairs(flat[0])):
        flat, titles = pairs, None
    return Sheet(list(map(_cells, flat)), np.repeat(lines, lengths), titles, starts_of(lengths))


def _pairs(items: list[Any]) -> list[list[Any]] | None:
    """The tokens and the tags, where each item is NLTK's [token, tag] or simpletransformers' {token: tag}."""
    shapes = {(type(item), len(item)) if isinstance(item, list | dict) else None for item in items}
    if shapes == {(dict, 1)}:
        items = [next(iter(item.items())) for item in items]
    elif shapes != {(list, 2)}:
        return None
    return [list(side) for side in zip(*items, strict=True)]


def _fitted(cells: Any, length: int) -> list[Any]:
    found = cells if isinstance(cells, list) else []
    return found[:length] + [None] * (length - len(found))

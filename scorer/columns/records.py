"""The shapes of JSON and of values in memory: lists, records, columns, ids with values, and BENCHić's."""

from __future__ import annotations

import json
from collections.abc import Callable, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorer import limits
from scorer.arrays import Ints
from scorer.columns.layout import Form
from scorer.columns.roles import role
from scorer.columns.sheet import Sheet, starts_of
from scorer.problems import Refusal, quoted


def _no_lines(container: Sized) -> Ints:
    return np.zeros(len(container), np.intp)


@dataclass(frozen=True, eq=False)
class Tree:
    value: Any
    item_lines: Callable[[Any], Ints] = _no_lines  # of a list or record in it; line 0 is none

    def at(self, inner: Any) -> Tree:
        return Tree(inner, self.item_lines)


@dataclass(frozen=True)
class TestSet:
    """One test set's predictions in a BENCHić file."""

    test: str
    train: str
    seed: str
    predictions: Any


def test_sets(value: Any) -> list[TestSet]:
    """Empty unless this is BENCHić's format."""
    found = value.get("predictions") if isinstance(value, dict) else None
    if not isinstance(found, list) or not any(isinstance(e, dict) and "test" in e for e in found[:10]):
        return []
    limits.enforce(len(found), limits.MEMBERS, "test sets in a file")
    for entry in found:
        if not isinstance(entry, dict) or not _cell(entry.get("test")).strip() or "predictions" not in entry:
            raise Refusal("unreadable", "Each entry of 'predictions' needs a 'test' and its 'predictions'.")
    return [
        TestSet(_cell(e["test"]).split()[0], _cell(e.get("train")), _cell(e.get("seed")), e["predictions"])
        for e in found
    ]


def _cell(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:  # as a regression head returns it
        return _cell(value[0])
    return _whole_cell(value)


def _whole_cell(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _cells(values: list[Any], form: Form = "value") -> list[str]:
    if set(map(type, values)) == {str}:
        return values
    return list(map(_whole_cell if form == "list" else _cell, values))


def _is_id_and_list(row: list[Any]) -> bool:
    return len(row) == 2 and isinstance(row[1], list) and not isinstance(row[0], list | dict)


def sheet(tree: Tree, form: Form) -> Sheet:
    """An inner list holds a sentence's tokens, an item's values or a row's cells, as the form says."""
    value = tree.value
    if not isinstance(value, list | dict) or not value:
        raise Refusal("empty-file", "The file has no list of predictions. Check that the export finished.")
    if isinstance(value, dict):
        return _from_object(tree, form)
    lines, kinds = tree.item_lines(value), set(map(type, value))
    if kinds == {dict}:
        names = list(dict.fromkeys(name for record in value for name in record))
        _limit(len(names), len(value))
        return _table([[record.get(name) for record in value] for name in names], names, lines, form)
    if kinds == {list} and (form == "value" or (form == "list" and all(map(_is_id_and_list, value)))):
        return _from_rows(value, None, lines, form)
    return _table([value], None, lines, form)


def _limit(columns: int, rows: int) -> None:
    if not columns:
        raise Refusal("empty-file", "The file's items are all empty. Check that the export finished.")
    limits.enforce(columns, limits.COLUMNS, "columns")
    limits.enforce(columns * rows, limits.FIELDS, "fields in a file")


def _from_rows(rows: list[list[Any]], names: list[str] | None, lines: Ints, form: Form) -> Sheet:
    width = max(map(len, rows))
    _limit(width, len(rows))
    columns = [_cells([row[c] if c < len(row) else "" for row in rows], form) for c in range(width)]
    return Sheet(columns, lines, names if names and len(names) == width else None)


def _from_object(tree: Tree, form: Form) -> Sheet:
    value = tree.value
    inner: dict[str, Any] = {name: item for name, item in value.items() if isinstance(item, list | dict)}
    known = {name: item for name, item in inner.items() if role(name) in ("prediction", "label")}
    if _is_split(value):
        rows = [[key, *row] for key, row in zip(value["index"], value["data"], strict=True)]
        return _from_rows(rows, ["", *_cells(value["columns"])], tree.item_lines(value["data"]), form)
    if inner.keys() == {"schema", "data"}:  # pandas' "table"
        return sheet(tree.at(inner["data"]), form)
    if not known and len(inner) != 1:
        return _by_id(tree, form)
    main = max((known or inner).items(), key=lambda item: (role(item[0]) == "prediction", len(item[1])))[1]
    return _from_columns(tree, inner, main, form)


def _is_split(value: dict[str, Any]) -> bool:
    """pandas' "split"."""
    if not all(isinstance(value.get(name), list) for name in ("columns", "data", "index")):
        return False
    return set(map(type, value["data"])) == {list} and len(value["index"]) == len(value["data"])


def _by_id(tree: Tree, form: Form) -> Sheet:
    keys, items, lines = list(tree.value), list(tree.value.values()), tree.item_lines(tree.value)
    if set(map(type, items)) != {dict}:
        return _table([keys, items], ["idx", "prediction"], lines, form)
    names = list(dict.fromkeys(name for item in items for name in item))
    _limit(len(names), len(items))
    cells = [[item.get(name) for item in items] for name in names]
    return _table([keys, *cells], ["idx", *names], lines, form)


def _from_columns(tree: Tree, inner: dict[str, Any], main: Any, form: Form) -> Sheet:
    """The columns are the lists or records that are like `main`."""
    columns = {
        name: item for name, item in inner.items() if type(item) is type(main) and len(item) == len(main)
    }
    for name in inner.keys() - columns.keys():
        if role(name) in ("id", "index"):
            message = f"{quoted(name)} has {len(inner[name]):,} items, but the predictions {len(main):,}."
            raise Refusal("missing-items", f"{message} Write one of each for every item.")
    if len(columns) == 1 or not main:  # a wrapper around the predictions
        return sheet(tree.at(main), form)
    _limit(len(columns), len(main))
    if isinstance(main, dict):  # pandas' "columns"
        cells = [[column.get(key) for key in main] for column in columns.values()]
        return _table([list(main), *cells], ["", *columns], tree.item_lines(main), form)
    return _table(list(columns.values()), list(columns), tree.item_lines(main), form)


def _table(columns: list[list[Any]], names: list[str] | None, lines: Ints, form: Form) -> Sheet:
    nested = [c for c, cells in enumerate(columns) if form == "token" and list in set(map(type, cells))]
    if not nested:
        return Sheet([_cells(cells, form) for cells in columns], lines, names)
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

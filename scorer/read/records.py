"""Making a table from JSON or from values in memory.

The data may be a list of values or records, named columns, a mapping from ids to values, or a BENCHić file.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorer.base import limits
from scorer.base.arrays import Ints, starts_of
from scorer.base.problems import Refusal, quoted
from scorer.read.cells import Cell, cell_of, cells_of, text_of, texts_of
from scorer.read.layout import Form
from scorer.read.names import name_words, role
from scorer.read.table import Table

_TAG_RANKS = {"prediction": 3, "label": 2, "unknown": 1}  # how likely a column of this role holds the tags


@dataclass(frozen=True, eq=False)
class Tree:
    """Lists, dicts and scalars, as the json module returns them."""

    value: Any
    known_lines: Ints | None = None  # the line of each record, in a JSON Lines file

    @property
    def lines(self) -> Ints:
        """The line of each item of the value, or 0 for each if the lines are not known."""
        return np.zeros(len(self.value), np.intp) if self.known_lines is None else self.known_lines


class Frame(dict[str, list[Any]]):
    """A data frame's index and columns. They always form one table, whatever their names are."""


def plain(value: Any) -> Any:
    """Return lists, dicts and scalars in place of frames, series, arrays and tensors."""
    if isinstance(value, Frame):
        return value
    if hasattr(value, "to_numpy") and hasattr(value, "iloc"):
        return _from_pandas(value)
    if hasattr(value, "toarray"):  # a sparse matrix
        value = value.toarray()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [item if type(item) in (str, int, float) else plain(item) for item in value]
    return value


def _from_pandas(value: Any) -> Frame:
    """Return the index and the columns of a data frame or a series."""
    frame = value.to_frame("prediction") if value.ndim == 1 else value
    cells = frame.astype(object).where(frame.notna(), None)
    levels = frame.index.names if frame.index.nlevels > 1 else [frame.index.name or ""]
    columns = {}
    for level, name in enumerate(levels):
        title = f"level_{level}" if name is None else str(name)
        columns[title] = frame.index.get_level_values(level).tolist()
    for place, name in enumerate(frame.columns):
        columns[str(name)] = cells.iloc[:, place].tolist()
    return Frame(plain(columns))


@dataclass(frozen=True)
class TestSet:
    """One test set's predictions in a BENCHić file."""

    test: str
    train: str
    seed: str
    predictions: Any


def test_sets(value: Any) -> list[TestSet]:
    """Return the entries of a file in BENCHić's format, or an empty list for any other file."""
    entries = value.get("predictions") if isinstance(value, dict) else None
    if not isinstance(entries, list) or not any(isinstance(e, dict) and "test" in e for e in entries[:10]):
        return []
    limits.enforce(len(entries), limits.MEMBERS, "test sets in a file")
    return list(map(_test_set, entries))


def _test_set(entry: Any) -> TestSet:
    keys = entry if isinstance(entry, dict) else {}
    test, train, seed = (text_of(_unwrapped(cell_of(keys.get(key)))) for key in ("test", "train", "seed"))
    if not test.strip() or "predictions" not in keys:
        raise Refusal("unreadable", "Each entry of 'predictions' needs a 'test' and its 'predictions'.")
    return TestSet(test.split()[0], train, seed, keys["predictions"])


def _unwrapped(cell: Cell) -> Cell:
    """Return the one value of a list such as [2.5], which is how a regression head gives it."""
    while isinstance(cell, tuple) and len(cell) == 1:
        cell = cell[0]
    return cell


def _column(values: list[Any], form: Form = "value") -> list[Cell]:
    cells = cells_of(values)
    return cells if form == "list" or tuple not in map(type, cells) else list(map(_unwrapped, cells))


def _is_id_and_list(row: list[Any]) -> bool:
    return len(row) == 2 and isinstance(row[1], list) and not isinstance(row[0], list | dict)


def _is_one_label_with_its_score(item: Any) -> bool:
    """Return whether the item is the output of a transformers pipeline with `top_k=1`."""
    is_one_record = isinstance(item, list) and len(item) == 1 and isinstance(item[0], dict)
    return is_one_record and item[0].keys() == {"label", "score"}


def table(tree: Tree, form: Form) -> Table:
    """Return the table in a tree. The form says whether an inner list is a sentence, a value or a row."""
    value = tree.value
    if not isinstance(value, list | dict) or not value:
        raise Refusal("empty-file", "The file has no list of predictions. Check that the export finished.")
    if isinstance(value, dict):
        return _from_object(value, form)
    if form != "token" and all(map(_is_one_label_with_its_score, value)):
        value = [item[0] for item in value]
    types = set(map(type, value))
    if types == {dict}:
        names, columns = _columns_of(value)
        return _table(columns, names, tree.lines, form)
    if types == {list} and _are_rows(value, form):
        return _from_rows(value, None, tree.lines, form)
    return _table([value], None, tree.lines, form)


def _are_rows(inner_lists: list[list[Any]], form: Form) -> bool:
    """Return whether each inner list is a row of a table, rather than one value or one sentence."""
    return form == "value" or (form == "list" and all(map(_is_id_and_list, inner_lists)))


def _check_size(columns: int, rows: int) -> None:
    if not columns or not rows:
        raise Refusal("empty-file", "The file's items are all empty. Check that the export finished.")
    limits.enforce(columns, limits.COLUMNS, "columns")
    limits.enforce(columns * rows, limits.FIELDS, "fields in a file")


def _columns_of(records: Sequence[dict[str, Any]]) -> tuple[list[str], list[list[Any]]]:
    """Return the keys that any record has, and a column for each."""
    names = list(dict.fromkeys(name for record in records for name in record))
    _check_size(len(names), len(records))
    return names, [[record.get(name) for record in records] for name in names]


def _from_rows(rows: list[list[Any]], names: list[str] | None, lines: Ints, form: Form) -> Table:
    width = max(map(len, rows))
    _check_size(width, len(rows))
    columns = [_column([row[c] if c < len(row) else None for row in rows], form) for c in range(width)]
    return Table(columns, lines, names if names and len(names) == width else None)


def _from_object(value: dict[str, Any], form: Form) -> Table:
    if _is_pandas_split(value):
        rows = [[key, *row] for key, row in zip(value["index"], value["data"], strict=True)]
        return _from_rows(rows, ["", *texts_of(_column(value["columns"]))], Tree(rows).lines, form)
    nested: dict[str, Any] = {name: item for name, item in value.items() if isinstance(item, list | dict)}
    if nested.keys() == {"schema", "data"}:  # pandas' orient="table"
        return table(Tree(nested["data"]), form)
    answers = [name for name in nested if role(name) in ("prediction", "label")]
    if not answers and not _holds_columns(value, nested):
        return _by_id(value, form)
    main = max(answers or nested, key=lambda name: (role(name) == "prediction", len(nested[name])))
    return _from_columns(nested, nested[main], form)


def _holds_columns(value: dict[str, Any], nested: dict[str, Any]) -> bool:
    """Return whether an object's keys name columns rather than ids. `nested` has its lists and objects."""
    if isinstance(value, Frame):
        return True
    has_id_column = any(name_words(name) in ([], ["id"], ["ids"], ["idx"], ["index"]) for name in nested)
    if has_id_column and len(nested) == len(value):
        return True
    if len(nested) != 1:
        return False
    (wrapped,) = nested.values()  # the predictions, with a few scalars beside them
    return len(value) <= len(wrapped) + 1


def _is_pandas_split(value: dict[str, Any]) -> bool:
    if not all(isinstance(value.get(name), list) for name in ("columns", "data", "index")):
        return False
    return set(map(type, value["data"])) == {list} and len(value["index"]) == len(value["data"])


def _by_id(value: dict[str, Any], form: Form) -> Table:
    items = list(value.values())
    names, columns = _columns_of(items) if set(map(type, items)) == {dict} else (["prediction"], [items])
    return _table([list(value), *columns], ["idx", *names], Tree(items).lines, form)


def _from_columns(nested: dict[str, Any], main: Any, form: Form) -> Table:
    """Return a table of those lists or objects that have the same type and length as `main`."""
    columns = {
        name: item for name, item in nested.items() if type(item) is type(main) and len(item) == len(main)
    }
    for name in nested.keys() - columns.keys():
        if role(name) in ("id", "index"):
            message = (
                f"{quoted(name)} has {len(nested[name]):,} items, but there are {len(main):,} predictions. "
                "Write one id and one prediction for every item."
            )
            raise Refusal("missing-items", message)
    if len(columns) == 1 or not main:  # a wrapper around the predictions
        return table(Tree(main), form)
    _check_size(len(columns), len(main))
    lines = Tree(main).lines
    if isinstance(main, dict):  # pandas' orient="columns"
        cells = [[column.get(key) for key in main] for column in columns.values()]
        return _table([list(main), *cells], ["", *columns], lines, form)
    return _table(list(columns.values()), list(columns), lines, form)


def _table(columns: list[list[Any]], names: list[str] | None, lines: Ints, form: Form) -> Table:
    if form == "token":
        with_lists = [place for place, cells in enumerate(columns) if list in map(type, cells)]
        if with_lists:
            titles = names and [names[place] for place in with_lists]
            return _token_table([columns[place] for place in with_lists], titles, lines)
    return Table([_column(cells, form) for cells in columns], lines, names)


def _token_table(columns: list[list[Any]], names: list[str] | None, lines: Ints) -> Table:
    """Return a row for each token, given columns that have a list for each sentence."""
    # A truncated sentence has more tokens than tags, so the column of tags gives each sentence's length.
    tags = max(range(len(columns)), key=lambda c: (_TAG_RANKS.get(role(names[c]), 0) if names else 0, c))
    lengths = [len(sentence) if isinstance(sentence, list) else 0 for sentence in columns[tags]]
    _check_size(len(columns), sum(lengths))
    flat = [_flattened(sentences, lengths) for sentences in columns]
    if len(flat) == 1 and (tokens_and_tags := _unzipped(flat[0])):
        flat = tokens_and_tags
        names = None
    return Table(list(map(_column, flat)), np.repeat(lines, lengths), names, starts_of(lengths))


def _flattened(sentences: list[Any], lengths: list[int]) -> list[Any]:
    """Return the sentences one after another, each cut or padded with nulls to its length."""
    flat = []
    for sentence, length in zip(sentences, lengths, strict=True):
        cells = sentence[:length] if isinstance(sentence, list) else []
        flat += cells + [None] * (length - len(cells))
    return flat


def _unzipped(items: list[Any]) -> list[list[Any]] | None:
    """Return the tokens and the tags of NLTK's [token, tag], or of simpletransformers' {token: tag}."""
    shapes = {(type(item), len(item)) if isinstance(item, list | dict) else None for item in items}
    if shapes == {(dict, 1)}:
        items = [next(iter(item.items())) for item in items]
    elif shapes != {(list, 2)}:
        return None
    return [list(side) for side in zip(*items, strict=True)]

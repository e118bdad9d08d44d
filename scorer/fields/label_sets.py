"""Reading a set of labels: a list, labels joined by commas, semicolons or bars, or 0 and 1 for each label."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Sequence
from functools import cache

import numpy as np

from scorer.base.arrays import Array, Floats, Ints, tuples
from scorer.base.problems import Log, Refusal, quoted
from scorer.fields.base import Field, Spelling
from scorer.fields.labels import LabelField
from scorer.read import lists
from scorer.read.cells import Cell, Cells, Record, flag_of, is_blank, text_of, unquoted
from scorer.read.layout import Joint

_SEPARATORS = ",;|"
_BETWEEN_TAGS = re.compile(r"(?<=>)(?=<)")  # as in <css><sql>


def parts_of(cell: Cell, is_label: Callable[[Cell], bool], joined_by: Joint = None) -> Cells:
    """Return the labels that a cell lists. A label may itself hold a comma or a space."""
    if isinstance(cell, Record):
        return [name for name, flag in cell.items() if flag_of(flag)]
    if isinstance(cell, tuple):
        return cell
    if not isinstance(cell, str):
        return [] if cell is None else [cell]
    return _parts_of_text(unquoted(cell).strip(), is_label, joined_by)


def _parts_of_text(text: str, is_label: Callable[[Cell], bool], joined_by: Joint) -> Cells:
    if joined_by:
        return _stripped(text.split(joined_by))
    if not text:
        return []
    if joined_by is False or is_label(text):
        return [text]
    if (inside := lists.flat(text)) is not None:
        return inside
    if lists.is_structure(text):
        record = lists.parsed(text)
        are_flags_by_name = isinstance(record, Record) and None not in map(flag_of, record.values())
        return parts_of(record, is_label) if are_flags_by_name else [record]
    return _split_labels(text, is_label)


def _split_labels(text: str, is_label: Callable[[Cell], bool]) -> list[str]:
    """Split a text whose separator was not given. A separator that yields only labels is preferred."""
    for separator in _SEPARATORS:
        parts = _stripped(text.split(separator))
        if len(parts) > 1 and all(map(is_label, parts)):
            return parts
    if all(map(is_label, text.split())):
        return text.split()
    tags = _BETWEEN_TAGS.split(text)
    if len(tags) > 1:
        return tags
    return _stripped(re.split(f"[{_SEPARATORS}]", text))


def _stripped(parts: list[str]) -> list[str]:
    return [part for part in map(str.strip, parts) if part]


def check_flags(cells: Cells, lines: Ints) -> None:
    """Refuse a record with a value that is neither 0 nor 1."""
    for cell in dict.fromkeys(cells):
        if not isinstance(cell, Record):
            continue
        for name, flag in cell.items():
            if flag_of(flag) is None:
                message = f"Found {quoted(text_of(flag))} in column {quoted(name)}, expected 0 or 1."
                remedies = [{"gold_layout.label": ...}] if lists.is_structure(flag) else []
                code = "missing-value" if is_blank(flag) else "unknown-label"
                raise Refusal(code, message, int(lines[cells.index(cell)]), remedies)


def are_flags(rows: Collection[Cells]) -> bool:
    """Return whether the rows are 0/1 vectors of one length, and not just sets of the labels 0 and 1."""
    if len(set(map(len, rows))) != 1 or any(flag_of(part) is None for row in rows for part in row):
        return False
    return any(len(set(row)) < len(row) for row in rows)


def flagged(row: Cells, order: Sequence[str]) -> list[str]:
    return [label for label, flag in zip(order, row, strict=True) if flag_of(flag)]


class LabelSetField(Field):
    """A value is a sorted tuple of positions in `labels`. The position after the last is a wrong answer."""

    holds_several = True

    def __init__(self, labels: Sequence[str], spelling: Spelling, order: Sequence[str]) -> None:
        self.labels = labels
        self.one = LabelField(labels, spelling, order)  # reads each single label of a set
        self.blank = self.one.blank
        self.joined_by = spelling.joined_by
        self._spellings = {*labels, *spelling.label_map}
        self._titled: dict[tuple[str, ...], Sequence[str]] = {}  # the cache of `_labels_of_keys`

    def blanks(self, size: int) -> Array:
        return tuples([(len(self.labels),)] * size)

    def _is_vector(self, parts: Cells) -> bool:
        return len(parts) == len(self.one.listed or self.labels) and None not in map(flag_of, parts)

    def accepts(self, cell: Cell) -> bool:
        if isinstance(cell, Record) and None in map(flag_of, cell.values()):
            return False
        parts = self._parts(cell, self.one.accepts)
        return all(map(self.one.accepts, parts)) or self._is_vector(parts)

    def are_plain(self, texts: Sequence[str]) -> bool:
        return all(text == "[]" or text.startswith('["') for text in set(texts))

    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        check_flags(cells, lines)
        self._report_nulls(cells, lines, log)
        first_rows: dict[Cell, int] = {}
        for row, cell in enumerate(cells):
            first_rows.setdefault(cell, row)
        parts = self._labels_by_cell(first_rows)
        flat = [part for row in parts.values() for part in row]
        rows = np.array([first_rows[cell] for cell, row in parts.items() for _ in row], np.intp)
        codes = iter(self.one.read(flat, lines[rows], log).tolist())
        sets = {cell: tuple(sorted({next(codes) for _ in row})) for cell, row in parts.items()}
        return tuples([sets[cell] for cell in cells])

    def _report_nulls(self, cells: Cells, lines: Ints, log: Log) -> None:
        if None not in cells:
            return
        nulls = [row for row, cell in enumerate(cells) if cell is None]
        report = log.forgive if self.one.lenient else log.add
        message = f"Item {nulls[0] + 1:,} has null, which is not an answer. Write [] for no labels."
        report("missing-value", message, int(lines[nulls[0]]), len(nulls))

    def _labels_by_cell(self, distinct: Collection[Cell]) -> dict[Cell, Cells]:
        """Return each distinct cell's labels. Cells are read as 0/1 vectors only if all of them are."""
        is_label = cache(self.one.accepts)
        parts = {cell: self._parts(cell, is_label) for cell in distinct}
        if not self._are_vectors(parts.values()):
            return parts
        order = self._order_of(len(next(iter(parts.values()))))
        return {cell: flagged(row, order) for cell, row in parts.items()}

    def _parts(self, cell: Cell, is_label: Callable[[Cell], bool]) -> Cells:
        """Return the labels that a cell lists, or the zeros and ones of a vector."""
        is_a_json_list = isinstance(cell, str) and cell.startswith('["') and cell not in self._spellings
        if is_a_json_list and not self.joined_by and (parts := lists.flat(cell)) is not None:
            return parts
        if isinstance(cell, Record):
            return flagged(list(cell.values()), self._labels_of_keys(tuple(cell)))
        return parts_of(cell, is_label, self.joined_by)

    def _labels_of_keys(self, keys: tuple[str, ...]) -> Sequence[str]:
        """Return the labels that a record's keys name. A key may add words, as `pred_sport` does."""
        if keys not in self._titled:
            codes = self.one.classes_titled(keys) if len(keys) == len(self.labels) else []
            self._titled[keys] = [self.labels[code] for code in codes] or keys
        return self._titled[keys]

    def holds_vectors(self, cells: Cells) -> bool:
        """Return whether the cells have a 0 or 1 for each label, in an order that they do not state."""
        return self._are_vectors([self._parts(cell, self.one.accepts) for cell in dict.fromkeys(cells)])

    def _are_vectors(self, rows: Collection[Cells]) -> bool:
        if not all(map(self._is_vector, rows)):
            return False
        are_all_labels = all(self.one.is_literal(part) for row in rows for part in row)
        return are_flags(rows) or not are_all_labels

    def _order_of(self, size: int) -> list[str]:
        """Return the label of each place in a vector. A class that the task lacks keeps its number."""
        codes = self.one.classes_in_order(size)
        return [self.labels[code] if code >= 0 else f"LABEL_{number}" for number, code in enumerate(codes)]

    @property
    def help(self) -> str:
        return f"A prediction is a JSON list of any number of labels. {self.one.help}"

    def placeholders(self, chance: Floats) -> list[str]:
        picks = (chance * len(self.labels) ** 2).astype(int).tolist()
        sets = (sorted(set(divmod(pick, len(self.labels)))) for pick in picks)
        return [json.dumps([self.labels[code] for code in codes], ensure_ascii=False) for codes in sets]

    def plain(self, values: Array) -> list[set[str | None]]:
        names = [*self.labels, None]
        return [{names[code] for code in codes} for codes in values]

    def shown(self, value: tuple[int, ...]) -> str:
        return ", ".join(map(self.one.shown, value))

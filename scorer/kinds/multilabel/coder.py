"""Reading a set of labels: a list, labels joined by commas, semicolons or bars, or 0 and 1 for each label."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from scorer.align.labels import LabelCoder, Spelling, caseless
from scorer.align.values import Coder, tuples
from scorer.arrays import Ints, Values
from scorer.columns import lists
from scorer.columns.reader import FLAGS
from scorer.columns.sheet import Sheet, unquoted
from scorer.problems import Log, Refusal, listed
from scorer.readings import Question, setting

_JOINTS = re.compile("[,;|]")


def parts_of(cell: str, is_label: Callable[[str], bool]) -> list[str]:
    """A label may itself hold a comma or a space."""
    cell = unquoted(cell).strip()
    if not cell or is_label(cell):
        return [cell] if cell else []
    if (inside := lists.flat(cell)) is not None:
        return inside
    for joint in ",;|":
        parts = [part.strip() for part in cell.split(joint) if part.strip()]
        if parts[1:] and all(map(is_label, parts)):
            return parts
    return (
        cell.split()
        if all(map(is_label, cell.split()))
        else [p.strip() for p in _JOINTS.split(cell) if p.strip()]
    )


def are_flags(rows: Sequence[list[str]]) -> bool:
    """Equally many zeros and ones in each, and not just the labels 0 and 1."""
    if len(set(map(len, rows))) != 1 or not all(part.lower() in FLAGS for row in rows for part in row):
        return False
    return any(len(set(row)) < len(row) for row in rows)


def flagged(row: list[str], order: Sequence[str]) -> list[str]:
    return [label for label, flag in zip(order, row, strict=True) if FLAGS[flag.lower()]]


class SetCoder(Coder):
    """A value is a sorted tuple of positions in the labels. The one after the last stands for a wrong
    answer.
    """

    def __init__(self, labels: Sequence[str], spelling: Spelling, order: Sequence[str]) -> None:
        self.one = LabelCoder(labels, spelling, order)
        self.blank = self.one.blank
        self.order = list(spelling.label_list) if self.one.listed else order

    def blanks(self, size: int) -> Values:
        return tuples([(len(self.one.labels),)] * size)

    def _is_vector(self, parts: list[str]) -> bool:
        return len(parts) == len(self.order or self.one.labels) and all(
            part.lower() in FLAGS for part in parts
        )

    def accepts(self, cell: str) -> bool:
        parts = parts_of(cell, self.one.accepts)
        return all(map(self.one.accepts, parts)) or self._is_vector(parts)

    def flag_columns(self, sheet: Sheet, free: list[int]) -> list[int]:
        codes = {c: self.one.folded.get(caseless(sheet.names[c])) for c in free} if sheet.names else {}
        found = [column for column, code in codes.items() if code is not None]
        if found and len(found) < len(self.one.labels) and set(sheet.columns[found[0]]) <= FLAGS.keys():
            absent = [label for code, label in enumerate(self.one.labels) if code not in codes.values()]
            raise Refusal(
                "missing-value",
                f"Found a column for some labels, but not for {listed(absent)}.",
                sheet.line(0),
            )
        return found if len(found) == len(self.one.labels) else []

    def code(self, cells: Sequence[str], lines: Ints, log: Log) -> Values:
        firsts: dict[str, int] = {}
        for at, cell in enumerate(cells):
            firsts.setdefault(cell, at)
        is_label = cache(self.one.accepts)
        parts = {cell: parts_of(cell, is_label) for cell in firsts}
        rows = list(parts.values())
        if all(map(self._is_vector, rows)) and (
            are_flags(rows) or not all(is_label(p) for row in rows for p in row)
        ):
            if not self.order:
                question = Question(
                    "the zeros and ones", f"Put labels.txt beside the run. {setting('numbered=true')}"
                )
                question.doubt(f"in the order {listed(self.one.labels)}", "in another", log)
            parts = {cell: flagged(row, self.order or self.one.labels) for cell, row in parts.items()}
        flat = [part for row in parts.values() for part in row]
        places = np.array([firsts[cell] for cell, row in parts.items() for _ in row], np.intp)
        codes = iter(self.one.code(flat, lines[places], log).tolist())
        sets = {cell: tuple(sorted({next(codes) for _ in row})) for cell, row in parts.items()}
        return tuples([sets[cell] for cell in cells])

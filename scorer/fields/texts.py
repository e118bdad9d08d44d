"""Reading any string exactly as it is written: an answer in text, a lemma or a normal form."""

from __future__ import annotations

import numpy as np

from scorer.base.arrays import Array, Floats, Ints
from scorer.base.problems import Log
from scorer.fields.base import Field, Spelling, found_at
from scorer.read.cells import Cell, Cells, is_number, texts_of

NO_TEXT = "\ufffd"  # stands for an answer that is missing or unreadable, and so is wrong


def is_single_value(cell: Cell) -> bool:
    """Return whether the cell is a string, a finite number or a truth value."""
    return isinstance(cell, str | bool) or is_number(cell)


class TextField(Field):
    """A value is a string, which may be empty."""

    is_open = True

    def __init__(self, spelling: Spelling) -> None:
        self.label_map = spelling.label_map
        self.lenient = spelling.lenient
        self.blank = NO_TEXT if self.lenient else None
        self.cut_off = self.blank

    def accepts(self, cell: Cell) -> bool:
        return is_single_value(cell)

    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        if wrong := [row for row, cell in enumerate(cells) if not self.accepts(cell)]:
            is_null = cells[wrong[0]] is None
            code = "missing-value" if is_null else "unknown-label"
            found = f"Item {wrong[0] + 1:,} has null" if is_null else found_at(cells, lines, wrong[0])
            message = f'{found}. Write one string for each item, and "" for no answer.'
            report = log.forgive if self.lenient else log.add
            report(code, message, int(lines[wrong[0]]), len(wrong))
        texts = np.array(texts_of(cells), object)
        texts[wrong] = NO_TEXT
        if not self.label_map:
            return texts
        return np.array([self.label_map.get(text, text) for text in texts], object)

    def blanks(self, size: int) -> Array:
        return np.full(size, NO_TEXT, object)

    @property
    def help(self) -> str:
        return "A prediction is any text."

    def placeholders(self, chance: Floats) -> list[str]:
        return [f"answer{int(number * 100)}" for number in chance.tolist()]

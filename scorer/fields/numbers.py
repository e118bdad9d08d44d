"""Reading numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import nan

import numpy as np

from scorer.base import limits
from scorer.base.arrays import Array, Floats, Ints
from scorer.base.problems import Log
from scorer.fields.base import Field, found_at
from scorer.read.cells import NUMBER, Cell, Cells, bare_number, is_number, number_of, text_of


class NumberField(Field):
    numeric = True

    def __init__(self, label_map: Mapping[str, str], scale: tuple[float, float] | None = None) -> None:
        self.label_map = label_map
        self.scale = scale

    def _mapped(self, cell: Cell) -> Cell:
        return self.label_map.get(text_of(cell).strip(), cell) if self.label_map else cell

    def accepts(self, cell: Cell) -> bool:
        return is_number(self._mapped(cell))

    def are_plain(self, texts: Sequence[str]) -> bool:
        return not any("," in text for text in texts)

    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        cells = list(map(self._mapped, cells)) if self.label_map else cells
        values = _numbers(cells, log)
        bad = np.flatnonzero(~(np.abs(values) <= limits.MAGNITUDE)).tolist()
        empty = [row for row in bad if not bare_number(text_of(cells[row]))]
        wrong = sorted(set(bad).difference(empty))
        if empty:
            message = f"Item {empty[0] + 1:,} has no prediction. Every item needs a number."
            log.add("missing-value", message, int(lines[empty[0]]), len(empty))
        if wrong:
            cause = _cause(bare_number(text_of(cells[wrong[0]])))
            message = f"{found_at(cells, lines, wrong[0])}, expected a number. {cause}"
            log.add("not-a-number", message, int(lines[wrong[0]]), len(wrong))
        return values

    def blanks(self, size: int) -> Array:
        return np.zeros(size)

    @property
    def help(self) -> str:
        scale = f" The scale is {self.scale[0]:g} to {self.scale[1]:g}." if self.scale else ""
        return f"Predictions are numbers.{scale}"

    def placeholders(self, chance: Floats) -> list[str]:
        low, high = self.scale or (0, 1)
        return [f"{low + (high - low) * (0.05 + 0.9 * number):.10g}" for number in chance.round(3).tolist()]

    def shown(self, value: float) -> float:
        return float(value)


def plain_numbers(cells: Cells) -> Floats | None:
    """Return a column's numbers if float() can read every cell's text, as is usual, or else None."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if len(texts) == len(cells) and "_" not in "".join(texts):  # float() would take 1_0 for 10
        with suppress(ValueError):
            return np.fromiter(map(float, texts), float, len(texts))
    return None


def _numbers(cells: Cells, log: Log) -> Floats:
    """Return each cell's number, or NaN. Text may have decimal points or decimal commas, but not both."""
    if (values := plain_numbers(cells)) is not None:
        return values
    values = np.fromiter(map(number_of, cells), float, len(cells))
    commas = _numbers_with(",", cells)
    points = _numbers_with(".", cells)
    if commas and points:  # one of the two may separate thousands, so the rarer is refused
        values[min(commas, points, key=len)] = nan
    elif commas:
        log.add("adapted", "Read the comma as a decimal mark.")
    return values


def _numbers_with(mark: str, cells: Cells) -> list[int]:
    """Return the rows whose cell is the text of a number with this decimal mark."""
    return [
        row for row, cell in enumerate(cells) if isinstance(cell, str) and mark in cell and is_number(cell)
    ]


def _cause(text: str) -> str:
    if text.lower().lstrip("+-") in ("nan", "inf", "infinity", "na"):
        return "The run may have diverged: check its loss, and predict again."
    if text.lower().startswith("label_"):
        return "That is a classifier's label. Write the predicted number, not a label or its confidence."
    if not NUMBER.fullmatch(text):
        return "Write the number alone, such as 2.5."
    if abs(number_of(text)) > limits.MAGNITUDE:
        return f"It is beyond ±{limits.MAGNITUDE:g}: the run may have diverged."
    return "The file mixes decimal points and commas. Use one of them."

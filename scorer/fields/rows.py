"""Keeping a row whole, with all its columns, for a suite's own metric."""

from __future__ import annotations

import numpy as np

from scorer.base.arrays import Array, Floats, Ints
from scorer.base.problems import Log
from scorer.fields.base import Field
from scorer.read.cells import Cell, Cells, Record


class RowField(Field):
    """A value is a record of the row's cells by their columns' names."""

    def accepts(self, cell: Cell) -> bool:
        return isinstance(cell, Record)

    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        return np.fromiter(cells, object, len(cells))

    def blanks(self, size: int) -> Array:
        return np.fromiter([Record()] * size, object, size)

    def placeholders(self, chance: Floats) -> list[str]:
        return [""] * len(chance)

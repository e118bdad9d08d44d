"""What every field does."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scorer.base.arrays import Array, Floats, Ints
from scorer.base.problems import Log, quoted
from scorer.read.cells import Cell, Cells, Record, rows_to_try, sample, text_of
from scorer.read.layout import Column, Joint, Layout

LABEL_LIST = "labels.txt"
MODEL_CONFIG = "config.json"


@dataclass(frozen=True)
class Spelling:
    """The settings that say how one run writes its labels and spans."""

    label_map: Mapping[str, str] = field(default_factory=dict)
    lenient: bool = False
    classes: Sequence[str] = ()  # the label of each class number
    joined_by: Joint = None
    inclusive: bool = False
    span_keys: tuple[Column | None, ...] = (None, None, None)  # the keys of a span's start, end and type

    @classmethod
    def of(
        cls, layout: Layout, label_map: Mapping[str, str] | None = None, lenient: bool = False
    ) -> Spelling:
        return cls(
            label_map or {},
            lenient,
            layout.classes or (),
            layout.joined_by,
            bool(layout.inclusive),
            (None, None, None) if layout.span_rows else (layout.start, layout.end, layout.type),
        )


class Field(ABC):
    """One named part of an item, such as its label: how its cells are read, and how its values are shown."""

    numeric = False
    holds_several = False  # a value is a set of labels
    is_open = False  # any text is a value
    labels: Sequence[str] = ()
    blank: int | str | None = None  # the value that --lenient gives a missing item, if it is allowed one
    cut_off: int | str | None = None  # the value that --lenient gives the missing tokens at a sentence's end

    @abstractmethod
    def accepts(self, cell: Cell) -> bool:
        """Return whether the cell could be a prediction."""

    @abstractmethod
    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        """Return a value for each cell. If an error is logged, the values must not be used."""

    @abstractmethod
    def placeholders(self, chance: Floats) -> list[str]:
        """Return the text of a valid prediction for each of these random numbers between 0 and 1."""

    @property
    def help(self) -> str:
        """A sentence that tells participants what a prediction may be."""
        return ""

    def plain(self, values: Array) -> list[Any]:
        """Return the values as a Python metric gets them."""
        return list(values.tolist())

    def shown(self, value: Any) -> str | float:
        """Return one value for a person to read."""
        return str(value)

    def blanks(self, size: int) -> Array:
        """Return the values of `size` items that have no prediction."""
        return np.full(size, self.blank or 0, np.intp)

    def are_plain(self, texts: Sequence[str]) -> bool:
        """Return whether the texts are written as in the template, so that there is nothing to infer."""
        return self.is_open

    def marks_data(self, cell: Cell) -> bool:
        """Return whether a row with this cell must be data, rather than a header or a comment."""
        return not self.is_open and self.accepts(cell)

    def share(self, cells: Cells, among: int = 1) -> float:
        """Return the share of a column's cells that could be predictions.

        `among` is the number of columns in the file. The more there are, the fewer rows are sampled.
        """
        sampled = sample(cells, rows_to_try(among))
        return sum(map(self.accepts, sampled)) / len(sampled)


def within_line(lines: Ints, row: int) -> str:
    """Return text such as " (item 3)" for an item that has no line, or shares its line with others."""
    if not lines[row]:
        return f" (item {row + 1:,})"
    on_its_line = lines == lines[row]
    return f" (item {on_its_line[: row + 1].sum():,} of the line)" if on_its_line.sum() > 1 else ""


def found_at(cells: Cells, lines: Ints, row: int) -> str:
    """Return the opening of a message about this cell."""
    return f"Found {quoted(text_of(cells[row]))}{within_line(lines, row)}"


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

"""What the alignment of tokens and of rows have in common: reading values, and the outcome."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from scorer.arrays import Flags, Ints, Values
from scorer.columns.sheet import Sheet, rows_to_try, sample, unquoted
from scorer.problems import Log

NUMBER = re.compile(r"[+-]?(\d{1,400}([.,]\d{0,400})?|\.\d{1,400})([eE][+-]?\d{1,3})?")


@dataclass(frozen=True, eq=False)
class Aligned:
    """One value and one line for each gold item. A forgiven item has line 0."""

    values: Values
    lines: Ints
    by_position: bool = False

    def only(self, kept: Flags) -> Aligned:
        return Aligned(self.values[kept], self.lines[kept], self.by_position)


class Coder(ABC):
    """Turns a task's cells into values."""

    numeric = False
    blank: int | None = None  # what stands for a missing item, where --lenient may fill one in
    cut_off: int | None = None  # and for the missing end of a sentence

    @abstractmethod
    def accepts(self, cell: str) -> bool:
        """Whether this could be a prediction."""

    @abstractmethod
    def code(self, cells: Sequence[str], lines: Ints, log: Log) -> Values:
        """The cells' values. Where the log gets an error, they are not to be used."""

    def flag_columns(self, sheet: Sheet, free: list[int]) -> list[int]:
        """Those that together hold a value, as 0 and 1 for each label."""
        return []

    def score_columns(self, sheet: Sheet, free: list[int]) -> list[int]:
        """Those that hold a score for each class, in the classes' order, if that is known."""
        return []

    def blanks(self, size: int) -> Values:
        return np.full(size, self.blank or 0, float if self.numeric else np.intp)

    def share(self, cells: Sequence[str], among: int = 1) -> float:
        """Of a column's cells, those that could be predictions."""
        some = sample(cells, rows_to_try(among))
        return sum(map(self.accepts, some)) / len(some)


def within_line(lines: Ints, row: int) -> str:
    """Where a line holds many items, as in JSON, or there are no lines, the words that name the item."""
    if not lines[row]:
        return f" (item {row + 1:,})"
    same = lines == lines[row]
    return f" (item {same[: row + 1].sum():,} of the line)" if same.sum() > 1 else ""


def whole_number(cell: str) -> int | None:
    """12 for `12`, `012`, `12.0`, `12,0` and `1.2e+01`."""
    if not NUMBER.fullmatch(cell):
        return None
    number = Decimal(cell.replace(",", "."))
    return int(number) if number == number.to_integral_value() else None


def bare_number(cell: str) -> str:
    """`[2.5]` is how a regression head's output prints, and − is a typeset minus."""
    return unquoted(cell).strip().removeprefix("[").removesuffix("]").strip().replace("−", "-")


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(bare_number(cell)))


def tuples(entries: Sequence[tuple[Any, ...]]) -> Values:
    """Values of which each is a tuple."""
    return np.fromiter(entries, object, len(entries))

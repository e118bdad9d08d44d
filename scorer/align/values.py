"""What the alignment of tokens and of rows have in common: reading values, and the outcome."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal

from scorer.formats.sheet import sample
from scorer.problems import Log
from scorer.task import Ints, Values

NUMBER = re.compile(r"[+-]?(\d{1,400}([.,]\d{0,400})?|\.\d{1,400})([eE][+-]?\d{1,3})?")


@dataclass(frozen=True, eq=False)
class Aligned:
    """One value and one line for each gold item. A forgiven item has line 0."""

    values: Values
    lines: Ints
    by_position: bool = False


class Coder(ABC):
    """Turns a task's cells into values."""

    numeric = False
    blank: int | None = None  # what stands for a missing item, where --lenient may fill one in

    @abstractmethod
    def accepts(self, cell: str) -> bool:
        """Whether this could be a prediction."""

    @abstractmethod
    def code(self, cells: list[str], lines: Ints, log: Log) -> Values:
        """The cells' values. Where the log gets an error, they are not to be used."""

    def share(self, cells: list[str]) -> float:
        """Of a column's cells, those that could be predictions."""
        some = sample(cells)
        return sum(map(self.accepts, some)) / len(some)


def within_line(lines: Ints, row: int) -> str:
    """Where a line holds many items, as in JSON, the words that say which of them is meant."""
    same = lines == lines[row]
    return f" (item {same[: row + 1].sum():,} of the line)" if same.sum() > 1 else ""


def whole_number(cell: str) -> int | None:
    """12 for `12`, `012`, `12.0`, `12,0` and `1.2e+01`."""
    if not NUMBER.fullmatch(cell):
        return None
    number = Decimal(cell.replace(",", "."))
    return int(number) if number == number.to_integral_value() else None


def unquoted(cell: str) -> str:
    """Without the spaces around it, and without the quotes that a CSV writer has put there."""
    cell = cell.strip(" \t\n")
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"').replace('\\"', '"')
    return cell

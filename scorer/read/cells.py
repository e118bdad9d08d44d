"""A cell is one value of a file, with the type that the file gave it.

Delimited text has only strings. JSON, Parquet, workbooks, arrays and frames also have numbers, truth values,
nulls, lists and records. Lists are held as tuples and records as `Record`, so that every cell can be hashed.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from decimal import Decimal
from math import inf, isfinite, nan
from typing import Any, TypeAlias, TypeVar

from scorer.base import limits

NUMBER = re.compile(r"[+-]?(\d{1,400}([.,]\d{0,400})?|\.\d{1,400})([eE][+-]?\d{1,3})?")
_DECIMAL = re.compile(r"[+-]?\d*[.,]\d+([eE].*)?")
_SCALARS = frozenset([str, int, float, bool, type(None)])
_NO_LABEL_MARKS = frozenset([
    "", "-", "--", "_", "?", "??", "???", "–", "—", "unlabeled", "unlabelled",
    "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n",  # as R, Excel, pandas and databases write it
])  # fmt: skip
_CELLS_TRIED = 3000
Sampled = TypeVar("Sampled")


class Record(dict[str, "Cell"]):
    """A cell with named parts, such as a JSON object. Nothing changes it once it is made."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


Cell: TypeAlias = "str | int | float | bool | tuple[Cell, ...] | Record | None"
Cells: TypeAlias = Sequence[Cell]


def cell_of(value: Any, depth: int = 1) -> Cell:
    """Return a library's value as a cell. A date or any other foreign type becomes its text."""
    if type(value) in _SCALARS:
        scalar: Cell = value
        return scalar
    limits.enforce(depth, limits.NESTING, "levels of nesting")
    if isinstance(value, list | tuple):
        return tuple([cell_of(part, depth + 1) for part in value])
    if isinstance(value, dict):
        return Record({str(name): cell_of(part, depth + 1) for name, part in value.items()})
    return str(value)


def cells_of(values: list[Any]) -> list[Cell]:
    return values if _SCALARS.issuperset(map(type, values)) else list(map(cell_of, values))


def text_of(cell: Cell) -> str:
    """Return the cell as text, for use as a name or in a message. A null becomes the empty string."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, tuple | Record):
        return json.dumps(cell, ensure_ascii=False)
    return "" if cell is None else str(cell)


def texts_of(cells: Cells) -> list[str]:
    return [cell if type(cell) is str else text_of(cell) for cell in cells]


def unquoted(text: str) -> str:
    """Return the text without the spaces and the quotes that a CSV writer has put around it."""
    text = text.strip(" \t\n")
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1].replace('""', '"').replace('\\"', '"')
    return text


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_placeholder(cell: Cell) -> bool:
    """Return whether the cell is a placeholder that may mean "no label", such as `-` or `N/A`."""
    return not isinstance(cell, tuple | Record) and text_of(cell).strip().casefold() in _NO_LABEL_MARKS


def bare_number(text: str) -> str:
    """Return a number's text without the brackets of a regression head, and with a plain minus."""
    return unquoted(text).strip().removeprefix("[").removesuffix("]").strip().replace("−", "-")


def is_number(cell: Cell) -> bool:
    """Return whether the cell is a finite number, or text that spells one."""
    if isinstance(cell, str):
        return bool(NUMBER.fullmatch(bare_number(cell)))
    return type(cell) is int or (type(cell) is float and isfinite(cell))


def number_of(cell: Cell) -> float:
    """Return the cell's number, or NaN if it is not a number. A comma is read as a decimal mark."""
    if type(cell) is float:
        return cell
    if type(cell) is int:
        return float(cell) if abs(cell) <= limits.MAGNITUDE else inf
    if isinstance(cell, str) and is_number(cell):
        return float(bare_number(cell).replace(",", "."))
    return nan


def whole_number(cell: Cell) -> int | None:
    """Return 12 for 12, 12.0, `012`, `12,0` and `1.2e+01`, and None if the cell is not a whole number."""
    if type(cell) is int:
        return cell
    if type(cell) is float:
        return int(cell) if cell.is_integer() else None
    if not isinstance(cell, str) or not NUMBER.fullmatch(cell):
        return None
    number = Decimal(cell.replace(",", "."))
    return int(number) if number == number.to_integral_value() else None


def flag_of(cell: Cell) -> bool | None:
    """Return the truth value that 0, 1, false or true stands for, and None for any other cell."""
    if isinstance(cell, bool):
        return cell
    if isinstance(cell, str):
        cell = cell.strip().lower()
        if cell in ("false", "true"):
            return cell == "true"
    number = whole_number(cell)
    return bool(number) if number in (0, 1) else None


def plain_id(text: str) -> str:
    """Return an id in normal form: `012` and `12.0` both become `12`."""
    text = unquoted(text)
    if text.isascii() and text.isdecimal():
        return text.lstrip("0") or "0"
    number = whole_number(text)
    return text if number is None else str(number)


def rows_to_try(columns: int) -> int:
    """Return how many rows to sample: fewer in a very wide file, so that guessing stays cheap."""
    return min(max(_CELLS_TRIED // max(columns, 1), 3), 100)


def sample(cells: Sequence[Sampled], size: int = 100) -> list[Sampled]:
    """Return about `size` cells, evenly spaced over a column."""
    return list(cells[:: max(1, len(cells) // size)])


def is_prose(texts: Sequence[str]) -> bool:
    """Return whether most of the texts have several words, and most of those texts are distinct."""
    sampled = sample(texts)
    wordy = [text for text in sampled if " " in text.strip() and text[0] not in "[{"]
    return len(wordy) > len(sampled) / 2 and len(set(wordy)) > 0.7 * len(wordy)


def is_code(text: str) -> bool:
    """Return whether the text looks like an id: one word that has a digit and is not a decimal number."""
    return " " not in text and not _DECIMAL.fullmatch(text) and any(map(str.isdigit, text))


def shortened(text: str, most: int) -> str:
    """Return the text, or its start up to the end of a word and then an ellipsis."""
    if len(text) <= most:
        return text
    return f"{text[: most + 1].rpartition(' ')[0] or text[:most]} …"

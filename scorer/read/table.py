"""The shape that every reader returns: columns of cells, with the line of each row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np

from scorer.base.arrays import Ints
from scorer.base.problems import Refusal, quoted, suggestion
from scorer.read.cells import Cells, Record, texts_of
from scorer.read.layout import Column
from scorer.read.names import Role, name_words, role

_TITLES_SHOWN = 8


@dataclass(frozen=True, eq=False)
class Table:
    """A table. Line 0 stands for a row that has no line, as in a JSON document or in memory."""

    columns: Sequence[Cells]
    lines: Ints
    names: Sequence[str] | None = None
    starts: Ints | None = None  # each sentence's first row, where the file marks sentences
    ranges: list[int] = field(default_factory=list)  # the rows that are CoNLL-U multiword tokens
    ranges_left_out: int = 0  # how many multiword rows were dropped
    is_text: bool = False  # every cell is known to be a string
    _texts: dict[int, list[str]] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    def texts(self, column: int) -> list[str]:
        """Return a column as text, for ids, tokens and inputs. Fields read the cells themselves."""
        if self.is_text:
            return cast(list[str], self.columns[column])
        if column not in self._texts:
            self._texts[column] = texts_of(self.columns[column])
        return self._texts[column]

    def gathered(self, columns: Sequence[int]) -> Cells:
        """Combine several columns into one. Its cells are records if the names are unique, or else lists."""
        rows = zip(*(self.columns[column] for column in columns), strict=True)
        names = list(map(self.name, columns))
        if len(set(names) - {""}) < len(names):
            return list(rows)
        return [Record(zip(names, row, strict=True)) for row in rows]

    @property
    def sentence_starts(self) -> Ints:
        """The first row of each sentence that is not empty. A file without breaks is one sentence."""
        if self.starts is None:
            return np.zeros(1, np.intp)
        return self.starts[np.diff(self.starts, append=len(self)) > 0]

    def line(self, row: int) -> int:
        return int(self.lines[min(row, len(self) - 1)])

    def name(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def header_of(self, column: int | None) -> str | None:
        """Return a column's name, or None if there is no such column or no header."""
        return self.names[column] if self.names and column is not None else None

    def role(self, column: int) -> Role:
        return role(self.names[column]) if self.names else "unknown"

    def having(self, *roles: Role) -> list[int]:
        """Return the columns whose names give them one of these roles."""
        return [column for column in range(self.width) if self.role(column) in roles]

    def named(self, name: str | None) -> int | None:
        """Return the column of this name, whatever its case and spacing."""
        if not name or not self.names:
            return None
        if name in self.names:
            return self.names.index(name)
        return self._column_of_words.get(tuple(name_words(name)))

    @cached_property
    def _column_of_words(self) -> dict[tuple[str, ...], int]:
        return {
            tuple(name_words(name)): column for column, name in reversed(list(enumerate(self.names or ())))
        }

    def place(self, column: Column) -> int:
        """Return a column's index from 0. A missing column is an error, and no other is used instead."""
        if isinstance(column, int):
            if abs(column) <= self.width:
                return column - 1 if column > 0 else self.width + column
            message = f"Found no column {column}: the file has {self.width}."
        elif (place := self.named(column)) is not None:
            return place
        elif self.names:
            message = f"Found no column {quoted(column)} among {self.titles(range(self.width))}."
            message += suggestion(column, self.names)
        else:
            message = f"Found no column {quoted(column)}: the file has no header."
        raise Refusal("ambiguous-columns", message, self.line(0))

    def places(self, columns: Column | tuple[Column, ...] | None) -> tuple[int, ...]:
        """Return the indices of the columns that one key of a layout gives."""
        if not columns:
            return ()
        return tuple(map(self.place, columns if isinstance(columns, tuple) else [columns]))

    def single(self, columns: Column | tuple[Column, ...] | None) -> int | None:
        """Return the index of the column that a layout's key gives, or None if it gives none or a list."""
        return self.place(columns) if columns and isinstance(columns, Column) else None

    def called(self, place: int | None) -> Column | None:
        """Return how a layout refers to this column: by name if the name finds it, or else by number."""
        if place is None:
            return None
        return self.name(place) if self.named(self.name(place)) == place else place + 1

    def titles(self, columns: Sequence[int]) -> str:
        """Return the names or numbers of these columns, for use in a message."""
        shown = [quoted(self.names[c]) if self.names else str(c + 1) for c in columns[:_TITLES_SHOWN]]
        return ", ".join(shown) + (", …" if len(columns) > _TITLES_SHOWN else "")

    def without(self, rows: Sequence[int] | Ints) -> Table:
        kept = np.delete(np.arange(len(self)), rows)
        kept_rows = kept.tolist()
        columns = [[cells[row] for row in kept_rows] for cells in self.columns]
        starts = None if self.starts is None else np.unique(np.searchsorted(kept, self.starts))
        ranges = np.flatnonzero(np.isin(kept, self.ranges)).tolist()
        return replace(self, columns=columns, lines=self.lines[kept], starts=starts, ranges=ranges)

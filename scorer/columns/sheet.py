"""The shape that every reader returns: columns of text, with the line of each row."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scorer.arrays import Ints
from scorer.columns.roles import Role, name_words, role
from scorer.problems import quoted

_CELLS_TRIED = 3000
_DECIMAL = re.compile(r"[+-]?\d*[.,]\d+([eE].*)?")


@dataclass(frozen=True, eq=False)
class Sheet:
    """A cell that is absent or null is the empty text."""

    columns: Sequence[Sequence[str]]
    lines: Ints
    names: Sequence[str] | None = None
    starts: Ints | None = None  # each sentence's first row, where the file marks sentences
    ranges: list[int] = field(default_factory=list)  # CoNLL-U multiword rows
    ranges_left_out: int = 0

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def sentence_starts(self) -> Ints:
        """Without empty sentences, and with one sentence where the file marks none."""
        if self.starts is None:
            return np.zeros(1, np.intp)
        return self.starts[np.diff(self.starts, append=len(self)) > 0]

    def line(self, row: int) -> int:
        return int(self.lines[min(row, len(self) - 1)])

    def role(self, column: int) -> Role:
        return role(self.names[column]) if self.names else "unknown"

    def having(self, *roles: Role) -> list[int]:
        return [column for column in range(len(self.columns)) if self.role(column) in roles]

    def named(self, name: str | None) -> int | None:
        """The column of this name, whatever its case and spacing."""
        if name and self.names and name in self.names:
            return list(self.names).index(name)
        wanted = name_words(name or "")
        return next(
            (c for c, title in enumerate(self.names or ()) if name and name_words(title) == wanted), None
        )

    def titles(self, columns: Sequence[int]) -> str:
        shown = [quoted(self.names[c]) if self.names else str(c + 1) for c in columns[:8]]
        return ", ".join(shown) + (", …" if len(columns) > 8 else "")

    def without(self, rows: Sequence[int] | Ints) -> Sheet:
        kept = np.delete(np.arange(len(self)), rows)
        columns = [[cells[row] for row in kept.tolist()] for cells in self.columns]
        starts = None if self.starts is None else np.unique(np.searchsorted(kept, self.starts))
        ranges = np.flatnonzero(np.isin(kept, self.ranges)).tolist()
        return replace(self, columns=columns, lines=self.lines[kept], starts=starts, ranges=ranges)


def starts_of(lengths: Sequence[int] | Ints) -> Ints:
    starts: Ints = np.cumsum(lengths, dtype=np.intp) - np.asarray(lengths, dtype=np.intp)
    return starts


def rows_to_try(columns: int) -> int:
    """Fewer in a very wide file, so that guessing costs little more than reading it."""
    return min(max(_CELLS_TRIED // max(columns, 1), 3), 100)


def sample(cells: Sequence[str], size: int = 100) -> list[str]:
    """Cells from all over a column, enough to tell what it holds."""
    return list(cells[:: max(1, len(cells) // size)])


def unquoted(cell: str) -> str:
    """Without the spaces around it, and without the quotes that a CSV writer has put there."""
    cell = cell.strip(" \t\n")
    if len(cell) > 1 and cell[0] == cell[-1] == '"':
        return cell[1:-1].replace('""', '"').replace('\\"', '"')
    return cell


def is_prose(cells: Sequence[str]) -> bool:
    """Texts of several words, which mostly differ."""
    some = sample(cells)
    wordy = [cell for cell in some if " " in cell.strip() and cell[0] not in "[{"]
    return len(wordy) > len(some) / 2 and len(set(wordy)) > 0.7 * len(wordy)


def is_code(cell: str) -> bool:
    """Such as an id."""
    return " " not in cell and not _DECIMAL.fullmatch(cell) and any(map(str.isdigit, cell))

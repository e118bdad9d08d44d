"""What a suite says of a gold file before it is read, and the signs that any gold may show."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from scorer.columns import reader
from scorer.columns.sheet import Sheet

ENTITY_TAG = re.compile(r"O|[BIESLUM][-_].+|.+[-_][BIESLUM]")
GOLD_COLUMN = "Say which with --gold-column, or with gold_layout.label in suite.toml."
_MARKS = frozenset(
    ["", "-", "--", "_", "?", "??", "???", "–", "—", "na", "n/a", "nan", "null", "unlabeled", "unlabelled"]
)


@dataclass(frozen=True)
class GoldClues:
    labels: Collection[str] = ()
    column: str | None = None
    blind: bool = False
    format_1: bool = False  # which took another column where `column` was missing, and the last of several
    holds_a_run: bool = False  # the same file is handed in as the predictions
    blanks_are_items: bool = False
    label_sets: bool = True  # where values are lists, columns of 0 and 1 may be one for each label

    def declared_column(self, sheet: Sheet, stand_in: bool) -> int | None:
        """`stand_in` says whether the file has one column that plainly holds the labels."""
        if self.column is None or (self.format_1 and stand_in and sheet.named(self.column) is None):
            return None
        return reader.place_of(self.column, sheet)


def is_mark(cell: str) -> bool:
    """It may stand for "no label"."""
    return cell.strip().casefold() in _MARKS

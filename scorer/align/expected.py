"""What a run is held against."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorer.align.items import Items
from scorer.align.values import Coder
from scorer.arrays import Flags, Ints, Values
from scorer.problems import Log


@dataclass(frozen=True, eq=False, kw_only=True)
class Expected:
    items: Items
    coder: Coder
    labelled: Flags | None = None  # the items that are scored, where some are not
    truth: Values | None = None  # coded as a run is; only to know a copy of the gold beside the predictions
    column: str | None = None  # the task's own, where one file holds several tasks
    column_required: bool = False
    other_columns: Collection[str] = ()  # those of the suite's other tasks
    check_text: bool = True
    is_shown: Callable[[str], bool] = lambda _: True  # whether participants get this column of the gold
    size_hint: Callable[[int], str] = lambda _: ""  # what else has that many items

    def part(self, name: str) -> Expected:
        rows = self.items.slices[name]
        labelled = None if self.labelled is None else self.labelled[rows]
        truth = None if self.truth is None else self.truth[rows]
        return replace(self, items=self.items.part(name), labelled=labelled, truth=truth)

    def _scored(self, places: Ints) -> Flags:
        """For rows that are about these items. -1 is no item."""
        return np.ones(len(places), bool) if self.labelled is None else self.labelled[places] | (places < 0)

    def code(self, cells: Sequence[str], lines: Ints, places: Ints, log: Log) -> Values:
        """What is predicted for an item without a label is not looked at."""
        if self.labelled is None:
            return self.coder.code(cells, lines, log)
        rows = np.flatnonzero(self._scored(places))
        values = self.coder.blanks(len(cells))
        values[rows] = self.coder.code([cells[row] for row in rows.tolist()], lines[rows], log)
        return values

    def is_gold(self, cells: Sequence[str], places: Ints) -> bool:
        rows = np.flatnonzero((places >= 0) & self._scored(places))
        if self.truth is None or 2 * len(rows) < len(
            self.truth[slice(None) if self.labelled is None else self.labelled]
        ):
            return False
        found = self.coder.code([cells[row] for row in rows.tolist()], rows, Log())
        return bool((found == self.truth[places[rows]]).all())


def in_order(rows: int, items: Items) -> Ints:
    """Each row's item, for a file with no ids."""
    places = np.arange(rows)
    return np.where(places < len(items), places, -1)

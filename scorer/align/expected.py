"""What a run is held against."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from scorer.align.items import Items
from scorer.align.values import Coder
from scorer.arrays import Values
from scorer.problems import Log


@dataclass(frozen=True, eq=False)
class Expected:
    items: Items
    coder: Coder
    column: str | None = None  # the task's own, where one file holds several tasks
    truth: Values | None = None  # only to know a copy of the gold beside the predictions

    def is_gold(self, cells: list[str]) -> bool:
        if self.truth is None or len(cells) != len(self.truth):
            return False
        return np.array_equal(self.coder.code(cells, self.items.lines, Log()), self.truth)

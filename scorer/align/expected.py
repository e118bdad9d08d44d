"""What a run is held against, and what comes of that."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scorer.align.items import Items
from scorer.base.arrays import LABEL, ROW, SCORE, Array, Flags, Ints, Values
from scorer.base.problems import Assumption, Log, Refusal
from scorer.fields.base import Field
from scorer.fields.scores import ScoreField
from scorer.read.cells import Cell, Cells
from scorer.read.reader import Columns


@dataclass(frozen=True, eq=False)
class Aligned:
    """A run's fields and its line for each gold item. An item that was forgiven has line 0."""

    values: Values
    lines: Ints
    by_position: bool = False
    assumptions: frozenset[Assumption] = frozenset()
    rows: Ints | None = None  # each item's row in the run, where ids have placed them
    filled: Flags | None = None  # the absent items, if they got the task's `missing`
    names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of each field's columns

    @property
    def own_rows(self) -> Flags:
        """Which items the run itself has a row for."""
        return np.ones(len(self.lines), bool) if self.filled is None else ~self.filled

    def only(self, kept: Flags) -> Aligned:
        rows = None if self.rows is None else self.rows[kept]
        filled = None if self.filled is None else self.filled[kept]
        return replace(self, values=self.values.take(kept), lines=self.lines[kept], rows=rows, filled=filled)


@dataclass(frozen=True, eq=False, kw_only=True)
class Expected:
    items: Items
    fields: Mapping[str, Field]  # those that a run may have
    labelled: Flags | None = None  # the items that are scored, where some are not
    truth: Array | None = None  # the gold's labels, only to know a copy of them beside the predictions
    column: str | None = None  # the task's own, where one file holds several tasks
    column_required: bool = False
    other_columns: Collection[str] = ()  # those of the suite's other tasks
    check_text: bool = True
    needs_scores: bool = False
    knows_class_order: bool = False
    missing: Cell = None  # what an absent item gets, if the task says
    surplus: bool = False  # ids that the test set lacks are passed over
    is_shown: Callable[[str], bool] = lambda _: True  # whether participants get this column of the gold
    shows_slices: Callable[[], bool] = lambda: True
    size_hint: Callable[[int], str] = lambda _: ""  # what else has that many items

    @property
    def label(self) -> Field:
        return self.fields[LABEL]

    @property
    def answers(self) -> list[Field]:
        """The fields of which a run needs one."""
        return [field for name, field in self.fields.items() if name != ROW]

    def part(self, name: str) -> Expected:
        """Return what a file of this one slice is held against."""
        return replace(self.of_rows(self.items.slices[name]), items=self.items.part(name))

    def of_rows(self, rows: Ints) -> Expected:
        """Return what a file of these items alone is held against."""
        labelled = None if self.labelled is None else self.labelled[rows]
        truth = None if self.truth is None else self.truth[rows]
        return replace(
            self, items=self.items.taken(rows), labelled=labelled, truth=truth, size_hint=lambda _: ""
        )

    def _scored(self, places: Ints) -> Flags:
        """Return which rows count, of those about these items. A row about no item, -1, counts."""
        return np.ones(len(places), bool) if self.labelled is None else self.labelled[places] | (places < 0)

    def read(self, columns: Columns, places: Ints, log: Log) -> Values:
        """Return each row's fields. What is predicted for an item without a label is not looked at."""
        lines = columns.table.lines
        values = Values()
        for name, cells in columns.cells().items():
            field = self.fields[name]
            if isinstance(field, ScoreField) and len(columns.fields[SCORE]) == 1:
                cells = field.with_their_class(cells, columns.table.name(columns.fields[SCORE][0]))
            if self.labelled is None:
                values[name] = field.read(cells, lines, log)
            else:
                rows = np.flatnonzero(self._scored(places))
                values[name] = field.blanks(len(cells))
                values[name][rows] = field.read([cells[row] for row in rows.tolist()], lines[rows], log)
        return values

    def is_gold(self, cells: Cells, places: Ints) -> bool:
        """Return whether these cells, which cover most of the items, are the gold's own labels."""
        rows = np.flatnonzero((places >= 0) & self._scored(places))
        scored_items = len(self.items) if self.labelled is None else self.labelled.sum()
        if self.truth is None or 2 * len(rows) < scored_items:
            return False
        try:
            labels = self.label.read([cells[row] for row in rows.tolist()], rows, Log())
        except Refusal:
            return False
        return bool((labels == self.truth[places[rows]]).all())


def in_order(rows: int, items: Items) -> Ints:
    """Return each row's item, for a file with no ids."""
    places = np.arange(rows)
    return np.where(places < len(items), places, -1)

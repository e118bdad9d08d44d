"""What a run is held against, how its rows become the gold's items, and what comes of that."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from scorer.align.items import Items
from scorer.base.arrays import LABEL, SCORE, Array, Flags, Ints, Values
from scorer.base.problems import Log
from scorer.fields.base import Field
from scorer.fields.scores import ScoreField
from scorer.read import reader
from scorer.read.cells import Cell, Cells
from scorer.read.document import Document
from scorer.read.layout import Form, Layout
from scorer.read.table import Table


@dataclass(frozen=True, eq=False)
class GoldFile:
    items: Items
    cells: Mapping[str, Cells]  # by field; a blind pack has none
    layout: Layout


@dataclass(frozen=True, eq=False)
class Aligned:
    """A run's fields and its line for each gold item. An item that was forgiven has line 0."""

    values: Values
    lines: Ints
    layout: Layout = field(default_factory=Layout)  # by which it was read
    by_position: bool = False
    rows: Ints | None = None  # each item's row in the run, where ids have placed them
    filled: Flags | None = None  # the absent items, if they got the task's `missing`
    score_names: Sequence[str] = ("",)  # of its columns of scores

    @property
    def own_rows(self) -> Flags:
        """Which items the run itself has a row for."""
        return np.ones(len(self.lines), bool) if self.filled is None else ~self.filled

    def only(self, kept: Flags) -> Aligned:
        rows = None if self.rows is None else self.rows[kept]
        filled = None if self.filled is None else self.filled[kept]
        return replace(self, values=self.values.take(kept), lines=self.lines[kept], rows=rows, filled=filled)

    @classmethod
    def joined(cls, pieces: Sequence[Aligned], order: Ints) -> Aligned:
        """Return the files of one run as a whole, with their items in this order."""
        layout = pieces[0].layout.assuming(*(one for piece in pieces for one in piece.layout.assumed))
        return cls(
            Values.joined([piece.values for piece in pieces]).take(order),
            np.concatenate([piece.lines for piece in pieces])[order],
            layout,
            any(piece.by_position for piece in pieces),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Expected:
    items: Items
    fields: Mapping[str, Field]  # those that a run may have
    labelled: Flags | None = None  # the items that are scored, where some are not
    truth: Array | None = None  # the gold's labels, which no message may show
    missing: Cell = None  # what an absent item gets, if the task says
    surplus: bool = False  # ids that the test set lacks are passed over
    check_text: bool = True
    other_columns: Collection[str] = ()  # those of the suite's other tasks
    is_shown: Callable[[str], bool] = lambda _: True  # whether participants get this column of the gold
    shows_slices: Callable[[], bool] = lambda: True
    size_hint: Callable[[int], str] = lambda _: ""  # what else has that many items

    @property
    def label(self) -> Field:
        return self.fields[LABEL]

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

    def scored(self, places: Ints) -> Flags:
        """Return which rows count, of those about these items. A row about no item, -1, counts."""
        return np.ones(len(places), bool) if self.labelled is None else self.labelled[places] | (places < 0)

    def read(self, table: Table, layout: Layout, places: Ints, log: Log) -> Values:
        """Return each row's fields. What is predicted for an item without a label is not looked at."""
        values = Values()
        for name, cells in reader.cells_of(table, layout).items():
            field = self.fields[name]
            if isinstance(field, ScoreField) and (column := table.single(layout.fields[SCORE])) is not None:
                cells = field.with_their_class(cells, table.name(column))
            if self.labelled is None:
                values[name] = field.read(cells, table.lines, log)
            else:
                rows = np.flatnonzero(self.scored(places))
                values[name] = field.blanks(len(cells))
                values[name][rows] = field.read([cells[row] for row in rows.tolist()], table.lines[rows], log)
        return values


def in_order(rows: int, items: Items) -> Ints:
    """Return each row's item, for a file with no ids."""
    places = np.arange(rows)
    return np.where(places < len(items), places, -1)


class Alignment(ABC):
    """How files become items: rows by their ids, or tokens by their order. It also writes such files."""

    item: ClassVar[str]  # what to call one
    suffix: ClassVar[str]  # of a run's file
    file_help: ClassVar[str]
    has_a_fixed_form: ClassVar[bool] = False  # its files take no layout
    form: Form

    def table(self, document: Document, layout: Layout) -> Table:
        """Return a file's rows and columns."""
        return reader.table_of(document, layout, self.form)

    @abstractmethod
    def read_gold(self, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile: ...

    @abstractmethod
    def align(self, document: Document, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
        """Return a run's fields for the gold's items, or None if it does not line up with them."""

    def pack_suffix(self, items: Items) -> str:
        return self.suffix

    @abstractmethod
    def write_inputs(self, items: Items) -> str:
        """Return a blind pack's file."""

    def have_the_same_items(self, pack: Items, gold: Items) -> bool:
        """Return whether a run that is aligned with the pack is aligned with the gold."""
        return np.array_equal(pack.lengths, gold.lengths)

    @abstractmethod
    def write_run(self, items: Items, predictions: Mapping[str, list[str]], layout: Layout) -> str:
        """Return a run's file, with these cells for each field."""

"""The types that all alignments share: what is expected of a run, the alignment itself, and its result."""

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
    """A run's values and its line for each gold item. A missing item that was filled in has line 0."""

    values: Values
    lines: Ints
    layout: Layout = field(default_factory=Layout)  # the layout that the run was read with
    by_position: bool = False
    rows: Ints | None = None  # each item's row in the run, if the rows were matched by id
    filled: Flags | None = None  # the absent items, if they were given the task's `missing` value
    score_names: Sequence[str] = ("",)  # the names of the run's columns of scores

    @property
    def submitted_rows(self) -> Flags:
        """Which items the run itself has a row for."""
        return np.ones(len(self.lines), bool) if self.filled is None else ~self.filled

    def only(self, kept: Flags) -> Aligned:
        rows = None if self.rows is None else self.rows[kept]
        filled = None if self.filled is None else self.filled[kept]
        return replace(self, values=self.values.take(kept), lines=self.lines[kept], rows=rows, filled=filled)

    @classmethod
    def joined(cls, pieces: Sequence[Aligned], order: Ints) -> Aligned:
        """Combine the files of one run, with their items in this order."""
        assumptions = [assumption for piece in pieces for assumption in piece.layout.assumed]
        return cls(
            Values.joined([piece.values for piece in pieces]).take(order),
            np.concatenate([piece.lines for piece in pieces])[order],
            pieces[0].layout.assuming(*assumptions),
            any(piece.by_position for piece in pieces),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Expected:
    """What a run is checked against: the gold's items, the task's fields and its rules for reading runs."""

    items: Items
    fields: Mapping[str, Field]  # the fields that a run may have
    labelled: Flags | None = None  # the items that are scored, where some are not
    truth: Array | None = None  # the gold's labels, which no message may show
    missing: Cell = None  # the prediction for an absent item, if the task defines one
    surplus: bool = False  # ids that the test set lacks are skipped
    check_text: bool = True
    other_columns: Collection[str] = ()  # the columns that belong to the suite's other tasks
    is_shown: Callable[[str], bool] = lambda _: True  # whether participants get this column of the gold
    shows_slices: Callable[[], bool] = lambda: True
    size_hint: Callable[[int], str] = lambda _: ""  # a sentence naming another task or slice of that size

    @property
    def label(self) -> Field:
        return self.fields[LABEL]

    def part(self, name: str) -> Expected:
        """Return what is expected of a file that holds only this slice."""
        return replace(self.of_rows(self.items.slices[name]), items=self.items.part(name))

    def of_rows(self, rows: Ints) -> Expected:
        """Return what is expected of a file that holds only these items."""
        labelled = None if self.labelled is None else self.labelled[rows]
        truth = None if self.truth is None else self.truth[rows]
        return replace(
            self, items=self.items.taken(rows), labelled=labelled, truth=truth, size_hint=lambda _: ""
        )

    def scored(self, places: Ints) -> Flags:
        """Return which rows are scored, given each row's item. A row that matches no item (-1) counts too."""
        return np.ones(len(places), bool) if self.labelled is None else self.labelled[places] | (places < 0)

    def read(self, table: Table, layout: Layout, places: Ints, log: Log) -> Values:
        """Return each row's values. Predictions for items without a gold label are not read."""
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

    item: ClassVar[str]  # the word for an item in messages
    suffix: ClassVar[str]  # the suffix of a run's file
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

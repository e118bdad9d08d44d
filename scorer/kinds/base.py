"""What the pipeline asks of a kind of task, and of its way of aligning."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from scorer.align.expected import Aligned, Expected
from scorer.align.items import Items
from scorer.base import toml_keys
from scorer.base.arrays import Values
from scorer.base.problems import Log
from scorer.fields.base import Field, Spelling
from scorer.guess.clues import GoldClues
from scorer.kinds.pair import Pair
from scorer.kinds.task import Gold, Task
from scorer.metrics.base import Known, Metric
from scorer.read.cells import Cells
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.table import Table

P = TypeVar("P", bound=Pair)


@dataclass(frozen=True, eq=False)
class GoldFile:
    items: Items
    cells: Mapping[str, Cells]  # by field; a blind pack has none
    layout: Layout


@dataclass(frozen=True, eq=False)
class OtherReading:
    """A run as it would be if something that was assumed of it is wrong."""

    pair: Pair
    words: str  # completes "It would score far higher with"
    remedy: str


class Alignment(ABC):
    """How files become items: rows by their ids, or tokens by their order. It also writes such files."""

    item: ClassVar[str]  # what to call one
    suffix: ClassVar[str]  # of a run's file
    file_help: ClassVar[str]

    @abstractmethod
    def read_gold(self, document: Document, task: Task, clues: GoldClues, log: Log) -> GoldFile: ...

    @abstractmethod
    def first_look(self, document: Document, told: Layout, expected: Expected) -> Table:
        """Return a run's rows and columns, none of which has a job yet."""

    @abstractmethod
    def align(self, document: Document, told: Layout, expected: Expected, log: Log) -> Aligned | None:
        """Return a run's fields for the gold's items, or None if it does not line up with them."""

    @abstractmethod
    def place(self, items: Items, item: int) -> tuple[str, str]:
        """Return what to call an item, and its text."""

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


@dataclass(frozen=True, kw_only=True)
class Kind(ABC, Generic[P]):
    """A kind of task, whose metrics weigh pairs of the type P.

    Its dataclass fields are the keys of suite.toml that only it has. Only the first four methods are needed.
    """

    name: ClassVar[str]
    needs_labels: ClassVar[bool] = False  # to check a run, so that a blind pack must list them
    is_open: ClassVar[bool] = False  # any text is a label
    has_a_table_of_metrics: ClassVar[bool] = False  # its field reports all of them, and not one
    blanks_are_values: ClassVar[bool] = False  # a blank line of a gold file is an item

    @abstractmethod
    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        """Return the fields that a run may have, by name."""

    @property
    @abstractmethod
    def alignment(self) -> Alignment: ...

    @abstractmethod
    def metrics(self) -> Mapping[str, Metric[P]]:
        """Return all metrics that a task of this kind may name."""

    @abstractmethod
    def pair(self, gold: Gold, run: Values) -> P:
        """Return the gold and one aligned run, as the metrics take them."""

    # Choosing among its metrics

    def usual_metrics(self) -> Sequence[str]:
        """Return the names of the metrics that every run gets."""
        return list(self.metrics())

    def default_metric(self) -> str:
        return self.usual_metrics()[0]

    def drafted_metrics(self, gold: Gold) -> list[Any]:
        """Return the official metric for a gold file with no suite, and then those to report."""
        return [self.default_metric()]

    def companion(self, official: Metric[P]) -> tuple[str, str, str] | None:
        """Return a usual metric to show beside the official one: its name, its heading and a note on it."""
        return None

    # Reading

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        """Return the task as its gold completes it, and the gold's fields. These need not be a run's."""
        fields = self.fields(task, Spelling())
        return task, Values({name: fields[name].read(cells[name], items.lines, log) for name in cells})

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        """Return the run with the fields that follow from those that were read."""
        return run

    def other_readings(self, pair: P) -> Iterator[OtherReading]:
        """Yield the kind's own plain other readings of a run, for the alarm."""
        yield from ()

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        """Make the checks of an aligned run, or of the gold itself, that need no labels."""

    def digest(self, run: Values) -> str:
        """Return a text that is the same for runs that predict the same."""
        digest = sha256()
        for values in run.values():
            if values.dtype != object:
                digest.update((values + 0).tobytes())  # adding 0 turns -0.0 into 0.0
            elif isinstance(values[0], str):
                digest.update("\0".join(values.tolist()).encode(errors="surrogatepass"))
            else:
                digest.update(repr(values.tolist()).encode())
        return digest.hexdigest()

    # Its keys

    def known(self) -> Known:
        return Known()

    def faults(self, task: Task) -> list[str]:
        """Return what is wrong with the task's keys, taken together."""
        return []

    def scoring_keys(self) -> dict[str, Any]:
        """Return the keys that go into the fingerprint."""
        return toml_keys.table_of(self, only_scoring=True)

    def exported(self, gold: Gold, shown: list[str]) -> dict[str, list[Any]] | None:
        """Return the columns of `gold export`, if they are not the usual ids, inputs and labels."""
        return None

    def drafted(self, gold: Gold, for_suite: bool) -> Self:
        """Return the kind with the keys that its gold suggests."""
        return self

    def with_more_labels(self, labels: Collection[str]) -> Self:
        """Return the kind with these labels too, which a run has and a lone gold file lacks."""
        return self

    def for_another_part(self) -> Self:
        """Return the kind without the keys that name places in the test set."""
        return self

    def for_a_pack(self) -> Self:
        """Return the kind without the keys that only the gold needs."""
        return self

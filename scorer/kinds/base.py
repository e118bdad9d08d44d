"""What the pipeline asks of a kind of task, and of its tally."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from scorer import declared
from scorer.align.expected import Expected
from scorer.align.items import Items
from scorer.align.labels import Spelling
from scorer.align.values import Aligned, Coder
from scorer.arrays import Flags, Floats, Ints, Values
from scorer.columns.document import Document
from scorer.columns.layout import Layout
from scorer.columns.sheet import Sheet
from scorer.guess.clues import GoldClues
from scorer.kinds.breakdown import Breakdown, Example
from scorer.kinds.mistakes import Mistake
from scorer.kinds.task import Gold, Task
from scorer.metrics.base import Known, Metric
from scorer.problems import Log


class Tally(ABC):
    """One run against the gold, reduced to what its kind's metrics weigh."""

    def __init__(self, gold: Gold, predicted: Values) -> None:
        self.gold, self.predicted = gold, predicted

    def score(self, metric: Metric[Self]) -> float:
        """NaN where the metric does not exist."""
        weights = self.gold.kept("once each", lambda: np.ones((1, self.gold.units), np.float32))
        with np.errstate(all="ignore"):
            return float(metric.compute(self, weights)[0])

    @property
    def unit_of(self) -> Ints:
        return self.gold.unit_of

    @cached_property
    def elements(self) -> tuple[list[Any], list[Any], Ints]:
        """For an organizer's own metric."""
        gold, kind = self.gold, self.gold.task.kind
        units = gold.unit_of if gold.starts is None else np.arange(gold.units)
        return (
            gold.kept("elements", lambda: kind.elements(gold, gold.truth)),
            kind.elements(gold, self.predicted),
            units,
        )

    def is_perfect(self) -> bool:
        return np.array_equal(self.predicted, self.gold.truth)

    def is_constant(self) -> bool:
        return bool((self.predicted == self.predicted[:1]).all())

    @abstractmethod
    def agreement(self) -> float:
        """With the gold, where 0 is what chance gives and 1 is perfect."""

    def wrong(self) -> Flags:
        """By item."""
        found: Flags = self.predicted != self.gold.truth
        return found

    @abstractmethod
    def mistakes(self) -> Iterable[Mistake]: ...

    def errors_by_label(self) -> dict[str, float]:
        return {}

    def blamed_as(self, label: str) -> str:
        """The label of the mistakes that a class's cost comes from."""
        return label

    def swapped(self) -> tuple[Tally, str] | None:
        """The run with its labels put right, and how, if they seem to be swapped."""
        return None


@dataclass(frozen=True, eq=False)
class GoldFile:
    items: Items
    cells: list[str]  # each item's label as it is written; none in a blind pack
    layout: Layout
    keys: Mapping[str, Any] = field(default_factory=dict)  # of the task, that its columns show


T = TypeVar("T", bound=Tally)


@dataclass(frozen=True, kw_only=True)
class Kind(ABC, Generic[T]):
    """A kind of task whose tallies are T. Its fields are the keys of suite.toml that only it has."""

    name: ClassVar[str]
    suffix: ClassVar[str]  # of the files that it writes
    item: ClassVar[str]
    file_help: ClassVar[str]
    baseline_name: ClassVar[str]
    needs_labels: ClassVar[bool] = False  # to check a run, so that a blind pack must list them

    # Its metrics

    @abstractmethod
    def catalogue(self) -> Mapping[str, Metric[T]]:
        """All that a task of this kind may name."""

    @abstractmethod
    def usual_metrics(self) -> Sequence[Metric[T]]:
        """Those that every run gets."""

    @abstractmethod
    def default_metric(self) -> Metric[T]:
        """For a gold file with no suite."""

    def companion(self, official: Metric[T]) -> tuple[str, str, str] | None:
        """A usual metric to show beside the official one: its name, its heading and a note on it."""
        return None

    def known(self) -> Known:
        return Known()

    def faults(self) -> list[str]:
        """Of its keys, taken together."""
        return []

    def scoring_keys(self) -> dict[str, Any]:
        """For the fingerprint."""
        return declared.table_of(self, only_scoring=True)

    # From files to values

    @abstractmethod
    def gold_file(self, document: Document, task: Task, clues: GoldClues, log: Log) -> GoldFile: ...

    @abstractmethod
    def gold_values(self, task: Task, items: Items, cells: Sequence[str], log: Log) -> tuple[Task, Values]:
        """With the task as its gold completes it."""

    def blanks_are_values(self) -> bool:
        return False

    @abstractmethod
    def coder(self, task: Task, spelling: Spelling) -> Coder: ...

    @abstractmethod
    def shape(self, document: Document, told: Layout, expected: Expected) -> Sheet:
        """A first look at a run: its rows and its columns, none of which has a job yet."""

    @abstractmethod
    def align(self, document: Document, told: Layout, expected: Expected, log: Log) -> Aligned | None:
        """A run's coded value for each item."""

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        """From coded values to its own, where those take more than one cell to tell."""
        return run

    def coded(self, values: Values) -> Values:
        """The other way round."""
        return values

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        """The checks of an aligned run, or of the gold itself, that need no labels."""

    def digest(self, values: Values) -> str:
        """The same for runs that predict the same."""
        if values.dtype == object:
            return sha256(repr(values.tolist()).encode()).hexdigest()
        return sha256((values + 0).data).hexdigest()  # adding 0 turns -0.0 into 0.0

    # From values to scores

    @abstractmethod
    def tally(self, gold: Gold, predicted: Values) -> T: ...

    @abstractmethod
    def elements(self, items: Items, values: Values) -> list[Any]:
        """Each row's or sentence's values in plain Python."""

    @abstractmethod
    def baseline(self, gold: Gold) -> Values:
        """The best constant prediction."""

    @abstractmethod
    def breakdown(self, tallies: Sequence[T], reveal: bool) -> Breakdown:
        """With `reveal`, also what gives away the gold of single items."""

    @abstractmethod
    def place(self, gold: Gold, item: int) -> tuple[str, str]:
        """What to call an item, and its text."""

    @abstractmethod
    def shown(self, gold: Gold, item: int, value: Any) -> str | float:
        """One entry of its values, for a person to read."""

    def example(self, gold: Gold, mistake: Mistake) -> Example:
        return Example(
            *self.place(gold, mistake.item), mistake.gold, mistake.predicted, mistake.label, mistake.kind
        )

    # For organizers

    def drafted(self, gold: Gold, for_suite: bool) -> Self:
        """With the keys that its gold suggests."""
        return self

    def rare_labels(self, gold: Gold) -> dict[str, int]:
        """The labels of which one wrong item moves the official score by a point, with their counts."""
        return {}

    def shown_columns(self) -> tuple[str, ...] | None:
        """Those that go into a blind pack, if the task says which."""
        return None

    def for_another_part(self) -> Self:
        """Without the keys that name places in the test set."""
        return self

    @property
    def pack_suffix(self) -> str:
        return self.suffix

    def for_a_pack(self) -> Self:
        """Without the keys that only the gold needs."""
        return self

    @abstractmethod
    def values_help(self) -> str:
        """What a prediction may be."""

    @abstractmethod
    def placeholders(self, chance: Floats) -> list[str]:
        """A valid prediction for each of these numbers between 0 and 1."""

    @abstractmethod
    def write(self, items: Items, predictions: list[str] | None, layout: Layout) -> str:
        """A file of these predictions, or without any the test inputs."""

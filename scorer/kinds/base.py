"""What the pipeline asks of a kind of task."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scorer.align.values import Aligned, Coder
from scorer.formats.document import Document
from scorer.formats.sheet import Sheet
from scorer.kinds.breakdown import Breakdown
from scorer.metrics.base import Metric
from scorer.problems import Log
from scorer.task import Floats, Gold, Task, Values


class Kind(ABC):
    metrics: Mapping[str, Metric]
    default_metric: str
    settings: frozenset[str]  # the keys of suite.toml that only this kind has
    suffix = ".tsv"
    item = "row"
    layout = "a header, then a line for each item with its id, a tab and the prediction."
    baseline_name: str

    @abstractmethod
    def read_gold(self, document: Document, task: Task, blind: bool, log: Log) -> Gold:
        """Where the task lists no labels, the gold's task has those of the file."""

    @abstractmethod
    def coder(self, task: Task, label_list: Sequence[str], lenient: bool) -> Coder: ...

    @abstractmethod
    def sheet(self, document: Document, gold: Gold, coder: Coder, log: Log) -> Sheet: ...

    @abstractmethod
    def align(self, sheet: Sheet, gold: Gold, coder: Coder, size_hint: str, log: Log) -> Aligned | None: ...

    def lint(self, gold: Gold, run: Aligned, log: Log) -> None:  # noqa: B027
        """The checks of an aligned run, or of the gold itself, that need no labels."""

    @abstractmethod
    def tally(self, gold: Gold, predicted: Values) -> Any: ...

    def metrics_of(self, task: Task) -> Mapping[str, Metric]:
        return self.metrics

    def companion(self, task: Task) -> str | None:
        """A metric to show beside the official one."""
        return None

    @abstractmethod
    def reference_scores(self, gold: Gold, predicted: Values) -> dict[str, float]: ...

    @abstractmethod
    def baseline(self, gold: Gold) -> Values:
        """The best constant prediction."""

    @abstractmethod
    def agreement(self, tally: Any) -> float:
        """With the gold, where 0 is what chance gives and 1 is perfect."""

    @abstractmethod
    def swapped(self, tally: Any) -> tuple[Values, str] | None:
        """The predictions with their labels put right, and how, if they seem to be swapped."""

    def rare_labels(self, gold: Gold) -> dict[str, int]:
        """The labels of which one wrong item moves the official score by a point, with their counts."""
        return {}

    @abstractmethod
    def breakdown(self, tallies: Sequence[Any], reveal: bool) -> Breakdown:
        """With `reveal`, also what gives away the gold of single items."""

    @abstractmethod
    def placeholders(self, task: Task, chance: Floats) -> list[str]:
        """A valid prediction for each of these numbers between 0 and 1."""

    @abstractmethod
    def write(self, gold: Gold, predictions: list[str] | None) -> str:
        """A file of these predictions, or without any the test inputs."""

    def score(self, tally: Any, metric: str, units: Any = slice(None)) -> float:
        """On all units or on some; NaN where the metric does not exist."""
        weights = np.zeros((1, tally.gold.units), np.float32)
        weights[0, units] = 1
        with np.errstate(all="ignore"):
            return float(self.metrics[metric].compute(tally, weights)[0])

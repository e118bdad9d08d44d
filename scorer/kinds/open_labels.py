"""Classification and tagging with `labels = "any"`: every string is a label, exactly as it is written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Self

import numpy as np

from scorer.align.items import Items
from scorer.align.rows import Rows
from scorer.align.tokens import Tokens
from scorer.base.arrays import LABEL, Flags, Floats, Values
from scorer.base.problems import Log
from scorer.base.toml_keys import ONE_LABEL, PLACES, key, one_of
from scorer.fields.base import Field, Spelling
from scorer.fields.texts import TextField
from scorer.kinds.base import Gold, Kind, Task
from scorer.kinds.class_pair import ClassPair
from scorer.kinds.keys import ANY
from scorer.metrics import agreement, classes
from scorer.metrics.averages import unknown
from scorer.metrics.base import SHARE, Formula, Known, Metric, by_name
from scorer.metrics.counts import Counts, Events
from scorer.metrics.weights import Weights
from scorer.read.cells import Cells

_CLASS = "class"  # a field of label codes: the gold's labels come first, then those only the run has


class OpenPair(ClassPair):
    class_field = _CLASS

    def __init__(self, gold: Gold, run: Values, gold_labels: Sequence[str], positive: str | None) -> None:
        code_of = {label: code for code, label in enumerate(gold_labels)}
        codes = np.array([code_of.setdefault(label, len(code_of)) for label in run[LABEL].tolist()], np.intp)
        super().__init__(gold, Values(run | {_CLASS: codes}), list(code_of), positive)

    @cached_property
    def classes(self) -> Counts:
        truth, predicted = self.sides()
        wrong = self.wrong_items
        gold = Events(self.unit_of, truth, len(self.names))
        return Counts.of(gold, wrong, (self.unit_of[wrong], predicted[wrong]), self.names)

    @cached_property
    def tokens(self) -> Values:
        """The run that leaves every token as it is."""
        return Values({LABEL: np.array(self.gold.keys, object)})

    def count(self, flags: Flags, weights: Weights) -> Floats:
        """Return the weighted count of the flagged items, for each weighting."""
        return weights.sums(np.bincount(self.unit_of, flags, self.gold.units))[0]

    def swapped(self) -> None:
        return None

    def rare_labels(self) -> dict[str, int]:
        return {}


class OpenTokenPair(OpenPair):
    baseline_name = "leaving every token as it is"

    def baseline(self) -> Values:
        return self.tokens


def accuracy(pair: OpenPair, weights: Weights) -> Floats:
    return pair.count(~pair.wrong(), weights) / pair.count(np.ones(len(pair.gold), bool), weights)


def error_reduction(pair: OpenPair, weights: Weights) -> Floats:
    """Return (accuracy − baseline) / (1 − baseline), where the baseline leaves every token as it is."""
    to_change = pair.count(pair.tokens[LABEL] != pair.gold.truth, weights)
    return 1 - pair.count(pair.wrong(), weights) / np.where(to_change > 0, to_change, np.nan)


def _plain_accuracy(pair: OpenPair) -> float:
    return fmean(gold == label for gold, label in zip(pair.gold.truth, pair.predicted, strict=True))


def _plain_error_reduction(pair: OpenPair) -> float:
    untouched = _plain_accuracy(pair.with_run(pair.tokens))
    return (_plain_accuracy(pair) - untouched) / (1 - untouched) if untouched < 1 else np.nan


_ROW_METRICS: dict[str, Metric[OpenPair]] = {
    **classes.catalogue(),
    **by_name(
        Formula(
            family="accuracy",
            words="accuracy",
            bounds=SHARE,
            lower_is_better=False,
            tells_errors_apart=False,
            formula=accuracy,
            second=_plain_accuracy,
        )
    ),
    **agreement.METRICS,
}
_TOKEN_METRICS: dict[str, Metric[OpenPair]] = _ROW_METRICS | by_name(
    Formula(
        family="error_reduction",
        words="error reduction",
        bounds=(-np.inf, 1.0),
        lower_is_better=False,
        tells_errors_apart=False,
        formula=error_reduction,
        second=_plain_error_reduction,
    )
)


@dataclass(frozen=True, kw_only=True)
class Open(Kind[OpenPair]):
    is_open = True

    labels: str | None = key(one_of(ANY), None)
    positive: str | None = key(ONE_LABEL, None)

    labels_of_the_gold: tuple[str, ...] = ()  # never shown in a blind pack or a message

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        return {LABEL: TextField(spelling)}

    def known(self) -> Known:
        return Known(positive=self.positive)

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        task, values = super().gold_values(task, items, cells, log)
        known = Known(tuple(sorted(set(values[LABEL]))), positive=self.positive)
        faults = [fault for metric in task.metrics.values() for fault in metric.faults(known)]
        if self.positive:
            faults += unknown([self.positive], known.labels, "gold's labels")
        for fault in faults:
            log.add("broken-gold", fault)
        return task.having(labels_of_the_gold=known.labels), values


class OpenClassification(Open):
    name = "classification"
    alignment = Rows("value")

    def metrics(self) -> Mapping[str, Metric[OpenPair]]:
        return _ROW_METRICS

    def usual_metrics(self) -> Sequence[str]:
        return "macro_f1", "accuracy", "weighted_f1"

    def pair(self, gold: Gold, run: Values) -> OpenPair:
        return OpenPair(gold, run, self.labels_of_the_gold, self.positive)


@dataclass(frozen=True, kw_only=True)
class OpenTagging(Open):
    name = "tagging"

    documents: tuple[int, ...] = key(PLACES, ())

    @property
    def alignment(self) -> Tokens:
        return Tokens(False, (), self.documents)

    def metrics(self) -> Mapping[str, Metric[OpenPair]]:
        return _TOKEN_METRICS

    def usual_metrics(self) -> Sequence[str]:
        return "accuracy", "error_reduction"

    def pair(self, gold: Gold, run: Values) -> OpenPair:
        return OpenTokenPair(gold, run, self.labels_of_the_gold, self.positive)

    def faults(self, task: Task) -> list[str]:
        return [] if task.inputs is None else ["A tagging task takes no 'inputs'."]

    def for_another_part(self) -> Self:
        return replace(self, documents=())

    def for_a_pack(self) -> Self:
        return replace(self, documents=())

"""Precision, recall and F over classes.

Without `labels`, a macro or weighted average runs over the classes that occur in the gold, and with
`average_over = "seen"` also over those that the run predicts. A micro average runs over all of the task's.
No answer is never a hit.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from scorer.base.arrays import Array, Flags, Floats
from scorer.base.problems import quoted
from scorer.base.toml_keys import ONE_LABEL, key
from scorer.metrics.averages import MEASURES, Averaged, named, unknown
from scorer.metrics.base import Known, Metric, by_name
from scorer.metrics.counts import Counts, Totals, ratio
from scorer.metrics.weights import Weights


class Classed(Protocol):
    @property
    def classes(self) -> Counts: ...

    @property
    def positive(self) -> str | None: ...

    @property
    def average_over(self) -> str: ...

    def sides(self) -> tuple[Array, Array]:
        """Return both sides as scikit-learn takes them: classes by number, or a column for each."""


@dataclass(frozen=True, kw_only=True)
class OverClasses(Averaged[Classed]):
    positive: str | None = key(ONE_LABEL, None)
    gold_only: bool = False  # a plain micro average too leaves out the classes that the gold lacks
    counts_no_answer: bool = False  # as a wrong prediction, in a micro average

    def counts(self, pair: Classed) -> Counts:
        return pair.classes

    def _classes(self, pair: Classed) -> str:
        """Return which classes count, as the key `average_over` says it."""
        if self.average != "micro":
            return pair.average_over
        return "gold" if self.gold_only and not self.without else "all"

    def usual_classes(self, pair: Classed, totals: Totals) -> Flags:
        names = pair.classes.names
        if self.average == "binary":
            return np.array([[name == (self.positive or pair.positive) for name in names]])
        if self._classes(pair) == "all":
            return np.array([[*[True] * (len(names) - 1), self.counts_no_answer and self.average == "micro"]])
        if self._classes(pair) == "seen":
            return (totals.gold + totals.predicted > 0) & (np.arange(len(names)) < len(names) - 1)
        return totals.gold > 0

    def faults(self, known: Known) -> list[str]:
        if self.average == "binary" and (self.positive or known.positive) is None:
            return [f"{quoted(self.family)} needs the key 'positive'."]
        return super().faults(known) + unknown(
            [self.positive] if self.positive else [], known.labels, "labels"
        )

    def sklearn_labels(self, pair: Classed) -> list[int]:
        names = list(pair.classes.names)
        if self.labels or self.average == "binary":
            return [names.index(name) for name in self.labels or [str(self.positive or pair.positive)]]
        sides = np.concatenate(pair.sides()[: 2 if self._classes(pair) == "seen" else 1])
        occurring = np.unique(sides) if sides.ndim == 1 else np.flatnonzero(sides.any(axis=0))
        usual = occurring[occurring < len(names) - 1].tolist()
        if self._classes(pair) == "all":
            usual = range(len(names) if self.counts_no_answer and self.average == "micro" else len(names) - 1)
        return [code for code in usual if names[code] not in self.without]

    def reference(self, pair: Classed) -> float:
        from sklearn.metrics import precision_recall_fscore_support

        gold, predicted = pair.sides()
        labels = self.sklearn_labels(pair)
        options: dict[str, Any] = {
            "labels": labels,
            "average": self.average.replace("binary", "macro"),
            "beta": self.beta,
            "zero_division": 0,
        }
        return (
            float(precision_recall_fscore_support(gold, predicted, **options)[MEASURES.index(self.measure)])
            if labels
            else 0.0
        )


class FOfMeans(OverClasses):
    """The harmonic mean of macro precision and macro recall, which is not the mean of the classes' F."""

    def _means(self) -> list[OverClasses]:
        return [
            replace(_MACRO, measure=measure, labels=self.labels, without=self.without)
            for measure in MEASURES[:2]
        ]

    def compute(self, pair: Classed, weights: Weights) -> Floats:
        precision, recall = (mean.compute(pair, weights) for mean in self._means())
        return ratio((1 + self.beta**2) * precision * recall, self.beta**2 * precision + recall)

    def reference(self, pair: Classed) -> float:
        precision, recall = (mean.reference(pair) for mean in self._means())
        return (1 + self.beta**2) / (1 / precision + self.beta**2 / recall) if precision and recall else 0.0


_MACRO = OverClasses(family="", words="", average="macro", measure="f1")


def catalogue(title: str = "", **shared: Any) -> dict[str, Metric[Classed]]:
    """Return the metrics by name, each with the fields `shared`."""
    return by_name(
        *(
            OverClasses(**own, **shared, tells_errors_apart=own["average"] != "micro")
            for own in named("", ("macro", "micro", "weighted", "binary"), title)
        ),
        FOfMeans(
            family="f1_of_means",
            words=f"{title}F1 of means",
            average="macro",
            measure="f1",
            takes=("labels", "without", "beta"),
        ),
    )


def accuracy(title: str = "") -> OverClasses:
    """Return the accuracy of one class an item. With `labels`, it is over the items that have them."""
    return OverClasses(
        family="accuracy",
        words=f"{title}accuracy",
        average="micro",
        measure="recall",
        tells_errors_apart=False,
        takes=("labels", "without"),
    )

"""Precision, recall and F over classes.

Without `labels`, a macro or weighted average runs over the classes that occur in the gold, and with
`average_over = "seen"` also over those that the run predicts. A micro average runs over all of the task's
classes. "No answer" is never a hit.
"""

from __future__ import annotations

from collections.abc import Sequence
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
        """Return the gold and the run for scikit-learn: as class numbers, or with a column per label."""


@dataclass(frozen=True, kw_only=True)
class OverClasses(Averaged[Classed]):
    positive: str | None = key(ONE_LABEL, None)
    gold_only: bool = False  # even a micro average leaves out the classes that the gold lacks
    counts_no_answer: bool = False  # a micro average counts "no answer" as a wrong prediction

    def counts(self, pair: Classed) -> Counts:
        return pair.classes

    def _average_over(self, pair: Classed) -> str:
        """Return which classes count, as a value of the key `average_over`: "gold", "seen" or "all"."""
        if self.average != "micro":
            return pair.average_over
        return "gold" if self.gold_only and not self.without else "all"

    def usual_classes(self, pair: Classed, totals: Totals) -> Flags:
        names = pair.classes.names
        if self.average == "binary":
            return np.array([[name == (self.positive or pair.positive) for name in names]])
        if self._average_over(pair) == "all":
            return np.array([[*[True] * (len(names) - 1), self.counts_no_answer and self.average == "micro"]])
        if self._average_over(pair) == "seen":
            return (totals.gold + totals.predicted > 0) & (np.arange(len(names)) < len(names) - 1)
        return totals.gold > 0

    def faults(self, known: Known) -> list[str]:
        if self.average == "binary" and (self.positive or known.positive) is None:
            return [f"{quoted(self.family)} needs the key 'positive'."]
        faults = super().faults(known)
        if self.positive:
            faults += unknown([self.positive], known.labels, "labels")
        return faults

    def _sklearn_labels(self, pair: Classed) -> list[int]:
        """Return the codes of the classes that count, found independently of `usual_classes`."""
        names = list(pair.classes.names)
        if self.labels:
            return [names.index(name) for name in self.labels]
        if self.average == "binary":
            return [names.index(str(self.positive or pair.positive))]
        return [code for code in self._usual_codes(pair) if names[code] not in self.without]

    def _usual_codes(self, pair: Classed) -> Sequence[int]:
        no_answer = len(pair.classes.names) - 1
        if self._average_over(pair) == "all":
            return range(no_answer + 1 if self.counts_no_answer and self.average == "micro" else no_answer)
        gold, predicted = pair.sides()
        rows = np.concatenate([gold, predicted]) if self._average_over(pair) == "seen" else gold
        occurring = np.unique(rows) if rows.ndim == 1 else np.flatnonzero(rows.any(axis=0))
        return list(occurring[occurring < no_answer].tolist())

    def reference(self, pair: Classed) -> float:
        from sklearn.metrics import precision_recall_fscore_support

        labels = self._sklearn_labels(pair)
        if not labels:
            return 0.0
        average = "macro" if self.average == "binary" else self.average
        scores = precision_recall_fscore_support(
            *pair.sides(), labels=labels, average=average, beta=self.beta, zero_division=0
        )
        return float(scores[MEASURES.index(self.measure)])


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
        return self._measure_from(precision, recall)


_MACRO = OverClasses(family="", words="", average="macro", measure="f1")


def catalogue(title: str = "", **shared: Any) -> dict[str, Metric[Classed]]:
    """Return the metrics by name. `shared` holds constructor arguments for all but `f1_of_means`."""
    return by_name(
        *(
            OverClasses(**fields, **shared, tells_errors_apart=fields["average"] != "micro")
            for fields in named("", ("macro", "micro", "weighted", "binary"), title)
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
    """Return the accuracy for one class per item. With `labels`, only items with those gold labels count."""
    return OverClasses(
        family="accuracy",
        words=f"{title}accuracy",
        average="micro",
        measure="recall",
        tells_errors_apart=False,
        takes=("labels", "without"),
    )

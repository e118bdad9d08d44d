"""Precision, recall and F-beta, averaged over classes.

Precision = hits / predicted, recall = hits / gold, and F = (1 + β²) hits / (β² gold + predicted). Each is 0
if its denominator is 0.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from scorer.base.arrays import Flags, Floats
from scorer.base.problems import listed, quoted
from scorer.base.toml_keys import LABELS, Rule, is_number, key
from scorer.metrics.base import SHARE, Known, Measures, Metric, T
from scorer.metrics.counts import Counts, Totals, ratio
from scorer.metrics.weights import Weights

Average = Literal["macro", "micro", "weighted", "binary"]
Measure = Literal["precision", "recall", "f1"]
MEASURES: tuple[Measure, ...] = ("precision", "recall", "f1")
_BETA = Rule(
    "a number above 0", lambda v: is_number(v) and 0 < v < 1e6, lambda v: int(v) if v == int(v) else v
)
SOME_LABELS = Rule(LABELS.wanted, lambda v: LABELS.test(v) and bool(v), LABELS.convert)


def fraction(totals: Totals, measure: Measure, beta: float = 1) -> tuple[Floats, Floats]:
    """Return each class's numerator and denominator."""
    hits, predicted, gold, found = totals
    if measure == "precision":
        return hits, predicted
    if measure == "recall":
        return found, gold
    if hits is found:
        return (1 + beta**2) * hits, beta**2 * gold + predicted
    return (1 + beta**2) * hits * found, beta**2 * gold * hits + predicted * found


def unknown(options: Sequence[str], known: Sequence[str], what: str) -> list[str]:
    """Return an error message for each name in `options` that is not known. `what` names the known ones."""
    return [
        f"The metric names {quoted(name)}, which is not among the {what} {listed(known)}."
        for name in options
        if known and name not in known
    ]


def named(
    prefix: str, averages: Sequence[Average], title: str = "", takes_labels: bool = True
) -> Iterator[dict[str, Any]]:
    """Yield the constructor arguments for the precision, recall and F metric of each of these averages."""
    label_options = ("labels", "without") if takes_labels else ()
    for average in averages:
        options = ("positive",) if average == "binary" else label_options
        for measure in MEASURES:
            yield {
                "family": f"{prefix}{average}_{measure}",
                "words": f"{title}{average} {measure.replace('f1', 'F1')}",
                "average": average,
                "measure": measure,
                "takes": (*options, "beta") if measure == "f1" else options,
            }


@dataclass(frozen=True, kw_only=True)
class Averaged(Metric[T]):
    average: Average
    measure: Measure
    bounds: tuple[float, float] = SHARE
    lower_is_better: bool = False
    whole_numbers: bool = True

    labels: tuple[str, ...] = key(SOME_LABELS, ())
    without: tuple[str, ...] = key(SOME_LABELS, ())
    beta: float = key(_BETA, 1)

    @abstractmethod
    def counts(self, pair: T) -> Counts | None:
        """Return the pair's counts, or None if the metric is undefined for it."""

    @abstractmethod
    def usual_classes(self, pair: T, totals: Totals) -> Flags:
        """Return which classes count if `labels` is not set: a row for each weighting, or one for all."""

    def counted(self, pair: T, names: Sequence[str], totals: Totals) -> Flags:
        if self.labels:
            return np.isin(names, self.labels)[None]
        usual = self.usual_classes(pair, totals)
        return usual & ~np.isin(names, self.without) if self.without else usual

    def faults(self, known: Known) -> list[str]:
        classes, what = (known.types, "types") if self.of_entities else (known.labels, "labels")
        faults = unknown([*self.labels, *self.without], classes, what)
        if self.labels and self.without:
            faults.append("A metric takes 'labels' or 'without', and not both.")
        if classes and set(classes) <= set(self.without):
            faults.append("'without' leaves no class to count.")
        return faults

    @property
    def title(self) -> str:
        """The title, in which F1 with a beta is F2 or F0.5."""
        if self.beta == 1:
            return super().title
        return replace(self, beta=1).title.replace("F1", f"F{self.beta}", 1)

    def _parts(self, totals: Totals, counted: Flags) -> tuple[Floats, Floats]:
        """Return each class's part of the numerator, and the denominator."""
        if self.average == "micro" and totals.hits is not totals.found:  # F needs the pooled counts
            totals = Totals(*(np.where(counted, part, 0).sum(axis=1, keepdims=True) for part in totals))
            counted = np.ones(totals.gold.shape, bool)
        numerator, denominator = fraction(totals, self.measure, self.beta)
        if self.average == "micro":
            return np.where(counted, numerator, 0), np.where(counted, denominator, 0).sum(axis=1)
        weight = np.where(counted, totals.gold if self.average == "weighted" else 1.0, 0)
        return ratio(numerator, denominator) * weight, weight.sum(axis=1)

    def compute(self, pair: T, weights: Weights) -> Floats:
        counts = self.counts(pair)
        if counts is None:
            return np.full(len(weights), np.nan)
        totals = counts.totals(weights)
        parts, whole = self._parts(totals, self.counted(pair, counts.names, totals))
        return ratio(parts.sum(axis=1), whole)

    def of_sets(self, sides: Sequence[tuple[Set[Any], Set[Any]]]) -> float:
        """Return the micro average over each item's gold and predicted set, as a second implementation."""
        hits = sum(len(gold & predicted) for gold, predicted in sides)
        precision = hits / max(sum(len(predicted) for _, predicted in sides), 1)
        recall = hits / max(sum(len(gold) for gold, _ in sides), 1)
        return self._measure_from(precision, recall)

    def _measure_from(self, precision: float, recall: float) -> float:
        """Return the precision, the recall or their F score, whichever the metric measures."""
        if self.measure == "precision":
            return precision
        if self.measure == "recall":
            return recall
        return (1 + self.beta**2) / (1 / precision + self.beta**2 / recall) if precision and recall else 0.0

    def observations(self, pair: T) -> float | None:
        """Return the gold count. For a macro average, it is classes × the harmonic mean of their sizes."""
        counts = self.counts(pair)
        if counts is None:
            return None
        sizes = counts.whole.gold[self.counted(pair, counts.names, counts.whole) & (counts.whole.gold > 0)]
        if self.average == "macro" and sizes.any():
            return float(len(sizes) ** 2 / (1 / sizes).sum())
        return float(sizes.sum())

    def measures(self, pair: T) -> Measures | None:
        counts = self.counts(pair)
        if counts is None or self.measure != "f1":
            return None
        counted = self.counted(pair, counts.names, counts.whole)
        sides = (replace(self, measure=measure)._parts(counts.whole, counted) for measure in MEASURES[:2])
        precision, recall = (float(ratio(parts.sum(axis=1), whole)[0]) for parts, whole in sides)
        return Measures(precision, recall)

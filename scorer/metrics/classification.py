"""Classification metrics. Averages run over the labels that occur in gold; no answer is wrong."""

from __future__ import annotations

from functools import cached_property

from scorer.metrics import counts
from scorer.metrics.base import Metric, Weights
from scorer.task import Floats, Gold, Values


class Tally:
    def __init__(self, gold: Gold, predicted: Values) -> None:
        self.gold, self.predicted = gold, predicted

    @cached_property
    def labels(self) -> counts.Counts:
        gold, classes = self.gold, len(self.gold.task.labels) + 1
        hit = gold.truth == self.predicted
        return counts.Counts.of(
            (gold.unit_of, gold.truth), (gold.unit_of, self.predicted), hit, gold.units, classes
        )


def macro_f1(tally: Tally, weights: Weights) -> Floats:
    return counts.macro_f1(tally.labels.totals(weights))


def weighted_f1(tally: Tally, weights: Weights) -> Floats:
    """Each label's F1, weighted by its share of the gold."""
    totals = tally.labels.totals(weights)
    return counts.ratio((counts.class_f1(totals) * totals.gold).sum(axis=1), totals.gold.sum(axis=1))


def accuracy(tally: Tally, weights: Weights) -> Floats:
    totals = tally.labels.totals(weights)
    return counts.ratio(totals.hits.sum(axis=1), totals.gold.sum(axis=1))


def binary_f1(tally: Tally, weights: Weights) -> Floats:
    """F1 of the task's `positive` label."""
    task = tally.gold.task
    return counts.class_f1(tally.labels.totals(weights))[:, task.labels.index(str(task.positive))]


METRICS = {
    "macro_f1": Metric("macro F1", macro_f1),
    "weighted_f1": Metric("weighted F1", weighted_f1),
    "accuracy": Metric("accuracy", accuracy),
    "binary_f1": Metric("binary F1", binary_f1),
}

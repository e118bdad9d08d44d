"""Classification metrics. Averages run over the labels that occur in gold; no answer is wrong."""

from __future__ import annotations

from functools import cached_property
from operator import attrgetter

from scorer.metrics import counts
from scorer.metrics.base import Metric, Weights
from scorer.task import Floats, Gold, Values

NO_ANSWER = "(no answer)"


class Tally:
    def __init__(self, gold: Gold, predicted: Values) -> None:
        self.gold, self.predicted = gold, predicted

    @cached_property
    def labels(self) -> counts.Counts:
        gold, names = self.gold, (*self.gold.task.labels, NO_ANSWER)
        hit = gold.truth == self.predicted
        return counts.Counts.of(
            (gold.unit_of, gold.truth), (gold.unit_of, self.predicted), hit, gold.units, names
        )


def binary_f1(tally: Tally, weights: Weights) -> Floats:
    """F1 of the task's `positive` label."""
    task = tally.gold.task
    return counts.class_f1(tally.labels.totals(weights))[:, task.labels.index(str(task.positive))]


METRICS = {
    "macro_f1": counts.metric("macro F1", attrgetter("labels"), counts.macro_f1),
    "weighted_f1": counts.metric("weighted F1", attrgetter("labels"), counts.weighted_f1),
    "accuracy": counts.metric("accuracy", attrgetter("labels"), counts.accuracy),
    "binary_f1": Metric("binary F1", binary_f1, whole_numbers=True),
}

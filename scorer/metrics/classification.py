"""Classification metrics. Averages run over the labels that occur in gold; no answer is wrong."""

from __future__ import annotations

from functools import cached_property, lru_cache
from operator import attrgetter

import numpy as np

from scorer.metrics import counts
from scorer.metrics.base import Metric, Weights
from scorer.task import Floats, Gold, Values

NO_ANSWER = "(no answer)"


@lru_cache(maxsize=16)
def _gold_labels(gold: Gold) -> counts.Events:
    return counts.Events(gold.unit_of, gold.truth, len(gold.task.labels) + 1)


class Tally:
    def __init__(self, gold: Gold, predicted: Values) -> None:
        self.gold, self.predicted = gold, predicted

    @cached_property
    def labels(self) -> counts.Counts:
        gold, names = self.gold, (*self.gold.task.labels, NO_ANSWER)
        wrong = np.flatnonzero(gold.truth != self.predicted)
        return counts.Counts.of(
            _gold_labels(gold), wrong, (gold.unit_of[wrong], self.predicted[wrong]), names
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

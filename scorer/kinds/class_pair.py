"""The gold and a run that has one class for each item."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from scorer.base.arrays import LABEL, Array, Flags, Ints, Values
from scorer.base.problems import listed
from scorer.fields.labels import NO_ANSWER
from scorer.kinds.base import Gold, Pair
from scorer.metrics.base import Metric
from scorer.metrics.counts import Counts, Events

POINT = 0.01  # one percentage point of a score
RAREST_TRIED = 100  # the most labels that `rare_labels` tests, since each test computes a score


class ClassPair(Pair):
    baseline_name = "always predicting the commonest label"
    class_field: ClassVar[str] = LABEL

    def __init__(self, gold: Gold, run: Values, labels: Sequence[str], positive: str | None) -> None:
        super().__init__(gold, run)
        self.names = (*labels, NO_ANSWER)
        self.positive = positive

    def sides(self) -> tuple[Ints, Ints]:
        """Return each item's class in the gold and in the run."""
        return self.perfect.run[self.class_field], self.run[self.class_field]

    @cached_property
    def events(self) -> Events:
        return Events(self.unit_of, self.run[self.class_field], len(self.names))

    @cached_property
    def classes(self) -> Counts:
        wrong = self.wrong_items
        wrong_predictions = self.unit_of[wrong], self.run[self.class_field][wrong]
        return Counts.of(self.perfect.events, wrong, wrong_predictions, self.names)

    @cached_property
    def wrong_items(self) -> Ints:
        return np.flatnonzero(self.wrong())

    def wrong(self) -> Flags:
        wrong: Flags = np.not_equal(*self.sides())
        return wrong

    def outcomes(self, metric: Metric[Self]) -> Array:
        truth, predicted = self.sides()
        if not metric.tells_errors_apart and not metric.options:
            return self.wrong()
        return np.where(self.wrong(), np.sqrt(truth * len(self.names) + predicted), 0)

    def is_constant(self) -> bool:
        return not np.ptp(self.run[self.class_field])

    def agreement(self) -> float:
        """Return Cohen's kappa."""
        hits, predicted, gold, _ = (part[0] / len(self.gold) for part in self.classes.whole)
        chance = float(predicted @ gold)
        return (float(hits.sum()) - chance) / (1 - chance) if chance < 1 else 1.0

    def swapped(self) -> tuple[Pair, str] | None:
        """Map predicted labels to gold labels greedily, from the largest cell of the confusion matrix."""
        truth, predicted = self.sides()
        size = len(self.names) - 1
        wrong = (truth != predicted) & (predicted < size)
        cells, counts = np.unique(predicted[wrong] * size + truth[wrong], return_counts=True)
        cells = np.concatenate([np.arange(size) * (size + 1), cells])
        counts = np.concatenate([self.classes.whole.hits[0, :size], counts])
        gold_code_of: dict[int, int] = {}
        taken = set()
        moved = []
        for index in np.argsort(-counts, kind="stable").tolist():
            source, target = divmod(int(cells[index]), size)
            if source not in gold_code_of and target not in taken:
                gold_code_of[source] = target
                taken.add(target)
                if source != target and counts[index] >= 3:
                    moved.append(self.names[source])
        if len(moved) < 2:
            return None
        mapping = np.array([gold_code_of.get(code, code) for code in range(size + 1)])
        corrected = self.with_run(Values(self.run | {self.class_field: mapping[predicted]}))
        return corrected, f"the labels {listed(moved)} swapped: check the order of id2label"

    def baseline(self) -> Values:
        truth = self.sides()[0]
        commonest_item = np.argmax(truth == np.bincount(truth).argmax())
        return self.perfect.run.take(np.full(len(truth), commonest_item))

    def rare_labels(self) -> dict[str, int]:
        """For each rare label, score predictions that are perfect except for one item with that label."""
        metric = self.gold.task.metric
        labels, first_items, counts = np.unique(self.sides()[0], return_index=True, return_counts=True)
        rarest = np.sort(np.argsort(counts, kind="stable")[:RAREST_TRIED])
        best_score = self.perfect.score(metric)
        rare = {}
        for index in rarest[counts[rarest] < min(1 / POINT, counts.max())].tolist():
            rows = np.arange(len(self.gold))
            rows[first_items[index]] = first_items[counts.argmax()]
            if abs(best_score - self.with_run(self.perfect.run.take(rows)).score(metric)) >= POINT:
                rare[self.names[labels[index]]] = int(counts[index])
        return rare

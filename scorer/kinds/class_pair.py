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

POINT = 0.01  # of a score
RAREST_TRIED = 100  # labels, each of which costs a score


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
        """Match each predicted label with a gold label, the commonest matches first."""
        truth, predicted = self.sides()
        size = len(self.names) - 1
        wrong = (truth != predicted) & (predicted < size)
        cells, counts = np.unique(predicted[wrong] * size + truth[wrong], return_counts=True)
        cells = np.concatenate([np.arange(size) * (size + 1), cells])
        counts = np.concatenate([self.classes.whole.hits[0, :size], counts])
        meant: dict[int, int] = {}
        taken = set()
        moved = []
        for at in np.argsort(-counts, kind="stable").tolist():
            source, target = divmod(int(cells[at]), size)
            if source not in meant and target not in taken:
                meant[source] = target
                taken.add(target)
                if source != target and counts[at] >= 3:
                    moved.append(self.names[source])
        if len(moved) < 2:
            return None
        mapping = np.array([meant.get(code, code) for code in range(size + 1)])
        mended = self.with_run(Values(self.run | {self.class_field: mapping[predicted]}))
        return mended, f"the labels {listed(moved)} swapped: check the order of id2label"

    def baseline(self) -> Values:
        truth = self.sides()[0]
        of_the_commonest = np.argmax(truth == np.bincount(truth).argmax())
        return self.perfect.run.take(np.full(len(truth), of_the_commonest))

    def rare_labels(self) -> dict[str, int]:
        """Spoil one item of each rare label in otherwise perfect predictions."""
        metric = self.gold.task.metric
        labels, firsts, counts = np.unique(self.sides()[0], return_index=True, return_counts=True)
        rarest = np.sort(np.argsort(counts, kind="stable")[:RAREST_TRIED])
        best_score = self.perfect.score(metric)
        rare = {}
        for at in rarest[counts[rarest] < min(1 / POINT, counts.max())].tolist():
            rows = np.arange(len(self.gold))
            rows[firsts[at]] = firsts[counts.argmax()]
            if abs(best_score - self.with_run(self.perfect.run.take(rows)).score(metric)) >= POINT:
                rare[self.names[labels[at]]] = int(counts[at])
        return rare

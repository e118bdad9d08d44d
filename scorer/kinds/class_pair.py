"""The gold and a run that has one class for each item."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from scorer.base.arrays import LABEL, Array, Flags, Ints, Values
from scorer.base.problems import listed
from scorer.fields.labels import NO_ANSWER
from scorer.kinds.base import Gold, Pair
from scorer.kinds.breakdown import SMALLEST_SHOWN, Breakdown, Confused, Confusion, label_scores
from scorer.kinds.mistakes import ErrorGroup, Mistake
from scorer.metrics.base import Metric
from scorer.metrics.counts import Counts, Events

POINT = 0.01  # of a score
RAREST_TRIED = 100  # labels, each of which costs a score
_CONFUSED_LABELS = 25  # the commonest, in a matrix
CONFUSIONS = 15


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

    def shown(self, item: int) -> str:
        return self.names[int(self.run[self.class_field][item])]

    def mistake(self, item: int) -> Mistake:
        gold = self.perfect.shown(item)
        predicted = self.shown(item)
        return Mistake(item, "no answer" if predicted == NO_ANSWER else "wrong label", gold, predicted, gold)

    def error_groups(self) -> Iterable[ErrorGroup]:
        """Yield the errors on each label's items, and in a mean over labels its false positives too."""
        items = self.wrong_items
        truth, predicted = (side[items] for side in self.sides())
        supports = self.classes.whole.gold[0]
        is_a_mean = self.gold.task.metric.is_mean_over_labels
        missed = np.bincount(truth, minlength=len(self.names))
        involved = missed + is_a_mean * np.bincount(predicted, minlength=len(self.names))
        for code in np.argsort(-missed[:-1], kind="stable").tolist():
            if involved[code]:
                own = (truth == code) | (predicted == code) if is_a_mean else truth == code
                yield self.group_of(self.names[code], items[own], int(supports[code]))

    @classmethod
    def breakdown(cls, pairs: Sequence[Self], reveal: bool) -> Breakdown:
        labels = label_scores([pair.classes for pair in pairs])
        return Breakdown(labels, confusion=_confusion(pairs, reveal), confusions=_confusions(pairs, reveal))


def _confused(pairs: Sequence[ClassPair]) -> tuple[Ints, Ints]:
    """Return the gold's and the predicted class of every wrong item of these runs."""
    truth = np.concatenate([pair.sides()[0][pair.wrong_items] for pair in pairs])
    predicted = np.concatenate([pair.sides()[1][pair.wrong_items] for pair in pairs])
    return truth, predicted


def _confusion(pairs: Sequence[ClassPair], reveal: bool) -> Confusion:
    names = pairs[0].names
    used = np.sum([pair.classes.whole.gold[0] + pair.classes.whole.predicted[0] for pair in pairs], axis=0)
    if not reveal:
        used[:-1] *= pairs[0].classes.whole.gold[0, :-1] >= SMALLEST_SHOWN
    shown = np.sort(np.argsort(-used, kind="stable")[: min(_CONFUSED_LABELS, np.count_nonzero(used))])
    size = len(shown) + 1  # the last row and column are for all labels that are not shown
    place = np.full(len(names), len(shown))
    place[shown] = np.arange(len(shown))
    truth, predicted = _confused(pairs)
    counts = np.bincount(place[truth] * size + place[predicted], minlength=size * size).reshape(size, size)
    hits = np.sum([pair.classes.whole.hits[0, shown] for pair in pairs], axis=0)
    cells = ((counts[:-1, :-1] + np.diag(hits)) / len(pairs)).tolist()
    hidden = [[cell if reveal or cell >= SMALLEST_SHOWN else None for cell in row] for row in cells]
    return Confusion([names[code] for code in shown], hidden, int(np.count_nonzero(used)) - len(shown))


def _confusions(pairs: Sequence[ClassPair], reveal: bool) -> list[Confused]:
    names = pairs[0].names
    truth, predicted = _confused(pairs)
    cells, counts = np.unique(truth * len(names) + predicted, return_counts=True)
    commonest = []
    for at in np.argsort(-counts, kind="stable")[:CONFUSIONS]:
        gold_class, predicted_class = divmod(int(cells[at]), len(names))
        commonest.append(Confused(names[gold_class], names[predicted_class], int(counts[at]) / len(pairs)))
    return [confused for confused in commonest if reveal or confused.count >= SMALLEST_SHOWN]

"""The tally of a run that has one class for each item."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from scorer.arrays import Flags, Ints, Values
from scorer.kinds.base import Tally
from scorer.kinds.breakdown import SMALLEST_SHOWN, Confused, Confusion
from scorer.kinds.mistakes import Mistake
from scorer.kinds.task import Gold
from scorer.metrics.counts import NO_ANSWER, Counts, Events
from scorer.problems import listed

_CONFUSED_LABELS = 25  # the commonest, in a matrix
_CONFUSIONS = 15


class ClassTally(Tally):
    def __init__(
        self,
        gold: Gold,
        predicted: Values,
        labels: Sequence[str],
        positive: str | None,
        sides: tuple[Ints, Ints] | None = None,
    ) -> None:
        """`sides` are each item's class in the gold and in the run, where the values say more than that."""
        super().__init__(gold, predicted)
        self.labels, self.positive = labels, positive
        self._sides = sides or (gold.truth, predicted)

    def sides(self) -> tuple[Ints, Ints]:
        return self._sides

    def is_perfect(self) -> bool:
        return not len(self.wrong_items)

    @cached_property
    def classes(self) -> Counts:
        (truth, predicted), unit_of, names = self.sides(), self.gold.unit_of, (*self.labels, NO_ANSWER)
        events = self.gold.kept("classes", lambda: Events(unit_of, truth, len(names)))
        wrong = self.wrong_items
        return Counts.of(events, wrong, (unit_of[wrong], predicted[wrong]), names)

    @cached_property
    def wrong_items(self) -> Ints:
        return np.flatnonzero(self.wrong())

    def wrong(self) -> Flags:
        found: Flags = np.not_equal(*self._sides)
        return found

    def mistakes(self) -> Iterable[Mistake]:
        (truth, predicted), names = self._sides, self.classes.names
        for item in self.wrong_items.tolist():
            gold, found = names[truth[item]], names[predicted[item]]
            yield Mistake(item, "no answer" if found == NO_ANSWER else "wrong label", gold, found, gold)

    def errors_by_label(self) -> dict[str, float]:
        return self.classes.errors_by_name()

    def agreement(self) -> float:
        """Cohen's kappa."""
        hits, predicted, gold, _ = (part[0] / len(self.gold) for part in self.classes.whole)
        chance = float(predicted @ gold)
        return (float(hits.sum()) - chance) / (1 - chance) if chance < 1 else 1.0

    def swapped(self) -> tuple[Tally, str] | None:
        """Pairs each predicted label with a gold label, the commonest pairs first."""
        labels, truth, predicted = self.classes.names[:-1], *self.sides()
        size, wrong = len(labels), (truth != predicted) & (predicted < len(labels))
        cells, counts = np.unique(predicted[wrong] * size + truth[wrong], return_counts=True)
        cells = np.concatenate([np.arange(size) * (size + 1), cells])
        counts = np.concatenate([self.classes.whole.hits[0, :size], counts])
        pairs: dict[int, int] = {}
        taken, moved = set(), []
        for at in np.argsort(-counts, kind="stable").tolist():
            source, target = divmod(int(cells[at]), size)
            if source not in pairs and target not in taken:
                pairs[source] = target
                taken.add(target)
                if source != target and counts[at] >= 3:
                    moved.append(labels[source])
        if len(moved) < 2:
            return None
        mapping = np.array([pairs.get(code, code) for code in range(size + 1)])
        tally = ClassTally(self.gold, self.predicted, labels, self.positive, (truth, mapping[predicted]))
        return tally, f"the labels {listed(moved)} swapped: check the order of id2label"


def _confused(tallies: Sequence[ClassTally]) -> tuple[Ints, Ints]:
    """The gold's and the predicted class of every wrong item of these runs."""
    truth, predicted = zip(*([side[t.wrong_items] for side in t.sides()] for t in tallies), strict=True)
    return np.concatenate(truth), np.concatenate(predicted)


def confusion(tallies: Sequence[ClassTally], reveal: bool) -> Confusion:
    names = tallies[0].classes.names
    used = np.sum([t.classes.whole.gold[0] + t.classes.whole.predicted[0] for t in tallies], axis=0)
    shown = np.sort(np.argsort(-used, kind="stable")[: min(_CONFUSED_LABELS, np.count_nonzero(used))])
    size, place = len(shown) + 1, np.full(len(names), len(shown))
    place[shown] = np.arange(len(shown))
    truth, predicted = _confused(tallies)
    counts = np.bincount(place[truth] * size + place[predicted], minlength=size * size).reshape(size, size)
    hits = np.sum([t.classes.whole.hits[0, shown] for t in tallies], axis=0)
    cells = ((counts[:-1, :-1] + np.diag(hits)) / len(tallies)).tolist()
    hidden = [[cell if reveal or cell >= SMALLEST_SHOWN else None for cell in row] for row in cells]
    return Confusion([names[code] for code in shown], hidden, int(np.count_nonzero(used)) - len(shown))


def confusions(tallies: Sequence[ClassTally], reveal: bool) -> list[Confused]:
    names = tallies[0].classes.names
    truth, predicted = _confused(tallies)
    cells, counts = np.unique(truth * len(names) + predicted, return_counts=True)
    found = (
        Confused(
            names[cells[at] // len(names)], names[cells[at] % len(names)], int(counts[at]) / len(tallies)
        )
        for at in np.argsort(-counts, kind="stable")[:_CONFUSIONS]
    )
    return [pair for pair in found if reveal or pair.count >= SMALLEST_SHOWN]

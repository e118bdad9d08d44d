"""A run of label sets, counted by label and by item."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from itertools import chain

import numpy as np

from scorer.arrays import Floats, Ints, Values
from scorer.kinds.base import Tally
from scorer.kinds.mistakes import Mistake
from scorer.kinds.task import Gold
from scorer.metrics.counts import NO_ANSWER, Counts, Events


class SetTally(Tally):
    def __init__(self, gold: Gold, predicted: Values, labels: Sequence[str], positive: str | None) -> None:
        super().__init__(gold, predicted)
        self.names, self.positive = (*labels, NO_ANSWER), positive

    def _events(self, values: Values) -> Events:
        sizes = np.fromiter(map(len, values), np.intp, len(values))
        codes = np.fromiter(chain.from_iterable(values), np.intp, int(sizes.sum()))
        return Events(np.repeat(self.gold.unit_of, sizes), codes, len(self.names))

    @cached_property
    def _both(self) -> tuple[Events, Events, Ints, Ints]:
        """The gold's labels and the run's, and which of each the other lacks."""
        gold, found = (
            self.gold.kept("events", lambda: self._events(self.gold.truth)),
            self._events(self.predicted),
        )
        truth, guesses = (side.unit * len(self.names) + side.column for side in (gold, found))
        return gold, found, np.flatnonzero(~np.isin(truth, guesses)), np.flatnonzero(~np.isin(guesses, truth))

    @cached_property
    def classes(self) -> Counts:
        gold, found, missed, wrong = self._both
        return Counts.of(gold, missed, (found.unit[wrong], found.column[wrong]), self.names)

    def sides(self) -> tuple[Values, Values]:
        matrices = np.zeros((2, len(self.gold), len(self.names)), np.int8)
        for matrix, values in zip(matrices, (self.gold.truth, self.predicted), strict=True):
            for row, codes in enumerate(values):
                matrix[row, list(codes)] = 1
        return matrices[0], matrices[1]

    @cached_property
    def _sizes(self) -> tuple[Floats, Floats]:
        gold, found, missed, _ = self._both
        truth, guesses, lost = (
            np.bincount(units, minlength=self.gold.units).astype(float)
            for units in (gold.unit, found.unit, gold.unit[missed])
        )
        return truth - lost, truth + guesses

    def set_sizes(self) -> tuple[Floats, Floats]:
        return self._sizes

    def plain_sets(self) -> list[tuple[Set[int], Set[int]]]:
        return [(set(gold), set(found)) for gold, found in zip(self.gold.truth, self.predicted, strict=True)]

    def mistakes(self) -> Iterable[Mistake]:
        for item in np.flatnonzero(self.wrong()).tolist():
            gold, found = self.gold.truth[item], self.predicted[item]
            shown = [", ".join(self.names[code] for code in side) for side in (gold, found)]
            for code in sorted(set(gold) ^ set(found)):
                yield Mistake(
                    item, "missed" if code in gold else "spurious", shown[0], shown[1], self.names[code]
                )

    def errors_by_label(self) -> dict[str, float]:
        return self.classes.errors_by_name()

    def agreement(self) -> float:
        """Cohen's kappa over all decisions for or against a label, with each label's own rates as chance."""
        hits, predicted, gold, _ = (part[0] for part in self.classes.whole)
        chance, most = float(predicted @ gold) / len(self.gold), float(predicted.sum() + gold.sum()) / 2
        return (float(hits.sum()) - chance) / (most - chance) if most > chance else 1.0

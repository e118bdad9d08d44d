"""Metrics over classes. Averages run over the classes that occur in the gold; no answer is wrong."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from scorer.arrays import Flags, Values
from scorer.metrics.averages import Averaged
from scorer.metrics.base import Known
from scorer.metrics.counts import Counts, Totals
from scorer.problems import quoted


class Classed(Protocol):
    @property
    def classes(self) -> Counts: ...

    @property
    def positive(self) -> str | None: ...

    def sides(self) -> tuple[Values, Values]:
        """The gold and the predictions as scikit-learn takes them, with classes by their number."""


@dataclass(frozen=True, kw_only=True)
class OverClasses(Averaged[Classed]):
    def counts(self, tally: Classed) -> Counts:
        return tally.classes

    def counted(self, tally: Classed, names: Sequence[str], totals: Totals) -> Flags:
        if self.average == "binary":
            return np.broadcast_to([name == tally.positive for name in names], totals.gold.shape)
        return totals.gold > 0

    def faults(self, known: Known) -> list[str]:
        lacking = self.average == "binary" and known.positive is None
        return [f"{quoted(self.family)} needs the key 'positive'."] if lacking else []

    def reference(self, tally: Classed) -> float:
        from sklearn.metrics import precision_recall_fscore_support

        gold, predicted = tally.sides()
        binary = self.average == "binary"
        labels = [tally.classes.names.index(str(tally.positive))] if binary else sorted(set(gold.tolist()))
        scores = precision_recall_fscore_support(
            gold, predicted, labels=labels, average="macro" if binary else self.average, zero_division=0
        )
        return float(scores[("precision", "recall", "f1").index(self.measure)])

"""What the kinds whose values are made of labels have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from scorer.arrays import Values
from scorer.declared import LABEL, LABELS, SWITCH, key
from scorer.kinds.base import Kind, T
from scorer.kinds.breakdown import Breakdown, label_scores
from scorer.kinds.class_tally import ClassTally, confusion, confusions
from scorer.kinds.task import Gold
from scorer.metrics.base import Known
from scorer.problems import listed, quoted

POINT = 0.01
TRIED = 100  # of the rarest labels, each of which costs a score
C = TypeVar("C", bound=ClassTally)


@dataclass(frozen=True, kw_only=True)
class Labelled(Kind[T]):
    needs_labels = True

    labels: tuple[str, ...] = key(LABELS, ())
    numbered: bool = key(SWITCH, False)
    positive: str | None = key(LABEL, None)

    def known(self) -> Known:
        return Known(self.labels, positive=self.positive)

    def faults(self) -> list[str]:
        labels = self.known().labels
        if self.positive is None or not labels or self.positive in labels:
            return []
        return [f"The positive label {quoted(self.positive)} is not among {listed(labels)}."]

    def order(self) -> tuple[str, ...]:
        """What the task itself says of class numbers."""
        return self.labels if self.numbered else ()

    def values_help(self) -> str:
        return f"Labels: {', '.join(self.labels)}."


@dataclass(frozen=True, kw_only=True)
class OneLabel(Labelled[C]):
    """Each item has one."""

    baseline_name = "always predicting the commonest label"

    def baseline(self, gold: Gold) -> Values:
        truth = self.tally(gold, gold.truth).sides()[0]
        return gold.truth[np.full(len(gold), np.argmax(truth == np.bincount(truth).argmax()))]

    def rare_labels(self, gold: Gold) -> dict[str, int]:
        """Spoils one item of each rare label in otherwise perfect predictions."""
        tally = self.tally(gold, gold.truth)
        labels, firsts, counts = np.unique(tally.sides()[0], return_index=True, return_counts=True)
        perfect, rare = tally.score(gold.task.metric), {}
        rarest = np.sort(np.argsort(counts, kind="stable")[:TRIED])
        for at in rarest[counts[rarest] < min(1 / POINT, counts.max())].tolist():
            spoilt = gold.truth.copy()
            spoilt[firsts[at]] = spoilt[firsts[counts.argmax()]]
            if abs(perfect - self.tally(gold, spoilt).score(gold.task.metric)) >= POINT:
                rare[tally.labels[labels[at]]] = int(counts[at])
        return rare

    def breakdown(self, tallies: Sequence[C], reveal: bool) -> Breakdown:
        labels = label_scores([tally.classes for tally in tallies])
        return Breakdown(labels, confusion=confusion(tallies, reveal), confusions=confusions(tallies, reveal))

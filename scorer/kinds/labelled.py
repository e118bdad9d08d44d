"""What the kinds whose values are made of labels have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from scorer.align.labels import caseless
from scorer.arrays import Ints, Values
from scorer.declared import LABELS, SWITCH, key
from scorer.kinds.base import Kind, T
from scorer.kinds.breakdown import EXAMPLES, Breakdown, Example, label_scores
from scorer.kinds.class_tally import ClassTally, confusion
from scorer.kinds.task import Gold
from scorer.metrics.base import Known
from scorer.problems import Log, listed, quoted, suggestion

_POINT = 0.01
C = TypeVar("C", bound=ClassTally)


def gold_codes(
    labels: Sequence[str], cells: list[str], lines: Ints, log: Log
) -> tuple[tuple[str, ...], Values]:
    """Gold must spell its labels as the task does."""
    distinct = dict.fromkeys(cells)
    if not labels:
        found = {cell.strip() for cell in distinct} - {""}
        in_order = sorted(found, key=lambda label: label.zfill(20) if label.isdecimal() else label)
        labels = in_order
    positions = {label: code for code, label in enumerate(labels)}
    codes = {cell: positions.get(cell.strip(), -1) for cell in distinct}
    values = np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))
    spellings: dict[str, str] = {}
    for cell in [cell for cell, code in codes.items() if code >= 0]:
        first = spellings.setdefault(caseless(cell), cell.strip())
        if first != cell.strip():
            message = f"The gold's {listed([first, cell.strip()])} are scored as two labels."
            log.add("uncertain-reading", f"{message} If they are one, spell it one way.")
    for cell in [cell for cell, code in codes.items() if code < 0][:20]:
        line, count = int(lines[cells.index(cell)]), cells.count(cell)
        if cell.strip():
            message = f"Found {quoted(cell)}, which is not among the labels {listed(labels)}."
            log.add("unknown-label", message + suggestion(cell, labels), line, count)
        else:
            log.add("missing-value", "This item has no label.", line, count)
    return tuple(labels), values


@dataclass(frozen=True, kw_only=True)
class Labelled(Kind[T]):
    labels: tuple[str, ...] = key(LABELS, ())
    numbered: bool = key(SWITCH, False)

    def known(self) -> Known:
        return Known(self.labels)

    def values_help(self) -> str:
        return f"Labels: {', '.join(self.labels)}."


@dataclass(frozen=True, kw_only=True)
class OneLabel(Labelled[C]):
    """Each item has one."""

    baseline_name = "always predicting the commonest label"

    @abstractmethod
    def example(self, gold: Gold, item: int) -> tuple[str, str]:
        """What to call an item, and its text."""

    def baseline(self, gold: Gold) -> Values:
        return np.full(len(gold), np.bincount(gold.truth).argmax())

    def rare_labels(self, gold: Gold) -> dict[str, int]:
        """Spoils one item of each label in otherwise perfect predictions."""
        labels, firsts, counts = np.unique(gold.truth, return_index=True, return_counts=True)
        perfect, rare = self.tally(gold, gold.truth).score(gold.task.metric), {}
        for label, item, count in zip(labels.tolist(), firsts.tolist(), counts.tolist(), strict=True):
            if count < 1 / _POINT and count < counts.max():
                spoilt = gold.truth.copy()
                spoilt[item] = labels[counts.argmax()]
                if perfect - self.tally(gold, spoilt).score(gold.task.metric) >= _POINT:
                    rare[self.labels[label]] = count
        return rare

    def breakdown(self, tallies: Sequence[C], reveal: bool) -> Breakdown:
        gold, (truth, first), names = tallies[0].gold, tallies[0].sides(), tallies[0].classes.names
        wrong = np.flatnonzero(first != truth).tolist() if reveal else []
        examples = [
            Example(*self.example(gold, item), names[truth[item]], names[first[item]])
            for item in wrong[:: max(1, len(wrong) // EXAMPLES)][:EXAMPLES]
        ]
        labels = label_scores([tally.classes for tally in tallies])
        return Breakdown(labels, confusion=confusion(tallies, reveal), examples=examples)

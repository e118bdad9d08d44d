"""What the two kinds whose values are labels have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scorer.align.labels import LabelCoder, caseless
from scorer.align.values import Coder
from scorer.kinds.base import Kind
from scorer.kinds.breakdown import EXAMPLES, SMALLEST_SHOWN, Breakdown, Confusion, Example, label_scores
from scorer.metrics.classification import Tally
from scorer.problems import Log, listed, quoted, suggestion
from scorer.task import Gold, Ints, Task, Values

_CONFUSED_LABELS = 25  # the commonest, in a matrix
_POINT = 0.01


def gold_codes(task: Task, cells: list[str], lines: Ints, log: Log) -> tuple[Task, Values]:
    """Gold must spell its labels as the task does."""
    distinct = dict.fromkeys(cells)
    if not task.labels:
        found = {cell.strip() for cell in distinct} - {""}
        in_order = sorted(found, key=lambda label: label.zfill(20) if label.isdecimal() else label)
        task = replace(task, labels=tuple(in_order))
    positions = {label: code for code, label in enumerate(task.labels)}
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
            message = f"Found {quoted(cell)}, which is not among the labels {listed(task.labels)}."
            log.add("unknown-label", message + suggestion(cell, task.labels), line, count)
        else:
            log.add("missing-value", "This item has no label.", line, count)
    return task, values


class Labelled(Kind):
    baseline_name = "always predicting the commonest label"

    @abstractmethod
    def example(self, gold: Gold, item: int) -> tuple[str, str]:
        """What to call an item, and its text."""

    def coder(self, task: Task, label_list: Sequence[str], lenient: bool) -> Coder:
        return LabelCoder(task, label_list, lenient)

    def baseline(self, gold: Gold) -> Values:
        return np.full(len(gold), np.bincount(gold.truth).argmax())

    def agreement(self, tally: Tally) -> float:
        """Cohen's kappa."""
        hits, predicted, gold = (part[0] / len(tally.gold) for part in tally.labels.whole)
        chance = float(predicted @ gold)
        return (float(hits.sum()) - chance) / (1 - chance) if chance < 1 else 1.0

    def swapped(self, tally: Tally) -> tuple[Values, str] | None:
        """Pairs each predicted label with a gold label, the commonest pairs first."""
        labels, truth, predicted = tally.gold.task.labels, tally.gold.truth, tally.predicted
        size, wrong = len(labels), (truth != predicted) & (predicted < len(labels))
        cells, counts = np.unique(predicted[wrong] * size + truth[wrong], return_counts=True)
        cells = np.concatenate([np.arange(size) * (size + 1), cells])
        counts = np.concatenate([tally.labels.whole.hits[0, :size], counts])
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
        return mapping[predicted], f"the labels {listed(moved)} swapped: check the order of id2label"

    def rare_labels(self, gold: Gold) -> dict[str, int]:
        """Spoils one item of each label in otherwise perfect predictions."""
        labels, firsts, counts = np.unique(gold.truth, return_index=True, return_counts=True)
        perfect, rare = self.score(self.tally(gold, gold.truth), gold.task.metric), {}
        for label, item, count in zip(labels.tolist(), firsts.tolist(), counts.tolist(), strict=True):
            if count < 1 / _POINT and count < counts.max():
                spoilt = gold.truth.copy()
                spoilt[item] = labels[counts.argmax()]
                if perfect - self.score(self.tally(gold, spoilt), gold.task.metric) >= _POINT:
                    rare[gold.task.labels[label]] = count
        return rare

    def breakdown(self, tallies: Sequence[Tally], reveal: bool) -> Breakdown:
        gold, first, names = tallies[0].gold, tallies[0].predicted, tallies[0].labels.names
        wrong = np.flatnonzero(first != gold.truth)
        examples = [
            Example(*self.example(gold, item), names[gold.truth[item]], names[first[item]])
            for item in wrong[:: max(1, len(wrong) // EXAMPLES)][: EXAMPLES * reveal].tolist()
        ]
        labels = label_scores([tally.labels for tally in tallies])
        return Breakdown(labels, confusion=_confusion(tallies, reveal), examples=examples)


def _confusion(tallies: Sequence[Tally], reveal: bool) -> Confusion:
    names = tallies[0].labels.names
    used = np.sum([t.labels.whole.gold[0] + t.labels.whole.predicted[0] for t in tallies], axis=0)
    shown = np.sort(np.argsort(-used, kind="stable")[: min(_CONFUSED_LABELS, np.count_nonzero(used))])
    size, place = len(shown) + 1, np.full(len(names), len(shown))
    place[shown] = np.arange(len(shown))
    rows = place[tallies[0].gold.truth] * size
    counts = np.mean([np.bincount(rows + place[t.predicted], minlength=size * size) for t in tallies], axis=0)
    cells = counts.reshape(size, size)[:-1, :-1].tolist()
    hidden = [[cell if reveal or cell >= SMALLEST_SHOWN else None for cell in row] for row in cells]
    return Confusion([names[code] for code in shown], hidden)

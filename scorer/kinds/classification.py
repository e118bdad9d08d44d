"""A label for each row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from scorer.align.base import Aligned
from scorer.align.items import Items
from scorer.align.rows import Rows
from scorer.base.arrays import LABEL, SCORE, Flags, Floats, Ints, Values
from scorer.base.problems import Log, listed
from scorer.base.toml_keys import SWITCH, key
from scorer.fields import gold_labels, scales
from scorer.fields.base import Field, Spelling
from scorer.fields.labels import LabelField
from scorer.fields.scores import PROBABILITY, RANKING, labels_named_by, soft_labels
from scorer.kinds.base import Gold, Pair, Task
from scorer.kinds.class_pair import ClassPair
from scorer.kinds.labelled import WithScores
from scorer.kinds.scored import ScoredPair, certain
from scorer.metrics import agreement, classes, hierarchy, ranking, scores
from scorer.metrics.base import Metric
from scorer.read.cells import Cells


class ScoredClassPair(ScoredPair, ClassPair):
    exclusive = True

    def gold_flags(self) -> Flags:
        return np.eye(len(self.names) - 1, dtype=bool)[self.gold.truth]

    @cached_property
    def ranked(self) -> ranking.Ranked:
        relevant = self.names.index(self.gold.task.kind.known().usual_positive or "")
        return self.ranked_by((self.gold.truth == relevant).astype(float), self.run[RANKING][:, relevant])

    def is_constant(self) -> bool:
        if self.has_scores:
            return not np.ptp(self.run[RANKING], axis=0).any()
        return super().is_constant()

    def is_perfect(self) -> bool:
        if self.has_scores and not np.array_equal(self.run[PROBABILITY], self.gold.answers[PROBABILITY]):
            return False
        return super().is_perfect()

    def swapped(self) -> tuple[Pair, str] | None:
        if not self.has_scores or self.scores.positive is None:
            return super().swapped()
        flipped = {name: self.run[name][:, ::-1] for name in (PROBABILITY, RANKING)}
        corrected = Values(flipped | {LABEL: np.array([1, 0, 2])[self.predicted]})
        return self.with_run(corrected), f"the scores of {listed(self.names[:2])} swapped"

    def baseline(self) -> Values:
        return self.with_usual_scores(super().baseline())


_METRICS: dict[str, Metric[ScoredClassPair]] = {
    **classes.catalogue(),
    "accuracy": classes.accuracy(),
    **agreement.METRICS,
    **hierarchy.METRICS,
    **scores.catalogue(exclusive=True),
    **ranking.catalogue(needs_scores=True),
}


@dataclass(frozen=True, kw_only=True)
class Classification(WithScores[ScoredClassPair]):
    name = "classification"
    alignment = Rows("value")
    exclusive = True

    abstain: bool = key(SWITCH, False)

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        labels = LabelField(self.labels, spelling, self.order, self.abstain)
        return {LABEL: labels, SCORE: self.score_field(spelling)}

    def metrics(self) -> Mapping[str, Metric[ScoredClassPair]]:
        return _METRICS

    def pair(self, gold: Gold, run: Values) -> ScoredClassPair:
        return ScoredClassPair(gold, run, self.labels, self.positive_label)

    def usual_metrics(self) -> Sequence[str]:
        names = ["macro_f1", "accuracy", "weighted_f1"]
        return names if self.positive is None else [*names, "binary_f1"]

    def decided(self, probabilities: Floats) -> Ints:
        if len(self.labels) != 2:
            likeliest: Ints = probabilities.argmax(axis=1)
            return likeliest
        positive = self._positive_code
        total = probabilities.sum(axis=1).round(12)  # the sum is not 1 if each class has its own sigmoid
        return np.where(probabilities[:, positive] >= self.threshold * total, positive, 1 - positive)

    @property
    def _positive_code(self) -> int:
        return self.labels.index(self.known().usual_positive or self.labels[1])

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        labels = self.labels or labels_named_by(cells.get(SCORE, ()))
        if not labels:
            task = replace(task, found_labels=gold_labels.counted(cells.get(LABEL, ())))
            labels = gold_labels.found_in(task.found_labels)
        labels = self.with_hierarchy(labels)
        kind = replace(self, labels=labels)
        task = task.having(labels=labels)
        soft = None
        if SCORE in cells:
            soft = soft_labels(kind.score_field(task.gold_spelling), cells[SCORE], items.lines, log)
        if soft is not None and LABEL not in cells:
            return task, Values({LABEL: replace(kind, threshold=0.5).decided(soft), **certain(soft)})
        field = LabelField(labels, task.gold_spelling, self.order)
        codes = gold_labels.coded(field, task.label_map, cells[LABEL], items.lines, log)
        if not task.needs_scores or (codes < 0).any():
            return task, Values({LABEL: codes})
        return task, Values({LABEL: codes, **certain(np.eye(len(labels))[codes] if soft is None else soft)})

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        if PROBABILITY in run.values:
            _check_sums(task, run, log)

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        """If the score is the confidence in the predicted label, first assign it to that label's class."""
        if run.layout.is_confidence:
            scores = run.values[SCORE]
            is_negative = run.submitted_rows & (run.values[LABEL] != self._positive_code)
            moved = np.where(is_negative[:, None], scores[:, ::-1], scores)
            run = replace(run, values=Values(run.values | {SCORE: moved}))
        return super().finish(task, items, run, log)

    def faults(self, task: Task) -> list[str]:
        faults = super().faults(task)
        if self.threshold != 0.5 and len(self.labels) > 2:
            faults.append("'threshold' applies only to two classes, or to label sets.")
        return faults

    def drafted(self, gold: Gold, for_suite: bool) -> Self:
        return replace(self, positive="1") if self.labels == ("0", "1") and not self.positive else self


def _check_sums(task: Task, run: Aligned, log: Log) -> None:
    """Refuse probabilities that add up to more than 1, if a loss would reward them."""
    probabilities = run.values[PROBABILITY]
    sums = probabilities.sum(axis=1)
    too_high = np.flatnonzero(sums > 1 + scales.sum_tolerance(probabilities.shape[1]))
    losses = [metric for metric in task.metrics.values() if metric.needs_scores and metric.lower_is_better]
    if losses and len(too_high):
        first = too_high[0]
        message = f"An item's probabilities sum to {sums[first]:g}, but {losses[0].title} needs a sum of 1."
        log.add("not-a-number", f"{message} Apply a softmax.", int(run.lines[first]), len(too_high))

"""A set of labels for each row. Each label is a separate yes or no, but `accuracy` compares whole sets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Self

import numpy as np

from scorer.align.items import Items
from scorer.align.rows import Rows
from scorer.base.arrays import LABEL, SCORE, Array, Flags, Floats, Ints, Values, tuples
from scorer.base.problems import Log, Refusal
from scorer.fields import gold_labels
from scorer.fields.base import Field, Spelling
from scorer.fields.label_sets import LabelSetField, are_flags, check_flags, flagged, parts_of
from scorer.fields.labels import NO_ANSWER, LabelField
from scorer.fields.scores import labels_named_by, soft_labels
from scorer.kinds.base import Gold, Task
from scorer.kinds.class_pair import POINT, RAREST_TRIED
from scorer.kinds.labelled import WithScores
from scorer.kinds.scored import ScoredPair, certain
from scorer.metrics import classes, hierarchy, scores
from scorer.metrics.base import Metric, by_name
from scorer.metrics.counts import Counts, Events
from scorer.metrics.overlap import OF_LABEL_SETS
from scorer.read.cells import Cells, Record
from scorer.read.layout import Joint


def _flags(sets: Array, labels: int) -> Flags:
    flags = np.zeros((len(sets), labels), bool)
    for row, codes in enumerate(sets):
        flags[row, list(codes)] = True
    return flags


class SetPair(ScoredPair):
    exclusive = False
    baseline_name = "always predicting the commonest set of labels"

    def __init__(self, gold: Gold, run: Values, labels: Sequence[str], positive: str | None) -> None:
        super().__init__(gold, run)
        self.names = (*labels, NO_ANSWER)
        self.positive = positive

    @cached_property
    def events(self) -> Events:
        """Each label that the run gives to an item."""
        sizes = np.fromiter(map(len, self.predicted), np.intp, len(self.predicted))
        codes = np.fromiter(chain.from_iterable(self.predicted), np.intp, int(sizes.sum()))
        return Events(np.repeat(self.unit_of, sizes), codes, len(self.names))

    @cached_property
    def _missed_and_spurious(self) -> tuple[Ints, Ints]:
        """The gold's events that the run lacks, and the run's that the gold lacks."""
        gold, run = (side.unit * len(self.names) + side.column for side in (self.perfect.events, self.events))
        in_run = np.isin(gold, run, assume_unique=True)
        return np.flatnonzero(~in_run), np.flatnonzero(~np.isin(run, gold, assume_unique=True))

    @cached_property
    def classes(self) -> Counts:
        missed, spurious = self._missed_and_spurious
        wrong_predictions = self.events.unit[spurious], self.events.column[spurious]
        return Counts.of(self.perfect.events, missed, wrong_predictions, self.names)

    def sides(self) -> tuple[Array, Array]:
        """Return the gold and the run with a column of 0 and 1 for each label."""
        return _flags(self.gold.truth, len(self.names)), _flags(self.predicted, len(self.names))

    def gold_flags(self) -> Flags:
        return _flags(self.gold.truth, len(self.names) - 1)

    @cached_property
    def set_sizes(self) -> tuple[Floats, Floats]:
        gold_units = self.perfect.events.unit
        gold, predicted, missed = (
            np.bincount(units, minlength=self.gold.units).astype(float)
            for units in (gold_units, self.events.unit, gold_units[self._missed_and_spurious[0]])
        )
        return gold - missed, gold + predicted

    def plain_sets(self) -> list[tuple[Set[int], Set[int]]]:
        return list(zip(map(set, self.gold.truth), map(set, self.predicted), strict=True))

    def outcomes(self, metric: Metric[Self]) -> Array:
        if metric.needs_scores or metric.family == "accuracy":
            return super().outcomes(metric)
        return self.classes.errors.by_unit(self.gold.units)[self.unit_of]

    def agreement(self) -> float:
        """Return Cohen's kappa over all yes-or-no decisions. Chance agreement is computed per label."""
        hits, predicted, gold, _ = (part[0] for part in self.classes.whole)
        chance = float(predicted @ gold) / len(self.gold)
        most = float(predicted.sum() + gold.sum()) / 2
        return (float(hits.sum()) - chance) / (most - chance) if most > chance else 1.0

    def baseline(self) -> Values:
        commonest, _ = Counter(self.gold.truth.tolist()).most_common(1)[0]
        return self.with_usual_scores(Values({LABEL: tuples([commonest] * len(self.gold))}))

    def rare_labels(self) -> dict[str, int]:
        """For each rare label, score predictions that are perfect except that one item lacks the label."""
        truth = self.gold.truth
        counts = Counter(chain.from_iterable(truth))
        rarest_first = reversed(counts.most_common()[1:])  # without the commonest label
        rarest = [code for code, count in rarest_first if count < 1 / POINT]
        metric = self.gold.task.metric
        best_score = self.perfect.score(metric)
        rare = {}
        for code in rarest[:RAREST_TRIED]:
            item = next(row for row, codes in enumerate(truth) if code in codes)
            predicted = truth.copy()
            predicted[item] = tuple(other for other in truth[item] if other != code)
            score = self.with_run(Values(self.gold.answers | {LABEL: predicted})).score(metric)
            if abs(best_score - score) >= POINT:
                rare[self.names[code]] = counts[code]
        return rare


_METRICS: dict[str, Metric[SetPair]] = {
    **classes.catalogue(counts_no_answer=True),
    **scores.catalogue(exclusive=False),
    **by_name(*OF_LABEL_SETS),
    **hierarchy.METRICS,
}


class Multilabel(WithScores[SetPair]):
    name = "multilabel"
    alignment = Rows("list")
    blanks_are_values = True
    exclusive = False

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        return {LABEL: LabelSetField(self.labels, spelling, self.order), SCORE: self.score_field(spelling)}

    def metrics(self) -> Mapping[str, Metric[SetPair]]:
        return _METRICS

    def pair(self, gold: Gold, run: Values) -> SetPair:
        return SetPair(gold, run, self.labels, self.positive_label)

    def usual_metrics(self) -> Sequence[str]:
        return "macro_f1", "micro_f1", "weighted_f1", "samples_f1", "jaccard", "accuracy"

    def decided(self, probabilities: Floats) -> Array:
        return tuples([tuple(np.flatnonzero(row).tolist()) for row in probabilities >= self.threshold])

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        kind = replace(self, labels=self.labels or labels_named_by(cells.get(SCORE, ())))
        if SCORE in cells:
            soft = soft_labels(kind.score_field(task.gold_spelling), cells[SCORE], items.lines, log)
            if LABEL not in cells:
                return task.having(labels=kind.labels), Values({LABEL: kind.decided(soft), **certain(soft)})
        task, sets = kind._gold_sets(task, items, cells[LABEL], log)
        if not task.needs_scores:
            return task, Values({LABEL: sets})
        shares = soft if SCORE in cells else _flags(sets, len(task.kind.known().labels)).astype(float)
        return task, Values({LABEL: sets, **certain(shares)})

    def _gold_sets(self, task: Task, items: Items, cells: Cells, log: Log) -> tuple[Task, Array]:
        check_flags(cells, items.lines)
        if None in cells:
            message = "This item's value is null. Write [] for no labels."
            line = int(items.lines[cells.index(None)])
            log.add("missing-value", message, line, cells.count(None), remedies=[{"unlabelled": [""]}])
        kind, rows = self._labels_by_item(cells, task.gold_layout.joined_by)
        flat = list(chain.from_iterable(rows))
        if not kind.labels:
            task = replace(task, found_labels=gold_labels.counted(flat))
        labels = kind.labels or gold_labels.found_in(task.found_labels)
        if not labels:
            cause = " The gold's lists hold records or nested lists." if flat else ""
            raise Refusal(
                "missing-value", f"No item has a label.{cause}", None, [{"labels": "any"}, {"kind": "spans"}]
            )
        labels = kind.with_hierarchy(labels)
        sizes = list(map(len, rows))
        field = LabelField(labels, task.gold_spelling, kind.order)
        codes = gold_labels.coded(field, task.label_map, flat, np.repeat(items.lines, sizes), log).tolist()
        sets = [tuple(sorted(set(codes[start:end]))) for start, end in pairwise([0, *accumulate(sizes)])]
        return task.having(labels=labels, numbered=kind.numbered), tuples(sets)

    def _labels_by_item(self, cells: Cells, joined_by: Joint) -> tuple[Self, list[Cells]]:
        """Return the kind and each item's labels. A gold of 0/1 vectors also sets the kind's label order."""
        kind = self
        if isinstance(cells[0], Record) and not self.labels:
            kind = replace(self, labels=tuple(cells[0]), numbered=True)
        parts = {cell: parts_of(cell, self.labels.__contains__, joined_by) for cell in dict.fromkeys(cells)}
        if are_flags(parts.values()):
            width = len(parts[cells[0]])
            kind = replace(self, labels=self.labels or tuple(map(str, range(width))), numbered=True)
            if len(kind.labels) != width:
                message = f"The gold has {width} zeros and ones per item, but {len(kind.labels)} labels."
                raise Refusal("broken-gold", message)
            parts = {cell: flagged(row, kind.labels) for cell, row in parts.items()}
        return kind, [parts[cell] for cell in cells]

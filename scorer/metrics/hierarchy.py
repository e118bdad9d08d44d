"""Micro precision, recall and F, after each gold and predicted label's ancestors have been added."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Protocol

import numpy as np

from scorer.base.arrays import Flags, Floats, Ints
from scorer.base.problems import quoted
from scorer.metrics.averages import MEASURES, Averaged
from scorer.metrics.base import Known, Metric, by_name
from scorer.metrics.counts import Counts, Events, Totals

Parents = Mapping[str, Sequence[str]]


def cycle_in(parents: Parents) -> list[str]:
    """Return the labels of a cycle, each child before its parent, or an empty list if there is no cycle."""
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def lineages(parents: Parents, names: Sequence[str]) -> list[set[int]]:
    """Return each label's code together with those of its ancestors."""
    code_of = {name: code for code, name in enumerate(names)}
    lineage = [{code} for code in range(len(names))]
    for name in TopologicalSorter(parents).static_order():
        for parent in parents.get(name, ()):
            lineage[code_of[name]] |= lineage[code_of[parent]]
    return lineage


def counts_of(sides: Sequence[tuple[set[int], set[int]]], unit_of: Ints, names: Sequence[str]) -> Counts:
    """Return the counts of each item's gold and predicted set."""
    units = unit_of.tolist()
    rows = list(zip(units, sides, strict=True))
    gold_events = [(unit, code, code not in run) for unit, (gold, run) in rows for code in gold]
    spurious = [(unit, code) for unit, (gold, run) in rows for code in run - gold]
    unit, code, is_missed = np.array(gold_events, np.intp).reshape(-1, 3).T
    wrong_unit, wrong_code = np.array(spurious, np.intp).reshape(-1, 2).T
    return Counts.of(Events(unit, code, len(names)), is_missed > 0, (wrong_unit, wrong_code), names)


class InAHierarchy(Protocol):
    @property
    def sets_with_ancestors(self) -> list[tuple[set[int], set[int]]]: ...

    @property
    def pooled_with_ancestors(self) -> Counts: ...


class Hierarchical(Averaged[InAHierarchy]):
    def counts(self, pair: InAHierarchy) -> Counts:
        return pair.pooled_with_ancestors

    def usual_classes(self, pair: InAHierarchy, totals: Totals) -> Flags:
        return np.ones(totals.gold.shape, bool)

    def outcomes(self, pair: InAHierarchy) -> Floats:
        by_item: Floats = np.array(
            [len(gold - run) + np.sqrt(2) * len(run - gold) for gold, run in pair.sets_with_ancestors]
        )
        return by_item

    def reference(self, pair: InAHierarchy) -> float:
        return self.of_sets(pair.sets_with_ancestors)

    def faults(self, known: Known) -> list[str]:
        return [] if known.parents else [f"{quoted(self.family)} needs the key 'parents'."]


METRICS: dict[str, Metric[InAHierarchy]] = by_name(
    *(
        Hierarchical(
            family=f"hierarchical_{measure}",
            words=f"hierarchical {measure.replace('f1', 'F1')}",
            average="micro",
            measure=measure,
            takes=("beta",) if measure == "f1" else (),
        )
        for measure in MEASURES
    )
)

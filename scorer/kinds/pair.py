"""The gold and one aligned run, which is what a metric weighs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from math import nan
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np

from scorer.base.arrays import LABEL, ROW, Array, Flags, Floats, Ints, Values
from scorer.base.problems import CodeFault
from scorer.kinds.breakdown import Breakdown, Example
from scorer.kinds.mistakes import ErrorGroup, Mistake
from scorer.kinds.task import Gold
from scorer.metrics.base import Metric
from scorer.metrics.ranking import Ranked
from scorer.read.cells import is_number

if TYPE_CHECKING:
    import pandas as pd


class Pair:
    """A kind's subclass adds the counts that its metrics weigh. All that explains a score has a default."""

    baseline_name: ClassVar[str] = ""

    def __init__(self, gold: Gold, run: Values) -> None:
        self.gold = gold
        self.run = run
        self._scores: dict[str, float] = {}  # by metric

    @property
    def predicted(self) -> Array:
        return self.run[LABEL]

    @property
    def averages_over_seen(self) -> bool:
        """Whether a macro mean also has the classes that only the run predicts."""
        return self.gold.task.average_over == "seen"

    @property
    def perfect(self) -> Self:
        """The gold as its own run. What is cached on it is worked out once for all runs."""
        return cast(Self, self.gold.perfect)

    def with_run(self, run: Values) -> Self:
        return cast(Self, self.gold.paired(run))

    def on_slice(self, name: str) -> Pair:
        """Return the pair of one slice, which costs as much as its items, and not as the test set."""
        return self.on_rows(self.gold.by_slice[name], self.gold.slices[name])

    def on_rows(self, part: Gold, rows: Ints) -> Pair:
        """Return the pair of a part of the gold, which has these of its items."""
        return part.paired(self.run.take(rows))

    # Scoring

    def score(self, metric: Metric[Self]) -> float:
        """Return the metric's value, or NaN where it does not exist."""
        if metric.name not in self._scores:
            with np.errstate(all="ignore"):
                self._scores[metric.name] = float(metric.compute(self, self.gold.once_each)[0])
        return self._scores[metric.name]

    @cached_property
    def official_or_nan(self) -> float:
        """The official score of a pair that nobody handed in, on which a suite's own metric may fail."""
        try:
            return self.score(self.gold.task.metric)
        except CodeFault:
            return nan

    @property
    def unit_of(self) -> Ints:
        return self.gold.unit_of

    @cached_property
    def plain(self) -> list[Any]:
        """The run's labels in plain Python, for each row or sentence."""
        return self.gold.plain(self.gold, self.predicted)

    @property
    def elements(self) -> tuple[list[Any], list[Any], Ints]:
        """The gold's and the run's plain labels, and each one's unit, for a suite's own metric."""
        units = self.gold.unit_of if self.gold.starts is None else np.arange(self.gold.units)
        return self.perfect.plain, self.plain, units

    @cached_property
    def frame(self) -> pd.DataFrame:
        """All of the run's columns. One that has only numbers in text is numeric, as pandas would read it."""
        import pandas as pd

        frame = pd.DataFrame(self.run[ROW].tolist())
        for name in frame.columns:
            if all(isinstance(cell, str) and is_number(cell) for cell in frame[name]):
                frame[name] = pd.to_numeric(frame[name], errors="coerce")
        return frame

    @property
    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame, Ints]:
        return self.perfect.frame, self.frame, self.unit_of

    @cached_property
    def slices(self) -> list[tuple[Pair, Ints, Ints]]:
        """Each slice's pair, the place of each of its units in the test set, and their sizes."""
        slices = []
        for name, rows in self.gold.slices.items():
            part = self.on_slice(name)
            units = np.empty(part.gold.units, np.intp)
            units[part.unit_of] = self.unit_of[rows]
            slices.append((part, units, part.gold.lengths))
        return slices

    def ranked_by(self, gain: Floats, score: Floats) -> Ranked:
        """Return the items for a metric of ranks. A gold with no queries is one query."""
        gold = self.gold
        query = np.unique(np.zeros(len(gold)) if gold.queries is None else gold.queries, return_inverse=True)[
            1
        ]
        clusters = self.unit_of if gold.clusters is None else gold.clusters
        are_drawn_whole = len(set(zip(query.tolist(), clusters.tolist(), strict=True))) == query.max() + 1
        return Ranked(query, gain, score, self.unit_of, are_drawn_whole)

    def outcomes(self, metric: Metric[Self]) -> Array:
        """Return a number for each item, which is the same for runs that fare alike on it."""
        return self.wrong()

    # Noticing slips

    def wrong(self) -> Flags:
        """Return which items the run has wrong."""
        wrong: Flags = self.predicted != self.gold.truth
        return wrong

    def is_perfect(self) -> bool:
        return not self.wrong().any()

    def is_constant(self) -> bool:
        return bool((self.predicted == self.predicted[:1]).all())

    def agreement(self) -> float:
        """Return how far the run agrees with the gold, where 0 is what chance gives and 1 is perfect."""
        return 1 - float(self.wrong().mean())

    def likeness(self) -> float:
        """Return the agreement by which the alarm holds two readings of a run against each other."""
        return self.agreement()

    def evidence(self) -> int:
        """Return how many observations that likeness rests on."""
        return len(self.gold)

    def swapped(self) -> tuple[Pair, str] | None:
        """Return the run with its labels put right, and how, if they seem to be swapped."""
        return None

    def baseline(self) -> Values | None:
        """Return the best constant prediction, if the kind has one."""
        return None

    @cached_property
    def baseline_score(self) -> float:
        baseline = self.baseline()
        return nan if baseline is None else self.with_run(baseline).official_or_nan

    def rare_labels(self) -> dict[str, int]:
        """Return the gold's labels of which one wrong item moves the score by a point, with their counts."""
        return {}

    # Explaining

    def shown(self, item: int) -> str | float:
        """Return the run's answer for an item, for a person to read."""
        return self.gold.fields[LABEL].shown(self.predicted[item])

    def mistake(self, item: int) -> Mistake:
        return Mistake(item, "wrong answer", str(self.perfect.shown(item)), str(self.shown(item)), "")

    def mistakes(self) -> Iterable[Mistake]:
        return map(self.mistake, np.flatnonzero(self.wrong()).tolist())

    def example(self, mistake: Mistake) -> Example:
        name, text = self.gold.task.kind.alignment.place(self.gold, mistake.item)
        return Example(name, text, mistake.gold, mistake.predicted, mistake.label, mistake.kind)

    def error_groups(self) -> Iterable[ErrorGroup]:
        """Return the errors by what they are counted against."""
        items_of = defaultdict(list)
        for mistake in self.mistakes():
            items_of[mistake.label].append(mistake.item)
        return [self.group_of(label, np.array(items), len(self.gold)) for label, items in items_of.items()]

    def group_of(self, label: str, items: Ints, support: int) -> ErrorGroup:
        return ErrorGroup(
            label,
            support,
            len(items),
            partial(self.put_right, items),
            lambda: map(self.mistake, items.tolist()),
        )

    def put_right(self, items: Ints) -> Pair:
        """Return the pair as it would be with the gold's answers for these items."""
        return self.with_run(self.run.patched(items, self.perfect.run))

    @classmethod
    def breakdown(cls, pairs: Sequence[Self], reveal: bool) -> Breakdown:
        """Return where these runs' score comes from. With `reveal`, it may give away single items' gold."""
        return Breakdown()

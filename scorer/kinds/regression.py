"""A number for each row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, floor
from typing import Self

import numpy as np

from scorer.align.base import Aligned
from scorer.align.items import Items
from scorer.align.rows import Rows
from scorer.base import toml_keys
from scorer.base.arrays import LABEL, Array, Values
from scorer.base.problems import Log
from scorer.base.toml_keys import Rule, key
from scorer.fields.base import Field, Spelling, within_line
from scorer.fields.numbers import NumberField
from scorer.kinds.base import Gold, Kind, Pair, Task
from scorer.metrics import ranking
from scorer.metrics.base import Metric
from scorer.metrics.numbers import CORRELATIONS, METRICS, Series
from scorer.read.cells import Cells, is_placeholder, text_of

_RANGE = Rule(
    "[lowest, highest]", lambda v: toml_keys.list_of(toml_keys.is_number)(v) and len(v) == 2 and v[0] < v[1]
)


class NumberPair(Pair):
    baseline_name = "always predicting the mean"

    @cached_property
    def y(self) -> Series:
        by_unit = np.empty(len(self.gold))
        by_unit[self.unit_of] = self.predicted
        return Series(by_unit)

    @property
    def x(self) -> Series:
        return self.perfect.y

    @cached_property
    def ranked(self) -> ranking.Ranked:
        return self.ranked_by(self.gold.truth.clip(min=0), self.predicted)

    def outcomes(self, metric: Metric[Self]) -> Array:
        errors: Array = self.predicted - self.gold.truth
        return errors

    def agreement(self) -> float:
        return float(np.nan_to_num(self.score(METRICS["pearson"])))

    def swapped(self) -> tuple[Pair, str] | None:
        if self.agreement() > -0.3:
            return None
        mirrored = self.gold.truth.mean() - (self.predicted - self.predicted.mean())
        return self.with_run(Values({LABEL: mirrored})), "the scale reversed: check which end is high"

    def baseline(self) -> Values:
        return Values({LABEL: np.full(len(self.gold), self.gold.truth.mean())})


_METRICS: dict[str, Metric[NumberPair]] = {**METRICS, **ranking.catalogue(needs_scores=False)}


@dataclass(frozen=True, kw_only=True)
class Regression(Kind[NumberPair]):
    name = "regression"
    alignment = Rows("value")

    range: tuple[float, float] | None = key(_RANGE, None, scoring=False)

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        return {LABEL: NumberField(spelling.label_map, self.range)}

    def metrics(self) -> Mapping[str, Metric[NumberPair]]:
        return _METRICS

    def pair(self, gold: Gold, run: Values) -> NumberPair:
        return NumberPair(gold, run)

    def usual_metrics(self) -> Sequence[str]:
        return "r2", "pearson", "spearman", "mse", "rmse", "mae"

    def quick_metrics(self) -> Sequence[str]:
        return "pearson", "rmse", "spearman", "mae", "r2"

    def default_metric(self) -> str:
        return "pearson"

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        if unlabelled := [row for row, cell in enumerate(cells[LABEL]) if is_placeholder(cell)]:
            mark = text_of(cells[LABEL][unlabelled[0]]).strip()
            line = int(items.lines[unlabelled[0]])
            message = "This item has no score."
            log.add("missing-value", message, line, len(unlabelled), remedies=[{"unlabelled": [mark]}])
            return task, Values({LABEL: np.zeros(len(items))})
        return super().gold_values(task, items, cells, log)

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        values = run.values[LABEL]
        if task.metric.family in CORRELATIONS and values.min() == values.max():
            message = f"Every value is {values[0]:g}, and {task.metric.title} does not exist for a constant."
            log.add("undefined-metric", f"{message} The model may have collapsed.", int(run.lines.min()))
        low, high = self.range or (-np.inf, np.inf)
        outside = np.flatnonzero((values < low) | (values > high))
        if len(outside):
            first = outside[run.lines[outside].argmin()]
            message = f"Found {values[first]:g}{within_line(run.lines, first)}, "
            message += f"outside the range {low:g} to {high:g}. Scored as it is."
            log.add("out-of-range", message, int(run.lines[first]), len(outside))

    def drafted(self, gold: Gold, for_suite: bool) -> Self:
        """For a suite, set `range` to the gold's minimum and maximum, rounded outwards to whole numbers."""
        low = floor(gold.truth.min())
        high = ceil(gold.truth.max())
        return replace(self, range=(low, high)) if for_suite and low < high else self

"""The regression kind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor
from typing import Self

import numpy as np

from scorer import declared
from scorer.align.items import Items
from scorer.align.labels import Spelling
from scorer.align.values import Aligned, Coder, within_line
from scorer.arrays import Floats, Values
from scorer.declared import Rule, key
from scorer.guess.clues import is_mark
from scorer.kinds.breakdown import SMALLEST_SHOWN, Band, Breakdown
from scorer.kinds.regression.coder import NumberCoder
from scorer.kinds.regression.metrics import CORRELATIONS, METRICS, NumberTally
from scorer.kinds.rows import Rows
from scorer.kinds.task import Gold, Task
from scorer.metrics.base import Metric
from scorer.problems import Log
from scorer.readings import Question, setting

_BANDS, _POINTS = 10, 600
_NO_SCORE = (-1, -9, -99, -100, -999, -9999)
_RANGE = Rule(
    "[lowest, highest]", lambda v: declared.list_of(declared.is_number)(v) and len(v) == 2 and v[0] < v[1]
)


@dataclass(frozen=True, kw_only=True)
class Regression(Rows[NumberTally]):
    name = "regression"
    baseline_name = "always predicting the mean"

    range: tuple[float, float] | None = key(_RANGE, None, scoring=False)

    def catalogue(self) -> Mapping[str, Metric[NumberTally]]:
        return METRICS

    def usual_metrics(self) -> Sequence[Metric[NumberTally]]:
        return [METRICS[name] for name in ("r2", "pearson", "spearman", "mse", "mae")]

    def default_metric(self) -> Metric[NumberTally]:
        return METRICS["pearson"]

    def gold_values(self, task: Task, items: Items, cells: Sequence[str], log: Log) -> tuple[Task, Values]:
        marks = [row for row, cell in enumerate(cells) if is_mark(cell)]
        if marks:
            mark = cells[marks[0]].strip()
            message = (
                """This item has no score. """
                f"""If such items are not scored, say --set 'unlabelled=["{mark}"]'."""
            )
            log.add("missing-value", message, int(items.lines[marks[0]]), len(marks))
            return task, np.zeros(len(cells))
        values = NumberCoder({}).code(cells, items.lines, log)
        distinct = sorted(set(values.tolist()))
        stands_apart = (
            len(distinct) > 3 and distinct[0] in _NO_SCORE and distinct[1] >= 0 and distinct[-1] > 1
        )
        if stands_apart and not (self.range and self.range[0] <= distinct[0]):
            remedy = setting(f"""'unlabelled=["{distinct[0]:g}"]'""", "'range=[LOWEST, HIGHEST]'")
            Question(f"the gold's {distinct[0]:g}", remedy).doubt(
                "a score", "a mark for items with none", log
            )
        return task, values

    def coder(self, task: Task, spelling: Spelling) -> Coder:
        return NumberCoder(spelling.label_map)

    def tally(self, gold: Gold, predicted: Values) -> NumberTally:
        return NumberTally(gold, predicted)

    def elements(self, items: Items, values: Values) -> list[float]:
        return list(values.tolist())

    def shown(self, gold: Gold, item: int, value: float) -> float:
        return float(value)

    def drafted(self, gold: Gold, for_suite: bool) -> Self:
        """A suite gets the whole numbers around its gold as its range."""
        low, high = floor(gold.truth.min()), ceil(gold.truth.max())
        return replace(self, range=(low, high)) if for_suite and low < high else self

    def values_help(self) -> str:
        scale = f" The scale is {self.range[0]:g} to {self.range[1]:g}." if self.range else ""
        return f"Predictions are numbers.{scale}"

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        values, metric = run.values, task.metric
        if metric.family in CORRELATIONS and values.min() == values.max():
            message = f"Every value is {values[0]:g}, and {metric.title} does not exist for a constant."
            log.add("undefined-metric", f"{message} The model may have collapsed.", int(run.lines.min()))
        low, high = self.range or (-np.inf, np.inf)
        outside = np.flatnonzero((values < low) | (values > high))
        if len(outside):
            first = outside[run.lines[outside].argmin()]
            message = f"Found {values[first]:g}{within_line(run.lines, first)}, "
            message += f"outside the range {low:g} to {high:g}. Scored as it is."
            log.add("out-of-range", message, int(run.lines[first]), len(outside))

    def baseline(self, gold: Gold) -> Values:
        return np.full(len(gold), gold.truth.mean())

    def breakdown(self, tallies: Sequence[NumberTally], reveal: bool) -> Breakdown:
        gold, runs = tallies[0].gold, np.array([tally.predicted for tally in tallies])
        truth, first = gold.truth, runs[0]
        distinct, band_of = np.unique(truth, return_inverse=True)
        if len(distinct) > _BANDS:
            band_of = np.searchsorted(np.linspace(distinct[0], distinct[-1], _BANDS + 1)[1:-1], truth)
        members = [band_of == band for band in np.flatnonzero(np.bincount(band_of) >= SMALLEST_SHOWN)]
        bands = [
            Band(
                int(rows.sum()),
                float(truth[rows].mean()),
                float(runs[:, rows].mean()),
                float(runs[:, rows].std()),
            )
            for rows in members
        ]
        if not reveal:
            return Breakdown(bands=bands)
        some = slice(None, None, -(-len(truth) // _POINTS))
        points = list(zip(truth[some].tolist(), first[some].tolist(), strict=True))
        return Breakdown(bands=bands, points=points)

    def placeholders(self, chance: Floats) -> list[str]:
        low, high = self.range or (0, 1)
        return [f"{low + (high - low) * (0.05 + 0.9 * number):.10g}" for number in chance.round(3).tolist()]

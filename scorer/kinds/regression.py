"""A number for each row."""

from collections.abc import Sequence

import numpy as np

from scorer.align.numbers import NumberCoder
from scorer.align.values import Aligned, Coder, within_line
from scorer.kinds.breakdown import EXAMPLES, SMALLEST_SHOWN, Band, Breakdown, Example
from scorer.kinds.tabular import Tabular, text_of
from scorer.metrics import regression
from scorer.problems import Log
from scorer.task import Floats, Gold, Ints, Task, Values

_BANDS, _POINTS = 10, 600


class Regression(Tabular):
    metrics = regression.METRICS
    default_metric = "pearson"
    settings = frozenset(["range", "inputs"])
    baseline_name = "always predicting the mean"

    def gold_values(self, task: Task, cells: list[str], lines: Ints, log: Log) -> tuple[Task, Values]:
        return task, NumberCoder().code(cells, lines, log)

    def coder(self, task: Task, label_list: Sequence[str], lenient: bool) -> Coder:
        return NumberCoder()

    def lint(self, gold: Gold, run: Aligned, log: Log) -> None:
        values, metric = run.values, self.metrics[gold.task.metric]
        if metric.needs_spread and values.min() == values.max():
            message = f"Every value is {values[0]:g}, and {metric.title} does not exist for a constant."
            log.add("undefined-metric", f"{message} The model may have collapsed.", int(run.lines.min()))
        low, high = gold.task.range or (-np.inf, np.inf)
        outside = np.flatnonzero((values < low) | (values > high))
        if len(outside):
            first = outside[run.lines[outside].argmin()]
            message = f"Found {values[first]:g}{within_line(run.lines, first)}, "
            message += f"outside the range {low:g} to {high:g}. Scored as it is."
            log.add("out-of-range", message, int(run.lines[first]), len(outside))

    def tally(self, gold: Gold, predicted: Values) -> regression.Tally:
        return regression.Tally(gold, predicted)

    def reference_scores(self, gold: Gold, predicted: Values) -> dict[str, float]:
        from scorer.metrics import reference

        return reference.regression(gold, predicted)

    def baseline(self, gold: Gold) -> Values:
        return np.full(len(gold), gold.truth.mean())

    def agreement(self, tally: regression.Tally) -> float:
        return float(np.nan_to_num(self.score(tally, "pearson")))

    def swapped(self, tally: regression.Tally) -> tuple[Values, str] | None:
        if self.agreement(tally) > -0.3:
            return None
        truth, predicted = tally.gold.truth, tally.predicted
        return truth.mean() - (predicted - predicted.mean()), "the scale reversed: check which end is high"

    def breakdown(self, tallies: Sequence[regression.Tally], reveal: bool) -> Breakdown:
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
        examples = [
            Example(gold.keys[row], text_of(gold, row), f"{truth[row]:g}", f"{first[row]:g}")
            for row in np.argsort(-np.abs(first - truth), kind="stable")[:EXAMPLES].tolist()
        ]
        points = list(zip(truth[some].tolist(), first[some].tolist(), strict=True))
        return Breakdown(bands=bands, points=points, examples=examples)

    def placeholders(self, task: Task, chance: Floats) -> list[str]:
        low, high = task.range or (0, 1)
        return [f"{low + (high - low) * (0.05 + 0.9 * number):.10g}" for number in chance.round(3).tolist()]

"""Matthews' correlation and Cohen's kappa, for runs with one class per item.

"No answer" is a class of its own. As in scikit-learn, MCC is 0 if the gold or the run is constant. Kappa is
undefined if chance agreement is perfect.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from scorer.base.arrays import Floats, Ints
from scorer.base.toml_keys import key, one_of
from scorer.metrics.base import CORRELATION, Formula, Metric, by_name
from scorer.metrics.classes import Classed
from scorer.metrics.counts import ratio
from scorer.metrics.weights import Weights
from scorer.read.cells import number_of

_MAX_GRADES = 1000


class OneClass(Classed, Protocol):
    @property
    def unit_of(self) -> Ints: ...


def mcc(pair: OneClass, weights: Weights) -> Floats:
    hits, predicted, gold, _ = pair.classes.totals(weights)
    items = gold.sum(axis=1)
    spreads = [items * items - (side * side).sum(axis=1) for side in (gold, predicted)]
    return ratio(hits.sum(axis=1) * items - (gold * predicted).sum(axis=1), np.sqrt(spreads[0] * spreads[1]))


def _mcc_by_sklearn(pair: OneClass) -> float:
    from sklearn.metrics import matthews_corrcoef

    with warnings.catch_warnings(action="ignore"):  # scikit-learn warns if there is only one label
        return float(matthews_corrcoef(*pair.sides()))


def _positions(labels: Sequence[str]) -> Floats:
    """Return each label's position on the scale: its value if the labels are sorted numbers, or its index."""
    values = np.array([number_of(label) for label in labels])
    steps = np.diff(values)
    are_sorted_numbers = len(steps) > 0 and ((steps > 0).all() or (steps < 0).all())
    return values if are_sorted_numbers else np.arange(len(labels), dtype=float)


@dataclass(frozen=True, kw_only=True)
class Kappa(Metric[OneClass]):
    """1 − observed disagreement / chance disagreement. With weights, "no answer" has the largest cost."""

    weights: str | None = key(one_of("linear", "quadratic"), None)

    def _costs(self, labels: Sequence[str]) -> Floats:
        """Return the cost matrix, with a row for each gold class and a column for each predicted class."""
        positions = _positions(labels)
        distances = np.full((len(labels) + 1, len(labels) + 1), max(np.ptp(positions), 1), float)
        distances[:-1, :-1] = np.abs(positions[:, None] - positions)
        return np.square(distances) if self.weights == "quadratic" else distances

    def compute(self, pair: OneClass, weights: Weights) -> Floats:
        hits, predicted, gold, _ = pair.classes.totals(weights)
        items = gold.sum(axis=1)
        if self.weights is None:
            observed = items - hits.sum(axis=1)
            chance = items * items - (gold * predicted).sum(axis=1)
        else:
            costs = self._costs(pair.classes.names[:-1])
            (observed,) = weights.sums(np.bincount(pair.unit_of, costs[pair.sides()], weights.units))
            chance = (gold @ costs * predicted).sum(axis=1)
        kappa: Floats = 1 - observed * items / np.where(chance > 0, chance, np.nan)
        return kappa

    def reference(self, pair: OneClass) -> float | None:
        from sklearn.metrics import cohen_kappa_score

        gold, predicted = pair.sides()
        positions = _positions(pair.classes.names[:-1])
        if self.weights:  # scikit-learn needs every grade of the scale, in whole steps
            if len(positions) in predicted or (positions % 1).any() or np.ptp(positions) > _MAX_GRADES:
                return None
            grades = (positions - positions.min()).astype(int)
            gold, predicted = grades[gold], grades[predicted]
        with warnings.catch_warnings(action="ignore"):  # scikit-learn warns if kappa is undefined
            every_class = range(max(gold.max(), predicted.max()) + 2)
            return float(cohen_kappa_score(gold, predicted, labels=every_class, weights=self.weights))

    @property
    def needs_order(self) -> bool:
        return self.weights is not None


METRICS: dict[str, Metric[OneClass]] = by_name(
    Formula(
        family="mcc",
        words="MCC",
        bounds=CORRELATION,
        lower_is_better=False,
        whole_numbers=True,
        formula=mcc,
        second=_mcc_by_sklearn,
    ),
    Kappa(family="kappa", words="kappa", bounds=CORRELATION, lower_is_better=False, takes=("weights",)),
)

"""The data of the plots: predictions against the gold, precision against recall, and reliability."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

import numpy as np

from scorer.base.arrays import Floats, Ints
from scorer.explain.breakdown import SMALLEST_SHOWN, Band, Breakdown
from scorer.kinds.base import Pair
from scorer.kinds.scored import ScoredPair
from scorer.metrics.scores import bin_of, forecasts, precisions

_BANDS = 10
_POINTS = 600
_RECALLS = np.arange(1, 21) / 20  # the recalls at which a curve is sampled


def bands_of(values: Floats) -> dict[str, Ints]:
    """Return the items of each distinct value, or of each tenth of the range if there are more values."""
    distinct, band_of = np.unique(values, return_inverse=True)
    if len(distinct) <= _BANDS:
        names = [f"{value:g}" for value in distinct]
    else:
        edges = np.linspace(distinct[0], distinct[-1], _BANDS + 1)
        band_of = np.searchsorted(edges[1:-1], values)
        names = [f"{low:.4g} to {high:.4g}" for low, high in pairwise(edges)]
    name_of_item = np.array(names)[band_of]
    bands = {name: np.flatnonzero(name_of_item == name) for name in names}
    return {name: rows for name, rows in bands.items() if len(rows)}


def against_the_gold(pairs: Sequence[Pair], reveal: bool) -> Breakdown:
    """Return the mean prediction for items of similar gold, and with `reveal` a sample of single items."""
    truth = pairs[0].gold.truth
    runs = np.array([pair.predicted for pair in pairs])
    bands = [
        Band(len(rows), float(truth[rows].mean()), float(runs[:, rows].mean()), float(runs[:, rows].std()))
        for rows in bands_of(truth).values()
        if len(rows) >= SMALLEST_SHOWN
    ]
    step = ceil(len(truth) / _POINTS)
    points = list(zip(truth[::step].tolist(), runs[0, ::step].tolist(), strict=True))
    return Breakdown(bands=bands, points=points if reveal else [])


def precision_recall(pairs: Sequence[ScoredPair], reveal: bool) -> dict[str, list[tuple[float, float]]]:
    """Return each label's curve against the other labels, as a mean over the runs."""
    scores = pairs[0].scores
    labels = pairs[0].gold.task.kind.known().labels
    curves = {}
    for code in scores.labels:
        if scores.truth[:, code].sum() >= (1 if reveal else SMALLEST_SHOWN):
            mean = np.mean([_precisions(pair, code) for pair in pairs], axis=0)
            curves[labels[code]] = list(zip(_RECALLS.tolist(), mean.tolist(), strict=True))
    return curves


def _precisions(pair: ScoredPair, label: int) -> Floats:
    """Return the precision at the first score that reaches each recall."""
    scores = pair.scores
    _, (precision,) = next(
        precisions(scores.truth[:, label], scores.ranking[:, label], pair.gold.unit_weights)
    )
    at_the_recalls: Floats = precision[np.ceil(_RECALLS * len(precision) - 1e-9).astype(int) - 1]
    return at_the_recalls


def reliability(pairs: Sequence[ScoredPair], reveal: bool) -> list[Band]:
    """Return the bins of a reliability diagram. A bin's `gold` is the observed frequency."""
    parts = [forecast for pair in pairs for forecast in forecasts(pair.scores)]
    probabilities = np.concatenate([part[0] for part in parts])
    outcomes = np.concatenate([part[1] for part in parts])
    bins = bin_of(probabilities)
    bands = []
    for number in np.unique(bins):
        in_bin = probabilities[bins == number]
        items = round(len(in_bin) / len(pairs))
        if reveal or items >= SMALLEST_SHOWN:
            bands.append(
                Band(items, float(outcomes[bins == number].mean()), float(in_bin.mean()), float(in_bin.std()))
            )
    return bands

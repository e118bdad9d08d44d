"""The points that a run loses, for metrics that are a sum over labels or items.

The points add up to the distance from a perfect score. Other metrics have no such breakdown.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import isfinite
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from scorer.base.arrays import Floats
from scorer.explain import of_parses, plotted
from scorer.explain.breakdown import ENTITY_TYPE
from scorer.explain.of_labels import FormMistakes
from scorer.explain.of_values import AnswerMistakes
from scorer.kinds.base import Pair
from scorer.kinds.class_pair import ClassPair
from scorer.kinds.open_labels import OpenTokenPair
from scorer.kinds.open_sets import OpenSetPair
from scorer.kinds.parsing.pair import ParsePair
from scorer.kinds.regression import NumberPair
from scorer.kinds.scored import ScoredPair
from scorer.metrics.answers import OfAnswers
from scorer.metrics.averages import Averaged, fraction
from scorer.metrics.base import Metric
from scorer.metrics.classes import FOfMeans, accuracy
from scorer.metrics.combined import Combined, PerSlice
from scorer.metrics.counts import ratio
from scorer.metrics.hierarchy import Hierarchical
from scorer.metrics.overlap import Overlap
from scorer.metrics.parsing import OfParses
from scorer.metrics.scores import Area, Brier, CrossEntropy, OfScores


class Points(NamedTuple):
    noun: str  # what its keys are, such as "label"
    lost: Mapping[str, float]
    sizes: Mapping[str, int]  # how many of the gold's items each key stands for
    measure: str = ""  # what `values` are, such as "recall"
    values: Mapping[str, float] = {}  # each label's own score, if the metric is made of those


def of_runs(pairs: Sequence[Pair]) -> Points | None:
    """Return the points that these runs lose under the official metric, as a mean over the runs."""
    return _mean([_of_run(pair, pair.gold.task.metric) for pair in pairs])


def _mean(parts: Sequence[Points | None], weights: Sequence[float] | None = None) -> Points | None:
    """Return the weighted mean, or None if a part has no points or the parts have different sorts of key."""
    known = [part for part in parts if part]
    if len(known) < len(parts) or len({part.noun for part in known}) > 1:
        return None
    weights = weights or [1] * len(known)
    lost = defaultdict[str, float](float)
    for part, weight in zip(known, weights, strict=True):
        for key, points in part.lost.items():
            lost[key] += points * weight / sum(weights)
    sizes = {key: max(part.sizes.get(key, 0) for part in known) for key in lost}
    return Points(known[0].noun, lost, sizes, known[0].measure, _mean_values(known, lost))


def _mean_values(parts: Sequence[Points], keys: Iterable[str]) -> dict[str, float]:
    """Return each key's mean score, over the parts that have a score for it."""
    means = {}
    for key in keys:
        if values := [part.values[key] for part in parts if key in part.values]:
            means[key] = fmean(values)
    return means


def _of_run(pair: Any, metric: Metric[Any]) -> Points | None:
    if isinstance(metric, Combined):
        return _of_a_mean(pair, metric)
    if isinstance(pair, OpenTokenPair) and metric.family == "accuracy":
        mistakes = FormMistakes(pair)
        return _by_kind_of_error(mistakes.losses, lambda item: mistakes.of_item(item).kind)
    if average := _as_label_average(pair, metric):
        return _of_an_average(pair, average)
    if isinstance(metric, OfScores):
        return _of_scores(pair, metric)
    if isinstance(metric, OfParses):
        return _of_a_parse(pair, metric)
    return _of_items(pair, metric)


def _as_label_average(pair: Pair, metric: Metric[Any]) -> Averaged[Any] | None:
    """Return the metric as an average over a fixed set of labels, if it can be written as one."""
    if isinstance(metric, Averaged):
        return None if isinstance(pair, OpenSetPair) or isinstance(metric, Hierarchical) else metric
    if isinstance(pair, ClassPair) and metric.family == "accuracy":
        return accuracy()
    return None


def _is_a_sum_over_labels(metric: Averaged[Any]) -> bool:
    if isinstance(metric, FOfMeans):
        return False
    return metric.average in ("macro", "weighted") or (
        metric.average == "micro" and metric.measure == "recall"
    )


def _of_a_mean(pair: Pair, metric: Combined) -> Points | None:
    if isinstance(metric, PerSlice) and pair.slices:
        parts = [_of_run(part, metric.parts[0]) for part, _, _ in pair.slices]
        mean = _mean(parts, [len(part.gold) if metric.weigh else 1 for part, _, _ in pair.slices])
    else:
        mean = _mean([_of_run(pair, part) for part in metric.parts])
    return mean and mean._replace(measure="", values={})


def _of_an_average(pair: Pair, metric: Averaged[Any]) -> Points | None:
    """Return each label's weight in the average, times one minus its score."""
    counts = metric.counts(pair)
    if counts is None or not _is_a_sum_over_labels(metric):
        return None
    totals = counts.whole
    (is_counted,) = metric.counted(pair, counts.names, totals)
    (supports,) = totals.gold
    (scores,) = ratio(*fraction(totals, metric.measure, metric.beta))
    weights = is_counted * (1.0 if metric.average == "macro" else supports)
    if not weights.any():
        return None
    lost = weights * (1 - scores) / weights.sum()
    shown = {counts.names[code]: code for code in np.flatnonzero(weights).tolist()}
    return Points(
        ENTITY_TYPE if metric.of_entities else "label",
        {label: float(lost[code]) for label, code in shown.items()},
        {label: int(supports[code]) for label, code in shown.items()},
        f"F{metric.beta}" if metric.measure == "f1" else metric.measure,
        {label: float(scores[code]) for label, code in shown.items()},
    )


def _of_scores(pair: ScoredPair, metric: OfScores) -> Points | None:
    scores = pair.scores
    labels = pair.gold.task.kind.known().labels
    sizes = dict(zip(labels, scores.truth.sum(axis=0).tolist(), strict=True))
    if isinstance(metric, Area) and scores.positive is None:
        areas = zip(labels, metric.of_labels(pair, pair.gold.unit_weights)[:, 0].tolist(), strict=True)
        values = {label: area for label, area in areas if isfinite(area)}
        lost = {label: (1 - area) / len(values) for label, area in values.items()}
        return Points("label", lost, sizes, metric.words, values)
    if isinstance(metric, CrossEntropy | Brier) and scores.exclusive and not metric.needs_soft_labels:
        by_label = metric.losses(scores) @ scores.truth / len(scores.truth)
        return Points("label", dict(zip(labels, by_label.tolist(), strict=True)), sizes)
    return None


def _of_a_parse(pair: ParsePair, metric: OfParses) -> Points | None:
    """Return the points if both sides have equally many words, since the F1 is then an accuracy."""
    tally = pair.tally(metric)
    if metric is not pair.word_metric or tally is None or tally.gold.sum() != tally.system.sum():
        return None
    scores = of_parses.label_scores(pair)
    words = float(tally.gold.sum())
    points = Points(
        of_parses.NOUNS[of_parses.aspect_of(metric)],
        {label: (1 - score.recall) * score.support / words for label, score in scores.items()},
        {label: score.support for label, score in scores.items()},
        "recall",
        {label: score.recall for label, score in scores.items()},
    )
    return points if scores else None


def _of_items(pair: Any, metric: Metric[Any]) -> Points | None:
    """Return the points of a metric that is a mean over the items."""
    if isinstance(metric, OfAnswers):
        return _by_kind_of_error(1 - pair.credits(metric)[pair.unit_of], AnswerMistakes(pair).kind_of)
    if isinstance(metric, Overlap):
        shared = pair.set_sizes[0]
        losses = 1 - metric.of_each_unit(pair)
        return _by_kind_of_error(losses, lambda unit: "partly right" if shared[unit] else "wrong answer")
    if isinstance(pair, NumberPair) and metric.family in ("mae", "mse"):
        errors = np.abs(pair.predicted - pair.gold.truth) ** (2 if metric.family == "mse" else 1)
        bands = plotted.bands_of(pair.gold.truth)
        lost = {name: float(errors[rows].sum()) / len(errors) for name, rows in bands.items()}
        return Points("gold value", lost, {name: len(rows) for name, rows in bands.items()})
    return None


def _by_kind_of_error(losses: Floats, kind_of: Callable[[int], str]) -> Points:
    lost = defaultdict[str, float](float)
    for item in np.flatnonzero(losses).tolist():
        lost[kind_of(item)] += float(losses[item]) / len(losses)
    return Points("kind of error", lost, dict.fromkeys(lost, len(losses)))

"""Metrics for runs that have a score for each class.

With two classes they evaluate the positive class. With more, or with label sets, ROC AUC and average
precision are macro means of each label against the rest.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf, isfinite, log, nan
from statistics import fmean
from typing import Literal, Protocol

import numpy as np

from scorer.base.arrays import Array, Flags, Floats, Ints
from scorer.base.problems import quoted
from scorer.base.toml_keys import Rule, is_number, key
from scorer.metrics.base import SHARE, Known, Metric, by_name
from scorer.metrics.counts import ratio
from scorer.metrics.weights import Weights

BINS = 15
_CACHED_CELLS = 100_000
_CLIP = Rule("a small number above 0", lambda value: is_number(value) and 0 < value < 0.5)


@dataclass(frozen=True, eq=False)
class Scores:
    """Each array has a row for each unit and a column for each label."""

    truth: Flags
    soft_truth: Floats
    probability: Floats
    ranking: Floats
    exclusive: bool  # an item has exactly one label
    positive: int | None  # the positive label's column, if there are exactly two exclusive labels

    @property
    def labels(self) -> list[int]:
        """The columns that are evaluated, each as one label against the rest."""
        return list(range(self.truth.shape[1])) if self.positive is None else [self.positive]


class Scored(Protocol):
    @property
    def scores(self) -> Scores: ...

    @property
    def average_over(self) -> str: ...


class _Side:
    """The positive or the negative items, from the highest score down."""

    def __init__(self, items: Flags, ranking: Floats, weights: Weights) -> None:
        units = np.flatnonzero(items)[np.argsort(-ranking[items])]
        self.falling = -ranking[units]
        self._clusters = weights.clusters_of(units)

    def weights(self, block: Array) -> Array:
        return block.take(self._clusters, axis=1)

    def running(self, block: Array) -> Floats:
        """Return the cumulative weight of the first 0, 1, 2, … items."""
        running = np.zeros((len(block), len(self.falling) + 1))
        np.cumsum(self.weights(block), axis=1, out=running[:, 1:])
        return running

    def above(self, others: _Side, side: Literal["left", "right"]) -> Ints:
        """Return how many of these items score above each of the others. With "right", ties count too."""
        return np.searchsorted(self.falling, others.falling, side)


def _blocks(weights: Weights) -> list[Array]:
    """Return a few weightings at a time, so that the intermediate arrays stay in the processor's cache."""
    rows = max(1, _CACHED_CELLS // weights.units)
    return [weights.drawn[start : start + rows] for start in range(0, len(weights), rows)]


def roc_auc(truth: Flags, ranking: Floats, weights: Weights) -> Floats:
    """Return the chance that a positive item has a higher score than a negative one. A tie counts half."""
    positives = _Side(truth, ranking, weights)
    negatives = _Side(~truth, ranking, weights)
    higher = negatives.above(positives, "left")
    not_lower = negatives.above(positives, "right")
    has_ties = (higher != not_lower).any()
    areas = []
    for block in _blocks(weights):
        drawn = positives.weights(block)
        running = negatives.running(block)
        outranked_by = running.take(higher, axis=1)
        if has_ties:
            outranked_by = (outranked_by + running.take(not_lower, axis=1)) / 2
        pairs = drawn.sum(axis=1, dtype=float) * running[:, -1]
        areas.append(1 - np.einsum("ij,ij->i", drawn, outranked_by) / np.where(pairs > 0, pairs, nan))
    return np.concatenate(areas)


def precisions(truth: Flags, ranking: Floats, weights: Weights) -> Iterator[tuple[Array, Floats]]:
    """Yield each positive item's weight and the precision at its score, for a few weightings at a time."""
    positives = _Side(truth, ranking, weights)
    negatives = _Side(~truth, ranking, weights)
    positives_down_to = positives.above(positives, "right")
    negatives_down_to = negatives.above(positives, "right")
    for block in _blocks(weights):
        hits = positives.running(block).take(positives_down_to, axis=1)
        false_positives = negatives.running(block).take(negatives_down_to, axis=1)
        yield positives.weights(block), ratio(hits, hits + false_positives)


def average_precision(truth: Flags, ranking: Floats, weights: Weights) -> Floats:
    """Return the mean of the precisions at the scores of the positive items, with no interpolation."""
    means = []
    for drawn, precision in precisions(truth, ranking, weights):
        positives = drawn.sum(axis=1, dtype=float)
        means.append((precision * drawn).sum(axis=1) / np.where(positives > 0, positives, nan))
    return np.concatenate(means)


@dataclass(frozen=True, kw_only=True)
class OfScores(Metric[Scored]):
    bounds: tuple[float, float] = SHARE
    lower_is_better: bool = True
    needs_scores: bool = True
    is_smooth: bool = True


@dataclass(frozen=True, kw_only=True)
class Area(OfScores):
    """ROC AUC or average precision. A label for which it is undefined is left out of the mean."""

    lower_is_better: bool = False
    is_smooth: bool = False
    needs_only_an_order: bool = True
    needs_positive: bool = False

    def _absent_counts_as_0(self, pair: Scored) -> bool:
        return self.family == "average_precision" and pair.average_over != "gold"

    def observations(self, pair: Scored) -> float | None:
        """Return the number of positive or of negative items, whichever is smaller, averaged over labels."""
        positives = pair.scores.truth[:, pair.scores.labels].sum(axis=0)
        return float(np.minimum(positives, len(pair.scores.truth) - positives).mean())

    def of_labels(self, pair: Scored, weights: Weights) -> Floats:
        """Return a row of areas for each label. A label that is left out of the mean has NaN."""
        scores = pair.scores
        area = roc_auc if self.family == "roc_auc" else average_precision
        areas = np.array([area(scores.truth[:, c], scores.ranking[:, c], weights) for c in scores.labels])
        return np.nan_to_num(areas) if self._absent_counts_as_0(pair) else areas

    def compute(self, pair: Scored, weights: Weights) -> Floats:
        areas = self.of_labels(pair, weights)
        labels = np.isfinite(areas).sum(axis=0)
        mean: Floats = np.nansum(areas, axis=0) / np.where(labels > 0, labels, nan)
        return mean

    def reference(self, pair: Scored) -> float:
        from sklearn import metrics

        scores = pair.scores
        area = getattr(metrics, f"{self.family}_score")
        with warnings.catch_warnings(action="ignore"):  # scikit-learn warns of a label that the gold lacks
            areas = [
                area(scores.truth[:, c], scores.ranking[:, c])
                for c in scores.labels
                if scores.truth[:, c].any() or self._absent_counts_as_0(pair)
            ]
        return fmean(list(filter(isfinite, areas)) or [nan])

    def faults(self, known: Known) -> list[str]:
        lacks_positive = self.needs_positive and len(known.labels) == 2 and known.usual_positive is None
        return [f"{quoted(self.family)} needs the key 'positive'."] if lacks_positive else []


@dataclass(frozen=True, kw_only=True)
class CrossEntropy(OfScores):
    """The mean of −Σ gold × ln(probability). For label sets, the mean binary cross-entropy of the labels."""

    bounds: tuple[float, float] = (0.0, inf)
    takes: tuple[str, ...] = ("clip",)

    clip: float = key(_CLIP, float(np.finfo(float).eps))

    def _sides(self, scores: Scores) -> tuple[Floats, Floats]:
        """Return the gold and predicted probabilities. In label sets, a label's absence has a column too."""
        gold = scores.soft_truth if self.needs_soft_labels else scores.truth.astype(float)
        if scores.exclusive:
            return gold, scores.probability
        run = scores.probability
        return np.hstack([gold, 1 - gold]) / gold.shape[1], np.hstack([run, 1 - run])

    def losses(self, scores: Scores) -> Floats:
        """Return each unit's loss."""
        gold, run = self._sides(scores)
        losses: Floats = -(gold * np.log(run.clip(self.clip, 1 - self.clip))).sum(axis=1)
        return losses

    def compute(self, pair: Scored, weights: Weights) -> Floats:
        return weights.means(self.losses(pair.scores))[0]

    def reference(self, pair: Scored) -> float:
        from sklearn.metrics import log_loss

        scores = pair.scores
        if scores.exclusive and not self.needs_soft_labels:
            clipped = scores.probability.clip(self.clip, 1 - self.clip)
            with warnings.catch_warnings(action="ignore"):  # scikit-learn warns of rounded probabilities
                return float(log_loss(scores.truth.argmax(axis=1), clipped, labels=range(clipped.shape[1])))
        gold, run = self._sides(scores)
        terms = zip(gold.ravel().tolist(), run.ravel().tolist(), strict=True)
        return -sum(share * log(min(max(p, self.clip), 1 - self.clip)) for share, p in terms) / len(gold)


class Brier(OfScores):
    """The probabilities' squared error, summed over three or more classes but averaged in label sets."""

    @staticmethod
    def losses(scores: Scores) -> Floats:
        """Return each unit's loss."""
        errors = np.square(scores.probability - scores.truth)[:, scores.labels]
        losses: Floats = errors.sum(axis=1) if scores.exclusive else errors.mean(axis=1)
        return losses

    def compute(self, pair: Scored, weights: Weights) -> Floats:
        return weights.means(self.losses(pair.scores))[0]

    def reference(self, pair: Scored) -> float:
        from sklearn.metrics import brier_score_loss

        scores = pair.scores
        each = [
            brier_score_loss(scores.truth[:, c], scores.probability[:, c], pos_label=True)
            for c in scores.labels
        ]
        return float(sum(each) if scores.exclusive else fmean(each))


def forecasts(scores: Scores) -> list[tuple[Floats, Flags]]:
    """Return probabilities and whether they came true: of each item's likeliest class, or of each label."""
    if not scores.exclusive:
        return [(scores.probability[:, c], scores.truth[:, c]) for c in scores.labels]
    likeliest = np.arange(len(scores.truth)), scores.probability.argmax(axis=1)
    return [(scores.probability[likeliest], scores.truth[likeliest])]


def bin_of(probabilities: Floats) -> Ints:
    """Return each probability's bin. A bin includes its upper edge, and the first bin also includes 0."""
    return np.searchsorted(np.arange(1, BINS) / BINS, probabilities)


class Calibration(OfScores):
    """The expected calibration error: how far each bin's probabilities are from how often they come true."""

    def compute(self, pair: Scored, weights: Weights) -> Floats:
        errors = []
        for probabilities, came_true in forecasts(pair.scores):
            gaps = np.eye(BINS)[bin_of(probabilities)] * (probabilities - came_true)[:, None]
            errors.append(np.abs(weights.means(*gaps.T)).sum(axis=0))
        mean: Floats = np.mean(errors, axis=0)
        return mean

    def reference(self, pair: Scored) -> float:
        def error(probabilities: Floats, came_true: Flags) -> float:
            edges = [-1, *(n / BINS for n in range(1, BINS + 1))]
            total = 0.0
            for low, high in pairwise(edges):
                in_bin = (low < probabilities) & (probabilities <= high)
                if in_bin.any():
                    total += in_bin.mean() * abs(probabilities[in_bin].mean() - came_true[in_bin].mean())
            return float(total)

        return fmean(error(*forecast) for forecast in forecasts(pair.scores))


def catalogue(exclusive: bool) -> dict[str, Metric[Scored]]:
    return by_name(
        Area(family="roc_auc", words="ROC AUC"),
        Area(family="average_precision", words="average precision", needs_positive=exclusive),
        CrossEntropy(family="log_loss", words="log loss"),
        CrossEntropy(family="cross_entropy", words="cross-entropy", needs_soft_labels=True),
        Brier(family="brier", words="Brier score", bounds=(0.0, 2.0 if exclusive else 1.0)),
        Calibration(family="ece", words="calibration error"),
    )

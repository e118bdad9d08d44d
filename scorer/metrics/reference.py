"""The same metrics from scikit-learn, seqeval and SciPy, for `--verify`. Slow to import."""

import warnings
from itertools import pairwise
from math import nan

import numpy as np
from scipy import stats
from seqeval import metrics as seqeval
from seqeval.scheme import IOB2
from sklearn import metrics as sklearn

from scorer.metrics.classification import NO_ANSWER
from scorer.metrics.entities import is_bio
from scorer.task import Gold, Values


def _f1(gold: Gold, predicted: Values, average: str, labels: list[int] | None = None) -> float:
    labels = labels or sorted(set(gold.truth.tolist()))
    return float(sklearn.f1_score(gold.truth, predicted, labels=labels, average=average, zero_division=0))


def classification(gold: Gold, predicted: Values) -> dict[str, float]:
    scores = {
        "macro_f1": _f1(gold, predicted, "macro"),
        "weighted_f1": _f1(gold, predicted, "weighted"),
        "accuracy": float(sklearn.accuracy_score(gold.truth, predicted)),
    }
    if gold.task.positive is not None:
        scores["binary_f1"] = _f1(gold, predicted, "macro", [gold.task.labels.index(gold.task.positive)])
    return scores


def tagging(gold: Gold, predicted: Values) -> dict[str, float]:
    names, edges = [*gold.task.labels, f"I-{NO_ANSWER}", f"B-{NO_ANSWER}"], [0, *np.cumsum(gold.lengths)]

    def sentence(codes: list[int]) -> list[str]:
        """B- opens each stretch with no answer."""
        pairs = pairwise([-1, *codes])
        return [names[code + (before != code == len(gold.task.labels))] for before, code in pairs]

    sides = [[sentence(tags[a:b].tolist()) for a, b in pairwise(edges)] for tags in (gold.truth, predicted)]
    scores = {}
    for average in ("macro", "micro"):
        scores[f"{average}_f1"] = _f1(gold, predicted, average)
        for prefix, mode in (("", {}), ("strict_", {"mode": "strict", "scheme": IOB2})):
            value = nan
            if is_bio(gold.task.labels):
                with warnings.catch_warnings(action="ignore"):  # seqeval averages no types to NaN; we say 0
                    value = np.nan_to_num(seqeval.f1_score(*sides, average=average, zero_division=0, **mode))
            scores[f"{prefix}entity_{average}_f1"] = float(value)
    return scores


def regression(gold: Gold, predicted: Values) -> dict[str, float]:
    x, y = gold.truth, predicted
    varies = x.min() < x.max()
    both_vary = varies and y.min() < y.max()
    with warnings.catch_warnings(action="ignore"):  # of nearly constant input
        return {
            "r2": float(sklearn.r2_score(x, y)) if varies else nan,
            "pearson": float(stats.pearsonr(x, y).statistic) if both_vary else nan,
            "spearman": float(stats.spearmanr(x, y).statistic) if both_vary else nan,
            "mse": float(sklearn.mean_squared_error(x, y)),
            "mae": float(sklearn.mean_absolute_error(x, y)),
        }

"""Every metric equals scikit-learn, seqeval or SciPy, on the test set and on any resample of it."""

import warnings
from math import isnan, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from seqeval import metrics as seqeval
from seqeval.scheme import IOB2
from sklearn import metrics as sklearn

from scorer.base.arrays import Values, starts_of
from scorer.explain.tables import entity_errors
from scorer.kinds import KINDS
from scorer.kinds.base import Gold, Task
from scorer.kinds.tagging import schemes
from scorer.metrics import counts
from scorer.metrics.weights import Weights

TAGS = ("O", "B-per", "I-per", "B-loc", "I-loc", "B-deriv-per", "I-deriv-per")
LABELS = ("a", "b", "c", "d")


def units(items):
    """Each with the number of times that a resample draws it."""
    return st.lists(st.tuples(items, st.integers(0, 3)), min_size=1, max_size=12).filter(
        lambda drawn: any(times for _, times in drawn)
    )


def ours(name, truth, predicted, weights, labels=(), starts=None):
    keys = {"classification": {"labels": labels, "positive": "b"}, "tagging": {"labels": labels}}
    kind = KINDS[name](**keys.get(name, {}))

    def values(codes):
        return (
            kind.tags.values(np.array(codes), schemes.IOB2, [])
            if name == "tagging"
            else Values(label=np.array(codes))
        )

    task, lines = (
        Task(name="t", kind=kind, metric=kind.metrics()[kind.default_metric()]),
        np.arange(len(truth)),
    )
    gold = Gold(task=task, keys=[f"{n:03}" for n in lines], values=values(truth), lines=lines, starts=starts)
    pair = kind.pair(gold, values(predicted))
    rows = np.array([np.ones(len(weights)), weights], np.float32)
    with np.errstate(all="ignore"):
        alone = {metric.name: metric.compute(pair, Weights(rows[1:]))[0] for metric in task.metrics.values()}
        among_others = {
            metric.name: metric.compute(pair, Weights(rows))[1] for metric in task.metrics.values()
        }
    # Many weightings are summed by a matrix, and one is not.
    assert alone == pytest.approx(among_others, rel=1e-9, nan_ok=True)
    return among_others, pair


def f1(truth, predicted, average, labels=None):
    return sklearn.f1_score(
        truth, predicted, labels=labels or sorted(set(truth)), average=average, zero_division=0
    )


@given(units(st.tuples(st.integers(0, 2), st.integers(0, 4))))
def test_classification(drawn):
    """Label 3 is never gold, and 4 is no answer."""
    truth, predicted = zip(*(pair for pair, times in drawn for _ in range(times)), strict=True)
    found, _ = ours(
        "classification", *zip(*(pair for pair, _ in drawn), strict=True), [n for _, n in drawn], LABELS
    )
    assert found == pytest.approx(
        {
            "macro_f1": f1(truth, predicted, "macro"),
            "weighted_f1": f1(truth, predicted, "weighted"),
            "accuracy": sklearn.accuracy_score(truth, predicted),
            "binary_f1": f1(truth, predicted, "macro", [1]),
        },
        abs=1e-12,
    )


SENTENCES = units(
    st.lists(st.tuples(st.sampled_from(TAGS[:5]), st.sampled_from(TAGS)), min_size=1, max_size=7)
)


def tagged(drawn):
    sides = ([TAGS.index(pair[side]) for sentence, _ in drawn for pair in sentence] for side in (0, 1))
    return ours("tagging", *sides, [n for _, n in drawn], TAGS, starts_of([len(s) for s, _ in drawn]))


@given(SENTENCES)
def test_tagging_with_broken_sequences(drawn):
    sides = [[[pair[side] for pair in s] for s, times in drawn for _ in range(times)] for side in (0, 1)]
    tokens = [[tag for sentence in side for tag in sentence] for side in sides]
    expected = {"accuracy": sklearn.accuracy_score(*tokens)}
    with warnings.catch_warnings(action="ignore"):
        for average in ("macro", "micro"):
            expected[f"{average}_f1"] = f1(*tokens, average)
            for name, mode in (("entity", {}), ("strict_entity", {"mode": "strict", "scheme": IOB2})):
                value = seqeval.f1_score(*sides, average=average, zero_division=0, **mode)
                expected[f"{name}_{average}_f1"] = 0 if isnan(value) else value  # no entity on either side
    assert tagged(drawn)[0] == pytest.approx(expected, abs=1e-12)


VALUES = st.integers(-8, 8).map(lambda n: n / 4)


@given(
    units(st.tuples(VALUES, VALUES)),
    st.sampled_from([0, 1e6, -1e9]),
    st.sampled_from([0, 1e9]),
    st.booleans(),
)
def test_regression_with_ties_constants_and_offsets(drawn, offset, own_offset, constant):
    rows = [(x + offset, (0 if constant else y) + offset + own_offset) for (x, y), _ in drawn]
    x, y = np.repeat(np.array(rows), [times for _, times in drawn], axis=0).T
    both_vary = len(set(x)) > 1 and len(set(y)) > 1
    expected = {
        "r2": sklearn.r2_score(x - offset, y - offset) if len(set(x)) > 1 else nan,
        "pearson": stats.pearsonr(x - x[0], y - y[0]).statistic if both_vary else nan,
        "spearman": stats.spearmanr(x, y).statistic if both_vary else nan,
        "mse": sklearn.mean_squared_error(x, y),
        "rmse": sklearn.root_mean_squared_error(x, y),
        "mae": sklearn.mean_absolute_error(x, y),
    }
    found, _ = ours("regression", *zip(*rows, strict=True), [times for _, times in drawn])
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-9, nan_ok=True)


def test_a_large_task_is_summed_without_a_matrix(monkeypatch):
    monkeypatch.setattr(counts, "_DENSE_CELLS", 0)
    found, _ = ours("classification", [0, 0, 1, 1], [0, 1, 1, 1], [1, 2, 0, 1], LABELS)
    assert found["accuracy"] == 0.5
    assert found["macro_f1"] == pytest.approx(0.5)  # both labels have F1 2/4


def test_entity_errors_by_kind():
    gold = "B-per I-per O B-loc O B-loc I-loc O B-per O O"
    predicted = "B-per I-per O B-per O B-loc O O O O B-loc"
    _, pair = tagged([(list(zip(gold.split(), predicted.split(), strict=True)), 1)])
    assert entity_errors([pair]) == {
        "correct": 1,
        "wrong type": 1,
        "wrong boundary": 1,
        "missed": 1,
        "spurious": 1,
    }

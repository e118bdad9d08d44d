"""Scores beside labels. The references are scikit-learn and sums by hand."""

import json
from math import log

import numpy as np
import pandas as pd
import pytest
from helpers import as_json, cli, labelled, problem, scored, suite, table, write
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import metrics

import scorer
from scorer.base.arrays import Values
from scorer.fields import scales
from scorer.kinds import KINDS
from scorer.kinds.base import Gold, Task
from scorer.kinds.scored import certain
from scorer.metrics.weights import Weights

NAMES = ["cat", "dog", "eel"]
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.integers(3, size=40)
LOGITS = 1.5 * np.eye(3)[TRUTH] + RANDOM.normal(size=(40, 3))
CHANCES = np.exp(LOGITS) / np.exp(LOGITS).sum(axis=1, keepdims=True)


def by_sklearn(name, truth, chances):
    """`truth` has class numbers, or a column for each label."""
    if truth.ndim == 2 and name in ("log_loss", "brier"):
        return np.mean(
            [
                by_sklearn(name, own, np.stack([1 - p, p], 1))
                for own, p in zip(truth.T, chances.T, strict=True)
            ]
        )
    given = chances[:, 1] if truth.ndim == 1 and chances.shape[1] == 2 else chances
    return {
        "roc_auc": lambda: metrics.roc_auc_score(truth, given, multi_class="ovr"),
        "average_precision": lambda: metrics.average_precision_score(truth, given),
        "log_loss": lambda: metrics.log_loss(truth, given),
        "brier": lambda: (
            metrics.brier_score_loss(truth, given)
            if given.ndim == 1
            else sum(metrics.brier_score_loss(truth == label, own) for label, own in enumerate(given.T))
        ),
    }[name]()


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([2, 3]), st.booleans())
def test_the_metrics_are_scikit_learns_on_any_resample_with_ties(seed, labels, exclusive):
    random, items = np.random.default_rng(seed), 30
    flags = (
        np.eye(labels)[random.integers(labels, size=items)]
        if exclusive
        else random.integers(2, size=(items, labels))
    )
    chances = random.multinomial(4, np.ones(labels) / labels, items) / 4
    weights = random.multinomial(items, np.ones(items) / items)
    drawn = np.repeat(np.arange(items), weights)
    assume(np.ptp(flags[drawn], axis=0).all())
    kind = KINDS["classification" if exclusive else "multilabel"](labels=("0", "1", "2")[:labels])
    answers = Values(label=kind.decided(flags), **certain(flags.astype(float)))
    task = Task(name="t", kind=kind, metric=kind.metrics()["roc_auc"])
    gold = Gold(task=task, keys=[""] * items, lines=np.arange(items), values=answers)
    probability, ranking = scales.probabilities(chances, scales.PROBABILITY, exclusive)
    pair = gold.paired(Values(label=kind.decided(chances), probability=probability, ranking=ranking))
    truth = flags.argmax(axis=1) if exclusive else flags
    for name in ("roc_auc", "average_precision", "log_loss", "brier"):
        wanted = by_sklearn(name, truth[drawn], chances[drawn])
        assert kind.metrics()[name].compute(pair, Weights(weights[None].astype(float))) == pytest.approx(
            [wanted]
        ), name


def records(make):
    return "".join(
        json.dumps({"id": n} | make(dict(zip(NAMES, row, strict=True)))) + "\n"
        for n, row in enumerate(CHANCES.tolist())
    )


FORMS = {
    "headed.csv": pd.DataFrame(CHANCES[:, ::-1], columns=NAMES[::-1]).to_csv(index=False),
    "prefixed.csv": pd.DataFrame(CHANCES, columns=[f"p_{name}" for name in NAMES]).to_csv(index_label="id"),
    "logits.csv": pd.DataFrame(LOGITS, columns=NAMES)
    .assign(prediction=np.take(NAMES, LOGITS.argmax(1)))
    .to_csv(),
    "records.jsonl": records(lambda row: {"scores": row}),
    "pipeline.jsonl": records(
        lambda row: {
            "prediction": [
                {"label": k, "score": v} for k, v in sorted(row.items(), key=lambda pair: -pair[1])
            ]
        }
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_of_scores(tmp_path, name):
    gold = labelled(tmp_path, np.take(NAMES, TRUTH), metric="log_loss", report=["roc_auc", "brier", "ece"])
    task = scored(tmp_path, {name: FORMS[name]}, gold, verify=True).tasks["t"]
    assert (task.status, task.score) == ("official", pytest.approx(metrics.log_loss(TRUTH, CHANCES)))
    assert task.metrics["accuracy"] == metrics.accuracy_score(TRUTH, LOGITS.argmax(1))


def test_one_logit_for_two_classes_in_files_in_memory_and_in_the_loop(tmp_path):
    truth, logits = (TRUTH == 0).astype(int), LOGITS[:, 0] - 0.7
    wanted = {
        "roc_auc": metrics.roc_auc_score(truth, logits),
        "accuracy": metrics.accuracy_score(truth, logits > 0),
    }
    gold = labelled(tmp_path, truth, metric="roc_auc")
    for result in (
        scored(tmp_path, {"p.txt": table(logits[:, None], "")}, gold),
        scorer.score(logits, gold=gold),
    ):
        assert result.tasks["t"].status == "official"
        assert {name: result.tasks["t"].metrics[name] for name in wanted} == pytest.approx(wanted)
    assert scorer.trainer_metrics(["no", "yes"], list(wanted))((logits[:, None], truth)) == pytest.approx(
        wanted
    )


def test_the_other_labels_probability_is_provisional():
    result = scorer.score(1 - CHANCES[:, 0], gold=(TRUTH == 0).astype(int), metric="roc_auc")
    assert "swapped" in problem(result, "uncertain-reading").message


def test_a_metric_that_needs_scores_says_so(tmp_path):
    result = scorer.score([0, 1, 1], gold=labelled(tmp_path, [0, 1, 0], metric="roc_auc"))
    assert "ROC AUC needs scores" in problem(result, "missing-value").message


@pytest.mark.parametrize(("threshold", "accuracy"), [(0.5, 0.5), (0.3, 1)])
def test_threshold(tmp_path, threshold, accuracy):
    gold = labelled(tmp_path, [0, 1, 1, 1], threshold=threshold)
    assert scorer.score([0.1, 0.3, 0.4, 0.9], gold=gold).tasks["t"].score == accuracy


def test_calibration_by_hand(tmp_path):
    """The likeliest class has 0.9 twice and is right once, and has 0.7 twice and is right twice."""
    result = scorer.score(
        [0.9, 0.1, 0.7, 0.3], gold=labelled(tmp_path, [1, 1, 1, 0], metric="ece"), verify=True
    )
    assert result.tasks["t"].score == pytest.approx((0.4 + 0.3) / 2)


def test_soft_labels_by_hand(tmp_path):
    lines = '{"id": "a", "votes": {"no": 0.25, "yes": 0.75}}\n{"id": "b", "votes": {"no": 1, "yes": 0}}\n'
    metric = {"name": "cross_entropy", "clip": 0.01}
    gold = suite(
        tmp_path,
        {"g.jsonl": lines},
        t={"kind": "classification", "gold": "g.jsonl", "metric": metric, "gold_layout": {"score": "votes"}},
    )
    task = scored(tmp_path, {"p.csv": "id,yes,no\na,0.6,0.4\nb,1.0,0.0\n"}, gold, verify=True).tasks["t"]
    assert task.score == pytest.approx(-(0.25 * log(0.4) + 0.75 * log(0.6) + log(0.01)) / 2)
    assert task.metrics["accuracy"] == 0.5


def test_the_report_draws_both_curves(tmp_path):
    gold = labelled(tmp_path, [1, 0, 1, 0], metric="average_precision")
    preds = write(tmp_path, {"p.txt": "0.9\n0.8\n0.7\n0.1\n"}) / "p.txt"
    curve = dict(
        as_json(preds, "--gold", gold, "--details")["tasks"]["t"]["details"]["precision_recall"]["1"]
    )
    assert (curve[0.5], curve[1]) == (1, pytest.approx(2 / 3))
    cli(preds, "--gold", gold, "--details", "--html", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert 'aria-label="Precision against recall"' in page
    assert 'aria-label="Reliability"' in page


def test_probabilities_above_1_together_get_no_loss(tmp_path):
    result = scored(
        tmp_path, {"p.csv": "a,b,c\n" + "1.0,1.0,0.5\n" * 3}, labelled(tmp_path, "abc", metric="log_loss")
    )
    assert "sum to 2.5" in problem(result, "not-a-number").message


def test_of_two_sigmoids_the_higher_wins(tmp_path):
    assert (
        scored(tmp_path, {"p.csv": "x,y\n0.9,0.6\n0.1,0.3\n"}, labelled(tmp_path, "xy")).tasks["t"].score == 1
    )


@pytest.mark.parametrize(
    ("missing", "run"),
    [
        (-1, "id,score\na,0.1\nb,0.9\n"),
        (0, "id,score\na,-2.5\nb,3.5\n"),
        (0.2, "id,prediction,score\na,0,0.1\nb,1,0.9\n"),
    ],
)
def test_the_score_of_absent_items_does_not_change_how_the_others_are_read(tmp_path, missing, run):
    gold = labelled(tmp_path, [0, 1, 0], ids="abc", metric="roc_auc", missing=missing)
    task = scored(tmp_path, {"p.csv": run}, gold).tasks["t"]
    assert (task.status, task.score, task.metrics["accuracy"]) == ("official", 1, 1)


def test_one_logit_in_the_loop_is_that_of_class_1():
    compute = scorer.trainer_metrics(["spam", "ham"], "accuracy", keys={"positive": "spam"})
    assert compute((np.array([-3.0, 3.0]), np.array([0, 1]))) == {"accuracy": 1}

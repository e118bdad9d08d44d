"""What a run's scores mean: their scale, and the class of a lone one. scikit-learn is the reference."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import codes, problem, write
from scipy.special import expit, log_softmax, softmax
from sklearn import metrics

import scorer

RNG = np.random.default_rng(5)
IS_SPAM = RNG.random(200) < 0.4
LOGITS = (2 * IS_SPAM - 1) * 1.2 + RNG.normal(size=200)
SPAM = expit(LOGITS)
GOLD = np.where(IS_SPAM, "spam", "ham")
DECIDED = np.where(SPAM >= 0.5, "spam", "ham")
CONFIDENCE = np.maximum(SPAM, 1 - SPAM)
CLASSES = RNG.integers(3, size=200)
OF_THREE = np.eye(3)[CLASSES] * 2 + RNG.normal(size=(200, 3))
LOSS, AUC = metrics.log_loss(IS_SPAM, SPAM), metrics.roc_auc_score(IS_SPAM, SPAM)


def binary(columns, metric="log_loss", **layout):
    keys = {"positive": "spam", "run_layout": layout}
    return scorer.score(pd.DataFrame(columns), gold=GOLD, metric=metric, keys=keys, resamples=0)


def official(result):
    (task,) = result.tasks.values()
    assert task.status == "official", result.problems
    return task.score


LONE_SCORES = {
    "probability": {"prob": SPAM},
    "unnamed probability": {"score": SPAM},
    "percent": {"percent": 100 * SPAM},
    "log-probability": {"log_prob": np.log(SPAM)},
    "logit": {"logit": LOGITS},
    "unnamed logit": {"score": LOGITS},
    "the other class": {"prob_ham": 1 - SPAM},
    "the other class's logit": {"logit_ham": -LOGITS},
    "the negative class": {"p_neg": 1 - SPAM},
    "a negated class": {"prob_not_spam": 1 - SPAM},
    "a confidence": {"prediction": DECIDED, "confidence": CONFIDENCE},
    "a pipeline": {"label": DECIDED, "score": CONFIDENCE},
    "the positive label's, beside labels": {"label": DECIDED, "score": SPAM},
}


@pytest.mark.parametrize("name", LONE_SCORES)
def test_a_lone_score(name):
    assert official(binary(LONE_SCORES[name])) == pytest.approx(LOSS)
    assert official(binary(LONE_SCORES[name], "roc_auc")) == pytest.approx(AUC)


def test_the_name_that_pandas_gives_a_column_is_no_class():
    result = scorer.score(pd.DataFrame(SPAM), gold=IS_SPAM.astype(int), metric="roc_auc")
    assert official(result) == pytest.approx(AUC)


@pytest.mark.parametrize(
    "scores", [OF_THREE, softmax(OF_THREE, 1), 100 * softmax(OF_THREE, 1), log_softmax(OF_THREE, 1)]
)
def test_rows_show_their_scale(scores):
    loss = metrics.log_loss(CLASSES, softmax(OF_THREE, 1))
    assert official(scorer.score(scores, gold=CLASSES, metric="log_loss")) == pytest.approx(loss)
    in_the_loop = scorer.trainer_metrics(["a", "b", "c"], "log_loss")((scores, CLASSES))
    assert in_the_loop["log_loss"] == pytest.approx(loss)


@pytest.mark.parametrize("stray", [-1e-9, 1 + 1e-9])
def test_a_rounding_error_leaves_probabilities_what_they_are(stray):
    scores = np.append(stray, SPAM[1:])
    accuracy = metrics.accuracy_score(IS_SPAM, scores >= 0.5)
    assert official(binary({"score": scores}, "accuracy")) == pytest.approx(accuracy)


@pytest.mark.parametrize(
    "scores", [np.append(-0.3, SPAM[1:]), np.append(7, SPAM[1:]), 100 * SPAM, np.log(SPAM)]
)
def test_an_unclear_scale_is_an_error_only_where_it_matters(scores):
    assert "scale" in problem(binary({"score": scores}, "accuracy"), "not-a-number").message
    ranked = binary({"score": scores}, "roc_auc")
    assert official(ranked) == pytest.approx(metrics.roc_auc_score(IS_SPAM, scores))
    assert ranked.tasks["gold"].metrics["accuracy"] is None
    with pytest.raises(scorer.ScorerError, match="scale"):
        scorer.trainer_metrics(["ham", "spam"], "accuracy")((scores, IS_SPAM.astype(int)))


def test_the_likeliest_class_needs_no_scale():
    accuracy = metrics.accuracy_score(CLASSES, OF_THREE.argmax(1))
    assert official(scorer.score(OF_THREE + 50, gold=CLASSES, metric="accuracy")) == pytest.approx(accuracy)


def test_the_layout_gives_the_scale():
    assert official(binary({"prob": 100 * SPAM}, scale="percent")) == pytest.approx(LOSS)
    explicit = binary({"score": SPAM}, scale="logit")
    assert official(explicit) == pytest.approx(metrics.log_loss(IS_SPAM, expit(SPAM)))


def test_a_value_that_contradicts_its_columns_name_is_shown():
    assert "1.02" in problem(binary({"prob": np.append(1.02, SPAM[1:])}), "not-a-number").message


def test_a_pipelines_lists_are_read_by_name_or_by_number(tmp_path):
    chances = softmax(OF_THREE, 1)
    for top_k, metric, expected in [
        (3, "log_loss", metrics.log_loss(CLASSES, chances)),
        (2, "accuracy", metrics.accuracy_score(CLASSES, chances.argmax(1))),
        (1, "accuracy", metrics.accuracy_score(CLASSES, chances.argmax(1))),
    ]:
        outputs = [
            [{"label": f"LABEL_{c}", "score": row[c]} for c in np.argsort(-row)[:top_k]] for row in chances
        ]
        write(tmp_path, {"p.json": json.dumps(outputs), "labels.txt": "z\ny\nx\n"})
        result = scorer.score(tmp_path / "p.json", gold=np.take(list("zyx"), CLASSES), metric=metric)
        assert official(result) == pytest.approx(expected)


def test_the_threshold_holds_for_fasttexts_best_label(tmp_path):
    lines = "".join(f"__label__{label} {chance}\n" for label, chance in zip(DECIDED, CONFIDENCE, strict=True))
    keys = {"positive": "spam", "threshold": 0.3}
    result = scorer.score(
        write(tmp_path, {"p.txt": lines}) / "p.txt", gold=GOLD, metric="accuracy", keys=keys
    )
    assert official(result) == pytest.approx(metrics.accuracy_score(IS_SPAM, SPAM >= 0.3))


def test_the_best_few_labels_give_no_loss(tmp_path):
    outputs = [[{"label": "a", "score": 0.6}, {"label": "b", "score": 0.3}]] * 3
    assert codes(scorer.score(outputs, gold=["a", "b", "c"], metric="log_loss")) == ["missing-value"]


def test_a_probability_that_looks_like_a_confidence_is_provisional():
    assert "confidence" in problem(binary({"pred": DECIDED, "prob": CONFIDENCE}), "uncertain-reading").message


def test_a_file_with_a_column_for_each_of_two_thousand_classes(tmp_path):
    chances = softmax(np.random.default_rng(0).normal(size=(20, 2000)), 1)
    labels = [f"c{number}" for number in range(2000)]
    pd.DataFrame(chances, columns=labels).to_csv(tmp_path / "p.csv", index=False)
    gold = [*np.take(labels, chances[:15].argmax(1)), *np.take(labels, chances[15:].argmin(1))]
    result = scorer.score(tmp_path / "p.csv", gold=gold, metric="accuracy", keys={"labels": labels})
    assert official(result) == 0.75

"""Frames, Series and all that a Trainer can hand over pass through the same rule as files."""

import numpy as np
import pandas as pd
import pytest
from helpers import labelled
from scipy.stats import pearsonr
from sklearn.metrics import f1_score
from test_probabilities import CHANCES, LOGITS, NAMES, TRUTH

import scorer

VALUES = LOGITS[:, 0]
GUESS = VALUES + LOGITS[:, 1] / 3
SETS = (LOGITS[::-1] + LOGITS > 1).astype(int)
FRAME = pd.DataFrame({"label": np.take(NAMES, TRUTH), "guess": np.take(NAMES, LOGITS.argmax(1))}).sample(
    frac=1, random_state=0
)
F1 = f1_score(TRUTH, LOGITS.argmax(1), average="macro")
PEARSON = pearsonr(VALUES, GUESS)[0]


def official(preds, gold, **options):
    (task,) = scorer.score(preds, gold=gold, resamples=0, **options).tasks.values()
    return task.score if task.status == "official" else None


@pytest.mark.parametrize(
    ("preds", "gold", "keys", "wanted"),
    [
        (pd.DataFrame({"bert": GUESS}), VALUES, {}, PEARSON),
        (pd.DataFrame(GUESS), VALUES, {}, PEARSON),
        (FRAME.guess, FRAME.label, {}, F1),
        (LOGITS[:, ::-1], np.take(NAMES, TRUTH), {"run_layout": {"classes": NAMES[::-1]}}, F1),
        (pd.DataFrame(CHANCES, columns=NAMES), np.take(NAMES, TRUTH), {}, F1),
        (CHANCES, TRUTH, {}, F1),
    ],
)
def test_what_is_official(preds, gold, keys, wanted):
    assert official(preds, gold, keys=keys) == pytest.approx(wanted)


def test_a_shuffled_index_is_in_doubt_against_a_gold_with_no_ids():
    gold = FRAME.label.to_numpy()
    assert scorer.score(FRAME.guess, gold=gold).tasks["gold"].status == "provisional"
    assert scorer.score(FRAME.guess, gold=gold, keys={"run_layout": {"id": False}}).score == pytest.approx(F1)


@pytest.mark.parametrize(
    ("preds", "gold", "words"),
    [
        ({"bert": GUESS, "xlmr": VALUES[::-1]}, VALUES, "Only seeds are averaged"),
        ([["D", "V", "N"], ["V", "N"]], [["D", "N", "V"], ["N", "V"]], 'kind="multilabel" or "tagging"'),
    ],
)
def test_what_could_be_two_things_is_refused(preds, gold, words):
    with pytest.raises(scorer.ScorerError, match=words):
        scorer.score(preds, gold=gold)


@pytest.mark.parametrize(
    "evaluated",
    [
        ([LOGITS[:25], LOGITS[25:]], [TRUTH[:25], TRUTH[25:]]),
        ((np.full(40, 0.3), LOGITS), TRUTH),
        (LOGITS, TRUTH[:, None]),
        (CHANCES, TRUTH, "the inputs"),
    ],
    ids=["batches apart", "the loss first", "ids in a column", "probabilities and inputs"],
)
def test_what_a_trainer_hands_over(evaluated):
    assert scorer.trainer_metrics(NAMES)(evaluated) == pytest.approx({"macro_f1": F1})


def test_batches_wait_for_the_last_one_and_are_then_forgotten():
    compute = scorer.trainer_metrics(NAMES)
    for _ in range(2):
        assert compute((LOGITS[:25], TRUTH[:25]), compute_result=False) == {}
        assert compute((LOGITS[25:], TRUTH[25:]), compute_result=True) == pytest.approx({"macro_f1": F1})


def test_a_regression_models_id2label():
    assert scorer.trainer_metrics({0: "LABEL_0"})((GUESS[:, None], VALUES)) == pytest.approx(
        {"pearson": PEARSON}
    )


@pytest.mark.parametrize(
    ("evaluated", "kind", "wanted"),
    [
        (((CHANCES > 0.4).astype(int), SETS), "multilabel", f1_score(SETS, CHANCES > 0.4, average="macro")),
        ((LOGITS, np.eye(3)[TRUTH]), "classification", F1),
    ],
)
def test_arrays_that_could_be_two_things_need_their_kind(evaluated, kind, wanted):
    with pytest.raises(scorer.ScorerError, match="Say kind="):
        scorer.trainer_metrics(NAMES)(evaluated)
    assert scorer.trainer_metrics(NAMES, kind=kind)(evaluated) == pytest.approx({"macro_f1": wanted})


def test_the_loop_takes_a_suites_task(tmp_path):
    gold = labelled(tmp_path, NAMES, labels=NAMES, metric="binary_f1", positive="dog")
    wanted = f1_score(TRUTH == 1, LOGITS.argmax(1) == 1)
    assert scorer.trainer_metrics(gold=gold, task="t")((LOGITS, TRUTH)) == pytest.approx(
        {"binary_f1": wanted}
    )

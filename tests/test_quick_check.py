"""One gold file and no suite: the report, its Python, and what stays quiet. All items are simulated."""

from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from helpers import DEMO, TEAMS, as_json, cli, problem, table, write
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, f1_score, make_scorer
from sklearn.model_selection import cross_val_score

import scorer

RANDOM = np.random.default_rng(0)
NAMES = ["neg", "neu", "pos"]
CLASSES = RANDOM.integers(0, 3, 90)
LOGITS = RANDOM.normal(size=(90, 3)) + 2 * np.eye(3)[CLASSES]
TRUTH, GUESSES = np.take(NAMES, CLASSES), np.take(NAMES, LOGITS.argmax(1))
F1 = f1_score(TRUTH, GUESSES, average="macro")
Output = namedtuple("Output", "predictions label_ids metrics")


@pytest.fixture
def files(tmp_path, monkeypatch):
    contents = {
        "dev.csv": table(enumerate(TRUTH), "id,label", ","),
        "out.csv": table(enumerate(GUESSES), "id,pred", ","),
        "both.csv": table(zip(TRUTH, GUESSES, strict=True), "label,pred", ","),
        "half.csv": table(list(enumerate(GUESSES))[::2], "id,pred", ","),
    }
    monkeypatch.chdir(write(tmp_path, contents))


def test_the_report_has_the_reading_the_metrics_and_scikit_learns_table(files):
    done = cli("out.csv", "--gold", "dev.csv")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[:2] == [
        "gold dev.csv, column 'label': 90 items, 3 classes",
        "run out.csv, column 'pred', matched by 'id'",
    ]
    assert lines[3].startswith(f"macro F1 {F1:.3f} 95% CI ")
    assert f"accuracy {np.mean(TRUTH == GUESSES):.3f}" in lines
    for row in classification_report(TRUTH, GUESSES, digits=3).splitlines()[2:5]:
        assert " ".join(row.split()) in lines
    assert (done.stderr, str(scorer.score("out.csv", gold="dev.csv"))) == ("", done.stdout.rstrip())


@pytest.mark.parametrize("command", [["out.csv"], ["validate", "out.csv"], ["compare", "out.csv", "out.csv"]])
def test_without_a_suite_nothing_is_called_official(files, command):
    assert "official" not in cli(*command, "--gold", "dev.csv").output
    assert as_json(*command, "--gold", "dev.csv")["tasks"]["dev"]["status"] == "official"


def test_a_long_table_is_cut_to_its_worst_labels():
    truth = [f"class{n}" for n in range(40)] * 3
    report = str(scorer.score(["class0", *truth[1:-1], "class0"], gold=truth))
    assert "class39" in report
    assert "the 15 worst of 40" in report


def test_one_file_is_named_once(files):
    assert as_json("both.csv")["tasks"]["both"]["score"] == pytest.approx(F1)
    assert scorer.score(pd.read_csv("both.csv")).score == pytest.approx(F1)
    assert (cli("out.csv").exit_code, "Found no suite" in cli("out.csv").stderr) == (2, True)


def test_a_suite_that_claims_a_file_keeps_it(files, tmp_path, monkeypatch):
    monkeypatch.setenv("SCORER_GOLD", str(DEMO))
    assert list(as_json("both.csv")["tasks"]) == ["both"]
    (tmp_path / "both.csv").rename("demo-entailment.csv")
    assert as_json("demo-entailment.csv")["tasks"]["demo-entailment"]["status"] == "invalid"


def test_a_subset_is_scored_on_its_own_items(files):
    result = scorer.score("half.csv", gold="dev.csv", subset=True)
    assert result.score == pytest.approx(f1_score(TRUTH[::2], GUESSES[::2], average="macro"))
    assert (result.tasks["dev"].status, "45 of 90" in problem(result, "missing-items").message) == (
        "provisional",
        True,
    )
    first = scorer.score(GUESSES[:30], gold=TRUTH, subset=True)
    assert first.score == pytest.approx(f1_score(TRUTH[:30], GUESSES[:30], average="macro"))


def test_a_subset_of_sentences(tmp_path):
    write(tmp_path, {"g.conll": "A\tB-X\n\nb\tO\nC\tB-X\n\nD\tB-X\nE\tB-X\n", "p.conll": "D\tB-X\nE\tO\n"})
    assert scorer.score(tmp_path / "p.conll", gold=tmp_path / "g.conll", subset=True).score == pytest.approx(
        2 / 3
    )


def test_a_result_is_its_number_or_says_why_there_is_none():
    result = scorer.score(GUESSES, gold=TRUTH)
    assert result.ci[0] < result.score == result.metrics["macro_f1"] == pytest.approx(F1)
    several = scorer.score(TEAMS / "large", gold=DEMO)
    assert several.metrics["demo-sentiment/r2"] == several.tasks["demo-sentiment"].score
    for name in ("score", "ci", "metrics"):
        with pytest.raises(scorer.ScorerError, match="Found 89 rows, expected 90"):
            getattr(scorer.score(GUESSES[1:], gold=TRUTH), name)
    with pytest.raises(TypeError, match="gold="):
        scorer.score(GUESSES, TRUTH)


def test_a_scorer_for_scikit_learn_is_one_line():
    ours = make_scorer(lambda y, predicted: scorer.score(predicted, gold=y, resamples=0).score)
    scores = [cross_val_score(LogisticRegression(), LOGITS, TRUTH, scoring=one) for one in (ours, "f1_macro")]
    assert scores[0] == pytest.approx(scores[1])


class Dataset(list):
    """As much of datasets.Dataset as is looked at: its rows, and its features."""

    features = {"text": SimpleNamespace(), "label": SimpleNamespace(names=NAMES)}  # noqa: RUF012


def test_a_dataset_brings_its_class_names():
    gold = Dataset({"text": f"the text {n}", "label": int(label)} for n, label in enumerate(CLASSES))
    for run in (GUESSES, LOGITS.argmax(1), Output(LOGITS, CLASSES, {})):
        assert scorer.score(run, gold=gold).score == pytest.approx(F1)
    assert "neu" in str(scorer.score(LOGITS, gold=gold))


def test_of_predicted_tags_only_those_of_whole_words_count():
    output = Output(
        np.eye(3)[[[0, 1, 1, 0, 2, 0], [0, 1, 1, 0, 0, 0]]], np.array([[-100, 1, -100, 0, 2, -100]] * 2), {}
    )
    keys = {"labels": ["O", "B-PER", "B-LOC"], "numbered": True}
    assert scorer.score(output, gold=[["B-PER", "O", "B-LOC"]] * 2, keys=keys).score == pytest.approx(6 / 7)


def test_a_pipeline_that_is_always_right_is_scored_by_its_labels():
    truth = ["positive", "negative"] * 10
    run = [{"label": label.upper(), "score": 0.99} for label in truth]
    assert scorer.score(run, gold=truth).score == 1
    run[0]["label"] = "NEGATIVE"
    message = problem(scorer.score(run, gold=[1, 0] * 10), "unknown-label").message
    assert message.splitlines()[1:] == ['keys={"label_map": {"NEGATIVE": "0", "POSITIVE": "1"}}']


def test_one_task_shows_no_group_that_it_cannot_fill():
    assert scorer.score(TEAMS / "large", gold=DEMO, task="demo-ner-hr").groups == {}


def test_an_entity_type_that_only_the_run_has_counts_as_wrong_and_not_as_the_golds():
    result = scorer.score([["B-1", "O"], ["B-LOC", "O"]], gold=[["B-PER", "O"], ["B-LOC", "O"]])
    assert result.score == 0.5
    assert "2 entity types" in str(result)


def test_a_column_of_scores_is_refused_where_the_task_takes_none():
    run = pd.DataFrame({"value": [1.5, 2.5, 0.5]})
    result = scorer.score(run, gold=[1.2, 2.7, 0.1], keys={"run_layout": {"score": "value"}})
    assert "takes no scores" in problem(result, "ambiguous-columns").message


def test_messages_name_columns_as_the_file_does():
    result = scorer.score(
        pd.DataFrame({"pred": list("abbbab")}, index=[1, 0, 2, 3, 5, 4]), gold=list("ababab")
    )
    assert "numbers in the index column" in problem(result, "uncertain-reading").message


def test_a_subset_is_that_of_the_scored_split(tmp_path):
    gold = write(tmp_path, {"g.tsv": table(enumerate("ab" * 10), "id\tlabel")}) / "g.tsv"
    runs = {"dev.tsv": table(enumerate("ab" * 3, 12)), "test.tsv": table(enumerate("abababab" + "ba"))}
    result = scorer.score(
        write(tmp_path / "p", runs), gold=gold, pattern="{split}.tsv", subset=True, metric="accuracy"
    )
    assert result.score == 8 / 10

"""From a suite to a trainer and back: exports, the dev part, gold in memory, and the loop's metrics."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import as_json, cli, codes, suite, table, tree, write
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from seqeval import metrics as seqeval
from sklearn import metrics

import scorer

TAGS = ["O", "B-per", "I-per", "B-loc", "I-loc"]
ALL_PAIRS = [
    (f"p{n}", f"this is premise {n}", f"and that is claim {n}", "yes" if n % 3 else "no") for n in range(16)
]
PAIRS = ALL_PAIRS[:12]
DEV_PAIRS = ALL_PAIRS[12:]
SEEDS = st.integers(0, 2**32 - 1)


@pytest.fixture
def gold(tmp_path):
    files = {
        "ner.conll": "Ana\tB-per\nspava\tO\n\nu\tO\nNišu\tB-loc\n",
        "ner-dev.conll": "Novi\tB-loc\nSad\tI-loc\nje\tO\n\nIvo\tB-per\n",
        "nli.tsv": table(PAIRS, "id\tt\th\tlabel"),
        "nli-dev.tsv": table(DEV_PAIRS, "id\tt\th\tlabel"),
        "sts.tsv": table([(n, f"here is a text {n}", n % 4) for n in range(8)], "id\ttext\tlabel"),
        "sets.jsonl": (
            '{"id": 1, "text": "a b c d", "label": ["y", "x"]}\n{"id": 2, "text": "e f g h", "label": []}\n'
        ),
        "spans.jsonl": (
            '{"id": 1, "text": "a b c d", "label": '
            '[[0, 3, "x"]]}\n{"id": 2, "text": "e f g h", "label": []}\n'
        ),
    }
    return suite(
        tmp_path,
        files,
        ner={
            "kind": "tagging",
            "gold": "ner.conll",
            "dev": "ner-dev.conll",
            "metric": "macro_f1",
            "labels": TAGS,
        },
        nli={"kind": "classification", "gold": "nli.tsv", "dev": "nli-dev.tsv", "metric": "accuracy"},
        sts={"kind": "regression", "gold": "sts.tsv", "metric": "pearson"},
        sets={"kind": "multilabel", "gold": "sets.jsonl", "metric": "micro_f1"},
        spans={"kind": "spans", "gold": "spans.jsonl", "metric": "entity_micro_f1"},
    )


def exported(gold, out, *options):
    assert cli("gold", "export", "--gold", gold, "--out", out, *options).exit_code == 0
    return {path: data.decode() for path, data in tree(out).items()}


def first_rows(files):
    return {
        path: json.loads(text.split("\n")[0]) for path, text in files.items() if path.endswith("test.json")
    }


def test_exports_have_the_columns_that_the_scripts_look_for(gold, tmp_path):
    files = exported(gold, tmp_path / "out")
    assert first_rows(files) == {
        "ner/test.json": {"id": 1, "tokens": ["Ana", "spava"], "ner_tags": ["B-per", "O"]},
        "nli/test.json": {"id": "p0", "sentence1": PAIRS[0][1], "sentence2": PAIRS[0][2], "label": "no"},
        "sts/test.json": {"sentence": "here is a text 0", "label": 0.0},
        "sets/test.json": {"sentence": "a b c d", "label": ["x", "y"]},
        "spans/test.json": {"sentence": "a b c d", "label": [{"start": 0, "end": 3, "label": "x"}]},
    }
    assert '"label": 0.0' in files["sts/test.json"]  # run_glue.py tells regression by the type
    assert (files["ner/labels.txt"].split(), "sts/labels.txt" in files) == (TAGS, False)
    frame = scorer.load(gold, "ner", split="dev")
    assert frame.to_dict("records") == [json.loads(line) for line in files["ner/dev.json"].splitlines()]


@pytest.mark.parametrize("form", ["json", "conll", "tsv"])
def test_an_export_reads_back_as_the_gold(gold, tmp_path, form):
    exported(gold, tmp_path / "out", "--as", form, "--split", "test")
    result = scorer.score(tmp_path / "out", gold=gold, resamples=0)
    assert {name: task.score for name, task in result.tasks.items()} == pytest.approx(
        dict.fromkeys(["ner", "nli", "sts", "sets", "spans"], 1)
    )


def test_a_pack_exports_placeholders_for_test_and_labels_for_dev(gold, tmp_path):
    assert cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack").exit_code == 0
    blind, whole = exported(tmp_path / "pack", tmp_path / "a"), exported(gold, tmp_path / "b")
    assert blind.keys() == whole.keys()
    assert (blind["ner/dev.json"], blind["nli/dev.json"]) == (whole["ner/dev.json"], whole["nli/dev.json"])
    for task in ("nli", "sts", "sets", "spans"):
        assert len({repr(json.loads(line)["label"]) for line in blind[f"{task}/test.json"].splitlines()}) == 1
    assert first_rows(blind)["ner/test.json"]["ner_tags"] == ["O", "O"]


def test_an_export_adds_to_a_folder_and_overwrites_nothing(gold, tmp_path):
    exported(gold, tmp_path / "out", "--task", "ner", "--split", "dev")
    assert len(exported(gold, tmp_path / "out", "--task", "ner", "--split", "test")) == 3
    before = tree(write(tmp_path / "out", {"ner/test.json": "mine"}))
    assert cli("gold", "export", "--gold", gold, "--out", tmp_path / "out").exit_code == 2
    assert tree(tmp_path / "out") == before
    done = cli("gold", "export", "--gold", gold, "--out", tmp_path / "x", "--split", "train")
    assert (done.exit_code, "no train part" in done.stderr) == (2, True)


def test_unlabelled_test_items_are_exported_since_they_need_a_prediction(tmp_path):
    rows = [(n, f"here is a text {n}", "-1" if n == 1 else "ab"[n % 2]) for n in range(6)]
    keys = {"kind": "classification", "gold": "t.tsv", "metric": "accuracy", "unlabelled": ["-1"]}
    gold = suite(tmp_path, {"t.tsv": table(rows, "id\ttext\tlabel")}, t=keys)
    labels = list(scorer.load(gold, "t").label)
    assert (labels, scorer.score(labels, gold=gold).tasks["t"].score) == (list("aaabab"), 1)


@pytest.mark.parametrize("form", ["table", "json", "markdown", "csv", "latex"])
@pytest.mark.parametrize("command", ["score", "validate", "compare", "table", "errors"])
def test_dev_is_marked_in_every_output(gold, tmp_path, command, form):
    teams = write(tmp_path / "teams", {"a/ner.txt": "B-loc O O\nB-per\n"})
    paths = {"compare": [teams / "a"] * 2, "table": [teams]}.get(command, [teams / "a"])
    done = cli(command, *paths, "--gold", gold, "--split", "dev", "--format", form)
    assert done.exit_code == 0
    assert ",dev\n" in done.stdout if form == "csv" else "split:dev" in done.stdout
    assert "dev set" in done.stdout or form in ("json", "csv")


def test_dev_is_scored_by_the_tasks_metric_and_as_in_the_loop(gold):
    logits, label_ids = np.eye(5)[[[3, 0, 0], [0, 1, 0]]], np.array([[3, 4, 0], [-100, 1, -100]])
    by_hand = (1 + 0 + 2 / 3 + 1) / 4  # B-loc, I-loc, O, B-per
    result = scorer.score({"ner": [["B-loc", "O", "O"], ["B-per"]]}, gold=gold, split="dev")
    assert result.tasks["ner"].score == pytest.approx(by_hand)
    assert scorer.trainer_metrics(TAGS, "macro_f1")((logits, label_ids)) == {
        "macro_f1": result.tasks["ner"].score
    }


@pytest.mark.parametrize("beside", ["labels.txt", "config.json", None])
def test_logits_in_a_file_need_the_class_order(gold, tmp_path, beside):
    orders = {"labels.txt": "yes\nno\n", "config.json": '{"id2label": {"0": "yes", "1": "no"}}'}
    logits = table([(2.5, -1.5) if pair[3] == "yes" else (-0.5, 0.25) for pair in PAIRS], "")
    preds = write(
        tmp_path / "p", {"nli/p.txt": logits} | ({f"nli/{beside}": orders[beside]} if beside else {})
    )
    task = as_json(preds, "--gold", gold)["tasks"]["nli"]
    assert (task["score"], task["status"]) == ((1, "official") if beside else (0, "provisional"))


@settings(max_examples=25)
@given(SEEDS)
def test_the_loops_metrics_are_the_libraries(seed):
    random = np.random.default_rng(seed)
    ids, logits = random.integers(0, 5, (8, 9)), random.normal(size=(8, 9, 5))
    ids[random.random(ids.shape) < 0.3], ids[0] = -100, -100
    truth, found = (
        [[TAGS[n] for n in row[own != -100]] for row, own in zip(side, ids, strict=True)][1:]
        for side in (ids, logits.argmax(-1))
    )
    flat = [[tag for row in side for tag in row] for side in (truth, found)]
    tagging = scorer.trainer_metrics(TAGS, ["macro_f1", "entity_micro_f1"])
    assert tagging(((logits, None), ids)) == tagging((logits.argmax(-1), ids))
    assert tagging((logits, ids)) == pytest.approx(
        {
            "macro_f1": metrics.f1_score(*flat, average="macro"),
            "entity_micro_f1": seqeval.f1_score(truth, found),
        }
    )
    classes, numbers, flags = random.integers(0, 5, 8), random.normal(size=8), random.integers(0, 2, (8, 5))
    rows = logits[:, 0]
    assert scorer.trainer_metrics(dict(enumerate("abcde")), "macro_f1")((rows, classes)) == pytest.approx(
        {"macro_f1": metrics.f1_score(classes, rows.argmax(1), average="macro")}
    )
    assert scorer.trainer_metrics(list("abcde"), "micro_f1")((rows, flags)) == pytest.approx(
        {"micro_f1": metrics.f1_score(flags, rows > 0, average="micro")}
    )
    assert scorer.trainer_metrics()((rows[:, :1], numbers)) == pytest.approx(
        {"pearson": stats.pearsonr(rows[:, 0], numbers)[0]}
    )


@pytest.mark.parametrize(
    ("labels", "metric", "arrays", "words"),
    [
        (["a", "b"], None, (np.ones((2, 3)), [0, 1]), "3 outputs, for 2 labels"),
        (["a", "b"], None, (np.ones((2, 2)), [0, 2]), "no class number"),
        (["a", "b"], None, (np.ones((2, 2)), [0, 1, 1]), "do not fit"),
        (["a", "b"], None, (np.ones((1, 2)), [-100]), "nothing to score"),
        (["a", "b"], "pearson", (np.ones((2, 2)), [0, 1]), "no classification metric"),
        (None, None, (np.ones((2, 2)), [0, 1]), "give `labels`"),
        (None, None, None, "two arrays"),
        ({"a", "b"}, None, None, "in the order"),
    ],
)
def test_wrong_arrays_name_their_cause(labels, metric, arrays, words):
    with pytest.raises(scorer.ScorerError, match=words):
        scorer.trainer_metrics(labels, metric)(arrays)


def test_a_diverged_model_gets_nan():
    assert np.isnan(scorer.trainer_metrics(["a", "b"])((np.full((2, 2), np.nan), [0, 1]))["macro_f1"])


def test_the_loop_needs_neither_torch_nor_transformers():
    code = "import sys; sys.modules.update(torch=None, transformers=None); import scorer; "
    code += "print(scorer.trainer_metrics(['a', 'b'], 'accuracy')(([[1., 0], [1, 0]], [0, 1])))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'accuracy': 0.5}\n"


@pytest.mark.parametrize(
    ("predicted", "truth", "metric", "by_hand"),
    [
        (["a", "b", "b"], ["a", "b", "a"], "macro_f1", 2 / 3),
        (np.array([0, 1, 2, 2]), np.array([0, 1, 2, 1]), "accuracy", 3 / 4),
        ([1, 0, 1], pd.Series([1, 0, -100]), "accuracy", 1),
        ({"x": "a", "y": "b", "z": "b"}, {"z": "b", "y": "a", "x": "a"}, "accuracy", 2 / 3),
        ([1.5, 2, 3], [1, 2, 4], "mae", 1 / 2),
        ([2.5, 6.5, 10.5, 4.5], [1, 3, 5, 2], None, 1),
        ([2.5, 4.5, 6.5], [1.0, 2.0, 3.0], None, 1),
        ([{"a"}, {"a", "b"}, set()], [{"a"}, {"b"}, {"a"}], "micro_f1", 2 / 3),
        (np.array([[1, 0, 1], [0, 1, 0]]), np.array([[1, 0, 0], [0, 1, 1]]), "micro_f1", 2 / 3),
        ([["B-x", "O"], ["B-x"]], [["B-x", "I-x"], ["B-x"]], None, 1 / 2),
        ([["N", "V"], ["N"]], [["N", "N"], ["V"]], "accuracy", 1 / 3),
        ([[0, 1, 1], [2, 1, 0]], np.array([[-100, 1, 1], [2, 2, -100]]), "accuracy", 3 / 4),
        ([[(0, 3, "a")], []], [[(0, 3, "a")], [(1, 2, "b")]], None, 2 / 3),
    ],
)
def test_gold_in_memory(predicted, truth, metric, by_hand):
    (task,) = scorer.score(predicted, gold=truth, metric=metric, resamples=0).tasks.values()
    assert task.score == pytest.approx(by_hand)


def test_gold_in_memory_is_checked_as_a_file_is():
    assert codes(scorer.score(["a"], gold=["a", "b"])) == ["missing-items"]
    assert scorer.score(["a", "c"], gold=["a", "b"]).tasks["gold"].status == "provisional"
    assert codes(scorer.score(["a", "c"], gold=["a", "b"], keys={"labels": ["a", "b"]})) == ["unknown-label"]
    assert scorer.score(["a", "c"], gold=["a", "b"], keys={"labels": ["a", "b", "c"]}).ok
    for truth, words in [([], "empty"), (["a", None], "no label"), ([object()], "must hold labels")]:
        with pytest.raises(scorer.ScorerError, match=words):
            scorer.score(["a", "b"], gold=truth)


def test_the_real_parts_have_their_published_sizes(data, tmp_path):
    sizes = {("hr500k", "dev"): 49_764, ("reldi-hr", "dev"): 8_936, ("reldi-sr", "dev"): 9_206}
    sizes |= {("setimes-sr", "train"): 74_259, ("setimes-sr", "dev"): 11_993}
    sizes |= {("parlasent-bcs", "train"): 2_420, ("parlasent-bcs", "dev"): 180}
    sizes |= {("assin-rte", "train"): 5_000, ("assin-sts", "dev"): 1_000, ("assin2-sts", "train"): 6_500}
    for name in ("benchich", "pelle"):
        cli(
            "gold",
            "fetch",
            name,
            "--from",
            data / "sources",
            "--gold",
            tmp_path,
            "--split=train",
            "--split=dev",
        )
    frames = {(task, split): scorer.load(tmp_path, task, split=split) for task, split in sizes}
    assert {key: len(f.explode("tokens") if "tokens" in f else f) for key, f in frames.items()} == sizes


@pytest.mark.parametrize("mark", ["PAD", "pad", 0])
def test_items_of_an_unlabelled_class_are_left_out(mark):
    tags = np.array([[1, 2, 0, 0], [1, 2, 3, 0]])
    predicted = np.array([[1, 2, 3, 1], [1, 2, 0, 2]])
    compute = scorer.trainer_metrics(["PAD", "B-a", "I-a", "O"], "accuracy", keys={"unlabelled": [mark]})
    assert compute((np.eye(4)[predicted], tags)) == {"accuracy": 4 / 5}


def test_a_padding_class_leaves_entities_whole():
    compute = scorer.trainer_metrics(["PAD", "B-a", "O"], "entity_micro_f1", keys={"unlabelled": ["PAD"]})
    scores = compute((np.eye(3)[[[1, 2, 2, 1]]], np.array([[1, 2, 1, 0]])))
    assert scores == {"entity_micro_f1": pytest.approx(2 / 3)}


def test_rows_of_minus_100_do_not_turn_label_sets_into_tags():
    sets = np.array([[1, 0, 1], [0, 1, 0], [-100] * 3])
    with pytest.raises(scorer.ScorerError, match="label sets or tags"):
        scorer.trainer_metrics(list("abc"), "accuracy")((sets.clip(0), sets))
    assert scorer.trainer_metrics(list("abc"), "accuracy", kind="multilabel")((sets.clip(0), sets)) == {
        "accuracy": 1
    }


@pytest.mark.parametrize(
    "keys", [{"label_map": {"a": "b"}}, {"report": ["mcc"]}, {"run_layout": {"classes": ["b"]}}]
)
def test_a_key_that_would_have_no_effect_is_refused(keys):
    with pytest.raises(scorer.ScorerError, match="no effect"):
        scorer.trainer_metrics(["a", "b"], keys=keys)

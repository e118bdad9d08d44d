"""Own suites: suite.toml, `gold init`, `gold check`, blind packs and templates."""

import json
import random
import shutil
import tomllib

import pandas as pd
import pytest
from helpers import CASES, DEMO, MINI, as_json, cli, labelled, suite, table, tree, write

import scorer


def edited(folder, name, old, new):
    gold = shutil.copytree(MINI, folder / "mini")
    return write(gold, {name: (gold / name).read_text(encoding="utf-8").replace(old, new, 1)})


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("suite.toml", "abstain", "abstian", "Did you mean 'abstain'"),
        ("suite.toml", "format = 1", "format = 3\nnew = 1", "Upgrade"),
        ("suite.toml", "runs = 3", 'runs = "3"', "whole number"),
        ("suite.toml", '"r2"', '"accuracy"', "no regression metric"),
        ("suite.toml", '"accuracy"', '"binary_f1"', "'positive'"),
        ("suite.toml", '"tweets"]', '"tweet"]', "Did you mean 'tweets'"),
        ("suite.toml", "[tasks.nli]", '[tasks."../nli"]', "name may have only"),
        ("suite.toml", "[tasks.nli]", "[tasks.nli", "not valid TOML"),
        ("suite.toml", "nli.tsv", "gone.tsv", "does not exist"),
        ("nli.tsv", "p102", "p101", "on line 2 already"),
        ("nli.tsv", "Paraphrase", "Paraphrse", "not among the labels"),
        ("suite.toml", '"nli.tsv"', '"nli.tsv"\ngold_layout = { label = "lable" }', "Did you mean 'label'"),
        ("suite.toml", '"nli.tsv"', '"nli.tsv"\nrun_layout = { headr = true }', "Did you mean 'header'"),
        ("suite.toml", '"nli.tsv"', '"nli.tsv"\nlabel_map = { no = "Non" }', "not a valid"),
    ],
)
def test_broken_gold_is_found_and_never_scored(tmp_path, name, old, new, words):
    gold = edited(tmp_path, name, old, new)
    checked = cli("gold", "check", "--gold", gold, "--format", "json")
    assert checked.exit_code == 2
    assert any(words in found["message"] for found in json.loads(checked.stdout)["problems"])
    done = cli(CASES / "preds/table-clean", "--gold", gold)
    assert (done.exit_code, done.stdout) == (2, "")
    assert words in done.stderr


def mixed(values):
    """The values in an order that tells nothing."""
    return random.Random(0).sample(list(values), len(values))


def findings(gold):
    return {found["code"]: found for found in as_json("gold", "check", "--gold", gold)["problems"]}


def test_check_finds_a_broken_tag_sequence(tmp_path):
    assert (
        findings(edited(tmp_path, "ner.conll", "Splitu\tB", "Splitu\tI"))["invalid-transition"]["line"] == 5
    )


def test_check_finds_a_label_that_moves_the_official_score(tmp_path):
    # One of 3 items lowers that label's F1 to 0.8, and the mean of three labels by 6.7 points.
    truth = mixed(["a", "b"] * 200 + ["c"] * 3)
    assert (
        ": 'c' (3 rows)."
        in findings(labelled(tmp_path / "1", truth, metric="macro_f1"))["rare-label"]["message"]
    )
    assert findings(labelled(tmp_path / "2", truth, metric="accuracy")) == {}


def test_check_finds_rows_sorted_by_label(tmp_path):
    assert "label-leak" in findings(labelled(tmp_path, "a" * 100 + "b" * 100))


def test_init_drafts_every_kind_and_keeps_the_users_files(tmp_path):
    files = {name: data for name, data in tree(MINI).items() if name != "suite.toml"}
    files |= {"pos/test.txt": "a\tDET\nb\tNOUN\n\n" * 3, "nli_train.tsv": files["nli.tsv"], "README.md": "x"}
    done = cli("gold", "init", write(tmp_path, files))
    tasks = tomllib.loads((tmp_path / "suite.toml").read_text(encoding="utf-8"))["tasks"]
    assert {name: task["metric"] for name, task in tasks.items() if name != "senti"} == {
        "choice": "macro_f1",
        "ner": "entity_micro_f1",
        "nli": "macro_f1",
        "pos": "macro_f1",
        "sts": "pearson",
        "tweets": "entity_micro_f1",
    }
    assert tasks["nli"]["labels"] == ["Entailment", "None", "Paraphrase"]
    assert 'train = "nli_train.tsv"' in done.stdout
    assert cli("gold", "check", "--gold", tmp_path).exit_code == 0
    before = tree(tmp_path)
    assert (cli("gold", "init", tmp_path).exit_code, tree(tmp_path)) == (2, before)


def handed_out(gold, out):
    assert cli("gold", "blind", "--gold", gold, "--out", out / "pack").exit_code == 0
    assert cli("template", "--gold", gold, "--out", out / "template").exit_code == 0
    return tree(out)


@pytest.mark.parametrize("original", [MINI, DEMO], ids=["mini", "demo"])
def test_nothing_handed_out_changes_when_the_labels_are_shuffled(tmp_path, original):
    shuffled, rng = shutil.copytree(original, tmp_path / "gold"), random.Random(0)
    for path in [*shuffled.glob("*.tsv"), *shuffled.glob("*.conll")]:
        lines = [line.split("\t") for line in path.read_text(encoding="utf-8").split("\n")]
        rows = [row for row in lines[path.suffix == ".tsv" :] if row != [""]]
        for row, label in zip(rows, rng.sample([row[1] for row in rows], len(rows)), strict=True):
            row[1] = label
        write(shuffled, {path.name: "\n".join(map("\t".join, lines))})
    assert tree(shuffled) != tree(original)
    assert handed_out(shuffled, tmp_path / "a") == handed_out(original, tmp_path / "b")


def test_a_template_is_valid_complete_and_the_same_from_a_pack(tmp_path):
    handed_out(MINI, tmp_path)
    assert cli("template", "--gold", tmp_path / "pack", "--out", tmp_path / "again").exit_code == 0
    assert tree(tmp_path / "again") == tree(tmp_path / "template")
    assert scorer.validate(tmp_path / "again", gold=tmp_path / "pack", strict=True).problems == ()
    assert [task.status for task in scorer.score(tmp_path / "again", gold=MINI).tasks.values()] == [
        "official"
    ] * 6
    done = cli(tmp_path / "again", "--gold", tmp_path / "pack")
    assert (done.exit_code, "blind pack" in done.stderr, "validate" in done.stderr) == (2, True, True)


def test_a_template_never_overwrites_predictions(tmp_path):
    write(tmp_path, {"nli/seed1.tsv": "mine"})
    assert cli("template", "--gold", MINI, "--out", tmp_path).exit_code == 2
    assert tree(tmp_path) == {"nli/seed1.tsv": b"mine"}


def test_no_column_or_comment_carries_a_label_into_the_pack(tmp_path):
    rows = [
        (n, f"SECRET{bit}", f"text {n}", f"SECRET{bit}", "xy"[bit], bit / 2)
        for n, bit in enumerate(mixed([0, 1] * 20))
    ]
    files = {
        "t.tsv": table(rows, "id\tlabel\ttext\tfirst_pass\tsource\tagreement"),
        "n.conllu": "# entities = SECRET\n1\tAna\tana\tPROPN" + "\t_" * 5 + "\tNER=B-SECRET\n",
    }
    gold = suite(
        tmp_path,
        files,
        t={"kind": "classification", "gold": "t.tsv", "metric": "accuracy"},
        n={"kind": "tagging", "gold": "n.conllu", "metric": "macro_f1"},
    )
    done = cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack")
    assert (tmp_path / "pack/t.tsv").read_text() == table(((row[0], row[2]) for row in rows), "id\ttext")
    assert (tmp_path / "pack/n.conll").read_text() == "Ana\t_\n\n"
    assert "'first_pass', 'source', 'agreement'" in done.stderr


@pytest.mark.parametrize(("metric", "kind"), [("mae", "regression"), ("accuracy", "classification")])
def test_a_pack_keeps_lists_of_texts_and_no_other_form_of_the_label(tmp_path, metric, kind):
    rows = [
        {"id": n, "label": label, "choices": [f"ação {n}", "b"], "topic": "xyz"[n % 3]}
        | {
            "raw": f"{label - 1};{label + 1}",
            "band": "high" if label > 2 else "low",
            "meta": {"y": label, "n": n},
        }
        for n, label in enumerate(mixed([1, 4, 2, 3] * 10))
    ]
    files = {"t.jsonl": "\n".join(map(json.dumps, rows))}
    gold = suite(tmp_path, files, t={"kind": kind, "gold": "t.jsonl", "metric": metric})
    cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack")
    pack = pd.read_csv(tmp_path / "pack/t.tsv", sep="\t")
    assert list(pack) == ["id", "choices", "topic"]
    assert list(map(json.loads, pack["choices"])) == [row["choices"] for row in rows]


@pytest.mark.parametrize(("metric", "kind"), [("mae", "regression"), ("accuracy", "classification")])
@pytest.mark.parametrize(("slices", "kept"), [("wxyz", False), ("xyxy", False), ("xyz", True)])
def test_a_pack_keeps_no_slices_that_narrow_down_the_label(tmp_path, metric, kind, slices, kept):
    pairs = [(label, slices[n % len(slices)]) for n, label in enumerate([1, 4, 2, 3] * 10)]
    rows = [(n, *pair) for n, pair in enumerate(mixed(pairs))]
    files = {"t.tsv": table(rows, "id\tlabel\tslice")}
    gold = suite(tmp_path, files, t={"kind": kind, "gold": "t.tsv", "metric": metric})
    done = cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack")
    assert ("slice" in pd.read_csv(tmp_path / "pack/t.tsv", sep="\t")) == kept
    assert ("[label-leak]" in done.stderr) != kept


@pytest.mark.parametrize("first", ["-", "&", "_", "token"])
def test_a_packs_first_token_is_no_header(tmp_path, first):
    keys = {"kind": "tagging", "gold": "t.conll", "metric": "macro_f1"}
    text = f"{first}\tO\nAna\tB-per\n\nu\tO\nNišu\tB-loc\n"
    gold = suite(tmp_path, {"t.conll": text}, t=keys)
    assert cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack").exit_code == 0
    assert as_json("gold", "check", "--gold", tmp_path / "pack")["tasks"][0]["items"] == 4

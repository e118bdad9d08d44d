"""`gold renumber` keeps every item and label, and nothing of their order or ids. The data is simulated."""

import json

import pandas as pd
import pytest
from helpers import DEMO, ROOT, cli, sentences, suite, table, tree

import scorer

LEAKS = ROOT / "tests" / "leaks"
KEYS = {"kind": "classification", "gold": "t.tsv", "metric": "accuracy"}
ROWS = [
    (f"{'pos' if n < 100 else 'neg'}_{n}", "pos" if n < 100 else "neg", f"text of item {n}")
    for n in range(200)
]
SORTED = {"t.tsv": table(ROWS, "id\tlabel\ttext")}


def renumbered(gold, out):
    done = cli("gold", "renumber", "--gold", gold, "--out", out)
    assert done.exit_code == 0, done.stderr
    return out


def read(path):
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def test_the_private_table_leads_back_to_every_row(tmp_path):
    new = renumbered(suite(tmp_path, SORTED, t=KEYS), tmp_path / "new")
    rows = read(new / "t.tsv")
    old_id = read(new / "private-ids.tsv").set_index("new_id").old_id
    assert list(rows.id) == [str(n) for n in range(1, 201)]
    assert sorted(zip(rows.id.map(old_id), rows.label, rows.text, strict=True)) == sorted(ROWS)


def test_the_new_suite_gets_its_pack_and_bundle_without_the_old_ids(tmp_path):
    new = renumbered(suite(tmp_path, SORTED, t=KEYS), tmp_path / "new")
    assert cli("gold", "blind", "--gold", new, "--out", tmp_path / "pack").exit_code == 0
    assert list(tree(tmp_path / "pack")) == ["suite.toml", "t.tsv"]
    assert list(read(tmp_path / "pack/t.tsv")) == ["id", "text"]
    assert cli("bundle", "--gold", new, "--out", tmp_path / "b.zip").exit_code == 0
    assert b"private-ids" not in (tmp_path / "b.zip").read_bytes()


def test_the_order_cannot_be_had_by_running_the_command_again(tmp_path):
    gold = suite(tmp_path, SORTED, t=KEYS)
    assert tree(renumbered(gold, tmp_path / "a")) != tree(renumbered(gold, tmp_path / "b"))


def test_tasks_over_the_same_items_get_the_same_ids(tmp_path):
    other = table([(key, "xy"[len(key) % 2], text) for key, _, text in reversed(ROWS)], "id\tlabel\ttext")
    gold = suite(tmp_path, SORTED | {"u.tsv": other}, t=KEYS, u=KEYS | {"gold": "u.tsv"})
    new = renumbered(gold, tmp_path / "new")
    assert list(read(new / "t.tsv").text) == list(read(new / "u.tsv").text)


def test_records_keep_their_types(tmp_path):
    records = [{"id": f"r{n}", "text": f" a b {n}", "label": [[1, 2, "x"]] * (n % 2)} for n in range(20)]
    keys = {"kind": "spans", "gold": "t.jsonl", "metric": "char_f1"}
    gold = suite(tmp_path, {"t.jsonl": "\n".join(map(json.dumps, records))}, t=keys)
    lines = (renumbered(gold, tmp_path / "new") / "t.jsonl").read_text().splitlines()
    assert {row["text"]: row["label"] for row in map(json.loads, lines)} == {
        row["text"]: row["label"] for row in records
    }


def test_sentences_stay_whole(tmp_path):
    new = renumbered(DEMO, tmp_path / "new")
    before = sentences((DEMO / "demo-ner-hr.conll").read_text(encoding="utf-8"))
    _, text = (new / "demo-ner-hr.conll").read_text(encoding="utf-8").split("\n", 1)
    after = sentences(text)
    assert (sorted(after), after != before) == (sorted(before), True)


def test_a_run_scores_the_same_under_its_new_ids(tmp_path):
    new = renumbered(suite(tmp_path, SORTED, t=KEYS), tmp_path / "new")
    ids = read(new / "private-ids.tsv")
    run = {row.new_id: "pos" if int(row.old_id[4:]) < 150 else "neg" for row in ids.itertuples()}
    task = scorer.score({"t": run}, gold=new, resamples=0).tasks["t"]
    assert (task.score, task.status) == (150 / 200, "official")


def test_it_says_that_test_rows_in_train_remain_a_leak(tmp_path):
    done = cli("gold", "renumber", "--gold", LEAKS / "train-holds-test-rows", "--out", tmp_path / "new")
    assert "would still give labels away" in done.stderr


@pytest.mark.parametrize("source", ["own", "pack"])
def test_it_overwrites_no_suite_and_takes_no_pack(tmp_path, source):
    gold = suite(tmp_path, SORTED, t=KEYS)
    cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack", "--allow-leaks")
    before = tree(tmp_path)
    out = gold if source == "own" else tmp_path / "new"
    assert cli("gold", "renumber", "--gold", tmp_path / source, "--out", out).exit_code == 2
    assert tree(tmp_path) == before

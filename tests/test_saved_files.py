"""Files as people save them, and files that are named for what they are."""

import gzip
import io
import json
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import codes, labelled, problem, scored, suite, write

import scorer

TRUTH, ANSWERS = [0, 1, 2, 1] * 3, [0, 1, 1, 1] * 3  # three in four are right
IDS = [f"q{n}" for n in range(12)]


def saved(save, *arguments, **options):
    save(out := io.BytesIO(), *arguments, **options)
    return out.getvalue()


def frame(values):
    return pd.DataFrame({"id": IDS, "label": values})


FORMS = {
    "t.xlsx": lambda values: saved(frame(values).to_excel, index=False),
    "t-indexed.xlsx": lambda values: saved(frame(values).to_excel),
    "t.parquet": lambda values: saved(frame(values).to_parquet),
    "t-indexed.parquet": lambda values: saved(frame(values).set_index("id").to_parquet),
    "t.npy": lambda values: saved(np.save, np.array(values)),
    "t-column.npy": lambda values: saved(np.save, np.array(values, np.float32)[:, None]),
    "t.csv.gz": lambda values: gzip.compress(frame(values).to_csv().encode()),
    "t.jsonl.gz": lambda values: gzip.compress(frame(values).to_json(orient="records", lines=True).encode()),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_as_a_run_and_as_gold(tmp_path, name):
    gold = write(tmp_path, {name: FORMS[name](TRUTH)}) / name
    as_run = scored(tmp_path, {name: FORMS[name](ANSWERS)}, labelled(tmp_path, TRUTH, IDS))
    for result in (as_run, scorer.score(ANSWERS, gold=gold, metric="accuracy")):
        assert [(t.status, t.score) for t in result.tasks.values()] == [("official", 3 / 4)], result.problems


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.npy", "t.csv.gz"])
def test_a_file_that_is_cut_short(tmp_path, name):
    result = scored(tmp_path, {name: FORMS[name](ANSWERS)[:-20]}, labelled(tmp_path, TRUTH, IDS))
    assert "damaged" in problem(result, "unreadable").message


@pytest.mark.parametrize(
    ("name", "module", "words"),
    [
        ("t.xlsx", "openpyxl", "library openpyxl"),
        ("t.parquet", "pyarrow.parquet", "score-submission[parquet]"),
    ],
)
def test_a_missing_library_is_named(tmp_path, monkeypatch, name, module, words):
    files = {name: FORMS[name](ANSWERS)}
    monkeypatch.setitem(sys.modules, module, None)
    result = scored(tmp_path, files, labelled(tmp_path, TRUTH, IDS))
    assert words in problem(result, "unreadable").message


def test_a_second_worksheet_is_a_doubt(tmp_path):
    with pd.ExcelWriter(out := io.BytesIO()) as book:
        frame(TRUTH).to_excel(book, sheet_name="old", index=False)
        frame(ANSWERS).to_excel(book, sheet_name="new", index=False)
    files, gold = {"t.xlsx": out.getvalue()}, labelled(tmp_path, TRUTH, IDS)
    assert '"worksheet": "new"' in problem(scored(tmp_path, files, gold), "uncertain-reading").message
    task = scored(tmp_path, files, gold, keys={"run_layout": {"worksheet": "new"}}).tasks["t"]
    assert (task.status, task.score) == ("official", 3 / 4)


HARNESS = "".join(
    json.dumps(
        {
            "doc_id": n,
            "doc": {"label": label},
            "target": label,
            "filtered_resps": [["-1.2", "False"]],
            "acc": 1.0,
        }
    )
    + "\n"
    for n, label in enumerate(TRUTH)
)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("t.spacy", b"x\x9c\x03\x00\x00\x00\x00\x01", "spaCy DocBin"),
        ("samples_t_2024-05-01T10-00-00.jsonl", HARNESS, "lm-evaluation-harness"),
        ("t.pkl", b"\x80\x04N.", "pickle"),
        ("t.npy", saved(np.save, np.array(ANSWERS, object)), "pickle"),
    ],
    ids=["DocBin", "harness", "pickle", "objects"],
)
def test_what_cannot_be_scored_is_named(tmp_path, name, content, words):
    result = scored(tmp_path, {name: content}, labelled(tmp_path, TRUTH))
    assert result.tasks["t"].score is None
    assert words in problem(result, codes(result)[0]).message


def conllu(last):
    rows = [("0.1", "is", "O"), ("1", "Ana", "B-per"), ("2", "in", "O"), ("3", "Rome", last)]
    return "".join("\t".join([n, word, *"_" * 7, f"NER={tag}"]) + "\n" for n, word, tag in rows) + "\n"


@pytest.mark.parametrize("suffix", ["conllu", "txt"])
def test_conllu_may_start_with_an_empty_node(tmp_path, suffix):
    keys = {"kind": "tagging", "gold": f"g.{suffix}", "metric": "accuracy"}
    gold = suite(tmp_path, {f"g.{suffix}": conllu("B-loc")}, t=keys)
    task = scored(tmp_path, {f"t.{suffix}": conllu("O")}, gold).tasks["t"]
    assert (task.status, task.score) == ("official", pytest.approx(2 / 3))


@pytest.mark.parametrize("order", [1, -1])
def test_a_worksheet_of_notes_is_passed_over(tmp_path, order):
    notes = pd.DataFrame({"About this file": ["Exported on a Monday"]})
    for name, values in (("g.xlsx", TRUTH), ("p.xlsx", ANSWERS)):
        with pd.ExcelWriter(tmp_path / name) as book:
            for title, sheet in [("Data", frame(values)), ("Notes", notes)][::order]:
                sheet.to_excel(book, sheet_name=title, index=False)
    task = scorer.score(tmp_path / "p.xlsx", gold=tmp_path / "g.xlsx", metric="accuracy").tasks["g"]
    assert (task.status, task.score) == ("official", 3 / 4)

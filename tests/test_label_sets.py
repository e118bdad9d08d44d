"""The multilabel kind, from its files."""

import json

import numpy as np
import pytest
from helpers import codes, scored, suite, table, write
from sklearn.metrics import f1_score

import scorer

LABELS = ["joy", "anger", "fear"]
GOLD = [one.split() for one in ["joy", "joy anger", "", "fear", "anger fear", "joy", "anger", "joy fear"]]
RUN = [one.split() for one in ["joy", "anger", "fear", "", "anger fear", "joy anger", "anger", "joy"]]
IDS = [f"i{n}" for n in range(len(GOLD))]


def flags(sets, order=LABELS):
    return [[int(label in one) for label in order] for one in sets]


def expected(gold=GOLD, run=RUN):
    scores = f1_score(flags(gold), flags(run), average=None)
    return pytest.approx({"joy": scores[0], "macro": np.mean(scores)})


def found(result):
    """One label's score shows labels that changed places on both sides."""
    task = result.tasks["t"]
    assert task.status == "official", result.problems
    return {"joy": task.metrics['binary_f1(positive="joy")'], "macro": task.score}


def in_cells(spell):
    return lambda sets: ("tsv", table(zip(IDS, map(spell, sets), strict=True), "id\tlabels"))


def in_columns(order, spell=int, ids=IDS):
    def file(sets):
        rows = [[key, *map(spell, row)] for key, row in zip(ids, flags(sets, order), strict=True)]
        return "csv", table(rows, ",".join(["id", *order]), ",")

    return file


def in_records(sets):
    return "jsonl", "".join(json.dumps({"id": i, "labels": s}) + "\n" for i, s in zip(IDS, sets, strict=True))


FORMS = {
    "JSON": in_cells(json.dumps),
    "Python": in_cells(repr),
    "NumPy": in_cells(lambda one: np.array(one)),
    **{f"joined by '{joint}'": in_cells(joint.join) for joint in (",", ", ", ";", "|")},
    "records": in_records,
    "columns": in_columns(LABELS),
    "columns in another order": in_columns(sorted(LABELS)),
    "columns of booleans": in_columns(LABELS[::-1], bool),
    "columns of floats": in_columns(LABELS, float),
    "columns by np.savetxt": in_columns(LABELS, "{:.18e}".format),
    "a set a line": lambda sets: ("txt", "".join(",".join(one) + "\n" for one in sets)),
}


def gold_of(folder, files, **keys):
    keys = {"kind": "multilabel", "metric": "macro_f1", "report": ['binary_f1(positive="joy")']} | keys
    gold = next(iter(files)) if len(files) == 1 else {name[0]: name for name in files}
    return suite(folder, files, t={"gold": gold} | keys)


@pytest.mark.parametrize("listed", [{}, {"labels": LABELS}], ids=["found", "listed"])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_as_gold_and_as_a_run(tmp_path, form, listed):
    for side, (gold, run) in {"gold": (form, "JSON"), "run": ("JSON", form)}.items():
        (suffix, text), (run_suffix, run_text) = FORMS[gold](GOLD), FORMS[run](RUN)
        if gold == "a set a line":
            run_suffix, run_text = FORMS[gold](RUN)
        folder = gold_of(tmp_path / side, {f"g.{suffix}": text}, **listed)
        assert (
            found(scored(tmp_path / side, {f"t.{run_suffix}": run_text}, folder, verify=True)) == expected()
        )


def test_gold_files_whose_columns_are_in_different_orders(tmp_path):
    files = {
        "a.csv": in_columns(LABELS, ids=IDS[:4])(GOLD[:4])[1],
        "b.csv": in_columns(sorted(LABELS), ids=IDS[4:])(GOLD[4:])[1],
    }
    assert found(scored(tmp_path, {"t.jsonl": in_records(RUN)[1]}, gold_of(tmp_path, files))) == expected()


def test_two_columns_of_which_each_row_has_one(tmp_path):
    """Such rows also look like the set of the labels 0 and 1."""
    gold, run = [["joy"]] * 5 + [["anger"]] * 3, [["joy"]] * 4 + [["anger"]] * 4
    two = in_columns(LABELS[:2])
    result = scored(tmp_path, {"t.csv": two(run)[1]}, gold_of(tmp_path, {"g.csv": two(gold)[1]}))
    assert found(result) == pytest.approx({"joy": 8 / 9, "macro": (8 / 9 + 6 / 7) / 2})


def test_vectors_are_provisional_until_their_order_is_given(tmp_path):
    files, run = {"g.jsonl": in_records(GOLD)[1]}, np.array(flags(RUN))
    unsure = scorer.score(run, gold=gold_of(tmp_path / "a", files))
    assert (unsure.tasks["t"].status, codes(unsure, "warning")[0]) == ("provisional", "uncertain-reading")
    assert (
        found(scorer.score(run, gold=gold_of(tmp_path / "b", files, labels=LABELS, numbered=True)))
        == expected()
    )


@pytest.mark.parametrize(
    ("run", "code"),
    [
        (in_cells(",".join)([["joy", "shame"], *RUN[1:]]), "unknown-label"),
        (in_columns(LABELS[:2])(RUN), "missing-value"),
    ],
)
def test_faults(tmp_path, run, code):
    gold = gold_of(tmp_path, {"g.jsonl": in_records(GOLD)[1]})
    assert codes(scored(tmp_path, {f"t.{run[0]}": run[1]}, gold)) == [code]


def test_a_single_file_of_lists_is_taken_for_label_sets(tmp_path):
    gold = write(tmp_path, {"t.jsonl": in_records(GOLD)[1]}) / "t.jsonl"
    assert found(scorer.score(RUN, gold=gold, keys={"report": ['binary_f1(positive="joy")']})) == expected()


@pytest.mark.parametrize("listed", [{}, {"labels": LABELS}], ids=["found", "listed"])
@pytest.mark.parametrize("cell", ["", "n/a", "2"])
def test_a_bad_cell_does_not_cost_the_gold_a_label(tmp_path, cell, listed):
    files = {"g.csv": in_columns(LABELS)(GOLD)[1].replace("i0,1", f"i0,{cell}")}
    with pytest.raises(scorer.ScorerError, match="column 'joy', expected 0 or 1"):
        scorer.score(RUN, gold=gold_of(tmp_path, files, **listed))


@pytest.mark.parametrize("ids", [[], ["id"]])
def test_a_header_may_start_with_the_labels(tmp_path, ids):
    rows = [row + [key] * len(ids) for row, key in zip(flags(RUN), IDS, strict=True)]
    files, gold = {"t.tsv": table(rows, "\t".join(LABELS + ids))}, {"g.jsonl": in_records(GOLD)[1]}
    assert found(scored(tmp_path, files, gold_of(tmp_path, gold))) == expected()

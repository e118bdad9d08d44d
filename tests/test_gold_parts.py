"""A gold of several files, and one whose items come in documents."""

import numpy as np
import pandas as pd
import pytest
from helpers import scored, suite, table, wilson
from scipy import stats
from sklearn.metrics import f1_score

import scorer
from scorer.stats.inference import share_and_freedom

TRUTH, RUN = {"north": "aabbc", "south": "abca"}, {"north": "abbbc", "south": "bbcc"}


def in_parts(folder, files):
    gold = {name: f"{name}.tsv" for name in TRUTH}
    return suite(folder, files, t={"kind": "classification", "gold": gold, "metric": "macro_f1"})


def files_of(sides, header, ids):
    """`ids` spells an id from a slice's name and a row's number."""
    return {
        f"{name}.tsv": table([(ids.format(name[0], n), label) for n, label in enumerate(labels)], header)
        for name, labels in sides.items()
    }


@pytest.mark.parametrize("ids", ["{}{}", "{1}"], ids=["own ids", "shared ids"])
def test_several_files_are_one_test_set(tmp_path, ids):
    gold, files = in_parts(tmp_path, files_of(TRUTH, "id\tlabel", ids)), files_of(RUN, "id\tprediction", ids)
    task = scored(tmp_path / "all", files, gold, details=True).tasks["t"]
    whole = f1_score(list("".join(TRUTH.values())), list("".join(RUN.values())), average="macro")
    assert (task.status, task.score) == ("official", pytest.approx(whole))
    assert task.details.slices == pytest.approx(
        {name: f1_score(list(TRUTH[name]), list(RUN[name]), average="macro") for name in TRUTH}
    )
    assert scorer.score(list("".join(RUN.values())), gold=gold).tasks["t"].score == pytest.approx(whole)
    assert scored(tmp_path / "half", {"north.tsv": files["north.tsv"]}, gold).tasks["t"].status == "invalid"


def test_a_fault_is_placed_in_its_own_file(tmp_path):
    files = files_of(TRUTH | {"south": ["a", "", "c", "a"]}, "id\tlabel", "{}{}")
    with pytest.raises(scorer.ScorerError, match=r"south\.tsv:3"):
        scorer.score(list("a" * 9), gold=in_parts(tmp_path, files))


# Twelve documents of five items, with this many right. Their rows are interleaved where a file allows it.
RIGHT = np.array([5, 5, 5, 4, 5, 1, 0, 5, 2, 5, 3, 0])
ITEMS = [(document, n) for document in range(12) for n in range(5)]


def conll(opening):
    return "".join(f"{opening.format(d) * (n == 0)}w\t{'NV'[n % 2]}\n\n" for d, n in ITEMS)


def rows(items):
    return table([(f"i{d}-{n}", f"speaker {d}", "NV"[n % 2]) for d, n in items], "id\twho\tlabel")


@pytest.mark.parametrize(
    ("files", "cluster"),
    [
        ({"g.tsv": rows(sorted(ITEMS, key=lambda item: item[1]))}, "who"),
        ({"a.tsv": rows(ITEMS[:30]), "b.tsv": rows(ITEMS[30:])}, "who"),
        ({"a.tsv": rows(ITEMS[::2]), "b.tsv": rows(ITEMS[1::2])}, "who"),
        ({"g.conll": conll("-DOCSTART-\tO\n\n")}, "document"),
        ({"g.conll": conll("# newdoc id = {}\n")}, "document"),
    ],
    ids=["a column", "two files", "speakers in both files", "DOCSTART", "newdoc"],
)
def test_clusters_give_an_interval_for_as_many_items_as_their_means_are_worth(tmp_path, files, cluster):
    answers = ["NV"[(n + (n >= RIGHT[d])) % 2] for d, n in ITEMS]
    run, kind = (
        table((f"i{d}-{n}", label) for (d, n), label in zip(ITEMS, answers, strict=True)),
        "classification",
    )
    if cluster == "document":
        run, kind = "".join(f"w\t{label}\n\n" for label in answers), "tagging"
    gold = next(iter(files)) if len(files) == 1 else {name[0]: name for name in files}
    keys = {"kind": kind, "gold": gold, "metric": "accuracy", "gold_layout": {"cluster": cluster}}
    (tmp_path / "t.txt").write_text(run)
    task = scorer.score(tmp_path / "t.txt", gold=suite(tmp_path, files, t=keys), resamples=20_000).tasks["t"]
    worth = (2 / 3) * (1 / 3) / stats.sem(RIGHT / 5) ** 2  # 15 items
    assert task.ci == pytest.approx(wilson(2 / 3, worth, stats.t.isf(0.025, 11)), abs=0.01)


@pytest.mark.parametrize(("told", "has_documents"), [({}, True), ({"cluster": False}, False)])
def test_the_documents_that_a_gold_names_are_resampled_by_default(told, has_documents):
    """A is right on all 20 items of six documents, and B on those of four others."""
    gold = pd.DataFrame({"document_id": np.repeat(range(10), 20), "label": ["a", "b"] * 100})
    wrong = gold.label.map({"a": "b", "b": "a"})
    a, b = gold.label.where(gold.document_id < 6, wrong), gold.label.where(gold.document_id >= 6, wrong)
    result = scorer.compare(list(a), list(b), gold=gold, metric="accuracy", keys={"gold_layout": told})
    assert (result.tasks["gold"].p > 0.5) if has_documents else (result.tasks["gold"].p < 0.01)
    assert any("the 10 documents" in problem.message for problem in result.problems) == has_documents


def test_clusters_of_uneven_size_count_as_fewer():
    """Satterthwaite's figures come from the matrix of the bootstrap's variance, as a quadratic form."""
    shares = np.array([0.5, 0.25, 0.25])
    deviations = np.diag(shares) @ (np.eye(3) - shares)
    form = deviations.T @ deviations
    expected = np.trace(form) / (shares @ shares), np.trace(form) ** 2 / np.trace(form @ form)
    assert share_and_freedom(np.array([20, 10, 10])) == pytest.approx(expected)
    assert share_and_freedom(np.full(8, 5)) == pytest.approx((7 / 8, 7))

"""A gold of several files, and one whose items come in documents."""

import numpy as np
import pytest
from helpers import scored, suite, table
from scipy import stats
from sklearn.metrics import f1_score

import scorer
from scorer.scoring.stats.inference import Estimate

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
    assert scorer.score(list("".join(RUN.values())), gold).tasks["t"].score == pytest.approx(whole)
    assert scored(tmp_path / "half", {"north.tsv": files["north.tsv"]}, gold).tasks["t"].status == "invalid"


def test_a_fault_is_placed_in_its_own_file(tmp_path):
    files = files_of(TRUTH | {"south": ["a", "", "c", "a"]}, "id\tlabel", "{}{}")
    with pytest.raises(scorer.ScorerError, match=r"south\.tsv:3"):
        scorer.score(list("a" * 9), in_parts(tmp_path, files))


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
def test_clusters_give_students_interval_over_their_means(tmp_path, files, cluster):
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
    task = scorer.score(tmp_path / "t.txt", suite(tmp_path, files, t=keys), resamples=20_000).tasks["t"]
    assert task.ci == pytest.approx(tuple(stats.ttest_1samp(RIGHT / 5, 0).confidence_interval()), abs=0.005)


def test_clusters_of_uneven_size_count_as_fewer():
    """With shares of 1/2, 1/4 and 1/4, the sum of squares is 3/8 and that of cubes 5/32."""
    draws = np.array([0.4, 0.6])
    estimate = Estimate.of_runs([0.5], draws, np.array([20.0, 10, 10]))
    error, freedom = (draws.var(ddof=1) / (5 / 8)) ** 0.5, (5 / 8) ** 2 / (3 / 8 - 10 / 32 + 9 / 64)
    assert estimate.interval() == pytest.approx(stats.t.interval(0.95, freedom, 0.5, error))

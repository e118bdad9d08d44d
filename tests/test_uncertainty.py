"""Intervals, tests and ranks, against SciPy and sums done by hand."""

from math import sqrt

import numpy as np
import pytest
from helpers import DEMO, TEAMS, as_json, cli, labelled, suite, table, write
from scipy import stats

import scorer
from scorer.scoring.stats import ranks, resample, student
from scorer.scoring.stats.inference import Estimate, pairwise_p


@pytest.mark.parametrize("freedom", [1, 1.5, 2, 4.7, 30, 39, 40, 99, 101, 5000, 1e6, np.inf])
def test_students_t_equals_scipy(freedom):
    t, df = np.array([0, 1e-3, 0.5, 1.7, 1.96, 3, 8, 50]), np.full(8, freedom)
    assert student.two_sided_p(t, df) == pytest.approx(2 * stats.t.sf(t, df), abs=1e-7)
    assert student.critical_value(freedom) == pytest.approx(stats.t.isf(0.025, freedom), abs=1e-6)


def test_seeds_alone_give_welchs_test():
    a, b = [0.80, 0.83, 0.85], [0.70, 0.78, 0.66]
    difference = Estimate.of_runs(a, np.zeros(10)).minus(Estimate.of_runs(b, np.zeros(10)))
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert difference.p_value() == pytest.approx(welch.pvalue)
    assert difference.interval() == pytest.approx(tuple(welch.confidence_interval()))


def test_items_and_seeds_add_up():
    # V = 0.0004 and s²/S = 0.0009 / 3, which counts (3 + 1) / (3 - 1) times in the degrees of freedom.
    estimate = Estimate.of_runs([0.47, 0.5, 0.53], np.array([0.48, 0.5, 0.52]))
    margin = stats.t.isf(0.025, 0.001**2 / (0.0006**2 / 2)) * sqrt(0.0007)
    assert estimate.interval() == pytest.approx((0.5 - margin, 0.5 + margin))
    assert estimate.interval((0, 0.51))[1] == 0.51


def test_a_group_weighs_each_tasks_seeds_by_a_quarter():
    task = Estimate.of_runs([0.47, 0.5, 0.53], np.zeros(10))
    margin = stats.t.isf(0.025, 4) * sqrt(2 * 0.0003 / 4)
    assert Estimate.mean_of([task, task]).interval() == pytest.approx((0.5 - margin, 0.5 + margin))


def test_all_pairs_at_once_equal_each_pair():
    rng = np.random.default_rng(0)
    teams = [Estimate.of_runs(list(rng.normal(size=3)), rng.normal(size=50)) for _ in range(4)]
    each = [a.minus(b).p_value() for at, a in enumerate(teams) for b in teams[at + 1 :]]
    assert pairwise_p(teams) == pytest.approx(each)


def test_holm_and_ranks():
    assert ranks.holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert ranks.shared_ranks([0.9, 0.1 + 0.2, 0.3, 0.2]) == [1, 2, 2, 4]
    only_first_beats_last = np.array([[1, 0.3, 0.01], [1, 1, 0.3], [1, 1, 1]])
    assert ranks.rank_ranges(only_first_beats_last) == [(1, 2), (1, 3), (2, 3)]


def test_resamples_do_not_depend_on_how_they_are_cut_into_blocks(monkeypatch):
    whole = np.concatenate(list(resample.weights(50, 40, 7)))
    monkeypatch.setattr(resample, "_BLOCK_CELLS", 350)
    assert (np.concatenate(list(resample.weights(50, 40, 7))) == whole).all()
    assert (whole.sum(axis=1) == 50).all()


RIGHT_70 = table((n, "a" if n < 700 else "b") for n in range(1000))


def test_one_runs_interval_is_the_binomial_one(tmp_path):
    gold = labelled(tmp_path, ["a"] * 1000, labels=["a", "b"])
    low, high = scorer.score(write(tmp_path / "p", {"t.tsv": RIGHT_70}), gold, resamples=4000).tasks["t"].ci
    assert (high - low) / 2 == pytest.approx(1.96 * sqrt(0.7 * 0.3 / 1000), rel=0.04)
    assert "test set only" in cli(tmp_path / "p", "--gold", gold).stdout


def test_tasks_over_the_same_items_share_resamples(tmp_path):
    """Two copies of a task are no more evidence than one, whatever the order of their rows."""
    rows = [(n, "a") for n in range(1000)]
    keys = {"kind": "classification", "metric": "accuracy", "labels": ["a", "b"]}
    files = {"x.tsv": table(rows, "id\tlabel"), "y.tsv": table(rows[::-1], "id\tlabel")}
    gold = suite(
        tmp_path,
        files,
        extra='[groups.g]\ntasks = ["x", "y"]',
        x=keys | {"gold": "x.tsv"},
        y=keys | {"gold": "y.tsv"},
    )
    result = scorer.score(write(tmp_path / "p", {"x.tsv": RIGHT_70, "y.tsv": RIGHT_70}), gold)
    assert result.groups["g"].ci == pytest.approx(result.tasks["x"].ci)


def test_a_submission_does_not_differ_from_itself():
    result = as_json("compare", TEAMS / "large", TEAMS / "large", "--gold", DEMO)
    assert {(d["delta"], d["p"]) for d in [*result["tasks"].values(), *result["groups"].values()]} == {(0, 1)}


def test_compare_is_paired_and_names_the_labels(tmp_path):
    # A is right on 20 items on which B is wrong: z = 0.02 / sqrt(0.02 * 0.98 / 1000) = 4.5. Unpaired, z < 1.
    gold = labelled(tmp_path, ["a"] * 1000, labels=["a", "b"])
    a = write(tmp_path / "a", {"t.tsv": RIGHT_70})
    b = write(tmp_path / "b", {"t.tsv": table((n, "a" if n < 680 else "b") for n in range(1000))})
    found, back = (scorer.compare(*sides, gold, details=True).tasks["t"] for sides in ((a, b), (b, a)))
    assert (found.delta, found.labels) == (pytest.approx(0.02), {"a": pytest.approx(0.02)})
    assert stats.norm.isf(found.p / 2) == pytest.approx(4.5, rel=0.08)
    assert (found.verdict, back.verdict, back.p) == ("A is better", "B is better", found.p)
    assert "labels behind the difference" in cli("compare", a, b, "--gold", gold, "--details").stdout


def test_a_lower_error_wins(tmp_path):
    gold = labelled(tmp_path, range(50), metric="mse")
    found = scorer.compare([n + 1 for n in range(50)], [n + 2 for n in range(50)], gold).tasks["t"]
    assert (found.delta, found.better) == (-3, "a")


def test_compare_without_a_common_task_fails():
    done = cli("compare", TEAMS / "large/demo-ner-hr", TEAMS / "large/demo-ner-sr", "--gold", DEMO)
    assert done.exit_code == 1
    assert "no task in common" in done.stderr


def test_the_seed_and_the_number_of_resamples_are_in_the_signature():
    usual, other, none = (as_json("demo", *more) for more in ([], ["--random-seed", 1], ["--resamples", 0]))
    assert len({result["signature"] for result in (usual, other, none)}) == 3
    assert len({result["groups"]["overall"]["score"] for result in (usual, other, none)}) == 1
    assert usual["groups"]["overall"]["ci"] != other["groups"]["overall"]["ci"]
    assert none["groups"]["overall"]["ci"] is None
    assert as_json("demo") == usual

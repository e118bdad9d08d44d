"""Intervals, tests and ranks, against SciPy and sums done by hand."""

from math import sqrt

import numpy as np
import pytest
from helpers import DEMO, TEAMS, as_json, cli, labelled, suite, table, wilson, write
from scipy import stats

import scorer
from scorer.stats import ranks, resample, student
from scorer.stats.inference import Estimate, seed_terms
from scorer.stats.paired import Gap, p_values


@pytest.mark.parametrize("freedom", [1, 1.5, 2, 4.7, 30, 39, 40, 99, 101, 5000, 1e6, np.inf])
def test_students_t_equals_scipy(freedom):
    t, df = np.array([0, 1e-3, 0.5, 1.7, 1.96, 3, 8, 50]), np.full(8, freedom)
    assert student.two_sided_p(t, df) == pytest.approx(2 * stats.t.sf(t, df), abs=1e-7)
    assert student.critical_value(freedom) == pytest.approx(stats.t.isf(0.025, freedom), abs=1e-6)


def of_runs(scores, noise=(0.0, 0.0)):
    """A smooth metric's estimate on so many items that none counts alone."""
    return Estimate(
        value=np.mean(scores),
        deviations=np.array(noise),
        seeds=seed_terms(scores),
        freedom=np.inf,
        granularity=1e-12,
        is_smooth=True,
        outcomes=np.full(10_000, np.mean(scores)),
    )


def test_seeds_alone_give_welchs_test():
    a, b = [0.80, 0.83, 0.85], [0.70, 0.78, 0.66]
    gap = Gap.between(of_runs(a), of_runs(b))
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert gap.p_value() == pytest.approx(welch.pvalue)
    assert gap.interval() == pytest.approx(tuple(welch.confidence_interval()))
    below = stats.ttest_ind(a, np.add(b, 0.25), equal_var=False, alternative="less")
    assert gap.p_reaching(0.25) == pytest.approx(below.pvalue)


def test_items_and_seeds_add_up():
    # V = 0.0004 and s²/S = 0.0009 / 3, which counts (3 + 1) / (3 - 1) times in the degrees of freedom.
    margin = stats.t.isf(0.025, 0.001**2 / (0.0006**2 / 2)) * sqrt(0.0007)
    assert of_runs([0.47, 0.5, 0.53], [0.02]).interval() == pytest.approx((0.5 - margin, 0.5 + margin))


def test_a_group_weighs_each_tasks_seeds_by_a_quarter():
    task = of_runs([0.47, 0.5, 0.53])
    margin = stats.t.isf(0.025, 4) * sqrt(2 * 0.0003 / 4)
    assert Estimate.mean_of([task, task]).interval() == pytest.approx((0.5 - margin, 0.5 + margin))


def test_all_pairs_at_once_equal_each_pair():
    rng = np.random.default_rng(0)
    teams = [of_runs(list(rng.normal(size=3)), rng.normal(size=50) / 20) for _ in range(4)]
    each = [[Gap.between(a, b).p_value() for b in teams] for a in teams]
    assert p_values(teams) == pytest.approx(np.array(each))


def test_holm_and_ranks():
    adjusted = ranks.holm(np.array([[0.04, 0.01, np.nan, 0.03, 0.6]]))
    assert adjusted[0] == pytest.approx([0.09, 0.04, np.nan, 0.09, 0.6], nan_ok=True)
    assert ranks.shared_ranks([0.9, 0.1 + 0.2, 0.3, 0.2]) == [1, 2, 2, 4]


def contest(teams, first_second, first_third, second_third):
    p = [
        [np.nan, first_second, first_third],
        [first_second, np.nan, second_third],
        [first_third, second_third, np.nan],
    ]
    return ranks.Contest(np.array([1, 2, 3]), np.array(list(teams)), np.array(p))


def test_a_lead_needs_only_the_plain_tests_and_a_range_only_its_own_corrections():
    assert contest("abc", 0.3, 0.01, 0.3).ranges() == [(1, 2), (1, 3), (2, 3)]
    assert not contest("abc", 0.3, 0.01, 0.3).has_a_verified_lead
    assert contest("abc", 0.04, 0.04, 0.3).ranges() == [(1, 1), (2, 3), (2, 3)]
    assert contest("aab", 0.9, 0.04, 0.3).ranges()[0] == (1, 1)  # its own other run does not contest it


def test_resamples_do_not_depend_on_how_they_are_cut_into_blocks(monkeypatch):
    whole = np.concatenate([block.drawn for block in resample.weights(50, 40, 7)])
    monkeypatch.setattr(resample, "BLOCK_CELLS", 350)
    assert (np.concatenate([block.drawn for block in resample.weights(50, 40, 7)]) == whole).all()
    assert (whole.sum(axis=1) == 50).all()


def right_on(items, of):
    return ["ab"[(n + (n not in items)) % 2] for n in range(of)]


def accuracy(*runs, of, **options):
    function = scorer.compare if runs[1:] else scorer.score
    sides = [right_on(items, of) for items in runs]
    return function(*sides, gold=right_on(range(of), of), metric="accuracy", **options).tasks["gold"]


@pytest.mark.parametrize(("right", "items"), [(20, 20), (19, 20), (95, 100), (100, 100), (300, 500)])
def test_a_small_or_high_accuracy_has_about_wilsons_interval(right, items):
    """Student's t and a step that resamples cannot see widen it a little."""
    low, high = accuracy(range(right), of=items, resamples=4000).ci
    expected = wilson(right / items, items)
    assert (low, high) == pytest.approx(expected, abs=0.15 * (expected[1] - expected[0]))
    assert low <= expected[0] + 0.002


@pytest.mark.parametrize(("wins", "losses"), [(4, 0), (5, 0), (6, 0), (8, 1), (15, 5), (40, 22)])
def test_few_differences_get_about_the_exact_tests_p(wins, losses):
    a = {*range(300), *range(300, 300 + wins)}
    b = {*range(300), *range(400, 400 + losses)}
    difference = accuracy(a, b, of=500, resamples=4000)
    exact = stats.binomtest(wins, wins + losses).pvalue
    assert (difference.better == "a") == (exact < 0.05) == (difference.ci[0] > 0)
    assert difference.p == pytest.approx(exact, abs=0.015)


def test_a_large_set_is_resampled_in_groups_to_the_same_width():
    low, high = accuracy(range(21_000), of=30_000).ci
    assert (high - low) / 2 == pytest.approx(1.96 * sqrt(0.7 * 0.3 / 30_000), rel=0.08)


@pytest.mark.parametrize(
    ("margin", "equivalent", "verdict"),
    [(0.038, True, "equivalent"), (0.013, False, "A is no worse"), (0.003, False, "no clear difference")],
)
def test_equivalence_is_two_one_sided_tests(margin, equivalent, verdict):
    """A wins 55 items and loses 45 of 2,000: the difference is 0.005, with a standard error of 0.005."""
    a = range(1455)
    b = {*range(1400), *range(1500, 1545)}
    difference = accuracy(a, b, of=2000, margin=margin, resamples=4000)
    assert (difference.equivalent, difference.verdict) == (equivalent, verdict)
    assert difference.no_worse == (margin > 0.005)
    z = (margin - 0.005 - 0.0005) / 0.005  # with half a step for continuity
    assert min(difference.p_equivalent, 0.5) == pytest.approx(min(stats.norm.sf(z), 0.5), abs=0.02)


def test_twenty_equal_answers_prove_no_equivalence():
    assert accuracy(range(20), range(20), of=20, margin=0.02).equivalent is False
    for margin in (0, -1, 2, "0.1"):
        with pytest.raises(scorer.ScorerError, match="margin"):
            accuracy(range(20), range(20), of=20, margin=margin)


def test_an_unclear_difference_says_what_would_narrow_it(tmp_path):
    gold = labelled(tmp_path, right_on(range(2000), 2000))
    wrong = {"steady": (400, 401, 402), "close": (401, 403, 404), "wild": (100, 400, 800)}
    for name, counts in wrong.items():
        start = 900 * (name == "close")
        runs = {
            f"t/seed{n}.txt": "\n".join(right_on({*range(2000)} - {*range(start, start + n)}, 2000))
            for n in counts
        }
        write(tmp_path / name, runs)
    said = {
        name: " ".join(cli("compare", tmp_path / "steady", tmp_path / name, "--gold", gold).stdout.split())
        for name in ("close", "wild")
    }
    assert "as large as 0.03" in said["close"]  # 1.96 × √800 / 2,000, and a little
    assert "more seeds would help little" in said["close"]
    assert "so add seeds" in said["wild"]


def test_compare_tests_another_metric_of_a_suite_and_those_reported():
    sides = TEAMS / "large", TEAMS / "base"
    by_metric = as_json("compare", *sides, "--gold", DEMO, "--metric", "entity_micro_f1")["tasks"][
        "demo-ner-hr"
    ]
    reported = as_json("compare", *sides, "--gold", DEMO, "--report", "entity_micro_f1")["tasks"][
        "demo-ner-hr"
    ]
    a, b = (scorer.score(side, gold=DEMO).tasks["demo-ner-hr"].metrics["entity_micro_f1"] for side in sides)
    assert (by_metric["metric"], by_metric["delta"]) == ("entity_micro_f1", pytest.approx(a - b))
    assert reported["metrics"]["entity_micro_f1"]["p"] == by_metric["p"] != reported["p"]


RIGHT_70 = table((n, "a" if n < 700 else "b") for n in range(1000))


def test_one_runs_interval_is_the_binomial_one(tmp_path):
    gold = labelled(tmp_path, ["a"] * 1000, labels=["a", "b"])
    low, high = (
        scorer.score(write(tmp_path / "p", {"t.tsv": RIGHT_70}), gold=gold, resamples=4000).tasks["t"].ci
    )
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
    result = scorer.score(write(tmp_path / "p", {"x.tsv": RIGHT_70, "y.tsv": RIGHT_70}), gold=gold)
    low, high = result.groups["g"].ci
    assert (low, high) == pytest.approx(result.tasks["x"].ci)


def test_a_submission_does_not_differ_from_itself():
    result = as_json("compare", TEAMS / "large", TEAMS / "large", "--gold", DEMO)
    assert {(d["delta"], d["p"]) for d in [*result["tasks"].values(), *result["groups"].values()]} == {(0, 1)}


def test_compare_is_paired_and_names_the_labels(tmp_path):
    # A is right on 20 items on which B is wrong: z = 0.02 / sqrt(0.02 * 0.98 / 1000) = 4.5. Unpaired, z < 1.
    gold = labelled(tmp_path, ["a"] * 1000, labels=["a", "b"])
    a = write(tmp_path / "a", {"t.tsv": RIGHT_70})
    b = write(tmp_path / "b", {"t.tsv": table((n, "a" if n < 680 else "b") for n in range(1000))})
    found, back = (scorer.compare(*sides, gold=gold, details=True).tasks["t"] for sides in ((a, b), (b, a)))
    assert (found.delta, found.labels) == (pytest.approx(0.02), {"a": pytest.approx(0.02)})
    assert stats.norm.isf(found.p / 2) == pytest.approx(4.5 * 19 / 20, rel=0.08)
    assert (found.verdict, back.verdict, back.p) == ("A is better", "B is better", found.p)
    assert "share of the difference" in cli("compare", a, b, "--gold", gold, "--details").stdout


def test_a_lower_error_wins(tmp_path):
    gold = labelled(tmp_path, range(50), metric="mse")
    found = scorer.compare([n + 1 for n in range(50)], [n + 2 for n in range(50)], gold=gold).tasks["t"]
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


def test_p_within_the_margin_is_a_t_tests_where_the_gap_lies_beyond_it():
    from scipy.stats import ttest_1samp

    rng = np.random.default_rng(0)
    gold = rng.normal(size=400)
    a, b = gold + rng.normal(size=400), gold + rng.normal(size=400) * 0.8
    gaps = np.abs(a - gold) - np.abs(b - gold)
    margin = 0.8 * gaps.mean()
    p = scorer.compare(a, b, gold=gold, metric="mae", margin=margin).tasks["gold"].p_equivalent
    assert p == pytest.approx(ttest_1samp(gaps, margin, alternative="less").pvalue, abs=0.03)

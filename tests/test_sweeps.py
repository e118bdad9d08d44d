"""Choosing a setting on dev, and reporting it on test. All predictions here are simulated."""

import random
import shutil

import pytest
from helpers import as_json, cli, suite, table, write

import scorer

PATTERN = "{system}/{task}/lr{setting}/seed{run}/{split}.tsv"
# The wrong items of 100 in each run, on dev and on test. The best on dev is never the best on test.
WRONG = {
    ("big", "1e-5"): ([20], [5, 7]),
    ("big", "3e-5"): ([10], [14, 16]),
    ("small", "1e-5"): ([8, 30], [1, 2]),
    ("small", "3e-5"): ([17, 19], [24, 28]),
}


def run(wrong):
    return table((n, "ab"[(n + (n < wrong)) % 2]) for n in range(100))


@pytest.fixture
def gold(tmp_path):
    rows = table([(n, "ab"[n % 2]) for n in range(100)], "id\tlabel")
    keys = {"kind": "classification", "gold": "t.tsv", "metric": "accuracy", "runs": 2}
    return suite(tmp_path, {"t.tsv": rows, "dev.tsv": rows}, t=keys | {"dev": "dev.tsv"}, other=keys)


@pytest.fixture
def sweep(tmp_path):
    files = {
        f"{system}/t/lr{rate}/seed{seed}/{split}.tsv": run(wrong)
        for (system, rate), sides in WRONG.items()
        for split, runs in zip(("dev", "test"), sides, strict=True)
        for seed, wrong in enumerate(runs, 1)
    }
    return write(tmp_path / "sweep", files)


def chosen(sweep, gold):
    rows = scorer.table(sweep, gold, pattern=PATTERN).tasks["t"]
    return {row.team: (row.setting, pytest.approx(row.dev_score)) for row in rows}


def test_the_best_mean_on_dev_is_reported_on_test(sweep, gold):
    rows = as_json("table", sweep, "--gold", gold, "--pattern", PATTERN)["tasks"]["t"]
    assert [(row["team"], row["score"], row["status"]) for row in rows] == [
        ("big", pytest.approx(0.85), "official"),
        ("small", pytest.approx(0.74), "official"),
    ]
    printed = cli("table", sweep, "--gold", gold, "--pattern", PATTERN, "--format", "markdown").stdout
    assert "| small | t | 3e-5 | 0.820 |" in printed


@pytest.mark.parametrize("harm", ["none", "shuffled", "absent"])
def test_the_choice_never_sees_a_test_file(sweep, gold, harm):
    for file in sweep.rglob("test.tsv"):
        if harm == "absent":
            file.unlink()
        elif harm == "shuffled":
            file.write_text(table(enumerate(random.Random(str(file.parent)).sample("ab" * 50, 100))))
    assert chosen(sweep, gold) == {"big": ("3e-5", 0.9), "small": ("3e-5", 0.82)}


def test_a_winner_with_no_test_runs_names_the_runs_to_make(sweep, gold):
    for file in sweep.glob("big/t/lr3e-5/*/test.tsv"):
        file.unlink()
    done = cli("table", sweep, "--gold", gold, "--pattern", PATTERN)
    assert done.exit_code == 1
    assert "big/t/lr3e-5/seed1/test.tsv" in done.stderr


def test_only_the_winner_needs_test_files_and_compare_chooses_too(sweep, gold):
    for file in sweep.glob("*/t/lr1e-5/*/test.tsv"):
        file.unlink()
    result = scorer.compare(sweep / "big", sweep / "small", gold=gold, pattern=PATTERN.partition("/")[2])
    assert (result.ok, result.tasks["t"].delta) == (True, pytest.approx(0.11))


def test_a_setting_may_stand_in_two_places(gold, tmp_path):
    wrong = {("1", "10"): 9, ("1", "20"): 4, ("2", "10"): 6}
    files = {
        f"t/lr{a}/checkpoint-{b}/{split}.tsv": run(n)
        for (a, b), n in wrong.items()
        for split in ("dev", "test")
    }
    result = scorer.score(
        write(tmp_path / "p", files),
        gold=gold,
        pattern=r"{task}\lr{setting}\checkpoint-{setting}\{split}.tsv",
    )
    assert (result.tasks["t"].setting, result.tasks["t"].score) == ("1, 20", 0.96)


def test_a_broken_dev_file_stops_the_choice_since_it_could_have_won(sweep, gold):
    write(sweep, {"big/t/lr1e-5/seed1/dev.tsv": "id\tprediction\n0\ta\n"})
    big, _ = sorted(scorer.table(sweep, gold, pattern=PATTERN).tasks["t"], key=lambda row: row.team)
    assert (big.status, big.setting) == ("invalid", None)


def test_the_dev_table_says_nothing_of_a_task_that_nobody_submitted(sweep, gold, tmp_path):
    shutil.copytree(
        sweep / "big/t/lr1e-5", tmp_path / "systems/big/t", ignore=shutil.ignore_patterns("test.tsv")
    )
    assert "not-built" not in cli("table", tmp_path / "systems", "--gold", gold, "--split", "dev").stderr
    shutil.copytree(tmp_path / "systems/big/t", tmp_path / "systems/big/other")
    assert "not-built" in cli("table", tmp_path / "systems", "--gold", gold, "--split", "dev").stderr


def test_the_dev_split_needs_dev_predictions(sweep, gold):
    for file in sweep.rglob("dev.tsv"):
        file.unlink()
    result = scorer.score(sweep / "big", gold=gold, split="dev", pattern=PATTERN.removeprefix("{system}/"))
    assert [problem.code for problem in result.problems if problem.severity == "error"] == ["no-predictions"]

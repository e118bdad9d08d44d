"""Means of metrics and of slices, absent and surplus items, frames, and what a leaderboard reports."""

import csv
import io

import pytest
from helpers import as_json, cli, codes, labelled, problem, scored, suite, table, write
from scipy.stats import pearsonr
from sklearn.metrics import f1_score

import scorer

TRUTH = [1, 0, 1, 1, 0, 0, 1, 0]
RUN = [1, 0, 0, 1, 0, 1, 1, 1]


@pytest.mark.parametrize("metric", [{"mean": ["accuracy", "binary_f1"]}, "mean(accuracy, binary_f1)"])
def test_a_mean_of_metrics(metric):
    task = scorer.score(RUN, gold=TRUTH, metric=metric, verify=True).tasks["gold"]
    assert (task.metric, task.score) == (
        "mean(accuracy, binary_f1)",
        pytest.approx((5 / 8 + f1_score(TRUTH, RUN)) / 2),
    )
    assert task.ci[0] < task.score < task.ci[1]


@pytest.mark.parametrize(
    ("metric", "cause"),
    [
        ({"mean": ["accuracy", "log_loss"]}, "cannot mix higher-is-better"),
        ({"mean": ["accuracy"]}, "two or more"),
        ({"name": "accuracy", "per": "slice"}, "needs a slice"),
        ({"name": "accuracy", "weigh": "size"}, "only with per"),
        ("f1", "'macro_f1' or 'micro_f1'"),
        ("precision_at", "needs the option k"),
    ],
)
def test_a_wrong_metric_names_its_cause(metric, cause):
    with pytest.raises(scorer.ScorerError, match=cause):
        scorer.score(RUN, gold=TRUTH, metric=metric)


@pytest.mark.parametrize(("weigh", "weights"), [({}, (1 / 2, 1 / 2)), ({"weigh": "size"}, (3 / 8, 5 / 8))])
def test_a_mean_over_slices(tmp_path, weigh, weights):
    truth, run = [1, 2, 4, 3, 1, 5, 2, 4], [1.5, 1, 4, 2, 2, 4, 1, 5]
    rows = [(n, "a" if n < 3 else "b", value) for n, value in enumerate(truth)]
    task = {
        "kind": "regression",
        "gold": "g.tsv",
        "metric": {"name": "pearson", "per": "slice", **weigh},
        "gold_layout": {"slice": "genre"},
    }
    result = scorer.score(
        run, gold=suite(tmp_path, {"g.tsv": table(rows, "id\tgenre\tlabel")}, t=task), verify=True
    )
    each = pearsonr(truth[:3], run[:3])[0], pearsonr(truth[3:], run[3:])[0]
    assert result.tasks["t"].score == pytest.approx(each[0] * weights[0] + each[1] * weights[1])


@pytest.mark.parametrize(
    ("keys", "score"),
    [({"missing": 0, "surplus": True}, 6 / 8), ({"missing": 0}, None), ({"surplus": True}, None)],
)
def test_missing_and_surplus(tmp_path, keys, score):
    gold = labelled(tmp_path, TRUTH, ids="abcdefgh", **keys)
    task = scored(tmp_path, {"p.tsv": table(zip("abcdefgz", RUN, strict=True))}, gold).tasks["t"]
    assert (task.score, task.status) == (score, "official" if score else "invalid")


@pytest.mark.parametrize(("average_over", "labels"), [("gold", ["a", "b"]), ("seen", None)])
def test_average_over(tmp_path, average_over, labels):
    truth, run = list("aabb"), list("aabc")
    gold = labelled(tmp_path, truth, metric="macro_f1", labels=list("abcd"), average_over=average_over)
    assert scorer.score(run, gold=gold, verify=True).tasks["t"].score == pytest.approx(
        f1_score(truth, run, labels=labels, average="macro")
    )


def test_a_python_metric_sees_all_columns(tmp_path):
    code = 'def both(g, r):\n    return ((g["a"] == r["a"]) & (g["b"] == r["b"]))[g["n"] > 1].mean()\n'
    task = {
        "kind": "classification",
        "gold": "g.csv",
        "column": "a",
        "metric": {"python": "m.py:both", "frames": True},
    }
    gold = suite(tmp_path, {"g.csv": "id,a,b,n\n1,x,p,1\n2,y,q,2\n3,x,q,10\n", "m.py": code}, t=task)
    assert (
        scored(tmp_path, {"p.csv": "id,a,b\n3,x,p\n1,y,p\n2,y,q\n"}, gold, allow_code=True).tasks["t"].score
        == 0.5
    )
    lacking = scored(tmp_path, {"p.csv": "id,a\n3,x\n1,y\n2,y\n"}, gold, allow_code=True)
    assert "column 'b'" in problem(lacking, "missing-value").message


def test_column_takes_a_number(tmp_path):
    gold, run = (
        table([(f"k{n}", "xy"[n % 2], label) for n, label in enumerate(side)], "") for side in (TRUTH, RUN)
    )
    task = {"kind": "classification", "gold": "g.tsv", "metric": "accuracy", "column": 3}
    assert (
        scored(tmp_path, {"p.tsv": run}, suite(tmp_path, {"g.tsv": gold}, t=task)).tasks["t"].score == 5 / 8
    )


def test_the_leaderboard_has_reported_metrics_and_other_runs(tmp_path):
    gold = labelled(tmp_path, TRUTH, combine="primary", report=["binary_recall"], positive="1")
    runs = {
        "a/t/teamPrimary.tsv": RUN,
        "a/t/contrastive1.tsv": [1, *TRUTH[1:-1], 1],
        "b/t/primary.tsv": [0] * 7 + [1],
    }
    teams = write(tmp_path / "teams", {path: table(enumerate(run)) for path, run in runs.items()})
    options = ["leaderboard", teams, "--gold", gold, "--out", tmp_path / "site", "--all-runs"]
    rows = [
        (row["team"], row["rank"], row["score"], row["metrics"]) for row in as_json(*options)["tasks"]["t"]
    ]
    assert rows == [
        ("a", 1, 5 / 8, {"binary_recall": 0.75}),
        ("b", 2, 3 / 8, {"binary_recall": 0}),
        ("a", None, 7 / 8, {"binary_recall": 1}),
    ]
    assert [
        row["binary_recall"] for row in csv.DictReader(io.StringIO(cli(*options, "--format", "csv").stdout))
    ] == ["0.75", "0.0", "1.0"]
    for name in ("index.html", "leaderboard.md", "leaderboard.tex"):
        page = (tmp_path / "site" / name).read_text("utf-8")
        assert "binary recall" in page
        assert "0.750" in page


@pytest.mark.parametrize(("run", "status"), [("aab", "provisional"), ("aaa", "official")])
def test_copies_count_once_unless_they_are_constant(tmp_path, run, status):
    assert (
        scorer.score([{"id": [0, 1, 2], "prediction": list(run)}] * 2, gold=labelled(tmp_path, "abb", runs=2))
        .tasks["t"]
        .status
        == status
    )


def test_a_pattern_that_splits_a_name_in_two_ways_says_so(tmp_path):
    task = {"kind": "classification", "gold": "g.tsv", "metric": "accuracy"}
    gold = suite(tmp_path, {"g.tsv": table(enumerate(TRUTH), "id\tlabel")}, hate=task, irony=task)
    teams = write(
        tmp_path / "teams",
        dict.fromkeys(["no_hate_irony_1.tsv", "my_team_hate_1.tsv"], table(enumerate(RUN))),
    )
    board = scorer.leaderboard(teams, gold, pattern="{team}_{task}_{run}.tsv")
    assert {name: [(row.team, row.status) for row in rows] for name, rows in board.tasks.items()} == {
        "hate": [("my_team", "official")],
        "irony": [("no_hate", "provisional")],
    }


def test_where_never_serves_the_test_rows_as_another_part(tmp_path):
    rows = table([(0, "a", "eval"), (1, "b", "eval"), (2, "a", "fit")], "id\tlabel\tpart")
    task = {
        "kind": "classification",
        "gold": "g.tsv",
        "train": "./g.tsv",
        "metric": "accuracy",
        "gold_layout": {"where": {"part": "eval"}},
    }
    done = cli(
        "gold", "export", "--gold", suite(tmp_path, {"g.tsv": rows}, t=task), "--out", tmp_path / "out"
    )
    assert (done.exit_code, (tmp_path / "out").exists()) == (2, False)


@pytest.mark.parametrize(
    ("run", "truth", "remedy"),
    [
        ([1, 0, 1], ["true", "false", "false"], 'keys={"label_map": {"0": "false", "1": "true"}}'),
        (["positive", "neg", "neg"], ["pos", "neg", "pos"], "label_map"),
    ],
)
def test_a_refusal_names_the_likely_keyword(run, truth, remedy):
    message = problem(scorer.score(run, gold=truth), "unknown-label").message
    assert remedy in message
    assert "--" not in message


def test_the_score_comes_first_with_precision_and_recall(tmp_path):
    write(tmp_path, {"g.txt": "a\na\nb\nb\n", "p.txt": "a\na\nb\nc\n"})
    done = cli(tmp_path / "p.txt", "--gold", tmp_path / "g.txt", "--resamples", 0)
    assert "macro F1 0.556 precision 0.667 recall 0.500" in " ".join(done.stdout.split())
    assert codes(scorer.score(tmp_path / "p.txt", gold=tmp_path / "g.txt")) == []


def test_unlabelled_holds_in_any_letter_case():
    result = scorer.score(list("abaa"), gold=["a", "b", "unk", "UNK"], keys={"unlabelled": ["UNK"]})
    assert result.tasks["gold"].score == 1


@pytest.mark.parametrize(
    ("names", "ranked"),
    [
        (["t_primay", "t_contrastive1"], None),
        (["t_contrastive1", "t_contrastive2"], None),
        (["t_contrastive1"], None),
        (["t_bert", "t_xlmr"], None),
        (["t_run2", "t_run1"], "1"),
        (["t_contrastive1", "t_primary"], "primary"),
        (["t"], "1"),
    ],
)
def test_no_other_run_stands_in_for_the_primary_one(tmp_path, names, ranked):
    files = {f"{name}.tsv": table(enumerate("ab" + "ab"[at] * 2)) for at, name in enumerate(names)}
    result = scored(tmp_path, files, labelled(tmp_path, "abab", combine="primary"))
    if ranked:
        assert result.tasks["t"].run == ranked
    else:
        assert result.tasks["t"].status == "invalid"
        assert "'primary'" in problem(result, "no-predictions").message

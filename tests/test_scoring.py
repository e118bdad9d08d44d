"""Statuses, groups, warnings, the command line's manners and the Python interface."""

import csv
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import (
    CASES,
    DEMO,
    MINI,
    NER,
    NLI,
    SENTI,
    TEAMS,
    as_json,
    cli,
    codes,
    labelled,
    pairs,
    problem,
    scored,
    sentences,
    table,
    text,
    tree,
    write,
)

import scorer
from scorer.kinds.regression import Regression
from scorer.metrics import numbers as regression

TWEETS = 0.872222222222  # from cases.tsv
THREE_SEEDS = CASES / "preds/runs-clean"


def test_a_task_is_the_mean_of_its_runs():
    result = as_json(THREE_SEEDS, "--gold", MINI)
    task = result["tasks"]["senti"]
    runs = [run["metrics"]["r2"] for run in task["runs"]]
    assert (result["schema"], result["submission"], result["suite"]) == (1, "runs-clean", "mini")
    assert (task["status"], task["metric"], result["groups"]) == ("official", "r2", {})
    assert (task["score"], task["std"]) == pytest.approx((statistics.mean(runs), statistics.stdev(runs)))
    assert task["ci"][0] < task["score"] < task["ci"][1] <= 1
    assert task["runs"][0]["files"] == ["senti/seed1.tsv"]
    assert list(task["runs"][0]["metrics"]) == ["r2", "pearson", "spearman", "mse", "rmse", "mae"]


@pytest.mark.parametrize(
    ("tweets", "status", "score"),
    [
        (text("conll-odd-tokens"), "provisional", (NER + TWEETS) / 2),
        ("", "invalid", None),
        (None, "incomplete", None),
    ],
    ids=["provisional", "invalid", "incomplete"],
)
def test_a_group_has_its_tasks_worst_status(tmp_path, tweets, status, score):
    files = {f"ner/seed{n}.conll": text("conll-clean") for n in (1, 2, 3)}
    result = scored(tmp_path, files | ({} if tweets is None else {"tweets.conll": tweets}))
    assert (result.groups["entities"].status, result.groups["entities"].score) == (
        status,
        pytest.approx(score),
    )
    assert (result.tasks["ner"].status, result.tasks["ner"].score) == ("provisional", pytest.approx(NER))
    assert "Identical runs count once" in next(
        p.message for p in result.problems if p.task == "ner" and p.code == "run-count"
    )


def test_strict_fails_a_provisional_submission():
    one = [CASES / "preds/table-clean", "--gold", MINI]
    assert [cli(*one).exit_code, cli(*one, "--strict").exit_code] == [0, 1]
    assert cli("validate", *one, "--strict").exit_code == 1
    assert cli(THREE_SEEDS, "--gold", MINI, "--strict").exit_code == 0


def test_a_metric_that_does_not_exist_is_null():
    run = as_json(CASES / "preds/table-constant-r2", "--gold", MINI)["tasks"]["senti"]["runs"][0]
    assert (run["metrics"]["pearson"], run["metrics"]["spearman"]) == (None, None)


def test_verify_catches_a_wrong_formula(monkeypatch):
    wrong = replace(regression.METRICS["mae"], formula=lambda pair, w: regression.mae(pair, w) + 1e-8)
    monkeypatch.setitem(Regression().metrics(), "mae", wrong)
    assert scorer.score(THREE_SEEDS, gold=MINI).ok
    assert set(codes(scorer.score(THREE_SEEDS, gold=MINI, verify=True))) == {"verify-failed"}


def test_the_signature_follows_the_gold_and_not_its_place(tmp_path):
    def signature():
        return scorer.score(THREE_SEEDS, gold=gold).signature

    gold = shutil.copytree(MINI, tmp_path / "copy")
    write(gold, {name: data.replace(b"\n", b"\r\n") for name, data in tree(gold).items()})
    assert signature() == scorer.score(THREE_SEEDS, gold=MINI).signature
    seen = {signature(), scorer.score(THREE_SEEDS, gold=gold, lenient=True).signature}
    for name, old, new in [("senti.tsv", b"\t5", b"\t4"), ("suite.toml", b'"r2"', b'"mae"')]:
        write(gold, {name: (gold / name).read_bytes().replace(old, new)})
        seen.add(signature())
    assert len(seen) == 4


TRUTH = ["a", "b", "b", "c", "a"] * 20


@pytest.mark.parametrize(
    ("predicted", "code", "words"),
    [
        (["a"] * 100, "below-baseline", "commonest label"),
        ([{"a": "b", "b": "a"}.get(label, label) for label in TRUTH], "below-baseline", "swapped"),
        (sorted(TRUTH), "below-baseline", "whose accuracy is 0.400"),
        (TRUTH, "matches-gold", "gold column"),
    ],
)
def test_sanity_warnings(tmp_path, predicted, code, words):
    result = scorer.score(predicted, gold=labelled(tmp_path, TRUTH))
    assert result.ok
    assert words in problem(result, code).message


def test_a_fair_run_gets_no_warning(tmp_path):
    result = scorer.score(["c"] * 20 + TRUTH[20:], gold=labelled(tmp_path, TRUTH))
    assert (result.ok, codes(result, "warning")) == (True, [])


def test_a_reversed_scale_is_noticed(tmp_path):
    truth = [n * n % 31 for n in range(3, 33)]
    result = scorer.score([30 - value for value in truth], gold=labelled(tmp_path, truth, metric="pearson"))
    assert "reversed" in problem(result, "below-baseline").message


def test_the_table_fits_80_columns_and_problems_go_to_standard_error():
    done = cli(TEAMS / "one-seed", "--gold", DEMO, "--details")
    assert max(map(len, done.output.splitlines())) <= 80
    assert "run-count" in done.stderr
    assert "run-count" not in done.stdout
    for part in ("entity F1", "1/3", "overall", "demo-ner-hr: runs", "B-per"):
        assert part in done.stdout
    assert cli(TEAMS / "one-seed", "--gold", DEMO, "--format", "json").stderr == ""


def test_every_format_has_the_score():
    shown = {
        form: cli(CASES / "preds/table-clean", "--gold", MINI, "--format", form).stdout
        for form in ("table", "markdown", "csv", "latex")
    }
    assert float(next(csv.DictReader(shown["csv"].splitlines()))["score"]) == pytest.approx(NLI, abs=1e-12)
    assert r"| nli | macro\_f1 | 0.709 |" in shown["markdown"]
    assert r"nli & macro F1 & 0.709 &" in shown["latex"]
    assert shown["table"].count("Not submitted: ner, tweets, choice, senti, sts.") == 1


def test_a_users_text_cannot_steer_the_terminal(tmp_path):
    preds = write(
        tmp_path / "[red]\x1b[2J", {"nli.tsv": table([("p101", "\x1b]0;x\x07")]), "\x1b[1m.txt": "x"}
    )
    for form in ("table", "json", "markdown", "csv", "latex"):
        assert "\x1b" not in cli(preds, "--gold", MINI, "--format", form, color=True).output
    assert "[red]" in cli(preds, "--gold", MINI).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["no/such/folder", "--gold", MINI], "no file or folder"),
        (["valdate", THREE_SEEDS], "'validate'"),
        ([THREE_SEEDS, "--gold", "no/such/gold"], "gold fetch"),
        ([THREE_SEEDS, "--gold", MINI, "--task", "sentti"], "'senti'"),
        ([THREE_SEEDS, "--gold", MINI, "--task", "senti", "--task", "nre"], "no task"),
        ([THREE_SEEDS, "--gold", MINI, "--suite", "x"], "'mini'"),
        ([THREE_SEEDS, "--gold", MINI, "--resamples", -1], "resamples"),
        ([THREE_SEEDS, "--gold", MINI, "--metric", "mae"], "one gold file"),
        ([THREE_SEEDS, "--gold", MINI / "senti.tsv", "--metric", "bleu"], "'pearson'"),
        ([THREE_SEEDS, "--gold", MINI, "--html", MINI / "senti.tsv"], "not end in .html"),
    ],
)
def test_a_wrong_call_exits_with_2(arguments, words):
    done = cli(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert words in done.stderr


@pytest.mark.parametrize(
    ("case", "gold", "options", "metric", "score"),
    [
        ("conll-clean", "ner.conll", ["--metric", "macro_f1"], "macro_f1", NER),
        ("conll-clean", "ner.conll", [], "entity_micro_f1", 2 * 6 / (11 + 11)),
        ("table-clean", "nli.tsv", [], "macro_f1", NLI),
        ("table-pearson", "sts.tsv", [], "pearson", 0.961132106555),
        ("table-title", "senti.tsv", ["--kind", "regression", "--metric", "r2"], "r2", SENTI),
    ],
)
def test_one_gold_file_needs_no_suite(tmp_path, case, gold, options, metric, score):
    file = write(tmp_path, {"out.txt": text(case)}) / "out.txt"
    result = as_json(file, "--gold", MINI / gold, *options)
    (task,) = result["tasks"].values()
    assert (task["status"], task["metric"], task["score"]) == ("official", metric, pytest.approx(score))
    assert "assumed" in [found["code"] for found in result["problems"]]


def run(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", check=True, env=os.environ | environment
    )


def test_help_imports_neither_numpy_nor_pandas():
    done = run("-X", "importtime", "-m", "scorer", "--help")
    assert "Examples:" in done.stdout
    assert "click" in done.stderr
    assert "numpy" not in done.stderr
    assert "pandas" not in done.stderr


def test_scoring_imports_no_slow_library_and_prints_to_any_terminal():
    done = run("-X", "importtime", "-m", "scorer", "demo", PYTHONIOENCODING="ascii")
    assert re.search(r"overall .* 0\.\d+–0\.\d+", done.stdout)  # in UTF-8, whatever the code page
    assert not {"pandas", "scipy", "sklearn"} & {line.split()[-1] for line in done.stderr.splitlines()}


@pytest.mark.parametrize(("value", "coloured"), [("", True), ("1", False)])
def test_no_color(value, coloured):
    on_a_terminal = "import pty, sys; pty.spawn([sys.executable, '-m', 'scorer', 'demo'])"
    assert ("\x1b[" in run("-c", on_a_terminal, NO_COLOR=value, TERM="xterm").stdout) == coloured


def test_version():
    assert cli("--version").stdout == f"score-submission {scorer.__version__}\n"


IDS, LABELS = map(list, zip(*pairs("table-clean"), strict=True))


@pytest.mark.parametrize(
    "run",
    [
        LABELS,
        np.array(LABELS),
        pd.Series(LABELS),
        pd.Series(LABELS, IDS)[::-1],
        pd.DataFrame({"id": IDS, "prediction": LABELS})[::-1],
        dict(zip(IDS[::-1], LABELS[::-1], strict=True)),
    ],
)
def test_predictions_in_memory(run, capsys):
    assert scorer.score(run, gold=MINI, task="nli").tasks["nli"].score == pytest.approx(NLI)
    for runs, seeds in [([run, run], ["1", "2"]), ({7: run, 13: run}, ["7", "13"])]:
        task = scorer.score({"nli": runs}, gold=MINI).tasks["nli"]
        assert (task.score, [found.seed for found in task.runs]) == (pytest.approx(NLI), seeds)
    assert capsys.readouterr() == ("", "")


def test_tags_in_memory():
    tags = [[tag for _, tag in sentence] for sentence in sentences(text("conll-clean"))]
    for runs in (1, 3, len(tags)):
        task = scorer.score({"ner": tags if runs == 1 else [tags] * runs}, gold=MINI).tasks["ner"]
        assert (task.score, len(task.runs)) == (pytest.approx(NER), runs)
    assert codes(scorer.validate({"ner": tags[1:]}, gold=MINI)) == ["token-count"]


def test_results_are_the_command_lines():
    result = scorer.score(TEAMS / "large", gold=DEMO)
    assert isinstance(result, scorer.Result)
    assert result.to_dict() == json.loads(cli("demo", "--format", "json").stdout)
    assert result.to_frame().set_index("name").score["overall"] == result.groups["overall"].score
    assert len(scorer.compare(TEAMS / "large", TEAMS / "base", gold=DEMO).to_frame()) == 5
    assert list(scorer.validate(TEAMS / "large", gold=DEMO).to_frame().status) == ["official"] * 4
    with pytest.raises(scorer.ScorerError, match="which task"):
        scorer.score(LABELS, gold=MINI)


@pytest.mark.parametrize("wrong", [{"task": [1]}, {"resamples": None}, {"random_seed": 0.5}, {"gold": 1}])
def test_an_argument_of_the_wrong_type_is_named(wrong):
    with pytest.raises(scorer.ScorerError, match=f"`{next(iter(wrong))}` must be"):
        scorer.score(THREE_SEEDS, **{"gold": MINI} | wrong)


def test_a_routine_warning_is_printed_once_for_a_tasks_runs(tmp_path):
    runs = {f"t/seed{n}.txt": f"1\n2\n{10 + n}\n" for n in (1, 2, 3)}
    gold = labelled(tmp_path, [1, 2, 3], metric="pearson", range=[0, 5])
    printed = " ".join(cli(write(tmp_path / "preds", runs), "--gold", gold).stderr.split())
    assert printed.count("[out-of-range]") == 1
    assert "3 values in 3 files" in printed
    detailed = cli(tmp_path / "preds", "--gold", gold, "--details").stderr
    assert "Likewise in t/seed2.txt:3, t/seed3.txt:3." in " ".join(detailed.split())


def test_errors_in_memory_name_the_run_and_the_item_and_no_file():
    result = scorer.score({"nli": {7: LABELS, 13: [*LABELS[:2], "Maybe", *LABELS[3:]]}}, gold=MINI)
    found = problem(result, "unknown-label")
    assert found.message.startswith("Run 13: Found 'Maybe' (item 3)")
    assert {(p.file, p.line) for p in result.problems} == {(None, None)}
    assert [run.files for run in result.tasks["nli"].runs] == [(), ()]


def test_a_table_that_is_too_wide_cuts_no_figure_or_name():
    printed = cli(TEAMS / "large", "--gold", DEMO, "--report", "mcc", "--report", "rmse").stdout
    for name, task in scorer.score(TEAMS / "large", gold=DEMO).tasks.items():
        (row,) = (line for line in printed.splitlines() if line.startswith(f"{name} "))
        assert f"{task.score:.3f} ± {task.std:.3f}" in row
        assert f"{task.ci[0]:.3f}–{task.ci[1]:.3f}" in row
        assert row.endswith("official")


def test_confusions_are_means_over_the_runs():
    runs = {"1": list("bacc"), "2": list("baba"), "3": list("aabb")}
    result = scorer.score(runs, gold=list("aabc"), details=True)
    (task,) = result.tasks.values()
    assert task.details.confusion.labels == ["a", "b", "c"]
    expected = np.array([[4, 2, 0], [0, 2, 1], [1, 1, 1]]) / 3
    assert np.array(task.details.confusion.cells) == pytest.approx(expected)
    found = {(pair.gold, pair.predicted): pair.count * 3 for pair in task.details.confusions}
    assert found == pytest.approx({("a", "b"): 2, ("b", "c"): 1, ("c", "a"): 1, ("c", "b"): 1})

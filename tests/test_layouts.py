"""Finding the runs in folders and archives."""

import shutil

import pytest
from helpers import CASES, MINI, SENTI, cli, codes, labelled, problem, scored, suite, tree, write

import scorer

RUNS = list(tree(CASES / "preds/runs-clean").values())
MEAN = 0.778354942376  # from cases.tsv


@pytest.mark.parametrize(
    "layout",
    [
        "senti/seed{}.tsv",
        "seed_{}/senti.tsv",
        "out/XLM-R.SENTI.run-{}.txt",
        "senti/{}/predictions.tsv",
        "senti_s{}/test.tsv",
        "senti-lr3e-5/seed={}/epoch5/preds.tsv",
        "senti/seed{}",
    ],
)
def test_task_and_seed_may_stand_anywhere(tmp_path, layout):
    result = scored(
        tmp_path, {layout.format(seed): run for seed, run in zip((2, 13, 100), RUNS, strict=True)}
    )
    task = result.tasks["senti"]
    assert (task.status, task.score) == ("official", pytest.approx(MEAN))
    assert [run.seed for run in task.runs] == ["2", "13", "100"]


@pytest.mark.parametrize("kind", ["zip", "gztar", "tar"])
def test_an_archive_is_read_like_a_folder_and_is_not_unpacked(tmp_path, kind):
    files = {f"a/b/senti/seed{n}.tsv": run for n, run in enumerate(RUNS)}
    write(tmp_path / "in", files | {"__MACOSX/senti/seed1.tsv": "x", "a/b/senti/._seed1.tsv": "x"})
    archive = shutil.make_archive(tmp_path / "out/team", kind, tmp_path / "in")
    before = tree(tmp_path)
    result = scorer.score(archive, gold=MINI)
    assert (result.submission, result.problems) == ("team", ())
    assert result.tasks["senti"].score == pytest.approx(MEAN)
    assert tree(tmp_path) == before


def test_the_longest_whole_word_name_wins(tmp_path):
    keys = {"kind": "classification", "gold": "g.tsv", "metric": "accuracy"}
    gold = suite(tmp_path, {"g.tsv": "id\tlabel\n1\ta\n2\tb\n"}, **{"copa-sr": keys, "copa-sr-lat": keys})
    result = scored(tmp_path, {"COPA_SR_LAT_seed1.txt": "a\nb", "copa-srb.txt": "a\na"}, gold)
    assert {name: task.score for name, task in result.tasks.items()} == {"copa-sr-lat": 1}
    assert "Did you mean 'copa-sr'" in problem(result, "ignored-file").message


def test_dev_predictions_and_bookkeeping_are_not_runs(tmp_path):
    others = ["dev_predictions.tsv", "config.json", "model.safetensors", "train.log"]
    result = scored(
        tmp_path, {f"senti/seed1/{name}": "x" for name in others} | {"senti/seed1/pred.tsv": RUNS[0]}
    )
    assert result.tasks["senti"].score == pytest.approx(SENTI)
    assert codes(result, "warning").count("ignored-file") == len(others)


@pytest.mark.parametrize(
    ("names", "status", "seeds"),
    [
        (["senti/first.tsv", "senti/final.tsv"], "invalid", []),
        (["bert/senti.tsv", "xlmr/senti.tsv"], "invalid", []),
        (["senti/fold1.tsv", "senti/fold2.tsv"], "invalid", []),
        (["senti/checkpoint-5/pred.tsv", "senti/checkpoint-10/pred.tsv"], "provisional", ["1"]),
        (["senti/bert_13.tsv", "senti/bert_42.tsv"], "provisional", ["13", "42"]),
        (["senti/bert_seed1.tsv", "senti/xlmr_seed2.tsv"], "provisional", ["1", "2"]),
        (["senti/predictions_1.tsv", "senti/predictions_2.tsv"], "official", ["1", "2"]),
        (["senti/run1_seed13/p.tsv", "senti/run2_seed42/p.tsv"], "official", ["13", "42"]),
    ],
)
def test_only_seeds_make_an_official_mean(tmp_path, names, status, seeds):
    keys = {"kind": "regression", "gold": "g.tsv", "metric": "r2"}
    gold = suite(tmp_path, {"g.tsv": (MINI / "senti.tsv").read_bytes()}, senti=keys)
    result = scored(tmp_path, dict(zip(names, RUNS, strict=False)), gold)
    assert (result.tasks["senti"].status, [run.seed for run in result.tasks["senti"].runs]) == (status, seeds)
    assert any("pattern=" in found.message for found in result.problems) == (status != "official")


def test_a_pattern_says_which_files_are_runs(tmp_path):
    files = {
        f"SENTI/{model}/dev-{n}.out": run for model, run in zip("abc", RUNS, strict=True) for n in (5, 9)
    }
    result = scored(tmp_path, files, pattern="{task}/{run}/*-9.out")
    task = result.tasks["senti"]
    assert (task.status, task.score) == ("official", pytest.approx(MEAN))
    assert [run.files for run in task.runs] == [(f"SENTI/{model}/dev-9.out",) for model in "abc"]
    assert codes(scored(tmp_path, {}, pattern="{task}/{run}/*.out")) == ["duplicate-run"] * 3
    assert "fits the pattern" in problem(scored(tmp_path, {}, pattern="{task}.tsv"), "no-predictions").message
    for wrong, words in [
        ("{tsk}/*", "no field"),
        ("*/*/*", "several tasks"),
        ("{task}/*/dev-{step}.out", "steps"),
    ]:
        with pytest.raises(scorer.ScorerError, match=words):
            scored(tmp_path, {}, pattern=wrong)


def test_a_trainers_folders_print_one_line_about_the_rest(tmp_path):
    rest = ["config.json", "model.safetensors", "eval_results.json", "README.md", "training_args.bin"]
    rest += [f"checkpoint-{n}/{name}" for n in (1, 2) for name in ("optimizer.pt", "predictions.txt")]
    for seed, run in enumerate(RUNS):
        write(tmp_path / f"senti/seed{seed}", dict.fromkeys(rest, "x") | {"predict_results_None.txt": run})
    done = cli(tmp_path, "--gold", MINI)
    assert done.stderr == "warning[ignored-file] Skipped 27 files, such as 'README.md'\n"
    assert "official" in done.stdout


def test_files_for_another_suites_tasks_are_named(tmp_path):
    shutil.copytree(MINI, tmp_path / "gold/mini")
    files = {"senti.tsv": RUNS[0], "nli.tsv": "x", "copa-hr/seed1.txt": "0"} | {
        f"{n}.bin": "" for n in range(30)
    }
    done = cli(write(tmp_path / "p", files), "--gold", tmp_path / "gold")
    assert "'copa-hr' of the suite benchich" in done.stderr


def test_two_spellings_of_one_seed_are_a_duplicate(tmp_path):
    assert codes(scored(tmp_path, {"senti/seed1.tsv": RUNS[0], "senti/seed01.tsv": RUNS[1]})) == [
        "duplicate-run"
    ]


def test_a_copy_in_another_form_is_still_a_copy(tmp_path):
    files = {"senti/seed1.tsv": RUNS[0], "senti/seed2.json": "[0.5, 2.75, 4.25, 1.5, 2.5, 3.125, 1, 3.5]"}
    assert problem(scored(tmp_path, files), "identical-runs").file == "senti/seed2.json"


def test_a_single_file_needs_its_task(tmp_path):
    file = write(tmp_path / "x/y", {"out.txt": RUNS[0]}) / "out.txt"
    assert 'task="senti"' in problem(scorer.score(file, gold=MINI), "no-predictions").message
    assert scorer.score(file, gold=MINI, task="senti").tasks["senti"].score == pytest.approx(SENTI)


def test_task_picks_one_of_many(tmp_path):
    assert list(scored(tmp_path, {"senti.tsv": RUNS[0], "nli.tsv": ""}, task="senti").tasks) == ["senti"]


def test_the_submissions_tasks_pick_the_suite(tmp_path, monkeypatch):
    shutil.copytree(MINI, tmp_path / "gold/mini")
    labelled(tmp_path / "gold", "ab")
    preds = write(tmp_path / "p", {"senti.tsv": RUNS[0]})
    monkeypatch.chdir(tmp_path)
    assert scorer.score(preds).suite == "mini"
    assert list(scorer.score(preds, suite="own").tasks) == ["t"]  # its one task has every file
    monkeypatch.setenv("SCORER_GOLD", str(tmp_path / "gold/own"))
    assert scorer.score(preds).suite == "own"


def test_two_suites_that_fit_are_not_chosen_between(tmp_path):
    for name in ("dev", "test"):
        shutil.copytree(MINI, tmp_path / name)
    done = cli(CASES / "preds/runs-clean", "--gold", tmp_path)
    assert (done.exit_code, "--suite" in done.stderr) == (2, True)
    assert cli(CASES / "preds/runs-clean", "--gold", tmp_path, "--suite", "dev").exit_code == 0


def test_gold_that_is_not_built_names_its_command(tmp_path):
    done = cli(write(tmp_path / "p", {"hr500k/seed1.conll": "a\tO\n"}), "--gold", tmp_path / "gold")
    assert done.exit_code == 2
    assert "score-submission gold fetch benchich" in done.stderr


def test_a_submission_wins_over_the_test_set_and_the_sample_beside_it(tmp_path):
    files = {
        "senti/test.tsv": RUNS[1],
        "senti/sample_submission.tsv": RUNS[2],
        "senti/submission.tsv": RUNS[0],
    }
    assert scored(tmp_path, files).tasks["senti"].score == pytest.approx(SENTI)


def test_a_dev_file_among_the_seeds_is_no_run(tmp_path):
    result = scored(tmp_path, {"senti/seed1_test.tsv": RUNS[0], "senti/seed2_dev.tsv": RUNS[1]})
    assert problem(result, "ignored-file").file == "senti/seed2_dev.tsv"
    assert result.tasks["senti"].score == pytest.approx(SENTI)

"""The real benchmarks, with the submissions and scores that their authors published."""

import csv
import json
from functools import cache
from xml.etree import ElementTree

import pytest
from helpers import as_json, cli, codes, problem, scored, sentences, tree
from sklearn.metrics import f1_score

import scorer


def test_all_expected_values(data, real_gold):
    @cache
    def result(suite, system):
        return scorer.score(data / "submissions" / suite / system, gold=real_gold, resamples=0)

    with (data / "expected.tsv").open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    assert len(expected) == 159
    for row in expected:
        found = result(row["suite"], row["system"])
        assert found.ok
        (run,) = found.tasks[row["task"]].runs
        assert run.metrics[row["metric"]] == pytest.approx(float(row["value"]), abs=1e-9), row


def test_bertic_is_printed_as_published(data, real_gold):
    done = cli(data / "submissions/benchich/bertic", "--gold", real_gold, "--verify")
    rows = [line.split() for line in done.stdout.splitlines()[2:7]]
    assert [row[2] for row in rows] == ["0.925", "0.787", "0.930", "0.793", "0.611"]
    assert max(map(len, done.output.splitlines())) <= 80
    assert (done.exit_code, len(done.stderr.splitlines()) <= 8) == (0, True)


def test_the_untouched_output_folder_of_run_ner(data, real_gold):
    """The token macro F1 is scikit-learn's, and the entity F1 is the script's own."""
    folder = data / "run-ner-output"
    own = json.loads((folder / "setimes-sr/seed1/predict_results.json").read_bytes())
    result = scorer.score(folder, gold=real_gold, resamples=0)
    task = result.tasks["setimes-sr"]
    assert codes(result) == []
    assert [run.files for run in task.runs] == [("setimes-sr/seed1/predictions.txt",)]
    assert task.score == pytest.approx(0.138942780651, abs=1e-9)
    assert task.metrics["entity_micro_f1"] == pytest.approx(own["predict_f1"], abs=1e-9)


def test_sizes_and_the_split_are_pinned(real_gold):
    tasks = {task["name"]: task for task in as_json("gold", "check", "--gold", real_gold)["tasks"]}
    sizes = {name: (task["units"], task["items"]) for name, task in tasks.items() if task["state"] == "ready"}
    assert len(tasks) == 19
    assert sizes == {
        "hr500k": (2486, 51190),
        "reldi-hr": (775, 8952),
        "setimes-sr": (520, 11421),
        "reldi-sr": (668, 9122),
        "parlasent-bcs": (2600, 2600),
        **{f"copa-{language}": (500, 500) for language in ("hr", "sr", "sr-lat", "sl", "mk")},
        **dict.fromkeys(("assin-rte", "assin-sts"), (4000, 4000)),
        **dict.fromkeys(("assin2-rte", "assin2-sts"), (2448, 2448)),
        "hatebr2-binary": (700, 700),
    }
    assert tasks["hatebr2-binary"]["fingerprint"] == "93cec28e13d4"


def test_fetching_again_gives_the_same_bytes(data, real_gold, tmp_path):
    for _ in range(2):
        assert cli("gold", "fetch", "pelle", "--from", data / "sources", "--gold", tmp_path).exit_code == 0
        assert tree(tmp_path / "pelle") == tree(real_gold / "pelle")


def test_a_file_without_multiword_rows_is_told_so(data, real_gold, tmp_path):
    source = (data / "sources/reldi-normtagner-hr-test.conllu").read_text(encoding="utf-8")
    words = "".join(
        line for line in source.splitlines(True) if "-" not in line.partition("\t")[0] or "#" in line
    )
    assert scored(tmp_path / "a", {"reldi-hr.conllu": source}, real_gold).tasks["reldi-hr"].score == 1
    for lenient in (False, True):
        result = scored(tmp_path / "b", {"reldi-hr.conllu": words}, real_gold, lenient=lenient)
        assert "exactly the 20 multiword range rows" in problem(result, "token-count").message
        assert not result.ok


def test_a_shift_by_one_token_is_one_error(real_gold, tmp_path):
    rows = [
        row
        for sentence in sentences((real_gold / "benchich/hr500k.conll").read_text("utf-8"))
        for row in sentence
    ]
    del rows[99]
    result = scored(tmp_path, {"hr500k.conll": "".join(f"{token}\tO\n" for token, _ in rows)}, real_gold)
    assert codes(result) == ["token-count"]
    assert problem(result, "token-count").line == 100


def test_swapped_assin_variants_are_refused(data, real_gold, tmp_path):
    team = data / "submissions/pelle/english"
    files = {
        "assin-ptbr.xml": (team / "assin-ptpt.xml").read_bytes(),
        "assin-ptpt.xml": (team / "assin-ptbr.xml").read_bytes(),
    }
    assert set(codes(scored(tmp_path, files, real_gold))) == {"token-mismatch"}
    assert set(codes(scored(tmp_path / "half", {"assin-ptbr.xml": files["assin-ptpt.xml"]}, real_gold))) == {
        "missing-items"
    }


def test_one_gold_file_stands_in_for_the_assin_script(data, real_gold):
    file = data / "submissions/pelle/english/assin2.xml"
    alone = scorer.score(file, gold=data / "sources/assin2-test.xml", resamples=0).tasks
    in_suite = scorer.score(file, gold=real_gold, resamples=0).tasks
    assert [task.score for task in alone.values()] == pytest.approx(
        [task.score for task in in_suite.values()]
    )
    assert [task.status for task in alone.values()] == ["official"] * 2
    assert list(alone) == ["assin2-test-rte", "assin2-test-sts"]


@pytest.mark.parametrize(
    ("suite", "task", "best"),
    [("benchich", "hr500k", "bertic"), ("benchich", "copa-hr", "gpt-4"), ("pelle", "assin2-sts", None)],
)
def test_leaderboards_of_the_published_systems(data, real_gold, tmp_path, suite, task, best):
    done = cli("leaderboard", data / "submissions" / suite, "--gold", real_gold, "--out", tmp_path / "out")
    board = json.loads((tmp_path / "out/leaderboard.json").read_bytes())
    scores = [row["score"] for row in board["tasks"][task]]
    assert done.exit_code == 0
    assert all(team["ok"] for team in board["teams"].values())
    assert scores == sorted(scores, reverse=True)
    assert best in (None, board["tasks"][task][0]["team"])


def assert_shares(difference, gold, a, b):
    labels = sorted(set(gold))
    gaps = f1_score(gold, a, labels=labels, average=None) - f1_score(gold, b, labels=labels, average=None)
    assert difference.labels == pytest.approx(dict(zip(labels, gaps / len(labels), strict=True)), abs=1e-12)
    assert sum(difference.labels.values()) == pytest.approx(difference.delta, abs=1e-12)


def test_the_shares_of_a_gap_on_assin_are_the_differences_of_scikit_learn(data, real_gold):
    def labels(*files):
        pairs = (pair for file in files for pair in ElementTree.parse(file).getroot())
        return [pair.get("entailment") for pair in pairs]

    systems = [data / "submissions/pelle" / name for name in ("ensemble", "english")]
    gold = labels(*(data / f"sources/assin-{variety}-test.xml" for variety in ("ptbr", "ptpt")))
    runs = [labels(system / "assin-ptbr.xml", system / "assin-ptpt.xml") for system in systems]
    options = {"task": "assin-rte", "metric": "macro_f1", "details": True, "resamples": 0}
    assert_shares(scorer.compare(*systems, gold=real_gold, **options).tasks["assin-rte"], gold, *runs)


def test_the_shares_of_a_gap_on_hr500k_are_the_differences_of_scikit_learn(data, real_gold):
    systems = [data / "submissions/benchich" / name for name in ("bertic", "xlm-r-base")]
    files = [next(system.glob("*hr500k*")) for system in systems]
    runs = [json.loads(file.read_bytes())["predictions"][0]["predictions"] for file in files]
    conll = (real_gold / "benchich/hr500k.conll").read_text("utf-8")
    gold = [row[-1] for sentence in sentences(conll) for row in sentence]
    found = scorer.compare(*systems, gold=real_gold, task="hr500k", details=True, resamples=0)
    assert_shares(found.tasks["hr500k"], gold, *runs)

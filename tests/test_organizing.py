"""Each kind and an organizer's own metric, from gold files to the hosted score."""

import json
import tomllib

import numpy as np
import pytest
import test_answers as answers
import test_label_sets as sets
import test_parses as parses
import test_probabilities as chances
import test_spans as spans
from helpers import as_json, cli, codes, labelled, problem, scored, suite, table, tree, write
from sklearn.metrics import f1_score, log_loss
from test_shared_task import hosted

import scorer

PARSES = parses.pair_of_files(3)
CLASSES = table(enumerate(np.take(chances.NAMES, chances.TRUTH)), "id\tlabel")
# The suffix, the gold, a run, its score, and what `gold init` is told.
STORIES = {
    "multilabel": (
        "jsonl",
        sets.in_records(sets.GOLD)[1],
        sets.in_records(sets.RUN)[1],
        f1_score(sets.flags(sets.GOLD), sets.flags(sets.RUN), average="macro"),
        "",
    ),
    "spans": (
        "jsonl",
        spans.FORMS["spacy.jsonl"](spans.GOLD),
        spans.FORMS["lists.jsonl"](spans.RUN),
        spans.ENTITY_F1,
        "",
    ),
    "conllu": ("conllu", *PARSES, parses.official(*PARSES)["LAS"].f1, ""),
    "text": ("json", answers.SQUAD, json.dumps(answers.ANSWERS), answers.SQUAD_F1, ""),
    "tagging": (
        "txt",
        answers.NORMS,
        answers.NORMALISED,
        answers.ERROR_REDUCTION,
        "--set metric=error_reduction --set labels=any",
    ),
    "classification": (
        "txt",
        CLASSES,
        chances.FORMS["prefixed.csv"],
        log_loss(chances.TRUTH, chances.CHANCES),
        "--set metric=log_loss",
    ),
}


def run(*commands):
    for command in commands:
        done = cli(*command.split())
        assert done.exit_code == 0, (command, done.output)


@pytest.mark.parametrize("kind", STORIES)
def test_the_whole_story(kind, tmp_path, monkeypatch):
    suffix, gold, predicted, score, told = STORIES[kind]
    monkeypatch.chdir(write(tmp_path, {f"task/t.{suffix}": gold, f"teams/a/t.{suffix}": predicted}))
    run(
        f"gold init task {told}",
        "gold check --gold task",
        "gold blind --gold task --out pack",
        "template --gold pack --out teams/b",
        "validate teams/a --gold pack --strict",
        "validate teams/b --gold pack --strict",
        "teams/a --gold task --details --verify --html a.html",
        "compare teams/a teams/b --gold task --details --html ab.html",
        "table teams --gold task",
        "errors teams/a teams/b --gold task",
        "gold export --gold task --out json",
        "gold export --gold task --out conll --as conll",
        "gold export --gold pack --out tsv --as tsv",
        "bundle --gold task --out competition.zip",
    )
    assert tomllib.loads((tmp_path / "task/suite.toml").read_text("utf-8"))["tasks"]["t"]["kind"] == kind
    rows = as_json("leaderboard", "teams", "--gold", "task", "--out", "site")["tasks"]["t"]
    (row,) = (row for row in rows if row["team"] == "a")
    assert row["ci"][0] < row["score"] == pytest.approx(score)
    done, output = hosted("competition.zip", "teams/a", tmp_path / "app")
    assert json.loads(output["scores.json"]) == {"t": pytest.approx(score)}, done.stderr


@pytest.mark.parametrize(
    ("kind", "name", "form", "gold", "other"),
    [
        ("multilabel", "g.jsonl", lambda side: sets.in_records(side)[1], sets.GOLD, sets.RUN),
        ("multilabel", "g.csv", lambda side: sets.in_columns(sets.LABELS)(side)[1], sets.GOLD, sets.RUN),
        ("spans", "g.tsv", spans.FORMS["json.tsv"], spans.GOLD, spans.RUN),
    ],
)
def test_a_pack_is_the_same_whatever_the_labels_are(tmp_path, kind, name, form, gold, other):
    """But for the fingerprint in suite.toml."""
    packs = []
    for at, side in enumerate((gold, other)):
        keys = {"kind": kind, "gold": name, "metric": "char_f1" if kind == "spans" else "macro_f1"}
        folder = suite(tmp_path / str(at), {name: form(side)}, t=keys)
        assert cli("gold", "blind", "--gold", folder, "--out", folder.parent / "pack").exit_code == 0
        files = tree(folder.parent / "pack")
        packs.append({name: data for name, data in files.items() if name.endswith((".tsv", ".jsonl"))})
    assert packs[0] == packs[1] != {}


@pytest.mark.parametrize("kind", ["multilabel", "spans"])
@pytest.mark.parametrize(
    "layout",
    [
        {"separator": ",", "header": True, "id": "key", "label": "answer"},
        {"separator": "\t", "header": False, "skip": 2, "id": 2, "label": 1},
        {"separator": ";", "header": False, "id": False, "label": -1},
    ],
)
def test_a_template_follows_the_run_layout(kind, layout, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = {"kind": kind, "gold": "g.jsonl", "metric": "char_f1" if kind == "spans" else "macro_f1"}
    suite(tmp_path, {"g.jsonl": STORIES[kind][1]}, t=keys | {"run_layout": layout})
    run("gold blind --gold own --out pack", "template --gold pack --out a", "validate a --gold pack --strict")
    assert scorer.score("a", gold="own").tasks["t"].status == "official"
    (text,) = (data.decode() for name, data in tree(tmp_path / "a").items() if name.startswith("t/"))
    assert text.startswith("key,answer\n") == layout["header"]


TRUTH, ANSWERS = "aabbabab" * 3, "abbbaaab" * 3  # three in four are right
OWN = """def score(gold, predicted):
    print(gold)
    return sum(map(str.__eq__, gold, predicted)) / len(gold)
"""
RUN = {"t.tsv": table(enumerate(ANSWERS))}


def with_code(folder, code=OWN, file="own.py"):
    metric = {"python": f"{file}:score", "bounds": [0, 1]}
    return write(labelled(folder, TRUTH, metric=metric), {file: code})


def test_an_own_metric_gets_the_interval_and_the_test_of_its_built_in_twin(tmp_path):
    own, twin = with_code(tmp_path / "own"), labelled(tmp_path / "twin", TRUTH)
    results = [
        as_json(write(tmp_path / "a", RUN), "--gold", g, "--allow-code")["tasks"]["t"] for g in (own, twin)
    ]
    # Only the built-in one is known to count right items, so the other's results are a little warier.
    assert (results[0]["score"], results[0]["ci"]) == (3 / 4, pytest.approx(results[1]["ci"], abs=0.025))
    tests = [
        scorer.compare(list(ANSWERS), ["a"] * 24, gold=g, allow_code=True).tasks["t"] for g in (own, twin)
    ]
    assert tests[0].p == pytest.approx(tests[1].p, abs=0.03)
    verified = scored(tmp_path, RUN, own, allow_code=True, verify=True)
    assert "own.py:score" in problem(verified, "not-verified").message


def test_code_runs_only_when_allowed_and_only_the_suites(tmp_path):
    mark = tmp_path / "ran"
    gold = with_code(tmp_path, f"open({str(mark)!r}, 'w').close()\n{OWN}")
    files = RUN | {"own.py": "def score(gold, predicted):\n    return 1.0\n"}
    with pytest.raises(scorer.ScorerError, match="allow_code=True"):
        scored(tmp_path, files, gold)
    assert not mark.exists()
    assert scored(tmp_path, files, gold, allow_code=True).tasks["t"].score == 3 / 4
    with pytest.raises(scorer.ScorerError, match="in the suite's folder"):
        scored(tmp_path, files, with_code(tmp_path / "outside", file="../own.py"), allow_code=True)


@pytest.mark.parametrize("body", ["1 / 0", "'high'", "exit(0)", "(("])
def test_an_own_metric_that_fails_is_the_suites_fault(tmp_path, body):
    gold = with_code(tmp_path, f"def score(gold, predicted):\n    return {body}\n")
    teams = write(tmp_path / "teams", {"a.tsv": RUN["t.tsv"]})
    done = cli("leaderboard", teams, "--gold", gold, "--allow-code", "--out", tmp_path / "site")
    assert done.exit_code == 2
    assert "The fault is in the metric" in " ".join(done.stderr.split())


def test_an_own_metric_travels_in_the_bundle_and_is_in_the_fingerprint(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"a/t.tsv": RUN["t.tsv"]}))
    first = scorer.score("a", gold=with_code(tmp_path), allow_code=True)
    run("bundle --gold own --out b.zip --allow-code", "gold blind --gold own --out pack --allow-code")
    assert codes(scorer.validate("a", gold="pack")) == []
    done, output = hosted("b.zip", "a", tmp_path / "app")
    assert json.loads(output["scores.json"]) == {"t": 3 / 4}
    assert "'a', 'a'" not in done.stdout + done.stderr  # what it prints is the gold
    assert (
        scorer.score("a", gold=with_code(tmp_path, OWN + "#\n"), allow_code=True).signature != first.signature
    )

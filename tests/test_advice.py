"""Only `infer/` doubts a reading, and each piece of advice works when it is followed."""

import ast
import json
import shlex
import subprocess
import sys

import pytest
from helpers import DEMO, ROOT, as_json, cli, labelled, problem, table, write
from test_traps import ALL, TRAPS

import scorer

TRUTH, FIRST, SECOND = "abab" * 6, "abaa" * 6, "abbb" * 6
TWO_RUNS = table(zip(range(24), FIRST, SECOND, strict=True), "id\tbert\txlmr")


def offered(output):
    return [line for line in output.splitlines() if line.startswith("score-submission ")]


def test_every_command_that_a_trap_offers_reads_the_files(monkeypatch):
    commands = []
    for trap in ALL:
        monkeypatch.chdir(TRAPS / trap["trap"])
        for command in offered(cli(*trap["arguments"].split(), "--resamples", 0).output):
            done = cli(*shlex.split(command)[1:], "--format", "json")
            errors = [found for found in json.loads(done.stdout)["problems"] if found["severity"] == "error"]
            assert (done.exit_code, errors) == (0, []), command
            commands.append(command)
    assert len(commands) > 30


def test_a_remedy_that_fails_is_not_offered(tmp_path):
    """The third column fits the labels too, but has a gap."""
    rows = zip(range(24), FIRST, SECOND, ["", *TRUTH[:0:-1]], strict=True)
    write(tmp_path, {"p.tsv": table(rows, "id\tbert\txlmr\tgpt")})
    commands = offered(cli(tmp_path / "p.tsv", "--gold", labelled(tmp_path, TRUTH)).output)
    assert [command.split()[-1] for command in commands] == ["bert", "xlmr"]


def test_a_path_that_looks_like_an_option_stays_as_it_is(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"bert--task-ner/my run.tsv": TWO_RUNS}))
    gold = labelled(tmp_path, TRUTH)
    first, _ = offered(cli("bert--task-ner/my run.tsv", "--gold", gold).output)
    assert as_json(*shlex.split(first)[1:])["tasks"]["t"]["score"] == 3 / 4
    with pytest.raises(scorer.ScorerError, match="bert--task-ner/absent"):
        scorer.score("bert--task-ner/absent", gold=gold)


def test_python_gets_keywords(tmp_path):
    result = scorer.score(write(tmp_path, {"p.tsv": TWO_RUNS}) / "p.tsv", gold=labelled(tmp_path, TRUTH))
    assert problem(result, "ambiguous-columns").message.splitlines()[1:] == ['column="bert"', 'column="xlmr"']


def test_an_organizer_gets_keys_of_the_suite(tmp_path):
    gold = labelled(tmp_path, TRUTH)
    teams = write(tmp_path / "teams", {"a/t.tsv": TWO_RUNS, "b/t.tsv": TWO_RUNS})
    lines = cli("leaderboard", teams, "--gold", gold, "--out", tmp_path / "site").stderr.splitlines()
    assert 'run_layout.label = "bert"' in lines
    assert not any("run_layout" in path.read_text("utf-8") for path in (tmp_path / "site").rglob("*.*"))
    write(gold, {"suite.toml": (gold / "suite.toml").read_text("utf-8") + 'run_layout.label = "bert"'})
    assert [row.score for row in scorer.leaderboard(teams, gold).tasks["t"]] == [3 / 4, 3 / 4]


def test_a_name_in_a_submission_cannot_pose_as_a_command(tmp_path):
    write(tmp_path / "p", {"a\nscore-submission x/t.tsv": TWO_RUNS, "b/t.tsv": TWO_RUNS})
    assert not offered(cli(tmp_path / "p", "--gold", labelled(tmp_path, TRUTH)).output)


def test_only_inference_raises_a_doubt():
    """Elsewhere the code is only compared with, and `doubt` is never called."""
    for path in (ROOT / "scorer").rglob("*.py"):
        if "infer" in path.relative_to(ROOT).parts or path.name == "problems.py":
            continue
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        compared = {id(part) for node in nodes if isinstance(node, ast.Compare) for part in ast.walk(node)}
        named = [node for node in nodes if getattr(node, "id", None) == "DOUBT" and id(node) not in compared]
        spelt = [node for node in nodes if getattr(node, "value", None) == "uncertain-reading"]
        imported = [node for node in nodes if getattr(node, "module", None) == "scorer.infer.doubts"]
        assert not named + spelt + imported, path


def test_the_templates_files_never_load_inference(tmp_path):
    assert cli("template", "--gold", DEMO, "--out", tmp_path / "preds").exit_code == 0
    code = (
        "import scorer, sys; scorer.score(sys.argv[1], "
        "gold=sys.argv[2]); print([m for m in sys.modules if '.infer.' in m])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, tmp_path / "preds", DEMO], capture_output=True, cwd=ROOT
    )
    assert done.stdout.strip() == b"[]"

"""The two promises: programs written against a release keep working, and what it stored keeps opening.

Commit 10f57e1 (suite format 1, JSON schema 1) wrote all of tests/released but its inputs: `suite`, which is
model-labelled, `for-built`, and the teams other than `template`. `built` is from generated stand-ins for the
sources. Never write these files again with a later commit.
"""

import inspect
import json
import shutil

import pytest
from helpers import ROOT, cli, tree

import scorer

RELEASED = ROOT / "tests" / "released"
CALLS, OPTIONS, PYTHON = (
    json.loads((RELEASED / f"{name}.json").read_bytes()) for name in ("calls", "options", "python")
)


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "released"))


def assert_holds(now, then, path="$"):
    """Keys may have been added, and the version in a signature has moved on."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{path}.{key}")
    elif path.endswith(".examples"):  # which errors serve as examples is not promised
        assert bool(now) == bool(then)
        assert all(example.keys() >= then[0].keys() for example in now)
    elif isinstance(then, list):
        if path.endswith(".problems"):  # notes are wording
            now, then = ([p for p in problems if p["severity"] != "note"] for problems in (now, then))
        assert len(now) == len(then), path
        for at, value in enumerate(then):
            assert_holds(now[at], value, f"{path}[{at}]")
    elif path == "$.signature":
        assert now.split("|")[1:] == then.split("|")[1:]
    else:
        assert now == (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then), path


@pytest.mark.parametrize("call", CALLS)
def test_exit_statuses_json_fingerprints_and_csv_columns(call):
    then, done = CALLS[call], cli(*call.split(), "--format", "json")
    assert done.exit_code == then["exit"]
    assert_holds(json.loads(done.stdout), then["json"])
    columns = then["csv"].split(",")
    assert cli(*call.split(), "--format", "csv").stdout.split("\n")[0].split(",")[: len(columns)] == columns


@pytest.mark.parametrize(
    "call", ["teams/own --gold pack", "teams/own --gold suite --metric mae", "missing --gold suite"]
)
def test_a_wrong_call_still_exits_with_2(call):
    assert cli(*call.split()).exit_code == 2


@pytest.mark.parametrize("gold", ["suite", "pack"])
def test_a_stored_suite_gives_the_same_pack_and_template(tmp_path, gold):
    assert cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack").exit_code == 0
    assert cli("template", "--gold", gold, "--out", tmp_path / "template").exit_code == 0
    assert tree(tmp_path / "template") == tree(RELEASED / "teams/template")
    now, then = tree(tmp_path / "pack"), tree(RELEASED / "pack")
    assert now | {"suite.toml": b""} == then | {"suite.toml": b""}
    assert scorer.validate("teams/own", tmp_path / "pack") == scorer.validate("teams/own", "pack")


@pytest.mark.parametrize("command", OPTIONS)
def test_commands_keep_their_options(command):
    shown = cli(*command.split(), "--help").stdout.replace(",", " ").split()
    assert [option for option in ["--help", *OPTIONS[command]] if option not in shown] == []


@pytest.mark.parametrize("name", PYTHON)
def test_python_names_keep_their_arguments_and_attributes(name):
    found = getattr(scorer, name)
    if not inspect.isfunction(found):
        assert set(PYTHON[name]) <= {*dir(found), *getattr(found, "__dataclass_fields__", ())}
        return
    now = [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(found).parameters.values()
    ]
    assert [p for p in now if p in PYTHON[name]] == PYTHON[name]
    assert all(p[1] == "KEYWORD_ONLY" and p[2] for p in now if p not in PYTHON[name])

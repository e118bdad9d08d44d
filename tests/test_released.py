"""The two promises of CONTRIBUTING.md.

1. A program that follows the released manual keeps working. `options.json` and `python.json` list the names
   of the latest release.
2. What users stored with a release opens, whole, in every later one. Each folder of tests/released is named
   for the commit that wrote all of it but its inputs: `suite`, which is model-labelled, `for-built`, and the
   teams other than `template`. `built` is from generated stand-ins for the sources. Never write these files
   again with a later commit.

Scores, statuses and fingerprints are held. Intervals, tests and wording may be corrected.
"""

import inspect
import json
import shutil

import pytest
from helpers import ROOT, as_json, cli, tree

import scorer

RELEASED = ROOT / "tests" / "released"
COMMITS = ["10f57e1", "14a97a9", "4a78382"]
CALLS = {commit: json.loads((RELEASED / commit / "calls.json").read_bytes()) for commit in COMMITS}
OPTIONS, PYTHON = (json.loads((RELEASED / f"{name}.json").read_bytes()) for name in ("options", "python"))
MAY_BE_CORRECTED = {"ci", "p", "verdict", "better", "rank_range", "tied_with_best", "details", "problems"}


@pytest.fixture
def stored(commit, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED / commit, tmp_path / "released"))
    # CHANGELOG.md gives this step for a leaderboard whose runs are not called seeds.
    toml = tmp_path / "released/suite/suite.toml"
    toml.write_text(
        toml.read_text("utf-8").replace("[tasks.size]\n", '[tasks.size]\ncombine = "mean"\n'), "utf-8"
    )


def assert_holds(now, then, path="$"):
    """Keys may have been added, and the version in a signature has moved on."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{path}.{key}"
            if key not in MAY_BE_CORRECTED:
                assert_holds(now[key], value, f"{path}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), path
        for at, value in enumerate(then):
            assert_holds(now[at], value, f"{path}[{at}]")
    elif path == "$.signature":
        assert now.split("|")[1:] == then.split("|")[1:]
    else:
        assert now == (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then), path


@pytest.mark.parametrize(("commit", "call"), [(commit, call) for commit in COMMITS for call in CALLS[commit]])
def test_stored_files_give_the_same_scores_statuses_and_fingerprints(stored, commit, call):
    then = CALLS[commit][call]
    # Without a suite, a macro mean is over the classes seen. CHANGELOG.md gives this step to get the old one.
    has_no_suite = "--gold suite/moods.jsonl" in call
    done = cli(*call.split(), *["--set", "average_over=gold"] * has_no_suite, "--format", "json")
    assert done.exit_code == then["exit"]
    if call.startswith("compare"):  # CHANGELOG.md says that `labels` are now differences of the points lost
        for task in then["json"]["tasks"].values():
            task["labels"] = {}
    assert_holds(json.loads(done.stdout), then["json"])
    header = cli(*call.split(), "--format", "csv").stdout.split("\n")[0]
    assert set(header.split(",")) >= set(then["csv"].split(","))


@pytest.mark.parametrize("commit", COMMITS)
def test_a_stored_leaderboard_opens_and_nobody_has_moved(stored):
    options = ["--gold", "suite", "--allow-code", "--out", "site", "--since", "leaderboard.json"]
    since = as_json("leaderboard", "teams", *options)["since"]
    assert (since["gold_changed"], since["moves"]) == (False, [])


@pytest.mark.parametrize("commit", COMMITS)
@pytest.mark.parametrize("gold", ["suite", "pack"])
def test_a_stored_suite_gives_the_same_pack_and_template(stored, commit, tmp_path, gold):
    assert cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack").exit_code == 0
    assert cli("template", "--gold", gold, "--out", tmp_path / "template").exit_code == 0
    now, then = tree(tmp_path / "template"), tree(RELEASED / commit / "teams/template")
    parses = {
        path: b"" for path in then if path.endswith(".conllu")
    }  # whose placeholders fill more columns now
    assert now | parses == then | parses
    now, then = tree(tmp_path / "pack"), tree(RELEASED / commit / "pack")
    assert now | {"suite.toml": b""} == then | {"suite.toml": b""}
    assert scorer.validate("teams/template", gold=tmp_path / "pack") == scorer.validate(
        "teams/template", gold="pack"
    )


@pytest.mark.parametrize("commit", COMMITS[:1])
@pytest.mark.parametrize(
    "call", ["teams/own --gold pack", "teams/own --gold suite --metric mae", "missing --gold suite"]
)
def test_a_wrong_call_still_exits_with_2(stored, call):
    assert cli(*call.split()).exit_code == 2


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
    then = PYTHON[name]
    if name in ("score", "validate", "compare", "errors"):  # CHANGELOG.md says that `gold` is now a keyword
        then = [["gold", "KEYWORD_ONLY", p[2]] if p[0] == "gold" else p for p in then]
    positional = [p for p in then if p[1] != "KEYWORD_ONLY"]
    assert now[: len(positional)] == positional
    assert all(p in now for p in then)
    assert all(p[1] == "KEYWORD_ONLY" and p[2] for p in now if p not in then)

"""Each input in tests/traps gets a result that traps.tsv allows. The inputs are invented and model-labelled.

`expect` is one or more of `score X`, `official X`, `stop REGEX` and `unsure REGEX` (a stop, or a provisional
score with such a warning), joined by "or". `and never REGEX` names a wrong hint.
"""

import csv
import json
import re

import pytest
from helpers import ROOT, cli

TRAPS = ROOT / "tests" / "traps"
with (TRAPS / "traps.tsv").open(encoding="utf-8") as file:
    ALL = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
WITH_A_SUITE = [t for t in ALL if "--gold gold " in t["arguments"] + " " and "misspelt" not in t["trap"]]


def outcome(*arguments):
    """The task's result, its errors and its warnings."""
    done = cli(*arguments, "--format", "json")
    result = json.loads(done.stdout or '{"tasks": {}, "problems": []}')
    said = {"error": done.stderr, "warning": "", "note": ""}
    for found in result["problems"]:
        said[found["severity"]] += f" {found['code']} {found['file']} {found['message']}"
    return next(iter(result["tasks"].values()), {}), said["error"], said["warning"].replace("run-count", "")


@pytest.mark.parametrize("trap", ALL, ids=lambda trap: trap["trap"])
def test_trap(trap, monkeypatch):
    monkeypatch.chdir(TRAPS / trap["trap"])
    task, errors, warnings = outcome(*trap["arguments"].split(), "--resamples", 0)

    def holds(word, value):
        if word in ("score", "official"):
            return task.get("score") == pytest.approx(float(value)) and word in ("score", task["status"])
        if task.get("score") is None:
            return re.search(value, errors, re.IGNORECASE)
        return (
            word == "unsure" and task["status"] == "provisional" and re.search(value, warnings, re.IGNORECASE)
        )

    allowed, _, never = trap["expect"].partition(" and never ")
    assert any(holds(*one.split(" ", 1)) for one in allowed.split(" or ")), (
        task.get("score"),
        errors,
        warnings,
    )
    assert not (never and re.search(never, errors + warnings, re.IGNORECASE))


@pytest.mark.parametrize("trap", WITH_A_SUITE, ids=lambda trap: trap["trap"])
def test_a_blind_pack_calls_nothing_official_that_scoring_would_not(trap, monkeypatch, tmp_path):
    monkeypatch.chdir(TRAPS / trap["trap"])
    assert cli("gold", "blind", "--gold", "gold", "--out", tmp_path / "pack").exit_code == 0
    scored = outcome(*trap["arguments"].split())[0]
    validated = outcome("validate", *trap["arguments"].split(), "--gold", tmp_path / "pack")[0]
    assert validated.get("status") != "official" or scored["status"] == "official"

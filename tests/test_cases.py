"""Each kind of input in tests/cases gets the result that cases.tsv gives."""

import csv
import json

import pytest
from helpers import CASES, MINI, cli

with (CASES / "cases.tsv").open(encoding="utf-8") as file:
    ALL = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize("case", ALL, ids=lambda case: case["case"])
def test_case(case):
    wanted = dict(pair.split("=") for pair in case["expect"].split())
    done = cli(CASES / "preds" / case["case"], "--gold", MINI, "--format", "json", "--verify")
    result = json.loads(done.stdout)
    score = result["tasks"].get(case["task"], {}).get("score")
    assert done.exit_code == ("error" in wanted)
    assert score == (pytest.approx(float(wanted["score"]), abs=1e-9) if "score" in wanted else None)
    for severity in {"error", "warning"} & wanted.keys():
        found = [p for p in result["problems"] if p["code"] in wanted[severity].split("|")]
        assert {p["severity"] for p in found} == {severity}
        assert "line" not in wanted or int(wanted["line"]) in [p["line"] for p in found]


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    out = tmp_path_factory.mktemp("blind") / "pack"
    assert cli("gold", "blind", "--gold", MINI, "--out", out).exit_code == 0
    return out


@pytest.mark.parametrize("case", ALL, ids=lambda case: case["case"])
def test_a_blind_pack_finds_the_same_errors(case, pack):
    done = cli("validate", CASES / "preds" / case["case"], "--gold", pack, "--format", "json")
    wanted = dict(pair.split("=") for pair in case["expect"].split()).get("error", "")
    errors = {p["code"] for p in json.loads(done.stdout)["problems"] if p["severity"] == "error"}
    assert done.exit_code == bool(wanted)
    assert bool(errors & set(wanted.split("|"))) == bool(wanted)
    assert '"score"' not in done.stdout

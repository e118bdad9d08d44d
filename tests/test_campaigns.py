"""Past shared tasks give their official results from their untouched files, which are no part of the project.

In each expected.tsv, `score` is a reference library's and `official` is as published.
"""

import csv

import pytest
from conftest import need
from helpers import ROOT, as_json

CAMPAIGNS = ROOT.parent / "shared" / "campaigns"
ROWS = {
    "classla-serbian": 10,
    "dsl-ml-2024": 4,
    "evalatin-2024": 20,
    "germeval-2021": 3,
    "hipe-2022": 20,
    "lewidi-2023": 4,
    "mini-harem": 1,
    "multilexnorm-2021": 4,
    "pan-2020": 6,
    "semeval-2010-relations": 2,
    "semeval-2016-ranking": 33,
    "semeval-2018-arguments": 22,
    "semeval-2020-propaganda": 3,
    "semeval-2021-spans": 2,
    "semeval-2025-food": 4,
    "sts-2015": 3,
    "tweeteval": 8,
    "wmt-2022-quality": 6,
    "wnut-2017": 7,
    "xquad": 4,
}


@pytest.mark.parametrize("name", ROWS)
def test_campaign(name, monkeypatch, tmp_path):
    need(CAMPAIGNS.is_dir(), "../shared/campaigns")
    monkeypatch.chdir(folder := CAMPAIGNS / name)
    with (folder / "expected.tsv").open(encoding="utf-8") as file:
        expected = list(csv.DictReader(file, delimiter="\t"))
    assert len(expected) == ROWS[name]
    options = [*(folder / "options").read_text(encoding="utf-8").splitlines(), "--resamples", 50, "--jobs", 1]
    board = as_json("leaderboard", "teams", "--gold", "gold", "--out", tmp_path, "--verify", *options)
    for want in expected:
        rows = (board["groups"] | board["tasks"])[want["table"]]
        (row,) = (row for row in rows if row["team"] == want["team"] and want["run"] in ("", row["run"]))
        if not want["score"]:  # the file does not fit the test set
            assert row["score"] is None, want
            continue
        assert (row["status"], row["score"]) == ("official", pytest.approx(float(want["score"]), abs=1e-9))
        assert row["ci"][0] <= row["score"] <= row["ci"][1], want
        assert want["rank"] in ("", str(row["rank"]).lower()), want
        if want["official"]:
            last_digit = 10 ** -len(want["official"].partition(".")[2])
            assert row["score"] == pytest.approx(float(want["official"]), abs=max(last_digit, 1e-9)), want

"""A suite of format 1 is read as the release that wrote it read it. The items are model-labelled."""

import pytest
from helpers import suite

import scorer

TAGS = "token\tner\ttag\nAna\tB-per\tO\nvoli\tO\tB-per\n\nSplit\tB-per\tB-per\n"


@pytest.mark.parametrize(
    ("gold", "keys", "run", "status"),
    [
        ("id\tlabel\n0\ta\n1\tb\n", {"column": "mood"}, ["a", "b"], "official"),
        ("q0\ta\nq1\tb\n", {"column": "mood"}, ["a", "b"], "official"),
        ("id\tmood\n0\ta\n1\tb\n", {"column": "mood"}, [{"mine": "a"}, {"mine": "b"}], "official"),
        ("Ana\tB-per\nvoli\tO\n", {"kind": "tagging", "column": "ner"}, [["B-per", "O"]], "official"),
        ("token\tner\nAna\t1\nvoli\t0\n", {"kind": "tagging"}, [[1, 0]], "official"),
        (TAGS, {"kind": "tagging"}, [["O", "B-per"], ["B-per"]], "provisional"),
    ],
    ids=["label", "no header", "a run's column", "tags", "numbered tags", "the last tags"],
)
def test_format_1_takes_a_column_where_format_2_refuses(tmp_path, gold, keys, run, status):
    task = {"kind": "classification", "gold": "t.txt", "metric": "accuracy"} | keys
    folder = suite(tmp_path, {"t.txt": gold}, format=1, t=task)
    result = scorer.score(run, gold=folder).tasks["t"]
    assert (result.score, result.status) == (1, status)

    config = folder / "suite.toml"
    config.write_text(config.read_text().replace("format = 1", "format = 2"))
    try:
        assert not scorer.score(run, gold=folder).ok
    except scorer.ScorerError as error:
        assert "Cannot read the gold" in str(error)

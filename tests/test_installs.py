"""What differs with the machine: an extra that is not installed, and the shell of Windows."""

import sys

import pandas as pd
from helpers import labelled, problem

import scorer
from scorer.cli import shell
from scorer.suites import overrides


def test_parquet_without_pyarrow_names_the_extra(tmp_path, monkeypatch):
    pd.DataFrame({"prediction": list("abab")}).to_parquet(tmp_path / "t.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    result = scorer.score(tmp_path / "t.parquet", gold=labelled(tmp_path, "abab"))
    assert "score-submission[parquet]" in problem(result, "unreadable").message


def test_a_hint_is_quoted_for_cmd_and_means_the_same():
    setting = 'label_map={ _ = "O" }'
    assert shell.quoted(setting, "linux") == f"'{setting}'"
    assert shell.quoted(setting, "win32") == "\"label_map={ _ = 'O' }\""
    assert overrides.parsed([shell.quoted(setting, "win32").strip('"')]) == {"label_map": {"_": "O"}}
    assert shell.quoted(r"runs\a.csv", "win32") == r"runs\a.csv"

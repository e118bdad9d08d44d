"""Small files that describe huge ones are refused before a library spells them out."""

import io
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import ROOT, codes, write

import scorer

UPLOADS = ROOT / "tests" / "uploads"
GOLD = UPLOADS / "gold.csv"
REASONS = {
    "2000-sheets.xlsx": "100 worksheets",
    "million-styles.xlsx": "styles and other extras",
    "zero-dimension.npy": "fields in a file",
    "dictionary.parquet": "bytes in an unpacked file",
}


@pytest.fixture
def no_reader(monkeypatch):
    """Fails the test at each call that would spell a file out."""

    def reader(*_, **__):
        pytest.fail("The file was read.")

    monkeypatch.setattr(openpyxl, "load_workbook", reader)
    monkeypatch.setattr(np.lib.format, "read_array", reader)
    monkeypatch.setattr(pq.ParquetFile, "iter_batches", reader)


def refusal(path):
    result = scorer.score(path, gold=GOLD, resamples=0)
    (error,) = (problem for problem in result.problems if problem.severity == "error")
    return error


@pytest.mark.parametrize("name", REASONS)
def test_a_known_costly_upload_is_never_read(no_reader, name):
    error = refusal(UPLOADS / name)
    assert (error.code, REASONS[name] in error.message) == ("too-large", True)


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((10**9, 0), "<f8"), ((10**5, 10**5, 0), "<i8"), ((10**9,), "<U0"), ((200,), "<U9999999")],
)
def test_an_array_is_judged_by_its_header(no_reader, tmp_path, shape, dtype):
    np.lib.format.write_array_header_1_0(
        file := io.BytesIO(), {"descr": dtype, "fortran_order": False, "shape": shape}
    )
    assert refusal(write(tmp_path, {"run.npy": file.getvalue()}) / "run.npy").code == "too-large"


@pytest.mark.parametrize("is_in_a_list", [False, True])
def test_a_parquet_text_counts_for_every_row_that_has_it(no_reader, tmp_path, is_in_a_list):
    texts = pa.DictionaryArray.from_arrays([0] * 200, ["x" * 10**6])
    column = pa.ListArray.from_arrays([0, 200], texts) if is_in_a_list else texts
    pq.write_table(pa.table({"prediction": column}), tmp_path / "run.parquet", store_schema=False)
    assert refusal(tmp_path / "run.parquet").code == "too-large"


def test_a_board_with_them_all_grades_honest_files_of_the_same_types(tmp_path):
    teams = shutil.copytree(UPLOADS, tmp_path / "teams", ignore=shutil.ignore_patterns("gold.csv"))
    gold = pd.read_csv(GOLD)
    run = pd.DataFrame({"id": gold.id, "prediction": gold.label.replace("c2", "c1")})
    run.to_excel(teams / "workbook.xlsx", index=False)
    run.to_parquet(teams / "parquet.parquet")
    np.save(teams / "array.npy", np.array(run.prediction, str))
    board = scorer.leaderboard(teams, GOLD, metric="accuracy", resamples=0)
    (rows,) = board.tasks.values()
    assert {row.team: row.score for row in rows if row.score} == pytest.approx(
        dict.fromkeys(["workbook", "parquet", "array"], (gold.label != "c2").mean())
    )
    assert [codes(board.teams[name.partition(".")[0]]) for name in REASONS] == [["too-large"]] * 4

"""A submission is a stranger's upload. benchmarks/hostile.py times these refusals at full size."""

import io
import os
import tarfile
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import CASES, MINI, codes, labelled, problem, scored, table, write

import scorer
from scorer.base import limits
from scorer.base.options import Options
from scorer.read.member import Member
from scorer.runs.files import Submission
from scorer.scoring import pipeline
from scorer.suites.folder import Suite

RUN = (CASES / "preds/runs-clean/senti/seed1.tsv").read_bytes()


def refused(path):
    """The error codes, of a submission that cost little memory."""
    tracemalloc.start()
    try:
        result = scorer.score(path, gold=MINI, resamples=0)
        assert tracemalloc.get_traced_memory()[1] < 50 * limits.MIB
    finally:
        tracemalloc.stop()
    assert not result.ok
    assert all(task.score is None for task in result.tasks.values())
    return codes(result)


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members:
            archive.writestr(name, data)
    return path


def tarred(path, members):
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for name, data in members:
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return path


@pytest.fixture(params=["zip", "tar.gz"])
def packed(request, tmp_path):
    return lambda members: (zipped if request.param == "zip" else tarred)(
        tmp_path / f"a.{request.param}", members
    )


@pytest.mark.parametrize("name", ["senti.tsv", "senti.json", "senti.zip"])
def test_a_huge_file_is_not_read(tmp_path, name):
    os.truncate(write(tmp_path, {name: RUN}) / name, 8 * 2**30)
    assert refused(tmp_path) == ["too-large"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("senti.json", "[" * 200_000 + "]" * 200_000),
        ("senti.jsonl", '{"a":' * 200_000),
        ("senti.xml", "<a>" * 200_000),
        ("senti.tsv", "1" * (limits.LINE_BYTES + 1)),
        ("ner.conll", "\n" * (limits.LINES + 1) + "a"),
        ("senti.tsv", "a\t" * limits.COLUMNS + "a\n"),
    ],
    ids=["lists", "objects", "elements", "line", "lines", "columns"],
)
def test_shapes_beyond_the_limits(tmp_path, name, content):
    assert refused(write(tmp_path, {name: content})) == ["too-large"]


def test_too_many_members(packed, monkeypatch):
    monkeypatch.setattr(limits, "MEMBERS", 50)
    assert refused(packed([(f"senti/{n}.tsv", b"") for n in range(51)])) == ["too-large"]


def test_an_archive_that_unpacks_to_too_much(packed, monkeypatch):
    monkeypatch.setattr(limits, "TOTAL_BYTES", 20 * limits.MIB)
    assert refused(packed([("senti/seed1.tsv", bytes(60 * limits.MIB))])) == ["too-large"]


def test_a_zip_that_lies_about_its_size(tmp_path):
    size = 60 * limits.MIB
    data = zipped(tmp_path / "a.zip", [("senti/seed1.tsv", bytes(size))]).read_bytes()
    write(tmp_path, {"a.zip": data.replace(size.to_bytes(4, "little"), (100).to_bytes(4, "little"))})
    assert refused(tmp_path / "a.zip") == ["unreadable"]


@pytest.mark.parametrize(
    "name", ["../senti/seed1.tsv", "/senti/seed1.tsv", "a\\..\\..\\senti.tsv", "C:/senti.tsv"]
)
def test_paths_that_lead_out(packed, name):
    assert refused(packed([(name, RUN)])) == ["unsafe-path"]


def test_a_cut_off_archive(packed):
    path = packed([("senti/seed1.tsv", RUN)])
    os.truncate(path, path.stat().st_size - 6)
    assert refused(path) == ["unreadable"]


@pytest.mark.parametrize(("link", "target"), [("senti.tsv", MINI / "senti.tsv"), ("senti", MINI)])
def test_a_link_to_the_gold(tmp_path, link, target):
    (tmp_path / "preds").mkdir()
    (tmp_path / "preds" / link).symlink_to(target)
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "preds", "preds")
    info = zipfile.ZipInfo(link)
    info.external_attr = 0o120777 << 16
    zipped(tmp_path / "a.zip", [(info, str(target))])
    for name in ("preds", "a.tar.gz", "a.zip"):
        assert refused(tmp_path / name) == ["unsafe-path"]


def test_a_link_within_the_submission_is_followed(tmp_path):
    write(tmp_path / "preds", {".store/x": RUN}).joinpath("senti.tsv").symlink_to(".store/x")
    assert scored(tmp_path, {}).ok


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "senti.tsv")
    assert refused(tmp_path) == ["unreadable"]


@pytest.mark.parametrize("entity", ['"1"', f'SYSTEM "{(MINI / "senti.tsv").as_uri()}"'], ids=["own", "file"])
def test_xml_entities_are_never_expanded(tmp_path, entity):
    xml = f'<!DOCTYPE c [<!ENTITY e {entity}>]><c><pair id="1"><label>&e;</label></pair></c>'
    assert refused(write(tmp_path, {"senti.xml": xml})) == ["unreadable"]


@pytest.mark.parametrize(
    ("offsets", "value", "words"),
    [((8, 10), 9, "Deflate64"), ((8, 10), 12, "bzip2"), ((6, 8), 1, "password")],
)
def test_a_zip_that_cannot_be_unpacked_is_told_why(tmp_path, offsets, value, words):
    data = bytearray(zipped(tmp_path / "a.zip", [("senti/seed1.tsv", RUN)]).read_bytes())
    for header, offset in zip((b"PK\3\4", b"PK\1\2"), offsets, strict=True):  # the method, or the flags
        data[data.index(header) + offset] = value
    write(tmp_path, {"a.zip": bytes(data)})
    assert words in problem(scorer.score(tmp_path / "a.zip", gold=MINI), "unreadable").message


def test_a_path_has_a_limit(packed):
    longest = "senti-" * 165 + "/seed1.tsv"
    assert scorer.score(packed([(longest, RUN)]), gold=MINI, resamples=0).ok
    assert refused(packed([("x" + longest, RUN)])) == ["too-large"]


def test_all_paths_together_have_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALL_PATHS", 20)
    assert refused(write(tmp_path, {"senti/seed1.tsv": RUN, "senti/seed2.tsv": RUN})) == ["too-large"]


def saved(write_to):
    write_to(file := io.BytesIO())
    return file.getvalue()


MANY = list(range(200))
FORMS = {
    "senti.txt": "\n".join(map(str, MANY)),
    "senti.csv": '"a"\n' + "\n".join(map(str, MANY)),
    "senti.json": str(MANY),
    "senti.xml": "<c>" + '<pair label="1"/>' * 200 + "</c>",
    "senti.npy": saved(lambda file: np.save(file, MANY)),
    "senti.parquet": saved(pd.DataFrame({"prediction": MANY}).to_parquet),
    "senti.xlsx": saved(pd.DataFrame({"prediction": MANY}).to_excel),
    "ner.txt": "O " * 200,
}


@pytest.mark.parametrize("name", FORMS)
def test_far_too_many_rows_are_refused_in_any_form(tmp_path, monkeypatch, name):
    assert "too-large" not in codes(scored(tmp_path, {name: FORMS[name]}))
    monkeypatch.setattr(limits, "SPARE", 100)
    assert "rows for a test set of" in problem(scored(tmp_path, {}), "too-large").message


@pytest.mark.parametrize("name", [name for name in FORMS if name.startswith("senti")])
def test_far_too_many_fields_are_refused_in_any_form(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "SPARE", 100)
    monkeypatch.setattr(limits, "FIELDS_AN_ITEM", 1)
    found = problem(scored(tmp_path, {name: FORMS[name]}), "too-large")
    assert "fields for a test set of 8 rows" in found.message


def test_a_tasks_files_share_what_is_spare(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SPARE", 200)
    result = scored(tmp_path, {f"senti/seed{n}.txt": FORMS["senti.txt"] for n in (1, 2)})
    assert codes(result) == ["missing-items", "too-large"]


def test_rows_that_a_layout_passes_over_do_not_count(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SPARE", 10)
    run = table([*[("train", "b")] * 100, ("test", "a"), ("test", "b")], "split\tprediction")
    keys = {"run_layout": {"where": {"split": "test"}}}
    assert scored(tmp_path, {"t.tsv": run}, labelled(tmp_path, "ab"), keys=keys).tasks["t"].score == 1


@pytest.mark.parametrize("content", [b"1\n2\n", b"\xff"], ids=["sound", "broken"])
def test_a_label_list_is_read_once(content):
    reads = []
    names = Member("labels.txt", 0, lambda: reads.append(1) or content)
    runs = [Member(f"{task}/seed{n}.txt", 0, lambda: b"0\n") for task in ("nli", "choice") for n in range(3)]
    result = pipeline.validate(Submission("team", [names, *runs]), Suite.open(MINI), Options())
    assert (len(reads), len(result.tasks)) == (1, 2)


@pytest.mark.parametrize(
    ("cell", "noun"), [("x" * 200_000, "bytes"), ('"' + "\n" * 13_000 + '"', "lines")], ids=["bytes", "lines"]
)
def test_cells_that_are_far_too_long(tmp_path, monkeypatch, cell, noun):
    monkeypatch.setattr(limits, "FIELDS_AN_ITEM", 20_000)
    result = scored(tmp_path, {"senti.csv": table([(1, cell)] * 8, "prediction,remark", ",")})
    assert f"{noun} for a test set of 8 rows" in problem(result, "too-large").message


def test_the_test_sets_that_files_name_are_counted_together(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MEMBERS", 3)
    sets = '{"predictions": [{"test": "senti", "predictions": [1]}, {"test": "sts", "predictions": [1]}]}'
    result = scored(tmp_path, {"seed1.json": sets, "seed2.json": sets})
    assert {p.file for p in result.problems if p.code == "too-large"} == {"seed2.json"}

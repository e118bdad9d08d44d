"""A submission is a stranger's upload. benchmarks/hostile.py times these refusals at full size."""

import io
import os
import tarfile
import tracemalloc
import zipfile

import pytest
from helpers import CASES, MINI, codes, scored, write

import scorer
from scorer import limits

RUN = (CASES / "preds/runs-clean/senti/seed1.tsv").read_bytes()


def refused(path):
    """The error codes, of a submission that cost little memory."""
    tracemalloc.start()
    try:
        result = scorer.score(path, MINI, resamples=0)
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
        ("senti.tsv", ("a\t" * 2000 + "a\n") * 8),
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


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "senti.tsv")
    assert refused(tmp_path) == ["unreadable"]


@pytest.mark.parametrize("entity", ['"1"', f'SYSTEM "{(MINI / "senti.tsv").as_uri()}"'], ids=["own", "file"])
def test_xml_entities_are_never_expanded(tmp_path, entity):
    xml = f'<!DOCTYPE c [<!ENTITY e {entity}>]><c><pair id="1"><label>&e;</label></pair></c>'
    assert refused(write(tmp_path, {"senti.xml": xml})) == ["unreadable"]

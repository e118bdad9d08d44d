"""`gold check` counts the items that two parts share. The data is simulated, but for ASSIN."""

import gzip
import json
import random
from xml.etree import ElementTree

from helpers import cli, suite, table

LABELS = random.Random(0).choices("ab", k=400)


def pairs(numbers):
    """Each part numbers its rows from 0, and many items have one premise."""
    rows = [
        (row, LABELS[n], f"this is premise {n % 5}", f"that is claim {n}") for row, n in enumerate(numbers)
    ]
    return table(rows, "id\tlabel\tpremise\tclaim")


def checked(gold):
    done = cli("gold", "check", "--gold", gold, "--format", "json")
    report = json.loads(done.stdout)
    overlaps = [problem for problem in report["problems"] if problem["code"] == "train-overlap"]
    return done.exit_code, report["tasks"][0]["state"], overlaps


def with_parts(folder, **parts):
    files = {f"{name}.tsv": pairs(numbers) for name, numbers in parts.items()}
    keys = {"gold" if name == "test" else name: f"{name}.tsv" for name in parts}
    return suite(folder, files, t={"kind": "classification", "metric": "accuracy", **keys})


def test_parts_that_share_only_ids_and_premises_do_not_overlap(tmp_path):
    assert checked(with_parts(tmp_path, test=range(100), train=range(100, 300))) == (0, "ready", [])


def test_a_few_shared_items_are_counted(tmp_path):
    gold = with_parts(tmp_path, test=range(100), train=range(97, 300), dev=range(293, 343))
    status, state, overlaps = checked(gold)
    assert (status, state) == (0, "ready")
    assert [problem["message"] for problem in overlaps] == [
        "The train part holds 3 of the 100 items of the test set.",
        "The train part holds 7 of the 50 items of the dev set.",
    ]


def test_a_copy_of_the_test_set_is_not_ready(tmp_path):
    status, state, (overlap,) = checked(with_parts(tmp_path, test=range(100), train=range(100)))
    assert (status, state, overlap["severity"]) == (2, "broken", "error")


def test_tagged_sentences_are_matched_by_their_tokens(tmp_path):
    def text(numbers):
        return "".join(f"Ana{n}\tB-per\nspava\tO\n\n" for n in numbers)

    keys = {"kind": "tagging", "gold": "t.conll", "train": "train.conll", "metric": "macro_f1"}
    gold = suite(tmp_path, {"t.conll": text(range(30)), "train.conll": text(range(28, 60))}, t=keys)
    assert "2 of the 30 sentences" in checked(gold)[2][0]["message"]


def test_assin(data, tmp_path):
    def letters(*names):
        found = (pair for name in names for pair in ElementTree.parse(data / f"sources/{name}.xml").getroot())
        return [tuple("".join(filter(str.isalnum, side.text.lower())) for side in pair) for pair in found]

    train = set(letters("assin-ptbr-train", "assin-ptpt-train"))
    assert sum(pair in train for pair in letters("assin-ptbr-test", "assin-ptpt-test")) == 1
    train = set(letters("assin2-train-only"))
    assert sum(pair in train for pair in letters("assin2-dev")) == 13
    parts = ["--split", "train", "--split", "dev"]
    cli("gold", "fetch", "pelle", "--from", data / "sources", "--gold", tmp_path, *parts)
    status, _, overlaps = checked(tmp_path)
    assert status == 0
    assert {(problem["task"], problem["message"]) for problem in overlaps if "rte" in problem["task"]} == {
        ("assin-rte", "The train part holds 1 of the 4,000 items of the test set."),
        ("assin2-rte", "The train part holds 13 of the 500 items of the dev set."),
    }


def test_a_pack_keeps_the_whole_suffix_of_a_gzipped_train_file(tmp_path):
    files = {"test.tsv": pairs(range(100)), "train.tsv.gz": gzip.compress(pairs(range(100, 300)).encode())}
    keys = {"kind": "classification", "metric": "accuracy", "gold": "test.tsv", "train": "train.tsv.gz"}
    cli("gold", "blind", "--gold", suite(tmp_path, files, t=keys), "--out", tmp_path / "pack")
    assert (tmp_path / "pack/train/t.tsv.gz").read_bytes() == files["train.tsv.gz"]

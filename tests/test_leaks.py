"""What a blind pack leaves out, and what stops it. tests/leaks is model-labelled, and the rest simulated."""

import csv
import json
import random
import re

import pytest
from helpers import ROOT, cli, labelled, scored, suite, table, tree
from test_campaigns import CAMPAIGNS, ROWS

LEAKS = ROOT / "tests" / "leaks"
CASES = list(csv.DictReader((LEAKS / "leaks.tsv").read_text().splitlines(), delimiter="\t"))
STOPPED = {"train-holds-test-rows", "id-names-the-label", "sorted", "alternating"}
STOPPED |= {"subtask-membership", "subtask-input", "block-of-one-label"}
KEYS = {"kind": "classification", "gold": "t.tsv", "metric": "accuracy"}
SIZE = 200
TEXTS = [f"this is the text of item {n}" for n in range(SIZE)]


def shuffled(values, seed=0):
    return random.Random(seed).sample(list(values), len(values))


LABELS = shuffled(["pos", "neg"] * (SIZE // 2))


def blind(gold, folder, *options):
    done = cli("gold", "blind", "--gold", gold, "--out", folder / "pack", *options)
    assert (done.exit_code, (folder / "pack").exists()) in [(0, True), (2, False)]
    return done.exit_code, " ".join(done.stderr.split())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["suite"])
def test_each_known_leak_is_stopped_or_left_out(tmp_path, case):
    status, _ = blind(LEAKS / case["suite"], tmp_path)
    assert status == (2 if case["suite"] in STOPPED else 0)
    data = [content.decode() for name, content in tree(tmp_path).items() if not name.endswith(".toml")]
    assert not case["never"] or not any(re.search(case["never"], text) for text in data)


@pytest.mark.parametrize(("command", "out"), [(["gold", "blind"], "pack"), (["bundle"], "b.zip")])
def test_allow_leaks_goes_on_with_a_warning(tmp_path, command, out):
    call = [*command, "--gold", LEAKS / "sorted", "--out", tmp_path / out]
    stopped = cli(*call)
    assert (stopped.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "gold renumber" in stopped.stderr
    assert "--allow-leaks" in stopped.stderr
    allowed = cli(*call, "--allow-leaks")
    assert (allowed.exit_code, "warning[label-leak]" in allowed.stderr) == (0, True)


ORDERS = {
    "three classes in turns": list("abc" * 40),
    "pairs in turns": list("aabb" * 30),
    "one class put last": [*shuffled("ab" * 80), *"c" * 40],
    "sorted but for a tenth": ["ab"[(n < 100) ^ (n % 10 == 3)] for n in range(200)],
    "sorted numbers": [n / 8 for n in range(60)],
}


@pytest.mark.parametrize("order", ORDERS)
def test_an_order_that_tells_stops_the_pack(tmp_path, order):
    metric = "mae" if order == "sorted numbers" else "accuracy"
    status, words = blind(labelled(tmp_path, ORDERS[order], metric=metric), tmp_path)
    assert (status, "The order of the test items" in words) == (2, True)


IDS = {
    "a letter": lambda n, is_positive: f"{n * 37 % 211}{'np'[is_positive]}",
    "a range": lambda n, is_positive: str(n + 5000 * is_positive),
    "odd and even": lambda n, is_positive: str(2 * n + is_positive),
    "a folder": lambda n, is_positive: f"data/{('junk', 'ham')[is_positive]}/{n}.txt",
}


@pytest.mark.parametrize("form", IDS)
def test_ids_that_tell_stop_the_pack(tmp_path, form):
    ids = [IDS[form](n, label == "pos") for n, label in enumerate(LABELS)]
    status, words = blind(labelled(tmp_path, LABELS, ids), tmp_path)
    assert (status, "The ids of the test items" in words) == (2, True)


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_that_are_mildly_alike_are_no_leak(tmp_path, seed):
    rng = random.Random(seed)
    labels = ["a"]
    while len(labels) < 600:
        labels.append(labels[-1] if rng.random() < 0.5 else rng.choice("ab"))
    assert blind(labelled(tmp_path, labels), tmp_path)[0] == 0


@pytest.mark.parametrize("labels", ["aabb", "ababab", "aaaabbbb", "ab" * 6])
def test_a_pattern_in_a_tiny_set_may_be_chance(tmp_path, labels):
    assert blind(labelled(tmp_path, labels), tmp_path)[0] == 0


COLUMNS = {
    "genre": (lambda n, _: ("news", "blog", "chat")[n % 3], True),
    "title": (lambda n, _: f"a title of some words for {n}", True),
    "origin": (lambda n, is_positive: ("forum", "press")[is_positive ^ (n % 25 == 0)], False),
    "path": (lambda n, is_positive: f"{('junk', 'ham')[is_positive]}/{n}.txt", False),
    "remark": (lambda n, is_positive: f"we looked at this {n} times" * is_positive, False),
    "why": (lambda n, is_positive: f"case {n} is plainly {('neg', 'pos')[is_positive]} to us", False),
}


def header_with(folder, column, **keys):
    cells = [COLUMNS[column][0](n, label == "pos") for n, label in enumerate(LABELS)]
    rows = zip(range(SIZE), LABELS, cells, TEXTS, strict=True)
    gold = suite(folder, {"t.tsv": table(rows, f"id\tlabel\t{column}\ttext")}, t=KEYS | keys)
    assert blind(gold, folder)[0] == 0
    return (folder / "pack/t.tsv").read_text().split("\n")[0].split("\t")


@pytest.mark.parametrize("column", COLUMNS)
def test_a_column_is_kept_unless_it_tells(tmp_path, column):
    assert (column in header_with(tmp_path, column)) == COLUMNS[column][1]


def test_the_longest_text_is_not_trusted_for_its_length(tmp_path):
    reasons = [f"{text} is plainly {label} to us" for text, label in zip(TEXTS, LABELS, strict=True)]
    rows = zip(range(SIZE), LABELS, TEXTS, reasons, strict=True)
    assert blind(suite(tmp_path, {"t.tsv": table(rows, "id\tlabel\treview\twhy")}, t=KEYS), tmp_path)[0] == 0
    assert (tmp_path / "pack/t.tsv").read_text().startswith("id\treview\n")


def test_a_tasks_own_inputs_are_never_tested(tmp_path):
    assert header_with(tmp_path, "origin", inputs=["origin", "text"]) == ["id", "origin", "text"]


@pytest.mark.parametrize("part", ["train", "dev"])
@pytest.mark.parametrize(("shared", "status"), [(10, 0), (11, 2)])
def test_a_part_may_hold_a_twentieth_of_the_test_items(tmp_path, part, shared, status):
    """The copies have other ids, and are in capitals."""
    texts = [*map(str.upper, TEXTS[:shared]), *(f"quite another text, {n}" for n in range(SIZE - shared))]
    files = {
        "t.tsv": table(zip(range(SIZE), LABELS, TEXTS, strict=True), "id\tlabel\ttext"),
        "p.tsv": table(zip(range(SIZE, 2 * SIZE), LABELS, texts, strict=True), "id\tlabel\ttext"),
    }
    found, words = blind(suite(tmp_path, files, t=KEYS | {part: "p.tsv"}), tmp_path)
    assert (found, "holds 11 of the 200 items" in words) == (status, bool(status))


def test_a_train_file_is_searched_whole_though_only_some_rows_are_read(tmp_path):
    rows = list(zip(range(SIZE), LABELS, TEXTS, ["train", "test"] * (SIZE // 2), strict=True))
    files = {
        "t.tsv": table(rows[1::2], "id\tlabel\ttext\tsplit"),
        "all.tsv": table(rows, "id\tlabel\ttext\tsplit"),
    }
    gold = suite(tmp_path, files, t=KEYS | {"train": "all.tsv", "gold_layout": {"where": {"split": "test"}}})
    status, words = blind(gold, tmp_path)
    assert (status, "holds 100 of the 100 items" in words) == (2, True)


@pytest.mark.parametrize("name", ["benchich", "pelle"])
def test_a_built_in_suite_needs_no_option(real_gold, tmp_path, name):
    assert blind(real_gold / name, tmp_path)[0] == 0


def test_of_the_past_campaigns_only_one_is_stopped(data, tmp_path):
    """The last 4,000 French items of DSL-ML are 2,000 from Canada, and then 2,000 from France."""
    golds = {name: CAMPAIGNS / name / "gold" for name in ROWS}
    stopped = [name for name, gold in golds.items() if blind(gold, tmp_path / name, "--allow-code")[0]]
    assert stopped == ["dsl-ml-2024"]


def test_the_order_within_a_context_stops_the_pack(tmp_path):
    """Each premise has one hypothesis of each label, in one order, and the premises are interleaved."""
    premises = shuffled([f"the premise number {n} says this" for n in range(70)] * 3)
    labels = [["yes", "no", "maybe"][premises[:at].count(premise)] for at, premise in enumerate(premises)]
    rows = [
        (n, premise, f"a hypothesis of item {n}", label)
        for n, (premise, label) in enumerate(zip(premises, labels, strict=True))
    ]
    gold = suite(tmp_path, {"t.tsv": table(rows, "id\tpremise\thypothesis\tlabel")}, t=KEYS)
    assert blind(gold, tmp_path)[0] == 2


def test_a_few_ids_of_their_own_form_with_one_label_stop_the_pack(tmp_path):
    rows = [(f"x{n}", label) for n, label in enumerate(shuffled("ab" * 500))] + [
        (f"aug{n}", "a") for n in range(40)
    ]
    status, words = blind(suite(tmp_path, {"t.tsv": table(shuffled(rows), "id\tlabel")}, t=KEYS), tmp_path)
    assert (status, "The ids" in words) == (2, True)


def test_subtasks_are_matched_by_their_texts_where_their_ids_differ(tmp_path):
    rude = [text for text, label in zip(TEXTS, LABELS, strict=True) if label == "pos"]
    files = {
        "t.tsv": table(zip(range(SIZE), TEXTS, LABELS, strict=True), "id\ttext\tlabel"),
        "u.tsv": table(
            zip(range(100), shuffled(rude), shuffled("xy" * 50, 1), strict=True), "id\ttext\tlabel"
        ),
    }
    gold = suite(tmp_path, files, t=KEYS, u=KEYS | {"gold": "u.tsv"})
    status, words = blind(gold, tmp_path)
    assert (status, "`unlabelled`" in words) == (2, True)
    assert cli("template", "--gold", gold, "--out", tmp_path / "kit").exit_code == 2


SENTENCES = [f"# text = w{n} x\nw{n}\t{'O' if n % 3 else 'B-X'}\nx\tO\n\n" for n in shuffled(range(120))]
RECORDS = [{"text": text, "label": label} for text, label in zip(TEXTS, LABELS, strict=True)]


@pytest.mark.parametrize(
    ("name", "items", "written"),
    [
        ("conll", SENTENCES, "".join),
        ("jsonl", RECORDS, lambda records: "".join(f"{json.dumps(one)}\n" for one in records)),
        ("json", RECORDS, json.dumps),
        (
            "csv",
            RECORDS,
            lambda records: (
                "text,label\r\n" + "".join(f'"{one["text"]}\nmore",{one["label"]}\r\n' for one in records)
            ),
        ),
    ],
)
def test_a_stray_test_item_is_cut_out_of_the_packs_train_file(tmp_path, name, items, written):
    test, train = items[:60], items[60:]
    files = {f"t.{name}": written(test), f"train.{name}": written([*train[:9], test[3], *train[9:], test[7]])}
    keys = KEYS | {
        "gold": f"t.{name}",
        "train": f"train.{name}",
        "kind": "tagging" if name == "conll" else "classification",
    }
    status, words = blind(suite(tmp_path, files, t=keys), tmp_path)
    assert (status, "Left 2 test items out" in words) == (0, True)
    assert (tmp_path / f"pack/train/t.{name}").read_bytes() == written(train).encode()


def test_a_pack_says_which_inputs_it_lacks_and_a_cupt_file_is_a_run(tmp_path):
    header = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"
    cupt = header + "".join(
        f"1\tw{n}\tw\tNOUN\t_\t_\t0\troot\t_\t_\t{label}\n\n" for n, label in enumerate(LABELS)
    )
    layout = {"label": "parseme:mwe"}
    keys = KEYS | {"kind": "tagging", "gold": "t.cupt", "gold_layout": layout, "run_layout": layout}
    gold = suite(tmp_path, {"t.cupt": cupt}, t=keys)
    assert "not 'lemma', 'upos', 'head', 'deprel'" in blind(gold, tmp_path)[1]
    assert scored(tmp_path, {"t/seed1.cupt": cupt}, gold).tasks["t"].score == 1

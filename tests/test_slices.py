"""`--slice-by`, and runs that come in folds."""

import pytest
from helpers import as_json, cli, codes, suite, table, wilson, write

import scorer

# The first 60 items are news, with short texts. Every third one is in the train part too.
ROWS = [
    (n, "news" if n < 60 else "chat", f"text number {n}" + " more" * (n >= 60), "ab"[n % 2])
    for n in range(120)
]
HEADER = "id\tgenre\ttext\tlabel"


def run(wrong, items=range(120)):
    return table((n, "ab"[(n + (n in wrong)) % 2]) for n in items)


@pytest.fixture
def gold(tmp_path):
    files = {"t.tsv": table(ROWS, HEADER), "train.tsv": table(ROWS[::3], HEADER)}
    write(tmp_path, {"a/t.tsv": run(range(30)), "b/t.tsv": run(range(6))})
    keys = {"kind": "classification", "gold": "t.tsv", "train": "train.tsv", "metric": "accuracy"}
    return suite(tmp_path, files, t=keys)


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("genre", {"news": 0.5, "chat": 1}),
        ("length", {"3 words": 0.5, "4 words": 1}),
        ("unseen", {"seen": 30 / 40, "unseen": 60 / 80}),
        ("label", {"a": 0.75, "b": 0.75}),
    ],
)
def test_slices_have_scores_and_intervals(gold, tmp_path, by, expected):
    task = as_json(tmp_path / "a", "--gold", gold, "--slice-by", by)["tasks"]["t"]
    assert (task["score"], task["details"]["slices"]) == (0.75, pytest.approx(expected))
    assert task["details"]["slice_ci"].keys() == expected.keys()
    assert task["details"]["examples"] == []


def test_a_slices_interval_is_that_of_its_own_items(gold, tmp_path):
    intervals = scorer.score(tmp_path / "a", gold=gold, slice_by="genre").tasks["t"].details.slice_ci
    assert intervals["news"] == pytest.approx(wilson(0.5, 60), abs=0.015)
    assert "t: slices" in cli(tmp_path / "a", "--gold", gold, "--slice-by", "genre").stdout


def test_compare_tests_each_slice(gold, tmp_path):
    slices = scorer.compare(tmp_path / "b", tmp_path / "a", gold=gold, slice_by="genre").tasks["t"].slices
    assert (slices["news"].delta, slices["news"].better) == (pytest.approx(0.4), "a")
    assert (slices["chat"].delta, slices["chat"].p) == (0, 1)


def test_a_column_that_is_not_there_is_a_wrong_call(gold, tmp_path):
    done = cli(tmp_path / "a", "--gold", gold, "--slice-by", "domain")
    assert (done.exit_code, "'genre'" in done.stderr) == (2, True)


def test_entities_are_unseen_by_their_words(tmp_path):
    """Of the seen ones, Ana is found and Split has a wrong type. Iva is missed, and Pula is found."""
    sentence = "Ana\t{}\nvoli\tO\nSplit\t{}\n\nIva\t{}\nvoli\tO\nPula\t{}\n\nMarko\t{}\n"
    files = {
        "t.conll": sentence.format(*["B-PER", "B-LOC"] * 2, "B-PER"),
        "train.conll": "Ana\tB-PER\ni\tO\nSplit\tB-LOC\n",
    }
    keys = {"kind": "tagging", "gold": "t.conll", "train": "train.conll", "metric": "entity_micro_f1"}
    preds = write(tmp_path / "p", {"t.conll": sentence.format("B-PER", "B-PER", "O", "B-LOC", "B-PER")})
    details = (
        scorer.score(preds, gold=suite(tmp_path, files, t=keys), slice_by="unseen", details=True)
        .tasks["t"]
        .details
    )
    assert details.slices == pytest.approx({"seen": 2 / 4, "unseen": 4 / 5})


def test_a_parse_is_sliced_by_its_sentences_lengths(tmp_path):
    def parse(*sentences):
        return "".join(
            "".join(f"{n}\tw\tw\tX\t_\t_\t{n - 1}\t{name}\t_\t_\n" for n, name in enumerate(words.split(), 1))
            + "\n"
            for words in sentences
        )

    files = {
        "g.conllu": parse(*["root obj", "root obj obj obj"] * 5),
        "p.conllu": parse(*["root dep", "root obj obj dep"] * 5),
    }
    write(tmp_path, files)
    (task,) = scorer.score(
        tmp_path / "p.conllu", gold=tmp_path / "g.conllu", slice_by="length"
    ).tasks.values()
    assert task.details.slices == pytest.approx({"2 tokens": 1 / 2, "4 tokens": 3 / 4})


def folds(folder, gold, *parts):
    files = {f"t/seed1/fold{at}.tsv": run(range(30), items) for at, items in enumerate(parts)}
    return scorer.score(write(folder / "folds", files), gold=gold, pattern="{task}/seed{run}/fold{fold}.tsv")


def test_folds_that_cover_the_test_set_once_are_one_run(gold, tmp_path):
    task = folds(tmp_path, gold, range(0, 120, 3), range(1, 120, 3), range(119, 0, -3)).tasks["t"]
    assert (task.score, task.status, len(task.runs)) == (0.75, "official", 1)


@pytest.mark.parametrize(
    ("second", "code"), [(range(61, 120), "missing-items"), (range(59, 120), "duplicate-id")]
)
def test_folds_with_a_hole_or_an_overlap_are_refused(gold, tmp_path, second, code):
    assert codes(folds(tmp_path, gold, range(60), second)) == [code]


def test_a_task_that_cannot_be_sliced_keeps_the_unit_of_its_own_slices(tmp_path):
    """Only u has a train part. The slices of t stay those of its gold, and are counted in tokens."""
    sentence = "Ana\tB-PER\nvoli\tO\nmore\tO\n\n"
    files = {"a.conll": sentence, "b.conll": sentence * 2}
    keys = {"kind": "tagging", "metric": "accuracy"}
    t = keys | {"gold": {"a": "a.conll", "b": "b.conll"}}
    u = keys | {"gold": "a.conll", "train": "b.conll"}
    preds = write(tmp_path / "p", {"t.conll": sentence * 3, "u.conll": sentence})
    result = scorer.score(preds, gold=suite(tmp_path, files, t=t, u=u), slice_by="unseen", details=True)
    assert result.tasks["t"].details.slice_sizes == {"a": 3, "b": 6}

"""The cost of a group of errors is what the score gains when they are put right. All sums are by hand."""

import json

import pytest
from helpers import as_json, cli, labelled, write

import scorer


def details(predicted, gold, metric, **options):
    (task,) = scorer.score(
        predicted, gold=gold, metric=metric, details=True, resamples=0, **options
    ).tasks.values()
    return task.details


GOLD, RUN = list("aaaaabbbcc"), list("aabbbbbacc")  # three a are called b, and one b is called a


def test_accuracy_blames_the_label_whose_items_are_wrong():
    costs = details(RUN, GOLD, "accuracy").costs
    assert list(costs.items()) == [("a", pytest.approx(0.3)), ("b", pytest.approx(0.1))]


def test_macro_f1_also_blames_the_label_that_is_predicted_too_often():
    """F1 is 2/3, 4/7 and 2/3. Without a's errors it is 1, 4/5 and 2/3, and without c's 2/3, 2/3 and 1."""
    found = details(list("aabbbbcc"), list("aaaabbbc"), "macro_f1")
    before = 2 / 3 + 4 / 7 + 2 / 3
    after = {"b": 3, "a": 1 + 4 / 5 + 2 / 3, "c": 2 / 3 + 6 / 8 + 1}
    assert found.costs == pytest.approx({label: (total - before) / 3 for label, total in after.items()})
    assert [(one.gold, one.kind) for one in found.examples if one.label == "c"] == [("b", "false positive")]
    assert all(one.label in (one.gold, one.predicted) for one in found.examples)


def test_mcc():
    """With 3 hits, 1 miss, 2 false alarms and 4 rejections it is 10 / √600."""
    costs = details(list("1110110000"), list("1111000000"), "mcc").costs
    assert costs == pytest.approx({"0": 18 / 504**0.5 - 10 / 600**0.5, "1": 16 / 24 - 10 / 600**0.5})


def test_r2_and_an_error_that_is_better_low():
    """The gold's squares sum to 4, and the squared errors on its three values to 1, 0 and 0.5."""
    gold, run = [1.0, 1, 2, 2, 3, 3], [2.0, 1, 2, 2, 2.5, 3.5]
    assert details(run, gold, "r2").costs == pytest.approx({"1": 1 / 4, "3": 0.5 / 4})
    assert details(run, gold, "mae").costs == pytest.approx({"1": 1 / 6, "3": 1 / 6})


TAGS = [["B-PER", "I-PER", "O", "B-LOC"], ["B-PER", "O", "O", "O"], ["B-LOC", "O", "B-PER", "O"]]
FOUND = [["B-PER", "O", "O", "B-LOC"], ["O", "O", "B-LOC", "O"], ["B-PER", "O", "B-PER", "O"]]


def test_entity_f1():
    """Of 5 entities and 5 predictions, 2 are right. One PER is cut, one missed, and one LOC is called PER."""
    micro = details(FOUND, TAGS, "entity_micro_f1").costs
    assert micro == pytest.approx({"PER": 8 / 11 - 0.4, "LOC": 6 / 10 - 0.4, "spurious LOC": 4 / 9 - 0.4})
    macro = details(FOUND, TAGS, "entity_macro_f1").costs  # from PER's 1/3 and LOC's 1/2
    assert macro == pytest.approx({"PER": (1 + 4 / 5 - 5 / 6) / 2, "LOC": (2 / 5 + 1 - 5 / 6) / 2})


def test_a_token_metrics_examples_have_the_tag_that_they_stand_under():
    examples = details(FOUND, TAGS, "macro_f1").examples
    assert {one.label for one in examples} == {"O", "B-PER", "I-PER", "B-LOC"}
    assert all(one.label in [mark.label for mark in one.marks] for one in examples)


def test_character_f1():
    """The first text has 9 of its 10 characters, and the second none."""
    gold = [[(0, 10, "PER")], [(0, 4, "LOC")], [(0, 3, "PER")]]
    run = [[(0, 9, "PER")], [], [(0, 3, "PER")]]
    costs = details(run, gold, "char_f1").costs
    assert list(costs.items()) == [("LOC", pytest.approx(1 / 3)), ("PER", pytest.approx((1 - 18 / 19) / 3))]


def test_label_sets():
    """There are 2 hits, 4 gold labels and 3 predicted ones."""
    gold, run = [{"a", "b"}, {"a"}, {"b"}], [{"a"}, {"b"}, {"b"}]
    costs = details(run, gold, "micro_f1").costs
    assert costs == pytest.approx({"a": 6 / 8 - 4 / 7, "b": 6 / 8 - 4 / 7, "spurious b": 4 / 6 - 4 / 7})


def test_auc_gains_when_a_wrong_item_becomes_sure():
    """The positive with 0.3 loses to one negative of two."""
    assert details([0.9, 0.3, 0.4, 0.1], [1, 1, 0, 0], "roc_auc").costs == pytest.approx({"1": 1 / 4})


def test_a_difference_is_explained_by_the_same_costs(tmp_path):
    gold = labelled(tmp_path, GOLD * 5)
    write(tmp_path, {"good/t.txt": "\n".join("aaaaabbacc" * 5), "poor/t.txt": "\n".join(RUN * 5)})
    sides = "compare", tmp_path / "good", tmp_path / "poor", "--gold", gold
    assert as_json(*sides, "--details")["tasks"]["t"]["labels"] == {"a": pytest.approx(0.3)}
    cli(*sides, "--html", tmp_path / "c.html")
    assert "cost to poor" in (tmp_path / "c.html").read_text("utf-8")


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1"])
def test_a_public_page_has_nothing_on_a_label_of_under_five_items(tmp_path, metric):
    gold = labelled(tmp_path, ["many"] * 20 + ["more"] * 20 + ["seldom"] * 4, metric=metric)
    run = ["many"] * 12 + ["seldom"] * 8 + ["more"] * 22 + ["seldom"] * 2
    teams = write(tmp_path / "teams", {"one/t.txt": "\n".join(run)})
    cli("leaderboard", teams, "--gold", gold, "--out", tmp_path / "out")
    page = (tmp_path / "out/teams/one.html").read_text("utf-8")
    assert ("many" in page, "seldom" in page, "under 5 items are left out" in page) == (True, False, True)
    assert "seldom" in cli(teams / "one", "--gold", gold, "--details").stdout


def test_an_excerpt_of_a_long_text_ends_at_words(tmp_path):
    text = "lengthy " * 40 + "Split" + " wording" * 40
    items = [{"id": 1, "text": text, "spans": [[320, 325, "LOC"]]}, {"id": 2, "text": "none", "spans": []}]
    gold = write(tmp_path, {"g.jsonl": "\n".join(map(json.dumps, items))})
    (example,) = details([[], []], gold / "g.jsonl", "entity_micro_f1").examples
    assert set(example.text.split()) == {"…", "lengthy", "Split", "wording"}
    assert example.text[example.marks[0].start : example.marks[0].end] == "Split"

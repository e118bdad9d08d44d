"""Points lost, tables by label and the worst items. Expected values are by hand or scikit-learn's."""

import json

import pytest
from helpers import as_json, cli, labelled, suite, table, write

import scorer


def details(predicted, gold, metric, **options):
    (task,) = scorer.score(
        predicted, gold=gold, metric=metric, details=True, resamples=0, **options
    ).tasks.values()
    return task.details


GOLD, RUN = list("aaaaabbbcc"), list("aabbbbbacc")  # three a are called b, and one b is called a


def test_under_accuracy_a_label_loses_its_wrong_items():
    assert list(details(RUN, GOLD, "accuracy").costs.items()) == [
        ("a", pytest.approx(0.3)),
        ("b", pytest.approx(0.1)),
        ("c", 0),
    ]


def test_under_a_mean_a_label_loses_its_weight_times_what_its_score_lacks():
    """F1 is 2/3, 4/7 and 2/3, and the gold has 4, 3 and 1 of them."""
    run, gold = list("aabbbbcc"), list("aaaabbbc")
    assert details(run, gold, "macro_f1").costs == pytest.approx({"b": 1 / 7, "a": 1 / 9, "c": 1 / 9})
    assert details(run, gold, "weighted_f1").costs == pytest.approx({"a": 1 / 6, "b": 9 / 56, "c": 1 / 24})


TAGS = [["B-PER", "I-PER", "O", "B-LOC"], ["B-PER", "O", "O", "O"], ["B-LOC", "O", "B-PER", "O"]]
FOUND = [["B-PER", "O", "O", "B-LOC"], ["O", "O", "B-LOC", "O"], ["B-PER", "O", "B-PER", "O"]]
SETS = [{"a"}, {"b"}, {"b"}], [{"a", "b"}, {"a"}, {"b"}]
SPANS = [[(0, 9, "PER")], [], [(0, 3, "PER")]], [[(0, 10, "PER")], [(0, 4, "LOC")], [(0, 3, "PER")]]
NUMBERS = [2.0, 1, 2, 2, 2.5, 3.5], [1.0, 1, 2, 2, 3, 3]
CHANCES = [[0.7, 0.2, 0.1], [0.5, 0.4, 0.1], [0.2, 0.45, 0.35], [0.1, 0.1, 0.8]], [0, 1, 2, 2]


@pytest.mark.parametrize(
    ("sides", "metric", "perfect"),
    [
        ((RUN, GOLD), "macro_precision", 1),
        ((RUN, GOLD), 'macro_f1(without=["c"], beta=2)', 1),
        ((RUN, GOLD), {"mean": ["macro_f1", "accuracy"]}, 1),
        ((FOUND, TAGS), "macro_f1", 1),
        ((FOUND, TAGS), 'entity_macro_f1(match="partial")', 1),
        (SETS, "macro_f1", 1),
        (SETS, "jaccard", 1),
        (SPANS, "char_f1", 1),
        (NUMBERS, "mse", 0),
        (CHANCES, "log_loss", 0),
        (CHANCES, "roc_auc", 1),
        ((["red fox", "", "a dog"], ["fox", "the cat", "dog"]), "token_f1", 1),
    ],
)
def test_the_points_add_up_to_the_distance_from_a_perfect_score(sides, metric, perfect):
    (task,) = scorer.score(sides[0], gold=sides[1], metric=metric, details=True, resamples=0).tasks.values()
    assert task.score != perfect
    assert min(task.details.costs.values()) >= 0
    assert sum(task.details.costs.values()) == pytest.approx(abs(perfect - task.score))


@pytest.mark.parametrize(
    ("sides", "metric"),
    [
        ((RUN, GOLD), "mcc"),
        ((RUN, GOLD), "f1_of_means"),
        ((FOUND, TAGS), "entity_micro_f1"),
        (NUMBERS, "pearson"),
        (NUMBERS, "ndcg"),
    ],
)
def test_a_metric_that_is_no_sum_has_no_points(sides, metric):
    found = details(*sides, metric)
    assert (found.costs, bool(found.examples)) == ({}, True)


def test_the_table_by_type_matches_entities_as_the_metric_does():
    """Of three PER and three predicted, one is exact and one more overlaps."""
    assert details(FOUND, TAGS, "entity_macro_f1").costs == pytest.approx({"PER": 1 / 3, "LOC": 1 / 4})
    assert details(FOUND, TAGS, 'entity_micro_f1(match="overlap")').entities["PER"].f1 == pytest.approx(2 / 3)


def test_the_confusion_matrix_by_entity_type():
    matrix = details(FOUND, TAGS, "entity_micro_f1").entity_confusion
    assert matrix.labels == ["LOC", "PER", "(no entity)"]
    assert matrix.cells == [[1, 1, 0], [0, 1, 2], [1, 1, 0]]


def test_the_worst_items_of_a_correlation_are_furthest_from_the_line():
    """The run is ten times the gold, but for the third item. The last is furthest from the gold itself."""
    gold = [1.0, 2, 3, 4, 5, 6, 7, 8]
    worst = details([10.0, 20, 55, 40, 50, 60, 70, 80], gold, "pearson").examples[0]
    assert (worst.gold, worst.kind) == ("3", "too high")


def test_the_worst_items_of_scores_come_with_their_probabilities():
    worst = details(*CHANCES, "log_loss").examples[0]
    assert (worst.item, worst.gold, worst.predicted) == ("2", "2", "1: 0.45, 2: 0.35, 0: 0.2")


def test_the_worst_queries_come_with_the_ranks_of_their_relevant_items(tmp_path):
    rows = [(f"{query}{n}", query, int(n in (0, 2))) for query in "pqr" for n in range(4)]
    scores = [0.9, 0.2, 0.8, 0.1, 0.9, 0.8, 0.7, 0.1, 0.1, 0.9, 0.2, 0.8]
    keys = {"kind": "regression", "gold": "t.tsv", "metric": "map", "gold_layout": {"query": "query"}}
    gold = suite(tmp_path, {"t.tsv": table(rows, "id\tquery\tlabel")}, t=keys)
    found = details(scores, gold, None)
    assert [(one.item, one.predicted) for one in found.examples] == [
        ("query r", "at ranks 3, 4"),
        ("query q", "at ranks 1, 3"),
    ]
    assert [row.item for row in scorer.errors(scores, gold=gold).tasks["t"]] == ["query r", "query q"]


def test_an_example_shows_only_the_text_columns(tmp_path):
    rows = [(n, f"This is text {n}.", "very sure", n * 7, f"u{n}", "ab"[n % 2]) for n in range(30)]
    gold = write(tmp_path, {"g.tsv": table(rows, "id\ttext\tcertainty\tlikes\tuser\tlabel")}) / "g.tsv"
    (example,) = details(["b", *(row[-1] for row in rows[1:])], gold, "accuracy").examples
    assert example.text == "This is text 0."


def test_a_fixed_answer_is_found_among_several_references(tmp_path):
    gold = [["Paris", "in Paris"], ["1990", "in 1990"], ["blue", "dark blue"]]
    write(tmp_path, {"new.txt": "Paris\nin 1991\nblue\n", "old.txt": "Lyon\nin 1990\ndark blue\n"})
    (rows,) = scorer.errors(
        [tmp_path / "new.txt", tmp_path / "old.txt"], gold=gold, kind="text"
    ).tasks.values()
    assert {row.item: row.change for row in rows} == {"0": "fixed", "1": "broken"}


def parse(heads, relations):
    words = zip("abcd", ["NOUN", "VERB", "NOUN", "NOUN"], heads, relations.split(), strict=True)
    lines = (
        f"{n}\t{w}\t{w}\t{tag}\t_\t_\t{head}\t{rel}\t_\t_\n" for n, (w, tag, head, rel) in enumerate(words, 1)
    )
    return "".join(lines) + "\n"


def test_the_tables_of_a_parse_belong_to_its_metric(tmp_path):
    """One object has the wrong relation, and the other the wrong head."""
    files = {
        "g.conllu": parse([2, 0, 2, 2], "nsubj root obj obj"),
        "r.conllu": parse([2, 0, 2, 3], "nsubj root obl obj"),
    }
    write(tmp_path, files)
    found = {
        name: details(tmp_path / "r.conllu", tmp_path / "g.conllu", name) for name in ("las", "uas", "upos")
    }
    assert (found["las"].costs["obj"], found["uas"].costs["obj"]) == (0.5, 0.25)
    assert (found["uas"].labels["obj"].precision, list(found["upos"].labels)) == (0.5, ["NOUN", "VERB"])


def test_a_token_metrics_examples_have_the_tag_that_they_stand_under():
    examples = details(FOUND, TAGS, "macro_f1").examples
    assert {one.label for one in examples} == {"B-PER", "I-PER", "B-LOC"}
    assert all(one.label in [mark.label for mark in one.marks] for one in examples)


def test_a_difference_is_explained_by_the_same_points(tmp_path):
    gold = labelled(tmp_path, GOLD * 5)
    write(tmp_path, {"good/t.txt": "\n".join("aaaaabbacc" * 5), "poor/t.txt": "\n".join(RUN * 5)})
    sides = "compare", tmp_path / "good", tmp_path / "poor", "--gold", gold
    assert as_json(*sides, "--details")["tasks"]["t"]["labels"] == {"a": pytest.approx(0.3), "b": 0, "c": 0}
    cli(*sides, "--html", tmp_path / "c.html")
    assert "poor: recall" in (tmp_path / "c.html").read_text("utf-8")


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

"""Forms from public reports and files that once got a wrong official score. The items are simulated."""

import contextlib
import json

import numpy as np
import pytest
from helpers import problem, scored, table, write
from scipy.sparse import csr_matrix
from sklearn.metrics import f1_score

import scorer

BITS = [n * n % 7 % 2 for n in range(20)]
GUESSES = [1 - bit if n < 5 else bit for n, bit in enumerate(BITS)]


def outcome(tmp_path, gold, run, **options):
    """The score if it is official. The gold and the run are each a name and a text."""
    try:
        (task,) = scored(
            tmp_path, dict([run]), write(tmp_path, dict([gold])) / gold[0], **options
        ).tasks.values()
    except scorer.ScorerError:
        return None
    return task.score if task.status == "official" else None


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_a_sentence_number_on_its_first_row_alone(tmp_path):
    gold = "Sentence #,Word,Tag\nS1,Novi,B-geo\n,Sad,I-geo\nS2,Ana,B-per\n,sings,O\n"
    assert outcome(tmp_path, ("g.csv", gold), ("p.csv", gold.replace("I-geo", "O"))) == 0.5


def test_a_confidence_that_is_named_prediction(tmp_path):
    run = table(
        [(f"{bit + 1}:{bit}", 0.6 + n / 100) for n, bit in enumerate(GUESSES)], "predicted\tprediction"
    )
    assert outcome(tmp_path, ("g.tsv", table(enumerate(BITS), "id\tlabel")), ("p.tsv", run)) is None


def test_numbered_labels_joined_by_commas(tmp_path):
    gold = table(enumerate(["0", "4", "9", "11", "4,9", "0,11"]), "id\tlabels")
    assert outcome(tmp_path, ("g.tsv", gold), ("p.tsv", gold.replace("4,9", "9"))) is None


@pytest.mark.parametrize(("keys", "score"), [({}, None), ({"unlabelled": ["<PAD>"]}, 0.8)])
def test_padded_sentences(tmp_path, keys, score):
    gold = json.dumps([["N", "V", "N"], ["V", "N", "<PAD>"]])
    run = json.dumps([["N", "V", "V"], ["V", "N", "<PAD>"]])
    assert outcome(tmp_path, ("g.json", gold), ("p.json", run), metric="accuracy", keys=keys) == score


def test_the_zero_shot_pipeline(tmp_path):
    gold = lines({"labels": labels} for labels in (["a"], ["a", "b"], ["b"], []))
    scores = ([0.1, 0.9], [0.8, 0.7], [0.9, 0.6], [0.2, 0.1])
    run = lines({"labels": ["b", "a"], "scores": row} for row in scores)
    assert outcome(tmp_path, ("g.jsonl", gold), ("p.jsonl", run), metric="accuracy") == 0.75


@pytest.mark.parametrize(
    ("cell", "score"), [("['red fox' 'a fox']", 1), ("{'text': array(['a fox'])}", None)]
)
def test_references_as_pandas_writes_them(tmp_path, cell, score):
    gold = table([("q1", cell), ("q2", cell)], "id\tanswers")
    assert (
        outcome(
            tmp_path, ("g.tsv", gold), ("p.json", '{"q1": "a fox", "q2": "red fox"}'), metric="exact_match"
        )
        == score
    )


def test_rows_of_minus_one_can_be_left_out(tmp_path):
    gold = "id,rude,mean\na,1,0\nb,-1,-1\nc,0,1\nd,1,1\n"
    run = "id,rude,mean\na,0.9,0.2\nb,0.5,0.5\nc,0.1,0.1\nd,0.8,0.7\n"
    assert (
        outcome(
            tmp_path,
            ("g.csv", gold),
            ("p.csv", run),
            kind="multilabel",
            metric="roc_auc",
            keys={"unlabelled": ["-1"]},
        )
        == 0.75
    )


def test_the_labels_are_no_second_seed():
    assert scorer.score((GUESSES, BITS), gold=BITS).tasks["gold"].status == "provisional"


def test_sparse_matrices():
    gold, run = (csr_matrix(np.array([side, side[::-1], side]).T) for side in (BITS, GUESSES))
    assert scorer.score(run, gold=gold, metric="accuracy").tasks["gold"].score == 0.5


def test_a_tasks_own_column_beside_the_parts_of_speech(tmp_path):
    rows = ("1\tgave\tgive\tVERB\t_\t_\t0\troot\t_\t_\t1:VPC\n2\tup\tup\tADP\t_\t_\t1\tdep\t_\t_\t1\n\n") * 6
    gold = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n" + rows
    assert outcome(tmp_path, ("g.cupt", gold), ("p.conllup", gold.replace("1:VPC", "*"))) is None


@pytest.mark.parametrize("joint", "#+&/")
def test_labels_made_of_other_labels(tmp_path, joint):
    gold = table(enumerate(["fare", "flight", f"flight{joint}fare", "fare"]), "id\tlabel")
    assert outcome(tmp_path, ("g.tsv", gold), ("p.tsv", gold)) is None


def test_the_scores_are_no_second_seed():
    with pytest.raises(scorer.ScorerError, match="labels and others scores"):
        scorer.score((GUESSES, [0.2 + 0.6 * bit for bit in BITS]), gold=BITS)


def test_spans_of_tokens_with_no_text(tmp_path):
    entities = [{"type": "Loc", "start": 1, "end": 3}]
    gold = json.dumps([{"tokens": ["in", "Novi", "Sad"], "entities": entities, "relations": []}] * 3)
    run = gold.replace('"end": 3', '"end": 2', 1)
    assert outcome(tmp_path, ("g.json", gold), ("p.json", run), metric="char_f1") is None


def test_classes_that_the_file_numbers_otherwise(tmp_path):
    truth = [0] * 16 + [1, 1, 2, 2]
    indexed = [[0, 2, 1][label] for label in truth]
    guesses = [1, *indexed[1:]]
    run = table(zip(range(20), truth, indexed, guesses, strict=True), "id\tlabel\tindexedLabel\tprediction")
    assert outcome(tmp_path, ("g.tsv", table(enumerate(truth), "id\tlabel")), ("p.tsv", run)) is None


def test_queries_that_no_key_names(tmp_path):
    gold, run = ("g.csv", "query_id,label\nq1,1\nq1,0\nq2,1\nq2,0\n"), ("p.txt", "0.9\n0.8\n0.2\n0.1\n")
    assert outcome(tmp_path, gold, run, metric="map") is None
    for query, wanted in (("query_id", 1), (False, (1 + 2 / 3) / 2)):
        keys = {"gold_layout": {"query": query}}
        assert outcome(tmp_path, gold, run, metric="map", keys=keys) == pytest.approx(wanted)


@pytest.mark.parametrize(("mark", "marked"), [("NULL", 12), ("#N/A", 1), (r"\N", 1)])
def test_a_mark_that_the_run_never_predicts(tmp_path, mark, marked):
    gold = table(enumerate([mark] * marked + BITS[marked:]), "id\tlabel")
    assert outcome(tmp_path, ("g.tsv", gold), ("p.tsv", table(enumerate(GUESSES)))) is None


def test_one_hot_gold():
    truth = np.eye(3)[np.arange(12) % 3]
    (task,) = scorer.score(0.3 + 0.1 * truth, gold=truth, metric="accuracy").tasks.values()
    assert task.status == "provisional"


def test_a_pair_of_probabilities_for_each_label():
    truth = np.array([BITS, GUESSES]).T
    each_label = [np.stack([0.8 - 0.6 * column, 0.2 + 0.6 * column], axis=1) for column in truth.T]
    with pytest.raises(scorer.ScorerError, match="one run per seed"):
        scorer.score(each_label, gold=truth, metric="roc_auc")


def sentences_after(mark, tags):
    return "".join(
        f"{mark}s{n}\tsentence{n}\nAna\t{tags[n % 2]}\nvoli\tO\nda\tO\nspava\tO\n\n" for n in range(20)
    )


@pytest.mark.parametrize(("mark", "wanted"), [("## ", 2 / 3), ("% ", None)])
def test_a_line_with_the_sentence_before_its_tokens(tmp_path, mark, wanted):
    """As KLUE has it. The run finds half of the entities, and no others."""
    gold, run = sentences_after(mark, ["B-PS", "B-PS"]), sentences_after(mark, ["B-PS", "O"])
    assert outcome(tmp_path, ("g.tsv", gold), ("p.tsv", run)) == (wanted and pytest.approx(wanted))


@pytest.mark.parametrize("form", ["{text} .@{label}", "{label} {text}"])
def test_a_label_at_one_end_of_a_line_of_few_words(tmp_path, form):
    gold, run = (
        "".join(
            form.format(text="up and down " * (1 + n % 4) + "up", label=f"c{bit}") + "\n"
            for n, bit in enumerate(bits)
        )
        for bits in (BITS, GUESSES)
    )
    assert outcome(tmp_path, ("g.txt", gold), ("p.txt", run)) is None


def test_a_topic_named_target_beside_the_labels(tmp_path):
    """As SemEval-2016 has stance."""
    gold, run = (
        table(
            [(n, f"topic{n % 3}", ["FAVOR", "AGAINST"][bit]) for n, bit in enumerate(bits)],
            "ID\tTarget\tStance",
        )
        for bits in (BITS, GUESSES)
    )
    assert outcome(tmp_path, ("g.tsv", gold), ("p.tsv", run)) is None


@pytest.mark.parametrize(("key", "wanted"), [("entity_type", 0.5), ("ner", None)])
def test_a_spans_type_is_never_dropped(tmp_path, key, wanted):
    gold, run = (
        [[{key: name, "start": 0, "end": 3}] for name in names] for names in (["A", "B"] * 5, "A" * 10)
    )
    with contextlib.nullcontext() if wanted else pytest.raises(scorer.ScorerError, match="may hold its type"):
        assert (
            scorer.score(run, gold=gold, kind="spans", metric="entity_micro_f1").tasks["gold"].score == wanted
        )


def test_json_lines_of_one_item(tmp_path):
    gold, run = (
        ("g.jsonl", '{"id": "q1", "label": "yes"}\n'),
        ("p.jsonl", '{"id": "q1", "prediction": "yes"}\n'),
    )
    assert outcome(tmp_path, gold, run) == 1


def _tag_sets(form, joint):
    """Of 20 items, the run gives 5 that have css and sql only css: F1 is 1 for css, and 20/25 for sql."""
    gold = [["css"]] * 5 + [["sql"]] * 5 + [["css", "sql"]] * 10
    run = gold[:15] + [["css"]] * 5
    return [
        (name, table(enumerate(joint.join(map(form.format, tags)) for tags in rows), f"id\t{column}"))
        for name, column, rows in (("g.tsv", "label", gold), ("p.tsv", "prediction", run))
    ]


@pytest.mark.parametrize(
    ("form", "joint"), [("<{}>", ""), ("{}", "::"), ("{}", "_"), ("{}", " - "), ("{}", "\\"), ("{}", ".")]
)
def test_labels_made_of_labels_are_not_official_classes(tmp_path, form, joint):
    assert outcome(tmp_path, *_tag_sets(form, joint)) is None


def test_tags_in_angle_brackets_are_a_set(tmp_path):
    assert outcome(tmp_path, *_tag_sets("<{}>", ""), kind="multilabel") == pytest.approx(0.9)


@pytest.mark.parametrize("tags", [["1:VID", "1", "*", "2:IRV", "2"], ["(1", "1)", "-", "(2)", "-"]])
def test_numbers_that_link_tokens_are_not_official_tags(tmp_path, tags):
    """As PARSEME numbers expressions, and CoNLL-2012 mentions."""
    sentence = "".join(f"word{n}\t{tag}\n" for n, tag in enumerate(tags)) + "\n"
    assert outcome(tmp_path, ("g.conll", sentence * 8), ("p.conll", sentence * 8)) is None


def test_an_empty_column_of_labels_counts_as_it_does_in_scikit_learn(tmp_path):
    gold, run = [[1, 0, 0], [0, 1, 0], [1, 1, 0]] * 4, [[1, 0, 0], [1, 1, 0], [1, 0, 0]] * 4
    files = {
        name: table(([n, *row] for n, row in enumerate(rows)), "id,a,b,c", ",")
        for name, rows in (("g.csv", gold), ("p.csv", run))
    }
    write(tmp_path, files)
    score = scorer.score(tmp_path / "p.csv", gold=tmp_path / "g.csv", verify=True).tasks["g"].score
    assert score == pytest.approx(f1_score(gold, run, average="macro", zero_division=0))


def test_references_that_may_be_joined_are_asked_about(tmp_path):
    gold = "1.5\n" + "".join(f"the year 190{n}; 190{n}\n" + f"a town named {n}\n" for n in range(10))
    run = "1.5\n" + "".join(f"190{n}\na town named {n}\n" for n in range(10))
    write(tmp_path, {"g.txt": gold, "p.txt": run})
    result = scorer.score(tmp_path / "p.txt", gold=tmp_path / "g.txt")
    assert '"joined_by": ";"' in problem(result, "uncertain-reading").message
    explicit = scorer.score(
        tmp_path / "p.txt", gold=tmp_path / "g.txt", keys={"gold_layout": {"joined_by": ";"}}
    )
    assert explicit.tasks["g"].score == 1


def test_a_constant_column_is_not_the_gold_whatever_its_name(tmp_path):
    gold = table(((n, "Climate", "ab"[n % 2]) for n in range(20)), "ID\tTarget\tStance")
    write(tmp_path, {"g.tsv": gold, "p.txt": "a\nb\n" * 9 + "b\nb\n"})
    assert (
        scorer.score(tmp_path / "p.txt", gold=tmp_path / "g.tsv", metric="accuracy").tasks["g"].score == 0.95
    )


def test_of_two_orders_of_classes_only_the_one_that_beats_chance_is_offered():
    result = scorer.score([1, 0] * 9 + [0, 0], gold=["ball", "no-ball"] * 10)
    assert problem(result, "unknown-label").message.splitlines()[1:] == [
        'keys={"run_layout": {"classes": ["no-ball", "ball"]}}'
    ]

"""Answers in text, and `labels = "any"`. The items are model-labelled, and the scores are sums by hand."""

import json

import pytest
from helpers import labelled, problem, scored, suite, table, write
from sklearn.metrics import f1_score, matthews_corrcoef

import scorer

CONTEXT = "The red fox lives in the old wood."
REFERENCES = {"a": ["The red fox", "fox"], "b": ["the old wood"], "c": [], "d": ["lives"]}
QUESTIONS = [
    {
        "id": key,
        "question": f"What is {key}?",
        "answers": [{"text": text, "answer_start": CONTEXT.index(text)} for text in texts],
    }
    for key, texts in REFERENCES.items()
]
SQUAD = json.dumps({"version": "2", "data": [{"paragraphs": [{"context": CONTEXT, "qas": QUESTIONS}]}]})
ANSWERS = {"a": "Red fox!", "b": "in the old", "c": "", "d": "wood"}
SQUAD_F1 = (1 + 0.5 + 1 + 0) / 4


def test_the_folder_that_run_qa_writes(tmp_path):
    files = {
        "predict_predictions.json": json.dumps(ANSWERS),
        "predict_nbest_predictions.json": json.dumps(
            {key: [{"text": "fox", "probability": 0.5}] for key in ANSWERS}
        ),
        "predict_null_odds.json": json.dumps(dict.fromkeys(ANSWERS, 0.3)),
    }
    task = scored(tmp_path, files, write(tmp_path, {"g.json": SQUAD}) / "g.json", verify=True).tasks["g"]
    assert (task.status, task.score) == ("official", SQUAD_F1)
    assert task.metrics['exact_match(normalize="squad")'] == 0.5
    assert (task.metrics["exact_match"], task.metrics["token_f1"]) == (0.5, SQUAD_F1)


@pytest.mark.parametrize(("answer", "code"), [(None, "missing-value"), (["fox", "wood"], "unknown-label")])
def test_an_answer_is_one_string(tmp_path, answer, code):
    result = scorer.score(ANSWERS | {"b": answer}, gold=write(tmp_path, {"g.json": SQUAD}) / "g.json")
    assert "one string" in problem(result, code).message


def test_export_has_what_run_qa_reads(tmp_path):
    gold = suite(tmp_path, {"g.json": SQUAD}, t={"kind": "text", "gold": "g.json", "metric": "token_f1"})
    first = scorer.load(gold, "t").iloc[0].to_dict()
    answers = {"text": ["The red fox", "fox"], "answer_start": [0, 8]}
    assert first == {"id": "a", "question": "What is a?", "context": CONTEXT, "answers": answers}


def test_any_string_is_a_label_and_nothing_is_folded(tmp_path):
    truth, run = ["Rome", "rome", "1", "1.0", "NA", "é"], ["rome", "rome", "1.0", "1.0", "NA", "new"]
    gold = labelled(tmp_path, truth, labels="any", metric="macro_f1", average_over="seen", report=["mcc"])
    task = scored(tmp_path, {"p.tsv": table(enumerate(run))}, gold, verify=True).tasks["t"]
    assert (task.status, task.score) == ("official", pytest.approx(f1_score(truth, run, average="macro")))
    assert (task.metrics["accuracy"], task.metrics["mcc"]) == pytest.approx(
        (0.5, matthews_corrcoef(truth, run))
    )


def normalised(forms):
    tokens = ["u", "r", "so", "gr8", "#", "lol", "we", "go", "to", "my", "old", "town"]
    lines = [f"{token}\t{forms.get(token, token)}\n" for token in tokens]
    return "\n".join("".join(lines[at : at + 4]) for at in (0, 4, 8, 0))


NORMS = normalised({"u": "you", "r": "are", "gr8": "very good", "lol": ""})
NORMALISED = normalised({"u": "you", "r": "are", "gr8": "very good", "we": "We"})
ERROR_REDUCTION = (14 / 16 - 9 / 16) / (1 - 9 / 16)


def test_error_reduction(tmp_path):
    task = {"kind": "tagging", "gold": "g.norm", "labels": "any", "metric": "error_reduction"}
    result = scored(
        tmp_path, {"p.txt": NORMALISED}, suite(tmp_path, {"g.norm": NORMS}, t=task), verify=True, details=True
    )
    assert (result.tasks["t"].status, result.tasks["t"].score) == ("official", pytest.approx(ERROR_REDUCTION))
    assert {one.kind for one in result.tasks["t"].details.examples} == {"left as it is", "changed needlessly"}


def test_what_lenient_forgives_counts_as_wrong(tmp_path):
    gold = write(tmp_path, {"g.json": SQUAD}) / "g.json"
    run = {"a": "fox", "b": "old wood", "c": None}
    assert scorer.score(run, gold=gold, lenient=True).tasks["g"].score == 0.5


def of_answers(predicted, gold, metric="exact_match", **options):
    result = scorer.score(predicted, gold=gold, kind="text", metric=metric, verify=True, **options)
    return result.tasks["gold"].score


def test_with_no_suite_squads_normalization_is_the_default():
    assert of_answers(["The Mill.", "kite"], ["mill", "a boat"]) == 0.5
    assert of_answers(["The Mill.", "kite"], ["mill", "a boat"], 'exact_match(normalize="none")') == 0


def test_outer_space_and_unicode_forms_never_count():
    assert (
        of_answers([" Cafe\u0301\n", "kite"], ["Caf\u00e9", "boat"], 'exact_match(normalize="none")') == 0.5
    )


def test_characters_are_tokens_in_a_script_without_spaces():
    predicted, gold = ["北京 2008", "東京タワー"], ["北京市2008", "東京"]
    assert of_answers(predicted, gold, "token_f1") == pytest.approx((2 * 3 / 7 + 2 * 2 / 7) / 2)
    assert of_answers(predicted, gold, 'token_f1(tokens="spaces")') == 0


@pytest.mark.parametrize("answer", [float("nan"), "nan", 3, 0.5, "{'answer': 'mill'}", "['mill']"])
def test_what_is_no_text_is_refused(answer):
    assert of_answers([answer, "kite"], ["mill", "kite"]) is None


def test_numbers_are_answers_where_the_references_are_numbers():
    assert of_answers([18, 4], [18, 5]) == 0.5


@pytest.mark.parametrize("strays", [("x", "y"), ('"', '"'), ('"open', "y"), ('"open', 'close"')])
def test_a_stray_quote_does_not_change_another_row(tmp_path, strays):
    gold = ["a", 'say "hi"', "b", "c"]
    rows = [strays[0], '"say ""hi"""', "b", strays[1]]
    files = {"p.tsv": table(enumerate(rows)), "p.txt": "\n".join([strays[0], *gold[1:3], strays[1]])}
    for name in files:
        assert of_answers(write(tmp_path, files) / name, gold, 'exact_match(normalize="none")') == 0.5

"""Character spans, for a task of their own and for a tagging task."""

import json

import pytest
from helpers import codes, problem, scored, suite, table, write

import scorer

# The emoji is one code point, and the third text starts with a space.
TEXTS = ["Ana Ban left Split", "😀 Rome is old", " Bank of Oslo", "nothing here"]
GOLD = [[(0, 7, "per"), (13, 18, "loc")], [(2, 6, "loc")], [(1, 13, "org"), (9, 13, "loc")], []]
RUN = [[(0, 3, "per"), (13, 18, "loc")], [(2, 6, "org")], [(9, 13, "loc")], []]
ENTITY_F1 = 2 * 2 / (5 + 4)
CHAR_F1 = (2 * 8 / (12 + 8) + 1 + 2 * 4 / (12 + 4) + 1) / 4


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def records(name, spell):
    return lambda side, texts=TEXTS: lines(
        {"id": n, "text": text, name: [spell(*span) for span in spans]}
        for n, (text, spans) in enumerate(zip(texts, side, strict=True))
    )


def cells(spell):
    return lambda side: table(zip(range(4), TEXTS, map(spell, side), strict=True), "id\ttext\tspans")


def piped(start, end, name):
    return {"entity_group": name, "score": 0.9, "start": start, "end": end}


FORMS = {
    "lists.jsonl": records("spans", lambda *span: span),
    "doccano.jsonl": records("label", lambda *span: span),
    "spacy.jsonl": records("ents", lambda a, b, name: {"start": a, "end": b, "label": name}),
    "transformers.jsonl": records("entities", piped),
    "json.tsv": cells(json.dumps),
    "python.tsv": cells(repr),
    "records.tsv": cells(lambda spans: [piped(*span) for span in spans]),
}


def gold_of(folder, form="lists.jsonl", metric="entity_micro_f1", **keys):
    return suite(
        folder, {form: FORMS[form](GOLD)}, t={"kind": "spans", "gold": form, "metric": metric, **keys}
    )


@pytest.mark.parametrize("form", FORMS)
def test_each_form_as_gold_and_as_a_run(tmp_path, form):
    for side, (gold, run) in {"gold": (form, "lists.jsonl"), "run": ("lists.jsonl", form)}.items():
        result = scored(tmp_path / side, {run: FORMS[run](RUN)}, gold_of(tmp_path / side, gold), verify=True)
        task = result.tasks["t"]
        assert task.status == "official", result.problems
        assert (task.score, task.metrics["char_f1"]) == pytest.approx((ENTITY_F1, CHAR_F1))


@pytest.mark.parametrize(
    "spell",
    [
        lambda spans: [[a, b] for a, b, _ in spans],
        lambda spans: [n for a, b, _ in spans for n in range(a, b)],
    ],
    ids=["pairs", "positions"],
)
def test_spans_without_types(tmp_path, spell):
    files = {"t.tsv": cells(spell)(RUN)}
    task = scored(tmp_path, files, gold_of(tmp_path / "a", metric="char_f1")).tasks["t"]
    assert (task.status, task.score) == ("official", pytest.approx(CHAR_F1))
    assert codes(scored(tmp_path, files, gold_of(tmp_path / "b"))) == ["missing-value"]


@pytest.mark.parametrize(
    ("span", "code"),
    [
        ((3, 3, "per"), "invalid-span"),
        ((-1, 3, "per"), "invalid-span"),
        ((0.5, 3, "per"), "invalid-span"),
        ((13, 19, "loc"), "invalid-span"),
        ((0, 3, "city"), "unknown-label"),
    ],
)
def test_faults(tmp_path, span, code):
    result = scored(tmp_path, {"t.jsonl": FORMS["lists.jsonl"]([[span], *RUN[1:]])}, gold_of(tmp_path))
    assert (codes(result), problem(result, code).line) == ([code], 1)


CONLL = "Ana\tB-per\nBan\tI-per\n,\tO\nIvo\tB-per\nEva\tB-per\n\nin\tO\nRome\tB-loc\n\nno\tO\n"
SENTENCES = ["Ana Ban, Ivo Eva", "in  Rome", "no"]
FOUND = [[(0, 7, "per"), (9, 12, "per"), (13, 16, "per")], [(4, 8, "per")], []]  # three of the four


def for_tagging(folder, text, **options):
    gold = suite(
        folder, {"g.conll": CONLL}, t={"kind": "tagging", "gold": "g.conll", "metric": "entity_micro_f1"}
    )
    return scored(folder, {"t.jsonl": text}, gold, verify=True, **options)


@pytest.mark.parametrize(
    "text",
    [
        *(FORMS[form](FOUND, SENTENCES) for form in FORMS if form.endswith("jsonl")),
        # Without texts there is one space between tokens. Some tokenizers count the one before a word.
        lines([[piped(0, 7, "per"), piped(9, 13, "per"), piped(14, 17, "per")], [piped(3, 7, "per")], []]),
    ],
)
def test_spans_for_a_tagging_task(tmp_path, text):
    result = for_tagging(tmp_path, text)
    assert (result.tasks["t"].status, result.tasks["t"].score) == ("official", 3 / 4), result.problems


@pytest.mark.parametrize(
    ("spans", "texts", "words"),
    [
        ([[(0, 2, "per")], [], []], SENTENCES, "cuts a token"),
        ([[(0, 7, "per"), (4, 7, "loc")], [], []], SENTENCES, "overlaps another"),
        (FOUND, [SENTENCES[0], "at  Rome", "no"], "where the token 'in' belongs"),
        (FOUND[:2], SENTENCES[:2], "expected 3"),
    ],
)
def test_spans_that_tags_cannot_say(tmp_path, spans, texts, words):
    result = for_tagging(tmp_path, FORMS["spacy.jsonl"](spans, texts))
    assert result.tasks["t"].score is None
    assert words in problem(result, *codes(result)).message


TRUE = [*FOUND[:1], [(4, 8, "loc")], []]
TAGS = [["B-per", "I-per", "O", "B-per", "B-per"], ["O", "B-per"], ["O"]]  # as FOUND


@pytest.mark.parametrize(
    ("fields", "options", "score"),
    [
        ({"spans": TRUE, "predictions": FOUND}, {}, 3 / 4),
        ({"ents": TRUE, "bert_pred": FOUND}, {}, 3 / 4),
        ({"gold_spans": TRUE, "spans": FOUND}, {}, 3 / 4),
        ({"entities": TRUE, "prediction": TAGS}, {}, 3 / 4),
        ({"entities": TRUE, "output": FOUND}, {}, None),
        ({"entities": TRUE, "output": FOUND}, {"column": "output"}, 3 / 4),
    ],
)
def test_the_golds_spans_beside_the_predictions_are_not_scored(tmp_path, fields, options, score):
    found = [
        {"text": text} | {name: side[n] for name, side in fields.items()} for n, text in enumerate(SENTENCES)
    ]
    result = for_tagging(tmp_path, lines(found), **options)
    assert result.tasks["t"].score == score, result.problems


def test_records_without_texts_whose_ids_are_out_of_order_are_in_doubt(tmp_path):
    text = lines({"id": key, "spans": [[0, 2, "loc"]] * (key == "s2")} for key in ("s1", "s0", "s2"))
    assert for_tagging(tmp_path, text).tasks["t"].status == "provisional"
    assert for_tagging(tmp_path, text, keys={"run_layout": {"id": False}}).tasks["t"].status == "official"


def test_a_gold_span_beyond_its_text_is_the_golds_fault(tmp_path):
    gold = write(gold_of(tmp_path), {"lists.jsonl": FORMS["lists.jsonl"]([*GOLD[:3], [(8, 13, "loc")]])})
    with pytest.raises(scorer.ScorerError, match=r"lists\.jsonl:4.*ends at 13"):
        scorer.score(RUN, gold=gold)
    assert scorer.score(RUN, gold=gold, keys={"check_text": False}).tasks["t"].score == 2 * 2 / (6 + 4)

"""Each tool's own form of the same items, as gold and as a run. The items are model-labelled."""

import json

import pytest
from helpers import problem, scored, write

import scorer

TEXTS = ["Ana met Bo", "we left Rome", "no names here"]
GOLD = [[(0, 3, "PER"), (8, 10, "PER")], [(8, 12, "LOC")], []]
RUN = [[(0, 3, "PER")], [(8, 12, "PER")], []]
ENTITY_F1 = 2 * 1 / (3 + 2)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_records(spans):
    return [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]


def in_label_studio(value):
    return {"data": {"text": value.pop("text")}, "annotations": [{"result": value["result"]}]}


def in_gliner(text, spans):
    ner = [[text[:start].count(" "), text[:end].count(" "), label] for start, end, label in spans]
    return {"tokenized_text": text.split(), "ner": ner}


OF_SPANS = {
    "spacy": lambda text, spans: {
        "text": text,
        "ents": as_records(spans),
        "tokens": [{"id": 0, "start": 0, "end": 2}],
    },
    "spacy pairs": lambda text, spans: [text, {"entities": spans}],
    "prodigy": lambda text, spans: (
        {"text": text, "_input_hash": 1, "answer": "accept"} | ({"spans": as_records(spans)} if spans else {})
    ),
    "doccano": lambda text, spans: {"text": text, "label": spans, "Comments": []},
    "label-studio": lambda text, spans: in_label_studio(
        {
            "text": text,
            "result": [
                {"type": "labels", "from_name": "ner", "value": {"start": a, "end": b, "labels": [label]}}
                for a, b, label in spans
            ],
        }
    ),
    "gliner": in_gliner,
}


@pytest.mark.parametrize("name", OF_SPANS)
@pytest.mark.parametrize("is_given", [False, True])
def test_spans(tmp_path, name, is_given):
    gold, run = (lines(map(OF_SPANS[name], TEXTS, side)) for side in (GOLD, RUN))
    keys = dict.fromkeys(["gold_layout", "run_layout"] * is_given, {"format": name.split()[0]})  # noqa: RUF024
    task = scored(
        tmp_path, {"p.jsonl": run}, write(tmp_path, {"g.jsonl": gold}) / "g.jsonl", keys=keys
    ).tasks["g"]
    assert (task.status, task.metric, task.score) == ("official", "entity_micro_f1", ENTITY_F1)


@pytest.mark.parametrize(
    "run",
    [
        "__label__a\n__label__b\n__label__b\n",
        "__label__a 0.9\n__label__b 1.00001\n__label__b 0.5\n",
        "__label__a 0.9 __label__b 0.1\n__label__b 0.8 __label__a 0.2\n__label__b 0.6 __label__a 0.4\n",
        lines(
            {"text": text, "cats": {"a": p, "b": 1 - p}}
            for text, p in zip(TEXTS, (0.9, 0.2, 0.4), strict=True)
        ),
    ],
    ids=["predict", "predict-prob", "all probabilities", "spaCy's cats"],
)
def test_classes_against_fasttexts_gold(tmp_path, run):
    gold = "".join(f"__label__{label} {text}\n" for label, text in zip("aba", TEXTS, strict=True))
    task = scored(tmp_path, {"p.txt": run}, write(tmp_path, {"g.txt": gold}) / "g.txt").tasks["g"]
    assert (task.status, task.metrics["accuracy"]) == ("official", pytest.approx(2 / 3))


def test_a_file_that_is_not_in_the_given_format_is_refused(tmp_path):
    result = scored(tmp_path, {"p.txt": "a\nb\n"}, ["a", "b"], keys={"run_layout": {"format": "gliner"}})
    assert "not in the format gliner" in problem(result, "unreadable").message


def test_nested_data_in_no_known_format_is_refused(tmp_path):
    gold = write(tmp_path, {"g.jsonl": lines({"id": n, "label": {"a": {"b": [n, 2]}}} for n in range(3))})
    with pytest.raises(scorer.ScorerError):
        scorer.score(["a", "b", "c"], gold=gold / "g.jsonl")


@pytest.mark.parametrize(
    ("layout", "span"),
    [
        ({"offsets": "utf-16"}, [3, 6]),
        ({"offsets": "bytes"}, [5, 9]),
        ({"offsets": "tokens"}, [1, 2]),
        ({"inclusive": True}, [2, 4]),
    ],
)
def test_what_offsets_count(layout, span):
    gold = [{"text": "🙂 Zoë sang", "label": [[2, 5]]}] * 3
    assert (
        scorer.score([{"prediction": [span]}] * 3, gold=gold, keys={"run_layout": layout}).tasks["gold"].score
        == 1
    )


def test_an_item_that_nobody_annotated_does_not_change_the_kind(tmp_path):
    rows = [
        {"id": n, "text": f"t {n}", "label": own, "Comments": []} for n, own in enumerate([[], ["a"], ["b"]])
    ]
    gold = write(tmp_path, {"g.jsonl": "".join(json.dumps(row) + "\n" for row in rows)}) / "g.jsonl"
    with pytest.raises(scorer.ScorerError, match="no label"):
        scorer.score(["a", "a", "a"], gold=gold)
    result = scorer.score(["a", "a", "a"], gold=gold, metric="accuracy", keys={"unlabelled": [""]})
    assert result.tasks["g"].score == 0.5

"""Values are nested, class columns permuted, offsets shifted and frames shuffled.

The result may be refused or provisional. If it is official, it is the score of what was meant.
Each test states the share of its cases that must be official.
"""

import json
import random
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import SCORED, scoring_at_least, write
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score

import scorer

SEEDS = st.integers(0, 999)
ITEMS = 60


def assert_never_wrong(preds, gold, wanted, **options):
    """Files are dicts of names and texts."""
    with tempfile.TemporaryDirectory() as folder:
        preds = write(Path(folder) / "preds", preds) if isinstance(preds, dict) else preds
        gold = write(Path(folder), gold) / next(iter(gold)) if isinstance(gold, dict) else gold
        try:
            (task,) = scorer.score(preds, gold=gold, resamples=0, **options).tasks.values()
        except scorer.ScorerError:
            SCORED.append(False)
            return
    SCORED.append(task.status == "official")
    assert task.status != "official" or task.score == pytest.approx(wanted)


def classes(seed):
    generator = np.random.default_rng(seed)
    truth = generator.integers(3, size=ITEMS)
    logits = 2.5 * np.eye(3)[truth] + generator.normal(size=(ITEMS, 3))
    return truth, logits, accuracy_score(truth, logits.argmax(1))


NESTS = st.sampled_from(
    [
        lambda label, _: label,
        lambda label, _: [label],
        lambda label, score: [label, score],
        lambda label, score: {"label": label, "score": score},
        lambda label, score: [{"label": label, "score": score}],
        lambda label, score: {label: score},
        lambda label, _: {"value": {"choices": [label]}},
        lambda label, score: str({"label": label, "score": score}),
        lambda label, score: str((label, score)),
    ]
)


@scoring_at_least(0.15)
@settings(max_examples=120)
@given(SEEDS, NESTS, NESTS, st.sampled_from(["jsonl", "csv"]), st.sampled_from([1, 0.75]))
def test_nested_values(seed, of_gold, of_run, form, score):
    truth, logits, accuracy = classes(seed)

    def written(column, nest, numbers):
        frame = pd.DataFrame({"id": range(ITEMS), column: [nest("abc"[n], score) for n in numbers]})
        return frame.to_csv(index=False) if form == "csv" else frame.to_json(orient="records", lines=True)

    run = {f"p.{form}": written("prediction", of_run, logits.argmax(1))}
    assert_never_wrong(run, {f"g.{form}": written("label", of_gold, truth)}, accuracy, metric="accuracy")


@scoring_at_least(0.3)
@settings(max_examples=120)
@given(
    SEEDS,
    st.sampled_from([["neg", "neu", "pos"], ["0", "1", "2"], ["1", "2", "3"]]),
    st.permutations(range(3)),
    st.sampled_from(["{label}", "p_{label}", "{label}_score", "{place}", "LABEL_{place}", "c{place}", None]),
    st.none() | st.permutations(range(3)),
)
def test_permuted_class_columns(seed, labels, order, title, listed):
    truth, logits, accuracy = classes(seed)
    titles = [(title or "").format(label=labels[code], place=place) for place, code in enumerate(order)]
    files = {"p.csv": pd.DataFrame(logits[:, order], columns=titles).to_csv(index=False, header=bool(title))}
    files |= {"labels.txt": "".join(f"{labels[code]}\n" for code in listed)} if listed else {}
    gold = pd.DataFrame({"label": np.take(labels, truth)}).to_csv(index_label="id")
    assert_never_wrong(files, {"g.csv": gold}, accuracy, metric="accuracy")


COUNTS = {
    "characters": lambda text, start, end: (start, end),
    "inclusive": lambda text, start, end: (start, end - 1),
    "from 1": lambda text, start, end: (start + 1, end + 1),
    "from 1, inclusive": lambda text, start, end: (start + 1, end),
    "with the space": lambda text, start, end: (start - 1, end),
    "bytes": lambda text, *ends: [len(text[:at].encode()) for at in ends],
    "utf-16": lambda text, *ends: [len(text[:at].encode("utf-16-le")) // 2 for at in ends],
    "tokens": lambda text, start, end: (text[:start].count(" "), text[:end].count(" ") + 1),
}


@scoring_at_least(0.05)
@settings(max_examples=120)
@given(SEEDS, st.sampled_from(list(COUNTS)), st.sampled_from(list(COUNTS)), st.booleans())
def test_shifted_offsets(seed, of_gold, of_run, quotes):
    rng = random.Random(seed)
    openings = [rng.choice(["we saw", "🙂 then", "café and"]) for _ in range(ITEMS)]

    def written(column, counted, type_of):
        for n, opening in enumerate(openings):
            text = f"{opening} Ana there today"
            start, end = COUNTS[counted](text, len(opening) + 1, len(opening) + 4)
            span = {"start": start, "end": end, "label": type_of(n)} | ({"text": "Ana"} if quotes else {})
            yield json.dumps({"id": n, "text": text, column: [span]}) + "\n"

    gold = "".join(written("label", of_gold, lambda n: "AB"[n % 2]))
    run = "".join(written("prediction", of_run, lambda n: "AB"[(n + (n < 12)) % 2]))
    assert_never_wrong({"p.jsonl": run}, {"g.jsonl": gold}, 1 - 12 / ITEMS)


SHAPES = st.sampled_from(
    [
        lambda column: column,
        lambda column: column.to_frame(),
        lambda column: column.to_numpy(),
        lambda column: column.reset_index(),
        lambda column: column.reset_index(drop=True),
    ]
)


@scoring_at_least(0.6)
@settings(max_examples=120)
@given(SEEDS, SHAPES, SHAPES, st.sampled_from([0, 1, 500]))
def test_shuffled_frames(seed, of_gold, of_run, first):
    truth, logits, accuracy = classes(seed)
    frame = pd.DataFrame({"label": truth, "prediction": logits.argmax(1)}, index=range(first, first + ITEMS))
    frame = frame.sample(frac=1, random_state=seed)
    assert_never_wrong(of_run(frame.prediction), of_gold(frame.label), accuracy, metric="accuracy")

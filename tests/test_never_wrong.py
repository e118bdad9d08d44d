"""Whatever real files carry beside their labels, a score is right, provisional or refused.

The gold is a single file, and only the metric is given.
"""

import csv
import io
import json
import random
import tempfile
from pathlib import Path

import pytest
from helpers import SCORED, scoring_at_least, write
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics import f1_score
from sklearn.metrics import mean_absolute_error

import scorer

VALUES = {
    "words": ["pos", "neg", "neutral"],
    "bits": [0, 1],
    "truth values": [True, False],
    "numbers": [1, 2, 3, 4, 5],
    "scores": [n / 4 for n in range(21)],
    "sets": [["joy"], ["joy", "fear"], [], ["anger"]],
}
IDS = {
    "from 0": str,
    "from 1": lambda n: str(n + 1),
    "gaps": lambda n: str(7 * n + 100),
    "codes": "q{}".format,
}
WORDS = ["the", "film", "was", "long", "and", "we", "left", "early", "Ana", "Rome"]
ID_NAMES = ["id", "idx", "index", "", "qid", "pairID", "example", "Unnamed: 0"]
GOLD_NAMES = ["label", "gold", "target", "sentiment", "class", "y", "answer"]
RUN_NAMES = ["prediction", "pred", "label", "output", "bert", "y_hat", "answer", "sentiment"]
EXTRAS = {
    "confidence": ["confidence", "score", "prob", "p"],
    "feature": ["length", "is_question", "n", "fold"],
    "text": ["text", "sentence", "review"],
}
COPY = {"copy": ["gold", "label", "y_true", "target", "sentiment", "original"]}


@st.composite
def shapes(draw, names, extras, forms):
    """A file's form, and the names of its columns by their jobs, in their order."""
    jobs = draw(st.permutations(["value", *(job for job in extras if draw(st.booleans()))]))
    columns = {job: draw(st.sampled_from(extras.get(job, names))) for job in jobs}
    columns = {job: name for job, name in columns.items() if job == "value" or name != columns["value"]}
    return {"form": draw(st.sampled_from(forms)), "header": draw(st.booleans()), "columns": columns}


def written(shape, rows):
    """A row that is None is a blank line."""
    columns, form = shape["columns"], shape["form"]
    if form == "jsonl":
        return "".join(json.dumps({name: row[job] for job, name in columns.items()}) + "\n" for row in rows)
    writer = csv.writer(out := io.StringIO(), delimiter="," if form == "csv" else "\t", lineterminator="\n")
    writer.writerows(
        [columns.values()] * shape["header"] + [[row[job] for job in columns if row] for row in rows]
    )
    return out.getvalue()


def outcome(gold, gold_rows, run, run_rows, metric):
    """The score, if it is official."""
    files = {f"t.{gold['form']}": written(gold, gold_rows), f"out.{run['form']}": written(run, run_rows)}
    with tempfile.TemporaryDirectory() as name:
        paths = [write(Path(name), files) / file for file in files]
        try:
            (task,) = scorer.score(paths[1], gold=paths[0], metric=metric, resamples=0).tasks.values()
        except scorer.ScorerError:
            return None
    return task.score if task.status == "official" else None


def sides(rng, values, items):
    """The rows of the gold and of a run that is right more often than not, and one more row of each."""
    gold, run = [], []
    for n in range(items + 1):
        truth = values[n] if n < len(values) else rng.choice(values)
        row = {"copy": truth, "feature": rng.randint(0, 1), "text": " ".join(rng.choices(WORDS, k=7))}
        gold.append(row | {"value": truth, "confidence": round(rng.random(), 3)})
        answer = rng.choice(values) if n % 3 else truth
        run.append(row | {"value": answer, "confidence": round(rng.random(), 3)})
    return gold, run


TABLES = ["tsv", "csv", "jsonl"]
CASES = st.fixed_dictionaries(
    {
        "gold": shapes(GOLD_NAMES, EXTRAS | {"id": ID_NAMES}, TABLES),
        "run": shapes(RUN_NAMES, EXTRAS | COPY | {"id": ID_NAMES}, TABLES),
        "values": st.sampled_from(list(VALUES)),
        "ids": st.sampled_from(list(IDS)),
        "shuffled": st.sampled_from(["", "run", "gold", "both alike"]),
        "surplus": st.sampled_from(["", "", "", "", "run", "gold"]),
        "seed": st.integers(0, 99),
    }
)


def accuracy(gold, run):
    return sum(a == b for a, b in zip(gold, run, strict=True)) / len(gold)


def of_tables(gold, run, values, ids, shuffled, surplus, seed):
    """What was found, and what may be official."""
    rng, items = random.Random(seed), 30
    rows = dict(zip(("gold", "run"), sides(rng, VALUES[values], items), strict=True))
    reference, metric = (mean_absolute_error, "mae") if values == "scores" else (accuracy, "accuracy")
    right = reference(*([row["value"] for row in side[:items]] for side in rows.values()))
    joinable = all("id" in shape["columns"] for shape in (gold, run))
    order = rng.sample(range(items), items)
    for name, side in rows.items():
        moved = (shuffled == name and joinable) or (shuffled == "both alike" and "id" in gold["columns"])
        kept = [*(order if moved else range(items)), *[items] * (surplus == name)]
        rows[name] = [side[n] | {"id": IDS[ids](n)} for n in kept]
    return outcome(gold, rows["gold"], run, rows["run"], metric), None if surplus else pytest.approx(right)


@scoring_at_least(0.3)
@settings(max_examples=250)
@given(CASES)
def test_tables(case):
    found, right = of_tables(**case)
    SCORED.append(found is not None)
    assert found is None or found == right


def shape(form, header, *jobs, **named):
    return {"form": form, "header": header, "columns": dict(zip(jobs, jobs, strict=True)) | named}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("beside", ["id", "feature", "copy", "confidence"])
def test_a_bit_and_a_number_with_a_comma_between_are_no_score(beside, seed):
    gold, run = shape("tsv", False, "value"), shape("csv", False, "value", beside)
    found, right = of_tables(gold, run, "bits", "from 0", "", "", seed)
    assert found is None or found == right


def test_a_row_of_truth_values_is_no_header():
    gold, run = shape("tsv", False, "value", "id"), shape("tsv", False, "copy", "value", "confidence")
    assert of_tables(gold, run, "truth values", "gaps", "", "run", 394)[0] is None


def test_an_index_that_could_be_ids_or_row_numbers_is_not_official():
    gold, run = shape("tsv", True, id="idx", value="label"), shape("tsv", True, value="pred", id="index")
    assert of_tables(gold, run, "bits", "from 0", "gold", "", 517)[0] is None


TAGS = ["O", "B-per", "I-per", "B-loc", "O", "O"]
TOKEN_EXTRAS = {
    "confidence": EXTRAS["confidence"],
    "feature": ["pos", "caps"],
    "id": ["id", "n"],
    "text": ["token", "word", "w"],
}
TOKEN_CASES = st.fixed_dictionaries(
    {
        "gold": shapes(["tag", "ner", "label", "gold", "entity"], TOKEN_EXTRAS, ["tsv", "conll"]),
        "run": shapes(["prediction", "tag", "output", "bert"], TOKEN_EXTRAS | COPY, ["tsv", "conll"]),
        "shuffled": st.booleans(),
        "surplus": st.sampled_from(["", "", "", "", "run", "gold"]),
        "seed": st.integers(0, 99),
    }
)


def of_tokens(gold, run, shuffled, surplus, seed):
    """Ten sentences of six tokens."""
    rng = random.Random(seed)
    rows = dict(zip(("gold", "run"), sides(rng, TAGS, 60), strict=True))
    starts, found = list(range(0, 60, 6)), {}
    right = f1_score(*([[row["value"] for row in side[n : n + 6]] for n in starts] for side in rows.values()))
    for name, side in rows.items():
        if name == "run" and shuffled and all("text" in shape["columns"] for shape in (gold, run)):
            rng.shuffle(starts)
        side = [
            row | {"id": n % 6 + 1, "text": row["text"].split()[0], "feature": ["NN", "VB"][row["feature"]]}
            for n, row in enumerate(side)
        ]
        found[name] = [row for n in starts for row in [*side[n : n + 6], None]][:-1] + side[60:] * (
            surplus == name
        )
    score = outcome(gold, found["gold"], run, found["run"], "entity_micro_f1")
    return score, None if surplus else pytest.approx(right)


@scoring_at_least(0.4)
@settings(max_examples=100)
@given(TOKEN_CASES)
def test_tokens(case):
    found, right = of_tokens(**case)
    SCORED.append(found is not None)
    assert found is None or found == right


def test_tokens_are_checked_where_parts_of_speech_stand_before_them():
    gold = shape("conll", False, "value", "feature", "text", "id")
    run = shape("tsv", False, "value", "confidence", "id", "text")
    assert of_tokens(gold, run, True, "", 483)[0] is None
    found, right = of_tokens(gold, run, False, "", 483)
    assert found == right


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize("values", VALUES)
def test_with_clear_names_all_of_it_together_is_official(form, values):
    """So that refusing everything does not pass."""
    columns = {"id": "id", "text": "text", "feature": "is_question", "value": "label"}
    more = {"id": "example", "copy": "label", "value": "prediction", "confidence": "confidence"}
    gold, run = ({"form": form, "header": True, "columns": named} for named in (columns, columns | more))
    found, right = of_tables(gold, run, values, "codes", "run", "", 0)
    assert found == right

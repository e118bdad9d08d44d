"""Random predictions get one score in every form, and damaged files a result or a coded error."""

import json

import forms
import pytest
from helpers import MINI, SCORED, scoring_at_least, sentences
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from scorer.base.options import Options
from scorer.base.problems import CODES
from scorer.read.member import Member
from scorer.runs.files import Submission
from scorer.scoring import pipeline
from scorer.suites.folder import Suite

SUITE = Suite.open(MINI)
VALUES = {
    "nli": (str, st.sampled_from(["None", "Entailment", "Paraphrase"])),
    "choice": (int, st.integers(0, 1)),
    "senti": (float, st.integers(-4, 24).map(lambda n: n / 4)),
}


def score(task, name, data, lenient=False):
    file = Member(f"{task}/seed1/{name}", len(data), lambda: data)
    return pipeline.score(Submission("x", [file]), SUITE, Options(resamples=0, lenient=lenient))


def macro_f1(truth, predicted):
    return metrics.f1_score(truth, predicted, labels=sorted(set(truth)), average="macro", zero_division=0)


@st.composite
def submissions(draw):
    """A task, one run's predictions in every form, and scikit-learn's score of them."""
    task = draw(st.sampled_from(["ner", "tweets", *VALUES]))
    if task not in VALUES:
        gold = sentences((MINI / f"{task}.conll").read_text(encoding="utf-8"))
        tags = st.sampled_from([tag for tag in SUITE.tasks[task].kind.labels if tag != "B-deriv-per"])
        rows = [[(*row, draw(tags)) for row in sentence] for sentence in gold]
        truth, predicted = zip(*(row[1:] for sentence in rows for row in sentence), strict=True)
        return task, forms.tagging(task, rows), macro_f1(truth, predicted)
    convert, values = VALUES[task]
    rows = [line.split("\t") for line in (MINI / f"{task}.tsv").read_text(encoding="utf-8").splitlines()[1:]]
    ids, truth = (
        [int(row[0]) if row[0].isdigit() else row[0] for row in rows],
        [convert(row[1]) for row in rows],
    )
    predicted = [draw(values) for _ in rows]
    metric = {"nli": macro_f1, "choice": metrics.accuracy_score, "senti": metrics.r2_score}[task]
    return task, forms.tables(task, ids, truth, predicted), metric(truth, predicted)


@given(submissions())
def test_every_form_gives_the_same_score(submission):
    task, files, expected = submission
    for name, text in files.items():
        result = score(task, name, text.encode())
        assert result.ok, (name, text, result.problems)
        assert result.tasks[task].score == pytest.approx(expected, abs=1e-12), (name, text)


def damaged(pieces, random):
    at, other = random.randrange(len(pieces)), random.randrange(len(pieces))
    how = random.choice(["drop", "repeat", "swap", "cut", "behead"])
    if how == "swap":
        pieces[at], pieces[other] = pieces[other], pieces[at]
        return pieces
    ends = {"drop": pieces[at + 1 :], "repeat": pieces[at : at + 1] + pieces[at:], "cut": []}
    return pieces[at:] if how == "behead" else pieces[:at] + ends[how]


@scoring_at_least(0.1)
@settings(max_examples=150)
@given(submissions(), st.randoms(use_true_random=True), st.booleans())
def test_damage_gives_a_result_or_a_coded_error(submission, random, lenient):
    task, files, _ = submission
    for name, text in files.items():
        data = text.encode()
        for _ in range(random.randint(1, 3)):
            pieces = random.choice([data.splitlines(True), [bytes([byte]) for byte in data]])
            data = b"".join(damaged(pieces, random)) if pieces else data
        result = score(task, name, data, lenient)
        errors = [problem.code for problem in result.problems if problem.severity == "error"]
        SCORED.append(not errors)
        assert set(errors) <= set(CODES["error"])
        assert bool(errors) == (task not in result.tasks or result.tasks[task].score is None), (name, data)
        assert json.dumps(result.to_dict(), allow_nan=False)


@scoring_at_least(0.01)
@given(submissions(), st.randoms(use_true_random=True))
def test_a_dropped_or_repeated_line_never_changes_a_score(submission, random):
    task, files, expected = submission
    for name, text in files.items():
        lines = text.encode().splitlines(True)
        at = random.randrange(len(lines))
        lines[at : at + 1] = [lines[at]] * random.choice([0, 2])
        result = score(task, name, b"".join(lines))
        warned = any(problem.code == "uncertain-reading" for problem in result.problems)
        SCORED.append(result.ok and not warned)
        if SCORED[-1] and name != "series-no-index.csv":  # whose header can pass for a value
            assert result.tasks[task].score == pytest.approx(expected, abs=1e-12), (name, lines)

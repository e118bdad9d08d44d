"""Entities are found in each file's own scheme, as seqeval finds them."""

import random
import warnings

import numpy as np
import pytest
from helpers import codes, problem, suite
from seqeval import metrics as seqeval
from seqeval import scheme as schemes

import scorer

LETTERS = {
    "IOB1": "BI",
    "IOB2": "BI",
    "IOE1": "IE",
    "IOE2": "IE",
    "BIOES": "BIES",
    "BILOU": "BILU",
    "BMES": "BMES",
}


def gold_of(folder, sentences, metric="entity_micro_f1", **keys):
    text = "\n".join("".join(f"w{n}\t{tag}\n" for n, tag in enumerate(tags)) for tags in sentences)
    return suite(
        folder, {"g.conll": text}, t={"kind": "tagging", "gold": "g.conll", "metric": metric, **keys}
    )


def respelt(sentences, letters):
    return [[letters.get(tag[0], tag[0]) + tag[1:] for tag in tags] for tags in sentences]


@pytest.mark.parametrize("scheme", LETTERS)
@pytest.mark.parametrize("seed", range(12))
def test_random_ill_formed_sequences(tmp_path, scheme, seed):
    rng, tags = random.Random(seed), ["O", *(f"{p}-{name}" for p in LETTERS[scheme] for name in "xy")]
    lengths = [rng.randint(1, 8) for _ in range(30)]
    sides = [[rng.choices(tags, k=length) for length in lengths] for _ in range(2)]
    result = scorer.score(sides[1], gold=gold_of(tmp_path, sides[0], scheme=scheme), verify=True, resamples=0)
    # seqeval has no M, and its default mode no L or U: it would take `U-x U-x` for one entity.
    loose = [respelt(side, {"M": "I", "L": "E", "U": "S"}) for side in sides]
    strict = getattr(schemes, {"BIOES": "IOBES", "BMES": "IOBES"}.get(scheme, scheme))
    for average in ("micro", "macro"):
        with warnings.catch_warnings(action="ignore"):
            expected = {
                f"entity_{average}_f1": seqeval.f1_score(*loose, average=average),
                f"strict_entity_{average}_f1": seqeval.f1_score(
                    *(respelt(side, {"M": "I"}) for side in sides),
                    average=average,
                    mode="strict",
                    scheme=strict,
                ),
            }
        assert {name: result.tasks["t"].metrics[name] for name in expected} == pytest.approx(
            expected, abs=1e-12
        )
    assert result.ok


# The same seven entities in each: x, x, y y, x x x, y, y y, x.
WRITTEN = {
    "IOB2": "B-x B-x B-y I-y O B-x I-x I-x O B-y O B-y I-y O B-x",
    "IOB1": "I-x B-x I-y I-y O I-x I-x I-x O I-y O I-y I-y O I-x",
    "IOE2": "E-x E-x I-y E-y O I-x I-x E-x O E-y O I-y E-y O E-x",
    "BIOES": "S-x S-x B-y E-y O B-x I-x E-x O S-y O B-y E-y O S-x",
    "BILOU": "U-x U-x B-y L-y O B-x I-x L-x O U-y O B-y L-y O U-x",
    "BMES": "S-x S-x B-y E-y O B-x M-x E-x O S-y O B-y E-y O S-x",
    "suffixed": "x-B x-B y-B y-I O x-B x-I x-I O y-B O y-B y-I O x-B",
}


@pytest.mark.parametrize("run", WRITTEN)
@pytest.mark.parametrize("gold", WRITTEN)
def test_a_run_may_be_in_another_scheme_than_its_gold(tmp_path, gold, run):
    """It misses the last of the seven."""
    predicted = [*WRITTEN[run].split()[:-1], "O"]
    result = scorer.score(
        [predicted], gold=gold_of(tmp_path, [WRITTEN[gold].split()]), verify=True, resamples=0
    )
    task = result.tasks["t"]
    assert (task.status, task.score, task.metrics["strict_entity_micro_f1"]) == ("official", 12 / 13, 12 / 13)
    assert codes(result, "warning") == []


def test_token_classes_of_another_scheme_are_converted_or_in_doubt(tmp_path):
    gold, run = gold_of(tmp_path, [WRITTEN["IOB2"].split()], "micro_f1"), [WRITTEN["IOB1"].split()]
    assert scorer.score([WRITTEN["IOE2"].split()], gold=gold).tasks["t"].score == 1
    unsure, explicit = (
        scorer.score(run, gold=gold),
        scorer.score(run, gold=gold, keys={"run_scheme": "IOB1"}),
    )
    assert (unsure.tasks["t"].status, unsure.tasks["t"].score) == ("provisional", pytest.approx(9 / 15))
    assert 'keys={"run_scheme": "IOB1"}' in problem(unsure, "uncertain-reading").message
    assert (explicit.tasks["t"].status, explicit.tasks["t"].score) == ("official", 1)


def test_a_named_scheme_keeps_its_tags_as_classes(tmp_path):
    gold, run = [["S-x", "B-x", "I-x", "E-x"]], [["S-x", "B-x", "E-x", "S-x"]]
    assert scorer.score(run, gold=gold_of(tmp_path / "a", gold, "micro_f1")).tasks["t"].score == 3 / 4
    assert (
        scorer.score(run, gold=gold_of(tmp_path / "b", gold, "micro_f1", scheme="BIOES")).tasks["t"].score
        == 2 / 4
    )
    with pytest.raises(scorer.ScorerError, match="prefixes that IOB2 does not"):
        scorer.score(run, gold=gold_of(tmp_path / "c", gold, scheme="IOB2"))


def test_class_numbers_follow_the_list_as_it_is_written(tmp_path):
    gold = gold_of(
        tmp_path, [["S-x", "O", "B-x", "E-x"]], labels=["B-x", "E-x", "I-x", "S-x", "O"], numbered=True
    )
    assert scorer.score(np.array([[3, 4, 0, 1]]), gold=gold).tasks["t"].score == 1

"""Each metric and option equals a library or a plain second implementation, on any resample.

A resample is weights for us, and repeated units for the reference.
"""

import warnings
from math import isnan, nan
from statistics import fmean, harmonic_mean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nervaluate import Evaluator
from scipy import stats
from seqeval import metrics as seqeval
from seqeval.scheme import IOB2
from sklearn import metrics as sklearn

import scorer
from scorer.base.arrays import Values, starts_of, tuples
from scorer.kinds import KINDS, binding
from scorer.kinds.base import Gold, Task
from scorer.kinds.tagging import schemes
from scorer.metrics.weights import Weights

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the libraries', of empty classes
LABELS, TYPES, TAGS = ("a", "b", "c", "d"), ("x", "y", "z"), ("O", "B-x", "I-x", "B-y", "I-y")
MEASURES = ("precision", "recall", "f1")
BETAS = st.sampled_from([1, 0.5, 2])
quick = settings(max_examples=40)


def resamples(pairs):
    """(gold, predicted) for each unit, with the number of times that it is drawn."""
    return st.lists(st.tuples(pairs, st.integers(0, 3)), min_size=1, max_size=10).filter(
        lambda drawn: any(times for _, times in drawn)
    )


def choices(names):
    some = st.lists(st.sampled_from(names), min_size=1, max_size=len(names) - 1, unique=True)
    return st.one_of(st.just({}), *(st.fixed_dictionaries({key: some}) for key in ("labels", "without")))


def repeated(drawn):
    return [[pair[side] for pair, times in drawn for _ in range(times)] for side in (0, 1)]


def scorer_of(kind, drawn, **keys):
    """A function from a metric's name and options to its value on this resample."""
    bound, starts = KINDS[kind](**keys), None
    sides = [[pair[side] for pair, _ in drawn] for side in (0, 1)]
    if kind == "tagging":
        starts = starts_of(list(map(len, sides[0])))
        codes = (np.array([TAGS.index(tag) for tags in side for tag in tags]) for side in sides)
        truth, predicted = (bound.tags.values(side, schemes.IOB2, []) for side in codes)
    elif kind in ("multilabel", "spans"):
        truth, predicted = (Values(label=tuples([tuple(sorted(value)) for value in side])) for side in sides)
    else:
        truth, predicted = (Values(label=np.array(side)) for side in sides)
    task = Task(name="t", kind=bound, metric=bound.metrics()[bound.default_metric()])
    lines = np.arange(len(truth["label"]))
    gold = Gold(task=task, keys=[f"{n:03}" for n in lines], values=truth, lines=lines, starts=starts)
    pair = gold.paired(predicted)

    def value(name, **options):
        metric = binding.bound({"name": name, **options}, bound)
        rows = np.array([[1] * len(drawn), [n for _, n in drawn]], "f4" if metric.whole_numbers else "f8")
        with np.errstate(all="ignore"):
            whole, found = metric.compute(pair, Weights(rows))
            assert metric.compute(pair, Weights(rows[1:]))[0] == about(
                found
            )  # one weighting takes another path
            assert metric.reference(pair) in (None, about(whole))  # or --verify would cry wolf
        return found

    return value


def about(value):
    return pytest.approx(value, abs=1e-9, nan_ok=True)


def three(value, prefix, beta, **options):
    """Precision, recall and F."""
    return [value(f"{prefix}_{m}", **options, **({"beta": beta} if m == "f1" else {})) for m in MEASURES]


def f_of(precision, recall, beta):
    return harmonic_mean([precision, recall], [1, beta**2]) if precision and recall else 0


def counted(chosen, usual):
    return chosen.get("labels") or [name for name in usual if name not in chosen.get("without", ())]


def check_averages(value, truth, predicted, names, in_gold, chosen, beta, in_micro=None):
    """The sides have classes by their numbers in `names`."""

    def expected(average, usual):
        labels = [names.index(name) for name in counted(chosen, usual)]
        if not labels:
            return [0, 0, 0]
        options = {"labels": labels, "average": average, "beta": beta, "zero_division": 0}
        return list(sklearn.precision_recall_fscore_support(truth, predicted, **options)[:3])

    macro = expected("macro", in_gold)
    assert three(value, "macro", beta, **chosen) == about(macro)
    assert value("f1_of_means", beta=beta, **chosen) == about(f_of(*macro[:2], beta))
    assert three(value, "micro", beta, **chosen) == about(expected("micro", in_micro or names))
    if set(counted(chosen, in_gold)) & set(in_gold):  # with no weight at all, scikit-learn's releases differ
        assert three(value, "weighted", beta, **chosen) == about(expected("weighted", in_gold))
    options = {"labels": [1], "average": "macro", "beta": beta, "zero_division": 0}
    binary = sklearn.precision_recall_fscore_support(truth, predicted, **options)[:3]
    assert three(value, "binary", beta, positive=names[1]) == about(list(binary))


def check_agreement(value, truth, predicted, classes):
    with warnings.catch_warnings(action="ignore"):
        assert value("mcc") == about(sklearn.matthews_corrcoef(truth, predicted))
        for weights in ({}, {"weights": "linear"}, {"weights": "quadratic"}):
            if not weights or classes not in predicted:  # no answer has no place on the scale
                expected = sklearn.cohen_kappa_score(truth, predicted, labels=range(classes + 1), **weights)
                assert value("kappa", **weights) == about(expected)


@quick
@given(resamples(st.tuples(st.integers(0, 2), st.integers(0, 4))), choices(LABELS), BETAS)
def test_classes(drawn, chosen, beta):
    """Label 3 is never gold, and 4 is no answer."""
    value, (truth, predicted) = scorer_of("classification", drawn, labels=LABELS), repeated(drawn)
    check_averages(value, truth, predicted, LABELS, [LABELS[code] for code in set(truth)], chosen, beta)
    check_agreement(value, truth, predicted, len(LABELS))
    hits = [a == b for a, b in zip(truth, predicted, strict=True) if LABELS[a] in counted(chosen, LABELS)]
    assert value("accuracy", **chosen) == about(fmean(hits or [0]))


SENTENCES = resamples(
    st.lists(st.tuples(*[st.sampled_from(TAGS)] * 2), min_size=1, max_size=7).map(
        lambda pairs: tuple(map(list, zip(*pairs, strict=True)))
    )
)


@quick
@given(SENTENCES, choices(TAGS), BETAS)
def test_tokens(drawn, chosen, beta):
    """BENCHić's plain micro average is over the gold's tags."""
    value = scorer_of("tagging", drawn, labels=TAGS)
    truth, predicted = ([TAGS.index(tag) for tags in side for tag in tags] for side in repeated(drawn))
    in_gold = [TAGS[code] for code in set(truth)]
    check_averages(value, truth, predicted, TAGS, in_gold, chosen, beta, TAGS if chosen else in_gold)
    check_agreement(value, truth, predicted, len(TAGS))


@quick
@given(resamples(st.tuples(st.sets(st.integers(0, 2)), st.sets(st.integers(0, 3)))), choices(LABELS), BETAS)
def test_label_sets(drawn, chosen, beta):
    value = scorer_of("multilabel", drawn, labels=LABELS)
    sides = [np.array([[code in one for code in range(4)] for one in side], int) for side in repeated(drawn)]
    check_averages(value, *sides, LABELS, np.array(LABELS)[sides[0].any(axis=0)].tolist(), chosen, beta)
    assert value("samples_f1") == about(sklearn.f1_score(*sides, average="samples", zero_division=1))
    assert value("jaccard") == about(sklearn.jaccard_score(*sides, average="samples", zero_division=1))
    assert value("accuracy") == about(sklearn.accuracy_score(*sides))


@given(resamples(st.tuples(*[st.integers(-6, 6).map(lambda n: n / 4)] * 2)))
def test_numbers_with_ties(drawn):
    value, (x, y) = scorer_of("regression", drawn), repeated(drawn)
    assert value("rmse") == about(sklearn.root_mean_squared_error(x, y))
    both_vary = len(set(x)) > 1 and len(set(y)) > 1
    assert value("kendall") == about(stats.kendalltau(x, y).statistic if both_vary else nan)


@quick
@given(SENTENCES, BETAS)
def test_entities_in_tags_equal_seqevals(drawn, beta):
    value, sides = scorer_of("tagging", drawn, labels=TAGS), repeated(drawn)
    for average in ("micro", "macro"):
        options = {"average": average, "beta": beta, "zero_division": 0}
        with warnings.catch_warnings(action="ignore"):
            loose = seqeval.sequence_labeling.precision_recall_fscore_support(*sides, **options)
            strict = seqeval.v1.precision_recall_fscore_support(*sides, scheme=IOB2, **options)
        for prefix, expected in (("entity", loose), ("strict_entity", strict)):
            expected = [0 if isnan(part) else part for part in expected[:3]]  # no entity on either side
            assert three(value, f"{prefix}_{average}", beta) == about(expected)


def paired(gold, predicted, match):
    """(the gold's type, the predicted type, credit) for each pair in one text, by sets of characters."""
    if match == "exact":
        return [(span[2], span[2], 1) for span in predicted if span in gold]
    free, pairs = sorted(gold), []
    for start, end, name in sorted(predicted):
        same = [span for span in free if span[:2] == (start, end)]
        touched = [span for span in free if set(range(*span[:2])) & set(range(start, end))]
        for span in ([span for span in same if span[2] == name] or same or touched)[:1]:
            free.remove(span)
            credit = {"overlap": span[2] == name, "boundary": bool(same), "partial": 1 if same else 0.5}
            pairs.append((span[2], name, credit[match]))
    return pairs


def check_matching(value, truth, predicted, chosen, beta):
    """A pair counts for recall under the gold's type, and for precision under the predicted one."""
    types = [[span[2] for spans in side for span in spans] for side in (truth, predicted)]
    names = counted(chosen, sorted({*types[0], *types[1]}))
    for match in ("exact", "overlap", "boundary", "partial"):
        pairs = [pair for text in zip(truth, predicted, strict=True) for pair in paired(*text, match)]

        def scores(some, pairs=pairs):
            recall, precision = (
                sum(pair[2] for pair in pairs if pair[side] in some) / max(sum(map(found.count, some)), 1)
                for side, found in enumerate(types)
            )
            return [precision, recall, f_of(precision, recall, beta)]

        macro = np.mean([scores([name]) for name in names] or [[0, 0, 0]], axis=0).tolist()
        assert three(value, "entity_micro", beta, match=match, **chosen) == about(scores(names))
        assert three(value, "entity_macro", beta, match=match, **chosen) == about(macro)


def entities_in(tags):
    return [(first, last + 1, name) for name, first, last in seqeval.sequence_labeling.get_entities(tags)]


@quick
@given(SENTENCES, choices(TYPES[:2]), BETAS)
def test_matching_in_tags(drawn, chosen, beta):
    sides = (list(map(entities_in, side)) for side in repeated(drawn))
    check_matching(scorer_of("tagging", drawn, labels=TAGS), *sides, chosen, beta)


SPAN = st.builds(lambda a, n, t: (a, a + n, t), st.integers(0, 5), st.integers(1, 4), st.integers(0, 2))


@given(resamples(st.tuples(*[st.sets(SPAN, max_size=4)] * 2)), choices(TYPES), BETAS)
def test_spans_that_nest_and_overlap(drawn, chosen, beta):
    value = scorer_of("spans", drawn, labels=TYPES)
    sides = [[[(a, b, TYPES[t]) for a, b, t in spans] for spans in side] for side in repeated(drawn)]
    check_matching(value, *sides, chosen, beta)
    covered = [
        np.array([[any(a <= at < b for a, b, _ in spans) for at in range(9)] for spans in side], int)
        for side in sides
    ]
    assert value("char_f1") == about(sklearn.f1_score(*covered, average="samples", zero_division=1))
    assert value("char_iou") == about(sklearn.jaccard_score(*covered, average="samples", zero_division=1))


NERVALUATE = {"exact": "strict", "overlap": "ent_type", "boundary": "exact", "partial": "partial"}


def by_nervaluate(truth, predicted, match, labels=TYPES):
    """Its ends are inclusive."""
    sides = [
        [[{"start": a, "end": b - 1, "label": TYPES[t]} for a, b, t in sorted(spans)] for spans in side]
        for side in (truth, predicted)
    ]
    found = Evaluator(*sides, list(labels), loader="dict").evaluate()["overall"][NERVALUATE[match]]
    return [found.precision, found.recall, found.f1]


@quick
@given(SENTENCES)
def test_nervaluate_agrees_where_entities_are_flat(drawn):
    """Under `overlap`, only while no prediction touches two gold entities."""
    value = scorer_of("tagging", drawn, labels=TAGS)
    truth, predicted = (
        [[(a, b, TYPES.index(name)) for a, b, name in entities_in(tags)] for tags in side]
        for side in repeated(drawn)
    )
    straddles = any(
        sum(a < end and start < b for a, b, _ in gold) > 1
        for gold, found in zip(truth, predicted, strict=True)
        for start, end, _ in found
    )
    for match in NERVALUATE.keys() - ({"overlap"} if straddles else set()):
        assert three(value, "entity_micro", 1, match=match) == about(by_nervaluate(truth, predicted, match))


@pytest.mark.parametrize(
    ("gold", "predicted", "options", "ours", "theirs"),
    [
        # Of two gold entities it takes the one of the right type, and we take the first.
        ([(0, 1, 0), (1, 2, 1)], [(0, 2, 1)], {"match": "overlap"}, 0, 2 / 3),
        # Of two of that type it takes the nearer, which leaves the next prediction none.
        ([(0, 1, 0), (1, 5, 0)], [(0, 4, 0), (4, 5, 0)], {"match": "overlap"}, 1, 1 / 2),
        # A near miss uses up the gold span that another prediction has exactly.
        ([(1, 3, 0)], [(0, 2, 0), (1, 3, 0)], {"match": "exact"}, 2 / 3, 0),
        # It wants 1% of the gold span covered.
        ([(0, 101, 0)], [(0, 1, 0)], {"match": "partial"}, 1 / 2, 0),
        # It drops the other types before pairing, and we do after.
        ([(0, 1, 1), (1, 2, 0)], [(0, 2, 0)], {"match": "overlap", "labels": ["x"]}, 0, 1),
    ],
)
def test_where_nervaluate_differs(gold, predicted, options, ours, theirs):
    value = scorer_of("spans", [((gold, predicted), 1)], labels=TYPES)
    assert value("entity_micro_f1", **options) == about(ours)
    assert by_nervaluate([gold], [predicted], **options)[2] == about(theirs)


@pytest.mark.parametrize("weights", ["linear", "quadratic"])
def test_weighted_kappa_keeps_the_gap_of_an_absent_grade(weights):
    from sklearn.metrics import cohen_kappa_score

    gold, predicted = [1, 2, 3, 6, 6, 2, 3], [1, 3, 6, 6, 3, 2, 3]
    result = scorer.score(predicted, gold=gold, metric={"name": "kappa", "weights": weights}, verify=True)
    expected = cohen_kappa_score(gold, predicted, labels=range(1, 7), weights=weights)
    assert (result.ok, result.tasks["gold"].score) == (True, pytest.approx(expected))

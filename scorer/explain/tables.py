"""The tables by label: precision, recall and F1, and confusion matrices."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from scorer.base.arrays import Ints
from scorer.explain.breakdown import SMALLEST_SHOWN, Confused, Confusion, LabelScore
from scorer.fields.labels import NO_ANSWER
from scorer.kinds.class_pair import ClassPair
from scorer.kinds.entity_pair import EntityPair
from scorer.metrics import matching
from scorer.metrics.averages import MEASURES, fraction
from scorer.metrics.counts import Counts, ratio
from scorer.metrics.matching import Entities

NO_ENTITY = "(no entity)"
_LABELS_IN_A_MATRIX = 25
_CONFUSIONS = 10

Cells = Counter[tuple[str, str]]  # how often each gold label got each predicted label


def label_scores(counts: Counts, with_predicted: bool = False) -> dict[str, LabelScore]:
    """Return the scores of the gold's labels. `with_predicted` adds the labels that only the run has."""
    totals = counts.whole
    precision, recall, f1 = (ratio(*fraction(totals, measure))[0].tolist() for measure in MEASURES)
    (is_shown,) = totals.gold + totals.predicted if with_predicted else totals.gold
    return {
        counts.names[code]: LabelScore(precision[code], recall[code], f1[code], int(totals.gold[0, code]))
        for code in np.flatnonzero(is_shown).tolist()
    }


def mean_scores(runs: Sequence[Mapping[str, LabelScore]]) -> dict[str, LabelScore]:
    """Return the mean over the runs. A label that only other runs predict scores 0."""
    means = {}
    for label in dict.fromkeys(label for run in runs for label in run):
        scores = [run.get(label, LabelScore(0, 0, 0, 0)) for run in runs]
        means[label] = LabelScore(
            fmean(score.precision for score in scores),
            fmean(score.recall for score in scores),
            fmean(score.f1 for score in scores),
            scores[0].support,
        )
    return means


def _cells(truth: Ints, predicted: Ints, names: Sequence[str]) -> Cells:
    codes, counts = np.unique(truth * len(names) + predicted, return_counts=True)
    pairs = (divmod(code, len(names)) for code in codes.tolist())
    labels = ((names[gold], names[guess]) for gold, guess in pairs)
    return Counter(dict(zip(labels, counts.tolist(), strict=True)))


def class_cells(pair: ClassPair) -> Cells:
    return _cells(*pair.sides(), pair.names)


def entity_cells(pair: EntityPair) -> Cells:
    """Return the cells by entity type. Two entities are paired only if they have the same boundaries."""
    gold, predicted = pair.scored_entities
    is_found = matching.among(gold, predicted)
    predicted = predicted.only(~matching.among(predicted, gold))
    missed = gold.only(~is_found)
    partner = matching.places(missed, predicted, typed=False)
    no_entity = len(pair.types)
    predicted_types = np.append(predicted.type, no_entity)[partner]  # no partner is index -1, the last entry
    spurious = np.delete(predicted.type, partner[partner >= 0])
    truth = np.concatenate([gold.type[is_found], missed.type, np.full(len(spurious), no_entity)])
    return _cells(
        truth, np.concatenate([gold.type[is_found], predicted_types, spurious]), [*pair.types, NO_ENTITY]
    )


def matrix(runs: Sequence[Cells], names: Sequence[str], reveal: bool) -> Confusion:
    """Return the mean confusion matrix of the commonest labels."""
    cells = sum(runs, Counter())
    in_gold = Counter[str]()
    in_runs = Counter[str]()
    for (gold, predicted), count in cells.items():
        in_gold[gold] += count
        in_runs[predicted] += count
    used = in_gold + in_runs
    if not reveal:
        rare = (name for name in names if in_gold[name] < SMALLEST_SHOWN * len(runs))
        for name in set(rare) - {NO_ANSWER, NO_ENTITY}:
            del used[name]
    commonest = dict(used.most_common(_LABELS_IN_A_MATRIX))
    shown = [name for name in names if name in commonest]

    def cell(gold: str, predicted: str) -> float | None:
        mean = cells[gold, predicted] / len(runs)
        return mean if reveal or mean >= SMALLEST_SHOWN else None

    return Confusion(
        shown, [[cell(row, column) for column in shown] for row in shown], len(used) - len(shown)
    )


def confusions(runs: Sequence[Cells], reveal: bool) -> list[Confused]:
    """Return the commonest wrong cells, as means over the runs."""
    cells = sum(runs, Counter()).most_common()
    wrong = [(labels, count / len(runs)) for labels, count in cells if labels[0] != labels[1]]
    return [
        Confused(*labels, mean) for labels, mean in wrong[:_CONFUSIONS] if reveal or mean >= SMALLEST_SHOWN
    ]


def entity_errors(pairs: Sequence[EntityPair]) -> dict[str, float]:
    runs = [_outcomes(*pair.scored_entities) for pair in pairs]
    return {name: fmean(run[name] for run in runs) for name in runs[0]}


def _outcomes(gold: Entities, predicted: Entities) -> dict[str, int]:
    """Return what became of each gold entity, and how many predicted entities overlap no gold entity."""
    places = matching.places(gold, predicted, typed=True)
    wrong = np.ones(len(predicted.first) + 1, bool)
    wrong[places] = False
    unmatched = gold.only(places < 0)
    same_bounds = int(matching.among(unmatched, predicted, typed=False).sum())
    found = _count_overlapping(unmatched, predicted)
    return {
        "correct": len(gold.first) - len(unmatched.first),
        "wrong type": same_bounds,
        "wrong boundary": found - same_bounds,
        "missed": len(unmatched.first) - found,
        "spurious": int(wrong[:-1].sum()) - _count_overlapping(predicted.only(wrong[:-1]), gold),
    }


def _count_overlapping(these: Entities, others: Entities) -> int:
    return int(np.less(*matching.reach(these, others)).sum())

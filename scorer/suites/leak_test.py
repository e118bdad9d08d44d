"""The leak test: how much a feature of the items, such as their order, reveals about their labels.

Each label is encoded as a few yes-or-no questions, such as "is it `pos`?" or "is it above the median?". In
five-fold cross-validation, the training items are grouped by the feature, and a held-out item is predicted
from the answers in its group. The leak is the log loss that this saves, in bits, compared with predicting
from the overall frequency of each answer.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from scorer.base.arrays import Array, Flags, Floats, Ints
from scorer.kinds.base import Gold

_FOLDS = 5
_MOST_ITEMS = 10_000  # a larger test set is sampled
_COMMON_LABELS = 12  # so many of the commonest labels get a question each
_FEWEST_ANSWERS = 5  # a question is used only if it has so many answers of yes, and so many of no
_SMALLEST_GROUP = 3
_MOST_GROUPS = 64
_UNANIMOUS = 5  # a group is unanimous if it has at least so many items, all with the same answer
_BEYOND_CHANCE = 11  # bits; benchmarks/leaks.py shows how seldom luck saves as many
Grouping = Callable[[Ints], Ints]  # takes the training items, and returns the group of every item


@dataclass(frozen=True)
class Leak:
    """The result of a leak test, as shares of the information in the labels."""

    overall: float = 0
    unanimous: float = 0  # the share that is revealed by groups whose items all have the same answer
    best_question: float = 0  # the largest share that is revealed of any one question

    @property
    def is_a_leak(self) -> bool:
        return self.overall >= 0.35 or self.unanimous >= 0.15 or self.best_question >= 0.8


def _marks(label: Any) -> set[Hashable]:
    """Return what a label is or holds: its class, its set's members, its spans' types or its tags."""
    if isinstance(label, list | set):
        return {part[-1] if isinstance(part, tuple) and part else part for part in label}
    return {label}


def _measures(label: Any) -> list[Any]:
    """Return the quantities by which labels of this type can be ordered, such as the size of a set."""
    if isinstance(label, set):
        return [len(label)]
    if isinstance(label, list):
        spans = [part for part in label if isinstance(part, tuple)]
        return [min((span[0] for span in spans), default=-1), sum(span[1] - span[0] for span in spans)]
    return [label, len(label) if isinstance(label, str) else 0]


def ranks(values: Sequence[Any]) -> Ints:
    """Return each value's place among the distinct values, in their order."""
    place = {value: rank for rank, value in enumerate(sorted(set(values)))}
    return np.array([place[value] for value in values], np.intp)


def questions(gold: Gold) -> Flags:
    """Return the answers of each row or sentence, with a column for each question about its label."""
    labels = gold.plain(gold, gold.truth)
    marks = list(map(_marks, labels))
    counts = Counter(mark for item_marks in marks for mark in item_marks)
    common = sorted(counts, key=lambda mark: (-counts[mark], str(mark)))[:_COMMON_LABELS]
    answers = [np.array([mark in item_marks for item_marks in marks]) for mark in common]
    is_covered = len(counts) <= _COMMON_LABELS and all(isinstance(label, str) for label in labels)
    if not is_covered:
        answers += _above_quartiles(labels)
    # A question and its opposite are the same question, so flip each to start with "no" and drop repeats.
    return np.unique(np.column_stack([answer ^ answer[0] for answer in answers]), axis=1)


def _above_quartiles(labels: Sequence[Any]) -> list[Flags]:
    """Return, for each quartile of each measure of the labels, which items are above it."""
    answers = []
    for measure in zip(*map(_measures, labels), strict=True):
        places = ranks(measure)
        answers += [places > quartile for quartile in np.quantile(places, [0.25, 0.5, 0.75])]
    return answers


def by_value(cells: Sequence[str], answers: Flags) -> Leak:
    """Return how much is revealed by grouping the items with equal cells. This needs no scikit-learn."""
    groups = ranks(cells)
    return _cross_validated(answers, lambda _: groups)


def by_features(features: Array, answers: Flags) -> Leak:
    """Return how much a decision tree learns from these features, which have a row for each item."""
    from sklearn.tree import DecisionTreeRegressor

    def grouping(training: Ints) -> Ints:
        leaves = int(np.clip(len(training) // 25, answers.shape[1] + 2, _MOST_GROUPS))
        tree = DecisionTreeRegressor(min_samples_leaf=_SMALLEST_GROUP, max_leaf_nodes=leaves, random_state=0)
        groups: Ints = tree.fit(features[training], answers[training]).apply(features)
        return groups

    return _cross_validated(answers, grouping)


def _bits(answers: Flags, chance_of_yes: Floats) -> Floats:
    bits: Floats = -np.log2(np.where(answers, chance_of_yes, 1 - chance_of_yes))
    return bits


def _cross_validated(answers: Flags, grouping: Grouping) -> Leak:
    items = np.random.RandomState(0).permutation(len(answers))[:_MOST_ITEMS]
    yes = answers[items].sum(axis=0)
    answers = answers[:, np.minimum(yes, len(items) - yes) >= _FEWEST_ANSWERS]
    if not answers.size:
        return Leak()
    prior = answers[items].mean(axis=0)
    saved = np.zeros(len(prior))
    saved_unanimous = 0.0
    for fold in range(_FOLDS):
        held_out = items[fold::_FOLDS]
        training = np.setdiff1d(items, held_out)
        groups = grouping(training)
        sizes = np.bincount(groups[training], minlength=groups.max() + 1)[groups[held_out], None]
        yes_by_group = np.zeros((groups.max() + 1, len(prior)))
        np.add.at(yes_by_group, groups[training], answers[training])
        yes = yes_by_group[groups[held_out]]
        gains = _bits(answers[held_out], prior) - _bits(answers[held_out], (yes + prior) / (sizes + 1))
        saved += gains.sum(axis=0)
        saved_unanimous += gains[(sizes >= _UNANIMOUS) & ((yes == 0) | (yes == sizes))].sum()
    if saved.max() < _BEYOND_CHANCE:
        return Leak()
    information = _bits(answers[items], prior).sum(axis=0)
    shares = np.where(saved >= _BEYOND_CHANCE, saved / information, 0)
    total = information.sum()
    return Leak(float(saved.sum() / total), float(saved_unanimous / total), float(shares.max()))

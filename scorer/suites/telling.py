"""The leak test: how much of the labels a clue tells, by cross-validation.

A label is put as a few yes-or-no questions, such as "is it `pos`?" or "is it above the median?". The items
of four folds are sorted into groups by the clue, and an item of the fifth gets the answers of its group. What
that saves, in bits, against knowing only how common each answer is, is what the clue tells.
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
_COMMON_LABELS = 12  # that get a question each
_FEWEST_ANSWERS = 5  # of yes and of no, for a question to be asked
_SMALLEST_GROUP = 3
_MOST_GROUPS = 64
_UNANIMOUS = 5  # items that all agree make a group certain
_BEYOND_CHANCE = 11  # bits; benchmarks/leaks.py shows how seldom luck saves as many
Grouping = Callable[[Ints], Ints]  # from the items to learn from, to the group of every item


@dataclass(frozen=True)
class Told:
    """Shares of the information in the labels."""

    overall: float = 0
    for_certain: float = 0  # in groups whose items all have the same answer
    of_one_label: float = 0  # of the question that is told best

    @property
    def is_a_leak(self) -> bool:
        return self.overall >= 0.35 or self.for_certain >= 0.15 or self.of_one_label >= 0.8


def _marks(label: Any) -> set[Hashable]:
    """Return what a label is or holds: its class, its set's members, its spans' types or its tags."""
    if isinstance(label, list | set):
        return {part[-1] if isinstance(part, tuple) and part else part for part in label}
    return {label}


def _measures(label: Any) -> list[Any]:
    """Return the ways in which a label is greater or smaller than another of its kind."""
    if isinstance(label, set):
        return [len(label)]
    if isinstance(label, list):
        spans = [part for part in label if isinstance(part, tuple)]
        return [min((span[0] for span in spans), default=-1), sum(span[1] - span[0] for span in spans)]
    return [label, len(label) if isinstance(label, str) else 0]


def ranks(values: Sequence[Any]) -> Ints:
    """Return each value's place among the distinct values, in their order."""
    place = {value: at for at, value in enumerate(sorted(set(values)))}
    return np.array([place[value] for value in values], np.intp)


def questions(gold: Gold) -> Flags:
    """Return the answers of each row or sentence, with a column for each question about its label."""
    labels = gold.plain(gold, gold.truth)
    marks = list(map(_marks, labels))
    counts = Counter(mark for own in marks for mark in own)
    common = sorted(counts, key=lambda mark: (-counts[mark], str(mark)))[:_COMMON_LABELS]
    answers = [np.array([mark in own for own in marks]) for mark in common]
    is_covered = len(counts) <= _COMMON_LABELS and all(isinstance(label, str) for label in labels)
    for measure in () if is_covered else zip(*map(_measures, labels), strict=True):
        places = ranks(measure)
        answers += [places > quartile for quartile in np.quantile(places, [0.25, 0.5, 0.75])]
    # A question and its opposite are one.
    return np.unique(np.column_stack([answer ^ answer[0] for answer in answers]), axis=1)


def by_value(cells: Sequence[str], answers: Flags) -> Told:
    """Return what is told by which items have the same value. This needs no scikit-learn."""
    groups = ranks(cells)
    return _cross_validated(answers, lambda _: groups)


def by_features(features: Array, answers: Flags) -> Told:
    """Return what is told by these numbers, of which each item has a row, to a decision tree."""
    from sklearn.tree import DecisionTreeRegressor

    def grouping(known: Ints) -> Ints:
        leaves = int(np.clip(len(known) // 25, answers.shape[1] + 2, _MOST_GROUPS))
        tree = DecisionTreeRegressor(min_samples_leaf=_SMALLEST_GROUP, max_leaf_nodes=leaves, random_state=0)
        groups: Ints = tree.fit(features[known], answers[known]).apply(features)
        return groups

    return _cross_validated(answers, grouping)


def _bits(answers: Flags, chance_of_yes: Floats) -> Floats:
    bits: Floats = -np.log2(np.where(answers, chance_of_yes, 1 - chance_of_yes))
    return bits


def _cross_validated(answers: Flags, grouping: Grouping) -> Told:
    items = np.random.RandomState(0).permutation(len(answers))[:_MOST_ITEMS]
    yes = answers[items].sum(axis=0)
    answers = answers[:, np.minimum(yes, len(items) - yes) >= _FEWEST_ANSWERS]
    if not answers.size:
        return Told()
    prior = answers[items].mean(axis=0)
    saved = np.zeros(len(prior))
    saved_for_certain = 0.0
    for fold in range(_FOLDS):
        held_out = items[fold::_FOLDS]
        known = np.setdiff1d(items, held_out)
        groups = grouping(known)
        sizes = np.bincount(groups[known], minlength=groups.max() + 1)[groups[held_out], None]
        yes_by_group = np.zeros((groups.max() + 1, len(prior)))
        np.add.at(yes_by_group, groups[known], answers[known])
        yes = yes_by_group[groups[held_out]]
        gains = _bits(answers[held_out], prior) - _bits(answers[held_out], (yes + prior) / (sizes + 1))
        saved += gains.sum(axis=0)
        saved_for_certain += gains[(sizes >= _UNANIMOUS) & ((yes == 0) | (yes == sizes))].sum()
    if saved.max() < _BEYOND_CHANCE:
        return Told()
    information = _bits(answers[items], prior).sum(axis=0)
    shares = np.where(saved >= _BEYOND_CHANCE, saved / information, 0)
    total = information.sum()
    return Told(float(saved.sum() / total), float(saved_for_certain / total), float(shares.max()))

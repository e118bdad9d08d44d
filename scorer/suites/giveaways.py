"""Testing whether a gold's order, ids or columns reveal its labels. Scoring never imports this module."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np

from scorer.base.arrays import Array, Ints
from scorer.kinds.base import Gold
from scorer.read.cells import is_placeholder, is_prose
from scorer.read.names import words
from scorer.suites import builtin, leak_test, leaks
from scorer.suites.folder import Suite

RENUMBER = "Write a shuffled copy of the suite with `score-submission gold renumber`, and hand out that copy."
_PERIODS = range(2, 13)  # the lengths of the cycles in which labels may repeat
_DIGITS = re.compile(r"\d{1,15}")
_NUMBERS = 4  # how many numbers are taken from the start of a cell, and how many from its end
_WORDS = 100  # how many of the commonest words, or of the label names, become features
_SMALLEST_BLOCK = 20  # fewer items with the same label are never suspicious
_LARGE_STRETCH = 0.08  # as a share of the test set
_NO_CHANCE = 1e-6  # a probability below this is not put down to chance
_PROSE_LEAK = 0.8  # the share of the labels' information; the form of a real input reveals less


def _position_features(places: Ints) -> Array:
    """Return each item's position, and its position in cycles of several lengths."""
    return np.column_stack([places, *(places % period for period in _PERIODS)])


def _places_in_groups(groups: Sequence[object], places: Ints) -> Array:
    """Return how many items of its group come before each item, and how many after it."""
    codes = leak_test.ranks(list(map(str, groups)))
    order = np.lexsort((places, codes))
    before = np.empty(len(codes), np.intp)
    before[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return np.column_stack([before, np.bincount(codes)[codes] - before - 1])


def _natural_places(ids: Sequence[str]) -> Ints:
    """Return each id's place in an order that has `a9` before `a10`."""
    return leak_test.ranks([_DIGITS.sub(lambda digits: digits[0].zfill(15), key) for key in ids])


def _numbers(cells: Sequence[str]) -> Array:
    """Return the rank and the last digit of each cell's first and last numbers."""
    blanks = [-1] * _NUMBERS
    rows = []
    for cell in cells:
        numbers = list(map(int, _DIGITS.findall(cell)))
        rows.append([*[*numbers, *blanks][:_NUMBERS], *[*blanks, *numbers][-_NUMBERS:]])
    columns = np.unique(rows, axis=1).T
    return np.column_stack([*map(leak_test.ranks, columns), *(columns % 2), *(columns % 10)])


def _words(cells: Sequence[str]) -> Array:
    """Return which of the commonest words each cell has."""
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(token_pattern=r"[^\W\d_]+|^", binary=True, max_features=_WORDS, dtype=np.uint8)
    flags: Array = counter.fit_transform(cells).toarray()
    return flags


def _shape(cells: Sequence[str], texts: Sequence[str]) -> Array:
    """Return each cell's length, and its offset in the item's text."""
    return np.array([(len(cell), text.find(cell)) for cell, text in zip(cells, texts, strict=True)])


def _spelling(cells: Sequence[str]) -> Array:
    by_end = leak_test.ranks([cell[::-1] for cell in cells])
    return np.column_stack([leak_test.ranks(cells), by_end, _numbers(cells), _words(cells)])


def _main_text(gold: Gold) -> list[str]:
    if gold.starts is not None:
        return list(map(" ".join, gold.by_unit(gold.keys)))
    return gold.texts.get(leaks.main_input(gold) or "") or [""] * len(gold)


def _queries_are_ranked(gold: Gold, places: Ints) -> leak_test.Leak:
    """Test whether, of two neighbours in a query whose labels differ, the first has the higher one."""
    if gold.queries is None or gold.truth.dtype == object:
        return leak_test.Leak()
    queries = leak_test.ranks(gold.queries.tolist())
    neighbours = pairwise(np.lexsort((places, queries)))
    steps = [gold.truth[b] - gold.truth[a] for a, b in neighbours if queries[a] == queries[b]]
    falls = np.array([step < 0 for step in steps if step], bool)
    # Half of the pairs are swapped, so that both answers occur and there is something to learn.
    is_swapped = np.random.RandomState(0).permutation(len(falls)) % 2 == 1
    return leak_test.by_features(is_swapped[:, None], (falls ^ is_swapped)[:, None])


def _label_codes(gold: Gold) -> Ints:
    return leak_test.ranks(list(map(repr, gold.plain(gold, gold.truth))))


def _is_beyond_chance(labels: Ints, label: int, size: int) -> bool:
    """Return whether a group of this size is too large to have only this label by chance."""
    return size >= _SMALLEST_BLOCK and len(labels) * float((labels == label).mean()) ** size < _NO_CHANCE


def _has_a_stretch_of_one_label(gold: Gold, places: Ints) -> bool:
    """Return whether one label fills a large stretch. Short ones are usual where neighbours share a topic."""
    labels = _label_codes(gold)[np.argsort(places)]
    stretches = ((label, len(list(items))) for label, items in groupby(labels.tolist()))
    large = ((label, size) for label, size in stretches if size >= _LARGE_STRETCH * len(labels))
    return any(_is_beyond_chance(labels, label, size) for label, size in large)


def _has_ids_of_one_label(gold: Gold) -> bool:
    """Return whether all ids of one form, such as aug1 and aug2, have the same label."""
    labels = _label_codes(gold)
    by_form = defaultdict(list)
    for key, label in zip(gold.keys, labels.tolist(), strict=True):
        by_form[_DIGITS.sub("", key)].append(label)
    uniform = (group for group in by_form.values() if len(set(group)) == 1)
    return any(_is_beyond_chance(labels, group[0], len(group)) for group in uniform)


def _groupings(gold: Gold) -> list[Sequence[object]]:
    """Return the ways in which participants can group the items: by query, slice, document or context."""
    items = gold.test_set
    shown = [items.texts[name] for name in leaks.inputs(gold, ())]
    repeating = [cells for cells in shown if 1 < len(set(cells)) <= len(cells) / 2]
    queries = [] if items.queries is None else [items.queries.tolist()]
    slices = [items.slice_names] if items.slices else []
    return [*queries, *slices, *repeating]


def _test_order(gold: Gold, places: Ints) -> list[leak_test.Leak]:
    """Test an order of the whole test set. Only the items that have labels can be checked."""
    scored = slice(None) if gold.labelled is None else gold.labelled
    if _has_a_stretch_of_one_label(gold, places[scored]):
        return [leak_test.Leak(overall=1)]
    within = [_places_in_groups(groups, places) for groups in _groupings(gold)]
    features = np.column_stack([_position_features(places), *within])[scored]
    return [
        leak_test.by_features(features, leak_test.questions(gold)),
        _queries_are_ranked(gold, places[scored]),
    ]


def leaks_of_order(gold: Gold) -> list[leak_test.Leak]:
    """Return the results of testing whether the order of the items reveals their labels."""
    if gold.starts is not None:
        return [leak_test.by_features(_position_features(np.arange(gold.units)), leak_test.questions(gold))]
    return _test_order(gold, np.arange(len(gold.test_set)))


def leaks_of_ids(gold: Gold) -> list[leak_test.Leak]:
    """Return the results of testing whether the spelling or the order of the ids reveals the labels."""
    if gold.starts is not None or not gold.has_keys:
        return []
    if _has_ids_of_one_label(gold):
        return [leak_test.Leak(overall=1)]
    spelling = np.column_stack([_spelling(gold.keys), list(map(len, gold.keys))])
    by_spelling = leak_test.by_features(spelling, leak_test.questions(gold))
    return [by_spelling, *_test_order(gold, _natural_places(gold.test_set.keys))]


def _prose_reveals_labels(gold: Gold, cells: Sequence[str]) -> bool:
    """Test a column of running text by its form, and by whether it names the label.

    Its other words are not tested, since it may be a real input, from which labels are meant to be predicted.
    """
    answers = leak_test.questions(gold)
    commonest = Counter(cells).most_common(1)[0][0]
    if leak_test.by_value(
        [str(is_placeholder(cell) or cell == commonest) for cell in cells], answers
    ).is_a_leak:
        return True
    names = [" ".join(words(label)) for label in gold.task.kind.known().labels[:_WORDS]]
    if names and gold.truth.dtype != object:
        spaced = (f" {' '.join(words(cell))} " for cell in cells)
        mentions = np.array([[f" {name} " in text for name in names] for text in spaced])
        return leak_test.by_features(mentions, answers).overall >= _PROSE_LEAK
    return leak_test.by_features(_shape(cells, _main_text(gold)), answers).best_question >= _PROSE_LEAK


def cells_reveal_labels(gold: Gold, cells: Sequence[str]) -> bool:
    """Return whether these values, one for each row or sentence, reveal the labels."""
    if is_prose(cells):
        return _prose_reveals_labels(gold, cells)
    answers = leak_test.questions(gold)
    by_form = leak_test.by_features(
        np.column_stack([_shape(cells, _main_text(gold)), _spelling(cells)]), answers
    )
    return by_form.is_a_leak or leak_test.by_value(cells, answers).is_a_leak


def _column_reveals_labels(gold: Gold, name: str) -> bool:
    # A custom metric that reads whole rows may use any column but running text as an answer.
    may_be_an_answer = gold.task.needs_rows and not is_prose(gold.texts[name])
    return may_be_an_answer or cells_reveal_labels(gold, gold.texts[name])


def is_secret(suite: Suite, task: str) -> bool:
    """Return whether the task has labels that a pack could give away. A built-in suite's are public."""
    return suite.split == "test" and not suite.config.blind and not builtin.has_built(suite.tasks[task])


def columns(suite: Suite, task: str) -> list[str]:
    """Return the columns that participants get: the task's inputs, and others that reveal no labels.

    Tasks that share a file have the same ids in their packs. So a column that reveals the labels of one of
    them is left out of all.
    """
    gold = suite.gold(task)
    shown = suite.shown(task)
    if not is_secret(suite, task) or gold.task.inputs is not None:
        return shown
    inputs = leaks.certain_inputs(gold)
    return [
        name
        for name in shown
        if name in inputs or not any(withholds(other, name) for other in (gold, *suite.siblings(task)))
    ]


def withholds(gold: Gold, name: str) -> bool:
    """Return whether this task, taken alone, keeps that column from its participants."""
    if leaks.withholds(gold, name):
        return True
    can_be_tested = gold.values is not None and gold.task.inputs is None and name in gold.texts
    return can_be_tested and name not in leaks.certain_inputs(gold) and _column_reveals_labels(gold, name)

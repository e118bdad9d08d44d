"""`--slice-by`: parts of a test set by a column, by length, or by whether the train part has them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from scorer.align.items import Items, slices_of
from scorer.base.arrays import LABEL, Flags, Ints
from scorer.base.problems import Log, ScorerError, listed, quoted
from scorer.kinds.base import Gold, Pair
from scorer.kinds.entity_pair import EntityPair
from scorer.read.cells import is_prose
from scorer.suites import parts
from scorer.suites.folder import Suite

Slicer = Callable[[Pair], dict[str, Pair]]
_MOST_SLICES = 200
_QUARTERS = (0.25, 0.5, 0.75, 1)
_SEEN = {"seen": True, "unseen": False}


class _Unsliceable(Exception):
    pass


def own_slices(pair: Pair) -> dict[str, Pair]:
    return {name: pair.on_slice(name) for name in pair.gold.slices}


def by(name: str, suite: Suite, gold: Gold, log: Log) -> Slicer | None:
    """Return what cuts a run into these slices, or None with a note if this task has none such."""
    try:
        if name == "unseen" and name not in gold.texts:
            return _by_the_train_part(suite, gold)
        if name == "length" and name not in gold.texts:
            return _by_rows(gold, _of_lengths(gold))
        return _by_rows(gold, _of_a_column(name, suite, gold))
    except _Unsliceable as reason:
        log.about(gold.task.name).add(
            "assumed", f"Not sliced: {gold.task.name} {reason}", reason="not sliced"
        )
        return None


def _by_rows(gold: Gold, slices: dict[str, Ints]) -> Slicer:
    if len(slices) > _MOST_SLICES:
        raise _Unsliceable(f"would have {len(slices):,} slices, and the limit is {_MOST_SLICES}.")
    golds = {name: gold.of_rows(rows) for name, rows in slices.items() if len(rows)}
    return lambda pair: {name: pair.on_rows(part, slices[name]) for name, part in golds.items()}


def _of_a_column(name: str, suite: Suite, gold: Gold) -> dict[str, Ints]:
    if name in gold.texts:
        return slices_of([cell.strip() or "(blank)" for cell in gold.texts[name]])
    if name == gold.label_name:
        shown = gold.fields[LABEL].shown
        return slices_of([str(shown(label)) or "(none)" for label in gold.truth])
    if gold.slices and name in ("slice", gold.layout.slice):
        return dict(gold.slices)
    task = gold.task
    column = int(name) if name.isdecimal() else name
    inferred = task.inferred_layout and replace(task.inferred_layout, slice=column)
    told = replace(task, gold_layout=replace(task.gold_layout, slice=column), inferred_layout=inferred)
    again = suite.with_tasks({task.name: told}).inspect(task.name)[0] if not gold.slices else None
    if again is None or not again.slices or len(again) != len(gold):
        choices = listed([*gold.texts, *(["slice"] if gold.slices else []), "length", "unseen"], 30)
        raise _Unsliceable(f"has no column {quoted(name)}. Choose from {choices}.")
    return dict(again.slices)


def _inputs(gold: Gold) -> list[str]:
    names = [name for name, texts in gold.texts.items() if name == gold.text_name or is_prose(texts)]
    if not names:
        raise _Unsliceable("has no text in its gold.")
    return names


def _of_lengths(gold: Gold) -> dict[str, Ints]:
    """Return up to four slices of about equal size, by each sentence's tokens or each row's words."""
    if gold.starts is None:
        noun = "words"
        lengths = np.sum([[len(text.split()) for text in gold.texts[name]] for name in _inputs(gold)], axis=0)
        of_units = lengths
    else:
        noun = "tokens"
        of_units = gold.lengths
        lengths = of_units[gold.unit_of]
    quarter = np.searchsorted(np.quantile(of_units, _QUARTERS, method="lower"), lengths)
    slices = {}
    for rows in (np.flatnonzero(quarter == number) for number in np.unique(quarter)):
        ends = dict.fromkeys([lengths[rows].min(), lengths[rows].max()])
        slices[f"{'–'.join(map(str, ends))} {noun}"] = rows
    return slices


def _by_the_train_part(suite: Suite, gold: Gold) -> Slicer:
    """Slice by entity where a task has them, by token in other tagging, and else by an item's text."""
    name = gold.task.name
    if suite.lone_file or not gold.task.train:
        raise _Unsliceable("has no train part. Name its file as `train` in suite.toml.")
    try:
        train = parts.of(suite, "train").gold(name)
    except ScorerError as error:
        raise _Unsliceable(f"has no train part to read. {error}") from None
    test_pair = gold.perfect
    train_pair = train.perfect
    if isinstance(test_pair, EntityPair) and isinstance(train_pair, EntityPair) and test_pair.has_entities:
        return _by_entities(test_pair, set(train_pair.mentions()))
    if gold.starts is None:
        names = _inputs(gold)
        in_train = names if set(names) <= train.texts.keys() else _inputs(train)
        is_seen = _among(gold.loose_rows(names), train.loose_rows(in_train))
    elif gold.task.kind.name == "tagging":
        is_seen = _among(gold.keys, train.keys)
    else:
        is_seen = _among(_sentences(gold), _sentences(train))[gold.unit_of]
    return _by_rows(gold, {title: np.flatnonzero(is_seen == wanted) for title, wanted in _SEEN.items()})


def _sentences(items: Items) -> list[Hashable]:
    return list(map(tuple, items.by_unit(items.keys)))


def _among(these: Sequence[Hashable], others: Sequence[Hashable] | set[str]) -> Flags:
    known = set(others)
    return np.array([one in known for one in these], bool)


def _by_entities(perfect: EntityPair, in_train: set[str]) -> Slicer:
    """Keep the entities, the gold's and the run's alike, whose words the train part has or lacks as one."""

    def kept(pair: EntityPair, wanted: bool) -> Flags:
        flags: Flags = _among(pair.mentions(), in_train) == wanted
        return flags

    golds = {
        title: replace(perfect.gold, values=perfect.keeping(kept(perfect, wanted)))
        for title, wanted in _SEEN.items()
        if kept(perfect, wanted).any()
    }

    def sliced(pair: Pair) -> dict[str, Pair]:
        if not isinstance(pair, EntityPair):
            return {}
        return {title: gold.paired(pair.keeping(kept(pair, _SEEN[title]))) for title, gold in golds.items()}

    return sliced

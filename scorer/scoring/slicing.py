"""`--slice-by`: slices of a test set by a column, by length, or by whether an item occurs in training."""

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
_QUARTILES = (0.25, 0.5, 0.75, 1)
_SEEN = {"seen": True, "unseen": False}


class _Unsliceable(Exception):
    pass


def gold_slices(pair: Pair) -> dict[str, Pair]:
    return {name: pair.on_slice(name) for name in pair.gold.slices}


def by(name: str, suite: Suite, gold: Gold, log: Log) -> Slicer | None:
    """Return the function that slices a run by `name`, or log a note if this task has no such slices."""
    try:
        if name == "unseen" and name not in gold.texts:
            return _by_the_train_part(suite, gold)
        if name == "length" and name not in gold.texts:
            return _by_rows(gold, _rows_by_length(gold))
        return _by_rows(gold, _rows_by_column(name, suite, gold))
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


def _rows_by_column(name: str, suite: Suite, gold: Gold) -> dict[str, Ints]:
    if name in gold.texts:
        return slices_of([cell.strip() or "(blank)" for cell in gold.texts[name]])
    if name == gold.label_name:
        shown = gold.fields[LABEL].shown
        return slices_of([str(shown(label)) or "(none)" for label in gold.truth])
    if gold.slices and name in ("slice", gold.layout.slice):
        return dict(gold.slices)
    if not gold.slices and (slices := _read_as_slices(name, suite, gold)):
        return slices
    raise _no_such_column(name, gold)


def _read_as_slices(name: str, suite: Suite, gold: Gold) -> dict[str, Ints]:
    """Read the gold again with this column as its slice column. Return no slices if that fails."""
    task = gold.task
    column = int(name) if name.isdecimal() else name
    inferred = task.inferred_layout and replace(task.inferred_layout, slice=column)
    task = replace(task, gold_layout=replace(task.gold_layout, slice=column), inferred_layout=inferred)
    reread, _ = suite.with_tasks({task.name: task}).inspect(task.name)
    if reread is None or not reread.slices or len(reread) != len(gold):
        return {}
    return dict(reread.slices)


def _no_such_column(name: str, gold: Gold) -> _Unsliceable:
    choices = [*gold.texts, *(["slice"] if gold.slices else []), "length", "unseen"]
    return _Unsliceable(f"has no column {quoted(name)}. Choose from {listed(choices, 30)}.")


def _text_columns(gold: Gold) -> list[str]:
    names = [name for name, texts in gold.texts.items() if name == gold.text_name or is_prose(texts)]
    if not names:
        raise _Unsliceable("has no text in its gold.")
    return names


def _rows_by_length(gold: Gold) -> dict[str, Ints]:
    """Return up to four slices of about equal size, by each sentence's tokens or each row's words."""
    if gold.starts is None:
        noun = "words"
        lengths = np.sum(
            [[len(text.split()) for text in gold.texts[name]] for name in _text_columns(gold)], axis=0
        )
        unit_lengths = lengths
    else:
        noun = "tokens"
        unit_lengths = gold.lengths
        lengths = unit_lengths[gold.unit_of]
    quarter = np.searchsorted(np.quantile(unit_lengths, _QUARTILES, method="lower"), lengths)
    slices = {}
    for number in np.unique(quarter):
        rows = np.flatnonzero(quarter == number)
        ends = dict.fromkeys([lengths[rows].min(), lengths[rows].max()])
        slices[f"{'–'.join(map(str, ends))} {noun}"] = rows
    return slices


def _by_the_train_part(suite: Suite, gold: Gold) -> Slicer:
    """Slice into seen and unseen: entities if the task has them, else tokens in tagging, else whole texts."""
    name = gold.task.name
    if suite.is_single_file or not gold.task.train:
        raise _Unsliceable("has no train part. Name its file as `train` in suite.toml.")
    try:
        train = parts.of(suite, "train").gold(name)
    except ScorerError as error:
        raise _Unsliceable(f"has no train part to read. {error}") from None
    test_pair = gold.perfect
    train_pair = train.perfect
    if isinstance(test_pair, EntityPair) and isinstance(train_pair, EntityPair) and test_pair.has_entities:
        return _by_entities(test_pair, set(train_pair.mentions()))
    is_seen = _seen_items(gold, train)
    return _by_rows(gold, {title: np.flatnonzero(is_seen == wanted) for title, wanted in _SEEN.items()})


def _seen_items(gold: Gold, train: Gold) -> Flags:
    if gold.starts is None:
        columns = _text_columns(gold)
        train_columns = columns if set(columns) <= train.texts.keys() else _text_columns(train)
        return _among(gold.loose_rows(columns), train.loose_rows(train_columns))
    if gold.task.kind.name == "tagging":
        return _among(gold.keys, train.keys)
    return _among(_sentences(gold), _sentences(train))[gold.unit_of]


def _sentences(items: Items) -> list[Hashable]:
    return list(map(tuple, items.by_unit(items.keys)))


def _among(values: Sequence[Hashable], others: Sequence[Hashable] | set[str]) -> Flags:
    known = set(others)
    return np.array([value in known for value in values], bool)


def _by_entities(perfect: EntityPair, in_train: set[str]) -> Slicer:
    """Slice the entities of both gold and run by whether their words occur as an entity in training."""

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

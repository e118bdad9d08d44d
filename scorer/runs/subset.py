"""`--subset`: narrowing the gold to the items that a run has."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from scorer.align import ids
from scorer.base.arrays import Flags, Ints
from scorer.base.problems import Log, Refusal, counted
from scorer.kinds.base import Gold
from scorer.read.member import RunFile
from scorer.runs.reading import RunReader


def _items_in(reader: RunReader, file: RunFile) -> tuple[Ints, bool]:
    """Return the items that the file has, and whether it identifies them. If not, take the first items."""
    items = reader.gold.test_set
    table = reader.table(file)
    if items.starts is None:
        layout = reader.layout(file)
        rows = ids.items_of(table, layout, items)
        return rows[rows >= 0], bool(layout.id)
    with suppress(Refusal):
        return ids.covered_items(table, items, reader.gold.task.run_layout, np.ones(len(items), bool)), True
    return np.flatnonzero(items.unit_of < len(table.sentence_starts)), False


def reader_of(reader: RunReader, file: RunFile, log: Log) -> RunReader:
    """Return a reader whose gold has only the file's items. All further runs must have those items."""
    gold = reader.gold
    try:
        rows, are_named = _items_in(reader, file)
    except Refusal:
        return reader  # the refusal is reported later, when the file is read
    in_run = np.isin(np.arange(len(gold.test_set)), rows)
    is_scored = in_run if gold.labelled is None else in_run[gold.labelled]
    if is_scored.all() or not is_scored.any():
        return reader
    part = _narrowed(gold, in_run, is_scored, are_named)
    noun = "item" if gold.starts is None else "sentence"
    which = "that the run has" if are_named else "that come first, since the run does not say which it has"
    log.forgive("missing-items", f"Scored only the {part.units:,} of {counted(gold.units, noun)} {which}.")
    return replace(reader, gold=part)


def _narrowed(gold: Gold, in_run: Flags, is_scored: Flags, are_named: bool) -> Gold:
    """Return the gold with only the run's items.

    `in_run` selects them from the whole test set, and `is_scored` from the items that have labels.
    """
    whole = gold.test_set.only(in_run)
    whole = replace(whole, has_keys=whole.has_keys or (are_named and whole.starts is None))
    return Gold(
        task=gold.task,
        values=gold.values and gold.values.take(is_scored),
        whole=None if gold.labelled is None else whole,
        labelled=None if gold.labelled is None else gold.labelled[in_run],
        layout=gold.layout,
        **replace(gold.only(is_scored), has_keys=whole.has_keys).as_arguments(),
    )

"""`--subset`: narrowing the gold to the items that a run has."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from scorer.align import ids
from scorer.base.arrays import Ints
from scorer.base.problems import Log, Refusal, counted
from scorer.kinds.base import Gold
from scorer.read.member import RunFile
from scorer.runs.reading import RunReader


def _held(reader: RunReader, file: RunFile) -> tuple[Ints, bool]:
    """Return the items that the file has, and whether it names them. If not, they are the first ones."""
    items = reader.gold.test_set
    table = reader.table(file)
    if items.starts is None:
        layout = reader.layout(file)
        rows = ids.items_of(table, layout, items)
        return rows[rows >= 0], bool(layout.id)
    with suppress(Refusal):
        return ids.held(table, items, reader.gold.task.run_layout, np.ones(len(items), bool)), True
    return np.flatnonzero(items.unit_of < len(table.sentence_starts)), False


def reader_of(reader: RunReader, file: RunFile, log: Log) -> RunReader:
    """Return a reader whose gold has only the file's items. All further runs must have the same."""
    gold = reader.gold
    try:
        rows, are_named = _held(reader, file)
    except Refusal:
        return reader  # which will report it
    is_held = np.isin(np.arange(len(gold.test_set)), rows)
    is_scored = is_held if gold.labelled is None else is_held[gold.labelled]
    if is_scored.all() or not is_scored.any():
        return reader
    whole = gold.test_set.only(is_held)
    whole = replace(whole, has_keys=whole.has_keys or (are_named and whole.starts is None))
    part = Gold(
        task=gold.task,
        values=gold.values and gold.values.take(is_scored),
        whole=None if gold.labelled is None else whole,
        labelled=None if gold.labelled is None else gold.labelled[is_held],
        layout=gold.layout,
        **replace(gold.only(is_scored), has_keys=whole.has_keys).as_arguments(),
    )
    noun = "item" if gold.starts is None else "sentence"
    which = "that the run has" if are_named else "that come first, since the run does not say which it has"
    log.forgive("missing-items", f"Scored only the {part.units:,} of {counted(gold.units, noun)} {which}.")
    return replace(reader, gold=part)

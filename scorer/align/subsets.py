"""Which items of the test set a file holds, where it holds only some: by their ids, or by their sentences."""

from __future__ import annotations

from collections import defaultdict
from itertools import pairwise

import numpy as np

from scorer.align import ids
from scorer.align.items import Items
from scorer.base.arrays import Flags, Ints
from scorer.base.problems import Refusal, quoted
from scorer.read import reader
from scorer.read.layout import Layout
from scorer.read.table import Table


def held(table: Table, items: Items, told: Layout, is_free: Flags) -> Ints:
    """Return the items in the file's order. Of sentences with the same words, a free one is taken first."""
    return _by_ids(table, items, told) if items.starts is None else _by_sentences(table, items, is_free)


def _by_ids(table: Table, items: Items, told: Layout) -> Ints:
    named = [table.named(items.id_name), *table.having("id"), *table.having("index")]
    column = next((place for place in named if place is not None), None if table.names else 0)
    if table.width > 1:
        told = told.filled(id=table.called(column))
    cells = reader.ids_of(table, told)
    if cells is None:
        message = "A part of a run needs each item's id. Add a column `id`."
        raise Refusal("ambiguous-columns", message, table.line(0), [{"run_layout.id": ...}])
    rows = ids.by_id(cells, items)
    for row in np.flatnonzero(rows < 0)[:1]:
        message = f"The test set has no id {quoted(cells[row])}."
        raise Refusal("unknown-id", message, table.line(row))
    return np.array(list(dict.fromkeys(rows.tolist())))


def _by_sentences(table: Table, items: Items, is_free: Flags) -> Ints:
    starts_of_words = defaultdict(list)
    for start, tokens in zip(items.unit_starts.tolist(), items.by_unit(items.keys), strict=True):
        starts_of_words[tuple(tokens)].append(start)
    edges = list(pairwise([*table.sentence_starts.tolist(), len(table)]))
    columns = ([tuple(table.texts(column)[a:b]) for a, b in edges] for column in range(table.width))
    sentences = max(columns, key=lambda column: sum(words in starts_of_words for words in column))
    is_free = is_free.copy()
    rows: list[int] = []
    for words, (first, _) in zip(sentences, edges, strict=True):
        if words not in starts_of_words:
            message = (
                f"The test set has no sentence {quoted(' '.join(words))}. A fold needs the gold's tokens."
            )
            raise Refusal("token-mismatch", message, table.line(first))
        start = max(starts_of_words[words], key=lambda start: bool(is_free[start]))
        if not is_free[start] and start in rows:
            raise Refusal("duplicate-id", "This sentence is in the file already.", table.line(first))
        is_free[start] = False
        rows += range(start, start + len(words))
    return np.array(rows)

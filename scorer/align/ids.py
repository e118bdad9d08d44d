"""Matching each row of a table to a gold item: by id, by row number, or by its position in the file."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from scorer.align.base import Expected, in_order
from scorer.align.items import Items
from scorer.base.arrays import Flags, Ints
from scorer.base.problems import Log, Refusal, Remedy, counted, quoted
from scorer.read import reader
from scorer.read.cells import plain_id, unquoted
from scorer.read.layout import Layout
from scorer.read.table import Table

_ROUNDED = re.compile(r"\d[.,]?\d*[eE]\+?\d+|\d{12,}(00|\.0)")
_DROPPED = " The last batch may have been dropped: set drop_last=False."
_SMALLEST_BATCH = 8
_LARGEST_BATCH = 256


def by_id(cells: Sequence[str], gold: Items) -> Ints:
    """Return each cell's item. `12.0` is the id 12, and in a file of one slice `12` is the id `slice-12`."""
    if cells == gold.keys:
        return np.arange(len(gold))
    rows = np.array([gold.row_of.get(cell, -1) for cell in cells], np.intp)
    for row in np.flatnonzero(rows < 0).tolist():
        by_plain_id = gold.row_of_plain_id.get(plain_id(cells[row]), -1)
        rows[row] = gold.row_of.get(unquoted(cells[row]), by_plain_id)
    return rows


def by_number(cells: Sequence[str], first: int, gold: Items) -> Ints:
    """Return each cell's item, where the cells number the test set's rows from `first`."""
    keys = map(plain_id, cells)
    numbers = np.array([int(key) - first if key.isdecimal() and len(key) < 10 else -1 for key in keys])
    return np.where((numbers >= 0) & (numbers < len(gold)), numbers, -1)


def covered(items: Ints) -> int:
    """Return how many distinct gold items these rows match."""
    return int(np.count_nonzero(np.bincount(items[items >= 0])))


def items_of(table: Table, layout: Layout, gold: Items) -> Ints:
    """Return each row's item, or -1 for a row that matches no item."""
    ids = reader.ids_of(table, layout)
    if ids is None:
        return in_order(len(table), gold)
    if layout.counts_from is None:
        return by_id(ids, gold.keyed_by(layout.joins_on))
    return by_number(ids, layout.counts_from, gold)


def check_count(table: Table, expected: Expected, log: Log) -> bool:
    """Return whether a table with no ids has a row for each item."""
    gold = expected.items
    rows = len(table)
    if rows == len(gold):
        return True
    remedies: list[Remedy] = []
    cause = expected.size_hint(rows)
    if gold.blank_lines and rows == len(gold) + gold.blank_lines:
        cause = f" The gold has {counted(gold.blank_lines, 'blank line')}, which may be unlabelled items."
        remedies = [{"unlabelled": [""]}]
    elif expected.labelled is not None and rows == expected.labelled.sum():
        cause = " That is the number of labelled items. Add rows for the unlabelled items, or add ids."
    elif not cause:
        cause = _DROPPED if _lacks_its_last_batch(rows, len(gold)) else " Write one row for each item."
    message = f"Found {counted(rows, 'row')}, expected {len(gold):,}.{cause}"
    log.add("missing-items", message, table.line(len(gold)), remedies=remedies)
    return False


def check_ids(
    table: Table, layout: Layout, items: Ints, expected: Expected, may_lack: bool, log: Log
) -> bool:
    """Report unknown, repeated and missing ids, and return whether the run can still be scored.

    `may_lack` says that the task has a default prediction for the items that have no row.
    """
    gold = expected.items.keyed_by(layout.joins_on)
    absent = np.bincount(items[items >= 0], minlength=len(gold)) == 0
    if len(items) == len(gold) and not absent.any():
        return True
    ids = reader.ids_of(table, layout) or []
    unknown = np.flatnonzero(items < 0)
    missing = np.flatnonzero(absent if expected.labelled is None else absent & expected.labelled)
    _report_unknown(table, ids, unknown, gold, expected, log)
    ids_are_valid = _has_no_repeats(items, ids, table, log) and not len(unknown)
    if len(missing) <= len(unknown) or len(unknown) == len(ids):  # the unknown ids explain the missing ones
        return ids_are_valid

    found = len(gold) - absent.sum()
    message = f"Found {found:,} of {len(gold):,} items, but not the id {quoted(gold.keys[missing[0]])}."
    line = table.line(int(missing[0]))
    if ids_are_valid and may_lack:
        log.add("adapted", f"{message} The task gives missing items {quoted(str(expected.missing))}.")
        return True
    if ids_are_valid and expected.label.blank is not None and layout.score is None:
        log.forgive("missing-items", f"{message} Counted as wrong.", line, len(missing))
        return True
    cause, remedies = _missing_cause(table, missing, found, expected)
    log.add("missing-items", message + cause, line, len(missing), remedies=remedies)
    return False


def _report_unknown(
    table: Table, ids: Sequence[str], unknown: Ints, gold: Items, expected: Expected, log: Log
) -> None:
    if not len(unknown):
        return
    cause, remedies = _unknown_cause(ids, unknown, gold)
    message = f"The test set has no id {quoted(ids[unknown[0]])}; its first is {quoted(gold.keys[0])}."
    message += cause or expected.size_hint(len(table))
    log.add("unknown-id", message, table.line(unknown[0]), len(unknown), remedies=remedies)


def _missing_cause(table: Table, missing: Ints, found: int, expected: Expected) -> tuple[str, list[Remedy]]:
    gold = expected.items
    are_at_the_end = missing[0] == len(gold) - len(missing)
    cause = _DROPPED if are_at_the_end and _lacks_its_last_batch(found, len(gold)) else " Predict every item."
    if gold.slices:
        cause += expected.size_hint(len(table))
    return cause, [*_omitted_label(missing, expected), {"subset": True}]


def _lacks_its_last_batch(rows: int, wanted: int) -> bool:
    batch = min(rows & -rows, _LARGEST_BATCH)  # the largest power of two that divides it
    return batch >= _SMALLEST_BATCH and 0 < wanted - rows < batch


def _omitted_label(missing: Ints, expected: Expected) -> list[Remedy]:
    """Return the remedy where the absent items are exactly those with one gold label."""
    truth = expected.truth
    if truth is None or truth.dtype == object or len(missing) < 2:
        return []
    if not np.array_equal(np.flatnonzero(truth == truth[missing[0]]), missing):
        return []
    return [{"unlabelled": [expected.label.shown(truth[missing[0]])]}]


def _has_no_repeats(items: Ints, ids: Sequence[str], table: Table, log: Log) -> bool:
    repeated = np.setdiff1d(np.flatnonzero(items >= 0), np.unique(items, return_index=True)[1])
    if not len(repeated):
        return True
    earlier = table.line(int(np.argmax(items == items[repeated[0]])))
    where = f"on line {earlier:,}" if earlier else "there"
    is_a_short_tail = repeated[0] == len(items) - len(repeated) > len(repeated)
    repeats_first_rows = np.array_equal(items[repeated], items[: len(repeated)])
    repeats_last_row = (items[repeated] == items[repeated[0] - 1]).all()
    is_padding = is_a_short_tail and (repeats_first_rows or repeats_last_row)
    cause = ": predicting on several GPUs repeats rows to fill the last batch." if is_padding else "."
    message = f"The id {quoted(ids[repeated[0]])} is {where} already. Keep one row for each id{cause}"
    remedies = _filters(table, covered(items))
    log.add("duplicate-id", message, table.line(repeated[0]), len(repeated), remedies=remedies)
    return False


def _filters(table: Table, size: int) -> list[Remedy]:
    """Return a `where` remedy for each value of a column that splits the table into parts of this size."""
    remedies: list[Remedy] = []
    for column in range(table.width):
        counts = Counter(map(str.strip, table.texts(column)))
        if set(counts.values()) == {size}:
            remedies += [{"run_layout.where": {str(table.called(column)): value}} for value in counts]
    return remedies


def _unknown_cause(ids: Sequence[str], unknown: Ints, gold: Items) -> tuple[str, list[Remedy]]:
    for first in (0, 1):
        if covered(by_number(ids, first, gold)) == len(gold) == len(ids):
            cause = f" These look like row numbers from {first}: write the test set's ids."
            return cause, [{"run_layout.id": False}]
    has_long_numbers = gold.keys[0].isdecimal() and len(gold.keys[0]) > 11
    if has_long_numbers and _ROUNDED.fullmatch(ids[unknown[0]]):
        return " A spreadsheet or a float has rounded the ids: read and write them as text.", []
    if len(unknown) == len(ids):
        return " None of these ids is the test set's: the file may be for another split or task.", []
    cause = " If the organizers have removed such items from the gold, their task needs `surplus`."
    has_all_items = len(ids) - len(unknown) >= len(gold)
    return cause if has_all_items else "", [{"surplus": True}]


def covered_items(table: Table, items: Items, given: Layout, is_free: Flags) -> Ints:
    """Return the items that a partial run covers, in the file's order.

    `is_free` marks the items that no other file has covered. If several gold sentences have the same words,
    a free one is matched first.
    """
    return _by_ids(table, items, given) if items.starts is None else _by_sentences(table, items, is_free)


def _by_ids(table: Table, items: Items, layout: Layout) -> Ints:
    named = [table.named(items.id_name), *table.having("id"), *table.having("index")]
    column = next((place for place in named if place is not None), None if table.names else 0)
    if table.width > 1:
        layout = layout.filled(id=table.called(column))
    cells = reader.ids_of(table, layout)
    if cells is None:
        message = "A file with only part of the test set needs each item's id. Add a column `id`."
        raise Refusal("ambiguous-columns", message, table.line(0), [{"run_layout.id": ...}])
    rows = by_id(cells, items)
    unknown = np.flatnonzero(rows < 0)
    if len(unknown):
        message = f"The test set has no id {quoted(cells[unknown[0]])}."
        raise Refusal("unknown-id", message, table.line(unknown[0]))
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

"""Which gold item each row of a table is about: by id, by row number, or by its place in the file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorer.align.expected import Expected, in_order
from scorer.align.items import Items
from scorer.base.arrays import SCORE, Ints
from scorer.base.problems import Log, counted, quoted
from scorer.read.cells import plain_id, unquoted
from scorer.read.reader import Columns
from scorer.read.table import Table

BY_ID, FROM_0, FROM_1 = "ids", "row numbers from 0", "row numbers from 1"
_ROUNDED = re.compile(r"\d[.,]?\d*[eE]\+?\d+|\d{12,}(00|\.0)")
_DROPPED = " The last batch may have been dropped: set drop_last=False."
_LARGEST_BATCH = 256


@dataclass(frozen=True, eq=False)
class Join:
    items: Ints  # for each row its gold item, or -1
    column: int | None = None
    reading: str = ""
    certain: bool = False  # no other reading fits as well, even if rows are missing

    @property
    def by_position(self) -> bool:
        return self.reading != BY_ID


def by_id(cells: Sequence[str], gold: Items) -> Ints:
    """Return each cell's item. `12.0` is the id 12, and in a file of one slice `12` is the id `slice-12`."""
    if cells == gold.keys:
        return np.arange(len(gold))
    rows = np.array([gold.row_of.get(cell, -1) for cell in cells], np.intp)
    for row in np.flatnonzero(rows < 0).tolist():
        respelt = gold.row_of_plain_id.get(plain_id(cells[row]), -1)
        rows[row] = gold.row_of.get(unquoted(cells[row]), respelt)
    return rows


def readings(cells: Sequence[str], gold: Items) -> dict[str, Ints]:
    numbers = np.array(
        [int(key) if key.isdecimal() and len(key) < 10 else -1 for key in map(plain_id, cells)]
    )
    from_0, from_1 = (np.where((n >= 0) & (n < len(gold)), n, -1) for n in (numbers, numbers - 1))
    return {BY_ID: by_id(cells, gold), FROM_0: from_0, FROM_1: from_1}


def covered(items: Ints) -> int:
    return len(np.unique(items[items >= 0]))


def join(columns: Columns, gold: Items) -> Join:
    cells = columns.texts(columns.id)
    layout = columns.layout
    if cells is None:
        return Join(in_order(len(columns), gold))
    if layout.counts_from is None:
        return Join(by_id(cells, gold.keyed_by(layout.joins_on)), columns.id, BY_ID, not layout.ids_in_doubt)
    reading = (FROM_0, FROM_1)[layout.counts_from]
    return Join(readings(cells, gold)[reading], columns.id, reading, not layout.ids_in_doubt)


def note(joined: Join, table: Table, gold: Items, log: Log) -> None:
    if joined.column is None:
        log.add("adapted", "The rows have no ids, and were matched in the order of the test set.")
    elif joined.by_position:
        log.add("adapted", f"Read column {table.titles([joined.column])} as {joined.reading}, not as ids.")
    elif len(table) == len(gold) and (np.diff(joined.items) < 0).any():
        log.add("adapted", "The rows are in another order than the test set, and were matched by id.")


def check(joined: Join, columns: Columns, expected: Expected, may_lack: bool, log: Log) -> bool:
    """Return whether each gold item has exactly one row, or may do without."""
    table = columns.table
    gold = expected.items.keyed_by(columns.layout.joins_on)
    if joined.column is None:
        if len(table) != len(gold):
            cause = expected.size_hint(len(table)) or _count_cause(len(table), expected)
            message = f"Found {counted(len(table), 'row')}, expected {len(gold):,}.{cause}"
            log.add("missing-items", message, table.line(len(gold)))
        return len(table) == len(gold)
    cells = table.texts(joined.column)
    items = joined.items
    absent = np.bincount(items[items >= 0], minlength=len(gold)) == 0
    if len(items) == len(gold) and not absent.any():
        return True
    unknown = np.flatnonzero(items < 0)
    missing = np.flatnonzero(absent if expected.labelled is None else absent & expected.labelled)
    if len(unknown):
        cause = _unknown_cause(cells, unknown, gold) or expected.size_hint(len(table))
        message = f"The test set has no id {quoted(cells[unknown[0]])}; its first is {quoted(gold.keys[0])}."
        log.add("unknown-id", message + cause, table.line(unknown[0]), len(unknown))
    sound = _no_repeats(items, cells, table, log) and not len(unknown)
    if len(missing) <= len(unknown) or len(unknown) == len(cells):
        return sound
    message = f"Found {len(gold) - absent.sum():,} of {len(gold):,} items, "
    message += f"but not the id {quoted(gold.keys[missing[0]])}."
    line = table.line(int(missing[0]))
    if sound and may_lack and joined.certain:
        log.add("adapted", f"{message} Such items get {quoted(str(expected.missing))}, as the task says.")
        return True
    if sound and expected.label.blank is not None and joined.certain and SCORE not in columns.fields:
        log.forgive("missing-items", f"{message} Counted as wrong.", line, len(missing))
        return True
    last_batch = missing[0] == len(gold) - len(missing) and len(missing) < min(len(cells), _LARGEST_BATCH)
    cause = _DROPPED if last_batch else " Predict every item."
    cause += expected.size_hint(len(table)) if gold.slices else ""
    log.add("missing-items", message + cause, line, len(missing))
    return False


def _no_repeats(items: Ints, cells: Sequence[str], table: Table, log: Log) -> bool:
    repeated = np.setdiff1d(np.flatnonzero(items >= 0), np.unique(items, return_index=True)[1])
    if len(repeated):
        earlier = table.line(int(np.argmax(items == items[repeated[0]])))
        where = f"on line {earlier:,}" if earlier else "there"
        at_end = repeated[0] == len(items) - len(repeated) and len(repeated) < _LARGEST_BATCH
        cause = ": predicting on several GPUs repeats rows to fill the last batch." if at_end else "."
        message = f"The id {quoted(cells[repeated[0]])} is {where} already. Keep one row for each id{cause}"
        log.add("duplicate-id", message, table.line(repeated[0]), len(repeated))
    return not len(repeated)


def _count_cause(rows: int, expected: Expected) -> str:
    gold = expected.items
    if gold.blank_lines and rows == len(gold) + gold.blank_lines:
        message = f" The gold has {counted(gold.blank_lines, 'blank line')}: if they are items with no label,"
        return f"""{message} say so with --set 'unlabelled=[""]', or in suite.toml."""
    if expected.labelled is not None and rows == expected.labelled.sum():
        return " That is the number of items with a label: write a row for the others too, or ids."
    batch = min(rows & -rows, _LARGEST_BATCH)  # the largest power of two that divides it
    return _DROPPED if batch >= 8 and 0 < len(gold) - rows < batch else " Write one row for each item."


def _unknown_cause(cells: Sequence[str], unknown: Ints, gold: Items) -> str:
    items_by_reading = readings(cells, gold)
    first = cells[unknown[0]]
    for reading in (FROM_0, FROM_1):
        if covered(items_by_reading[reading]) == len(gold) == len(cells):
            return f" These look like {reading}: write the test set's ids, or say --set run_layout.id=false."
    long_numbers = gold.keys[0].isdecimal() and len(gold.keys[0]) > 11
    if long_numbers and _ROUNDED.fullmatch(first):
        return " A spreadsheet or a float has rounded the ids: read and write them as text."
    if len(unknown) == len(cells) and not gold.has_keys:
        return " The gold has no known ids: say which column holds them with --set gold_layout.id=COLUMN."
    if len(unknown) == len(cells):
        return " None of these ids is the test set's: the file may be for another split or task."
    return ""

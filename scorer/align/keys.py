"""Which gold item each row of a table is about: by id, by row number, or by its place in the file."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from scorer.align.items import Items
from scorer.align.values import whole_number
from scorer.arrays import Ints
from scorer.columns.reader import Columns
from scorer.columns.sheet import Sheet, unquoted
from scorer.problems import Log, counted, quoted

BY_ID, FROM_0, FROM_1 = "ids", "row numbers from 0", "row numbers from 1"


@dataclass(frozen=True, eq=False)
class Join:
    items: Ints  # for each row its gold item, or -1
    column: int | None = None
    reading: str = ""
    certain: bool = False  # no other reading fits as well, even if rows are missing

    @property
    def by_position(self) -> bool:
        return self.reading != BY_ID


def by_id(cells: list[str], gold: Items) -> Ints:
    """`12.0` is the id 12, and in a file of one slice `12` is the id `slice-12`."""
    if cells == gold.keys:
        return np.arange(len(gold))
    rows = np.array([gold.row_of.get(cell, -1) for cell in cells])
    if (rows < 0).any():
        prefix = f"{gold.part_of[1]}-" if gold.part_of else ""
        plain = [_plain(key.removeprefix(prefix)) for key in gold.keys]
        others = {key: row for row, key in enumerate(plain)} if len(set(plain)) == len(plain) else {}
        for row in np.flatnonzero(rows < 0).tolist():
            rows[row] = gold.row_of.get(unquoted(cells[row]), others.get(_plain(cells[row]), -1))
    return rows


def _plain(key: str) -> str:
    key = unquoted(key)
    if key.isascii() and key.isdecimal():
        return key.lstrip("0") or "0"
    number = whole_number(key)
    return key if number is None else str(number)


def readings(cells: list[str], gold: Items) -> dict[str, Ints]:
    numbers = np.array([int(key) if key.isdecimal() and len(key) < 10 else -1 for key in map(_plain, cells)])
    from_0, from_1 = (np.where((n >= 0) & (n < len(gold)), n, -1) for n in (numbers, numbers - 1))
    return {BY_ID: by_id(cells, gold), FROM_0: from_0, FROM_1: from_1}


def covered(items: Ints) -> int:
    return len(np.unique(items[items >= 0]))


def join(columns: Columns, gold: Items, log: Log) -> Join:
    cells, layout = columns.cells(columns.id), columns.layout
    if cells is None or columns.id is None:
        log.add("adapted", "The rows have no ids, and were matched in the order of the test set.")
        return Join(np.arange(len(columns)))
    if layout.counts_from is not None:
        reading = (FROM_0, FROM_1)[layout.counts_from]
        log.add("adapted", f"Read column {columns.sheet.titles([columns.id])} as {reading}, not as ids.")
        return Join(readings(cells, gold)[reading], columns.id, reading, not layout.ids_in_doubt)
    items = by_id(cells, gold)
    if len(cells) == len(gold) and (np.diff(items) < 0).any():
        log.add("adapted", "The rows are in another order than the test set, and were matched by id.")
    return Join(items, columns.id, BY_ID, not layout.ids_in_doubt)


def check(found: Join, sheet: Sheet, gold: Items, size_hint: str, forgive: bool, log: Log) -> bool:
    """Whether each gold item has exactly one row, or may be forgiven for having none."""
    if found.column is None:
        if len(sheet) != len(gold):
            cause = size_hint or (
                " The last batch may have been dropped: set drop_last=False."
                if len(sheet) < len(gold)
                else " Look for a second header, or rows repeated to fill the last batch on several GPUs."
            )
            message = f"Found {counted(len(sheet), 'row')}, expected {len(gold):,}.{cause}"
            log.add("missing-items", message, sheet.line(len(gold)))
        return len(sheet) == len(gold)
    cells, items = sheet.columns[found.column], found.items
    rows_of_item = np.bincount(items[items >= 0], minlength=len(gold))
    if len(items) == len(gold) and rows_of_item.all():
        return True
    unknown, missing = np.flatnonzero(items < 0), np.flatnonzero(rows_of_item == 0)
    repeated = np.setdiff1d(np.flatnonzero(items >= 0), np.unique(items, return_index=True)[1])
    if len(unknown):
        cause = size_hint or _unknown_cause(cells, gold)
        message = (
            f"The test set has no id {quoted(cells[unknown[0]])}; its first is {quoted(gold.keys[0])}.{cause}"
        )
        log.add("unknown-id", message, sheet.line(unknown[0]), len(unknown))
    if len(repeated):
        earlier = sheet.line(int(np.argmax(items == items[repeated[0]])))
        message = (
            f"The id {quoted(cells[repeated[0]])} is on line {earlier:,} already. Keep one row for each id: "
            "predicting on several GPUs repeats rows to fill the last batch."
        )
        log.add("duplicate-id", message, sheet.line(repeated[0]), len(repeated))
    sound = not len(unknown) and not len(repeated)
    if len(missing) > len(unknown):
        message = f"Found {len(gold) - len(missing):,} of {len(gold):,} items, "
        message += f"but not the id {quoted(gold.keys[missing[0]])}."
        line = sheet.line(int(missing[0]))
        if sound and forgive and found.certain:
            log.forgive("missing-items", f"{message} Counted as wrong.", line, len(missing))
            return True
        at_end = missing[0] == len(gold) - len(missing)
        cause = (
            " The last batch may have been dropped: set drop_last=False."
            if at_end
            else " Predict every item."
        )
        log.add("missing-items", message + cause + size_hint, line, len(missing))
    return False


def _unknown_cause(cells: list[str], gold: Items) -> str:
    found = readings(cells, gold)
    for reading in (FROM_0, FROM_1):
        if covered(found[reading]) == len(gold) == len(cells):
            return f" These look like {reading}: write the test set's ids, or name the column 'index'."
    return " Use the ids of the test file, and leave other rows out."

"""Which gold item each row of a table is about: by id, by row number, or by its place in the file."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from scorer.align.values import unquoted, whole_number
from scorer.formats.names import name_words
from scorer.formats.sheet import Sheet
from scorer.problems import Log, Refusal, counted, quoted
from scorer.task import Gold, Ints

_BY_ID, _FROM_0, _FROM_1 = "ids", "row numbers from 0", "row numbers from 1"


@dataclass(frozen=True, eq=False)
class Join:
    items: Ints  # for each row its gold item, or -1
    column: int | None = None
    reading: str = ""
    certain: bool = False  # no other reading fits as well, even if rows are missing

    @property
    def by_position(self) -> bool:
        return self.reading != _BY_ID


def _by_id(cells: list[str], gold: Gold) -> Ints:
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


def _readings(cells: list[str], gold: Gold) -> dict[str, Ints]:
    numbers = np.array([int(key) if key.isdecimal() and len(key) < 10 else -1 for key in map(_plain, cells)])
    from_0, from_1 = (np.where((n >= 0) & (n < len(gold)), n, -1) for n in (numbers, numbers - 1))
    return {_BY_ID: _by_id(cells, gold), _FROM_0: from_0, _FROM_1: from_1}


def _covered(items: Ints) -> int:
    return len(np.unique(items[items >= 0]))


def looks_like_keys(cells: list[str], gold: Gold, share: float = 0.5) -> bool:
    return len(set(cells)) > share * len(cells) and any(
        _covered(items) > share * len(cells) for items in _readings(cells, gold).values()
    )


def key_column(sheet: Sheet, gold: Gold) -> int | None:
    """A named id before an index, and an index before a column that only looks like one."""
    if len(sheet.columns) == 1:
        return None
    ids = sheet.having("id")
    if ids:
        plain = sheet.named("id")
        return (
            max(ids, key=lambda c: (_covered(_by_id(sheet.columns[c], gold)), c == plain))
            if ids[1:]
            else ids[0]
        )
    unknown = sheet.having("unknown", "sentence", "other")
    holds_ids = [c for c in unknown if set(sheet.columns[c]) == gold.row_of.keys()]
    indexes = [c for c in sheet.having("index") if any(sheet.columns[c])]
    indexes.sort(key=lambda c: name_words(sheet.names[c] if sheet.names else "") != ["idx"])
    if holds_ids and (indexes or not holds_ids[1:]):
        return holds_ids[-1]
    if indexes:
        return indexes[0]
    keys = [c for c in unknown if looks_like_keys(sheet.columns[c], gold)]
    first = sheet.columns[0]
    if not keys and 0 in unknown and len(set(first)) == len(first) and all(map(_is_code, first)):
        return 0  # ids, though not this test set's
    return keys[0] if keys else None


def _is_code(cell: str) -> bool:
    return " " not in cell and "." not in cell and any(map(str.isdigit, cell))


def join(sheet: Sheet, column: int | None, gold: Gold, log: Log) -> Join:
    if column is None:
        log.add("adapted", "The rows have no ids, and were matched in the order of the test set.")
        return Join(np.arange(len(sheet)))
    cells = sheet.columns[column]
    if cells == gold.keys or sheet.role(column) == "id":
        found = Join(_by_id(cells, gold), column, _BY_ID, certain=True)
    else:
        found = _best_reading(sheet, column, gold)
    if found.by_position:
        log.add("adapted", f"Read column {sheet.titles([column])} as {found.reading}, not as ids.")
    elif len(cells) == len(gold) and (np.diff(found.items) < 0).any():
        log.add("adapted", "The rows are in another order than the test set, and were matched by id.")
    return found


def _best_reading(sheet: Sheet, column: int, gold: Gold) -> Join:
    readings = _readings(sheet.columns[column], gold)
    covered = {reading: _covered(items) for reading, items in readings.items()}
    best = [reading for reading in readings if covered[reading] == max(covered.values())]
    name = name_words(sheet.names[column]) if sheet.names else []
    usual = _FROM_0 if name == ["index"] else _BY_ID if name == ["idx"] else None
    if usual in best and not np.array_equal(readings[usual], readings[_BY_ID]):
        return Join(readings[usual], column, usual, certain=True)
    agree = usual in best or all(np.array_equal(readings[best[0]], readings[other]) for other in best)
    if not agree and covered[best[0]] == len(gold):
        message = (
            f"Column {sheet.titles([column])} could hold {best[0]} or {best[1]}, and the two give different "
            "orders. Name it 'id' if it holds ids, or 'index' if it counts rows from 0."
        )
        raise Refusal("ambiguous-columns", message, sheet.line(0))
    return Join(readings[best[0]], column, best[0], certain=agree)


def check(found: Join, sheet: Sheet, gold: Gold, size_hint: str, forgive: bool, log: Log) -> bool:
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


def _unknown_cause(cells: list[str], gold: Gold) -> str:
    readings = _readings(cells, gold)
    for reading in (_FROM_0, _FROM_1):
        if _covered(readings[reading]) == len(gold) == len(cells):
            return f" These look like {reading}: write the test set's ids, or name the column 'index'."
    return " Use the ids of the test file, and leave other rows out."

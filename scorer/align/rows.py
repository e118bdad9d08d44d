"""Aligning a table with the rows of a test set."""

from dataclasses import replace

import numpy as np

from scorer.align import ids, texts
from scorer.align.expected import Aligned, Expected
from scorer.base.arrays import LABEL, ROW, SCORE, Values
from scorer.base.problems import Log, counted
from scorer.read.reader import Columns


def align(columns: Columns, expected: Expected, log: Log) -> Aligned | None:
    gold = expected.items
    join = ids.join(columns, gold)
    surplus = np.flatnonzero(join.items < 0)
    if expected.surplus and not join.by_position and 0 < len(surplus) < len(columns):
        log.add("adapted", f"Passed over {counted(len(surplus), 'id')} that the test set lacks.")
        columns = replace(columns, table=columns.table.without(surplus))
        join = replace(join, items=np.delete(join.items, surplus))
    by_row = expected.read(columns, join.items, log)
    ids.note(join, columns.table, gold, log)
    fillers = _fillers(list(by_row), expected)
    is_whole = ids.check(join, columns, expected, fillers is not None, log)
    if not is_whole or not texts.check(columns, join, expected, log):
        return None
    by_item = Values({name: expected.fields[name].blanks(len(gold)) for name in by_row})
    if fillers is not None:
        by_item = fillers.take(np.zeros(len(gold), np.intp))
    for name, values in by_row.items():
        by_item[name][join.items] = values
    lines = np.zeros(len(gold), np.intp)
    lines[join.items] = columns.table.lines
    filled = None if fillers is None else ~np.isin(np.arange(len(gold)), join.items)
    rows = np.argsort(join.items) if join.column is not None and len(join.items) == len(gold) else None
    names = {name: list(map(columns.table.name, places)) for name, places in columns.fields.items()}
    return Aligned(by_item, lines, join.by_position, rows=rows, filled=filled, names=names)


def _fillers(names: list[str], expected: Expected) -> Values | None:
    """Return these fields of one absent item, if the task says what it gets and they can all hold that."""
    if expected.missing is None:
        return None
    takers = [name for name in names if name != ROW and expected.fields[name].accepts(expected.missing)]
    if (SCORE if SCORE in names else LABEL) not in takers:  # a label can follow from a score, and no more
        return None
    fillers = Values({name: expected.fields[name].blanks(1) for name in names})
    for name in takers:
        fillers[name] = expected.fields[name].read([expected.missing], np.zeros(1, np.intp), Log())
    return fillers

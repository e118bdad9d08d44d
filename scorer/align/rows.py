"""Aligning a table with the rows of a test set."""

import numpy as np

from scorer.align import keys, texts
from scorer.align.expected import Expected
from scorer.align.values import Aligned
from scorer.columns.reader import Columns
from scorer.problems import Log


def align(columns: Columns, expected: Expected, log: Log) -> Aligned | None:
    sheet, gold = columns.sheet, expected.items
    found = keys.join(columns, gold)
    values = expected.code(columns.labels, sheet.lines, found.items, log)
    keys.note(found, sheet, gold, log)
    if not keys.check(found, columns, expected, log) or not texts.check(columns, found, expected, log):
        return None
    placed, lines = expected.coder.blanks(len(gold)), np.zeros(len(gold), np.intp)
    placed[found.items], lines[found.items] = values, sheet.lines
    return Aligned(placed, lines, found.by_position)

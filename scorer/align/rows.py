"""Aligning a table with the rows of a classification or regression task."""

from unicodedata import normalize

import numpy as np

from scorer.align import keys
from scorer.align.expected import Expected
from scorer.align.items import Items
from scorer.align.values import NUMBER, Aligned
from scorer.arrays import Ints
from scorer.columns.reader import Columns
from scorer.columns.roles import words
from scorer.columns.sheet import Sheet, sample
from scorer.problems import Log, quoted


def _loose(text: str) -> str:
    return "".join(words(normalize("NFKC", text)))


def _tells_items_apart(texts: list[str]) -> bool:
    """Not a column of categories or numbers, which may be another task's labels and must not be quoted."""
    some = sample(texts)
    return len(set(some)) > len(some) / 2 and not all(NUMBER.fullmatch(text) for text in some if text)


def _same_texts(sheet: Sheet, items: Ints, gold: Items, skip: set[int | None], log: Log) -> bool:
    """Texts that come along show whether the rows are the items that we take them for."""
    whole = gold.part_of[0] if gold.part_of else gold
    others = sorted(set(range(len(sheet.columns))) - skip)
    telling = {title: texts for title, texts in gold.texts.items() if others and _tells_items_apart(texts)}
    for column in others:
        cells = sheet.columns[column]
        for title, texts in telling.items():
            same_name = sheet.named(title) == column
            if not same_name and len(set(sample(cells)) & set(texts)) <= len(sample(cells)) / 2:
                continue
            differ = [
                row
                for row, item in enumerate(items.tolist())
                if cells[row] != texts[item] and _loose(cells[row]) != _loose(texts[item])
            ]
            known = set(map(_loose, whole.texts[title])) - {""} if differ else set()
            moved = [row for row in differ if _loose(cells[row]) in known]
            if not moved and not (same_name and len(differ) > len(cells) / 2):
                continue
            row = (moved or differ)[0]
            message = f"Found the text {quoted(cells[row])}"
            if not moved:  # the gold's text is not quoted: it may be a column that participants never got
                message += ", which is no item's. Check that this is the test set."
                log.add("uncertain-reading", message, sheet.line(row))
            elif same_name or not _fits_another(cells, items, gold):
                message += f", expected {quoted(texts[items[row]])}."
                message += " That is another item's text: keep the test set's order and ids."
                log.add("token-mismatch", message, sheet.line(row), len(moved))
                return False
    return True


def _fits_another(cells: list[str], items: Ints, gold: Items) -> bool:
    return any(cells == [texts[item] for item in items.tolist()] for texts in gold.texts.values())


def align(columns: Columns, expected: Expected, size_hint: str, log: Log) -> Aligned | None:
    sheet, gold, coder = columns.sheet, expected.items, expected.coder
    values = coder.code(columns.labels, sheet.lines, log)
    found = keys.join(columns, gold, log)
    if not keys.check(found, sheet, gold, size_hint, coder.blank is not None, log):
        return None
    if not _same_texts(sheet, found.items, gold, {columns.id, columns.label}, log):
        return None
    placed, lines = np.full(len(gold), coder.blank or 0, values.dtype), np.zeros(len(gold), np.intp)
    placed[found.items], lines[found.items] = values, sheet.lines
    return Aligned(placed, lines, found.by_position)

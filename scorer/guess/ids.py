"""Which column of a run holds the ids, and whether it counts rows instead."""

from dataclasses import replace

import numpy as np

from scorer.align.items import Items
from scorer.align.keys import BY_ID, FROM_0, FROM_1, by_id, covered, readings
from scorer.columns.layout import Layout
from scorer.columns.roles import name_words
from scorer.columns.sheet import Sheet
from scorer.problems import Refusal


def looks_like_keys(cells: list[str], gold: Items, share: float = 0.5) -> bool:
    return len(set(cells)) > share * len(cells) and any(
        covered(items) > share * len(cells) for items in readings(cells, gold).values()
    )


def key_column(sheet: Sheet, gold: Items) -> int | None:
    """A named id before an index, and an index before a column that only looks like one."""
    if len(sheet.columns) == 1:
        return None
    ids = sheet.having("id")
    if ids:
        plain = sheet.named("id")
        return (
            max(ids, key=lambda c: (covered(by_id(sheet.columns[c], gold)), c == plain))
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


def _best_reading(sheet: Sheet, column: int, gold: Items) -> tuple[str, bool]:
    found = readings(sheet.columns[column], gold)
    sizes = {reading: covered(items) for reading, items in found.items()}
    best = [reading for reading in found if sizes[reading] == max(sizes.values())]
    name = name_words(sheet.names[column]) if sheet.names else []
    usual = FROM_0 if name == ["index"] else BY_ID if name == ["idx"] else None
    if usual in best and not np.array_equal(found[usual], found[BY_ID]):
        return usual, True
    agree = usual in best or all(np.array_equal(found[best[0]], found[other]) for other in best)
    if not agree and sizes[best[0]] == len(gold):
        message = (
            f"Column {sheet.titles([column])} could hold {best[0]} or {best[1]}, and the two give different "
            "orders. Name it 'id' if it holds ids, or 'index' if it counts rows from 0."
        )
        raise Refusal("ambiguous-columns", message, sheet.line(0))
    return best[0], agree


def with_reading(layout: Layout, sheet: Sheet, column: int | None, gold: Items) -> Layout:
    if column is None or sheet.columns[column] == gold.keys or sheet.role(column) == "id":
        return layout
    reading, certain = _best_reading(sheet, column, gold)
    return replace(layout, counts_from={FROM_0: 0, FROM_1: 1}.get(reading), ids_in_doubt=not certain)

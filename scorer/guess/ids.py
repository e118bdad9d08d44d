"""Which column of a run says what item a row is about, and whether it holds ids or counts rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scorer.align.expected import Expected
from scorer.align.ids import BY_ID, FROM_0, FROM_1, by_id, covered, readings
from scorer.align.items import Items
from scorer.base.arrays import Ints
from scorer.base.choosing import Question, Reading, setting
from scorer.base.problems import Log, quoted
from scorer.read import reader
from scorer.read.cells import is_code, rows_to_try, sample
from scorer.read.layout import Layout
from scorer.read.names import name_words, role
from scorer.read.table import Table

_REMEDY = setting("run_layout.id=COLUMN for ids", "run_layout.id=false for the test set's order")
_OF_RUN_GLUE = ("index", "prediction")  # a header whose index counts the rows
_COUNTS_FROM = {FROM_0: 0, FROM_1: 1}


def looks_like_keys(cells: Sequence[str], gold: Items, among: int = 1) -> bool:
    some = sample(cells, rows_to_try(among))
    if len(set(some)) < 0.75 * len(some):
        return False
    return any(covered(items) >= 0.75 * len(some) for items in readings(some, gold).values())


def propose(layout: Layout, table: Table, expected: Expected, log: Log) -> Layout:
    gold = expected.items
    told = reader.told_place(layout.id, table)
    if layout.id is False or (told is None and table.width == 1):
        return layout
    free = [told] if told is not None else _free(layout, table, expected)
    for plain in free:
        if gold.has_keys and _is_named_id(table, plain, gold) and table.texts(plain) == gold.keys:
            return layout.filled(id=reader.name_of(plain, table))
    column, how = _by_another_column(table, free, gold)
    if column is None:
        column = _column(table, free, gold, log) if told is None else told
        if column is not None and (name := _shuffled_numbers(table, column, gold, log)):
            how = {"joins_on": name}
        elif column is not None:
            how = _how(table, column, told is not None, gold, log)
    return replace(layout.filled(id=reader.name_of(column, table)), **how)


def _free(layout: Layout, table: Table, expected: Expected) -> list[int]:
    """Return the columns that could be ids, which the only column of predictions cannot."""
    named = table.having("prediction", "label", "score")
    answers = [c for c in named if expected.label.share(table.columns[c]) > 0.5]
    plain = [c for c in answers if len(answers) == 1 or "id" not in _words(table, c)]
    return [c for c in reader.untold(layout, table) if c not in (*plain, table.named("prediction"))]


def _words(table: Table, column: int) -> list[str]:
    return name_words(table.names[column]) if table.names else []


def _is_named_id(table: Table, column: int, gold: Items) -> bool:
    like_the_golds = bool(gold.id_name) and _words(table, column) == name_words(gold.id_name or "")
    return table.role(column) == "id" or (like_the_golds and _words(table, column) != ["index"])


def _is_counter(cells: Sequence[str]) -> bool:
    """Return whether the cells only number the file's own rows."""
    return cells[0] in ("0", "1") and cells == [
        str(n) for n in range(int(cells[0]), int(cells[0]) + len(cells))
    ]


def _by_another_column(table: Table, free: list[int], gold: Items) -> tuple[int | None, dict[str, Any]]:
    """Return the run's column that holds a gold column such as `qid`, and how to join on that."""
    if gold.has_keys and any(set(table.texts(c)) == gold.row_of.keys() for c in free):
        return None, {}
    for name in gold.other_ids:
        other = gold.keyed_by(name)
        for column in free:
            cells = table.texts(column)
            same_name = _words(table, column) == name_words(name)
            unmistakable = not cells[0].isdecimal() or not looks_like_keys(cells, gold, len(free))
            if (same_name or unmistakable) and 2 * covered(
                by_id(some := sample(cells, rows_to_try(len(free))), other)
            ) > len(some):
                if (
                    same_name
                    and gold.has_keys
                    and any(_is_named_id(table, c, gold) for c in free if c != column)
                ):
                    continue
                return column, {"joins_on": name}
    return None, {}


def _shuffled_numbers(table: Table, column: int, gold: Items, log: Log) -> str | None:
    """Return the column in which a gold with no ids has the run's row numbers, out of order."""
    cells = table.texts(column)
    has_ids = gold.has_keys and not (role(gold.id_name or "") == "index" and _is_counter(gold.keys))
    for name in () if has_ids else gold.other_ids:
        theirs = gold.keyed_by(name).keys
        if _is_counter(theirs) or set(cells) != set(theirs):
            continue
        if cells != theirs:
            remedy = setting(f"gold_layout.id={name}", "run_layout.id=false for the test set's order")
            question = Question(f"column {table.titles([column])}", remedy, table.line(0))
            if _is_counter(cells):
                question.doubt("row numbers", f"the gold's {quoted(name)}", log)
                return None
            question.doubt(f"the gold's {quoted(name)}", "row numbers", log)
        return name
    return None


def _column(table: Table, free: list[int], gold: Items, log: Log) -> int | None:
    """Return the column that holds the test set's ids, or else a named id, or else one that counts rows."""
    named = [c for c in free if _is_named_id(table, c, gold)]
    indexes = [c for c in free if table.role(c) == "index" and any(table.texts(c))]
    possible = [
        c for c in free if c in named or c in indexes or looks_like_keys(table.texts(c), gold, len(free))
    ]
    if not possible:
        first = table.texts(0)  # perhaps ids, though not this test set's
        unnamed = 0 in free and table.role(0) == "unknown"
        return 0 if unnamed and len(set(first)) == len(first) and all(map(is_code, first)) else None
    joins = {c: by_id(table.texts(c), gold) for c in possible}
    most = max(covered(items) for items in joins.values())
    holders = [c for c in possible if covered(joins[c]) == most > len(table) / 2]
    plain_names = (["id"], name_words(gold.id_name or "id"))

    def lacks_the_ids(column: int, _: Sequence[int]) -> bool:
        """Another holds the test set's ids, and is no mere index."""
        return any(one in named or one not in indexes for one in holders) and column not in holders

    def is_not_named_as_ids(column: int, _: Sequence[int]) -> bool:
        return column not in named

    def is_an_index(column: int, _: Sequence[int]) -> bool:
        return column in indexes and column in holders

    def lacks_the_plain_name(column: int, _: Sequence[int]) -> bool:
        return _words(table, column) not in plain_names

    def only_counts_rows(column: int, _: Sequence[int]) -> bool:
        return _is_counter(table.texts(column))

    objections = [lacks_the_ids, is_not_named_as_ids, is_an_index, lacks_the_plain_name, only_counts_rows]
    proposed = [Reading(column, f"column {table.titles([column])}") for column in possible]
    question = Question("the ids", _REMEDY, table.line(0))
    return question.settle(proposed, log, objections, lambda c: _best(table.texts(c), gold)[0][1].tobytes())


def _best(cells: Sequence[str], gold: Items) -> list[tuple[str, Ints]]:
    """Return the readings that cover the most items."""
    items_by_reading = readings(cells, gold)
    most = max(map(covered, items_by_reading.values()))
    return [(name, items) for name, items in items_by_reading.items() if covered(items) == most]


def _how(table: Table, column: int, told: bool, gold: Items, log: Log) -> dict[str, Any]:
    cells = table.texts(column)
    if cells == gold.keys:
        return {}
    best = _best(cells, gold)
    complete = covered(best[0][1]) == len(gold)
    if told or _is_named_id(table, column, gold):  # where the gold has no ids, its rows may be counted from 1
        return {"counts_from": 1} if complete and not gold.has_keys and best[0][0] == FROM_1 else {}
    distinct = [
        (n, items)
        for at, (n, items) in enumerate(best)
        if not any(np.array_equal(items, o) for _, o in best[:at])
    ]
    if not complete:
        usual = FROM_0 if _words(table, column) == ["index"] and FROM_0 in dict(distinct) else None
        return {
            "counts_from": _COUNTS_FROM.get(usual or best[0][0]),
            "ids_in_doubt": len(distinct) > 1 and not usual,
        }
    question = Question(f"column {table.titles([column])}", _REMEDY, table.line(0))
    return {"counts_from": question.settle(_ranked(table, column, dict(distinct), gold), log)}


def _ranked(table: Table, column: int, fitting: dict[str, Ints], gold: Items) -> list[Reading[int | None]]:
    """Return the readings of a column that covers the test set, and is not named as an id."""
    name = _words(table, column)
    counter = _is_counter(table.texts(column))
    ranks: dict[str, float] = dict.fromkeys(fitting, 0)
    is_index = table.role(column) == "index"
    holds_ids = BY_ID in fitting and gold.has_keys
    if name == ["index"] and name != name_words(gold.id_name or "") and FROM_0 in fitting:
        is_of_run_glue = counter and tuple(table.names or ()) == _OF_RUN_GLUE
        ranks = {FROM_0: 1} if is_of_run_glue else ranks | {FROM_0: 1}
    elif holds_ids and not counter and (not is_index or name in (["idx"], name_words(gold.id_name or "id"))):
        ranks = {BY_ID: 1}
    elif holds_ids and name == ["idx"]:
        ranks[BY_ID] = 1
    proposed: list[Reading[int | None]] = [
        Reading(_COUNTS_FROM.get(way), way, rank) for way, rank in ranks.items()
    ]
    if not counter and not holds_ids and (not gold.has_keys or (name and not is_index)):
        proposed.append(Reading(None, "something else, such as a rank or the index of a larger frame", -1))
    return proposed

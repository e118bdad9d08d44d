"""Which columns say what item a row is about. Rows are matched on all that the two files share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorer.align import ids
from scorer.align.base import Expected, in_order
from scorer.align.items import Items
from scorer.base.arrays import Ints
from scorer.base.problems import Log, Refusal, Remedy, quoted
from scorer.infer.columns import FEW_ROWS, Column, are_mostly_distinct, called, mostly
from scorer.infer.doubts import doubt, either, narrowed
from scorer.read.cells import is_code, is_number, is_prose, plain_id, sample
from scorer.read.layout import Layout
from scorer.read.names import loose, name_words
from scorer.read.table import Table

_ROLES_OF_ANSWERS = ("prediction", "label", "gold", "score", "confidence")
_OF_RUN_GLUE = ["index", "prediction"]  # a header whose index counts the rows
_NAMES_OF_TEXTS = frozenset(["text", "sentence", "tweet", "input"])
_LETTERS_IN_COMMON = 20  # that a shortened or a joined text still shares with the whole one
_WORDS_OF_A_LABEL = 4
_MOST_KEY_COLUMNS = 8


# The gold's ids


def _is_in_the_run(column: Column, run: Sequence[Column]) -> bool:
    """Return whether the run has a column with these values, under the same name if both have names."""
    return any(
        (other.words == column.words or not other.name or not column.name) and other.has_the_values_of(column)
        for other in run
        if other.role not in _ROLES_OF_ANSWERS
    )


def gold_id(columns: list[Column], run: Sequence[Column]) -> Column | None:
    """Return the one column that identifies the gold's rows. One that is named `id` need not be unique."""
    if not columns:
        return None
    table = columns[0].table
    unique = [column for column in columns if column.role not in _ROLES_OF_ANSWERS and column.is_unique]
    codes = [column for column in unique if column.type in ("code", "whole") or mostly(is_code, column.some)]
    if table.names:
        plain = [column for name in ("id", "idx") for column in columns if column.words == [name]]
        named = [column for role in ("id", "index") for column in unique if column.role == role]
        named.sort(key=lambda column: not column.name and column.is_counter)  # which pandas adds to any table
        return next(iter(plain + named + [column for column in codes if _is_in_the_run(column, run)]), None)
    if len(columns) < 2 and table.width < 2:
        return None
    first = columns[0]
    is_first = first.place == 0 and len(first.counts) > 0.9 * len(table) and all(map(is_code, first.some))
    later = [column for column in codes if column.place and len(table) > FEW_ROWS]
    has_labels = len(columns) < table.width or any(
        column.type != "text" for column in columns if column not in later
    )
    possible = [first] * is_first + later * has_labels
    if not possible and first in unique and first.place == 0 and table.width == 2:
        possible = [first] * (not is_prose(table.texts(1)) and first.type != "decimal")
    return next(iter(narrowed(possible, lambda column: _is_in_the_run(column, run))), None)


def gold_key(columns: list[Column], run: Sequence[Column]) -> list[Column]:
    """Return the columns that the run has too, and that together identify the gold's rows."""
    shared = [column for column in columns if column.type != "text" and _is_in_the_run(column, run)]
    return [shared[at] for at in _enough([column.texts for column in shared])]


def _enough(columns: list[list[str]]) -> list[int]:
    """Return few of these columns that together tell all rows apart, or none if all of them do not."""

    def distinct(places: list[int]) -> int:
        return len(set(zip(*(columns[at] for at in places), strict=True)))

    chosen = list(range(min(len(columns), _MOST_KEY_COLUMNS)))
    if not columns or distinct(chosen) < len(columns[0]):
        return []
    for at in reversed(chosen):
        fewer = [other for other in chosen if other != at]
        if distinct(fewer) == len(columns[0]):
            chosen = fewer
    return chosen


def keys_with(repeating: Column, others: list[Column]) -> list[Remedy]:
    """Return the remedies for an id that repeats, and that one more column would make unique."""
    pairs = [[repeating, other] for other in others if other.type != "text"][:_MOST_KEY_COLUMNS]
    unique = [pair for pair in pairs if _enough([column.texts for column in pair]) == [0, 1]]
    return [{"gold_layout.id": called(pair)} for pair in unique]


# The run's ids


@dataclass(frozen=True)
class Shared:
    """A column of the run that repeats one of the gold's, other than its ids and its answers."""

    column: Column
    name: str  # of the gold's column
    is_exact: bool  # it has only the gold's values, and none more often


def shared_columns(columns: list[Column], expected: Expected) -> list[Shared]:
    """Return the run's columns that the gold has too. One that participants do not get must be whole."""
    gold = expected.items
    other_tasks = [name_words(name) for name in expected.other_columns]
    shared: list[Shared] = []
    for column in columns:
        name = _name_in_the_gold(column, gold) if column.words not in other_tasks else None
        if name is None or any(name == other.name for other in shared):
            continue
        texts = gold.texts[name]
        is_exact = column.texts == texts or Counter(map(plain_id, column.texts)) <= Counter(
            map(plain_id, texts)
        )
        is_the_same_text = (
            are_mostly_distinct(texts) and column.type != "decimal" and not all(map(is_number, column.some))
        )
        if is_exact or is_the_same_text:
            shared.append(Shared(column, name, is_exact))
    is_whole = all(one.is_exact and len(one.column.texts) == len(gold) for one in shared)
    if is_whole and _enough([gold.texts[one.name] for one in shared]):
        own_rows = zip(*(map(plain_id, one.column.texts) for one in shared), strict=True)
        if set(own_rows) == set(zip(*(map(plain_id, gold.texts[one.name]) for one in shared), strict=True)):
            return shared
    return [one for one in shared if expected.is_shown(one.name)]


def _name_in_the_gold(column: Column, gold: Items) -> str | None:
    """Return the gold's column that this one is: by its name, or else by what it holds."""
    if column.role == "prediction":
        return None
    for name in gold.texts:
        if name_words(name) == (column.words or ["column", str(column.place + 1)]):
            return name
    if column.role in _ROLES_OF_ANSWERS or column.type == "decimal" or column.is_counter:
        return None
    for name, texts in gold.texts.items():
        if name in gold.id_parts and Counter(texts) == column.counts:
            return name
        is_a_number = column.type == "whole" and len(set(texts)) < len(texts)
        may_be_the_same = are_mostly_distinct(column.some) and are_mostly_distinct(texts) and not is_a_number
        if may_be_the_same and mostly(set(texts).__contains__, sample(column.texts), 0.5):
            return name
    return None


def with_ids(
    layout: Layout, table: Table, columns: list[Column], shared: list[Shared], gold: Items, log: Log
) -> Layout:
    """Return the layout with the columns by which the run's rows are matched, if there are any."""
    if layout.id:
        return _as_told(layout, table, gold)
    if layout.id is False:
        return layout
    others = [column for column in columns if all(column is not one.column for one in shared)]
    possible = [column for column in others if _may_be_ids(column, gold)] if table.width > 1 else []
    indexes = [column for column in possible if _is_an_index(column, gold)]
    if holder := _holding_the_ids([column for column in possible if column not in indexes], gold):
        return replace(layout, id=holder.called).assuming("ids")
    if key := _shared_key(shared, table, gold):
        return replace(
            layout, id=called([one.column for one in key]), joins_on=tuple(one.name for one in key)
        )
    if shared and _identify_items(shared, gold) and not _differing(shared, in_order(len(table), gold), gold):
        return layout
    for column in possible:
        if by_numbers := _by_numbers(layout, column, gold, log):
            return by_numbers
    if strangers := [column for column in possible if gold.has_keys and _is_named_or_coded(column, gold)]:
        return replace(layout, id=strangers[0].called)  # whose ids the reader will report as unknown
    log.add(
        "adapted", "The rows have no ids, and were matched in the order of the test set.", reason="restated"
    )
    return layout.assuming("row order")


def _as_told(layout: Layout, table: Table, gold: Items) -> Layout:
    """Return the layout with what the columns that it gives as ids are to be looked up in."""
    columns = [Column(table, place) for place in table.places(layout.id)]
    if gold.has_keys and 2 * ids.covered(ids.items_of(table, layout, gold)) > min(len(table), len(gold)):
        return layout
    names = tuple(filter(None, (_name_in_the_gold(column, gold) for column in columns)))
    if len(names) == len(columns) and len(gold.keyed_by(names).row_of) == len(gold):
        return replace(layout, joins_on=names)
    counts_from_1 = not gold.has_keys and ids.covered(ids.by_number(columns[0].texts, 1, gold)) == len(gold)
    return replace(layout, counts_from=1) if counts_from_1 else layout


def _is_named_like_the_ids(column: Column, gold: Items) -> bool:
    return bool(gold.id_name) and column.words == name_words(gold.id_name or "")


def _may_be_ids(column: Column, gold: Items) -> bool:
    if _is_named_like_the_ids(column, gold) or column.role == "id":
        return True
    if column.words[-1:] == ["id"] and column.role != "prediction":  # such as answer_id, and label_id
        return column.is_unique
    return (
        column.role not in _ROLES_OF_ANSWERS and column.type != "decimal" and are_mostly_distinct(column.some)
    )


def _is_an_index(column: Column, gold: Items) -> bool:
    """Return whether the column may only number rows, although the gold has ids with the same values."""
    if column.texts == gold.keys and not column.is_counter:
        return False
    if _is_named_like_the_ids(column, gold) and column.words != ["index"]:
        return False
    return column.role == "index" or (column.is_counter and column.role != "id")


def _is_named_or_coded(column: Column, gold: Items) -> bool:
    if column.role == "id" or (_is_named_like_the_ids(column, gold) and not column.is_counter):
        return True
    return (
        column.place == 0 and column.role == "unknown" and column.is_unique and all(map(is_code, column.some))
    )


def _holding_the_ids(columns: list[Column], gold: Items) -> Column | None:
    """Return the column whose values are the gold's ids."""
    possible = [
        column for column in columns if gold.has_keys and (ids.by_id(column.some[:20], gold) >= 0).any()
    ]
    items = {column: ids.by_id(column.texts, gold) for column in possible}
    most = max(map(ids.covered, items.values()), default=0)
    holders = narrowed(
        (
            column
            for column in possible
            if ids.covered(items[column]) == most > min(len(column.texts), len(gold)) / 2
        ),
        lambda column: column.role == "id" or _is_named_like_the_ids(column, gold),
        lambda column: column.words == ["id"] or _is_named_like_the_ids(column, gold),
        lambda column: not column.is_counter,
    )
    if len({items[column].tobytes() for column in holders}) > 1:
        message = f"The ids could be in {either(column.title for column in holders)}. Name their column 'id'."
        remedies = [{"run_layout.id": column.called} for column in holders]
        raise Refusal("ambiguous-columns", message, holders[0].table.line(0), remedies)
    return next(iter(holders), None)


def _shared_key(shared: list[Shared], table: Table, gold: Items) -> list[Shared]:
    """Return the shared columns to match rows by, unless the rows are in the gold's order anyway."""
    if len(table) == len(gold) and not _differing(shared, in_order(len(table), gold), gold):
        return []
    usable = [one for one in shared if one.is_exact or one.column.type != "text"]
    usable.sort(key=lambda one: one.column.type == "text")
    return [usable[at] for at in _enough([gold.texts[one.name] for one in usable])]


def _identify_items(shared: list[Shared], gold: Items) -> bool:
    rows = set(zip(*(gold.texts[one.name] for one in shared), strict=True))
    return len(rows) > len(gold) / 2


def _by_numbers(layout: Layout, column: Column, gold: Items, log: Log) -> Layout | None:
    """Return the layout if the column holds row numbers, or ids that could as well be row numbers."""
    if column.role == "id" and gold.has_keys:
        return None
    if not (column.role in ("id", "index") or column.is_counter or (column.is_unique and column.place == 0)):
        return None
    by_ids = replace(layout, id=column.called).assuming("ids")
    as_ids = ids.by_id(column.texts, gold)
    are_ids = gold.has_keys and 2 * ids.covered(as_ids) > min(len(column.texts), len(gold))
    first = _first_number(column, gold)
    if first is None:
        return by_ids if are_ids else None
    as_rows = ids.by_number(column.texts, first, gold)
    readings_agree = np.array_equal(as_ids, as_rows)
    if are_ids and (ids.covered(as_ids) > ids.covered(as_rows) or (readings_agree and not column.is_counter)):
        return by_ids

    remedies: list[Remedy] = [{"run_layout.id": column.called}, {"run_layout.id": False}]
    line = column.table.line(0)
    is_named_for_ids = column.words == ["idx"] or _is_named_like_the_ids(column, gold)
    is_of_run_glue = column.is_counter and column.table.names == _OF_RUN_GLUE and not is_named_for_ids
    if are_ids and not readings_agree and not is_of_run_glue:
        takes_ids = is_named_for_ids or not (column.is_counter or column.words == ["index"])
        if column.is_counter or not is_named_for_ids:
            taken, other = ("ids", "row numbers") if takes_ids else ("row numbers", "ids")
            message = f"The numbers in {column.title} were taken for {taken}, but could be {other}."
            doubt(log, f"{message} Write the test set's ids in a column 'id'.", remedies, line)
        if takes_ids:
            return by_ids
    elif _may_be_a_rank(column, gold):
        message = (
            f"The numbers in {column.title} were taken for the gold's row numbers, "
            "but could be a rank, or the index of a shuffled frame."
        )
        doubt(log, message, remedies, line)
    log.add("adapted", f"Read {column.title} as row numbers from {first}, not as ids.", reason="restated")
    by_numbers = replace(by_ids, counts_from=first)
    return by_numbers.assuming("row order") if column.is_counter and column.role != "id" else by_numbers


def _first_number(column: Column, gold: Items) -> int | None:
    """Return 0 or 1, if the column could hold the gold's row numbers, counted from there."""
    size = min(len(column.texts), len(gold))
    by_first = {first: ids.by_number(column.texts, first, gold) for first in (0, 1)}
    firsts = [
        first for first, items in by_first.items() if items.min() >= 0 and ids.covered(items) >= 0.75 * size
    ]
    is_plainly_named = column.words == ["index"] or column.role == "id"
    return firsts[0] if len(firsts) == 1 or (firsts and is_plainly_named) else None


def _may_be_a_rank(column: Column, gold: Items) -> bool:
    is_shuffled = column.is_unique and len(column.texts) == len(gold) and not column.is_counter
    return is_shuffled and column.role != "id" and not (gold.has_keys and column.role == "index")


# Whether the rows are the items that they were matched with


def _differing(shared: Sequence[Shared], items: Ints, gold: Items) -> list[tuple[Shared, list[int]]]:
    """Return each shared column's rows that have another item's value."""
    whole = gold.part_of[0] if gold.part_of else gold
    found = []
    for one in shared:
        texts = gold.texts[one.name]
        plain = plain_id if one.is_exact else loose
        pairs = enumerate(zip(one.column.texts, items.tolist(), strict=True))
        rows = [
            row
            for row, (own, item) in pairs
            if item >= 0 and own != texts[item] and plain(own) != plain(texts[item])
        ]
        known = set(map(plain, whole.texts[one.name])) - {""} if rows else set()
        if moved := [row for row in rows if plain(one.column.texts[row]) in known]:
            found.append((one, moved))
    return found


def check_rows(
    layout: Layout, columns: list[Column], shared: list[Shared], items: Ints, expected: Expected, log: Log
) -> None:
    """Refuse rows that visibly belong to other items, and doubt texts that the test set does not have."""
    gold = expected.items
    by_position = not layout.id or layout.counts_from is not None
    if (items < 0).all() or (by_position and len(items) != len(gold)):
        return  # the reader reports that
    telling = shared if by_position or _identify_items(shared, gold) else []
    for one, rows in _differing(telling, items, gold)[:1]:
        found = quoted(one.column.texts[rows[0]])
        message = f"Found {found} in {one.column.title}, where the test set has another item's value"
        if expected.is_shown(one.name):
            message = (
                f"Found {found} in {one.column.title}, "
                f"expected {quoted(gold.texts[one.name][items[rows[0]]])}"
            )
        key = [other.column for other in _shared_key(shared, one.column.table, gold)]
        remedies = [{"run_layout.id": called(key)}] if key else []
        message += ". That is another item's text or key: keep the test set's order and ids."
        raise Refusal("token-mismatch", message, one.column.table.line(rows[0]), remedies)
    if expected.check_text:
        for column in columns:
            _check_text(column, layout, shared, items, expected, log)
            _check_slices(column, items, expected, log)


def _is_akin(given: str, text: str) -> bool:
    """Return whether it is the same text, perhaps shortened, cleaned, or joined with another."""
    short, long = sorted((loose(given), loose(text)), key=len)
    ends = short[:_LETTERS_IN_COMMON], short[-_LETTERS_IN_COMMON:]
    return short == long or (bool(short) and any(end in long for end in ends))


def _check_text(
    column: Column, layout: Layout, shared: list[Shared], items: Ints, expected: Expected, log: Log
) -> None:
    """Report a column of texts of which most are nothing like those of their items."""
    own = next((one for one in shared if one.column is column), None)
    is_told = column.place == column.table.single(layout.text)
    by_position = not layout.id or layout.counts_from is not None
    looks_like_a_text = is_prose(column.texts) and _NAMES_OF_TEXTS.issuperset(column.words)
    if (own and own.is_exact) or not (own or is_told or looks_like_a_text):
        return
    is_short = sum(len(text.split()) for text in column.some) <= _WORDS_OF_A_LABEL * len(column.some)
    if is_short and len(column.counts) < 0.9 * len(items) and not is_told and not by_position:
        return  # these may be the predictions for another task
    gold = expected.items
    sources = [
        texts
        for name, texts in gold.texts.items()
        if are_mostly_distinct(sample(texts))
        and not all(map(is_number, sample(texts)))
        and expected.is_shown(name)
    ]
    tried = sample(np.flatnonzero(items >= 0).tolist(), 200)
    strange = [
        row for row in tried if not any(_is_akin(column.texts[row], texts[items[row]]) for texts in sources)
    ]
    if sources and len(strange) > len(tried) / 2:
        message = (
            f"Found the text {quoted(column.texts[strange[0]])}, which is no item's. "
            "Check that this is the test set."
        )
        line = column.table.line(strange[0])
        if is_told or (by_position and not column.name):
            raise Refusal("token-mismatch", message, line, [{"check_text": False}])
        doubt(log, message, [{"check_text": False}], line)


def _check_slices(column: Column, items: Ints, expected: Expected, log: Log) -> None:
    """Doubt a run whose column `slice` puts an item in another slice than the gold does."""
    gold = expected.items
    if column.words != ["slice"] or not expected.shows_slices():
        return
    known = gold.part_of[0].slices if gold.part_of else gold.slices
    of_the_gold = [gold.part_of[1]] * len(gold) if gold.part_of else gold.slice_names
    for row, (said, item) in enumerate(zip(column.texts, items.tolist(), strict=True)):
        if item >= 0 and said in known and said != of_the_gold[item]:
            message = f"This row is in the slice {quoted(said)}, and its item in {quoted(of_the_gold[item])}."
            doubt(log, f"{message} The rows may be in another order.", (), column.table.line(row))
            return

"""Finding the columns that identify items, and checking that a run's rows were matched with the right items.

Rows are matched by a column of ids, or else by a minimal set of the columns that the run and the gold share,
or else by row number or position. The shared columns are then used to check the matching.
"""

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

_ANSWER_ROLES = ("prediction", "label", "gold", "score", "confidence")
_RUN_GLUE_HEADER = ["index", "prediction"]  # transformers' run_glue.py writes row numbers as this index
_TEXT_COLUMN_WORDS = frozenset(["text", "sentence", "tweet", "input"])
_LETTERS_IN_COMMON = 20  # a shortened or concatenated text shares this many letters with the original
_MOST_WORDS_IN_A_LABEL = 4
_MOST_KEY_COLUMNS = 8


# The gold's ids


def gold_id(columns: list[Column], run: Sequence[Column]) -> Column | None:
    """Return the column that identifies the gold's rows. A column named 'id' or 'idx' need not be unique."""
    if not columns:
        return None
    unique = [column for column in columns if column.role not in _ANSWER_ROLES and column.is_unique]
    codes = [
        column
        for column in unique
        if column.type in ("code", "whole") or mostly(is_code, column.sample_texts)
    ]
    if columns[0].table.names:
        return _named_id(columns, unique) or next(iter(_also_in_the_run(codes, run)), None)
    return _headerless_id(columns, codes, run)


def _named_id(columns: list[Column], unique: list[Column]) -> Column | None:
    """Return the column named 'id' or 'idx', or else a unique column that is named like an id or an index."""
    for name in ("id", "idx"):
        for column in columns:
            if column.words == [name]:
                return column
    named = [column for role in ("id", "index") for column in unique if column.role == role]
    # An unnamed row counter is the last choice, because pandas adds one to any table.
    named.sort(key=lambda column: not column.name and column.is_counter)
    return named[0] if named else None


def _headerless_id(columns: list[Column], codes: list[Column], run: Sequence[Column]) -> Column | None:
    """Return the ids of a gold without a header. `codes` are its unique columns that look like ids."""
    first = columns[0]
    table = first.table
    if table.width < 2:
        return None
    possible = _codes_after_the_first_column(columns, codes)
    if first.place == 0 and len(first.counts) > 0.9 * len(table) and all(map(is_code, first.sample_texts)):
        possible.insert(0, first)
    if not possible:
        return first if _is_the_key_of_two_columns(first) else None
    return narrowed(possible, lambda column: _is_in_the_run(column, run))[0]


def _codes_after_the_first_column(columns: list[Column], codes: list[Column]) -> list[Column]:
    """Return the later columns that look like ids, provided that another column can be the labels."""
    table = columns[0].table
    if len(table) <= FEW_ROWS:
        return []
    later = [column for column in codes if column.place > 0]
    others = [column for column in columns if column not in later]
    has_labels = len(columns) < table.width or any(column.type != "text" for column in others)
    return later if has_labels else []


def _is_the_key_of_two_columns(column: Column) -> bool:
    """Return whether a unique column is the first of two, of which the second could be labels."""
    table = column.table
    if column.place != 0 or table.width != 2:
        return False
    return column.is_unique and column.type != "decimal" and not is_prose(table.texts(1))


def _is_in_the_run(column: Column, run: Sequence[Column]) -> bool:
    """Return whether the run has a column with these values, under the same name if both have names."""
    return any(
        (other.words == column.words or not other.name or not column.name) and other.has_the_values_of(column)
        for other in run
        if other.role not in _ANSWER_ROLES
    )


def _also_in_the_run(columns: list[Column], run: Sequence[Column]) -> list[Column]:
    return [column for column in columns if _is_in_the_run(column, run)]


def gold_key(columns: list[Column], run: Sequence[Column]) -> list[Column]:
    """Return the columns that the run has too, and that together identify the gold's rows."""
    shared = _also_in_the_run([column for column in columns if column.type != "text"], run)
    return [shared[place] for place in _minimal_key([column.texts for column in shared])]


def _minimal_key(columns: list[list[str]]) -> list[int]:
    """Return the indices of a minimal set of columns that makes every row unique, or [] if there is none."""

    def is_a_key(places: list[int]) -> bool:
        return len(set(zip(*(columns[place] for place in places), strict=True))) == len(columns[0])

    key = list(range(min(len(columns), _MOST_KEY_COLUMNS)))
    if not columns or not is_a_key(key):
        return []
    for place in reversed(key):
        smaller = [other for other in key if other != place]
        if is_a_key(smaller):
            key = smaller
    return key


def keys_with(repeating: Column, others: list[Column]) -> list[Remedy]:
    """Suggest a two-column id for each other column that makes the repeating ids unique."""
    pairs = [[repeating, other] for other in others if other.type != "text"][:_MOST_KEY_COLUMNS]
    unique = [pair for pair in pairs if _minimal_key([column.texts for column in pair]) == [0, 1]]
    return [{"gold_layout.id": called(pair)} for pair in unique]


# The columns that a run shares with the gold


@dataclass(frozen=True)
class SharedColumn:
    """A column of the run that repeats a column of the gold, other than the gold's ids and answers."""

    column: Column
    gold_name: str
    is_exact: bool  # each of its values is in the gold's column, at least as often


def shared_columns(columns: list[Column], expected: Expected) -> list[SharedColumn]:
    """Return the run's columns that the gold has too.

    A gold column that is hidden from participants counts only if the run already has all of its values.
    """
    gold = expected.items
    other_tasks = list(map(name_words, expected.other_columns))
    by_name: dict[str, SharedColumn] = {}
    for column in columns:
        name = None if column.words in other_tasks else _name_in_the_gold(column, gold)
        if name is not None and name not in by_name and (match := _as_shared(column, name, gold)):
            by_name[name] = match
    shared = list(by_name.values())
    if _reproduce_the_gold(shared, gold):
        return shared
    return [match for match in shared if expected.is_shown(match.gold_name)]


def _as_shared(column: Column, gold_name: str, gold: Items) -> SharedColumn | None:
    """Return a SharedColumn if the column has the gold column's values, or may be an edited copy of it."""
    texts = gold.texts[gold_name]
    if column.texts == texts or Counter(map(plain_id, column.texts)) <= Counter(map(plain_id, texts)):
        return SharedColumn(column, gold_name, is_exact=True)
    if (
        are_mostly_distinct(texts)
        and column.type != "decimal"
        and not all(map(is_number, column.sample_texts))
    ):
        return SharedColumn(column, gold_name, is_exact=False)
    return None


def _gold_texts(shared: list[SharedColumn], gold: Items) -> list[list[str]]:
    return [gold.texts[match.gold_name] for match in shared]


def _reproduce_the_gold(shared: list[SharedColumn], gold: Items) -> bool:
    """Return whether the shared columns identify the items, and have exactly the gold's rows in any order."""

    def rows_of(columns: list[list[str]]) -> set[tuple[str, ...]]:
        return set(zip(*(map(plain_id, texts) for texts in columns), strict=True))

    if not all(match.is_exact and len(match.column.texts) == len(gold) for match in shared):
        return False
    gold_texts = _gold_texts(shared, gold)
    run_texts = [match.column.texts for match in shared]
    return bool(_minimal_key(gold_texts)) and rows_of(run_texts) == rows_of(gold_texts)


def _name_in_the_gold(column: Column, gold: Items) -> str | None:
    """Return the name of the gold's column that matches this one by name, or else by its values."""
    if column.role == "prediction":
        return None
    for name in gold.texts:
        if name_words(name) == (column.words or ["column", str(column.place + 1)]):
            return name
    if column.role in _ANSWER_ROLES or column.type == "decimal" or column.is_counter:
        return None
    return next((name for name in gold.texts if _matches_by_values(column, name, gold)), None)


def _matches_by_values(column: Column, gold_name: str, gold: Items) -> bool:
    texts = gold.texts[gold_name]
    if gold_name in gold.id_parts and Counter(texts) == column.counts:
        return True
    if not are_mostly_distinct(column.sample_texts) or not are_mostly_distinct(texts):
        return False
    known = set(texts)
    if column.type == "whole" and len(known) < len(texts):
        return False  # numbers that repeat in the gold could overlap by chance
    return mostly(known.__contains__, sample(column.texts), 0.5)


def _identify_most_items(shared: list[SharedColumn], gold: Items) -> bool:
    return len(set(zip(*_gold_texts(shared, gold), strict=True))) > len(gold) / 2


def _agree_row_by_row(shared: list[SharedColumn], table: Table, gold: Items) -> bool:
    """Return whether no shared column contradicts matching the rows by position."""
    items = in_order(len(table), gold)
    return all(_misplaced_row(match, items, gold) is None for match in shared)


def _misplaced_row(match: SharedColumn, items: Ints, gold: Items) -> int | None:
    """Return the first row whose value in a shared column belongs to another gold item than its own.

    `items` has the index of the gold item that each row was matched with, or -1 for an unmatched row.
    """
    texts, gold_texts = match.column.texts, gold.texts[match.gold_name]
    normalize = plain_id if match.is_exact else loose
    differing = [
        row
        for row, (text, item) in enumerate(zip(texts, items.tolist(), strict=True))
        if item >= 0 and text != gold_texts[item] and normalize(text) != normalize(gold_texts[item])
    ]
    if not differing:
        return None
    test_set = gold.part_of[0] if gold.part_of else gold
    known = set(map(normalize, test_set.texts[match.gold_name])) - {""}
    return next((row for row in differing if normalize(texts[row]) in known), None)


def _shared_key(shared: list[SharedColumn], table: Table, gold: Items) -> list[SharedColumn]:
    """Return the shared columns to match rows by, unless the rows are in the gold's order anyway."""
    if len(table) == len(gold) and _agree_row_by_row(shared, table, gold):
        return []
    usable = [match for match in shared if match.is_exact or match.column.type != "text"]
    usable.sort(key=lambda match: match.column.type == "text")
    return [usable[place] for place in _minimal_key(_gold_texts(usable, gold))]


# The run's ids


def with_ids(
    layout: Layout, table: Table, columns: list[Column], shared: list[SharedColumn], gold: Items, log: Log
) -> Layout:
    """Return the layout with the columns by which the run's rows are matched, if there are any."""
    if layout.id:
        return _with_given_ids(layout, table, gold)
    if layout.id is False:
        return layout
    possible = _possible_ids(table, columns, shared, gold)
    if id_column := _column_with_the_gold_ids(possible, gold):
        return replace(layout, id=id_column.called).assuming("ids")
    if key := _shared_key(shared, table, gold):
        key_columns = called([match.column for match in key])
        return replace(layout, id=key_columns, joins_on=tuple(match.gold_name for match in key))
    if shared and _identify_most_items(shared, gold) and _agree_row_by_row(shared, table, gold):
        return layout
    return _by_numbers_or_position(layout, possible, gold, log)


def _with_given_ids(layout: Layout, table: Table, gold: Items) -> Layout:
    """Decide what the given id columns hold: the gold's ids, other columns of the gold, or row numbers."""
    columns = [Column(table, place) for place in table.places(layout.id)]
    if gold.has_keys and _cover_most_items(ids.items_of(table, layout, gold), gold):
        return layout
    names = tuple(filter(None, (_name_in_the_gold(column, gold) for column in columns)))
    if len(names) == len(columns) and len(gold.keyed_by(names).row_of) == len(gold):
        return replace(layout, joins_on=names)
    counts_from_1 = not gold.has_keys and ids.covered(ids.by_number(columns[0].texts, 1, gold)) == len(gold)
    return replace(layout, counts_from=1) if counts_from_1 else layout


def _cover_most_items(items: Ints, gold: Items) -> bool:
    """Return whether the number of gold items matched is over half of min(run's rows, gold's items)."""
    return ids.covered(items) > min(len(items), len(gold)) / 2


def _is_named_like_the_gold_ids(column: Column, gold: Items) -> bool:
    return bool(gold.id_name) and column.words == name_words(gold.id_name or "")


def _possible_ids(
    table: Table, columns: list[Column], shared: list[SharedColumn], gold: Items
) -> list[Column]:
    if table.width < 2:
        return []
    taken = {match.column for match in shared}
    return [column for column in columns if column not in taken and _may_be_ids(column, gold)]


def _may_be_ids(column: Column, gold: Items) -> bool:
    if _is_named_like_the_gold_ids(column, gold) or column.role == "id":
        return True
    if column.words[-1:] == ["id"] and column.role != "prediction":  # such as answer_id or label_id
        return column.is_unique
    return (
        column.role not in _ANSWER_ROLES
        and column.type != "decimal"
        and are_mostly_distinct(column.sample_texts)
    )


def _may_be_an_index(column: Column, gold: Items) -> bool:
    """Return whether the column may be just row numbers, even if the gold has ids with the same values."""
    if column.texts == gold.keys and not column.is_counter:
        return False
    if _is_named_like_the_gold_ids(column, gold) and column.words != ["index"]:
        return False
    return column.role == "index" or (column.is_counter and column.role != "id")


def _column_with_the_gold_ids(columns: list[Column], gold: Items) -> Column | None:
    """Return the column whose values are the gold's ids. Refuse if several match the rows differently."""
    items = _best_matches(columns, gold) if gold.has_keys else {}
    best = narrowed(
        items,
        lambda column: column.role == "id" or _is_named_like_the_gold_ids(column, gold),
        lambda column: column.words == ["id"] or _is_named_like_the_gold_ids(column, gold),
        lambda column: not column.is_counter,
    )
    if len({items[column].tobytes() for column in best}) > 1:
        message = (
            f"The ids could be in {either(column.title for column in best)}. Name the column of ids 'id'."
        )
        remedies = [{"run_layout.id": column.called} for column in best]
        raise Refusal("ambiguous-columns", message, best[0].table.line(0), remedies)
    return best[0] if best else None


def _best_matches(columns: list[Column], gold: Items) -> dict[Column, Ints]:
    """Return the columns that contain the most gold ids, each with the gold item's index for every row."""
    matches = {
        column: ids.by_id(column.texts, gold)
        for column in columns
        if not _may_be_an_index(column, gold) and (ids.by_id(column.sample_texts[:20], gold) >= 0).any()
    }
    most = max(map(ids.covered, matches.values()), default=0)
    return {
        column: items
        for column, items in matches.items()
        if ids.covered(items) == most and _cover_most_items(items, gold)
    }


def _by_numbers_or_position(layout: Layout, possible: list[Column], gold: Items, log: Log) -> Layout:
    """Return the layout of a run in which no column clearly identifies the items."""
    for column in possible:
        if by_numbers := _by_numbers(layout, column, gold, log):
            return by_numbers
    for column in possible:
        if gold.has_keys and _is_meant_as_ids(column, gold):
            return replace(layout, id=column.called)  # the reader will report these ids as unknown
    message = "The rows have no ids, and were matched in the order of the test set."
    log.add("adapted", message, reason="restated")
    return layout.assuming("row order")


def _is_meant_as_ids(column: Column, gold: Items) -> bool:
    """Return whether a column is named like ids, or comes first and has unique values that look like ids."""
    if column.role == "id" or (_is_named_like_the_gold_ids(column, gold) and not column.is_counter):
        return True
    is_first = column.place == 0
    return (
        is_first and column.role == "unknown" and column.is_unique and all(map(is_code, column.sample_texts))
    )


def _by_numbers(layout: Layout, column: Column, gold: Items, log: Log) -> Layout | None:
    """Return the layout if the column holds row numbers, or ids that could just as well be row numbers."""
    if not _may_be_row_numbers(column, gold):
        return None
    by_ids = replace(layout, id=column.called).assuming("ids")
    first = _first_row_number(column, gold)
    if first is None:
        return by_ids if gold.has_keys and _cover_most_items(ids.by_id(column.texts, gold), gold) else None
    if _reads_better_as_ids(column, first, gold, log):
        return by_ids
    log.add("adapted", f"Read {column.title} as row numbers from {first}, not as ids.", reason="restated")
    by_numbers = replace(by_ids, counts_from=first)
    return by_numbers.assuming("row order") if column.is_counter and column.role != "id" else by_numbers


def _may_be_row_numbers(column: Column, gold: Items) -> bool:
    if column.role == "id":
        return not gold.has_keys
    return column.role == "index" or column.is_counter or (column.is_unique and column.place == 0)


def _first_row_number(column: Column, gold: Items) -> int | None:
    """Return 0 or 1, if the column could hold the gold's row numbers, counted from there."""
    size = min(len(column.texts), len(gold))
    possible = []
    for first in (0, 1):
        items = ids.by_number(column.texts, first, gold)
        if items.min() >= 0 and ids.covered(items) >= 0.75 * size:
            possible.append(first)
    is_clearly_named = column.words == ["index"] or column.role == "id"
    return possible[0] if len(possible) == 1 or (possible and is_clearly_named) else None


def _reads_better_as_ids(column: Column, first: int, gold: Items, log: Log) -> bool:
    """Return whether to read the column as ids, not as row numbers from `first`. Warn if it is unclear."""
    as_ids = ids.by_id(column.texts, gold)
    if gold.has_keys and _cover_most_items(as_ids, gold):
        as_rows = ids.by_number(column.texts, first, gold)
        readings_agree = np.array_equal(as_ids, as_rows)
        if ids.covered(as_ids) > ids.covered(as_rows) or (readings_agree and not column.is_counter):
            return True
        if not readings_agree:
            return _is_named_as_ids(column, gold, log)
    if _may_be_a_ranking(column, gold):
        message = (
            f"The numbers in {column.title} were read as the gold's row numbers, "
            "but could be ranks, or the index of a shuffled data frame."
        )
        _doubt_ids(column, message, log)
    return False


def _is_named_as_ids(column: Column, gold: Items, log: Log) -> bool:
    """Decide by its name whether a column that fits both readings holds ids. Warn if it is unclear."""
    if column.words == ["idx"] or _is_named_like_the_gold_ids(column, gold):
        are_ids, is_clear = True, not column.is_counter
    else:
        are_ids = not column.is_counter and column.words != ["index"]
        is_clear = column.is_counter and column.table.names == _RUN_GLUE_HEADER
    if not is_clear:
        taken, other = ("ids", "row numbers") if are_ids else ("row numbers", "ids")
        message = f"The numbers in {column.title} were read as {taken}, but could be {other}."
        _doubt_ids(column, f"{message} Write the test set's ids in a column 'id'.", log)
    return are_ids


def _may_be_a_ranking(column: Column, gold: Items) -> bool:
    """Return whether the numbers could be ranks or a shuffled index, and not the gold's row numbers."""
    is_shuffled = column.is_unique and len(column.texts) == len(gold) and not column.is_counter
    return is_shuffled and column.role != "id" and not (gold.has_keys and column.role == "index")


def _doubt_ids(column: Column, message: str, log: Log) -> None:
    doubt(log, message, [{"run_layout.id": column.called}, {"run_layout.id": False}], column.table.line(0))


# Whether the rows were matched with the right items


def check_rows(
    layout: Layout,
    columns: list[Column],
    shared: list[SharedColumn],
    items: Ints,
    expected: Expected,
    log: Log,
) -> None:
    """Refuse rows that visibly belong to other items, and report texts that the test set does not have."""
    gold = expected.items
    by_position = layout.is_by_position
    if (items < 0).all() or (by_position and len(items) != len(gold)):
        return  # the reader reports unknown ids and a wrong number of rows
    if by_position or _identify_most_items(shared, gold):
        _refuse_misplaced_rows(shared, items, expected)
    if not expected.check_text:
        return
    for column in columns:
        if _should_hold_input_texts(column, layout, shared):
            _check_texts(column, layout, items, expected, log)
        _check_slices(column, items, expected, log)


def _refuse_misplaced_rows(shared: list[SharedColumn], items: Ints, expected: Expected) -> None:
    gold = expected.items
    for match in shared:
        row = _misplaced_row(match, items, gold)
        if row is None:
            continue
        column = match.column
        message = f"Found {quoted(column.texts[row])} in {column.title}, "
        if expected.is_shown(match.gold_name):
            message += f"expected {quoted(gold.texts[match.gold_name][items[row]])}. "
        else:
            message += "where the test set has a different value. "
        message += "The text or key in this row belongs to another item. Keep the test set's order and ids."
        key = [other.column for other in _shared_key(shared, column.table, gold)]
        remedies = [{"run_layout.id": called(key)}] if key else []
        raise Refusal("token-mismatch", message, column.table.line(row), remedies)


def _is_the_given_text(column: Column, layout: Layout) -> bool:
    """Return whether this is the column that the layout names as `text`."""
    return column.place == column.table.single(layout.text)


def _should_hold_input_texts(column: Column, layout: Layout, shared: list[SharedColumn]) -> bool:
    """Return whether a column seems to hold the items' texts, and is not known to be an exact copy."""
    match = next((match for match in shared if match.column is column), None)
    if match and match.is_exact:
        return False
    if _is_the_given_text(column, layout):
        return True
    if not match and not (_TEXT_COLUMN_WORDS.issuperset(column.words) and is_prose(column.texts)):
        return False
    # In a run that has ids, short values that repeat may be the predictions for another task.
    return layout.is_by_position or not _looks_like_labels(column)


def _looks_like_labels(column: Column) -> bool:
    texts = column.sample_texts
    is_short = sum(len(text.split()) for text in texts) <= _MOST_WORDS_IN_A_LABEL * len(texts)
    return is_short and len(column.counts) < 0.9 * len(column.table)


def _input_texts(expected: Expected) -> list[list[str]]:
    """Return the gold's columns of text that participants are given."""
    return [
        texts
        for name, texts in expected.items.texts.items()
        if are_mostly_distinct(sample(texts))
        and not all(map(is_number, sample(texts)))
        and expected.is_shown(name)
    ]


def _is_similar(first: str, second: str) -> bool:
    """Return whether two texts are the same, except that one may be shortened, cleaned or concatenated."""
    short, long = sorted((loose(first), loose(second)), key=len)
    ends = short[:_LETTERS_IN_COMMON], short[-_LETTERS_IN_COMMON:]
    return short == long or (bool(short) and any(end in long for end in ends))


def _check_texts(column: Column, layout: Layout, items: Ints, expected: Expected, log: Log) -> None:
    """Report a column in which most texts are nothing like the texts of their items."""
    inputs = _input_texts(expected)
    rows = sample(np.flatnonzero(items >= 0).tolist(), 200)
    unknown = [
        row for row in rows if not any(_is_similar(column.texts[row], texts[items[row]]) for texts in inputs)
    ]
    if not inputs or len(unknown) <= len(rows) / 2:
        return
    message = (
        f"Found the text {quoted(column.texts[unknown[0]])}, which does not match its item's text. "
        "Check that these predictions are for the test set."
    )
    line = column.table.line(unknown[0])
    if _is_the_given_text(column, layout) or (layout.is_by_position and not column.name):
        raise Refusal("token-mismatch", message, line, [{"check_text": False}])
    doubt(log, message, [{"check_text": False}], line)


def _check_slices(column: Column, items: Ints, expected: Expected, log: Log) -> None:
    """Warn if the run's column 'slice' puts an item in a different slice than the gold does."""
    gold = expected.items
    if column.words != ["slice"] or not expected.shows_slices():
        return
    known = gold.part_of[0].slices if gold.part_of else gold.slices
    gold_slices = [gold.part_of[1]] * len(gold) if gold.part_of else gold.slice_names
    for row, (name, item) in enumerate(zip(column.texts, items.tolist(), strict=True)):
        if item >= 0 and name in known and name != gold_slices[item]:
            message = (
                f"This row names the slice {quoted(name)}, but its item is in {quoted(gold_slices[item])}. "
                "The rows may be in another order."
            )
            doubt(log, message, line=column.table.line(row))
            return

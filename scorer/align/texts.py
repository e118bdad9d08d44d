"""Texts that come along with the predictions show whether the rows are the items that we take them for.

Only the columns that participants get are compared, so no message can quote any other.
"""

from collections.abc import Sequence

from scorer.align.expected import Expected
from scorer.align.ids import Join
from scorer.align.items import Items
from scorer.base.choosing import Question
from scorer.base.problems import Log, quoted
from scorer.read.cells import NUMBER, is_prose, sample
from scorer.read.names import loose, name_words
from scorer.read.reader import Columns

_ANYWAY = "--set check_text=false scores it all the same."
_SOME = 20  # letters, which a shortened or a joined text still shares with the whole one
_WORDS_OF_A_LABEL = 4
_TEXT_NAMES = frozenset(["text", "sentence", "tweet", "input"])


def _tells_items_apart(texts: Sequence[str]) -> bool:
    some = sample(texts)
    return len(set(some)) > len(some) / 2 and not all(NUMBER.fullmatch(text) for text in some if text)


def _akin(given: str, text: str) -> bool:
    """Return whether it is the same text, perhaps shortened, cleaned, or joined with another."""
    short, long = sorted((loose(given), loose(text)), key=len)
    return short == long or (bool(short) and (short[:_SOME] in long or short[-_SOME:] in long))


def source_of(cells: Sequence[str], name: str, gold: Items) -> str | None:
    """Return the gold's column that this one is: by its name, or else by what it holds."""
    for title in gold.texts:
        if name and name_words(title) == name_words(name):
            return title
    some = set(sample(cells))
    shared = {title: len(some.intersection(texts)) for title, texts in gold.texts.items()}
    return next((title for title, n in shared.items() if n == max(shared.values()) > len(some) / 2), None)


def check(columns: Columns, join: Join, expected: Expected, log: Log) -> bool:
    table = columns.table
    gold = expected.items
    items = join.items.tolist()
    others = columns.others
    if not others or not expected.check_text:
        return True
    _check_slices(columns, items, expected, log)
    telling = {
        t: cells for t, cells in gold.texts.items() if _tells_items_apart(cells) and expected.is_shown(t)
    }
    shown = Items(keys=gold.keys, lines=gold.lines, texts=telling)
    for column in others if telling else ():
        cells = table.texts(column)
        name = table.name(column)
        title = source_of(cells, name, shown)
        said = column == columns.text
        if title is None and not (said or (is_prose(cells) and _could_be_a_text(name, table.names is None))):
            continue
        if not said and not join.by_position and _could_be_answers(cells):
            continue
        if any(cells == [texts[item] for item in items] for texts in telling.values()):
            continue
        if moved := _moved(cells, items, gold, title or next(iter(telling))):
            wanted = telling[title or next(iter(telling))][items[moved[0]]]
            message = f"Found the text {quoted(cells[moved[0]])}, expected {quoted(wanted)}. That is another "
            message += "item's text: keep the test set's order and ids."
            log.add("token-mismatch", message, table.line(moved[0]), len(moved))
            return False
        tried = range(0, len(cells), max(1, len(cells) // 200))
        strange = [
            r for r in tried if not any(_akin(cells[r], texts[items[r]]) for texts in telling.values())
        ]
        if len(strange) > len(tried) / 2:
            finding = f"Found the text {quoted(cells[strange[0]])}, which is no item's."
            line = table.line(strange[0])
            if said or (join.by_position and not name):
                log.add("token-mismatch", f"{finding} Check that this is the test set. {_ANYWAY}", line)
                return False
            Question("the rows", _ANYWAY, line, evidence=finding).doubt("this test set's", "another's", log)
    return True


def _could_be_answers(cells: Sequence[str]) -> bool:
    """Return whether the cells are short and repeat, as the predictions for another task would."""
    some = sample(cells)
    is_short = sum(len(cell.split()) for cell in some) <= _WORDS_OF_A_LABEL * len(some)
    return is_short and len(set(cells)) < 0.9 * len(cells)


def _check_slices(columns: Columns, items: list[int], expected: Expected, log: Log) -> None:
    """Doubt a run whose column `slice` puts an item in another slice than the gold does."""
    gold = expected.items
    said = columns.texts(columns.table.named("slice"))
    if said is None or not expected.shows_slices():
        return
    known = gold.part_of[0].slices if gold.part_of else gold.slices
    golds = [gold.part_of[1]] * len(gold) if gold.part_of else gold.slice_names
    for row, item in enumerate(items):
        if said[row] in known and said[row] != golds[item]:
            evidence = f"This row is in the slice {quoted(said[row])}, and its item in {quoted(golds[item])}."
            question = Question("the rows", _ANYWAY, columns.table.line(row), evidence=evidence)
            question.doubt("in the test set's order", "in another", log)
            return


def _could_be_a_text(name: str, no_header: bool) -> bool:
    return no_header or (bool(name) and _TEXT_NAMES.issuperset(name_words(name)))


def _moved(cells: Sequence[str], items: list[int], gold: Items, title: str) -> list[int]:
    """Return the rows that have another item's text."""
    texts = gold.texts[title]
    whole = gold.part_of[0] if gold.part_of else gold
    differ = [
        row
        for row, item in enumerate(items)
        if cells[row] != texts[item] and loose(cells[row]) != loose(texts[item])
    ]
    return [row for row in differ if loose(cells[row]) in whole.loose_texts[title]]

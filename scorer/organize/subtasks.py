"""What the other tasks of a pack reveal about one task's labels. Participants get all tasks together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from scorer.align.items import Items
from scorer.base.problems import quoted
from scorer.kinds.base import Gold
from scorer.kinds.entity_pair import EntityPair
from scorer.read.names import loose
from scorer.suites import giveaways, leak_test, leaks
from scorer.suites.folder import Suite

Matches = list[list[int]]  # for each row or sentence of one task, its indices in another task
_FEWEST_SHARED = 5
_PHASES_ADVICE = "or put the tasks of each phase in a suite and a pack of their own"


def _texts(gold: Gold, items: Items) -> list[str] | None:
    if items.starts is not None:
        return list(map(loose, map("".join, items.by_unit(items.keys)))) if items.has_keys else None
    name = leaks.main_input(gold)
    return list(map(loose, items.texts[name])) if name else None


def _ids_are_row_numbers(items: Items) -> bool:
    return all(key.isdecimal() and len(key) < 10 and int(key) <= len(items) for key in items.keys)


def _matched(keys: Sequence[Hashable], other_keys: Sequence[Hashable]) -> Matches:
    places = defaultdict(list)
    for place, key in enumerate(other_keys):
        places[key].append(place)
    return [places.get(key, []) for key in keys]


def _ways_to_match(gold: Gold, other: Gold) -> Iterator[Matches]:
    """Yield the matches by text and by id. Ids are not matched if they only number each task's texts."""
    items = other.test_set
    texts, other_texts = _texts(gold, gold), _texts(other, items)
    if texts and other_texts:
        yield _matched(texts, other_texts)
    have_ids = all(side.starts is None and side.has_keys for side in (gold, items))
    if have_ids and not (other_texts and _ids_are_row_numbers(gold.test_set) and _ids_are_row_numbers(items)):
        yield _matched(gold.keys, items.keys)


def _are_answers(gold: Gold, cells: list[str]) -> bool:
    """Return whether most filled cells equal one of the gold's entity mentions or free-text answers."""
    if isinstance(gold.perfect, EntityPair) and gold.perfect.has_entities:
        answers = set(gold.perfect.mentions())
    else:
        answers = set(gold.truth.tolist()) if gold.task.kind.is_open and gold.starts is None else set()
    filled = list(filter(None, cells))
    return sum(cell in answers for cell in filled) > len(filled) / 2


def _columns(suite: Suite, other: Gold) -> dict[str, list[str]]:
    """Return each column that the pack has for a task, keyed by how a message refers to it."""
    items = other.test_set
    if items.starts is not None:
        return {}
    columns = {
        f"The column {quoted(name)}": items.texts[name] for name in giveaways.columns(suite, other.task.name)
    }
    if items.slices and suite.shows_slices(other.task.name):
        columns["The slice"] = items.slice_names
    return columns | {"The id": items.keys}


def _repeats_an_input(suite: Suite, gold: Gold, cells: list[str]) -> bool:
    """Return whether the cells only repeat the ids or a column that this task's own pack shows anyway."""
    shown = [gold.keys, *(gold.texts[name] for name in suite.shown(gold.task.name))]
    return any(
        all(loose(cell) in ("", loose(value)) for cell, value in zip(cells, column, strict=False))
        for column in shown
    )


def _leaking_column(suite: Suite, gold: Gold, other: Gold, matches: Matches) -> str | None:
    for title, column in _columns(suite, other).items():
        cells = [column[places[0]] if places else "" for places in matches]
        if _repeats_an_input(suite, gold, cells):
            continue
        if _are_answers(gold, cells) or giveaways.cells_reveal_labels(gold, cells):
            return title
    return None


def _leak(suite: Suite, gold: Gold, other: Gold, matches: Matches) -> str | None:
    """Return a message if the other task's choice of items, its columns or its order reveal labels."""
    name = other.task.name
    counts = [str(len(places)) for places in matches]
    if leak_test.by_value(counts, leak_test.questions(gold)).is_a_leak:
        return (
            f"Whether an item is also in the task {name} gives its label away. Give {name} all items, "
            f"and mark those that it does not score with `unlabelled`, {_PHASES_ADVICE}."
        )
    if title := _leaking_column(suite, gold, other, matches):
        return f"{title} in the task {name} gives labels away. Change that task's inputs, {_PHASES_ADVICE}."
    order = [places[0] if places else -1 for places in matches]
    if order != sorted(order) and giveaways.cells_reveal_labels(gold, list(map(str, order))):
        return f"The order of the items in the task {name} gives labels away. {giveaways.RENUMBER}"
    return None


def leaks_of(suite: Suite, name: str) -> Iterator[str]:
    """Yield a message for each other task that gives this task's labels away."""
    gold = suite.gold(name)
    for other in filter(None, (suite.inspect(task)[0] for task in suite.built if task != name)):
        distinct = {tuple(map(tuple, matches)): matches for matches in _ways_to_match(gold, other)}
        for matches in distinct.values():
            if sum(map(bool, matches)) >= _FEWEST_SHARED and (leak := _leak(suite, gold, other, matches)):
                yield leak
                break

"""What the rest of a pack tells about one task's labels. Participants get all its tasks together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from scorer.align.items import Items
from scorer.base.problems import quoted
from scorer.kinds.base import Gold
from scorer.kinds.entity_pair import EntityPair
from scorer.read.names import loose
from scorer.suites import giveaways, leaks, telling
from scorer.suites.folder import Suite

Matches = list[list[int]]  # for each row or sentence of one task, those of another that are the same item
_FEWEST_SHARED = 5
_PHASES = "or put the tasks of each phase in a suite and a pack of their own"


def _texts(gold: Gold, items: Items) -> list[str] | None:
    if items.starts is not None:
        return list(map(loose, map("".join, items.by_unit(items.keys)))) if items.has_keys else None
    name = leaks.main_input(gold)
    return list(map(loose, items.texts[name])) if name else None


def _only_number_rows(items: Items) -> bool:
    return all(key.isdecimal() and len(key) < 10 and int(key) <= len(items) for key in items.keys)


def _matched(own: Sequence[Hashable], others: Sequence[Hashable]) -> Matches:
    places = defaultdict(list)
    for place, key in enumerate(others):
        places[key].append(place)
    return [places.get(key, []) for key in own]


def _ways_to_match(gold: Gold, other: Gold) -> Iterator[Matches]:
    """Yield the matches by text, and by id. Tasks that each number their own texts share no ids."""
    items = other.test_set
    own_texts, other_texts = _texts(gold, gold), _texts(other, items)
    if own_texts and other_texts:
        yield _matched(own_texts, other_texts)
    have_ids = all(side.starts is None and side.has_keys for side in (gold, items))
    if have_ids and not (other_texts and _only_number_rows(gold.test_set) and _only_number_rows(items)):
        yield _matched(gold.keys, items.keys)


def _are_answers(gold: Gold, cells: list[str]) -> bool:
    """Return whether most cells are the words of one of the gold's entities, or of one of its answers."""
    if isinstance(gold.perfect, EntityPair) and gold.perfect.has_entities:
        answers = set(gold.perfect.mentions())
    else:
        answers = set(gold.truth.tolist()) if gold.task.kind.is_open and gold.starts is None else set()
    filled = list(filter(None, cells))
    return sum(cell in answers for cell in filled) > len(filled) / 2


def _columns(suite: Suite, other: Gold) -> dict[str, list[str]]:
    """Return all that the pack says of each row of a task, under the words that a message has for it."""
    items = other.test_set
    if items.starts is not None:
        return {}
    columns = {
        f"The column {quoted(name)}": items.texts[name] for name in giveaways.columns(suite, other.task.name)
    }
    if items.slices and suite.shows_slices(other.task.name):
        columns["The slice"] = items.slice_names
    return columns | {"The id": items.keys}


def _leak(suite: Suite, gold: Gold, other: Gold, matches: Matches) -> str | None:
    name = other.task.name
    counts = [str(len(places)) for places in matches]
    if telling.by_value(counts, telling.questions(gold)).is_a_leak:
        return (
            f"Which of its items the task {name} has gives labels away. "
            f"Give {name} all items, with `unlabelled` for those that it does not score, {_PHASES}."
        )
    shown = [gold.keys, *(gold.texts[column] for column in suite.shown(gold.task.name))]
    for title, column in _columns(suite, other).items():
        cells = [column[places[0]] if places else "" for places in matches]
        is_its_own = any(
            all(loose(a) in ("", loose(b)) for a, b in zip(cells, own, strict=False)) for own in shown
        )
        if not is_its_own and (_are_answers(gold, cells) or giveaways.cells_tell(gold, cells)):
            return f"{title} in the task {name} gives labels away. Change that task's inputs, {_PHASES}."
    places = [places[0] if places else -1 for places in matches]
    if places != sorted(places) and giveaways.cells_tell(gold, list(map(str, places))):
        return f"The order of the items in the task {name} gives labels away. {giveaways.RENUMBER}"
    return None


def leaks_of(suite: Suite, name: str) -> Iterator[str]:
    """Yield what each other task gives away about this one's labels."""
    gold = suite.gold(name)
    for other in filter(None, (suite.inspect(task)[0] for task in suite.built if task != name)):
        ways = {tuple(map(tuple, matches)): matches for matches in _ways_to_match(gold, other)}
        shared = (matches for matches in ways.values() if sum(map(bool, matches)) >= _FEWEST_SHARED)
        if leak := next(filter(None, (_leak(suite, gold, other, matches) for matches in shared)), None):
            yield leak

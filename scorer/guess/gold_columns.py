"""Which column of a gold file holds its labels or its tags.

Every column is proposed. The objections below are the only reasons to rule one out.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from scorer.base.choosing import Objection, Question, Reading
from scorer.base.problems import Log, suggestion
from scorer.guess.clues import ENTITY_TAG, GOLD_COLUMN, NO_TAG, GoldClues, holds_entity_tags, is_numbering
from scorer.read import lists
from scorer.read.cells import is_code, is_mark, is_number, is_prose, sample
from scorer.read.names import name_words
from scorer.read.table import Table

FEW = 10  # values, which may all differ by chance
_MOST_TAGS = 1000
_PHRASES = {"NP", "VP", "PP"}  # the types of syntactic chunks, as CoNLL-2003 has them beside its entities
_BY_ROLE = {"gold": 3, "label": 2, "score": 1, "prediction": -1, "confidence": -1, "id": -1}
_PLAIN = 4


def holds_labels(texts: Sequence[str]) -> bool:
    """Return whether a column is not prose, not ids, and not mostly empty."""
    filled = [text for text in sample(texts) if not is_mark(text)]
    if len(filled) < len(sample(texts)) / 2 or is_prose(filled):
        return False
    all_differ = len(set(texts)) == len(texts) > FEW
    return not all_differ or all(
        lists.is_list(text) or (is_number(text) and not is_code(text)) for text in filled
    )


@dataclass(frozen=True, eq=False)
class _Column:
    table: Table
    place: int
    clues: GoldClues

    @property
    def texts(self) -> list[str]:
        return self.table.texts(self.place)

    @cached_property
    def distinct(self) -> set[str]:
        return set(self.texts)

    @cached_property
    def holds_labels(self) -> bool:
        return self.clues.is_open or holds_labels(self.texts)

    @cached_property
    def rank(self) -> int:
        """How plainly its name says that it holds the labels."""
        if self.place == self.table.named("label"):
            return _PLAIN
        return _BY_ROLE.get(self.table.role(self.place), 0)

    @cached_property
    def is_listed(self) -> bool:
        some = sample(self.texts)
        return sum(text.strip() in self.clues.labels for text in some) > len(some) / 2

    @cached_property
    def types(self) -> set[str]:
        """The entity types of a column of entity tags."""
        if not holds_entity_tags(self.texts):
            return set()
        return {tag[2:] for tag in self.distinct if ENTITY_TAG.fullmatch(tag)} - {""}

    @property
    def holds_fractions(self) -> bool:
        return all(is_number(text) and "." in text for text in sample(self.texts))

    def reading(self, rank: float) -> Reading[_Column]:
        return Reading(self, f"column {self.table.titles([self.place])}", rank)

    def outcome(self) -> tuple[str, ...]:
        return tuple(self.texts)


# Objections to any column


def _is_named_for_another_job(one: _Column, _: Sequence[_Column]) -> bool:
    """Its name says that it is a prediction, a confidence or an id."""
    return one.rank < 0


def _is_constant(one: _Column, standing: Sequence[_Column]) -> bool:
    return (
        len(one.distinct) == 1 and one.rank < _PLAIN and not any(other.rank == _PLAIN for other in standing)
    )


def _lacks_the_tasks_labels(one: _Column, standing: Sequence[_Column]) -> bool:
    return not one.is_listed and one.rank < _PLAIN and any(other.is_listed for other in standing)


# Objections in a table


def _is_gold_but_holds_no_labels(one: _Column, _: Sequence[_Column]) -> bool:
    """It is named like `reference_text`, and holds such a thing."""
    return one.rank == _BY_ROLE["gold"] and not one.holds_labels


def _is_named_worse(one: _Column, standing: Sequence[_Column]) -> bool:
    """Another is named for labels. `gold` stays beside `label`, and numbers beside a confidence."""
    best = max(standing, key=lambda other: other.rank)
    if best.rank == _PLAIN and one.rank == _BY_ROLE["gold"]:
        return one.distinct.isdisjoint(best.distinct)
    some = sample(best.texts)
    may_be_a_confidence = best.rank == _BY_ROLE["score"] and sum(
        text[:2] in ("0.", "0,") for text in some
    ) > 0.9 * len(some)
    if may_be_a_confidence and one.table.role(one.place) == "unknown":
        return not all(map(is_number, sample(one.texts)))
    return one.rank < best.rank


def _holds_no_labels(one: _Column, _: Sequence[_Column]) -> bool:
    return not one.holds_labels and one.rank < _PLAIN and not (one.rank > 0 and is_number(one.texts[0]))


_IN_A_TABLE: list[Objection[_Column]] = [
    _is_named_for_another_job,
    _is_gold_but_holds_no_labels,
    _is_named_worse,
    _holds_no_labels,
    _lacks_the_tasks_labels,
    _is_constant,
]


def of_labels(table: Table, free: list[int], clues: GoldClues, hint: str, log: Log) -> int:
    columns = [_Column(table, place, clues) for place in free]
    misspelt = "" if any(one.rank > 0 for one in columns) else suggestion("label", table.names or ())
    question = Question("the gold's labels", f"{misspelt} {GOLD_COLUMN}{hint}".strip(), table.line(0))
    chosen = question.settle([one.reading(one.rank) for one in columns], log, _IN_A_TABLE, _Column.outcome)
    if chosen.rank <= 0 and free[1:]:
        log.add("assumed", f"The gold's labels are in column {table.titles([chosen.place])}.")
    return chosen.place


# Objections among tags


def _is_not_named_for_tags(one: _Column, standing: Sequence[_Column]) -> bool:
    roles = {other.table.role(other.place) for other in standing}
    best = "gold" if "gold" in roles else "label"
    return best in roles and one.table.role(one.place) != best


def _is_unfilled(one: _Column, standing: Sequence[_Column]) -> bool:
    """It is empty, and what is left is more than the tokens."""
    filled = [other for other in standing if not other.distinct <= {"", NO_TAG}]
    return one not in filled and any(other.place or other.types for other in filled)


def _holds_no_entity_tags(one: _Column, standing: Sequence[_Column]) -> bool:
    return (
        not one.is_listed
        and not holds_entity_tags(one.texts)
        and any(holds_entity_tags(other.texts) for other in standing)
    )


def _is_not_upos(one: _Column, standing: Sequence[_Column]) -> bool:
    """Of CoNLL-U's own columns, the parts of speech are the tags. A column that a task adds stays."""
    upos = one.table.named("upos")
    is_a_tasks_own = ":" in one.table.name(one.place)
    return one.place != upos and not is_a_tasks_own and any(other.place == upos for other in standing)


def _holds_tokens_or_numbers(one: _Column, standing: Sequence[_Column]) -> bool:
    """It is unnamed, and is the first column of words, a confidence, or too varied and not the last."""
    if one.rank > 0 or one.is_listed or holds_entity_tags(one.texts):
        return False
    wordy = [other.place for other in standing if not is_numbering(other.texts)]
    has_few = 1 < len(one.distinct) <= min(len(one.table) / 4, _MOST_TAGS)
    if one.place == max(other.place for other in standing):
        return one.holds_fractions
    return not has_few or one.place not in wordy or one.place == min(wordy)


def _has_no_entities(one: _Column, standing: Sequence[_Column]) -> bool:
    """It has only O, or syntactic chunks, beside a column that has entities."""
    of_entities = [other for other in standing if other.types and not other.types & _PHRASES]
    with_types = of_entities or [other for other in standing if other.types]
    return bool(with_types) and one not in with_types


def _is_another_layer_than_ner(one: _Column, standing: Sequence[_Column]) -> bool:
    """Another is named `ner`, and has other types. Nested entities and predictions have the same."""
    named = [
        other for other in standing if name_words(other.table.name(other.place)) in (["ner"], ["ner", "tags"])
    ]
    return one not in named and any(one.types.isdisjoint(other.types) for other in named)


def _is_the_run_beside_it(one: _Column, standing: Sequence[_Column]) -> bool:
    """The file is conlleval's, with the gold before the last column."""
    places = sorted(other.place for other in standing)
    return one.clues.holds_a_run and not one.table.names and len(places) > 1 and one.place != places[-2]


_AMONG_TAGS: list[Objection[_Column]] = [
    _is_named_for_another_job,
    _is_not_named_for_tags,
    _is_unfilled,
    _lacks_the_tasks_labels,
    _holds_no_entity_tags,
    _is_not_upos,
    _holds_tokens_or_numbers,
    _is_the_run_beside_it,
    _has_no_entities,
    _is_another_layer_than_ner,
]


def of_tags(table: Table, free: list[int], clues: GoldClues, log: Log) -> int:
    """Choose the tags. The last column is the likeliest, unless others share its types."""
    question = Question("the gold's tags", GOLD_COLUMN, table.line(0))
    columns = [_Column(table, place, clues) for place in reversed(free)]
    standing = [
        reading.value for reading in question.standing([one.reading(0) for one in columns], _AMONG_TAGS)
    ]
    last = standing[0]
    readings = [one.reading(last.place if one.types & last.types else one.place) for one in standing[::-1]]
    return question.settle(readings, log, outcome=_Column.outcome).place

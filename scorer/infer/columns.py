"""What a column's name and its values say about it, for gold and runs alike."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from scorer.fields.labels import caseless
from scorer.read import lists, reader
from scorer.read.cells import (
    Cells,
    bare_number,
    flag_of,
    is_code,
    is_mark,
    is_number,
    is_prose,
    plain_id,
    rows_to_try,
    sample,
    whole_number,
)
from scorer.read.layout import DOCUMENT, LINE, Layout
from scorer.read.layout import Column as ColumnName
from scorer.read.names import Role, name_words
from scorer.read.table import Table

ENTITY_TAG = re.compile(r"O|[BIESLUM][-_].+|.+[-_][BIESLUM]")
FEW_ROWS = 10  # whose values may all differ by chance
# A "code" is like an id. A "class" is one of few strings, and "text" is one of mostly distinct strings.
Type = Literal["empty", "whole", "decimal", "list", "code", "class", "text"]


def mostly(test: Callable[[str], object], texts: Sequence[str], share: float = 0.9) -> bool:
    return sum(bool(test(text)) for text in texts) > share * len(texts)


def are_entity_tags(texts: Sequence[str]) -> bool:
    return mostly(ENTITY_TAG.fullmatch, sample(texts, 1000))


def are_mostly_distinct(texts: Sequence[str]) -> bool:
    return len(set(texts)) > len(texts) / 2


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    place: int

    @property
    def name(self) -> str:
        return self.table.name(self.place)

    @cached_property
    def words(self) -> list[str]:
        return name_words(self.name)

    @property
    def role(self) -> Role:
        return self.table.role(self.place)

    @property
    def called(self) -> ColumnName:
        """What a layout calls it."""
        return self.table.called(self.place) or self.place + 1

    @property
    def title(self) -> str:
        """What a message calls it."""
        return f"column {self.table.titles([self.place])}"

    @property
    def cells(self) -> Cells:
        return self.table.columns[self.place]

    @property
    def texts(self) -> list[str]:
        return self.table.texts(self.place)

    @cached_property
    def some(self) -> list[str]:
        """A sample of its values, without those that stand for none."""
        texts = sample(self.texts, rows_to_try(self.table.width))
        return [text.strip() for text in texts if not is_mark(text)]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.texts)

    @cached_property
    def values(self) -> set[str]:
        """Its distinct values, in a spelling that does not depend on the file's type."""
        return {caseless(plain_id(text)).removeprefix("__label__") for text in self.counts}

    @property
    def varies(self) -> bool:
        return len(self.counts) > 1

    @property
    def is_unique(self) -> bool:
        return len(self.counts) == len(self.table)

    @cached_property
    def is_counter(self) -> bool:
        """Whether it only numbers the file's own rows, from 0 or from 1."""
        first = self.texts[0]
        return first in ("0", "1") and self.texts == [str(int(first) + row) for row in range(len(self.table))]

    @cached_property
    def holds_flags(self) -> bool:
        """Whether most cells are 0 or 1, so that a bad one is an error and costs the task no label."""
        filled = [text for text in self.some if text != "-1"]
        return mostly(lambda text: flag_of(text) is not None, filled, 0.8)

    @cached_property
    def type(self) -> Type:
        some = self.some
        if not some:
            return "empty"
        if mostly(is_number, some) and None in (
            whole_number(bare_number(text)) for text in some if is_number(text)
        ):
            return "decimal"
        if mostly(lambda text: lists.is_list(text) or lists.is_structure(text), some):
            return "list"
        if mostly(lambda text: is_number(text) or flag_of(text) is not None, some):
            return "whole"
        rows = len(self.table)
        are_distinct = rows > FEW_ROWS and len(self.counts) > 0.7 * rows
        if are_distinct and mostly(is_code, some):
            return "code"
        return "text" if are_distinct or (is_prose(some) and len(self.counts) > 0.3 * rows) else "class"

    def has_the_values_of(self, other: Column) -> bool:
        """Return whether both have the same values equally often, in whatever order."""
        return self.counts == other.counts or (
            len(self.counts) == len(other.counts)
            and Counter(map(plain_id, self.texts)) == Counter(map(plain_id, other.texts))
        )


def free_columns(table: Table, layout: Layout) -> list[Column]:
    """Return the columns to which the layout gives no job."""
    jobs = [layout.id, layout.text, layout.query, layout.slice, *layout.fields.values()]
    if layout.cluster != DOCUMENT or table.named(DOCUMENT) is not None:
        jobs.append(layout.cluster)
    if layout.sentence != LINE:
        jobs.append(layout.sentence)
    taken = {place for job in jobs for place in table.places(job)}
    taken.update(reader.where_column(column, table) for column in layout.where or ())
    return [Column(table, place) for place in range(table.width) if place not in taken]


def called(columns: Sequence[Column]) -> ColumnName | tuple[ColumnName, ...]:
    """Return what a layout calls one column, or several together."""
    return tuple(column.called for column in columns) if len(columns) > 1 else columns[0].called


def titled(columns: Sequence[Column]) -> str:
    """Return what a message calls one column, or several together."""
    if len(columns) == 1:
        return columns[0].title
    return f"columns {columns[0].table.titles([column.place for column in columns])}"

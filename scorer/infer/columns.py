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
    is_number,
    is_placeholder,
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
FEW_ROWS = 10  # in a table this small, all values of a column may differ by chance
# A "code" column looks like ids. A "class" column has few distinct strings, and a "text" column has many.
Type = Literal["empty", "whole", "decimal", "list", "code", "class", "text"]


def mostly(test: Callable[[str], object], texts: Sequence[str], share: float = 0.9) -> bool:
    return sum(bool(test(text)) for text in texts) > share * len(texts)


def are_entity_tags(texts: Sequence[str]) -> bool:
    return mostly(ENTITY_TAG.fullmatch, sample(texts, 1000))


def are_mostly_distinct(texts: Sequence[str]) -> bool:
    return len(set(texts)) > len(texts) / 2


def _is_a_fraction(text: str) -> bool:
    return is_number(text) and whole_number(bare_number(text)) is None


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    place: int  # the position in the table, from 0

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
        """How a layout refers to the column: by its name, or by its number from 1."""
        return self.table.called(self.place) or self.place + 1

    @property
    def title(self) -> str:
        """How a message refers to the column."""
        if self.place == 0 and self.table.names and not self.table.names[0]:
            return "the index column"  # pandas leaves the first column without a name
        return f"column {self.table.titles([self.place])}"

    @property
    def cells(self) -> Cells:
        return self.table.columns[self.place]

    @property
    def texts(self) -> list[str]:
        return self.table.texts(self.place)

    @cached_property
    def sample_texts(self) -> list[str]:
        """A sample of its values, without missing values such as '' and 'NA'."""
        texts = sample(self.texts, rows_to_try(self.table.width))
        return [text.strip() for text in texts if not is_placeholder(text)]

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
        """Whether most cells are 0 or 1.

        A few others are allowed, so that they are reported as errors instead of the column being ignored.
        """
        filled = [text for text in self.sample_texts if text != "-1"]
        return mostly(lambda text: flag_of(text) is not None, filled, 0.8)

    @cached_property
    def type(self) -> Type:
        texts = self.sample_texts
        if not texts:
            return "empty"
        if mostly(is_number, texts) and any(map(_is_a_fraction, texts)):
            return "decimal"
        if mostly(lambda text: lists.is_list(text) or lists.is_structure(text), texts):
            return "list"
        if mostly(lambda text: is_number(text) or flag_of(text) is not None, texts):
            return "whole"
        return self._type_of_strings()

    def _type_of_strings(self) -> Type:
        rows = len(self.table)
        if rows > FEW_ROWS and len(self.counts) > 0.7 * rows:
            return "code" if mostly(is_code, self.sample_texts) else "text"
        return "text" if is_prose(self.sample_texts) and len(self.counts) > 0.3 * rows else "class"

    def has_the_values_of(self, other: Column) -> bool:
        """Return whether both have the same values equally often, in whatever order."""
        return self.counts == other.counts or (
            len(self.counts) == len(other.counts)
            and Counter(map(plain_id, self.texts)) == Counter(map(plain_id, other.texts))
        )


def free_columns(table: Table, layout: Layout) -> list[Column]:
    """Return the columns that the layout does not use yet."""
    jobs = [layout.id, layout.text, layout.query, layout.slice, *layout.fields.values()]
    if layout.cluster != DOCUMENT or table.named(DOCUMENT) is not None:
        jobs.append(layout.cluster)
    if layout.sentence != LINE:
        jobs.append(layout.sentence)
    taken = {place for job in jobs for place in table.places(job)}
    taken.update(reader.where_column(column, table) for column in layout.where or ())
    return [Column(table, place) for place in range(table.width) if place not in taken]


def called(columns: Sequence[Column]) -> ColumnName | tuple[ColumnName, ...]:
    """Return how a layout refers to one column, or to several together."""
    return tuple(column.called for column in columns) if len(columns) > 1 else columns[0].called


def titled(columns: Sequence[Column]) -> str:
    """Return how a message refers to one column, or to several together."""
    if len(columns) == 1:
        return columns[0].title
    return f"columns {columns[0].table.titles([column.place for column in columns])}"

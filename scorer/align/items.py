"""A test set without its labels: what a run has to line up with."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from scorer.base.arrays import Array, Flags, Ints, starts_of
from scorer.read.cells import plain_id
from scorer.read.names import loose
from scorer.read.reader import joined_ids

Entry = TypeVar("Entry")


@dataclass(frozen=True, eq=False, kw_only=True)
class Items:
    """Items are tokens or rows. They are counted by unit, a sentence or a row, and resampled by cluster."""

    keys: list[str]  # each item's token or id
    lines: Ints
    starts: Ints | None = None  # each sentence's first token
    clusters: Array | None = None  # each item's cluster, by name or number; if None, each unit is a cluster
    queries: Array | None = None  # each item's query, within which it is ranked
    slices: Mapping[str, Ints] = field(default_factory=dict)
    texts: Mapping[str, list[str]] = field(default_factory=dict)
    has_keys: bool = True  # the file has ids or tokens; without them, `keys` are row numbers or blanks
    id_name: str | None = None  # the name of the gold's id column, which a run may have too
    id_parts: tuple[str, ...] = ()  # the `texts` that together form the ids, if no single column has them
    label_name: str | None = None  # the name of the gold's label column, which a run may have too
    text_name: str | None = None  # the key in `texts` of the column that the layout gives as `text`
    blank_lines: int = 0  # how many blank lines were skipped, though they may be items
    multiword: tuple[int, ...] = ()  # the tokens, from 1, that are CoNLL-U range rows
    ranges_left_out: int = 0  # how many range rows were dropped because they are not tokens
    part_of: tuple[Items, str] | None = None  # the whole test set, and this slice's name

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def units(self) -> int:
        return len(self.keys if self.starts is None else self.starts)

    @cached_property
    def lengths(self) -> Ints:
        """The number of items in each unit."""
        return np.diff(np.arange(len(self)) if self.starts is None else self.starts, append=len(self))

    @cached_property
    def unit_starts(self) -> Ints:
        """The first item of each unit."""
        return starts_of(self.lengths)

    @cached_property
    def unit_of(self) -> Ints:
        """Each item's unit. Rows are numbered by id, so that tasks over the same ids share resamples."""
        if self.starts is not None:
            return np.repeat(np.arange(self.units), self.lengths)
        return np.argsort(sorted(range(len(self)), key=self.keys.__getitem__))

    @cached_property
    def cluster_of_unit(self) -> Ints | None:
        if self.clusters is None:
            return None
        by_unit = np.empty(self.units, self.clusters.dtype)
        by_unit[self.unit_of] = self.clusters
        return np.unique(by_unit, return_inverse=True)[1]

    @property
    def cluster_count(self) -> int | None:
        return None if self.cluster_of_unit is None else int(self.cluster_of_unit.max()) + 1

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    @cached_property
    def row_of_plain_id(self) -> dict[str, int]:
        """Each row by its normalised id, without the slice's prefix. It is empty if two rows share an id."""
        prefix = f"{self.part_of[1]}-" if self.part_of else ""
        rows = {plain_id(key.removeprefix(prefix)): row for row, key in enumerate(self.keys)}
        return rows if len(rows) == len(self) else {}

    @cached_property
    def characters(self) -> int:
        return sum(sum(map(len, texts)) for texts in self.texts.values())

    @property
    def slice_names(self) -> list[str]:
        """Each row's slice, or the empty text."""
        names = np.full(len(self), "", dtype=object)
        for name, rows in self.slices.items():
            names[rows] = name
        return list(names)

    def as_arguments(self) -> dict[str, Any]:
        return {attribute.name: getattr(self, attribute.name) for attribute in fields(Items)}

    def name_of(self, item: int) -> str:
        """Return what to call an item: a row's id, or a token's place in its sentence."""
        if self.starts is None:
            return self.keys[item]
        sentence = int(self.unit_of[item])
        return f"sentence {sentence + 1}, token {item - int(self.unit_starts[sentence]) + 1}"

    def by_unit(self, entries: list[Entry]) -> list[list[Entry]]:
        """Group a list that has an entry for each token into a list for each sentence."""
        return [entries[start:end] for start, end in pairwise([*self.unit_starts.tolist(), len(self)])]

    def loose_rows(self, names: Iterable[str]) -> list[Hashable]:
        """Return each row's texts in these columns, normalised for case, spacing and punctuation."""
        return list(zip(*([loose(text) or text for text in self.texts[name]] for name in names), strict=True))

    def only(self, kept: Flags) -> Items:
        new_row = np.cumsum(kept) - 1
        slices = {name: new_row[rows[kept[rows]]] for name, rows in self.slices.items() if kept[rows].any()}
        return replace(self.taken(np.flatnonzero(kept)), slices=slices)

    def part(self, name: str) -> Items:
        """Return one slice, for a file that holds that slice alone."""
        return self._parts[name]

    @cached_property
    def _parts(self) -> dict[str, Items]:
        return {name: replace(self.taken(rows), part_of=(self, name)) for name, rows in self.slices.items()}

    def taken(self, rows: Ints) -> Items:
        """Return these items, in this order and with no slices."""
        picked = rows.tolist()
        return replace(
            self.bare(),
            keys=[self.keys[row] for row in picked],
            lines=self.lines[rows],
            starts=None if self.starts is None else np.flatnonzero(np.diff(self.unit_of[rows], prepend=-1)),
            clusters=None if self.clusters is None else self.clusters[rows],
            queries=None if self.queries is None else self.queries[rows],
            slices={},
            texts={title: [cells[row] for row in picked] for title, cells in self.texts.items()},
            multiword=(),
        )

    def keyed_by(self, names: tuple[str, ...]) -> Items:
        """Return the same items with these of their `texts` as their ids, if any are named."""
        if not names:
            return self
        if names not in self._keyed:
            keys = joined_ids([self.texts[name] for name in names])
            self._keyed[names] = replace(self.bare(), keys=keys, has_keys=True)
        return self._keyed[names]

    @cached_property
    def _keyed(self) -> dict[tuple[str, ...], Items]:
        return {}

    def bare(self) -> Items:
        """Return the items without whatever a subclass adds."""
        return Items(**self.as_arguments())


def slices_of(names: Sequence[str]) -> dict[str, Ints]:
    members: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        members.setdefault(name.strip(), []).append(row)
    return {name: np.array(rows) for name, rows in members.items() if name}

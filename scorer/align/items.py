"""A test set without its labels: what a run has to line up with."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scorer.arrays import Ints
from scorer.kept import Keeper


@dataclass(frozen=True, eq=False, kw_only=True)
class Items(Keeper):
    """Items are tokens or rows. They are counted by unit, a sentence or a row, and resampled by cluster."""

    keys: list[str]  # each item's token or id
    lines: Ints
    starts: Ints | None = None  # each sentence's first token
    clusters: Ints | None = None  # each item's, numbered from 0; without them, each unit is its own
    slices: Mapping[str, Ints] = field(default_factory=dict)
    texts: Mapping[str, list[str]] = field(default_factory=dict)
    multiword: tuple[int, ...] = ()  # the tokens, from 1, that are CoNLL-U range rows
    ranges_left_out: int = 0  # the range rows that are not tokens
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
    def unit_of(self) -> Ints:
        """Each item's unit. Rows are numbered by id, so that tasks over the same ids share resamples."""
        if self.starts is not None:
            return np.repeat(np.arange(self.units), self.lengths)
        return np.argsort(sorted(range(len(self)), key=self.keys.__getitem__))

    @cached_property
    def cluster_of_unit(self) -> Ints | None:
        if self.clusters is None:
            return None
        found = np.empty(self.units, np.intp)
        found[self.unit_of] = self.clusters
        return np.unique(found, return_inverse=True)[1]

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    @property
    def slice_names(self) -> list[str]:
        """Each row's slice, or the empty text."""
        names = np.full(len(self), "", dtype=object)
        for name, rows in self.slices.items():
            names[rows] = name
        return list(names)

    def part(self, name: str) -> Items:
        """The rows of one slice, for a file that holds that slice alone."""
        rows = self.slices[name]
        texts = {title: [cells[row] for row in rows] for title, cells in self.texts.items()}
        keys = [self.keys[row] for row in rows]
        return Items(keys=keys, lines=self.lines[rows], texts=texts, part_of=(self, name))

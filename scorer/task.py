"""A task's settings and its gold, as every later step sees them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
# One value an item, in the gold's order: a number, or a position in `Task.labels`.
# The position after the last label stands for no answer, which is always wrong.
Values = NDArray[Any]
Status = Literal["official", "provisional", "incomplete", "invalid"]  # from the best to the worst


@dataclass(frozen=True)
class Task:
    """One `[tasks.NAME]` table of suite.toml. docs/suites.md explains the keys."""

    name: str
    kind: str
    gold: str
    metric: str
    runs: int = 1
    labels: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    abstain: bool = False
    positive: str | None = None
    range: tuple[float, float] | None = None
    numbered: bool = False
    column: str | None = None
    inputs: tuple[str, ...] | None = None
    multiword: tuple[int, ...] = ()
    train: str | None = None
    dev: str | None = None
    description: str = ""
    note: str = ""
    build: str = ""
    references: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Gold:
    """A test set. Its items are tokens or rows; its units, which are resampled, sentences or rows."""

    task: Task
    keys: list[str]  # each item's token or id
    values: Values | None  # None in a blind pack
    lines: Ints
    starts: Ints | None = None  # each sentence's first token
    slices: Mapping[str, Ints] = field(default_factory=dict)
    texts: Mapping[str, list[str]] = field(default_factory=dict)
    ranges_left_out: int = 0  # CoNLL-U multiword rows, which are not items
    part_of: tuple[Gold, str] | None = None  # the whole test set, and this slice's name

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def truth(self) -> Values:
        if self.values is None:
            raise ValueError("a blind pack has no labels")
        return self.values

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
    def row_of(self) -> dict[str, int]:
        return {key: row for row, key in enumerate(self.keys)}

    @property
    def slice_names(self) -> list[str]:
        """Each row's slice, or the empty text."""
        names = np.full(len(self), "", dtype=object)
        for name, rows in self.slices.items():
            names[rows] = name
        return list(names)

    def part(self, name: str) -> Gold:
        """The rows of one slice, without their labels, for a file that holds that slice alone."""
        rows = self.slices[name]
        texts = {title: [cells[row] for row in rows] for title, cells in self.texts.items()}
        keys = [self.keys[row] for row in rows]
        return Gold(self.task, keys, None, self.lines[rows], texts=texts, part_of=(self, name))

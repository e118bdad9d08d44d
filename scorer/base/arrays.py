"""The arrays that the pipeline passes along."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# The fields that a layout can assign columns to.
LABEL = "label"  # an item's answer, be that a class, a number, a set or a text
SCORE = "score"  # a number for each class
ROW = "row"  # all of an item's columns, for a suite's Python metric that asks for them


class Values(dict[str, Array]):
    """The fields of a gold or of a run, by name. Each array has an entry for each item."""

    def take(self, rows: Ints | Flags) -> Values:
        return Values({name: array[rows] for name, array in self.items()})

    @classmethod
    def joined(cls, parts: Sequence[Values]) -> Values:
        """Return the parts concatenated, keeping only the fields that all of them have."""
        shared = [name for name in parts[0] if all(name in part for part in parts)]
        return cls({name: np.concatenate([part[name] for part in parts]) for name in shared})


def tuples(entries: Sequence[tuple[Any, ...]]) -> Array:
    """Return an array with one whole tuple in each entry."""
    return np.fromiter(entries, object, len(entries))


def starts_of(lengths: Sequence[int] | Ints) -> Ints:
    """Return the start offsets of consecutive segments with these lengths."""
    starts: Ints = np.cumsum(lengths, dtype=np.intp) - np.asarray(lengths, dtype=np.intp)
    return starts

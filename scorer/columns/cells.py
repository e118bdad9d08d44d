"""A text's cells, kept as places in its bytes until someone needs them as strings.

A run's tokens are only compared with the gold's, and its tags only looked up. Both are done on the bytes,
eight at a time. No text holds a zero byte, so a cell that is padded with zeros is still no other cell.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from scorer.arrays import Ints

Words = NDArray[np.uint64]
_WORD = 8
_MASKS = np.array([2 ** (8 * size) - 1 for size in range(_WORD + 1)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_FEW = 3000  # cells, for which strings are quicker
_LONGEST_LABEL = 64  # bytes


class Fields:
    """All cells of a text, in order. The last is empty, and stands for any that is absent."""

    def __init__(self, data: bytes, ends: Ints, separator: bytes) -> None:
        """Each cell but the last ends with the separator or a line end, at these places."""
        self.data, self.separator = data, separator
        self.edges = np.concatenate([[-1], ends, [len(data)]])

    @classmethod
    def of(cls, cells: list[str]) -> Fields:
        found = cls(b"", np.zeros(0, np.intp), b"")
        found.strings = [*cells, ""]
        return found

    @cached_property
    def strings(self) -> list[str]:
        return self.data.replace(b"\n", self.separator).decode().split(self.separator.decode())

    def take(self, places: Ints) -> list[str]:
        """A few cells of many are decoded alone. Evenly spaced ones, as a column's often are, are a slice."""
        if "strings" not in vars(self) and len(places) * 50 < len(self.edges):
            pairs = zip(*(side.tolist() for side in self.bounds(places)), strict=True)
            return [self.data[start : start + size].decode() for start, size in pairs]
        steps = places[1:] - places[:-1]
        if len(steps) and places[0] >= 0 and steps.min() == steps.max() > 0:
            return self.strings[places[0] : places[-1] + 1 : steps[0]]
        return list(map(self.strings.__getitem__, places.tolist()))

    def stretch(self, first: int, count: int) -> list[str]:
        """Of one row."""
        if "strings" in vars(self):
            return self.strings[first : first + count]
        return (
            self.data[self.edges[first] + 1 : self.edges[first + count]]
            .decode()
            .split(self.separator.decode())
        )

    def bounds(self, places: Ints) -> tuple[Ints, Ints]:
        """Where these cells start, and their sizes."""
        starts = self.edges[:-1][places] + 1
        return starts, self.edges[1:][places] - starts

    @cached_property
    def words(self) -> Words:
        """The eight bytes from each place on."""
        return np.ndarray(len(self.data) + 1, "<u8", self.data + bytes(_WORD), strides=(1,))


class _Piece(NamedTuple):
    rows: Ints | slice  # the cells that are long enough to have it
    masks: Words
    words: Words


class Cells(Sequence[str]):
    """Some of them, such as a column's."""

    def __init__(self, fields: Fields, places: Ints) -> None:
        self._fields, self._places = fields, places

    @classmethod
    def of(cls, texts: Sequence[str]) -> Cells:
        data = "\0".join([*texts, ""]).encode("utf-8", "surrogatepass")
        return cls(
            Fields(data, np.flatnonzero(np.frombuffer(data, np.uint8) == 0), b"\0"), np.arange(len(texts))
        )

    @cached_property
    def _strings(self) -> list[str]:
        return self._fields.take(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __eq__(self, other: object) -> bool:
        """As a list of its strings would be."""
        return isinstance(other, list | Cells) and self._strings == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __iter__(self) -> Iterator[str]:
        return iter(self._strings)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        if isinstance(at, slice) and "_strings" not in vars(self):
            return self._fields.take(self._places[at])
        return self._strings[at]

    @cached_property
    def _bounds(self) -> tuple[Ints, Ints]:
        return self._fields.bounds(self._places)

    @cached_property
    def _pieces(self) -> list[_Piece]:
        """The first eight bytes of all cells, then the next eight of those that are longer, and so on."""
        (starts, sizes), pieces = self._bounds, list[_Piece]()
        rows: Ints | slice = slice(None)
        while len(sizes):
            masks = _MASKS.take(sizes, mode="clip")
            pieces.append(_Piece(rows, masks, self._fields.words[starts] & masks))
            longer = np.flatnonzero(sizes > _WORD)
            rows = longer if isinstance(rows, slice) else rows[longer]
            starts, sizes = starts[longer] + _WORD, sizes[longer] - _WORD
        return pieces

    def equals(self, other: Cells) -> bool:
        """Only the other's pieces are worked out, so it should be the one that is used again."""
        starts, sizes = self._bounds
        return np.array_equal(sizes, other._bounds[1]) and all(
            np.array_equal(self._fields.words[at * _WORD :][starts[rows]] & masks, words)
            for at, (rows, masks, words) in enumerate(other._pieces)
        )

    def _digests(self) -> Words:
        first, *later = self._pieces
        found = first.words * _MIX
        for rows, _, words in later:
            found[rows] = (found[rows] + words) * _MIX
        return found

    def places_in(self, known: Cells) -> Ints | None:
        """None unless each is one of those. A digest finds which, and is itself the proof up to eight
        bytes.
        """
        sizes = self._bounds[1]
        if sizes.max() > _LONGEST_LABEL:
            return None
        order, own = np.argsort(digests := known._digests()), self._digests()
        places = order.take(np.searchsorted(digests[order], own), mode="clip")
        if not (np.array_equal(digests[places], own) and np.array_equal(known._bounds[1][places], sizes)):
            return None
        longer = np.flatnonzero(sizes > _WORD)
        found, wanted = (
            Cells(self._fields, self._places[longer]),
            Cells(known._fields, known._places[places[longer]]),
        )
        return places if found.equals(wanted) else None


def column(fields: Fields, places: Ints) -> Sequence[str]:
    return Cells(fields, places) if len(places) > _FEW and fields.data else fields.take(places)


def looked_up(cells: Sequence[str], table: Mapping[str, int]) -> Ints | None:
    """None unless the table has them all."""
    if isinstance(cells, Cells) and 0 < len(table) < _FEW:
        places = cells.places_in(Cells.of(list(table)))
        return None if places is None else np.fromiter(table.values(), np.intp)[places]
    try:
        return np.fromiter(map(table.__getitem__, cells), np.intp, len(cells))
    except KeyError:
        return None

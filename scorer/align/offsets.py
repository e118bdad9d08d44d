"""Placing spans on their texts, whatever their offsets count."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from unicodedata import normalize

import numpy as np

from scorer.base.arrays import Array, Ints, tuples
from scorer.read.layout import Layout
from scorer.read.names import loose

Ends = tuple[int, int]
# The code points from which on a character takes one more unit.
_WIDTHS = {"utf-16": [0, 0x10000], "bytes": [0, 0x80, 0x800, 0x10000]}
_TOKEN = re.compile(r"\S+")


# A text's spans are placed one after another, so keeping the last text's table is enough.
@lru_cache(maxsize=1)
def _tokens(text: str) -> list[Ends]:
    return [token.span() for token in _TOKEN.finditer(text)]


@lru_cache(maxsize=2)
def _edges(text: str, counted: str) -> Ints:
    """Return the offset of each character, and of the text's end."""
    code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return np.append(0, np.cumsum(np.searchsorted(_WIDTHS[counted], code_points, "right")))


def in_characters(text: str, ends: Ends, counted: str) -> Ends:
    """Return a span's ends in characters. One that is not on a character's edge lies beyond the text."""
    beyond = len(text) + 1
    if counted == "tokens":
        tokens = _tokens(text)
        return (tokens[ends[0]][0], tokens[ends[1] - 1][1]) if ends[1] <= len(tokens) else (0, beyond)
    if counted == "characters" or text.isascii():
        return ends
    edges = _edges(text, counted)
    start, end = edges.searchsorted(ends).clip(max=len(text)).tolist()
    if edges[start] != ends[0]:
        return 0, beyond
    return start, end if edges[end] == ends[1] else beyond


def moved(values: Array, texts: Sequence[str], place: Callable[[str, Ends], Ends]) -> Array:
    """Return each item's spans with their ends placed anew."""
    rows = zip(texts, values, strict=True)
    return tuples(
        [tuple(sorted({(*place(text, span[:2]), *span[2:]) for span in own})) for text, own in rows]
    )


def as_told(values: Array, texts: Sequence[str], layout: Layout) -> Array:
    counted = layout.offsets
    return moved(values, texts, lambda text, ends: in_characters(text, ends, counted)) if counted else values


def _letters(text: str) -> str:
    """Return what a tokenizer leaves of a text, which may drop its case and its accents."""
    return loose("".join(character for character in normalize("NFKD", text) if character.isalnum()))


def bears_out(covered: str, said: str) -> bool:
    """Return whether what a span's offsets cover is the text that it says it has."""
    has_surplus_space = covered != covered.strip() and said == said.strip()
    is_unknown_to_the_model = "[UNK]" in said or "<unk>" in said
    return is_unknown_to_the_model or (_letters(covered) == _letters(said) and not has_surplus_space)

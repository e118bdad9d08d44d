"""Converting span offsets to characters, whether they count characters, UTF-16 units, bytes or tokens."""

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
# For each encoding, the code points at which a character starts to take 1, 2, 3 and 4 units.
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
    """Return a span's start and end in characters. For an invalid offset, the end lies beyond the text."""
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
    """Return each item's spans with their offsets converted by the function `place`."""
    rows = zip(texts, values, strict=True)
    return tuples(
        [tuple(sorted({(*place(text, span[:2]), *span[2:]) for span in spans})) for text, spans in rows]
    )


def converted(values: Array, texts: Sequence[str], layout: Layout) -> Array:
    """Return the spans with their offsets converted to characters from the unit that the layout gives."""
    counted = layout.offsets
    return moved(values, texts, lambda text, ends: in_characters(text, ends, counted)) if counted else values


def _letters(text: str) -> str:
    """Return a text without the case, accents and punctuation that a tokenizer may change."""
    return loose("".join(character for character in normalize("NFKD", text) if character.isalnum()))


def matches_quote(covered: str, quote: str) -> bool:
    """Return whether `covered`, the text at a span's offsets, matches `quote`, the text in its record."""
    has_surplus_space = covered != covered.strip() and quote == quote.strip()
    is_unknown_to_the_model = "[UNK]" in quote or "<unk>" in quote
    return is_unknown_to_the_model or (_letters(covered) == _letters(quote) and not has_surplus_space)

"""Placing spans on their texts: what their offsets count, and whether the texts bear them out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from scorer.base.arrays import Array, Ints, tuples
from scorer.base.choosing import Question, setting
from scorer.base.problems import Log, quoted
from scorer.fields.spans import Span
from scorer.read.layout import Layout
from scorer.read.names import loose

Ends = tuple[int, int]
# The code points from which on a character takes one more unit.
_WIDTHS = {"utf-16": [0, 0x10000], "bytes": [0, 0x80, 0x800, 0x10000]}
_TOKEN = re.compile(r"\S+")


class Way(NamedTuple):
    """Another way to read offsets."""

    words: str
    key: str  # of a layout that says so, if there is one
    place: Callable[[str, Ends], Ends]
    mending: str = ""  # what to do to the file, if there is no such key

    def remedy(self, layout: str) -> str:
        """Return how to settle it, in the layout of this name."""
        if not self.key:
            return f"{self.mending}, or say --set {layout}.offsets=characters."
        usual = "inclusive=false" if self.key.startswith("inclusive") else "offsets=characters"
        return setting(f"{layout}.{self.key}", f"{layout}.{usual}")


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


def _trimmed(text: str, ends: Ends) -> Ends:
    covered = text[ends[0] : ends[1]]
    start = ends[1] - len(covered.lstrip())
    return (start, start + len(covered.strip())) if covered.strip() and ends[1] <= len(text) else ends


def other_ways(layout: Layout) -> Iterator[Way]:
    """Yield the plain other ways to read offsets that the layout leaves open."""
    if layout.offsets is None:
        yield Way(
            "UTF-16 code units", "offsets=utf-16", lambda text, ends: in_characters(text, ends, "utf-16")
        )
        yield Way("bytes", "offsets=bytes", lambda text, ends: in_characters(text, ends, "bytes"))
        yield Way("tokens", "offsets=tokens", lambda text, ends: in_characters(text, ends, "tokens"))
        yield Way("meant without the spaces around a word", "", _trimmed, "Trim the spans")
        yield Way(
            "counted from 1",
            "",
            lambda _, ends: (max(ends[0] - 1, 0), ends[1] - 1),
            "Subtract 1 from each offset",
        )
        yield Way(
            "counted from 1 and inclusive",
            "",
            lambda _, ends: (max(ends[0] - 1, 0), ends[1]),
            "Subtract 1 from each start",
        )
    if layout.inclusive is None:
        yield Way("inclusive at the end", "inclusive=true", lambda _, ends: (ends[0], ends[1] + 1))


def moved(values: Array, texts: Sequence[str], place: Callable[[str, Ends], Ends]) -> Array:
    """Return each item's spans with their ends placed anew."""
    rows = zip(texts, values, strict=True)
    return tuples([tuple(sorted({(*place(text, span[:2]), span[2]) for span in own})) for text, own in rows])


def as_told(values: Array, texts: Sequence[str], layout: Layout) -> Array:
    counted = layout.offsets
    return moved(values, texts, lambda text, ends: in_characters(text, ends, counted)) if counted else values


def doubt(way: Way, key: str, evidence: str, line: int | None, log: Log) -> None:
    """Warn that the offsets of the layout `key` may be meant in this other way."""
    taken = "exclusive at the end" if way.key.startswith("inclusive") else "characters"
    Question("the offsets", way.remedy(key), line, evidence=evidence).doubt(taken, way.words, log)


def _cuts_a_word(text: str, ends: Ends) -> bool:
    start, end = ends
    if end > len(text) or text[start:end] != text[start:end].strip():
        return True
    return any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in ends)


def check_word_edges(values: Array, texts: Sequence[str], layout: Layout, key: str, log: Log) -> None:
    """Doubt spans that cut words, if they would not when read in another way.

    A system may well cut words or take a space along, so for a run only bytes and UTF-16 are tried.
    """
    spans = [(text, span[:2]) for text, own in zip(texts, values, strict=True) for span in own]
    cutting = [(text, ends) for text, ends in spans if _cuts_a_word(text, ends)]
    other_units = [f"offsets={unit}" for unit in _WIDTHS]
    ways = [way for way in other_ways(layout) if key == "gold_layout" or way.key in other_units]
    few = len(cutting) // 10
    for way in ways if cutting else ():
        would_cut = (ends for text, ends in spans if _cuts_a_word(text, way.place(text, ends)))
        if len(list(islice(would_cut, few + 1))) <= few:
            text, (start, end) = cutting[0]
            doubt(way, key, f"Spans cut words, as {quoted(text[start:end])} does.", None, log)
            return


def _letters(text: str) -> str:
    """Return what a tokenizer leaves of a text, which may drop its case and its accents."""
    return loose("".join(character for character in normalize("NFKD", text) if character.isalnum()))


def bears_out(covered: str, said: str) -> bool:
    """Return whether what a span's offsets cover is the text that it says it has."""
    has_surplus_space = covered != covered.strip() and said == said.strip()
    is_unknown_to_the_model = "[UNK]" in said or "<unk>" in said
    return is_unknown_to_the_model or (_letters(covered) == _letters(said) and not has_surplus_space)


def check_quotes(
    rows: Sequence[list[Span]], texts: Sequence[str], lines: Ints, layout: Layout, key: str, log: Log
) -> None:
    """Doubt spans whose own text is not what their offsets cover."""
    counted = layout.offsets or "characters"
    quoting = [
        (row, in_characters(texts[row], span[:2], counted), span.text)
        for row, spans in enumerate(rows)
        for span in spans
        if span.text is not None
    ]
    wrong = [
        (row, ends, said) for row, ends, said in quoting if not bears_out(texts[row][slice(*ends)], said)
    ]
    if not wrong:
        return
    row, (start, end), said = wrong[0]
    evidence = f"A span says {quoted(said)}, and its offsets cover {quoted(texts[row][start:end])}."
    if all(bears_out(texts[at][slice(*ends)].strip(), text) for at, ends, text in wrong) and layout.offsets:
        return
    for way in other_ways(layout):
        if all(bears_out(texts[at][slice(*way.place(texts[at], ends))], text) for at, ends, text in quoting):
            doubt(way, key, evidence, int(lines[row]), log)
            return
    question = Question(
        "the offsets", "--set check_text=false takes them as they are.", int(lines[row]), evidence=evidence
    )
    question.doubt("right", "counted in another text", log)

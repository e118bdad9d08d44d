"""Whether the texts bear out what the offsets of spans were taken to count."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from scorer.align.offsets import Ends, bears_out, in_characters
from scorer.base.arrays import Ints
from scorer.base.problems import Log, Remedy, quoted
from scorer.fields.base import Spelling
from scorer.fields.spans import Span, is_bare_pair, parsed
from scorer.infer.doubts import doubt
from scorer.read.cells import Cells
from scorer.read.layout import Layout


class Way(NamedTuple):
    """Another way to read offsets."""

    words: str
    place: Callable[[str, Ends], Ends]
    setting: Remedy | None = None  # the key of a layout that says so, if there is one
    advice: str = "Count characters from 0, with an exclusive end."

    def remedies(self, layout: str) -> list[Remedy]:
        """Return the settings for this way, and then those that confirm the usual way."""
        usual = {"inclusive": False} if "inclusive" in (self.setting or ()) else {"offsets": "characters"}
        return [
            {f"{layout}.{key}": value for key, value in one.items()} for one in (self.setting, usual) if one
        ]


def _counted_in(unit: str) -> Callable[[str, Ends], Ends]:
    return lambda text, ends: in_characters(text, ends, unit)


def _trimmed(text: str, ends: Ends) -> Ends:
    covered = text[ends[0] : ends[1]]
    start = ends[1] - len(covered.lstrip())
    return (start, start + len(covered.strip())) if covered.strip() and ends[1] <= len(text) else ends


def other_ways(layout: Layout) -> Iterator[Way]:
    """Yield the plain other ways to read offsets that the layout leaves open."""
    if layout.offsets is None:
        yield Way("counted in UTF-16 code units", _counted_in("utf-16"), {"offsets": "utf-16"})
        yield Way("counted in bytes", _counted_in("bytes"), {"offsets": "bytes"})
        yield Way("counted in tokens", _counted_in("tokens"), {"offsets": "tokens"})
        yield Way("meant without the spaces around a word", _trimmed, advice="Trim the spans.")
        yield Way("counted from 1", lambda _, ends: (max(ends[0] - 1, 0), ends[1] - 1))
        yield Way("counted from 1 and inclusive", lambda _, ends: (max(ends[0] - 1, 0), ends[1]))
    if layout.inclusive is None:
        yield Way("inclusive at the end", lambda _, ends: (ends[0], ends[1] + 1), {"inclusive": True})


def review(
    cells: Cells, texts: Sequence[str] | None, lines: Ints, layout: Layout, key: str, log: Log
) -> None:
    """Doubt the spans in these cells, given each one's text. `key` is the layout's name in suite.toml."""
    rows = parsed(cells, lines, Spelling.of(layout), own_log := Log())
    if own_log.problems:
        return
    filled = [cell for cell, spans in zip(cells, rows, strict=True) if spans]
    if any(len(spans) == 2 for spans in rows) and all(map(is_bare_pair, filled)):
        message = (
            "Each pair of numbers was taken for the positions of two characters, "
            "but may be a start and an end."
        )
        doubt(log, f"{message} Write a span as a list in a list, such as [[4, 8]].")
    if texts is not None and _quotes_agree(rows, texts, lines, layout, key, log):
        _check_word_edges(rows, texts, layout, key, log)


def _doubt(evidence: str, way: Way, key: str, line: int | None, log: Log) -> None:
    doubt(log, f"{evidence} The offsets may be {way.words}. {way.advice}", way.remedies(key), line)


def _quotes_agree(
    rows: list[list[Span]], texts: Sequence[str], lines: Ints, layout: Layout, key: str, log: Log
) -> bool:
    """Return whether each span that has its own text covers that text, and doubt the offsets if not."""
    quotes = [
        (row, in_characters(texts[row], span[:2], layout.offsets or "characters"), span.text)
        for row, spans in enumerate(rows)
        for span in spans
        if span.text is not None
    ]
    wrong = [(row, ends, said) for row, ends, said in quotes if not bears_out(texts[row][slice(*ends)], said)]
    differ_in_spaces = all(bears_out(texts[row][slice(*ends)].strip(), said) for row, ends, said in wrong)
    if not wrong or (differ_in_spaces and layout.offsets):
        return True
    row, (start, end), said = wrong[0]
    evidence = f"A span says {quoted(said)}, and its offsets cover {quoted(texts[row][start:end])}."
    for way in other_ways(layout):
        if all(bears_out(texts[at][slice(*way.place(texts[at], ends))], text) for at, ends, text in quotes):
            _doubt(evidence, way, key, int(lines[row]), log)
            return False
    doubt(log, f"{evidence} The offsets may count in another text.", [{"check_text": False}], int(lines[row]))
    return False


def _cuts_a_word(text: str, ends: Ends) -> bool:
    start, end = ends
    if end > len(text) or text[start:end] != text[start:end].strip():
        return True
    return any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in ends)


def fit_words(rows: Iterable[Sequence[Span]], texts: Sequence[str]) -> bool:
    """Return whether no span starts or ends inside a word, which bears the offsets out."""
    return not any(
        _cuts_a_word(text, span[:2]) for spans, text in zip(rows, texts, strict=True) for span in spans
    )


def _check_word_edges(
    rows: list[list[Span]], texts: Sequence[str], layout: Layout, key: str, log: Log
) -> None:
    """Doubt spans that cut words, if they would not when read in another way.

    A system may well cut words or take a space along, so for a run only bytes and UTF-16 are tried.
    """
    unit = layout.offsets or "characters"
    spans = [
        (text, in_characters(text, span[:2], unit))
        for text, own in zip(texts, rows, strict=True)
        for span in own
    ]
    cutting = [(text, ends) for text, ends in spans if _cuts_a_word(text, ends)]
    few = len(cutting) // 10
    for way in other_ways(layout) if cutting else ():
        if key == "run_layout" and way.setting not in ({"offsets": "utf-16"}, {"offsets": "bytes"}):
            continue
        would_cut = (ends for text, ends in spans if _cuts_a_word(text, way.place(text, ends)))
        if len(list(islice(would_cut, few + 1))) <= few:
            text, (start, end) = cutting[0]
            _doubt(f"Spans cut words, as {quoted(text[start:end])} does.", way, key, None, log)
            return

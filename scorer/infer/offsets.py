"""Comparing spans with their texts, to detect offsets that count something other than what was assumed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from scorer.align.offsets import Ends, in_characters, matches_quote
from scorer.base.arrays import Ints
from scorer.base.problems import Log, Remedy, quoted
from scorer.fields.base import Spelling
from scorer.fields.spans import Span, is_bare_pair, parsed
from scorer.infer.doubts import doubt
from scorer.read.cells import Cells
from scorer.read.layout import Layout

_Quote = tuple[int, Ends, str]  # a span's row, its ends in characters, and the text that it claims to cover


class OffsetReading(NamedTuple):
    """Another way to read offsets."""

    description: str  # completes the sentence "The offsets may be"
    convert: Callable[[str, Ends], Ends]
    setting: Remedy  # the layout's key that selects this reading; empty if there is no such key
    advice: str = "Count characters from 0, with an exclusive end."

    def remedies(self, layout_key: str) -> list[Remedy]:
        return [{f"{layout_key}.{key}": value} for key, value in self.setting.items()]


def _counted_in(unit: str) -> Callable[[str, Ends], Ends]:
    return lambda text, ends: in_characters(text, ends, unit)


def _trimmed(text: str, ends: Ends) -> Ends:
    covered = text[ends[0] : ends[1]]
    if not covered.strip() or ends[1] > len(text):
        return ends
    start = ends[1] - len(covered.lstrip())
    return start, start + len(covered.strip())


def other_readings(layout: Layout) -> Iterator[OffsetReading]:
    """Yield the other common ways to read offsets, except those that the layout rules out."""
    if layout.offsets is None:
        yield OffsetReading("counted in UTF-16 code units", _counted_in("utf-16"), {"offsets": "utf-16"})
        yield OffsetReading("counted in bytes", _counted_in("bytes"), {"offsets": "bytes"})
        yield OffsetReading("counted in tokens", _counted_in("tokens"), {"offsets": "tokens"})
        yield OffsetReading("too wide, including the spaces around a word", _trimmed, {}, "Trim the spans.")
        yield OffsetReading("counted from 1", lambda _, ends: (max(ends[0] - 1, 0), ends[1] - 1), {})
        yield OffsetReading(
            "counted from 1 and inclusive", lambda _, ends: (max(ends[0] - 1, 0), ends[1]), {}
        )
    if layout.inclusive is None:
        yield OffsetReading(
            "inclusive at the end", lambda _, ends: (ends[0], ends[1] + 1), {"inclusive": True}
        )


def review(
    cells: Cells, texts: Sequence[str] | None, lines: Ints, layout: Layout, key: str, log: Log
) -> None:
    """Warn if the spans in these cells may have been misread.

    `texts` has the text of each cell's item, and `key` is "gold_layout" or "run_layout".
    """
    parse_log = Log()
    rows = parsed(cells, lines, Spelling.of(layout), parse_log)
    if parse_log.problems:
        return
    filled = [cell for cell, spans in zip(cells, rows, strict=True) if spans]
    if any(len(spans) == 2 for spans in rows) and all(map(is_bare_pair, filled)):
        message = (
            "Each pair of numbers was read as the positions of two characters, "
            "but may be the start and the end of a span."
        )
        doubt(log, f"{message} Write a span as a list in a list, such as [[4, 8]].")
    if texts is not None and _check_quotes(rows, texts, lines, layout, key, log):
        _check_word_edges(rows, texts, layout, key, log)


def _doubt_offsets(evidence: str, reading: OffsetReading, key: str, line: int | None, log: Log) -> None:
    """Warn, and offer the setting for the other reading and then the one that confirms the default."""
    default: Remedy = {f"{key}.offsets": "characters"}
    if "inclusive" in reading.setting:
        default = {f"{key}.inclusive": False}
    message = f"{evidence} The offsets may be {reading.description}. {reading.advice}"
    doubt(log, message, [*reading.remedies(key), default], line)


def _first_mismatch(quotes: list[_Quote], texts: Sequence[str], layout: Layout) -> _Quote | None:
    """Return the first span whose offsets do not cover the text that it quotes.

    Differences only in surrounding spaces are accepted if the layout says what the offsets count.
    """
    wrong = [
        (row, ends, quote)
        for row, ends, quote in quotes
        if not matches_quote(texts[row][slice(*ends)], quote)
    ]
    only_spaces_differ = all(
        matches_quote(texts[row][slice(*ends)].strip(), quote) for row, ends, quote in wrong
    )
    if not wrong or (only_spaces_differ and layout.offsets):
        return None
    return wrong[0]


def _reading_that_fits(quotes: list[_Quote], texts: Sequence[str], layout: Layout) -> OffsetReading | None:
    """Return another reading of the offsets under which every span covers the text that it quotes."""
    for reading in other_readings(layout):
        if all(
            matches_quote(texts[row][slice(*reading.convert(texts[row], ends))], quote)
            for row, ends, quote in quotes
        ):
            return reading
    return None


def _check_quotes(
    rows: list[list[Span]], texts: Sequence[str], lines: Ints, layout: Layout, key: str, log: Log
) -> bool:
    """Return whether the spans that quote their text really cover it, and warn if they do not."""
    quotes = [
        (row, in_characters(texts[row], span[:2], layout.offsets or "characters"), span.text)
        for row, spans in enumerate(rows)
        for span in spans
        if span.text is not None
    ]
    mismatch = _first_mismatch(quotes, texts, layout)
    if mismatch is None:
        return True
    row, (start, end), quote = mismatch
    line = int(lines[row])
    evidence = f"A span's text is {quoted(quote)}, but its offsets cover {quoted(texts[row][start:end])}."
    if reading := _reading_that_fits(quotes, texts, layout):
        _doubt_offsets(evidence, reading, key, line, log)
    else:
        doubt(log, f"{evidence} The offsets may refer to another text.", [{"check_text": False}], line)
    return False


def _cuts_a_word(text: str, ends: Ends) -> bool:
    """Return whether a span starts or ends inside a word or with a space, or ends beyond the text."""
    start, end = ends
    if end > len(text) or text[start:end] != text[start:end].strip():
        return True
    return any(0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in ends)


def cover_whole_words(rows: Iterable[Sequence[Span]], texts: Sequence[str]) -> bool:
    """Return whether no span cuts a word, which is evidence that the offsets were read correctly."""
    return not any(
        _cuts_a_word(text, span[:2]) for spans, text in zip(rows, texts, strict=True) for span in spans
    )


def _cuts_at_most(most: int, spans: list[tuple[str, Ends]], reading: OffsetReading) -> bool:
    """Return whether at most `most` spans cut a word under this reading, without testing more than needed."""
    cutting = (ends for text, ends in spans if _cuts_a_word(text, reading.convert(text, ends)))
    return len(list(islice(cutting, most + 1))) <= most


def _check_word_edges(
    rows: list[list[Span]], texts: Sequence[str], layout: Layout, key: str, log: Log
) -> None:
    """Warn of spans that cut words, if at most a tenth as many would under another reading.

    A system may well cut words or include a space, so for a run only bytes and UTF-16 are tried.
    """
    unit = layout.offsets or "characters"
    spans = [
        (text, in_characters(text, span[:2], unit))
        for text, row in zip(texts, rows, strict=True)
        for span in row
    ]
    cutting = [(text, ends) for text, ends in spans if _cuts_a_word(text, ends)]
    if not cutting:
        return
    for reading in other_readings(layout):
        if key == "run_layout" and reading.setting.get("offsets") not in ("utf-16", "bytes"):
            continue
        if _cuts_at_most(len(cutting) // 10, spans, reading):
            text, (start, end) = cutting[0]
            evidence = (
                f"Some spans do not start and end at word boundaries, such as {quoted(text[start:end])}."
            )
            _doubt_offsets(evidence, reading, key, None, log)
            return

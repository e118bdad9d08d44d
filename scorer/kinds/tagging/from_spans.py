"""A tagging run that is handed in as character spans, as spaCy and the transformers pipeline write them."""

from __future__ import annotations

import re
from typing import Any

from scorer.align import offsets
from scorer.align.expected import Expected
from scorer.align.offsets import NoSpans, Span
from scorer.columns.document import Document
from scorer.columns.layout import Layout
from scorer.columns.records import Tree
from scorer.problems import Log, Refusal, counted, quoted

_PREFIXED = re.compile("[BI]-.+")
_FIRST_SEEN = 1000  # sentences, among which one has a span


def _spans_of(record: Any, told: Layout) -> Any:
    if not isinstance(record, dict):
        return record
    names = (told.label,) if isinstance(told.label, str) else offsets.LISTS
    found = [record[name] for name in names if isinstance(record.get(name), list)]
    return next((spans for spans in found if not spans or offsets.is_span(spans[0])), None)


def _holds_spans(records: Any, told: Layout) -> bool:
    if not isinstance(records, list) or not records or not isinstance(_spans_of(records[0], told), list):
        return False
    first = next(filter(None, (_spans_of(record, told) for record in records[:_FIRST_SEEN])), None)
    return first is None or (isinstance(first, list) and offsets.is_span(first[0]))


def as_tags(document: Document, told: Layout, expected: Expected, log: Log) -> Document:
    """The document itself, unless it has a list of spans for each sentence."""
    tree, gold = document.tree, expected.items
    if tree is None or not _holds_spans(tree.value, told):
        return document
    lines = tree.item_lines(tree.value)
    if not gold.has_keys:
        raise Refusal(
            "invalid-span", "Found character spans, but the gold has no tokens to place them on. Write tags."
        )
    if len(tree.value) != gold.units:
        message = (
            f"Found spans for {counted(len(tree.value), 'text')}, "
            f"expected {gold.units:,}: one for each sentence."
        )
        raise Refusal("token-count", message, int(lines[-1]))
    sentences, start = [], 0
    for number, (record, length) in enumerate(zip(tree.value, gold.lengths.tolist(), strict=True)):
        text = record.get("text") if isinstance(record, dict) else None
        try:
            spans = offsets.spans_in(_spans_of(record, told))
            sentences.append(
                _tags(gold.keys[start : start + length], text if isinstance(text, str) else None, spans)
            )
        except NoSpans as fault:
            raise Refusal("invalid-span", f"Sentence {number + 1:,}: {fault}", int(lines[number])) from None
        start += length
    log.add("adapted", "Placed the character spans on the test set's tokens.")
    return Document("", "records", Tree([{"prediction": tags} for tags in sentences], lambda _: lines))


def _places(tokens: list[str], text: str) -> list[tuple[int, int]]:
    places, end = [], 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            raise NoSpans(
                f"Its text has {quoted(text[end:].strip(), 20)} where the token {quoted(token)} belongs."
            )
        places.append((start, end := start + len(token)))
    return places


def _tags(tokens: list[str], given: str | None, spans: list[Span]) -> list[str]:
    """In BIOES. Without a text, offsets count in the tokens with one space between them."""
    text = " ".join(tokens) if given is None else given
    places, tags = _places(tokens, text), ["O"] * len(tokens)
    starts, ends = ({place[side]: at for at, place in enumerate(places)} for side in (0, 1))
    for span in spans:
        covered = text[span.start : span.end]
        first, last = (
            starts.get(span.end - len(covered.lstrip())),
            ends.get(span.start + len(covered.rstrip())),
        )
        if (
            first is None
            or last is None
            or span.end > len(text)
            or (span.text or covered).split() != covered.split()
        ):
            counts = (
                "" if given else " Without a 'text', offsets count in the tokens with a space between them."
            )
            raise NoSpans(
                f"The span {span.start}–{span.end}, {quoted(covered)}, cuts a token. "
                f"Give whole words, as aggregation_strategy='first' does.{counts}"
            )
        if set(tags[first : last + 1]) != {"O"}:
            raise NoSpans(f"The span {span.start}–{span.end} overlaps another, which tags cannot say.")
        if _PREFIXED.fullmatch(span.type or "") and first == last:  # the pipeline without aggregation
            tags[first] = str(span.type)
            continue
        prefixes = ["S"] if first == last else ["B", *["I"] * (last - first - 1), "E"]
        tags[first : last + 1] = [f"{prefix}-{span.type}" if span.type else prefix for prefix in prefixes]
    return tags

"""A tagging run that is handed in as character spans, as spaCy and the transformers pipeline write them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from scorer.align import offsets
from scorer.align.items import Items
from scorer.base.problems import Log, Refusal, counted, quoted
from scorer.fields.spans import NoSpans, Span, is_span, spans_in
from scorer.read.cells import cell_of, text_of
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.records import Tree
from scorer.read.table import Table

_PREFIXED = re.compile("[BI]-.+")
_FIRST_SEEN = 1000  # sentences, among which one has a span


def spans_of(record: Any, field: str | None) -> Any:
    return record.get(field) if isinstance(record, dict) else record


def holds_spans(records: list[Any], field: str | None) -> bool:
    first = next(filter(None, (spans_of(record, field) for record in records[:_FIRST_SEEN])), None)
    is_list = isinstance(spans_of(records[0], field), list)
    return is_list and (first is None or (isinstance(first, list) and is_span(cell_of(first[0]))))


def as_tags(document: Document, layout: Layout, gold: Items, log: Log) -> Table:
    """Return the tags of a document that has a list of spans for each sentence, as a table of one column."""
    tree = document.tree or Tree([])
    field = layout.label if isinstance(layout.label, str) else None
    lines = tree.lines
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
    sentences = []
    start = 0
    for number, (record, length) in enumerate(zip(tree.value, gold.lengths.tolist(), strict=True)):
        text = record.get("text") if isinstance(record, dict) else None
        try:
            spans = spans_in(cell_of(spans_of(record, field)), bool(layout.inclusive))
            tokens = gold.keys[start : start + length]
            sentences.append(_tags(tokens, text if isinstance(text, str) else None, spans, layout.offsets))
        except NoSpans as fault:
            raise Refusal("invalid-span", f"Sentence {number + 1:,}: {fault}", int(lines[number])) from None
        start += length
    log.add("adapted", "Placed the character spans on the test set's tokens.")
    tags = [tag for sentence in sentences for tag in sentence]
    return Table([tags], np.repeat(lines, gold.lengths), starts=gold.unit_starts, is_text=True)


def _places(tokens: Sequence[str], text: str) -> list[tuple[int, int]]:
    places = []
    end = 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            raise NoSpans(
                f"Its text has {quoted(text[end:].strip(), 20)} where the token {quoted(token)} belongs."
            )
        places.append((start, end := start + len(token)))
    return places


def _tags(tokens: Sequence[str], given: str | None, spans: list[Span], counted_in: str | None) -> list[str]:
    """Return the tags in BIOES. Without a text, offsets count in the tokens with one space between them."""
    text = " ".join(tokens) if given is None else given
    places = _places(tokens, text)
    tags = ["O"] * len(tokens)
    starts, ends = ({place[side]: at for at, place in enumerate(places)} for side in (0, 1))
    for written in spans:
        span = Span(*offsets.in_characters(text, written[:2], counted_in or "characters"), *written[2:])
        covered = text[span.start : span.end]
        first = starts.get(span.end - len(covered.lstrip()))
        last = ends.get(span.start + len(covered.rstrip()))
        if (
            first is None
            or last is None
            or span.end > len(text)
            or not offsets.bears_out(covered.strip(), span.text or covered)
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
        name = text_of(span.type)
        if _PREFIXED.fullmatch(name) and first == last:  # the pipeline without aggregation
            tags[first] = name
            continue
        prefixes = ["S"] if first == last else ["B", *["I"] * (last - first - 1), "E"]
        tags[first : last + 1] = [f"{prefix}-{name}" if name else prefix for prefix in prefixes]
    return tags

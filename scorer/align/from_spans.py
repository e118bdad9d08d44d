"""A tagging run that is handed in as character spans, as spaCy and the transformers pipeline write them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import numpy as np

from scorer.align import offsets
from scorer.align.items import Items
from scorer.base.arrays import Ints
from scorer.base.problems import Log, Refusal, counted, quoted
from scorer.fields.spans import NoSpans, Span, is_span, spans_in
from scorer.read.cells import cell_of, text_of
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.records import Tree
from scorer.read.table import Table

_PREFIXED = re.compile("[BI]-.+")
MISFITS = "misfits"  # a run's field: the spans in each token that are wrong, since they fit no tokens
_FIRST_SEEN = 1000  # sentences, among which one has a span


def spans_of(record: Any, field: str | None) -> Any:
    return record.get(field) if isinstance(record, dict) else record


def holds_spans(records: list[Any], field: str | None) -> bool:
    first = next(filter(None, (spans_of(record, field) for record in records[:_FIRST_SEEN])), None)
    is_list = isinstance(spans_of(records[0], field), list)
    return is_list and (first is None or (isinstance(first, list) and is_span(cell_of(first[0]))))


def as_tags(document: Document, layout: Layout, gold: Items, lenient: bool, log: Log) -> tuple[Table, Ints]:
    """Return the tags of a document that has a list of spans for each sentence, as a table of one column.

    With them comes how many spans start in each token that fit no tokens, which only `lenient` allows.
    """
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
    tags: list[str] = []
    misfits = np.zeros(len(gold), np.intp)
    faults = []
    for number, (record, tokens) in enumerate(zip(tree.value, gold.by_unit(gold.keys), strict=True)):
        text = record.get("text") if isinstance(record, dict) else None
        try:
            spans = spans_in(cell_of(spans_of(record, field)), bool(layout.inclusive))
            own_tags, own_faults = _tags(
                tokens, text if isinstance(text, str) else None, spans, layout.offsets
            )
        except NoSpans as fault:
            raise Refusal("invalid-span", f"Sentence {number + 1:,}: {fault}", int(lines[number])) from None
        for token, cause in own_faults:
            misfits[len(tags) + token] += 1
            faults.append((f"Sentence {number + 1:,}: {cause}", int(lines[number])))
        tags += own_tags
    for message, line in faults[:1]:
        if not lenient:
            raise Refusal("invalid-span", message, line, [{"lenient": True}])
        log.forgive("invalid-span", f"{message} It counts as a wrong entity.", line, len(faults))
    log.add("adapted", "Placed the character spans on the test set's tokens.")
    return Table([tags], np.repeat(lines, gold.lengths), starts=gold.unit_starts, is_text=True), misfits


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


def _tags(
    tokens: Sequence[str], given: str | None, spans: list[Span], counted_in: str | None
) -> tuple[list[str], list[tuple[int, str]]]:
    """Return the tags in BIOES, and for each span that tags cannot express, its first token and the cause.

    Without a text, offsets count in the tokens with one space between them.
    """
    text = " ".join(tokens) if given is None else given
    places = _places(tokens, text)
    tags = ["O"] * len(tokens)
    faults = []
    starts, ends = ({place[side]: at for at, place in enumerate(places)} for side in (0, 1))
    counts = "" if given else " Without a 'text', offsets count in the tokens with a space between them."
    for written in spans:
        span = Span(
            *offsets.in_characters(text, written[:2], counted_in or "characters"), written.type, written.text
        )
        covered = text[span.start : span.end]
        name_of_span = f"The span {span.start}–{span.end}, {quoted(covered)},"
        first = starts.get(span.end - len(covered.lstrip()))
        last = ends.get(span.start + len(covered.rstrip()))
        if span.end > len(text) or not offsets.bears_out(covered.strip(), span.text or covered):
            raise NoSpans(f"{name_of_span} is not where its own word is in the text.{counts}")
        if first is None or last is None:
            token = max(bisect_right(places, (span.start, len(text))) - 1, 0)
            remedy = "Give whole words, as aggregation_strategy='first' does."
            faults.append((token, f"{name_of_span} cuts a token. {remedy}{counts}"))
            continue
        if set(tags[first : last + 1]) != {"O"}:
            faults.append((first, f"{name_of_span} overlaps another, which tags cannot say."))
            continue
        name = text_of(span.type)
        if _PREFIXED.fullmatch(name) and first == last:  # the pipeline without aggregation
            tags[first] = name
            continue
        prefixes = ["S"] if first == last else ["B", *["I"] * (last - first - 1), "E"]
        tags[first : last + 1] = [f"{prefix}-{name}" if name else prefix for prefix in prefixes]
    return tags, faults

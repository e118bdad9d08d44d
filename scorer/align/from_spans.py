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
MISFITS = "misfits"  # a run's field: for each token, how many spans start there that tags cannot express
_SENTENCES_SEARCHED = 1000  # how many sentences are searched for a first span


def spans_of(record: Any, field: str | None) -> Any:
    return record.get(field) if isinstance(record, dict) else record


def holds_spans(records: list[Any], field: str | None) -> bool:
    first = next(filter(None, (spans_of(record, field) for record in records[:_SENTENCES_SEARCHED])), None)
    is_list = isinstance(spans_of(records[0], field), list)
    return is_list and (first is None or (isinstance(first, list) and is_span(cell_of(first[0]))))


def as_tags(document: Document, layout: Layout, gold: Items, lenient: bool, log: Log) -> tuple[Table, Ints]:
    """Convert a document that has a list of spans for each sentence to a table with one column of tags.

    Also return, for each token, how many spans start there that tags cannot express, because they cut a token
    or overlap. Such spans are an error unless `lenient` is set.
    """
    tree = document.tree or Tree([])
    lines = tree.lines
    _check_sentences(tree, gold)
    field = layout.label if isinstance(layout.label, str) else None
    tags: list[str] = []
    misfits = np.zeros(len(gold), np.intp)
    faults = []
    for number, (record, tokens) in enumerate(zip(tree.value, gold.by_unit(gold.keys), strict=True)):
        try:
            spans = spans_in(cell_of(spans_of(record, field)), bool(layout.inclusive))
            sentence_tags, sentence_faults = _tags(tokens, _text_in(record), spans, layout.offsets)
        except NoSpans as fault:
            raise Refusal("invalid-span", f"Sentence {number + 1:,}: {fault}", int(lines[number])) from None
        for token, cause in sentence_faults:
            misfits[len(tags) + token] += 1
            faults.append((f"Sentence {number + 1:,}: {cause}", int(lines[number])))
        tags += sentence_tags
    if faults:
        message, line = faults[0]
        if not lenient:
            raise Refusal("invalid-span", message, line, [{"lenient": True}])
        log.forgive("invalid-span", f"{message} It counts as a wrong entity.", line, len(faults))
    log.add("adapted", "Placed the character spans on the test set's tokens.")
    return Table([tags], np.repeat(lines, gold.lengths), starts=gold.unit_starts, is_text=True), misfits


def _check_sentences(tree: Tree, gold: Items) -> None:
    """Refuse the run unless the gold has tokens, and the run has one record for each sentence."""
    if not gold.has_keys:
        message = "Found character spans, but the gold has no tokens to place them on. Write tags."
        raise Refusal("invalid-span", message)
    if len(tree.value) != gold.units:
        found = counted(len(tree.value), "text")
        message = f"Found spans for {found}, expected {gold.units:,}: one for each sentence."
        raise Refusal("token-count", message, int(tree.lines[-1]))


def _text_in(record: Any) -> str | None:
    text = record.get("text") if isinstance(record, dict) else None
    return text if isinstance(text, str) else None


def _places(tokens: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Return the start and the end of each token in the text."""
    places = []
    end = 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            raise NoSpans(
                f"The text has {quoted(text[end:].strip(), 20)} where the token {quoted(token)} belongs."
            )
        end = start + len(token)
        places.append((start, end))
    return places


def _tags(
    tokens: Sequence[str], given: str | None, spans: list[Span], counted_in: str | None
) -> tuple[list[str], list[tuple[int, str]]]:
    """Return the tags in BIOES, and for each span that tags cannot express, its first token and the cause.

    If no text is given, offsets refer to the tokens joined by single spaces.
    """
    text = " ".join(tokens) if given is None else given
    places = _places(tokens, text)
    tags = ["O"] * len(tokens)
    faults = []
    token_starting_at = {start: token for token, (start, _) in enumerate(places)}
    token_ending_at = {end: token for token, (_, end) in enumerate(places)}
    hint = "" if given else " Without a 'text', offsets refer to the tokens joined by single spaces."
    for span in spans:
        start, end = offsets.in_characters(text, span[:2], counted_in or "characters")
        covered = text[start:end]
        name_of_span = f"The span {start}–{end}, {quoted(covered)},"
        if end > len(text) or not offsets.matches_quote(covered.strip(), span.text or covered):
            raise NoSpans(f"{name_of_span} is outside the text or differs from the word given for it.{hint}")
        first = token_starting_at.get(end - len(covered.lstrip()))
        last = token_ending_at.get(start + len(covered.rstrip()))
        if first is None or last is None:
            token = max(bisect_right(places, (start, len(text))) - 1, 0)
            remedy = "Give whole words, as aggregation_strategy='first' does."
            faults.append((token, f"{name_of_span} cuts a token. {remedy}{hint}"))
        elif set(tags[first : last + 1]) != {"O"}:
            faults.append((first, f"{name_of_span} overlaps another span, which tags cannot express."))
        else:
            tags[first : last + 1] = _entity_tags(text_of(span.type), last - first + 1)
    return tags, faults


def _entity_tags(name: str, length: int) -> list[str]:
    """Return the BIOES tags of an entity of this type and this number of tokens."""
    if length == 1 and _PREFIXED.fullmatch(name):  # a pipeline without aggregation gives tags as types
        return [name]
    prefixes = ["S"] if length == 1 else ["B", *["I"] * (length - 2), "E"]
    return [f"{prefix}-{name}" if name else prefix for prefix in prefixes]

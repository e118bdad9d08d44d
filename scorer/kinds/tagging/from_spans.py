"""A tagging run that is handed in as character spans, as spaCy and the transformers pipeline write them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from scorer.align import offsets
from scorer.align.expected import Expected
from scorer.base.choosing import Question, Reading, setting
from scorer.base.problems import Log, Refusal, counted, quoted
from scorer.fields.spans import NoSpans, Span, is_span, spans_in
from scorer.guess import names
from scorer.guess.answers import REMEDY
from scorer.guess.names import Rank
from scorer.read.cells import cell_of, text_of
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.names import role
from scorer.read.records import Tree

_PREFIXED = re.compile("[BI]-.+")
_DIGITS = re.compile("[0-9]{1,18}")
_FIRST_SEEN = 1000  # sentences, among which one has a span


def _spans_of(record: Any, field: str | None) -> Any:
    return record.get(field) if isinstance(record, dict) else record


def _holds_spans(records: list[Any], field: str | None) -> bool:
    first = next(filter(None, (_spans_of(record, field) for record in records[:_FIRST_SEEN])), None)
    is_list = isinstance(_spans_of(records[0], field), list)
    return is_list and (first is None or (isinstance(first, list) and is_span(cell_of(first[0]))))


def _field(records: list[Any], told: Layout, expected: Expected, log: Log) -> str | None:
    """Return the key of the predicted spans, or None where the predictions are not spans."""
    if isinstance(told.label, str):
        return told.label
    first: dict[str, Any] = records[0]
    ranks = {name: names.rank(name, expected) for name, value in first.items() if type(value) is list}
    named = [name for name in ranks if ranks[name] >= Rank.QUALIFIED]
    named = named or [name for name in ranks if ranks[name] >= Rank.NAMED]
    if not any(_holds_spans(records, name) for name in named):
        return None
    filled = [name for name in named if any(_spans_of(record, name) for record in records)] or named[:1]
    distinct = {repr([_spans_of(record, name) for record in records]): name for name in filled}
    readings = [Reading(name, f"the field {quoted(name)}", ranks[name]) for name in distinct.values()]
    return Question("the predictions", REMEDY).settle(readings, log)


def _doubt_the_order(records: list[Any], told: Layout, log: Log) -> None:
    """Warn of records whose ids are out of order, since sentences are matched by position."""
    if told.id is False or not all(isinstance(record, dict) and "text" not in record for record in records):
        return
    for name in [name for name in records[0] if name == told.id or role(name) in ("id", "index")]:
        numbers = [[int(n) for n in _DIGITS.findall(str(record.get(name)))] for record in records]
        if numbers != sorted(numbers):
            remedy = f"Give each record its 'text'. {setting('run_layout.id=false')}"
            Question("the records", remedy).doubt("in the test set's order", f"that of {quoted(name)}", log)
            return


def as_tags(document: Document, told: Layout, expected: Expected, log: Log) -> Document:
    """Return a list of spans for each sentence as tags. Any other document stays as it is."""
    tree = document.tree
    gold = expected.items
    if tree is None or not isinstance(tree.value, list) or not tree.value:
        return document
    field = _field(tree.value, told, expected, log) if isinstance(tree.value[0], dict) else None
    if not _holds_spans(tree.value, field):
        return document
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
            spans = spans_in(cell_of(_spans_of(record, field)), bool(told.inclusive))
            tokens = gold.keys[start : start + length]
            sentences.append(_tags(tokens, text if isinstance(text, str) else None, spans, told.offsets))
        except NoSpans as fault:
            raise Refusal("invalid-span", f"Sentence {number + 1:,}: {fault}", int(lines[number])) from None
        start += length
    _doubt_the_order(tree.value, told, log)
    log.add("adapted", "Placed the character spans on the test set's tokens.")
    return Document("records", tree=Tree([{"prediction": tags} for tags in sentences], lines))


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

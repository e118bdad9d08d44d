"""Reading character spans. Offsets count code points, and an end is exclusive."""

from __future__ import annotations

from typing import Any, NamedTuple

from scorer import limits

_STARTS, _ENDS = ("start_char", "start", "start_offset", "begin"), ("end_char", "end", "end_offset")
_TYPES = ("entity_group", "label_", "label", "entity", "type", "labels")


class Span(NamedTuple):
    start: int
    end: int
    type: str | None = None
    text: str | None = None  # as the record has it


class NoSpans(ValueError):
    """Why a value is no list of spans."""


def _offset(value: Any) -> int:
    if type(value) is int and 0 <= value <= limits.OFFSET:
        return value
    text = str(value).removesuffix(".0")
    if not text.isdecimal() or len(text) > 10 or int(text) > limits.OFFSET:
        raise NoSpans(f"An offset is a whole number from 0 to {limits.OFFSET:,}.")
    return int(text)


def _field(record: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((record[name] for name in names if record.get(name) is not None), None)


def is_span(value: Any) -> bool:
    """A record, or a list of two offsets and a type."""
    if isinstance(value, dict):
        return _field(value, _STARTS) is not None and _field(value, _ENDS) is not None
    return (
        isinstance(value, list | tuple)
        and len(value) == 3
        and all(str(part).isdecimal() for part in value[:2])
    )


def _span(value: Any) -> Span:
    if isinstance(value, dict):
        if not is_span(value):
            raise NoSpans("A record needs a 'start' and an 'end', which a slow tokenizer leaves empty.")
        name, text = _field(value, _TYPES), value.get("text")
        name = name[0] if isinstance(name, list) and len(name) == 1 else name
        value = _field(value, _STARTS), _field(value, _ENDS), name, text if isinstance(text, str) else None
    elif not isinstance(value, list | tuple) or len(value) not in (2, 3):
        raise NoSpans("A span is [start, end], [start, end, type] or a record of those.")
    start, end = _offset(value[0]), _offset(value[1])
    if start >= end:
        raise NoSpans("A span must end after it starts, and its end is exclusive.")
    return Span(start, end, None if len(value) < 3 or value[2] is None else str(value[2]), *value[3:])


def spans_in(value: Any) -> list[Span]:
    """A flat list has the positions of characters, and each stretch of them is a span."""
    if not isinstance(value, list | tuple):
        raise NoSpans("Write a list, and [] for none.")
    if any(isinstance(part, list | tuple | dict) for part in value):
        return list(map(_span, value))
    spans: list[Span] = []
    for place in sorted(set(map(_offset, value))):
        if spans and spans[-1].end == place:
            spans[-1] = Span(spans[-1].start, place + 1)
        else:
            spans.append(Span(place, place + 1))
    return spans

"""Parsing JSON and JSON Lines, and finding the line of each item. Numbers stay the text that was written."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer import limits
from scorer.arrays import Ints
from scorer.problems import Refusal, quoted

_STRING = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?')
_SPACE = re.compile(r"[ \t\n]*+")


@dataclass(frozen=True, eq=False)
class Parsed:
    """`value` is the one value in the file, or the list of them for JSON Lines."""

    value: Any
    lines: Ints  # of each top-level value
    marks: NDArray[np.uint8]  # the text's brackets, commas and newlines, with a quote for each string
    depths: NDArray[np.int32]  # after each mark

    def item_lines(self, container: list[Any] | dict[str, Any]) -> Ints:
        """The line on which each item of a list or object in `value` starts."""
        several = len(self.lines) > 1
        if several and container is self.value:
            return self.lines
        newlines = self.marks == ord("\n")
        if not newlines[self.depths > 0].any() and not several:
            return np.full(len(container), self.lines[0])
        number = next(n for n, found in enumerate(_containers(self.value)) if found is container) - several
        start = np.flatnonzero((self.marks == ord("[")) | (self.marks == ord("{")))[number]
        commas = np.flatnonzero((self.marks == ord(",")) & (self.depths == self.depths[start]))
        before = np.concatenate([[start], commas[commas > start]])[: len(container)]
        solid = np.flatnonzero(~newlines)
        lines: Ints = np.cumsum(newlines)[solid[np.searchsorted(solid, before) + 1]] + 1
        return lines


def _containers(value: Any) -> Iterator[Any]:
    """In the order in which their brackets open."""
    yield value
    for item in value.values() if isinstance(value, dict) else value:
        if isinstance(item, list | dict):
            yield from _containers(item)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise Refusal("duplicate-id", f"An object has the key {quoted(key)} twice. Keep one.")
    return found


def _outline(text: str) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    limits.enforce(text.count(",") + text.count('"') // 2, limits.FIELDS, "fields in a file")
    limits.enforce(text.count("\n"), limits.LINES, "lines in a file")
    limits.enforce(text.count("[") + text.count("{"), limits.LINES, "lists and objects in a file")
    digits_as_strings = bytes.maketrans(b"0123456789ntfNI", b'"' * 15)
    others = bytes(set(range(256)) - set(b'[]{},\n"0123456789ntfNI'))
    marks = np.frombuffer(_STRING.sub('"', text).encode().translate(digits_as_strings, others), np.uint8)
    marks = marks[(marks != ord('"')) | (np.roll(marks, 1) != ord('"'))]
    steps = np.zeros(256, np.int8)
    steps[list(b"[{")], steps[list(b"]}")] = 1, -1
    depths = np.cumsum(steps[marks], dtype=np.int32)
    limits.enforce(int(depths.max(initial=0)), limits.NESTING, "levels of nesting")
    return marks, depths


def parse(text: str) -> Parsed:
    marks, depths = _outline(text)
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_float=str, parse_int=str, parse_constant=str)
    values, lines = list[Any](), []
    line, counted_to, end = 1, 0, 0
    while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", counted_to, start)
        counted_to = start
        try:
            if values and "\n" not in text[end:start]:
                raise json.JSONDecodeError("More text after a whole value", text, start)
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = (
                "The file may be cut off." if not text[error.pos :].strip() else "Write it with json.dump."
            )
            message = (
                f"This is not valid JSON: {error.msg.removesuffix(' at')} (column {error.colno}). {cause}"
            )
            raise Refusal("unreadable", message, error.lineno) from None
        except Refusal as refusal:
            raise Refusal(refusal.code, refusal.message, line) from None
        values.append(value)
        lines.append(line)
    return Parsed(values[0] if len(values) == 1 else values, np.array(lines), marks, depths)

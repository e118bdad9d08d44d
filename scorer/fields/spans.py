"""Reading character spans. Offsets count code points, and an end is exclusive."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scorer.base import limits
from scorer.base.arrays import Array, Floats, Ints, tuples
from scorer.base.problems import Log, quoted
from scorer.fields.base import Field, Spelling, found_at
from scorer.fields.labels import LabelField
from scorer.read import lists
from scorer.read.cells import Cell, Cells, Record, is_blank, is_number, unquoted, whole_number
from scorer.read.layout import Column
from scorer.read.names import name_words
from scorer.read.standoff import GAPS

OFFSETS = "Offsets count code points from 0, and an end is exclusive."
_STARTS = ("start_char", "start", "start_offset", "begin")
_ENDS = ("end_char", "end", "end_offset")
_TYPES = ("entity_group", "label_", "label", "entity", "type", "labels", "entity_type", "category", "tag")
_NON_TYPE_KEYS = {"text", "word", "value", "mention", "id", "source", *_STARTS, *_ENDS}


class Span(NamedTuple):
    start: int
    end: int
    type: Cell = None
    text: str | None = None  # the span's text, if its record gives it
    gaps: tuple[int, ...] = ()  # the start and the end of each gap in a discontinuous span


class NoSpans(ValueError):
    """Raised when a cell is not a valid list of spans. Its message says why."""


def _offset(cell: Cell) -> int:
    offset = whole_number(cell)
    if offset is None or not 0 <= offset <= limits.OFFSET:
        raise NoSpans(f"An offset is a whole number from 0 to {limits.OFFSET:,}.")
    return offset


def _first_of(record: Record, names: tuple[str, ...]) -> Cell:
    for name in names:
        if (cell := record.get(name)) is not None:
            return cell
    return None


def is_span(cell: Cell) -> bool:
    """Return whether the cell is a record with offsets, or a list of two offsets and a type."""
    if isinstance(cell, Record):
        return _first_of(cell, _STARTS) is not None and _first_of(cell, _ENDS) is not None
    return isinstance(cell, tuple) and len(cell) == 3 and None not in map(whole_number, cell[:2])


def _span_of_record(record: Record) -> Span:
    start = _first_of(record, _STARTS)
    end = _first_of(record, _ENDS)
    if start is None or end is None:
        cause = ", which a slow tokenizer leaves empty" if "start" in record else ""
        raise NoSpans(f"A record needs a 'start' and an 'end'{cause}.")
    name = _first_of(record, _TYPES)
    if name is None:
        _refuse_a_type_under_another_key(record)
    elif isinstance(name, tuple) and len(name) == 1:
        name = name[0]
    text = _first_of(record, ("text", "word"))
    gaps = record.get(GAPS)
    edges = tuple(map(_offset, gaps)) if isinstance(gaps, tuple) else ()
    return Span(_offset(start), _offset(end), name, text if isinstance(text, str) else None, edges)


def _refuse_a_type_under_another_key(record: Record) -> None:
    for key, value in record.items():
        if isinstance(value, str) and not is_number(value) and _NON_TYPE_KEYS.isdisjoint(name_words(key)):
            raise NoSpans(
                f"The span's key {quoted(key)} may hold its type. If so, set the layout's `type` to that key."
            )


def _with_usual_keys(cell: Cell, keys: Sequence[Column | None]) -> Cell:
    """Return a span as a record with the usual keys, if the layout says where its start, end or type is."""
    if not any(keys) or not isinstance(cell, Record | tuple):
        return cell
    by_place = dict(enumerate(cell.values() if isinstance(cell, Record) else cell, 1))
    by_place |= {place - len(by_place) - 1: part for place, part in by_place.items()}
    record = Record(cell if isinstance(cell, Record) else zip(("start", "end", "label"), cell, strict=False))
    parts = dict[Column, Cell]([*record.items(), *by_place.items()])
    for key, usual in zip(keys, (_STARTS, _ENDS, _TYPES), strict=True):
        if key is None:
            continue
        if key not in parts:
            raise NoSpans(f"A span lacks {quoted(str(key))}, which the layout names.")
        record.pop(str(key), None)
        record[usual[0]] = parts[key]
    return record


def _span(cell: Cell, inclusive: bool) -> Span:
    if isinstance(cell, Record):
        span = _span_of_record(cell)
    elif isinstance(cell, tuple) and len(cell) in (2, 3):
        span = Span(_offset(cell[0]), _offset(cell[1]), cell[2] if len(cell) == 3 else None)
    else:
        raise NoSpans("A span is [start, end], [start, end, type] or a record of those.")
    if inclusive:
        span = span._replace(end=span.end + 1)
    if span.start >= span.end:
        raise NoSpans("A span must end after it starts, since its end is exclusive.")
    return span


def _parts(cell: Cell) -> Cells:
    if isinstance(cell, str):
        text = unquoted(cell).strip()
        cell = lists.parsed(text) if text[:1] in ("[", "(") else None
        if cell is None and (numbers := lists.flat(text)) is not None:  # NumPy writes no commas
            return numbers
    if not isinstance(cell, tuple):
        raise NoSpans("Write a list, and [] for none.")
    return cell


def spans_in(cell: Cell, inclusive: bool = False, keys: Sequence[Column | None] = ()) -> list[Span]:
    """Return a cell's spans. A flat list has character positions, and consecutive positions form a span."""
    parts = _parts(cell)
    if any(isinstance(part, tuple | Record) for part in parts):
        return [_span(_with_usual_keys(part, keys), inclusive) for part in parts]
    spans: list[Span] = []
    for place in sorted(set(map(_offset, parts))):
        if spans and spans[-1].end == place:
            spans[-1] = Span(spans[-1].start, place + 1)
        else:
            spans.append(Span(place, place + 1))
    return spans


def parsed(
    cells: Cells, lines: Ints, spelling: Spelling, log: Log, layout: str = "run_layout"
) -> list[list[Span]]:
    """Return each cell's spans. A cell that is not a valid list of spans is reported, and gets no spans."""
    spans: list[list[Span]] = []
    faults: dict[str, list[tuple[int, NoSpans]]] = {}
    for row, cell in enumerate(cells):
        try:
            spans.append(spans_in(cell, spelling.inclusive, spelling.span_keys))
        except NoSpans as fault:
            spans.append([])
            faults.setdefault("missing-value" if is_blank(cell) else "invalid-span", []).append((row, fault))
    for code, faulty in faults.items():
        row, cause = faulty[0]
        message = f"{found_at(cells, lines, row)}, expected spans. {cause}"
        if spelling.lenient:
            log.forgive(code, f"{message} Counted as none.", int(lines[row]), len(faulty))
        else:
            log.add(code, message, int(lines[row]), len(faulty), remedies=[{f"{layout}.inclusive": True}])
    return spans


def is_bare_pair(cell: Cell) -> bool:
    """Return whether the cell is a flat list of two numbers."""
    parts = _parts(cell)
    return len(parts) == 2 and all(map(is_number, parts))


def packed(rows: list[list[Span]], types: list[int]) -> Array:
    """Return these spans as a field's values. `types` has the type codes of all spans in one flat list."""
    codes = iter(types)
    return tuples(
        [tuple(sorted({(span.start, span.end, next(codes), *span.gaps) for span in row})) for row in rows]
    )


class SpanField(Field):
    """A value is a sorted tuple of distinct spans, each as (start, end, the type's position in `labels`).

    A discontinuous span also has the start and the end of each gap, after those three numbers.
    """

    def __init__(
        self, labels: Sequence[str], spelling: Spelling, order: Sequence[str], needs_types: bool
    ) -> None:
        self.labels = labels
        self.types = LabelField(labels, spelling, order)
        self.spelling = spelling
        self.needs_types = needs_types
        self.blank = self.types.blank

    def blanks(self, size: int) -> Array:
        return tuples([()] * size)

    def accepts(self, cell: Cell) -> bool:
        try:
            spans_in(cell, inclusive=True, keys=self.spelling.span_keys)
        except NoSpans:
            return False
        return True

    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        rows = parsed(cells, lines, self.spelling, log)
        names = [span.type for row in rows for span in row]
        if self.labels:
            span_lines = np.repeat(lines, list(map(len, rows)))
            return packed(rows, self._type_codes(names, span_lines, log).tolist())
        if any(name is not None for name in names):
            log.add("adapted", "Ignored the spans' types, since the gold has none.")
        return packed(rows, [0] * len(names))

    def _type_codes(self, names: Cells, span_lines: Ints, log: Log) -> Ints:
        """Return the code of each span's type. If the task has only one type, a span may leave it out."""
        typed = np.array([name is not None for name in names], bool)
        codes = np.full(len(names), 0 if len(self.labels) == 1 else len(self.labels))
        codes[typed] = self.types.read([name for name in names if name is not None], span_lines[typed], log)
        if self.needs_types and len(self.labels) > 1 and not typed.all():
            message = "This span has no type. Write [start, end, type]."
            log.add("missing-value", message, int(span_lines[~typed][0]), int((~typed).sum()))
        return codes

    @property
    def help(self) -> str:
        span = "[start, end, type]" if self.labels else "[start, end]"
        types = f" Types: {', '.join(self.labels)}." if self.labels else ""
        return f"A prediction is a JSON list of {span}, or []. {OFFSETS}{types}"

    def placeholders(self, chance: Floats) -> list[str]:
        """Return no span, or a span on the first character."""
        spans = [json.dumps([[0, 1, name]], ensure_ascii=False) for name in self.labels] or ["[[0, 1]]"]
        choices = ["[]", *spans]
        return [choices[int(number * len(choices))] for number in chance.tolist()]

    def plain(self, values: Array) -> list[list[tuple[int, int, str | None]]]:
        names = [*self.labels, None]
        return [[(start, end, names[code]) for start, end, code, *_ in spans] for spans in values]

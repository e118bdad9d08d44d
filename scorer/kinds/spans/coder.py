"""From a cell to its spans."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from scorer.align.labels import LabelCoder, Spelling
from scorer.align.offsets import NoSpans, Span, spans_in
from scorer.align.values import Coder, tuples, within_line
from scorer.arrays import Ints, Values
from scorer.columns import lists
from scorer.columns.sheet import unquoted
from scorer.problems import Log, quoted

UNTYPED = "span"


def _spans(cell: str) -> list[Span]:
    value = lists.parsed(cell) if cell[:1] == "[" else None
    if value is None:
        cell = unquoted(cell).strip()
        value = lists.parsed(cell) if cell[:1] in "[(" else None
        value = lists.flat(cell) if value is None else value  # NumPy writes no commas
    return spans_in(value)


def parsed(cells: Sequence[str], lines: Ints, lenient: bool, log: Log) -> list[list[Span]]:
    """A cell that is no list of spans has none."""
    found: dict[str, list[Span]] = {}
    faults: dict[str, str] = {}
    for cell in dict.fromkeys(cells):
        try:
            found[cell] = _spans(cell)
        except NoSpans as fault:
            found[cell], faults[cell] = [], str(fault)
    for code, blank in (("missing-value", True), ("invalid-span", False)):
        rows = (
            [row for row, cell in enumerate(cells) if cell in faults and blank != bool(cell.strip())]
            if faults
            else []
        )
        if rows:
            message = (
                f"Found {quoted(cells[rows[0]])}{within_line(lines, rows[0])}, expected spans. "
                f"{faults[cells[rows[0]]]}"
            )
            if lenient:
                log.forgive(code, f"{message} Counted as none.", int(lines[rows[0]]), len(rows))
            else:
                log.add(code, message, int(lines[rows[0]]), len(rows))
    return [found[cell] for cell in cells]


def packed(rows: list[list[Span]], types: list[int]) -> Values:
    codes = iter(types)
    return tuples([tuple(sorted({(span.start, span.end, next(codes)) for span in row})) for row in rows])


class SpanCoder(Coder):
    """A value is a sorted tuple of (start, end, the type's position in the labels), with none twice."""

    def __init__(
        self, labels: Sequence[str], spelling: Spelling, order: Sequence[str], needs_types: bool
    ) -> None:
        self.types, self.needs_types = LabelCoder(labels, spelling, order), needs_types
        self.blank = self.types.blank

    def blanks(self, size: int) -> Values:
        return tuples([()] * size)

    def accepts(self, cell: str) -> bool:
        try:
            _spans(cell)
        except NoSpans:
            return False
        return True

    def code(self, cells: Sequence[str], lines: Ints, log: Log) -> Values:
        rows, labels = parsed(cells, lines, self.types.lenient, log), self.types.labels
        names = [span.type for row in rows for span in row]
        if not labels:
            if any(names):
                log.add("adapted", "Passed over the spans' types, since the gold has none.")
            return packed(rows, [0] * len(names))
        places = np.repeat(lines, list(map(len, rows)))
        typed = np.array([name is not None for name in names], bool)
        codes = np.full(len(names), 0 if len(labels) == 1 else len(labels))
        codes[typed] = self.types.code([name for name in names if name is not None], places[typed], log)
        if self.needs_types and len(labels) > 1 and not typed.all():
            message = "This span has no type. Write [start, end, type]."
            log.add("missing-value", message, int(places[~typed][0]), int((~typed).sum()))
        return packed(rows, codes.tolist())

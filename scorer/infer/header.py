"""Finding the header of a gold or of a run, by how a row differs from those below it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from scorer.base.problems import Log, counted, quoted
from scorer.infer.columns import ENTITY_TAG, mostly
from scorer.infer.doubts import doubt
from scorer.read import lists
from scorer.read.cells import (
    is_code,
    is_mark,
    is_number,
    is_prose,
    rows_to_try,
    sample,
    unquoted,
    whole_number,
)
from scorer.read.delimited import header_cells
from scorer.read.grid import Grid
from scorer.read.layout import Layout
from scorer.read.names import name_words, role

# The evidence that a cell is a name. It is negative for a value, and a row's is the sum of its cells'.
_SURE = 2
_LIKELY = 1
_ROWS_SEARCHED = 50
_COLUMNS_SEARCHED = 50
_ENOUGH_ROWS = 20  # for a label that comes only once to stand out
_MOST_TAGS = 200


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What the task or the other file says about a file, before that is read."""

    layout: str  # its key in suite.toml
    is_answer: Callable[[str], bool] = lambda _: False
    is_id: Callable[[str], bool] | None = None
    names: Collection[str | None] = ()  # that its columns may have
    rows: int | None = None  # that it should have
    sentences: int | None = None
    is_open: bool = False  # any text is an answer
    blanks_are_items: bool = False

    def is_value(self, cell: str) -> bool:
        return bool(cell) and (self.is_answer(cell) or bool(self.is_id and self.is_id(cell)))

    def is_name(self, cell: str) -> bool:
        return bool(cell) and "\t" not in cell and (role(cell) != "unknown" or cell in self.names)


@dataclass(frozen=True)
class _Below:
    """The cells of one column."""

    some: list[str]  # from below the first rows
    counts: Counter[str]
    holds_tokens: bool  # which say nothing by coming again

    def evidence(self, cell: str, hints: Hints) -> int:
        is_name = hints.is_name(cell) and not (" " in cell and is_prose(self.some))
        if self.holds_tokens:
            return _SURE if is_name and not hints.is_value(cell) else 0
        if self.counts[cell] > (2 if is_name else 1):
            return -_SURE
        if is_mark(cell):
            return 0
        filled = [text for text in self.some if not is_mark(text)]
        for test in (is_number, ENTITY_TAG.fullmatch, lists.is_list, hints.is_value):
            if mostly(test, filled):
                return -_SURE if test(cell) or (hints.is_value(cell) and test is not is_number) else _SURE
        if hints.is_value(cell):
            return -_SURE
        return _SURE if is_name else self._by_its_look(cell, filled)

    def _by_its_look(self, cell: str, filled: list[str]) -> int:
        if mostly(is_code, filled) and len(self.counts) > len(self.some) / 2:
            return -_SURE if is_code(cell) else _SURE
        if is_prose(self.some):
            return -_LIKELY if len(cell.split()) > 2 or is_number(cell) else _LIKELY
        singles = sum(count == 1 for count in self.counts.values())
        stands_alone = singles <= 2 and self.counts.total() >= _ENOUGH_ROWS
        return _LIKELY if stands_alone or _style(cell) not in map(_style, self.some) else 0


def _style(cell: str) -> tuple[bool, bool, bool]:
    return cell.isupper(), cell.islower(), cell.isdecimal()


def with_header(layout: Layout, grid: Grid, hints: Hints, has_tokens: bool, log: Log) -> Layout:
    """Return the layout with the lines to skip, and whether a header follows them."""
    if layout.header is False or (layout.header and layout.skip is not None):
        return layout
    searched = 1 if layout.skip is not None else min(_ROWS_SEARCHED, rows_to_try(grid.usual_width))
    rows = [header_cells(grid, row) for row in range(min(len(grid), searched))]
    named = [name_words(name) for name in layout.names]
    at = next((at for at, row in enumerate(rows) if named and any(name_words(c) in named for c in row)), None)
    if at is not None:
        has_header = True
    elif has_tokens and hints.is_answer(rows[0][-1]):
        at, has_header = 0, bool(layout.header or named)
    else:
        at, evidence = _likeliest(rows, grid, hints, has_tokens)
        has_header = bool(layout.header or named) or _is_a_header(
            rows[at], at, evidence, grid, hints, has_tokens, log
        )
    if not at or (at > len(grid) / 2 and not named):  # a title is never most of a file
        return replace(layout, header=has_header and not at)
    message = f"Passed over {counted(at, 'line')} above the data, from {quoted(' '.join(rows[0]))}."
    log.add("adapted", message, int(grid.lines[0]))
    return replace(layout, skip=int(grid.lines[at]) - 1, header=has_header)


def _likeliest(rows: list[list[str]], grid: Grid, hints: Hints, has_tokens: bool) -> tuple[int, int]:
    """Return the header's row, or else the first row of data, and the evidence that it is a header."""
    if _is_plainly_a_header(rows[0], 0, grid, hints):
        return 0, _SURE
    below = _below(grid, min(len(rows), max(len(grid) // 2, 1)), has_tokens)
    width = grid.usual_width
    header = None
    for at, cells in enumerate(rows):
        if _is_plainly_a_header(cells, at, grid, hints):
            return at, _SURE
        evidence = sum(column.evidence(cell, hints) for cell, column in zip(cells, below, strict=False))
        is_short = len(cells) < width - 1 or (len(cells) < width and not all(map(hints.is_name, cells)))
        is_a_remark = grid.first_cells[at].startswith("#") and evidence < _SURE
        if evidence >= 0 and (is_short or is_a_remark):
            continue
        if evidence <= 0 or (header and evidence < _SURE):
            return header or (at, evidence)
        if header is None or evidence >= header[1]:
            header = at, evidence
    return header or (0, 0)


def _is_plainly_a_header(cells: Sequence[str], at: int, grid: Grid, hints: Hints) -> bool:
    """Return whether the row has a name such as `id`, or the name of a column of the other file."""
    if len(cells) < grid.usual_width - 1:
        return False
    has_a_row_to_spare = hints.rows is not None and len(grid) - at - 1 == hints.rows
    if any(cell in hints.names and (has_a_row_to_spare or not hints.is_value(cell)) for cell in cells):
        return len(cells) >= grid.usual_width
    plain = [cell for cell in cells if name_words(cell) in (["id"], ["label"], ["prediction"])]
    return len(cells) > 1 and not all(map(hints.is_value, plain))


def _below(grid: Grid, first: int, has_tokens: bool) -> list[_Below]:
    width = min(grid.usual_width, _COLUMNS_SEARCHED)
    columns = []
    for place, cells in enumerate(map(grid.table(width).texts, range(width))):
        counts = Counter[str]()
        for cell, count in Counter(cells).items():
            counts[unquoted(cell)] += count
        holds_tokens = has_tokens and width > 1 and (place == 0 or len(counts) > _MOST_TAGS)
        columns.append(_Below(list(map(unquoted, sample(cells[first:] or cells))), counts, holds_tokens))
    return columns


def _is_a_header(
    cells: list[str], at: int, evidence: int, grid: Grid, hints: Hints, has_tokens: bool, log: Log
) -> bool:
    """Decide by the number of rows that the file should have, if that is known, and else by the evidence."""
    spare = None if hints.rows is None else len(grid) - at - hints.rows
    if spare == 0 and has_tokens and hints.is_id and hints.is_id(cells[0]):
        return False
    names = cells[1:] if not cells[0] else cells
    is_of_pandas = bool(names) and names == [str(number) for number in range(len(names))]
    if is_of_pandas and not cells[0]:
        return True
    last_cells = grid.last_cells[at + 1 :]
    stands_out = is_number(cells[-1]) and whole_number(cells[-1]) is not None and len(last_cells) > 1
    stands_out = (
        stands_out and all("." in cell or "," in cell for cell in last_cells) and cells[-1].isdecimal()
    )
    if spare is None:
        is_likely = (
            evidence > 0
            or (is_of_pandas and stands_out)
            or (evidence == 0 and len(cells) > 2 and not has_tokens)
        )
        is_clear = evidence >= _SURE or (evidence < 0 and not is_likely) or (evidence == 0 and has_tokens)
    elif evidence <= 0 and (is_of_pandas or (stands_out and all(map(hints.is_answer, cells)))):
        is_likely = spare == 1
        is_clear = stands_out == is_likely or spare not in (0, 1)
    else:
        is_named = any(map(hints.is_name, cells)) and not (hints.is_open and spare == 0 and len(cells) == 1)
        return evidence > 0 and (spare > 0 or is_named or evidence > _SURE)
    if not is_clear:
        taken, other = ("a header", "an item") if is_likely else ("an item", "a header")
        message = f"The first line, {quoted(' '.join(cells))}, was taken for {taken}, but could be {other}."
        if spare is not None:
            message += " Give the file a header such as id,prediction, and a row for each item."
        remedies = [{f"{hints.layout}.header": choice} for choice in (is_likely, not is_likely)]
        doubt(log, message, remedies, int(grid.lines[at]))
    return is_likely

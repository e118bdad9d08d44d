"""Finding the header of a gold file or a run, by how a row differs from the rows below it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from scorer.base.problems import Log, counted, quoted
from scorer.infer.columns import ENTITY_TAG, mostly
from scorer.infer.doubts import doubt
from scorer.read import lists
from scorer.read.cells import is_code, is_number, is_placeholder, is_prose, rows_to_try, sample, unquoted
from scorer.read.delimited import header_cells
from scorer.read.grid import Grid
from scorer.read.layout import Layout
from scorer.read.names import name_words, role

# Points of evidence that a cell is a column's name. A cell that looks like data gets negative points.
# The evidence that a row is the header is the sum over its cells.
_STRONG = 2
_WEAK = 1
_ROWS_SEARCHED = 50
_COLUMNS_SEARCHED = 50
_ENOUGH_ROWS = 20  # from this many rows on, a label that occurs only once is conspicuous
_MOST_TAGS = 200  # a column with more distinct values holds tokens


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What is known about a file before it is read, from the task or from the other of gold and run."""

    layout: str  # the key of the file's layout in suite.toml: "gold_layout" or "run_layout"
    is_answer: Callable[[str], bool] = lambda _: False
    is_id: Callable[[str], bool] | None = None
    names: Collection[str | None] = ()  # names that the file's columns may have
    rows: int | None = None  # how many items a run should have; None if there is no gold to count them in
    sentences: int | None = None
    is_open: bool = False  # any text is an answer
    blanks_are_items: bool = False

    def is_value(self, cell: str) -> bool:
        return bool(cell) and (self.is_answer(cell) or bool(self.is_id and self.is_id(cell)))

    def is_name(self, cell: str) -> bool:
        return bool(cell) and "\t" not in cell and (role(cell) != "unknown" or cell in self.names)


@dataclass(frozen=True)
class _ColumnProfile:
    """The cells of one column, with which a possible header cell is compared."""

    sampled: list[str]  # a sample of the cells below the rows that may be the header
    counts: Counter[str]
    holds_tokens: bool  # any word can be a token, so a cell that recurs here may still be a name

    @cached_property
    def filled(self) -> list[str]:
        return [text for text in self.sampled if not is_placeholder(text)]

    @property
    def values_recur(self) -> bool:
        """Whether the column is long, and nearly all of its values occur more than once."""
        singletons = sum(count == 1 for count in self.counts.values())
        return singletons <= 2 and self.counts.total() >= _ENOUGH_ROWS

    def evidence(self, cell: str, hints: Hints) -> int:
        """Return the points of evidence that the cell is this column's name."""
        is_name = hints.is_name(cell) and not (" " in cell and is_prose(self.sampled))
        if self.holds_tokens:
            return _STRONG if is_name and not hints.is_value(cell) else 0
        if self.counts[cell] > (2 if is_name else 1):
            return -_STRONG
        if is_placeholder(cell):
            return 0
        return self._evidence_from_type(cell, is_name, hints)

    def _evidence_from_type(self, cell: str, is_name: bool, hints: Hints) -> int:
        for has_type in (is_number, ENTITY_TAG.fullmatch, lists.is_list, hints.is_value):
            if mostly(has_type, self.filled):
                is_data = has_type(cell) or (hints.is_value(cell) and has_type is not is_number)
                return -_STRONG if is_data else _STRONG
        if hints.is_value(cell):
            return -_STRONG
        return _STRONG if is_name else self._evidence_from_spelling(cell)

    def _evidence_from_spelling(self, cell: str) -> int:
        if mostly(is_code, self.filled) and len(self.counts) > len(self.sampled) / 2:
            return -_STRONG if is_code(cell) else _STRONG
        if is_prose(self.sampled):
            return -_WEAK if len(cell.split()) > 2 or is_number(cell) else _WEAK
        return _WEAK if self.values_recur or _style(cell) not in map(_style, self.sampled) else 0


def _style(cell: str) -> tuple[bool, bool, bool]:
    return cell.isupper(), cell.islower(), cell.isdecimal()


def with_header(layout: Layout, grid: Grid, hints: Hints, has_tokens: bool, log: Log) -> Layout:
    """Return the layout with the lines to skip, and whether a header follows them."""
    if layout.header is False or (layout.header and layout.skip is not None):
        return layout
    searched = 1 if layout.skip is not None else min(_ROWS_SEARCHED, rows_to_try(grid.usual_width))
    rows = [header_cells(grid, row) for row in range(min(len(grid), searched))]
    start, has_header = _start_of_table(rows, layout, grid, hints, has_tokens, log)
    if start == 0:
        return replace(layout, header=has_header)
    if start > len(grid) / 2 and not layout.names:  # a title is never most of a file
        return replace(layout, header=False)
    message = f"Skipped {counted(start, 'line')} above the data, starting with {quoted(' '.join(rows[0]))}."
    log.add("adapted", message, int(grid.lines[0]))
    return replace(layout, skip=int(grid.lines[start]) - 1, header=has_header)


def _start_of_table(
    rows: list[list[str]], layout: Layout, grid: Grid, hints: Hints, has_tokens: bool, log: Log
) -> tuple[int, bool]:
    """Return which of the first rows starts the table, and whether that row is a header."""
    names = [name_words(name) for name in layout.names]
    if names:
        for row, cells in enumerate(rows):
            if any(name_words(cell) in names for cell in cells):
                return row, True
    must_have_header = bool(layout.header or names)
    if has_tokens and hints.is_answer(rows[0][-1]):
        return 0, must_have_header
    row, evidence = _likeliest_start(rows, grid, hints, has_tokens)
    return row, must_have_header or _is_a_header(rows[row], row, evidence, grid, hints, has_tokens, log)


def _likeliest_start(rows: list[list[str]], grid: Grid, hints: Hints, has_tokens: bool) -> tuple[int, int]:
    """Return the header's row, or else the first row of data, and the evidence that it is a header."""
    if _is_plainly_a_header(rows[0], 0, grid, hints):  # the usual case, which needs no profiles
        return 0, _STRONG
    columns = _profiles(grid, min(len(rows), max(len(grid) // 2, 1)), has_tokens)
    best_row = best_evidence = 0
    for row, cells in enumerate(rows):
        if _is_plainly_a_header(cells, row, grid, hints):
            return row, _STRONG
        evidence = sum(column.evidence(cell, hints) for cell, column in zip(cells, columns, strict=False))
        if _is_a_title_or_comment(cells, row, evidence, grid, hints):
            continue
        if best_evidence > 0 and evidence < _STRONG:
            break
        if evidence <= 0:
            return row, evidence
        if evidence >= best_evidence:
            best_row, best_evidence = row, evidence
    return best_row, best_evidence


def _is_plainly_a_header(cells: Sequence[str], row: int, grid: Grid, hints: Hints) -> bool:
    """Return whether the row has a name such as `id`, or the name of a column of the other file."""
    if len(cells) < grid.usual_width - 1:
        return False
    all_items_follow = hints.rows is not None and len(grid) - row - 1 == hints.rows
    if any(cell in hints.names and (all_items_follow or not hints.is_value(cell)) for cell in cells):
        return len(cells) >= grid.usual_width
    usual_names = [cell for cell in cells if name_words(cell) in (["id"], ["label"], ["prediction"])]
    return len(cells) > 1 and not all(map(hints.is_value, usual_names))


def _is_a_title_or_comment(cells: list[str], row: int, evidence: int, grid: Grid, hints: Hints) -> bool:
    width = grid.usual_width
    is_short = len(cells) < width - 1 or (len(cells) < width and not all(map(hints.is_name, cells)))
    is_a_comment = grid.first_cells[row].startswith("#") and evidence < _STRONG
    return evidence >= 0 and (is_short or is_a_comment)


def _profiles(grid: Grid, first_sampled_row: int, has_tokens: bool) -> list[_ColumnProfile]:
    width = min(grid.usual_width, _COLUMNS_SEARCHED)
    profiles = []
    for place, cells in enumerate(map(grid.table(width).texts, range(width))):
        counts = Counter(cells)
        padded = {cell: counts.pop(cell) for cell in list(counts) if cell != cell.strip(' \t\n"')}
        for cell, count in padded.items():  # only these few cells can change when they are unquoted
            counts[unquoted(cell)] += count
        holds_tokens = has_tokens and width > 1 and (place == 0 or len(counts) > _MOST_TAGS)
        sampled = [unquoted(cell) for cell in sample(cells[first_sampled_row:] or cells)]
        profiles.append(_ColumnProfile(sampled, counts, holds_tokens))
    return profiles


def _is_a_header(
    cells: list[str], row: int, evidence: int, grid: Grid, hints: Hints, has_tokens: bool, log: Log
) -> bool:
    """Decide by the number of rows that the file should have, if that is known, and else by the evidence."""
    extra_rows = None if hints.rows is None else len(grid) - row - hints.rows
    if extra_rows == 0 and has_tokens and hints.is_id and hints.is_id(cells[0]):
        return False
    if not cells[0] and _are_column_numbers(cells[1:]):  # pandas leaves its index column unnamed
        return True
    stands_out = _is_whole_above_decimals(cells[-1], grid.last_cells[row + 1 :])
    if extra_rows is None:
        is_header, is_clear = _decide_by_evidence(cells, evidence, stands_out, has_tokens)
    else:
        is_header, is_clear = _decide_by_row_count(cells, evidence, stands_out, extra_rows, hints)
    if not is_clear:
        _doubt_header(cells, is_header, int(grid.lines[row]), hints, log)
    return is_header


def _are_column_numbers(cells: list[str]) -> bool:
    """Return whether the cells are 0, 1, 2 and so on, which pandas writes for columns without names."""
    return bool(cells) and cells == [str(number) for number in range(len(cells))]


def _is_whole_above_decimals(cell: str, below: list[str]) -> bool:
    is_whole = cell.isdecimal() and is_number(cell)
    return is_whole and len(below) > 1 and all("." in text or "," in text for text in below)


def _decide_by_evidence(
    cells: list[str], evidence: int, stands_out: bool, has_tokens: bool
) -> tuple[bool, bool]:
    """Return whether the row is a header, and whether that is clear."""
    if evidence > 0:
        return True, evidence >= _STRONG
    is_pandas_header = stands_out and _are_column_numbers(cells)
    if evidence < 0:
        return is_pandas_header, not is_pandas_header
    if has_tokens:
        return is_pandas_header, True
    return is_pandas_header or len(cells) > 2, False


def _decide_by_row_count(
    cells: list[str], evidence: int, stands_out: bool, extra_rows: int, hints: Hints
) -> tuple[bool, bool]:
    """Return whether the row is a header, and whether that is clear."""
    if evidence > 0:
        may_be_an_answer = hints.is_open and extra_rows == 0 and len(cells) == 1
        has_a_name = any(map(hints.is_name, cells)) and not may_be_an_answer
        return extra_rows > 0 or has_a_name or evidence > _STRONG, True
    if _are_column_numbers(cells) or (stands_out and all(map(hints.is_answer, cells))):
        is_header = extra_rows == 1
        return is_header, stands_out == is_header or extra_rows not in (0, 1)
    return False, True


def _doubt_header(cells: list[str], is_header: bool, line: int, hints: Hints, log: Log) -> None:
    chosen, other = ("a header", "an item") if is_header else ("an item", "a header")
    message = f"The first line, {quoted(' '.join(cells))}, was read as {chosen}, but could be {other}."
    if hints.rows is not None:
        message += " Give the file a header such as id,prediction, and a row for each item."
    doubt(log, message, [{f"{hints.layout}.header": choice} for choice in (is_header, not is_header)], line)

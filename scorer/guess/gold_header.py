"""Finding a gold file's header, before its labels are known: by how a row differs from those below."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from scorer.base.choosing import Question, setting
from scorer.base.problems import Log, counted, quoted
from scorer.guess.clues import ENTITY_TAG, GoldClues
from scorer.guess.run_header import SEARCHED, row_with
from scorer.read import lists
from scorer.read.cells import is_code, is_mark, is_number, is_prose, sample, unquoted
from scorer.read.delimited import header_cells
from scorer.read.grid import Grid
from scorer.read.layout import Layout
from scorer.read.names import name_words, role

_REMEDY = setting("gold_layout.header=true", "gold_layout.header=false")
# How far a cell leans towards being a name. A row's leanings are summed.
_SURE, _LIKELY = 2, 1
_ENOUGH_ROWS = 20  # for a label that comes only once to stand out


@dataclass(frozen=True)
class _Column:
    cells: list[str]  # some of those below the first rows
    counts: Counter[str]  # of all its cells
    wordy: bool  # it holds tokens, which say nothing by coming again

    def leaning(self, cell: str) -> int:
        named = role(cell) != "unknown" and bool(cell) and not (" " in cell and is_prose(self.cells))
        if self.wordy:
            return _SURE if named else 0
        if self.counts[cell] > (2 if named else 1):
            return -_SURE
        if is_mark(cell):
            return 0
        for test in (is_number, ENTITY_TAG.fullmatch, lists.is_list):
            if self._all(test):
                return -_SURE if test(cell) else _SURE
        return _SURE if named else self._by_look(cell)

    def _all(self, test: Callable[[str], object]) -> bool:
        filled = [cell for cell in self.cells if not is_mark(cell)]
        return bool(filled) and sum(bool(test(cell)) for cell in filled) > 0.9 * len(filled)

    def _by_look(self, cell: str) -> int:
        if self._all(is_code) and len(self.counts) > len(self.cells) / 2:
            return -_SURE if is_code(cell) else _SURE
        if is_prose(self.cells):
            return -_LIKELY if len(cell.split()) > 2 else _LIKELY
        alone = sum(count == 1 for count in self.counts.values()) <= 2 and self.counts.total() >= _ENOUGH_ROWS
        return _LIKELY if alone or _style(cell) not in map(_style, self.cells) else 0


def _style(cell: str) -> tuple[bool, bool, bool]:
    return cell.isupper(), cell.islower(), cell.isdecimal()


def _columns(grid: Grid, first: int, tokens: bool) -> list[_Column]:
    width = min(grid.usual_width, 50)
    whole = map(grid.table(width).texts, range(width))
    return [
        _Column(
            [unquoted(cell) for cell in sample(cells[first:] or cells)],
            Counter(map(unquoted, cells)),
            tokens and width > 1 and (at == 0 or len(set(cells)) > 200),
        )
        for at, cells in enumerate(whole)
    ]


def _leaning(cells: Sequence[str], columns: list[_Column], labels: Collection[str]) -> int:
    if (
        any(name_words(cell) in (["id"], ["label"]) and cell not in labels for cell in cells)
        and len(cells) > 1
    ):
        return 3 * _SURE
    leanings = [column.leaning(cell) for cell, column in zip(cells, columns, strict=False)]
    numbered = [cell for cell in cells if cell] == [str(n) for n in range(len(cells) - (not cells[0]))]
    if numbered and (not cells[0] or max(leanings) > 0):  # as pandas names columns
        return _SURE if cells[1:] else _LIKELY
    if any(cell in labels for cell in cells):
        return min(sum(leanings), 0) - _SURE if sum(leanings) <= _SURE else _SURE
    return sum(leanings) + (_LIKELY if labels else 0)


def with_header(layout: Layout, grid: Grid, clues: GoldClues, tokens: bool, log: Log) -> Layout:
    """Return the layout with the lines to skip, and whether a header follows them."""
    searched = 1 if layout.skip is not None else SEARCHED
    rows = [header_cells(grid, row) for row in range(min(len(grid), searched))]
    if layout.header is False or (layout.header and layout.skip is not None):
        return layout
    at = row_with(layout.names, rows)
    leaning = _SURE
    has_own_column = clues.column in rows[0] and clues.column not in clues.labels
    if at is None and (has_own_column or (rows[0][:1] == ["id"] and "label" in rows[0])):
        at = 0
    if at is None and tokens and (rows[0][-1] in clues.labels or ENTITY_TAG.fullmatch(rows[0][-1])):
        at = 0
        leaning = -_SURE
    if at is None:
        at, leaning = _likeliest(rows, grid, clues, tokens)
    header = bool(layout.header or layout.names) or _settled(leaning, rows[at], grid, at, tokens, log)
    if not at:
        return replace(layout, header=header)
    log.add("assumed", f"Passed over {counted(at, 'line')} above the gold, from {quoted(' '.join(rows[0]))}.")
    return replace(layout, skip=int(grid.lines[at]) - 1, header=header)


def _likeliest(rows: list[list[str]], grid: Grid, clues: GoldClues, tokens: bool) -> tuple[int, int]:
    """Return the header's row, or else the first row of data, and its leaning."""
    columns = _columns(grid, min(len(rows), max(len(grid) // 2, 1)), tokens)
    width = grid.usual_width
    best = None
    first_data = None
    for at, cells in enumerate(rows):
        leaning = _leaning(cells, columns, clues.labels)
        is_title = len(cells) < width - 1 or (
            len(cells) < width and not all(role(c) != "unknown" for c in cells)
        )
        if leaning >= 0 and (is_title or (grid.first_cells[at].startswith("#") and leaning < _SURE)):
            continue
        if leaning <= 0 or (best is not None and leaning < _SURE):
            first_data = at, leaning
            break
        if best is None or leaning >= best[1]:
            best = at, leaning
    return best or first_data or (0, 0)


def _settled(leaning: int, cells: Sequence[str], grid: Grid, at: int, tokens: bool, log: Log) -> bool:
    if leaning >= _SURE or leaning < 0 or (leaning == 0 and tokens):
        return leaning > 0
    question = Question(f"the gold's first line, {quoted(' '.join(cells))},", _REMEDY, int(grid.lines[at]))
    header = leaning > 0 or len(cells) > 2
    question.doubt(*(("a header", "an item") if header else ("an item", "a header")), log)
    return header

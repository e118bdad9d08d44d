"""Finding where a run's data begins, under a header, a title, both or neither."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from math import inf

from scorer.base.choosing import Question, setting
from scorer.base.problems import Log, counted, quoted
from scorer.read.cells import rows_to_try
from scorer.read.delimited import header_cells
from scorer.read.grid import Grid
from scorer.read.layout import Layout
from scorer.read.names import name_words, role

SEARCHED = 20  # rows
_HEADER_OR_NOT = setting("run_layout.header=true", "run_layout.header=false")


@dataclass(frozen=True)
class Clues:
    size: int  # the number of rows expected
    is_data: Callable[[str], bool]  # knows the cells that only a row of data would have
    names: tuple[str | None, ...]  # that the gold's columns have


def with_header(layout: Layout, grid: Grid, clues: Clues, log: Log) -> Layout:
    """Return the layout with the lines to skip, and whether a header follows them."""
    if layout.header is False:
        return layout
    searched = 1 if layout.skip is not None else min(SEARCHED, rows_to_try(grid.usual_width))
    searched = min(len(grid), searched)
    top = header_cells(grid, 0)
    spare = len(grid) - clues.size

    def rows() -> Iterator[list[str]]:
        """Return the first rows, which are cut only as far as a search needs them."""
        return chain([top], (header_cells(grid, row) for row in range(1, searched)))

    header = row_with(layout.names, rows()) if layout.names else None
    if header is None:
        header = _named(rows(), grid.usual_width, spare, clues)
    if header is None and (layout.header or layout.names):
        header = 0
    if header is None and _is_pandas_header(top, grid, spare, clues, log):
        header = 0
    skipped = header
    if skipped is None:
        # A row that is neither data nor a known header is a title only if the file has a row to spare.
        no_data = next(
            (row for row, cells in enumerate(rows()) if any(map(clues.is_data, cells))), searched == 1
        )
        skipped = min(int(no_data), max(spare, 0))
        if skipped and len(header_cells(grid, skipped - 1)) == grid.usual_width:
            header = skipped = skipped - 1
    if layout.skip is not None or not skipped:
        return replace(layout, header=header is not None)
    message = f"Passed over {counted(skipped, 'line')} above the data, from {quoted(' '.join(top))}."
    log.add("adapted", message, int(grid.lines[0]))
    return replace(layout, skip=int(grid.lines[skipped]) - 1, header=header is not None)


def row_with(names: list[str], rows: Iterable[list[str]]) -> int | None:
    """Return the first row that has one of these names."""
    wanted = [name_words(name) for name in names]
    return next(
        (at for at, cells in enumerate(rows) if wanted and any(name_words(c) in wanted for c in cells)), None
    )


def _named(rows: Iterable[list[str]], width: int, spare: int, clues: Clues) -> int | None:
    """Return the row with the most known column names and the fewest words, before any row of data."""
    best = None
    most = (1, -inf)
    for row, cells in enumerate(rows):
        # A column may be named like one of its labels, as `entailment` is.
        data = [clues.is_data(cell) and not (spare > row and cell in clues.names) for cell in cells]
        known = sum(
            bool(cell) and (role(cell) != "unknown" or cell in clues.names) and not is_data
            for cell, is_data in zip(cells, data, strict=True)
        )
        below_id = cells[1:] and name_words(cells[0]) == ["id"] and not data[0]  # may be labels or numbers
        if any(data) and not below_id:
            # A title may hold a number, but then the file has rows to spare for it and the header.
            if len(cells) >= width and (best is not None or data[-1] or spare < row + 2):
                break
        elif (merit := (known, -len(" ".join(cells).split()))) > most and len(cells) >= width - 1:
            best = row
            most = merit
    return best


def _is_pandas_header(cells: Sequence[str], grid: Grid, spare: int, clues: Clues, log: Log) -> bool:
    """Return whether the row is 0, 1, …, as pandas heads columns that have no names."""
    indexed = cells[0] == "" and len(cells) > 1
    names = cells[1:] if indexed else cells
    if names != [str(number) for number in range(len(names))]:
        return False
    if indexed or not all(map(clues.is_data, cells)):
        return indexed or spare == 1
    question = Question(f"the first line, {grid.separator.join(cells)},", _HEADER_OR_NOT, int(grid.lines[0]))
    stands_out = len(grid) > 2 and all("." in c or "," in c for c in grid.last_cells[1:])
    if spare == 1 and not stands_out:
        question.doubt("pandas' header", "a prediction in a file with one row too many", log)
    elif spare == 0 and stands_out:
        question.doubt("a prediction", "pandas' header in a file that lacks a row", log)
    return spare == 1

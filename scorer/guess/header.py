"""Finding where the data begins, under a header, a title, both or neither."""

from collections.abc import Callable
from dataclasses import replace
from math import inf

from scorer.columns.delimited import header_cells
from scorer.columns.grid import Grid
from scorer.columns.layout import Layout
from scorer.columns.roles import role
from scorer.problems import Log, counted, quoted

_SEARCHED = 20


def with_header(layout: Layout, grid: Grid, size: int, is_data: Callable[[str], bool], log: Log) -> Layout:
    """With the lines to skip, and whether a header follows them.

    `is_data` knows the cells that only a row of data would have, and `size` is the number of rows expected.
    """
    rows = [header_cells(grid, row) for row in range(min(len(grid), _SEARCHED))]
    width = grid.usual_width
    header = _named(rows, width, len(grid) - size, is_data)
    if header is None:
        header = _numbered(rows, len(grid) - size, is_data, log)
    if header is None and rows[0] == ["0"] and len(grid) == size > 2 and _only_decimals_below(grid):
        message = (
            "Took the first line, 0, for a prediction. If it is pandas' header, a prediction is missing."
        )
        log.add("uncertain-reading", f"{message} Write ids to be sure.", int(grid.lines[0]))
    skipped = header
    if skipped is None:
        # A row that is neither data nor a known header is a title only if the file has a row to spare.
        no_data = next((row for row, cells in enumerate(rows) if any(map(is_data, cells))), 0)
        skipped = min(no_data, max(len(grid) - size, 0))
        if skipped and len(rows[skipped - 1]) == width:
            header = skipped = skipped - 1
    if skipped:
        message = f"Passed over {counted(skipped, 'line')} above the data, from {quoted(' '.join(rows[0]))}."
        log.add("adapted", message, int(grid.lines[0]))
    skip = int(grid.lines[skipped]) - 1 if skipped else layout.skip
    return replace(layout, skip=skip, header=header is not None)


def _named(rows: list[list[str]], width: int, spare: int, is_data: Callable[[str], bool]) -> int | None:
    """The row with the most known column names and the fewest words, before any row of data."""
    best, most = None, (1, -inf)
    for row, cells in enumerate(rows):
        known = sum(bool(cell) and role(cell) != "unknown" and not is_data(cell) for cell in cells)
        numbered_columns = cells[1:] == [str(n) for n in range(len(cells) - 1)] and role(cells[0]) == "id"
        if any(map(is_data, cells)) and not numbered_columns:
            # A title may hold a number, but then the file has rows to spare for it and the header.
            if len(cells) >= width and (best is not None or is_data(cells[-1]) or spare < row + 2):
                break
        elif (merit := (known, -len(" ".join(cells).split()))) > most and len(cells) >= width - 1:
            best, most = row, merit
            if numbered_columns and len(cells) > 1:
                break
    return best


def _numbered(rows: list[list[str]], spare: int, is_data: Callable[[str], bool], log: Log) -> int | None:
    """pandas names columns 0, 1, … where they have no names, and its index nothing."""
    indexed = rows[0][0] == "" and len(rows[0]) > 1
    if rows[0][indexed:] != [str(n) for n in range(len(rows[0]) - indexed)] or not (indexed or spare == 1):
        return None
    if not indexed and all(map(is_data, rows[0])) and ["0"] in rows[1:]:
        message = "Took the first line, 0, for pandas' header, since the file has one line too many."
        log.add("uncertain-reading", f"{message} Write it with header=False to be sure.", 1)
    return 0


def _only_decimals_below(grid: Grid) -> bool:
    return all("." in cell for cell in grid.cells_at(grid.first[1:]))

"""Reading delimited text as a table of rows, with the gold to tell its separator and header."""

from dataclasses import replace

import numpy as np

from scorer.align import header
from scorer.align.keys import looks_like_keys
from scorer.align.values import Coder, unquoted
from scorer.formats import grid as grids
from scorer.formats.grid import Grid
from scorer.formats.sheet import Sheet, sample
from scorer.problems import Log, Refusal
from scorer.task import Gold


def _separator(text: str, gold: Gold, coder: Coder) -> str:
    """A label may hold a space and a number a comma, so first see whether whole lines are values."""
    lines = grids.head(text)
    separator = grids.separator_of(lines)
    if coder.share(sample(lines, 25) or [""]) < 0.5:
        return separator
    if separator == ",":  # 1,5 is an id and a value only if the part before the comma numbers the rows
        cut = [line for line in lines if "," in line]
        if not coder.accepts(cut[0]) or looks_like_keys(
            [line.partition(",")[0] for line in lines], gold, 0.75
        ):
            return separator
    return grids.ONE_COLUMN


def read(text: str, gold: Gold, coder: Coder, log: Log) -> Sheet:
    if text[:4].lower() == "sep=" and text[5:6] == "\n" and text[4] in "\t;,|":  # a hint for Excel
        grid = grids.parse(text[5:], text[4])
    else:
        grid = grids.parse(text, _separator(text, gold, coder))
    if not len(grid):
        raise Refusal("empty-file", "The file has only empty rows. Check that the export finished.")
    if len(grid) == 1 and grid.widths[0] == len(gold) > 1 and coder.share(grid.row(0)) > 0.5:
        log.add("adapted", "Read the one line as a prediction for each item.")
        return grid.flat()

    def is_data(cell: str) -> bool:
        return coder.accepts(cell) or unquoted(cell) in gold.row_of

    names, body = header.split(grid, len(gold), is_data, log)
    sheet = rectangle(body, names)
    if len(sheet.columns) == 1 and len(body) < len(gold):
        above = int(grid.lines[len(grid) - len(body) - 1]) if len(grid) > len(body) else 0
        if body.lines[-1] - above == len(gold):  # the blank lines are the missing values
            cells = np.full(len(gold), "", dtype=object)
            cells[body.lines - above - 1] = sheet.columns[0]
            return replace(sheet, columns=[cells.tolist()], lines=np.arange(len(gold)) + above + 1)
    return sheet


def rectangle(body: Grid, names: list[str] | None) -> Sheet:
    """A row with too many cells has shifted its columns, so nothing in it can be trusted."""
    width = len(names) if names else body.usual_width
    for row in np.flatnonzero(body.widths > width)[:1]:
        message = (
            f"Found {body.widths[row]} fields, expected {width}. "
            "Put quotes around text that holds the separator, and write numbers with a decimal point."
        )
        raise Refusal("unreadable", message, int(body.lines[row]))
    return replace(body.sheet(width, names), starts=None)

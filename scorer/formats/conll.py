"""CoNLL: a token a line, and a blank line between sentences."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from scorer.formats import grid as grids
from scorer.formats.grid import Grid
from scorer.formats.names import name_words
from scorer.formats.sheet import Sheet
from scorer.problems import Log, Refusal, counted

_METADATA = re.compile(r"# ?[\w.]+ = ")
_SENTENCE_IDS = (["sentence", "id"], ["sent", "id"], ["sentence"], ["sent"])


def rows(text: str, is_tag: Callable[[str], bool], log: Log) -> Grid:
    """The rows without comments and document markers. A row with a tag is a token, `#Zagreb` too."""
    separator = grids.separator_of([line for line in grids.head(text, 500) if line[0] != "#"][:200])
    grid = grids.split(text, separator) if separator in "\t " else grids.parse(text, separator)
    dropped: dict[str, list[int]] = {"comment line": [], "-DOCSTART- line": []}
    for row in np.flatnonzero((grid.initials == ord("#")) | (grid.initials == ord("-"))).tolist():
        cells = grid.row(row)
        if cells[0].startswith("-DOCSTART-"):
            dropped["-DOCSTART- line"].append(row)
        elif cells[0][0] == "#" and _is_comment(cells, separator, is_tag):
            dropped["comment line"].append(row)
    for what, found in dropped.items():
        if found:
            log.add("adapted", f"Passed over {counted(len(found), what)}.", int(grid.lines[found[0]]))
    if any(dropped.values()):
        grid = grid.take(
            np.delete(np.arange(len(grid)), [row for found in dropped.values() for row in found])
        )
    if not len(grid):
        raise Refusal("empty-file", "The file has no tokens. Check that the export finished.")
    return grid


def _is_comment(cells: list[str], separator: str, is_tag: Callable[[str], bool]) -> bool:
    if _METADATA.match(separator.join(cells[:4])):
        return True
    spaced = separator == " " or cells[0].startswith("# ")
    return len(cells) == 1 or (spaced and not any(map(is_tag, cells[1:])))


def columns(grid: Grid, names: list[str] | None = None) -> Sheet:
    """Where spaces separate the columns, a row with more cells has a token with spaces in it."""
    width = len(names) if names else grid.usual_width
    extra = (grid.widths - width).clip(min=0)
    if not extra.any():
        return with_sentence_ids(grid.sheet(width, names))
    if grid.separator != " " or width == 1:
        row = int(extra.argmax() if extra.max() == 1 else np.flatnonzero(extra)[0])
        message = (
            f"Found {grid.widths[row]} fields, where other lines have {width}. "
            "Look for two lines that ran together, or a separator inside a token."
        )
        raise Refusal("unreadable", message, int(grid.lines[row]))
    sheet = grid.sheet(width, names, extra)
    for row in np.flatnonzero(extra).tolist():
        sheet.columns[0][row] = " ".join(grid.row(row)[: extra[row] + 1])
    return sheet


def with_sentence_ids(sheet: Sheet) -> Sheet:
    """A column of sentence ids gives the breaks in place of blank lines, and leaves the sheet."""
    named = [c for c, name in enumerate(sheet.names or ()) if name_words(name) in _SENTENCE_IDS]
    unbroken = sheet.starts is None or len(sheet.starts) == 1
    if len(sheet.columns) < 2 or not (named or (unbroken and len(sheet.columns) > 2 and not sheet.names)):
        return sheet
    column = named[0] if named else 0
    ids = np.array(sheet.columns[column], dtype=object)
    starts = np.flatnonzero(np.concatenate([[True], ids[1:] != ids[:-1]]))
    if not named and not len(set(ids)) == len(starts) <= len(ids) / 2:
        return sheet
    others = [c for c in range(len(sheet.columns)) if c != column]
    names = sheet.names and [sheet.names[c] for c in others]
    return replace(sheet, columns=[sheet.columns[c] for c in others], names=names, starts=starts)

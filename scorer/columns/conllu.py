"""CoNLL-U and CoNLL-U Plus. An entity tag in MISC becomes a column of its own, `ner`.

The conllu package reads each distinct ID and MISC value once, rather than an object for each token.
"""

import re
from dataclasses import replace

import numpy as np

from scorer.columns import grid as grids
from scorer.columns.roles import role
from scorer.columns.sheet import Sheet
from scorer.problems import Refusal, quoted

_FIRST_ROW = re.compile(r"1(-\d+)?(\t[^\t]*){9}$")
_PLUS = re.compile(r"#\s*global\.columns\s*=(.*)")
_TAG_KEYS = ("ner", "ne", "namedentity")


def recognises(text: str) -> bool:
    lines = grids.head(text)
    first_row = next((line for line in lines if line[0] != "#"), "")
    return bool(lines and _PLUS.match(lines[0])) or bool(_FIRST_ROW.match(first_row.rstrip(" \t")))


def read(text: str) -> Sheet:
    from conllu.parser import DEFAULT_FIELDS

    plus = _PLUS.match(grids.head(text)[0])
    names = plus[1].lower().split() if plus else list(DEFAULT_FIELDS)
    grid = grids.split(text, "\t")
    grid = grid.take((grid.initials != ord("#")) | ((grid.widths > 1) & (names[:1] != ["id"])))
    if not len(grid):
        raise Refusal("empty-file", "The file has no tokens. Check that the export finished.")
    for row in np.flatnonzero(grid.widths != len(names))[:1]:
        message = f"Found {grid.widths[row]} fields, expected {len(names)} with tabs between them."
        raise Refusal("unreadable", f"{message} Write _ for an empty field.", int(grid.lines[row]))
    sheet = grid.sheet(len(names), names)
    if "id" in names:
        sheet = _with_ranges(sheet, names.index("id"))
    columns = list(sheet.columns)
    for column, name in enumerate(names):
        if role(name) in ("label", "prediction", "gold"):
            columns[column] = ["O" if cell in ("*", "_") else cell for cell in columns[column]]
    tags = _tags(columns[names.index("misc")]) if "misc" in names else None
    if tags is None or sheet.having("label", "prediction"):
        return replace(sheet, columns=columns)
    return replace(sheet, columns=[*columns, tags], names=[*names, "ner"])


def _with_ranges(sheet: Sheet, column: int) -> Sheet:
    """Marks multiword rows (7-8), and drops empty nodes (7.1), which are no part of the text."""
    from conllu.exceptions import ParseException
    from conllu.parser import parse_id_value

    marks = {}
    for cell in dict.fromkeys(sheet.columns[column]):
        try:
            parsed = parse_id_value(cell)
        except (ParseException, ValueError):
            message = f"Found the ID {quoted(cell)}, expected a word number such as 7 or a range such as 7-8."
            raise Refusal("unreadable", message, sheet.line(sheet.columns[column].index(cell))) from None
        marks[cell] = parsed[1] if isinstance(parsed, tuple) else ""
    if "." in marks.values():
        sheet = sheet.without([row for row, cell in enumerate(sheet.columns[column]) if marks[cell] == "."])
    return replace(sheet, ranges=[row for row, cell in enumerate(sheet.columns[column]) if marks[cell]])


def _tags(misc: list[str]) -> list[str] | None:
    """A row with no tag is `O`, as long as some row has one."""
    from conllu.parser import parse_dict_value

    found = {}
    for cell in set(misc):
        for key, value in (parse_dict_value(cell) or {}).items():
            if key.lower() in _TAG_KEYS:
                found[cell] = value or ""
    return [found.get(cell, "O") for cell in misc] if found else None


def words_only(sheet: Sheet) -> Sheet:
    """Drops the multiword rows. Stanza tags that row and not its words, so they inherit its tag."""
    ids, tags = sheet.named("id"), sheet.named("ner")
    if ids is not None and tags is not None:
        cells = list(sheet.columns[tags])
        for row in sheet.ranges:
            first, last = map(int, sheet.columns[ids][row].split("-"))
            words = range(row + 1, min(row + 2 + last - first, len(cells)))
            if cells[row][1:2] == "-" and all(cells[word] == "O" for word in words):
                for word in words:
                    opens = word == row + 1 and cells[row][0] in "BSU"
                    cells[word] = ("B" if opens else "I") + cells[row][1:]
        sheet = replace(sheet, columns=[cells if c == tags else old for c, old in enumerate(sheet.columns)])
    return replace(sheet.without(sheet.ranges), ranges_left_out=len(sheet.ranges))

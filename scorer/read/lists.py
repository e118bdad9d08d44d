"""Lists inside one cell: typed, or in text as JSON, Python, pandas and NumPy write them."""

import ast
import json
import re
import warnings

from scorer.base.problems import Refusal
from scorer.read.cells import Cell, Cells, Record, cell_of, text_of, unquoted

QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_PLAIN_STRINGS = re.compile(r'\[(?:"[^"\\]*+",? ?)*+\]')  # a JSON list of strings without escapes
_NUMPY = re.compile(r"np\.\w+\(([^()]*)\)")
_BRACKETS = ("[]", "()", "{}")
_PARSE_ERRORS = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError, Refusal)


def is_list(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return isinstance(cell, tuple)
    text = unquoted(cell)
    return text[:1] + text[-1:] == "[]"


def parsed(cell: Cell) -> Cell:
    """Parse text as a JSON or Python literal, or return None if it is neither. Other cells are unchanged."""
    if not isinstance(cell, str):
        return cell
    try:
        return cell_of(json.loads(cell))
    except _PARSE_ERRORS:
        try:
            with warnings.catch_warnings(action="ignore"):  # Python warns of invalid escape sequences
                return cell_of(ast.literal_eval(_NUMPY.sub(r"\1", cell)))
        except _PARSE_ERRORS:
            return None


def flat(cell: Cell) -> Cells | None:
    """Return the parts of a list, or None if the cell is not a list. In text, the commas are optional."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, tuple) else None
    if _PLAIN_STRINGS.fullmatch(cell):
        return cell.split('"')[1::2]
    text = _NUMPY.sub(r"\1", unquoted(cell))
    if text[:1] + text[-1:] not in _BRACKETS:
        return [] if text == "set()" else None
    return _bracketed_parts(text)


def _bracketed_parts(text: str) -> Cells | None:
    """Return the parts between a text's outer brackets, or None if the text is a record."""
    inside = text[1:-1]
    outside_quotes = QUOTED.sub("", inside)
    if not set(outside_quotes).isdisjoint("[{:") and isinstance(whole := parsed(text), tuple | Record):
        return whole if isinstance(whole, tuple) else None  # nested data is never split at its commas
    if not outside_quotes.strip(", \n"):
        return [text_of(parsed(part)) if "\\" in part else part[1:-1] for part in QUOTED.findall(inside)]
    parts = inside.split(",") if "," in inside else inside.split()
    return [stripped.strip("'\"") for stripped in map(str.strip, parts) if stripped]


def words(cell: Cell) -> Cells:
    """Return the parts of a list, or the words of a text."""
    if is_list(cell):
        return flat(cell) or []
    if isinstance(cell, str):
        return cell.split()
    return [] if cell is None else [cell]


def is_structure(cell: Cell) -> bool:
    """Return whether the cell is a list or a record, or text that spells one."""
    if isinstance(cell, str) and cell.lstrip()[:1] in ("[", "{"):
        cell = parsed(cell.strip())
    return isinstance(cell, tuple | Record)

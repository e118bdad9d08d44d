"""Lists inside one cell, as JSON, Python, pandas and NumPy write them."""

import ast
import json
import re
import warnings
from typing import Any

from scorer.columns.sheet import unquoted

_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_NUMPY = re.compile(r"np\.\w+\(([^()]*)\)")
_BRACKETS = ("[]", "()", "{}")
_DAMAGE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


def is_list(cell: str) -> bool:
    cell = unquoted(cell)
    return cell[:1] + cell[-1:] == "[]"


def parsed(cell: str) -> Any:
    """Of any depth. None if it is neither JSON nor Python."""
    try:
        return json.loads(cell)
    except _DAMAGE:
        try:
            with warnings.catch_warnings(action="ignore"):  # of odd escapes
                return ast.literal_eval(_NUMPY.sub(r"\1", cell))
        except _DAMAGE:
            return None


def flat(cell: str) -> list[str] | None:
    """The texts in a list of texts or numbers, with commas between them or not. None if it is no list."""
    cell = _NUMPY.sub(r"\1", unquoted(cell))
    if cell[:1] + cell[-1:] not in _BRACKETS:
        return [] if cell == "set()" else None
    inside = cell[1:-1]
    if not _QUOTED.sub("", inside).strip(", \n"):
        return [str(parsed(text)) if "\\" in text else text[1:-1] for text in _QUOTED.findall(inside)]
    parts = inside.split(",") if "," in inside else inside.split()
    return [part.strip().strip("'\"") for part in parts if part.strip()]


def words(cell: str) -> list[str]:
    """A list, or words with spaces between them."""
    return (flat(cell) or []) if is_list(cell) else cell.split()

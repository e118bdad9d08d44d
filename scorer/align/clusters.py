"""Finding the clusters that are resampled as a whole: those that a layout names, or the gold's documents."""

from __future__ import annotations

import re

import numpy as np

from scorer.base.arrays import Array, Ints
from scorer.base.problems import Refusal
from scorer.read.document import Document
from scorer.read.layout import DOCUMENT, Column
from scorer.read.names import name_words
from scorer.read.table import Table

ENOUGH = 10  # with at least this many documents or queries, they are resampled as clusters by default
_NEW_DOCUMENT = re.compile(
    r"\n(-DOCSTART-|#[ \t]*(newdoc\b|begin document|[\w:.-]*doc(ument)?[_ -]?id[ \t]*=)).*"
)
_NAMES_OF_DOCUMENTS = frozenset(
    noun + ending
    for noun in ("doc", "document")
    for ending in ("", "id", "idx", "index", "key", "name", "no", "num", "number")
)


def groups(table: Table, column: Column | None, noun: str) -> Array | None:
    """Return each item's group by name, so that tasks over the same documents share their resamples."""
    place = table.single(column)
    if place is None:
        return None
    names = [text.strip() for text in table.texts(place)]
    if "" in names:
        raise Refusal("missing-value", f"This item has no {noun}.", table.line(names.index("")))
    return np.array(names, object)


def in_a_column(table: Table) -> Array | None:
    """Return each item's document, if a column is named like `doc_id`. A blank cell is its own document."""
    for place, title in enumerate(table.names or ()):
        if "".join(name_words(title)) in _NAMES_OF_DOCUMENTS:
            names = [text.strip() or f"\n{row}" for row, text in enumerate(table.texts(place))]
            if len(set(names)) < len(names):
                return np.array(names, object)
    return None


def by_marks(document: Document, lines: Ints, given: Column | None) -> Ints | None:
    """Return the document that each of these lines is in. A repeated id does not start a new document.

    `given` is the layout's `cluster`. If it asks for documents and the file marks none, that is an error.
    """
    text = "" if document.tree else "\n" + document.text
    opening_lines = []
    line = 0
    counted_to = 0
    previous = ""
    for mark in _NEW_DOCUMENT.finditer(text):
        line += text.count("\n", counted_to, mark.end())
        counted_to = mark.end()
        if "=" not in mark[0] or mark[0] != previous:
            opening_lines.append(line)
        previous = mark[0]
    if not opening_lines and given == DOCUMENT:
        message = "The gold marks no documents, by -DOCSTART-, `# newdoc` or `# document_id = `."
        raise Refusal("broken-gold", message)
    return np.searchsorted(opening_lines, lines, "right") if opening_lines else None

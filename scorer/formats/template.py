"""The form in which the scorer itself writes runs and gold, which needs no inference."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from scorer.base.arrays import Ints, starts_of
from scorer.read import delimited
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.table import Table

ROWS = Layout(separator="\t", header=True, id="id", label="prediction")
TOKENS = Layout(separator="\t", header=False, text=1, label=2)


def has_rows(document: Document) -> bool:
    return document.text.startswith("id\tprediction\n")


def has_tokens(document: Document, layout: Layout, tokens: list[str], lengths: Ints) -> bool:
    """Return whether a file has `token<TAB>tag` for exactly these tokens and sentences, and nothing else.

    The check has to split the file, so on success it caches the table in the document for this layout.
    """
    if not document.text.startswith(f"{tokens[0]}\t"):
        return False
    sentences = document.text.rstrip("\n").split("\n\n", len(lengths))
    if [sentence.count("\t") for sentence in sentences] != lengths.tolist():
        return False
    cells = "\t".join(sentences).replace("\n", "\t").split("\t", 2 * len(tokens))
    if len(cells) != 2 * len(tokens) or cells[::2] != tokens:
        return False
    lines = np.arange(1, len(tokens) + 1) + np.repeat(np.arange(len(lengths)), lengths)
    document.tables[layout.shape, "token"] = Table(
        [tokens, cells[1::2]], lines, starts=starts_of(lengths), is_text=True
    )
    return True


def of_gold_rows(document: Document, blind: bool) -> Layout | None:
    """Return the layout of a table as `gold fetch` and `gold blind` write it."""
    if blind:
        return replace(ROWS, label=None) if document.text.startswith(("id\t", "id\n")) else None
    is_plain = document.text.startswith(("id\tlabel\t", "id\tlabel\n")) and "\n#" not in document.text
    return replace(ROWS, label="label") if is_plain else None


def of_gold_tokens(document: Document, tags: Collection[str]) -> Layout | None:
    """Return the layout of a file in which each line has a token, a tab and one of these tags."""
    if not document.is_delimited("token") or document.worksheets:
        return None
    grid = delimited.all_rows(document, TOKENS, "token")
    is_plain = len(grid) > 0 and (grid.widths == 2).all() and set(grid.last_cells).issubset(tags)
    return TOKENS if is_plain else None

"""The template's own form, which is recognised before anything is guessed, and is never doubted."""

from __future__ import annotations

import numpy as np

from scorer.base.arrays import LABEL, Ints, starts_of
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.reader import Columns
from scorer.read.table import Table

_ROWS = Layout(separator="\t", header=True, id="id", label="prediction")
_TOKENS = Layout(separator="\t", header=False, text=1, label=2)


def of_rows(document: Document) -> Layout | None:
    """Return the layout of a file with the header `id<TAB>prediction`."""
    return _ROWS if document.text.startswith("id\tprediction\n") else None


def of_tokens(document: Document, tokens: list[str], lengths: Ints) -> Columns | None:
    """Read a file that has `token<TAB>tag` for exactly these tokens and sentences, and nothing else."""
    if not document.text.startswith(f"{tokens[0]}\t"):
        return None
    sentences = document.text.rstrip("\n").split("\n\n", len(lengths))
    if [sentence.count("\t") for sentence in sentences] != lengths.tolist():
        return None
    cells = "\t".join(sentences).replace("\n", "\t").split("\t", 2 * len(tokens))
    if len(cells) != 2 * len(tokens) or cells[::2] != tokens:
        return None
    lines = np.arange(1, len(tokens) + 1) + np.repeat(np.arange(len(lengths)), lengths)
    table = Table([tokens, cells[1::2]], lines, starts=starts_of(lengths), is_text=True)
    return Columns(table, _TOKENS, id=None, text=0, fields={LABEL: (1,)})

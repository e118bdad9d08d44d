"""Telling the kind of task from a gold file alone."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePath

from scorer.align.values import is_number, whole_number
from scorer.columns import conllu, reader
from scorer.columns.document import Document
from scorer.columns.layout import Layout
from scorer.guess import gold_table, gold_tokens
from scorer.problems import Refusal

_ASSIN = {"rte": ("classification", "entailment"), "sts": ("regression", "similarity")}
_MOST_CLASSES = 30  # whole numbers with more distinct values are a scale


@dataclass(frozen=True)
class Detected:
    kind: str
    suffix: str = ""  # of its name, where the file holds several tasks
    column: str | None = None


def _is_tagging(path: PurePath, document: Document) -> bool:
    if path.suffix.lower() in (".conll", ".conllu", ".conllup", ".iob", ".iob2", ".bio", ".ner"):
        return True
    if document.syntax == "xml":
        return False
    if conllu.recognises(document.text):
        return True
    try:
        sheet = reader.sheet_of(document, gold_tokens.shape(document, Layout(), ()), "token")
    except Refusal:
        return False
    possible = sheet.having("gold", "label")[-1:] or (
        range(len(sheet.columns)) if sheet.starts is not None and len(sheet.starts) > 1 else [-1]
    )
    if any(
        gold_tokens.holds_entity_tags(cells := sheet.columns[c]) and set(cells) != {"O"} for c in possible
    ):
        return True
    # Other tags, such as parts of speech, show in the blank lines and the repeats in the first column.
    repeats = len(set(sheet.columns[0])) < len(sheet) and '"\n' not in document.text
    return not document.tree and sheet.starts is not None and len(sheet.starts) > 2 and repeats


def tasks_in(path: PurePath, document: Document, kind: str | None) -> list[Detected]:
    if kind == "tagging" or (kind is None and _is_tagging(path, document)):
        return [Detected("tagging")]
    layout = gold_table.shape(document, Layout(), "value")
    sheet = reader.sheet_of(document, layout, "value")
    if sheet.named("label") is None and all(sheet.named(column) is not None for _, column in _ASSIN.values()):
        return [
            Detected(its, suffix, column) for suffix, (its, column) in _ASSIN.items() if kind in (None, its)
        ]
    columns = reader.read(document, gold_table.propose(document, Layout(), "value", None, False), "value")
    cells = {cell.strip() for cell in columns.labels} - {""}
    numbers = sum(map(is_number, cells)) > 0.8 * len(cells)
    scale = len(cells) > _MOST_CLASSES or any(whole_number(cell) is None for cell in cells)
    return [Detected(kind or ("regression" if numbers and scale else "classification"))]

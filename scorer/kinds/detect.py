"""Telling the kind of task from a gold file alone. A metric has no say, unless only one kind has it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePath

from scorer.align.values import is_number, whole_number
from scorer.columns import conllu, reader
from scorer.columns.document import Document
from scorer.columns.layout import LINE, WHITESPACE, Layout
from scorer.columns.sheet import is_prose
from scorer.guess import gold_table, gold_tokens
from scorer.guess.clues import GoldClues, is_mark
from scorer.problems import Log, Refusal

_ASSIN = {"rte": ("classification", "entailment"), "sts": ("regression", "similarity")}
_TAGGED = (".conll", ".conllu", ".conllup", ".conll03", ".iob", ".iob2", ".bio", ".ner", ".tags")
_MOST_CLASSES = 30  # whole numbers with more distinct values are a scale


@dataclass(frozen=True)
class Detected:
    kind: str
    suffix: str = ""  # of its name, where the file holds several tasks
    column: str | None = None


def _is_tagging(path: PurePath, document: Document, told: Layout) -> bool:
    if any(suffix.lower() in _TAGGED for suffix in path.suffixes[-2:]) or told.sentence:
        return True
    if document.syntax == "xml":
        return False
    if conllu.recognises(document.text):
        return True
    try:
        layout = gold_tokens.shape(document, told, GoldClues(), Log())
        sheet = reader.sheet_of(document, layout, "token")
    except Refusal:
        return False
    sentences = len(sheet.sentence_starts)
    possible = sheet.having("gold", "label") or (range(len(sheet.columns)) if sentences > 1 else [-1])
    if any(
        gold_tokens.holds_entity_tags(cells := sheet.columns[c]) and set(cells) != {"O"} for c in possible
    ):
        return True
    if document.tree or layout.listed is not None:  # lists of labels are tags only beside as many tokens
        return sentences > 1 and any(all(sheet.columns[c]) for c in sheet.having("token"))
    if layout.sentence == LINE:
        return len(sheet) > 3 * sentences
    # Other tags, such as parts of speech, show in the blank lines and the repeats in the first column.
    first = sheet.columns[0]
    if len(sheet.columns) == 1 and (sentences > len(sheet) / 4 or all(map(is_number, first[1:]))):
        return False  # values, of which some are blank
    paragraphs = '"\n' in document.text and layout.separator not in ("\t", WHITESPACE)
    return (
        sentences > 2
        and len(set(first)) < len(first)
        and not paragraphs
        and not any(map(is_prose, sheet.columns))
    )


def tasks_in(
    path: PurePath, document: Document, told: Layout, kinds: Collection[str], log: Log
) -> list[Detected]:
    """`kinds` are those that it may be of."""
    if "tagging" in kinds and (len(kinds) == 1 or _is_tagging(path, document, told)):
        return [Detected("tagging")]
    sheet = reader.sheet_of(document, gold_table.shape(document, told, GoldClues(), "value", Log()), "value")
    both = all(sheet.named(column) is not None for _, column in _ASSIN.values())
    if both and sheet.named("label") is None and told.label is None:
        return [Detected(kind, suffix, column) for suffix, (kind, column) in _ASSIN.items() if kind in kinds]
    if len(kinds) == 1:
        return [Detected(*kinds)]
    layout = gold_table.propose(document, told, GoldClues(), "value", Log())
    cells = {cell.strip() for cell in reader.read(document, layout, "value").labels if not is_mark(cell)}
    numbers = sum(map(is_number, cells)) > 0.8 * len(cells)
    scale = len(cells) > _MOST_CLASSES or any(whole_number(cell) is None for cell in cells)
    return [Detected("regression" if numbers and scale else "classification")]

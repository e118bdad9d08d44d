"""Telling the kind of task from a gold file alone. A metric only tells a scale from numbered classes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from scorer import formats
from scorer.base.arrays import LABEL
from scorer.base.choosing import Question
from scorer.base.problems import Log, Refusal, quoted
from scorer.fields.label_sets import are_flags, parts_of
from scorer.fields.spans import NoSpans, spans_in
from scorer.formats.base import Wanted
from scorer.guess import gold_table, gold_tokens
from scorer.guess.clues import GoldClues, holds_entity_tags
from scorer.read import conllu, lists, reader
from scorer.read.cells import (
    Cells,
    Record,
    bare_number,
    flag_of,
    is_mark,
    is_number,
    is_prose,
    texts_of,
    whole_number,
)
from scorer.read.document import Document
from scorer.read.layout import LINE, WHITESPACE, Form, Layout

_ASSIN = {"rte": ("classification", "entailment"), "sts": ("regression", "similarity")}
_TAGGED = (".conll", ".conllu", ".conllup", ".conll03", ".iob", ".iob2", ".bio", ".ner", ".tags")
_SEEN = 200  # items
_FEW_FORMS = 5  # that are tags by chance, as TO is
_MOST_CLASSES = 30  # whole numbers with more distinct values are a scale


@dataclass(frozen=True)
class Detected:
    kind: str
    suffix: str = ""  # of its name, where the file holds several tasks
    column: str | None = None
    has_any_labels: bool = False


def _is_tagging(path: PurePath, document: Document, told: Layout) -> bool:
    if any(suffix.lower() in _TAGGED for suffix in path.suffixes[-2:]) or told.sentence:
        return True
    if document.syntax == "xml":
        return False
    if conllu.recognises(document.text):
        return True
    try:
        layout = gold_tokens.shape(document, told, GoldClues(), Log())
        table = reader.table_of(document, layout, "token")
    except Refusal:
        return False
    sentences = len(table.sentence_starts)
    possible = table.having("gold", "label") or (range(table.width) if sentences > 1 else [-1])
    if any(holds_entity_tags(cells := table.texts(c)) and set(cells) != {"O"} for c in possible):
        return True
    if document.tree or layout.listed is not None:  # lists of labels are tags only beside as many tokens
        return sentences > 1 and any(all(table.texts(c)) for c in table.having("token"))
    if layout.sentence == LINE:
        return len(table) > 3 * sentences
    # Other tags, such as parts of speech, show in the blank lines and the repeats in the first column.
    first = table.texts(0)
    if table.width == 1 and (sentences > len(table) / 4 or all(map(is_number, first[1:]))):
        return False  # values, of which some are blank
    paragraphs = '"\n' in document.text and layout.separator not in ("\t", WHITESPACE)
    return (
        sentences > 2
        and len(set(first)) < len(first)
        and not paragraphs
        and not any(is_prose(table.texts(column)) for column in range(table.width))
    )


def tasks_in(
    path: PurePath, document: Document, told: Layout, kinds: Collection[str], given: bool, log: Log
) -> list[Detected]:
    """Return the file's tasks. `kinds` fit the caller's keys. With `given`, the caller named one."""
    wanted = Wanted(next(iter(kinds)) if len(kinds) == 1 else None)
    if in_a_format := formats.recognised(document, told, wanted):
        kind = wanted.kind if given else in_a_format[1].kind
        if kind:
            return [Detected(kind)]
        document, told = formats.applied(document, told, wanted, Log())
    if set(kinds) <= {"conllu", "text"} or (
        "conllu" in kinds and not told.fields and conllu.is_a_treebank(document.text)
    ):
        return [Detected("conllu" if "conllu" in kinds else "text")]
    if told.score is not None and told.label is None and not given:
        return [Detected("classification")]
    is_spans = not given and _holds_spans(document, told)
    if ("tagging" in kinds) if given else (not is_spans and _is_tagging(path, document, told)):
        return [Detected("tagging", has_any_labels=_has_forms_for_tags(document, told))]
    if both := _assin(document, told, kinds):
        return both
    if given or is_spans:
        return [Detected("spans" if is_spans else next(iter(kinds)))]
    cells = _labels(document, told, None if "multilabel" in kinds else "value", "classification" not in kinds)
    return [Detected(_of_values(cells, kinds, log))]


def _has_forms_for_tags(document: Document, told: Layout) -> bool:
    """Return whether many tags are their own tokens, as lemmas and normal forms are."""
    try:
        layout = gold_tokens.propose(document, told, GoldClues(is_open=True), Log())
        columns = reader.read(document, layout, "token")
    except Refusal:
        return False
    tags = texts_of(columns.cells()[LABEL])
    pairs = zip(columns.texts(columns.text) or (), tags, strict=False)
    unchanged = {tag for token, tag in pairs if token == tag and any(map(str.isalpha, tag))}
    return len(unchanged) > max(len(set(tags)) / 4, _FEW_FORMS)


def _assin(document: Document, told: Layout, kinds: Collection[str]) -> list[Detected]:
    if told.label is not None or not any(kind in kinds for kind, _ in _ASSIN.values()):
        return []
    table = reader.table_of(document, gold_table.shape(document, told, GoldClues(), "value", Log()), "value")
    if table.named("label") is not None or any(table.named(column) is None for _, column in _ASSIN.values()):
        return []
    return [Detected(kind, suffix, column) for suffix, (kind, column) in _ASSIN.items() if kind in kinds]


def _labels(document: Document, told: Layout, form: Form | None, label_sets: bool = False) -> Cells:
    """Return the gold's labels, with their lists as they are written, where JSON has any."""
    form = form or ("list" if document.tree or isinstance(told.label, tuple) else "value")
    layout = gold_table.propose(document, told, GoldClues(label_sets=label_sets), form, Log())
    cells = reader.read(document, layout, form).cells()[LABEL]
    return [cell.strip() if isinstance(cell, str) else cell for cell in cells if not is_mark(cell)]


def _holds_spans(document: Document, told: Layout) -> bool:
    """Return whether the labels are pairs or records, or positions of which most follow one another."""
    try:
        cells = (
            _labels(document, told, None)[:_SEEN] if "[" in document.text[:100_000] or document.tree else []
        )
        parsed = list(map(lists.parsed, cells))
        spans = [span for value in parsed for span in spans_in(value)]
    except (Refusal, NoSpans):
        return False
    values = [value for value in parsed if isinstance(value, tuple)]
    nested = any(isinstance(part, tuple | Record) for value in values for part in value)
    distinct = all(len(set(map(str, value))) == len(value) for value in values)
    return bool(spans) and (
        nested or (distinct and sum(span.end - span.start for span in spans) > 3 * len(spans))
    )


def _of_values(cells: Cells, kinds: Collection[str], log: Log) -> str:
    records = [tuple(cell.values()) for cell in cells if isinstance(cell, Record)]
    if cells and len(records) == len(cells):
        if "classification" in kinds:
            _doubt_one_hot(records, log)
        return "multilabel"
    distinct = set(texts_of(cells))
    numbers = sum(map(is_number, distinct)) > 0.8 * len(distinct)
    scale = len(distinct) > _MOST_CLASSES or any(whole_number(bare_number(cell)) is None for cell in distinct)
    if distinct and all(map(lists.is_list, distinct)) and not (numbers and scale):
        rows = [lists.flat(cell) or () for cell in set(cells)]
        repeats_a_label = any(len(set(row)) < len(row) for row in rows) and not are_flags(rows)
        if "classification" in kinds and are_flags(rows):
            _doubt_one_hot(rows, log)
        return "tagging" if repeats_a_label and "tagging" in kinds else "multilabel"
    if numbers and "regression" in kinds and (scale or "classification" not in kinds):
        if "multilabel" in kinds:
            _doubt_decimal_commas(distinct, log)
        return "regression"
    joined = [
        cell
        for cell in distinct
        if len(parts := parts_of(cell, lambda _: False)) > 1 and not distinct.isdisjoint(parts)
    ]
    if "multilabel" not in kinds or not joined:
        return "classification"
    if "classification" in kinds:
        question = Question(
            f"the gold's {quoted(min(joined))}", "Say which with --kind multilabel or --kind classification."
        )
        question.doubt("a set of labels", "one class", log)
    return "multilabel"


def _doubt_one_hot(rows: Sequence[Cells], log: Log) -> None:
    if all(sum(flag_of(part) or 0 for part in row) == 1 for row in rows):
        remedy = "Say --kind multilabel, or give each item's class by name or number."
        Question("the gold's zeros and ones", remedy).doubt("sets of one label", "one-hot classes", log)


def _doubt_decimal_commas(texts: set[str], log: Log) -> None:
    """Warn of `4,9` where the parts of nearly all such cells stand alone in others, as class numbers do."""
    with_commas = sorted(text for text in texts if "," in text)
    like_sets = [
        text for text in with_commas if len(set(parts := text.split(","))) > 1 and texts.issuperset(parts)
    ]
    if len(like_sets) > 0.8 * len(with_commas):
        remedy = "Say which with --kind regression or --kind multilabel."
        Question(f"the gold's {quoted(like_sets[0])}", remedy).doubt("a number", "a set of labels", log)

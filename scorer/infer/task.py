"""The task of a gold file that has no suite. Its kind follows from the gold's answers and the run's."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from scorer import formats
from scorer.base.arrays import LABEL
from scorer.base.problems import Log, Refusal, quoted
from scorer.fields.label_sets import parts_of
from scorer.fields.spans import NoSpans, spans_in
from scorer.formats import trec
from scorer.formats.base import Wanted
from scorer.infer import gold as gold_layouts
from scorer.infer import shape
from scorer.infer.columns import FEW_ROWS, Column, are_entity_tags
from scorer.infer.doubts import doubt, narrowed
from scorer.infer.gold import Evidence
from scorer.infer.header import Hints
from scorer.kinds import KINDS
from scorer.read import conllu, lists, reader
from scorer.read.cells import (
    Cells,
    Record,
    bare_number,
    flag_of,
    is_mark,
    is_number,
    is_prose,
    number_of,
    texts_of,
    whole_number,
)
from scorer.read.document import Document
from scorer.read.layout import LINE, WHITESPACE, Form, Layout
from scorer.read.table import Table

_ASSIN = {"rte": ("classification", "entailment"), "sts": ("regression", "similarity")}
_TAGGED = (".conll", ".conllu", ".conllup", ".conll03", ".cupt", ".iob", ".iob2", ".bio", ".ner", ".tags")
_OF_SPLITS = ("split", "set", "subset", "partition", "part", "fold")
_TEST_SETS = ("test", "dev", "validation", "valid", "val")  # the first that a file has is its gold
_ITEMS_SEEN = 200
_MOST_COLUMNS = 200  # of a run, that are looked at
_FEW_FORMS = 5  # that are tags by chance, as TO is
_MOST_CLASSES = 30  # whole numbers with more distinct values may be a scale


@dataclass(frozen=True)
class Inferred:
    kind: str
    layout: Layout | None = None  # of the gold, if it depends on the run
    suffix: str = ""  # of the task's name, where the file holds several tasks
    column: str | None = None
    has_any_labels: bool = False
    format: str | None = None  # of the gold, where that decides how the task is scored


def tasks_in(
    path: PurePath, document: Document, told: Layout, evidence: Evidence, run: Document | None, log: Log
) -> list[Inferred]:
    """Return the file's tasks. `evidence.kinds` are those that fit the caller's settings."""
    kinds = evidence.kinds
    wanted = Wanted(next(iter(kinds)) if len(kinds) == 1 else None)
    if in_a_format := formats.recognised(document, told, wanted):
        if kind := wanted.kind or in_a_format[1].kind:
            return [Inferred(kind)]
        document, told = formats.applied(document, told, wanted, Log())
    if told.start and "spans" in kinds:
        return [Inferred("spans")]
    if _is_for_retrieval(path, document, told, run) and not {"regression", "classification"}.isdisjoint(
        kinds
    ):
        return [Inferred("regression", format=trec.NAME)]
    if "conllu" in kinds and (len(kinds) == 1 or (not told.fields and conllu.is_a_treebank(document.text))):
        return [Inferred("conllu")]
    has_spans = "spans" in kinds and _holds_spans(document, told)
    if "tagging" in kinds and (len(kinds) == 1 or (not has_spans and _is_tagging(path, document, told))):
        evidence = replace(evidence, run=_columns_of(run, "token"))
        has_any_labels = evidence.is_open or _has_forms_for_tags(document, told, evidence)
        layout = gold_layouts.layout_of(
            document, told, "token", replace(evidence, is_open=has_any_labels), log
        )
        return [Inferred("tagging", None if in_a_format else layout, has_any_labels=has_any_labels)]
    if both := _assin(document, told, kinds):
        return both

    form: Form = "list" if document.tree or isinstance(told.label, tuple) else "value"
    evidence = replace(evidence, run=_columns_of(run, "list"))
    layout = gold_layouts.layout_of(document, told, form, evidence, Log())
    kind = wanted.kind or (
        "spans" if has_spans else _kind_of(reader.table_of(document, layout, form), layout, evidence, log)
    )
    # How a file is cut can depend on its kind, as blank lines do, so the kind settles the layout.
    of_the_kind = KINDS[kind]()
    evidence = replace(
        evidence,
        kinds=[kind],
        is_open=evidence.is_open or of_the_kind.is_open,
        blanks_are_items=evidence.blanks_are_items or of_the_kind.blanks_are_values,
    )
    form = "list" if kind == "text" else of_the_kind.alignment.form
    layout = gold_layouts.layout_of(document, told, form, evidence, log)
    return [Inferred(kind, None if in_a_format else layout)]


def _is_for_retrieval(path: PurePath, document: Document, told: Layout, run: Document | None) -> bool:
    """Return whether the gold is TREC's qrels. Its name or a TREC run lets its second column be anything."""
    if told.format or told.fields:
        return told.format == trec.NAME
    is_expected = "qrel" in path.name.lower() or (run is not None and trec.is_a_run(run))
    return trec.has_qrels(document, is_expected)


def test_rows(document: Document, told: Layout) -> dict[str, str] | None:
    """Return the `where` that keeps the test set, if a column says which split each row is in."""
    try:
        table = reader.table_of(
            document, gold_layouts.shape_of(document, told, "value", Evidence(), Log()), "value"
        )
    except Refusal:
        return None
    for place in [place for name in _OF_SPLITS if (place := table.named(name)) is not None]:
        splits = {text.strip().casefold(): text.strip() for text in table.texts(place)}
        for name in [name for name in _TEST_SETS if name in splits]:
            return {table.name(place): splits[name]}
    return None


def _columns_of(run: Document | None, form: Form) -> list[Column]:
    """Return a run's columns, as far as they can be told without the gold."""
    if run is None:
        return []
    hints = Hints(layout="run_layout", is_answer=lambda cell: form == "token" and are_entity_tags([cell]))
    try:
        run, layout = formats.applied(run, Layout(), Wanted(None, is_run=True), Log())
        form = "value" if form == "list" and run.is_delimited(form) else form
        table = reader.table_of(run, shape.of(run, layout, form, hints, Log()), form)
    except Refusal:
        return []
    return [Column(table, place) for place in range(min(table.width, _MOST_COLUMNS))]


def _is_tagging(path: PurePath, document: Document, told: Layout) -> bool:
    if any(suffix.lower() in _TAGGED for suffix in path.suffixes[-2:]) or told.sentence:
        return True
    if document.syntax == "xml" or conllu.recognises(document.text):
        return document.syntax != "xml"
    try:
        layout = gold_layouts.shape_of(document, told, "token", Evidence(), Log())
        table = reader.table_of(document, layout, "token")
    except Refusal:
        return False
    sentences = len(table.sentence_starts)
    possible = table.having("gold", "label") or (range(table.width) if sentences > 1 else [-1])
    if any(are_entity_tags(cells := table.texts(place)) and set(cells) != {"O"} for place in possible):
        return True
    if document.tree or layout.listed is not None:  # lists of labels are tags only beside as many tokens
        return sentences > 1 and any(all(table.texts(place)) for place in table.having("token"))
    if layout.sentence == LINE:
        return len(table) > 3 * sentences
    # Other tags, such as parts of speech, show in the blank lines and the repeats in the first column.
    first = table.texts(0)
    if table.width == 1 and (sentences > len(table) / 4 or all(map(is_number, first[1:]))):
        return False  # values, of which some are blank
    has_paragraphs = '"\n' in document.text and layout.separator not in ("\t", WHITESPACE)
    has_prose = any(is_prose(table.texts(place)) for place in range(table.width))
    return sentences > 2 and len(set(first)) < len(first) and not has_paragraphs and not has_prose


def _has_forms_for_tags(document: Document, told: Layout, evidence: Evidence) -> bool:
    """Return whether many tags are their own tokens, as lemmas and normal forms are."""
    try:
        layout = gold_layouts.layout_of(document, told, "token", replace(evidence, is_open=True), Log())
    except Refusal:
        return False
    table = reader.table_of(document, layout, "token")
    tokens, tags = table.single(layout.text), table.single(layout.label)
    if tokens is None or tags is None:
        return False
    pairs = zip(table.texts(tokens), table.texts(tags), strict=True)
    unchanged = {tag for token, tag in pairs if token == tag and any(map(str.isalpha, tag))}
    return len(unchanged) > max(len(set(table.texts(tags))) / 4, _FEW_FORMS)


def _assin(document: Document, told: Layout, kinds: Collection[str]) -> list[Inferred]:
    """Return the two tasks of a file in ASSIN's form."""
    if told.label is not None:
        return []
    table = reader.table_of(
        document, gold_layouts.shape_of(document, told, "value", Evidence(), Log()), "value"
    )
    if table.named("label") is not None or any(table.named(column) is None for _, column in _ASSIN.values()):
        return []
    return [
        Inferred(kind, None, suffix, column) for suffix, (kind, column) in _ASSIN.items() if kind in kinds
    ]


def _holds_spans(document: Document, told: Layout) -> bool:
    """Return whether the labels are pairs or records, or positions of which most follow one another."""
    if not document.tree and "[" not in document.text[:100_000]:
        return False
    form: Form = "list" if document.tree else "value"
    try:
        layout = gold_layouts.layout_of(document, told, form, Evidence(), Log())
        cells = reader.cells_of(reader.table_of(document, layout, form), layout).get(LABEL, ())
        parsed = [lists.parsed(cell) for cell in cells[:_ITEMS_SEEN] if not is_mark(cell)]
        spans = [span for value in parsed for span in spans_in(value)]
    except (Refusal, NoSpans):
        return False
    values = [value for value in parsed if isinstance(value, tuple)]
    are_nested = any(isinstance(part, tuple | Record) for value in values for part in value)
    are_distinct = all(len(set(map(str, value))) == len(value) for value in values)
    are_stretches = are_distinct and sum(span.end - span.start for span in spans) > 3 * len(spans)
    return bool(spans) and (are_nested or are_stretches)


def _kind_of(table: Table, layout: Layout, evidence: Evidence, log: Log) -> str:
    """Return the kind of a gold that has a row for each item, and no spans."""
    kinds = evidence.kinds
    if layout.label is None:  # it has soft labels alone
        return "classification"
    cells = [cell for cell in reader.cells_of(table, layout)[LABEL] if not is_mark(cell)]
    distinct = {text.strip() for text in texts_of(cells)}
    run = narrowed(
        (
            column
            for column in evidence.run
            if column.role not in ("id", "index", "other", "gold") and not column.is_counter
        ),
        lambda column: column.role == "prediction",
        lambda column: column.type != "text",
    )
    if cells and all(isinstance(cell, Record) for cell in cells):
        return _of_sets([tuple(cell.values()) for cell in cells if isinstance(cell, Record)], kinds, log)
    column = Column(table, table.places(layout.label)[0])
    are_numbers = sum(map(is_number, distinct)) > 0.8 * len(distinct)
    has_decimals = any(whole_number(bare_number(text)) is None for text in distinct)
    if distinct and all(map(lists.is_list, distinct)) and not (are_numbers and has_decimals):
        if "text" in kinds and len(distinct) > 0.7 * len(cells) and [one.type for one in run] == ["text"]:
            return "text"
        return _of_sets([lists.flat(cell) or () for cell in set(cells)], kinds, log)
    if are_numbers and "regression" in kinds:
        return _of_numbers(distinct, has_decimals, run, kinds, log)
    joined = [
        text
        for text in distinct
        if len(parts := parts_of(text, lambda _: False)) > 1 and not distinct.isdisjoint(parts)
    ]
    if "multilabel" in kinds and len(joined) > (0.1 * len(distinct) if column.type == "text" else 0):
        if "classification" in kinds:
            message = f"The gold's {quoted(min(joined))} was taken for a set of labels, but may be one class."
            doubt(log, message, [{"kind": "multilabel"}, {"kind": "classification"}])
        return "multilabel"
    is_free_text = (
        column.type == "text" and len(table) > FEW_ROWS and not evidence.labels and not evidence.is_open
    )
    return "text" if "text" in kinds and (is_free_text or "classification" not in kinds) else "classification"


def _of_sets(rows: Sequence[Cells], kinds: Collection[str], log: Log) -> str:
    are_vectors = (
        all(flag_of(part) is not None for row in rows for part in row) and len(set(map(len, rows))) == 1
    )
    if (
        are_vectors
        and len(rows[0]) > 1
        and "classification" in kinds
        and all(sum(map(bool, map(flag_of, row))) == 1 for row in rows)
    ):
        message = "The gold's zeros and ones were taken for sets of one label, but may be one-hot classes."
        doubt(log, f"{message} For classes, give each item's by name or number.", [{"kind": "multilabel"}])
    repeats_a_label = any(len(set(row)) < len(row) for row in rows) and not are_vectors
    return "tagging" if repeats_a_label and "tagging" in kinds else "multilabel"


def _of_numbers(
    distinct: set[str], has_decimals: bool, run: Sequence[Column], kinds: Collection[str], log: Log
) -> str:
    """Tell a scale from numbered classes. Whole numbers are a scale if the run has decimals for them."""
    if has_decimals and "multilabel" in kinds:
        _doubt_decimal_commas(distinct, log)
    if has_decimals or "classification" not in kinds:
        return "regression"
    if len(distinct) > 2 and [column.type for column in run] == ["decimal"]:
        is_a_confidence = max(map(number_of, run[0].some)) <= 1 < max(map(number_of, distinct))
        return "classification" if is_a_confidence and "multilabel" in kinds else "regression"
    if len(distinct) <= _MOST_CLASSES:
        return "classification"
    numbers = [number_of(text) for text in distinct if is_number(text)]
    could_number_classes = min(numbers) >= -1 and max(numbers) < 2 * len(numbers)
    if not could_number_classes or (run and all(column.type == "decimal" for column in run)):
        return "regression" if len(run) < _MOST_CLASSES else "classification"
    message = (
        f"The gold's {len(distinct)} whole numbers were taken for classes, but may be values on a scale."
    )
    doubt(log, message, [{"kind": "classification"}, {"kind": "regression"}])
    return "classification"


def _doubt_decimal_commas(texts: set[str], log: Log) -> None:
    """Warn of `4,9` where the parts of nearly all such cells stand alone in others, as class numbers do."""
    with_commas = sorted(text for text in texts if "," in text)
    like_sets = [
        text for text in with_commas if len(set(parts := text.split(","))) > 1 and texts.issuperset(parts)
    ]
    if len(like_sets) > 0.8 * len(with_commas):
        message = f"The gold's {quoted(like_sets[0])} was taken for a number, but may be a set of labels."
        doubt(log, message, [{"kind": "regression"}, {"kind": "multilabel"}])

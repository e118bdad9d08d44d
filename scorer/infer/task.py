"""Inferring the task of a gold file that has no suite.

The task's kind follows from the gold's and a run's values.
"""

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
from scorer.infer.gold import GoldEvidence
from scorer.infer.header import Hints
from scorer.kinds import KINDS
from scorer.read import conllu, lists, reader
from scorer.read.cells import (
    Cells,
    Record,
    bare_number,
    flag_of,
    is_number,
    is_placeholder,
    is_prose,
    number_of,
    texts_of,
    whole_number,
)
from scorer.read.document import Document
from scorer.read.layout import LINE, WHITESPACE, Form, Layout
from scorer.read.table import Table

# The two tasks of the ASSIN corpus: the suffix of each name, and its kind and column.
_ASSIN = {"rte": ("classification", "entailment"), "sts": ("regression", "similarity")}
_TAGGING_SUFFIXES = (
    ".conll",
    ".conllu",
    ".conllup",
    ".conll03",
    ".cupt",
    ".iob",
    ".iob2",
    ".bio",
    ".ner",
    ".tags",
)
_SPLIT_COLUMNS = ("split", "set", "subset", "partition", "part", "fold")
_TEST_SETS = ("test", "dev", "validation", "valid", "val")  # in order of preference
_ITEMS_SAMPLED = 200
_MOST_RUN_COLUMNS = 200
_FEW_WORDS = 5  # this many words may equal their tags by chance, as TO does
_MOST_CLASSES = 30  # whole numbers with more distinct values may be a scale


@dataclass(frozen=True)
class Inferred:
    """One task that a gold file holds."""

    kind: str
    layout: Layout | None = None  # the gold's layout, if it depends on the run
    suffix: str = ""  # added to the task's name, if the file holds several tasks
    column: str | None = None
    has_any_labels: bool = False  # any text is a label
    format: str | None = None  # the gold's format, if that decides how the task is scored


def tasks_in(
    path: PurePath, document: Document, given: Layout, evidence: GoldEvidence, run: Document | None, log: Log
) -> list[Inferred]:
    """Return the file's tasks.

    `given` is the layout that the caller gave, and `evidence.kinds` are the kinds that fit its settings.
    """
    wanted = Wanted(_only_kind(evidence))
    recognised = formats.recognised(document, given, wanted)
    if not recognised:
        return _tasks_by_content(path, document, given, evidence, run, log)
    _, content = recognised
    if kind := wanted.kind or content.kind:
        return [Inferred(kind)]
    records, layout = formats.applied(document, given, wanted, Log())
    tasks = _tasks_by_content(path, records, layout, evidence, run, log)
    return [replace(task, layout=None) for task in tasks]  # those layouts fit the records, not the file


def _only_kind(evidence: GoldEvidence) -> str | None:
    return next(iter(evidence.kinds)) if len(evidence.kinds) == 1 else None


def _tasks_by_content(
    path: PurePath, document: Document, given: Layout, evidence: GoldEvidence, run: Document | None, log: Log
) -> list[Inferred]:
    kinds = evidence.kinds
    if task := _task_of_a_fixed_form(path, document, given, kinds, run):
        return [task]
    has_spans = "spans" in kinds and _holds_spans(document, given)
    if "tagging" in kinds and (len(kinds) == 1 or (not has_spans and _is_tagging(path, document, given))):
        return [_task_of_tokens(document, given, replace(evidence, run=_columns_of(run, "token")), log)]
    if tasks := _assin_tasks(document, given, kinds):
        return tasks
    return [_task_of_rows(document, given, replace(evidence, run=_columns_of(run, "list")), has_spans, log)]


def _task_of_a_fixed_form(
    path: PurePath, document: Document, given: Layout, kinds: Collection[str], run: Document | None
) -> Inferred | None:
    """Return the task of a file with a row for each span, of TREC's qrels, or of a treebank."""
    if given.start and "spans" in kinds:
        return Inferred("spans")
    if _is_for_retrieval(path, document, given, run) and ("regression" in kinds or "classification" in kinds):
        return Inferred("regression", format=trec.NAME)
    if "conllu" in kinds and (len(kinds) == 1 or (not given.fields and conllu.is_a_treebank(document.text))):
        return Inferred("conllu")
    return None


def _task_of_tokens(document: Document, given: Layout, evidence: GoldEvidence, log: Log) -> Inferred:
    is_open = evidence.is_open or _tags_are_word_forms(document, given, evidence)
    layout = gold_layouts.layout_of(document, given, "token", replace(evidence, is_open=is_open), log)
    return Inferred("tagging", layout, has_any_labels=is_open)


def _task_of_rows(
    document: Document, given: Layout, evidence: GoldEvidence, has_spans: bool, log: Log
) -> Inferred:
    form: Form = "list" if document.tree or isinstance(given.label, tuple) else "value"
    layout = gold_layouts.layout_of(document, given, form, evidence, Log())
    name = _only_kind(evidence)
    if not name:
        name = (
            "spans" if has_spans else _kind_of(reader.table_of(document, layout, form), layout, evidence, log)
        )
    # The kind can change how the file is read, such as its blank lines, so the layout is inferred again.
    kind = KINDS[name]()
    evidence = replace(
        evidence,
        kinds=[name],
        is_open=evidence.is_open or kind.is_open,
        blanks_are_items=evidence.blanks_are_items or kind.blanks_are_values,
    )
    form = "list" if name == "text" else kind.alignment.form
    return Inferred(name, gold_layouts.layout_of(document, given, form, evidence, log))


def _is_for_retrieval(path: PurePath, document: Document, given: Layout, run: Document | None) -> bool:
    """Return whether the gold is TREC's qrels.

    If the file's name or a TREC run suggests qrels, the second column may hold anything.
    """
    if given.format or given.fields:
        return given.format == trec.NAME
    is_expected = "qrel" in path.name.lower() or (run is not None and trec.is_a_run(run))
    return trec.has_qrels(document, is_expected)


def _table_of_values(document: Document, given: Layout) -> Table:
    """Return the gold's rows and columns, without choosing among the columns."""
    layout = gold_layouts.shape_of(document, given, "value", GoldEvidence(), Log())
    return reader.table_of(document, layout, "value")


def test_rows(document: Document, given: Layout) -> dict[str, str] | None:
    """Return the `where` that keeps the test set, if a column says which split each row is in."""
    try:
        table = _table_of_values(document, given)
    except Refusal:
        return None
    for place in map(table.named, _SPLIT_COLUMNS):
        if place is None:
            continue
        spellings = {text.strip().casefold(): text.strip() for text in table.texts(place)}
        for split in _TEST_SETS:
            if split in spellings:
                return {table.name(place): spellings[split]}
    return None


def _columns_of(run: Document | None, form: Form) -> list[Column]:
    """Return a run's columns, as far as they can be inferred without the gold."""
    if run is None:
        return []
    hints = Hints(layout="run_layout", is_answer=lambda cell: form == "token" and are_entity_tags([cell]))
    try:
        run, layout = formats.applied(run, Layout(), Wanted(None, is_run=True), Log())
        form = "value" if form == "list" and run.is_delimited(form) else form
        table = reader.table_of(run, shape.of(run, layout, form, hints, Log()), form)
    except Refusal:
        return []
    return [Column(table, place) for place in range(min(table.width, _MOST_RUN_COLUMNS))]


def _is_tagging(path: PurePath, document: Document, given: Layout) -> bool:
    if any(suffix.lower() in _TAGGING_SUFFIXES for suffix in path.suffixes[-2:]) or given.sentence:
        return True
    if document.syntax == "xml":
        return False
    if conllu.recognises(document.text):
        return True
    try:
        layout = gold_layouts.shape_of(document, given, "token", GoldEvidence(), Log())
        table = reader.table_of(document, layout, "token")
    except Refusal:
        return False
    return _has_entity_tags(table) or _has_sentences(document, layout, table)


def _has_entity_tags(table: Table) -> bool:
    has_sentences = len(table.sentence_starts) > 1
    places = table.having("gold", "label") or (range(table.width) if has_sentences else [-1])
    return any(are_entity_tags(cells) and set(cells) != {"O"} for cells in map(table.texts, places))


def _has_sentences(document: Document, layout: Layout, table: Table) -> bool:
    """Return whether the rows form sentences, which reveals other tags, such as parts of speech."""
    sentences = len(table.sentence_starts)
    if document.tree or layout.listed is not None:  # lists of labels are tags only beside as many tokens
        return sentences > 1 and any(all(table.texts(place)) for place in table.having("token"))
    if layout.sentence == LINE:
        return len(table) > 3 * sentences
    has_quoted_paragraphs = '"\n' in document.text and layout.separator not in ("\t", WHITESPACE)
    return sentences > 2 and not has_quoted_paragraphs and _has_a_token_a_row(table)


def _has_a_token_a_row(table: Table) -> bool:
    """Return whether the first column repeats itself as words do, and no column holds running text."""
    first = table.texts(0)
    has_many_blank_lines = len(table.sentence_starts) > len(table) / 4
    if table.width == 1 and (has_many_blank_lines or all(map(is_number, first[1:]))):
        return False  # one value a line, where the blank lines are missing values
    has_prose = any(is_prose(table.texts(place)) for place in range(table.width))
    return len(set(first)) < len(first) and not has_prose


def _tags_are_word_forms(document: Document, given: Layout, evidence: GoldEvidence) -> bool:
    """Return whether many tags equal their tokens, as lemmas and normalised spellings do."""
    try:
        layout = gold_layouts.layout_of(document, given, "token", replace(evidence, is_open=True), Log())
    except Refusal:
        return False
    table = reader.table_of(document, layout, "token")
    tokens, tags = table.single(layout.text), table.single(layout.label)
    if tokens is None or tags is None:
        return False
    pairs = zip(table.texts(tokens), table.texts(tags), strict=True)
    unchanged = {tag for token, tag in pairs if token == tag and any(map(str.isalpha, tag))}
    return len(unchanged) > max(len(set(table.texts(tags))) / 4, _FEW_WORDS)


def _assin_tasks(document: Document, given: Layout, kinds: Collection[str]) -> list[Inferred]:
    """Return the two tasks of a file in ASSIN's form."""
    if given.label is not None:
        return []
    table = _table_of_values(document, given)
    if table.named("label") is not None or any(table.named(column) is None for _, column in _ASSIN.values()):
        return []
    return [
        Inferred(kind, None, suffix, column) for suffix, (kind, column) in _ASSIN.items() if kind in kinds
    ]


def _holds_spans(document: Document, given: Layout) -> bool:
    """Return whether the labels are spans: pairs, records, or lists of mostly consecutive positions."""
    if not document.tree and "[" not in document.text[:100_000]:
        return False
    form: Form = "list" if document.tree else "value"
    try:
        layout = gold_layouts.layout_of(document, given, form, GoldEvidence(), Log())
        cells = reader.cells_of(reader.table_of(document, layout, form), layout).get(LABEL, ())
        return _are_spans([lists.parsed(cell) for cell in cells[:_ITEMS_SAMPLED] if not is_placeholder(cell)])
    except (Refusal, NoSpans):
        return False


def _are_spans(values: Cells) -> bool:
    lengths = [span.end - span.start for value in values for span in spans_in(value)]
    if not lengths:
        return False
    rows = [value for value in values if isinstance(value, tuple)]
    if any(isinstance(part, tuple | Record) for row in rows for part in row):
        return True
    positions_are_distinct = all(len(set(map(str, row))) == len(row) for row in rows)
    return positions_are_distinct and sum(lengths) > 3 * len(lengths)


def _kind_of(table: Table, layout: Layout, evidence: GoldEvidence, log: Log) -> str:
    """Return the kind of a gold that has a row for each item, and no spans."""
    if layout.label is None:  # the gold has only soft labels
        return "classification"
    cells = [cell for cell in reader.cells_of(table, layout)[LABEL] if not is_placeholder(cell)]
    if cells and all(isinstance(cell, Record) for cell in cells):
        rows = [tuple(cell.values()) for cell in cells if isinstance(cell, Record)]
        return _kind_of_sets(rows, evidence.kinds, log)
    return _kind_of_values(cells, Column(table, table.places(layout.label)[0]), evidence, log)


def _kind_of_values(cells: Cells, column: Column, evidence: GoldEvidence, log: Log) -> str:
    distinct = {text.strip() for text in texts_of(cells)}
    run = _prediction_columns(evidence.run)
    are_numbers = sum(map(is_number, distinct)) > 0.8 * len(distinct)
    has_decimals = are_numbers and any(whole_number(bare_number(text)) is None for text in distinct)
    if distinct and all(map(lists.is_list, distinct)) and not has_decimals:  # [0.5] is a number
        return _kind_of_lists(cells, distinct, run, evidence.kinds, log)
    if are_numbers and "regression" in evidence.kinds:
        return _kind_of_numbers(distinct, has_decimals, run, evidence.kinds, log)
    return _kind_of_strings(distinct, column, evidence, log)


def _prediction_columns(run: Sequence[Column]) -> list[Column]:
    possible = [
        column
        for column in run
        if column.role not in ("id", "index", "other", "gold") and not column.is_counter
    ]
    return narrowed(
        possible, lambda column: column.role == "prediction", lambda column: column.type != "text"
    )


def _kind_of_lists(
    cells: Cells, distinct: set[str], run: Sequence[Column], kinds: Collection[str], log: Log
) -> str:
    """Lists are several references for each item if most of them differ and the run has one text for each."""
    if "text" in kinds and len(distinct) > 0.7 * len(cells) and [column.type for column in run] == ["text"]:
        return "text"
    return _kind_of_sets([lists.flat(cell) or () for cell in set(cells)], kinds, log)


def _kind_of_sets(rows: Sequence[Cells], kinds: Collection[str], log: Log) -> str:
    """Lists are sets of labels, unless one repeats a label, as the tags of a sentence do."""
    are_flags = all(flag_of(part) is not None for row in rows for part in row)
    if are_flags and len(set(map(len, rows))) == 1:
        if "classification" in kinds:
            _doubt_one_hot(rows, log)
        return "multilabel"
    repeats_a_label = any(len(set(row)) < len(row) for row in rows)
    return "tagging" if repeats_a_label and "tagging" in kinds else "multilabel"


def _doubt_one_hot(vectors: Sequence[Cells], log: Log) -> None:
    if len(vectors[0]) > 1 and all(sum(map(bool, map(flag_of, vector))) == 1 for vector in vectors):
        message = (
            "The gold's zeros and ones were read as a multi-label task, but may be one-hot classes. "
            "If they are classes, give each item's class by name or number."
        )
        doubt(log, message, [{"kind": "multilabel"}])


def _kind_of_strings(distinct: set[str], column: Column, evidence: GoldEvidence, log: Log) -> str:
    kinds = evidence.kinds
    if "multilabel" in kinds and (example := _joined_labels(distinct, column)):
        if "classification" in kinds:
            message = f"The gold's {quoted(example)} was read as a set of labels, but may be one class."
            doubt(log, message, [{"kind": "multilabel"}, {"kind": "classification"}])
        return "multilabel"
    has_given_labels = evidence.labels or evidence.is_open
    is_free_text = column.type == "text" and len(column.table) > FEW_ROWS and not has_given_labels
    return "text" if "text" in kinds and (is_free_text or "classification" not in kinds) else "classification"


def _joined_labels(distinct: set[str], column: Column) -> str | None:
    """Return a value such as `sport,politics`, a part of which also occurs alone, unless that is chance."""
    joined = []
    for text in distinct:
        parts = parts_of(text, lambda _: False)
        if len(parts) > 1 and not distinct.isdisjoint(parts):
            joined.append(text)
    by_chance = 0.1 * len(distinct) if column.type == "text" else 0
    return min(joined) if len(joined) > by_chance else None


def _kind_of_numbers(
    distinct: set[str], has_decimals: bool, run: Sequence[Column], kinds: Collection[str], log: Log
) -> str:
    """Distinguish a scale from numbered classes. Whole numbers are a scale if the run predicts decimals."""
    if has_decimals and "multilabel" in kinds:
        _doubt_decimal_commas(distinct, log)
    if has_decimals or "classification" not in kinds:
        return "regression"
    if len(distinct) > 2 and [column.type for column in run] == ["decimal"]:
        is_a_confidence = max(map(number_of, run[0].sample_texts)) <= 1 < max(map(number_of, distinct))
        return "classification" if is_a_confidence and "multilabel" in kinds else "regression"
    return "classification" if len(distinct) <= _MOST_CLASSES else _kind_of_many_numbers(distinct, run, log)


def _kind_of_many_numbers(distinct: set[str], run: Sequence[Column], log: Log) -> str:
    numbers = [number_of(text) for text in distinct if is_number(text)]
    may_be_class_numbers = min(numbers) >= -1 and max(numbers) < 2 * len(numbers)
    if not may_be_class_numbers or (run and all(column.type == "decimal" for column in run)):
        has_a_score_for_each_class = len(run) >= _MOST_CLASSES
        return "classification" if has_a_score_for_each_class else "regression"
    message = f"The gold's {len(distinct)} whole numbers were read as classes, but may be values on a scale."
    doubt(log, message, [{"kind": "classification"}, {"kind": "regression"}])
    return "classification"


def _doubt_decimal_commas(texts: set[str], log: Log) -> None:
    """Warn of `4,9` if the parts of nearly all such cells also occur alone, as class numbers would."""
    with_commas = sorted(text for text in texts if "," in text)
    like_sets = [
        text for text in with_commas if len(set(parts := text.split(","))) > 1 and texts.issuperset(parts)
    ]
    if len(like_sets) > 0.8 * len(with_commas):
        message = f"The gold's {quoted(like_sets[0])} was read as a number, but may be a set of labels."
        doubt(log, message, [{"kind": "regression"}, {"kind": "multilabel"}])

"""The layout of a gold file.

Where a run is at hand, the gold's answers are the column that it has a match for.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from scorer.align.span_rows import with_span_rows
from scorer.align.tokens import NO_TAG
from scorer.base.problems import Log, Refusal, Remedy, quoted, suggestion
from scorer.infer import keys, shape
from scorer.infer.columns import (
    ENTITY_TAG,
    FEW_ROWS,
    Column,
    are_entity_tags,
    called,
    free_columns,
    mostly,
    titled,
)
from scorer.infer.doubts import doubt, either, narrowed
from scorer.infer.header import Hints
from scorer.kinds.base import Task
from scorer.read import reader
from scorer.read.cells import is_number, rows_to_try, sample
from scorer.read.document import Document
from scorer.read.layout import Column as ColumnName
from scorer.read.layout import Form, Layout
from scorer.read.table import Table

_FEW_TAGS = 100
_MOST_TAGS = 1000
_MOST_PAIRED = 30  # columns
_PHRASES = {"NP", "VP", "PP"}  # the types of syntactic chunks, as CoNLL-2003 has them beside its entities
_NAME_IT = "Name the column of labels 'label'."


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What is known of a gold file before it is read."""

    labels: Collection[str] = ()
    column: str | None = None
    kinds: Collection[str] = ()  # that it may be of
    blind: bool = False
    is_open: bool = False  # any text is a label
    blanks_are_items: bool = False
    run: Sequence[Column] = ()  # a run's columns, if one is at hand
    holds_a_run: bool = False  # the same file is handed in as the predictions
    run_columns: ColumnName | tuple[ColumnName, ...] | None = None  # in that file, if they were given

    @classmethod
    def of(cls, task: Task, blind: bool = False) -> Evidence:
        return cls(
            labels=task.kind.known().labels,
            column=task.column_name,
            kinds=[task.kind.name],
            blind=blind,
            is_open=task.kind.is_open,
            blanks_are_items=not blind and ("" in task.unlabelled or task.kind.blanks_are_values),
        )


def shape_of(document: Document, layout: Layout, form: Form, evidence: Evidence, log: Log) -> Layout:
    """Return the layout as far as it cuts the file into rows and columns."""

    def is_answer(cell: str) -> bool:
        is_a_tag = form == "token" and (cell == NO_TAG or bool(ENTITY_TAG.fullmatch(cell)))
        return is_a_tag or cell.strip() in evidence.labels

    hints = Hints(
        layout="gold_layout",
        is_answer=is_answer,
        names=(
            evidence.column,
            *(column.name for column in evidence.run if column.name and not is_number(column.name)),
        ),
        is_open=evidence.is_open and form != "token",
        blanks_are_items=evidence.blanks_are_items,
    )
    own_log = Log(task=log.task, file=log.file)
    layout = shape.of(document, layout, form, hints, own_log)
    log.problems.extend(
        replace(one, code="assumed") if one.code == "adapted" else one for one in own_log.problems
    )
    return layout


def layout_of(document: Document, layout: Layout, form: Form, evidence: Evidence, log: Log) -> Layout:
    """Return the complete layout."""
    layout = shape_of(document, layout, form, evidence, log)
    table = reader.table_of(document, layout, form)
    if of_spans := with_span_rows(table, layout):
        return of_spans
    if evidence.column and not layout.fields and not evidence.blind:
        layout = replace(layout, label=table.called(table.place(evidence.column)))
    columns = free_columns(table, layout)
    if evidence.holds_a_run:
        told = table.places(evidence.run_columns)
        run = [column for column in columns if column.place in told]
        run = run or [column for column in columns if column.role in ("prediction", "confidence")]
        columns = [column for column in columns if column not in run] or columns
        evidence = replace(evidence, run=run)
    return (_of_tokens if form == "token" else _of_rows)(layout, table, columns, evidence, log)


def _chosen(
    candidates: list[tuple[Column, ...]], layout: Layout, is_tied: bool, what: str, log: Log
) -> Layout:
    """Return the layout with the first candidate. Others with different values are a doubt, or an error."""
    by_values: dict[object, tuple[Column, ...]] = {}
    for columns in candidates:
        values = tuple(tuple(column.texts) for column in columns) if len(candidates) > 1 else ()
        by_values.setdefault(values, columns)
    best, *others = by_values.values()
    remedies: list[Remedy] = [
        {"kind": "multilabel"} if len(columns) > 1 else {"gold_layout.label": called(columns)}
        for columns in (best, *others)
    ]
    table = best[0].table
    if others and is_tied:
        message = f"The gold's {what} could be in {either(map(titled, (best, *others)))}."
        misspelt = suggestion("label", table.names or ())
        raise Refusal("ambiguous-columns", f"{message}{misspelt} {_NAME_IT}", table.line(0), remedies)
    if others:
        message = (
            f"The gold's {what} were taken from {titled(best)}, "
            f"but could be in {either(map(titled, others))}."
        )
        doubt(log, message, remedies, table.line(0))
    return replace(layout, label=called(best))


# A row for each item


def _of_rows(layout: Layout, table: Table, columns: list[Column], evidence: Evidence, log: Log) -> Layout:
    columns = [column for column in columns if column.words != ["slice"]]
    ids = keys.gold_id(columns, () if evidence.holds_a_run else evidence.run) if layout.id is None else None
    columns = [column for column in columns if column is not ids]
    if layout.score is not None:  # soft labels, beside which the hard ones are in `label` or follow from them
        layout = layout.filled(
            label=next((column.called for column in columns if column.words == ["label"]), None)
        )
    elif not evidence.blind and layout.label is None:
        layout = _with_labels(layout, table, columns, evidence, log)
    if layout.id is not None:
        return layout
    answers = {*table.places(layout.label), *table.places(layout.score)}
    others = [column for column in columns if column.place not in answers]
    if ids and (ids.is_unique or not (evidence.run or evidence.holds_a_run)):
        if not ids.is_unique and (remedies := keys.keys_with(ids, others)):
            message = (
                f"The ids in {ids.title} repeat, so they do not tell the rows apart. Give each row its own."
            )
            raise Refusal("duplicate-id", message, table.line(0), [*remedies, {"gold_layout.id": False}])
        return replace(layout, id=ids.called)
    of_queries = [Column(table, place) for place in table.places(layout.query)]
    key = (
        []
        if evidence.holds_a_run
        else keys.gold_key([*of_queries, *filter(None, [ids]), *others], evidence.run)
    )
    if not key:
        log.add(
            "assumed",
            "The gold has no column 'id', so its ids are the row numbers from 0.",
            reason="restated",
        )
    return replace(layout, id=called(key)) if key else layout


def _with_labels(layout: Layout, table: Table, columns: list[Column], evidence: Evidence, log: Log) -> Layout:
    if not columns:
        raise Refusal(
            "ambiguous-columns", f"Found no column of labels in the gold. {_NAME_IT}", table.line(0)
        )
    run = [column for column in evidence.run if _may_be_predictions(column, table)]
    run = narrowed(run, lambda column: column.role == "prediction")
    possible = narrowed(
        columns, lambda column: column.role not in ("prediction", "confidence", "id", "index")
    )
    flags = _label_set(possible, evidence, run)
    if flags and (list(evidence.kinds) == ["multilabel"] or _has_a_set_of(flags, run)):
        log.add(
            "assumed",
            f"The gold has a column of 0 and 1 for each label: {titled(flags).partition(' ')[2]}.",
            reason="restated",
        )
        return replace(layout, label=called(flags))

    def is_named(column: Column) -> bool:
        return column.words == ["label"] or (
            column.role in ("gold", "label") and _may_be_labels(column, evidence, run)
        )

    def is_changed(column: Column) -> bool:
        """Return whether the run has other values under the same name."""
        return any(other.name and other.words == column.words and _match(column, other) for other in run)

    remaining = narrowed(
        possible,
        lambda column: (
            column.words == ["label"]
            or (column.role == "gold" and table.named("label") is not None)
            or mostly(evidence.labels.__contains__, column.some, 0.5)
        ),
        lambda column: column.varies or column.words == ["label"],
        lambda column: is_named(column) or (is_changed(column) and column.type != "text"),
        lambda column: not evidence.holds_a_run or column.role == "gold",
        lambda column: column.words == ["label"] or _may_be_labels(column, evidence, run),
        lambda column: any(_match(column, other) for other in run or _others_in_the_file(column, evidence)),
        is_changed,
        lambda column: any(
            len(column.values & other.values) > len(column.values | other.values) / 2 for other in run
        ),
        lambda column: column.role != "other",
        lambda column: list(evidence.kinds) != ["regression"] or column.type in ("whole", "decimal"),
    )
    remaining.sort(key=_rank, reverse=True)
    best = remaining[0]
    rivals = [column for column in remaining[1:] if _is_a_rival(column, best)]
    is_a_pair = evidence.holds_a_run and not run and len(rivals) == 1  # of which the gold usually comes first
    is_tied = bool(rivals) and _rank(rivals[0]) == _rank(best) and not is_a_pair
    candidates: list[tuple[Column, ...]] = [
        (column,) for column in sorted([best, *rivals], key=lambda one: is_tied and one.type != "class")
    ]
    layout = _chosen(
        [tuple(flags), *candidates] if flags and is_tied else candidates, layout, is_tied, "labels", log
    )
    if is_named(best) or len(possible) == 1:
        return layout
    log.add("assumed", f"The gold's labels are in {best.title}.", reason="restated")
    is_one_of_several = sum(_may_be_labels(column, evidence, run) for column in possible) > 1
    return layout.assuming("column") if is_one_of_several and not is_changed(best) else layout


def _others_in_the_file(column: Column, evidence: Evidence) -> list[Column]:
    """Return the columns that could be the predictions for this one, in a file that holds both."""
    places = range(min(column.table.width, _MOST_PAIRED)) if evidence.holds_a_run else ()
    others = [Column(column.table, place) for place in places if place != column.place]
    return [other for other in others if other.type == column.type]


def _rank(column: Column) -> int:
    """Return how plainly its name says that it holds the labels."""
    return 4 if column.words == ["label"] else {"gold": 3, "label": 2, "score": 1}.get(column.role, 0)


def _is_a_rival(column: Column, best: Column) -> bool:
    """Return whether a column could be the labels although another's name is at least as good."""
    if column.role == "gold" and best.words == ["label"]:
        return not column.values.isdisjoint(best.values)
    may_be_a_confidence = best.role == "score" and mostly(lambda text: text[:2] in ("0.", "0,"), best.some)
    return _rank(column) == _rank(best) or (may_be_a_confidence and column.type in ("whole", "decimal"))


def _may_be_labels(column: Column, evidence: Evidence, run: Sequence[Column]) -> bool:
    """Return whether a column is not mostly empty, and holds no ids, and no texts unless those are wanted."""
    if 2 * len(column.some) < len(sample(column.texts, rows_to_try(column.table.width))) and not _rank(
        column
    ):
        return False
    if column.type in ("text", "code"):
        return evidence.is_open or (_rank(column) > 1 and any(other.type == column.type for other in run))
    is_a_numbering = column.type == "whole" and column.is_unique and len(column.table) > FEW_ROWS
    return column.type != "empty" and (not is_a_numbering or _rank(column) > 0)


def _may_be_predictions(column: Column, gold: Table) -> bool:
    """Return whether a run's column is no id, and no copy of the gold's column of the same name."""
    if column.role in ("id", "index", "other") or column.is_counter:
        return False
    same_name = gold.named(column.name) if column.table is not gold else None
    if same_name is None:
        return True
    return not column.has_the_values_of(Column(gold, same_name)) or (
        column.texts != gold.texts(same_name) and column.role != "unknown"
    )


def _match(gold: Column, run: Column) -> bool:
    """Return whether two columns are of one type, and have values in common."""
    if gold.type in ("decimal", "list") or run.type in ("decimal", "list"):
        return gold.type == run.type or (gold.type, run.type) == ("decimal", "whole")
    in_common = len(run.values & gold.values) / len(run.values)
    return in_common >= 0.5 or (gold.type == run.type == "text" and in_common > 0.05)


def _label_set(columns: list[Column], evidence: Evidence, run: Sequence[Column]) -> list[Column]:
    """Return the columns of 0 and 1 that could each stand for a label."""
    has_a_column_of_labels = any(column.words in (["label"], ["labels"]) for column in columns)
    if "multilabel" not in evidence.kinds or has_a_column_of_labels or not columns[0].table.names:
        return []
    flags = [column for column in columns if column.holds_flags]
    if evidence.labels and len(flags) > 1:
        return [column for column in columns if column.name in evidence.labels]
    titles = [set(column.words) for column in evidence.run]
    in_the_run = [column for column in flags if any(title.issuperset(column.words) for title in titles)]
    flags = in_the_run if len(in_the_run) > 1 else flags
    return flags if len(flags) > 1 else []


def _has_a_set_of(flags: list[Column], run: Sequence[Column]) -> bool:
    """Return whether the run has lists, or predicts several of these columns."""
    predicted = [flag for flag in flags if any(set(other.words).issuperset(flag.words) for other in run)]
    return len(predicted) > 1 or any(column.type == "list" for column in run)


# A row for each token


def _of_tokens(layout: Layout, table: Table, columns: list[Column], evidence: Evidence, log: Log) -> Layout:
    """Return the layout with the tags and the tokens.

    Whatever is taken for tokens goes into the blind pack.
    """
    is_inferred = layout.label is None and not evidence.blind
    if is_inferred:
        layout = _with_tags(layout, table, columns, evidence, log)
    tags = next((Column(table, place) for place in table.places(layout.label)), None)
    others = [column for column in columns if tags is None or column.place != tags.place]
    if layout.text is None and (tokens := _token_column(others, tags, evidence)):
        layout = replace(layout, text=tokens.called)
    if tags and is_inferred:
        place = table.single(layout.text)
        if not table.names and table.width > 1 + (place == 0):
            where = "It has no tokens" if place is None else f"Its tokens are in column {place + 1}"
            log.add("assumed", f"The gold's tags are in {tags.title}. {where}.", reason="restated")
        if not evidence.labels and not evidence.is_open:
            _check_tags(tags, None if place is None else Column(table, place), others)
    return layout


def _types(column: Column) -> set[str]:
    """Return the entity types of a column of entity tags."""
    if not are_entity_tags(column.texts):
        return set()
    return {tag[2:] for tag in column.counts if ENTITY_TAG.fullmatch(tag)} - {""}


def _is_numbering(column: Column) -> bool:
    return all(text[:1].isdecimal() for text in sample(column.texts))


def _with_tags(layout: Layout, table: Table, columns: list[Column], evidence: Evidence, log: Log) -> Layout:
    """Choose the tags. The last column is the likeliest, unless others share its types."""
    if not columns:
        raise Refusal("ambiguous-columns", "Found no column of tags in the gold.", table.line(0))
    types = {column: _types(column) for column in columns}

    def is_listed(column: Column) -> bool:
        return mostly(evidence.labels.__contains__, sample(column.texts), 0.5)

    filled = [column for column in columns if not set(column.counts) <= {"", NO_TAG}]
    remaining = narrowed(
        columns,
        lambda column: column.role not in ("prediction", "confidence", "id"),
        lambda column: column.role == "gold",
        lambda column: column.role == "label",
        lambda column: column in filled and any(other.place or types[other] for other in filled),
        is_listed,
        lambda column: is_listed(column) or are_entity_tags(column.texts),
    )
    if any(column.name == "upos" for column in remaining):  # of CoNLL-U, beside those that a task adds
        remaining = [column for column in remaining if column.name == "upos" or ":" in column.name]
    first_words = next((column for column in remaining if not _is_numbering(column)), None)

    def may_be_tags(column: Column) -> bool:
        if _rank(column) or is_listed(column) or are_entity_tags(column.texts):
            return True
        if column is remaining[-1]:
            return column.type != "decimal"
        has_few = 1 < len(column.counts) <= min(len(table) / 4, _MOST_TAGS)
        return has_few and column is not first_words and not _is_numbering(column)

    remaining = narrowed(remaining, may_be_tags)
    if evidence.holds_a_run and not evidence.run and not table.names and len(remaining) > 1:
        remaining = remaining[-2:-1]  # conlleval has the gold before the last column
    of_ner = [types[column] for column in remaining if column.words in (["ner"], ["ner", "tags"])]
    run = [other for other in evidence.run if _may_be_predictions(other, table)]
    if sum(bool(_types(other) - _PHRASES) for other in evidence.run) > 1:
        run = []  # it has several layers of entities too, and each may be predicted
    remaining = narrowed(
        remaining,
        lambda column: types[column] and types[column].isdisjoint(_PHRASES),
        lambda column: types[column],
        lambda column: any(types[column] & named for named in of_ner),
        lambda column: any(_match(column, other) for other in run),
        lambda column: any(other.name and other.words == column.words for other in run),
    )
    last = remaining[-1]
    is_tied = any(types[column] & types[last] for column in remaining[:-1])
    ordered = remaining if is_tied else remaining[::-1]
    return _chosen([(column,) for column in ordered], layout, is_tied, "tags", log)


def _token_column(columns: list[Column], tags: Column | None, evidence: Evidence) -> Column | None:
    """Return the column of tokens. It is never one of tags, which would give the gold away."""
    named = [column for column in columns if column.role == "token" and "id" not in column.words]
    if named or tags is None:
        first = next(iter(named or columns), None)
        return None if first is None or set(first.counts) == {NO_TAG} else first

    def holds_tags(column: Column) -> bool:
        has_the_tags = not evidence.is_open and column.counts.keys() <= tags.counts.keys()
        return len(column.table) > 2 * FEW_ROWS and (has_the_tags or are_entity_tags(column.texts))

    possible = [column for column in columns if any(column.counts) and not holds_tags(column)]
    words = [column for column in possible if not _is_numbering(column)]
    most = max((len(column.counts) for column in words if not column.is_unique), default=0)
    # A column of a few values, such as parts of speech, may stand before the tokens.
    varied = [column for column in words if len(column.counts) > min(_FEW_TAGS, most / 3)]
    return next(iter(varied or possible), None)


def _check_tags(tags: Column, tokens: Column | None, others: list[Column]) -> None:
    line = tags.table.line(0)
    if not tags.varies and not ENTITY_TAG.fullmatch(tags.texts[0]):
        message = f"Every token has the tag {quoted(tags.texts[0])} in {tags.title}."
        raise Refusal("missing-value", f"{message} Write a token, a tab and its tag on each line.", line)
    if tokens and len(tags.counts) > max(_FEW_TAGS, len(tokens.counts)):
        message = f"The {tags.title} has more distinct tags than there are distinct tokens."
        raise Refusal(
            "ambiguous-columns", message, line, [{"gold_layout.label": one.called} for one in others]
        )

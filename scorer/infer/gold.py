"""Inferring the layout of a gold file: which columns hold its labels, ids and tokens.

If a run is available, the gold column that resembles one of the run's columns is preferred for the labels.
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
_MOST_COLUMNS_COMPARED = 30
_CHUNK_TYPES = {"NP", "VP", "PP"}  # CoNLL-2003 has a column of syntactic chunks beside its entities
_NAME_THE_COLUMN = "Name the column of labels 'label'."


@dataclass(frozen=True, kw_only=True)
class GoldEvidence:
    """What is known of a gold file before it is read."""

    labels: Collection[str] = ()
    column: str | None = None
    kinds: Collection[str] = ()  # the kinds of task that the gold may be for
    blind: bool = False
    is_open: bool = False  # any text is a label
    blanks_are_items: bool = False
    run: Sequence[Column] = ()  # a run's columns, if a run is available
    includes_predictions: bool = False  # the same file is handed in as the predictions
    run_columns: ColumnName | tuple[ColumnName, ...] | None = None  # the predictions' columns, if given

    @classmethod
    def of(cls, task: Task, blind: bool = False) -> GoldEvidence:
        return cls(
            labels=task.kind.known().labels,
            column=task.column_name,
            kinds=[task.kind.name],
            blind=blind,
            is_open=task.kind.is_open,
            blanks_are_items=not blind and ("" in task.unlabelled or task.kind.blanks_are_values),
        )


def shape_of(document: Document, layout: Layout, form: Form, evidence: GoldEvidence, log: Log) -> Layout:
    """Return the layout with the settings that split the file into rows and columns."""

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
    shape_log = Log(task=log.task, file=log.file)
    layout = shape.of(document, layout, form, hints, shape_log)
    for problem in shape_log.problems:  # a run is "adapted" to the task, but a gold's form is "assumed"
        log.problems.append(replace(problem, code="assumed") if problem.code == "adapted" else problem)
    return layout


def layout_of(document: Document, layout: Layout, form: Form, evidence: GoldEvidence, log: Log) -> Layout:
    """Return the complete layout."""
    layout = shape_of(document, layout, form, evidence, log)
    table = reader.table_of(document, layout, form)
    if of_spans := with_span_rows(table, layout):
        return of_spans
    if evidence.column and not layout.fields and not evidence.blind:
        layout = replace(layout, label=table.called(table.place(evidence.column)))
    columns = free_columns(table, layout)
    if evidence.includes_predictions:
        run = _run_in_the_file(table, columns, evidence)
        columns = [column for column in columns if column not in run] or columns
        evidence = replace(evidence, run=run)
    return (_of_tokens if form == "token" else _of_rows)(layout, table, columns, evidence, log)


def _run_in_the_file(table: Table, columns: list[Column], evidence: GoldEvidence) -> list[Column]:
    """Return the columns of predictions, in a file that holds both the gold and a run."""
    places = table.places(evidence.run_columns)
    given = [column for column in columns if column.place in places]
    return given or [column for column in columns if column.role in ("prediction", "confidence")]


def _with_first_candidate(
    candidates: list[tuple[Column, ...]], layout: Layout, is_tied: bool, noun: str, log: Log
) -> Layout:
    """Return the layout with the first candidate as its labels or tags.

    If another candidate has different values, warn of it, or refuse the file if the candidates are tied.
    """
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
        message = f"The gold's {noun} could be in {either(map(titled, (best, *others)))}."
        misspelt = suggestion("label", table.names or ())
        raise Refusal("ambiguous-columns", f"{message}{misspelt} {_NAME_THE_COLUMN}", table.line(0), remedies)
    if others:
        message = (
            f"The gold's {noun} were taken from {titled(best)}, "
            f"but could be in {either(map(titled, others))}."
        )
        doubt(log, message, remedies, table.line(0))
    return replace(layout, label=called(best))


# A row for each item


def _of_rows(layout: Layout, table: Table, columns: list[Column], evidence: GoldEvidence, log: Log) -> Layout:
    columns = [column for column in columns if column.words != ["slice"]]
    separate_run = () if evidence.includes_predictions else evidence.run
    ids = keys.gold_id(columns, separate_run) if layout.id is None else None
    columns = [column for column in columns if column is not ids]
    layout = _with_labels(layout, table, columns, evidence, log)
    if layout.id is not None:
        return layout
    answers = {*table.places(layout.label), *table.places(layout.score)}
    others = [column for column in columns if column.place not in answers]
    return _with_ids(layout, table, ids, others, evidence, log)


def _with_ids(
    layout: Layout, table: Table, ids: Column | None, others: list[Column], evidence: GoldEvidence, log: Log
) -> Layout:
    """Return the layout with the column of ids, or with the columns that together identify the rows."""
    has_a_run = bool(evidence.run) or evidence.includes_predictions
    if ids and (ids.is_unique or not has_a_run):
        _check_ids(ids, others)
        return replace(layout, id=ids.called)
    if not evidence.includes_predictions:
        candidates = [Column(table, place) for place in table.places(layout.query)]
        if ids:
            candidates.append(ids)
        if key := keys.gold_key([*candidates, *others], evidence.run):
            return replace(layout, id=called(key))
    log.add(
        "assumed", "The gold has no column 'id', so its ids are the row numbers from 0.", reason="restated"
    )
    return layout


def _check_ids(ids: Column, others: list[Column]) -> None:
    """Refuse ids that repeat, if a second column would make them unique and can be offered as a remedy."""
    if not ids.is_unique and (remedies := keys.keys_with(ids, others)):
        message = (
            f"The ids in {ids.title} repeat, so they do not identify the rows. Give each row its own id."
        )
        raise Refusal("duplicate-id", message, ids.table.line(0), [*remedies, {"gold_layout.id": False}])


def _with_labels(
    layout: Layout, table: Table, columns: list[Column], evidence: GoldEvidence, log: Log
) -> Layout:
    if layout.score is not None:  # the hard labels are in `label`, or else follow from these soft labels
        return layout.filled(
            label=next((column.called for column in columns if _is_called_label(column)), None)
        )
    if evidence.blind or layout.label is not None:
        return layout
    if not columns:
        message = f"Found no column of labels in the gold. {_NAME_THE_COLUMN}"
        raise Refusal("ambiguous-columns", message, table.line(0))
    run = [column for column in evidence.run if _may_be_predictions(column, table)]
    run = narrowed(run, lambda column: column.role == "prediction")
    columns = narrowed(columns, lambda column: column.role not in ("prediction", "confidence", "id", "index"))
    return _with_inferred_labels(layout, columns, evidence, run, log)


def _with_inferred_labels(
    layout: Layout, columns: list[Column], evidence: GoldEvidence, run: list[Column], log: Log
) -> Layout:
    """Choose the labels among the columns. `run` has the run's columns that may be predictions."""
    flags = _flag_columns(columns, evidence)
    if flags and (list(evidence.kinds) == ["multilabel"] or _predicts_label_sets(run, flags)):
        names = flags[0].table.titles([flag.place for flag in flags])
        log.add("assumed", f"The gold has a column of 0 and 1 for each label: {names}.", reason="restated")
        return replace(layout, label=called(flags))
    best, *others = sorted(_likeliest_labels(columns, evidence, run), key=_name_rank, reverse=True)
    candidates, is_tied = _label_candidates(best, others, flags, evidence.includes_predictions and not run)
    layout = _with_first_candidate(candidates, layout, is_tied, "labels", log)
    if _is_named_for_labels(best, evidence, run) or len(columns) == 1:
        return layout
    log.add("assumed", f"The gold's labels are in {best.title}.", reason="restated")
    is_one_of_several = sum(_may_be_labels(column, evidence, run) for column in columns) > 1
    return layout.assuming("column") if is_one_of_several and not _has_a_namesake(best, run) else layout


def _likeliest_labels(columns: list[Column], evidence: GoldEvidence, run: list[Column]) -> list[Column]:
    """Narrow the columns down by the signs of labels, from the strongest sign to the weakest."""

    def is_declared(column: Column) -> bool:
        """Return whether the column is `label`, is named as gold beside that, or has the task's labels."""
        if _is_called_label(column) or (column.role == "gold" and column.table.named("label") is not None):
            return True
        return mostly(evidence.labels.__contains__, column.sample_texts, 0.5)

    def has_a_fitting_name(column: Column) -> bool:
        if _is_named_for_labels(column, evidence, run):
            return True
        return _has_a_namesake(column, run) and column.type != "text"

    def resembles_predictions(column: Column) -> bool:
        return any(_resembles(column, other) for other in run or _others_in_the_file(column, evidence))

    def shares_most_values(column: Column) -> bool:
        return any(len(column.values & other.values) > len(column.values | other.values) / 2 for other in run)

    return narrowed(
        columns,
        is_declared,
        lambda column: column.varies or _is_called_label(column),
        has_a_fitting_name,
        lambda column: not evidence.includes_predictions or column.role == "gold",
        lambda column: _is_called_label(column) or _may_be_labels(column, evidence, run),
        resembles_predictions,
        lambda column: _has_a_namesake(column, run),
        shares_most_values,
        lambda column: column.role != "other",
        lambda column: list(evidence.kinds) != ["regression"] or column.type in ("whole", "decimal"),
    )


def _label_candidates(
    best: Column, others: list[Column], flags: list[Column], holds_an_unnamed_run: bool
) -> tuple[list[tuple[Column, ...]], bool]:
    """Return the columns that could be the labels, the likeliest first, and whether they are tied."""
    rivals = [column for column in others if _is_a_rival(column, best)]
    columns = [best, *rivals]
    is_gold_and_run = holds_an_unnamed_run and len(rivals) == 1  # the gold usually comes first
    if not rivals or _name_rank(rivals[0]) != _name_rank(best) or is_gold_and_run:
        return [(column,) for column in columns], False
    columns.sort(key=lambda column: column.type != "class")
    candidates: list[tuple[Column, ...]] = [(column,) for column in columns]
    if flags:
        candidates.insert(0, tuple(flags))
    return candidates, True


def _is_called_label(column: Column) -> bool:
    """Return whether the column is named `label`, in any letter case."""
    return column.words == ["label"]


def _is_named_for_labels(column: Column, evidence: GoldEvidence, run: Sequence[Column]) -> bool:
    return _is_called_label(column) or (
        column.role in ("gold", "label") and _may_be_labels(column, evidence, run)
    )


def _has_a_namesake(column: Column, run: Sequence[Column]) -> bool:
    """Return whether the run has predictions under this column's name, with similar values."""
    return any(other.name and other.words == column.words and _resembles(column, other) for other in run)


def _others_in_the_file(column: Column, evidence: GoldEvidence) -> list[Column]:
    """Return the columns that could be the predictions for this column, if the gold file holds a run."""
    if not evidence.includes_predictions:
        return []
    places = range(min(column.table.width, _MOST_COLUMNS_COMPARED))
    others = [Column(column.table, place) for place in places if place != column.place]
    return [other for other in others if other.type == column.type]


def _name_rank(column: Column) -> int:
    """Return how clearly the column's name says that it holds the labels, from 0 for not at all."""
    return 4 if _is_called_label(column) else {"gold": 3, "label": 2, "score": 1}.get(column.role, 0)


def _is_a_rival(column: Column, best: Column) -> bool:
    """Return whether a column could be the labels although the best column's name is at least as good."""
    if column.role == "gold" and _is_called_label(best):
        return not column.values.isdisjoint(best.values)
    if _name_rank(column) == _name_rank(best):
        return True
    may_be_a_confidence = best.role == "score" and mostly(
        lambda text: text[:2] in ("0.", "0,"), best.sample_texts
    )
    return may_be_a_confidence and column.type in ("whole", "decimal")


def _may_be_labels(column: Column, evidence: GoldEvidence, run: Sequence[Column]) -> bool:
    """Return whether a column is not mostly empty, and holds no ids, and no texts unless those are wanted."""
    rank = _name_rank(column)
    is_mostly_empty = (
        len(column.sample_texts) < len(sample(column.texts, rows_to_try(column.table.width))) / 2
    )
    if is_mostly_empty and rank == 0:
        return False
    if column.type in ("text", "code"):
        return evidence.is_open or (rank > 1 and any(other.type == column.type for other in run))
    numbers_the_rows = column.type == "whole" and column.is_unique and len(column.table) > FEW_ROWS
    return column.type != "empty" and (not numbers_the_rows or rank > 0)


def _may_be_predictions(column: Column, gold: Table) -> bool:
    """Return whether a run's column is neither an id nor a copy of the gold's column of the same name."""
    if column.role in ("id", "index", "other") or column.is_counter:
        return False
    same_name = gold.named(column.name) if column.table is not gold else None
    if same_name is None or not column.has_the_values_of(Column(gold, same_name)):
        return True
    # The same values in another order are a shuffled copy, unless the name gives the column a role.
    return column.texts != gold.texts(same_name) and column.role != "unknown"


def _resembles(gold: Column, run: Column) -> bool:
    """Return whether two columns are of one type, and have values in common."""
    if gold.type in ("decimal", "list") or run.type in ("decimal", "list"):
        return gold.type == run.type or (gold.type, run.type) == ("decimal", "whole")
    in_common = len(run.values & gold.values) / len(run.values)
    return in_common >= 0.5 or (gold.type == run.type == "text" and in_common > 0.05)


def _flag_columns(columns: list[Column], evidence: GoldEvidence) -> list[Column]:
    """Return the columns of 0 and 1 that could each stand for one label of a multilabel task."""
    has_a_column_of_labels = any(column.words in (["label"], ["labels"]) for column in columns)
    if "multilabel" not in evidence.kinds or has_a_column_of_labels or not columns[0].table.names:
        return []
    flags = [column for column in columns if column.holds_flags]
    if len(flags) < 2:
        return []
    if evidence.labels:
        return [column for column in columns if column.name in evidence.labels]
    predicted = _predicted_flags(flags, evidence.run)
    return predicted if len(predicted) > 1 else flags


def _predicted_flags(flags: list[Column], run: Sequence[Column]) -> list[Column]:
    """Return the columns whose name is part of a name in the run, as `toxic` is of `pred_toxic`."""
    names = [set(column.words) for column in run]
    return [flag for flag in flags if any(name.issuperset(flag.words) for name in names)]


def _predicts_label_sets(run: Sequence[Column], flags: list[Column]) -> bool:
    """Return whether the run has lists, or predicts several of these columns."""
    return len(_predicted_flags(flags, run)) > 1 or any(column.type == "list" for column in run)


# A row for each token


def _of_tokens(
    layout: Layout, table: Table, columns: list[Column], evidence: GoldEvidence, log: Log
) -> Layout:
    """Return the layout with the columns of tags and of tokens."""
    infers_tags = layout.label is None and not evidence.blind
    if infers_tags:
        layout = _with_tags(layout, table, columns, evidence, log)
    tags = None
    if places := table.places(layout.label):
        tags = Column(table, places[0])
        columns = [column for column in columns if column.place != tags.place]
    if layout.text is None and (tokens := _token_column(columns, tags, evidence)):
        layout = replace(layout, text=tokens.called)
    if tags and infers_tags:
        _review_inferred_tags(tags, table.single(layout.text), columns, evidence, log)
    return layout


def _entity_types(column: Column) -> set[str]:
    """Return the entity types in the column, or none if it does not hold entity tags."""
    if not are_entity_tags(column.texts):
        return set()
    tags = [tag for tag in column.counts if tag != "O" and ENTITY_TAG.fullmatch(tag)]
    return {tag[2:] if tag[1] in "-_" else tag[:-2] for tag in tags}


def _is_numbering(column: Column) -> bool:
    return all(text[:1].isdecimal() for text in sample(column.texts))


def _has_listed_tags(column: Column, evidence: GoldEvidence) -> bool:
    """Return whether most of the column's cells are among the task's labels."""
    return mostly(evidence.labels.__contains__, sample(column.texts), 0.5)


def _with_tags(
    layout: Layout, table: Table, columns: list[Column], evidence: GoldEvidence, log: Log
) -> Layout:
    """Choose the tags. The last candidate is the likeliest, unless another has the same entity types."""
    if not columns:
        raise Refusal("ambiguous-columns", "Found no column of tags in the gold.", table.line(0))
    types = {column: _entity_types(column) for column in columns}
    remaining = _possible_tags(_marked_as_tags(columns, types, evidence), evidence)
    if evidence.includes_predictions and not evidence.run and not table.names and len(remaining) > 1:
        remaining = [remaining[-2]]  # conlleval has the gold before the last column
    remaining = _likeliest_layers(remaining, types, evidence)
    is_tied = any(types[column] & types[remaining[-1]] for column in remaining[:-1])
    if not is_tied:
        remaining.reverse()
    return _with_first_candidate([(column,) for column in remaining], layout, is_tied, "tags", log)


def _marked_as_tags(
    columns: list[Column], types: dict[Column, set[str]], evidence: GoldEvidence
) -> list[Column]:
    """Narrow the columns down to those that a name, the task's labels or entity prefixes mark as tags."""
    filled = [column for column in columns if not set(column.counts) <= {"", NO_TAG}]
    # If only the first column is filled, and has no entities, it holds the tokens and the tags are blank.
    has_filled_tags = any(column.place > 0 or types[column] for column in filled)
    return narrowed(
        columns,
        lambda column: column.role not in ("prediction", "confidence", "id"),
        lambda column: column.role == "gold",
        lambda column: column.role == "label",
        lambda column: has_filled_tags and column in filled,
        lambda column: _has_listed_tags(column, evidence),
        lambda column: _has_listed_tags(column, evidence) or are_entity_tags(column.texts),
    )


def _possible_tags(columns: list[Column], evidence: GoldEvidence) -> list[Column]:
    """Drop the columns that hold no tags to score, such as tokens, lemmas, positions and probabilities."""
    if any(column.name == "upos" for column in columns):  # CoNLL-U, where a task's columns have a colon
        columns = [column for column in columns if column.name == "upos" or ":" in column.name]
    likely_tokens = next((column for column in columns if not _is_numbering(column)), None)

    def may_be_tags(column: Column) -> bool:
        if _name_rank(column) > 0 or _has_listed_tags(column, evidence) or are_entity_tags(column.texts):
            return True
        if column is columns[-1]:
            return column.type != "decimal"
        has_few_values = 1 < len(column.counts) <= min(len(column.table) / 4, _MOST_TAGS)
        return has_few_values and column is not likely_tokens and not _is_numbering(column)

    return narrowed(columns, may_be_tags)


def _likeliest_layers(
    columns: list[Column], types: dict[Column, set[str]], evidence: GoldEvidence
) -> list[Column]:
    """Narrow several columns of tags down, preferring named entities and then what the run predicts."""
    ner_types = [types[column] for column in columns if column.words in (["ner"], ["ner", "tags"])]
    run = _predicted_tags(evidence.run, columns[0].table)
    return narrowed(
        columns,
        lambda column: types[column] and types[column].isdisjoint(_CHUNK_TYPES),
        lambda column: types[column],
        lambda column: any(types[column] & named for named in ner_types),
        lambda column: any(_resembles(column, other) for other in run),
        lambda column: any(other.name and other.words == column.words for other in run),
    )


def _predicted_tags(run: Sequence[Column], gold: Table) -> list[Column]:
    """Return the run's columns that can show which of the gold's layers is meant."""
    if sum(bool(_entity_types(column) - _CHUNK_TYPES) for column in run) > 1:
        return []  # the run has several layers of entities too, and any of them may be the predictions
    return [column for column in run if _may_be_predictions(column, gold)]


def _token_column(columns: list[Column], tags: Column | None, evidence: GoldEvidence) -> Column | None:
    """Return the column of tokens.

    It goes into the blind pack, so it must never be a column of tags, which would reveal the gold.
    """
    named = [column for column in columns if column.role == "token" and "id" not in column.words]
    if tags and not named:
        return _unnamed_token_column(columns, tags, evidence)
    candidates = named or columns
    return candidates[0] if candidates and set(candidates[0].counts) != {NO_TAG} else None


def _unnamed_token_column(columns: list[Column], tags: Column, evidence: GoldEvidence) -> Column | None:
    def may_be_tokens(column: Column) -> bool:
        if not any(column.counts):
            return False
        if len(column.table) <= 2 * FEW_ROWS:
            return True
        has_the_same_tags = not evidence.is_open and column.counts.keys() <= tags.counts.keys()
        return not has_the_same_tags and not are_entity_tags(column.texts)

    possible = [column for column in columns if may_be_tokens(column)]
    words = [column for column in possible if not _is_numbering(column)]
    largest_vocabulary = max((len(column.counts) for column in words if not column.is_unique), default=0)
    # A column of a few values, such as parts of speech, may come before the tokens.
    varied = [column for column in words if len(column.counts) > min(_FEW_TAGS, largest_vocabulary / 3)]
    return next(iter(varied or possible), None)


def _review_inferred_tags(
    tags: Column, token_place: int | None, others: list[Column], evidence: GoldEvidence, log: Log
) -> None:
    """Note which columns were chosen, unless that is obvious, and refuse tags that cannot be right."""
    table = tags.table
    obvious_width = 2 if token_place == 0 else 1
    if not table.names and table.width > obvious_width:
        where = "It has no tokens" if token_place is None else f"Its tokens are in column {token_place + 1}"
        log.add("assumed", f"The gold's tags are in {tags.title}. {where}.", reason="restated")
    if not evidence.labels and not evidence.is_open:
        _check_tags(tags, None if token_place is None else Column(table, token_place), others)


def _check_tags(tags: Column, tokens: Column | None, others: list[Column]) -> None:
    line = tags.table.line(0)
    if not tags.varies and not ENTITY_TAG.fullmatch(tags.texts[0]):
        message = f"Every token has the tag {quoted(tags.texts[0])} in {tags.title}."
        raise Refusal("missing-value", f"{message} Write a token, a tab and its tag on each line.", line)
    if tokens and len(tags.counts) > max(_FEW_TAGS, len(tokens.counts)):
        message = f"The {tags.title} has more distinct tags than there are distinct tokens."
        remedies = [{"gold_layout.label": column.called} for column in others]
        raise Refusal("ambiguous-columns", message, line, remedies)

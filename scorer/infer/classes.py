"""Deciding which label each of a run's class numbers and scores stands for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scorer.base.arrays import LABEL, ROW, SCORE, Floats
from scorer.base.problems import Log, Refusal, Remedy, has_errors, listed, quoted
from scorer.fields import scales
from scorer.fields.base import MODEL_CONFIG, Field, Spelling
from scorer.fields.label_sets import LabelSetField
from scorer.fields.labels import LabelField
from scorer.fields.scores import ScoreField, class_named
from scorer.fields.spans import SpanField
from scorer.infer.doubts import doubt
from scorer.kinds.base import Task
from scorer.read import reader
from scorer.read.cells import Cells, is_number, number_of, text_of
from scorer.read.layout import Layout
from scorer.read.names import name_words
from scorer.read.table import Table

ClassLists = Mapping[str, Sequence[str]]  # the classes in files such as labels.txt, by the file's name
_SPARE_CLASSES = 1000  # a model may have this many classes beyond the task's labels
_CELLS_TRIED = 2000


def usable_lists(lists: ClassLists, task: Task, log: Log) -> dict[str, tuple[str, ...]]:
    """Return the lists that hold this task's classes. A labels.txt with a line for each item does not."""
    label_field = _label_field(task)
    usable: dict[str, tuple[str, ...]] = {}
    for file, lines in lists.items():
        has_repeats = len(set(lines)) < len(lines) - list(lines).count("")
        has_default_names = all(line.startswith("LABEL_") for line in lines)
        if has_repeats or len(lines) > 2 * len(label_field.labels) + _SPARE_CLASSES:
            message = f"Did not use {file} as a list of classes, since it has a line for each item."
            log.add("adapted", message)
        elif label_field.classes_in(lines) and not (usable and has_default_names):
            usable[file] = tuple(lines)
    return usable


def _label_field(task: Task, classes: Sequence[str] = ()) -> LabelField:
    """Return the field that reads a single label, also where an item has a set of labels or typed spans."""
    field = task.fields(Spelling(task.label_map, classes=classes))[LABEL]
    if isinstance(field, LabelSetField):
        return field.one
    if isinstance(field, SpanField):
        return field.types
    return field if isinstance(field, LabelField) else LabelField((), Spelling())


def with_classes(layout: Layout, table: Table, task: Task, lists: ClassLists, log: Log) -> Layout:
    """Return the layout with the order of the classes, where the run's answers depend on that order."""
    label_field = _label_field(task)
    if layout.classes or not label_field.labels:
        return layout
    fields = task.fields(Spelling.of(layout, task.label_map))
    cells = _sample_cells(table, layout, fields)
    # A single score is taken for that of the positive label, but could be that of the other one.
    if _has_a_single_score(cells) or label_field.numbers or label_field.order:
        layout = layout.assuming("class numbers")
    is_by_position = _are_classes_by_position(cells, fields)
    if lists:
        if by_list := _with_listed_classes(layout, cells, is_by_position, task, lists, log):
            return by_list
    elif not label_field.order and not task.needs_scores:
        _refuse_numbered_logits(layout, table)
    return _with_default_order(layout, label_field, cells, log) if is_by_position else layout


def _sample_cells(table: Table, layout: Layout, fields: Mapping[str, Field]) -> dict[str, Cells]:
    """Return enough of each field's cells to try a class order on: distinct labels, and the first score."""
    cells: dict[str, Cells] = {
        field: list(dict.fromkeys(column))[:_CELLS_TRIED] if field == LABEL else column[:1]
        for field, column in reader.cells_of(table, layout).items()
        if field != ROW
    }
    score = fields.get(SCORE)
    place = table.single(layout.score)
    if isinstance(score, ScoreField) and place is not None:
        cells[SCORE] = score.with_their_class(cells[SCORE], table.name(place))
    return cells


def _has_a_single_score(cells: Mapping[str, Cells]) -> bool:
    """Return whether each item has just one score, and its column's name does not say for which class."""
    return SCORE in cells and is_number(cells[SCORE][0])


def _are_classes_by_position(cells: Mapping[str, Cells], fields: Mapping[str, Field]) -> bool:
    """Return whether only their positions say which classes the run's scores or 0/1 values belong to."""
    label, score = fields[LABEL], fields.get(SCORE)
    has_vectors = isinstance(label, LabelSetField) and LABEL in cells and label.holds_vectors(cells[LABEL])
    has_scores = isinstance(score, ScoreField) and SCORE in cells and score.order_matters(cells[SCORE][0])
    return has_vectors or has_scores


def _outcome(layout: Layout, classes: Sequence[str], cells: Mapping[str, Cells], task: Task) -> str | None:
    """Return the values that the cells have with these classes, for comparison, or None on an error."""
    fields = task.fields(Spelling.of(replace(layout, classes=tuple(classes)), task.label_map))
    log = Log()
    try:
        values = [
            fields[name].read(column, np.zeros(len(column), np.intp), log) for name, column in cells.items()
        ]
    except Refusal:
        return None
    return None if has_errors(log.problems) else repr([array.tolist() for array in values])


def _with_listed_classes(
    layout: Layout, cells: Mapping[str, Cells], is_by_position: bool, task: Task, lists: ClassLists, log: Log
) -> Layout | None:
    """Return the layout with the first list's classes, unless they change nothing or are less likely."""
    (file, classes), *others = lists.items()
    by_list = replace(layout, classes=tuple(classes)).assuming("class order")
    outcome = _outcome(layout, classes, cells, task)
    without_list = _outcome(layout, (), cells, task)
    if without_list is not None:
        if outcome in (None, without_list):
            return by_list if is_by_position and outcome else None
        if not is_by_position and _may_be_numeric_labels(cells, task):
            return by_list if _choose_class_numbers(file, cells, task, lists, log) else None
    log.add("adapted", f"Read class numbers with {file}.")
    for other_file, other_classes in others:
        if _outcome(layout, other_classes, cells, task) != outcome:
            message = (
                f"The order of the classes was taken from {file}, but {other_file} has a different order."
            )
            doubt(log, f"{message} Remove the wrong file.", _remedies(*lists.values()))
    return by_list


def _remedies(*orders: Sequence[str]) -> list[Remedy]:
    return [{"run_layout.classes": list(classes)} for classes in orders]


def _may_be_numeric_labels(cells: Mapping[str, Cells], task: Task) -> bool:
    """Return whether the task has numbers as labels, and the run does not write class numbers as LABEL_1."""
    has_default_names = any("label_" in text_of(cell).lower() for cell in cells.get(LABEL, ()))
    return bool(_label_field(task).numbers) and not has_default_names


def _choose_class_numbers(
    file: str, cells: Mapping[str, Cells], task: Task, lists: ClassLists, log: Log
) -> bool:
    """Return whether to read numbers that could also be labels as positions in this list, and warn."""
    # A trainer that saves config.json writes the labels themselves as its predictions.
    uses_the_list = file != MODEL_CONFIG and LABEL in cells
    taken, other = "the labels themselves", f"the class numbers that {file} defines"
    if uses_the_list:
        taken, other = other, taken
    message = f"The numbers were read as {taken}, but could be {other}. Remove {file} if it is wrong."
    doubt(log, message, _remedies(*lists.values(), _label_field(task).labels))
    return uses_the_list


def _with_default_order(
    layout: Layout, label_field: LabelField, cells: Mapping[str, Cells], log: Log
) -> Layout:
    """Use the task's order of classes if it has one. Otherwise sort them as scikit-learn does, and warn."""
    if label_field.order:
        return layout
    if label_field.has_order:
        return layout.assuming("class order")
    classes = sorted(label_field.labels)
    if len(label_field.numbers) == len(classes):
        classes.sort(key=number_of)
    remedies = _remedies(classes, classes[::-1]) if len(classes) == 2 else _remedies(classes)
    message = (
        f"The classes were assumed to be in the order {listed(classes)}, but may be in another order. "
        "List them in a file labels.txt beside the run."
    )
    if _has_a_single_score(cells):
        message = (
            f"The scores were assumed to be for {quoted(classes[1])}, but may be for {quoted(classes[0])}. "
            "Put the label in the name of the column of scores."
        )
        remedies = [{"positive": label} for label in classes[::-1]] + remedies
    doubt(log, message, remedies)
    return replace(layout, classes=tuple(classes)).assuming("class order")


def _refuse_numbered_logits(layout: Layout, table: Table) -> None:
    """Refuse to derive labels from columns such as 'logit_0', whose names do not say which label is which."""
    places = table.places(layout.score)
    titles = [name_words(table.name(place)) for place in places]
    are_numbered = all(
        len(words) > 1 and words[0].startswith("logit") and words[-1].isdecimal() for words in titles
    )
    if len(places) > 1 and are_numbered and layout.label is None:
        message = (
            f"Found a score for each class in columns {table.titles(places)}, but no predicted label. "
            "Write the predicted label, or give the order of the classes "
            "in a labels.txt or config.json beside the file."
        )
        raise Refusal("ambiguous-columns", message, table.line(0), [{"run_layout.classes": ...}])


def with_confidence(layout: Layout, table: Table, task: Task, log: Log) -> Layout:
    """Decide whether a binary run's single score is that of the predicted label or of the positive label."""
    clues = _confidence_clues(layout, table, task)
    if clues is None:
        return layout
    is_given = task.run_layout.score is not None
    if clues.is_named_confidence:
        is_confidence = clues.is_always_high or not clues.separates_labels
        may_be_confidence = True
    else:
        is_confidence = clues.is_always_high and clues.has_pipeline_names and not is_given
        may_be_confidence = clues.is_always_high and not clues.separates_labels
    if is_confidence:
        return replace(layout, is_confidence=True)
    if may_be_confidence and not is_given:
        message = (
            "The scores were assumed to be for the positive label, "
            "but may be the confidence in each item's predicted label. "
            "Write a score for each label."
        )
        doubt(log, message, [{"run_layout.score": layout.score}])
    return layout


class _ConfidenceClues(NamedTuple):
    is_named_confidence: bool
    has_pipeline_names: bool  # the columns are 'label' and 'score', as in a transformers pipeline
    is_always_high: bool  # the scores are probabilities, and none is below 0.5
    separates_labels: bool  # a threshold on the scores separates the positive predictions from the others


def _confidence_clues(layout: Layout, table: Table, task: Task) -> _ConfidenceClues | None:
    """Return what suggests that a run's scores are confidences, or None if the question does not arise."""
    label, score = table.single(layout.label), table.single(layout.score)
    known = task.kind.known()
    if label is None or score is None or task.kind.name != "classification" or len(known.labels) != 2:
        return None
    name = table.name(score)
    numbers = np.array([number_of(cell) for cell in table.columns[score]])[:, None]
    if not np.isfinite(numbers).all() or class_named(name, known.labels, known.usual_positive) is not None:
        return None
    probabilities, scale = _as_probabilities(numbers, name, layout)
    codes = _label_field(task, layout.classes or ()).read(table.columns[label], table.lines, Log())
    is_positive = codes == list(known.labels).index(known.usual_positive or known.labels[1])
    if is_positive.all():
        return None
    return _ConfidenceClues(
        is_named_confidence=not {"confidence", "conf"}.isdisjoint(name_words(name)),
        has_pipeline_names=(table.name(label), name) == ("label", "score"),
        is_always_high=scale != scales.LOGIT and probabilities.min() >= 0.5,
        separates_labels=probabilities[~is_positive].max() <= probabilities[is_positive].min(initial=2),
    )


def _as_probabilities(numbers: Floats, name: str, layout: Layout) -> tuple[Floats, str]:
    """Return a column of scores as probabilities, and its scale. Scores on an unknown scale are logits."""
    scale = (
        layout.scale
        or scales.named(name_words(name))
        or scales.shown_by(numbers, exclusive=False)
        or scales.LOGIT
    )
    return scales.probabilities(numbers, scale, exclusive=False)[0][:, 0], scale

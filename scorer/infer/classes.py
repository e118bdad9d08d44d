"""Which label a run's class numbers and scores stand for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scorer.base.arrays import LABEL, ROW, SCORE
from scorer.base.problems import Log, Refusal, Remedy, has_errors, listed, quoted
from scorer.fields import scales
from scorer.fields.base import MODEL_CONFIG, Spelling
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

Lists = Mapping[str, Sequence[str]]  # the classes that files beside the run give, by the file's name
_SPARE_CLASSES = 1000  # that a model may have beyond the task's labels
_CELLS_TRIED = 2000


def usable(lists: Lists, task: Task, log: Log) -> dict[str, tuple[str, ...]]:
    """Return the lists that are this task's classes. A labels.txt with a line for each item is not."""
    names = _names(task, ())
    found: dict[str, tuple[str, ...]] = {}
    for file, lines in lists.items():
        repeats = len(set(lines)) < len(lines) - list(lines).count("")
        if repeats or len(lines) > 2 * len(names.labels) + _SPARE_CLASSES:
            log.add(
                "adapted", f"Did not take {file} for a list of classes, since it has a line for each item."
            )
        elif names.classes_in(lines) and not (found and all(line.startswith("LABEL_") for line in lines)):
            found[file] = tuple(lines)
    return found


def _names(task: Task, classes: Sequence[str]) -> LabelField:
    """Return the field that reads one label."""
    field = task.fields(Spelling(task.label_map, classes=classes))[LABEL]
    if isinstance(field, LabelSetField):
        return field.one
    if isinstance(field, SpanField):
        return field.types
    return field if isinstance(field, LabelField) else LabelField((), Spelling())


def with_classes(layout: Layout, table: Table, task: Task, lists: Lists, log: Log) -> Layout:
    """Return the layout with the order of the classes, where the run's answers depend on one."""
    names = _names(task, ())
    if layout.classes or not names.labels:
        return layout
    cells = {
        field: list(dict.fromkeys(column))[:_CELLS_TRIED] if field == LABEL else column[:1]
        for field, column in reader.cells_of(table, layout).items()
        if field != ROW
    }
    fields = task.fields(Spelling.of(layout, task.label_map))
    label, score = fields[LABEL], fields.get(SCORE)
    has_vectors = isinstance(label, LabelSetField) and LABEL in cells and label.holds_vectors(cells[LABEL])
    is_by_position = has_vectors
    if isinstance(score, ScoreField) and SCORE in cells:
        column = table.single(layout.score)
        named = cells[SCORE] if column is None else score.with_their_class(cells[SCORE], table.name(column))
        cells[SCORE] = named
        is_by_position |= score.order_matters(named[0])
        if is_number(named[0]):  # it is the positive label's, unless the other's would score far better
            layout = layout.assuming("class numbers")
    if names.numbers or names.order:
        layout = layout.assuming("class numbers")
    if lists and (by_list := _by_a_list(layout, cells, is_by_position, task, lists, log)):
        return by_list
    if not lists and not names.order and not task.needs_scores:
        _refuse_numbered_logits(layout, table)
    if not is_by_position or names.order:
        return layout
    if names.has_order:
        return layout.assuming("class order")
    return _in_sorted_order(layout, names, cells, log)


def _by_a_list(
    layout: Layout, cells: Mapping[str, Cells], is_by_position: bool, task: Task, lists: Lists, log: Log
) -> Layout | None:
    """Return the layout with the first list's classes, unless they change nothing or are less likely."""

    def reading(classes: Sequence[str]) -> str | None:
        fields = task.fields(Spelling.of(replace(layout, classes=tuple(classes)), task.label_map))
        own_log = Log()
        try:
            values = [
                fields[name].read(own, np.zeros(len(own), np.intp), own_log) for name, own in cells.items()
            ]
        except Refusal:
            return None
        return None if has_errors(own_log.problems) else repr([own.tolist() for own in values])

    (file, classes), *others = lists.items()
    by_list = replace(layout, classes=tuple(classes)).assuming("class order")
    with_the_list = reading(classes)
    without = reading(())
    if without is not None and with_the_list in (None, without):
        return by_list if is_by_position and with_the_list else None
    remedies: list[Remedy] = [{"run_layout.classes": list(own)} for own in lists.values()]
    has_numbered_names = any("label_" in text_of(cell).lower() for cell in cells.get(LABEL, ()))
    names = _names(task, ())
    if without is not None and names.numbers and not is_by_position and not has_numbered_names:
        # Beside config.json, trainers write the labels themselves.
        takes_the_list = file != MODEL_CONFIG and LABEL in cells
        readings = ["the labels themselves", f"class numbers of {file}"]
        taken, other = readings[::-1] if takes_the_list else readings
        remedies.append({"run_layout.classes": list(names.labels)})
        doubt(
            log,
            f"The numbers were taken for {taken}, but could be {other}. Remove {file} if it is wrong.",
            remedies,
        )
        return by_list if takes_the_list else None
    log.add("adapted", f"Read class numbers with {file}.")
    for other_file, other_classes in others:
        if reading(other_classes) != with_the_list:
            message = f"The classes were taken in the order of {file}, but {other_file} has another."
            doubt(log, f"{message} Remove the wrong one.", remedies)
    return by_list


def _in_sorted_order(layout: Layout, names: LabelField, cells: Mapping[str, Cells], log: Log) -> Layout:
    """Return the layout with the order in which scikit-learn has its classes, and a doubt."""
    are_numbers = len(names.numbers) == len(names.labels)
    classes = tuple(sorted(names.labels, key=lambda label: (number_of(label) if are_numbers else 0, label)))
    remedies: list[Remedy] = [{"run_layout.classes": list(classes)}]
    message = (
        f"The classes were taken in the order {listed(classes)}, but may be in another. "
        "Put labels.txt beside the run."
    )
    if len(classes) == 2:
        remedies.append({"run_layout.classes": list(classes[::-1])})
    if SCORE in cells and is_number(cells[SCORE][0]):
        message = (
            f"The score was taken for that of {quoted(classes[1])}, but may be that of {quoted(classes[0])}. "
            "Put its label in the column's name."
        )
        remedies = [{"positive": label} for label in classes[::-1]] + remedies
    doubt(log, message, remedies)
    return replace(layout, classes=classes).assuming("class order")


def _refuse_numbered_logits(layout: Layout, table: Table) -> None:
    """Refuse to decide by columns such as `logit_0`, which number a model's outputs and name no label."""
    places = table.places(layout.score)
    titles = [name_words(table.name(place)) for place in places]
    are_numbered = all(
        len(words) > 1 and words[0].startswith("logit") and words[-1].isdecimal() for words in titles
    )
    if len(places) > 1 and are_numbered and layout.label is None:
        message = (
            f"Found a score for each class in columns {table.titles(places)}, but no decision. "
            "Write the best label, or put labels.txt or config.json beside the file for their order."
        )
        raise Refusal("ambiguous-columns", message, table.line(0), [{"run_layout.classes": ...}])


def with_confidence(layout: Layout, table: Table, task: Task, log: Log) -> Layout:
    """Decide whether a lone score belongs to the label beside it, or to the positive label."""
    label, score = table.single(layout.label), table.single(layout.score)
    known = task.kind.known()
    if label is None or score is None or task.kind.name != "classification" or len(known.labels) != 2:
        return layout
    name = table.name(score)
    numbers = np.array([number_of(cell) for cell in table.columns[score]])[:, None]
    if not np.isfinite(numbers).all() or class_named(name, known.labels, known.usual_positive) is not None:
        return layout
    scale = layout.scale or scales.named(name_words(name)) or scales.shown_by(numbers, exclusive=False)
    chances = scales.probabilities(numbers, scale or scales.LOGIT, exclusive=False)[0][:, 0]
    codes = _names(task, layout.classes or ()).read(table.columns[label], table.lines, Log())
    is_positive = codes == list(known.labels).index(known.usual_positive or known.labels[1])
    if is_positive.all():
        return layout
    follows_a_threshold = chances[~is_positive].max() <= chances[is_positive].min(initial=2)
    is_always_high = scale not in (None, scales.LOGIT) and chances.min() >= 0.5
    is_named = not {"confidence", "conf"}.isdisjoint(name_words(name))
    is_told = task.run_layout.score is not None
    is_of_a_pipeline = (table.name(label), name) == ("label", "score") and not is_told
    if (is_always_high and (is_named or is_of_a_pipeline)) or (is_named and not follows_a_threshold):
        return replace(layout, is_confidence=True)
    if not is_told and (is_named or (is_always_high and not follows_a_threshold)):
        message = (
            "The scores were taken for the positive label's, "
            "but may be the confidence in each item's own label. "
            "Write a score for each label."
        )
        doubt(log, message, [{"run_layout.score": layout.score}])
    return layout

"""Building a task's `Gold` from its gold files, for any kind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from scorer.align import clusters
from scorer.align.base import GoldFile
from scorer.align.items import Items
from scorer.base.arrays import LABEL, ROW, SCORE, Array, Flags, Values, starts_of
from scorer.base.problems import Log, Refusal, has_errors, quoted
from scorer.fields.base import RowField, Spelling
from scorer.fields.labels import caseless
from scorer.kinds.base import Gold, Task
from scorer.read.cells import Cell, Cells, Record, is_number, text_of, whole_number

# In a gold of several files, an item's line is stored as: file index × _LINES_PER_FILE + line number.
_LINES_PER_FILE = 10**13


def read(task: Task, files: Mapping[str, GoldFile], file_names: Sequence[str], blind: bool, log: Log) -> Gold:
    """Return the gold in these files. `files` maps each slice's name to its file."""
    file = files[""] if "" in files else _joined(files)
    if blind:
        return Gold(task=task, values=None, layout=file.layout, **file.items.as_arguments())
    items = file.items
    cells = file.cells
    labelled = _labelled(cells[LABEL if LABEL in cells else SCORE], task) if task.unlabelled else None
    if labelled is not None:
        items = items.only(labelled)
        cells = {name: list(compress(column, labelled)) for name, column in cells.items()}
        unlabelled = len(labelled) - len(items)
        log.add("assumed", f"{unlabelled:,} of {len(labelled):,} items have no label, and are not scored.")
    items = _with_clusters(items, task, log)
    declared_layout = task.gold_layout
    task_as_read = replace(task, gold_layout=file.layout) if file.layout.span_rows else task
    task, values = _values(task_as_read, items, cells, file_names, log)
    task = replace(task, gold_layout=declared_layout)
    whole = None if labelled is None else file.items
    return Gold(
        task=task, values=values, whole=whole, labelled=labelled, layout=file.layout, **items.as_arguments()
    )


def _with_clusters(items: Items, task: Task, log: Log) -> Items:
    """Return the items with their clusters, which are the groups that a resample draws whole.

    A mean over queries is always resampled by queries, or by larger groups. Documents that were found in
    the file, and that no key of the task asks for, are used only if there are enough of them.
    """
    if items.queries is not None and len(set(items.queries)) > 1 and task.ranks_items:
        return items if _clusters_keep_queries_whole(items) else replace(items, clusters=items.queries)
    count = items.cluster_count
    if count is None or task.gold_layout.cluster or task.table().get("documents"):
        return items
    if count < clusters.ENOUGH or count == items.units:
        return replace(items, clusters=None)
    if items.queries is None:
        log.add("protocol", f"Intervals and tests resample the {count:,} documents of {task.name}.")
    return items


def _clusters_keep_queries_whole(items: Items) -> bool:
    """Return whether there are several clusters, and each query lies within one of them."""
    if items.queries is None or items.clusters is None or items.cluster_count == 1:
        return False
    return len(set(zip(items.queries, items.clusters, strict=True))) == len(set(items.queries))


def _values(
    task: Task, items: Items, cells: Mapping[str, Cells], file_names: Sequence[str], log: Log
) -> tuple[Task, Values]:
    """Return the task, completed from the gold, and the gold's values. Log each problem under its file."""
    lists_labels = bool(task.kind.known().labels)
    joined_log = Log(task=log.task, file=log.file)
    if SCORE in cells and SCORE not in task.fields(Spelling()):
        raise Refusal("broken-gold", f"The gold of a {task.kind.name} task cannot have a column of scores.")
    answers = {name: column for name, column in cells.items() if name != ROW}
    task, values = task.kind.gold_values(task, items, answers, joined_log)
    if ROW in cells:
        values[ROW] = RowField().read(cells[ROW], items.lines, log)
    for problem in joined_log.problems:
        file, line = divmod(problem.line or 0, _LINES_PER_FILE)
        log.problems.append(replace(problem, file=file_names[file], line=line or None))
    if has_errors(log.problems):
        return task, values
    _check_label_map_and_missing(task, log)
    _check_slices(task, items, log)
    _check_labels_suit_metrics(task, SCORE in cells, lists_labels, log)
    if items.cluster_count == 1:
        log.add("broken-gold", "The gold has only one cluster, and resampling needs at least two.")
    return task, values


def _check_slices(task: Task, items: Items, log: Log) -> None:
    is_sliced = sum(map(len, items.slices.values())) == len(items)
    if not is_sliced and any(metric.needs_slices for metric in task.metrics.values()):
        message = 'per = "slice" needs a slice for every item: a column `slice`, or a file for each slice.'
        log.add("broken-gold", message)


def _check_labels_suit_metrics(task: Task, has_soft_labels: bool, lists_labels: bool, log: Log) -> None:
    """Check that the gold has soft labels, and its labels a known order, if a metric needs that."""
    parts = [part for metric in task.metrics.values() for part in metric.simple_parts]
    if not has_soft_labels and any(part.needs_soft_labels for part in parts):
        remedy = "Set gold_layout.score to their column, or choose log_loss."
        log.add("broken-gold", f"Cross-entropy needs the gold's soft labels. {remedy}")
    ordered = [part.name for part in parts if part.needs_order]
    if ordered and not lists_labels and not all(map(is_number, task.kind.known().labels)):
        log.add("broken-gold", f"{ordered[0]} needs the labels' order.", remedies=[{"labels": ...}])


def _shifted(arrays: list[Array | None], steps: list[int]) -> Array | None:
    """Concatenate the files' arrays, adding each file's step to numbers. Arrays of names are not changed."""
    moved = []
    for array, step in zip(arrays, steps, strict=True):
        if array is None:
            return None
        moved.append(array if array.dtype == object else array + step)
    return np.concatenate(moved)


def _joined(files: Mapping[str, GoldFile]) -> GoldFile:
    """Return one test set with a slice for each file."""
    first = next(iter(files.values()))
    items = _joined_items({name: file.items for name, file in files.items()})
    cells = {name: [cell for file in files.values() for cell in file.cells[name]] for name in first.cells}
    return replace(first, items=items, cells=cells)


def _joined_items(by_slice: Mapping[str, Items]) -> Items:
    parts = list(by_slice.values())
    offsets = starts_of(list(map(len, parts))).tolist()
    slices = zip(by_slice, parts, offsets, strict=True)
    return replace(
        parts[0],
        keys=_joined_keys(by_slice),
        lines=np.concatenate([part.lines + index * _LINES_PER_FILE for index, part in enumerate(parts)]),
        starts=_shifted([part.starts for part in parts], offsets),
        # A file numbers its documents from 0 or 1, so no number exceeds twice its count of items.
        clusters=_shifted([part.clusters for part in parts], [2 * offset for offset in offsets]),
        queries=None if parts[0].queries is None else _joined_queries(by_slice),
        slices={name: np.arange(len(part)) + offset for name, part, offset in slices},
        texts=_joined_texts(parts),
        has_keys=all(part.has_keys for part in parts),
    )


def _joined_keys(by_slice: Mapping[str, Items]) -> list[str]:
    """Return the keys of all items. If any row id occurs twice, all ids get their slice as a prefix."""
    keys = [key for part in by_slice.values() for key in part.keys]
    are_rows = next(iter(by_slice.values())).starts is None
    if are_rows and len(set(keys)) < len(keys):
        return [f"{name}-{key}" for name, part in by_slice.items() for key in part.keys]
    return keys


def _joined_queries(by_slice: Mapping[str, Items]) -> Array:
    """Return each item's query with its slice as a prefix, so that no two files share a query."""
    queries = []
    for name, part in by_slice.items():
        if part.queries is not None:
            queries += [f"{name}-{query}" for query in part.queries]
    return np.array(queries, object)


def _joined_texts(parts: Sequence[Items]) -> dict[str, list[str]]:
    """Return the text columns of all files. Where a file lacks a column, its items get empty texts."""
    titles = dict.fromkeys(title for part in parts for title in part.texts)
    return {
        title: [text for part in parts for text in part.texts.get(title, [""] * len(part))]
        for title in titles
    }


def _labelled(cells: Cells, task: Task) -> Flags | None:
    """Return which items have a label, or None if all have."""
    marks = task.unlabelled
    numbers = {whole_number(mark) for mark in marks} - {None}
    caseless_marks = set() if task.kind.is_open else set(map(caseless, marks))
    labels = task.kind.known().labels

    def is_unlabelled(cell: Cell) -> bool:
        if isinstance(cell, Record):
            return bool(cell) and all(map(is_unlabelled, cell.values()))
        text = text_of(cell).strip()
        is_mark_in_other_case = caseless(text) in caseless_marks and text not in labels
        return text in marks or is_mark_in_other_case or whole_number(text) in numbers

    unlabelled = set(filter(is_unlabelled, set(cells)))
    if not unlabelled:
        return None
    labelled = np.array([cell not in unlabelled for cell in cells])
    if not labelled.any():
        raise Refusal("missing-value", "Every item is unlabelled.")
    return labelled


def _check_label_map_and_missing(task: Task, log: Log) -> None:
    """Check that `label_map` and `missing` give valid predictions."""
    if not task.label_map and task.missing is None:
        return
    fields = task.fields(Spelling())
    known = task.kind.known()
    for label in task.label_map.values():
        if not fields[LABEL].accepts(label) and label not in (*known.labels, *known.types):
            log.add("broken-gold", f"label_map maps to {quoted(label)}, which is not a valid prediction.")
    if task.missing is not None and not any(field.accepts(task.missing) for field in fields.values()):
        missing = quoted(text_of(task.missing))
        log.add("broken-gold", f"The key 'missing' is {missing}, which is not a valid prediction.")

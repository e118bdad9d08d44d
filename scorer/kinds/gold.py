"""From a gold file to a task's gold, for any kind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scorer.align.items import Items
from scorer.align.labels import Spelling
from scorer.align.values import is_number, whole_number
from scorer.arrays import Flags, Ints, Values
from scorer.columns.document import Document
from scorer.columns.layout import Layout
from scorer.columns.sheet import starts_of
from scorer.guess.clues import GoldClues
from scorer.kinds.base import GoldFile
from scorer.kinds.task import Gold, Task
from scorer.problems import Log, Refusal, has_errors, quoted

_LINES_A_FILE = 10**9  # in a gold of several files, an item's line also says which


def clues_of(task: Task, blind: bool = False) -> GoldClues:
    blanks = "" in task.unlabelled or task.kind.blanks_are_values()
    return GoldClues(
        task.kind.known().labels, task.column, blind, task.format_1, task.holds_a_run, blanks and not blind
    )


def read(task: Task, documents: Mapping[str, tuple[Document, Log]], blind: bool, log: Log) -> Gold:
    """`documents` are by slice, each with the log of its file."""
    files = {}
    told = replace(task, gold_layout=Layout()) if blind else task  # a pack's is for its train and dev parts
    for name, (document, own) in documents.items():
        try:
            files[name] = task.kind.gold_file(document, told, clues_of(task, blind), own)
        except Refusal as refusal:
            if name:
                raise Refusal(refusal.code, f"In {own.file}: {refusal.message}", refusal.line) from None
            raise
    file = files[""] if "" in files else _joined(files)
    task = task.having(**file.keys)
    if blind:
        return Gold(task=task, values=None, layout=file.layout, **file.items.as_arguments())
    items, cells, labelled = file.items, file.cells, _labelled(file.cells, task.unlabelled)
    if labelled is not None:
        items, cells = (
            items.only(labelled),
            [cell for cell, kept in zip(cells, labelled, strict=True) if kept],
        )
        log.add(
            "assumed",
            f"{len(labelled) - len(cells):,} of {len(labelled):,} items have no label, and are not scored.",
        )
    task, values = _values(task, items, cells, [own for _, own in documents.values()], log)
    whole = None if labelled is None else file.items
    return Gold(
        task=task, values=values, whole=whole, labelled=labelled, layout=file.layout, **items.as_arguments()
    )


def _values(task: Task, items: Items, cells: Sequence[str], logs: list[Log], log: Log) -> tuple[Task, Values]:
    listed, found = bool(task.kind.known().labels), Log(task=log.task, file=log.file)
    task, values = task.kind.gold_values(task, items, cells, found)
    for problem in found.problems:
        file, line = divmod(problem.line or 0, _LINES_A_FILE)
        log.problems.append(replace(problem, file=logs[file].file, line=line) if problem.line else problem)
    if has_errors(log.problems):
        return task, values
    _check_label_map(task, log)
    ordered = [metric.name for metric in task.metrics.values() if metric.needs_order]
    if ordered and not listed and not all(map(is_number, task.kind.known().labels)):
        log.add(
            "broken-gold",
            f"{ordered[0]} needs the labels' order. List them as `labels`, by --set or in suite.toml.",
        )
    if items.cluster_count == 1:
        log.add("broken-gold", "The gold has only one cluster, so none could be resampled.")
    return task, values


def _joined(files: Mapping[str, GoldFile]) -> GoldFile:
    """One test set, with a slice for each file. Where files share ids, each id gets its slice's name before
    it.
    """
    parts = [file.items for file in files.values()]
    first, offsets = parts[0], starts_of([len(part) for part in parts]).tolist()
    keys = [key for part in parts for key in part.keys]
    if first.starts is None and len(set(keys)) < len(keys):
        keys = [f"{name}-{key}" for name, part in zip(files, parts, strict=True) for key in part.keys]

    def shifted(arrays: list[Ints | None], steps: list[int]) -> Ints | None:
        """Names stay as they are."""
        pairs = zip(arrays, steps, strict=True)
        known = [array if array.dtype == object else array + n for array, n in pairs if array is not None]
        return np.concatenate(known) if len(known) == len(arrays) else None

    titles = dict.fromkeys(title for part in parts for title in part.texts)
    items = replace(
        first,
        keys=keys,
        lines=np.concatenate([part.lines + at * _LINES_A_FILE for at, part in enumerate(parts)]),
        starts=shifted([part.starts for part in parts], offsets),
        clusters=shifted([part.clusters for part in parts], [2 * offset for offset in offsets]),
        slices={
            name: np.arange(len(part)) + at for name, part, at in zip(files, parts, offsets, strict=True)
        },
        texts={
            title: [cell for part in parts for cell in part.texts.get(title, [""] * len(part))]
            for title in titles
        },
        has_keys=all(part.has_keys for part in parts),
    )
    return replace(
        next(iter(files.values())), items=items, cells=[c for file in files.values() for c in file.cells]
    )


def _labelled(cells: Sequence[str], marks: tuple[str, ...]) -> Flags | None:
    """None if all are."""
    numbers = {whole_number(mark) for mark in marks} - {None}
    unlabelled = (
        {c for c in set(cells) if c.strip() in marks or whole_number(c.strip()) in numbers} if marks else ()
    )
    if not unlabelled:
        return None
    labelled = np.array([cell not in unlabelled for cell in cells])
    if not labelled.any():
        raise Refusal("missing-value", "Every item is unlabelled.")
    return labelled


def _check_label_map(task: Task, log: Log) -> None:
    coder = task.kind.coder(task, Spelling()) if task.label_map else None
    for label in task.label_map.values():
        if coder and not coder.accepts(label):
            log.add("broken-gold", f"label_map leads to {quoted(label)}, which is no valid prediction.")

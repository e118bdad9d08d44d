"""Items that occur in two parts of a task: counting them, and removing a few from a train or dev file."""

from __future__ import annotations

import gzip
import json
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from io import StringIO
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from scorer.align.items import Items
from scorer.base.arrays import LABEL, SCORE
from scorer.base.problems import Log, Refusal, counted
from scorer.kinds.base import Gold, Task
from scorer.read.cells import Cells, is_placeholder, is_prose, text_of
from scorer.read.document import Document
from scorer.read.names import loose
from scorer.read.standoff import document_at
from scorer.suites import giveaways, leaks
from scorer.suites.folder import Suite, gold_file

# Another task's file holds this task's labels if at least this share of the shared items has the same label.
_SAME_LABELS = 0.9
_T = TypeVar("_T")


@dataclass(frozen=True)
class Labelled:
    """One file's items, with the label of each row or sentence as written, or None if it has no label."""

    items: Items
    labels: list[Hashable]


@dataclass(slots=True)
class _Match:
    """An item that the other file has too."""

    label: Hashable
    is_the_same: bool  # the other file gives it the same label
    places: list[int]  # its indices in the other file


@dataclass(frozen=True)
class Overlap:
    """The rows or sentences of one part that another file has too."""

    count: int
    with_the_same_label: int
    size: int  # the number of labelled rows or sentences in the part
    noun: str
    places: frozenset[int] = frozenset()  # the indices of the shared rows or sentences in the other file

    @property
    def is_small(self) -> bool:
        """Whether it is at most 5% of a small set (or 2 items), and 1% of a large one (or 20 items)."""
        small_set_limit = max(2, 0.05 * self.size)
        large_set_limit = max(20, 0.01 * self.size)
        return self.count <= min(small_set_limit, large_set_limit)

    @property
    def has_the_labels(self) -> bool:
        return self.with_the_same_label >= _SAME_LABELS * self.count

    def __str__(self) -> str:
        return f"{self.count:,} of the {counted(self.size, self.noun)}"


def _labels(task: Task, cells: Cells) -> list[str | None]:
    """Return each cell's text, or None where the cell stands for "no label"."""
    unlabelled = {"", *task.unlabelled}
    known = task.kind.known().labels
    texts = (text_of(cell).strip() for cell in cells)
    return [
        None if text in unlabelled or (is_placeholder(text) and text not in known) else text for text in texts
    ]


def read(task: Task, path: Path, *, every_row: bool = False, data: bytes | None = None) -> Labelled:
    """Read a file as the task reads its gold. `every_row` includes the rows that `where` would skip."""
    task = replace(task, kind=task.kind.for_another_part())
    if every_row:
        task = replace(task, gold_layout=replace(task.gold_layout, where=None))
    file = gold_file(task, Document.of(path.name, data) if data else document_at(path), Log())
    labels = _labels(task, file.cells[LABEL if LABEL in file.cells else SCORE])
    if file.items.starts is None:
        return Labelled(file.items, list(labels))
    return Labelled(file.items, [tuple(tags) if any(tags) else None for tags in file.items.by_unit(labels)])


def _inputs(gold: Gold, items: Items) -> list[str]:
    """Return the columns that identify an item: its inputs, or all visible columns if none is prose."""
    certain = leaks.certain_inputs(gold)
    visible = [name for name in items.texts if not leaks.withholds(gold, name)]
    prose = [name for name in visible if is_prose(items.texts[name])]
    if not prose:
        return visible
    return [name for name in visible if name in certain or name in prose]


def _input_names(gold: Gold, items: Items, other: Items) -> list[tuple[str, str]]:
    """Pair the input columns of two files by name, or else in order with the other file's prose columns."""
    inputs = _inputs(gold, items)
    if shared := [(name, name) for name in inputs if name in other.texts]:
        return shared
    return list(zip(inputs, (name for name, texts in other.texts.items() if is_prose(texts)), strict=False))


def _texts(items: Items, names: Iterable[str]) -> list[Hashable]:
    """Return the text of each row or sentence, ignoring case, spacing and punctuation."""
    if items.starts is not None:
        return [loose(text) or text for text in map("".join, items.by_unit(items.keys))]
    return items.loose_rows(names)


def _matches(gold: Gold, part: Labelled, other: Labelled) -> list[_Match]:
    """Return the labelled items of a part that the other file labels too, matched by text or else by id."""
    names = _input_names(gold, part.items, other.items)
    has_texts = part.items.has_keys if part.items.starts is not None else bool(names)
    if has_texts:
        keys = _texts(part.items, [name for name, _ in names])
        other_keys = _texts(other.items, [name for _, name in names])
        return _join(keys, part.labels, other_keys, other.labels)
    matches = _join(_ids(part.items), part.labels, _ids(other.items), other.labels)
    # Parts often number their items alike, so equal ids count only if the labels vary and all of them agree.
    is_a_copy = all(match.is_the_same for match in matches) and len({match.label for match in matches}) > 1
    return matches if is_a_copy else []


def _join(
    keys: list[Hashable], labels: list[Hashable], other_keys: list[Hashable], other_labels: list[Hashable]
) -> list[_Match]:
    places = defaultdict(list)
    for place, (key, label) in enumerate(zip(other_keys, other_labels, strict=True)):
        if label is not None:
            places[key].append(place)
    return [
        _Match(label, label in (other_labels[place] for place in places[key]), places[key])
        for key, label in zip(keys, labels, strict=True)
        if key in places and label is not None
    ]


def _ids(items: Items) -> list[Hashable]:
    return list(items.keys if items.starts is None else range(items.units))


def between(gold: Gold, files: list[Labelled], other: Labelled) -> Overlap:
    """Return the overlap between the files of one part and another file."""
    matches = [match for file in files for match in _matches(gold, file, other)]
    size = sum(label is not None for file in files for label in file.labels)
    places = frozenset(place for match in matches for place in match.places)
    noun = "item" if gold.starts is None else "sentence"
    return Overlap(len(matches), sum(match.is_the_same for match in matches), size, noun, places)


def _tasks_using(suite: Suite, path: Path) -> list[Task]:
    """Return the tasks that have this file as their train or dev part."""
    return [
        task
        for task in suite.tasks.values()
        if path in (suite.root / (file or "") for file in (task.train, task.dev))
    ]


def with_the_test_set(suite: Suite, name: str, path: Path) -> Overlap:
    """Return the test items of a task that a train or dev file holds.

    A file that belongs to another task counts only if it gives those items this task's labels.
    """
    task = suite.gold(name).task
    nothing = Overlap(0, 0, 0, "")
    owners = _tasks_using(suite, path)
    belongs_to_task = any(owner.name == name for owner in owners)
    if all(owner.kind.name != task.kind.name for owner in owners):
        return nothing
    try:
        part = read(task, path, every_row=True)
    except Refusal:
        if belongs_to_task:
            raise
        return nothing  # the file has no column with this task's labels
    shared = between(suite.gold(name), [read(task, file) for file in suite.paths(name).values()], part)
    return shared if belongs_to_task or shared.has_the_labels else nothing


def _small_overlaps(suite: Suite, path: Path) -> dict[str, frozenset[int]]:
    """Return the places of the test items in a file, for each task with secret labels and only a few."""
    places = {}
    for name in suite.tasks:
        if not giveaways.is_secret(suite, name):
            continue
        with suppress(Refusal):
            shared = with_the_test_set(suite, name, path)
            if shared.count and shared.is_small:
                places[name] = shared.places
    return places


def without_test_items(suite: Suite, path: Path) -> tuple[bytes, int] | None:
    """Return a train or dev file without the few test items in it, and how many rows or sentences those are.

    Return None if there are none, or if they cannot be removed from a file of this type.
    """
    by_task = _small_overlaps(suite, path)
    if not by_task:
        return None
    task = suite.gold(next(iter(by_task))).task
    places = frozenset().union(*by_task.values())
    original = read(task, path, every_row=True)
    text = _text_without(document_at(path), original.items, places)
    if text is None:
        return None
    data = gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode()
    with suppress(Refusal):
        if read(task, path, every_row=True, data=data).labels == _except(original.labels, places):
            return data, len(places)
    return None


def _except(values: Iterable[_T], places: frozenset[int]) -> list[_T]:
    return [value for place, value in enumerate(values) if place not in places]


def _text_without(document: Document, items: Items, places: frozenset[int]) -> str | None:
    """Return the text without these rows or sentences. A sentence's comments are removed with it."""
    if not document.verbatim:
        return None
    if document.tree and document.tree.known_lines is None:
        records = document.tree.value
        return json.dumps(_except(records, places), ensure_ascii=False) if isinstance(records, list) else None
    lines = StringIO(document.verbatim, newline="").readlines()
    starts = (items.lines[items.unit_starts] - 1).tolist()
    if items.starts is not None:
        starts = [_start_of_comments(lines, start) for start in starts]
    units = ("".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)]))
    return "".join([*lines[: starts[0]], *_except(units, places)])


def _start_of_comments(lines: list[str], start: int) -> int:
    """Return the first of the comment lines above a sentence. `global.columns` belongs to the whole file."""
    while start and lines[start - 1].startswith("# ") and "global.columns" not in lines[start - 1]:
        start -= 1
    return start

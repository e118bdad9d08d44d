"""The items of one part of a task that are also in another: counting them, and cutting out a few."""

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

from scorer.align.items import Items
from scorer.base.arrays import LABEL, SCORE
from scorer.base.problems import Log, Refusal, counted
from scorer.kinds.base import Gold, Task
from scorer.read.cells import is_mark, is_prose, text_of
from scorer.read.document import Document
from scorer.read.names import loose
from scorer.read.standoff import document_at
from scorer.suites import giveaways, leaks
from scorer.suites.folder import Suite, gold_file

# A stray few are 5% of a small set and 1% of a large one.
_STRAY_ITEMS, _STRAY_ITEMS_OF_MANY = 2, 20
_STRAY_SHARE, _STRAY_SHARE_OF_MANY = 0.05, 0.01
_SAME_LABELS = 0.9  # of the shared items, for another task's part to hold this task's labels


@dataclass(frozen=True)
class Labelled:
    """One file's items, with the label of each row or sentence as it is written. None is no label."""

    items: Items
    labels: list[Hashable]


@dataclass(frozen=True)
class Overlap:
    shared: int
    with_the_same_label: int
    size: int
    noun: str
    places: frozenset[int] = frozenset()  # of the rows or sentences in the other file

    @property
    def is_stray(self) -> bool:
        of_few = max(_STRAY_ITEMS, _STRAY_SHARE * self.size)
        of_many = max(_STRAY_ITEMS_OF_MANY, _STRAY_SHARE_OF_MANY * self.size)
        return self.shared <= min(of_few, of_many)

    @property
    def has_the_labels(self) -> bool:
        return self.with_the_same_label >= _SAME_LABELS * self.shared

    def __str__(self) -> str:
        return f"{self.shared:,} of the {counted(self.size, self.noun)}"


def read(task: Task, path: Path, *, every_row: bool = False, data: bytes | None = None) -> Labelled:
    """Read a file as the task reads its gold, or with the rows that its `where` passes over too."""
    task = replace(task, kind=task.kind.for_another_part())
    if every_row:
        task = replace(task, gold_layout=replace(task.gold_layout, where=None))
    file = gold_file(task, Document.of(path.name, data) if data else document_at(path), Log())
    cells = file.cells[LABEL if LABEL in file.cells else SCORE]
    marks = {"", *task.unlabelled}
    known = task.kind.known().labels
    labels = [
        None if text in marks or (is_mark(text) and text not in known) else text
        for text in (text_of(cell).strip() for cell in cells)
    ]
    if file.items.starts is None:
        return Labelled(file.items, list(labels))
    return Labelled(file.items, [tuple(tags) if any(tags) else None for tags in file.items.by_unit(labels)])


def _input_names(gold: Gold, own: Items, other: Items) -> list[tuple[str, str]]:
    """Return the columns that make an item, by their names in the two files. Prose may have two names."""
    certain = leaks.certain_inputs(gold)
    names = [name for name in own.texts if not leaks.withholds(gold, name)]
    inputs = [name for name in names if name in certain or is_prose(own.texts[name])]
    if not any(is_prose(own.texts[name]) for name in inputs):
        inputs = names
    if shared := [name for name in inputs if name in other.texts]:
        return list(zip(shared, shared, strict=True))
    return list(zip(inputs, (name for name, texts in other.texts.items() if is_prose(texts)), strict=False))


def _texts(items: Items, names: Iterable[str]) -> list[Hashable]:
    """Return what each row or sentence says, whatever its case, spacing and punctuation."""
    if items.starts is not None:
        return [loose(text) or text for text in map("".join, items.by_unit(items.keys))]
    return items.loose_rows(names)


def _matches(gold: Gold, own: Labelled, other: Labelled) -> list[tuple[bool, list[int]]]:
    """Return, for each item that the other file labels, whether the label is the same, and its places."""
    names = _input_names(gold, own.items, other.items)
    has_texts = own.items.has_keys if own.items.starts is not None else bool(names)
    if has_texts:
        own_keys = _texts(own.items, [name for name, _ in names])
        other_keys = _texts(other.items, [name for _, name in names])
    else:
        own_keys = _ids(own.items)
        other_keys = _ids(other.items)
    places = defaultdict(list)
    for place, (key, label) in enumerate(zip(other_keys, other.labels, strict=True)):
        if label is not None:
            places[key].append(place)
    rows = zip(own_keys, own.labels, strict=True)
    shared = [(key, label) for key, label in rows if key in places and label is not None]
    matches = [
        (label in (other.labels[place] for place in places[key]), places[key]) for key, label in shared
    ]
    # Parts often number their items alike, so an id is the same item only if every label agrees.
    is_a_copy = all(is_the_same for is_the_same, _ in matches) and len({label for _, label in shared}) > 1
    return matches if has_texts or is_a_copy else []


def _ids(items: Items) -> list[Hashable]:
    return list(items.keys if items.starts is None else range(items.units))


def between(gold: Gold, files: list[Labelled], other: Labelled) -> Overlap:
    """Return how many items of these files of a task the other file holds."""
    matches = [match for own in files for match in _matches(gold, own, other)]
    size = sum(label is not None for own in files for label in own.labels)
    places = frozenset(place for _, own in matches for place in own)
    noun = "item" if gold.starts is None else "sentence"
    return Overlap(len(matches), sum(is_the_same for is_the_same, _ in matches), size, noun, places)


def with_the_test_set(suite: Suite, name: str, path: Path) -> Overlap:
    """Return the test items of a task that a train or dev file holds.

    Another task's must have their labels.
    """
    task = suite.gold(name).task
    nothing = Overlap(0, 0, 0, "")
    owners = [
        one
        for one in suite.tasks.values()
        if path in (suite.root / (file or "") for file in (one.train, one.dev))
    ]
    is_its_own = any(owner.name == name for owner in owners)
    if all(owner.kind.name != task.kind.name for owner in owners):
        return nothing
    try:
        part = read(task, path, every_row=True)
    except Refusal:
        if is_its_own:
            raise
        return nothing  # it has no column of this task's labels
    shared = between(suite.gold(name), [read(task, file) for file in suite.paths(name).values()], part)
    return shared if is_its_own or shared.has_the_labels else nothing


def without(suite: Suite, path: Path) -> tuple[bytes, int] | None:
    """Return a train or dev file without the few test items in it, and how many rows or sentences those are.

    Return None if there are none, or if the file is of a type from which they cannot be cut.
    """
    strays: dict[str, frozenset[int]] = {}
    for name in [name for name in suite.tasks if giveaways.is_secret(suite, name)]:
        with suppress(Refusal):
            if (shared := with_the_test_set(suite, name, path)).shared and shared.is_stray:
                strays[name] = shared.places
    if not strays:
        return None
    task = suite.gold(next(iter(strays))).task
    places = frozenset().union(*strays.values())
    whole = read(task, path, every_row=True)
    text = _cut(document_at(path), whole.items, places)
    if text is None:
        return None
    data = gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode()
    kept = [label for place, label in enumerate(whole.labels) if place not in places]
    with suppress(Refusal):
        if read(task, path, every_row=True, data=data).labels == kept:
            return data, len(places)
    return None


def _cut(document: Document, items: Items, places: frozenset[int]) -> str | None:
    """Return the text without these rows or sentences. A sentence's comments go with it."""
    if document.tree and document.tree.known_lines is None:
        records = document.tree.value
        if not document.verbatim or not isinstance(records, list):
            return None
        return json.dumps(
            [one for place, one in enumerate(records) if place not in places], ensure_ascii=False
        )
    lines = StringIO(document.verbatim, newline="").readlines()
    starts = (items.lines[items.unit_starts] - 1).tolist()
    if not lines:
        return None
    for at in range(len(starts) if items.starts is not None else 0):
        while (
            starts[at]
            and lines[starts[at] - 1].startswith("# ")
            and "global.columns" not in lines[starts[at] - 1]
        ):
            starts[at] -= 1
    rows = ("".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)]))
    return "".join([*lines[: starts[0]], *(row for place, row in enumerate(rows) if place not in places)])

"""`gold renumber`: a copy of a suite whose order and ids reveal nothing, with a table of the old ids."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from random import SystemRandom
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from scorer.align.items import Items
from scorer.base.problems import Log, Refusal, ScorerError
from scorer.kinds.base import Gold, Task
from scorer.organize import guard, packs
from scorer.organize.rewriting import GoldText, text_of_file
from scorer.read import writing
from scorer.read.layout import Layout
from scorer.scoring.pipeline import require_labels
from scorer.suites import config as configs
from scorer.suites import parts
from scorer.suites.folder import Suite

TABLE = "private-ids.tsv"


def _old_ids(items: Items) -> list[str]:
    """Return the ids of the rows, or the numbers of the sentences from 1."""
    return items.keys if items.starts is None else [str(number + 1) for number in range(items.units)]


@dataclass(frozen=True)
class _Shuffler:
    """Gives files with the same ids the same new order, so that one run can still serve several tasks."""

    _orders: dict[Hashable, list[str]] = field(default_factory=dict)

    def order(self, items: Items) -> list[int]:
        """Return the rows or sentences in their new order. The sentences of a document stay together."""
        ids = _old_ids(items)
        edges = list(range(items.units + 1))
        if items.starts is not None and items.clusters is not None:
            documents = items.clusters[items.unit_starts]
            edges = [0, *(np.flatnonzero(documents[1:] != documents[:-1]) + 1).tolist(), items.units]
        key = frozenset(ids), tuple(edges)
        if key not in self._orders:
            blocks = [ids[start:end] for start, end in pairwise(edges)]
            SystemRandom().shuffle(blocks)  # not seeded, because anyone could undo a seeded shuffle
            self._orders[key] = [old_id for block in blocks for old_id in block]
        place_of = {old_id: place for place, old_id in enumerate(ids)}
        return [place_of[old_id] for old_id in self._orders[key]]


def _text(gold: Gold, path: Path, like: GoldText | None = None) -> GoldText:
    try:
        return text_of_file(gold.task, path, like)
    except Refusal as refusal:
        raise ScorerError(f"{path} cannot be rewritten. {refusal.message}") from None


def _moved_multiword(items: Items, order: list[int], offset: int) -> list[int]:
    """Return the new numbers of the multiword tokens. `offset` counts the tokens of the earlier files."""
    by_sentence = items.by_unit(list(range(offset + 1, offset + len(items) + 1)))
    old_numbers = (token for sentence in order for token in by_sentence[sentence])
    multiword = set(items.multiword)
    return [new for new, old in enumerate(old_numbers, offset + 1) if old in multiword]


def _add_train_and_dev(suite: Suite, task: Task, like: GoldText | None, files: packs.Files) -> dict[str, Any]:
    """Add the train and dev files, rewritten for the test set's new layout. Return their paths by part."""
    paths = {}
    for split, file in (("train", task.train), ("dev", task.dev)):
        if file:
            text = _text(parts.of(suite, split).gold(task.name), suite.root / file, like)
            paths[split] = f"_{split}/{task.name}{text.suffix}"  # no task's name starts with an underscore
            files[paths[split]] = text.written(range(text.items.units), renumber=False)
    return paths


def _renumbered(
    suite: Suite, name: str, shuffler: _Shuffler, files: packs.Files, table: list[Sequence[object]]
) -> Task:
    """Add the task's new files to `files` and its ids to `table`, and return the task that reads them."""
    gold = suite.gold(name)
    if doubts := suite.doubts(name):
        raise ScorerError(f"First specify how to read the gold of {name}. {doubts[0].message}")
    first = None
    paths = {}
    multiword: list[int] = []
    tokens_before = 0
    for part, path in suite.paths(name).items():
        text = _text(gold, path, first)
        first = first or text
        order = shuffler.order(text.items)
        paths[part] = (f"{name}/{part}" if part else name) + text.suffix
        files[paths[part]] = text.written(order, renumber=True)
        old_ids = _old_ids(text.items)
        table += [(name, part, old_ids[old], new) for new, old in enumerate(order, 1)]
        multiword += _moved_multiword(text.items, order, tokens_before)
        tokens_before += len(text.items)
    keys = _add_train_and_dev(suite, gold.task, first, files)
    if multiword:
        keys["multiword"] = tuple(multiword)
    task = replace(suite.tasks[name], kind=gold.task.kind.for_another_part())
    layout = first.layout if first else Layout()
    return task.having(gold=paths.get("", paths), gold_layout=layout, build="", **keys)


def _contents(gold: Gold) -> Counter[str]:
    """Return the items with their labels and inputs, in no order and without their ids."""
    labels = [sorted(map(str, label)) if isinstance(label, set) else label for label in gold.perfect.plain]
    if gold.starts is not None:
        return Counter(map(repr, zip(labels, gold.by_unit(gold.keys), strict=True)))
    texts = [gold.texts[name] for name in sorted(gold.texts)]
    return Counter(map(repr, zip(labels, gold.slice_names, *texts, strict=True)))


def _check_what_reads_back(files: packs.Files, suite: Suite, log: Log) -> None:
    with TemporaryDirectory() as scratch:
        packs.write(files, folder := Path(scratch) / "suite")
        new = Suite.open(folder)
        for name, task in suite.tasks.items():
            for split in ("test", *(split for split in ("train", "dev") if getattr(task, split))):
                before = parts.of(suite, split).gold(name)
                after = parts.of(new, split).inspect(name)[0]
                if after is None or _contents(after) != _contents(before):
                    raise ScorerError(
                        f"The {split} part of {name} would not read back the same, so nothing was written. "
                        "Save all of the task's files as tables with the same columns, and try again."
                    )
            if guard.leaks_of(new, name):
                message = "A pack would still give labels away. `gold check` on the new suite says how."
                log.about(name).add("label-leak", message)


def renumbered(suite: Suite, log: Log) -> packs.Files:
    """Return the files of the new suite, after checking that they read back with the same contents."""
    require_labels(suite)
    files = packs.code(suite)
    table: list[Sequence[object]] = []
    shuffler = _Shuffler()
    tasks = {name: _renumbered(suite, name, shuffler, files, table) for name in suite.tasks}
    files[configs.FILE] = configs.dumps(replace(packs.config_of(suite, tasks), format=configs.FORMAT))
    titles = ("task", "slice", "old_id", "new_id")
    files[TABLE] = writing.tsv(dict(zip(titles, zip(*table, strict=True), strict=True)))
    _check_what_reads_back(files, suite, log)
    return files

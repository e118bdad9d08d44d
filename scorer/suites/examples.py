"""A task's train, dev or test part as columns of plain values, named as training scripts expect."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from scorer.align.items import Items
from scorer.base.arrays import LABEL
from scorer.base.problems import Log
from scorer.kinds.base import Gold
from scorer.read.cells import is_prose, text_of
from scorer.suites import giveaways, parts
from scorer.suites.folder import Suite

TOKENS = "tokens"
TAGS = "ner_tags"
TEXT = "sentence"
_PAIR = ("sentence1", "sentence2")


@dataclass(frozen=True)
class Examples:
    """One task's examples. The test set decides which columns are inputs, so that all parts agree."""

    suite: Suite
    task: str

    def gold(self, split: str) -> Gold:
        return parts.of(self.suite, split).gold(self.task)

    @cached_property
    def _shown(self) -> list[str]:
        return giveaways.columns(self.suite, self.task)

    def splits(self) -> list[str]:
        return [split for split in parts.SPLITS if parts.file_of(self.suite, self.task, split)]

    def columns(self, split: str) -> dict[str, list[Any]]:
        """Return a row for each item or sentence.

        Only a part that is to be predicted keeps unlabelled items.
        """
        gold = self.gold(split)
        if columns := gold.task.kind.exported(gold, self._shown):
            return columns
        items = gold if split == "train" else gold.test_set
        labels = _labels(gold, items)
        if items.starts is None:
            slices = {"slice": items.slice_names} if items.slices else {}
            return {"id": list(items.keys), **self._inputs(items), LABEL: labels, **slices}
        return {"id": list(range(1, items.units + 1)), TOKENS: items.by_unit(items.keys), TAGS: labels}

    def _inputs(self, items: Items) -> dict[str, list[str]]:
        """Return the input columns.

        One text is named `sentence`, and two are `sentence1` and `sentence2`. With more texts, `sentence1` is
        the first, and `sentence2` joins all other inputs.
        """
        columns = {name: items.texts[name] for name in self._shown if name in items.texts}
        prose = self._prose(list(columns))
        if len(prose) > len(_PAIR):
            rest = zip(*(cells for name, cells in columns.items() if name != prose[0]), strict=True)
            texts = {_PAIR[0]: columns[prose[0]], _PAIR[1]: list(map(" | ".join, rest))}
            left_out = set(_PAIR)
        else:
            titles = _PAIR if len(prose) > 1 else [TEXT]
            texts = {title: columns[name] for title, name in zip(titles, prose, strict=False)}
            left_out = {*prose, *texts, "id", LABEL}
        return texts | {name: cells for name, cells in columns.items() if name not in left_out}

    def _prose(self, names: list[str]) -> list[str]:
        """Return the columns that hold running text in the test set, or all of them if none does."""
        test = self.suite.gold(self.task)
        return [name for name in names if name == test.text_name or is_prose(test.texts[name])] or names

    def label_list(self) -> list[str]:
        """Return the labels of all parts, starting with the test set's labels in their order."""
        if self.suite.tasks[self.task].kind.is_open:
            return []
        labels = dict.fromkeys(self.suite.gold(self.task).task.table().get("labels", ()))
        for gold in map(self.gold, self.splits()):
            labels |= dict.fromkeys(gold.task.table().get("labels", ()))
            if gold.starts is not None:  # the tags may use prefixes that the task's labels do not list
                labels |= dict.fromkeys(tag for tags in _labels(gold, gold) for tag in tags)
        return list(labels)


def _labels(gold: Gold, items: Items) -> list[Any]:
    """Return the items' labels. Unlabelled items, such as all in a blind pack, get a placeholder."""
    if items is gold and gold.values is not None:
        return list(map(_plain, gold.perfect.plain))
    field = gold.fields[LABEL]
    labels = field.read(field.placeholders(np.zeros(len(items))), items.lines, Log())
    if gold.values is not None:
        labels[gold.labelled] = gold.truth
    return list(map(_plain, gold.plain(items, labels)))


def _plain(element: Any) -> Any:
    """Return a label as Arrow can hold it: sets are lists, and spans are records."""
    if isinstance(element, set | frozenset):
        return sorted(element, key=text_of)
    if isinstance(element, list):
        return [
            dict(zip(("start", "end", "label"), part, strict=False)) if isinstance(part, tuple) else part
            for part in element
        ]
    return element

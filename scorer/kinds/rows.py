"""What the kinds whose items are rows have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from scorer.align import rows
from scorer.align.expected import Expected
from scorer.align.values import Aligned
from scorer.arrays import Ints, Values
from scorer.columns import reader, writing
from scorer.columns.document import Document
from scorer.columns.layout import Form, Layout
from scorer.columns.reader import Columns
from scorer.declared import TEXTS, key
from scorer.guess import gold_table, run_table
from scorer.kinds.base import Kind, T
from scorer.kinds.task import Gold, Task
from scorer.problems import Log, quoted


def _check_ids(keys: list[str], lines: Ints, log: Log) -> None:
    if "" in keys:
        log.add("missing-value", "This row has no id.", int(lines[keys.index("")]), keys.count(""))
    if len(set(keys)) < len(keys):
        twice, _ = Counter(keys).most_common(1)[0]
        first = keys.index(twice)
        message = f"The id {quoted(twice)} is on line {lines[first]} already. Give each row its own."
        log.add("duplicate-id", message, int(lines[keys.index(twice, first + 1)]), len(keys) - len(set(keys)))


def _slices(cells: list[str]) -> dict[str, Ints]:
    members: dict[str, list[int]] = {}
    for row, name in enumerate(cells):
        members.setdefault(name.strip(), []).append(row)
    return {name: np.array(found) for name, found in members.items() if name}


@dataclass(frozen=True, kw_only=True)
class Rows(Kind[T]):
    form: ClassVar[Form] = "value"
    suffix = ".tsv"
    item = "row"
    file_help = "a header, then a line for each item with its id, a tab and the prediction."

    inputs: tuple[str, ...] | None = key(TEXTS, None, scoring=False)

    @abstractmethod
    def gold_values(self, task: Task, columns: Columns, log: Log) -> tuple[Task, Values]:
        """With the task as the gold completes it."""

    def read_gold(self, document: Document, task: Task, blind: bool, log: Log) -> Gold:
        layout = gold_table.propose(document, Layout(), self.form, task.column, blind)
        columns = reader.read(document, layout, self.form)
        sheet, ids, values = columns.sheet, columns.cells(columns.id), None
        if not blind:
            task, values = self.gold_values(task, columns, log)
        if ids is None:
            log.add("assumed", "The gold has no column 'id', so its ids are the row numbers from 0.")
        keys = list(map(str, range(len(sheet))) if ids is None else map(str.strip, ids))
        _check_ids(keys, sheet.lines, log)
        sliced = sheet.named("slice")
        texts = {
            name: sheet.columns[c]
            for c, name in enumerate(sheet.names or ())
            if c not in (columns.id, columns.label, sliced) and name
        }
        slices = _slices(columns.cells(sliced) or [])
        return Gold(task=task, keys=keys, values=values, lines=sheet.lines, slices=slices, texts=texts)

    def shape(self, document: Document, told: Layout, expected: Expected) -> Columns:
        return reader.read(document, run_table.shape(document, told, expected, self.form, Log()), self.form)

    def read_run(self, document: Document, told: Layout, expected: Expected, log: Log) -> Columns:
        return reader.read(document, run_table.propose(document, told, expected, self.form, log), self.form)

    def align(self, columns: Columns, expected: Expected, size_hint: str, log: Log) -> Aligned | None:
        return rows.align(columns, expected, size_hint, log)

    def shown_columns(self) -> tuple[str, ...] | None:
        return self.inputs

    def for_a_pack(self) -> Self:
        return replace(self, inputs=None)

    def write(self, gold: Gold, predictions: list[str] | None) -> str:
        if predictions is not None:
            return writing.tsv({"id": gold.keys, "prediction": predictions})
        return writing.tsv(
            {"id": gold.keys, **({"slice": gold.slice_names} if gold.slices else {}), **gold.texts}
        )


def text_of(gold: Gold, row: int) -> str:
    return " | ".join(cells[row] for cells in gold.texts.values())[:300]

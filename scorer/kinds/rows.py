"""What the kinds whose items are rows have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from scorer.align import rows
from scorer.align.expected import Expected
from scorer.align.items import Items
from scorer.align.values import Aligned
from scorer.arrays import Ints, Values
from scorer.columns import reader, writing
from scorer.columns.document import Document
from scorer.columns.layout import Form, Layout
from scorer.columns.reader import Columns
from scorer.columns.roles import name_words
from scorer.columns.sheet import Sheet, is_prose
from scorer.declared import TEXTS, key
from scorer.guess import gold_table, run_table
from scorer.guess.clues import GoldClues
from scorer.kinds.base import GoldFile, Kind, T
from scorer.kinds.task import Gold, Task
from scorer.problems import Log, Refusal, quoted

_LONGEST_TEXT = 1000


def _check_ids(keys: Sequence[str], lines: Ints, log: Log) -> None:
    if "" in keys:
        log.add("missing-value", "This row has no id.", int(lines[keys.index("")]), keys.count(""))
    if len(set(keys)) < len(keys):
        twice, _ = Counter(keys).most_common(1)[0]
        first = keys.index(twice)
        message = (
            f"The id {quoted(twice)} is on line {lines[first]} already. "
            "Give each row its own, or say --set gold_layout.id=false."
        )
        log.add("duplicate-id", message, int(lines[keys.index(twice, first + 1)]), len(keys) - len(set(keys)))


def _slices(cells: Sequence[str]) -> dict[str, Ints]:
    members: dict[str, list[int]] = {}
    for row, name in enumerate(cells):
        members.setdefault(name.strip(), []).append(row)
    return {name: np.array(found) for name, found in members.items() if name}


def clusters_of(columns: Columns) -> Values | None:
    """By name, so that tasks over the same documents share resamples, and a gold's files their clusters."""
    cells = columns.cells(reader.told_place(columns.layout.cluster, columns.sheet))
    if cells is None:
        return None
    names = [cell.strip() for cell in cells]
    if "" in names:
        raise Refusal("missing-value", "This item has no cluster.", columns.sheet.line(names.index("")))
    return np.array(names, object)


def _texts(columns: Columns, sliced: int | None) -> dict[str, list[str]]:
    """The other columns. Without a header only those of prose are kept, since any other may be a label."""
    sheet = columns.sheet
    others = [c for c in range(len(sheet.columns)) if c not in (columns.id, columns.label, sliced)]
    others.sort(key=lambda c: c != columns.text)
    if sheet.names:
        return {sheet.names[c]: list(sheet.columns[c]) for c in others if sheet.names[c]}
    prose = [c for c in others if c == columns.text or is_prose(sheet.columns[c])]
    return {f"text{at}" if prose[1:] else "text": list(sheet.columns[c]) for at, c in enumerate(prose, 1)}


@dataclass(frozen=True, kw_only=True)
class Rows(Kind[T]):
    form: ClassVar[Form] = "value"
    suffix = ".tsv"
    item = "row"
    file_help = "a header, then a line for each item with its id, a tab and the prediction."

    inputs: tuple[str, ...] | None = key(TEXTS, None, scoring=False)

    def gold_file(self, document: Document, task: Task, clues: GoldClues, log: Log) -> GoldFile:
        layout = gold_table.propose(document, task.gold_layout, clues, self.form, log)
        columns = reader.read(document, layout, self.form)
        sheet, ids, sliced = columns.sheet, columns.cells(columns.id), columns.sheet.named("slice")
        if ids is None:
            log.add("assumed", "The gold has no column 'id', so its ids are the row numbers from 0.")
        keys = list(map(str, range(len(sheet))) if ids is None else map(str.strip, ids))
        _check_ids(keys, sheet.lines, log)
        texts = _texts(columns, sliced)
        items = Items(
            keys=keys,
            lines=sheet.lines,
            slices=_slices(columns.cells(sliced) or []),
            texts=texts,
            clusters=clusters_of(columns),
            text_name=next(iter(texts)) if columns.text is not None and texts else None,
            has_keys=ids is not None,
            id_name=columns.name(columns.id),
            label_name=columns.name(columns.label),
            blank_lines=gold_table.blank_lines(document, layout, self.form),
        )
        return GoldFile(items, list(columns.labels), layout)

    def shape(self, document: Document, told: Layout, expected: Expected) -> Sheet:
        return reader.sheet_of(
            document, run_table.shape(document, told, expected, self.form, Log()), self.form
        )

    def align(self, document: Document, told: Layout, expected: Expected, log: Log) -> Aligned | None:
        layout = run_table.propose(document, told, expected, self.form, log)
        return rows.align(reader.read(document, layout, self.form), expected, log)

    def place(self, gold: Gold, item: int) -> tuple[str, str]:
        return gold.keys[item], " | ".join(cells[item] for cells in gold.texts.values())[:_LONGEST_TEXT]

    def shown_columns(self) -> tuple[str, ...] | None:
        return self.inputs

    def for_a_pack(self) -> Self:
        return replace(self, inputs=None)

    def write(self, items: Items, predictions: list[str] | None, layout: Layout) -> str:
        if predictions is not None:
            texts = next(iter(items.texts.values()), [""] * len(items))
            return writing.by_layout(layout, {"id": items.keys, "label": predictions}, {"text": texts})
        # A run's column `index` counts its rows, unless the gold's ids have that name.
        ids = "index" if name_words(items.id_name or "") == ["index"] else "id"
        return writing.tsv(
            {ids: items.keys, **({"slice": items.slice_names} if items.slices else {}), **items.texts}
        )

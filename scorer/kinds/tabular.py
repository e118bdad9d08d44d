"""What the two kinds whose items are rows have in common."""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter

import numpy as np

from scorer.align import rows, table
from scorer.align.values import Aligned, Coder
from scorer.formats import grid as grids
from scorer.formats import writing
from scorer.formats.document import Document
from scorer.formats.names import role
from scorer.formats.sheet import Sheet
from scorer.kinds.base import Kind
from scorer.problems import Log, Refusal, quoted, suggestion
from scorer.task import Gold, Ints, Task, Values


def gold_sheet(document: Document) -> Sheet:
    """A gold table's first row is its header, unless it has no name that we know."""
    sheet = document.sheet(sentences=False)
    if sheet is not None:
        return sheet
    separator = grids.separator_of(grids.head(document.text))
    grid = grids.parse(document.text, grids.ONE_COLUMN if separator == " " else separator)
    if len(grid) < 2:
        raise Refusal("empty-file", "The file has no rows below its header.")
    names = [name.strip() for name in grid.row(0)]
    if len(names) <= 2 and all(role(name) == "unknown" for name in names):
        return table.rectangle(grid, ["id", "label"][-len(names) :])
    return table.rectangle(grid.take(slice(1, None)), names)


def label_column(sheet: Sheet, name: str | None) -> int:
    for column in (sheet.named(name), sheet.named("label")):
        if column is not None:
            return column
    possible = sheet.having("gold") or sheet.having("label") or sheet.having("score") if sheet.names else [0]
    if len(possible) == 1 and name is None:
        return possible[0]
    message = f"Found no column {quoted(name or 'label')} among {sheet.titles(range(len(sheet.columns)))}."
    remedy = " Give the gold's column that name, or set `column` in suite.toml."
    raise Refusal("ambiguous-columns", message + suggestion(name or "label", sheet.names or ()) + remedy, 1)


def _id_column(sheet: Sheet) -> int | None:
    named = [column for column in (sheet.named("id"), sheet.named("idx")) if column is not None]
    unique = [
        c for c in sheet.having("id") + sheet.having("index") if len(set(sheet.columns[c])) == len(sheet)
    ]
    return next(iter(named + unique), None)


def _check_ids(keys: list[str], lines: Ints, log: Log) -> None:
    if "" in keys:
        log.add("missing-value", "This row has no id.", int(lines[keys.index("")]), keys.count(""))
    if len(set(keys)) < len(keys):
        key, _ = Counter(keys).most_common(1)[0]
        first = keys.index(key)
        message = f"The id {quoted(key)} is on line {lines[first]} already. Give each row its own."
        log.add("duplicate-id", message, int(lines[keys.index(key, first + 1)]), len(keys) - len(set(keys)))


class Tabular(Kind):
    @abstractmethod
    def gold_values(self, task: Task, cells: list[str], lines: Ints, log: Log) -> tuple[Task, Values]: ...

    def read_gold(self, document: Document, task: Task, blind: bool, log: Log) -> Gold:
        sheet = gold_sheet(document)
        ids, sliced = _id_column(sheet), sheet.named("slice")
        labels, values = None if blind else label_column(sheet, task.column), None
        if labels is not None:
            task, values = self.gold_values(task, sheet.columns[labels], sheet.lines, log)
        if ids is None:
            log.add("assumed", "The gold has no column 'id', so its ids are the row numbers from 0.")
        keys = (
            [str(row) for row in range(len(sheet))]
            if ids is None
            else list(map(str.strip, sheet.columns[ids]))
        )
        _check_ids(keys, sheet.lines, log)
        slices: dict[str, list[int]] = {}
        for row, name in enumerate(() if sliced is None else sheet.columns[sliced]):
            slices.setdefault(name.strip(), []).append(row)
        texts = {
            name: sheet.columns[c]
            for c, name in enumerate(sheet.names or ())
            if c not in (ids, labels, sliced) and name
        }
        parts = {name: np.array(members) for name, members in slices.items() if name}
        return Gold(task, keys, values, sheet.lines, slices=parts, texts=texts)

    def sheet(self, document: Document, gold: Gold, coder: Coder, log: Log) -> Sheet:
        sheet = document.sheet(sentences=False)
        return table.read(document.text, gold, coder, log) if sheet is None else sheet

    def align(self, sheet: Sheet, gold: Gold, coder: Coder, size_hint: str, log: Log) -> Aligned | None:
        return rows.align(sheet, gold, coder, size_hint, log)

    def write(self, gold: Gold, predictions: list[str] | None) -> str:
        if predictions is not None:
            return writing.tsv({"id": gold.keys, "prediction": predictions})
        return writing.tsv(
            {"id": gold.keys, **({"slice": gold.slice_names} if gold.slices else {}), **gold.texts}
        )


def text_of(gold: Gold, row: int) -> str:
    return " | ".join(cells[row] for cells in gold.texts.values())[:300]

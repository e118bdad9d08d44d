"""Rewriting a gold file with its rows or sentences in another order, and giving the new file's layout."""

from __future__ import annotations

import csv
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

from scorer import formats
from scorer.align.base import GoldFile
from scorer.align.items import Items
from scorer.align.rows import Rows
from scorer.align.tokens import Tokens
from scorer.base.arrays import LABEL
from scorer.base.problems import Log, ScorerError
from scorer.formats.base import Wanted
from scorer.kinds.base import Task
from scorer.kinds.retrieval import Retrieval
from scorer.read import reader, writing
from scorer.read.cells import Cells, text_of, texts_of
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.standoff import document_at
from scorer.read.table import Table
from scorer.suites.folder import gold_file

# The keys of a layout that name a column, and those that say how values are written.
_COLUMN_KEYS = ("id", "label", "score", "text", "cluster", "query", "slice")
_VALUE_KEYS = ("classes", "joined_by", "offsets", "inclusive", "start", "end", "type")
_BLANK_LINES = re.compile(r"\n\s*\n")


@dataclass(frozen=True)
class GoldText(ABC):
    items: Items
    layout: Layout  # of the new file
    suffix: str

    @abstractmethod
    def written(self, order: Sequence[int], renumber: bool) -> str:
        """Return the file with its rows or sentences in this order."""


@dataclass(frozen=True)
class _Table(GoldText):
    """A table with all its columns. Records become JSON Lines, to keep their types, and other tables TSV."""

    names: Sequence[str] | None
    columns: Sequence[Cells]
    id_place: int

    def written(self, order: Sequence[int], renumber: bool) -> str:
        columns = [[cells[row] for row in order] for cells in self.columns]
        if renumber:
            columns[self.id_place] = list(range(1, len(order) + 1))
        if self.suffix == ".jsonl":
            return writing.json_lines(dict(zip(self.names or (), columns, strict=True)))
        out = StringIO()
        writer = csv.writer(out, delimiter="\t", lineterminator="\n")
        if self.names:
            writer.writerow(self.names)
        writer.writerows(zip(*map(texts_of, columns), strict=True))
        return out.getvalue()


@dataclass(frozen=True)
class _Sentences(GoldText):
    header: str
    sentences: Sequence[str]

    def written(self, order: Sequence[int], renumber: bool) -> str:
        return self.header + "".join(f"{self.sentences[index]}\n\n" for index in order)


def _column_reference(column: Any, table: Table, names: Sequence[str] | None) -> Any:
    """Return how the new layout refers to a column or columns: by name if that is unique, or by number."""
    if isinstance(column, tuple):
        return tuple(_column_reference(part, table, names) for part in column)
    if not column:
        return column
    place = table.place(column)
    return names[place] if names and names[place] and names.count(names[place]) == 1 else place + 1


def _names(table: Table, layout: Layout, like: GoldText | None) -> list[str] | None:
    """Return the header. One layout must read all of a task's files, so columns are named as in `like`."""
    if not table.names:
        return None
    names = list(table.names)
    if like is None:
        return names
    for key in _COLUMN_KEYS:
        place = table.single(getattr(layout, key))
        name = getattr(like.layout, key)
        if place is not None and isinstance(name, str) and name not in names:
            names[place] = name
    return names


def _place_of_texts(table: Table, texts: list[str]) -> int:
    """Return the index of the column that holds these texts, apart from whitespace."""
    words = [text.split() for text in texts]
    return next(place for place in range(table.width) if list(map(str.split, table.texts(place))) == words)


def _table(file: GoldFile, table: Table, is_delimited: bool, like: GoldText | None) -> GoldText:
    layout = file.layout
    items = file.items
    names = _names(table, layout, like)
    columns = list(table.columns)
    if is_delimited and items.text_name:  # keep the text's exact whitespace, on which span offsets depend
        texts = items.texts[items.text_name]
        columns[_place_of_texts(table, texts)] = texts
    keys = {key: _column_reference(getattr(layout, key), table, names) for key in _COLUMN_KEYS}
    keys |= {key: getattr(layout, key) for key in _VALUE_KEYS}
    id_place = table.single(layout.id)
    if id_place is None:
        id_place = len(columns)
        columns.append(items.keys)
        if names:
            keys["id"] = "new_id" if "id" in names else "id"
            names.append(keys["id"])
        else:
            keys["id"] = len(columns)
    if is_delimited or not names:
        new_layout = Layout(separator="\t", header=bool(names), **keys)
        return _Table(items, new_layout, ".tsv", names, columns, id_place)
    return _Table(items, Layout(**keys), ".jsonl", names, columns, id_place)


def _tagged(file: GoldFile, like: GoldText | None) -> GoldText:
    """Return the tokens and their tags, with their slices and documents if the test set has any."""
    items = file.items
    test_set = like.items if like else items
    documents = items.unit_of if items.clusters is None else items.clusters
    columns: dict[str, Sequence[str]] = {"token": items.keys} if items.has_keys else {}
    columns["tag"] = list(map(text_of, file.cells[LABEL]))
    if test_set.slices and file.layout.slice:
        columns["slice"] = items.slice_names
    if test_set.clusters is not None:
        columns["cluster"] = list(map(str, documents))
    layout = Layout(separator="\t", header=True, label="tag", text="token" if items.has_keys else False)
    layout = layout.filled(**{key: key for key in ("slice", "cluster") if key in columns})
    lines = list(map("\t".join, zip(*columns.values(), strict=True)))
    return _Sentences(
        items, layout, ".conll", "\t".join(columns) + "\n", list(map("\n".join, items.by_unit(lines)))
    )


def _parsed(file: GoldFile, document: Document) -> GoldText:
    """Return the sentences unchanged. A block of only comments stays with the sentence after it."""
    sentences = []
    comments = ""
    for block in _BLANK_LINES.split(document.text.strip("\n")):
        if all(line.startswith("#") for line in block.split("\n")):
            comments += f"{block}\n"
        else:
            sentences.append(comments + block)
            comments = ""
    return _Sentences(file.items, file.layout, ".conllu", "", sentences)


def _of_span_rows(file: GoldFile) -> GoldText:
    """Return a gold that had a row for each span as JSON Lines, with a record for each document."""
    items = file.items
    columns = {"id": items.keys, **items.texts, LABEL: file.cells[LABEL]}
    layout = Layout(
        id="id",
        label=LABEL,
        text=items.text_name,
        offsets=file.layout.offsets,
        inclusive=file.layout.inclusive,
    )
    if items.slices:
        columns["slice"] = items.slice_names
    if items.clusters is not None:
        columns["cluster"] = items.clusters.tolist()
        layout = layout.filled(cluster="cluster")
    return _Table(items, layout, ".jsonl", list(columns), list(columns.values()), 0)


def text_of_file(task: Task, path: Path, like: GoldText | None) -> GoldText:
    """Read one of a task's files. `like` is the task's first file, whose new layout must fit this one too."""
    document = document_at(path)
    file = gold_file(task, document, Log())
    alignment = task.kind.alignment
    if file.layout.span_rows:
        return _of_span_rows(file)
    if isinstance(task.kind, Retrieval):
        raise ScorerError(f"{path} has TREC's qrels, whose ids belong to a collection and cannot be changed.")
    if isinstance(alignment, Tokens):
        return _tagged(file, like)
    if not isinstance(alignment, Rows):
        return _parsed(file, document)
    records, _ = formats.applied(document, task.layout(of_a_run=False), Wanted(task.kind.name), Log())
    table = reader.table_of(records, file.layout, "list" if task.kind.name == "text" else alignment.form)
    return _table(file, table, records.is_delimited(alignment.form), like)

"""Writing a gold file anew with its rows or sentences in another order, and the layout that reads it."""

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

_JOBS = ("id", "label", "score", "text", "cluster", "query", "slice")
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
    """All columns stay. Records keep their types as JSON Lines, and any other table becomes TSV."""

    names: Sequence[str] | None
    columns: Sequence[Cells]
    id_place: int

    def written(self, order: Sequence[int], renumber: bool) -> str:
        columns = [[cells[row] for row in order] for cells in self.columns]
        if renumber:
            columns[self.id_place] = list(range(1, len(order) + 1))
        if self.suffix == ".jsonl":
            return writing.json_lines(dict(zip(self.names or (), columns, strict=True)))
        writer = csv.writer(out := StringIO(), delimiter="\t", lineterminator="\n")
        writer.writerows([self.names] if self.names else [])
        writer.writerows(zip(*map(texts_of, columns), strict=True))
        return out.getvalue()


@dataclass(frozen=True)
class _Sentences(GoldText):
    header: str
    sentences: Sequence[str]

    def written(self, order: Sequence[int], renumber: bool) -> str:
        return self.header + "".join(f"{self.sentences[at]}\n\n" for at in order)


def _called(told: Any, table: Table, names: Sequence[str] | None) -> Any:
    """Return what the new layout calls a column, or several: by name if it has its own, or else by number."""
    if isinstance(told, tuple):
        return tuple(_called(one, table, names) for one in told)
    if not told:
        return told
    place = table.place(told)
    return names[place] if names and names[place] and names.count(names[place]) == 1 else place + 1


def _names(table: Table, layout: Layout, like: GoldText | None) -> list[str] | None:
    """Return the header. One layout reads all of a task's files, so a job's column has one name in all."""
    if not table.names:
        return None
    names = list(table.names)
    for job in _JOBS if like else ():
        place = table.single(getattr(layout, job))
        name = getattr(like and like.layout, job)
        if place is not None and isinstance(name, str) and name not in names:
            names[place] = name
    return names


def _table(file: GoldFile, table: Table, is_delimited: bool, like: GoldText | None) -> GoldText:
    layout = file.layout
    items = file.items
    names = _names(table, layout, like)
    columns = list(table.columns)
    if is_delimited and items.text_name:  # whose spaces count, where it has spans
        words = [text.split() for text in items.texts[items.text_name]]
        place = next(at for at in range(table.width) if list(map(str.split, table.texts(at))) == words)
        columns[place] = items.texts[items.text_name]
    jobs = {job: _called(getattr(layout, job), table, names) for job in _JOBS}
    id_place = table.single(layout.id)
    if id_place is None:
        id_place = len(columns)
        columns.append(items.keys)
        names = names and [*names, "new_id" if "id" in names else "id"]
        jobs["id"] = names[-1] if names else len(columns)
    of_values = {
        key: getattr(layout, key)
        for key in ("classes", "joined_by", "offsets", "inclusive", "start", "end", "type")
    }
    if is_delimited or not names:
        new_layout = Layout(separator="\t", header=bool(names), **jobs, **of_values)
        return _Table(items, new_layout, ".tsv", names, columns, id_place)
    return _Table(items, Layout(**jobs, **of_values), ".jsonl", names, columns, id_place)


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
    layout = layout.filled(**{job: job for job in ("slice", "cluster") if job in columns})
    lines = list(map("\t".join, zip(*columns.values(), strict=True)))
    return _Sentences(
        items, layout, ".conll", "\t".join(columns) + "\n", list(map("\n".join, items.by_unit(lines)))
    )


def _parsed(file: GoldFile, document: Document) -> GoldText:
    """Return the sentences as they are written. A comment that stands alone goes with the next."""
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
    """Read one of a task's files. `like` is the first of them, whose new layout must read this one too."""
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

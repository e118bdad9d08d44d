"""The alignment of the kinds whose items are rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scorer.align import rows
from scorer.align.expected import Aligned, Expected
from scorer.align.items import Items
from scorer.base import toml_keys
from scorer.base.arrays import Array, Ints
from scorer.base.problems import Log, quoted
from scorer.formats import template
from scorer.guess import gold_table, run_table
from scorer.guess.clues import GoldClues
from scorer.kinds import clusters
from scorer.kinds.base import Alignment, GoldFile
from scorer.kinds.task import Task
from scorer.read import reader, writing
from scorer.read.cells import is_prose, shortened
from scorer.read.document import Document
from scorer.read.layout import Form, Layout
from scorer.read.names import name_words
from scorer.read.reader import Columns
from scorer.read.table import Table

_LONGEST_TEXT = 1000


@dataclass(frozen=True)
class Rows(Alignment):
    item = "row"
    suffix = ".tsv"
    file_help = "a header, then a line for each item with its id, a tab and the prediction."

    form: Form

    def read_gold(self, document: Document, task: Task, clues: GoldClues, log: Log) -> GoldFile:
        is_our_pack = clues.blind and document.text.startswith(("id\t", "id\n"))
        told = Layout(separator="\t", header=True) if is_our_pack else task.gold_layout
        layout = gold_table.propose(document, told, clues, self.form, log)
        columns = reader.read(document, layout, self.form)
        table = columns.table
        ids = columns.texts(columns.id)
        if ids is None:
            log.add("assumed", "The gold has no column 'id', so its ids are the row numbers from 0.")
        keys = list(map(str, range(len(table))) if ids is None else map(str.strip, ids))
        _check_ids(keys, table.lines, log)
        reader.doubt_letter_case(document, layout, self.form, log)
        slice_column = table.named("slice") if layout.slice is None else reader.place_of(layout.slice, table)
        queries = clusters.groups(table, layout.query, "query")
        texts = _texts(columns, slice_column)
        items = Items(
            keys=keys,
            lines=table.lines,
            slices=slices_of(columns.texts(slice_column) or []),
            texts=texts,
            clusters=_clusters(table, layout, queries),
            queries=queries,
            text_name=next(iter(texts)) if columns.text is not None and texts else None,
            has_keys=ids is not None,
            id_name=columns.name(columns.id),
            label_name=columns.label_name,
            blank_lines=gold_table.blank_lines(document, layout, self.form),
        )
        return GoldFile(items, columns.cells(), layout)

    def first_look(self, document: Document, told: Layout, expected: Expected) -> Table:
        layout = run_table.shape(document, told, expected, self.form, Log())
        return reader.table_of(document, layout, self.form)

    def align(self, document: Document, told: Layout, expected: Expected, log: Log) -> Aligned | None:
        in_template_form = template.of_rows(document) if told.written() == Layout() else None
        start = told.filled(**toml_keys.table_of(in_template_form)) if in_template_form else told
        layout = run_table.propose(document, start, expected, self.form, log)
        reader.doubt_letter_case(document, layout, self.form, log)
        columns = reader.read(document, layout, self.form)
        run = self.aligned(columns, expected, log)
        if run is None or in_template_form:
            return run
        assumptions = set(log.assumptions)
        if told.id is None:
            assumptions.add("row order" if run.by_position else "ids")
        return replace(run, assumptions=frozenset(assumptions))

    def aligned(self, columns: Columns, expected: Expected, log: Log) -> Aligned | None:
        return rows.align(columns, expected, log)

    def place(self, items: Items, item: int) -> tuple[str, str]:
        return items.keys[item], shortened(
            " | ".join(texts[item] for texts in items.texts.values()), _LONGEST_TEXT
        )

    def write_inputs(self, items: Items) -> str:
        # A run's column `index` counts its rows, unless the gold's ids have that name.
        ids = "index" if name_words(items.id_name or "") == ["index"] else "id"
        slices = {"slice": items.slice_names} if items.slices else {}
        return writing.tsv({ids: items.keys, **slices, **items.texts})

    def write_run(self, items: Items, predictions: Mapping[str, list[str]], layout: Layout) -> str:
        texts = next(iter(items.texts.values()), [""] * len(items))
        return writing.by_layout(layout, {"id": items.keys, **predictions}, {"text": texts})


def _check_ids(keys: Sequence[str], lines: Ints, log: Log) -> None:
    if "" in keys:
        log.add("missing-value", "This row has no id.", int(lines[keys.index("")]), keys.count(""))
    if len(set(keys)) < len(keys):
        twice, _ = Counter(keys).most_common(1)[0]
        first = keys.index(twice)
        where = f"on line {lines[first]}" if lines[first] else "there"
        remedy = "Give each row its own, or say --set gold_layout.id=false."
        message = f"The id {quoted(twice)} is {where} already. {remedy}"
        log.add("duplicate-id", message, int(lines[keys.index(twice, first + 1)]), len(keys) - len(set(keys)))


def slices_of(names: Sequence[str]) -> dict[str, Ints]:
    members: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        members.setdefault(name.strip(), []).append(row)
    return {name: np.array(own_rows) for name, own_rows in members.items() if name}


def _clusters(table: Table, layout: Layout, queries: Array | None) -> Array | None:
    if layout.cluster is not None:
        return clusters.groups(table, layout.cluster, "cluster")
    return clusters.in_a_column(table) if queries is None else queries


def _texts(columns: Columns, slice_column: int | None) -> dict[str, list[str]]:
    """Return the other columns. Without a header only prose is kept, since any other may be a label."""
    table = columns.table
    others = [column for column in columns.others if column != slice_column]
    others.sort(key=lambda column: column != columns.text)
    if table.names:
        return {table.name(column): table.texts(column) for column in others if table.name(column)}
    prose = [column for column in others if column == columns.text or is_prose(table.texts(column))]
    texts = {f"text{at}" if prose[1:] else "text": table.texts(column) for at, column in enumerate(prose, 1)}
    query = reader.told_place(columns.layout.query, table)
    return texts if query is None or query in prose else texts | {"query": table.texts(query)}

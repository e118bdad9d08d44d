"""The alignment of the kinds whose items are rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from scorer.align import clusters, ids
from scorer.align.base import Aligned, Alignment, Expected, GoldFile
from scorer.align.items import Items, slices_of
from scorer.base.arrays import LABEL, ROW, SCORE, Array, Ints, Values
from scorer.base.problems import Log, counted, quoted
from scorer.read import delimited, reader, writing
from scorer.read.cells import is_prose
from scorer.read.document import Document
from scorer.read.layout import Form, Layout
from scorer.read.names import name_words
from scorer.read.table import Table


@dataclass(frozen=True)
class Rows(Alignment):
    item = "row"
    suffix = ".tsv"
    file_help = "a header, then a line for each item with its id, a tab and the prediction."

    form: Form

    def read_gold(self, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        table = self.table(document, layout)
        given_ids = reader.ids_of(table, layout)
        keys = list(map(str, range(len(table))) if given_ids is None else map(str.strip, given_ids))
        _check_ids(keys, table.lines, log)
        slice_column = table.named("slice") if layout.slice is None else table.place(layout.slice)
        queries = clusters.groups(table, layout.query, "query")
        texts = _texts(table, layout, slice_column)
        id_column = table.single(layout.id)
        label_column = table.single(layout.label)
        items = Items(
            keys=keys,
            lines=table.lines,
            slices={} if slice_column is None else slices_of(table.texts(slice_column)),
            texts=texts,
            clusters=_clusters(table, layout, queries),
            queries=queries,
            text_name=next(iter(texts)) if layout.text and texts else None,
            has_keys=given_ids is not None,
            id_name=None if id_column is None or not table.names else table.name(id_column),
            id_parts=tuple(_title(table, place) for place in table.places(layout.id) if id_column is None),
            label_name=None if label_column is None or not table.names else table.name(label_column),
            blank_lines=delimited.inner_blank_lines(document, layout, self.form),
        )
        return GoldFile(items, reader.cells_of(table, layout), layout)

    def align(self, document: Document, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
        gold = expected.items
        table = self.table(document, layout)
        items = ids.items_of(table, layout, gold)
        by_position = not layout.id or layout.counts_from is not None
        surplus = np.flatnonzero(items < 0)
        if expected.surplus and not by_position and 0 < len(surplus) < len(table):
            log.add("adapted", f"Passed over {counted(len(surplus), 'id')} that the test set lacks.")
            table = table.without(surplus)
            items = np.delete(items, surplus)
        by_row = expected.read(table, layout, items, log)
        fillers = _fillers(list(by_row), expected)
        if not layout.id:
            is_whole = ids.check_count(table, expected, log)
        else:
            is_whole = ids.check_ids(table, layout, items, expected, fillers is not None, log)
        if not is_whole:
            return None
        if not by_position and len(table) == len(gold) and (np.diff(items) < 0).any():
            log.add(
                "adapted",
                "The rows are in another order than the test set, and were matched by id.",
                reason="restated",
            )

        by_item = Values({name: expected.fields[name].blanks(len(gold)) for name in by_row})
        if fillers is not None:
            by_item = fillers.take(np.zeros(len(gold), np.intp))
        for name, values in by_row.items():
            by_item[name][items] = values
        lines = np.zeros(len(gold), np.intp)
        lines[items] = table.lines
        return Aligned(
            by_item,
            lines,
            layout,
            by_position,
            rows=np.argsort(items) if layout.id and len(items) == len(gold) else None,
            filled=None if fillers is None else ~np.isin(np.arange(len(gold)), items),
            score_names=list(map(table.name, table.places(layout.score))) or [""],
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
        message = f"The id {quoted(twice)} is {where} already. Give each row its own."
        line = int(lines[keys.index(twice, first + 1)])
        log.add(
            "duplicate-id", message, line, len(keys) - len(set(keys)), remedies=[{"gold_layout.id": False}]
        )


def _clusters(table: Table, layout: Layout, queries: Array | None) -> Array | None:
    if layout.cluster is not None:
        return clusters.groups(table, layout.cluster, "cluster")
    return clusters.in_a_column(table) if queries is None else queries


def _title(table: Table, place: int) -> str:
    return table.name(place) or f"column {place + 1}"


def _texts(table: Table, layout: Layout, slice_column: int | None) -> dict[str, list[str]]:
    """Return the other columns. Without a header only prose is kept, since any other may be a label."""
    text = table.single(layout.text)
    id_parts = table.places(layout.id) if isinstance(layout.id, tuple) else ()
    taken = {table.single(layout.id), slice_column, *table.places(layout.label), *table.places(layout.score)}
    others = sorted(
        (place for place in range(table.width) if place not in taken), key=lambda place: place != text
    )
    if table.names:
        return {
            _title(table, place): table.texts(place)
            for place in others
            if table.name(place) or place in id_parts
        }
    prose = [place for place in others if place == text or is_prose(table.texts(place))]
    texts = {
        f"text{at}" if len(prose) > 1 else "text": table.texts(place) for at, place in enumerate(prose, 1)
    }
    query = table.single(layout.query)
    if query is not None and query not in prose:
        texts["query"] = table.texts(query)
    return texts | {_title(table, place): table.texts(place) for place in id_parts}


def _fillers(names: list[str], expected: Expected) -> Values | None:
    """Return these fields of one absent item, if the task says what it gets and they can all hold that."""
    if expected.missing is None:
        return None
    takers = [name for name in names if name != ROW and expected.fields[name].accepts(expected.missing)]
    if (SCORE if SCORE in names else LABEL) not in takers:  # a label can follow from a score, and no more
        return None
    fillers = Values({name: expected.fields[name].blanks(1) for name in names})
    for name in takers:
        fillers[name] = expected.fields[name].read([expected.missing], np.zeros(1, np.intp), Log())
    return fillers

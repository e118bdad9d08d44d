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
        _check_gold_ids(keys, table.lines, log)
        slice_column = table.named("slice") if layout.slice is None else table.place(layout.slice)
        queries = clusters.groups(table, layout.query, "query")
        texts = _texts(table, layout, slice_column)
        id_column = table.single(layout.id)
        items = Items(
            keys=keys,
            lines=table.lines,
            slices={} if slice_column is None else slices_of(table.texts(slice_column)),
            texts=texts,
            clusters=_clusters(table, layout, queries),
            queries=queries,
            text_name=next(iter(texts)) if layout.text and texts else None,
            has_keys=given_ids is not None,
            id_name=table.header_of(id_column),
            id_parts=tuple(_title(table, place) for place in table.places(layout.id) if id_column is None),
            label_name=table.header_of(table.single(layout.label)),
            blank_lines=delimited.inner_blank_lines(document, layout, self.form),
        )
        return GoldFile(items, reader.cells_of(table, layout), layout)

    def align(self, document: Document, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
        gold = expected.items
        table = self.table(document, layout)
        items = ids.items_of(table, layout, gold)
        by_position = layout.is_by_position
        if expected.surplus and not by_position:
            table, items = _without_surplus(table, items, log)
        by_row = expected.read(table, layout, items, log)
        fillers = _fillers(list(by_row), expected)
        if not layout.id:
            is_complete = ids.check_count(table, expected, log)
        else:
            is_complete = ids.check_ids(table, layout, items, expected, fillers is not None, log)
        if not is_complete:
            return None
        if not by_position and len(table) == len(gold) and (np.diff(items) < 0).any():
            message = "The rows are in another order than the test set, and were matched by id."
            log.add("adapted", message, reason="restated")
        lines = np.zeros(len(gold), np.intp)
        lines[items] = table.lines
        return Aligned(
            _in_gold_order(by_row, items, fillers, expected),
            lines,
            layout,
            by_position,
            rows=np.argsort(items) if layout.id and len(items) == len(gold) else None,
            filled=None if fillers is None else ~np.isin(np.arange(len(gold)), items),
            score_names=list(map(table.name, table.places(layout.score))) or [""],
        )

    def write_inputs(self, items: Items) -> str:
        # A run's column `index` is read as row numbers unless the gold's ids have that name, so keep it.
        id_title = "index" if name_words(items.id_name or "") == ["index"] else "id"
        slices = {"slice": items.slice_names} if items.slices else {}
        return writing.tsv({id_title: items.keys, **slices, **items.texts})

    def write_run(self, items: Items, predictions: Mapping[str, list[str]], layout: Layout) -> str:
        texts = next(iter(items.texts.values()), [""] * len(items))
        return writing.by_layout(layout, {"id": items.keys, **predictions}, {"text": texts})


def _without_surplus(table: Table, items: Ints, log: Log) -> tuple[Table, Ints]:
    """Drop the rows whose id the test set lacks, unless that would drop every row."""
    surplus = np.flatnonzero(items < 0)
    if not 0 < len(surplus) < len(table):
        return table, items
    log.add("adapted", f"Skipped {counted(len(surplus), 'id')} that the test set lacks.")
    return table.without(surplus), np.delete(items, surplus)


def _in_gold_order(by_row: Values, items: Ints, fillers: Values | None, expected: Expected) -> Values:
    """Return the values for each gold item. An item that has no row gets the filler, or else a blank."""
    size = len(expected.items)
    if fillers is None:
        by_item = Values({name: expected.fields[name].blanks(size) for name in by_row})
    else:
        by_item = fillers.take(np.zeros(size, np.intp))
    for name, values in by_row.items():
        by_item[name][items] = values
    return by_item


def _check_gold_ids(keys: Sequence[str], lines: Ints, log: Log) -> None:
    if "" in keys:
        log.add("missing-value", "This row has no id.", int(lines[keys.index("")]), keys.count(""))
    if len(set(keys)) < len(keys):
        repeated, _ = Counter(keys).most_common(1)[0]
        first = keys.index(repeated)
        where = f"on line {lines[first]}" if lines[first] else "there"
        message = f"The id {quoted(repeated)} is {where} already. Give each row its own id."
        line = int(lines[keys.index(repeated, first + 1)])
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
    """Return the gold's input columns, which are all but the id, the slice and the answers."""
    text = table.single(layout.text)
    id_parts = table.places(layout.id) if isinstance(layout.id, tuple) else ()
    taken = {table.single(layout.id), slice_column, *table.places(layout.label), *table.places(layout.score)}
    others = [place for place in range(table.width) if place not in taken]
    others.sort(key=lambda place: place != text)  # the layout's `text` comes first
    if table.names:
        kept = [place for place in others if table.name(place) or place in id_parts]
        return _by_title(table, kept)
    return _unnamed_texts(table, layout, others) | _by_title(table, id_parts)


def _by_title(table: Table, places: Sequence[int]) -> dict[str, list[str]]:
    return {_title(table, place): table.texts(place) for place in places}


def _unnamed_texts(table: Table, layout: Layout, places: list[int]) -> dict[str, list[str]]:
    """Return the prose and the queries of a gold without a header. Any other column may hold labels."""
    text = table.single(layout.text)
    prose = [place for place in places if place == text or is_prose(table.texts(place))]
    texts = {f"text{n}" if len(prose) > 1 else "text": table.texts(place) for n, place in enumerate(prose, 1)}
    query = table.single(layout.query)
    if query is not None and query not in prose:
        texts["query"] = table.texts(query)
    return texts


def _fillers(names: list[str], expected: Expected) -> Values | None:
    """Return these fields' values for one absent item, or None if the task has no default that they take."""
    if expected.missing is None:
        return None
    accepting = [name for name in names if name != ROW and expected.fields[name].accepts(expected.missing)]
    required = SCORE if SCORE in names else LABEL  # a label can be derived from a score, but not the reverse
    if required not in accepting:
        return None
    fillers = Values({name: expected.fields[name].blanks(1) for name in names})
    for name in accepting:
        fillers[name] = expected.fields[name].read([expected.missing], np.zeros(1, np.intp), Log())
    return fillers

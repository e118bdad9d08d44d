"""The layout of a tagging run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scorer.align import tokens as aligning
from scorer.align.expected import Expected
from scorer.align.items import Items
from scorer.base.problems import Log
from scorer.fields.base import Field
from scorer.guess import answers, conll, run_header
from scorer.read import delimited, lists, reader
from scorer.read.cells import NUMBER, sample, unquoted
from scorer.read.document import Document
from scorer.read.grid import Grid
from scorer.read.layout import LINE, Layout
from scorer.read.table import Table


def propose(document: Document, told: Layout, expected: Expected, log: Log) -> Layout:
    layout = shape(document, told, expected, log)
    table = reader.table_of(document, layout, "token")
    sentence = conll.sentence_column(document, layout, table)
    tags = reader.told_place(layout.label, table)
    free = [c for c in range(table.width) if c not in (sentence, tags)]
    tokens = reader.told_place(layout.text, table)
    if layout.text is None and free and (tags is not None or free[1:]):
        tokens = _token_column(table, free, expected)
    layout = layout.filled(sentence=reader.name_of(sentence, table), text=reader.name_of(tokens, table))
    if tags is not None:
        return layout
    table = reader.read(document, layout, "token").table
    run = answers.Run(table, aligning.places_of(table, expected.items), expected)
    return answers.propose(layout, [column for column in free if column != tokens], run, log)


def shape(document: Document, told: Layout, expected: Expected, log: Log) -> Layout:
    """Return the layout but for the columns' jobs. A line has a token, or the tags of a sentence."""
    gold = expected.items
    field = expected.label
    if not document.is_delimited("token"):
        return conll.with_lists(document, told, field.marks_data)
    layout = conll.with_separator(document, told, "run_layout", log)
    layout = conll.with_comments(document, layout, field.accepts, log)
    grid = delimited.rows(document, layout, "token")
    few_rows = len(grid) <= (gold.units + len(gold)) / 2
    in_cells = few_rows and any(
        conll.holds_tags(cell, field.marks_data)
        for cell in grid.row(len(grid) - 1) + grid.row(len(grid) // 2)
    )
    if layout.label is None and not in_cells:
        if layout.sentence is None and not field.is_open and _has_a_sentence_a_line(grid, gold, field):
            log.add("adapted", "Read each line as the tags of one sentence.")
            layout = replace(layout, sentence=LINE)
        if layout.sentence == LINE:
            return layout

    def is_data(cell: str) -> bool:
        return (
            field.marks_data(cell)
            or unquoted(cell) == gold.keys[0] != ""
            or conll.holds_tags(cell, field.marks_data)
        )

    clues = run_header.Clues(
        gold.units if in_cells else len(gold), is_data, (expected.column, gold.label_name)
    )
    layout = run_header.with_header(layout, grid, clues, log)
    return (
        conll.with_lists(document, layout, field.marks_data)
        if in_cells or layout.sentence == LINE
        else layout
    )


def _token_column(table: Table, free: list[int], expected: Expected) -> int | None:
    gold = expected.items
    field = expected.label
    if exact := [c for c in free if gold.has_keys and table.texts(c) == gold.keys]:
        return exact[0]
    if named := [
        c for c in table.having("token") if c in free and "id" not in (table.names or "")[c].lower()
    ]:
        return named[0]
    possible = [c for c in table.having("unknown", "other", "sentence") if c in free]
    wordy = [
        c
        for c in possible
        if (field.is_open or field.share(table.columns[c]) < 0.5) and _is_wordy(sample(table.texts(c)))
    ]
    shares = {c: np.mean([unquoted(cell) in gold.row_of for cell in sample(table.texts(c))]) for c in wordy}
    best = max(wordy, key=shares.__getitem__, default=None)
    if best is not None and shares[best] > 0.3:
        return best
    # Words that are not the gold's are still tokens, of another text. The last column is left for tags.
    return wordy[0] if wordy and wordy[0] < table.width - 1 else None


def _has_a_sentence_a_line(grid: Grid, gold: Items, field: Field) -> bool:
    if grid.widths.max() == 1 or len(grid) > (gold.units + len(gold)) / 2:
        return False
    uneven = (grid.widths == grid.usual_width).mean() < 0.6
    return bool(uneven) or field.share(grid.first_cells) > 0.8


def _is_wordy(cells: Sequence[str]) -> bool:
    numbers = sum(bool(NUMBER.fullmatch(unquoted(cell))) for cell in cells)
    filled = set(cells) - {"", "_"}
    nested = all(lists.is_list(cell) or cell.startswith(('{"', "{'")) for cell in filled)  # spans, say
    return numbers < len(cells) / 2 and not nested

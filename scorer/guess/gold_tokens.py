"""The layout of a tagging task's gold."""

from __future__ import annotations

from dataclasses import replace

from scorer.base.choosing import Question
from scorer.base.problems import Log, Refusal, quoted
from scorer.guess import conll, gold_columns, gold_header
from scorer.guess.clues import ENTITY_TAG, GOLD_COLUMN, NO_TAG, GoldClues, holds_entity_tags, is_numbering
from scorer.read import delimited, lists, reader
from scorer.read.cells import Cell, text_of
from scorer.read.document import Document
from scorer.read.grid import Grid
from scorer.read.layout import LINE, Layout
from scorer.read.names import name_words
from scorer.read.table import Table

_LAYOUT = "Write a token, a tab and its tag on each line."
_FEW_TAGS = 100


def propose(document: Document, told: Layout, clues: GoldClues, log: Log) -> Layout:
    """Return the whole layout. Whatever it takes for tokens goes into the blind pack."""
    layout = shape(document, told, clues, log)
    table = reader.table_of(document, layout, "token")
    sentence = conll.sentence_column(document, layout, table)
    tokens = reader.told_place(layout.text, table)
    free = [c for c in range(table.width) if c not in (sentence, tokens)]
    tags = reader.told_place(layout.label, table)
    if tags is None and not clues.blind:
        declared = reader.told_place(clues.column, table)
        tags = gold_columns.of_tags(table, free, clues, log) if declared is None else declared
    if layout.text is None:
        tokens = _token_column(table, [c for c in free if c != tags], tags, clues)
    if not table.names and told.label is None and not clues.blind and table.width > 1 + (tokens == 0):
        where = "It has no tokens" if tokens is None else f"Its tokens are in column {tokens + 1}"
        log.add("assumed", f"The gold's tags are in column {table.titles([tags or 0])}. {where}.")
    if tags is not None and not clues.labels and not clues.is_open and told.label is None:
        _check_tags(table, tokens, tags)
    jobs = {"sentence": sentence, "text": tokens, "label": tags}
    return layout.filled(**{job: reader.name_of(column, table) for job, column in jobs.items()})


def shape(document: Document, told: Layout, clues: GoldClues, log: Log) -> Layout:
    def is_known(cell: Cell) -> bool:
        tag = text_of(cell)
        return tag == NO_TAG or tag in clues.labels or bool(ENTITY_TAG.fullmatch(tag))

    if not document.is_delimited("token"):
        return conll.with_lists(document, told, is_known)
    layout = conll.with_separator(document, told, "gold_layout", log)
    grid = delimited.all_rows(document, layout, "token")
    plain = grid.without(grid.starting("#"))
    last_cells = set(plain.last_cells) if len(plain) < len(grid) else set()
    layout = conll.with_comments(
        document, layout, lambda c: is_known(c) or c in last_cells or c == "#", Log()
    )
    grid = delimited.rows(document, layout, "token")
    in_cells = any(lists.is_list(c) and "," in c for c in grid.row(len(grid) - 1)) or any(
        conll.holds_tags(cell, is_known) for cell in grid.row(len(grid) - 1) + grid.row(len(grid) // 2)
    )
    if (
        layout.label is None
        and not in_cells
        and (layout.sentence == LINE or _has_a_sentence_a_line(grid, layout))
    ):
        if layout.sentence is None and not clues.labels:
            _doubt_a_label_beside_a_text(grid, log)
        return replace(layout, sentence=LINE)
    if clues.blind and grid.row(0)[-1] == NO_TAG:  # a pack's first token, whatever it looks like
        return layout.filled(header=False)
    layout = gold_header.with_header(layout, grid, clues, True, log)
    return conll.with_lists(document, layout, is_known) if in_cells or layout.sentence == LINE else layout


def _has_a_sentence_a_line(grid: Grid, layout: Layout) -> bool:
    """Return whether the lines have few different words, and no blank lines between them."""
    if layout.sentence is not None or grid.separator != " " or grid.widths.max() < 3 or len(grid.starts) > 1:
        return False
    cells = grid.flat().texts(0)
    uneven = (grid.widths == grid.usual_width).mean() < 0.6
    return holds_entity_tags(cells) or (
        bool(uneven) and len(set(cells)) < min(len(cells) / 3, 10 * _FEW_TAGS)
    )


def _doubt_a_label_beside_a_text(grid: Grid, log: Log) -> None:
    """Warn where the lines' first or last words are a set of their own, which stands nowhere else."""
    rows = [grid.row(at) for at in range(len(grid))]
    inner = {word for row in rows for word in row[1:-1]}
    for end, words in (("first", {row[0] for row in rows}), ("last", {row[-1] for row in rows})):
        if 1 < len(words) <= len(rows) / 3 and inner.isdisjoint(words):
            remedy = "Put a tab between each text and its label, or say --set gold_layout.sentence=line."
            Question("each line of the gold", remedy).doubt(
                "a sentence's tags", f"a text whose label is {end}", log
            )


def _token_column(table: Table, free: list[int], tags: int | None, clues: GoldClues) -> int | None:
    """Return the column of tokens. It is never one of tags, which would give the gold away."""
    named = [c for c in table.having("token") if c in free and "id" not in name_words((table.names or "")[c])]
    if named or clues.blind:
        first = next(iter(named or free), None)
        return None if first is None or set(table.texts(first)) == {NO_TAG} else first
    tagged = set() if tags is None else set(table.texts(tags))
    possible = [
        c
        for c in free
        if any(table.texts(c))
        and not (tags is not None and not clues.is_open and len(table) > 20 and set(table.texts(c)) <= tagged)
    ]
    possible = [c for c in possible if not (len(table) > 20 and holds_entity_tags(table.texts(c)))]
    wordy = [c for c in possible if not is_numbering(table.texts(c))]
    distinct = {c: len(set(table.texts(c))) for c in wordy}
    most = max((count for count in distinct.values() if count < len(table)), default=0)  # but for ids
    # A column of a few values, such as parts of speech, may stand before the tokens.
    varied = [c for c in wordy if distinct[c] > _FEW_TAGS or 3 * distinct[c] > most]
    return next(iter(varied or possible), None)


def _check_tags(table: Table, tokens: int | None, tags: int) -> None:
    distinct = set(table.texts(tags))
    if len(distinct) == 1 and not ENTITY_TAG.fullmatch(only := distinct.pop()):
        message = f"Every token has the tag {quoted(only)} in column {table.titles([tags])}."
        raise Refusal("missing-value", f"{message} {_LAYOUT}", table.line(0))
    if tokens is not None and len(distinct) > _FEW_TAGS and len(distinct) > len(set(table.texts(tokens))):
        message = f"Column {table.titles([tags])} has more distinct tags than there are distinct tokens."
        raise Refusal("ambiguous-columns", f"{message} {GOLD_COLUMN}", table.line(0))

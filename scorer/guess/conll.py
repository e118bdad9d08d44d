"""What gold and runs of a tagging task have in common: comments, sentence ids, and sentences in cells."""

import re
from collections.abc import Callable
from dataclasses import replace

from scorer.base.problems import Log, counted
from scorer.guess import container
from scorer.read import delimited, lists, reader
from scorer.read.cells import Cell, sample
from scorer.read.document import Document
from scorer.read.grid import Grid
from scorer.read.layout import LINE, Layout
from scorer.read.names import name_words
from scorer.read.table import Table

IsTag = Callable[[Cell], bool]
_METADATA = re.compile(r"# ?[\w.:-]+ = ")
_REMARK = re.compile("#+ ")
_SENTENCE_IDS = (["sentence", "id"], ["sent", "id"], ["sentence"], ["sent"], ["sentence", "idx"])


def with_separator(document: Document, told: Layout, key: str, log: Log) -> Layout:
    layout = container.opened(document, told, key, log)
    return layout if layout.separator else replace(layout, separator=container.separator(document, layout))


def with_comments(document: Document, layout: Layout, is_tag: IsTag, log: Log) -> Layout:
    """Return the layout with the file's comments. A row with a tag is a token, `#Zagreb` too."""
    grid = delimited.all_rows(document, layout, "token")
    possible = grid.starting("#") if layout.comment is None else []
    comments = [row for row in possible if _is_comment(grid, row, is_tag)]
    for what, rows in (
        ("comment line", comments),
        ("-DOCSTART- line", grid.starting(delimited.DOCUMENT_MARK)),
    ):
        if rows:
            log.add("adapted", f"Passed over {counted(len(rows), what)}.", int(grid.lines[rows[0]]))
    if comments and comments == possible:
        return replace(layout, comment="#")
    return replace(layout, comment_lines=tuple(grid.lines[comments].tolist()))


def _is_comment(grid: Grid, row: int, is_tag: IsTag) -> bool:
    cells = grid.row(row)
    if len(cells) == 1 or _METADATA.match(grid.separator.join(cells[:4])):
        return True
    opens = row == 0 or grid.lines[row] - grid.lines[row - 1] > 1 or grid.first_cells[row - 1][:1] == "#"
    set_apart = grid.separator == " " or _REMARK.match(cells[0]) is not None or (cells[0] == "#" and opens)
    return set_apart and not any(map(is_tag, cells[1:]))


def holds_tags(cell: Cell, is_tag: IsTag) -> bool:
    """Return whether the cell holds a whole sentence's tags."""
    words = lists.words(cell)[:20]
    return (len(words) > 1 or lists.is_list(cell)) and 2 * sum(map(is_tag, words)) > len(words)


def with_lists(document: Document, layout: Layout, is_tag: IsTag) -> Layout:
    """Return the layout for a file in which each row is a sentence, if its tags are in one cell."""
    table = reader.table_of(document, replace(layout, sentence=None), "token")
    told = reader.told_place(layout.label, table)
    if told is not None and layout.sentence == LINE:
        return replace(layout, listed=told)
    listing = [
        place
        for place, cells in enumerate(table.columns)
        if told in (None, place)
        and 2 * sum(holds_tags(c, is_tag) for c in sample(cells, 10)) > len(sample(cells, 10))
    ]
    main = [place for place in listing if table.role(place) == "prediction"] or listing
    return replace(layout, listed=main[-1], sentence=LINE) if main else layout


def sentence_column(document: Document, layout: Layout, table: Table) -> int | None:
    """Return the column of sentence ids, which gives the breaks in place of blank lines."""
    if layout.sentence is not None:
        return None if layout.sentence == LINE else reader.told_place(layout.sentence, table)
    if table.starts is not None and not document.is_delimited("token"):
        return None
    named = [c for c, name in enumerate(table.names or ()) if name_words(name) in _SENTENCE_IDS]
    if named and table.width > 1:
        return named[0]
    if table.names or table.width < 3 or len(table.sentence_starts) > 1:
        return None
    ids = table.texts(0)
    return 0 if len(set(ids)) == len(reader.runs_in(ids)) <= len(ids) / 2 else None

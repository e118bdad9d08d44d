"""What gold and runs with a token a line have in common: their comments and their sentence ids."""

import re
from collections.abc import Callable
from dataclasses import replace

from scorer.columns import delimited, reader
from scorer.columns import grid as grids
from scorer.columns.document import Document
from scorer.columns.layout import Layout
from scorer.columns.roles import name_words
from scorer.columns.sheet import Sheet
from scorer.problems import Log, counted

_METADATA = re.compile(r"# ?[\w.]+ = ")
_SENTENCE_IDS = (["sentence", "id"], ["sent", "id"], ["sentence"], ["sent"])


def with_comments(document: Document, layout: Layout, is_tag: Callable[[str], bool], log: Log) -> Layout:
    """With its separator too. A row with a tag is a token, `#Zagreb` as well."""
    lines = [line for line in grids.head(document.text, 500) if line[0] != "#"][:200]
    layout = layout.filled(separator=grids.separator_of(lines))
    grid = delimited.all_rows(document, layout, "token")
    comments = [row for row in grid.starting("#") if _is_comment(grid.row(row), grid.separator, is_tag)]
    for what, found in (("comment line", comments), ("-DOCSTART- line", delimited.document_marks(grid))):
        if found:
            log.add("adapted", f"Passed over {counted(len(found), what)}.", int(grid.lines[found[0]]))
    return replace(layout, comment_lines=tuple(grid.lines[comments].tolist()))


def _is_comment(cells: list[str], separator: str, is_tag: Callable[[str], bool]) -> bool:
    if _METADATA.match(separator.join(cells[:4])):
        return True
    spaced = separator == " " or cells[0].startswith("# ")
    return len(cells) == 1 or (spaced and not any(map(is_tag, cells[1:])))


def sentence_column(sheet: Sheet) -> int | None:
    """A column of sentence ids, which gives the breaks in place of blank lines."""
    named = [c for c, name in enumerate(sheet.names or ()) if name_words(name) in _SENTENCE_IDS]
    if named and len(sheet.columns) > 1:
        return named[0]
    if sheet.names or len(sheet.columns) < 3 or len(sheet.sentence_starts) > 1:
        return None
    ids = sheet.columns[0]
    return 0 if len(set(ids)) == len(reader.runs_in(ids)) <= len(ids) / 2 else None

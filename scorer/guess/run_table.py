"""The layout of a run that has a row for each item."""

from scorer.align.expected import Expected
from scorer.align.items import Items
from scorer.align.values import Coder
from scorer.columns import delimited, reader
from scorer.columns import grid as grids
from scorer.columns.document import Document
from scorer.columns.layout import LINE, NO_SEPARATOR, Form, Layout
from scorer.columns.sheet import sample, unquoted
from scorer.guess import answers, header, ids
from scorer.guess.ids import looks_like_keys
from scorer.problems import Log


def _separator(text: str, gold: Items, coder: Coder) -> str:
    """A label may hold a space and a number a comma, so first see whether whole lines are values."""
    lines = grids.head(text)
    separator = grids.separator_of(lines)
    if coder.share(sample(lines, 25) or [""]) < 0.5:
        return separator
    if separator == ",":  # 1,5 is an id and a value only if the part before the comma numbers the rows
        cut = [line for line in lines if "," in line]
        if not coder.accepts(cut[0]) or looks_like_keys(
            [line.partition(",")[0] for line in lines], gold, 0.75
        ):
            return separator
    return NO_SEPARATOR


def shape(document: Document, told: Layout, expected: Expected, form: Form, log: Log) -> Layout:
    """All but the columns' jobs."""
    if not document.is_delimited(form):
        return told
    text, gold, coder = document.text, expected.items, expected.coder
    if text[:4].lower() == "sep=" and text[5:6] == "\n" and text[4] in "\t;,|":  # a hint for Excel
        layout = told.filled(separator=text[4], skip=1)
    else:
        layout = told.filled(separator=_separator(text, gold, coder))
    grid = delimited.rows(document, layout, form)
    if len(grid) == 1 and grid.widths[0] == len(gold) > 1 and coder.share(grid.row(0)) > 0.5:
        log.add("adapted", "Read the one line as a prediction for each item.")
        return layout.filled(sentence=LINE)

    def is_data(cell: str) -> bool:
        return coder.accepts(cell) or unquoted(cell) in gold.row_of

    layout = header.with_header(layout, grid, len(gold), is_data, log)
    sheet = reader.sheet_of(document, layout, form)
    above = int(delimited.rows(document, layout, form).lines[0]) if layout.header else layout.skip or 0
    if len(sheet.columns) == 1 and len(sheet) < len(gold) == sheet.lines[-1] - above:
        return layout.filled(blank_lines=True)
    return layout


def propose(document: Document, told: Layout, expected: Expected, form: Form, log: Log) -> Layout:
    layout = shape(document, told, expected, form, log)
    sheet = reader.sheet_of(document, layout, form)
    key = ids.key_column(sheet, expected.items)
    label = answers.value_column(sheet, key, expected, log)
    layout = layout.filled(id=reader.name_of(key, sheet), label=reader.name_of(label, sheet))
    return ids.with_reading(layout, sheet, key, expected.items)

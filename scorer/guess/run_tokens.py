"""Finding the tokens and the predicted tags among the columns of a tagging file."""

from __future__ import annotations

import numpy as np

from scorer.align.expected import Expected
from scorer.align.items import Items
from scorer.align.values import NUMBER, Coder
from scorer.columns import delimited, reader
from scorer.columns.document import Document
from scorer.columns.grid import Grid
from scorer.columns.layout import LINE, Layout
from scorer.columns.sheet import Sheet, sample, unquoted
from scorer.guess import conll, header
from scorer.problems import Log, Refusal


def shape(document: Document, told: Layout, expected: Expected, log: Log) -> Layout:
    """Delimited text has a token a line, or the tags of a sentence a line."""
    if not document.is_delimited("token"):
        return told
    gold, coder = expected.items, expected.coder
    layout = conll.with_comments(document, told, coder.accepts, log)
    grid = delimited.rows(document, layout, "token")
    if _has_a_sentence_a_line(grid, gold, coder):
        log.add("adapted", "Read each line as the tags of one sentence.")
        return layout.filled(sentence=LINE)

    def is_data(cell: str) -> bool:
        return coder.accepts(cell) or unquoted(cell) == gold.keys[0]

    return header.with_header(layout, grid, len(gold), is_data, log)


def propose(document: Document, told: Layout, expected: Expected, log: Log) -> Layout:
    layout = shape(document, told, expected, log)
    sheet = reader.sheet_of(document, layout, "token")
    sentence = (
        conll.sentence_column(sheet) if sheet.starts is None or document.is_delimited("token") else None
    )
    free = [c for c in range(len(sheet.columns)) if c != sentence]
    tokens = _token_column(sheet, free, expected)
    tags = _tag_column(sheet, [c for c in free if c != tokens], expected, log)
    found = {"sentence": sentence, "text": tokens, "label": tags}
    return layout.filled(**{job: reader.name_of(column, sheet) for job, column in found.items()})


def _has_a_sentence_a_line(grid: Grid, gold: Items, coder: Coder) -> bool:
    if grid.widths.max() == 1 or len(grid) > (gold.units + len(gold)) / 2:
        return False
    uneven = (grid.widths == grid.usual_width).mean() < 0.6
    return bool(uneven) or coder.share(grid.cells_at(grid.first)) > 0.8


def _token_column(sheet: Sheet, free: list[int], expected: Expected) -> int | None:
    gold, coder = expected.items, expected.coder
    if exact := [c for c in free if sheet.columns[c] == gold.keys]:
        return exact[0]
    named = [c for c in sheet.having("token") if sheet.names and "id" not in sheet.names[c].lower()]
    if named or len(free) == 1:
        return named[0] if named else None
    possible = [
        c
        for c in sheet.having("unknown", "other", "sentence")
        if c in free and coder.share(sheet.columns[c]) < 0.5
    ]
    wordy = [c for c in possible if _is_wordy(sample(sheet.columns[c]))]
    shares = {c: np.mean([unquoted(cell) in gold.row_of for cell in sample(sheet.columns[c])]) for c in wordy}
    best = max(wordy, key=shares.__getitem__, default=None)
    if best is not None and shares[best] > 0.3:
        return best
    # Words that are not the gold's are still tokens, of another text. The last column is left for tags.
    return wordy[0] if wordy and wordy[0] < len(sheet.columns) - 1 else None


def _is_wordy(cells: list[str]) -> bool:
    numbers = sum(bool(NUMBER.fullmatch(unquoted(cell))) for cell in cells)
    return numbers < len(cells) / 2 and bool(set(cells) - {"", "_"})


def _tag_column(sheet: Sheet, free: list[int], expected: Expected, log: Log) -> int:
    """By name; else the last column of tags, as conlleval has it, unless that one is the gold itself."""
    own = sheet.named(expected.column)
    named = sheet.having("prediction") or ([] if own is None else [own])
    others = [
        c for c in sheet.having("label", "unknown", "other") if c in free and _is_filled(sheet.columns[c])
    ]
    if len(named or others) == 1 and sheet.named("misc") is None:
        return (named or others)[0]
    tags = _holding_tags(sheet, named, others, expected.coder)
    candidates = [c for c in tags if not expected.is_gold(sheet.columns[c])] if others[1:] else tags
    if not candidates and not sheet.names:
        candidates = others[-1:]  # tags that we cannot read must not lose to the gold beside them
    chosen = (candidates or tags)[-1]
    rivals = [c for c in candidates[:-1] if len(set(sheet.columns[c])) > 1]
    rivals = [c for c in rivals if sheet.columns[c] != sheet.columns[chosen]]
    if rivals and (named or (expected.truth is not None and len(sheet) == len(expected.items))):
        message = f"Columns {sheet.titles([*rivals, chosen])} each hold tags, and none of them is the gold."
        if sheet.names or rivals[1:]:
            raise Refusal("ambiguous-columns", f"{message} Keep only the predictions.", sheet.line(0))
        log.add("uncertain-reading", f"{message} Took the last.", sheet.line(0))
    elif len(tags) > 1:
        log.add("adapted", f"Took the predictions from column {sheet.titles([chosen])}.")
    return chosen


def _holding_tags(sheet: Sheet, named: list[int], others: list[int], coder: Coder) -> list[int]:
    tags = [c for c in named or others if coder.share(sheet.columns[c]) > 0.5]
    tags = (
        tags or named or [c for c in others if sheet.role(c) == "label" or sheet.named("misc") is None][-1:]
    )
    if not tags:
        raise Refusal("missing-value", _no_tags(sheet), sheet.line(0))
    return tags


def _is_filled(cells: list[str]) -> bool:
    """Not placeholders, and not a confidence."""
    some = sample(cells)
    return bool(set(some) - {"", "_"}) and not all(
        NUMBER.fullmatch(c) and float(c.replace(",", ".")) % 1 for c in some
    )


def _no_tags(sheet: Sheet) -> str:
    if sheet.named("misc") is not None:
        return "No token has a tag. Write it in MISC, as NER=B-loc."
    return "Found no column of predicted tags. Write each token, a tab and its tag."

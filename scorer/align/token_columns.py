"""Finding the tokens and the predicted tags among the columns of a tagging file."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from scorer.align import header
from scorer.align.values import NUMBER, Coder, unquoted
from scorer.formats import conll
from scorer.formats.grid import Grid
from scorer.formats.sheet import Sheet, sample
from scorer.problems import Log, Refusal
from scorer.task import Gold


def read(text: str, gold: Gold, coder: Coder, log: Log) -> Sheet:
    """Delimited text has a token a line, or the tags of a sentence a line."""
    grid = conll.rows(text, coder.accepts, log)
    if _has_a_sentence_a_line(grid, gold, coder):
        log.add("adapted", "Read each line as the tags of one sentence.")
        return grid.flat()

    def is_data(cell: str) -> bool:
        return coder.accepts(cell) or unquoted(cell) == gold.keys[0]

    names, body = header.split(grid, len(gold), is_data, log)
    return conll.columns(body, names)


def _has_a_sentence_a_line(grid: Grid, gold: Gold, coder: Coder) -> bool:
    if grid.widths.max() == 1 or len(grid) > (gold.units + len(gold)) / 2:
        return False
    uneven = (grid.widths == grid.usual_width).mean() < 0.6
    return bool(uneven) or coder.share(grid.cells_at(grid.first)) > 0.8


def token_column(sheet: Sheet, gold: Gold, coder: Coder) -> int | None:
    """Where no column is exactly the gold's tokens."""
    named = [c for c in sheet.having("token") if sheet.names and "id" not in sheet.names[c].lower()]
    if named or len(sheet.columns) == 1:
        return named[0] if named else None
    possible = [
        c for c in sheet.having("unknown", "other", "sentence") if coder.share(sheet.columns[c]) < 0.5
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


def tag_column(sheet: Sheet, tokens: int | None, gold: Gold, coder: Coder, log: Log) -> int:
    """By name; else the last column of tags, as conlleval has it, unless that one is the gold itself."""
    own = sheet.named(gold.task.column)
    named = sheet.having("prediction") or ([] if own is None else [own])
    others = [
        c for c in sheet.having("label", "unknown", "other") if c != tokens and _is_filled(sheet.columns[c])
    ]
    if len(named or others) == 1 and sheet.named("misc") is None:
        return (named or others)[0]
    tags = [c for c in named or others if coder.share(sheet.columns[c]) > 0.5]
    if not tags:
        tags = named or [c for c in others if sheet.role(c) == "label" or sheet.named("misc") is None][-1:]
    if not tags:
        raise Refusal("missing-value", _no_tags(sheet), sheet.line(0))
    candidates = [c for c in tags if not _is_gold(sheet, c, gold, coder)] if others[1:] else tags
    if not candidates and not sheet.names:
        candidates = others[-1:]  # tags that we cannot read must not lose to the gold beside them
    chosen = (candidates or tags)[-1]
    rivals = [c for c in candidates[:-1] if len(set(sheet.columns[c])) > 1]
    rivals = [c for c in rivals if sheet.columns[c] != sheet.columns[chosen]]
    if rivals and (named or (gold.values is not None and len(sheet) == len(gold))):
        message = f"Columns {sheet.titles([*rivals, chosen])} each hold tags, and none of them is the gold."
        if sheet.names or rivals[1:]:
            raise Refusal("ambiguous-columns", f"{message} Keep only the predictions.", sheet.line(0))
        log.add("uncertain-reading", f"{message} Took the last.", sheet.line(0))
    elif len(tags) > 1:
        log.add("adapted", f"Took the predictions from column {sheet.titles([chosen])}.")
    return chosen


def _is_filled(cells: list[str]) -> bool:
    """Not placeholders, and not a confidence."""
    some = sample(cells)
    return bool(set(some) - {"", "_"}) and not all(
        NUMBER.fullmatch(c) and float(c.replace(",", ".")) % 1 for c in some
    )


def _is_gold(sheet: Sheet, column: int, gold: Gold, coder: Coder) -> bool:
    if gold.values is None or len(sheet) != len(gold):
        return False
    return np.array_equal(coder.code(sheet.columns[column], sheet.lines, Log()), gold.values)


def _no_tags(sheet: Sheet) -> str:
    if sheet.named("misc") is not None:
        return "No token has a tag. Write it in MISC, as NER=B-loc."
    return "Found no column of predicted tags. Write each token, a tab and its tag."


def without_empty_breaks(sheet: Sheet, gold: Gold) -> Sheet:
    """A file that is all one sentence marks no sentences."""
    unbroken = sheet.starts is not None and len(sheet.starts) == 1 and gold.units > 1
    return replace(sheet, starts=None) if unbroken else sheet

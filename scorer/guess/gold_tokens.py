"""Finding the tokens and the tags among the columns of a tagging task's gold."""

from __future__ import annotations

import re
from collections.abc import Sequence

from scorer.columns import delimited, reader
from scorer.columns.document import Document
from scorer.columns.layout import Layout
from scorer.columns.roles import role
from scorer.columns.sheet import Sheet, sample
from scorer.guess import conll
from scorer.problems import Log, Refusal, quoted

NO_TAG = "_"
_ENTITY_TAG = re.compile(r"O|[BIESLU]-.+")
_LAYOUT = "Write a token, a tab and its tag on each line."
_FEW_TAGS = 100


def shape(document: Document, told: Layout, labels: Sequence[str]) -> Layout:
    if not document.is_delimited("token"):
        return told

    def is_tag(cell: str) -> bool:
        return cell == NO_TAG or cell in labels or bool(_ENTITY_TAG.fullmatch(cell))

    layout = conll.with_comments(document, told, is_tag, Log())
    grid = delimited.rows(document, layout, "token")
    roles = {role(name) for name in grid.row(0)}
    named = "token" in roles and bool({"label", "gold"} & roles) and not is_tag(grid.row(0)[-1])
    return layout.filled(header=len(grid) > 1 and named)


def holds_entity_tags(cells: list[str]) -> bool:
    some = sample(cells, 1000)
    return sum(bool(_ENTITY_TAG.fullmatch(cell)) for cell in some) > 0.9 * len(some)


def propose(
    document: Document, told: Layout, labels: Sequence[str], column: str | None, blind: bool, log: Log
) -> Layout:
    """Whatever is taken for tokens goes into the blind pack."""
    layout = shape(document, told, labels)
    sheet = reader.sheet_of(document, layout, "token")
    sentence = conll.sentence_column(sheet) if document.is_delimited("token") else None
    layout = layout.filled(sentence=reader.name_of(sentence, sheet))
    if blind:
        return layout.filled(text=next(iter(sheet.having("token")), 0) + 1)
    if len(sheet.columns) < 2:
        raise Refusal("missing-value", f"Found only one column. {_LAYOUT}", sheet.line(0))
    tags = _tag_column(sheet, labels, column)
    others = [c for c in range(len(sheet.columns)) if c not in (tags, sentence)]
    wordy = (c for c in others if not _is_numbering(sheet.columns[c]))
    tokens = next(iter(sheet.having("token")), next(wordy, others[0]))
    if not sheet.names and (tokens, tags, len(others)) != (0, 1, 1):
        log.add(
            "assumed", f"The gold's tokens are in column {tokens + 1}, and its tags in column {tags + 1}."
        )
    if not labels:
        _check_tags(sheet, tokens, tags)
    return layout.filled(text=reader.name_of(tokens, sheet), label=reader.name_of(tags, sheet))


def _check_tags(sheet: Sheet, tokens: int, tags: int) -> None:
    distinct = set(sheet.columns[tags])
    if len(distinct) == 1 and not _ENTITY_TAG.fullmatch(only := distinct.pop()):
        message = f"Every token has the tag {quoted(only)} in column {sheet.titles([tags])}."
        raise Refusal("missing-value", f"{message} {_LAYOUT}", sheet.line(0))
    if len(distinct) > _FEW_TAGS and len(distinct) > len(set(sheet.columns[tokens])):
        message = f"Column {sheet.titles([tags])} has more distinct tags than there are distinct tokens."
        raise Refusal("ambiguous-columns", f"{message} {_LAYOUT}", sheet.line(0))


def _is_numbering(cells: list[str]) -> bool:
    return all(cell[:1].isdecimal() for cell in sample(cells))


def _tag_column(sheet: Sheet, labels: Sequence[str], name: str | None) -> int:
    """By name; else the last column of the task's labels or of entity tags; else the last."""
    named = [sheet.named(name), *sheet.having("gold"), *sheet.having("label")[::-1]]
    for column in [*named, sheet.named("upos")]:
        if column is not None:
            return column

    def fits(cells: list[str]) -> bool:
        some = sample(cells)
        return sum(map(labels.__contains__, some)) > len(some) / 2 or holds_entity_tags(cells)

    last = len(sheet.columns) - 1
    if last == 1:
        return 0 if fits(sheet.columns[0]) and not fits(sheet.columns[1]) else 1
    fitting = [c for c, cells in enumerate(sheet.columns) if fits(cells)] or [last]
    # Chunks beside entities have other types. Nested entities, or predictions, have the same or none.
    types = {c: {tag[2:] for tag in set(sheet.columns[c])} - {""} for c in fitting}
    *earlier, chosen = [c for c in fitting if types[c]] or fitting
    if rivals := [
        c for c in earlier if types[c] & types[chosen] and sheet.columns[c] != sheet.columns[chosen]
    ]:
        message = f"Columns {sheet.titles([*rivals, chosen])} could each hold the gold's tags. Keep one."
        raise Refusal("ambiguous-columns", message, sheet.line(0))
    return chosen

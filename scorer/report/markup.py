"""Markdown, CSV and JSON."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Mapping
from io import StringIO
from typing import Any

from scorer.base.problems import printable
from scorer.report.blocks import Block
from scorer.scoring.results.base import Outcome, Tabular, rows_of

_MARKDOWN = re.compile(r"[\\`*_\[\]|~$#!]|:(?=//)|(?<=www)\.")
_IN_MARKDOWN = {"best": "**%s**", "tied": "<ins>%s</ins>", None: "%s"}
_BEFORE_A_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+@-])")
_UNSAFE_IN_A_TERMINAL = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def markdown_text(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def marked(block: Block, escape: Callable[[str], str], marks: Mapping[str | None, str]) -> list[list[str]]:
    """Return the block's cells, escaped and put into the template that `marks` has for their emphasis."""
    return [
        [marks[block.emphasis.get((index, column))] % escape(cell) for column, cell in enumerate(row)]
        for index, row in enumerate(block.rows)
    ]


def markdown(blocks: list[Block], footer: str = "") -> str:
    parts = []
    for index, block in enumerate(blocks):
        if block.title:
            level = "#" if index == 0 else "##"
            parts.append(f"{level} {markdown_text(block.title)}")
        if block.rows:
            rule = [":--" if side == "l" else "--:" for side in block.align]
            rows = [
                list(map(markdown_text, block.titles)),
                rule,
                *marked(block, markdown_text, _IN_MARKDOWN),
            ]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        parts += map(markdown_text, block.notes)
    if footer:
        parts.append(f"`{footer}`")
    return "\n\n".join(parts) + "\n"


def _csv_cell(value: Any) -> Any:
    """Put an apostrophe before anything that a spreadsheet would run as a formula.

    That includes text after a semicolon, since some spreadsheets split cells there.
    """
    if not isinstance(value, str):
        return value
    return _BEFORE_A_FORMULA.sub(r"\1'", printable(value))


def as_csv(table: Tabular) -> str:
    out = StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows_of(table))
    return out.getvalue()


def as_json(result: Outcome) -> str:
    """Return JSON that escapes more control characters than JSON requires, since a terminal may show it."""
    text = json.dumps(result.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
    return _UNSAFE_IN_A_TERMINAL.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"

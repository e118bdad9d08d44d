"""Markdown, LaTeX, CSV and JSON."""

from __future__ import annotations

import csv
import json
import re
from io import StringIO
from typing import Any

from scorer.problems import printable
from scorer.report.blocks import Block
from scorer.scoring.results.base import Outcome, Table, rows_of

_MARKDOWN = re.compile(r"[\\`*_\[\]|~$#!]|:(?=//)|(?<=www)\.")
_EMPHASIS = {"best": r"\textbf{%s}", "tied": r"\underline{%s}", None: "%s"}
_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: "{" + char + "}" for char in "[]*"}  # which would be read as arguments of \\
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
    }
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {
        "±": r"$\pm$",
        "–": "--",
        "²": r"\textsuperscript{2}",
        "†": r"\textsuperscript{\dag}",
        "⟦": "{[}",
        "⟧": "{]}",
        "⟨": r"$\langle$",
        "⟩": r"$\rangle$",
    }
)


def markdown_text(text: str) -> str:
    escaped = _MARKDOWN.sub(r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown(blocks: list[Block], footer: str = "") -> str:
    parts = []
    for at, block in enumerate(blocks):
        if block.title:
            parts.append(f"{'##' if at else '#'} {markdown_text(block.title)}")
        if block.rows:
            rule = [":--" if side == "l" else "--:" for side in block.align]
            rows = [
                list(map(markdown_text, block.header)),
                rule,
                *(list(map(markdown_text, r)) for r in block.rows),
            ]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        parts += map(markdown_text, block.notes)
    return "\n\n".join([*parts, f"`{footer}`"] if footer else parts) + "\n"


def _latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-\0", printable(text)).translate(_LATEX).replace("\0", "{}")


def latex(blocks: list[Block], footer: str) -> str:
    lines = [
        r"% Needs \usepackage{booktabs}, and \usepackage[T1]{fontenc} for letters such as Đ.",
        f"% {footer}",
    ]
    for block in [block for block in blocks if block.rows]:
        lines += [
            "",
            r"\begin{table*}",
            r"\centering\small",
            rf"\begin{{tabular}}{{{block.align}}}",
            r"\toprule",
        ]
        lines += [" & ".join(map(_latex_text, block.header)) + r" \\", r"\midrule"]
        for at, row in enumerate(block.rows):
            marks = (_EMPHASIS[block.emphasis.get((at, column))] for column in range(len(row)))
            cells = (mark % _latex_text(cell) for mark, cell in zip(marks, row, strict=True))
            if at == block.rule_before:
                lines.append(r"\midrule")
            lines.append(" & ".join(cells) + r" \\")
        caption = _latex_text(" ".join([f"{block.title}:" if block.notes else block.title, *block.notes]))
        lines += [r"\bottomrule", r"\end{tabular}", rf"\caption{{{caption}}}", r"\end{table*}"]
    return "\n".join(lines) + "\n"


def _csv_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    if not isinstance(value, str):
        return value
    return ("'" if value.lstrip().startswith(("=", "+", "-", "@")) else "") + printable(value)


def as_csv(table: Table) -> str:
    csv.writer(out := StringIO(), lineterminator="\n").writerows(
        map(_csv_cell, row) for row in rows_of(table)
    )
    return out.getvalue()


def as_json(result: Outcome) -> str:
    """With control characters escaped beyond what JSON asks, since it may be shown in a terminal."""
    text = json.dumps(result.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
    return (
        re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", text)
        + "\n"
    )

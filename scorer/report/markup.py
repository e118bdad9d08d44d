"""Markdown, LaTeX, CSV and JSON."""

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
_PAGE = 100  # characters of a row, beyond which a table of figures is scaled to the page
_IN_LATEX = {"best": r"\textbf{%s}", "tied": r"\underline{%s}", None: "%s"}
_LONGEST_CELL, _WRAPPED_LINE = 50, 32  # characters
_PAGE_LINES = 42
_BEYOND_PDFLATEX = re.compile("[^\0-\u017eȘșȚț—‘’‚“”„…€×→]|[ĦħĸĿŀŉŦŧ]")
_BEFORE_A_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+@-])")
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


def _marked(block: Block, escape: Callable[[str], str], marks: Mapping[str | None, str]) -> list[list[str]]:
    return [
        [marks[block.emphasis.get((at, column))] % escape(cell) for column, cell in enumerate(row)]
        for at, row in enumerate(block.rows)
    ]


def markdown(blocks: list[Block], footer: str = "") -> str:
    parts = []
    for at, block in enumerate(blocks):
        if block.title:
            parts.append(f"{'##' if at else '#'} {markdown_text(block.title)}")
        if block.rows:
            rule = [":--" if side == "l" else "--:" for side in block.align]
            rows = [
                list(map(markdown_text, block.titles or [""] * len(block.align))),
                rule,
                *_marked(block, markdown_text, _IN_MARKDOWN),
            ]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        parts += map(markdown_text, block.notes)
    return "\n\n".join([*parts, f"`{footer}`"] if footer else parts) + "\n"


def _latex_text(text: str) -> str:
    return re.sub("-(?=-)", "-\0", printable(text)).translate(_LATEX).replace("\0", "{}")


def _latex_spans(block: Block) -> list[str]:
    cells = []
    rules = ""
    done = 0
    for title, span in block.spans:
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_latex_text(title)}}}")
        rules += rf"\cmidrule(lr){{{done + 1}-{done + span}}}" if title else ""
        done += span
    return [" & ".join(cells) + r" \\", rules] if cells else []


def _is_wide(block: Block) -> bool:
    widths = [max(map(len, column)) for column in zip(block.header, *block.rows, strict=True)]
    return bool(block.emphasis) and sum(widths) + 3 * len(widths) > _PAGE


def _latex_columns(block: Block) -> str:
    """Return the column types. Running text wraps, in the room that the others are likely to leave."""
    long = [max(map(len, column)) > _LONGEST_CELL for column in zip(*block.rows, strict=True)]
    wrapped = rf"p{{{0.45 / max(sum(long), 1):.2f}\linewidth}}"
    return "".join(wrapped if wraps else side for side, wraps in zip(block.align, long, strict=True))


def _latex_pages(block: Block) -> list[list[int]]:
    """Return the rows of each table. A float cannot break, so more than a page would be cut off."""
    pages = [list[int]()]
    lines = 0
    for at, row in enumerate(block.rows):
        height = 1 + max(map(len, row)) // _WRAPPED_LINE
        if lines + height > _PAGE_LINES and pages[-1]:
            pages = [*pages, []]
            lines = 0
        pages[-1].append(at)
        lines += height
    return pages


def _latex_table(block: Block, rows: list[str], caption: str) -> list[str]:
    tabular = [rf"\begin{{tabular}}{{{_latex_columns(block)}}}", r"\toprule", *_latex_spans(block)]
    tabular += [" & ".join(map(_latex_text, block.header)) + r" \\", r"\midrule", *rows]
    tabular += [r"\bottomrule", r"\end{tabular}"]
    if _is_wide(block):
        tabular = [
            r"\resizebox{\linewidth}{!}{% needs \usepackage{graphicx}",
            *tabular[:-1],
            tabular[-1] + "}",
        ]
    caption = rf"\caption{{{_latex_text(caption)}}}"
    return ["", r"\begin{table*}", r"\centering\small", *tabular, caption, r"\end{table*}"]


def _latex_tables(block: Block) -> list[str]:
    rows = [" & ".join(cells) + r" \\" for cells in _marked(block, _latex_text, _IN_LATEX)]
    rows = [f"\\midrule\n{row}" if at == block.rule_before else row for at, row in enumerate(rows)]
    lines = []
    caption = " ".join([f"{block.title}:" if block.notes else block.title, *block.notes])
    for page in _latex_pages(block):
        lines += _latex_table(block, [rows[at] for at in page], caption)
        caption = f"{block.title}, continued"
    return lines


def latex(blocks: list[Block], footer: str) -> str:
    lines = [
        r"% Needs \usepackage{booktabs}, and \usepackage[T1]{fontenc} for letters such as Đ.",
        f"% {footer}",
    ]
    tables = [line for block in blocks if block.rows for line in _latex_tables(block)]
    if letters := "".join(dict.fromkeys(_BEYOND_PDFLATEX.findall("".join(tables)))):
        lines.insert(
            0, f"% Needs XeLaTeX or LuaLaTeX, with fontspec and a font that has {' '.join(letters[:10])}."
        )
    return "\n".join([*lines, *tables]) + "\n"


def _csv_cell(value: Any) -> Any:
    """Put an apostrophe where a spreadsheet would start a formula, be it one that splits at semicolons."""
    if not isinstance(value, str):
        return value
    return _BEFORE_A_FORMULA.sub(r"\1'", printable(value))


def as_csv(table: Tabular) -> str:
    csv.writer(out := StringIO(), lineterminator="\n").writerows(
        map(_csv_cell, row) for row in rows_of(table)
    )
    return out.getvalue()


def as_json(result: Outcome) -> str:
    """Return JSON with more control characters escaped than it asks, since a terminal may show it."""
    text = json.dumps(result.to_dict(), indent=2, ensure_ascii=False, allow_nan=False)
    return (
        re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]", lambda m: f"\\u{ord(m[0]):04x}", text)
        + "\n"
    )

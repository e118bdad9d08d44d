"""Tables for a paper, in LaTeX."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from textwrap import wrap

from scorer.base.problems import printable
from scorer.report.blocks import Block
from scorer.report.markup import marked

_EMPHASIS = {"best": r"\textbf{%s}", "tied": r"\underline{%s}", None: "%s"}
_PACKAGES = (r"\usepackage{booktabs}", r"\usepackage{graphicx}")
# A table that is wider than the line is scaled down to it, and any other keeps its size.
_SHRINK_TO_LINE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_LONGEST_CELL = 70  # characters; a column with a longer cell is wrapped
_WRAPPED_LINE = 32  # characters
_PAGE_LINES = 32  # table lines on a page, leaving room for a caption in 12-point type
_CAPTION_LINE = 70  # characters
_ONE_COLUMN = 45  # characters in the widest row that fits one column of a two-column paper
_BEYOND_PDFLATEX = re.compile("[^\0-\u017eȘșȚț—‘’‚“”„…€×→]|[ĦħĸĿŀŉŦŧ]")
_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: "{" + char + "}" for char in "[]*"}  # otherwise these could be read as arguments of \\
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


def escaped(text: str) -> str:
    return re.sub("-(?=-)", "-\0", printable(text)).translate(_ESCAPES).replace("\0", "{}")


def _spans(block: Block) -> list[str]:
    cells = []
    rules = ""
    columns_before = 0
    for title, span in block.spans:
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{escaped(title)}}}")
        if title:
            rules += rf"\cmidrule(lr){{{columns_before + 1}-{columns_before + span}}}"
        columns_before += span
    return [" & ".join(cells) + r" \\", rules] if cells else []


def _column_types(block: Block) -> str:
    """Return the column types. Columns of long text wrap, and share the width that is probably left."""
    long = [max(map(len, column)) > _LONGEST_CELL for column in zip(*block.rows, strict=True)]
    wrapped = rf"p{{{0.45 / max(sum(long), 1):.2f}\linewidth}}"
    return "".join(wrapped if wraps else side for side, wraps in zip(block.align, long, strict=True))


def _pages(block: Block, caption: str) -> list[list[int]]:
    """Return the row indices for each page. A LaTeX float cannot break, so a long table must be split."""
    pages = [list[int]()]
    lines = min(len(caption) // _CAPTION_LINE, _PAGE_LINES // 2)
    for index, row in enumerate(block.rows):
        longest = max(map(len, row))
        height = 1 if longest <= _LONGEST_CELL else 1 + longest // _WRAPPED_LINE
        if lines + height > _PAGE_LINES and pages[-1]:
            pages.append([])
            lines = 0
        pages[-1].append(index)
        lines += height
    return pages


def _table(block: Block, rows: list[str], caption: str, label: str) -> list[str]:
    width = sum(max(map(len, column)) + 2 for column in zip_longest(block.header, *block.rows, fillvalue=""))
    environment = "table" if width <= _ONE_COLUMN else "table*"
    return [
        "",
        rf"\begin{{{environment}}}",
        r"\centering\small",
        _SHRINK_TO_LINE,
        rf"\begin{{tabular}}{{{_column_types(block)}}}",
        r"\toprule",
        *_spans(block),
        " & ".join(map(escaped, block.header)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{escaped(caption)}}}",
        rf"\label{{{label}}}",
        rf"\end{{{environment}}}",
    ]


def _tables(block: Block, labels: Counter[str]) -> Iterator[str]:
    """Yield the lines of a block's tables. `labels` counts the LaTeX labels so far, to keep them unique."""
    rows = [" & ".join(cells) + r" \\" for cells in marked(block, escaped, _EMPHASIS)]
    rows = [f"\\midrule\n{row}" if index == block.rule_before else row for index, row in enumerate(rows)]
    caption = block.caption or " ".join([f"{block.title}.", *block.notes])
    name = "-".join(re.findall("[a-z0-9]+", block.title.lower()))[:40].rstrip("-") or "scores"
    for page in _pages(block, caption):
        labels[name] += 1
        label = f"tab:{name}" if labels[name] == 1 else f"tab:{name}:{labels[name]}"
        yield from _table(block, [rows[index] for index in page], caption, label)
        caption = f"{block.title}, continued."


def document(blocks: list[Block], methods: str, signature: str) -> str:
    """Return the tables, under comments that name their packages and hold a paragraph on the methods."""
    labels = Counter[str]()
    tables = [line for block in blocks if block.rows for line in _tables(block, labels)]
    needs = ["Needs these packages:", r"\usepackage[T1]{fontenc}"]
    if letters := list(dict.fromkeys(_BEYOND_PDFLATEX.findall("".join(tables)))):
        needs = [
            f"Needs XeLaTeX or LuaLaTeX, a font that has {' '.join(letters[:10])}, and these packages:",
            r"\usepackage{fontspec}",
        ]
    paragraph = wrap(escaped(methods), 100, break_long_words=False, break_on_hyphens=False)
    comments = [*needs, *_PACKAGES, "", "A paragraph for the methods section:", *paragraph, "", signature]
    return "\n".join([*(f"% {line}".rstrip() for line in comments), *tables]) + "\n"

"""Tables of text, which are then rendered for the terminal or as Markdown, LaTeX or HTML."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import groupby, zip_longest
from typing import Literal

Emphasis = Literal["best", "tied"]
ABSENT = "–"


@dataclass(frozen=True)
class Block:
    """A table with its title and notes. A block may also be only a title, or only notes."""

    title: str = ""
    header: list[str] = field(default_factory=list)
    align: str = ""  # "l" or "r" for each column
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    emphasis: dict[tuple[int, int], Emphasis] = field(default_factory=dict)  # by row and column
    rule_before: int | None = None  # the index of the row that has a horizontal line above it
    over: list[str] = field(default_factory=list)  # an upper header line, whose equal neighbours are merged
    caption: str = ""  # for a paper, in place of the title and the notes

    @property
    def spans(self) -> list[tuple[str, int]]:
        """The cells of the upper header line, each with the number of columns that it spans."""
        return [(title, len(list(columns))) for title, columns in groupby(self.over)]

    @property
    def titles(self) -> list[str]:
        """The columns' titles, for a header that has only one line. Without a header they are empty."""
        header = self.header or [""] * len(self.align)
        return [" ".join(pair).strip() for pair in zip_longest(self.over, header, fillvalue="")]


def on_split(title: str, split: str) -> str:
    """Return the title with its split, so that dev scores are not mistaken for test scores."""
    return title if split == "test" or not title else f"{title} ({split} set)"


def all_on_split(blocks: list[Block], split: str) -> list[Block]:
    return [replace(block, title=on_split(block.title, split)) for block in blocks]


def number(value: float | None, sign: str = "", digits: int = 3) -> str:
    if value is None:
        return ABSENT
    if abs(value) >= 1e5:
        return f"{value:{sign}.2e}"
    text = f"{value:{sign}.{digits}f}"
    is_unsigned_zero = value == 0 or (float(text) == 0 and not sign)
    return text.lstrip("+-") if is_unsigned_zero else text


def count(value: float) -> str:
    """Format a count. It may be fractional, because counts are averaged over runs."""
    return f"{value:,.1f}".removesuffix(".0")


def mean_and_std(mean: float | None, std: float | None) -> str:
    return number(mean) if std is None else f"{number(mean)} ± {number(std)}"


def interval(ends: tuple[float, float] | None, sign: str = "") -> str:
    if ends is None:
        return ABSENT
    low, high = (number(end, sign) for end in ends)
    return f"{low} to {high}" if sign or ends[0] < 0 else f"{low}–{high}"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p)


def without_empty_columns(block: Block) -> Block:
    kept = [c for c in range(len(block.header)) if any(row[c] not in ("", ABSENT) for row in block.rows)]
    return replace(
        block,
        header=[block.header[c] for c in kept],
        align="".join(block.align[c] for c in kept),
        rows=[[row[c] for c in kept] for row in block.rows],
        emphasis={(row, kept.index(c)): mark for (row, c), mark in block.emphasis.items() if c in kept},
    )

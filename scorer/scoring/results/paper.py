"""A leaderboard with the choices that turn it into a paper's table."""

from __future__ import annotations

from dataclasses import dataclass, field
from numbers import Integral

from scorer.errors import ScorerError, require
from scorer.scoring.results.base import INTERNAL
from scorer.scoring.results.standings import Leaderboard

_MOST_DIGITS = 15


@dataclass(frozen=True)
class Look:
    digits: int | None = None  # after the point; three, or one in percent
    percent: bool = False
    published: bool = True
    order: tuple[str, ...] = ()  # of the systems; without it the best come first

    def __post_init__(self) -> None:
        require("digits", self.digits, Integral | None, "a whole number")
        if not 0 <= (self.digits or 0) <= _MOST_DIGITS:
            raise ScorerError(f"The number of digits must be from 0 to {_MOST_DIGITS}.")


@dataclass(frozen=True, kw_only=True, repr=False)
class ResultsTable(Leaderboard):
    look: Look = field(metadata=INTERNAL)

    def to_latex(self) -> str:
        from scorer.report import markup, paper_blocks

        return markup.latex(paper_blocks.of_table(self), self.signature)

    def to_markdown(self) -> str:
        from scorer.report import markup, paper_blocks

        return markup.markdown(paper_blocks.of_table(self), self.signature)

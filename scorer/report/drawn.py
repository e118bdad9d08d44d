"""The results that the Python functions return. They can be printed, and displayed in a notebook.

The renderers are imported on first use, so that plain scoring does not wait for them.
"""

from __future__ import annotations

from dataclasses import fields
from typing import Self

from scorer.scoring.results import differences, scores, standings, wrong_items
from scorer.scoring.results.base import Outcome


class _Drawn(Outcome):
    @classmethod
    def of(cls, result: Outcome) -> Self:
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    def __str__(self) -> str:
        from scorer.report import notebook

        return notebook.printed(self)

    def _repr_html_(self) -> str:
        from scorer.report import notebook

        return notebook.drawn(self)


class Validation(scores.Validation, _Drawn):
    """What `validate` finds."""


class Result(scores.Result, _Drawn):
    """One submission's scores."""


class Comparison(differences.Comparison, _Drawn):
    """The differences between two submissions."""


class Leaderboard(standings.Leaderboard, _Drawn):
    """The ranks of many teams."""


class ErrorList(wrong_items.ErrorList, _Drawn):
    """Every item that some run gets wrong, with its gold."""


class ResultsTable(standings.ResultsTable, Leaderboard):
    """Systems by tasks, as a paper prints them."""

    def to_latex(self) -> str:
        from scorer.report import latex, methods, paper_blocks

        return latex.document(paper_blocks.of_table(self), methods.paragraph(self), self.signature)

    def to_markdown(self) -> str:
        from scorer.report import markup, paper_blocks

        return markup.markdown(paper_blocks.of_table(self), self.signature)

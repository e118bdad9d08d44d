"""A predictions-only, offline scorer for NLP benchmarks and shared tasks.

The names in `__all__` are the public interface; the modules are not. They load on first use, so that
`score-submission --help` does not wait for NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from scorer.base.problems import Problem, ScorerError
from scorer.version import VERSION as __version__

if TYPE_CHECKING:
    from scorer.api.functions import (
        compare,
        errors,
        leaderboard,
        load,
        score,
        table,
        trainer_metrics,
        validate,
    )
    from scorer.report.drawn import Comparison, ErrorList, Leaderboard, Result, ResultsTable, Validation

__all__ = [
    "Comparison",
    "ErrorList",
    "Leaderboard",
    "Problem",
    "Result",
    "ResultsTable",
    "ScorerError",
    "Validation",
    "__version__",
    "compare",
    "errors",
    "leaderboard",
    "load",
    "score",
    "table",
    "trainer_metrics",
    "validate",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'scorer' has no attribute {name!r}")
    return getattr(import_module("scorer.api.functions"), name)


def __dir__() -> list[str]:
    return __all__

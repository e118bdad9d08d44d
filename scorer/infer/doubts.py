"""Choosing among candidates, and saying so where the choice is unclear."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from scorer.base.problems import DOUBT, Log, Remedy

Candidate = TypeVar("Candidate")
_MOST_NAMED = 6


def doubt(log: Log, message: str, remedies: Sequence[Remedy] = (), line: int | None = None) -> None:
    """Warn that the likelier of several readings was taken, which makes the score provisional."""
    log.add(DOUBT, message, line, remedies=remedies)


def narrowed(candidates: Iterable[Candidate], *tests: Callable[[Candidate], object]) -> list[Candidate]:
    """Return the candidates that pass each test in turn. A test that none of them passes decides nothing."""
    remaining = list(candidates)
    for test in tests:
        if len(remaining) > 1:
            remaining = list(filter(test, remaining)) or remaining
    return remaining


def either(words: Iterable[str]) -> str:
    """Return the words joined by "or"."""
    named = list(words)
    rest = f" or {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""
    return " or ".join(named[:_MOST_NAMED]) + rest

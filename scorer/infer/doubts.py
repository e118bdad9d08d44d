"""Choosing among candidates, and warning where the choice is unclear."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from scorer.base.problems import DOUBT, Log, Remedy

Candidate = TypeVar("Candidate")
_MOST_LISTED = 6


def doubt(log: Log, message: str, remedies: Sequence[Remedy] = (), line: int | None = None) -> None:
    """Warn that a file could be read in another way than it was, which makes the score provisional."""
    log.add(DOUBT, message, line, remedies=remedies)


def narrowed(candidates: Iterable[Candidate], *tests: Callable[[Candidate], object]) -> list[Candidate]:
    """Filter the candidates by each test in turn, skipping any test that would leave none of them."""
    remaining = list(candidates)
    for test in tests:
        if len(remaining) > 1:
            remaining = list(filter(test, remaining)) or remaining
    return remaining


def either(words: Iterable[str]) -> str:
    """Return the words joined by "or". Of a long list, only the first few are shown."""
    choices = list(words)
    if len(choices) > _MOST_LISTED:
        choices[_MOST_LISTED:] = [f"{len(choices) - _MOST_LISTED:,} more"]
    return " or ".join(choices)

"""Faults of the call or of the gold. A submission's faults are problems, not exceptions."""

from typing import Any


class ScorerError(Exception):
    """The call is wrong or the gold is broken. The command line exits with status 2."""


class GoldNotBuilt(ScorerError):
    """A task's gold does not exist yet; the message says how to build it."""


class CodeFault(ScorerError):
    """A suite's own metric has failed."""


def require(name: str, value: object, kind: Any, wanted: str) -> None:
    """For an argument of the Python functions."""
    if not isinstance(value, kind):
        raise ScorerError(f"`{name}` must be {wanted}, not {type(value).__name__}.")

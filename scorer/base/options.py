"""The choices that a caller makes, in one record that passes down the pipeline."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from scorer.base.problems import ScorerError, require

RESAMPLES = 1000
_MOST_RESAMPLES = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Options:
    task: str | None = None
    strict: bool = False
    lenient: bool = False
    verify: bool = False
    resamples: int = RESAMPLES
    random_seed: int = 0
    pattern: tuple[str, ...] = ()
    details: bool = False  # show all that there is, the gold of single items too
    breakdown: bool = False  # work out the scores by label and slice, for a report
    slice_by: str | None = None  # a column of the gold, "length" or "unseen"
    tests_reported: bool = False  # the metrics of a task's `report` get intervals too
    all_runs: bool = False  # also score the runs that `primary` or `best` passes over
    hosted: bool = False  # participants read the output and must not be helped to probe the gold

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Options:
        """Return the options of a command or of a function's arguments. Validation draws no resamples."""
        chosen = {field.name: given[field.name] for field in fields(cls) if field.name in given}
        chosen.setdefault("resamples", 0)
        patterns = given.get("pattern") or ()
        chosen["pattern"] = tuple(patterns) if isinstance(patterns, list | tuple) else (patterns,)
        for pattern in chosen["pattern"]:
            require("pattern", pattern, str, "text, or a list of texts")
        return cls(breakdown=given.get("html") is not None, **chosen)

    def __post_init__(self) -> None:
        require("task", self.task, str | None, "one name")
        require("slice_by", self.slice_by, str | None, "a column's name, 'length' or 'unseen'")
        for name in ("resamples", "random_seed"):
            require(name, getattr(self, name), Integral, "a whole number")
        if self.resamples != 0 and not 2 <= self.resamples <= _MOST_RESAMPLES:
            raise ScorerError(f"The number of resamples must be 0, or from 2 to {_MOST_RESAMPLES:,}.")
        if self.random_seed < 0:
            raise ScorerError("The random seed must not be negative.")

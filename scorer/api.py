"""The four public functions. They print nothing and never exit; docs/python.md has examples."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from scorer import operations
from scorer.errors import require
from scorer.options import RESAMPLES, Options
from scorer.scoring.results.differences import Comparison
from scorer.scoring.results.scores import Result, Validation
from scorer.scoring.results.standings import Leaderboard
from scorer.suites.source import GoldSource, Pathlike


def score(
    preds: Any,
    gold: Pathlike | None = None,
    *,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | None = None,
    allow_code: bool = False,
    split: str = "test",
    details: bool = False,
    verify: bool = False,
    strict: bool = False,
    lenient: bool = False,
    resamples: int = RESAMPLES,
    random_seed: int = 0,
) -> Result:
    """Validate and score a folder, an archive, a file, or predictions in memory.

    The submission's faults are in the result's `problems`. A wrong call or broken gold raises `ScorerError`.
    """
    given = dict(locals())
    return operations.score(preds, GoldSource.of(given), Options.of(given))


def validate(
    preds: Any,
    gold: Pathlike | None = None,
    *,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | None = None,
    allow_code: bool = False,
    split: str = "test",
    strict: bool = False,
    lenient: bool = False,
) -> Validation:
    """Make every check that needs no labels. `gold` may be a blind pack."""
    given = dict(locals())
    return operations.validate(preds, GoldSource.of(given), Options.of(given))


def compare(
    a: Any,
    b: Any,
    gold: Pathlike | None = None,
    *,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | None = None,
    allow_code: bool = False,
    split: str = "test",
    details: bool = False,
    verify: bool = False,
    strict: bool = False,
    lenient: bool = False,
    resamples: int = RESAMPLES,
    random_seed: int = 0,
) -> Comparison:
    """The difference a − b for each task and group, with its interval and p-value."""
    given = dict(locals())
    return operations.compare(a, b, GoldSource.of(given), Options.of(given))


def leaderboard(
    teams: Pathlike,
    gold: Pathlike | None = None,
    *,
    out: Pathlike | None = None,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | None = None,
    allow_code: bool = False,
    split: str = "test",
    verify: bool = False,
    strict: bool = False,
    lenient: bool = False,
    resamples: int = RESAMPLES,
    random_seed: int = 0,
    jobs: int | None = None,
    roster: Pathlike | None = None,
) -> Leaderboard:
    """Grade and rank each folder or archive in `teams`. With `out`, write the tables and pages there."""
    given = dict(locals())
    require("teams", teams, str | PathLike, "a path")
    require("out", out, str | PathLike | None, "a path")
    require("roster", roster, str | PathLike | None, "a path")
    require("jobs", jobs, Integral | None, "a whole number")
    folder = None if out is None else Path(out)
    return operations.leaderboard(
        Path(teams),
        folder,
        GoldSource.of(given),
        Options.of(given),
        None if roster is None else Path(roster),
        jobs,
    )

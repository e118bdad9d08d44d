"""The four public functions. They print nothing and never exit; docs/python.md has examples."""

from __future__ import annotations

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
    metric: str | None = None,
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
    options = Options(task, strict, lenient, verify, resamples, random_seed, details)
    return operations.score(preds, GoldSource(gold, suite, kind, metric), options)


def validate(
    preds: Any,
    gold: Pathlike | None = None,
    *,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | None = None,
    strict: bool = False,
    lenient: bool = False,
) -> Validation:
    """Make every check that needs no labels. `gold` may be a blind pack."""
    return operations.validate(
        preds, GoldSource(gold, suite, kind, metric), Options(task, strict, lenient, resamples=0)
    )


def compare(
    a: Any,
    b: Any,
    gold: Pathlike | None = None,
    *,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | None = None,
    details: bool = False,
    verify: bool = False,
    strict: bool = False,
    lenient: bool = False,
    resamples: int = RESAMPLES,
    random_seed: int = 0,
) -> Comparison:
    """The difference a − b for each task and group, with its interval and p-value."""
    options = Options(task, strict, lenient, verify, resamples, random_seed, details)
    return operations.compare(a, b, GoldSource(gold, suite, kind, metric), options)


def leaderboard(
    teams: Pathlike,
    gold: Pathlike | None = None,
    *,
    out: Pathlike | None = None,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | None = None,
    verify: bool = False,
    strict: bool = False,
    lenient: bool = False,
    resamples: int = RESAMPLES,
    random_seed: int = 0,
    jobs: int | None = None,
) -> Leaderboard:
    """Grade and rank each folder or archive in `teams`. With `out`, write the tables and pages there."""
    options = Options(task, strict, lenient, verify, resamples, random_seed)
    require("teams", teams, str | PathLike, "a path")
    require("out", out, str | PathLike | None, "a path")
    require("jobs", jobs, Integral | None, "a whole number")
    folder = None if out is None else Path(out)
    return operations.leaderboard(Path(teams), folder, GoldSource(gold, suite, kind, metric), options, jobs)

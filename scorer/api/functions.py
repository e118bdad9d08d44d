"""The public functions. They print nothing and never exit; docs/python.md has examples."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from numbers import Integral
from os import PathLike
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scorer.api import operations
from scorer.api.training import ComputeMetrics
from scorer.base.keywords import naming_keywords
from scorer.base.options import RESAMPLES, Options
from scorer.base.problems import ScorerError, listed, require
from scorer.report.drawn import Comparison, ErrorList, Leaderboard, Result, ResultsTable, Validation
from scorer.scoring.results.standings import Look
from scorer.suites.examples import Examples
from scorer.suites.source import GoldSource, Pathlike, task_in

if TYPE_CHECKING:
    import pandas as pd

Gold = Pathlike | Iterable[Any] | None  # a path, or the labels themselves


@naming_keywords
def score(
    preds: Any,
    gold: Gold = None,
    *,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | Sequence[str] | None = None,
    allow_code: bool = False,
    split: str = "test",
    details: bool = False,
    slice_by: str | None = None,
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
    return Result.of(operations.score(preds, GoldSource.of(given), Options.of(given)))


@naming_keywords
def validate(
    preds: Any,
    gold: Gold = None,
    *,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | Sequence[str] | None = None,
    allow_code: bool = False,
    split: str = "test",
    strict: bool = False,
    lenient: bool = False,
) -> Validation:
    """Make every check that needs no labels. `gold` may be a blind pack."""
    given = dict(locals())
    return Validation.of(operations.validate(preds, GoldSource.of(given), Options.of(given)))


@naming_keywords
def compare(
    a: Any,
    b: Any,
    gold: Gold = None,
    *,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | list[Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | Sequence[str] | None = None,
    allow_code: bool = False,
    split: str = "test",
    details: bool = False,
    slice_by: str | None = None,
    margin: float | None = None,
    verify: bool = False,
    strict: bool = False,
    lenient: bool = False,
    resamples: int = RESAMPLES,
    random_seed: int = 0,
) -> Comparison:
    """Return the difference a − b for each task and group, with its interval and p-value."""
    given = dict(locals())
    return Comparison.of(operations.compare(a, b, _scoring_by(given), Options.of(given), margin))


@naming_keywords
def leaderboard(
    teams: Pathlike,
    gold: Gold = None,
    *,
    out: Pathlike | None = None,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | Sequence[str] | None = None,
    allow_code: bool = False,
    split: str = "test",
    verify: bool = False,
    strict: bool = False,
    lenient: bool = False,
    resamples: int = RESAMPLES,
    random_seed: int = 0,
    jobs: int | None = None,
    roster: Pathlike | None = None,
    since: Pathlike | None = None,
    all_runs: bool = False,
) -> Leaderboard:
    """Grade and rank each folder or archive in `teams`. With `out`, write the tables and pages there."""
    given = dict(locals())
    require("teams", teams, str | PathLike, "a path")
    require("since", since, str | PathLike | None, "a path")
    require("out", out, str | PathLike | None, "a path")
    require("roster", roster, str | PathLike | None, "a path")
    require("jobs", jobs, Integral | None, "a whole number")
    folder = None if out is None else Path(out)
    board = operations.leaderboard(
        Path(teams),
        folder,
        GoldSource.of(given),
        Options.of(given),
        None if roster is None else Path(roster),
        jobs,
        None if since is None else Path(since),
    )
    return Leaderboard.of(board)


@naming_keywords
def table(
    systems: Pathlike | Mapping[str, Any],
    gold: Gold = None,
    *,
    digits: int | None = None,
    percent: bool = False,
    published: bool = True,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | list[Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | Sequence[str] | None = None,
    allow_code: bool = False,
    split: str = "test",
    strict: bool = False,
    lenient: bool = False,
    verify: bool = False,
    resamples: int = RESAMPLES,
    random_seed: int = 0,
    jobs: int | None = None,
    roster: Pathlike | None = None,
) -> ResultsTable:
    """Return a table of systems by tasks, from a folder or from a dict of predictions by name."""
    given = dict(locals())
    require("systems", systems, str | PathLike | Mapping, "a path, or a dict of systems by name")
    require("roster", roster, str | PathLike | None, "a path")
    require("jobs", jobs, Integral | None, "a whole number")
    results = operations.table(
        systems if isinstance(systems, Mapping) else Path(systems),
        _scoring_by(given),
        Options.of(given),
        Look(digits, percent, published),
        None if roster is None else Path(roster),
        jobs,
    )
    return ResultsTable.of(results)


@naming_keywords
def errors(
    preds: Any,
    gold: Gold = None,
    *,
    label: str | None = None,
    suite: str | None = None,
    task: str | None = None,
    kind: str | None = None,
    metric: str | dict[str, Any] | None = None,
    column: str | int | None = None,
    gold_column: str | int | None = None,
    keys: Mapping[str, Any] | None = None,
    pattern: str | Sequence[str] | None = None,
    allow_code: bool = False,
    split: str = "test",
    strict: bool = False,
    lenient: bool = False,
) -> ErrorList:
    """List every wrong item with its gold. Several submissions are a list of paths, or a dict of them."""
    given = dict(locals())
    require("label", label, str | None, "one label")
    return ErrorList.of(
        operations.errors(_submissions(preds), GoldSource.of(given), Options.of(given), label)
    )


def _listed(metric: Any) -> list[Any]:
    metrics = metric if isinstance(metric, list) else [metric] if metric else []
    for one in metrics:
        require("metric", one, str | dict, "a name, a dict of a name and options, or a list of those")
    return metrics


def _scoring_by(given: dict[str, Any]) -> GoldSource:
    """Return the gold's source, with the metrics in place of a suite's own."""
    metrics = _listed(given["metric"])
    is_in_memory = not isinstance(given["gold"], str | PathLike | None)  # and its metric may tell its kind
    return GoldSource.of(given | {"metric": metrics[0] if metrics and is_in_memory else None}).scoring_by(
        metrics
    )


def _submissions(preds: Any) -> list[Any] | Mapping[Any, Any]:
    """Return the submissions. Texts are labels, unless all name different files or folders."""
    if not isinstance(preds, list | tuple | Mapping) or not preds:
        return [preds]
    values = list(preds.values() if isinstance(preds, Mapping) else preds)
    if not all(isinstance(one, PathLike) or (isinstance(one, str) and lexists(one)) for one in values):
        return [preds]
    return preds if isinstance(preds, Mapping) else values if len(set(values)) == len(values) else [preds]


@naming_keywords
def load(gold: Pathlike | None, task: str, *, split: str = "test", suite: str | None = None) -> pd.DataFrame:
    """Return a task's part, with a row for each item or sentence and the columns of `gold export`."""
    import pandas as pd

    require("task", task, str, "one name")
    chosen = GoldSource.of({"gold": gold, "suite": suite}).having(task)
    return pd.DataFrame(Examples(chosen, task_in(chosen, task) or task).columns(split))


@naming_keywords
def trainer_metrics(
    labels: Iterable[Any] | None = None,
    metric: str | dict[str, Any] | list[Any] | None = None,
    *,
    kind: str | None = None,
    keys: Mapping[str, Any] | None = None,
    gold: Pathlike | None = None,
    suite: str | None = None,
    task: str | None = None,
) -> Callable[..., dict[str, float]]:
    """Return a `compute_metrics` for transformers' Trainer. It takes (logits, label ids).

    `labels` are the classes by number, as a list or as `id2label`. Without them, the task is regression.
    With `gold` or `task`, the labels, the metrics and the keys are that task's, unless they are given.
    """
    if isinstance(labels, str | Set) or not isinstance(labels, Iterable | None):
        raise ScorerError("labels must be a list in the order of the class numbers, or a model's id2label.")
    require("keys", keys, Mapping | None, "a dict of a task's keys")
    if isinstance(labels, Mapping):
        labels = [labels[number] for number in sorted(labels, key=int)]
    metrics = _listed(metric)
    names = tuple(map(str, () if labels is None else labels))
    if gold is None and task is None and suite is None:
        return ComputeMetrics(names, metrics, keys or {}, kind)
    chosen = GoldSource.of({"gold": gold, "suite": suite}).having(task)
    if task is None and len(chosen.tasks) > 1:
        raise ScorerError(f"Say which task with task=: {listed(chosen.tasks)}.")
    its_gold = chosen.gold(task_in(chosen, task) or next(iter(chosen.tasks)))
    return ComputeMetrics.like(its_gold, names, metrics, keys or {}, kind)

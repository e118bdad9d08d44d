"""The public functions. They print nothing and never exit; docs/python.md has examples."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from functools import partial, wraps
from inspect import Parameter, signature
from os import PathLike
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, cast

from scorer.api import advice, objects, operations
from scorer.api.training import ComputeMetrics
from scorer.base.options import Given, Reading, Scoring, default_of
from scorer.base.problems import ScorerError, listed, require
from scorer.read.records import plain
from scorer.report.drawn import Comparison, ErrorList, Leaderboard, Result, ResultsTable, Validation
from scorer.scoring.results.base import Outcome
from scorer.scoring.results.standings import Look
from scorer.suites.examples import Examples
from scorer.suites.source import GoldSource, Pathlike, metrics_in, task_in

if TYPE_CHECKING:
    import pandas as pd

Gold = Pathlike | Iterable[Any] | None  # a path, or the labels themselves
Function = TypeVar("Function", bound=Callable[..., Any])
Returned = TypeVar("Returned", bound=Outcome)


def _taking(declared: type) -> Callable[[Function], Function]:
    """Return a decorator that puts the declared keywords in a function's signature, and refuses others."""

    def decorated(function: Function) -> Function:
        *explicit, _ = signature(function).parameters.values()
        shared = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=default_of(name))
            for name in declared.__annotations__
        ]
        full_signature = signature(function).replace(parameters=[*explicit, *shared])

        @wraps(function)
        def called(*arguments: Any, **keywords: Any) -> Any:
            if len(arguments) > sum(
                parameter.kind == parameter.POSITIONAL_OR_KEYWORD for parameter in explicit
            ):
                raise TypeError(
                    f"Give the predictions to {function.__name__}() first, and the gold as gold=."
                )
            full_signature.bind(*arguments, **keywords)
            return function(*arguments, **keywords)

        vars(called)["__signature__"] = full_signature
        return cast(Function, called)

    return decorated


def _advised(operation: Callable[[Given], Returned], gold: Gold, **keywords: Any) -> Returned:
    given = {
        "gold": list(gold) if isinstance(gold, Iterator) else gold,
        **objects.keywords_of(gold, keywords),
    }
    return advice.advised(operation, given, advice.Keywords())


def _rereadable(preds: Any, gold: Gold = None) -> Any:
    """Return a path as it is, and other predictions as lists and dicts, which can be read more than once."""
    if objects.is_a_prediction_output(preds):
        preds = objects.run_in(preds, gold)
    return preds if isinstance(preds, str | PathLike) else plain(preds)


@_taking(Scoring)
def score(
    preds: Any,
    *,
    gold: Gold = None,
    subset: bool = False,
    details: bool = False,
    slice_by: str | None = None,
    **keywords: Unpack[Scoring],
) -> Result:
    """Validate and score a folder, an archive, a file, or predictions in memory.

    The submission's faults are in the result's `problems`. Bad arguments or broken gold raise `ScorerError`.
    """
    names_a_suite = keywords.get("task") or keywords.get("suite")
    if gold is None and not names_a_suite and objects.is_a_prediction_output(preds):
        gold = preds.label_ids
    operation = partial(operations.score, _rereadable(preds, gold))
    return Result.of(_advised(operation, gold, **keywords, subset=subset, details=details, slice_by=slice_by))


@_taking(Reading)
def validate(
    preds: Any, *, gold: Gold = None, subset: bool = False, **keywords: Unpack[Reading]
) -> Validation:
    """Run every check that needs no gold labels. `gold` may be a blind pack."""
    return Validation.of(
        _advised(partial(operations.validate, _rereadable(preds, gold)), gold, **keywords, subset=subset)
    )


@_taking(Scoring)
def compare(
    a: Any,
    b: Any,
    *,
    gold: Gold = None,
    details: bool = False,
    slice_by: str | None = None,
    margin: float | None = None,
    **keywords: Unpack[Scoring],
) -> Comparison:
    """Return the difference a − b for each task and group, with its interval and p-value."""
    operation = partial(operations.compare, _rereadable(a, gold), _rereadable(b, gold))
    more = {"details": details, "slice_by": slice_by, "margin": margin}
    return Comparison.of(_advised(operation, gold, **keywords, **more))


@_taking(Scoring)
def leaderboard(
    teams: Pathlike,
    gold: Gold = None,
    *,
    out: Pathlike | None = None,
    jobs: int | None = None,
    roster: Pathlike | None = None,
    since: Pathlike | None = None,
    all_runs: bool = False,
    **keywords: Unpack[Scoring],
) -> Leaderboard:
    """Grade and rank each folder or archive in `teams`. With `out`, write the tables and pages there."""
    require("teams", teams, str | PathLike, "a path")
    operation = partial(operations.leaderboard, Path(teams))
    more = {"out": out, "jobs": jobs, "roster": roster, "since": since, "all_runs": all_runs}
    return Leaderboard.of(_advised(operation, gold, **keywords, **more, by_an_organizer=True))


@_taking(Scoring)
def table(
    systems: Pathlike | Mapping[str, Any],
    gold: Gold = None,
    *,
    digits: int | None = None,
    percent: bool = False,
    published: bool = True,
    jobs: int | None = None,
    roster: Pathlike | None = None,
    **keywords: Unpack[Scoring],
) -> ResultsTable:
    """Return a table of systems by tasks, from a folder or from a dict of predictions by name."""
    require("systems", systems, str | PathLike | Mapping, "a path, or a dict of systems by name")
    readable = (
        {name: _rereadable(preds) for name, preds in systems.items()}
        if isinstance(systems, Mapping)
        else Path(systems)
    )
    operation = partial(operations.table, readable, Look(digits, percent, published))
    return ResultsTable.of(_advised(operation, gold, **keywords, jobs=jobs, roster=roster))


@_taking(Reading)
def errors(
    preds: Any, *, gold: Gold = None, label: str | None = None, **keywords: Unpack[Reading]
) -> ErrorList:
    """List every wrong item with its gold. Several submissions are a list of paths, or a dict of them."""
    operation = partial(operations.errors, _submissions(preds))
    return ErrorList.of(_advised(operation, gold, **keywords, label=label))


def _submissions(preds: Any) -> list[Any] | Mapping[Any, Any]:
    """Return the submissions in `preds`. Strings are labels, unless all name different files or folders."""
    if isinstance(preds, Mapping) and _are_paths(preds.values()):
        return preds
    if isinstance(preds, list | tuple) and _are_paths(preds) and len(set(preds)) == len(preds):
        return list(preds)
    return [_rereadable(preds)]


def _are_paths(values: Collection[Any]) -> bool:
    return len(values) > 0 and all(
        isinstance(value, PathLike) or (isinstance(value, str) and lexists(value)) for value in values
    )


def load(gold: Pathlike | None, task: str, *, split: str = "test", suite: str | None = None) -> pd.DataFrame:
    """Return one split of a task, with a row for each item or sentence and the columns of `gold export`."""
    import pandas as pd

    require("task", task, str, "one name")
    chosen = GoldSource.of({"gold": gold, "suite": suite}).having(task)
    return pd.DataFrame(Examples(chosen, task_in(chosen, task) or task).columns(split))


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
    names = _class_names(labels)
    require("keys", keys, Mapping | None, "a dict of a task's keys")
    metrics = metrics_in(metric)
    if gold is None and task is None and suite is None:
        return ComputeMetrics(names, metrics, keys or {}, kind)
    chosen = GoldSource.of({"gold": gold, "suite": suite}).having(task)
    if task is None and len(chosen.tasks) > 1:
        raise ScorerError(f"Say which task with task=: {listed(chosen.tasks)}.")
    task_gold = chosen.gold(task_in(chosen, task) or next(iter(chosen.tasks)))
    return ComputeMetrics.like(task_gold, names, metrics, keys or {}, kind)


def _class_names(labels: Iterable[Any] | None) -> tuple[str, ...]:
    """Return the names in the order of their class numbers, from a list or from a model's id2label."""
    if labels is None:
        return ()
    if isinstance(labels, str | Set) or not isinstance(labels, Iterable):
        raise ScorerError("labels must be a list in the order of the class numbers, or a model's id2label.")
    if isinstance(labels, Mapping):
        labels = [labels[number] for number in sorted(labels, key=int)]
    return tuple(map(str, labels))

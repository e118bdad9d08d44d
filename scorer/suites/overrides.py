"""Keys of suite.toml that a caller gives: --set, --column and the like."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scorer.base import toml_keys
from scorer.base.problems import ScorerError, quoted
from scorer.kinds import KINDS, WITH_ANY_LABELS, binding, kind_of
from scorer.kinds.base import Task
from scorer.suites import config as configs
from scorer.suites.folder import Suite

# The keys that a caller may give with a suite. What is scored, and by which metric, only the suite sets.
_ALLOWED_WITH_A_SUITE = (
    "gold_layout",
    "run_layout",
    "label_map",
    "unlabelled",
    "check_text",
    "surplus",
    "scheme",
    "run_scheme",
    "labels",
    "range",
    "report",
)
# These keys are text even if they look like numbers.
_TEXT_KEYS = ("separator", "comment", "worksheet", "positive")


def parsed(settings: Iterable[str]) -> dict[str, Any]:
    """Return the keys of settings such as KEY=VALUE, where a value that is not TOML is text."""
    values = {}
    for setting in settings:
        name, equals, text = setting.partition("=")
        if not equals:
            raise ScorerError(
                f"Write --set as KEY=VALUE, such as run_layout.header=false, not {quoted(setting)}."
            )
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = "\t" if text == "\\t" else text
        is_a_text = name.strip().rpartition(".")[2] in _TEXT_KEYS and not isinstance(value, str)
        values[name.strip()] = text if is_a_text else value
    return nested(values)


def nested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return a task's table, for settings with names such as run_layout.id."""
    table: dict[str, Any] = {}
    for name, value in settings.items():
        value = list(value) if isinstance(value, tuple) else value
        outer, _, inner = name.partition(".")
        table = merged(table, {outer: {inner: value} if inner else value})
    return table


def merged(table: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    joined = dict(table)
    for name, value in more.items():
        both = isinstance(value, Mapping) and isinstance(joined.get(name), Mapping) and name != "metric"
        joined[name] = {**joined[name], **value} if both else value
    return joined


def check(keys: Mapping[str, Any]) -> None:
    if keys and (faults := toml_keys.faults(keys, configs.task_keys())):
        raise ScorerError("\n".join(faults))


def applied(suite: Suite, keys: Mapping[str, Any]) -> Suite:
    """Return the suite with these keys in each task whose kind has them."""
    if not keys or suite.is_single_file:
        return suite
    if others := [name for name in keys if name not in _ALLOWED_WITH_A_SUITE]:
        raise ScorerError(
            f"The key {quoted(others[0])} can be given only with one gold file. "
            "A suite sets it in suite.toml."
        )
    return suite.with_tasks(
        {name: with_keys(task, _keys_for(task, keys)) for name, task in suite.tasks.items()}
    )


def _keys_for(task: Task, keys: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keys that apply to this task. Metrics to report are added to those that it has."""
    known = {"metric", "report", *toml_keys.rules(task), *toml_keys.rules(task.kind)}
    applicable = {key: value for key, value in keys.items() if key in known}
    if "report" in applicable:
        more = [spec for spec in applicable["report"] if _is_of_kind(spec, task)]
        applicable["report"] = [*(metric.spec for metric in task.report), *more]
    for key in ("labels", "range"):
        if key in applicable and key in task.table():
            raise ScorerError(f"The suite sets the {key} of {task.name}, which cannot be overridden.")
    return applicable


def with_keys(task: Task, keys: Mapping[str, Any]) -> Task:
    """Return the task as it would be with these keys in suite.toml."""
    table = merged(task.table(), keys)
    if table["kind"] != task.kind.name:  # drop the old kind's metric and keys, which may not fit the new one
        kind = kind_of(table["kind"], keys)()
        kept = {name: table[name] for name in table if name in ("kind", *toml_keys.rules(Task), *keys)}
        table = {"metric": kind.default_metric(), **kept}
    changed, faults = configs.task_of(task.name, table)
    if changed is None:
        raise ScorerError("\n".join(faults))
    return changed


def metric_names(spec: Any) -> list[str]:
    """Return the names of the built-in metrics in a metric that the caller gives."""
    try:
        return binding.names_in(spec)
    except binding.Unbound as fault:
        raise ScorerError(str(fault)) from None


def _is_of_kind(spec: Any, task: Task) -> bool:
    """Return whether the task's kind has the metric. A name that no kind has passes, and is refused later."""
    return all(name in task.kind.metrics() or not _is_built_in(name) for name in metric_names(spec))


def _is_built_in(name: str) -> bool:
    """Return whether any kind has this metric. This imports all kinds."""
    return any(name in kind().metrics() for kind in (*KINDS.values(), *WITH_ANY_LABELS.values()))


def scored_by(suite: Suite, metrics: Sequence[Any]) -> Suite:
    """Return the suite with each task scored by the first of these metrics that its kind has."""
    if not metrics:
        return suite
    unused = [spec for spec in metrics if not any(_is_of_kind(spec, task) for task in suite.tasks.values())]
    if unused:
        metric = quoted(str(unused[0]))
        raise ScorerError(f"No task of {suite.name} is of a kind that has the metric {metric}.")
    tasks = {name: _with_first_fitting_metric(task, metrics) for name, task in suite.tasks.items()}
    groups = {
        name: members
        for name, members in suite.config.groups.items()
        if len({tasks[task].metric.lower_is_better for task in members}) == 1
    }
    return replace(suite, config=replace(suite.config, tasks=tasks, groups=groups), _read={})


def _with_first_fitting_metric(task: Task, metrics: Sequence[Any]) -> Task:
    spec = next((spec for spec in metrics if _is_of_kind(spec, task)), task.metric.spec)
    changed = with_keys(task, {"metric": spec})
    if changed.metric.name == task.metric.name:
        return task
    title = changed.metric.title
    return replace(
        changed, references={}, note=f"{title[0].upper()}{title[1:]} is not the suite's own metric."
    )

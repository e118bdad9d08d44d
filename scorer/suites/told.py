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

# How files are read. What is scored, and how, is for a suite to say.
_READING = (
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
_TEXTS = ("separator", "comment", "worksheet", "positive")  # which are never numbers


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
        is_a_text = name.strip().rpartition(".")[2] in _TEXTS and not isinstance(value, str)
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
    if not keys or suite.lone_file:
        return suite
    if others := [name for name in keys if name not in _READING]:
        raise ScorerError(
            f"The key {quoted(others[0])} can be given only with one gold file. A suite sets its own."
        )
    tasks = {}
    for name, task in suite.tasks.items():
        known = {"metric", "report", *toml_keys.rules(task), *toml_keys.rules(task.kind)}
        own = {key: value for key, value in keys.items() if key in known}
        if "report" in own:
            more = [spec for spec in own["report"] if _is_of_kind(spec, task)]
            own["report"] = [*(metric.spec for metric in task.report), *more]
        if fixed := [key for key in ("labels", "range") if key in own and key in task.table()]:
            raise ScorerError(f"The suite sets the {fixed[0]} of {name} itself.")
        tasks[name] = with_keys(task, own)
    return suite.with_tasks(tasks)


def with_keys(task: Task, keys: Mapping[str, Any]) -> Task:
    """Return the task as it would be with these keys in suite.toml."""
    table = merged(task.table(), keys)
    if table["kind"] != task.kind.name:  # whose metric and keys do not go with another kind
        kind = kind_of(table["kind"], keys)()
        kept = {name: table[name] for name in table if name in ("kind", *toml_keys.rules(Task), *keys)}
        table = {"metric": kind.default_metric(), **kept}
    changed, faults = configs.task_of(task.name, table)
    if changed is None:
        raise ScorerError("\n".join(faults))
    return changed


def _is_of_kind(spec: Any, task: Task) -> bool:
    """Return whether the task's kind has the metric. A name that no kind has is left in, to be an error."""
    try:
        names = binding.names_in(spec)
    except binding.Unbound as fault:
        raise ScorerError(str(fault)) from None
    kinds = [*KINDS.values(), *WITH_ANY_LABELS.values()]
    return all(
        name in task.kind.metrics() or not any(name in kind().metrics() for kind in kinds) for name in names
    )


def scored_by(suite: Suite, metrics: Sequence[Any]) -> Suite:
    """Return the suite with each task scored by the first of these metrics that its kind has."""
    if not metrics:
        return suite
    tasks = dict(suite.tasks)
    for spec in [spec for spec in metrics if not any(_is_of_kind(spec, task) for task in tasks.values())]:
        raise ScorerError(f"No task of {suite.name} is of a kind that has the metric {quoted(str(spec))}.")
    for name, task in suite.tasks.items():
        spec = next((spec for spec in metrics if _is_of_kind(spec, task)), task.metric.spec)
        changed = with_keys(task, {"metric": spec})
        if changed.metric.name != task.metric.name:
            note = (
                f"{changed.metric.title[0].upper()}{changed.metric.title[1:]} is not the suite's own metric."
            )
            tasks[name] = replace(changed, references={}, note=note)
    groups = {
        name: members
        for name, members in suite.config.groups.items()
        if len({tasks[task].metric.lower_is_better for task in members}) == 1
    }
    return replace(suite, config=replace(suite.config, tasks=tasks, groups=groups), _read={})

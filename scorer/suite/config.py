"""Reading and writing suite.toml. docs/suites.md explains each key."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from math import isfinite
from typing import Any

from scorer import limits
from scorer.errors import ScorerError
from scorer.formats.names import words
from scorer.kinds import KINDS, official_metric
from scorer.metrics.entities import as_bio
from scorer.problems import listed, quoted, suggestion
from scorer.task import Task

FILE = "suite.toml"
FORMAT = 1
_NAME = re.compile(r"[^\W_][\w .+-]{0,99}")  # a task's name is also a folder's
Rule = tuple[Callable[[Any], bool], str]


@dataclass(frozen=True)
class Config:
    name: str
    tasks: Mapping[str, Task]
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    description: str = ""
    blind: bool = False


class Faults(ScorerError):
    """All that is wrong with one suite.toml."""

    def __init__(self, file: str, faults: list[str]) -> None:
        super().__init__("\n".join(f"{file}: {fault}" for fault in faults))
        self.file, self.faults = file, faults


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and isfinite(value)


def _is_label(value: Any) -> bool:
    return type(value) is int or (type(value) is str and bool(value) and value == value.strip())


def _list_of(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: (
        type(value) is list and all(map(test, value)) and len(set(map(str, value))) == len(value)
    )


_TEXT: Rule = (lambda v: type(v) is str, "text in quotes")
_SWITCH: Rule = (lambda v: type(v) is bool, "true or false")
_TEXTS: Rule = (_list_of(_TEXT[0]), "a list of different texts")
_TABLES: Rule = (
    lambda v: type(v) is dict and all(type(t) is dict for t in v.values()),
    "a table for each name",
)
_TOP: dict[str, Rule] = {
    "format": (lambda v: type(v) is int and v == FORMAT, str(FORMAT)),
    "name": _TEXT, "description": _TEXT, "blind": _SWITCH, "tasks": _TABLES, "groups": _TABLES,
}  # fmt: skip
_TASK: dict[str, Rule] = {
    "kind": (lambda v: type(v) is str and v in KINDS, f"one of {listed(KINDS)}"),
    "gold": _TEXT, "metric": _TEXT,
    "runs": (lambda v: type(v) is int and 1 <= v <= limits.RUNS, f"a whole number from 1 to {limits.RUNS}"),
    "labels": (_list_of(_is_label), "a list of different labels, with no spaces around them"),
    "aliases": _TEXTS, "abstain": _SWITCH, "numbered": _SWITCH, "positive": (_is_label, "a label"),
    "range": (lambda v: _list_of(_is_number)(v) and len(v) == 2 and v[0] < v[1], "[lowest, highest]"),
    "multiword": (_list_of(lambda v: type(v) is int and v > 0), "a list of token numbers from 1"),
    "column": _TEXT, "inputs": _TEXTS, "train": _TEXT, "dev": _TEXT,
    "description": _TEXT, "note": _TEXT, "build": _TEXT,
    "references": (lambda v: type(v) is dict and all(map(_is_number, v.values())), "a table of scores"),
}  # fmt: skip
_GROUP: dict[str, Rule] = {"tasks": (lambda v: _TEXTS[0](v) and bool(v), "a list of different tasks")}


def _key_faults(table: dict[str, Any], rules: dict[str, Rule], required: tuple[str, ...]) -> list[str]:
    faults = [f"Unknown key {quoted(key)}.{suggestion(key, rules)}" for key in table if key not in rules]
    faults += [f"The key {quoted(key)} is missing." for key in required if key not in table]
    wrong = [key for key in table if key in rules and not rules[key][0](table[key])]
    return faults + [
        f"{quoted(key)} must be {rules[key][1]}, not {quoted(str(table[key]))}." for key in wrong
    ]


def _task(name: str, table: dict[str, Any]) -> Task:
    settings: dict[str, Any] = {key: tuple(v) if type(v) is list else v for key, v in table.items()}
    labels = [str(label) for label in table.get("labels", ())]
    bio = as_bio(labels) if "multiword" in KINDS[table["kind"]].settings else {}
    settings["labels"] = tuple(dict.fromkeys(bio.get(label, label) for label in labels))
    task = Task(name, **settings)
    return task if task.positive is None else replace(task, positive=str(task.positive))


def task_faults(task: Task) -> list[str]:
    kind, faults = KINDS[task.kind], []
    if not _NAME.fullmatch(task.name) or task.name[-1] in ". ":
        faults.append("A task's name may have only letters, digits, spaces and . _ + - between them.")
    if task.metric not in kind.metrics:
        faults.append(f"{quoted(task.metric)} is no {task.kind} metric. Choose from {listed(kind.metrics)}.")
    elif task.metric not in kind.metrics_of(task):
        faults.append(f"{quoted(task.metric)} needs the key 'positive'.")
    if task.positive is not None and task.labels and task.positive not in task.labels:
        faults.append(f"The positive label {quoted(task.positive)} is not among {listed(task.labels)}.")
    return faults


def _group_faults(members: list[str], tasks: dict[str, Task], declared: list[str]) -> list[str]:
    faults = [f"There is no task {quoted(t)}.{suggestion(t, declared)}" for t in members if t not in declared]
    if len({official_metric(tasks[t]).lower_is_better for t in members if t in tasks}) > 1:
        faults.append(
            "Higher is better for some of its tasks and lower for others, so their mean says nothing."
        )
    return faults


def parse(text: str, file: str) -> Config:
    try:
        top = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Faults(file, [f"This is not valid TOML: {error}."]) from None
    if type(top.get("format")) is int and top["format"] > FORMAT:
        message = f"The suite has format {top['format']}, which is newer than this release reads ({FORMAT})."
        raise Faults(file, [f"{message} Upgrade score-submission."])
    faults = _key_faults(top, _TOP, ("format", "name", "tasks"))
    tables = {key: top[key] for key in ("tasks", "groups") if _TABLES[0](top.get(key))}
    declared, groups = tables.get("tasks", {}), tables.get("groups", {})
    tasks: dict[str, Task] = {}
    particular = frozenset[str]().union(*(kind.settings for kind in KINDS.values()))
    for name, table in declared.items():
        found = _key_faults(table, _TASK, ("kind", "gold", "metric"))
        if not found:
            foreign = [key for key in table if key in particular - KINDS[table["kind"]].settings]
            found = [f"A {table['kind']} task has no {quoted(key)}." for key in foreign]
            found += task_faults(task := _task(name, table))
            twins = [other for other in tasks if words(other) == words(name)]
            found += [f"File names cannot tell it from {quoted(twin)}." for twin in twins]
            if not found:
                tasks[name] = task
        faults += [f"[tasks.{quoted(name)[1:-1]}] {fault}" for fault in found]
    for name, table in groups.items():
        found = _key_faults(table, _GROUP, ("tasks",)) or _group_faults(table["tasks"], tasks, list(declared))
        faults += [f"[groups.{quoted(name)[1:-1]}] {fault}" for fault in found]
    if faults or not tasks:
        raise Faults(file, faults or ["The suite has no tasks."])
    members = {name: tuple(table["tasks"]) for name, table in groups.items()}
    return Config(top["name"], tasks, members, top.get("description", ""), top.get("blind", False))


def dumps(config: Config) -> str:
    """With no key that has its default value, but for `runs`."""
    import tomli_w

    defaults = asdict(Task("", "", "", "", runs=0))
    tasks = {
        name: {key: value for key, value in asdict(task).items() if key != "name" and value != defaults[key]}
        for name, task in config.tasks.items()
    }
    groups = {name: {"tasks": members} for name, members in config.groups.items()}
    optional = {"description": config.description, "blind": config.blind, "tasks": tasks, "groups": groups}
    return tomli_w.dumps({"format": FORMAT, "name": config.name} | {k: v for k, v in optional.items() if v})

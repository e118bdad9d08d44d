"""Reading and writing suite.toml. docs/suites.md explains each key."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scorer.base import toml_keys
from scorer.base.problems import ScorerError, quoted, suggestion
from scorer.base.toml_keys import LABELS, SWITCH, TEXT, TEXTS, Rule
from scorer.kinds import KINDS, WITH_ANY_LABELS, binding, kind_of
from scorer.kinds.base import Task
from scorer.kinds.keys import ANY, NAME
from scorer.read.names import words

FILE = "suite.toml"
FORMAT = 2


@dataclass(frozen=True)
class Config:
    name: str
    tasks: Mapping[str, Task]
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    description: str = ""
    blind: bool = False
    format: int = FORMAT


class Faults(ScorerError):
    """All that is wrong with one suite.toml."""

    def __init__(self, file: str, faults: list[str]) -> None:
        super().__init__("\n".join(f"{file}: {fault}" for fault in faults))
        self.file = file
        self.faults = faults


_TABLES = Rule(
    "a table for each name", lambda v: type(v) is dict and all(type(t) is dict for t in v.values())
)
_TOP = {
    "format": Rule("1 or 2", lambda v: type(v) is int and 1 <= v <= FORMAT),
    "name": TEXT, "description": TEXT, "blind": SWITCH, "tasks": _TABLES, "groups": _TABLES,
}  # fmt: skip
_GROUP = {"tasks": Rule("a list of different tasks", lambda v: TEXTS.test(v) and bool(v))}
_BINDING = {"kind": toml_keys.one_of(*KINDS), "metric": binding.METRIC, "report": binding.METRICS}
_LABELS = Rule(f'{LABELS.wanted}, or "{ANY}"', lambda value: value == ANY or LABELS.test(value))


def task_keys(kinds: Iterable[str] = KINDS) -> dict[str, Rule]:
    """Return the rule of each key that a task of one of these kinds may have."""
    kind_rules = {key: rule for name in kinds for key, rule in toml_keys.rules(KINDS[name]).items()}
    return _BINDING | toml_keys.rules(Task) | kind_rules | {"labels": _LABELS}


def _key_faults(table: toml_keys.TomlTable) -> list[str]:
    """Return the faults of single keys.

    The other kinds are imported only if there is a fault, to suggest what a wrong key may have meant.
    """
    required = "kind", "gold", "metric"
    task_kind = [name for name in KINDS if name == table.get("kind")]
    if not toml_keys.faults(table, task_keys(task_kind), required):
        return []
    return toml_keys.faults(table, task_keys(), required)


def bound(name: str, table: toml_keys.TomlTable) -> tuple[Task | None, list[str]]:
    """Return the task, bound to its kind and its metric, or what is wrong with the keys of its table."""
    if faults := _key_faults(table):
        return None, faults
    kind_class = kind_of(table["kind"], table)
    if table.get("labels") == ANY and table["kind"] not in WITH_ANY_LABELS:
        return None, [f'labels = "{ANY}" is for classification, multilabel and tagging.']
    kind = kind_class(**toml_keys.values(table, kind_class))
    allowed = {*_BINDING, *toml_keys.rules(Task), *toml_keys.rules(kind)}
    faults = [f"A {kind.name} task cannot have the key {quoted(key)}." for key in table if key not in allowed]
    faults += _name_faults(name)
    try:
        metric, *report = (binding.bound(spec, kind) for spec in [table["metric"], *table.get("report", ())])
    except binding.Unbound as fault:
        return None, [*faults, str(fault)]
    if faults:
        return None, faults
    return Task(
        name=name, kind=kind, metric=metric, report=tuple(report), **toml_keys.values(table, Task)
    ), []


def _name_faults(name: str) -> list[str]:
    if NAME.fullmatch(name) and not name.endswith((".", " ")):
        return []
    return ["A task's name may have only letters, digits, spaces and . _ + - between them."]


def task_of(name: str, table: toml_keys.TomlTable) -> tuple[Task | None, list[str]]:
    """Return the task if its keys are valid and consistent with each other, or else what is wrong."""
    task, faults = bound(name, table)
    if task:
        faults += task.faults()
    return (None, faults) if faults else (task, [])


def _group_faults(members: list[str], tasks: dict[str, Task], names: list[str]) -> list[str]:
    faults = [f"There is no task {quoted(t)}.{suggestion(t, names)}" for t in members if t not in names]
    if len({tasks[t].metric.lower_is_better for t in members if t in tasks}) > 1:
        faults.append(
            "Higher is better for some of its tasks and lower for others, so their mean is meaningless."
        )
    return faults


def _in_table(section: str, name: str, faults: list[str]) -> list[str]:
    """Return the faults, each headed by its table, such as `[tasks.ner]`."""
    printable_name = quoted(name)[1:-1]  # without the quotation marks
    return [f"[{section}.{printable_name}] {fault}" for fault in faults]


def _tasks(tables: dict[str, Any], faults: list[str]) -> dict[str, Task]:
    """Return the valid tasks, and add what is wrong with the others to `faults`."""
    tasks: dict[str, Task] = {}
    for name, table in tables.items():
        task, task_faults = task_of(name, table)
        for other in tasks:
            if words(other) == words(name):
                task_faults.append(f"In a file name, it cannot be distinguished from {quoted(other)}.")
        if task and not task_faults:
            tasks[name] = task
        faults += _in_table("tasks", name, task_faults)
    return tasks


def _loaded(text: str, file: str) -> dict[str, Any]:
    """Return the file's top-level table. Raise if it is not TOML, or if its format is too new."""
    try:
        top = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Faults(file, [f"This is not valid TOML: {error}."]) from None
    if type(top.get("format")) is int and top["format"] > FORMAT:
        message = f"The suite has format {top['format']}, which is newer than this release reads ({FORMAT})."
        raise Faults(file, [f"{message} Upgrade score-submission."])
    return top


def parse(text: str, file: str) -> Config:
    top = _loaded(text, file)
    faults = toml_keys.faults(top, _TOP, ("format", "name", "tasks"))
    tables = top["tasks"] if _TABLES.test(top.get("tasks")) else {}
    groups = top["groups"] if _TABLES.test(top.get("groups")) else {}
    tasks = _tasks(tables, faults)
    for name, table in groups.items():
        key_faults = toml_keys.faults(table, _GROUP, ("tasks",))
        faults += _in_table("groups", name, key_faults or _group_faults(table["tasks"], tasks, list(tables)))
    if faults or not tasks:
        raise Faults(file, faults or ["The suite has no tasks."])
    members = {name: tuple(table["tasks"]) for name, table in groups.items()}
    return Config(
        top["name"], tasks, members, top.get("description", ""), top.get("blind", False), top["format"]
    )


def dumps(config: Config) -> str:
    import tomli_w

    tasks = {name: task.table() for name, task in config.tasks.items()}
    groups = {name: {"tasks": members} for name, members in config.groups.items()}
    optional = {"description": config.description, "blind": config.blind, "tasks": tasks, "groups": groups}
    return tomli_w.dumps(
        {"format": config.format, "name": config.name} | {k: v for k, v in optional.items() if v}
    )

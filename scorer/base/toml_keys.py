"""Keys of suite.toml, each declared once, as a field of the record that holds its value.

Checking a table, writing it back and the fingerprint all follow from the declarations.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import Field, dataclass, field, fields
from math import isfinite
from typing import Any, TypeVar

from scorer.base.problems import listed, quoted, suggestion

Value = TypeVar("Value")
TomlTable = Mapping[str, Any]


@dataclass(frozen=True)
class Rule:
    wanted: str  # completes the sentence "The key must be ..." in an error message
    test: Callable[[Any], bool]
    convert: Callable[[Any], Any] = lambda value: tuple(value) if type(value) is list else value
    inner: Mapping[str, Rule] | None = None  # if the value is a table, the rules for its keys


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and isfinite(value)


def is_label(value: Any) -> bool:
    return type(value) is int or (type(value) is str and bool(value) and value == value.strip())


def list_of(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """Return a test for a list without duplicates whose elements all pass `test`."""
    return lambda value: (
        type(value) is list and all(map(test, value)) and len(set(map(str, value))) == len(value)
    )


def one_of(*choices: str) -> Rule:
    return Rule(f"one of {listed(choices)}", lambda value: type(value) is str and value in choices)


TEXT = Rule("text in quotes", lambda value: type(value) is str)
SWITCH = Rule("true or false", lambda value: type(value) is bool)
TEXTS = Rule("a list of different texts", list_of(TEXT.test))
ONE_LABEL = Rule("a label", is_label, str)
LABELS = Rule(
    "a list of different labels, with no spaces around them",
    list_of(is_label),
    lambda labels: tuple(map(str, labels)),
)
PLACES = Rule("a list of numbers from 1", list_of(lambda value: type(value) is int and value > 0))


def key(rule: Rule, default: Value, *, scoring: bool = True) -> Value:
    """Declare a key. It is in the fingerprint unless `scoring=False` says that it cannot change a score."""
    return field(
        default_factory=lambda: default, metadata={"rule": rule, "scoring": scoring, "unset": default}
    )


def _declared(record: Any) -> list[Field[Any]]:
    return [declared for declared in fields(record) if "rule" in declared.metadata]


def rules(record: Any) -> dict[str, Rule]:
    return {declared.name: declared.metadata["rule"] for declared in _declared(record)}


def faults(table: TomlTable, known: Mapping[str, Rule], required: Collection[str] = ()) -> list[str]:
    messages = [
        f"Unknown key {quoted(name)}.{suggestion(name, known)}" for name in table if name not in known
    ]
    messages += [f"The key {quoted(name)} is missing." for name in required if name not in table]
    for name, rule in known.items():
        if name in table:
            messages += _faults_of_value(name, table[name], rule)
    return messages


def _faults_of_value(name: str, value: Any, rule: Rule) -> list[str]:
    if not rule.test(value):
        return [f"{quoted(name)} must be {rule.wanted}, not {quoted(str(value))}."]
    if rule.inner:
        return [f"In {name}: {fault}" for fault in faults(value, rule.inner)]
    return []


def values(table: TomlTable, record: Any) -> dict[str, Any]:
    """Return the table's keys that this record declares, converted to the record's types."""
    return {name: rule.convert(table[name]) for name, rule in rules(record).items() if name in table}


def table_of(record: Any, only_scoring: bool = False) -> dict[str, Any]:
    """Return the keys that differ from their defaults, as TOML values."""
    return {
        declared.name: _plain(getattr(record, declared.name))
        for declared in _declared(record)
        if _plain(getattr(record, declared.name)) != _plain(declared.metadata["unset"])
        and (declared.metadata["scoring"] or not only_scoring)
    }


def _plain(value: Any) -> Any:
    if hasattr(value, "__dataclass_fields__"):
        return table_of(value)
    return list(value) if type(value) is tuple else value

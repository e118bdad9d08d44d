"""A task, bound to its kind and its metrics, and its gold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scorer import declared, limits
from scorer.align.items import Items
from scorer.arrays import Values
from scorer.declared import TEXT, TEXTS, Rule, key
from scorer.metrics.base import Metric

if TYPE_CHECKING:
    from scorer.kinds.base import Kind, Tally

_RUNS = Rule(f"a whole number from 1 to {limits.RUNS}", lambda v: type(v) is int and 1 <= v <= limits.RUNS)
_SCORES = Rule("a table of scores", lambda v: type(v) is dict and all(map(declared.is_number, v.values())))


@dataclass(frozen=True, kw_only=True)
class Task:
    """One `[tasks.NAME]` table of suite.toml. Its kind holds the keys that only that kind has."""

    name: str
    kind: Kind[Tally]
    metric: Metric[Tally]
    gold: str = key(TEXT, "", scoring=False)  # the file's content is in the fingerprint, and not its name
    runs: int = key(_RUNS, 1)
    aliases: tuple[str, ...] = key(TEXTS, (), scoring=False)
    column: str | None = key(TEXT, None)
    train: str | None = key(TEXT, None, scoring=False)
    dev: str | None = key(TEXT, None, scoring=False)
    description: str = key(TEXT, "", scoring=False)
    note: str = key(TEXT, "", scoring=False)
    build: str = key(TEXT, "", scoring=False)
    references: Mapping[str, float] = key(_SCORES, {}, scoring=False)

    @cached_property
    def metrics(self) -> Mapping[str, Metric[Tally]]:
        """All that each run gets, by name."""
        return {metric.name: metric for metric in (*self.kind.usual_metrics(), self.metric)}

    def having(self, **keys: Any) -> Task:
        """With these keys changed, be they its own or its kind's."""
        of_kind = {name: keys.pop(name) for name in declared.rules(self.kind) if name in keys}
        return replace(self, kind=replace(self.kind, **of_kind), **keys)

    def table(self, only_scoring: bool = False) -> dict[str, Any]:
        """As suite.toml has it, without the keys that are not set."""
        own, of_kind = (declared.table_of(record, only_scoring) for record in (self, self.kind))
        first = {name: own.pop(name) for name in ("gold",) if name in own}
        return {
            "kind": self.kind.name,
            **first,
            "metric": self.metric.name,
            "runs": self.runs,
            **of_kind,
            **own,
        }

    def faults(self) -> list[str]:
        return self.kind.faults() + self.metric.faults(self.kind.known())


@dataclass(frozen=True, eq=False, kw_only=True)
class Gold(Items):
    task: Task  # with the labels of the file, where suite.toml lists none
    values: Values | None  # None in a blind pack

    @property
    def truth(self) -> Values:
        if self.values is None:
            raise ValueError("a blind pack has no labels")
        return self.values

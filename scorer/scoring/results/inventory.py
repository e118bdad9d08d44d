"""What `gold check` finds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from scorer.scoring.results.base import Tabular


@dataclass(frozen=True)
class TaskRow:
    suite: str
    name: str
    kind: str
    metric: str
    runs: int
    items: int | None
    units: int | None
    fingerprint: str | None
    state: str


@dataclass(frozen=True, kw_only=True)
class Inventory(Tabular):
    tasks: tuple[TaskRow, ...]

    def _columns(self) -> tuple[str, ...]:
        return tuple(field.name for field in fields(TaskRow))

    def _records(self) -> Iterable[dict[str, Any]]:
        return map(vars, self.tasks)

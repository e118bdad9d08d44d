"""Every item that some run gets wrong. The list shows gold labels, so nothing published includes it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from scorer.base.problems import INTERNAL
from scorer.scoring.results.base import Tabular

Value = str | float
Change = Literal["fixed", "broken"]


@dataclass(frozen=True)
class WrongItem:
    item: str
    text: str
    gold: Value
    predicted: Mapping[str, tuple[Value, ...]]  # by submission, a value for each run
    wrong: int  # how many runs get the item wrong
    agreeing: int  # the largest number of runs that give the same wrong answer
    kind: str  # the commonest kind of mistake among the runs
    change: Change | None  # with two submissions, whether the first fixes or breaks the item


@dataclass(frozen=True, kw_only=True, repr=False)
class ErrorList(Tabular):
    submissions: tuple[str, ...]
    tasks: Mapping[str, tuple[WrongItem, ...]]
    runs: Mapping[str, Mapping[str, tuple[str, ...]]]  # by task and submission, the runs that are listed
    sizes: Mapping[str, int] = field(metadata=INTERNAL)  # each task's number of items

    def _summary(self) -> Iterable[str]:
        return (f"{name} {len(rows):,}" for name, rows in self.tasks.items())

    def _columns(self) -> tuple[str, ...]:
        runs = dict.fromkeys(title for task in self.runs for title in self._run_titles(task))
        change = ["change"] if len(self.submissions) == 2 else []
        return "task", "item", "text", "gold", "kind", "wrong", "agreeing", *change, *runs

    def _run_titles(self, task: str) -> list[str]:
        return [f"{name}, run {run}" for name, runs in self.runs[task].items() for run in runs]

    def _records(self) -> Iterable[dict[str, Any]]:
        for task, rows in self.tasks.items():
            titles = self._run_titles(task)
            for row in rows:
                values = (value for runs in row.predicted.values() for value in runs)
                yield vars(row) | {"task": task} | dict(zip(titles, values, strict=True))

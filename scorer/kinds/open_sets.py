"""Label sets with `labels = "any"`. A member is any JSON value, such as a triple, and must match exactly."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from scorer.align.rows import Rows
from scorer.base.arrays import LABEL, Array, Flags, Floats, Ints, Values, tuples
from scorer.base.problems import Log
from scorer.base.toml_keys import key, one_of
from scorer.fields.base import Field, Spelling, found_at
from scorer.kinds.base import Gold, Kind, Pair, Task
from scorer.kinds.keys import ANY
from scorer.metrics.averages import Averaged, named
from scorer.metrics.base import Metric, by_name
from scorer.metrics.counts import Counts, Totals
from scorer.metrics.overlap import OF_LABEL_SETS
from scorer.read import lists
from scorer.read.cells import Cell, Cells, Record, cell_of

_UNREADABLE = "NaN"  # the only member of a missing or unreadable set; it matches no gold member


def _as_json(member: Cell) -> str:
    """Return a member as canonical JSON, in which keys are sorted and 1.0 is written as 1."""

    def plain(cell: Cell) -> Any:
        if isinstance(cell, Record):
            return {name: plain(part) for name, part in cell.items()}
        if isinstance(cell, tuple):
            return list(map(plain, cell))
        return int(cell) if isinstance(cell, float) and cell.is_integer() else cell

    return json.dumps(plain(member), ensure_ascii=False, sort_keys=True)


class MembersField(Field):
    """A value is a sorted tuple of the set's distinct members, each as JSON text."""

    is_open = True
    holds_several = True

    def __init__(self, spelling: Spelling) -> None:
        self.spelling = spelling
        self.blank = _UNREADABLE if spelling.lenient else None

    def _members(self, cell: Cell) -> Cells | None:
        if isinstance(cell, str) and self.spelling.joined_by:
            return [part.strip() for part in cell.split(self.spelling.joined_by) if part.strip()]
        members = lists.parsed(cell.strip() or "[]") if isinstance(cell, str) else cell
        return members if isinstance(members, tuple) else None

    def accepts(self, cell: Cell) -> bool:
        return self._members(cell) is not None

    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        rows = list(map(self._members, cells))
        if None in rows:
            row = rows.index(None)
            report = log.forgive if self.spelling.lenient else log.add
            message = f"{found_at(cells, lines, row)}, expected a list. Write [] for none."
            code = "missing-value" if cells[row] is None else "unknown-label"
            report(code, message, int(lines[row]), rows.count(None))
        return tuples([(_UNREADABLE,) if row is None else self._value(row) for row in rows])

    def _value(self, members: Cells) -> tuple[str, ...]:
        label_map = self.spelling.label_map
        mapped = (label_map.get(member, member) if isinstance(member, str) else member for member in members)
        return tuple(sorted(set(map(_as_json, mapped))))

    def blanks(self, size: int) -> Array:
        return tuples([(_UNREADABLE,)] * size)

    @property
    def help(self) -> str:
        return "A prediction is a JSON list of any values, or []."

    def placeholders(self, chance: Floats) -> list[str]:
        return [f'["member{int(number * 100)}"]' for number in chance.tolist()]

    def plain(self, values: Array) -> list[set[Cell]]:
        """Return Python sets, in which lists become tuples and records become hashable dicts."""
        return [{cell_of(json.loads(member)) for member in members} for members in values]

    def shown(self, value: tuple[str, ...]) -> str:
        return ", ".join(value)


class OpenSetPair(Pair):
    baseline_name = "predicting empty sets"

    def plain_sets(self) -> list[tuple[Set[Any], Set[Any]]]:
        return list(zip(map(set, self.gold.truth), map(set, self.predicted), strict=True))

    @cached_property
    def _sizes(self) -> Ints:
        """Three rows with a size for each unit: of the intersection, the gold set and the predicted set."""
        sizes = np.array([(len(gold & run), len(gold), len(run)) for gold, run in self.plain_sets()])
        by_unit: Ints = sizes[np.argsort(self.unit_of)].T
        return by_unit

    @cached_property
    def set_sizes(self) -> tuple[Floats, Floats]:
        shared, gold, run = self._sizes.astype(float)
        return shared, gold + run

    @cached_property
    def members(self) -> Counts:
        """The counts, with all members as one class."""
        return Counts.pooled(*self._sizes)

    def outcomes(self, metric: Metric[Self]) -> Array:
        if metric.family == "accuracy":
            return self.wrong()
        shared, gold, run = self._sizes
        outcomes: Array = (gold - shared + np.sqrt(2) * (run - shared))[self.unit_of]
        return outcomes

    def agreement(self) -> float:
        return self.score(_METRICS["micro_f1"])

    def baseline(self) -> Values:
        return Values({LABEL: tuples([()] * len(self.gold))})


class _OverMembers(Averaged[OpenSetPair]):
    def counts(self, pair: OpenSetPair) -> Counts:
        return pair.members

    def usual_classes(self, pair: OpenSetPair, totals: Totals) -> Flags:
        return np.ones((1, 1), bool)

    def reference(self, pair: OpenSetPair) -> float:
        return self.of_sets(pair.plain_sets())


_METRICS: dict[str, Metric[OpenSetPair]] = by_name(
    *(_OverMembers(**fields) for fields in named("", ["micro"], takes_labels=False)),
    *OF_LABEL_SETS,
)


@dataclass(frozen=True, kw_only=True)
class OpenMultilabel(Kind[OpenSetPair]):
    name = "multilabel"
    alignment = Rows("list")
    is_open = True
    blanks_are_values = True

    labels: str | None = key(one_of(ANY), None)

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        return {LABEL: MembersField(spelling)}

    def metrics(self) -> Mapping[str, Metric[OpenSetPair]]:
        return _METRICS

    def usual_metrics(self) -> Sequence[str]:
        return "micro_f1", "samples_f1", "jaccard", "accuracy"

    def pair(self, gold: Gold, run: Values) -> OpenSetPair:
        return OpenSetPair(gold, run)

"""A task, bound to its kind and its metrics, and its gold."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from scorer import declared, limits
from scorer.align.items import Items
from scorer.arrays import Flags, Values
from scorer.columns.layout import LAYOUT, Layout
from scorer.declared import SWITCH, TEXT, TEXTS, Rule, key
from scorer.metrics.base import Metric

if TYPE_CHECKING:
    from scorer.kinds.base import Kind, Tally

NAME = re.compile(r"[^\W_][\w .+-]{0,99}")  # of a task or a slice, which is also a folder's or a file's
_RUNS = Rule(f"a whole number from 1 to {limits.RUNS}", lambda v: type(v) is int and 1 <= v <= limits.RUNS)
_SCORES = Rule("a table of scores", lambda v: type(v) is dict and all(map(declared.is_number, v.values())))
_FILES = Rule(
    'a file, or a table of files by slice, such as { a = "a.txt" }',
    lambda v: (
        type(v) is str
        or (type(v) is dict and bool(v) and all(NAME.fullmatch(k) and type(f) is str for k, f in v.items()))
    ),
)
_SPELLINGS = Rule(
    'a table of spellings and their labels, such as { PT_PT = "pt-PT" }',
    lambda v: type(v) is dict and all(declared.is_label(x) or declared.is_number(x) for x in v.values()),
    lambda v: {spelling: str(label) for spelling, label in v.items()},
)
_HEADING = Rule(
    'a list of its title in a table, after the title above that, such as ["ASSIN", "RTE"]',
    lambda v: TEXTS.test(v) and len(v) in (1, 2),
    tuple,
)
_MARKS = Rule(
    'a list of gold values, such as ["-1"] or [""]',
    declared.list_of(lambda v: type(v) is str or declared.is_number(v)),
    lambda v: tuple(str(mark).strip() for mark in v),
)


@dataclass(frozen=True, kw_only=True)
class Task:
    """One `[tasks.NAME]` table of suite.toml. Its kind holds the keys that only that kind has."""

    name: str
    kind: Kind[Tally]
    metric: Metric[Tally]
    report: tuple[Metric[Tally], ...] = ()
    gold: str | Mapping[str, str] = key(
        _FILES, "", scoring=False
    )  # the file's content is in the fingerprint, and not its name
    runs: int = key(_RUNS, 1)
    max_runs: int | None = key(_RUNS, None)
    combine: str = key(declared.one_of("mean", "best", "primary", "each"), "mean")
    aliases: tuple[str, ...] = key(TEXTS, (), scoring=False)
    column: str | None = key(TEXT, None)
    gold_layout: Layout = key(LAYOUT, Layout())
    run_layout: Layout = key(LAYOUT, Layout())
    label_map: Mapping[str, str] = key(_SPELLINGS, {})
    unlabelled: tuple[str, ...] = key(_MARKS, ())
    check_text: bool = key(SWITCH, True)
    provisional: bool = key(SWITCH, False, scoring=False)  # of a blind pack whose gold's reading is in doubt
    train: str | None = key(TEXT, None, scoring=False)
    dev: str | None = key(TEXT, None, scoring=False)
    heading: tuple[str, ...] = key(_HEADING, (), scoring=False)
    description: str = key(TEXT, "", scoring=False)
    note: str = key(TEXT, "", scoring=False)
    build: str = key(TEXT, "", scoring=False)
    references: Mapping[str, float] = key(_SCORES, {}, scoring=False)

    split: str = "test"  # the part that `gold` is
    format_1: bool = False  # its suite has that format
    holds_a_run: bool = False  # its gold file is handed in as the predictions too

    @cached_property
    def metrics(self) -> Mapping[str, Metric[Tally]]:
        """All that each run gets, by name."""
        return {metric.name: metric for metric in (*self.kind.usual_metrics(), self.metric, *self.report)}

    @property
    def gold_files(self) -> Mapping[str, str]:
        """By slice. One file that is the whole gold has the empty name."""
        return {"": self.gold} if isinstance(self.gold, str) else self.gold

    @property
    def code_files(self) -> list[str]:
        return list(dict.fromkeys(m.code_file for m in (self.metric, *self.report) if m.code_file))

    @property
    def has_seeds(self) -> bool:
        """Otherwise its runs are different systems."""
        return self.combine == "mean"

    def having(self, **keys: Any) -> Task:
        """With these keys changed, be they its own or its kind's."""
        of_kind = {name: keys.pop(name) for name in list(keys) if name in self.kind.__dataclass_fields__}
        return replace(self, kind=replace(self.kind, **of_kind), **keys)

    def table(self, only_scoring: bool = False) -> dict[str, Any]:
        """As suite.toml has it, without the keys that are not set."""
        own = declared.table_of(self, only_scoring)
        of_kind = self.kind.scoring_keys() if only_scoring else declared.table_of(self.kind)
        report = (
            {"report": [metric.spec for metric in self.report]} if self.report and not only_scoring else {}
        )
        first = {"kind": self.kind.name, **({"gold": own.pop("gold")} if "gold" in own else {})}
        return first | {"metric": self.metric.spec, **report, "runs": self.runs} | of_kind | own

    def faults(self) -> list[str]:
        found = self.kind.faults() + [
            f for metric in (self.metric, *self.report) for f in metric.faults(self.kind.known())
        ]
        if self.max_runs is not None and self.max_runs < self.runs:
            found.append("'max_runs' is less than 'runs'.")
        if self.run_layout.cluster is not None:
            found.append("Only gold_layout may have a 'cluster'.")
        return found


@dataclass(frozen=True, eq=False, kw_only=True)
class Gold(Items):
    """The items that are scored, and their labels."""

    task: Task  # with the labels of the file, where suite.toml lists none
    values: Values | None  # None in a blind pack
    whole: Items | None = None  # with the unlabelled items, if there are any
    labelled: Flags | None = None  # of those
    layout: Layout = field(default_factory=Layout)  # as it was read

    @property
    def test_set(self) -> Items:
        """All that a run is to cover."""
        return self if self.whole is None else self.whole

    @property
    def truth(self) -> Values:
        if self.values is None:
            raise ValueError("a blind pack has no labels")
        return self.values

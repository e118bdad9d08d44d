"""A task, bound to its kind and its metrics, and its gold."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from scorer.align.items import Items
from scorer.base import limits, toml_keys
from scorer.base.arrays import LABEL, ROW, Array, Flags, Ints, Values
from scorer.base.toml_keys import SWITCH, TEXT, TEXTS, Rule, key
from scorer.fields.base import TOLD_CLASSES, Field, Spelling
from scorer.fields.rows import RowField
from scorer.metrics.base import Metric
from scorer.metrics.ranking import Ranking
from scorer.metrics.weights import Weights
from scorer.read.cells import Cell
from scorer.read.layout import COLUMN, LAYOUT, Column, Layout

if TYPE_CHECKING:
    from scorer.kinds.base import Kind
    from scorer.kinds.pair import Pair

NAME = re.compile(r"[^\W_][\w .+-]{0,99}")  # of a task or a slice, which is also a folder's or a file's
_RUNS = Rule(f"a whole number from 1 to {limits.RUNS}", lambda v: type(v) is int and 1 <= v <= limits.RUNS)
_SCORES = Rule("a table of scores", lambda v: type(v) is dict and all(map(toml_keys.is_number, v.values())))
_FILES = Rule(
    'a file, or a table of files by slice, such as { a = "a.txt" }',
    lambda v: (
        type(v) is str
        or (type(v) is dict and bool(v) and all(NAME.fullmatch(k) and type(f) is str for k, f in v.items()))
    ),
)
_SPELLINGS = Rule(
    'a table of spellings and their labels, such as { PT_PT = "pt-PT" }',
    lambda v: type(v) is dict and all(toml_keys.is_label(x) or toml_keys.is_number(x) for x in v.values()),
    lambda v: {spelling: str(label) for spelling, label in v.items()},
)
_HEADING = Rule(
    'a list of its title in a table, after the title above that, such as ["ASSIN", "RTE"]',
    lambda v: TEXTS.test(v) and len(v) in (1, 2),
    tuple,
)
_MARKS = Rule(
    'a list of gold values, such as ["-1"] or [""]',
    toml_keys.list_of(lambda v: type(v) is str or toml_keys.is_number(v)),
    lambda v: tuple(str(mark).strip() for mark in v),
)
_PREDICTION = Rule(
    "a prediction or a score, such as 0.5",
    lambda v: all(
        type(part) in (str, bool) or toml_keys.is_number(part) for part in (v if type(v) is list else [v])
    ),
)


@dataclass(frozen=True, kw_only=True)
class Task:
    """One `[tasks.NAME]` table of suite.toml. Its kind holds the keys that only that kind has."""

    name: str
    kind: Kind[Pair]
    metric: Metric[Pair]
    report: tuple[Metric[Pair], ...] = ()
    gold: str | Mapping[str, str] = key(_FILES, "", scoring=False)  # the fingerprint has its content instead
    runs: int = key(_RUNS, 1)
    max_runs: int | None = key(_RUNS, None)
    combine: str = key(toml_keys.one_of("mean", "best", "primary", "each"), "mean")
    average_over: str = key(toml_keys.one_of("gold", "seen"), "gold")
    missing: Cell = key(_PREDICTION, None)
    surplus: bool = key(SWITCH, False)
    aliases: tuple[str, ...] = key(TEXTS, (), scoring=False)
    column: Column | None = key(COLUMN, None)
    gold_layout: Layout = key(LAYOUT, Layout())
    run_layout: Layout = key(LAYOUT, Layout())
    label_map: Mapping[str, str] = key(_SPELLINGS, {})
    unlabelled: tuple[str, ...] = key(_MARKS, ())
    check_text: bool = key(SWITCH, True)
    inputs: tuple[str, ...] | None = key(TEXTS, None, scoring=False)
    provisional: bool = key(SWITCH, False, scoring=False)  # of a blind pack whose gold's reading is in doubt
    train: str | None = key(TEXT, None, scoring=False)
    dev: str | None = key(TEXT, None, scoring=False)
    heading: tuple[str, ...] = key(_HEADING, (), scoring=False)
    description: str = key(TEXT, "", scoring=False)
    note: str = key(TEXT, "", scoring=False)
    build: str = key(TEXT, "", scoring=False)
    references: Mapping[str, float] = key(_SCORES, {}, scoring=False)

    split: str = "test"  # the part that `gold` is
    runs_need_column: bool = True  # no column of another name may stand in for `column`
    has_guessed_labels: bool = False  # they are those of a lone gold file, so a run may add some
    may_be_tagging: bool = False  # its lists were taken for label sets, and could be short sentences
    holds_a_run: bool = False  # its gold file is handed in as the predictions too

    @cached_property
    def metrics(self) -> Mapping[str, Metric[Pair]]:
        """All metrics that each run gets, by name."""
        usual = [self.kind.metrics()[name] for name in self.kind.usual_metrics()]
        return {metric.name: metric for metric in (*usual, self.metric, *self.report)}

    @property
    def needs_scores(self) -> bool:
        return any(metric.needs_scores for metric in (self.metric, *self.report))

    @property
    def ranks_items(self) -> bool:
        return any(
            isinstance(part, Ranking) for metric in self.metrics.values() for part in metric.simple_parts
        )

    @property
    def needs_rows(self) -> bool:
        return any(part.needs_rows for metric in (self.metric, *self.report) for part in metric.simple_parts)

    @property
    def column_name(self) -> str | None:
        return self.column if isinstance(self.column, str) else None

    def fields(self, spelling: Spelling) -> Mapping[str, Field]:
        """Return the fields that a run may have."""
        return {**self.kind.fields(self, spelling), **({ROW: RowField()} if self.needs_rows else {})}

    @property
    def gold_spelling(self) -> Spelling:
        layout = self.gold_layout
        classes = layout.classes or ()
        return Spelling(
            {}, False, classes, TOLD_CLASSES if classes else "", (), layout.joined_by, bool(layout.inclusive)
        )

    def layout(self, of_a_run: bool) -> Layout:
        """Return all that the task says of how a run's file or its gold is read."""
        layout = self.run_layout if of_a_run else self.gold_layout
        if isinstance(self.column, int) and not layout.fields:
            layout = replace(layout, label=self.column)
        return replace(layout, whole_rows=self.needs_rows)

    @property
    def gold_files(self) -> Mapping[str, str]:
        """The gold's files by slice. One file that is the whole gold has the empty name."""
        return {"": self.gold} if isinstance(self.gold, str) else self.gold

    @property
    def code_files(self) -> list[str]:
        return list(dict.fromkeys(m.code_file for m in (self.metric, *self.report) if m.code_file))

    @property
    def has_seeds(self) -> bool:
        """Whether its runs are seeds of one system, and not different systems."""
        return self.combine == "mean"

    def having(self, **keys: Any) -> Task:
        """Return the task with these keys changed, be they its own or its kind's."""
        of_kind = {name: keys.pop(name) for name in list(keys) if name in self.kind.__dataclass_fields__}
        return replace(self, kind=replace(self.kind, **of_kind), **keys)

    def table(self, only_scoring: bool = False) -> dict[str, Any]:
        """Return the task as suite.toml has it, without the keys that are not set."""
        own = toml_keys.table_of(self, only_scoring)
        of_kind = self.kind.scoring_keys() if only_scoring else toml_keys.table_of(self.kind)
        report = (
            {"report": [metric.spec for metric in self.report]} if self.report and not only_scoring else {}
        )
        first = {"kind": self.kind.name, **({"gold": own.pop("gold")} if "gold" in own else {})}
        return first | {"metric": self.metric.spec, **report, "runs": self.runs} | of_kind | own

    def faults(self) -> list[str]:
        faults = self.kind.faults(self)
        for metric in (self.metric, *self.report):
            faults += metric.faults(self.kind.known())
        if self.max_runs is not None and self.max_runs < self.runs:
            faults.append("'max_runs' is less than 'runs'.")
        for name in ("cluster", "query", "slice"):
            if getattr(self.run_layout, name) is not None:
                faults.append(f"Only gold_layout may have a '{name}'.")
        if self.kind.alignment.item != "row" and (
            self.missing is not None or self.surplus or self.needs_rows
        ):
            faults.append("'missing', 'surplus' and 'frames' are for tasks whose items are rows.")
        return faults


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
    def answers(self) -> Values:
        if self.values is None:
            raise ValueError("a blind pack has no labels")
        return self.values

    @property
    def truth(self) -> Array:
        return self.answers[LABEL]

    @cached_property
    def fields(self) -> Mapping[str, Field]:
        """The fields of a run that spells its labels as the task does."""
        return self.task.fields(Spelling())

    def plain(self, items: Items, labels: Array) -> list[Any]:
        """Return these items' labels in plain Python, for each row or sentence."""
        plain = self.fields[LABEL].plain(labels)
        return plain if items.starts is None else items.by_unit(plain)

    def paired(self, run: Values) -> Pair:
        return self.task.kind.pair(self, run)

    @cached_property
    def perfect(self) -> Pair:
        return self.paired(self.answers)

    @cached_property
    def once_each(self) -> Weights:
        """The weighting that gives the score itself."""
        return Weights(np.ones((1, self.units), np.float32))

    def of_rows(self, rows: Ints) -> Gold:
        """Return the gold of these items, which are in the test set's order."""
        kept = np.zeros(len(self), bool)
        kept[rows] = True
        return Gold(task=self.task, values=self.answers.take(rows), **self.only(kept).as_arguments())

    @cached_property
    def by_slice(self) -> dict[str, Gold]:
        return {
            name: Gold(task=self.task, values=self.answers.take(rows), **self.part(name).as_arguments())
            for name, rows in self.slices.items()
        }

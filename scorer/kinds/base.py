"""A kind of task, a task of that kind, its gold, and the pair of that gold and a run.

Each of the four is defined in terms of the others, so they share this module.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from math import nan
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from scorer.align.base import Aligned, Alignment, GoldFile
from scorer.align.items import Items
from scorer.base import toml_keys
from scorer.base.arrays import LABEL, ROW, Array, Flags, Floats, Ints, Values
from scorer.base.problems import CodeFault, Log
from scorer.base.toml_keys import SWITCH, TEXT, TEXTS, key
from scorer.fields.base import Field, RowField, Spelling
from scorer.kinds import keys
from scorer.metrics.base import Known, Metric
from scorer.metrics.ranking import Ranked, Ranking
from scorer.metrics.weights import Weights
from scorer.read.cells import Cell, Cells, is_number
from scorer.read.document import Document
from scorer.read.layout import COLUMN, LAYOUT, Column, Layout

if TYPE_CHECKING:
    import pandas as pd

P = TypeVar("P", bound="Pair")


@dataclass(frozen=True, kw_only=True)
class Kind(ABC, Generic[P]):
    """A kind of task, such as tagging. Its metrics are computed from a gold and a run, in a Pair of type P.

    Its dataclass fields are the keys of suite.toml that are specific to the kind. A subclass must implement
    the first four methods, and the others have defaults.
    """

    name: ClassVar[str]
    needs_labels: ClassVar[bool] = False  # checking a run needs the list of labels, so a blind pack has it
    is_open: ClassVar[bool] = False  # any text is a label
    has_a_table_of_metrics: ClassVar[bool] = False  # all metrics are customarily reported, as for parsers
    blanks_are_values: ClassVar[bool] = False  # a blank line of a gold file is an item

    @abstractmethod
    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        """Return the fields that a run may have, by name."""

    @property
    @abstractmethod
    def alignment(self) -> Alignment: ...

    @abstractmethod
    def metrics(self) -> Mapping[str, Metric[P]]:
        """Return all metrics that a task of this kind may name."""

    @abstractmethod
    def pair(self, gold: Gold, run: Values) -> P:
        """Return the pair of the gold and one aligned run, which the metrics are computed from."""

    # Choosing among its metrics

    def usual_metrics(self) -> Sequence[str]:
        """Return the names of the metrics that every run gets."""
        return list(self.metrics())

    def quick_metrics(self) -> Sequence[str]:
        """Return the names of the metrics that the quick check shows, the most important first."""
        return self.usual_metrics()

    def default_metric(self) -> str:
        return self.usual_metrics()[0]

    def drafted_metrics(self, gold: Gold) -> list[Any]:
        """Return the metrics for a gold file without a suite: the official one, then the others to report."""
        return [self.default_metric()]

    def companion(self, official: Metric[P]) -> tuple[str, str, str] | None:
        """Return the name, column heading and footnote of a metric to show beside the official one."""
        return None

    # Reading

    def read_gold(self, task: Task, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        """Return the items and the cells of one gold file."""
        return self.alignment.read_gold(document, layout, blind, log)

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        """Return the task, completed from the gold, and the gold's values.

        The gold's fields may differ from those of a run.
        """
        fields = self.fields(task, Spelling())
        return task, Values({name: fields[name].read(cells[name], items.lines, log) for name in cells})

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        """Return the run with its derived fields added, such as the labels that follow from its scores."""
        return run

    def is_as_expected(self, run: Aligned) -> bool:
        """Return whether `finish` found the run in the expected form, so that `infer/` need not check it."""
        return True

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        """Log the problems of an aligned run, or of the gold, that can be found without comparing the two."""

    def digest(self, run: Values) -> str:
        """Return a hash that is equal for runs with the same predictions."""
        digest = sha256()
        for values in run.values():
            if values.dtype != object:
                digest.update((values + 0).tobytes())  # adding 0 turns -0.0 into 0.0
            elif isinstance(values[0], str):
                digest.update("\0".join(values.tolist()).encode(errors="surrogatepass"))
            else:
                digest.update(repr(values.tolist()).encode())
        return digest.hexdigest()

    # The kind's keys in suite.toml

    def known(self) -> Known:
        """Return the task's labels, entity types, positive label and label hierarchy, as far as known."""
        return Known()

    def faults(self, task: Task) -> list[str]:
        """Return an error message for each invalid combination of the task's keys."""
        return []

    def scoring_keys(self) -> dict[str, Any]:
        """Return the keys that go into the fingerprint."""
        return toml_keys.table_of(self, only_scoring=True)

    def exported(self, gold: Gold, shown: list[str]) -> dict[str, list[Any]] | None:
        """Return the columns of `gold export`, if they are not the usual ids, inputs and labels."""
        return None

    def drafted(self, gold: Gold, for_suite: bool) -> Self:
        """Return a copy with the suite.toml keys that can be inferred from the gold, for a drafted task."""
        return self

    def with_more_labels(self, labels: Collection[str]) -> Self:
        """Return the kind with extra labels, which a run predicts and a gold file without a suite lacks."""
        return self

    def for_another_part(self) -> Self:
        """Return the kind for another split, without the keys that hold positions in the test set."""
        return self

    def for_a_pack(self) -> Self:
        """Return the kind for a blind pack, without the keys that only the gold needs."""
        return self


@dataclass(frozen=True, kw_only=True)
class Task:
    """One `[tasks.NAME]` table of suite.toml. The keys specific to one kind are fields of `kind`."""

    name: str
    kind: Kind[Pair]
    metric: Metric[Pair]
    report: tuple[Metric[Pair], ...] = ()
    # The fingerprint covers the content of the gold files, and not their names.
    gold: str | Mapping[str, str] = key(keys.FILES, "", scoring=False)
    runs: int = key(keys.RUNS, 1)
    max_runs: int | None = key(keys.RUNS, None)
    combine: str | None = key(toml_keys.one_of(*keys.COMBINATIONS), None)
    average_over: str = key(toml_keys.one_of("gold", "seen", "all"), "gold")
    missing: Cell = key(keys.PREDICTION, None)
    surplus: bool = key(SWITCH, False)
    aliases: tuple[str, ...] = key(TEXTS, (), scoring=False)
    column: Column | None = key(COLUMN, None)
    gold_layout: Layout = key(LAYOUT, Layout())
    run_layout: Layout = key(LAYOUT, Layout())
    label_map: Mapping[str, str] = key(keys.SPELLINGS, {})
    unlabelled: tuple[str, ...] = key(keys.MARKS, ())
    check_text: bool = key(SWITCH, True)
    inputs: tuple[str, ...] | None = key(TEXTS, None, scoring=False)
    provisional: bool = key(SWITCH, False, scoring=False)  # the gold of this blind pack may be misread
    questions: tuple[str, ...] = key(TEXTS, (), scoring=False)  # what `gold init` could not decide
    train: str | None = key(TEXT, None, scoring=False)
    dev: str | None = key(TEXT, None, scoring=False)
    heading: tuple[str, ...] = key(keys.HEADING, (), scoring=False)
    description: str = key(TEXT, "", scoring=False)
    note: str = key(TEXT, "", scoring=False)
    build: str = key(TEXT, "", scoring=False)
    references: Mapping[str, float] = key(keys.SCORES, {}, scoring=False)

    # The remaining fields are not keys of suite.toml.
    split: str = "test"  # the split that `gold` holds
    runs_need_column: bool = True  # a run must use the name in `column`, and no other column is accepted
    has_guessed_labels: bool = False  # the labels come from a gold file without a suite; a run may add more
    may_be_tagging: bool = False  # the gold's lists were read as label sets, but could be tag sequences
    includes_predictions: bool = False  # the gold file is also given as the predictions
    inferred_layout: Layout | None = None  # the layout that was inferred for a gold file without a suite
    # How often each label occurs in the gold, as it is spelt there. Empty if the task lists its labels.
    found_labels: Counter[str] = field(default_factory=Counter)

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
        fields = dict(self.kind.fields(self, spelling))
        if self.needs_rows:
            fields[ROW] = RowField()
        return fields

    @property
    def gold_spelling(self) -> Spelling:
        return Spelling.of(self.gold_layout)

    def layout(self, of_a_run: bool) -> Layout:
        """Return the layout that the task's keys set for a run's file, or for the gold."""
        layout = self.run_layout if of_a_run else self.gold_layout
        if isinstance(self.column, int) and not layout.fields:
            layout = replace(layout, label=self.column)
        return replace(layout, whole_rows=self.needs_rows)

    @property
    def gold_files(self) -> Mapping[str, str]:
        """The gold files by slice name. A gold that is a single file has the name ""."""
        return {"": self.gold} if isinstance(self.gold, str) else self.gold

    @property
    def code_files(self) -> list[str]:
        return list(dict.fromkeys(m.code_file for m in (self.metric, *self.report) if m.code_file))

    @property
    def has_seeds(self) -> bool:
        """Whether its runs are seeds of one system, and not different systems."""
        return self.combine in (None, "mean")

    def having(self, **changes: Any) -> Task:
        """Return the task with these keys changed. A key may belong to the task or to its kind."""
        kind_changes = {
            name: changes.pop(name) for name in list(changes) if name in self.kind.__dataclass_fields__
        }
        return replace(self, kind=replace(self.kind, **kind_changes), **changes)

    def table(self, only_scoring: bool = False) -> dict[str, Any]:
        """Return the task as suite.toml has it, without the keys that are not set."""
        task_keys = toml_keys.table_of(self, only_scoring)
        if only_scoring and self.combine == "mean":  # a task without the key gets the same score
            del task_keys["combine"]
        kind_keys = self.kind.scoring_keys() if only_scoring else toml_keys.table_of(self.kind)
        table: dict[str, Any] = {"kind": self.kind.name}
        if "gold" in task_keys:
            table["gold"] = task_keys.pop("gold")
        table["metric"] = self.metric.spec
        if self.report and not only_scoring:
            table["report"] = [metric.spec for metric in self.report]
        table["runs"] = self.runs
        return table | kind_keys | task_keys

    def faults(self) -> list[str]:
        faults = self.kind.faults(self)
        for metric in (self.metric, *self.report):
            faults += metric.faults(self.kind.known())
        if self.max_runs is not None and self.max_runs < self.runs:
            faults.append("'max_runs' is less than 'runs'.")
        faults += self._layout_faults()
        has_row_keys = self.missing is not None or self.surplus or self.needs_rows
        if has_row_keys and self.kind.alignment.item != "row":
            faults.append("'missing', 'surplus' and 'frames' are for tasks whose items are rows.")
        return faults

    def _layout_faults(self) -> list[str]:
        faults = []
        for name in ("cluster", "query", "slice"):
            if getattr(self.run_layout, name) is not None:
                faults.append(f"Only gold_layout may have a '{name}'.")
        layouts = self.gold_layout, self.run_layout
        has_span_keys = any(layout.start or layout.end or layout.type for layout in layouts)
        if has_span_keys and self.kind.name != "spans":
            faults.append("'start', 'end' and 'type' are for the layouts of a spans task.")
        return faults


@dataclass(frozen=True, eq=False, kw_only=True)
class Gold(Items):
    """The items that are scored, and their labels."""

    task: Task  # if suite.toml lists no labels, this task has those found in the gold file
    values: Values | None  # None in a blind pack
    whole: Items | None = None  # all items including the unlabelled ones, or None if all are labelled
    labelled: Flags | None = None  # which items of `whole` have a label
    layout: Layout = field(default_factory=Layout)  # the layout that the gold file was read with

    @property
    def test_set(self) -> Items:
        """All items that a run must predict, including the unlabelled ones."""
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
        """Return these items' labels as built-in Python values, with one entry for each row or sentence."""
        plain = self.fields[LABEL].plain(labels)
        return plain if items.starts is None else items.by_unit(plain)

    def paired(self, run: Values) -> Pair:
        return self.task.kind.pair(self, run)

    @cached_property
    def perfect(self) -> Pair:
        return self.paired(self.answers)

    @cached_property
    def unit_weights(self) -> Weights:
        """A weight of 1 for each row or sentence, which gives the score without resampling."""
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


class Pair:
    """The gold and one aligned run, from which metrics are computed.

    Each kind has a subclass that adds the counts for its metrics. A resample gives those counts weights.
    """

    baseline_name: ClassVar[str] = ""

    def __init__(self, gold: Gold, run: Values) -> None:
        self.gold = gold
        self.run = run
        self._scores: dict[str, float] = {}  # a cache, by the metric's name

    @property
    def predicted(self) -> Array:
        return self.run[LABEL]

    @property
    def average_over(self) -> str:
        return self.gold.task.average_over

    @property
    def perfect(self) -> Self:
        """The gold paired with itself. All runs share this pair, so what it caches is computed once."""
        return cast(Self, self.gold.perfect)

    def with_run(self, run: Values) -> Self:
        return cast(Self, self.gold.paired(run))

    def on_slice(self, name: str) -> Pair:
        """Return the pair of one slice. The cost depends on the size of the slice, not of the test set."""
        return self.on_rows(self.gold.by_slice[name], self.gold.slices[name])

    def on_rows(self, part: Gold, rows: Ints) -> Pair:
        """Return the pair of a part of the gold. `rows` are the indices of the part's items."""
        return part.paired(self.run.take(rows))

    # Scoring

    def score(self, metric: Metric[Self]) -> float:
        """Return the metric's value, or NaN where it is undefined."""
        if metric.name not in self._scores:
            with np.errstate(all="ignore"):
                self._scores[metric.name] = float(metric.compute(self, self.gold.unit_weights)[0])
        return self._scores[metric.name]

    @cached_property
    def official_or_nan(self) -> float:
        """The official score of a synthetic run, such as a baseline. NaN if a custom metric fails on it."""
        try:
            return self.score(self.gold.task.metric)
        except CodeFault:
            return nan

    @property
    def unit_of(self) -> Ints:
        """The index of each item's unit, which is the sentence for a token and the row itself for a row."""
        return self.gold.unit_of

    @cached_property
    def plain(self) -> list[Any]:
        """The run's labels in plain Python, for each row or sentence."""
        return self.gold.plain(self.gold, self.predicted)

    @property
    def elements(self) -> tuple[list[Any], list[Any], Ints]:
        """The gold's and the run's plain labels, and the unit of each label, for a custom metric."""
        units = self.gold.unit_of if self.gold.starts is None else np.arange(self.gold.units)
        return self.perfect.plain, self.plain, units

    @cached_property
    def frame(self) -> pd.DataFrame:
        """All of the run's columns. A column of numeric strings becomes numeric, as pandas would read it."""
        import pandas as pd

        frame = pd.DataFrame(self.run[ROW].tolist())
        for name in frame.columns:
            if all(isinstance(cell, str) and is_number(cell) for cell in frame[name]):
                frame[name] = pd.to_numeric(frame[name], errors="coerce")
        return frame

    @property
    def frames(self) -> tuple[pd.DataFrame, pd.DataFrame, Ints]:
        return self.perfect.frame, self.frame, self.unit_of

    @cached_property
    def slices(self) -> list[tuple[Pair, Ints, Ints]]:
        """For each slice: its pair, the indices of its units in the test set, and the units' sizes."""
        slices = []
        for name, rows in self.gold.slices.items():
            part = self.on_slice(name)
            units = np.empty(part.gold.units, np.intp)
            units[part.unit_of] = self.unit_of[rows]
            slices.append((part, units, part.gold.lengths))
        return slices

    def ranked_by(self, gain: Floats, score: Floats) -> Ranked:
        """Return the items for a ranking metric. A gold without queries counts as a single query."""
        gold = self.gold
        query_names = np.zeros(len(gold)) if gold.queries is None else gold.queries
        _, query = np.unique(query_names, return_inverse=True)
        clusters = self.unit_of if gold.clusters is None else gold.clusters
        are_drawn_whole = len(set(zip(query.tolist(), clusters.tolist(), strict=True))) == query.max() + 1
        return Ranked(query, gain, score, self.unit_of, are_drawn_whole)

    def outcomes(self, metric: Metric[Self]) -> Array:
        """Return a number for each item, which is equal for two runs that have the same result on it."""
        return self.wrong()

    # Sanity checks of a run

    def wrong(self) -> Flags:
        """Return which items the run predicts incorrectly."""
        wrong: Flags = self.predicted != self.gold.truth
        return wrong

    def is_perfect(self) -> bool:
        return not self.wrong().any()

    def is_constant(self) -> bool:
        return bool((self.predicted == self.predicted[:1]).all())

    def agreement(self) -> float:
        """Return how far the run agrees with the gold, where 0 is what chance gives and 1 is perfect."""
        return 1 - float(self.wrong().mean())

    def reading_agreement(self) -> float:
        """Return the measure of agreement that is used to compare two ways of reading a run's file."""
        return self.agreement()

    def observations(self) -> int:
        """Return the number of observations that `reading_agreement` is based on."""
        return len(self.gold)

    def swapped(self) -> tuple[Pair, str] | None:
        """If the run's labels seem to be swapped, return the corrected pair and a description of the fix."""
        return None

    def baseline(self) -> Values | None:
        """Return the best constant prediction, if the kind has one."""
        return None

    @cached_property
    def baseline_score(self) -> float:
        baseline = self.baseline()
        return nan if baseline is None else self.with_run(baseline).official_or_nan

    def rare_labels(self) -> dict[str, int]:
        """Return the counts of the gold labels that are so rare that one error moves the score by 0.01."""
        return {}

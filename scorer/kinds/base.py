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
    """A kind of task, whose metrics weigh pairs of the type P.

    Its dataclass fields are the keys of suite.toml that only it has. Only the first four methods are needed.
    """

    name: ClassVar[str]
    needs_labels: ClassVar[bool] = False  # to check a run, so that a blind pack must list them
    is_open: ClassVar[bool] = False  # any text is a label
    has_a_table_of_metrics: ClassVar[bool] = False  # its field reports all of them, and not one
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
        """Return the gold and one aligned run, as the metrics take them."""

    # Choosing among its metrics

    def usual_metrics(self) -> Sequence[str]:
        """Return the names of the metrics that every run gets."""
        return list(self.metrics())

    def quick_metrics(self) -> Sequence[str]:
        """Return those of the usual metrics that the quick check shows, the most wanted first."""
        return self.usual_metrics()

    def default_metric(self) -> str:
        return self.usual_metrics()[0]

    def drafted_metrics(self, gold: Gold) -> list[Any]:
        """Return the official metric for a gold file with no suite, and then those to report."""
        return [self.default_metric()]

    def companion(self, official: Metric[P]) -> tuple[str, str, str] | None:
        """Return a usual metric to show beside the official one: its name, its heading and a note on it."""
        return None

    # Reading

    def read_gold(self, task: Task, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        """Return the items and the cells of one gold file."""
        return self.alignment.read_gold(document, layout, blind, log)

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        """Return the task as its gold completes it, and the gold's fields. These need not be a run's."""
        fields = self.fields(task, Spelling())
        return task, Values({name: fields[name].read(cells[name], items.lines, log) for name in cells})

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        """Return the run with the fields that follow from those that were read."""
        return run

    def is_as_expected(self, run: Aligned) -> bool:
        """Return whether `finish` took the run for what the task expects, so that it needs no review."""
        return True

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        """Make the checks of an aligned run, or of the gold itself, that need no labels."""

    def digest(self, run: Values) -> str:
        """Return a text that is the same for runs that predict the same."""
        digest = sha256()
        for values in run.values():
            if values.dtype != object:
                digest.update((values + 0).tobytes())  # adding 0 turns -0.0 into 0.0
            elif isinstance(values[0], str):
                digest.update("\0".join(values.tolist()).encode(errors="surrogatepass"))
            else:
                digest.update(repr(values.tolist()).encode())
        return digest.hexdigest()

    # Its keys

    def known(self) -> Known:
        return Known()

    def faults(self, task: Task) -> list[str]:
        """Return what is wrong with the task's keys, taken together."""
        return []

    def scoring_keys(self) -> dict[str, Any]:
        """Return the keys that go into the fingerprint."""
        return toml_keys.table_of(self, only_scoring=True)

    def exported(self, gold: Gold, shown: list[str]) -> dict[str, list[Any]] | None:
        """Return the columns of `gold export`, if they are not the usual ids, inputs and labels."""
        return None

    def drafted(self, gold: Gold, for_suite: bool) -> Self:
        """Return the kind with the keys that its gold suggests."""
        return self

    def with_more_labels(self, labels: Collection[str]) -> Self:
        """Return the kind with these labels too, which a run has and a lone gold file lacks."""
        return self

    def for_another_part(self) -> Self:
        """Return the kind without the keys that name places in the test set."""
        return self

    def for_a_pack(self) -> Self:
        """Return the kind without the keys that only the gold needs."""
        return self


@dataclass(frozen=True, kw_only=True)
class Task:
    """One `[tasks.NAME]` table of suite.toml. Its kind holds the keys that only that kind has."""

    name: str
    kind: Kind[Pair]
    metric: Metric[Pair]
    report: tuple[Metric[Pair], ...] = ()
    gold: str | Mapping[str, str] = key(
        keys.FILES, "", scoring=False
    )  # the fingerprint has its content instead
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
    provisional: bool = key(SWITCH, False, scoring=False)  # of a blind pack whose gold could be misread
    questions: tuple[str, ...] = key(TEXTS, (), scoring=False)  # that `gold init` could not answer
    train: str | None = key(TEXT, None, scoring=False)
    dev: str | None = key(TEXT, None, scoring=False)
    heading: tuple[str, ...] = key(keys.HEADING, (), scoring=False)
    description: str = key(TEXT, "", scoring=False)
    note: str = key(TEXT, "", scoring=False)
    build: str = key(TEXT, "", scoring=False)
    references: Mapping[str, float] = key(keys.SCORES, {}, scoring=False)

    split: str = "test"  # the part that `gold` is
    runs_need_column: bool = True  # no column of another name may stand in for `column`
    has_guessed_labels: bool = False  # they are those of a lone gold file, so a run may add some
    may_be_tagging: bool = False  # its lists were taken for label sets, and could be short sentences
    holds_a_run: bool = False  # its gold file is handed in as the predictions too
    inferred_layout: Layout | None = None  # of a lone gold file, as it was inferred beside a run
    found_labels: Counter[str] = field(default_factory=Counter)  # the gold's spellings, if it lists no labels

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
        return Spelling.of(self.gold_layout)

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
        return self.combine in (None, "mean")

    def having(self, **changes: Any) -> Task:
        """Return the task with these keys changed, be they its own or its kind's."""
        of_kind = {
            name: changes.pop(name) for name in list(changes) if name in self.kind.__dataclass_fields__
        }
        return replace(self, kind=replace(self.kind, **of_kind), **changes)

    def table(self, only_scoring: bool = False) -> dict[str, Any]:
        """Return the task as suite.toml has it, without the keys that are not set."""
        own = toml_keys.table_of(self, only_scoring)
        if only_scoring and self.combine == "mean":  # which is what a task without the key scores
            del own["combine"]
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
        places_spans = any(one.start or one.end or one.type for one in (self.gold_layout, self.run_layout))
        if places_spans and self.kind.name != "spans":
            faults.append("'start', 'end' and 'type' are for the layouts of a spans task.")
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


class Pair:
    """A kind's subclass adds the counts that its metrics weigh."""

    baseline_name: ClassVar[str] = ""

    def __init__(self, gold: Gold, run: Values) -> None:
        self.gold = gold
        self.run = run
        self._scores: dict[str, float] = {}  # by metric

    @property
    def predicted(self) -> Array:
        return self.run[LABEL]

    @property
    def average_over(self) -> str:
        return self.gold.task.average_over

    @property
    def perfect(self) -> Self:
        """The gold as its own run. What is cached on it is worked out once for all runs."""
        return cast(Self, self.gold.perfect)

    def with_run(self, run: Values) -> Self:
        return cast(Self, self.gold.paired(run))

    def on_slice(self, name: str) -> Pair:
        """Return the pair of one slice, which costs as much as its items, and not as the test set."""
        return self.on_rows(self.gold.by_slice[name], self.gold.slices[name])

    def on_rows(self, part: Gold, rows: Ints) -> Pair:
        """Return the pair of a part of the gold, which has these of its items."""
        return part.paired(self.run.take(rows))

    # Scoring

    def score(self, metric: Metric[Self]) -> float:
        """Return the metric's value, or NaN where it does not exist."""
        if metric.name not in self._scores:
            with np.errstate(all="ignore"):
                self._scores[metric.name] = float(metric.compute(self, self.gold.once_each)[0])
        return self._scores[metric.name]

    @cached_property
    def official_or_nan(self) -> float:
        """The official score of a pair that nobody handed in, on which a suite's own metric may fail."""
        try:
            return self.score(self.gold.task.metric)
        except CodeFault:
            return nan

    @property
    def unit_of(self) -> Ints:
        return self.gold.unit_of

    @cached_property
    def plain(self) -> list[Any]:
        """The run's labels in plain Python, for each row or sentence."""
        return self.gold.plain(self.gold, self.predicted)

    @property
    def elements(self) -> tuple[list[Any], list[Any], Ints]:
        """The gold's and the run's plain labels, and each one's unit, for a suite's own metric."""
        units = self.gold.unit_of if self.gold.starts is None else np.arange(self.gold.units)
        return self.perfect.plain, self.plain, units

    @cached_property
    def frame(self) -> pd.DataFrame:
        """All of the run's columns. One that has only numbers in text is numeric, as pandas would read it."""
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
        """Each slice's pair, the place of each of its units in the test set, and their sizes."""
        slices = []
        for name, rows in self.gold.slices.items():
            part = self.on_slice(name)
            units = np.empty(part.gold.units, np.intp)
            units[part.unit_of] = self.unit_of[rows]
            slices.append((part, units, part.gold.lengths))
        return slices

    def ranked_by(self, gain: Floats, score: Floats) -> Ranked:
        """Return the items for a metric of ranks. A gold with no queries is one query."""
        gold = self.gold
        query = np.unique(np.zeros(len(gold)) if gold.queries is None else gold.queries, return_inverse=True)[
            1
        ]
        clusters = self.unit_of if gold.clusters is None else gold.clusters
        are_drawn_whole = len(set(zip(query.tolist(), clusters.tolist(), strict=True))) == query.max() + 1
        return Ranked(query, gain, score, self.unit_of, are_drawn_whole)

    def outcomes(self, metric: Metric[Self]) -> Array:
        """Return a number for each item, which is the same for runs that fare alike on it."""
        return self.wrong()

    # Noticing slips

    def wrong(self) -> Flags:
        """Return which items the run has wrong."""
        wrong: Flags = self.predicted != self.gold.truth
        return wrong

    def is_perfect(self) -> bool:
        return not self.wrong().any()

    def is_constant(self) -> bool:
        return bool((self.predicted == self.predicted[:1]).all())

    def agreement(self) -> float:
        """Return how far the run agrees with the gold, where 0 is what chance gives and 1 is perfect."""
        return 1 - float(self.wrong().mean())

    def likeness(self) -> float:
        """Return the agreement by which the alarm holds two readings of a run against each other."""
        return self.agreement()

    def evidence(self) -> int:
        """Return how many observations that likeness rests on."""
        return len(self.gold)

    def swapped(self) -> tuple[Pair, str] | None:
        """Return the run with its labels put right, and how, if they seem to be swapped."""
        return None

    def baseline(self) -> Values | None:
        """Return the best constant prediction, if the kind has one."""
        return None

    @cached_property
    def baseline_score(self) -> float:
        baseline = self.baseline()
        return nan if baseline is None else self.with_run(baseline).official_or_nan

    def rare_labels(self) -> dict[str, int]:
        """Return the gold's labels of which one wrong item moves the score by a point, with their counts."""
        return {}

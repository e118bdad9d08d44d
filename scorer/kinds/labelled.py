"""The keys of the kinds whose values are made of labels."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np

from scorer.align.base import Aligned
from scorer.align.items import Items
from scorer.base.arrays import LABEL, SCORE, Array, Flags, Floats, Values
from scorer.base.problems import Log, Remedy, listed, quoted
from scorer.base.toml_keys import LABELS, ONE_LABEL, SWITCH, Rule, is_number, key
from scorer.fields import gold_labels, scales
from scorer.fields.base import Spelling
from scorer.fields.scores import PROBABILITY, RANKING, SCALE_IS_UNKNOWN, ScoreField
from scorer.kinds.base import Kind, P, Task
from scorer.kinds.keys import PARENTS
from scorer.metrics import hierarchy
from scorer.metrics.base import Known, Metric
from scorer.read.names import name_words

_PROBABILITY = Rule("a probability from 0 to 1", lambda value: is_number(value) and 0 <= value <= 1)


@dataclass(frozen=True, kw_only=True)
class Labelled(Kind[P]):
    needs_labels = True

    labels: tuple[str, ...] = key(LABELS, ())
    numbered: bool = key(SWITCH, False)
    positive: str | None = key(ONE_LABEL, None)

    def known(self) -> Known:
        return Known(self.labels, positive=self.positive_label)

    @property
    def positive_label(self) -> str | None:
        """The positive label as the task's labels spell it. TOML's "true" is JSON's true, which is `True`."""
        spellings = [label for label in self.labels if label.casefold() == (self.positive or "").casefold()]
        return spellings[0] if len(spellings) == 1 else self.positive

    def faults(self, task: Task) -> list[str]:
        labels = self.known().labels
        if self.positive is None or not labels or self.known().positive in labels:
            return []
        return [f"The positive label {quoted(self.positive)} is not among {listed(labels)}."]

    def with_more_labels(self, labels: Collection[str]) -> Self:
        return replace(self, labels=gold_labels.in_order({*self.labels, *labels}))

    @property
    def order(self) -> tuple[str, ...]:
        """The labels by class number, if the task itself says so."""
        return self.labels if self.numbered else ()


@dataclass(frozen=True, kw_only=True)
class WithScores(Labelled[P]):
    """A kind whose runs may hold labels, scores or both."""

    exclusive: ClassVar[bool]  # an item has exactly one label

    threshold: float = key(_PROBABILITY, 0.5)
    parents: Mapping[str, tuple[str, ...]] = key(PARENTS, {})

    def known(self) -> Known:
        return replace(super().known(), parents=self.parents)

    def with_hierarchy(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        """Return these labels, and after them the others that `parents` names."""
        return tuple(dict.fromkeys([*labels, *self.parents, *chain.from_iterable(self.parents.values())]))

    def faults(self, task: Task) -> list[str]:
        cycle = " → ".join(map(quoted, hierarchy.cycle_in(self.parents)))
        return super().faults(task) + ([f"'parents' has a cycle: {cycle}."] if cycle else [])

    @abstractmethod
    def decided(self, probabilities: Floats) -> Array:
        """Return the labels that follow from these probabilities."""

    def score_field(self, spelling: Spelling) -> ScoreField:
        return ScoreField(self.labels, spelling, self.order, self.known().usual_positive, self.exclusive)

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        if SCORE not in run.values:
            for metric in [metric for metric in task.metrics.values() if metric.needs_scores][:1]:
                message = f"{metric.title} needs scores, and the run has only labels."
                log.add("missing-value", f"{message} {self.score_field(Spelling()).help}", int(run.lines[0]))
            return run
        is_written = np.full(len(run.lines), LABEL in run.values)
        if run.filled is not None and not task.fields(Spelling())[LABEL].accepts(task.missing):
            is_written &= ~run.filled
        scale = self._scale_of(run, log)
        values = self._on_scale(run.values[SCORE], scale or scales.LOGIT, run.filled)
        if scale is None:
            values = self._without_a_scale(task, run, values, bool(is_written.all()), log)
        if is_written.any():
            values[LABEL][is_written] = run.values[LABEL][is_written]
        return replace(run, values=Values(run.values | values))

    def _scale_of(self, run: Aligned, log: Log) -> str | None:
        """Return the scale that the layout gives, the columns' names state, or the values show."""
        own = run.own_rows
        scores = run.values[SCORE][own]
        names = run.score_names
        shared_words = set.intersection(*(set(name_words(name)) for name in names))
        scale = run.layout.scale or scales.named(shared_words.difference(self.labels))
        if scale is None:
            return scales.shown_by(scores, self.exclusive)
        is_outside = scales.outside(scores, scale)
        if len(rows := np.flatnonzero(is_outside.any(axis=1))):
            source = "`scale`" if run.layout.scale else f"the name {quoted(names[0])}"
            message = f"Found the score {scores[is_outside][0]:g}, but {source} says that each is a {scale}."
            line = int(run.lines[own][rows[0]])
            remedies = _scales_for(scores) if len(rows) > len(scores) / 10 else []
            log.add(
                "not-a-number",
                f"{message} Correct the scores or the name.",
                line,
                len(rows),
                remedies=remedies,
            )
        return scale

    def _on_scale(self, scores: Floats, scale: str, filled: Flags | None) -> Values:
        """Return the fields that follow from the scores. The task's `missing` may be a probability."""
        if filled is not None and not scales.outside(scores[filled], scales.PROBABILITY).any():
            scores = scores.copy()
            scores[filled] = scales.from_probability(scores[filled], scale)
        probabilities, ranking = scales.probabilities(scores, scale, self.exclusive)
        decided = self.decided(probabilities)
        return Values({SCORE: scores, LABEL: decided, PROBABILITY: probabilities, RANKING: ranking})

    def _without_a_scale(
        self, task: Task, run: Aligned, values: Values, has_labels: bool, log: Log
    ) -> Values:
        """Report an error if a metric that was asked for depends on the scale, which is unknown."""
        scores = run.values[SCORE]
        own = scores[run.own_rows]
        others = (self._on_scale(scores, scale, run.filled) for scale in scales.possible(own))
        is_the_likeliest = self.exclusive and self.threshold == 0.5 and not np.isnan(own).any()
        labels_are_known = (
            has_labels or is_the_likeliest or all((other[LABEL] == values[LABEL]).all() for other in others)
        )
        # A softmax can change the order of the items, and so can a probability for the absent ones.
        order_is_known = not self.exclusive or bool(np.isnan(own).any())
        if len(own) < len(scores) and ((scores[~run.own_rows] > 0) & (scores[~run.own_rows] < 1)).any():
            order_is_known = False

        def is_known(metric: Metric[Any]) -> bool:
            return order_is_known and metric.needs_only_an_order if metric.needs_scores else labels_are_known

        asked_for = (part for metric in (task.metric, *task.report) for part in metric.simple_parts)
        if dependent := next((metric for metric in asked_for if not is_known(metric)), None):
            message = (
                f"The scores run from {np.nanmin(own):g} to {np.nanmax(own):g}, so their scale is unclear, "
                f"and {dependent.title} depends on it. "
                "Write probabilities, or name the column 'logit', 'log_prob' or 'percent'."
            )
            log.add("not-a-number", message, int(run.lines[run.own_rows][0]), remedies=_scales_for(own))
        if not labels_are_known:
            values[SCALE_IS_UNKNOWN] = np.ones(len(scores), bool)
        return values

    def digest(self, run: Values) -> str:
        return super().digest(Values({name: run[name] for name in (LABEL, RANKING) if name in run}))


def _scales_for(scores: Floats) -> list[Remedy]:
    return [{"run_layout.scale": scale} for scale in scales.possible(scores)]

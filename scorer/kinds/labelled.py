"""The base classes of the kinds that have a fixed list of labels."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import chain, filterfalse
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
        """The positive label in the spelling of `labels`, so that "true" matches JSON's true (`True`)."""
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
        """The labels in the order of their class numbers, or nothing if the task does not set `numbered`."""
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
        """Return these labels, followed by any other labels that `parents` names."""
        return tuple(dict.fromkeys([*labels, *self.parents, *chain.from_iterable(self.parents.values())]))

    def faults(self, task: Task) -> list[str]:
        faults = super().faults(task)
        if cycle := hierarchy.cycle_in(self.parents):
            faults.append(f"'parents' has a cycle: {' → '.join(map(quoted, cycle))}.")
        return faults

    @abstractmethod
    def decided(self, probabilities: Floats) -> Array:
        """Return the labels that follow from these probabilities."""

    def score_field(self, spelling: Spelling) -> ScoreField:
        return ScoreField(self.labels, spelling, self.order, self.known().usual_positive, self.exclusive)

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        if SCORE not in run.values:
            needing_scores = [metric for metric in task.metrics.values() if metric.needs_scores]
            if needing_scores:
                message = f"{needing_scores[0].title} needs scores, and the run has only labels."
                log.add("missing-value", f"{message} {self.score_field(Spelling()).help}", int(run.lines[0]))
            return run
        has_label = np.full(len(run.lines), LABEL in run.values)
        if run.filled is not None and not task.fields(Spelling())[LABEL].accepts(task.missing):
            has_label &= ~run.filled
        scale = self._scale_of(run, log)
        values = self._on_scale(run.values[SCORE], scale or scales.LOGIT, run.filled)
        if scale is None:
            values = self._without_a_scale(task, run, values, bool(has_label.all()), log)
        if has_label.any():
            values[LABEL][has_label] = run.values[LABEL][has_label]
        return replace(run, values=Values(run.values | values))

    def _scale_of(self, run: Aligned, log: Log) -> str | None:
        """Return the scale of the scores: from the layout, the column names or the values, in that order."""
        scores = run.values[SCORE][run.submitted_rows]
        names = run.score_names
        shared_words = set.intersection(*(set(name_words(name)) for name in names))
        scale = run.layout.scale or scales.named(shared_words.difference(self.labels))
        if scale is None:
            return scales.shown_by(scores, self.exclusive)
        is_outside = scales.outside(scores, scale)
        rows = np.flatnonzero(is_outside.any(axis=1))
        if len(rows):
            source = "`scale`" if run.layout.scale else f"the name {quoted(names[0])}"
            message = (
                f"Found the score {scores[is_outside][0]:g}, but {source} says that each score is a {scale}. "
                "Correct the scores or the name."
            )
            line = int(run.lines[run.submitted_rows][rows[0]])
            remedies = _scales_for(scores) if len(rows) > len(scores) / 10 else []
            log.add("not-a-number", message, line, len(rows), remedies=remedies)
        return scale

    def _on_scale(self, scores: Floats, scale: str, filled: Flags | None) -> Values:
        """Return the labels, probabilities and ranking that follow from scores on this scale.

        The `filled` rows hold the task's `missing` value, which may be a probability whatever the scale is.
        """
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
        labels_are_known = has_labels or self._labels_fit_every_scale(run, values[LABEL])
        order_is_known = self._order_fits_every_scale(run)

        def is_computable(metric: Metric[Any]) -> bool:
            if metric.needs_scores:
                return order_is_known and metric.needs_only_an_order
            return labels_are_known

        asked_for = (part for metric in (task.metric, *task.report) for part in metric.simple_parts)
        if dependent := next(filterfalse(is_computable, asked_for), None):
            scores = run.values[SCORE][run.submitted_rows]
            message = (
                f"The scores run from {np.nanmin(scores):g} to {np.nanmax(scores):g}, "
                f"so their scale is unclear, and {dependent.title} depends on it. "
                "Write probabilities, or name the column 'logit', 'log_prob' or 'percent'."
            )
            log.add(
                "not-a-number", message, int(run.lines[run.submitted_rows][0]), remedies=_scales_for(scores)
            )
        if not labels_are_known:
            values[SCALE_IS_UNKNOWN] = np.ones(len(run.values[SCORE]), bool)
        return values

    def _labels_fit_every_scale(self, run: Aligned, labels: Array) -> bool:
        """Return whether every possible scale of the run's scores gives these labels."""
        scores = run.values[SCORE]
        submitted = scores[run.submitted_rows]
        if self.exclusive and self.threshold == 0.5 and not np.isnan(submitted).any():
            return True  # the class with the highest score is predicted on any scale
        outcomes = (self._on_scale(scores, scale, run.filled) for scale in scales.possible(submitted))
        return all((values[LABEL] == labels).all() for values in outcomes)

    def _order_fits_every_scale(self, run: Aligned) -> bool:
        """Return whether every possible scale of the run's scores ranks the items in the same order."""
        scores = run.values[SCORE]
        submitted = scores[run.submitted_rows]
        if len(submitted) < len(scores):
            filled_in = scores[~run.submitted_rows]
            if ((filled_in > 0) & (filled_in < 1)).any():
                return False  # the rank of a probability among the submitted scores depends on their scale
        # With a score for each of several exclusive classes, a softmax can change the order of the items.
        return not self.exclusive or bool(np.isnan(submitted).any())

    def digest(self, run: Values) -> str:
        return super().digest(Values({name: run[name] for name in (LABEL, RANKING) if name in run}))


def _scales_for(scores: Floats) -> list[Remedy]:
    return [{"run_layout.scale": scale} for scale in scales.possible(scores)]

"""Scoring the arrays of a training loop, by the kinds and metrics that score files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import nan
from typing import Any

import numpy as np

from scorer.align.base import Aligned
from scorer.align.items import Items
from scorer.base import limits
from scorer.base.arrays import LABEL, SCORE, Array, Values, starts_of
from scorer.base.problems import Log, ScorerError, listed, quoted
from scorer.fields.base import Spelling
from scorer.fields.labels import caseless
from scorer.kinds import KINDS
from scorer.kinds.base import Gold, Task
from scorer.read.cells import Cell, number_of
from scorer.stats.resample import one_thread
from scorer.suites import config as configs
from scorer.suites import told
from scorer.suites.memory import IGNORED

IN_A_LOOP = ("classification", "tagging", "multilabel", "regression")
# The keys that have a meaning for arrays. Any other is refused, since it would have no effect.
_KEYS = ("average_over", "positive", "run_scheme", "scheme", "threshold", "unlabelled")


@dataclass(frozen=True)
class _Batch:
    outputs: Array
    truth: Array


@dataclass
class _Sides:
    """The items of all batches."""

    gold: list[Cell] = field(default_factory=list)
    predicted: list[Cell] = field(default_factory=list)
    scores: list[Array] = field(default_factory=list)  # in place of the predictions
    lengths: list[int] = field(default_factory=list)  # of the sentences
    has_a_share_for_each_label: bool = False  # the gold has label sets or soft labels


@dataclass(frozen=True)
class ComputeMetrics:
    labels: tuple[str, ...]  # by class number; none for regression
    metrics: Sequence[Any]
    keys: Mapping[str, Any]
    kind: str | None = None
    _waiting: list[_Batch] = field(default_factory=list, init=False, compare=False)

    @classmethod
    def like(
        cls,
        gold: Gold,
        labels: tuple[str, ...],
        metrics: Sequence[Any],
        keys: Mapping[str, Any],
        kind: str | None,
    ) -> ComputeMetrics:
        """Return the function with a suite's labels, metrics and keys, wherever the caller gave none."""
        task = gold.task
        if gold.queries is not None or any(metric.needs_slices for metric in task.metrics.values()):
            raise ScorerError(f"{task.name} is scored by query or by slice, which the arrays do not have.")
        table = task.table()
        own_keys = {name: table[name] for name in _KEYS if name in table}
        return cls(
            labels or tuple(task.kind.known().labels),
            metrics or [metric.spec for metric in (task.metric, *task.report)],
            {"average_over": task.average_over, **own_keys, **keys},
            kind or task.kind.name,
        )

    def __post_init__(self) -> None:
        if self.kind not in (None, *IN_A_LOOP):
            raise ScorerError(f"trainer_metrics scores the kinds {listed(IN_A_LOOP)}, and not {self.kind!r}.")
        told.check(self.keys)
        layout = self.keys.get("run_layout", {})
        others = [name for name in self.keys if name not in (*_KEYS, "run_layout")]
        others += [f"run_layout.{name}" for name in layout if name != "scale"]
        if others:
            takes = listed([*_KEYS, "run_layout.scale"])
            raise ScorerError(
                f"The key {quoted(others[0])} has no effect in a training loop. It takes {takes}."
            )
        if self.kind not in (None, "regression") and not self.labels:
            raise ScorerError(f"For {self.kind}, give `labels` in the order of the class numbers.")

    def __call__(self, evaluated: Any, compute_result: bool = True) -> dict[str, float]:
        """Return the scores. With `batch_eval_metrics`, batches wait until the last one comes."""
        batches = [*self._waiting, *map(self._batch, _pairs(evaluated))]
        self._waiting[:] = [] if compute_result else batches
        if not compute_result:
            return {}
        task = self._task(self.kind or self._kind_of(batches), batches[0])
        metrics = (task.metric, *task.report)
        if any(np.isnan(batch.outputs).any() for batch in batches):
            return {metric.name: nan for metric in metrics}  # divergence should not end the loop
        sides = _Sides()
        for batch in batches:
            self._add(batch, task.kind.name, sides)
        if not sides.gold:
            raise ScorerError(f"There is nothing to score: every label is {IGNORED}.")
        gold, run = _read(task, sides)
        pair = gold.paired(run)
        with one_thread():
            return {metric.name: pair.score(metric) for metric in metrics}

    def _batch(self, pair: tuple[Any, Any]) -> _Batch:
        """Return the labels, and the one of a model's outputs that fits them. A loss may come first."""
        outputs, truth = pair
        truth = _array(truth)
        if truth.ndim == 2 and truth.shape[1] == 1 and self.kind != "tagging":
            truth = truth[:, 0]
        parts = (
            [part for part in outputs if not isinstance(part, tuple | None)]
            if isinstance(outputs, tuple)
            else [outputs]
        )
        arrays = list(map(_array, parts or [None]))
        for fits in (self._has_an_output_for_each_label, self._has_one_output):
            fitting = [array for array in arrays if fits(array, truth)]
            if fitting[1:]:
                message = f"{len(fitting)} of the model's outputs fit the labels."
                raise ScorerError(f"{message} Keep the logits alone, with preprocess_logits_for_metrics.")
            if fitting:
                return _Batch(fitting[0], self._without_unlabelled(truth))
        raise self._mismatch(_Batch(arrays[0], truth))

    @property
    def _marks(self) -> list[str]:
        return [str(mark).strip() for mark in self.keys.get("unlabelled", ())]

    @property
    def _unlabelled_classes(self) -> list[str]:
        """The model's classes that `unlabelled` names, such as one for padding."""
        marks = set(map(caseless, self._marks))
        by_number = marks.difference(map(caseless, self.labels))
        numbered = enumerate(self.labels if len(self.labels) > 1 else ())
        return [label for number, label in numbered if caseless(label) in marks or str(number) in by_number]

    def _without_unlabelled(self, truth: Array) -> Array:
        """Return the label ids with -100 for each that `unlabelled` names, by its class or by its number."""
        names = set(map(caseless, self.labels))
        numbers = [number_of(mark) for mark in self._marks if caseless(mark) not in names]
        numbers += [self.labels.index(label) for label in self._unlabelled_classes]
        return np.where(np.isin(truth, numbers), IGNORED, truth.astype(float)) if numbers else truth

    def _has_an_output_for_each_label(self, outputs: Array, truth: Array) -> bool:
        shapes = [(*truth.shape, len(self.labels)), truth.shape if truth.ndim == 2 else None]
        return len(self.labels) > 1 and outputs.shape[-1] == len(self.labels) and outputs.shape in shapes

    @staticmethod
    def _has_one_output(outputs: Array, truth: Array) -> bool:
        return outputs.shape in (truth.shape, (*truth.shape, 1))

    def _mismatch(self, batch: _Batch) -> ScorerError:
        outputs = batch.outputs
        are_logits = outputs.dtype.kind == "f" and outputs.ndim > 1 and len(outputs) == len(batch.truth)
        if self.labels and are_logits and outputs.shape[-1] != len(self.labels):
            return ScorerError(f"The model has {outputs.shape[-1]} outputs, for {len(self.labels)} labels.")
        remedy = "" if self.labels else " For classes or tags, give `labels`."
        return ScorerError(
            f"Predictions of shape {outputs.shape} do not fit labels of shape {batch.truth.shape}.{remedy}"
        )

    def _kind_of(self, batches: list[_Batch]) -> str:
        first = batches[0]
        if len(self.labels) < 2:
            return "regression"
        if first.truth.ndim == 1:
            return "classification"
        if first.outputs.ndim == 3 or any(batch.truth.shape[1] != len(self.labels) for batch in batches):
            return "tagging"
        truth = np.concatenate([batch.truth for batch in batches])
        truth = truth[(truth != IGNORED).any(axis=1)]
        are_decisions = all((batch.outputs == batch.outputs.round()).all() for batch in batches)
        if are_decisions and not np.isin(truth, (0, 1, IGNORED)).all():
            return "tagging"
        if are_decisions:
            raise ScorerError(
                'These zeros and ones could be label sets or tags. Say kind="multilabel" or "tagging".'
            )
        if np.allclose(truth.sum(axis=1), 1):
            message = "Each row of the labels sums to 1, so they could be classes or label sets."
            raise ScorerError(f'{message} Say kind="classification" or "multilabel".')
        return "multilabel"

    def _task(self, kind: str, first: _Batch) -> Task:
        if self._unlabelled_classes and first.truth.ndim == 2 and kind != "tagging":
            raise ScorerError(
                f"For rows of labels, mark an unlabelled item with {IGNORED}, and not by a class."
            )
        scored = tuple(label for label in self.labels if label not in self._unlabelled_classes)
        labels = {} if kind == "regression" else {"labels": list(scored)}
        has_one_logit = (
            kind == "classification" and len(self.labels) == 2 and first.outputs.size == len(first.truth)
        )
        positive = {"positive": self.labels[1]} if has_one_logit else {}
        default = KINDS[kind](**({"labels": scored} if labels else {})).default_metric()
        metric, *report = self.metrics or [default]
        average_over = "all" if kind == "multilabel" else "seen"  # as scikit-learn has it
        table = {"kind": kind, "gold": "", "average_over": average_over, **labels, **positive, **self.keys}
        task, faults = configs.bound("loop", table | {"metric": metric, "report": report})
        if task is None or (faults := task.faults()):
            raise ScorerError(" ".join([f"Took the arrays for {kind}.", *faults]))
        if task.code_files:
            raise ScorerError("trainer_metrics takes no Python metric. Call your own function instead.")
        if any(metric.needs_slices for metric in task.metrics.values()):
            raise ScorerError("The arrays of a training loop have no slices.")
        return task

    def _add(self, batch: _Batch, kind: str, sides: _Sides) -> None:
        outputs = batch.outputs
        truth = batch.truth
        if kind == "multilabel" or (kind == "classification" and truth.ndim == 2):
            if not outputs.shape == truth.shape == (len(truth), len(self.labels)):
                raise self._mismatch(batch)
            rows = (truth != IGNORED).any(axis=1)
            sides.has_a_share_for_each_label = True
            sides.gold += map(tuple, truth[rows].astype(float).tolist())
            sides.scores.append(outputs[rows].astype(float))
            return
        if truth.ndim != (2 if kind == "tagging" else 1):
            raise self._mismatch(batch)
        kept = truth != IGNORED
        if not kept.any():
            return
        outputs = outputs.reshape(*truth.shape, -1)[kept].astype(float)
        if kind == "regression":
            sides.gold += truth[kept].astype(float).tolist()
            sides.predicted += outputs[:, 0].tolist()
            return
        sides.gold += self._names(truth[kept])
        if kind == "tagging":
            sides.lengths += kept.sum(axis=1)[kept.any(axis=1)].tolist()
        is_one_logit = kind == "classification" and len(self.labels) == 2 and batch.outputs.dtype.kind == "f"
        if outputs.shape[1] > 1 and (kind == "tagging" or self._unlabelled_classes):
            sides.predicted += self._names(outputs.argmax(axis=1))
        elif outputs.shape[1] > 1 or is_one_logit:
            sides.scores.append(outputs)
        else:
            sides.predicted += self._names(outputs[:, 0])

    def _names(self, numbers: Array) -> list[str]:
        if len(strays := numbers[~np.isin(numbers, np.arange(len(self.labels)))]):
            raise ScorerError(
                f"{quoted(f'{strays[0]:g}')} is no class number, with {len(self.labels)} labels."
            )
        return list(np.array(self.labels, object)[numbers.astype(np.intp)].tolist())


def _read(task: Task, sides: _Sides) -> tuple[Gold, Values]:
    """Return the gold and the run, which have passed the checks that files pass."""
    size = len(sides.gold)
    starts = starts_of(sides.lengths) if sides.lengths else None
    items = Items(keys=[""] * size, lines=np.arange(1, size + 1), starts=starts, has_keys=False)
    log = Log()
    if sides.has_a_share_for_each_label:
        task = task.having(numbered=True)
    task, values = task.kind.gold_values(
        task, items, {SCORE if sides.has_a_share_for_each_label else LABEL: sides.gold}, log
    )
    gold = Gold(task=task, values=values, **items.as_arguments())
    if sides.scores:
        scores = np.concatenate(sides.scores).clip(-limits.MAGNITUDE, limits.MAGNITUDE)
        if scores.shape[1] == 1:  # which is that of class 1
            scores = np.hstack([np.full(scores.shape, nan), scores])
        read = Values({SCORE: scores})
    else:
        field = task.fields(Spelling(lenient=True))[LABEL]  # so that predicting a padding class is just wrong
        read = Values({LABEL: field.read(sides.predicted, items.lines, log)})
    run = task.kind.finish(task, gold, Aligned(read, items.lines, by_position=True), log)
    for problem in [problem for problem in log.problems if problem.severity == "error"]:
        raise ScorerError(problem.message)
    return gold, run.values


def _pairs(evaluated: Any) -> list[tuple[Any, Any]]:
    """Return each batch's outputs and labels. With `eval_do_concat_batches=False`, both come as lists."""
    try:
        outputs = evaluated[0]
        truth = evaluated[1]
    except (TypeError, LookupError) as error:
        raise ScorerError(f"Expected two arrays, the logits and the label ids: {error}") from None
    are_batches = isinstance(truth, list) and truth and all(getattr(batch, "ndim", 0) for batch in truth)
    if are_batches and isinstance(outputs, list) and len(outputs) == len(truth):
        return list(zip(outputs, truth, strict=True))
    return [(outputs, truth)]


def _array(value: Any) -> Array:
    """Return an array of numbers. A tensor may be on a GPU, and of a precision that NumPy lacks."""
    try:
        array = np.asarray(value.tolist() if hasattr(value, "detach") else value)
    except (TypeError, ValueError) as error:
        raise ScorerError(f"Expected two arrays, the logits and the label ids: {error}") from None
    if array.dtype.kind not in "iufb":
        raise ScorerError("Expected two arrays of numbers, the logits and the label ids.")
    return np.atleast_1d(array)

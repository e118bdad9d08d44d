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
from scorer.suites import overrides
from scorer.suites.memory import IGNORED

IN_A_LOOP = ("classification", "tagging", "multilabel", "regression")
# The keys that have a meaning for arrays. Any other is refused, since it would have no effect.
_KEYS = ("average_over", "positive", "run_scheme", "scheme", "threshold", "unlabelled")
_EXPECTED_NUMBERS = "Expected two arrays of numbers, the logits and the label ids."


@dataclass(frozen=True)
class _Batch:
    outputs: Array
    truth: Array


@dataclass
class _Collected:
    """The gold and the predictions, collected over all batches."""

    gold: list[Cell] = field(default_factory=list)
    predicted: list[Cell] = field(default_factory=list)
    scores: list[Array] = field(default_factory=list)  # used instead of `predicted` if the model gives scores
    lengths: list[int] = field(default_factory=list)  # each sentence's number of tokens
    has_label_vectors: bool = False  # the gold has label sets or soft labels


@dataclass(frozen=True)
class ComputeMetrics:
    labels: tuple[str, ...]  # in the order of the class numbers; empty for regression
    metrics: Sequence[Any]
    keys: Mapping[str, Any]
    kind: str | None = None
    _pending: list[_Batch] = field(default_factory=list, init=False, compare=False)

    @classmethod
    def like(
        cls,
        gold: Gold,
        labels: tuple[str, ...],
        metrics: Sequence[Any],
        keys: Mapping[str, Any],
        kind: str | None,
    ) -> ComputeMetrics:
        """Return an instance that takes from a suite's task whatever the caller did not give."""
        task = gold.task
        if gold.queries is not None or any(metric.needs_slices for metric in task.metrics.values()):
            raise ScorerError(f"{task.name} is scored by query or by slice, which the arrays do not have.")
        table = task.table()
        task_keys = {name: table[name] for name in _KEYS if name in table}
        return cls(
            labels or tuple(task.kind.known().labels),
            metrics or [metric.spec for metric in (task.metric, *task.report)],
            {"average_over": task.average_over, **task_keys, **keys},
            kind or task.kind.name,
        )

    def __post_init__(self) -> None:
        if self.kind not in (None, *IN_A_LOOP):
            raise ScorerError(f"trainer_metrics scores the kinds {listed(IN_A_LOOP)}, and not {self.kind!r}.")
        overrides.check(self.keys)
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
        batches = [*self._pending, *map(self._to_batch, _pairs(evaluated))]
        self._pending[:] = [] if compute_result else batches
        if not compute_result:
            return {}
        task = self._task(self.kind or self._infer_kind(batches), batches[0])
        metrics = (task.metric, *task.report)
        if any(np.isnan(batch.outputs).any() for batch in batches):
            return {metric.name: nan for metric in metrics}  # divergence should not end the loop
        collected = _Collected()
        for batch in batches:
            self._add(batch, task.kind.name, collected)
        if not collected.gold:
            raise ScorerError(f"There is nothing to score: every label is {IGNORED}.")
        gold, run = _read(task, collected)
        pair = gold.paired(run)
        with one_thread():
            return {metric.name: pair.score(metric) for metric in metrics}

    def _to_batch(self, pair: tuple[Any, Any]) -> _Batch:
        """Return the labels, with the model output whose shape fits them. A loss may precede the logits."""
        outputs, truth = pair
        truth = _array(truth)
        if truth.ndim == 2 and truth.shape[1] == 1 and self.kind != "tagging":
            truth = truth[:, 0]
        arrays = _output_arrays(outputs)
        for fits in (self._has_an_output_for_each_label, self._has_one_output):
            fitting = [array for array in arrays if fits(array, truth)]
            if len(fitting) > 1:
                message = f"{len(fitting)} of the model's output arrays have a shape that fits the labels."
                raise ScorerError(f"{message} Keep the logits alone, with preprocess_logits_for_metrics.")
            if fitting:
                return _Batch(fitting[0], self._without_unlabelled(truth))
        raise self._mismatch(_Batch(arrays[0], truth))

    @property
    def _unlabelled_marks(self) -> list[str]:
        return [str(mark).strip() for mark in self.keys.get("unlabelled", ())]

    @property
    def _unlabelled_classes(self) -> list[str]:
        """The model's classes that `unlabelled` names, such as one for padding."""
        marks = set(map(caseless, self._unlabelled_marks))
        by_number = marks.difference(map(caseless, self.labels))
        numbered = enumerate(self.labels if len(self.labels) > 1 else ())
        return [label for number, label in numbered if caseless(label) in marks or str(number) in by_number]

    def _without_unlabelled(self, truth: Array) -> Array:
        """Return the label ids with -100 for each that `unlabelled` names, by its class or by its number."""
        names = set(map(caseless, self.labels))
        numbers = [number_of(mark) for mark in self._unlabelled_marks if caseless(mark) not in names]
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

    def _infer_kind(self, batches: list[_Batch]) -> str:
        first = batches[0]
        if len(self.labels) < 2:
            return "regression"
        if first.truth.ndim == 1:
            return "classification"
        if first.outputs.ndim == 3 or any(batch.truth.shape[1] != len(self.labels) for batch in batches):
            return "tagging"
        return self._infer_kind_from_values(batches)

    @staticmethod
    def _infer_kind_from_values(batches: list[_Batch]) -> str:
        """Return the kind where the shapes leave it open, because each row has as many cells as labels."""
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
                f"If the labels are a 2-D array, mark an unlabelled item with {IGNORED}, not with a class."
            )
        task, faults = configs.bound("loop", self._task_table(kind, first))
        if task is None or (faults := task.faults()):
            raise ScorerError(" ".join([f"The arrays were read as a {kind} task.", *faults]))
        if task.code_files:
            raise ScorerError("trainer_metrics takes no Python metric. Call your own function instead.")
        if any(metric.needs_slices for metric in task.metrics.values()):
            raise ScorerError("The arrays of a training loop have no slices.")
        return task

    def _task_table(self, kind: str, first: _Batch) -> dict[str, Any]:
        """Return the task's keys, as suite.toml would have them."""
        average_over = "all" if kind == "multilabel" else "seen"  # as in scikit-learn
        table: dict[str, Any] = {"kind": kind, "gold": "", "average_over": average_over}
        kind_keys = {}
        if kind != "regression":
            table["labels"] = [label for label in self.labels if label not in self._unlabelled_classes]
            kind_keys["labels"] = tuple(table["labels"])
        default_metric = KINDS[kind](**kind_keys).default_metric()
        has_one_logit = len(self.labels) == 2 and first.outputs.size == len(first.truth)
        if kind == "classification" and has_one_logit:
            table["positive"] = self.labels[1]
        metric, *report = self.metrics or [default_metric]
        return {**table, **self.keys, "metric": metric, "report": report}

    def _add(self, batch: _Batch, kind: str, collected: _Collected) -> None:
        truth = batch.truth
        if kind == "multilabel" or (kind == "classification" and truth.ndim == 2):
            self._add_label_vectors(batch, collected)
            return
        if truth.ndim != (2 if kind == "tagging" else 1):
            raise self._mismatch(batch)
        kept = truth != IGNORED
        if not kept.any():
            return
        outputs = batch.outputs.reshape(*truth.shape, -1)[kept]
        if kind == "regression":
            collected.gold += truth[kept].astype(float).tolist()
            collected.predicted += outputs[:, 0].astype(float).tolist()
            return
        collected.gold += self._names(truth[kept])
        if kind == "tagging":
            collected.lengths += kept.sum(axis=1)[kept.any(axis=1)].tolist()
        self._add_predicted_classes(outputs, kind, collected)

    def _add_label_vectors(self, batch: _Batch, collected: _Collected) -> None:
        """Add a batch whose gold has a number for each label: label sets, or soft labels."""
        truth = batch.truth
        if not batch.outputs.shape == truth.shape == (len(truth), len(self.labels)):
            raise self._mismatch(batch)
        rows = (truth != IGNORED).any(axis=1)
        collected.has_label_vectors = True
        collected.gold += map(tuple, truth[rows].astype(float).tolist())
        collected.scores.append(batch.outputs[rows].astype(float))

    def _add_predicted_classes(self, outputs: Array, kind: str, collected: _Collected) -> None:
        """Add outputs that have a row for each item: a logit for each class, one logit, or a class number."""
        is_one_logit = kind == "classification" and len(self.labels) == 2 and outputs.dtype.kind == "f"
        outputs = outputs.astype(float)
        if outputs.shape[1] > 1 and (kind == "tagging" or self._unlabelled_classes):
            collected.predicted += self._names(outputs.argmax(axis=1))
        elif outputs.shape[1] > 1 or is_one_logit:
            collected.scores.append(outputs)
        else:
            collected.predicted += self._names(outputs[:, 0])

    def _names(self, numbers: Array) -> list[str]:
        if len(invalid := numbers[~np.isin(numbers, np.arange(len(self.labels)))]):
            raise ScorerError(
                f"There is no class number {quoted(f'{invalid[0]:g}')} among the {len(self.labels)} labels."
            )
        return list(np.array(self.labels, object)[numbers.astype(np.intp)].tolist())


def _read(task: Task, collected: _Collected) -> tuple[Gold, Values]:
    """Return the gold and the run, after the same checks that files go through."""
    size = len(collected.gold)
    starts = starts_of(collected.lengths) if collected.lengths else None
    items = Items(keys=[""] * size, lines=np.arange(1, size + 1), starts=starts, has_keys=False)
    log = Log()
    if collected.has_label_vectors:
        task = task.having(numbered=True)
    task, values = task.kind.gold_values(
        task, items, {SCORE if collected.has_label_vectors else LABEL: collected.gold}, log
    )
    gold = Gold(task=task, values=values, **items.as_arguments())
    if collected.scores:
        scores = np.concatenate(collected.scores).clip(-limits.MAGNITUDE, limits.MAGNITUDE)
        if scores.shape[1] == 1:  # a single logit is the score of class 1
            scores = np.hstack([np.full(scores.shape, nan), scores])
        read = Values({SCORE: scores})
    else:
        field = task.fields(Spelling(lenient=True))[LABEL]  # a predicted padding class counts as wrong
        read = Values({LABEL: field.read(collected.predicted, items.lines, log)})
    run = task.kind.finish(task, gold, Aligned(read, items.lines, by_position=True), log)
    for problem in log.problems:
        if problem.severity == "error":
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


def _output_arrays(outputs: Any) -> list[Array]:
    """Return a model's outputs as arrays. Nested tuples, such as hidden states, are skipped."""
    if not isinstance(outputs, tuple):
        return [_array(outputs)]
    parts = [part for part in outputs if not isinstance(part, tuple | None)]
    if not parts:
        raise ScorerError(_EXPECTED_NUMBERS)
    return list(map(_array, parts))


def _array(value: Any) -> Array:
    """Return an array of numbers. A tensor may be on a GPU, and of a precision that NumPy lacks."""
    try:
        array = np.asarray(value.tolist() if hasattr(value, "detach") else value)
    except (TypeError, ValueError) as error:
        raise ScorerError(f"Expected two arrays, the logits and the label ids: {error}") from None
    if array.dtype.kind not in "iufb":
        raise ScorerError(_EXPECTED_NUMBERS)
    return np.atleast_1d(array)

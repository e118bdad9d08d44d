"""Predictions in memory. They are read like the lists and records of a JSON file, with the same checks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from scorer.base.arrays import SCORE
from scorer.base.problems import ScorerError, listed
from scorer.kinds.base import Gold
from scorer.read import paths
from scorer.read.document import Document
from scorer.read.member import Member
from scorer.read.names import role
from scorer.read.paths import Names
from scorer.read.records import Frame
from scorer.runs.files import Submission
from scorer.suites.folder import Suite

NAME = "predictions"


def is_table(value: Any) -> bool:
    return isinstance(value, Frame) or (
        isinstance(value, dict) and any(role(key) in ("prediction", "label", "id", "index") for key in value)
    )


def _size(value: Any) -> int:
    """Return the number of predictions in a value, at any depth."""
    if is_table(value):
        return max(map(_size, value.values()))
    items = value.values() if isinstance(value, dict) else value
    return sum(map(_size, items)) if isinstance(value, list | dict) else 1


def _has_fractions(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_fractions, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and not value.is_integer()


def _with_columns(runs: Iterable[Any]) -> list[Any]:
    """Return the runs, where each run that is a table is replaced by its columns."""
    return [part for run in runs for part in (run.values() if is_table(run) else [run])]


def _has_binary_probabilities(run: Any) -> bool:
    """Return whether each row is two fractions that sum to 1, as a binary classifier's are."""
    are_pairs = isinstance(run, list) and all(isinstance(row, list) and len(row) == 2 for row in run)
    are_numbers = are_pairs and all(isinstance(part, float) for row in run for part in row)
    return are_numbers and _has_fractions(run) and all(abs(sum(row) - 1) < 1e-4 for row in run)


def _runs(value: Any, gold: Gold) -> dict[str, Any]:
    """Return the runs by seed. The value is one run, or a list or a dict of runs."""
    if is_table(value) or not isinstance(value, list | dict) or not value:
        return {"1": value}
    elements = value if isinstance(value, dict) else {str(seed): run for seed, run in enumerate(value, 1)}
    if _is_an_element_per_item(elements, gold) or _has_a_small_element(elements, gold):
        return {"1": value}
    _refuse_parts_of_one_run(elements, gold)
    return _by_seed(elements, gold)


def _is_an_element_per_item(elements: Mapping[str, Any], gold: Gold) -> bool:
    """Return whether there is an element for each item or sentence, and the elements cannot be whole runs."""
    lengths = (gold.units, len(gold))
    if len(elements) not in lengths:
        return False
    if sum(map(_size, elements.values())) < 2 * len(gold):
        return True
    return any(isinstance(run, list) and len(run) not in lengths for run in _with_columns(elements.values()))


def _has_a_small_element(elements: Mapping[str, Any], gold: Gold) -> bool:
    """Return whether an element has too few predictions to be a whole run."""
    return any(_size(element) <= max(len(gold) / 2, 1) for element in elements.values())


def _refuse_parts_of_one_run(runs: Mapping[str, Any], gold: Gold) -> None:
    """Raise if what looks like several runs may be the labels, scores or probabilities of one run."""
    if SCORE in gold.fields and len(set(map(_has_fractions, runs.values()))) > 1:
        message = "Some of these runs hold labels and others scores, so they are not one system's seeds."
        raise ScorerError(f'{message} For one run, give {{"prediction": labels, "score": scores}}.')
    if gold.task.kind.name == "multilabel" and all(map(_has_binary_probabilities, runs.values())):
        message = "These arrays could be one run per seed, or one array of [P(no), P(yes)] per label."
        raise ScorerError(f"{message} For the latter, give np.stack([p[:, 1] for p in predictions], axis=1).")


def _by_seed(runs: Mapping[str, Any], gold: Gold) -> dict[str, Any]:
    """Return the runs by the seeds in their names, or else numbered from 1."""
    seeds = [paths.seed_in(name) or name for name in runs]
    numbered = all(map(str.isdecimal, seeds)) and len(set(seeds)) == len(seeds)
    if not numbered and len(runs) > 1 and gold.task.has_seeds:
        message = f"Only seeds are averaged, and {listed(runs)} may be different systems."
        remedy = "Give one system's runs as a list, or keyed by seed. For several systems, use scorer.table."
        raise ScorerError(f"{message} {remedy}")
    return dict(zip(seeds if numbered else map(str, range(1, len(runs) + 1)), runs.values(), strict=True))


def _refuse_short_sentences(run: Any, gold: Gold) -> None:
    """Raise if the gold's lists were read as label sets, but the run's have their lengths, as tags would."""
    if not gold.task.may_be_tagging or not isinstance(run, list):
        return
    lengths = [len(item) if isinstance(item, list) else None for item in run]
    wanted = list(map(len, gold.truth))
    if lengths == wanted and max(wanted) > 1:
        raise ScorerError('These lists could be label sets or sentences. Say kind="multilabel" or "tagging".')


def _submission(runs: Mapping[str, Any]) -> Submission:
    return Submission(
        NAME, [Member(name, 0, bytes, document=Document.in_memory(run)) for name, run in runs.items()]
    )


def first_run(value: Any) -> Document | None:
    """Return the predictions as a document, if they are one table or one flat list."""
    is_flat = isinstance(value, list) and not (value and isinstance(value[0], list))
    return Document.in_memory(value) if is_table(value) or is_flat else None


def outline(preds: Any) -> Submission:
    """Return a submission of empty runs that has only the task names, which is enough to choose a suite."""
    return _submission({f"{key}/seed1": [] for key in preds} if isinstance(preds, Mapping) else {})


def submission(preds: Any, suite: Suite, only: str | None) -> Submission:
    names = Names(suite.tasks.values())
    by_path: dict[str, Any] = {}
    for key, value in _by_task(preds, names, suite, only).items():
        match = names.match(str(key))
        if not match:
            by_path[f"{key}/seed1"] = []  # it is reported later as a key that names no task
            continue
        gold = suite.gold(match.tasks[0])
        for seed, run in _runs(value, gold).items():
            _refuse_short_sentences(run, gold)
            by_path[f"{key}/seed{seed}"] = run
    return _submission(by_path)


def _by_task(preds: Any, names: Names, suite: Suite, only: str | None) -> Mapping[Any, Any]:
    """Return the predictions as a dict whose keys should name tasks."""
    has_task_keys = isinstance(preds, Mapping) and any(names.match(str(key)) for key in preds)
    if not has_task_keys and (only or len(suite.tasks) == 1):
        return {only or next(iter(suite.tasks)): preds}
    if not isinstance(preds, Mapping):
        raise ScorerError(
            f"Say which task the predictions are for, with task= or a dict: {listed(suite.tasks)}."
        )
    return preds

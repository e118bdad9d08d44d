"""Predictions in memory, which become columns as JSON's lists and records do, and pass the same checks."""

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
    """Return the number of predictions in it."""
    if is_table(value):
        return max(map(_size, value.values()))
    items = value.values() if isinstance(value, dict) else value
    return sum(map(_size, items)) if isinstance(value, list | dict) else 1


def _has_fractions(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_fractions, value.values() if isinstance(value, dict) else value))
    return isinstance(value, float) and not value.is_integer()


def _with_columns(runs: Iterable[Any]) -> list[Any]:
    """Return the runs, with each table's columns in its place."""
    return [part for run in runs for part in (run.values() if is_table(run) else [run])]


def _is_a_yes_and_a_no(run: Any) -> bool:
    """Return whether each row is two fractions that sum to 1, as a classifier of one label gives."""
    are_pairs = isinstance(run, list) and all(isinstance(row, list) and len(row) == 2 for row in run)
    are_numbers = are_pairs and all(isinstance(part, float) for row in run for part in row)
    return are_numbers and _has_fractions(run) and all(abs(sum(row) - 1) < 1e-4 for row in run)


def _runs(value: Any, gold: Gold) -> dict[str, Any]:
    """Return the runs by seed. Several are a list or a dict whose items are each as large as the test set."""
    if is_table(value) or not isinstance(value, list | dict) or not value:
        return {"1": value}
    runs = value if isinstance(value, dict) else {str(seed): run for seed, run in enumerate(value, 1)}
    sizes = (gold.units, len(gold))
    if len(value) in sizes and (
        _size(value) < 2 * len(gold)
        or any(isinstance(run, list) and len(run) not in sizes for run in _with_columns(runs.values()))
    ):
        return {"1": value}
    if any(_size(run) <= max(len(gold) / 2, 1) for run in runs.values()):
        return {"1": value}
    if SCORE in gold.fields and len(set(map(_has_fractions, runs.values()))) > 1:
        message = "Some of these hold labels and others scores, so they are not one system's seeds."
        raise ScorerError(f'{message} For one run, give {{"prediction": labels, "score": scores}}.')
    if gold.task.kind.name == "multilabel" and all(map(_is_a_yes_and_a_no, runs.values())):
        message = "These could be seeds, or each label's probabilities of no and yes."
        raise ScorerError(f"{message} For the latter, give np.stack([p[:, 1] for p in predictions], axis=1).")
    seeds = [paths.seed_in(name) or name for name in runs]
    numbered = all(map(str.isdecimal, seeds)) and len(set(seeds)) == len(seeds)
    if not numbered and len(runs) > 1 and gold.task.has_seeds:
        message = f"Only seeds are averaged, and {listed(runs)} may be different systems."
        raise ScorerError(f"{message} Give seeds as a list or by number, and systems to scorer.table.")
    return dict(zip(seeds if numbered else map(str, range(1, len(runs) + 1)), runs.values(), strict=True))


def _refuse_short_sentences(run: Any, gold: Gold) -> None:
    """Raise if lists that were taken for label sets are all as long as the gold's, as sentences are."""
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
    is_flat = isinstance(value, list) and not any(isinstance(item, list) for item in value[:1])
    return Document.in_memory(value) if is_table(value) or is_flat else None


def outline(preds: Any) -> Submission:
    """Return empty runs with the task names, enough to pick a suite."""
    return _submission({f"{key}/seed1": [] for key in preds} if isinstance(preds, Mapping) else {})


def submission(preds: Any, suite: Suite, only: str | None) -> Submission:
    names = Names(suite.tasks.values())
    by_task = isinstance(preds, Mapping) and any(names.match(str(key)) for key in preds)
    if not by_task and (only or len(suite.tasks) == 1):
        preds = {only or next(iter(suite.tasks)): preds}
    if not isinstance(preds, Mapping):
        raise ScorerError(
            f"Say which task the predictions are for, with task= or a dict: {listed(suite.tasks)}."
        )
    by_path = {}
    for key, value in preds.items():
        match = names.match(str(key))
        runs = _runs(value, suite.gold(match.tasks[0])) if match else {"1": []}
        for seed, run in runs.items():
            if match:
                _refuse_short_sentences(run, suite.gold(match.tasks[0]))
            by_path[f"{key}/seed{seed}"] = run
    return _submission(by_path)

"""Finding label leaks in a blind pack: in the order, the ids, other tasks, and train or dev files."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from scorer.base.problems import Log, Refusal, ScorerError
from scorer.kinds.retrieval import Retrieval
from scorer.organize import overlap, subtasks
from scorer.suites import giveaways
from scorer.suites.folder import Suite
from scorer.suites.leak_test import Leak


def _any_leak(tests: list[Leak]) -> bool:
    return any(test.is_a_leak for test in tests)


def _order_and_id_leaks(suite: Suite, name: str) -> Iterator[str]:
    gold = suite.gold(name)
    if _any_leak(giveaways.leaks_of_order(gold)):
        yield f"The order of the test items gives labels away. {giveaways.RENUMBER}"
    elif _any_leak(giveaways.leaks_of_ids(gold)):
        yield f"The ids of the test items give labels away. {giveaways.RENUMBER}"


def _part_files(suite: Suite, name: str) -> list[Path]:
    task = suite.tasks[name]
    paths = (suite.root / file for file in (task.train, task.dev) if file)
    return [path for path in paths if path.exists()]


def _train_and_dev_leaks(suite: Suite, name: str) -> Iterator[str]:
    """Search the train and dev files of all tasks for test items. All rows count, as all are handed out."""
    task_files = _part_files(suite, name)
    for path in dict.fromkeys(path for task in suite.tasks for path in _part_files(suite, task)):
        try:
            shared = overlap.with_the_test_set(suite, name, path)
        except Refusal as refusal:
            yield f"{path} cannot be searched for test items, as its format is not the gold's. {refusal}"
            continue
        if shared.count and not (shared.is_small and overlap.without_test_items(suite, path) is not None):
            whose = "" if path in task_files else ", of another task,"
            yield f"{path}{whose} holds {shared} of the test set, with labels. Take them out of that file."


def leaks_of(suite: Suite, name: str) -> list[str]:
    """Return each way in which the task's pack would give labels away, with its remedy."""
    if not giveaways.is_secret(suite, name):
        return []
    if isinstance(suite.gold(name).task.kind, Retrieval):  # a retrieval pack has only the ids of the queries
        return list(_train_and_dev_leaks(suite, name))
    return [
        *_order_and_id_leaks(suite, name),
        *subtasks.leaks_of(suite, name),
        *_train_and_dev_leaks(suite, name),
    ]


def check(suite: Suite, allow_leaks: bool, log: Log) -> None:
    """Raise if the suite's pack would give labels away, or only warn if that is allowed."""
    leaks = [(name, message) for name in suite.tasks for message in leaks_of(suite, name)]
    if leaks and not allow_leaks:
        lines = [
            "The pack would give labels away, so nothing was written.",
            *(f"{name}: {message}" for name, message in leaks),
            "If the labels are not secret, add --allow-leaks.",
        ]
        raise ScorerError("\n".join(lines))
    for name, message in leaks:
        log.about(name).add("label-leak", message)

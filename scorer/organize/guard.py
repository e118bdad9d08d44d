"""What stops a blind pack: an order, ids, another task or a train or dev file that tells test labels."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from scorer.base.problems import Log, Refusal, ScorerError
from scorer.kinds.retrieval import Retrieval
from scorer.organize import overlap, subtasks
from scorer.suites import giveaways
from scorer.suites.folder import Suite
from scorer.suites.telling import Told


def _tells(tests: list[Told]) -> bool:
    return any(told.is_a_leak for told in tests)


def _of_order_and_ids(suite: Suite, name: str) -> Iterator[str]:
    gold = suite.gold(name)
    if _tells(giveaways.told_by_order(gold)):
        yield f"The order of the test items gives labels away. {giveaways.RENUMBER}"
    elif _tells(giveaways.told_by_ids(gold)):
        yield f"The ids of the test items give labels away. {giveaways.RENUMBER}"


def _part_files(suite: Suite, name: str) -> list[Path]:
    task = suite.tasks[name]
    paths = (suite.root / file for file in (task.train, task.dev) if file)
    return [path for path in paths if path.exists()]


def _of_parts(suite: Suite, name: str) -> Iterator[str]:
    """Look through every train and dev file of the pack, whole, since that is how it is handed out."""
    own = _part_files(suite, name)
    for path in dict.fromkeys(path for task in suite.tasks for path in _part_files(suite, task)):
        try:
            shared = overlap.with_the_test_set(suite, name, path)
        except Refusal as refusal:
            yield f"{path} cannot be searched for test items, as it does not read like the gold. {refusal}"
            continue
        if shared.shared and not (shared.is_stray and overlap.without(suite, path) is not None):
            whose = "" if path in own else ", of another task,"
            yield f"{path}{whose} holds {shared} of the test set, with labels. Take them out of that file."


def leaks_of(suite: Suite, name: str) -> list[str]:
    """Return each way in which the task's pack would give labels away, with its remedy."""
    if not giveaways.is_secret(suite, name):
        return []
    if isinstance(suite.gold(name).task.kind, Retrieval):  # whose pack has only the ids of the queries
        return list(_of_parts(suite, name))
    return [*_of_order_and_ids(suite, name), *subtasks.leaks_of(suite, name), *_of_parts(suite, name)]


def check(suite: Suite, allow_leaks: bool, log: Log) -> None:
    """Raise if the suite's pack would give labels away, or only warn if that is allowed."""
    leaks = [(name, message) for name in suite.tasks for message in leaks_of(suite, name)]
    if leaks and not allow_leaks:
        lines = [
            "The pack would give labels away, so nothing was written.",
            *(f"{name}: {message}" for name, message in leaks),
            "If the labels are no secret, go on with --allow-leaks.",
        ]
        raise ScorerError("\n".join(lines))
    for name, message in leaks:
        log.about(name).add("label-leak", message)

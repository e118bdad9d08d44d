"""What stops a blind pack: an order, ids, or a train or dev file that gives test labels away."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from scorer.base.problems import Log, Refusal, ScorerError
from scorer.organize import overlap
from scorer.suites import giveaways
from scorer.suites.folder import Suite
from scorer.suites.telling import Told

_RENUMBER = "Write the suite anew with `score-submission gold renumber`, and hand out that one."


def _tells(tests: list[Told]) -> bool:
    return any(told.is_a_leak for told in tests)


def _of_order_and_ids(suite: Suite, name: str) -> Iterator[str]:
    gold = suite.gold(name)
    if _tells(giveaways.told_by_order(gold)):
        yield f"The order of the test items gives labels away. {_RENUMBER}"
    elif _tells(giveaways.told_by_ids(gold)):
        yield f"The ids of the test items give labels away. {_RENUMBER}"


def _part_files(suite: Suite, name: str) -> list[Path]:
    task = suite.tasks[name]
    paths = (suite.root / file for file in (task.train, task.dev) if file)
    return [path for path in paths if path.is_file()]


def _of_parts(suite: Suite, name: str) -> Iterator[str]:
    """Look through every train and dev file of the pack, whole, since that is how it is handed out."""
    own = _part_files(suite, name)
    kind = suite.tasks[name].kind.name
    alike = [other for other, task in suite.tasks.items() if task.kind.name == kind]
    others = {path for other in alike for path in _part_files(suite, other)} - set(own)
    if not own and not others:
        return
    gold = suite.gold(name)
    test = [overlap.read(gold.task, path) for path in suite.paths(name).values()]
    remedy = "Take them out of that file."
    for path in own:
        try:
            shared = overlap.between(gold, test, overlap.read(gold.task, path, every_row=True))
        except Refusal as refusal:
            yield f"{path} cannot be searched for test items, as it does not read like the gold. {refusal}"
        else:
            if not shared.is_stray:
                yield f"{path} holds {shared} of the test set, with labels. {remedy}"
    for path in sorted(others):
        with suppress(Refusal):  # it has no column of this task's labels
            shared = overlap.between(gold, test, overlap.read(gold.task, path, every_row=True))
            if not shared.is_stray and shared.has_the_labels:
                yield f"{path}, of another task, holds {shared} of the test set, with labels. {remedy}"


def leaks_of(suite: Suite, name: str) -> list[str]:
    """Return each way in which the task's pack would give labels away, with its remedy."""
    if not giveaways.is_secret(suite, name):
        return []
    return [*_of_order_and_ids(suite, name), *_of_parts(suite, name)]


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

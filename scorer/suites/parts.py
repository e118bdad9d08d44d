"""A suite's train or dev part, as a suite of its own: the same tasks and metrics, on other items."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from scorer.base.problems import ScorerError, listed, quoted
from scorer.kinds.base import Task
from scorer.suites.folder import Suite

SPLITS = ("train", "dev", "test")


def file_of(suite: Suite, task: str, split: str) -> Path | None:
    """Return the part's file, if it is there."""
    if split == "test":
        return suite.path(task) if task in suite.built else None
    name = getattr(suite.tasks.get(task), split, None)
    return suite.root / name if name and (suite.root / name).exists() else None


def of(suite: Suite, split: str) -> Suite:
    """Return the suite with this part as its gold.

    The train and dev parts of a blind pack have labels. A task that lacks the part counts as not built.
    """
    if split not in SPLITS:
        raise ScorerError(f"There is no split {quoted(str(split))}. Choose from {listed(SPLITS)}.")
    if split == "test":
        return suite
    if suite.is_single_file:
        raise ScorerError(
            f"Only a suite has splits. With one file, give the {split} file itself as the gold."
        )
    tasks = {task.name: task_on(suite, task, split) for task in suite.tasks.values()}
    part = replace(suite, config=replace(suite.config, tasks=tasks, blind=False), split=split, _read={})
    tasks = {name: _with_all_labels(suite, part, name) for name in tasks}
    return part.with_tasks(tasks)


def task_on(suite: Suite, task: Task, split: str) -> Task:
    """Return the task with its train or dev part as its gold."""
    where = _where(suite, task, split)
    build = task.build
    if build and "--source" not in build:
        build += f" --split {split}"
    return replace(
        task,
        split=split,
        gold=getattr(task, split) or "",
        kind=task.kind.for_another_part(),
        gold_layout=replace(task.gold_layout, where=where or None),
        build=build,
        references={},
        provisional=False,
    )


def _where(suite: Suite, task: Task, split: str) -> dict[str, str]:
    """Return the `where` that selects the part's rows: the test set's, with "test" replaced by the split.

    If the test set is selected by any other value, a part in the same file cannot be found.
    """
    test_where = task.gold_layout.where or {}
    spellings = {"test": split, "Test": split.title(), "TEST": split.upper()}
    where = {name: spellings.get(value, value) for name, value in test_where.items()}
    part = file_of(suite, task.name, split)
    if test_where and where == test_where and part and suite.holds_the_gold_of(task.name, part):
        raise ScorerError(
            f"The {split} set and the test set of {task.name} are in the same file, "
            f"and the scorer cannot tell their rows apart. Put the {split} set in a separate file, "
            'or select the test rows with where = { COLUMN = "test" }.'
        )
    return where


def _with_all_labels(suite: Suite, part: Suite, name: str) -> Task:
    """Return the part's task with the labels of both the test set and the part, unless they are fixed."""
    task = part.tasks[name]
    if name not in part.built or name not in suite.built or _has_fixed_labels(task, suite.config.blind):
        return task
    unrestricted = part.with_tasks({name: task.having(labels=())})
    part_gold, _ = unrestricted.inspect(name)
    test_gold, _ = suite.inspect(name)
    if part_gold is None or test_gold is None or unrestricted.doubts(name):
        return task
    labels = dict.fromkeys(label for gold in (test_gold, part_gold) for label in gold.task.table()["labels"])
    return task.having(labels=tuple(labels))


def _has_fixed_labels(task: Task, blind: bool) -> bool:
    """Return whether a part can add no labels. A blind pack lists only the test set's, so its parts can."""
    if task.kind.known().labels and not blind:
        return True
    return not task.kind.needs_labels or bool(task.table().get("numbered"))

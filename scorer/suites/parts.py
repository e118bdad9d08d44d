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
    """Return the suite on this part. A pack's parts have labels. A task without it is not built."""
    if split not in SPLITS:
        raise ScorerError(f"There is no split {quoted(str(split))}. Choose from {listed(SPLITS)}.")
    if split == "test":
        return suite
    if suite.lone_file:
        raise ScorerError(
            f"Only a suite has splits. With one file, give the {split} file itself as the gold."
        )
    tasks = {task.name: task_on(suite, task, split) for task in suite.tasks.values()}
    part = replace(suite, config=replace(suite.config, tasks=tasks, blind=False), split=split, _read={})
    tasks = {name: _with_all_labels(suite, part, name) for name in tasks}
    return part.with_tasks(tasks)


def task_on(suite: Suite, task: Task, split: str) -> Task:
    """Return the task on another part. A column that picks the test set's rows picks this part's too.

    A `where` that picks the test set by any other value does not tell a part in the same file.
    """
    file = getattr(task, split) or ""
    told = task.gold_layout.where or {}
    spelt = {"test": split, "Test": split.title(), "TEST": split.upper()}
    where = {name: spelt.get(value, value) for name, value in told.items()}
    part = file_of(suite, task.name, split)
    if told and where == told and part and suite.holds_the_gold_of(task.name, part):
        raise ScorerError(
            f"The {split} part of {task.name} is in its gold's file, and nothing tells their rows apart. "
            f'Give it a file of its own, or pick the test set with where = {{ COLUMN = "test" }}.'
        )
    return replace(
        task,
        split=split,
        gold=file,
        kind=task.kind.for_another_part(),
        gold_layout=replace(task.gold_layout, where=where or None),
        build=task.build and (task.build if "--source" in task.build else f"{task.build} --split {split}"),
        references={},
        provisional=False,
    )


def _with_all_labels(suite: Suite, part: Suite, name: str) -> Task:
    """Return the task with the labels of both parts, if suite.toml lists none, or a pack the test set's."""
    task = part.tasks[name]
    if (
        name not in part.built
        or name not in suite.built
        or (task.kind.known().labels and not suite.config.blind)
    ):
        return task
    if not task.kind.needs_labels or task.table().get("numbered"):
        return task
    free = part.with_tasks({name: task.having(labels=())})
    own = free.inspect(name)[0]
    test = suite.inspect(name)[0]
    if own is None or test is None or free.doubts(name):
        return task
    labels = dict.fromkeys(label for gold in (test, own) for label in gold.task.table()["labels"])
    return task.having(labels=tuple(labels))

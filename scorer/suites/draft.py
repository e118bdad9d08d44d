"""Telling a gold file's tasks from the file alone, for `--gold FILE` and `gold init`."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from scorer.columns.document import Document
from scorer.errors import ScorerError
from scorer.kinds import KINDS, detect
from scorer.kinds.task import Task
from scorer.problems import Log, Problem, Refusal, has_errors, listed, quoted
from scorer.suites.config import Config
from scorer.suites.folder import Suite, read_bytes

_SPLIT = re.compile(r"(^|[-_. ])(test|gold|dev)(?=$|[-_. ])", re.IGNORECASE)


def _safe(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name)[:40].strip("-_.+")


def short_name(stem: str) -> str:
    """Without the word that says which split the file is."""
    return _safe(_SPLIT.sub("", stem))


def suite_of(
    path: Path, kind: str | None = None, metric: str | None = None, for_suite: bool = False
) -> Suite:
    """Without `kind`, a metric that only one kind has settles it."""
    if kind is not None and kind not in KINDS:
        raise ScorerError(f"There is no kind {quoted(kind)}. Choose from {listed(KINDS)}.")
    catalogues = {name: KINDS[name]().catalogue() for name in KINDS if kind in (None, name)}
    owners = [name for name, catalogue in catalogues.items() if metric in catalogue]
    if metric is not None and not owners:
        choices = dict.fromkeys(name for catalogue in catalogues.values() for name in catalogue)
        raise ScorerError(
            f"There is no {kind or 'such'} metric {quoted(metric)}. Choose from {listed(choices, 20)}."
        )
    try:
        document = Document.of(path.name, read_bytes(path))
        found = detect.tasks_in(path, document, owners[0] if len(owners) == 1 else kind)
        tasks = [
            _task(path, document, one, metric, for_suite) for one in found if not owners or one.kind in owners
        ]
    except Refusal as refusal:
        raise ScorerError(f"{path}{f':{refusal.line}' if refusal.line else ''}: {refusal.message}") from None
    if not tasks:
        raise ScorerError(
            f"{path} looks like another kind of task than {quoted(str(metric))} is for. Give --kind."
        )
    return Suite(
        path.parent, Config(path.stem, {task.name: task for task in tasks}), True, tuple(map(_note, tasks))
    )


def _task(
    path: Path, document: Document, found: detect.Detected, metric: str | None, for_suite: bool
) -> Task:
    """With its labels, its metric and the shorter name that prediction files may have."""
    base, kind = _safe(path.stem) or "task", KINDS[found.kind]()
    name = f"{base}-{found.suffix}" if found.suffix else base
    aliases = tuple(alias for alias in dict.fromkeys((base, short_name(base))) if alias and alias != name)
    task = Task(
        name=name,
        kind=kind,
        metric=kind.default_metric(),
        gold=path.name,
        aliases=aliases,
        column=found.column,
    )
    gold = kind.read_gold(document, task, False, log := Log())
    kind = gold.task.kind if has_errors(log.problems) else gold.task.kind.drafted(gold, for_suite)
    task = replace(task, kind=kind, metric=kind.catalogue()[metric] if metric else kind.default_metric())
    for fault in task.faults():
        raise ScorerError(f"{path}: {fault} Write a suite for it with `score-submission gold init`.")
    return task


def _note(task: Task) -> Problem:
    labels = task.kind.known().labels
    classes = f", with the labels {listed(labels)}" if labels else ""
    message = (
        f"Took the gold for {task.kind.name}{classes}, scored by {task.metric.title}. "
        "--kind and --metric change this."
    )
    return Problem("note", "assumed", message, task.name)

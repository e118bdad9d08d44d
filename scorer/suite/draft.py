"""Telling a gold file's tasks from the file alone, for `--gold FILE` and `gold init`."""

from __future__ import annotations

import re
from dataclasses import replace
from math import ceil, floor
from pathlib import Path

from scorer.align.numbers import NumberCoder
from scorer.align.values import whole_number
from scorer.errors import ScorerError
from scorer.formats import conllu
from scorer.formats.document import Document
from scorer.kinds import KINDS, official_metric, tabular, tagging_gold
from scorer.metrics.entities import is_bio
from scorer.problems import Log, Problem, Refusal, listed, quoted
from scorer.suite.config import Config, task_faults
from scorer.suite.folder import Suite, read_bytes
from scorer.task import Task

_ASSIN = {"rte": ("classification", "entailment"), "sts": ("regression", "similarity")}
_SPLIT = re.compile(r"(^|[-_. ])(test|gold|dev)(?=$|[-_. ])", re.IGNORECASE)
_MOST_CLASSES = 30  # whole numbers with more distinct values are a scale


def _safe(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name)[:40].strip("-_.+")


def short_name(stem: str) -> str:
    """Without the word that says which split the file is."""
    return _safe(_SPLIT.sub("", stem))


def _is_tagging(path: Path, document: Document) -> bool:
    if path.suffix.lower() in (".conll", ".conllu", ".conllup", ".iob", ".iob2", ".bio", ".ner"):
        return True
    if document.syntax == "xml":
        return False
    if conllu.recognises(document.text):
        return True
    try:
        sheet = tagging_gold.sheet_of(document, Task("", "", "", ""))
    except Refusal:
        return False
    possible = sheet.having("gold", "label")[-1:] or (
        range(len(sheet.columns)) if sheet.starts is not None and len(sheet.starts) > 1 else [-1]
    )
    if any(
        tagging_gold.holds_entity_tags(cells := sheet.columns[c]) and set(cells) != {"O"} for c in possible
    ):
        return True
    # Other tags, such as parts of speech, show in the blank lines and the repeats in the first column.
    repeats = len(set(sheet.columns[0])) < len(sheet) and '"\n' not in document.text
    return not document.parsed and sheet.starts is not None and len(sheet.starts) > 2 and repeats


def _tasks(path: Path, kind: str | None) -> list[Task]:
    """The name, kind and column of each."""
    document = Document.of(path.name, read_bytes(path))
    name = _safe(path.stem) or "task"
    if kind == "tagging" or (kind is None and _is_tagging(path, document)):
        return [Task(name, "tagging", path.name, "")]
    sheet = tabular.gold_sheet(document)
    if sheet.named("label") is None and all(sheet.named(column) is not None for _, column in _ASSIN.values()):
        return [
            Task(f"{name}-{suffix}", its_kind, path.name, "", aliases=(name,), column=column)
            for suffix, (its_kind, column) in _ASSIN.items()
            if kind in (None, its_kind)
        ]
    cells = {cell.strip() for cell in sheet.columns[tabular.label_column(sheet, None)]} - {""}
    numbers = sum(map(NumberCoder().accepts, cells)) > 0.8 * len(cells)
    scale = len(cells) > _MOST_CLASSES or any(whole_number(cell) is None for cell in cells)
    return [Task(name, kind or ("regression" if numbers and scale else "classification"), path.name, "")]


def suite_of(path: Path, kind: str | None = None, metric: str | None = None) -> Suite:
    """Without `kind`, a metric that only one kind has settles it."""
    owners = [name for name in KINDS if metric in KINDS[name].metrics and kind in (None, name)]
    if kind is not None and kind not in KINDS:
        raise ScorerError(f"There is no kind {quoted(kind)}. Choose from {listed(KINDS)}.")
    if metric is not None and not owners:
        choices = dict.fromkeys(m for name in KINDS if kind in (None, name) for m in KINDS[name].metrics)
        raise ScorerError(
            f"There is no {kind or 'such'} metric {quoted(metric)}. Choose from {listed(choices, 20)}."
        )
    try:
        tasks = _tasks(path, owners[0] if len(owners) == 1 else kind)
    except Refusal as refusal:
        raise ScorerError(f"{path}{f':{refusal.line}' if refusal.line else ''}: {refusal.message}") from None
    tasks = [task for task in tasks if metric is None or task.kind in owners]
    if not tasks:
        raise ScorerError(
            f"{path} looks like another kind of task than {quoted(str(metric))} is for. Give --kind."
        )
    tasks = [_completed(path, task, metric) for task in tasks]
    return Suite(
        path.parent, Config(path.stem, {task.name: task for task in tasks}), True, tuple(map(_note, tasks))
    )


def _completed(path: Path, task: Task, metric: str | None) -> Task:
    """With its labels, its metric and the shorter name that prediction files may have."""
    kind = KINDS[task.kind]
    try:
        task = kind.read_gold(Document.of(path.name, read_bytes(path)), task, False, Log()).task
    except Refusal as refusal:
        raise ScorerError(f"{path}{f':{refusal.line}' if refusal.line else ''}: {refusal.message}") from None
    usual = "macro_f1" if "entity" in kind.default_metric and not is_bio(task.labels) else kind.default_metric
    short = short_name((*task.aliases, task.name)[0])
    task = replace(
        task,
        metric=metric or usual,
        aliases=tuple(
            dict.fromkeys(alias for alias in (*task.aliases, short) if alias and alias != task.name)
        ),
        positive="1" if "positive" in kind.settings and task.labels == ("0", "1") else None,
    )
    for fault in task_faults(task):
        raise ScorerError(f"{path}: {fault} Write a suite for it with `score-submission gold init`.")
    return task


def _note(task: Task) -> Problem:
    labels = f", with the labels {listed(task.labels)}" if task.labels else ""
    message = (
        f"Took the gold for {task.kind}{labels}, scored by {official_metric(task).title}. "
        "--kind and --metric change this."
    )
    return Problem("note", "assumed", message, task.name)


def with_range(suite: Suite, task: Task) -> Task:
    """A regression task with the whole numbers around its gold as its range."""
    gold = suite.inspect(task.name)[0]
    if gold is None or "range" not in KINDS[task.kind].settings:
        return task
    return replace(task, range=(floor(gold.truth.min()), ceil(gold.truth.max())))

"""Telling a gold file's tasks from the file alone, for `--gold FILE` and `gold init`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from scorer.base import toml_keys
from scorer.base.problems import Log, Problem, Refusal, ScorerError, doubts, has_errors, listed, quoted
from scorer.fields.base import LABEL_LIST
from scorer.formats import brat
from scorer.infer import labels
from scorer.infer import task as inference
from scorer.infer.gold import Evidence
from scorer.kinds import KINDS, WITH_ANY_LABELS, binding, kind_of
from scorer.kinds import gold as golds
from scorer.kinds.base import Gold, Task
from scorer.kinds.keys import ANY
from scorer.read.document import Document, decode, read_bytes
from scorer.read.layout import LAYOUT, Layout
from scorer.read.standoff import document_at
from scorer.suites import config as configs
from scorer.suites.config import Config
from scorer.suites.folder import Suite, gold_file
from scorer.suites.memory import Held, RunAtHand
from scorer.suites.told import merged

_SPLIT = re.compile(r"(^|[-_. ])(test|gold|dev)(?=$|[-_. ])", re.IGNORECASE)


def _safe(name: str) -> str:
    return re.sub(r"[^\w.+-]+", "-", name)[:40].strip("-_.+")


def short_name(stem: str) -> str:
    """Return the name without the word that says which split the file is."""
    return _safe(_SPLIT.sub("", stem))


def suite_of(
    path: Path,
    keys: Mapping[str, Any],
    for_suite: bool = False,
    run: RunAtHand | None = None,
    held: Held | None = None,
) -> Suite:
    """Return the file's tasks, with the caller's `keys`. `for_suite` writes down all that is found."""
    log = Log(file=str(path))
    document = None
    path = path if path.name not in ("", "..") else path.resolve()
    holds_a_run = run is not None and run.is_the_gold
    try:
        document = held.document if held else document_at(path)
        told = LAYOUT.convert(keys.get("gold_layout", {}))
        told = told.filled(label=keys.get("column") if isinstance(keys.get("column"), int) else None)
        if for_suite and told.where is None and (where := inference.test_rows(document, told)):
            keys = merged(keys, {"gold_layout": {"where": where}})
            told = replace(told, where=where)
        of_the_run = LAYOUT.convert(keys.get("run_layout", {}))
        evidence = Evidence(
            labels=[str(label) for label in keys["labels"]] if isinstance(keys.get("labels"), list) else (),
            column=keys.get("column") if isinstance(keys.get("column"), str) else None,
            kinds=_kinds(keys),
            is_open=keys.get("labels") == ANY,
            blanks_are_items="" in keys.get("unlabelled", ()),
            holds_a_run=holds_a_run,
            run_columns=of_the_run.label or of_the_run.score,
        )
        run_document = run.document if run and not holds_a_run else None
        tasks = [
            _completed(
                path, document, replace(_task(path, one, keys), holds_a_run=holds_a_run), keys, for_suite
            )
            for one in inference.tasks_in(path, document, told, evidence, run_document, log)
        ]
    except Refusal as refusal:
        with document.locating(log) if document else nullcontext():
            log.refuse(refusal)
        raise ScorerError(f"{log.problems[-1].place}: {refusal.message}", refusal.remedies) from None
    if not tasks:
        raise ScorerError(f"{path} holds no task of that kind.")
    notes = [
        *map(_note, tasks),
        *(replace(problem, task=task.name) for problem in log.problems for task in tasks),
    ]
    return Suite(
        path.parent, Config(path.stem, {task.name: task for task in tasks}), True, tuple(notes), held=held
    )


def _kinds(keys: Mapping[str, Any]) -> list[str]:
    """Return the kinds that have all of these keys, and this metric."""
    if "kind" in keys:
        return [keys["kind"]]
    kinds = WITH_ANY_LABELS if keys.get("labels") == ANY else KINDS
    catalogues = {name: kind().metrics() for name, kind in kinds.items()}
    try:
        metrics = binding.names_in(keys["metric"]) if "metric" in keys else []
    except binding.Unbound as fault:
        raise ScorerError(str(fault)) from None
    choices = list(dict.fromkeys(name for catalogue in catalogues.values() for name in catalogue))
    for metric in [metric for metric in metrics if metric not in choices]:
        if metric in WITH_ANY_LABELS["tagging"]().metrics():
            return ["tagging"]
        remedy = f"{binding.nearest(metric, choices)} Choose from {listed(choices, 99)}."
        raise ScorerError(f"There is no metric {quoted(metric)}.{remedy}")
    owners = [name for name, catalogue in catalogues.items() if catalogue.keys() >= set(metrics)] or list(
        kinds
    )
    particular = keys.keys() - {"metric", "report", *toml_keys.rules(Task)}
    return [name for name in owners if particular <= toml_keys.rules(kinds[name]).keys()] or owners


def _task(path: Path, inferred: inference.Inferred, keys: Mapping[str, Any]) -> Task:
    """Return the task with the shorter name that runs may have, and with a metric for now."""
    base = _safe(PurePath(path.name.removesuffix(".gz")).stem) or "task"
    name = f"{base}-{inferred.suffix}" if inferred.suffix else base
    if inferred.has_any_labels:
        keys = {"labels": ANY, **keys}
    if inferred.format:
        keys = merged(keys, {"gold_layout": {"format": inferred.format}})
    kind = kind_of(inferred.kind, keys)()
    table = {
        "kind": inferred.kind,
        "gold": path.name,
        "metric": kind.usual_metrics()[0],
        "aliases": [alias for alias in dict.fromkeys((base, short_name(base))) if alias and alias != name],
    }
    table |= {"average_over": "seen"} if "macro_f1" in kind.metrics() else {}
    table |= ({"column": inferred.column} if inferred.column else {}) | dict(keys)
    task, faults = configs.bound(name, table)
    if task is None:
        raise ScorerError(f"{path} was taken for {inferred.kind}. {' '.join(faults)}", [{"kind": ...}])
    return replace(task, inferred_layout=inferred.layout)


def _read(task: Task, document: Document, log: Log) -> Gold:
    gold = golds.read(task, {"": gold_file(task, document, log)}, [str(log.file)], False, log)
    if not has_errors(log.problems) and not task.kind.alignment.has_a_fixed_form:
        labels.review(gold, log)
    return gold


def _completed(path: Path, document: Document, task: Task, keys: Mapping[str, Any], for_suite: bool) -> Task:
    """Return the task with what its gold shows. An unclear choice is not written down."""
    try:
        gold = _read(task, document, log := Log())
    except Refusal as refusal:
        if refusal.code != "unknown-label" or not path.is_file() or not path.with_name(LABEL_LIST).is_file():
            raise
        names = decode(read_bytes(path.with_name(LABEL_LIST))).split()
        gold = _read(task := task.having(labels=tuple(names), numbered=True), document, log := Log())
    kind = gold.task.kind
    if "metric" not in keys and not has_errors(log.problems):
        metric, *report = (binding.bound(spec, kind) for spec in kind.drafted_metrics(gold))
        task = replace(task, metric=metric, report=(*report, *task.report))
        if task.metric.of_entities:  # whose faults the first reading did not look for
            gold = _read(task, document, log := Log())
    has_a_column_for_each = kind.name == "multilabel" and gold.task.table().get("numbered")
    if has_a_column_for_each and "average_over" not in keys and not has_errors(log.problems):
        occurring = {code for codes in gold.truth for code in codes}
        if len(occurring) < len(kind.known().labels):  # scikit-learn counts an empty column too
            task = replace(task, average_over="all")
    may_be_tagging = "kind" not in keys and kind.name == "multilabel" and "tagging" in _kinds(keys)
    task = replace(task, may_be_tagging=may_be_tagging and not gold.task.table().get("numbered"))
    task = replace(task, has_guessed_labels="labels" not in keys and not gold.task.table().get("numbered"))
    if has_errors(log.problems) or doubts(log.problems):
        return replace(task, kind=kind.drafted(gold, for_suite)) if kind.is_open else task
    as_read = Layout(format=brat.NAME) if document.files else gold.layout.written()
    task = replace(
        task,
        kind=kind.drafted(gold, for_suite),
        gold_layout=as_read if for_suite else task.gold_layout,
    )
    for fault in task.faults():
        remedies = [{"positive": label} for label in kind.known().labels if len(kind.known().labels) == 2]
        raise ScorerError(f"{path}: {fault}", remedies or [{"positive": ...}])
    return task


def _note(task: Task) -> Problem:
    known = task.kind.known().labels
    classes = f", with the labels {listed(known)}" if known else ""
    if task.table().get("labels") == ANY:
        classes = ", with any text as a label"
    message = f"Took the gold for {task.kind.name}{classes}, scored by {task.metric.title}."
    return Problem("note", "assumed", message, task.name, reason="restated")

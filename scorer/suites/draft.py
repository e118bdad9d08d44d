"""Inferring a gold file's tasks from the file alone, for `--gold FILE` and `gold init`."""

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
from scorer.infer.gold import GoldEvidence
from scorer.kinds import KINDS, WITH_ANY_LABELS, binding, kind_of
from scorer.kinds import gold as golds
from scorer.kinds.base import Gold, Kind, Task
from scorer.kinds.keys import ANY
from scorer.read.document import Document, decode, read_bytes
from scorer.read.layout import LAYOUT, Layout
from scorer.read.standoff import document_at
from scorer.suites import config as configs
from scorer.suites.config import Config
from scorer.suites.folder import Suite, gold_file
from scorer.suites.memory import GoldInMemory, SampleRun
from scorer.suites.overrides import merged, metric_names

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
    run: SampleRun | None = None,
    in_memory: GoldInMemory | None = None,
) -> Suite:
    """Return a suite of the file's tasks, with the caller's `keys`.

    With `for_suite`, the tasks record everything that was inferred, so that it can be written to suite.toml.
    """
    log = Log(file=str(path))
    document = None
    if path.name in ("", ".."):
        path = path.resolve()
    try:
        document = in_memory.document if in_memory else document_at(path)
        tasks = _tasks(path, document, keys, for_suite, run or SampleRun(), log)
    except Refusal as refusal:
        with document.locating(log) if document else nullcontext():
            log.refuse(refusal)
        raise ScorerError(f"{log.problems[-1].place}: {refusal.message}", refusal.remedies) from None
    if not tasks:
        raise ScorerError(f"{path} holds no task of that kind.")
    notes = list(map(_note, tasks))
    for problem in log.problems:
        notes += [replace(problem, task=task.name) for task in tasks]
    config = Config(path.stem, {task.name: task for task in tasks})
    return Suite(path.parent, config, is_single_file=True, notes=tuple(notes), in_memory=in_memory)


def _tasks(
    path: Path, document: Document, keys: Mapping[str, Any], for_suite: bool, run: SampleRun, log: Log
) -> list[Task]:
    layout = LAYOUT.convert(keys.get("gold_layout", {}))
    layout = layout.filled(label=keys.get("column") if isinstance(keys.get("column"), int) else None)
    if for_suite and layout.where is None and (where := inference.test_rows(document, layout)):
        keys = merged(keys, {"gold_layout": {"where": where}})
        layout = replace(layout, where=where)
    evidence = _evidence(keys, run.is_the_gold)
    run_document = None if run.is_the_gold else run.document
    tasks = []
    for inferred in inference.tasks_in(path, document, layout, evidence, run_document, log):
        task = replace(_task(path, inferred, keys), includes_predictions=run.is_the_gold)
        tasks.append(_completed(path, document, task, keys, for_suite))
    return tasks


def _evidence(keys: Mapping[str, Any], includes_predictions: bool) -> GoldEvidence:
    """Return what the caller's keys reveal about the gold."""
    run_layout = LAYOUT.convert(keys.get("run_layout", {}))
    return GoldEvidence(
        labels=[str(label) for label in keys["labels"]] if isinstance(keys.get("labels"), list) else (),
        column=keys.get("column") if isinstance(keys.get("column"), str) else None,
        kinds=_kinds(keys),
        is_open=keys.get("labels") == ANY,
        blanks_are_items="" in keys.get("unlabelled", ()),
        includes_predictions=includes_predictions,
        run_columns=run_layout.label or run_layout.score,
    )


def _kinds(keys: Mapping[str, Any]) -> list[str]:
    """Return the kinds that have the metric and the other keys that the caller gives."""
    if "kind" in keys:
        return [keys["kind"]]
    kinds = WITH_ANY_LABELS if keys.get("labels") == ANY else KINDS
    metrics = metric_names(keys["metric"]) if "metric" in keys else []
    with_metrics = _kinds_with(metrics, kinds) or list(kinds)
    kind_keys = keys.keys() - {"metric", "report", *toml_keys.rules(Task)}
    return [name for name in with_metrics if kind_keys <= toml_keys.rules(kinds[name]).keys()] or with_metrics


def _kinds_with(metrics: list[str], kinds: Mapping[str, type[Kind[Any]]]) -> list[str]:
    """Return the kinds that have all of these metrics. Raise for a metric that no kind has."""
    catalogues = {name: kind().metrics() for name, kind in kinds.items()}
    choices = list(dict.fromkeys(name for catalogue in catalogues.values() for name in catalogue))
    for metric in metrics:
        if metric in choices:
            continue
        if metric in WITH_ANY_LABELS["tagging"]().metrics():
            return ["tagging"]
        remedy = f"{binding.nearest(metric, choices)} Choose from {listed(choices, 99)}."
        raise ScorerError(f"There is no metric {quoted(metric)}.{remedy}")
    return [name for name, catalogue in catalogues.items() if catalogue.keys() >= set(metrics)]


def _task(path: Path, inferred: inference.Inferred, keys: Mapping[str, Any]) -> Task:
    """Return a first draft of the task. `_completed` chooses its real metric once the gold is read."""
    base = _safe(PurePath(path.name.removesuffix(".gz")).stem) or "task"
    name = f"{base}-{inferred.suffix}" if inferred.suffix else base
    if inferred.has_any_labels:
        keys = {"labels": ANY, **keys}
    if inferred.format:
        keys = merged(keys, {"gold_layout": {"format": inferred.format}})
    kind = kind_of(inferred.kind, keys)()
    table: dict[str, Any] = {
        "kind": inferred.kind,
        "gold": path.name,
        "metric": kind.usual_metrics()[0],
        "aliases": _aliases(name, base),
    }
    if "macro_f1" in kind.metrics():
        table["average_over"] = "seen"
    if inferred.column:
        table["column"] = inferred.column
    task, faults = configs.bound(name, {**table, **keys})
    if task is None:
        message = f"{path} was read as a {inferred.kind} task."
        raise ScorerError(f"{message} {' '.join(faults)}", [{"kind": ...}])
    return replace(task, inferred_layout=inferred.layout)


def _aliases(name: str, base: str) -> list[str]:
    """Return the shorter names by which a run's path may name the task."""
    return [alias for alias in dict.fromkeys((base, short_name(base))) if alias and alias != name]


def _read(task: Task, document: Document) -> tuple[Gold, list[Problem]]:
    log = Log()
    gold = golds.read(task, {"": gold_file(task, document, log)}, [str(log.file)], False, log)
    if not has_errors(log.problems) and not task.kind.alignment.has_a_fixed_form:
        labels.review(gold, log)
    return gold, log.problems


def _first_reading(path: Path, document: Document, task: Task) -> tuple[Task, Gold, list[Problem]]:
    """Read the gold. If its labels are unknown, try again with those of a labels.txt beside it."""
    try:
        return task, *_read(task, document)
    except Refusal as refusal:
        if refusal.code != "unknown-label" or not path.is_file() or not path.with_name(LABEL_LIST).is_file():
            raise
    names = decode(read_bytes(path.with_name(LABEL_LIST))).split()
    task = task.having(labels=tuple(names), numbered=True)
    return task, *_read(task, document)


def _completed(path: Path, document: Document, task: Task, keys: Mapping[str, Any], for_suite: bool) -> Task:
    """Return the task with the keys that follow from its gold. An uncertain choice is not recorded."""
    task, gold, problems = _first_reading(path, document, task)
    kind = gold.task.kind
    if "metric" not in keys and not has_errors(problems):
        metric, *report = (binding.bound(spec, kind) for spec in kind.drafted_metrics(gold))
        task = replace(task, metric=metric, report=(*report, *task.report))
        if task.metric.of_entities:  # the first reading did not check the entities
            gold, problems = _read(task, document)
    task = _with_label_defaults(task, gold, keys, is_valid=not has_errors(problems))
    if has_errors(problems) or doubts(problems):
        return replace(task, kind=kind.drafted(gold, for_suite)) if kind.is_open else task
    task = replace(task, kind=kind.drafted(gold, for_suite))
    if for_suite:
        task = replace(task, gold_layout=_layout_as_read(document, gold))
    _require_consistent_keys(path, task, kind)
    return task


def _with_label_defaults(task: Task, gold: Gold, keys: Mapping[str, Any], is_valid: bool) -> Task:
    """Return the task with the settings that depend on whether the gold's labels are names or numbers."""
    kind = gold.task.kind
    is_multilabel = kind.name == "multilabel"
    if not gold.task.table().get("numbered"):
        may_be_tagging = is_multilabel and "kind" not in keys and "tagging" in _kinds(keys)
        return replace(task, may_be_tagging=may_be_tagging, has_guessed_labels="labels" not in keys)
    if is_multilabel and is_valid and "average_over" not in keys:  # the gold has a column for each label
        occurring = {code for codes in gold.truth for code in codes}
        if len(occurring) < len(kind.known().labels):  # scikit-learn counts an empty column too
            return replace(task, average_over="all")
    return task


def _layout_as_read(document: Document, gold: Gold) -> Layout:
    return Layout(format=brat.NAME) if document.files else gold.layout.written()


def _require_consistent_keys(path: Path, task: Task, kind: Kind[Any]) -> None:
    if faults := task.faults():
        known = kind.known().labels
        positives = known if len(known) == 2 else [...]
        raise ScorerError(f"{path}: {faults[0]}", [{"positive": label} for label in positives])


def _note(task: Task) -> Problem:
    known = task.kind.known().labels
    classes = f", with the labels {listed(known)}" if known else ""
    if task.table().get("labels") == ANY:
        classes = ", with any text as a label"
    message = f"Read the gold as a {task.kind.name} task{classes}, scored by {task.metric.title}."
    return Problem("note", "assumed", message, task.name, reason="restated")

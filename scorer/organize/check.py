"""`gold check`: listing a suite's tasks, and finding the flaws that would spoil a competition."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scorer.align.base import Aligned
from scorer.base.problems import Log, Refusal, ScorerError, counted, folded, has_errors, quoted
from scorer.kinds.base import Gold
from scorer.organize import guard, overlap, packs
from scorer.scoring.results.inventory import Inventory, TaskRow
from scorer.suites import builtin, parts
from scorer.suites.config import Faults
from scorer.suites.folder import Suite
from scorer.suites.source import GoldSource
from scorer.version import VERSION


def _suites(source: GoldSource, log: Log) -> list[Suite]:
    """Return the suites that can be opened. A broken suite.toml is logged, and does not stop the others."""
    folders: list[Path] = [] if source.is_single_file or source.suite else source.folders()
    suites = []
    try:
        suites = [] if folders else [source.one()]
    except Faults as error:
        folders = [Path(error.file).parent]
    for folder in folders:
        try:
            suites.append(source.with_overrides(Suite.open(folder)))
        except Faults as error:
            for fault in error.faults:
                log.about(file=error.file).add("broken-gold", fault)
    return suites


def check(source: GoldSource) -> Inventory:
    log = Log()
    return inventory(_suites(source, log), log)


def inventory(suites: list[Suite], log: Log) -> Inventory:
    entries = tuple(_task_row(suite, name, log.about(name)) for suite in suites for name in suite.tasks)
    return Inventory(
        suite=", ".join(suite.name for suite in suites),
        signature="|".join([f"v:{VERSION}", *(f"gold:{suite.fingerprint}" for suite in suites)]),
        ok=not has_errors(log.problems),
        problems=folded(log.problems),
        tasks=entries,
    )


def _task_row(suite: Suite, name: str, log: Log) -> TaskRow:
    task = suite.tasks[name]
    if name in suite.built:
        gold, state = _inspect(suite, name, log)
    else:
        gold = None
        state = "not built" if task.build else "broken"
        message = suite.how_to_build(name)
        log.add("not-built" if task.build else "broken-gold", message, commands=message.count("\n"))
    items, units = (None, None) if gold is None else (len(gold), gold.units)
    fingerprint = suite.fingerprints.get(name)
    return TaskRow(
        suite.name, name, task.kind.name, task.metric.name, task.runs, items, units, fingerprint, state
    )


def _inspect(suite: Suite, name: str, log: Log) -> tuple[Gold | None, str]:
    """Read and check a task's gold. Return it, if it can be read, with the task's state."""
    gold, problems = suite.inspect(name)
    task_log = Log(list(problems), name, str(suite.path(name)))
    if gold is not None and gold.values is not None:
        _check_gold(suite, gold, task_log)
    log.problems.extend([*task_log.problems, *suite.doubts(name)])
    if has_errors(task_log.problems):
        return gold, "broken"
    if suite.config.blind:
        return gold, "blind"
    return gold, "open question" if suite.doubts(name) else "ready"


def _rare_labels(gold: Gold) -> dict[str, int]:
    return gold.perfect.rare_labels() if gold.task.metric.is_ready else {}


def _check_gold(suite: Suite, gold: Gold, log: Log) -> None:
    kind = gold.task.kind
    lint_log = Log(task=log.task, file=log.file)
    is_one_file = "" in gold.task.gold_files
    lines = gold.lines if is_one_file else gold.lines * 0
    kind.lint(gold.task, gold, Aligned(gold.answers, lines), lint_log)
    # The gold can still be used for scoring, so whatever the lint finds is only a warning.
    log.problems.extend(replace(problem, severity="warning") for problem in lint_log.problems)
    if rare := _rare_labels(gold):
        labels = ", ".join(
            f"{quoted(label)} ({counted(count, kind.alignment.item)})"
            for label, count in list(rare.items())[:12]
        )
        message = f"Rare labels, where one error changes {gold.task.metric.name} by 0.01 or more: {labels}."
        log.add("rare-label", f"{message} Look for a misspelling, add items, or choose another metric.")
    try:
        packs.without_labels(suite, gold, log)
        for path in filter(None, (gold.task.train, gold.task.dev)):
            packs.part_file(suite, path)
    except ScorerError as error:
        log.add("broken-gold", str(error))
    _count_overlap(suite, gold, log)
    for message in guard.leaks_of(suite, gold.task.name):
        log.add("label-leak", message)


def _files_by_part(suite: Suite, gold: Gold) -> dict[str, list[overlap.Labelled]]:
    """Return the files of the test, train and dev parts. `guard` reports those that cannot be read."""
    name = gold.task.name
    files = {"test": [overlap.read(gold.task, path) for path in suite.paths(name).values()]}
    for split in ("train", "dev"):
        if path := parts.file_of(suite, name, split):
            with suppress(Refusal, ScorerError):
                where = parts.task_on(suite, gold.task, split).gold_layout.where
                task = replace(gold.task, gold_layout=replace(gold.task.gold_layout, where=where))
                files[split] = [overlap.read(task, path)]
    return files


def _count_overlap(suite: Suite, gold: Gold, log: Log) -> None:
    """Report the items that two parts share. It is an error if that is more than a few of the test items."""
    if not gold.task.train and not gold.task.dev:
        return
    files = _files_by_part(suite, gold)
    can_be_mended = not builtin.has_built(gold.task)
    for part, other in (("test", "train"), ("test", "dev"), ("dev", "train")):
        if part not in files or other not in files:
            continue
        shared = overlap.between(gold, files[part], files[other][0])
        message = f"The {other} part holds {shared} of the {part} set."
        if part == "test" and not shared.is_small and can_be_mended:
            remedy = f"Take them out of the {other} part: a system would be tested on what it has seen."
            log.add("train-overlap", f"{message} {remedy}", severity="error")
        elif shared.count:
            log.add("train-overlap", message)

"""The files of a blind pack, a template and a hosted copy of the gold, by their paths."""

from __future__ import annotations

import shutil
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any
from zlib import crc32

import numpy as np

from scorer.align.items import Items
from scorer.align.tokens import Tokens
from scorer.base.arrays import LABEL, SCORE
from scorer.base.output import new_folder
from scorer.base.problems import Log, ScorerError, counted, listed
from scorer.formats import brat
from scorer.kinds.base import Gold, Task
from scorer.kinds.retrieval import Retrieval
from scorer.organize import overlap
from scorer.read import standoff
from scorer.read.layout import LINE, Layout
from scorer.read.standoff import document_at
from scorer.read.table import Table
from scorer.suites import config as configs
from scorer.suites import giveaways
from scorer.suites.folder import Suite

Files = dict[str, str | bytes | Path]  # the content, or a file to copy
_DRAWS = 50  # attempts to draw a placeholder run that differs from the others; a tiny test set may have none


def config_of(suite: Suite, tasks: dict[str, Task]) -> configs.Config:
    groups = {name: members for name, members in suite.config.groups.items() if set(members) <= tasks.keys()}
    return replace(suite.config, tasks=tasks, groups=groups)


def blind(suite: Suite, log: Log) -> Files:
    """Return a pack. Its test files are rewritten from ids, tokens and texts, so nothing else can leak."""
    files: Files = {}
    tasks = {}
    for name in suite.tasks:
        gold = suite.gold(name)
        items = without_labels(suite, gold, log.about(name))
        log.problems.extend(suite.doubts(name))
        paths = _add_inputs(files, gold, items)
        parts = _add_train_and_dev(files, suite, gold.task, log.about(name))
        tasks[name] = _blind_task(suite, gold.task, paths, parts)
    files[configs.FILE] = configs.dumps(replace(config_of(suite, tasks), blind=True))
    return files


def _add_inputs(files: Files, gold: Gold, items: Items) -> dict[str, str]:
    """Add a task's test inputs to the files, and return their paths by slice."""
    alignment = gold.task.kind.alignment
    is_brat = gold.layout.format == brat.NAME and items.text_name is not None
    paths = _gold_paths(gold.task, "" if is_brat else alignment.pack_suffix(items))
    for part, path in paths.items():
        inputs = items.part(part) if part else items
        if is_brat:
            for key, text in zip(inputs.keys, inputs.texts["text"], strict=True):
                files[f"{path}/{key}{standoff.TEXT}"] = text
        else:
            files[path] = alignment.write_inputs(inputs)
    return paths


def _add_train_and_dev(files: Files, suite: Suite, task: Task, log: Log) -> dict[str, str]:
    """Add copies of a task's train and dev files, and return their paths by part."""
    paths = {}
    for part, source in (("train", task.train), ("dev", task.dev)):
        if not source:
            continue
        file = part_file(suite, source)
        paths[part] = f"{part}/{task.name}{_suffix_of(source)}"
        files.update(_copied(file, paths[part]))
        if cleaned := overlap.without_test_items(suite, file):
            files[paths[part]], count = cleaned
            log.add("adapted", f"Left {counted(count, 'test item')} out of the pack's copy of {source}.")
    return paths


def _blind_task(suite: Suite, task: Task, paths: dict[str, str], parts: dict[str, Any]) -> Task:
    """Return the task for the pack's suite.toml. Only train and dev files still need the gold's settings."""
    if not isinstance(task.kind, Retrieval):  # a retrieval layout is only the format, which the pack needs
        task = replace(task, gold_layout=suite.tasks[task.name].gold_layout if parts else Layout())
    if not parts:
        task = replace(task, unlabelled=())
    return replace(
        task,
        kind=task.kind.for_a_pack(),
        inputs=None,
        provisional=bool(suite.doubts(task.name)),
        questions=(),
        gold=paths.get("", paths),
        build="",
        **parts,
    )


def require_same_items(pack: Suite, suite: Suite) -> None:
    """Raise unless the pack has the gold's items and classes, so that a run for one fits the other."""
    for name in suite.tasks:
        public = pack.gold(name)
        gold = suite.gold(name)
        if public.task.kind.known() != gold.task.kind.known():
            raise ScorerError(
                f"The pack of {name} has other classes than its gold. Set `labels` and `scheme`."
            )
        if not gold.task.kind.alignment.have_the_same_items(public.test_set, gold.test_set):
            sizes = f"{len(public.test_set):,} items, and its gold as {len(gold.test_set):,}"
            raise ScorerError(
                f"The pack of {name} does not read back: it reads as {sizes}. Please report it."
            )


def _suffix_of(file: str) -> str:
    """Return a file's suffix. That of a gzipped file has two parts, such as `.tsv.gz`."""
    count = 2 if file.endswith(".gz") else 1
    return "".join(PurePath(file).suffixes[-count:])


def _gold_paths(task: Task, suffix: str | None = None) -> dict[str, str]:
    """Return each slice's path in a new folder. Without `suffix`, each file keeps the suffix that it has."""
    paths = {}
    for part, file in task.gold_files.items():
        stem = f"{task.name}/{part}" if part else task.name
        paths[part] = stem + (_suffix_of(file) if suffix is None else suffix)
    return paths


def _copied(source: Path, path: str) -> Files:
    """Return a file under a new path, or the files of a folder in BRAT's format."""
    if source.is_dir():
        return {f"{path}/{file.name}": file for file in standoff.files_in(source)}
    return {path: source}


def part_file(suite: Suite, path: str) -> Path:
    """Return the path of a task's train or dev part."""
    file = suite.root / path
    if not file.exists():
        raise ScorerError(f"{file} is named as a train or dev part, but does not exist.")
    if suite.is_gold(file):
        raise ScorerError(f"{file} is named as a train or dev part, but is a task's gold.")
    return file


def without_labels(suite: Suite, gold: Gold, log: Log) -> Items:
    """Return what participants get. Unscored items are included, so as not to reveal which are scored."""
    if gold.values is None:
        return gold
    items = gold.test_set
    shown = giveaways.columns(suite, gold.task.name)
    slices = items.slices if suite.shows_slices(gold.task.name) else {}
    _report_columns(suite, gold, shown, log)
    if items.slices and not slices:
        log.add("label-leak", "Left out the slices, since an item's slice reveals or narrows down its label.")
    texts = {name: items.texts[name] for name in shown}
    return replace(items.bare(), texts=texts, slices=slices)


def _report_columns(suite: Suite, gold: Gold, shown: list[str], log: Log) -> None:
    """Report the columns that the pack leaves out, and those that it shows but another task withholds."""
    dropped = [name for name in gold.test_set.texts if name not in shown]
    if dropped and gold.task.inputs is None:
        remedy = "To choose the columns yourself, list them as `inputs` in suite.toml."
        log.add("adapted", f"Left out {listed(dropped)}, which could give labels away. {remedy}")
    _report_withheld_elsewhere(suite, gold.task.name, shown, log)
    if others := _other_columns_of_tokens(suite, gold):
        message = f"The pack has only the tokens, and not {listed(others)}."
        log.add("adapted", f"{message} If systems need those as inputs, hand them out separately.")


def _report_withheld_elsewhere(suite: Suite, task: str, shown: list[str], log: Log) -> None:
    if not giveaways.is_secret(suite, task):
        return
    for other in suite.siblings(task):
        if names := [name for name in shown if giveaways.withholds(other, name)]:
            message = f"The pack has {listed(names)}, which {other.task.name} withholds from the same items."
            log.add("label-leak", f"{message} List it in the `inputs` of both tasks, or of neither.")


def _other_columns_of_tokens(suite: Suite, gold: Gold) -> list[str]:
    """Return the columns of a tagging gold that are filled, and are neither its tokens nor its tags."""
    alignment = gold.task.kind.alignment
    if not isinstance(alignment, Tokens) or gold.layout.format or suite.in_memory:
        return []
    table = alignment.table(document_at(suite.path(gold.task.name)), gold.layout)
    return _unused_columns(table, gold.layout)


def _unused_columns(table: Table, layout: Layout) -> list[str]:
    used_columns = [
        layout.text,
        layout.label,
        layout.slice,
        None if layout.sentence == LINE else layout.sentence,
    ]
    taken = {place for column in used_columns for place in table.places(column)}
    return [
        table.name(place) or f"column {place + 1}"
        for place in range(table.width)
        if place not in taken
        and table.role(place) not in ("id", "index")
        and set(table.texts(place)) - {"", "_"}
    ]


def template(suite: Suite) -> Files:
    files: Files = {}
    for name in suite.tasks:
        gold = suite.gold(name)
        for seed, run in enumerate(placeholder_files(suite, gold), 1):
            files |= {f"{name}/seed{seed}{ending}": content for ending, content in run.items()}
    return files


def has_runs_in_brat(gold: Gold) -> bool:
    """Return whether a task's runs are in BRAT's format, so that its template has a folder for each run."""
    run_layout = gold.task.run_layout
    has_brat_gold = gold.layout.format == brat.NAME and run_layout == Layout()
    return gold.task.kind.name == "spans" and (run_layout.format == brat.NAME or has_brat_gold)


def placeholder_files(suite: Suite, gold: Gold) -> list[dict[str, str]]:
    """Return each run's files. A key is the end of the file's path, after the name of the run."""
    items = without_labels(suite, gold, Log())
    alignment = gold.task.kind.alignment
    runs = _placeholder_runs(gold)
    if has_runs_in_brat(gold):
        return [brat.folder(items.keys, run[LABEL], items.texts.get(items.text_name or "")) for run in runs]
    return [
        {alignment.suffix: alignment.write_run(items, run, gold.task.layout(of_a_run=True))} for run in runs
    ]


def _placeholder_runs(gold: Gold) -> list[dict[str, list[str]]]:
    """Draw random runs that depend only on the task's name, size and settings, and never on its labels.

    If the test set is large enough, no run is constant and no two runs are the same.
    """
    task = gold.task
    names = _run_fields(task)
    runs: list[dict[str, list[str]]] = []
    stream = np.random.PCG64(crc32(task.name.encode()))
    for _ in range(task.runs):
        for _ in range(_DRAWS):
            uniform = (stream.random_raw(len(gold.test_set)) >> np.uint64(11)) / 2.0**53
            run = {name: gold.fields[name].placeholders(uniform) for name in names}
            if run not in runs and all(len(set(cells)) > 1 for cells in run.values()):
                break
        runs.append(run)
    return runs


def _run_fields(task: Task) -> list[str]:
    names = list(task.run_layout.fields)
    if task.needs_scores and SCORE not in names:
        names.append(SCORE)
    return names or [LABEL]


def reference(suite: Suite) -> Files:
    """Return exact copies of the gold and of the custom metrics' code, so the fingerprint stays the same."""
    files: Files = {}
    tasks = {}
    for name, task in suite.tasks.items():
        paths = _gold_paths(task)
        for part, path in suite.paths(name).items():
            files |= _copied(path, paths[part])
        tasks[name] = replace(task, gold=paths.get("", paths), train=None, dev=None, build="")
    return files | code(suite) | {configs.FILE: configs.dumps(config_of(suite, tasks))}


def code(suite: Suite) -> Files:
    """Return the Python files of the suite's custom metrics."""
    return {file: suite.code(file) for task in suite.tasks.values() for file in task.code_files}


def write(files: Files, out: Path) -> None:
    with new_folder(out) as staged:
        for path, content in files.items():
            (staged / path).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, staged / path)
            else:
                (staged / path).write_bytes(content.encode() if isinstance(content, str) else content)

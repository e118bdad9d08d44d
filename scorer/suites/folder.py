"""A suite on disk. Each task's gold is read when it is first needed, and once."""

from __future__ import annotations

import filecmp
import os
import shlex
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import isnan
from pathlib import Path

import numpy as np

from scorer import formats
from scorer.align.base import GoldFile
from scorer.align.tokens import NO_TAG
from scorer.base.problems import GoldNotBuilt, Log, Problem, Refusal, ScorerError, doubts, has_errors
from scorer.formats import template, trec
from scorer.formats.base import Wanted
from scorer.kinds import gold as golds
from scorer.kinds.base import Gold, Pair, Task
from scorer.metrics.base import Metric
from scorer.read import standoff
from scorer.read.document import Document, decode, read_bytes
from scorer.read.layout import Layout
from scorer.read.standoff import document_at
from scorer.suites import config as configs
from scorer.suites import fingerprint, leaks
from scorer.suites.config import Config
from scorer.suites.memory import GoldInMemory


@dataclass(frozen=True, eq=False)
class Suite:
    root: Path
    config: Config
    is_single_file: bool = False  # drafted from one gold file, so that file names need not name a task
    notes: tuple[Problem, ...] = ()
    split: str = "test"
    others: tuple[Config, ...] = ()  # the suites that it was chosen over
    in_memory: GoldInMemory | None = None  # the gold, if it is in memory and not in a file
    _read: dict[str, tuple[Gold | None, list[Problem]]] = field(default_factory=dict)
    _shown: dict[str, list[str]] = field(default_factory=dict, init=False)
    _shows_slices: dict[str, bool] = field(default_factory=dict, init=False)

    @classmethod
    def open(cls, root: Path) -> Suite:
        file = root / configs.FILE
        try:
            config = configs.parse(decode(read_bytes(file)), str(file))
        except Refusal as refusal:
            raise configs.Faults(str(file), [refusal.message]) from None
        tasks = {name: _with_its_format(task, root) for name, task in config.tasks.items()}
        return cls(root, replace(config, tasks=tasks))

    @property
    def name(self) -> str:
        return self.config.name

    @property
    def tasks(self) -> Mapping[str, Task]:
        return self.config.tasks

    def paths(self, task: str) -> dict[str, Path]:
        """Return the paths of the task's gold, by slice."""
        return {name: self.root / file for name, file in self.tasks[task].gold_files.items()}

    def path(self, task: str) -> Path:
        """Return the task's first gold file, or the first that is missing."""
        return min(self.paths(task).values(), key=Path.exists)

    def code(self, file: str) -> bytes:
        path = self.root / file
        if not path.is_file() or not path.resolve().is_relative_to(self.root.resolve()):
            raise ScorerError(f"The suite's metric is in {path}, which is not a file in the suite's folder.")
        return path.read_bytes()

    def with_tasks(self, tasks: Mapping[str, Task]) -> Suite:
        """Return the suite with only these tasks, whose gold will be read again."""
        return replace(self, config=replace(self.config, tasks=tasks), _read={})

    def with_code(self) -> Suite:
        """Return the suite with the Python code of its custom metrics loaded."""

        def ready(metric: Metric[Pair]) -> Metric[Pair]:
            return metric.with_code(self.code(metric.code_file)) if metric.code_file else metric

        if self.config.blind or not any(task.code_files for task in self.tasks.values()):
            return self
        tasks = {
            name: replace(task, metric=ready(task.metric), report=tuple(map(ready, task.report)))
            for name, task in self.tasks.items()
        }
        return self.with_tasks(tasks)

    @cached_property
    def built(self) -> list[str]:
        return [task for task in self.tasks if self.in_memory or _is_there(self.path(task))]

    @cached_property
    def _stats(self) -> list[os.stat_result]:
        return [
            path.stat() for task in self.built for path in self.paths(task).values() if not self.in_memory
        ]

    def is_gold(self, file: Path) -> bool:
        """Return whether the file is a task's gold, under whatever name."""
        status = file.stat()
        return any(os.path.samestat(status, gold) for gold in self._stats)

    def holds_the_gold_of(self, task: str, file: Path) -> bool:
        """Return whether the file is one of the task's gold files, or a copy of one."""
        return any(path.exists() and _is_same(path, file) for path in self.paths(task).values())

    def how_to_build(self, task: str) -> str:
        command = self.tasks[task].build
        if not command and not self.tasks[task].gold:
            return (
                f"{task} has no {self.split} part. "
                f"Choose another task, or name its file as `{self.split}` in suite.toml."
            )
        if not command or self.config.blind:
            return f"The gold file of {task}, {self.path(task)}, does not exist."
        parent = self.root.parent
        where = "" if parent == Path("gold") else f" --gold {shlex.quote(str(parent))}"
        what = "gold" if self.split == "test" else f"{self.split} part"
        return f"The {what} of {task} is not built yet. Run:\n{command}{where}"

    def inspect(self, name: str) -> tuple[Gold | None, list[Problem]]:
        """Return the gold unless it has errors, and all problems that were found in it."""
        if name not in self._read:
            gold = None
            log = Log(task=name, file=str(self.path(name)))
            try:
                gold = self._gold(self.tasks[name], log)
            except Refusal as refusal:
                log.refuse(refusal)
            self._read[name] = None if has_errors(log.problems) else gold, log.problems
        return self._read[name]

    def _gold(self, task: Task, log: Log) -> Gold | None:
        blind = self.config.blind
        documents = {
            part: _document(path, self.in_memory, log) for part, path in self.paths(task.name).items()
        }
        if self.config.format == 1 and not blind:
            first, _ = next(iter(documents.values()))
            task = _from_format_1(task, first, log)
        task = replace(task, runs_need_column=self.config.format > 1)
        files = _gold_files(task, documents, blind)
        if len(files) < len(documents):
            return None
        gold = None  # it stays None if `locating` logs a refusal and suppresses it
        with ExitStack() as stack:
            for document, file_log in documents.values():
                stack.enter_context(document.locating(file_log))
            names = [str(file_log.file) for _, file_log in documents.values()]
            gold = golds.read(task, files, names, blind, log)
        if gold is not None:
            _check(task, gold, blind, log)
        return gold

    def gold(self, task: str) -> Gold:
        if task not in self.built:
            raise (GoldNotBuilt if self.tasks[task].build else ScorerError)(self.how_to_build(task))
        gold, problems = self.inspect(task)
        if gold is None:
            errors = [problem for problem in problems if problem.severity == "error"][:5]
            lines = [
                "Cannot read the gold file." if self.is_single_file else f"Cannot read the gold of {task}."
            ]
            lines += [f"{error.place}: {error.message}" for error in errors]
            raise ScorerError("\n".join(lines), errors[0].remedies, task)
        return gold

    def with_more_labels(self, name: str, labels: Collection[str]) -> Gold | None:
        """Return the task's gold with these labels too, or None if they conflict with its other keys."""
        task = self.gold(name).task
        wider = replace(task, kind=task.kind.with_more_labels(labels))
        return self.with_tasks({name: wider}).inspect(name)[0]

    def doubts(self, task: str) -> list[Problem]:
        """Return the warnings that the task's gold may have been read wrongly."""
        warnings = doubts([*(note for note in self.notes if note.task == task), *self.inspect(task)[1]])
        if self.tasks[task].provisional or self.tasks[task].questions:
            from scorer.infer import labels

            labels.review_keys(self.tasks[task], Log(warnings, task))
        return warnings

    def shown(self, task: str) -> list[str]:
        """Return the columns of the task's gold that participants get."""
        if task not in self._shown:
            self._shown[task] = leaks.inputs(self.gold(task), self.siblings(task))
        return self._shown[task]

    def shows_slices(self, task: str) -> bool:
        """Return whether participants get to see each item's slice."""
        if task not in self._shows_slices:
            on_the_same_items = [self.gold(task), *self.siblings(task)]
            self._shows_slices[task] = not any(map(leaks.withholds_slices, on_the_same_items))
        return self._shows_slices[task]

    def siblings(self, task: str) -> list[Gold]:
        """Return the gold of the other tasks that read one of this task's files, or a copy of one."""
        paths = self.paths(task).values()
        names = [
            name
            for name in self.built
            if name != task and any(_is_same(a, b) for a in paths for b in self.paths(name).values())
        ]
        return [gold for name in names if (gold := self.inspect(name)[0]) is not None]

    def ready(self, log: Log) -> Suite:
        """Read all gold, and return the suite without the tasks that are not built. Raise if none is."""
        waiting = [
            name
            for name, task in self.tasks.items()
            if (task.build or not task.gold) and name not in self.built
        ]
        for name in self.tasks:
            if name in waiting and self.built:
                message = f"Left out. {self.how_to_build(name)}"
                log.about(name).add("not-built", message, commands=message.count("\n"))
            else:
                self.gold(name)
        return replace(
            self, config=replace(self.config, tasks={name: self.tasks[name] for name in self.built})
        )

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        by_task = {}
        for name in self.built:
            try:
                files = [
                    part.encode() + (self.in_memory.as_json if self.in_memory else _content(path))
                    for part, path in self.paths(name).items()
                ]
                code = self.tasks[name].metric.code_file
                if code and not self.config.blind:
                    files.append(self.code(code))
                by_task[name] = fingerprint.of_task(self.tasks[name], files)
            except Refusal as refusal:
                raise ScorerError(f"{self.path(name)}: {refusal.message}") from None
        return by_task

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint.of_suite(self.fingerprints, self.config.groups)


def _with_its_format(task: Task, root: Path) -> Task:
    """Return the task with the format `trec` if it ranks items, has no layout, and its gold holds qrels."""
    if not task.ranks_items or task.gold_layout != Layout() or task.column:
        return task
    with suppress(Refusal):
        if trec.has_qrels(document_at(root / next(iter(task.gold_files.values())))):
            table = task.table() | {"gold_layout": {"format": trec.NAME}}
            return configs.task_of(task.name, table)[0] or task
    return task


def _from_format_1(task: Task, document: Document, log: Log) -> Task:
    """Return a task of an old suite in the present format. A gold in the template's form needs no change."""
    if not task.column and _template_layout(task, document, blind=False):
        return task
    from scorer.infer import format_1

    return format_1.translated(task, document, log)


def _gold_files(
    task: Task, documents: Mapping[str, tuple[Document, Log]], blind: bool
) -> dict[str, GoldFile]:
    """Read each slice's document. A folder that cannot be read is logged and left out."""
    files = {}
    for part, (document, log) in documents.items():
        try:
            with document.locating(log):
                files[part] = gold_file(task, document, log, blind, part)
        except Refusal as refusal:
            where = f"In {log.file}: " if part else ""
            raise Refusal(refusal.code, where + refusal.message, refusal.line, refusal.remedies) from None
    return files


def gold_file(task: Task, document: Document, log: Log, blind: bool = False, part: str = "") -> GoldFile:
    """Return the items and the cells of one gold file. `part` names its slice, if each slice has a file."""
    if blind:  # a blind pack's layout describes only its train and dev parts
        task = replace(task, gold_layout=Layout(), column=None)
    document, given = formats.applied(document, task.layout(of_a_run=False), Wanted(task.kind.name), log)
    layout = _template_layout(task, document, blind) if given.format is None else None
    if layout and not part and (blind or task.kind.name != "spans"):
        return task.kind.read_gold(task, document, replace(layout, whole_rows=given.whole_rows), blind, log)
    from scorer.infer import gold, labels

    if task.inferred_layout:
        layout = replace(task.inferred_layout, whole_rows=given.whole_rows)
    elif layout is None:
        form = "list" if task.kind.name == "text" else task.kind.alignment.form
        layout = gold.layout_of(document, given, form, gold.GoldEvidence.of(task, blind), log)
    file = task.kind.read_gold(task, document, replace(layout, whole_rows=given.whole_rows), blind, log)
    labels.review_file(task, document, file, part, log)
    return file


def _template_layout(task: Task, document: Document, blind: bool) -> Layout | None:
    """Return the layout if the gold is in the form that the scorer writes, or if its kind has only one."""
    if task.kind.alignment.has_a_fixed_form:
        return task.gold_layout
    if task.gold_layout != Layout() or task.inferred_layout:
        return None
    if task.kind.alignment.form == "token":
        return template.of_gold_tokens(document, [NO_TAG] if blind else task.kind.known().labels)
    may_have_decimal_commas = task.kind.name == "regression" and not task.table().get("range")
    if _column_applies(task, document) or may_have_decimal_commas:
        return None
    return template.of_gold_rows(document, blind)


def _column_applies(task: Task, document: Document) -> bool:
    """Return whether the task's `column` refers to this file. In a built gold, it may be the source's."""
    if task.column is None:
        return False
    names = document.text.partition("\n")[0].split("\t")
    return isinstance(task.column, int) or task.column in names or not task.build


def _check(task: Task, gold: Gold, blind: bool, log: Log) -> None:
    """Check a gold that has no errors so far, and warn of values that may not be labels."""
    if not has_errors(log.problems):
        _check_usable(gold, log)
    if not has_errors(log.problems) and not blind and not _is_described(task, gold):
        from scorer.infer import labels

        labels.review(gold, log)


def _is_described(task: Task, gold: Gold) -> bool:
    """Return whether the task's keys say which values its gold may have, so that they need no review."""
    if task.kind.alignment.has_a_fixed_form:
        return True
    if task.ranks_items:
        return False
    if task.kind.name == "regression":
        bounds = task.table().get("range")
        return bounds is not None and bool(gold.truth.min() >= bounds[0] and np.ptp(gold.truth) > 0)
    return not gold.task.found_labels


def _is_there(path: Path) -> bool:
    return path.is_file() or (path.is_dir() and bool(standoff.files_in(path)))


def _content(path: Path) -> bytes:
    """Return the bytes of a gold file, or the names and bytes of a folder's files."""
    if not path.is_dir():
        return read_bytes(path)
    return b"\0".join(os.fsencode(file.name) + b"\0" + read_bytes(file) for file in standoff.files_in(path))


def _is_same(a: Path, b: Path) -> bool:
    return a.samefile(b) or filecmp.cmp(a, b, shallow=False)


def _document(path: Path, in_memory: GoldInMemory | None, log: Log) -> tuple[Document, Log]:
    try:
        return in_memory.document if in_memory else document_at(path), log.about(file=str(path))
    except Refusal as refusal:
        where = "" if log.file == str(path) else f"In {path}: "
        raise Refusal(refusal.code, where + refusal.message, refusal.line) from None


def _check_usable(gold: Gold, log: Log) -> None:
    task = gold.task
    for fault in task.faults():
        log.add("broken-gold", fault)
    if gold.values is None and task.kind.needs_labels and not task.kind.known().labels:
        log.add("broken-gold", "A blind pack must list each task's labels.")
    if gold.values is None or has_errors(log.problems) or not task.metric.is_ready:
        return
    if isnan(gold.perfect.score(task.metric)):
        message = f"{task.metric.title} does not exist for this gold, whose labels vary too little."
        log.add("broken-gold", f"{message} Choose another metric.")

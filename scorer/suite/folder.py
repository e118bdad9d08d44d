"""A suite on disk. Each task's gold is read when it is first needed, and once."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from scorer.errors import GoldNotBuilt, ScorerError
from scorer.formats.document import Document
from scorer.formats.text import decode
from scorer.kinds import KINDS, official_metric
from scorer.problems import Log, Problem, Refusal, has_errors
from scorer.suite import config as configs
from scorer.suite.config import Config
from scorer.task import Gold, Task


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refusal("unreadable", f"Cannot read the file: {error.strerror}.") from None


@dataclass(frozen=True, eq=False)
class Suite:
    root: Path
    config: Config
    lone_file: bool = False  # drafted from one gold file, so that file names need not name a task
    notes: tuple[Problem, ...] = ()
    _read: dict[str, tuple[Gold | None, list[Problem]]] = field(default_factory=dict)

    @classmethod
    def open(cls, root: Path) -> Suite:
        file = root / configs.FILE
        try:
            return cls(root, configs.parse(decode(read_bytes(file)), str(file)))
        except Refusal as refusal:
            raise configs.Faults(str(file), [refusal.message]) from None

    @property
    def name(self) -> str:
        return self.config.name

    @property
    def tasks(self) -> Mapping[str, Task]:
        return self.config.tasks

    def path(self, task: str) -> Path:
        return self.root / self.tasks[task].gold

    @cached_property
    def built(self) -> list[str]:
        return [task for task in self.tasks if self.path(task).is_file()]

    @cached_property
    def _stats(self) -> list[os.stat_result]:
        return [self.path(task).stat() for task in self.built]

    def is_gold(self, file: Path) -> bool:
        """Under whatever name."""
        found = file.stat()
        return any(os.path.samestat(found, gold) for gold in self._stats)

    def how_to_build(self, task: str) -> str:
        command = self.tasks[task].build
        if not command or self.config.blind:
            return f"The gold file of {task}, {self.path(task)}, does not exist."
        parent = self.root.parent
        where = "" if parent == Path("gold") else f" --gold {shlex.quote(str(parent))}"
        return f"The gold of {task} is not built yet. Run: {command}{where}"

    def inspect(self, name: str) -> tuple[Gold | None, list[Problem]]:
        """The gold unless it has errors, and all that was found in it."""
        if name not in self._read:
            task, gold, log = self.tasks[name], None, Log(task=name, file=str(self.path(name)))
            try:
                document = Document.of(task.gold, read_bytes(self.path(name)))
                gold = KINDS[task.kind].read_gold(document, task, self.config.blind, log)
                if not has_errors(log.problems):
                    _check_usable(gold, log)
            except Refusal as refusal:
                log.refuse(refusal)
            self._read[name] = None if has_errors(log.problems) else gold, log.problems
        return self._read[name]

    def gold(self, task: str) -> Gold:
        if task not in self.built:
            raise (GoldNotBuilt if self.tasks[task].build else ScorerError)(self.how_to_build(task))
        gold, problems = self.inspect(task)
        if gold is None:
            errors = [f"{p.place}: {p.message}" for p in problems if p.severity == "error"]
            raise ScorerError("\n".join([f"The gold of {task} is broken.", *errors[:5]]))
        return gold

    def ready(self, log: Log) -> Suite:
        """With all its gold read, and without the built-in tasks that are not built, as long as some are."""
        waiting = [name for name, task in self.tasks.items() if task.build and name not in self.built]
        for name in self.tasks:
            if name in waiting and self.built:
                log.about(name).add("not-built", f"Left out. {self.how_to_build(name)}")
            else:
                self.gold(name)
        return replace(
            self, config=replace(self.config, tasks={name: self.tasks[name] for name in self.built})
        )

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        """Of each gold file, whatever its line ends, and of the settings that can move a score."""
        found = {}
        for name in self.built:
            t = self.tasks[name]
            settings = [
                t.kind,
                t.metric,
                t.runs,
                t.labels,
                t.abstain,
                t.positive,
                t.numbered,
                t.column,
                t.multiword,
            ]
            try:
                data = read_bytes(self.path(name)).replace(b"\r\n", b"\n")
            except Refusal as refusal:
                raise ScorerError(f"{self.path(name)}: {refusal.message}") from None
            found[name] = sha256(json.dumps(settings).encode() + data).hexdigest()[:12]
        return found

    @cached_property
    def fingerprint(self) -> str:
        return sha256(
            json.dumps([self.fingerprints, self.config.groups], sort_keys=True).encode()
        ).hexdigest()[:12]


def _check_usable(gold: Gold, log: Log) -> None:
    task, kind = gold.task, KINDS[gold.task.kind]
    for fault in configs.task_faults(task):
        log.add("broken-gold", fault)
    if max(task.multiword, default=0) > len(gold):
        log.add(
            "broken-gold", f"'multiword' names token {max(task.multiword):,}, but there are {len(gold):,}."
        )
    if gold.values is None and "labels" in kind.settings and not task.labels:
        log.add("broken-gold", "A blind pack must list each task's labels.")
    if gold.values is not None and not has_errors(log.problems):
        perfect = kind.score(kind.tally(gold, gold.values), task.metric)
        if perfect != perfect:
            message = (
                f"{official_metric(task).title} does not exist for this gold: it is constant, or not BIO."
            )
            log.add("broken-gold", f"{message} Choose another metric.")

"""From `--gold` and `--suite` to one suite."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from scorer.base.problems import ScorerError, listed, quoted, require, suggestion
from scorer.read import standoff
from scorer.read.paths import Names
from scorer.suites import builtin, memory, parts, told
from scorer.suites.config import FILE, Config
from scorer.suites.folder import Suite
from scorer.suites.memory import RunAtHand

Pathlike = str | os.PathLike[str]


@dataclass(frozen=True)
class GoldSource:
    gold: Pathlike | None = None
    suite: str | None = None
    keys: Mapping[str, Any] = field(default_factory=dict)  # of a task, as the caller gives them
    allow_code: bool = False
    split: str = "test"
    run: Callable[[], RunAtHand | None] = lambda: None  # which helps to read a lone gold file
    edits: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # of suite.toml to try, by task
    holds_the_run: bool = False  # the gold's file or table has the predictions too
    held: memory.Held | None = None  # the gold, where it is in memory
    instead: tuple[Any, ...] = ()  # metrics to score by, in place of a suite's own

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> GoldSource:
        """Return the source that a command's options or a function's arguments name."""
        gold: Any = given.get("gold")
        held = None
        keys = dict[str, Any]()
        if isinstance(gold, Iterable) and not isinstance(gold, str | bytes):
            held, keys = memory.held(gold, given.get("metric"))
            gold = memory.PATH
        require("gold", gold, str | os.PathLike | None, "a path, or a list of labels")
        require("keys", given.get("keys"), Mapping | None, "a dict of a task's keys")
        require("metric", given.get("metric"), str | dict | None, "one name, or a dict of a name and options")
        for name in ("suite", "kind"):
            require(name, given.get(name), str | None, "one name")
        keys |= {name: given[name] for name in ("kind", "metric", "positive") if given.get(name) is not None}
        keys |= {"report": metrics_in(given["report"])} if given.get("report") else {}
        keys = told.merged(told.merged(keys, given.get("keys") or {}), told.parsed(given.get("settings", ())))
        for name, layout in (("column", "run_layout"), ("gold_column", "gold_layout")):
            require(name, column := given.get(name), str | int | None, "a column's name or number")
            if column is not None:
                number = isinstance(column, str) and column.lstrip("-").isdecimal()
                keys = told.merged(keys, {layout: {"label": int(column) if number else column}})
        told.check(keys)
        return cls(
            gold,
            given.get("suite"),
            keys,
            bool(given.get("allow_code")),
            given.get("split") or "test",
            held=held,
            edits=given.get("edits", {}),
        )

    @property
    def path(self) -> Path:
        return Path(self.gold or os.environ.get("SCORER_GOLD") or "gold")

    @property
    def is_lone_file(self) -> bool:
        is_one_folder = standoff.is_folder(self.path) and not (self.path / FILE).exists()
        return bool(self.held) or is_one_folder or (self.path.is_file() and self.path.name != FILE)

    def folders(self) -> list[Path]:
        path = self.path.parent if self.path.name == FILE else self.path
        return (
            [path] if (path / FILE).is_file() else sorted(file.parent for file in path.glob(f"[!.]*/{FILE}"))
        )

    def _on_disk(self) -> list[Suite]:
        if self.is_lone_file:
            from scorer.suites import draft

            return [draft.suite_of(self.path, self.keys, run=self.run(), held=self.held)]
        if "kind" in self.keys or "metric" in self.keys:
            raise ScorerError(
                "A kind or a metric can be given only with one gold file. A suite sets its own."
            )
        folders = self.folders()
        return list(map(Suite.open, [folder for folder in folders if folder.name == self.suite] or folders))

    def candidates(self) -> list[Suite]:
        """Return the suites on disk and, in a folder of suites, those that could be built there."""
        suites = self._on_disk()
        if not any(suite.lone_file or suite.root in (self.path, self.path.parent) for suite in suites):
            taken = {name for suite in suites for name in (suite.name, suite.root.name)}
            suites += [
                Suite(self.path / name, builtin.definition(name))
                for name in builtin.NAMES
                if name not in taken
            ]
        if self.suite is None:
            return suites
        named = [s for s in suites if s.root.name == self.suite] or [
            s for s in suites if s.name == self.suite
        ]
        if not named:
            names = [suite.name for suite in suites]
            raise ScorerError(f"{self.path} has no suite {quoted(self.suite)}. Choose from {listed(names)}.")
        return named

    def as_told(self, suite: Suite) -> Suite:
        for name in self.edits.keys() & suite.tasks.keys():
            suite = suite.with_tasks(
                {**suite.tasks, name: told.with_keys(suite.tasks[name], self.edits[name])}
            )
        suite = told.applied(suite, self.keys)
        suite = parts.of(told.scored_by(suite, self.instead), self.split)
        return suite.with_code() if self.allow_code else suite

    def nothing_there(self) -> ScorerError:
        finding = f"{self.path} holds no {FILE}" if self.path.exists() else f"there is no gold at {self.path}"
        return ScorerError(
            f"Found no suite: {finding}. Name your gold, build a suite with "
            f"`score-submission gold fetch {'|'.join(builtin.NAMES)}`, "
            "or draft one with `score-submission gold init`.",
            [{"gold": ...}],
        )

    @classmethod
    def by_any_metric(cls, given: Mapping[str, Any]) -> GoldSource:
        """Return the source with the given metrics in place of its suite's own."""
        metrics = metrics_in(given.get("metric"))
        source = cls.of({**given, "metric": None})
        if source.is_lone_file and metrics:
            return cls.of({**given, "metric": metrics[0]})
        return replace(source, instead=tuple(metrics))

    def one(self) -> Suite:
        """Return the only suite, for a command that has no submission to tell which."""
        suites = self.candidates()
        there = [suite for suite in suites if (suite.root / FILE).exists() or suite.lone_file]
        if len(there) > 1:
            raise _several(there)
        if not there and self.suite is None:
            raise self.nothing_there()
        return self.as_told((there or suites)[0])

    def having(self, task: str | None) -> Suite:
        """Return the suite of this task, or the only one."""
        return self.one() if task is None else self.fitting(lambda _: set(), [task])

    def fitting(self, tasks_named: Callable[[Suite], set[str]], wanted: Sequence[str]) -> Suite:
        """Return the suite of which the most tasks are named."""
        suites = self.candidates()
        best = self._most_named(suites, tasks_named, wanted)
        others = tuple(suite.config for suite in suites if suite is not best and suite.name != best.name)
        return replace(self.as_told(best), others=others)

    def _most_named(
        self, suites: list[Suite], tasks_named: Callable[[Suite], set[str]], wanted: Sequence[str]
    ) -> Suite:
        for task in wanted:
            known = [name for suite in suites for name in (*suite.tasks, *suite.config.groups)]
            suites = [suite for suite in suites if tasks_in(suite, [task])]
            if not suites:
                raise ScorerError(
                    f"There is no task {quoted(task)}.{suggestion(task, known) or ' ' + listed(known, 30)}"
                )
        if len(suites) == 1:
            return suites[0]
        votes = {suite: (bool(wanted) or len(tasks_named(suite)), bool(suite.built)) for suite in suites}
        best = [suite for suite in suites if votes[suite] == max(votes.values())]
        if not any(votes[best[0]]):
            raise self.nothing_there()
        if len(best) > 1 and votes[best[0]][0]:
            raise _several(best)
        if len(best) > 1:  # no task is named, which is the submission's fault: offer it all the names
            return Suite(
                self.path, Config("", {name: t for suite in best for name, t in suite.tasks.items()})
            )
        return best[0]


def metrics_in(metric: Any) -> list[Any]:
    metrics = list(metric) if isinstance(metric, list | tuple) else [metric] if metric else []
    for one in metrics:
        require("metric", one, str | dict, "a name, a dict of a name and options, or a list of those")
    return metrics


def _several(suites: list[Suite]) -> ScorerError:
    names = [suite.root.name for suite in suites]
    return ScorerError(
        f"Several suites fit: {listed(names)}. Choose one.", [{"suite": name} for name in names]
    )


def task_in(suite: Suite, name: str | None) -> str | None:
    """Return the one task with this name or alias."""
    tasks = Names(suite.tasks.values()).exact(name or "")
    return tasks[0] if len(tasks) == 1 else None


def tasks_in(suite: Suite, names: Sequence[str]) -> list[str]:
    """Return the tasks that these names of tasks and groups stand for."""
    tasks: list[str] = []
    for name in names:
        task = task_in(suite, name)
        tasks += [task] if task else suite.config.groups.get(name, ())
    return list(dict.fromkeys(tasks))


def only_task(suite: Suite, names: Sequence[str]) -> str | None:
    """Return the task that these names stand for, if it is exactly one."""
    tasks = tasks_in(suite, names)
    return tasks[0] if len(tasks) == 1 else None

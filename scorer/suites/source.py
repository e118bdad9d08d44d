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
from scorer.suites import builtin, memory, overrides, parts
from scorer.suites.config import FILE, Config
from scorer.suites.folder import Suite
from scorer.suites.memory import SampleRun

Pathlike = str | os.PathLike[str]


@dataclass(frozen=True)
class GoldSource:
    gold: Pathlike | None = None
    suite: str | None = None
    keys: Mapping[str, Any] = field(default_factory=dict)  # the task keys that the caller gives
    allow_code: bool = False
    split: str = "test"
    run: Callable[[], SampleRun | None] = lambda: None  # gets a run, to help read a gold without a suite
    edits: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # suite.toml keys to try, by task
    holds_the_run: bool = False  # the gold's file or table has the predictions too
    in_memory: memory.GoldInMemory | None = None  # the gold, if it is in memory
    metrics: tuple[Any, ...] = ()  # the metrics to score by, in place of those that the suite sets

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> GoldSource:
        """Return the source that a command's options or a function's arguments name."""
        gold: Any = given.get("gold")
        in_memory = None
        keys = dict[str, Any]()
        if isinstance(gold, Iterable) and not isinstance(gold, str | bytes):
            in_memory, keys = memory.gold_of(gold, given.get("metric"))
            gold = memory.PATH
        require("gold", gold, str | os.PathLike | None, "a path, or a list of labels")
        return cls(
            gold,
            given.get("suite"),
            _task_keys(given, keys),
            bool(given.get("allow_code")),
            given.get("split") or "test",
            in_memory=in_memory,
            edits=given.get("edits", {}),
        )

    @property
    def path(self) -> Path:
        return Path(self.gold or os.environ.get("SCORER_GOLD") or "gold")

    @property
    def is_single_file(self) -> bool:
        is_one_folder = standoff.is_folder(self.path) and not (self.path / FILE).exists()
        return bool(self.in_memory) or is_one_folder or (self.path.is_file() and self.path.name != FILE)

    def folders(self) -> list[Path]:
        path = self.path.parent if self.path.name == FILE else self.path
        if (path / FILE).is_file():
            return [path]
        return sorted(file.parent for file in path.glob(f"[!.]*/{FILE}"))

    def _on_disk(self) -> list[Suite]:
        if self.is_single_file:
            from scorer.suites import draft

            return [draft.suite_of(self.path, self.keys, run=self.run(), in_memory=self.in_memory)]
        if "kind" in self.keys or "metric" in self.keys:
            raise ScorerError(
                "A kind or a metric can be given only with one gold file. A suite sets them in suite.toml."
            )
        folders = self.folders()
        return list(map(Suite.open, [folder for folder in folders if folder.name == self.suite] or folders))

    def candidates(self) -> list[Suite]:
        """Return the suites on disk and, in a folder of suites, those that could be built there."""
        suites = self._on_disk()
        if not any(suite.is_single_file or suite.root in (self.path, self.path.parent) for suite in suites):
            suites += self._built_ins_beside(suites)
        return suites if self.suite is None else self._named(suites, self.suite)

    def _built_ins_beside(self, suites: list[Suite]) -> list[Suite]:
        """Return the built-in suites that are not among these, as they would be once built."""
        taken = {name for suite in suites for name in (suite.name, suite.root.name)}
        return [
            Suite(self.path / name, builtin.definition(name)) for name in builtin.NAMES if name not in taken
        ]

    def _named(self, suites: list[Suite], name: str) -> list[Suite]:
        """Return the suites whose folder has this name, or else those whose suite.toml has it."""
        named = [suite for suite in suites if suite.root.name == name]
        named = named or [suite for suite in suites if suite.name == name]
        if not named:
            names = [suite.name for suite in suites]
            raise ScorerError(f"{self.path} has no suite {quoted(name)}. Choose from {listed(names)}.")
        return named

    def with_overrides(self, suite: Suite) -> Suite:
        """Return the suite with the caller's keys, metrics and split applied."""
        for name in self.edits.keys() & suite.tasks.keys():
            suite = suite.with_tasks(
                {**suite.tasks, name: overrides.with_keys(suite.tasks[name], self.edits[name])}
            )
        suite = overrides.applied(suite, self.keys)
        suite = parts.of(overrides.scored_by(suite, self.metrics), self.split)
        return suite.with_code() if self.allow_code else suite

    def _no_suite(self) -> ScorerError:
        finding = f"{self.path} holds no {FILE}" if self.path.exists() else f"there is no gold at {self.path}"
        return ScorerError(
            f"Found no suite: {finding}. Name your gold, build a suite with "
            f"`score-submission gold fetch {'|'.join(builtin.NAMES)}`, "
            "or draft one with `score-submission gold init`.",
            [{"gold": ...}],
        )

    @classmethod
    def by_any_metric(cls, given: Mapping[str, Any]) -> GoldSource:
        """Return the source with the given metrics in place of those that its suite sets."""
        metrics = metrics_in(given.get("metric"))
        source = cls.of({**given, "metric": None})
        if source.is_single_file and metrics:
            return cls.of({**given, "metric": metrics[0]})
        return replace(source, metrics=tuple(metrics))

    def one(self) -> Suite:
        """Return the only suite, for a command that has no submission by which to choose one."""
        suites = self.candidates()
        existing = [suite for suite in suites if (suite.root / FILE).exists() or suite.is_single_file]
        if len(existing) > 1:
            raise _several(existing)
        if not existing and self.suite is None:
            raise self._no_suite()
        return self.with_overrides((existing or suites)[0])

    def having(self, task: str | None) -> Suite:
        """Return the suite of this task, or the only one."""
        return self.one() if task is None else self.fitting(lambda _: set(), [task])

    def fitting(self, tasks_named: Callable[[Suite], set[str]], wanted: Sequence[str]) -> Suite:
        """Return the suite that has the wanted tasks, or else the one with the most tasks named."""
        suites = self.candidates()
        best = self._most_named(_with_tasks(suites, wanted), tasks_named, bool(wanted))
        others = tuple(suite.config for suite in suites if suite is not best and suite.name != best.name)
        return replace(self.with_overrides(best), others=others)

    def _most_named(
        self, suites: list[Suite], tasks_named: Callable[[Suite], set[str]], has_wanted_tasks: bool
    ) -> Suite:
        """Return the suite with the most tasks named. In a tie, a suite that is built wins."""
        if len(suites) == 1:
            return suites[0]
        votes = {
            suite: (1 if has_wanted_tasks else len(tasks_named(suite)), bool(suite.built)) for suite in suites
        }
        most_named, is_built = max(votes.values())
        if not most_named and not is_built:
            raise self._no_suite()
        best = [suite for suite in suites if votes[suite] == (most_named, is_built)]
        if len(best) == 1:
            return best[0]
        if most_named:
            raise _several(best)
        # The submission names no task. That is its error, whose message should list the tasks of all suites.
        return _union(self.path, best)


def _task_keys(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Check the caller's options, and return the task keys that they set, on top of `defaults`."""
    require("keys", given.get("keys"), Mapping | None, "a dict of a task's keys")
    require("metric", given.get("metric"), str | dict | None, "one name, or a dict of a name and options")
    require("suite", given.get("suite"), str | None, "one name")
    require("kind", given.get("kind"), str | None, "one name")
    keys = dict(defaults)
    keys |= {name: given[name] for name in ("kind", "metric", "positive") if given.get(name) is not None}
    if given.get("report"):
        keys["report"] = metrics_in(given["report"])
    keys = overrides.merged(keys, given.get("keys") or {})
    keys = overrides.merged(keys, overrides.parsed(given.get("settings", ())))
    for name, layout in (("column", "run_layout"), ("gold_column", "gold_layout")):
        column = given.get(name)
        require(name, column, str | int | None, "a column's name or number")
        if isinstance(column, str) and column.removeprefix("-").isdecimal():
            column = int(column)
        if column is not None:
            keys = overrides.merged(keys, {layout: {"label": column}})
    overrides.check(keys)
    return keys


def _with_tasks(suites: list[Suite], wanted: Sequence[str]) -> list[Suite]:
    """Return the suites that have all of these tasks or groups, and raise if there is none."""
    for task in wanted:
        known = [name for suite in suites for name in (*suite.tasks, *suite.config.groups)]
        suites = [suite for suite in suites if tasks_in(suite, [task])]
        if not suites:
            hint = suggestion(task, known) or f" {listed(known, 30)}"
            raise ScorerError(f"There is no task {quoted(task)}.{hint}")
    return suites


def _union(root: Path, suites: list[Suite]) -> Suite:
    return Suite(root, Config("", {name: task for suite in suites for name, task in suite.tasks.items()}))


def metrics_in(metric: Any) -> list[Any]:
    if not isinstance(metric, list | tuple):
        metric = [metric] if metric else []
    metrics = list(metric)
    for spec in metrics:
        require("metric", spec, str | dict, "a name, a dict of a name and options, or a list of those")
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

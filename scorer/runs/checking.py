"""Reading each task's runs, with every check that needs no labels."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from scorer.align import ids
from scorer.align.base import Aligned
from scorer.base import limits
from scorer.base.arrays import LABEL, Ints
from scorer.base.problems import (
    Log,
    Problem,
    Refusal,
    Status,
    counted,
    doubts,
    has_errors,
    has_lenient_repairs,
    listed,
)
from scorer.kinds.base import Gold, Task
from scorer.read import paths
from scorer.read.member import RunFile
from scorer.runs import finding, subset
from scorer.runs.reading import RunReader

_NUMBERED = re.compile(r"(run|seed|submission|sub|r|s)?[-_ ]?\d+", re.IGNORECASE)
_CONTRASTIVE = re.compile(r"(contrast|secondary|no[nt].?primary)[^/]*$", re.IGNORECASE)
_SEED = re.compile(r"seeds?[-_ =./]?\d", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Run:
    seed: str
    files: tuple[str, ...]  # empty for predictions in memory
    problems: list[Problem]  # only the problems of this run
    aligned: Aligned | None = None  # None if the run has errors
    digest: str = ""
    new_labels: set[str] = field(default_factory=set)  # well-formed labels that the task does not have
    is_named_as_a_seed: bool = False
    is_only_run: bool = False  # the submission has no other run

    @property
    def name(self) -> str:
        return self.files[0] if self.files else f"run {self.seed}"

    def about(self, log: Log) -> Log:
        if self.files:
            return log.about(file=self.files[0])
        return log.about(lead="" if self.is_only_run else f"Run {self.seed}: ")


@dataclass(frozen=True)
class Choice:
    """The setting that did best on the dev set."""

    setting: str
    dev_score: float


@dataclass(frozen=True, eq=False)
class CheckedTask:
    gold: Gold
    runs: list[Run]
    task_problems: list[Problem]  # the task's problems that belong to no single run
    gold_doubts: list[Problem]  # warnings that the gold may be misread, which make the score provisional
    choice: Choice | None = None

    @property
    def problems(self) -> list[Problem]:
        return [*(problem for run in self.runs for problem in run.problems), *self.task_problems]

    @property
    def primary(self) -> Run:
        """The run whose name says `primary`, or else the one with the lowest number."""
        return min(self.runs, key=lambda run: paths.precedence(run.seed))

    @property
    def needs_a_policy(self) -> bool:
        """Whether its runs may be different systems, and the task does not say how to combine them."""
        task = self.gold.task
        are_seeds = len(self.runs) < 2 or all(run.is_named_as_a_seed for run in self.runs)
        return task.combine is None and task.runs == 1 and not are_seeds

    @property
    def status(self) -> Status:
        """The status before scoring. Under combine = "best" or "each", it takes all valid runs together."""
        task = self.gold.task
        if task.has_seeds or not self.runs:
            return self.status_of(self.runs)
        if task.combine == "primary":
            return self.status_of([self.primary])
        return self.status_of([run for run in self.runs if run.aligned])

    def status_of(self, runs: list[Run]) -> Status:
        """Return the status of a score that is computed from these runs."""
        problems = [*self.task_problems, *(problem for run in runs for problem in run.problems)]
        if has_errors(problems) or not runs:
            return "invalid"
        has_too_few_runs = _counted_runs(self.runs) < self.gold.task.runs
        is_uncertain = doubts(problems) or self.gold_doubts
        return (
            "provisional" if has_too_few_runs or has_lenient_repairs(problems) or is_uncertain else "official"
        )


def _counted_runs(runs: list[Run]) -> int:
    """Return the number of valid runs, where identical runs count once.

    Identical runs that predict one label for every item do count separately, since different seeds that fail
    in training can all give that prediction.
    """
    valid = [(run, run.aligned.values[LABEL]) for run in runs if run.aligned]
    return len({run if (labels == labels[:1]).all() else run.digest for run, labels in valid})


def check_task(reader: RunReader, files: list[RunFile], has_patterns: bool, log: Log) -> CheckedTask:
    """Read one task's runs. If its files were not found by patterns, infer the patterns first."""
    task = reader.gold.task
    runs = []
    try:
        limits.enforce(len(files), limits.RUNS * 10, "files for one task")
        found = files if has_patterns else finding.with_inferred_patterns(files, reader, log)
        grouped = finding.grouped(found, paths.seed_in(reader.submission.context) or "1")
        runs = [_run(reader, seed, run_files) for seed, run_files in grouped.items()]
        if task.has_guessed_labels and any(run.new_labels for run in runs):
            reader, runs = _with_new_labels(reader, grouped, runs)
    except Refusal as refusal:
        log.about(file=files[-1].member.file).refuse(refusal)
    for file in files:
        if file.path_fields.second_match:
            from scorer.infer.paths import doubt_an_ambiguous_path

            doubt_an_ambiguous_path(file, log)
    _check_count(task, runs, log)
    _warn_of_identical_runs(task, runs, log)
    return CheckedTask(reader.gold, runs, log.problems, reader.suite.doubts(task.name))


def _warn_of_identical_runs(task: Task, runs: list[Run], log: Log) -> None:
    first_with_digest: dict[str, Run] = {}
    for run in runs:
        if run.aligned and (first := first_with_digest.setdefault(run.digest, run)) is not run:
            remedy = " Check that each run had its own seed." if task.has_seeds else ""
            run.about(log).add("identical-runs", f"The predictions equal those of {first.name}.{remedy}")


def _with_new_labels(
    reader: RunReader, grouped: Mapping[str, list[RunFile]], refused: list[Run]
) -> tuple[RunReader, list[Run]]:
    """Read the runs again, allowing predicted labels that are not in a gold file that has no suite."""
    from scorer.infer.run import doubt_new_labels

    name = reader.gold.task.name
    gold = reader.suite.with_more_labels(name, {label for run in refused for label in run.new_labels})
    if gold is None:
        return reader, refused
    wider = replace(reader, gold=gold)
    if len(reader.gold) < len(gold):  # `--subset` has narrowed the gold, so narrow the new gold too
        wider = subset.reader_of(wider, next(iter(grouped.values()))[0], Log())
    runs = [_run(wider, seed, files) for seed, files in grouped.items()]
    if not any(run.aligned for run in runs):
        return reader, refused
    for run, before in zip(runs, refused, strict=True):
        if before.new_labels:
            doubt_new_labels(before.new_labels, gold, run.about(Log(run.problems, name)))
    return wider, runs


def _check_count(task: Task, runs: list[Run], log: Log) -> None:
    valid = sum(run.aligned is not None for run in runs)
    needed = f"of the {task.runs} that an official score needs"
    if 0 < len(runs) < task.runs:
        log.add("run-count", f"Found {counted(len(runs), 'run')} {needed}.")
    elif (different := _counted_runs(runs)) < task.runs <= valid:
        log.add("run-count", f"Identical runs count once, leaving {counted(different, 'run')} {needed}.")
    if task.max_runs and len(runs) > task.max_runs:
        names = listed(run.name for run in runs)
        log.add("too-many-runs", f"Found {len(runs)} runs, and the task allows {task.max_runs}: {names}.")
    if task.combine == "primary" and runs:
        _check_the_primary_run(runs, log)


def _check_the_primary_run(runs: list[Run], log: Log) -> None:
    """Report an error unless one run is called primary, or all are named by a number alone."""
    is_named = any(paths.is_primary(run.seed) for run in runs)
    are_numbered = all(_NUMBERED.fullmatch(run.seed) and not _CONTRASTIVE.search(run.name) for run in runs)
    if not is_named and not are_numbered:
        names = listed(run.name for run in runs)
        message = f"The task ranks the primary run, and none of {names} is marked as primary."
        log.add("no-predictions", f"{message} Put the word 'primary' in that run's name.")
    elif len(tied := _tied_for_primary(runs)) > 1:
        message = f"The primary run could equally be {' or '.join(tied[:6])}."
        log.add("duplicate-run", f"{message} Put 'primary' in its name, or number the runs.")


def _tied_for_primary(runs: list[Run]) -> list[str]:
    """Return the names of the runs that come first by the word `primary` and by their number."""
    first = min(paths.precedence(run.seed)[:2] for run in runs)
    return [run.name for run in runs if paths.precedence(run.seed)[:2] == first]


def _run(reader: RunReader, seed: str, files: list[RunFile]) -> Run:
    is_named_as_a_seed = all(
        _SEED.search(file.member.path) or (file.entry and file.entry.seed) for file in files
    )
    names = tuple(file.member.file for file in files if file.member.file)
    is_only_run = len(reader.submission.members) == 1
    run = Run(seed, names, [], is_named_as_a_seed=is_named_as_a_seed, is_only_run=is_only_run)
    log = run.about(Log(run.problems, reader.gold.task.name, new_labels=run.new_labels))
    read = _read_folds if any(file.path_fields.fold for file in files) else _read_slices
    aligned = read(reader, run, files, log)
    if aligned is None or has_errors(run.problems):
        return run
    return replace(run, aligned=aligned, digest=reader.gold.task.kind.digest(aligned.values))


def _read_slices(reader: RunReader, run: Run, files: list[RunFile], log: Log) -> Aligned | None:
    """Read a run that is in one file, or in a file for each slice."""
    gold = reader.gold
    parts: dict[str | None, Aligned | None] = {}  # by slice, where None is the whole test set
    for file in files:
        file_log = log.about(file=file.member.file)
        try:
            part = reader.slice_of(file)
            if part in parts or (parts and None in (part, *parts)):
                message = f"Run {run.seed} already has the file {run.name}. Keep only one of the files."
                raise Refusal("duplicate-run", message)
            parts[part] = reader.read(file, part, file_log)
        except Refusal as refusal:
            file_log.refuse(refusal)
    pieces = {name: piece for name in gold.slices if (piece := parts.get(name))}
    if has_errors(log.problems) or not pieces:
        return parts.get(None)
    return _join_slices(gold, pieces, log)


def _join_slices(gold: Gold, pieces: Mapping[str, Aligned], log: Log) -> Aligned | None:
    rows = np.concatenate([gold.slices[name] for name in pieces])
    if len(rows) < len(gold):
        absent = listed(name for name in gold.slices if name not in pieces) or "the other rows"
        log.add(
            "missing-items", f"This run has {listed(pieces)} but not {absent}. Hand in a file for each.", 1
        )
        return None
    if (np.diff(rows) < 0).any():
        order = np.argsort(rows)
    else:  # The slices are in order. Count the run's rows, since a parse may have other words than the gold.
        order = np.arange(sum(len(piece.lines) for piece in pieces.values()))
    return Aligned.joined(list(pieces.values()), order)


def _read_folds(reader: RunReader, run: Run, files: list[RunFile], log: Log) -> Aligned | None:
    """Read a run that has a file for each fold. The folds must cover the test set exactly once."""
    gold = reader.gold
    test_set = gold.test_set
    owner = np.full(len(test_set), -1)  # for each item, the index of the file that has it
    pieces: list[tuple[Ints, Aligned]] = []
    for index, file in enumerate(files):
        file_log = log.about(file=file.member.file)
        try:
            rows = ids.covered_items(reader.table(file), test_set, gold.task.run_layout, owner < 0)
            if len(repeated := rows[owner[rows] >= 0]):
                raise _overlap(run, file, files[owner[repeated[0]]], test_set.name_of(repeated[0]))
            owner[rows] = index
            if piece := reader.read_rows(file, rows, file_log):
                pieces.append((rows, piece))
        except Refusal as refusal:
            file_log.refuse(refusal)
    if has_errors(log.problems):
        return None
    if len(absent := np.flatnonzero(owner < 0)):
        lacking = (
            f"{counted(len(absent), gold.task.kind.alignment.item)}, such as {test_set.name_of(absent[0])}"
        )
        log.add("missing-items", f"The {counted(len(pieces), 'fold')} of run {run.seed} lack {lacking}.")
        return None
    rows = np.concatenate([rows for rows, _ in pieces])
    order = np.argsort(rows if gold.labelled is None else rows[gold.labelled[rows]])
    return Aligned.joined([piece for _, piece in pieces], order)


def _overlap(run: Run, file: RunFile, earlier: RunFile, item: str) -> Refusal:
    """Return the error for a fold's file that repeats an item of an earlier file."""
    if earlier.path_fields.fold == file.path_fields.fold:
        message = f"Fold {file.path_fields.fold} of run {run.seed} is in {earlier.member.path} too."
        return Refusal("duplicate-run", f"{message} Add {{run}} to the pattern, or keep one file.")
    message = f"The item {item} is in {earlier.member.path} already."
    return Refusal("duplicate-id", f"{message} Folds must cover the test set exactly once.")

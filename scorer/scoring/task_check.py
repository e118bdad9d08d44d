"""Aligning one task's runs with its gold, with every check that needs no labels."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from scorer.align.expected import Aligned
from scorer.base.arrays import LABEL, Values
from scorer.base.choosing import DOUBT, Question, Reading, doubts, setting
from scorer.base.problems import (
    PASSED_OVER,
    Log,
    Problem,
    Refusal,
    Status,
    counted,
    has_errors,
    has_forgiven,
    listed,
)
from scorer.kinds.task import Gold, Task
from scorer.runs import grouping
from scorer.runs.claims import Claim
from scorer.runs.sifting import PATTERN
from scorer.scoring import folds
from scorer.scoring.file_check import FileCheck


@dataclass(frozen=True, eq=False)
class CheckedRun:
    seed: str
    files: tuple[str, ...]  # none for predictions in memory
    problems: list[Problem]  # its own
    aligned: Aligned | None = None  # None if it has errors
    digest: str = ""
    new_labels: set[str] = field(default_factory=set)  # well-formed ones that the task lacks

    @property
    def name(self) -> str:
        return self.files[0] if self.files else f"run {self.seed}"

    def about(self, log: Log) -> Log:
        return log.about(file=self.files[0]) if self.files else log.about(lead=f"Run {self.seed}: ")


@dataclass(frozen=True)
class Choice:
    """The setting that did best on the dev set."""

    setting: str
    dev_score: float


@dataclass(frozen=True, eq=False)
class CheckedTask:
    gold: Gold
    runs: list[CheckedRun]
    own: list[Problem]  # those of no single run
    gold_doubts: list[Problem]
    choice: Choice | None = None

    @property
    def problems(self) -> list[Problem]:
        return [*(problem for run in self.runs for problem in run.problems), *self.own]

    @property
    def primary(self) -> CheckedRun:
        """The run named so, or else the one with the lowest number."""
        return min(self.runs, key=lambda run: grouping.precedence(run.seed))

    @property
    def status(self) -> Status:
        """The status as far as it can be told without scores: the best run may be any that is valid."""
        task = self.gold.task
        runs = self.runs
        if task.has_seeds or not runs:
            return self.status_of(runs)
        return self.status_of(
            [self.primary] if task.combine == "primary" else [run for run in runs if run.aligned]
        )

    def status_of(self, runs: list[CheckedRun]) -> Status:
        """Return the status of a score that comes from these of its runs."""
        problems = [*self.own, *(problem for run in runs for problem in run.problems)]
        if has_errors(problems) or not runs:
            return "invalid"
        is_short = _counted_runs(self.runs) < self.gold.task.runs
        is_in_doubt = doubts(problems) or self.gold_doubts
        return "provisional" if is_short or has_forgiven(problems) or is_in_doubt else "official"


def _counted_runs(runs: list[CheckedRun]) -> int:
    """Return the number of valid runs. Copies count once, unless they are constant, as failed seeds are."""
    valid = [(run, run.aligned.values[LABEL]) for run in runs if run.aligned]
    return len({run if (labels == labels[:1]).all() else run.digest for run, labels in valid})


def check_task(files: FileCheck, claims: list[Claim], log: Log) -> CheckedTask:
    task = files.gold.task
    runs = []
    try:
        grouped = grouping.group(claims, files.gold, files.submission.context, log)
        runs = [_run(files, run) for run in grouped]
        if task.has_guessed_labels and any(run.new_labels for run in runs):
            files, runs = _with_new_labels(files, grouped, runs)
    except Refusal as refusal:
        log.about(file=claims[0].member.file).refuse(refusal)
    _check_count(task, runs, log)
    first_of: dict[str, CheckedRun] = {}
    for run in runs:
        if run.aligned and (first := first_of.setdefault(run.digest, run)) is not run:
            remedy = " Check that each run had its own seed." if task.has_seeds else ""
            run.about(log).add("identical-runs", f"The predictions equal those of {first.name}.{remedy}")
    return CheckedTask(files.gold, runs, log.problems, files.suite.doubts(task.name))


def _with_new_labels(
    files: FileCheck, grouped: list[grouping.Run], refused: list[CheckedRun]
) -> tuple[FileCheck, list[CheckedRun]]:
    """Read the runs again, with the labels that they have and that a lone gold file lacks."""
    task = files.gold.task
    gold = files.suite.with_more_labels(task.name, {label for run in refused for label in run.new_labels})
    if gold is None:
        return files, refused
    wider = FileCheck(files.submission, files.suite, gold, files.lenient)
    runs = [_run(wider, run) for run in grouped]
    if not any(run.aligned for run in runs):
        return files, refused
    for run, before in zip(runs, refused, strict=True):
        if before.new_labels:
            message = f"The gold never has {listed(sorted(before.new_labels))}, so that counts as wrong."
            remedy = setting("'labels=[…]' for all labels", "label_map for another spelling")
            run.about(Log(run.problems, task.name)).add(DOUBT, f"{message} {remedy}")
    return wider, runs


def _check_count(task: Task, runs: list[CheckedRun], log: Log) -> None:
    if 0 < len(runs) < task.runs:
        log.add(
            "run-count", f"Found {counted(len(runs), 'run')} of the {task.runs} that an official score needs."
        )
    elif (different := _counted_runs(runs)) < task.runs <= sum(run.aligned is not None for run in runs):
        message = f"Copies count once, which leaves {counted(different, 'run')}"
        log.add("run-count", f"{message} of the {task.runs} that an official score needs.")
    if len(runs) > (task.max_runs or len(runs)):
        names = listed(run.name for run in runs)
        log.add("too-many-runs", f"Found {len(runs)} runs, and the task allows {task.max_runs}: {names}.")
    if task.combine == "primary" and runs:
        first = min(grouping.precedence(run.seed)[:2] for run in runs)
        question = Question(
            "the primary run", "Put 'primary' in its name, or number the runs.", code="duplicate-run"
        )
        try:
            question.settle(
                [Reading(run, run.name) for run in runs if grouping.precedence(run.seed)[:2] == first], log
            )
        except Refusal as refusal:
            log.refuse(refusal)


def _run(files: FileCheck, run: grouping.Run) -> CheckedRun:
    likeliest = [slot.files[0].value.member for slot in run.slots]
    checked = CheckedRun(run.seed, tuple(member.file for member in likeliest if member.file), [])
    log = checked.about(Log(checked.problems, files.gold.task.name, new_labels=checked.new_labels))
    whole = folds.joined(files, run, log) if run.has_folds else _of_slices(files, run, checked.name, log)
    if whole is None or has_errors(checked.problems):
        return checked
    return replace(checked, aligned=whole, digest=files.gold.task.kind.digest(whole.values))


def _of_slices(files: FileCheck, run: grouping.Run, name: str, log: Log) -> Aligned | None:
    """Return the run in one file, or in a file for each slice."""
    parts: dict[str | None, Aligned | None] = {}
    for slot in run.slots:
        member = slot.files[0].value.member
        try:
            part, aligned = _slot(files, slot, run.seed, log)
            if part in parts or (parts and None in (part, *parts)):
                raise Refusal("duplicate-run", f"Run {run.seed} is in {name} already. Keep one file a run.")
            parts[part] = aligned
        except Refusal as refusal:
            blamed = slot.files[-1].value.member if refusal.code == "duplicate-run" else member
            log.about(file=blamed.file).refuse(refusal)
    return None if has_errors(log.problems) else _joined(files.gold, parts, log)


def _slot(files: FileCheck, slot: grouping.Slot, seed: str, log: Log) -> tuple[str | None, Aligned | None]:
    """Read the likeliest file. Another is its rival if it is as likely, or if it fits and differs."""
    first, *others = slot.files
    here = log.about(file=first.value.member.file)
    remedy = "Keep the one that counts, or give each its own {run}." if first.value.said else PATTERN
    question = Question(
        f"run {seed}", f"Only seeds are averaged, and one file holds one. {remedy}", code="duplicate-run"
    )
    if others and others[0].rank == first.rank:
        question.settle(slot.files, here)
    part, aligned = files.aligned(first.value, slot.part, here)
    rivals = [other for other in others if aligned and _differs(files, other, slot.part, aligned)]
    question.settle([first, *rivals], here)
    for other in others:
        if other.value.member.refusal:
            log.about(file=other.value.member.file).refuse(other.value.member.refusal)
        elif other not in rivals:
            log.about(file=other.value.member.file).add("ignored-file", PASSED_OVER)
    return part, aligned


def _differs(files: FileCheck, other: Reading[Claim], part: str | None, taken: Aligned) -> bool:
    try:
        aligned = files.aligned(other.value, part, Log())[1]
    except Refusal:
        return False
    digest = files.gold.task.kind.digest
    return aligned is not None and digest(aligned.values) != digest(taken.values)


def _joined(gold: Gold, parts: dict[str | None, Aligned | None], log: Log) -> Aligned | None:
    pieces = {name: piece for name in gold.slices if (piece := parts.get(name))}
    if not pieces:
        return parts[None]
    rows = np.concatenate([gold.slices[name] for name in pieces])
    if len(rows) < len(gold):
        absent = listed(name for name in gold.slices if name not in pieces) or "the other rows"
        log.add(
            "missing-items", f"This run has {listed(pieces)} but not {absent}. Hand in a file for each.", 1
        )
        return None
    # Slices that follow one another need no sorting, and a parse has other words than the gold.
    order = (
        np.argsort(rows)
        if (np.diff(rows) < 0).any()
        else np.arange(sum(len(one.lines) for one in pieces.values()))
    )
    values = Values.joined([piece.values for piece in pieces.values()]).take(order)
    lines = np.concatenate([piece.lines for piece in pieces.values()])[order]
    by_position = any(piece.by_position for piece in pieces.values())
    return Aligned(values, lines, by_position, frozenset(log.assumptions))

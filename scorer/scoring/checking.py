"""Aligning each run with its gold, with every check that needs no labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from scorer.align.expected import Expected
from scorer.align.items import Items
from scorer.align.values import Aligned, Coder
from scorer.arrays import Values
from scorer.columns.document import Document
from scorer.columns.layout import Layout
from scorer.columns.roles import name_words
from scorer.columns.sheet import Sheet
from scorer.columns.text import decode
from scorer.kinds.task import Gold
from scorer.problems import Log, Problem, Refusal, Status, counted, has_errors, has_forgiven, listed, quoted
from scorer.runs import claims as claiming
from scorer.runs import grouping
from scorer.runs.claims import Claim
from scorer.runs.files import Submission
from scorer.runs.member import LABEL_LIST
from scorer.suites.folder import Suite


@dataclass(frozen=True, eq=False)
class CheckedRun:
    seed: str
    files: tuple[str, ...]
    aligned: Aligned | None  # None if it has errors

    digest: str = ""

    @property
    def file(self) -> str | None:
        return self.files[0] if self.files else None

    def log(self, log: Log) -> Log:
        return log.about(file=self.file, lead="" if self.files else f"Run {self.seed}: ")


@dataclass(frozen=True, eq=False)
class CheckedTask:
    gold: Gold
    runs: list[CheckedRun]
    log: Log  # of this task alone

    @property
    def status(self) -> Status:
        if has_errors(self.log.problems):
            return "invalid"
        short = len(self.runs) < self.gold.task.runs
        return "provisional" if short or has_forgiven(self.log.problems) else "official"


def check(
    submission: Submission, suite: Suite, only: str | None, lenient: bool, log: Log
) -> Iterator[CheckedTask]:
    """The submitted tasks, in the suite's order. `log` gets the problems that belong to none of them."""
    if submission.refusal:
        log.about(file=submission.name).refuse(submission.refusal)
        return
    by_task: dict[str, list[Claim]] = defaultdict(list)
    for claim in claiming.find(submission, suite, only, log):
        by_task[claim.task].append(claim)
    golds = [suite.gold(task) for task in suite.tasks if task in by_task]
    any_found = False
    for gold in golds:
        checker = _Checker(submission, suite, gold, lenient)
        if claims := [claim for claim in by_task[gold.task.name] if checker.is_meant(claim, by_task)]:
            any_found = True
            yield checker.task(claims)
    if not any_found:
        task = only or next(iter(suite.tasks))
        example = f"{task}/seed1{suite.tasks[task].kind.suffix}"
        message = (
            f"Found no predictions for {listed([only] if only else suite.tasks, 20)}. "
            f"Put the task in each file's path, as in {example}, or name it with --task."
        )
        log.add("no-predictions", message)


@dataclass(frozen=True)
class _Checker:
    submission: Submission
    suite: Suite
    gold: Gold
    lenient: bool

    def is_meant(self, claim: Claim, by_task: dict[str, list[Claim]]) -> bool:
        """A file named for several tasks feeds those whose column it has. With none, all refuse it."""
        if not claim.shared or not self.gold.task.column:
            return True
        try:
            sheet = self._sheet(claim)
        except Refusal:
            return True
        others = [task for task, claims in by_task.items() if any(c.member is claim.member for c in claims)]
        fed = [task for task in others if _has_column(sheet, self.suite.tasks[task].column)]
        return not fed or self.gold.task.name in fed

    def task(self, claims: list[Claim]) -> CheckedTask:
        task, log = self.gold.task, Log(task=self.gold.task.name)
        try:
            runs = [
                self._run(run, log) for run in grouping.group(claims, self.gold, self.submission.context, log)
            ]
        except Refusal as refusal:
            log.about(file=claims[0].member.file).refuse(refusal)
            return CheckedTask(self.gold, [], log)
        if len(runs) < task.runs:
            log.add(
                "run-count",
                f"Found {counted(len(runs), 'run')} of the {task.runs} that an official score needs.",
            )
        first_of: dict[str, CheckedRun] = {}
        for run in runs:
            if run.aligned and (first := first_of.setdefault(run.digest, run)) is not run:
                message = f"The predictions equal those of {first.file or f'run {first.seed}'}."
                run.log(log).add("identical-runs", f"{message} Check that each run had its own seed.")
        return CheckedTask(self.gold, runs, log)

    def _run(self, run: grouping.Run, log: Log) -> CheckedRun:
        found: list[Problem] = []
        files = tuple(claim.member.file for claim, _ in run.files if claim.member.file)
        unread = CheckedRun(run.seed, files, None)
        own, parts = unread.log(Log(found, log.task)), dict[str | None, Aligned | None]()
        for claim, part in run.files:
            try:
                part, aligned = self._file(claim, part, own.about(file=claim.member.file))
                if part in parts or (parts and None in (part, *parts)):
                    message = (
                        f"Seed {run.seed} is in {run.files[0][0].member.path} already. Keep one file a seed."
                    )
                    raise Refusal("duplicate-run", message)
                parts[part] = aligned
            except Refusal as refusal:
                own.about(file=claim.member.file).refuse(refusal)
        whole = None if has_errors(found) else self._joined(parts, own)
        log.problems.extend(found)
        if whole is None or has_errors(found):
            return unread
        return CheckedRun(run.seed, files, whole, self.gold.task.kind.digest(whole.values))

    def _joined(self, parts: dict[str | None, Aligned | None], log: Log) -> Aligned | None:
        pieces = {name: piece for name, piece in parts.items() if name is not None and piece}
        if not pieces:
            return parts[None]
        rows = np.concatenate([self.gold.slices[name] for name in pieces])
        if len(rows) < len(self.gold):
            absent = listed(name for name in self.gold.slices if name not in pieces) or "the other rows"
            log.add(
                "missing-items",
                f"This run has {listed(pieces)} but not {absent}. Hand in a file for each.",
                1,
            )
            return None
        order = np.argsort(rows)
        values: Values = np.concatenate([piece.values for piece in pieces.values()])[order]
        lines = np.concatenate([piece.lines for piece in pieces.values()])[order]
        return Aligned(values, lines, any(piece.by_position for piece in pieces.values()))

    def _file(self, claim: Claim, part: str | None, log: Log) -> tuple[str | None, Aligned | None]:
        """The slice that the file holds, if it is nearer to that size than to the whole, and its values."""
        gold, task, expected = self.gold, self.gold.task, self._expected(claim)
        if part is not None:
            size = len(self._sheet(claim))
            part = part if abs(size - len(gold.slices[part])) < abs(size - len(gold)) else None
        if part is not None:
            expected = replace(expected, items=gold.part(part), truth=None)
        if claim.shared and task.column and not _has_column(sheet := self._sheet(claim), task.column):
            message = f"The path names several tasks, and the file has no column {quoted(task.column)}."
            raise Refusal("ambiguous-columns", f"{message} Put {task.name} in its path.", sheet.line(0))
        columns = task.kind.read_run(self._document(claim), Layout(), expected, log)
        aligned = task.kind.align(columns, expected, self._size_hint(len(columns), expected.items), log)
        if aligned and not has_errors(log.problems):
            task.kind.lint(gold, aligned, log)
        return part, aligned

    def _expected(self, claim: Claim) -> Expected:
        return Expected(self.gold, self._coder(claim), self.gold.task.column, self.gold.values)

    def _sheet(self, claim: Claim) -> Sheet:
        return self.gold.task.kind.shape(self._document(claim), Layout(), self._expected(claim)).sheet

    def _document(self, claim: Claim) -> Document:
        if not claim.is_text:
            raise Refusal(
                "unreadable", f"{claim.member.suffix} files are not read. Save it as TSV or CoNLL text."
            )
        document = self.submission.document(claim.member)
        return document.part((claim.entry and claim.entry.number) or 0) if document.test_sets else document

    def _coder(self, claim: Claim) -> Coder:
        """With the nearest labels.txt at or above the file."""
        lists = [
            member
            for member in self.submission.label_lists
            if claim.member.path.startswith(member.path[: -len(LABEL_LIST)]) and member is not claim.member
        ]
        labels: list[str] = []
        if lists and self.gold.task.kind.known().labels:
            nearest = max(lists, key=lambda member: len(member.path))
            try:
                labels = decode(self.submission.read(nearest)).rstrip().split("\n", 100_000)
            except Refusal as refusal:
                raise Refusal(refusal.code, f"{nearest.path}: {refusal.message}") from None
        return self.gold.task.kind.coder(labels, self.lenient)

    def _size_hint(self, size: int, gold: Items) -> str:
        if size == len(gold):
            return ""
        if slices := [name for name, rows in gold.slices.items() if len(rows) == size]:
            return f" That is the size of one slice: put {' or '.join(slices[:4])} in the file's name."
        for task in self.suite.built:
            alike = (
                self.suite.tasks[task].kind.name == self.gold.task.kind.name and task != self.gold.task.name
            )
            other = self.suite.inspect(task)[0] if alike else None
            if other is not None and len(other) == size:
                return f" That is the size of {task}: the file may be misnamed."
        return ""


def _has_column(sheet: Sheet, column: str | None) -> bool:
    wanted = set(name_words(column or ""))
    return any(wanted <= set(name_words(name)) for name in sheet.names or ())

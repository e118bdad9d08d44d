"""Reading each run into one value for each gold item, with every check that needs no labels."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from scorer.align.values import Aligned, Coder
from scorer.formats.names import name_words
from scorer.formats.sheet import Sheet
from scorer.formats.text import decode
from scorer.kinds import KINDS
from scorer.problems import Log, Problem, Refusal, counted, has_errors, has_forgiven, listed, quoted
from scorer.submission import claims as claiming
from scorer.submission import runs as grouping
from scorer.submission.claims import Claim
from scorer.submission.files import Submission
from scorer.submission.member import LABEL_LIST
from scorer.suite.folder import Suite
from scorer.task import Gold, Status, Values


@dataclass(frozen=True, eq=False)
class ReadRun:
    seed: str
    files: tuple[str, ...]
    aligned: Aligned | None  # None if it has errors

    @cached_property
    def digest(self) -> str:
        values = self.aligned.values + 0 if self.aligned else np.zeros(0)  # adding 0 turns -0.0 into 0.0
        return sha256(values.data).hexdigest()


@dataclass(frozen=True, eq=False)
class ReadTask:
    gold: Gold
    runs: list[ReadRun]
    log: Log  # of this task alone

    @property
    def status(self) -> Status:
        if has_errors(self.log.problems):
            return "invalid"
        short = len(self.runs) < self.gold.task.runs
        return "provisional" if short or has_forgiven(self.log.problems) else "official"


def read(
    submission: Submission, suite: Suite, only: str | None, lenient: bool, log: Log
) -> Iterator[ReadTask]:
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
        reader = _Reader(submission, suite, gold, lenient)
        if claims := [claim for claim in by_task[gold.task.name] if reader.is_meant(claim, by_task)]:
            any_found = True
            yield reader.task(claims)
    if not any_found:
        task = only or next(iter(suite.tasks))
        example = f"{task}/seed1{KINDS[suite.tasks[task].kind].suffix}"
        message = (
            f"Found no predictions for {listed([only] if only else suite.tasks, 20)}. "
            f"Put the task in each file's path, as in {example}, or name it with --task."
        )
        log.add("no-predictions", message)


@dataclass(frozen=True)
class _Reader:
    submission: Submission
    suite: Suite
    gold: Gold
    lenient: bool

    def is_meant(self, claim: Claim, by_task: dict[str, list[Claim]]) -> bool:
        """A file named for several tasks feeds those whose column it has. With none, all refuse it."""
        if not claim.shared or not self.gold.task.column:
            return True
        try:
            sheet = self._sheet(claim, self.gold, self._coder(claim), Log())
        except Refusal:
            return True
        others = [task for task, claims in by_task.items() if any(c.member is claim.member for c in claims)]
        fed = [task for task in others if _has_column(sheet, self.suite.tasks[task].column)]
        return not fed or self.gold.task.name in fed

    def task(self, claims: list[Claim]) -> ReadTask:
        task, log = self.gold.task, Log(task=self.gold.task.name)
        try:
            runs = [
                self._run(run, log) for run in grouping.group(claims, self.gold, self.submission.context, log)
            ]
        except Refusal as refusal:
            log.about(file=claims[0].member.path).refuse(refusal)
            return ReadTask(self.gold, [], log)
        if len(runs) < task.runs:
            log.add(
                "run-count",
                f"Found {counted(len(runs), 'run')} of the {task.runs} that an official score needs.",
            )
        first_of: dict[str, ReadRun] = {}
        for run in runs:
            if run.aligned and (first := first_of.setdefault(run.digest, run)) is not run:
                message = (
                    f"The predictions equal those of {first.files[0]}. Check that each run had its own seed."
                )
                log.about(file=run.files[0]).add("identical-runs", message)
        return ReadTask(self.gold, runs, log)

    def _run(self, run: grouping.Run, log: Log) -> ReadRun:
        found: list[Problem] = []
        own, parts = Log(found, log.task), dict[str | None, Aligned | None]()
        for claim, part in run.files:
            try:
                part, aligned = self._file(claim, part, own.about(file=claim.member.path))
                if part in parts or (parts and None in (part, *parts)):
                    message = (
                        f"Seed {run.seed} is in {run.files[0][0].member.path} already. Keep one file a seed."
                    )
                    raise Refusal("duplicate-run", message)
                parts[part] = aligned
            except Refusal as refusal:
                own.about(file=claim.member.path).refuse(refusal)
        files = tuple(claim.member.path for claim, _ in run.files)
        whole = None if has_errors(found) else self._joined(parts, own.about(file=files[0]))
        log.problems.extend(found)
        return ReadRun(run.seed, files, None if has_errors(found) else whole)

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
        gold, kind, coder = self.gold, KINDS[self.gold.task.kind], self._coder(claim)
        if part is not None:
            size = len(self._sheet(claim, gold, coder, Log()))
            part = part if abs(size - len(gold.slices[part])) < abs(size - len(gold)) else None
        gold = gold if part is None else gold.part(part)
        sheet = self._sheet(claim, gold, coder, log)
        if claim.shared and gold.task.column and not _has_column(sheet, gold.task.column):
            message = f"The path names several tasks, and the file has no column {quoted(gold.task.column)}."
            raise Refusal("ambiguous-columns", f"{message} Put {gold.task.name} in its path.", sheet.line(0))
        aligned = kind.align(sheet, gold, coder, self._size_hint(len(sheet), gold), log)
        if aligned and not has_errors(log.problems):
            kind.lint(gold, aligned, log)
        return part, aligned

    def _sheet(self, claim: Claim, gold: Gold, coder: Coder, log: Log) -> Sheet:
        if not claim.is_text:
            raise Refusal(
                "unreadable", f"{claim.member.suffix} files are not read. Save it as TSV or CoNLL text."
            )
        document = self.submission.document(claim.member)
        if document.entries:
            document = document.part((claim.entry and claim.entry.number) or 0)
        return KINDS[gold.task.kind].sheet(document, gold, coder, log)

    def _coder(self, claim: Claim) -> Coder:
        """With the nearest labels.txt at or above the file."""
        lists = [
            member
            for member in self.submission.label_lists
            if claim.member.path.startswith(member.path[: -len(LABEL_LIST)]) and member is not claim.member
        ]
        labels: list[str] = []
        if lists and self.gold.task.labels:
            nearest = max(lists, key=lambda member: len(member.path))
            try:
                labels = decode(self.submission.read(nearest)).rstrip().split("\n", 100_000)
            except Refusal as refusal:
                raise Refusal(refusal.code, f"{nearest.path}: {refusal.message}") from None
        return KINDS[self.gold.task.kind].coder(self.gold.task, labels, self.lenient)

    def _size_hint(self, size: int, gold: Gold) -> str:
        if size == len(gold):
            return ""
        if slices := [name for name, rows in gold.slices.items() if len(rows) == size]:
            return f" That is the size of one slice: put {' or '.join(slices[:4])} in the file's name."
        for task in self.suite.built:
            other = self.suite.inspect(task)[0] if self.suite.tasks[task].kind == gold.task.kind else None
            if other is not None and len(other) == size and task != gold.task.name:
                return f" That is the size of {task}: the file may be misnamed."
        return ""


def _has_column(sheet: Sheet, column: str | None) -> bool:
    wanted = set(name_words(column or ""))
    return any(wanted <= set(name_words(name)) for name in sheet.names or ())

"""Aligning one file with its task's gold."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

from scorer.align.expected import Expected
from scorer.align.labels import LABEL_LIST, MODEL_CONFIG, Spelling
from scorer.align.values import Aligned, Coder
from scorer.arrays import Values
from scorer.columns import json_text
from scorer.columns.document import Document
from scorer.columns.roles import name_words
from scorer.columns.sheet import Sheet
from scorer.columns.text import decode
from scorer.kept import Keeper
from scorer.kinds.task import Gold
from scorer.problems import Log, Refusal, has_errors, quoted
from scorer.runs.claims import Claim
from scorer.runs.files import Submission
from scorer.runs.member import Member
from scorer.suites.folder import Suite

_LONGEST_LIST = 100_000


@dataclass(frozen=True, eq=False)
class FileCheck(Keeper):
    submission: Submission
    suite: Suite
    gold: Gold
    lenient: bool

    def is_meant(self, claim: Claim, tasks: list[str]) -> bool:
        """A file named for several `tasks` feeds those whose column it has. With none, all refuse it."""
        if not claim.shared or not self.gold.task.column:
            return True
        try:
            sheet = self._sheet(claim)
        except Refusal:
            return True
        fed = [task for task in tasks if _has_column(sheet, self.suite.tasks[task].column)]
        return not fed or self.gold.task.name in fed

    def aligned(self, claim: Claim, part: str | None, log: Log) -> tuple[str | None, Aligned | None]:
        """The slice that the file holds, if it is nearer to that size than to the whole, and its values."""
        task, expected, whole = self.gold.task, self._expected(claim), self.gold.test_set
        if part is not None:
            size = len(self._sheet(claim))
            part = part if abs(size - len(whole.slices[part])) < abs(size - len(whole)) else None
        items = self.gold if part is None else self.gold.part(part)
        expected = expected if part is None else replace(expected.part(part), size_hint=lambda _: "")
        told = task.run_layout.label is not None
        if (
            claim.shared
            and task.column
            and not told
            and not _has_column(sheet := self._sheet(claim), task.column)
        ):
            message = f"The path names several tasks, and the file has no column {quoted(task.column)}."
            raise Refusal("ambiguous-columns", f"{message} Put {task.name} in its path.", sheet.line(0))
        run = task.kind.align(self._document(claim), task.run_layout, expected, log)
        if run is None or has_errors(log.problems):
            return part, None
        run = task.kind.finish(
            task, items, run if expected.labelled is None else run.only(expected.labelled), log
        )
        task.kind.lint(task, items, run, log)
        return part, run

    def _expected(self, claim: Claim) -> Expected:
        gold, task, names = self.gold, self.gold.task, self._label_list(claim)
        coder = self.kept(names, partial(self._coder, names))
        return Expected(
            items=gold.test_set,
            coder=coder,
            labelled=gold.labelled,
            truth=None if gold.values is None else gold.kept("coded", partial(self._truth, coder)),
            column=task.column,
            column_required=not task.format_1,
            other_columns={other.column for other in self.suite.tasks.values() if other.column}
            - {task.column or ""},
            check_text=task.check_text,
            is_shown=lambda column: column in self.suite.shown(task.name),
            size_hint=self._size_hint,
        )

    def _truth(self, coder: Coder) -> Values:
        coded = self.gold.task.kind.coded(self.gold.truth)
        if self.gold.labelled is None:
            return coded
        found = coder.blanks(len(self.gold.labelled))
        found[self.gold.labelled] = coded
        return found

    def _sheet(self, claim: Claim) -> Sheet:
        return self.gold.task.kind.shape(
            self._document(claim), self.gold.task.run_layout, self._expected(claim)
        )

    def _document(self, claim: Claim) -> Document:
        document = self.submission.document(claim.member)
        return document.part((claim.entry and claim.entry.number) or 0) if document.test_sets else document

    def _label_list(self, claim: Claim) -> Member | None:
        """The nearest labels.txt at or above the file, or else the config.json beside it."""
        others = [member for member in self.submission.label_lists if member is not claim.member]
        lists = [
            m
            for m in others
            if m.name == LABEL_LIST and claim.member.path.startswith(m.path[: -len(LABEL_LIST)])
        ]
        lists = lists or [
            m for m in others if m.name == MODEL_CONFIG and m.path.rpartition("/")[0] == claim.folder
        ]
        return (
            max(lists, key=lambda member: len(member.path), default=None)
            if self.gold.task.kind.known().labels
            else None
        )

    def _coder(self, names: Member | None) -> Coder:
        task, of_a_model = self.gold.task, names is not None and names.name == MODEL_CONFIG
        lines = [] if names is None else self._id2label(names) if of_a_model else self._lines(names)
        return task.kind.coder(task, Spelling(task.label_map, lines, self.lenient, of_a_model))

    def _lines(self, names: Member) -> list[str]:
        try:
            return decode(self.submission.read(names)).rstrip().split("\n", _LONGEST_LIST)
        except Refusal as refusal:
            raise Refusal(refusal.code, f"{names.path}: {refusal.message}") from None

    def _id2label(self, config: Member) -> list[str]:
        """Empty for any other file of that name."""
        try:
            names = json_text.parse(decode(self.submission.read(config))).value["id2label"]
            return [str(names[str(number)]) for number in range(len(names))]
        except (Refusal, LookupError, TypeError):
            return []

    def _size_hint(self, size: int) -> str:
        gold, own = self.gold.test_set, self.gold.task
        if size == len(gold):
            return ""
        if slices := [name for name, rows in gold.slices.items() if len(rows) == size]:
            return f" That is the size of one slice: put {' or '.join(slices[:4])} in the file's name."
        for task in self.suite.built:
            alike = self.suite.tasks[task].kind.name == own.kind.name and task != own.name
            other = self.suite.inspect(task)[0] if alike else None
            if other is not None and len(other.test_set) == size:
                return f" That is the size of {task}: the file may be misnamed."
        return ""


def _has_column(sheet: Sheet, column: str | None) -> bool:
    wanted = set(name_words(column or ""))
    return any(wanted <= set(name_words(name)) for name in sheet.names or ())

"""Aligning one file with its task's gold."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

from scorer import formats
from scorer.align import ids
from scorer.align.expected import Aligned, Expected
from scorer.align.items import Items
from scorer.base.arrays import LABEL, Array, Ints
from scorer.base.problems import Log, Refusal, has_errors, quoted
from scorer.fields.base import TOLD_CLASSES, Field, Spelling
from scorer.fields.labels import longest_list
from scorer.formats.base import Wanted
from scorer.kinds.task import Gold
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.names import name_words
from scorer.read.table import Table
from scorer.runs.claims import Claim
from scorer.runs.files import Submission
from scorer.runs.member import Member
from scorer.scoring.allowance import Allowance
from scorer.suites.folder import Suite

_TAGS_A_CLASS = 4  # at most, in all tagging schemes together


@dataclass(frozen=True, eq=False)
class FileCheck:
    submission: Submission
    suite: Suite
    gold: Gold
    lenient: bool
    _fields_by_list: dict[tuple[Member, ...], Mapping[str, Field]] = field(default_factory=dict)

    def is_meant(self, claim: Claim, tasks: list[str]) -> bool:
        """Return whether a file named for several `tasks` has this one's column, or none of theirs."""
        if not claim.shared or not self.gold.task.column_name:
            return True
        try:
            table = self.table(claim)
        except Refusal:
            return True
        fed = [task for task in tasks if _has_column(table, self.suite.tasks[task].column_name)]
        return not fed or self.gold.task.name in fed

    def aligned(self, claim: Claim, part: str | None, log: Log) -> tuple[str | None, Aligned | None]:
        """Return the file's slice, if it is nearer to that size than to the whole, and its run."""
        part = None if part is None else self._slice_held(part, len(self.table(claim)))
        if part is None:
            return None, self._aligned(claim, self._expected(claim), self.gold, log)
        return part, self._aligned(claim, self._expected(claim).part(part), self.gold.part(part), log)

    def aligned_with(self, claim: Claim, rows: Ints, log: Log) -> Aligned | None:
        """Return the run of a file that holds these items of the test set."""
        expected = self._expected(claim).of_rows(rows)
        scored = expected.items if expected.labelled is None else expected.items.only(expected.labelled)
        return self._aligned(claim, expected, scored, log)

    def table(self, claim: Claim) -> Table:
        return self._first_look(claim, self._document(claim))

    def _aligned(self, claim: Claim, expected: Expected, scored_items: Items, log: Log) -> Aligned | None:
        task = self.gold.task
        document = self._document(claim)
        table = cache(partial(self._first_look, claim, document))
        expected = replace(expected, items=self._without_secrets(expected.items, table))
        needs_its_column = claim.shared and task.column_name and not task.run_layout.fields
        if needs_its_column and not _has_column(table(), task.column_name):
            message = f"The path names several tasks, and the file has no column {quoted(str(task.column))}."
            raise Refusal("ambiguous-columns", f"{message} Put {task.name} in its path.", table().line(0))
        run = task.kind.alignment.align(*self._in_plain_form(document, log), expected, log)
        if run is None or has_errors(log.problems):
            return None
        scored = run if expected.labelled is None else run.only(expected.labelled)
        run = task.kind.finish(task, scored_items, scored, log)
        task.kind.lint(task, scored_items, run, log)
        return run

    def _in_plain_form(self, document: Document, log: Log) -> tuple[Document, Layout]:
        task = self.gold.task
        wanted = Wanted(
            task.kind.name,
            is_run=True,
            labels=task.kind.known().labels,
            threshold=getattr(task.kind, "threshold", 0.5),
            items=len(self.gold.test_set),
        )
        return formats.applied(document, task.layout(of_a_run=True), wanted, log)

    def _slice_held(self, named: str, size: int) -> str | None:
        """Return the slice if the size fits. One that participants are not told would name its members."""
        whole = self.gold.test_set
        nearer = abs(size - len(whole.slices[named])) < abs(size - len(whole))
        return named if nearer and self.suite.shows_slices(self.gold.task.name) else None

    def _without_secrets(self, items: Items, table: Callable[[], Table]) -> Items:
        """Blank the withheld columns that could serve as ids, unless the file has all of them already."""
        secret = tuple(
            name
            for name in items.other_ids
            if name not in self.suite.shown(self.gold.task.name)
            and not _has_all(table(), items.keyed_by(name))
        )
        if not secret:
            return items
        blanks = dict.fromkeys(secret, [""] * len(items))
        return replace(items.bare(), texts={**items.texts, **blanks})

    def _expected(self, claim: Claim) -> Expected:
        gold = self.gold
        task = gold.task
        lists = self.submission.label_lists.of(claim.member) if task.kind.known().labels else ()
        if lists not in self._fields_by_list:
            self._fields_by_list[lists] = task.fields(self._spelling(lists))
        fields = self._fields_by_list[lists]
        columns = {other.column_name for other in self.suite.tasks.values() if other.column_name}
        return Expected(
            items=gold.test_set,
            fields=fields,
            labelled=gold.labelled,
            truth=self._truth(fields[LABEL]),
            column=task.column_name,
            column_required=task.runs_need_column,
            other_columns=columns - {task.column_name or ""},
            check_text=task.check_text,
            needs_scores=task.needs_scores,
            knows_class_order=bool(lists or task.run_layout.classes or getattr(task.kind, "numbered", False)),
            missing=task.missing,
            surplus=task.surplus,
            is_shown=lambda column: column in self.suite.shown(task.name),
            shows_slices=lambda: self.suite.shows_slices(task.name),
            size_hint=self._size_hint,
        )

    def _truth(self, label: Field) -> Array | None:
        """Return the gold's label for each item of the test set, with blanks for those that have none."""
        if self.gold.values is None:
            return None
        if self.gold.labelled is None:
            return self.gold.truth
        truth = label.blanks(len(self.gold.labelled))
        truth[self.gold.labelled] = self.gold.truth
        return truth

    def _first_look(self, claim: Claim, document: Document) -> Table:
        return self.gold.task.kind.alignment.first_look(
            *self._in_plain_form(document, Log()), self._expected(claim)
        )

    @cached_property
    def _allowance(self) -> Allowance:
        return Allowance(self.gold)

    def _document(self, claim: Claim) -> Document:
        """Return the file's content, unless it is far too large for the test set."""
        member = claim.member
        number = (claim.entry and claim.entry.number) or 0
        screen = partial(self._allowance.check_bytes, member.path, member.suffix)
        document = (
            self.submission.document(member) if claim.entry else self.submission.document(member, screen)
        )
        document = document.part(number) if document.test_sets else document
        if member.file:
            self._allowance.check_rows((member, number), document, partial(self._rows, document, claim))
        return document

    def _rows(self, document: Document, claim: Claim) -> int:
        with suppress(Refusal):  # which aligning it will report
            return len(self._first_look(claim, document))
        return 0

    def _spelling(self, lists: tuple[Member, ...]) -> Spelling:
        """Return how labels may be spelt. The layout's `classes` beat the lists beside the run."""
        task = self.gold.task
        layout = task.run_layout
        spelling = Spelling(
            task.label_map, self.lenient, joined_by=layout.joined_by, inclusive=bool(layout.inclusive)
        )
        if layout.classes:
            return replace(spelling, classes=layout.classes, classes_from=TOLD_CLASSES)
        if not lists:
            return spelling
        most = longest_list(_TAGS_A_CLASS * len(task.kind.known().labels))
        first, *others = (self.submission.label_lists.lines(member, most) for member in lists)
        rival = [name for lines in others for name in lines if not name.startswith("LABEL_")]
        return replace(spelling, classes=first, classes_from=lists[0].name, rival_classes=rival)

    def _size_hint(self, size: int) -> str:
        gold = self.gold.test_set
        own = self.gold.task
        if size == len(gold):
            return ""
        slices = [name for name, rows in gold.slices.items() if len(rows) == size]
        if slices and self.suite.shows_slices(own.name):
            return f" That is the size of one slice: put {' or '.join(slices[:4])} in the file's name."
        for task in self.suite.built:
            alike = self.suite.tasks[task].kind.name == own.kind.name and task != own.name
            other = self.suite.inspect(task)[0] if alike else None
            if other is not None and len(other.test_set) == size:
                return f" That is the size of {task}: the file may be misnamed."
        return ""


def _has_all(table: Table, keyed: Items) -> bool:
    """Return whether one of its columns has every one of these ids."""
    return any(
        ids.by_id(cells[:1], keyed)[0] >= 0 and ids.covered(ids.by_id(cells, keyed)) == len(keyed)
        for cells in map(table.texts, range(table.width))
    )


def _has_column(table: Table, column: str | None) -> bool:
    wanted = set(name_words(column or ""))
    return any(wanted <= set(name_words(name)) for name in table.names or ())

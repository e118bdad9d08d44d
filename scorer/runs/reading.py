"""Reading one file of a run: from its document to a table, and on to values for the gold's items."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

from scorer import formats
from scorer.align.base import Aligned, Expected
from scorer.align.items import Items
from scorer.align.tokens import Tokens
from scorer.base.arrays import LABEL, SCORE, Array, Ints
from scorer.base.problems import Log, Refusal, has_errors, quoted
from scorer.fields.base import Field, Spelling
from scorer.formats import template
from scorer.formats.base import Wanted
from scorer.kinds.base import Gold
from scorer.read import paths, reader
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.member import Member, RunFile
from scorer.read.names import name_words
from scorer.read.table import Table
from scorer.runs.allowance import Allowance
from scorer.runs.files import Submission
from scorer.suites.folder import Suite

# A label list may have so many classes for each label. All tagging schemes together have four tags a type.
_MOST_CLASSES_A_LABEL = 8
_SPARE_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class RunReader:
    submission: Submission
    suite: Suite
    gold: Gold
    lenient: bool

    def is_meant(self, file: RunFile) -> bool:
        """Return whether the file is meant for this task.

        A file whose path names several tasks is meant for those whose column it has, or for all if it has
        none of their columns.
        """
        if len(file.tasks) < 2 or not self.gold.task.column_name:
            return True
        try:
            table = self.table(file)
        except Refusal:
            return True
        tasks = [task for task in file.tasks if _has_column(table, self.suite.tasks[task].column_name)]
        return not tasks or self.gold.task.name in tasks

    def table(self, file: RunFile) -> Table:
        """Return the file's rows and columns, before it is decided what each column holds."""
        return self._table(self._document(file))

    def layout(self, file: RunFile) -> Layout:
        """Return the file's inferred layout, and report nothing."""
        document, given = self._in_its_format(self._document(file), Log())
        return self._inferred_layout(
            file, document, given, self._expected, self._label_lists(file.member), Log()
        )

    def slice_of(self, file: RunFile) -> str | None:
        """Return the slice that the path names, if the file's size is nearer the slice's than the test set's.

        Slices that are hidden from participants do not count, since messages would reveal their items.
        """
        whole = self.gold.test_set
        name = paths.slice_in(file.rest, self.gold.slices)
        if name is None:
            return None
        size = len(self.table(file))
        is_nearer = abs(size - len(whole.slices[name])) < abs(size - len(whole))
        return name if is_nearer and self.suite.shows_slices(self.gold.task.name) else None

    def read(self, file: RunFile, part: str | None, log: Log) -> Aligned | None:
        """Return the run of a file that holds the whole test set, or this slice of it."""
        if part is None:
            return self._read(file, self._expected, self.gold, log)
        return self._read(file, self._expected.part(part), self.gold.part(part), log)

    def read_rows(self, file: RunFile, rows: Ints, log: Log) -> Aligned | None:
        """Return the run of a file that holds these items of the test set."""
        expected = self._expected.of_rows(rows)
        scored = expected.items if expected.labelled is None else expected.items.only(expected.labelled)
        return self._read(file, expected, scored, log)

    def tried(self, file: RunFile) -> Aligned | None:
        """Return the file's run if it can be read, and report nothing."""
        with suppress(Refusal):
            return self.read(file, self.slice_of(file), Log())
        return None

    def _read(self, file: RunFile, expected: Expected, scored_items: Items, log: Log) -> Aligned | None:
        document = self._document(file)
        with document.locating(log):
            return self._aligned(file, document, expected, scored_items, log)
        return None  # the file is a folder, and `locating` has logged its refusal

    def _aligned(
        self, file: RunFile, document: Document, expected: Expected, scored_items: Items, log: Log
    ) -> Aligned | None:
        task = self.gold.task
        if task.run_layout.score and SCORE not in expected.fields:
            message = "This task takes no scores. In run_layout, name its column with 'label', not 'score'."
            raise Refusal("ambiguous-columns", message)
        if len(file.tasks) > 1:
            self._require_the_tasks_column(document)
        document, given = self._in_its_format(document, log)
        layout, is_plain = self._chosen_layout(file, document, given, expected, log)
        expected = replace(expected, fields=task.fields(Spelling.of(layout, task.label_map, self.lenient)))
        run = task.kind.alignment.align(document, layout, expected, log)
        if run is None or has_errors(log.problems):
            return None
        if expected.labelled is not None:
            run = run.only(expected.labelled)
        run = task.kind.finish(task, scored_items, run, log)
        task.kind.lint(task, scored_items, run, log)
        if not is_plain or not task.kind.is_as_expected(run) or task.has_guessed_labels:
            from scorer.infer.run import review

            review(document, run, self.gold, expected, scored_items, log)
        return run

    def _require_the_tasks_column(self, document: Document) -> None:
        task = self.gold.task
        if not task.column_name or task.run_layout.fields:
            return
        table = self._table(document)
        if not _has_column(table, task.column_name):
            message = f"The path names several tasks, and the file has no column {quoted(str(task.column))}."
            raise Refusal("ambiguous-columns", f"{message} Put {task.name} in its path.", table.line(0))

    def _in_its_format(self, document: Document, log: Log) -> tuple[Document, Layout]:
        """Return the document and the task's run layout, converted if the file has a named format."""
        return formats.applied(document, self.gold.task.layout(of_a_run=True), self._wanted, log)

    def _chosen_layout(
        self, file: RunFile, document: Document, given: Layout, expected: Expected, log: Log
    ) -> tuple[Layout, bool]:
        """Return the file's layout, and whether the file is so plain that nothing had to be inferred."""
        lists = self._label_lists(file.member)
        template_layout = self._template_layout(document, given, expected)
        if template_layout is None:
            return self._inferred_layout(file, document, given, expected, lists, log), False
        if not lists and self._is_plain(document, template_layout, expected):
            return template_layout, True
        layout = self._inferred_layout(file, document, template_layout, expected, lists, log)
        return replace(layout, assumed=frozenset()), False

    def _inferred_layout(
        self,
        file: RunFile,
        document: Document,
        given: Layout,
        expected: Expected,
        lists: dict[str, list[str]],
        log: Log,
    ) -> Layout:
        from scorer.infer.run import layout_of

        layout = layout_of(document, given, self.gold, expected, lists, log)
        has_named_columns = bool(self.gold.task.run_layout.fields) and not self.suite.is_single_file
        has_a_known_format = layout.format or file.entry or self.submission.is_trainer_output(file.member)
        return replace(layout, is_explicit=bool(has_a_known_format or has_named_columns))

    def _template_layout(self, document: Document, given: Layout, expected: Expected) -> Layout | None:
        """Return the layout of a file in the template's form or in a fixed form like a parse's, or None."""
        alignment = self.gold.task.kind.alignment
        items = expected.items
        if alignment.has_a_fixed_form:
            return given
        if given.written() != Layout() or self.gold.task.includes_predictions:
            return None
        if isinstance(alignment, Tokens):
            layout = replace(template.TOKENS, multiword=alignment.keeps_ranges)
            return layout if template.has_tokens(document, layout, items.keys, items.lengths) else None
        return replace(template.ROWS, whole_rows=given.whole_rows) if template.has_rows(document) else None

    def _is_plain(self, document: Document, layout: Layout, expected: Expected) -> bool:
        """Return whether a file in the template's form has the gold's ids, and unambiguous values."""
        task = self.gold.task
        if task.kind.alignment.has_a_fixed_form:
            return True
        table = task.kind.alignment.table(document, layout)
        ids = reader.ids_of(table, layout)
        if ids is not None and ids != expected.items.keys and not set(ids) <= expected.items.row_of.keys():
            return False
        return expected.label.are_plain(table.texts(1))

    @cached_property
    def _wanted(self) -> Wanted:
        kind = self.gold.task.kind
        threshold = getattr(kind, "threshold", 0.5)
        return Wanted(
            kind.name,
            is_run=True,
            labels=kind.known().labels,
            threshold=threshold,
            items=len(self.gold.test_set),
        )

    @cached_property
    def _expected(self) -> Expected:
        gold = self.gold
        task = gold.task
        fields = task.fields(Spelling.of(task.run_layout, task.label_map, self.lenient))
        columns = {other.column_name for other in self.suite.tasks.values() if other.column_name}
        return Expected(
            items=gold.test_set,
            fields=fields,
            labelled=gold.labelled,
            truth=self._truth(fields[LABEL]),
            missing=task.missing,
            surplus=task.surplus,
            check_text=task.check_text,
            other_columns=columns - {task.column_name or ""},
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

    def _table(self, document: Document) -> Table:
        task = self.gold.task
        document, given = self._in_its_format(document, Log())
        layout = self._template_layout(document, given, self._expected)
        if layout is None:
            from scorer.infer.run import shape_of

            layout = shape_of(document, given, task, self._expected, Log())
        return task.kind.alignment.table(document, layout)

    @cached_property
    def _allowance(self) -> Allowance:
        return Allowance(self.gold)

    def _document(self, file: RunFile) -> Document:
        """Return the file's content, unless it is far too large for the test set."""
        member = file.member
        number = file.entry.number if file.entry else 0
        allowance = self._allowance
        if file.entry:  # a BENCHić file may hold many test sets, so its size is not checked against this one
            document = self.submission.document(member)
        else:
            screen = partial(allowance.check_bytes, member.path, member.suffix)
            document = self.submission.document(member, screen)
        if document.test_sets:
            document = document.part(number)
        if member.file:
            allowance.check_rows((member, number), document, partial(self._count_rows, document))
        return document

    def _count_rows(self, document: Document) -> int:
        with suppress(Refusal):  # it is reported later, when the file is aligned
            return len(self._table(document))
        return 0

    def _label_lists(self, member: Member) -> dict[str, list[str]]:
        """Return the classes in the labels.txt and the config.json that are near the file."""
        labels = self.gold.task.kind.known().labels
        if not labels or self.gold.task.run_layout.classes:
            return {}
        lists = self.submission.label_lists
        most = _MOST_CLASSES_A_LABEL * len(labels) + _SPARE_CLASSES
        return {file.name: lists.lines(file, most) for file in lists.of(member)}

    def _size_hint(self, size: int) -> str:
        """Return a sentence for a run of the wrong size, if a slice or another task has that size."""
        test_set = self.gold.test_set
        if size == len(test_set):
            return ""
        slices = [name for name, rows in test_set.slices.items() if len(rows) == size]
        if slices and self.suite.shows_slices(self.gold.task.name):
            return f" That is the size of one slice: put {' or '.join(slices[:4])} in the file's name."
        if task := self._similar_task_of_size(size):
            return f" That is the size of {task}: the file may be misnamed."
        return ""

    def _similar_task_of_size(self, size: int) -> str | None:
        task = self.gold.task
        for name in self.suite.built:
            if name != task.name and self.suite.tasks[name].kind.name == task.kind.name:
                gold, _ = self.suite.inspect(name)
                if gold is not None and len(gold.test_set) == size:
                    return name
        return None


def _has_column(table: Table, column: str | None) -> bool:
    wanted = set(name_words(column or ""))
    return any(wanted <= set(name_words(name)) for name in table.names or ())

"""Limits on the size of a run, which grow with the size of its test set.

Each file has a limit that no real run exceeds. Anything beyond it comes out of a reserve that all of the
task's files share. So a file for the wrong test set is still read and gets a helpful message, while many
oversized files cost no more than one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from scorer.base import limits
from scorer.base.problems import Refusal, counted
from scorer.kinds.base import Gold
from scorer.read import binary
from scorer.read.document import Document

_DELIMITERS = b"\n\r\t,;|<"  # in every file syntax, each field comes with one of these
_SHORT_LINE = 10  # characters
_LONG_FIELD = 50  # characters


class _Limit:
    """A limit for each file, and a reserve that the files share."""

    def __init__(self, noun: str, per_file: int, reserve: int, test_set: str) -> None:
        self.noun = noun
        self.per_file = per_file
        self.reserve = reserve
        self.test_set = test_set
        self._reserve_left = reserve
        self._charged: set[Hashable] = set()

    def charge(self, file: Hashable, amount: int) -> None:
        """Take a file's excess from the reserve. A file that is read twice is charged only once."""
        excess = amount - self.per_file
        if excess <= 0 or file in self._charged:
            return
        if excess > self._reserve_left:
            message = (
                f"Found {counted(amount, self.noun)} for a test set of {self.test_set}. "
                f"The limit is {self.per_file:,} per file, plus {self.reserve:,} for all of a task's files. "
                "Hand in only the predictions for this test set."
            )
            raise Refusal("too-large", message)
        self._reserve_left -= excess
        self._charged.add(file)


class Allowance:
    def __init__(self, gold: Gold) -> None:
        task = gold.task
        items = gold.test_set
        size = len(items)
        test_set = counted(size, task.kind.alignment.item)
        # A run may repeat the texts, and may have a score for every label.
        extra = items.characters + size * len(task.kind.known().labels)
        self._size = size
        # `where` picks the run's rows out of a larger file, and a TREC run may rank any number of documents.
        self._applies = not task.run_layout.where and task.kind.alignment.item != "query"
        lines = limits.LINES_AN_ITEM * size + items.characters // _SHORT_LINE
        may_have_a_row_for_each_span = task.kind.name == "spans"
        rows = lines if may_have_a_row_for_each_span else limits.ROWS_AN_ITEM * size
        self._rows = _Limit("row", rows, limits.SPARE, test_set)
        self._lines = _Limit("line", lines, limits.SPARE, test_set)
        self._fields = _Limit("field", limits.FIELDS_AN_ITEM * size + 2 * extra, limits.SPARE, test_set)
        self._bytes = _Limit(
            "byte", limits.BYTES_AN_ITEM * size + _LONG_FIELD * extra, limits.SPARE_BYTES, test_set
        )

    def check_bytes(self, path: str, suffix: str, data: bytes) -> None:
        """Refuse a file that is too large, before it is parsed."""
        if not self._applies:
            return
        self._bytes.charge(path, len(data))
        if suffix in binary.READ:
            self._fields.charge(path, binary.fields_in(suffix, data))
        elif len(data) > self._fields.per_file:
            self._fields.charge(path, len(data) - len(data.translate(None, _DELIMITERS)))

    def check_rows(self, file: Hashable, document: Document, count: Callable[[], int]) -> None:
        """Refuse a file with too many rows, before any value is read.

        `count` counts the rows. It is called only if the number of lines does not settle the matter.
        """
        if not self._applies:
            return
        lines = document.text.count("\n") if document.syntax == "delimited" else 0
        self._lines.charge(file, lines)
        if not self._size / 2 <= lines <= self._rows.per_file:
            self._rows.charge(file, count())

"""How large a run may be, for the size of its test set.

Each file has a share that no honest run exceeds. What it has beyond that comes out of one pool for the task's
files, so that a file of the wrong test set still gets a helpful message, and many long files cost no more
than one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from scorer.base import limits
from scorer.base.problems import Refusal, counted
from scorer.kinds.base import Gold
from scorer.read import binary
from scorer.read.document import Document

_MARKS = b"\n\r\t,;|<"  # one of which comes with each field, in every syntax
_SHORT_LINE, _LONG_FIELD = 10, 50  # characters


class _Pool:
    def __init__(self, noun: str, share: int, spare: int, test_set: str) -> None:
        self.noun = noun
        self.share = share
        self.spare = spare
        self.test_set = test_set
        self.left = spare
        self._served: set[Hashable] = set()

    def draw(self, file: Hashable, amount: int) -> None:
        """Take what a file has beyond its share from the pool. A file that is read twice draws once."""
        if amount <= self.share or file in self._served:
            return
        if amount - self.share > self.left:
            message = (
                f"Found {counted(amount, self.noun)} for a test set of {self.test_set}. "
                f"The limit is {self.share:,} a file, and {self.spare:,} more in all of a task's files. "
                "Hand in its predictions alone."
            )
            raise Refusal("too-large", message)
        self.left -= amount - self.share
        self._served.add(file)


class Allowance:
    def __init__(self, gold: Gold) -> None:
        task = gold.task
        items = gold.test_set
        size = len(items)
        test_set = counted(len(items), task.kind.alignment.item)
        texts = items.characters
        extra = texts + size * len(task.kind.known().labels)  # a run may have the texts, and all scores
        self._size = size
        # `where` picks the run's rows out of a larger file, and a TREC run may rank any number of documents.
        self._applies = not task.run_layout.where and task.kind.alignment.item != "query"
        lines = limits.LINES_AN_ITEM * size + texts // _SHORT_LINE
        may_have_a_row_for_each_span = task.kind.name == "spans"
        rows = lines if may_have_a_row_for_each_span else limits.ROWS_AN_ITEM * size
        self._rows = _Pool("row", rows, limits.SPARE, test_set)
        self._lines = _Pool("line", lines, limits.SPARE, test_set)
        self._fields = _Pool("field", limits.FIELDS_AN_ITEM * size + 2 * extra, limits.SPARE, test_set)
        self._bytes = _Pool(
            "byte", limits.BYTES_AN_ITEM * size + _LONG_FIELD * extra, limits.SPARE_BYTES, test_set
        )

    def check_bytes(self, path: str, suffix: str, data: bytes) -> None:
        """Refuse a file that is too large, before it is parsed."""
        if not self._applies:
            return
        self._bytes.draw(path, len(data))
        if suffix in binary.READ:
            self._fields.draw(path, binary.fields_in(suffix, data))
        elif len(data) > self._fields.share:
            self._fields.draw(path, len(data) - len(data.translate(None, _MARKS)))

    def check_rows(self, file: Hashable, document: Document, count: Callable[[], int]) -> None:
        """Refuse too many rows before any value is read. `count` is for where the lines do not tell."""
        if not self._applies:
            return
        lines = document.text.count("\n") if document.syntax == "delimited" else 0
        self._lines.draw(file, lines)
        if not self._size / 2 <= lines <= self._rows.share:
            self._rows.draw(file, count())

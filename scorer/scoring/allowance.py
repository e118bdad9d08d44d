"""How large a run may be, for the size of its test set.

Each file has a share that no honest run exceeds. What it has beyond that comes out of one pool for the task's
files, so that a file of the wrong test set still gets a helpful message, and many long files cost no more
than one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from scorer import limits
from scorer.columns import binary
from scorer.columns.document import Document
from scorer.kinds.task import Gold
from scorer.problems import Refusal, counted

_MARKS = b"\n\r\t,;|<"  # one of which comes with each field, in every syntax


class _Pool:
    def __init__(self, share: int, noun: str) -> None:
        self.share, self.noun, self.left = share, noun, limits.SPARE
        self._served: set[Hashable] = set()

    def draw(self, file: Hashable, found: int, items: str) -> None:
        """A file that is read twice draws once."""
        if found <= self.share or file in self._served:
            return
        if found - self.share > self.left:
            message = (
                f"Found {counted(found, self.noun)} for a test set of {items}. The limit is {self.share:,} a "
                f"file, and {limits.SPARE:,} more in all of a task's files. Hand in its predictions alone."
            )
            raise Refusal("too-large", message)
        self.left -= found - self.share
        self._served.add(file)


class Allowance:
    def __init__(self, gold: Gold) -> None:
        task, items = gold.task, gold.test_set
        self._size, self._items = len(items), counted(len(items), task.kind.item)
        self._applies = not task.run_layout.where  # which picks the run's rows out of a larger file
        texts = gold.kept("characters", lambda: sum(sum(map(len, cells)) for cells in items.texts.values()))
        each = limits.FIELDS_AN_ITEM + len(task.kind.known().labels)
        self._fields = _Pool(each * self._size + texts, "field")
        self._rows = _Pool(limits.ROWS_AN_ITEM * self._size, "row")

    def check_fields(self, path: str, suffix: str, data: bytes) -> None:
        """Before the file is parsed."""
        if self._applies and suffix in binary.READ:
            self._fields.draw(path, binary.fields_in(suffix, data), self._items)
        elif self._applies and len(data) > self._fields.share:
            self._fields.draw(path, len(data) - len(data.translate(None, _MARKS)), self._items)

    def check_rows(self, file: Hashable, document: Document, count: Callable[[], int]) -> None:
        """Before any value is decoded. `count` is for where the lines do not tell."""
        if not self._applies:
            return
        lines = document.text.count("\n") if document.syntax == "delimited" else 0
        if lines > self._rows.share + limits.SPARE and '"' not in document.text:
            self._rows.draw(file, lines, self._items)
        elif not self._size / 2 <= lines <= self._rows.share:
            self._rows.draw(file, count(), self._items)

"""Reading labels and tags: as written, in another case or scheme, or as class numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np

from scorer.align.values import NUMBER, Coder, whole_number, within_line
from scorer.arrays import Ints, Values
from scorer.columns.sheet import unquoted
from scorer.problems import Log, listed, quoted, suggestion

_UNKNOWN, _MISSING = -1, -2
_NO_VALUE = frozenset(["", "_", "null", "none", "na", "nan", "n/a", "<na>"])
_LABEL_N = re.compile(r"label_(\d{1,9})")
_TO_BIO = {"s-": "b-", "u-": "b-", "e-": "i-", "l-": "i-"}
Reading = tuple[int, str]  # the label's position, and the note that this reading leaves


def caseless(label: str) -> str:
    """What all spellings of one label have in common."""
    return normalize("NFC", label.strip()).casefold()


def _folded(cell: str) -> str:
    return caseless(unquoted(cell))


class LabelCoder(Coder):
    """A value is a position in `labels`. The one after the last stands for no answer, which is wrong."""

    def __init__(
        self,
        labels: Sequence[str],
        label_list: Sequence[str] = (),
        *,
        lenient: bool = False,
        numbered: bool = False,
        abstain: bool = False,
    ) -> None:
        """`label_list` is what labels.txt holds."""
        self.labels, self.lenient, self.numbered, self.abstain = labels, lenient, numbered, abstain
        self.blank = len(labels) if lenient else None
        self.exact = {label: code for code, label in enumerate(labels)}
        self.cut_off = self.exact.get("O", self.blank)
        folds = Counter(map(_folded, labels))
        self.folded = {
            _folded(label): code for label, code in self.exact.items() if folds[_folded(label)] == 1
        }
        numbers = [whole_number(label) for label in labels]
        self.numbers = {n: code for code, n in enumerate(numbers) if n is not None and numbers.count(n) == 1}
        self.listed = [self._literal(label)[0] for label in label_list]
        if 2 * sum(code >= 0 for code in self.listed) <= len(self.listed):  # it is another task's list
            self.listed = []

    def _literal(self, cell: str) -> Reading:
        if cell in self.exact or (cell := unquoted(cell).strip()) in self.exact:
            return self.exact[cell], ""
        folded = _folded(cell)
        if folded in self.folded:
            return self.folded[folded], "Read labels without regard to letter case or Unicode form."
        if (bare := folded.removeprefix("__label__")) in self.folded:
            return self.folded[bare], "Read labels without fastText's __label__."
        if (bio := _TO_BIO.get(folded[:2], "\0") + folded[2:]) in self.folded:
            return self.folded[bio], "Read BIOES or BILOU tags as BIO."
        if (number := whole_number(cell)) in self.numbers:
            return self.numbers[number or 0], "Read numbers such as 1.0 as the label 1."
        if folded in ("false", "true") and self.exact.keys() == {"0", "1"}:
            return self.numbers[folded == "true"], "Read false as 0 and true as 1."
        return _MISSING if folded in _NO_VALUE else _UNKNOWN, ""

    def _numbered(self, cell: str) -> Reading:
        named = _LABEL_N.fullmatch(_folded(cell))
        number = int(named[1]) if named else whole_number(unquoted(cell))
        if number is None or number < 0:
            return _UNKNOWN, ""
        if self.listed:
            code = self.listed[number] if number < len(self.listed) else _UNKNOWN
            return max(code, _UNKNOWN), "Read class numbers with labels.txt."
        if self.numbered and number < len(self.exact):
            order = ", ".join(f"{code} as {quoted(label)}" for label, code in self.exact.items())
            return number, f"Read class numbers in the task's order: {order}."
        if named and number in self.numbers and self.numbers.keys() == set(range(len(self.exact))):
            return self.numbers[number], "Read LABEL_n as the label n."
        return _UNKNOWN, ""

    def accepts(self, cell: str) -> bool:
        return self._literal(cell)[0] >= 0 or self._numbered(cell)[0] >= 0

    def _readings(self, distinct: list[str], log: Log) -> dict[str, Reading]:
        """A number may be a label or a class number. The whole file is read one way: the one that fits it."""
        literal = {cell: self._literal(cell) for cell in distinct}
        numbered = {cell: self._numbered(cell) for cell in distinct}
        as_written = {c: numbered[c] if literal[c][0] == _UNKNOWN else literal[c] for c in distinct}
        numbers = [cell for cell in distinct if whole_number(unquoted(cell)) is not None]
        if not any(literal[cell][0] >= 0 and literal[cell][0] != numbered[cell][0] for cell in numbers):
            return as_written
        if any(numbered[cell][0] < 0 for cell in numbers):
            return as_written | {cell: literal[cell] for cell in numbers}
        if all(literal[cell][0] >= 0 for cell in numbers):
            if not self.listed:
                return as_written
            message = "The numbers are valid labels too, but were read with labels.txt."
            log.add("uncertain-reading", f"{message} Remove it if they are labels.")
        return as_written | {cell: numbered[cell] for cell in numbers}

    def code(self, cells: list[str], lines: Ints, log: Log) -> Values:
        try:
            if not self.listed:
                return np.fromiter(map(self.exact.__getitem__, cells), np.intp, len(cells))
        except KeyError:
            pass
        readings = self._readings(list(dict.fromkeys(cells)), log)
        for note in dict.fromkeys(note for code, note in readings.values() if note and code >= 0):
            log.add("adapted", note)
        codes = {cell: code for cell, (code, _) in readings.items()}
        values = np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))
        self._check_ends(cells, values, lines, log)
        self._report_missing(np.flatnonzero(values == _MISSING), lines, log)
        unknown = np.flatnonzero(values == _UNKNOWN)
        if len(unknown):
            found = cells[unknown[0]]
            message = f"Found {quoted(found)}{within_line(lines, unknown[0])}, "
            message += f"expected one of {listed(self.labels)}."
            self._report("unknown-label", message + self._cause(found, list(codes)), unknown, lines, log)
        return np.where(values < 0, len(self.exact), values)

    def _check_ends(self, cells: list[str], values: Ints, lines: Ints, log: Log) -> None:
        """BIO has no way to say that an entity has ended, so one that goes on after its end is joined."""
        ends = {cell for cell in set(cells) if cell not in self.exact and _folded(cell)[:2] in _TO_BIO}
        if ends and self.labels:
            tags = np.array([*self.labels, "", ""], dtype=object)[values]
            rows = [
                r + 1
                for r, cell in enumerate(cells[:-1])
                if cell in ends and tags[r + 1] == "I" + tags[r][1:]
            ]
            if rows:
                message = (
                    f"{quoted(cells[rows[0]])} goes on after {quoted(cells[rows[0] - 1])} ended the entity."
                )
                log.add("invalid-transition", f"{message} Scored as one.", int(lines[rows[0]]), len(rows))

    def _report(self, code: str, message: str, rows: Ints, lines: Ints, log: Log) -> None:
        if self.lenient:
            log.forgive(code, f"{message} Counted as wrong.", int(lines[rows[0]]), len(rows))
        else:
            log.add(code, message, int(lines[rows[0]]), len(rows))

    def _report_missing(self, rows: Ints, lines: Ints, log: Log) -> None:
        if not len(rows):
            return
        message = f"Item {rows[0] + 1:,} has no prediction."
        if self.abstain:
            log.add("abstained", f"{message} It counts as wrong.", int(lines[rows[0]]), len(rows))
            return
        lost = [label for label in self.labels if label.casefold() in _NO_VALUE]
        remedy = " Every item needs a label."
        if lost:
            remedy = f" pandas reads the label {quoted(lost[0])} as missing unless keep_default_na=False."
        self._report("missing-value", message + remedy, rows, lines, log)

    def _cause(self, found: str, distinct: list[str]) -> str:
        folded, numbers = _folded(found), {whole_number(unquoted(cell)) for cell in distinct}
        number = whole_number(folded)
        if number == -100:
            return " -100 marks padding and subwords: leave those positions out."
        if number is not None and len(self.numbers) == len(self.exact) and not self.listed:
            for shift, origin in ((1, "one: subtract 1"), (-1, "zero: add 1")):
                if all(n is not None and n - shift in self.numbers for n in numbers):
                    return f" The labels seem to be counted from {origin}."
            return ""
        if number is not None or _LABEL_N.fullmatch(folded):
            if self.listed:
                return f" labels.txt ({len(self.listed)} lines) gives none of them for this number."
            return " For class numbers, put labels.txt beside the runs, one label a line from class 0."
        if NUMBER.fullmatch(folded) or folded.startswith("["):
            return " This looks like a probability or logits: write the label that you decide on."
        if f"b-{folded}" in self.folded:
            return " Entity types need B- on their first token and I- on the others."
        if folded.startswith(("tensor(", "np.")):
            return " Call .item() before writing a value."
        if folded[:2] in ("b-", "i-") and "O" in self.exact:
            return f"{suggestion(found, self.labels)} --lenient counts such an entity as spurious."
        return suggestion(found, self.labels) or " Check that these are this task's labels."

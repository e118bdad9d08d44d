"""Reading labels and tags: as written, in another case or scheme, or as class numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar
from unicodedata import normalize

import numpy as np

from scorer.align.values import NUMBER, Coder, is_number, whole_number, within_line
from scorer.arrays import Ints, Values
from scorer.columns import lists
from scorer.columns.cells import looked_up
from scorer.columns.roles import name_words
from scorer.columns.sheet import Sheet, sample, unquoted
from scorer.problems import Log, listed, quoted, suggestion
from scorer.readings import Question, setting

LABEL_LIST, MODEL_CONFIG = "labels.txt", "config.json"
_UNKNOWN, _MISSING = -1, -2
_NO_VALUE = frozenset(["", "_", "null", "none", "na", "nan", "n/a", "<na>"])
_LABEL_N = re.compile(r"label_(\d{1,9})")
_SPECIAL = re.compile(r"[\[<](pad|cls|sep|unk|mask|/?s|bos|eos|start|stop)[\]>]|pad")
_SPARE_CLASSES = 1000  # that a model may have beyond the task's labels
_ORDER_SHOWN = 30
Key = TypeVar("Key")
Reading = tuple[int, str]  # the label's position, and the note that this reading leaves


def caseless(label: str) -> str:
    """What all spellings of one label have in common."""
    return normalize("NFC", label.strip()).casefold()


def longest_list(labels: int) -> int:
    """The most lines of a labels.txt that lists the classes of a model for so many labels."""
    return 2 * labels + _SPARE_CLASSES


def _folded(cell: str) -> str:
    return caseless(unquoted(cell))


@dataclass(frozen=True)
class Spelling:
    """What may stand for a label in one run."""

    label_map: Mapping[str, str] = field(default_factory=dict)
    label_list: Sequence[str] = ()  # what labels.txt holds
    lenient: bool = False
    list_is_a_models: bool = False  # it is from a config.json, which lies beside files of label names too


class LabelCoder(Coder):
    """A value is a position in `labels`. The one after the last stands for no answer, which is wrong."""

    def __init__(
        self, labels: Sequence[str], spelling: Spelling, order: Sequence[str] = (), abstain: bool = False
    ) -> None:
        """`order` is what the task itself says of class numbers."""
        self.labels = self.shown = labels
        self.lenient, self.order, self.abstain = spelling.lenient, order, abstain
        self.blank = len(labels) if self.lenient else None
        self.exact = {label: code for code, label in enumerate(labels)}
        self.cut_off = self.exact.get("O", self.blank)
        self.folded = _unique((_folded(label), code) for label, code in self.exact.items())
        self.numbers = _unique((n, c) for c, n in enumerate(map(whole_number, labels)) if n is not None)
        self.mapped: dict[str, int] = {}
        self.mapped = {cell: self._literal(label)[0] for cell, label in spelling.label_map.items()}
        self.list_name = MODEL_CONFIG if spelling.list_is_a_models else LABEL_LIST
        self.listed: list[int] = []
        self.plain = self.exact | self.mapped
        self.listed, self.list_is_data = self._classes_in(spelling.label_list)

    def _classes_in(self, lines: Sequence[str]) -> tuple[list[int], bool]:
        """Empty for another task's list, and for labels of items, which repeat."""
        if len(lines) > longest_list(len(self.labels)) or len(set(lines)) < len(lines) - lines.count(""):
            return [], True
        codes = [
            self.code_of(line)
            if _LABEL_N.fullmatch(_folded(line)) and not self.order
            else self._literal(line)[0]
            for line in lines
        ]
        known = [code for code in codes if code >= 0]
        return codes if 2 * len(known) > len(codes) else [], False

    def respelt(self, folded: str) -> Reading | None:
        """A kind's own further spellings."""
        return None

    def _literal(self, cell: str) -> Reading:
        for form in (cell, unquoted(cell).strip()):
            if form in self.mapped or form in self.exact:
                return self.mapped.get(form, self.exact.get(form, _UNKNOWN)), ""
        folded = _folded(cell)
        if folded in self.folded:
            return self.folded[folded], "Read labels without regard to letter case or Unicode form."
        if (bare := folded.removeprefix("__label__")) in self.folded:
            return self.folded[bare], "Read labels without fastText's __label__."
        if (number := whole_number(folded)) in self.numbers:
            return self.numbers[number or 0], "Read numbers such as 1.0 as the label 1."
        if folded in ("false", "true") and self.exact.keys() == {"0", "1"}:
            return self.numbers[folded == "true"], "Read false as 0 and true as 1."
        return self.respelt(folded) or (_MISSING if folded in _NO_VALUE else _UNKNOWN, "")

    @cached_property
    def _order_note(self) -> str:
        order = ", ".join(
            f"{code} as {quoted(label)}" for code, label in enumerate(self.order[:_ORDER_SHOWN])
        )
        return f"Read class numbers in the task's order: {order}{', …' if self.order[_ORDER_SHOWN:] else '.'}"

    def _numbered(self, cell: str) -> Reading:
        if self.listed and (best := _best_of(cell, len(self.listed))) is not None:
            return max(
                self.listed[best], _UNKNOWN
            ), f"Took the class with the highest score, in the order of {self.list_name}."
        named = _LABEL_N.fullmatch(_folded(cell))
        number = int(named[1]) if named else whole_number(unquoted(cell))
        if number is None or number < 0 or cell in self.mapped:
            return _UNKNOWN, ""
        if self.listed:
            code = self.listed[number] if number < len(self.listed) else _UNKNOWN
            return max(code, _UNKNOWN), f"Read class numbers with {self.list_name}."
        if number < len(self.order):
            return self._literal(self.order[number])[0], self._order_note
        if named and number in self.numbers and self._counts_from_0:
            return self.numbers[number], "Read LABEL_n as the label n."
        return _UNKNOWN, ""

    @cached_property
    def _counts_from_0(self) -> bool:
        return self.numbers.keys() == set(range(len(self.exact)))

    def score_columns(self, sheet: Sheet, free: list[int]) -> list[int]:
        numbers = [
            c
            for c in free
            if all(map(is_number, sample(sheet.columns[c]))) and sheet.role(c) not in ("gold", "id", "index")
        ]
        numbers = [c for c in numbers if any(whole_number(cell) is None for cell in sample(sheet.columns[c]))]
        if len(numbers) != len(self.listed) or len(numbers) < 2:
            return []
        titles = {c: set(name_words(sheet.names[c] if sheet.names else "")) for c in numbers}
        labels = [set(name_words(self.labels[code])) if code >= 0 else {""} for code in self.listed]
        named = [[c for c in numbers if label <= titles[c]] for label in labels]
        by_name = all(len(found) == 1 for found in named) and not self.numbers
        return [found[0] for found in named] if by_name else numbers

    def code_of(self, cell: str) -> int:
        """Negative if it is no label."""
        code = self._literal(cell)[0]
        return code if code >= 0 else self._numbered(cell)[0]

    def accepts(self, cell: str) -> bool:
        return cell in self.plain or self.code_of(cell) >= 0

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
            if not self.listed or self.list_name == MODEL_CONFIG:
                return as_written
            question = Question("the numbers", setting("'label_map={ 0 = \"LABEL\", … }'"))
            question.doubt("class numbers of labels.txt", "the labels that they also are", log)
        return as_written | {cell: numbered[cell] for cell in numbers}

    def code(self, cells: Sequence[str], lines: Ints, log: Log) -> Values:
        if not self.listed and (plain := looked_up(cells, self.plain)) is not None:
            return plain
        readings = self._readings(list(dict.fromkeys(cells)), log)
        for note in dict.fromkeys(note for code, note in readings.values() if note and code >= 0):
            log.add("adapted", note)
        codes = {cell: code for cell, (code, _) in readings.items()}
        values = np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))
        self._report_missing(np.flatnonzero(values == _MISSING), cells, lines, log)
        unknown = np.flatnonzero(values == _UNKNOWN)
        if len(unknown):
            found = cells[unknown[0]]
            message = f"Found {quoted(found)}{within_line(lines, unknown[0])}, "
            message += f"expected one of {listed(self.shown)}."
            cause = self._number_cause(found, list(codes)) or self.cause(found)
            self._report("unknown-label", message + cause, unknown, lines, log)
        return np.where(values < 0, len(self.labels), values)

    def _report(self, code: str, message: str, rows: Ints, lines: Ints, log: Log) -> None:
        if self.lenient:
            log.forgive(code, f"{message} Counted as wrong.", int(lines[rows[0]]), len(rows))
        else:
            log.add(code, message, int(lines[rows[0]]), len(rows))

    def _report_missing(self, rows: Ints, cells: Sequence[str], lines: Ints, log: Log) -> None:
        if not len(rows):
            return
        cell = cells[rows[0]].strip()
        message = f"Item {rows[0] + 1:,} has no prediction" + (f", but {quoted(cell)}." if cell else ".")
        if self.abstain:
            log.add("abstained", f"{message} It counts as wrong.", int(lines[rows[0]]), len(rows))
            return
        lost = [label for label in self.labels if label.casefold() in _NO_VALUE]
        remedy = " Every item needs a label."
        if cell == "_":
            remedy += """ If it stands for one, say so with --set 'label_map={ _ = "LABEL" }'."""
        elif lost:
            remedy = f" pandas reads the label {quoted(lost[0])} as missing unless keep_default_na=False."
        self._report("missing-value", message + remedy, rows, lines, log)

    def _number_cause(self, found: str, distinct: list[str]) -> str:
        number = whole_number(_folded(found))
        if number == -100 or _SPECIAL.fullmatch(_folded(found)):
            return " That marks padding or a special token: leave those positions out."
        if number is not None and len(self.numbers) == len(self.exact) and not self.listed:
            numbers = {whole_number(unquoted(cell)) for cell in distinct}
            for shift, origin in ((1, "one: subtract 1"), (-1, "zero: add 1")):
                if all(n is not None and n - shift in self.numbers for n in numbers):
                    return f" The labels seem to be counted from {origin}."
            return ""
        if number is None and not _LABEL_N.fullmatch(_folded(found)):
            return ""
        if self.listed:
            return f" {self.list_name} ({len(self.listed)} classes) gives none of them for this number."
        mistaken = " The labels.txt that is there has a line for each item." if self.list_is_data else ""
        return f" For class numbers, put labels.txt beside the runs, one label a line from class 0.{mistaken}"

    def cause(self, found: str) -> str:
        folded, parts = _folded(found), lists.flat(found) or [found]
        if all(NUMBER.fullmatch(part) and whole_number(part) is None for part in parts):
            return (
                " This looks like a probability or logits: "
                "write the label, or put labels.txt or config.json beside scores for every class."
            )
        if folded.startswith(("tensor(", "np.")):
            return " Call .item() before writing a value."
        return f"{suggestion(found, self.shown)} --set label_map=… says what other spellings mean."


def _best_of(cell: str, classes: int) -> int | None:
    """Where it is a list of as many scores."""
    parts = lists.flat(cell) if "[" in cell[:2] else None
    if parts is None or len(parts) != classes or classes < 2 or not all(map(NUMBER.fullmatch, parts)):
        return None
    scores = [float(part.replace(",", ".")) for part in parts]
    return scores.index(max(scores))


def _unique(pairs: Iterable[tuple[Key, int]]) -> dict[Key, int]:
    """Without the keys that come twice."""
    found = list(pairs)
    counts = Counter(name for name, _ in found)
    return {name: code for name, code in found if counts[name] == 1}

"""Reading labels: as written, in another letter case, or as class numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple, TypeVar
from unicodedata import normalize

import numpy as np

from scorer.base.arrays import Array, Floats, Ints
from scorer.base.problems import Log, Remedy, listed, quoted, suggestion
from scorer.fields.base import Field, Spelling, found_at
from scorer.read import lists
from scorer.read.cells import Cell, Cells, Record, is_number, number_of, text_of, unquoted, whole_number

NO_ANSWER = "(no answer)"  # the class after the last label, which is never gold
_UNKNOWN = -1  # the code of a cell that is not a label
_MISSING = -2  # the code of a cell that is empty or null
_NO_VALUE = frozenset(["", "_", "null", "none", "na", "nan", "n/a", "<na>"])
_LABEL_N = re.compile(r"label_(\d{1,9})")
SPECIAL = re.compile(r"[\[<](pad|cls|sep|unk|mask|/?s|bos|eos|start|stop)[\]>]|pad")
_ORDER_SHOWN = 30  # the most class numbers that a note lists
_MOST_LISTED = 30  # the most labels that a suggested command lists
_NEW_LABELS = 20  # the most labels that a run may add to a list that was inferred from the gold
Key = TypeVar("Key")
Cause = tuple[str, Sequence[Remedy]]  # an explanation to append to a message, and settings that may help


class Decoded(NamedTuple):
    """A cell's position among the labels, negative if it is not a label, and a note on how it was read."""

    code: int
    note: str = ""


def caseless(label: str) -> str:
    """Return the label in a normal form that ignores letter case, Unicode form and outer spaces."""
    return normalize("NFC", label.strip()).casefold()


def with_named_truth_values(cells: Cells) -> Cells:
    """Return the cells with booleans as strings, since in Python True equals 1 and False equals 0."""
    if bool not in set(map(type, cells)):
        return cells
    return [str(cell) if isinstance(cell, bool) else cell for cell in cells]


def _folded(cell: Cell) -> str:
    return caseless(unquoted(text_of(cell)))


def _whole(cell: Cell) -> int | None:
    return whole_number(unquoted(cell).strip() if isinstance(cell, str) else cell)


class LabelField(Field):
    """A value is a position in `labels`. The position after the last means no answer, which is wrong."""

    def __init__(
        self, labels: Sequence[str], spelling: Spelling, order: Sequence[str] = (), abstain: bool = False
    ) -> None:
        """`order` has the label of each class number, if the task itself gives them."""
        self.labels = labels
        self.offered = labels  # the labels that messages list as valid
        self.order = order
        self.abstain = abstain
        self.lenient = spelling.lenient
        self.blank = len(labels) if self.lenient else None
        self.exact = {label: code for code, label in enumerate(labels)}
        self.cut_off = self.exact.get("O", self.blank)
        self.folded = _unique((_folded(label), code) for label, code in self.exact.items())
        self.numbers = _unique((n, c) for c, n in enumerate(map(whole_number, labels)) if n is not None)
        # `mapped` and `listed` start empty, because the methods that compute them also read them.
        self.mapped: dict[str, int] = {}
        self.mapped = {cell: self._literal(label).code for cell, label in spelling.label_map.items()}
        self.listed: list[int] = []  # each class number's label, from the run's list of classes
        self.listed = self.classes_in(spelling.classes)

    def classes_in(self, names: Sequence[str]) -> list[int]:
        """Return the label of each class in this list, or an empty list if half or more are unknown."""
        codes = []
        for name in names:
            is_unnamed = _LABEL_N.fullmatch(_folded(name)) and not self.order
            codes.append(self.code_of(name) if is_unnamed else self._literal(name).code)
        known = sum(code >= 0 for code in codes)
        return codes if 2 * known > len(codes) else []

    def respelt(self, folded: str) -> Decoded | None:
        """Return the label that this other spelling stands for. Only subclasses know such spellings."""
        return None

    @cached_property
    def _decimals(self) -> dict[float, int]:
        return _unique((number_of(label), code) for label, code in self.exact.items() if is_number(label))

    def _literal(self, cell: Cell) -> Decoded:
        """Read the cell as a label, and not as a class number."""
        if isinstance(cell, tuple | Record):
            return Decoded(_UNKNOWN)
        name = text_of(cell)
        for form in (name, unquoted(name).strip()):
            if form in self.mapped:
                return Decoded(self.mapped[form])
            if form in self.exact:
                return Decoded(self.exact[form])
        return self._normalised(cell, _folded(name))

    def _normalised(self, cell: Cell, folded: str) -> Decoded:
        """Read a cell that differs from a label in letter case, number format or fastText's prefix."""
        if folded in self.folded:
            return Decoded(self.folded[folded], "Read labels without regard to letter case or Unicode form.")
        if (bare := folded.removeprefix("__label__")) in self.folded:
            return Decoded(self.folded[bare], "Read labels without fastText's __label__.")
        if f"__label__{folded}" in self.folded:
            return Decoded(self.folded[f"__label__{folded}"])
        if (number := _whole(cell)) is not None and number in self.numbers:
            return Decoded(self.numbers[number], "Read numbers such as 1.0 as the label 1.")
        if isinstance(cell, float) and cell in self._decimals:
            return Decoded(self._decimals[cell])
        if folded in ("false", "true") and self.exact.keys() == {"0", "1"}:
            return Decoded(self.numbers[folded == "true"], "Read false as 0 and true as 1.")
        return self.respelt(folded) or Decoded(_MISSING if folded in _NO_VALUE else _UNKNOWN)

    @cached_property
    def _order_note(self) -> str:
        pairs = (f"{code} as {quoted(label)}" for code, label in enumerate(self.order[:_ORDER_SHOWN]))
        end = ", …" if len(self.order) > _ORDER_SHOWN else "."
        return f"Read class numbers in the task's order: {', '.join(pairs)}{end}"

    def _numbered(self, cell: Cell) -> Decoded:
        """Read the cell as a class number."""
        named = isinstance(cell, str) and _LABEL_N.fullmatch(_folded(cell))
        number = int(named[1]) if named else _whole(cell)
        if number is None or number < 0 or text_of(cell) in self.mapped:
            return Decoded(_UNKNOWN)
        if self.listed:
            code = self.listed[number] if number < len(self.listed) else _UNKNOWN
            return Decoded(max(code, _UNKNOWN))
        if number < len(self.order):
            return Decoded(self._literal(self.order[number]).code, self._order_note)
        if named and number in self.numbers and self._counts_from_0:
            return Decoded(self.numbers[number], "Read LABEL_n as the label n.")
        return Decoded(_UNKNOWN)

    @cached_property
    def _counts_from_0(self) -> bool:
        return self.numbers.keys() == set(range(len(self.exact)))

    @property
    def has_order(self) -> bool:
        """Whether it is known which class number is which label."""
        return bool(self.listed or self.order) or self._counts_from_0

    def classes_in_order(self, size: int) -> list[int]:
        """Return the label of each class number below `size`, with -1 for a number that has no label."""
        return [max(self._numbered(f"LABEL_{number}").code, _UNKNOWN) for number in range(size)]

    def classes_titled(self, titles: Sequence[str]) -> list[int]:
        """Return the label that each title names, or an empty list unless every label is named.

        If the layout lists the classes, the titles 0, 1, 2 are class numbers and not names.
        """
        groups = titled_for(titles, self.labels)
        if not groups:
            mapped = [self._literal(title).code for title in titles]
            return mapped if sorted(mapped) == list(range(len(self.labels))) else []
        code_at = {place: code for code, place in enumerate(groups[0])}
        codes = [code_at.get(place, _UNKNOWN) for place in range(len(titles))]
        are_class_numbers = [self.labels[code] for code in codes] == list(map(str, range(len(titles))))
        return [] if are_class_numbers and self.listed else codes

    def code_of(self, cell: Cell) -> int:
        """Return the cell's position among the labels, or a negative number if it is not a label."""
        code = self._literal(cell).code
        return code if code >= 0 else self._numbered(cell).code

    def are_plain(self, texts: Sequence[str]) -> bool:
        return self.exact.keys() >= set(texts) - {""}

    def is_literal(self, cell: Cell) -> bool:
        return self._literal(cell).code >= 0

    def accepts(self, cell: Cell) -> bool:
        return cell in self.exact or self.code_of(cell) >= 0

    def _decoded(self, distinct: list[Cell]) -> dict[Cell, Decoded]:
        """Read each distinct cell as a label, or else as a class number."""
        literal = {cell: self._literal(cell) for cell in distinct}
        numbered = {cell: self._numbered(cell) for cell in distinct}
        decoded = {c: numbered[c] if literal[c].code == _UNKNOWN else literal[c] for c in distinct}
        numbers = [cell for cell in distinct if _whole(cell) is not None]
        return decoded | self._ambiguous_numbers(numbers, literal, numbered)

    def _ambiguous_numbers(
        self, numbers: list[Cell], literal: dict[Cell, Decoded], numbered: dict[Cell, Decoded]
    ) -> dict[Cell, Decoded]:
        """Read all of a file's numbers the same way, if any gives a different label as a class number.

        They are class numbers if all are valid as such, and otherwise labels. If all are valid both ways,
        they are class numbers only if the run lists its classes.
        """
        if not any(0 <= literal[cell].code != numbered[cell].code for cell in numbers):
            return {}
        are_labels = all(literal[cell].code >= 0 for cell in numbers)
        are_class_numbers = all(numbered[cell].code >= 0 for cell in numbers)
        chosen = numbered if are_class_numbers and (self.listed or not are_labels) else literal
        return {cell: chosen[cell] for cell in numbers}

    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        distinct = list(dict.fromkeys(cells))
        if not all(isinstance(cell, str) for cell in distinct):
            cells = with_named_truth_values(cells)
            distinct = list(dict.fromkeys(cells))
        decoded = self._decoded(distinct)
        for note in dict.fromkeys(note for code, note in decoded.values() if note and code >= 0):
            log.add("adapted", note)
        codes = {cell: code for cell, (code, _) in decoded.items()}
        values = np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))
        self._report_missing(np.flatnonzero(values == _MISSING), cells, lines, log)
        unknown = np.flatnonzero(values == _UNKNOWN)
        if len(unknown):
            self._report_unknown(unknown, cells, distinct, lines, log)
            log.new_labels.update(self._new_labels(codes))
        return np.where(values < 0, len(self.labels), values)

    def _report_unknown(self, rows: Ints, cells: Cells, distinct: list[Cell], lines: Ints, log: Log) -> None:
        first = cells[rows[0]]
        message = f"{found_at(cells, lines, rows[0])}, expected one of {listed(self.offered)}."
        cause, remedies = self._number_cause(first, distinct) or self.cause(first)
        if len(distinct) == len(self.labels) == 2 and len(rows) == len(cells) and not is_number(first):
            # The run has other names for both classes, so suggest both ways to map them.
            names = sorted(map(text_of, distinct))
            pairings = (dict(zip(names, order, strict=True)) for order in (self.labels, self.labels[::-1]))
            remedies = [*({"label_map": pairing} for pairing in pairings), *remedies]
        self._report("unknown-label", message + cause, rows, lines, log, remedies)

    def _new_labels(self, codes: dict[Cell, int]) -> list[str]:
        """Return the unknown cells, if all of them could be labels that a small gold happens to lack."""
        unknown = [cell for cell, code in codes.items() if code == _UNKNOWN]
        used = set(codes.values())
        unused = [label for code, label in enumerate(self.offered) if code not in used]
        if len(unknown) > _NEW_LABELS or len(unused) == len(self.offered):
            return []
        for cell in unknown:
            if not self.is_well_formed(cell) or self.respells(text_of(cell).strip(), unused):
                return []
        return [text_of(cell).strip() if (n := _whole(cell)) is None else str(n) for cell in unknown]

    def is_well_formed(self, cell: Cell) -> bool:
        """Return whether the cell looks like a label: a whole number if all labels are, or else a name."""
        if len(self.numbers) == len(self.labels):
            return (number := _whole(cell)) is not None and number != -100
        folded = _folded(cell)
        is_a_name = not (is_number(cell) or _LABEL_N.fullmatch(folded) or SPECIAL.fullmatch(folded))
        longest = max(len(label.split()) for label in self.labels)
        return is_a_name and not lists.is_structure(cell) and len(folded.split()) <= longest + 1

    def respells(self, name: str, unused: Sequence[str]) -> bool:
        """Return whether this could be another spelling of a label that the run never uses."""
        if is_number(name) and self.numbers:
            lowest = min(self.numbers)
            highest = max(self.numbers)
            is_next_to_the_scale = int(number_of(name)) in (lowest - 1, highest + 1)
            ends = {self.labels[self.numbers[lowest]], self.labels[self.numbers[highest]]}
            return is_next_to_the_scale and not ends.isdisjoint(unused)
        folded = caseless(name)
        others = list(map(caseless, unused))
        is_abbreviation = any(other.startswith(folded) or folded.startswith(other) for other in others)
        return is_abbreviation or bool(get_close_matches(folded[:200], others, n=1, cutoff=0.8))

    def _report(
        self, code: str, message: str, rows: Ints, lines: Ints, log: Log, remedies: Sequence[Remedy]
    ) -> None:
        if self.lenient:
            log.forgive(code, f"{message} Counted as wrong.", int(lines[rows[0]]), len(rows))
        else:
            log.add(code, message, int(lines[rows[0]]), len(rows), remedies=remedies)

    def _report_missing(self, rows: Ints, cells: Cells, lines: Ints, log: Log) -> None:
        if not len(rows):
            return
        mark = text_of(cells[rows[0]]).strip()
        message = f"Item {rows[0] + 1:,} has no prediction" + (f", but {quoted(mark)}." if mark else ".")
        if self.abstain:
            log.add("abstained", f"{message} It counts as wrong.", int(lines[rows[0]]), len(rows))
            return
        read_as_missing = [label for label in self.labels if label.casefold() in _NO_VALUE]
        cause = " Every item needs a label."
        if read_as_missing and mark != "_":
            label = quoted(read_as_missing[0])
            cause = f" pandas reads the label {label} as missing unless keep_default_na=False."
        remedies = [{"label_map._": "O" if "O" in self.exact else ...}] if mark == "_" else []
        self._report("missing-value", message + cause, rows, lines, log, remedies)

    def _number_cause(self, cell: Cell, distinct: list[Cell]) -> Cause | None:
        """Explain an unknown cell that is padding, a label that is off by one, or a class number."""
        number = _whole(cell)
        if number == -100 or SPECIAL.fullmatch(_folded(cell)):
            return " That marks padding or a special token: leave those positions out.", []
        if number is not None and len(self.numbers) == len(self.exact) and not self.listed:
            return self._off_by_one_cause(distinct)
        if number is None and not _LABEL_N.fullmatch(_folded(cell)):
            return None
        if self.listed:
            return f" The list of {len(self.listed)} classes does not map this number to a valid label.", []
        cause = " For class numbers, put labels.txt beside the runs, one label a line from class 0."
        return cause, self._class_order_remedies()

    def _off_by_one_cause(self, distinct: list[Cell]) -> Cause | None:
        numbers = set(map(_whole, distinct))
        for shift, origin in ((1, "one: subtract 1"), (-1, "zero: add 1")):
            if all(n is not None and n - shift in self.numbers for n in numbers):
                mapping = {str(n + shift): self.labels[code] for n, code in self.numbers.items()}
                return f" The labels seem to be counted from {origin}.", [{"label_map": mapping}]
        return None

    def _class_order_remedies(self) -> list[Remedy]:
        """Return the likely orders of the classes, for a run of class numbers that does not list them."""
        if {"true", "false"} <= self.folded.keys():
            return [{"label_map": {"0": "false", "1": "true"}}]
        alphabetical = sorted(self.labels)
        orders = [alphabetical] if len(alphabetical) <= _MOST_LISTED else []
        if len(alphabetical) == 2:
            orders.append(alphabetical[::-1])
        return [{"run_layout.classes": order} for order in (*orders, ...)]

    def cause(self, cell: Cell) -> Cause:
        """Return the likely reason why this cell is not a label, and the settings that may help."""
        if all(is_number(part) and _whole(part) is None for part in lists.flat(cell) or [cell]):
            cause = " This looks like a probability or logits: write the label, or a score for every class."
            return cause, [{"kind": "regression"}] if len(self.numbers) == len(self.labels) > 2 else []
        if lists.is_structure(cell):
            return " A list or a record is not a label: write the label alone.", [{"kind": "multilabel"}]
        if _folded(cell).startswith(("tensor(", "np.")):
            return " Call .item() before writing a value.", []
        return f"{suggestion(text_of(cell), self.offered)} Write the task's own labels.", [{"label_map": ...}]

    @property
    def help(self) -> str:
        abstaining = " An empty prediction counts as wrong." if self.abstain else ""
        return f"Labels: {', '.join(self.offered)}.{abstaining}"

    def placeholders(self, chance: Floats) -> list[str]:
        return [self.labels[int(number * len(self.labels))] for number in chance.tolist()]

    def plain(self, values: Array) -> list[str | None]:
        names = [*self.labels, None]
        return [names[code] for code in values.tolist()]

    def shown(self, value: int) -> str:
        return self.labels[value] if value < len(self.labels) else NO_ANSWER


def titled_for(titles: Sequence[str], labels: Sequence[str]) -> list[list[int]]:
    """Return each group of titles that has a title for every label, as indices in the order of the labels.

    A group's titles are the labels themselves, or all have the same prefix and suffix, as `p_cat` and `p_dog`
    do. The group with the shortest prefix and suffix comes first.
    """
    names = list(map(caseless, labels))
    place_of = {caseless(title): place for place, title in enumerate(titles)}
    if not names or len(place_of) < len(names):
        return []
    return [
        [place_of[prefix + name + suffix] for name in names]
        for prefix, suffix in _affixes(place_of, max(names, key=len))
        if all(prefix + name + suffix in place_of for name in names)
    ]


def _affixes(titles: Iterable[str], label: str) -> list[tuple[str, str]]:
    """Return the prefixes and suffixes that these titles have around a label, the shortest first."""
    splits = [split for title in titles for split in (title.partition(label), title.rpartition(label))]
    affixes = {(prefix, suffix) for prefix, found, suffix in splits if found}
    return sorted(affixes, key=lambda pair: (len("".join(pair)), pair))


def _unique(pairs: Iterable[tuple[Key, int]]) -> dict[Key, int]:
    """Return the pairs as a dict, without the keys that occur more than once."""
    listed_pairs = list(pairs)
    counts = Counter(key for key, _ in listed_pairs)
    return {key: code for key, code in listed_pairs if counts[key] == 1}

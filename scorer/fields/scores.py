"""Reading a score for each class."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from math import nan

import numpy as np

from scorer.base import limits
from scorer.base.arrays import Array, Flags, Floats, Ints
from scorer.base.problems import Log, Refusal, has_errors, listed
from scorer.fields import scales
from scorer.fields.base import Field, Spelling, found_at
from scorer.fields.labels import LabelField, titled_for
from scorer.fields.numbers import plain_numbers
from scorer.read import lists
from scorer.read.cells import Cell, Cells, Record, is_blank, is_number, number_of, text_of
from scorer.read.names import name_words, role

# The names of the fields that are derived from a run's scores.
PROBABILITY = "probability"  # each class's probability
RANKING = "ranking"  # a number that orders the items as the probability does, but without ties near 0 and 1
SCALE_IS_UNKNOWN = "scale is unknown"  # present only if the scores give an order but no probabilities
_SIDES = {"pos": True, "positive": True, "neg": False, "negative": False}
_FEW_CLASSES = 30  # a header may abbreviate the classes' names only up to this many classes
_LAST_NUMBER = re.compile(r"(\d{1,9})$")


def _parsed(cell: Cell) -> Cell:
    """Return a number, a tuple or a record. A pipeline's list of labels with their scores is a record."""
    if isinstance(cell, str) and not is_number(cell):
        parts = lists.flat(cell)
        cell = lists.parsed(cell) if parts is None or cell.lstrip()[:1] == "{" else tuple(parts)
    if not isinstance(cell, tuple) or not cell:
        return cell
    scores = {}
    for part in cell:
        if not isinstance(part, Record) or part.keys() != {"label", "score"}:
            return cell
        scores[text_of(part["label"])] = part["score"]
    return Record(scores)


class ScoreField(Field):
    """A value has a score for each label. If only the positive label has a score, the other gets NaN."""

    numeric = True

    def __init__(
        self,
        labels: Sequence[str],
        spelling: Spelling,
        order: Sequence[str],
        positive: str | None,
        exclusive: bool,
    ) -> None:
        self.labels = labels
        self.names = LabelField(labels, replace(spelling, lenient=False), order)
        self.positive = positive
        self.takes_one_number = exclusive and len(labels) == 2

    def with_their_class(self, cells: Cells, column: str) -> Cells:
        """Turn each single score into {class: score}, if the column's name is that of one of two classes."""
        code = class_named(column, self.labels, self.positive) if self.takes_one_number else None
        if code is None:
            return cells
        return [Record({self.labels[code]: cell}) if is_number(cell) else cell for cell in cells]

    def accepts(self, cell: Cell) -> bool:
        cell = _parsed(cell)
        if isinstance(cell, Record):
            has_all = len(cell) == len(self.labels) or bool(titled_for(list(cell), self.labels))
            has_all = has_all or self._only_class(list(cell)) is not None
            return has_all and all(map(is_number, cell.values()))
        if isinstance(cell, tuple):
            return len(cell) == (len(self.names.listed) or len(self.labels)) > 1 and all(map(is_number, cell))
        return self.takes_one_number and is_number(cell)

    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        scores = self.blanks(len(cells))
        if self.takes_one_number and (numbers := plain_numbers(cells)) is not None:
            scores[:, self._positive] = numbers
            self._report(np.flatnonzero(~(np.abs(numbers) <= limits.MAGNITUDE)), cells, lines, log)
            return scores
        parsed = list(map(_parsed, cells))
        rows_by_shape: dict[int | frozenset[str] | None, list[int]] = {}
        for row, cell in enumerate(parsed):
            rows_by_shape.setdefault(_shape(cell), []).append(row)
        if len(rows_by_shape) > 1:  # a single number is invalid in a column that has lists or records
            rows_by_shape.pop(None, None)
        is_valid = np.zeros(len(cells), bool)
        for rows in rows_by_shape.values():
            is_valid[rows] = self._fill(scores, rows, parsed)
        self._report(np.flatnonzero(~is_valid), cells, lines, log)
        return scores

    def _fill(self, scores: Floats, rows: list[int], parsed: Cells) -> Flags:
        """Fill in the scores of rows whose cells have the same shape, and return which rows are valid."""
        first = parsed[rows[0]]
        titles = _in_numbered_order(list(first)) if isinstance(first, Record) else []
        codes = self._classes(titles, len(first) if isinstance(first, tuple) else len(titles))
        if not codes:
            return np.zeros(len(rows), bool)
        parts = [part for row in rows for part in _parts(parsed[row], titles)]
        numbers = _numbers(parts).reshape(len(rows), -1)
        known = [place for place, code in enumerate(codes) if code >= 0]
        scores[np.ix_(rows, [codes[place] for place in known])] = numbers[:, known]
        is_valid: Flags = np.all(np.abs(numbers) <= limits.MAGNITUDE, axis=1)
        return is_valid

    def _only_class(self, titles: Sequence[str]) -> int | None:
        """Return the class of a record with a single score, which is enough for two classes."""
        code = self.names.code_of(titles[0]) if self.takes_one_number and len(titles) == 1 else -1
        return code if code >= 0 else None

    def _classes_named(self, titles: Sequence[str]) -> list[int]:
        """Return the label that each title names, in full or as `p_neg` does, if they name all labels."""
        if codes := self.names.classes_titled(titles):
            return codes
        if len(titles) != len(self.labels) or len(titles) > _FEW_CLASSES:
            return []
        if self.names.listed and any(map(_LAST_NUMBER.search, titles)):
            return []
        named = [class_named(title, self.labels, self.positive) for title in titles]
        return [code or 0 for code in named] if set(named) == set(range(len(titles))) else []

    def _classes(self, titles: Sequence[str], size: int) -> list[int]:
        """Return the label of each of a cell's scores, or an empty list if they do not fit the labels.

        `size` is the number of scores in a list or a record, and 0 for a single number.
        """
        if not size:
            return [self._positive] if self.takes_one_number else []
        if (code := self._only_class(titles)) is not None:
            return [code]
        if titles and (codes := self._classes_named(titles)):
            return codes
        codes = self.names.classes_in_order(size)
        if not set(range(len(self.labels))).issubset(codes):
            return []
        if codes.count(-1) + len(self.labels) < size or (codes.count(-1) and self.takes_one_number):
            return []
        return codes

    @property
    def _positive(self) -> int:
        """The label that a single score is for: the task's positive label, or else that of class 1."""
        if self.positive in self.labels:
            return self.labels.index(self.positive)
        return self.names.classes_in_order(2)[1] if self.names.has_order else 1

    def order_matters(self, cell: Cell) -> bool:
        """Return whether the cell's scores can be matched to the labels only by position."""
        cell = _parsed(cell)
        if isinstance(cell, Record):
            return self._only_class(list(cell)) is None and not self._classes_named(list(cell))
        return isinstance(cell, tuple) or self.positive not in self.labels

    def _report(self, rows: Ints, cells: Cells, lines: Ints, log: Log) -> None:
        if not len(rows):
            return
        expected = f"a score for each of {listed(self.labels)}"
        if self.takes_one_number:
            expected = f"one number for the positive label, or {expected}"
        message = f"{found_at(cells, lines, rows[0])}, expected {expected}."
        code = "missing-value" if is_blank(cells[rows[0]]) else "not-a-number"
        log.add(code, message, int(lines[rows[0]]), len(rows))

    def blanks(self, size: int) -> Array:
        return np.full((size, len(self.labels)), nan)

    @property
    def help(self) -> str:
        if self.takes_one_number and self.positive is not None:
            return f"A prediction is the probability of the label {self.positive}."
        return f"A prediction is a JSON object with a probability for each label: {', '.join(self.labels)}."

    def placeholders(self, chance: Floats) -> list[str]:
        if self.takes_one_number and self.positive is not None:
            return [f"{0.01 + 0.98 * number:.3f}" for number in chance.tolist()]
        weights = 1 + (np.outer(chance, 7919 * np.arange(1, len(self.labels) + 1)) % 1)
        shares = (weights / weights.sum(axis=1, keepdims=True)).tolist()
        return [text_of(Record(zip(self.labels, row, strict=True))) for row in shares]


def _shape(cell: Cell) -> int | frozenset[str] | None:
    """Return a record's keys, a list's length, or None for anything else."""
    if isinstance(cell, Record) and cell:
        return frozenset(cell)
    return len(cell) if isinstance(cell, tuple) and cell else None


def _in_numbered_order(titles: list[str]) -> list[str]:
    """Return titles such as LABEL_1 and LABEL_0 in the order of their numbers, and others as they are."""
    by_number = {int(match[1]): title for title in titles if (match := _LAST_NUMBER.search(title))}
    if by_number.keys() != set(range(len(titles))):
        return titles
    return [by_number[number] for number in range(len(titles))]


def _parts(cell: Cell, titles: Sequence[str]) -> Cells:
    if isinstance(cell, Record) and titles:
        return [cell[title] for title in titles]
    return cell if isinstance(cell, tuple) and cell else [cell]


def _numbers(cells: Cells) -> Floats:
    numbers = plain_numbers(cells)
    return np.fromiter(map(number_of, cells), float, len(cells)) if numbers is None else numbers


def class_named(name: str, labels: Sequence[str], positive: str | None = None) -> int | None:
    """Return the class that a column of scores is named for, as `prob_ham`, `p_neg` and `not_spam` are."""
    words = _class_words(name)
    spellings = [" ".join(name_words(label)) for label in labels]
    if spelling := _label_among(words, spellings):
        code = spellings.index(spelling)
        return 1 - code if len(labels) == 2 and _is_negated(spelling, words) else code
    if len(labels) == 2 and positive in labels and (sides := _SIDES.keys() & words):
        return labels.index(positive) if _SIDES[min(sides)] else 1 - labels.index(positive)
    return None


def _class_words(name: str) -> list[str]:
    """Return the words of a column's name that could name a class.

    A number counts only beside a word for probability or class, since the 0 in `seed_0` or in a title that
    pandas made up is not a class.
    """
    words = name_words(name)
    if scales.named(words) == scales.PROBABILITY or "class" in words or "label" in words:
        return words
    return [word for word in words if not word.isdecimal()]


def _label_among(words: list[str], spellings: list[str]) -> str:
    """Return the spelling of the one label that these words give in full or abbreviated, or else ""."""
    spaced = f" {' '.join(words)} "
    named = [spelling for spelling in spellings if spelling and f" {spelling} " in spaced]
    named = named or _abbreviated(words, spellings)
    longest = max(named, key=len, default="")
    is_unambiguous = spellings.count(longest) == 1 and all(other in longest for other in named)
    return longest if is_unambiguous else ""


def _abbreviated(words: list[str], spellings: list[str]) -> list[str]:
    stems = tuple(word for word in words if len(word) > 2 and role(word) == "unknown")
    return [spelling for spelling in spellings if spelling.startswith(stems)]


def _is_negated(spelling: str, words: list[str]) -> bool:
    spaced = f" {' '.join(words)} "
    return any(f" {negation} {spelling}" in spaced for negation in ("not", "non", "no"))


def labels_named_by(cells: Cells) -> tuple[str, ...]:
    """Return the labels of a gold's soft labels, if those are records."""
    records = [cell for cell in map(_parsed, cells) if isinstance(cell, Record)]
    return tuple(sorted({label for record in records for label in record}))


def soft_labels(field: ScoreField, cells: Cells, lines: Ints, log: Log) -> Floats:
    """Return the gold's probability of each label."""
    if not field.labels:
        raise Refusal("broken-gold", "Soft labels need the labels' names. List them as `labels`.")
    field_log = Log(task=log.task, file=log.file)
    scores = field.read(cells, lines, field_log)
    log.problems.extend(field_log.problems)
    if has_errors(field_log.problems):
        return np.zeros(scores.shape)
    out_of_range = np.flatnonzero(scales.outside(scores, scales.PROBABILITY).any(axis=1))
    if len(out_of_range):
        message = f"{found_at(cells, lines, out_of_range[0])}, but soft labels are from 0 to 1."
        log.add("not-a-number", message, int(lines[out_of_range[0]]))
    return scales.probabilities(scores, scales.PROBABILITY, exclusive=True)[0]

"""Reading the values of a regression task."""

from collections.abc import Mapping, Sequence
from math import nan

import numpy as np

from scorer import limits
from scorer.align.values import NUMBER, Coder, bare_number, is_number, within_line
from scorer.arrays import Ints, Values
from scorer.problems import Log, quoted


class NumberCoder(Coder):
    numeric = True

    def __init__(self, label_map: Mapping[str, str]) -> None:
        self.label_map = label_map

    def accepts(self, cell: str) -> bool:
        return is_number(cell) or cell.strip() in self.label_map

    def code(self, cells: Sequence[str], lines: Ints, log: Log) -> Values:
        if self.label_map:
            cells = [self.label_map.get(cell.strip(), cell) for cell in cells]
        try:
            if "_" in "".join(cells):  # float() would take 1_0 for 10
                raise ValueError
            values = np.fromiter(map(float, cells), float, len(cells))
        except ValueError:
            values = self._one_by_one(list(map(bare_number, cells)), log)
        bad = np.flatnonzero(~(np.abs(values) <= limits.MAGNITUDE)).tolist()
        empty = [row for row in bad if not bare_number(cells[row])]
        wrong = [row for row in bad if bare_number(cells[row])]
        if empty:
            message = f"Item {empty[0] + 1:,} has no prediction. Every item needs a number."
            log.add("missing-value", message, int(lines[empty[0]]), len(empty))
        if wrong:
            found = cells[wrong[0]]
            message = f"Found {quoted(found)}{within_line(lines, wrong[0])}, expected a number. "
            message += _cause(bare_number(found))
            log.add("not-a-number", message, int(lines[wrong[0]]), len(wrong))
        return values

    @staticmethod
    def _one_by_one(cells: Sequence[str], log: Log) -> Values:
        numbers = [cell if NUMBER.fullmatch(cell) else "nan" for cell in cells]
        commas, points = (sum(mark in number for number in numbers) for mark in ",.")
        if commas and points:  # one of the two may separate thousands, so the rarer is refused
            odd = "," if commas <= points else "."
            numbers = [str(nan) if odd in number else number for number in numbers]
        elif commas:
            log.add("adapted", "Read the comma as a decimal mark.")
        return np.array([float(number.replace(",", ".")) for number in numbers])


def _cause(cell: str) -> str:
    if cell.lower().lstrip("+-") in ("nan", "inf", "infinity", "na"):
        return "The run may have diverged: check its loss, and predict again."
    if cell.lower().startswith("label_"):
        return "That is a classifier's label, and a number beside it would be its confidence."
    if not NUMBER.fullmatch(cell):
        return "Write the number alone, such as 2.5."
    if abs(float(cell.replace(",", "."))) > limits.MAGNITUDE:
        return f"It is beyond ±{limits.MAGNITUDE:g}: the run may have diverged."
    return "The file mixes decimal points and commas. Use one of them."

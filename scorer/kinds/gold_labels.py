"""Reading the gold's labels. Where the task lists none, they are whatever the gold has, doubts included."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from unicodedata import normalize

import numpy as np

from scorer.align.labels import LabelCoder, caseless
from scorer.align.values import is_number, whole_number
from scorer.arrays import Ints
from scorer.guess.clues import is_mark
from scorer.problems import Log, listed, quoted, suggestion
from scorer.readings import Question, setting

_NO_LABEL = setting("""'unlabelled=["%s"]'""", "'labels=[…]'")
_REPORTED = 20


def found_in(cells: Sequence[str], log: Log, marks: bool = True) -> tuple[str, ...]:
    """In order. Spellings that differ only in letter case are taken for one label."""
    counts = Counter[str]()
    for cell, count in Counter(cells).items():
        counts[cell.strip()] += count
    spellings: dict[object, list[str]] = {}
    for label, _ in counts.most_common():
        number = whole_number(label) if "." in label or label.lstrip("-")[:1] != "0" or label == "0" else None
        spellings.setdefault(caseless(label) if number is None else number, []).append(label)
    for same in [same for same in spellings.values() if same[1:]][:_REPORTED]:
        Question(f"the gold's {listed(same)}", setting("'labels=[…]'")).doubt("one label", "several", log)
    labels = [same[0] for same in spellings.values() if same[0]]
    _doubt_lookalikes(labels, log)
    for mark in _marks(labels) if marks else ():
        if counts[mark] < len(cells) / 3:
            question = Question(f"the gold's {quoted(mark)}", _NO_LABEL % mark)
            question.doubt("a label", "a mark for items with no label", log)
    if all(map(is_number, labels)) and not any("," in label for label in labels):
        return tuple(sorted(labels, key=lambda label: (float(label.strip("[]").replace("−", "-")), label)))
    return tuple(sorted(labels, key=lambda label: label.zfill(20) if label.isdecimal() else label))


def _doubt_lookalikes(labels: Sequence[str], log: Log) -> None:
    """Such as `yes` beside `yes.`, or beside the same in full-width letters."""
    alike: dict[str, list[str]] = {}
    for label in labels:
        alike.setdefault(caseless(normalize("NFKC", label)).rstrip("."), []).append(label)
    for same in [same for stem, same in alike.items() if stem and same[1:]][:_REPORTED]:
        remedy = (
            "List the labels with --set 'labels=[…]' and other spellings with label_map, or in suite.toml."
        )
        Question(f"the gold's {listed(same)}", remedy).doubt("several labels", "one", log)


def _marks(labels: Sequence[str]) -> list[str]:
    """A minus beside a plus is a label, and so is -1 on a scale that is centred on 0."""
    marks = [label for label in labels if is_mark(label) and not (label[0] == "-" and "+" in labels)]
    numbers = {label: whole_number(label) for label in labels}
    negative = [label for label, number in numbers.items() if number is not None and number < 0]
    if len(negative) == 1 and not set(numbers.values()) <= {-1, 0, 1} and len(labels) > 2:
        marks += negative
    return marks


def coded(
    coder: LabelCoder, label_map: Mapping[str, str], cells: Sequence[str], lines: Ints, log: Log
) -> Ints:
    """`label_map` serves only for a spelling that would otherwise be an error."""
    codes = {cell: coder.code_of(cell) for cell in dict.fromkeys(cells)}
    codes |= {
        c: coder.code_of(label_map[c.strip()])
        for c, code in codes.items()
        if code < 0 and c.strip() in label_map
    }
    for cell in [cell for cell, code in codes.items() if code < 0][:_REPORTED]:
        line, count = int(lines[cells.index(cell)]), cells.count(cell)
        remedy = (
            f""" If such items are not to be scored, say --set 'unlabelled=["{cell.strip()}"]'."""
            if is_mark(cell) or cell.strip() == "-1"
            else ""
        )
        if cell.strip():
            message = f"Found {quoted(cell)}, which is not among the labels {listed(coder.shown)}."
            log.add("unknown-label", message + (remedy or suggestion(cell, coder.shown)), line, count)
        else:
            log.add("missing-value", f"This item has no label.{remedy}", line, count)
    return np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))

"""Reading the gold's labels. Where the task lists none, they are whatever the gold has, doubts included."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from unicodedata import normalize

import numpy as np

from scorer.base.arrays import Ints
from scorer.base.choosing import Question, setting
from scorer.base.problems import Log, listed, quoted, suggestion
from scorer.fields.labels import SPECIAL, LabelField, caseless, with_named_truth_values
from scorer.read import lists
from scorer.read.cells import Cell, Cells, is_mark, is_number, number_of, text_of, whole_number

_NO_LABEL = setting("""'unlabelled=["%s"]'""", "'labels=[…]'")
_REPORTED = 20
_JOINT = re.compile(r"[\W_]+")


def found_in(cells: Cells, log: Log, marks: bool = True, joints: str | None = None) -> tuple[str, ...]:
    """Return the gold's labels in order. Spellings that differ only in letter case are taken for one."""
    counts = Counter[str]()
    for cell, count in Counter(with_named_truth_values(cells)).items():
        if not lists.is_structure(cell):
            counts[text_of(cell).strip()] += count
    spellings: dict[object, list[str]] = {}
    for label, _ in counts.most_common():
        spellings.setdefault(_meaning(label), []).append(label)
    for same in [same for same in spellings.values() if same[1:]][:_REPORTED]:
        Question(f"the gold's {listed(same)}", setting("'labels=[…]'")).doubt("one label", "several", log)
    labels = [same[0] for same in spellings.values() if same[0]]
    _doubt_lookalikes(labels, log)
    rare_marks = [mark for mark in _marks(labels) if marks and counts[mark] < len(cells) / 3]
    for mark in rare_marks + [label for label in labels if SPECIAL.fullmatch(label.casefold())]:
        doubt_a_mark(mark, log)
    doubt_sets_of_labels(labels, all, log, joints)
    return in_order(labels)


def doubt_a_mark(mark: str, log: Log) -> None:
    question = Question(f"the gold's {quoted(mark)}", _NO_LABEL % mark)
    question.doubt("a label", "a mark for items with no label", log)


def in_order(labels: Collection[str]) -> tuple[str, ...]:
    if all(map(is_number, labels)) and not any("," in label for label in labels):
        return tuple(sorted(labels, key=lambda label: (number_of(label), label)))
    return tuple(sorted(labels, key=lambda label: label.zfill(20) if label.isdecimal() else label))


def _meaning(label: str) -> int | str:
    """Return what the spellings of one label share. A code such as `01` is not the number 1."""
    is_padded = "." not in label and label.lstrip("-")[:1] == "0" and label != "0"
    number = None if is_padded else whole_number(label)
    return caseless(label) if number is None else number


def _doubt_lookalikes(labels: Sequence[str], log: Log) -> None:
    """Warn of `yes` beside `yes.`, or beside the same in full-width letters."""
    alike: dict[str, list[str]] = {}
    for label in labels:
        alike.setdefault(caseless(normalize("NFKC", label)).rstrip("."), []).append(label)
    remedy = "List the labels with --set 'labels=[…]' and other spellings with label_map, or in suite.toml."
    for same in [same for stem, same in alike.items() if stem and same[1:]][:_REPORTED]:
        Question(f"the gold's {listed(same)}", remedy).doubt("several labels", "one", log)


def doubt_sets_of_labels(
    labels: Sequence[str], enough: Callable[[Iterable[bool]], bool], log: Log, joints: str | None = " "
) -> None:
    """Warn of a label such as `sport politics`, enough of whose parts are labels too: all, or any.

    Without `joints`, whatever is no letter or digit may join the parts.
    """
    known = set(labels)
    ways = [(label, joint) for label in labels for joint in joints or _joints_in(label)]
    for label, joint in ways:
        parts = [part.strip() for part in label.split(joint) if part.strip()]
        if len(parts) > 1 and enough(part in known for part in parts):
            remedy = setting(f"""'gold_layout.joined_by="{joint}"' for sets""", "'labels=[…]'")
            joined = "labels joined by " + ("spaces" if joint == " " else quoted(joint))
            Question(f"the gold's {quoted(label)}", remedy).doubt("one label", joined, log)
            return


def _joints_in(label: str) -> list[str]:
    return [] if is_number(label) else [joint.strip() or " " for joint in _JOINT.findall(label)]


def _marks(labels: Sequence[str]) -> list[str]:
    """Return those that may mean "no label". A minus beside a plus does not, nor does -1 beside 0 and 1."""
    marks = [label for label in labels if is_mark(label) and not (label[0] == "-" and "+" in labels)]
    numbers = {label: whole_number(label) for label in labels}
    negative = [label for label, number in numbers.items() if number is not None and number < 0]
    if len(negative) == 1 and not set(numbers.values()) <= {-1, 0, 1} and len(labels) > 2:
        marks += negative
    return marks


def coded(field: LabelField, label_map: Mapping[str, str], cells: Cells, lines: Ints, log: Log) -> Ints:
    """Return each cell's code. `label_map` serves only for a spelling that would otherwise be an error."""
    cells = with_named_truth_values(cells)
    codes = {cell: field.code_of(cell) for cell in dict.fromkeys(cells)}
    for cell in [cell for cell, code in codes.items() if code < 0]:
        if (spelling := text_of(cell).strip()) in label_map:
            codes[cell] = field.code_of(label_map[spelling])
    for cell in [cell for cell, code in codes.items() if code < 0][:_REPORTED]:
        code, message = _fault(cell, field)
        log.add(code, message, int(lines[cells.index(cell)]), cells.count(cell))
    return np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))


def _fault(cell: Cell, field: LabelField) -> tuple[str, str]:
    """Return the code and the message for a cell that is no label."""
    text = text_of(cell).strip()
    if lists.is_structure(cell):
        remedy = "Write an id and a label for each item, or give the file's --kind or its gold_layout.format."
        return "unknown-label", f"Found {quoted(text)}, which is a list or a record, and no label. {remedy}"
    remedy = ""
    if is_mark(text) or text == "-1":
        remedy = f""" If such items are not to be scored, say --set 'unlabelled=["{text}"]'."""
    if not text:
        return "missing-value", f"This item has no label.{remedy}"
    message = f"Found {quoted(text)}, which is not among the labels {listed(field.offered)}."
    return "unknown-label", message + (remedy or suggestion(text, field.offered))

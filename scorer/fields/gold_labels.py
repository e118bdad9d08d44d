"""Reading the gold's labels. If the task lists no labels, they are taken from the gold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from scorer.base.arrays import Ints
from scorer.base.problems import Log, Remedy, listed, quoted, suggestion
from scorer.fields.labels import LabelField, caseless, with_named_truth_values
from scorer.read import lists
from scorer.read.cells import Cell, Cells, is_number, is_placeholder, number_of, text_of, whole_number

_REPORTED = 20  # the most unknown labels that get an error each


def counted(cells: Cells) -> Counter[str]:
    """Return how often the gold has each spelling of a label."""
    counts = Counter[str]()
    for cell, count in Counter(with_named_truth_values(cells)).items():
        if not lists.is_structure(cell):
            counts[text_of(cell).strip()] += count
    return counts


def spellings(counts: Counter[str]) -> list[list[str]]:
    """Return each label's spellings, the commonest first. They differ only in case or number format."""
    by_meaning: dict[int | str, list[str]] = {}
    for label, _ in counts.most_common():
        by_meaning.setdefault(_meaning(label), []).append(label)
    return [same for same in by_meaning.values() if same[0]]


def found_in(counts: Counter[str]) -> tuple[str, ...]:
    return in_order([same[0] for same in spellings(counts)])


def in_order(labels: Collection[str]) -> tuple[str, ...]:
    if all(map(is_number, labels)) and not any("," in label for label in labels):
        return tuple(sorted(labels, key=lambda label: (number_of(label), label)))
    return tuple(sorted(labels, key=lambda label: label.zfill(20) if label.isdecimal() else label))


def _meaning(label: str) -> int | str:
    """Return a key that is equal for all spellings of a label. A code such as `01` is not the number 1."""
    is_padded = "." not in label and label.lstrip("-")[:1] == "0" and label != "0"
    number = None if is_padded else whole_number(label)
    return caseless(label) if number is None else number


def coded(field: LabelField, label_map: Mapping[str, str], cells: Cells, lines: Ints, log: Log) -> Ints:
    """Return each cell's code. `label_map` applies only to a spelling that would otherwise be an error."""
    cells = with_named_truth_values(cells)
    codes = {cell: field.code_of(cell) for cell in dict.fromkeys(cells)}
    for cell in [cell for cell, code in codes.items() if code < 0]:
        if (spelling := text_of(cell).strip()) in label_map:
            codes[cell] = field.code_of(label_map[spelling])
    for cell in [cell for cell, code in codes.items() if code < 0][:_REPORTED]:
        code, message, remedies = _fault(cell, field)
        log.add(code, message, int(lines[cells.index(cell)]), cells.count(cell), remedies=remedies)
    return np.fromiter(map(codes.__getitem__, cells), np.intp, len(cells))


def _fault(cell: Cell, field: LabelField) -> tuple[str, str, list[Remedy]]:
    """Return the problem code, the message and the remedies for a cell that is not a label."""
    text = text_of(cell).strip()
    if lists.is_structure(cell):
        message = f"Found {quoted(text)}, which is a list or a record, and not a label."
        return (
            "unknown-label",
            f"{message} Write one label for each item.",
            [{"kind": "multilabel"}, {"kind": "spans"}],
        )
    remedies: list[Remedy] = [{"unlabelled": [text]}] if is_placeholder(text) or text == "-1" else []
    if not text:
        return "missing-value", "This item has no label.", [*remedies, {"kind": "multilabel"}]
    message = f"Found {quoted(text)}, which is not among the labels {listed(field.offered)}."
    return "unknown-label", message + ("" if remedies else suggestion(text, field.offered)), remedies

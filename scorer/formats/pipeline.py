"""The text-classification pipeline of transformers with `top_k`: labels and scores for each text."""

from __future__ import annotations

from typing import Any

from scorer.formats.base import Recognised, Wanted, lines_of, of_best_labels
from scorer.read.document import Document


def read(document: Document, wanted: Wanted) -> Recognised | None:
    outputs = document.tree.value if document.tree else None
    if not wanted.is_run or not isinstance(outputs, list):
        return None
    # A call with a single text puts a further list around its output.
    outputs = [output[0] if _is_wrapped(output) else output for output in outputs]
    if not all(map(_is_output, outputs)) or max(map(len, outputs), default=0) < 2:
        return None
    rows = [{entry["label"]: entry["score"] for entry in output} for output in outputs]
    return of_best_labels(rows, lines_of(document), wanted)


def _is_wrapped(output: Any) -> bool:
    return isinstance(output, list) and len(output) == 1 and isinstance(output[0], list)


def _is_output(output: Any) -> bool:
    return isinstance(output, list) and all(
        isinstance(entry, dict)
        and entry.keys() == {"label", "score"}
        and isinstance(entry["label"], str)
        and isinstance(entry["score"], int | float)
        for entry in output
    )

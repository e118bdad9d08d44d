"""The pipelines of transformers that give each text several labels with their scores."""

from __future__ import annotations

from typing import Any

from scorer.formats.base import Recognised, Wanted, id_and_text, lines_of, of_best_labels, records_of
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


def read_zero_shot(document: Document, wanted: Wanted) -> Recognised | None:
    """Read the zero-shot pipeline, which has every candidate in `labels` and its score in `scores`."""
    outputs = records_of(document)
    if not wanted.is_run or wanted.spans or not outputs or not all(map(_is_zero_shot, outputs)):
        return None
    records = [
        id_and_text({"text": output["sequence"], **output} if "sequence" in output else output)
        | {"score": dict(zip(output["labels"], output["scores"], strict=True))}
        for output in outputs
    ]
    return Recognised(records, wanted.kind, lines_of(document), "score")


def _is_zero_shot(record: dict[str, Any]) -> bool:
    labels = record.get("labels")
    scores = record.get("scores")
    has_other_keys = record.keys() - {"id", "sequence", "labels", "scores"}
    if has_other_keys or not isinstance(labels, list) or not isinstance(scores, list):
        return False
    return len(labels) == len(scores) > 1 and all(isinstance(label, str) for label in labels)

"""The zero-shot pipeline of transformers: every candidate in `labels`, with its score in `scores`."""

from __future__ import annotations

from typing import Any

from scorer.formats.base import Recognised, Wanted, carried, lines_of, records_of
from scorer.read.document import Document


def read(document: Document, wanted: Wanted) -> Recognised | None:
    outputs = records_of(document)
    if not wanted.is_run or wanted.spans or not outputs or not all(map(_is_output, outputs)):
        return None
    records = [
        carried({"text": output["sequence"], **output} if "sequence" in output else output)
        | {"score": dict(zip(output["labels"], output["scores"], strict=True))}
        for output in outputs
    ]
    return Recognised(records, wanted.kind, lines_of(document), "score")


def _is_output(record: dict[str, Any]) -> bool:
    labels = record.get("labels")
    scores = record.get("scores")
    if (
        not isinstance(labels, list)
        or not isinstance(scores, list)
        or record.keys() - {"id", "sequence", "labels", "scores"}
    ):
        return False
    return len(labels) == len(scores) > 1 and all(isinstance(label, str) for label in labels)

"""doccano's JSON Lines export: spans or classes as `label`, or spans as `entities` beside `relations`."""

from __future__ import annotations

from typing import Any

from scorer.formats.base import Recognised, Wanted, id_and_text, lines_of, of_choices, records_of
from scorer.read.document import Document


def read(document: Document, wanted: Wanted) -> Recognised | None:
    examples = records_of(document)
    if not examples or not (wanted.format_is_given or all(map(_is_example, examples))):
        return None
    key = _answer_key(examples)
    if key is None:
        return None
    records = [id_and_text(example) | {"label": example[key]} for example in examples]
    if wanted.spans or any(isinstance(part, list | dict) for record in records for part in record["label"]):
        return Recognised(records, "spans", lines_of(document))
    return of_choices(records, lines_of(document), wanted)


def _is_example(record: dict[str, Any]) -> bool:
    return "text" in record and ("Comments" in record or {"entities", "relations"} <= record.keys())


def _answer_key(examples: list[dict[str, Any]]) -> str | None:
    """Return the key that holds the annotations, if there is just one and every example has a list there."""
    keys = [key for key in ("label", "entities", "cats") if key in examples[0]]
    if len(keys) == 1 and all(isinstance(example.get(keys[0]), list) for example in examples):
        return keys[0]
    return None

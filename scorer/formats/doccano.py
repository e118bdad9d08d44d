"""doccano's JSON Lines export: spans or classes as `label`, or spans as `entities` beside `relations`."""

from __future__ import annotations

from scorer.formats.base import Recognised, Wanted, carried, lines_of, of_choices, records_of
from scorer.read.document import Document


def read(document: Document, wanted: Wanted) -> Recognised | None:
    examples = records_of(document)
    is_an_export = all("Comments" in one or {"entities", "relations"} <= one.keys() for one in examples)
    has_texts = all("text" in one for one in examples)
    if not examples or not (wanted.is_told or (is_an_export and has_texts)):
        return None
    keys = [key for key in ("label", "entities", "cats") if key in examples[0]]
    if len(keys) != 1 or not all(isinstance(example.get(keys[0]), list) for example in examples):
        return None
    records = [carried(example) | {"label": example[keys[0]]} for example in examples]
    if wanted.spans or any(isinstance(part, list | dict) for record in records for part in record["label"]):
        return Recognised(records, "spans", lines_of(document))
    return of_choices(records, lines_of(document), wanted)

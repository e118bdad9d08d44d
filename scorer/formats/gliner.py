"""GLiNER's data: `tokenized_text`, and in `ner` each entity's first token, its last token and its type."""

from __future__ import annotations

from itertools import accumulate
from typing import Any

from scorer.base.problems import Refusal, quoted
from scorer.formats.base import Recognised, Wanted, id_and_text, lines_of, records_of
from scorer.read.document import Document


def read(document: Document, wanted: Wanted) -> Recognised | None:
    examples = records_of(document)
    if not examples or not all(map(_is_example, examples)):
        return None
    records = [
        id_and_text(example) | _in_characters(example, number) for number, example in enumerate(examples, 1)
    ]
    return Recognised(records, "spans", lines_of(document))


def _is_example(record: dict[str, Any]) -> bool:
    tokens = record.get("tokenized_text")
    entities = record.get("ner")
    has_tokens = isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)
    return has_tokens and isinstance(entities, list) and all(isinstance(span, list) for span in entities)


def _in_characters(example: dict[str, Any], number: int) -> dict[str, Any]:
    """Return the tokens with a space between them, and the entities as spans of that text."""
    tokens = example["tokenized_text"]
    starts = list(accumulate((len(token) + 1 for token in tokens), initial=0))
    spans = []
    for entity in example["ner"]:
        if list(map(type, entity[:2])) != [int, int] or not 0 <= entity[0] <= entity[1] < len(tokens):
            message = (
                f"Item {number:,} has {len(tokens)} tokens, and the invalid entity {quoted(str(entity))}. "
                "Write its first and its last token, counted from 0."
            )
            raise Refusal("invalid-span", message)
        spans.append([starts[entity[0]], starts[entity[1] + 1] - 1, *entity[2:3]])
    return {"text": " ".join(tokens), "label": spans}

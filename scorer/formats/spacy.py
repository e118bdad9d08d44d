"""spaCy: `Doc.to_json()`, pairs of a text and its annotations, and a value for each label in `cats`."""

from __future__ import annotations

from typing import Any

from scorer.base.problems import Refusal, listed
from scorer.formats.base import Recognised, Wanted, carried, lines_of, records_of, several_layers
from scorer.read.document import Document
from scorer.read.names import role

_OWN_KEYS = frozenset(["ents", "entities", "cats", "spans"])


def read(document: Document, wanted: Wanted) -> Recognised | None:
    docs = _pairs(document) or _docs(document, wanted)
    if not docs:
        return None
    has_cats = any(doc.get("cats") for doc in docs)
    spans = _spans(docs)
    if has_cats and spans and wanted.kind is None:
        raise several_layers("`cats`")
    if has_cats and not wanted.spans:
        return _cats(docs, document, wanted)
    answers = spans or [[]] * len(docs)
    records = [carried(doc) | {"label": own} for doc, own in zip(docs, answers, strict=True)]
    return Recognised(records, "spans", lines_of(document))


def _is_pair(item: Any) -> bool:
    return (
        isinstance(item, list) and list(map(type, item)) == [str, dict] and bool(_OWN_KEYS & item[1].keys())
    )


def _pairs(document: Document) -> list[dict[str, Any]]:
    items = document.tree.value if document.tree else None
    if not isinstance(items, list) or not all(map(_is_pair, items)):
        return []
    return [{**annotations, "text": text} for text, annotations in items]


def _is_doc(record: dict[str, Any]) -> bool:
    """Return whether the record has a text, and spaCy's tokens or its categories."""
    tokens = record.get("tokens")
    has_tokens = isinstance(tokens, list) and all(
        isinstance(token, dict) and {"id", "start", "end"} <= token.keys() and "text" not in token
        for token in tokens[:1]
    )
    return isinstance(record.get("text"), str) and (has_tokens or isinstance(record.get("cats"), dict))


def _docs(document: Document, wanted: Wanted) -> list[dict[str, Any]]:
    records = records_of(document)
    if wanted.is_told:
        return records
    if not all(map(_is_doc, records)):
        return []
    other_keys = {key for record in records for key in record} - _OWN_KEYS
    has_other_answers = any(role(key) in ("label", "prediction", "gold") for key in other_keys)
    return [] if has_other_answers else records


def _spans(docs: list[dict[str, Any]]) -> list[Any]:
    """Return each doc's entities, or its one group of spans. A doc that lacks the key has none."""
    layers: dict[str, list[Any]] = {}
    for at, doc in enumerate(docs):
        groups = doc["spans"] if isinstance(doc.get("spans"), dict) else {"spans": doc.get("spans")}
        for name, spans in {"ents": doc.get("ents") or doc.get("entities"), **groups}.items():
            if spans:
                layers.setdefault(name, [[]] * len(docs))[at] = spans
    if len(layers) > 1:
        raise Refusal("ambiguous-columns", f"The file has spans in {listed(layers)}. Write one of them.")
    return next(iter(layers.values()), [])


def _cats(docs: list[dict[str, Any]], document: Document, wanted: Wanted) -> Recognised:
    """Return the gold's categories as labels, and a model's as scores."""
    cats: list[dict[str, Any]] = [doc["cats"] if isinstance(doc.get("cats"), dict) else {} for doc in docs]
    if wanted.is_run:
        records = [carried(doc) | {"score": own} for doc, own in zip(docs, cats, strict=True)]
        return Recognised(records, wanted.kind, lines_of(document), "score")
    chosen = [[name for name, value in own.items() if value == 1] for own in cats]
    are_flags = all(value in (0, 1) for own in cats for value in own.values())
    is_exclusive = are_flags and all(len(names) == 1 for names, own in zip(chosen, cats, strict=True) if own)
    kind = wanted.kind or ("classification" if is_exclusive else "multilabel")
    answers = chosen if kind == "classification" and are_flags else cats
    records = [carried(doc) | {"label": own or None} for doc, own in zip(docs, answers, strict=True)]
    return Recognised(records, kind, lines_of(document))

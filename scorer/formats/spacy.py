"""spaCy: `Doc.to_json()`, pairs of a text and its annotations, and a value for each label in `cats`."""

from __future__ import annotations

from typing import Any

from scorer.base.problems import Refusal, listed
from scorer.formats.base import Recognised, Wanted, id_and_text, lines_of, records_of, several_layers
from scorer.read.document import Document
from scorer.read.names import role

_ANNOTATION_KEYS = frozenset(["ents", "entities", "cats", "spans"])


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
    return Recognised(_records(docs, "label", spans or [[]] * len(docs)), "spans", lines_of(document))


def _records(docs: list[dict[str, Any]], key: str, answers: list[Any]) -> list[dict[str, Any]]:
    return [id_and_text(doc) | {key: answer} for doc, answer in zip(docs, answers, strict=True)]


def _is_pair(item: Any) -> bool:
    if not isinstance(item, list) or list(map(type, item)) != [str, dict]:
        return False
    return not _ANNOTATION_KEYS.isdisjoint(item[1])


def _pairs(document: Document) -> list[dict[str, Any]]:
    items = document.tree.value if document.tree else None
    if not isinstance(items, list) or not all(map(_is_pair, items)):
        return []
    return [{**annotations, "text": text} for text, annotations in items]


def _is_token(token: Any) -> bool:
    return isinstance(token, dict) and {"id", "start", "end"} <= token.keys() and "text" not in token


def _is_doc(record: dict[str, Any]) -> bool:
    """Return whether the record has a text, and spaCy's tokens or its categories."""
    tokens = record.get("tokens")
    has_tokens = isinstance(tokens, list) and (not tokens or _is_token(tokens[0]))
    return isinstance(record.get("text"), str) and (has_tokens or isinstance(record.get("cats"), dict))


def _docs(document: Document, wanted: Wanted) -> list[dict[str, Any]]:
    records = records_of(document)
    if wanted.format_is_given:
        return records
    if not all(map(_is_doc, records)):
        return []
    other_keys = {key for record in records for key in record} - _ANNOTATION_KEYS
    has_other_answers = any(role(key) in ("label", "prediction", "gold") for key in other_keys)
    return [] if has_other_answers else records


def _spans(docs: list[dict[str, Any]]) -> list[Any]:
    """Return each doc's entities, or its one group of spans. A doc that lacks the key has none."""
    layers: dict[str, list[Any]] = {}
    for row, doc in enumerate(docs):
        groups = doc["spans"] if isinstance(doc.get("spans"), dict) else {"spans": doc.get("spans")}
        for name, spans in {"ents": doc.get("ents") or doc.get("entities"), **groups}.items():
            if spans:
                layers.setdefault(name, [[]] * len(docs))[row] = spans
    if len(layers) > 1:
        raise Refusal("ambiguous-columns", f"The file has spans in {listed(layers)}. Write one of them.")
    return next(iter(layers.values()), [])


def _cats(docs: list[dict[str, Any]], document: Document, wanted: Wanted) -> Recognised:
    """Return the gold's categories as labels, and a model's as scores."""
    cats: list[dict[str, Any]] = [doc["cats"] if isinstance(doc.get("cats"), dict) else {} for doc in docs]
    if wanted.is_run:
        return Recognised(_records(docs, "score", cats), wanted.kind, lines_of(document), "score")
    kind, answers = _gold_answers(cats, wanted.kind)
    labels = [answer or None for answer in answers]
    return Recognised(_records(docs, "label", labels), kind, lines_of(document))


def _gold_answers(cats: list[dict[str, Any]], kind: str | None) -> tuple[str, list[Any]]:
    """Return the kind of task, and each doc's chosen classes or else its value for each label."""
    if not all(value in (0, 1) for values in cats for value in values.values()):
        return kind or "multilabel", cats
    is_exclusive = all(sum(values.values()) == 1 for values in cats if values)
    kind = kind or ("classification" if is_exclusive else "multilabel")
    return kind, list(map(_chosen, cats)) if kind == "classification" else cats


def _chosen(values: dict[str, Any]) -> list[str]:
    return [name for name, value in values.items() if value == 1]

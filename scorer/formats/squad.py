"""SQuAD's gold: articles of paragraphs with questions, or a record for each question as `datasets` has it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from scorer.base.problems import Refusal
from scorer.formats.base import Recognised, Wanted, lines_of, records_of
from scorer.read import lists
from scorer.read.document import Document

_STARTS = "answer_start"


def read(document: Document, wanted: Wanted) -> Recognised | None:
    entries = [] if wanted.is_run else _entries(document)
    if not entries:
        return None
    first = entries[0]
    try:
        if any("qas" in paragraph for paragraph in first.get("paragraphs", ())):
            questions = _questions(entries)
            return Recognised(list(map(_record, questions)), "text") if questions else None
        if {"id", "question", "answers"} <= first.keys() and "text" in first["answers"]:
            return Recognised(list(map(_record, entries)), "text", lines_of(document))
    except (KeyError, TypeError, AttributeError) as error:
        message = f"This looks like SQuAD, but lacks a part of it ({error}). Each question needs its answers."
        raise Refusal("unreadable", message) from None
    return None


def _entries(document: Document) -> list[Any]:
    """Return the file's articles or questions, or an empty list if it does not start with a record."""
    value = document.tree.value if document.tree else None
    data = value.get("data") if isinstance(value, dict) else records_of(document)
    return data if isinstance(data, list) and data and isinstance(data[0], dict) else []


def _questions(articles: list[Any]) -> list[dict[str, Any]]:
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    return [{"context": paragraph["context"], **qa} for paragraph in paragraphs for qa in paragraph["qas"]]


def _record(question: dict[str, Any]) -> dict[str, Any]:
    answers = question["answers"]
    if isinstance(answers, dict):
        texts = answers["text"]
        starts = answers.get(_STARTS)
    else:
        texts = [answer["text"] for answer in answers]
        starts = [answer.get(_STARTS) for answer in answers]
    inputs: dict[str, Any] = {key: question[key] for key in ("question", "context") if key in question}
    return {"id": question["id"], **inputs, "label": texts, _STARTS: starts}


def columns(ids: list[str], texts: Mapping[str, list[str]], references: list[Any]) -> dict[str, list[Any]]:
    """Return questions as `datasets` has them. If the gold has no offsets, the first occurrence is used."""
    answers = []
    for row, row_references in enumerate(references):
        answer_texts = list(filter(None, row_references))
        starts = lists.parsed(texts[_STARTS][row]) if _STARTS in texts else None
        if not isinstance(starts, tuple) or len(starts) != len(answer_texts) or None in starts:
            starts = tuple(map(texts["context"][row].find, answer_texts))
        answers.append({"text": answer_texts, _STARTS: list(starts)})
    return {"id": ids, "question": texts["question"], "context": texts["context"], "answers": answers}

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
    if wanted.is_run:
        return None
    value = document.tree.value if document.tree else None
    data = value.get("data") if isinstance(value, dict) else records_of(document)
    first = data[0] if isinstance(data, list) and data and isinstance(data[0], dict) else {}
    try:
        if any("qas" in paragraph for paragraph in first.get("paragraphs", ())):
            paragraphs = [paragraph for article in data or () for paragraph in article["paragraphs"]]
            questions = [{"context": one["context"], **qa} for one in paragraphs for qa in one["qas"]]
            return Recognised(list(map(_record, questions)), "text") if questions else None
        if {"id", "question", "answers"} <= first.keys() and "text" in first["answers"]:
            return Recognised(list(map(_record, data or ())), "text", lines_of(document))
    except (KeyError, TypeError, AttributeError) as error:
        message = f"This looks like SQuAD, but lacks a part of it ({error}). Each question needs its answers."
        raise Refusal("unreadable", message) from None
    return None


def _record(question: dict[str, Any]) -> dict[str, Any]:
    answers = question["answers"]
    texts = answers["text"] if isinstance(answers, dict) else [answer["text"] for answer in answers]
    starts = (
        answers.get("answer_start")
        if isinstance(answers, dict)
        else [one.get("answer_start") for one in answers]
    )
    inputs: dict[str, Any] = {key: question[key] for key in ("question", "context") if key in question}
    return {"id": question["id"], **inputs, "label": texts, _STARTS: starts}


def columns(ids: list[str], texts: Mapping[str, list[str]], references: list[Any]) -> dict[str, list[Any]]:
    """Return questions as `datasets` has them. Without the gold's offsets, an answer is its first mention."""
    answers = []
    for row, own in enumerate(references):
        filled = list(filter(None, own))
        starts = lists.parsed(texts[_STARTS][row]) if _STARTS in texts else None
        if not isinstance(starts, tuple) or len(starts) != len(filled) or None in starts:
            starts = tuple(map(texts["context"][row].find, filled))
        answers.append({"text": filled, _STARTS: list(starts)})
    return {"id": ids, "question": texts["question"], "context": texts["context"], "answers": answers}

"""TREC's files, as trec_eval reads them. White space separates the fields, and `#` starts a comment.

    qrels:  QUERY  ITERATION  DOCUMENT  GRADE
    run:    QUERY  Q0  DOCUMENT  RANK  SCORE  NAME

Only the query, the document and its grade or score count.
"""

from __future__ import annotations

import re
from math import isfinite
from typing import NamedTuple

from scorer.base import limits
from scorer.base.problems import Refusal, quoted
from scorer.read.document import Document

NAME = "trec"
_HEAD_CHARACTERS = 10_000  # a file is recognised by this many characters at its start
_JUDGEMENT = re.compile(r"\s*\S+\s+(\S+)\s+\S+\s+-?\d+\s*")
_RETRIEVED = re.compile(r"\s*\S+\s+Q0(\s+\S+){4}\s*")


class Query(NamedTuple):
    line: int  # the query's first line
    numbers: dict[str, float]  # each document's grade or score


def _first_lines(document: Document) -> list[str]:
    """Return the whole lines at the start of a file, without comments."""
    if document.syntax != "delimited":
        return []
    lines = document.text[:_HEAD_CHARACTERS].split("\n")
    if len(document.text) > _HEAD_CHARACTERS:
        lines.pop()  # the last line may be cut short
    return [line for line in lines if line.strip() and not line.startswith("#")]


def has_qrels(document: Document, is_expected: bool = False) -> bool:
    """Return whether a file has qrels. Unless that is expected, its second column must be 0 or Q0."""
    matches = list(map(_JUDGEMENT.fullmatch, _first_lines(document)))
    iterations = [match[1] for match in matches if match]
    has_judgements = len(iterations) > 0.9 * len(matches) and bool(matches[0])
    return has_judgements and (is_expected or set(iterations) <= {"0", "Q0"})


def is_a_run(document: Document) -> bool:
    lines = _first_lines(document)
    return bool(lines and _RETRIEVED.fullmatch(lines[0]))


def qrels(document: Document) -> dict[str, Query]:
    return _queries(document, "QUERY 0 DOCUMENT GRADE", number_column=3)


def run(document: Document) -> dict[str, Query]:
    return _queries(document, "QUERY Q0 DOCUMENT RANK SCORE NAME", number_column=4)


def _queries(document: Document, form: str, number_column: int) -> dict[str, Query]:
    if document.syntax != "delimited" or not document.text:
        raise Refusal("unreadable", f"Expected a text file in TREC's format, with the lines `{form}`.")
    limits.enforce(document.text.count("\n"), limits.LINES, "lines in a file")
    width = len(form.split())
    allows_more_fields = form.endswith("NAME")  # a run's name may have spaces
    queries: dict[str, Query] = {}
    for number, line in enumerate(document.text.split("\n"), 1):
        fields = line.split(None, width)
        if not fields or fields[0].startswith("#"):
            continue
        if len(fields) < width or (len(fields) > width and not allows_more_fields):
            raise Refusal("unreadable", f"Found {quoted(line)}, expected `{form}`.", number)
        if fields[0] not in queries:
            queries[fields[0]] = Query(number, {})
        numbers = queries[fields[0]].numbers
        if fields[2] in numbers:
            message = (
                f"The query {quoted(fields[0])} has the document {quoted(fields[2])} twice. Keep one line."
            )
            raise Refusal("duplicate-id", message, number)
        numbers[fields[2]] = _number(fields[number_column], number)
    if not queries:
        raise Refusal("empty-file", "The file has only comments.")
    return queries


def _number(text: str, line: int) -> float:
    try:
        if isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise Refusal("not-a-number", f"Found {quoted(text)}, expected a finite number.", line)

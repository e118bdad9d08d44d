"""BRAT's standoff format: for each document, `NAME.txt` has its text and `NAME.ann` its annotations.

A text-bound annotation is a line such as `T1<TAB>Place 31 35<TAB>Oslo`. A discontinuous one has `;` between
the offsets of its pieces. All other annotations, such as relations and notes, are skipped.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from scorer.base.problems import Refusal, quoted
from scorer.formats.base import Recognised, Wanted
from scorer.read.document import Document, with_plain_line_ends
from scorer.read.layout import Layout
from scorer.read.standoff import ANNOTATIONS, GAPS, TEXT

NAME = "brat"
HELP = "a folder with a file `NAME.ann` for each document, in BRAT's standoff format."
LAYOUT = Layout(format=NAME, id="id", offsets="characters", span_rows=True)
_TEXT_BOUND = re.compile(r"T\S*\t(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*) *(?:\t(.*))?")
_OTHER_ANNOTATION = re.compile(r"([REAMN#]\S*|\*)\t")


def read(document: Document, wanted: Wanted) -> Recognised | None:
    """Return, for each document, one record without offsets and then a record for each of its spans."""
    if not document.files:
        return None
    if wanted.kind not in (None, "spans"):
        raise Refusal("unreadable", f"A folder in BRAT's format holds spans, and this task is {wanted.kind}.")
    first_lines = document.first_lines()
    texts = _files_by_id(document, TEXT)
    annotated = _files_by_id(document, ANNOTATIONS)
    _check_pairs(texts, annotated, first_lines)
    rows: list[tuple[int, dict[str, Any]]] = []
    for key, name in (annotated or texts).items():
        # BRAT's offsets count every character of the text, even a byte order mark or a carriage return.
        text = {"text": _decoded(document, texts[key], first_lines, "utf-8")} if texts else {}
        rows.append((first_lines[name], {"id": key, **text, "start": None, "end": None}))
        if annotated:
            lines = with_plain_line_ends(_decoded(document, name, first_lines, "utf-8-sig")).split("\n")
            rows += ((number, {"id": key, **span}) for number, span in _spans(lines, first_lines[name]))
    numbers, records = zip(*rows, strict=True)
    return Recognised(list(records), "spans", np.array(numbers), None)


def _files_by_id(document: Document, suffix: str) -> dict[str, str]:
    return {name.removesuffix(suffix): name for name in document.files if name.endswith(suffix)}


def _check_pairs(texts: dict[str, str], annotated: dict[str, str], first_lines: dict[str, int]) -> None:
    """Refuse a folder with both texts and annotations in which a document lacks one of its two files."""
    unpaired = texts.keys() ^ annotated.keys()
    if texts and annotated and unpaired:
        key = min(unpaired)
        has, lacks = (TEXT, ANNOTATIONS) if key in texts else (ANNOTATIONS, TEXT)
        message = f"There is no {key}{lacks} beside this file. Add it, or move this file away."
        raise Refusal("missing-value", message, first_lines[key + has])


def _decoded(document: Document, name: str, first_lines: dict[str, int], encoding: str) -> str:
    try:
        return document.files[name].decode(encoding)
    except UnicodeDecodeError as error:
        line = first_lines[name] + error.object.count(b"\n", 0, error.start)
        raise Refusal("not-utf8", "This line is not UTF-8. Save the file again as UTF-8.", line) from None


def _spans(lines: list[str], first_number: int) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, first_number):
        if not line.strip() or _OTHER_ANNOTATION.match(line):
            continue
        match = _TEXT_BOUND.fullmatch(line)
        if match is None:
            message = f"Found {quoted(line)}, expected an id, a tab, and then `TYPE START END`."
            raise Refusal("unreadable", message, number)
        pieces = sorted(tuple(map(int, piece.split())) for piece in match[2].split(";"))
        edges = [edge for piece in pieces for edge in piece]
        if edges != sorted(edges):
            raise Refusal("invalid-span", "A span ends before it starts, or its pieces overlap.", number)
        quote = (match[3] or None) if len(pieces) == 1 else None
        span = {"start": edges[0], "end": edges[-1], "type": match[1], "quote": quote, GAPS: edges[1:-1]}
        yield number, span


def folder(keys: Sequence[str], predictions: Sequence[str], texts: Sequence[str] | None) -> dict[str, str]:
    """Return the text of a template's files, keyed by `/NAME.ann`. A prediction is a JSON list of spans."""
    files = {}
    for row, (key, spans) in enumerate(zip(keys, predictions, strict=True)):
        text = texts[row] if texts else None
        lines = [
            f"T{number}\t{name[0] if name else 'Span'} {start} {end}\t{(text or '')[start:end].strip()}\n"
            for number, (start, end, *name) in enumerate(json.loads(spans), 1)
        ]
        files[f"/{key.replace('/', '_')}{ANNOTATIONS}"] = "" if text == "" else "".join(lines)
    return files

"""fastText: `__label__a __label__b the text` in gold, and what `predict` and `predict-prob` print."""

from __future__ import annotations

from typing import Any

import numpy as np

from scorer.formats.base import Recognised, Wanted, of_best_labels, of_choices
from scorer.read.cells import is_number, number_of
from scorer.read.document import Document

PREFIX = "__label__"


def read(document: Document, wanted: Wanted) -> Recognised | None:
    if wanted.spans or not document.text.lstrip().startswith(PREFIX):
        return None
    words_by_line = _item_lines(document.text, wanted)
    rows = list(words_by_line.values())
    if not all(words[0].startswith(PREFIX) for words in rows if words):
        return None
    if not wanted.format_is_given and set(map(len, rows)) == {1}:
        return None  # a plain column of labels
    lines = np.array(list(words_by_line))
    if wanted.is_run and all(map(_has_probabilities, rows)):
        return of_best_labels(list(map(_probabilities, rows)), lines, wanted)
    return of_choices(list(map(_labelled_text, rows)), lines, wanted)


def _item_lines(text: str, wanted: Wanted) -> dict[int, list[str]]:
    """Return the words of each line that is an item, by line number."""
    rows = [line.split() for line in text.split("\n")]
    if not rows[-1]:  # nothing follows the last line end
        rows.pop()
    filled = {number: words for number, words in enumerate(rows, 1) if words}
    if not wanted.is_run or len(filled) >= wanted.items:
        return filled
    # In a run with too few other lines, a blank line is an item for which no label passed the threshold.
    while len(rows) > wanted.items and not rows[-1]:
        rows.pop()
    return dict(enumerate(rows, 1))


def _has_probabilities(words: list[str]) -> bool:
    labels_alternate = all(word.startswith(PREFIX) for word in words[::2])
    return len(words) % 2 == 0 and labels_alternate and all(map(is_number, words[1::2]))


def _probabilities(words: list[str]) -> dict[str, float]:
    """Return each label's probability. fastText adds 1e-5, so one may be printed as 1.00001."""
    pairs = zip(words[::2], words[1::2], strict=True)
    return {label.removeprefix(PREFIX): min(number_of(score), 1) for label, score in pairs}


def _labelled_text(words: list[str]) -> dict[str, Any]:
    labels = [word.removeprefix(PREFIX) for word in words if word.startswith(PREFIX)]
    text = " ".join(word for word in words if not word.startswith(PREFIX))
    return {"label": labels, "text": text} if text else {"label": labels}

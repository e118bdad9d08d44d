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
    numbered = [(number, line.split()) for number, line in enumerate(document.text.split("\n")[:-1], 1)]
    if last := document.text.rpartition("\n")[2].split():
        numbered.append((len(numbered) + 1, last))
    # In a run, a blank line is an item for which no label passed the threshold.
    if not wanted.is_run or sum(bool(words) for _, words in numbered) >= wanted.items:
        numbered = [(number, words) for number, words in numbered if words]
    while len(numbered) > wanted.items and not numbered[-1][1]:
        numbered.pop()
    rows = [words for _, words in numbered]
    if not all(words[0].startswith(PREFIX) for words in rows if words):
        return None
    if not wanted.is_told and all(len(words) == 1 for words in rows):
        return None  # a plain column of labels
    lines = np.array([number for number, _ in numbered])
    if wanted.is_run and all(map(_has_probabilities, rows)):
        return of_best_labels(list(map(_probabilities, rows)), lines, wanted)
    return of_choices(list(map(_labelled_text, rows)), lines, wanted)


def _has_probabilities(words: list[str]) -> bool:
    labels_take_turns = all(word.startswith(PREFIX) for word in words[::2])
    return len(words) % 2 == 0 and labels_take_turns and all(map(is_number, words[1::2]))


def _probabilities(words: list[str]) -> dict[str, float]:
    """Return each label's probability. fastText adds 1e-5, so one may be printed as 1.00001."""
    pairs = zip(words[::2], words[1::2], strict=True)
    return {label.removeprefix(PREFIX): min(number_of(score), 1) for label, score in pairs}


def _labelled_text(words: list[str]) -> dict[str, Any]:
    labels = [word.removeprefix(PREFIX) for word in words if word.startswith(PREFIX)]
    text = " ".join(word for word in words if not word.startswith(PREFIX))
    return {"label": labels, "text": text} if text else {"label": labels}

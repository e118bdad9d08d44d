"""Entities in a sequence of BIO tags.

By default, as in conlleval, an `I-` that continues nothing opens an entity. In strict IOB2 it is no
entity at all. No entity crosses a sentence break. A stretch of tokens with no valid answer, which only
`--lenient` lets through, is an entity of a type of its own, so that it costs what a spurious one does.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.classification import NO_ANSWER
from scorer.task import Ints, Values


class Spans(NamedTuple):
    first: Ints
    last: Ints
    type: Ints
    orphan: NDArray[np.bool_]  # opened by I-

    def strict(self) -> Spans:
        keep = ~self.orphan
        return Spans(self.first[keep], self.last[keep], self.type[keep], self.orphan[keep])


def is_bio(labels: Sequence[str]) -> bool:
    return all(label == "O" or (label[:2] in ("B-", "I-") and label[2:]) for label in labels)


@cache
def scheme(labels: tuple[str, ...]) -> tuple[list[str], Ints, NDArray[np.bool_]]:
    """The entity types; and by label, no answer included, its type (-1 for none) and whether it is `B-`."""
    tags = [*labels, f"I-{NO_ANSWER}"] if is_bio(labels) else ["O"] * (len(labels) + 1)
    types = list(dict.fromkeys(tag[2:] for tag in tags if tag != "O"))
    type_of = np.array([-1 if tag == "O" else types.index(tag[2:]) for tag in tags])
    return types, type_of, np.array([tag[0] == "B" for tag in tags])


def spans(tags: Values, starts: Ints, labels: tuple[str, ...]) -> Spans:
    _, type_of, begins = scheme(labels)
    inside = np.flatnonzero((type_of >= 0)[tags])
    types, begin = type_of[tags[inside]], begins[tags[inside]]
    sentence_opens = np.zeros(len(tags), dtype=bool)
    sentence_opens[starts] = True
    opens = begin | sentence_opens[inside]
    opens |= (np.diff(inside, prepend=-2) > 1) | (np.diff(types, prepend=-1) != 0)
    first = inside[opens]
    return Spans(first, inside[np.roll(opens, -1)], types[opens], ~begin[opens] & (tags[first] < len(labels)))


def matches(gold: Spans, predicted: Spans) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each predicted entity: whether gold has one with its boundaries, and one with its type too."""
    if not len(gold.first):
        return np.zeros(len(predicted.first), dtype=bool), np.zeros(len(predicted.first), dtype=bool)
    near = np.searchsorted(gold.first, predicted.first).clip(max=len(gold.first) - 1)
    bounds = (gold.first[near] == predicted.first) & (gold.last[near] == predicted.last)
    return bounds, bounds & (gold.type[near] == predicted.type)


def outcomes(gold: Spans, predicted: Spans) -> dict[str, int]:
    """What became of each gold entity, and how many predicted ones touch no gold entity."""

    def touched(these: Spans, others: Spans) -> int:
        begun = np.searchsorted(others.first, these.last, side="right")
        return int((begun > np.searchsorted(others.last, these.first)).sum())

    same_bounds, right = (int(mask.sum()) for mask in matches(gold, predicted))
    found = touched(gold, predicted)
    return {
        "correct": right,
        "wrong type": same_bounds - right,
        "wrong boundary": found - same_bounds,
        "missed": len(gold.first) - found,
        "spurious": len(predicted.first) - touched(predicted, gold),
    }


def as_bio(tags: Sequence[str]) -> dict[str, str]:
    """What each BIOES or BILOU tag is in BIO; empty if these tags are of no such scheme."""
    prefixes = {"S-": "B-", "U-": "B-", "E-": "I-", "L-": "I-"}
    changed = {tag: prefixes[tag[:2]] + tag[2:] for tag in tags if tag[:2] in prefixes}
    return changed if is_bio([changed.get(tag, tag) for tag in tags]) else {}

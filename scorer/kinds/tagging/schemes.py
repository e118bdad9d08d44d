"""Entities in a sequence of BIO tags.

By default, as in conlleval, an `I-` that continues nothing opens an entity. In strict IOB2 it is no
entity at all. No entity crosses a sentence break. A stretch of tokens with no valid answer, which only
`--lenient` lets through, is an entity of a type of its own, so that it costs what a spurious one does.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from scorer.arrays import Flags, Ints, Values
from scorer.metrics.counts import NO_ANSWER
from scorer.metrics.entities import Entities


def is_bio(labels: Sequence[str]) -> bool:
    return all(label == "O" or (label[:2] in ("B-", "I-") and label[2:]) for label in labels)


@cache
def scheme(labels: tuple[str, ...]) -> tuple[list[str], Ints, NDArray[np.bool_]]:
    """The entity types; and by label, no answer included, its type (-1 for none) and whether it is `B-`."""
    tags = [*labels, f"I-{NO_ANSWER}"] if is_bio(labels) else ["O"] * (len(labels) + 1)
    types = list(dict.fromkeys(tag[2:] for tag in tags if tag != "O"))
    type_of = np.array([-1 if tag == "O" else types.index(tag[2:]) for tag in tags])
    return types, type_of, np.array([tag[0] == "B" for tag in tags])


def spans(tags: Values, starts: Ints, labels: tuple[str, ...]) -> tuple[Entities, Flags]:
    """The entities, and which of them an `I-` opens."""
    _, type_of, begins = scheme(labels)
    inside = np.flatnonzero((type_of >= 0)[tags])
    types, begin = type_of[tags[inside]], begins[tags[inside]]
    sentence_opens = np.zeros(len(tags), dtype=bool)
    sentence_opens[starts] = True
    opens = begin | sentence_opens[inside]
    opens |= (np.diff(inside, prepend=-2) > 1) | (np.diff(types, prepend=-1) != 0)
    first = inside[opens]
    return Entities(first, inside[np.roll(opens, -1)], types[opens]), ~begin[opens] & (
        tags[first] < len(labels)
    )


def as_bio(tags: Sequence[str]) -> dict[str, str]:
    """What each BIOES or BILOU tag is in BIO; empty if these tags are of no such scheme."""
    prefixes = {"S-": "B-", "U-": "B-", "E-": "I-", "L-": "I-"}
    changed = {tag: prefixes[tag[:2]] + tag[2:] for tag in tags if tag[:2] in prefixes}
    return changed if is_bio([changed.get(tag, tag) for tag in tags]) else {}

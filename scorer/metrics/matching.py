"""Pairing predicted entities with the gold's, and counting the pairs.

Under `exact`, a pair has the same boundaries and type. Otherwise each prediction, in text order, takes the
free gold entity that has its boundaries, or else the first free one that it overlaps, whatever its type.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scorer.base.arrays import Flags, Floats, Ints
from scorer.metrics.counts import Counts, Events

MATCHES = ("exact", "overlap", "boundary", "partial")


class Entities(NamedTuple):
    """In the order of these fields, with none twice. Places run on from one sentence or text to the next."""

    first: Ints
    last: Ints
    type: Ints

    def only(self, kept: Flags | Ints) -> Entities:
        return Entities(self.first[kept], self.last[kept], self.type[kept])


def places(these: Entities, others: Entities, typed: bool) -> Ints:
    """Return for each the place of another with its boundaries, and if `typed` its type, or else -1."""
    if not len(others.first) or not len(these.first):
        return np.full(len(these.first), -1)
    last = len(others.first) - 1
    at: Ints = np.minimum(np.searchsorted(others.first, these.first), last)
    if (others.first[1:] == others.first[:-1]).any():  # spans may start together: look among those
        longest = max(int((side.last - side.first).max()) for side in (these, others)) + 1
        types = max(int(side.type.max()) for side in (these, others)) + 1

        def keys(side: Entities, start: Ints) -> Ints:
            bounds: Ints = start * longest + side.last - side.first
            return bounds * types + side.type if typed else bounds

        known = keys(others, np.searchsorted(others.first, others.first))
        at = np.minimum(np.searchsorted(known, keys(these, at)), last)
    same = (others.first[at] == these.first) & (others.last[at] == these.last)
    return np.where(same & (others.type[at] == these.type) if typed else same, at, -1)


def among(these: Entities, others: Entities, typed: bool = True) -> Flags:
    return places(these, others, typed) >= 0


def reach(these: Entities, others: Entities) -> tuple[Ints, Ints]:
    """Return for each the range of the others outside which none overlaps it."""
    return np.searchsorted(np.maximum.accumulate(others.last), these.first), np.searchsorted(
        others.first, these.last, "right"
    )


def partners(gold: Entities, predicted: Entities) -> Ints:
    """Return each prediction's gold entity, or -1."""
    firsts, lasts, types = (part.tolist() for part in gold)
    taken = [False] * len(firsts)
    chosen = []
    for first, last, name, low, high in zip(
        *(part.tolist() for part in (*predicted, *reach(predicted, gold))), strict=True
    ):
        free = [at for at in range(low, high) if not taken[at] and lasts[at] >= first]
        if len(free) > 1:
            same = [at for at in free if firsts[at] == first and lasts[at] == last]
            free = [at for at in same if types[at] == name] or same or free
        if free:
            taken[free[0]] = True
        chosen.append(free[0] if free else -1)
    return np.array(chosen, np.intp)


def _credits(gold: Entities, predicted: Entities, match: str) -> tuple[Floats, Floats]:
    """Return what each gold and each predicted entity counts for."""
    partner = partners(gold, predicted)
    paired = np.flatnonzero(partner >= 0)
    ours = predicted.only(paired)
    theirs = gold.only(partner[paired])
    same_bounds = (ours.first == theirs.first) & (ours.last == theirs.last)
    credit = {"overlap": ours.type == theirs.type, "boundary": same_bounds, "partial": 0.5 + same_bounds / 2}[
        match
    ]
    found = np.zeros(len(gold.first))
    right = np.zeros(len(predicted.first))
    found[partner[paired]] = credit
    right[paired] = credit
    return found, right


def counts(
    events: Events, gold: Entities, predicted: Entities, units: Ints, match: str, names: Sequence[str]
) -> Counts:
    """Return the counts. `events` are the gold's entities, and `units` the predictions' units."""
    if match == "exact":
        partner = places(predicted, gold, typed=True)
        missed = np.ones(len(gold.first) + 1, bool)
        missed[partner] = False
        wrong = partner < 0
        return Counts.of(events, missed[:-1], (units[wrong], predicted.type[wrong]), names)
    found, right = _credits(gold, predicted, match)
    if match == "overlap":
        return Counts.of(events, found == 0, (units[right == 0], predicted.type[right == 0]), names)
    unit = np.concatenate([events.unit, units, units])
    size = len(names)
    column = np.concatenate([gold.type, predicted.type + size, predicted.type + 2 * size])
    return Counts(
        events,
        Events(unit, column, 3 * size, np.concatenate([1 - found, 1 - right, np.ones(len(right))])),
        names,
    )

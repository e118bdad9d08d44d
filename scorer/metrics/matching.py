"""Pairing predicted entities with the gold's, and counting the pairs.

Under `exact`, a pair has the same boundaries and type. Otherwise each prediction, in text order, takes the
free gold entity that has its boundaries, or else the first free one that it overlaps, whatever its type.
Under `proportional` nothing is paired: a span earns the share of it that the other side covers with its type.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import eq
from typing import Any, NamedTuple

import numpy as np

from scorer.base.arrays import Array, Flags, Floats, Ints
from scorer.metrics.counts import Counts, Events

MATCHES = ("exact", "overlap", "boundary", "partial", "proportional")


class Entities(NamedTuple):
    """In the order of these fields, with none twice. Places run on from one sentence or text to the next."""

    first: Ints
    last: Ints
    type: Ints
    gaps: Array | None = None  # the edges of each one's gaps, if any entity is in pieces

    def only(self, kept: Flags | Ints) -> Entities:
        gaps = None if self.gaps is None else self.gaps[kept]
        return Entities(self.first[kept], self.last[kept], self.type[kept], gaps)

    def joined(self, others: Entities) -> Entities:
        """Return these entities and then the others, none of which is in pieces."""
        return Entities(*map(np.append, self[:3], others[:3]))

    def rows(self) -> list[tuple[int, int, int]]:
        return list(zip(self.first.tolist(), self.last.tolist(), self.type.tolist(), strict=True))

    def outlines(self) -> list[tuple[int, ...]]:
        """Return the edges of each entity and of its gaps."""
        gaps = [()] * len(self.first) if self.gaps is None else self.gaps.tolist()
        return [(first, last, *own) for (first, last, _), own in zip(self.rows(), gaps, strict=True)]


def _places_in_pieces(these: Entities, others: Entities, typed: bool) -> Ints:
    def keys(side: Entities) -> list[Any]:
        return list(zip(side.outlines(), side.type.tolist(), strict=True)) if typed else side.outlines()

    place_of = {key: place for place, key in enumerate(keys(others))}
    return np.array([place_of.get(key, -1) for key in keys(these)], np.intp)


def places(these: Entities, others: Entities, typed: bool) -> Ints:
    """Return for each the place of another with its boundaries, and if `typed` its type, or else -1."""
    if not len(others.first) or not len(these.first):
        return np.full(len(these.first), -1)
    if these.gaps is not None or others.gaps is not None:
        return _places_in_pieces(these, others, typed)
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
    outlines = gold.outlines()
    lasts = gold.last.tolist()
    types = gold.type.tolist()
    taken = [False] * len(outlines)
    chosen = []
    lows, highs = (part.tolist() for part in reach(predicted, gold))
    for outline, name, low, high in zip(
        predicted.outlines(), predicted.type.tolist(), lows, highs, strict=True
    ):
        free = [at for at in range(low, high) if not taken[at] and lasts[at] >= outline[0]]
        if len(free) > 1:
            same = [at for at in free if outlines[at] == outline]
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
    same_bounds = np.array(list(map(eq, ours.outlines(), theirs.outlines())), bool)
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
    return _with_credits(events, found, Events(units, predicted.type, len(names)), right, names)


def _with_credits(
    gold: Events, found: Floats, predicted: Events, right: Floats, names: Sequence[str]
) -> Counts:
    """Return the counts, given what each gold and each predicted entity counts for."""
    size = len(names)
    unit = np.concatenate([gold.unit, predicted.unit, predicted.unit])
    column = np.concatenate([gold.column, predicted.column + size, predicted.column + 2 * size])
    amount = np.concatenate([1 - found, 1 - right, np.ones(len(right))])
    return Counts(gold, Events(unit, column, 3 * size, amount), names)


def _merged(entities: Entities) -> Entities:
    """Return the entities with those of one type merged where they overlap, by type and then by place."""
    merged: list[list[int]] = []
    for first, last, code in entities.only(np.lexsort((entities.first, entities.type))).rows():
        if merged and merged[-1][2] == code and first <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], last)
        else:
            merged.append([first, last, code])
    return Entities(*np.array(merged, np.intp).reshape(-1, 3).T)


def _shares_covered(these: Entities, others: Entities) -> Floats:
    """Return the share of each merged entity that the others of its type cover."""
    shares = np.zeros(len(these.first))
    for code in np.intersect1d(these.type, others.type):
        own = these.only(these.type == code)
        covering = others.only(others.type == code)
        covered = _covered_before(own.last + 1, covering) - _covered_before(own.first, covering)
        shares[these.type == code] = covered / (own.last + 1 - own.first)
    return shares


def _covered_before(places: Ints, entities: Entities) -> Ints:
    """Return how much these entities, of which none overlap, cover before each place."""
    running = np.append(0, np.cumsum(entities.last + 1 - entities.first))
    begun = np.searchsorted(entities.first, places)
    beyond_the_place = np.where(begun > 0, entities.last[begun - 1] + 1 - places, 0).clip(min=0)
    covered: Ints = running[begun] - beyond_the_place
    return covered


def proportional_counts(
    gold: Entities, predicted: Entities, unit_of: Callable[[Ints], Ints], names: Sequence[str]
) -> Counts:
    """Return the counts of SemEval-2020 task 11. `unit_of` gives the sentence or text of each place."""
    gold = _merged(gold)
    predicted = _merged(predicted)
    gold_events, events = (Events(unit_of(side.first), side.type, len(names)) for side in (gold, predicted))
    return _with_credits(
        gold_events, _shares_covered(gold, predicted), events, _shares_covered(predicted, gold), names
    )

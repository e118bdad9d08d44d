"""Pairing predicted entities with the gold's, and counting the pairs.

Under `exact`, a pair has the same boundaries and type. Otherwise each prediction, in text order, takes the
unpaired gold entity that has its boundaries, or else the first unpaired one that it overlaps, of any type.
Under `proportional` nothing is paired: a span's credit is the share of it that is covered by the other
side's spans of the same type.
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
    """Distinct entities, sorted by these fields in turn.

    Positions refer to the whole test set, and do not restart with each sentence or text.
    """

    first: Ints
    last: Ints
    type: Ints
    gaps: Array | None = None  # the edges of each entity's gaps, or None if no entity is discontinuous

    def only(self, kept: Flags | Ints) -> Entities:
        gaps = None if self.gaps is None else self.gaps[kept]
        return Entities(self.first[kept], self.last[kept], self.type[kept], gaps)

    def joined(self, others: Entities) -> Entities:
        """Return these entities followed by the others. None of them may be discontinuous."""
        return Entities(*map(np.append, self[:3], others[:3]))

    def rows(self) -> list[tuple[int, int, int]]:
        return list(zip(self.first.tolist(), self.last.tolist(), self.type.tolist(), strict=True))

    def outlines(self) -> list[tuple[int, ...]]:
        """Return the edges of each entity and of its gaps."""
        ends = zip(self.first.tolist(), self.last.tolist(), strict=True)
        if self.gaps is None:
            return list(ends)
        return [(first, last, *edges) for (first, last), edges in zip(ends, self.gaps, strict=True)]


def _places_with_gaps(these: Entities, others: Entities, typed: bool) -> Ints:
    def keys(side: Entities) -> list[Any]:
        return list(zip(side.outlines(), side.type.tolist(), strict=True)) if typed else side.outlines()

    place_of = {key: place for place, key in enumerate(keys(others))}
    return np.array([place_of.get(key, -1) for key in keys(these)], np.intp)


def places(these: Entities, others: Entities, typed: bool) -> Ints:
    """Return each entity's index in `others`, or -1. Boundaries must be equal, and with `typed` types too."""
    if not len(others.first) or not len(these.first):
        return np.full(len(these.first), -1)
    if these.gaps is not None or others.gaps is not None:
        return _places_with_gaps(these, others, typed)
    last = len(others.first) - 1
    index: Ints = np.minimum(np.searchsorted(others.first, these.first), last)
    if (others.first[1:] == others.first[:-1]).any():  # spans share a start, so search by the end too
        longest = max(int((side.last - side.first).max()) for side in (these, others)) + 1
        types = max(int(side.type.max()) for side in (these, others)) + 1

        def keys(side: Entities, start: Ints) -> Ints:
            bounds: Ints = start * longest + side.last - side.first
            return bounds * types + side.type if typed else bounds

        known = keys(others, np.searchsorted(others.first, others.first))
        index = np.minimum(np.searchsorted(known, keys(these, index)), last)
    same = (others.first[index] == these.first) & (others.last[index] == these.last)
    if typed:
        same &= others.type[index] == these.type
    return np.where(same, index, -1)


def among(these: Entities, others: Entities, typed: bool = True) -> Flags:
    return places(these, others, typed) >= 0


def reach(these: Entities, others: Entities) -> tuple[Ints, Ints]:
    """Return for each entity a range of indices into `others` that holds all entities that it overlaps."""
    starts = np.searchsorted(np.maximum.accumulate(others.last), these.first)
    ends = np.searchsorted(others.first, these.last, "right")
    return starts, ends


def partners(gold: Entities, predicted: Entities) -> Ints:
    """Return the index of the gold entity that each prediction is paired with, or -1."""
    outlines = gold.outlines()
    lasts = gold.last.tolist()
    types = gold.type.tolist()
    taken = [False] * len(outlines)

    def preferred(candidates: list[int], outline: tuple[int, ...], code: int) -> int:
        """Return the first candidate with these boundaries and type, or these boundaries, or else any."""
        same_bounds = [index for index in candidates if outlines[index] == outline]
        same_type = [index for index in same_bounds if types[index] == code]
        return (same_type or same_bounds or candidates)[0]

    chosen = []
    lows, highs = (part.tolist() for part in reach(predicted, gold))
    for outline, code, low, high in zip(
        predicted.outlines(), predicted.type.tolist(), lows, highs, strict=True
    ):
        free = [index for index in range(low, high) if not taken[index] and lasts[index] >= outline[0]]
        if not free:
            chosen.append(-1)
            continue
        partner = free[0] if len(free) == 1 else preferred(free, outline, code)
        taken[partner] = True
        chosen.append(partner)
    return np.array(chosen, np.intp)


def _credits(gold: Entities, predicted: Entities, match: str) -> tuple[Floats, Floats]:
    """Return the credit, from 0 to 1, of each gold entity and of each predicted entity."""
    partner = partners(gold, predicted)
    paired = np.flatnonzero(partner >= 0)
    guesses = predicted.only(paired)
    truths = gold.only(partner[paired])
    if gold.gaps is None and predicted.gaps is None:
        same_bounds = (guesses.first == truths.first) & (guesses.last == truths.last)
    else:
        same_bounds = np.array(list(map(eq, guesses.outlines(), truths.outlines())), bool)
    by_match = {
        "overlap": guesses.type == truths.type,
        "boundary": same_bounds,
        "partial": 0.5 + same_bounds / 2,
    }
    credit = by_match[match]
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
    """Return the counts, given the credit of each gold entity (`found`) and of each prediction (`right`)."""
    size = len(names)
    unit = np.concatenate([gold.unit, predicted.unit, predicted.unit])
    column = np.concatenate([gold.column, predicted.column + size, predicted.column + 2 * size])
    amount = np.concatenate([1 - found, 1 - right, np.ones(len(right))])
    return Counts(gold, Events(unit, column, 3 * size, amount), names)


def _merged(entities: Entities) -> Entities:
    """Merge overlapping entities of the same type. The result is sorted by type and then by position."""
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
        of_type = these.only(these.type == code)
        covering = others.only(others.type == code)
        covered = _covered_before(of_type.last + 1, covering) - _covered_before(of_type.first, covering)
        shares[these.type == code] = covered / (of_type.last + 1 - of_type.first)
    return shares


def _covered_before(places: Ints, entities: Entities) -> Ints:
    """Return how many positions before each place are covered by these entities, which must not overlap."""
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

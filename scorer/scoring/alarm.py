"""The alarm: a run is in doubt if its reading assumed something, and a plain other reading scores far better.

This is the one check of a reading that needs the labels, so no hosted participant gets it.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import sqrt

import numpy as np

from scorer.align.expected import Aligned
from scorer.base.arrays import Ints
from scorer.base.choosing import DOUBT, setting
from scorer.base.problems import Log
from scorer.kinds.base import OtherReading
from scorer.kinds.pair import Pair

_FAR_BETTER = 0.3  # in likeness to the gold, where chance is 0 and perfect is 1
_BEYOND_CHANCE = 3  # standard errors
_BEYOND_CHANCE_ANYWHERE = 4.5  # for the best of all places at which a row could be missing
_TOO_GOOD_FROM = 10  # items
_ORDER = "Write the ids, or say --set run_layout.id=false if the order is right."
_CLASSES = setting("""'run_layout.classes=["FIRST", …]'""")


def check(pair: Pair, run: Aligned, is_chosen: bool, log: Log) -> bool:
    """Return whether it rings. `is_chosen` says that the run is one of several columns or files."""
    if pair.is_perfect():
        rings = is_chosen and len(pair.gold) >= _TOO_GOOD_FROM
        if rings:
            remedy = "Take the gold's copy out, or say which is meant with --column or --pattern."
            log.add(DOUBT, f"Of several that could be the predictions, this equals the gold. {remedy}")
        return rings
    if not run.assumptions or pair.is_constant() or pair.perfect.is_constant():
        return False
    other = _far_better(pair, run)
    if other is None and "row order" in run.assumptions:
        other = _shifted_in_part(pair)
    if other:
        log.add(DOUBT, f"This run would score far higher with {other.words}. {other.remedy}")
    return other is not None


def _far_better(pair: Pair, run: Aligned) -> OtherReading | None:
    enough = max(max(pair.likeness(), 0) + _FAR_BETTER, _BEYOND_CHANCE / sqrt(pair.evidence()))
    if enough > 1:
        return None
    better = (other for other in _other_readings(pair, run) if other.pair.likeness() >= enough)
    return max(better, key=lambda other: other.pair.likeness(), default=None)


def _other_readings(pair: Pair, run: Aligned) -> Iterator[OtherReading]:
    for rows, words, remedy in _other_orders(pair, run):
        yield OtherReading(pair.with_run(pair.run.take(rows)), words, remedy)
    if "row order" in run.assumptions:
        yield from (_shifted(pair, step) for step in (1, -1))
    if "class order" in run.assumptions and (swapped := pair.swapped()):
        yield OtherReading(*swapped, _CLASSES)
    if "offsets" in run.assumptions:
        yield from pair.gold.task.kind.other_readings(pair)


def _other_orders(pair: Pair, run: Aligned) -> Iterator[tuple[Ints, str, str]]:
    """Yield other orders of the run's rows, with their words and their remedy."""
    gold = pair.gold
    if "row order" in run.assumptions:
        yield np.arange(len(gold))[::-1], "its rows reversed", _ORDER
        if gold.starts is None and gold.has_keys:
            yield gold.unit_of, "its rows in the order of their ids as text", _ORDER
            by_number = np.argsort([key.zfill(30) for key in gold.keys])
            yield np.argsort(by_number), "its rows in the order of their ids", _ORDER
    if run.rows is not None and not run.assumptions.isdisjoint(["ids", "row order"]):
        remedy = setting("run_layout.id=COLUMN for ids", "run_layout.id=false for the test set's order")
        yield np.argsort(run.rows), "its rows matched by position, and not by id", remedy


def _shifted(pair: Pair, step: int) -> OtherReading:
    """Return the run with each item given the next row or the one before. The item at the end is right."""
    size = len(pair.gold)
    rows = np.arange(size) + step
    vacant = size - 1 if step > 0 else 0
    rows[vacant] = size + vacant  # its own row of the gold, which follows the run's rows below
    shifted = type(pair.run).joined([pair.run, pair.perfect.run]).take(rows)
    cause = "as when a header is taken for a row" if step > 0 else "as when a row is taken for a header"
    return OtherReading(pair.with_run(shifted), f"its rows shifted by one, {cause}", _ORDER)


def _shifted_in_part(pair: Pair) -> OtherReading | None:
    """Return a shift that puts the first or the last rows right, as when one between them is missing.

    An item gains 1 if the shift puts it right, and -1 if it spoils it. By chance, a stretch's sum stays
    near the square root of the number of such items.
    """
    forwards = _shifted(pair, 1)
    backwards = _shifted(pair, -1)
    for other, opposite in ((forwards, backwards), (backwards, forwards)):
        # Any shift helps a run that is worse than chance, so this one must also beat the opposite one.
        gains = np.array([pair.wrong(), opposite.pair.wrong()], int) - other.pair.wrong()
        for from_one_end in (gains, gains[:, ::-1]):
            chance = np.sqrt(np.cumsum(np.abs(from_one_end), axis=1))
            beyond_chance = np.cumsum(from_one_end, axis=1) > _BEYOND_CHANCE_ANYWHERE * chance
            if beyond_chance.all(axis=0).any():
                return other
    return None

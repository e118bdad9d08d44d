"""Holding a reading against its score. Most misreadings score like a system that knows nothing.

A run is provisional if its reading assumed something, and either a plain other reading scores far better
or the run is no better than the baseline. These checks need the labels, so no hosted participant gets them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from scorer.align import offsets as placing
from scorer.align.base import Aligned
from scorer.base.arrays import LABEL, Ints, Values
from scorer.base.problems import Log, Remedy, doubts
from scorer.infer import offsets
from scorer.infer.doubts import doubt
from scorer.kinds.base import Pair
from scorer.read.layout import Assumption

_FAR_BETTER = 0.3  # in likeness to the gold, where chance is 0 and perfect is 1
_BEYOND_CHANCE = 3  # standard errors
_BEYOND_CHANCE_ANYWHERE = 4.5  # for the best of all places at which a row could be missing
_ORDER = "Write each item's id, or its tokens."
_IN_WORDS: dict[Assumption, str] = {
    "column": "which column holds the answers",
    "row order": "that the rows are in the gold's order",
    "class order": "which class each number or score belongs to",
    "offsets": "what the offsets count",
}


@dataclass(frozen=True, eq=False)
class _OtherReading:
    """A run as it would be if something that was assumed of it is wrong."""

    pair: Pair
    words: str  # completes "It would score far higher with"
    advice: str
    remedies: Sequence[Remedy] = ()


def doubt_a_copy(log: Log) -> None:
    """Warn of a perfect run that was chosen among several columns or files."""
    message = (
        "These predictions are identical to the gold, and others stand beside them, "
        "so they are probably a copy."
    )
    doubt(log, f"{message} Take the gold's copy out.")


def doubt_another_reading(pair: Pair, run: Aligned, log: Log) -> bool:
    """Warn if another reading scores far better, and return whether one does."""
    if pair.is_constant() or pair.perfect.is_constant():
        return False
    other = _far_better(pair, run)
    if other is None and "row order" in run.layout.assumed:
        other = _shifted_in_part(pair)
    if other:
        doubt(log, f"This run would score far higher with {other.words}. {other.advice}", other.remedies)
    return other is not None


def doubt_a_weak_score(pair: Pair, run: Aligned, log: Log) -> None:
    """Warn that a score which is no better than the baseline confirms nothing that was inferred."""
    layout = run.layout
    gold = pair.gold
    assumed = [one for one in _IN_WORDS if one in layout.assumed | gold.layout.assumed]
    if (
        "offsets" in assumed
        and gold.text_name
        and offsets.fit_words(pair.predicted, gold.texts[gold.text_name])
    ):
        assumed.remove("offsets")
    if layout.is_vouched_for or not assumed or doubts(log.problems):
        return
    confirming: dict[str, Any] = {}
    if "column" in gold.layout.assumed:
        confirming["gold_layout.label"] = gold.layout.label
    if "column" in layout.assumed:
        confirming |= {f"run_layout.{field}": columns for field, columns in layout.fields.items()}
    if "row order" in assumed:
        confirming["run_layout.id"] = False
    if "class order" in assumed:
        confirming["run_layout.classes"] = list(layout.classes or gold.task.kind.known().labels)
    if "offsets" in assumed:
        confirming["run_layout.offsets"] = "characters"
    of_the_gold = (
        {"column": "which of the gold's columns holds the labels"} if "column" in gold.layout.assumed else {}
    )
    inferred = ", and ".join(of_the_gold.get(one, _IN_WORDS[one]) for one in assumed)
    message = (
        f"It was inferred {inferred}. "
        "The score is no better than the baseline, as that of a misread file would be. "
        "Check the reading. A file with ids and one column of labels leaves nothing to infer."
    )
    doubt(log, message, [confirming])


def _far_better(pair: Pair, run: Aligned) -> _OtherReading | None:
    enough = max(max(pair.likeness(), 0) + _FAR_BETTER, _BEYOND_CHANCE / sqrt(pair.evidence()))
    if enough > 1:
        return None
    better = (other for other in _other_readings(pair, run) if other.pair.likeness() >= enough)
    return max(better, key=lambda other: other.pair.likeness(), default=None)


def _other_readings(pair: Pair, run: Aligned) -> Iterator[_OtherReading]:
    for rows, words, remedies in _other_orders(pair, run):
        yield _OtherReading(pair.with_run(pair.run.take(rows)), words, _ORDER, remedies)
    if "row order" in run.layout.assumed:
        yield from (_shifted(pair, step) for step in (1, -1))
    if run.layout.assumed & {"class order", "class numbers"} and (swapped := pair.swapped()):
        yield _OtherReading(*swapped, "Write the labels themselves.", [{"run_layout.classes": ...}])
    if "offsets" in run.layout.assumed:
        gold = pair.gold
        texts = gold.texts[gold.text_name] if gold.text_name else [""] * len(gold)
        for way in offsets.other_ways(run.layout):
            if gold.text_name or "offsets" not in (way.setting or ()):
                moved = Values(pair.run | {LABEL: placing.moved(pair.predicted, texts, way.place)})
                words = f"offsets that are {way.words}"
                yield _OtherReading(pair.with_run(moved), words, way.advice, way.remedies("run_layout")[:-1])


def _other_orders(pair: Pair, run: Aligned) -> Iterator[tuple[Ints, str, list[Remedy]]]:
    """Yield other orders of the run's rows, with their words and their remedies."""
    gold = pair.gold
    if "row order" in run.layout.assumed:
        yield np.arange(len(gold))[::-1], "its rows reversed", []
        if gold.starts is None and gold.has_keys:
            yield gold.unit_of, "its rows in the order of their ids as text", []
            by_number = np.argsort([key.zfill(30) for key in gold.keys])
            yield np.argsort(by_number), "its rows in the order of their ids", []
    if run.rows is not None and "ids" in run.layout.assumed:
        yield np.argsort(run.rows), "its rows matched by position, and not by id", [{"run_layout.id": False}]


def _shifted(pair: Pair, step: int) -> _OtherReading:
    """Return the run with each item given the next row or the one before. The item at the end is right."""
    size = len(pair.gold)
    rows = np.arange(size) + step
    vacant = size - 1 if step > 0 else 0
    rows[vacant] = size + vacant  # its own row of the gold, which follows the run's rows below
    shifted = type(pair.run).joined([pair.run, pair.perfect.run]).take(rows)
    cause = "as when a header is taken for a row" if step > 0 else "as when a row is taken for a header"
    return _OtherReading(pair.with_run(shifted), f"its rows shifted by one, {cause}", _ORDER)


def _shifted_in_part(pair: Pair) -> _OtherReading | None:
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

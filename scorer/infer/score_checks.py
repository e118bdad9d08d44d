"""Using a run's score to detect that it was misread. Most misread files score no better than chance.

If something was assumed in reading a run, its score is provisional when a common alternative reading scores
far better, or when the run does not beat the baseline. These checks could reveal the gold labels, so they are
skipped in a hosted competition.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np

from scorer.align.base import Aligned
from scorer.align.offsets import moved
from scorer.base.arrays import LABEL, Ints, Values
from scorer.base.problems import Log, Remedy, doubts
from scorer.infer import offsets
from scorer.infer.doubts import doubt
from scorer.kinds.base import Gold, Pair
from scorer.read.layout import Assumption, Layout

_FAR_BETTER = 0.3  # a gain in agreement with the gold, where chance is 0 and perfect is 1
_BEYOND_CHANCE = 3  # in standard errors
_BEYOND_CHANCE_ANYWHERE = 4.5  # stricter, because every position at which a row could be missing is tested
_ORDER_ADVICE = "Include each item's id, or its tokens, in the file."
_ASSUMPTIONS: dict[Assumption, str] = {
    "column": "which column holds the predictions",
    "row order": "that the rows are in the gold's order",
    "class order": "which class each number or score belongs to",
    "offsets": "which unit the offsets count",
}


@dataclass(frozen=True, eq=False)
class _OtherReading:
    """A run as it would be if one of the assumptions in reading it were wrong."""

    pair: Pair
    description: str  # completes the sentence "This run would score far higher with"
    advice: str
    remedies: Sequence[Remedy] = ()


def doubt_a_copy(log: Log) -> None:
    """Warn of a perfect run that was chosen among several columns or files."""
    message = (
        "These predictions are identical to the gold, and were chosen among several columns or files. "
        "They are probably a copy of the gold. Remove that copy from the submission."
    )
    doubt(log, message)


def doubt_another_reading(pair: Pair, run: Aligned, log: Log) -> bool:
    """Warn if another reading scores far better, and return whether one does."""
    if pair.is_constant() or pair.perfect.is_constant():
        return False
    other = _far_better_reading(pair, run)
    if other is None and "row order" in run.layout.assumed:
        other = _shifted_in_part(pair)
    if other:
        message = f"This run would score far higher with {other.description}. {other.advice}"
        doubt(log, message, other.remedies)
    return other is not None


def doubt_a_weak_score(pair: Pair, run: Aligned, log: Log) -> None:
    """Warn that a score no better than the baseline may be due to a wrong assumption in reading the files."""
    if run.layout.is_explicit or doubts(log.problems):
        return
    assumed = _unconfirmed_assumptions(pair, run.layout)
    if not assumed:
        return
    descriptions = dict(_ASSUMPTIONS)
    if "column" in pair.gold.layout.assumed:
        descriptions["column"] = "which of the gold's columns holds the labels"
    inferred = ", and ".join(descriptions[assumption] for assumption in assumed)
    message = (
        f"The scorer had to infer {inferred}. "
        "The score is no better than the baseline, which is typical of a misread file. "
        "Check that the files were read as you intended. "
        "A file with ids and one column of labels needs no inference."
    )
    doubt(log, message, [_confirming_settings(assumed, run.layout, pair.gold)])


def _unconfirmed_assumptions(pair: Pair, layout: Layout) -> list[Assumption]:
    """Return what was assumed about the run or the gold. Spans of whole words confirm their offsets."""
    gold = pair.gold
    in_either_file = layout.assumed | gold.layout.assumed
    assumed = [assumption for assumption in _ASSUMPTIONS if assumption in in_either_file]
    texts = gold.texts[gold.text_name] if gold.text_name else None
    if "offsets" in assumed and texts is not None and offsets.cover_whole_words(pair.predicted, texts):
        assumed.remove("offsets")
    return assumed


def _confirming_settings(assumed: list[Assumption], layout: Layout, gold: Gold) -> Remedy:
    """Return the settings with which the user would state explicitly what was assumed."""
    settings: dict[str, Any] = {}
    if "column" in gold.layout.assumed:
        settings["gold_layout.label"] = gold.layout.label
    if "column" in layout.assumed:
        settings |= {f"run_layout.{field}": columns for field, columns in layout.fields.items()}
    if "row order" in assumed:
        settings["run_layout.id"] = False
    if "class order" in assumed:
        settings["run_layout.classes"] = list(layout.classes or gold.task.kind.known().labels)
    if "offsets" in assumed:
        settings["run_layout.offsets"] = "characters"
    return settings


def _far_better_reading(pair: Pair, run: Aligned) -> _OtherReading | None:
    threshold = max(
        max(pair.reading_agreement(), 0) + _FAR_BETTER, _BEYOND_CHANCE / sqrt(pair.observations())
    )
    if threshold > 1:
        return None
    better = (other for other in _other_readings(pair, run) if other.pair.reading_agreement() >= threshold)
    return max(better, key=lambda other: other.pair.reading_agreement(), default=None)


def _other_readings(pair: Pair, run: Aligned) -> Iterator[_OtherReading]:
    for rows, description, remedies in _other_orders(pair, run):
        yield _OtherReading(pair.with_run(pair.run.take(rows)), description, _ORDER_ADVICE, remedies)
    if "row order" in run.layout.assumed:
        yield from (_shifted(pair, step) for step in (1, -1))
    if run.layout.assumed & {"class order", "class numbers"} and (swapped := pair.swapped()):
        advice = "Write the labels instead of class numbers."
        yield _OtherReading(*swapped, advice, [{"run_layout.classes": ...}])
    if "offsets" in run.layout.assumed:
        yield from _other_offsets(pair, run.layout)


def _other_offsets(pair: Pair, layout: Layout) -> Iterator[_OtherReading]:
    gold = pair.gold
    texts = gold.texts[gold.text_name] if gold.text_name else [""] * len(gold)
    for reading in offsets.other_readings(layout):
        if "offsets" in reading.setting and not gold.text_name:
            continue  # bytes, code units and tokens can be counted only in a text
        other = pair.with_run(Values(pair.run | {LABEL: moved(pair.predicted, texts, reading.convert)}))
        description = f"offsets that are {reading.description}"
        yield _OtherReading(other, description, reading.advice, reading.remedies("run_layout"))


def _other_orders(pair: Pair, run: Aligned) -> Iterator[tuple[Ints, str, list[Remedy]]]:
    """Yield other orders of the run's rows, each with its description and its remedies."""
    gold = pair.gold
    if "row order" in run.layout.assumed:
        yield np.arange(len(gold))[::-1], "its rows reversed", []
        if gold.starts is None and gold.has_keys:
            yield gold.unit_of, "its rows in the alphabetical order of their ids", []
            by_number = np.argsort([key.zfill(30) for key in gold.keys])
            yield np.argsort(by_number), "its rows in the order of their ids", []
    if run.rows is not None and "ids" in run.layout.assumed:
        yield np.argsort(run.rows), "its rows matched by position, and not by id", [{"run_layout.id": False}]


def _shifted(pair: Pair, step: int) -> _OtherReading:
    """Return the run with each item given the next row (step 1) or the previous row (step -1).

    The item that is left without a row is counted as correct.
    """
    size = len(pair.gold)
    rows = np.arange(size) + step
    vacant = size - 1 if step > 0 else 0
    rows[vacant] = size + vacant  # this item's gold answer; the gold's rows are appended to the run's below
    shifted = type(pair.run).joined([pair.run, pair.perfect.run]).take(rows)
    cause = "as when a header is read as a row" if step > 0 else "as when a row is read as a header"
    return _OtherReading(pair.with_run(shifted), f"its rows shifted by one, {cause}", _ORDER_ADVICE)


def _shifted_in_part(pair: Pair) -> _OtherReading | None:
    """Return a shift that corrects only the first or the last rows, as when a row in between is missing.

    An item gains 1 if the shift makes it correct, and -1 if the shift makes it wrong. By chance alone, the
    sum over a stretch of items stays near the square root of the number of items that change.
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

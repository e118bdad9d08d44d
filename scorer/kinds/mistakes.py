"""What a run gets wrong, one thing at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from scorer.metrics import matching
from scorer.metrics.matching import Entities


class Stretch(NamedTuple):
    """Of tokens or characters."""

    first: int
    last: int
    label: str


@dataclass(frozen=True)
class Mistake:
    item: int  # the first that it is about
    kind: str
    gold: str  # a label or a number; empty for something spurious
    predicted: str
    label: str  # that it is counted against
    gold_stretch: Stretch | None = None
    predicted_stretch: Stretch | None = None
    size: float = 0  # of a number's error

    @property
    def stretches(self) -> list[tuple[Literal["gold", "predicted"], Stretch]]:
        both: list[tuple[Literal["gold", "predicted"], Stretch | None]] = [
            ("gold", self.gold_stretch),
            ("predicted", self.predicted_stretch),
        ]
        return [(side, stretch) for side, stretch in both if stretch]


class Scored(Protocol):
    @property
    def official_or_nan(self) -> float: ...


@dataclass(frozen=True)
class ErrorGroup:
    """Errors that have one cost: what the score gains when they are put right."""

    label: str
    support: int  # the gold's items that have the label
    size: int
    put_right: Callable[[], Scored]
    mistakes: Callable[[], Iterable[Mistake]]


def spurious(label: str) -> str:
    """Return the group of a label's predictions that are on nothing of the gold's."""
    return f"spurious {label}"


def _stretches(entities: Entities, types: Sequence[str]) -> list[Stretch]:
    return [
        Stretch(first, last, types[code])
        for first, last, code in zip(*(part.tolist() for part in entities), strict=True)
    ]


def of_entities(gold: Entities, predicted: Entities, types: Sequence[str]) -> Iterator[Mistake]:
    """Yield the mistakes. Each `item` is its first place, which is no item where places are characters."""
    is_missed = ~matching.among(gold, predicted)
    predicted = predicted.only(~matching.among(predicted, gold))
    gold = gold.only(is_missed)
    truths = _stretches(gold, types)
    partners = matching.partners(gold, predicted).tolist()
    for guess, partner in zip(_stretches(predicted, types), partners, strict=True):
        if partner < 0:
            yield Mistake(guess.first, "spurious", "", guess.label, guess.label, None, guess)
            continue
        truth = truths[partner]
        kind = "wrong type" if truth[:2] == guess[:2] else "wrong boundary"
        yield Mistake(
            min(truth.first, guess.first), kind, truth.label, guess.label, truth.label, truth, guess
        )
    for truth in (truths[at] for at in sorted(set(range(len(truths))).difference(partners))):
        yield Mistake(truth.first, "missed", truth.label, "", truth.label, truth)

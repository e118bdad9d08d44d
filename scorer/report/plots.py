"""Where things go in a plot, in percent, so that a plot fits any page and its text keeps its size."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, floor, log10


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[tuple[str, str]]  # each one's position and text

    def at(self, value: float, downwards: bool = False) -> str:
        share = (value - self.low) / (self.high - self.low)
        return f"{100 * (1 - share if downwards else share):.2f}%"


def axis(values: Iterable[float | None], downwards: bool = False) -> Axis:
    """With a margin around the values, and a few round ticks."""
    known = [value for value in values if value is not None] or [0.0]
    margin = max((max(known) - min(known)) * 0.08, abs(known[0]) * 1e-3) or 0.01
    low, high = min(known) - margin, max(known) + margin
    power = 10.0 ** floor(log10((high - low) / 5))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= 5)
    ticks = [n * step for n in range(ceil(low / step), floor(high / step) + 1)]
    return Axis(low, high, [(Axis(low, high, []).at(tick, downwards), f"{tick:.5g}") for tick in ticks])

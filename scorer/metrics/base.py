"""What the metrics of all kinds share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from scorer.task import Floats

Weights = NDArray[Any]  # one row a weighting, one column a unit


@dataclass(frozen=True)
class Metric:
    title: str
    compute: Callable[[Any, Weights], Floats]  # from the kind's tally, one value a weighting
    bounds: tuple[float, float] = (0.0, 1.0)
    lower_is_better: bool = False
    needs_spread: bool = False  # it does not exist for constant predictions
    whole_numbers: bool = False  # it sums only counts, for which single precision is exact and faster
    shares: Callable[[Any], dict[str, float]] | None = None  # each label's part of the score; they sum to it

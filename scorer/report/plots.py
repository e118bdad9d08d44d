"""Where things go in a plot, in percent, so that a plot fits any page and its text keeps its size."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor, log10
from statistics import median_low

from scorer.report.rankings import Ranking
from scorer.scoring.results.about import About
from scorer.scoring.results.scores import TaskResult
from scorer.scoring.results.standings import Standing

# A gap this many times the width of all that is better ends a scale: after one or two scores, and after more.
_GAP_AFTER_FEW, _GAP = 12, 3


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[tuple[str, str]]  # each one's position and text

    def at(self, value: float, downwards: bool = False) -> str:
        """Return a value's place. What is off the scale is at its end."""
        share = min(max((value - self.low) / (self.high - self.low), 0), 1)
        return f"{100 * (1 - share if downwards else share):.2f}%"

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high


def axis(values: Iterable[float | None], downwards: bool = False) -> Axis:
    """Return an axis with a margin around the values, and a few round ticks."""
    known = [value for value in values if value is not None] or [0.0]
    margin = max((max(known) - min(known)) * 0.08, abs(known[0]) * 1e-3) or 0.01
    low = min(known) - margin
    high = max(known) + margin
    power = 10.0 ** floor(log10((high - low) / 5))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= 5)
    ticks = [n * step for n in range(ceil(low / step), floor(high / step) + 1)]
    return Axis(low, high, [(Axis(low, high, []).at(tick, downwards), f"{tick:.5g}") for tick in ticks])


@dataclass(frozen=True)
class Point:
    score: float
    around: Sequence[float] = ()  # the ends of its interval, and its seeds

    @property
    def width(self) -> float:
        return max(self.around) - min(self.around) if self.around else 0


def focused(points: Iterable[Point], lower_is_better: bool) -> Axis:
    """Return an axis that neither a few far weaker scores nor one wide interval can flatten."""
    kept = sorted(points, key=lambda point: point.score, reverse=not lower_is_better)
    if not kept:
        return axis([])
    for count in range(max(1, len(kept) // 3), len(kept)):
        gap = abs(kept[count].score - kept[count - 1].score)
        if gap > (_GAP if count > 2 else _GAP_AFTER_FEW) * _reach(kept[:count]):
            kept = kept[:count]
            break
    scores = [point.score for point in kept]
    reach = _reach(kept)
    low = min(scores) - 2 * reach
    high = max(scores) + 2 * reach
    return axis([*scores, *(min(max(value, low), high) for point in kept for value in point.around)])


def _reach(best_first: Sequence[Point]) -> float:
    """Return the room that these points need. Scores that happen to be close do not make it tiny."""
    best = best_first[0].score
    worst = best_first[-1].score
    widths = [point.width for point in best_first if point.around] or [0]
    return max(abs(best - worst), median_low(widths), abs(best) * 0.05) or 0.05


def around_zero(values: Iterable[float]) -> Axis:
    """Return an axis with zero in the middle."""
    furthest = max(map(abs, values), default=0)
    return axis([-furthest, furthest])


_AT_ONCE, _ON_REQUEST = 10, 100  # rows
_WORTH_FOLDING = 3


@dataclass(frozen=True)
class Plot:
    rows: list[Standing]
    x: Axis


def _axis(points: Iterable[Point], about: About) -> Axis:
    return focused([*points, *map(Point, about.references.values())], about.lower_is_better)


def _plot(rows: list[Standing], about: About) -> Plot:
    points = (Point(row.score, (*(row.ci or ()), *row.scores)) for row in rows if row.score is not None)
    return Plot(rows, _axis(points, about))


def of_ranking(ranking: Ranking) -> tuple[Plot, Plot, int]:
    """Return the leaders with the baselines, then those after them, and how many are in neither."""
    scored = [row for row in ranking.rows if row.score is not None]
    most = _AT_ONCE if len(scored) >= _AT_ONCE + _WORTH_FOLDING else len(scored)
    first = [row for at, row in enumerate(scored) if at < most or row.baseline]
    rest = [row for row in scored[most:] if not row.baseline]
    shown = rest[: _ON_REQUEST - most]
    return (
        _plot(first, ranking.about),
        _plot(shown, replace(ranking.about, references={})),
        len(rest) - len(shown),
    )


def of_task(task: TaskResult) -> Axis:
    systems = task.systems or [task]
    points = (Point(s.score, (*(s.ci or ()), *s.run_scores)) for s in systems if s.score is not None)
    return _axis(points, task.about)

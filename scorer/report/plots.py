"""Positions in the HTML plots. They are percentages, so a plot fits any page and its text keeps its size."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor, log10
from statistics import median_low

from scorer.report.rankings import Ranking
from scorer.scoring.results.about import About
from scorer.scoring.results.scores import TaskResult
from scorer.scoring.results.standings import Standing

# An axis leaves out the scores after a gap that is this many times the range of all the better scores.
_GAP = 3
_GAP_AFTER_FEW = 12  # if only one or two scores are better
_ROWS_SHOWN = 10  # of a ranking, whose other rows are collapsed
_MAX_ROWS = 100  # including the collapsed rows
_MIN_COLLAPSED = 3  # fewer rows than this are shown, and not collapsed


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: list[tuple[str, str]]  # the position and the text of each tick

    def at(self, value: float, downwards: bool = False) -> str:
        """Return a value's position. A value that is off the scale is put at the nearer end."""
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
    around: Sequence[float] = ()  # the ends of its interval, and the scores of its seeds

    @property
    def width(self) -> float:
        return max(self.around) - min(self.around) if self.around else 0


def focused(points: Iterable[Point], lower_is_better: bool) -> Axis:
    """Return an axis for the best scores, which a few far weaker scores or a wide interval do not stretch."""
    kept = sorted(points, key=lambda point: point.score, reverse=not lower_is_better)
    if not kept:
        return axis([])
    for count in range(max(1, len(kept) // 3), len(kept)):
        gap = abs(kept[count].score - kept[count - 1].score)
        if gap > (_GAP if count > 2 else _GAP_AFTER_FEW) * _extent(kept[:count]):
            kept = kept[:count]
            break
    scores = [point.score for point in kept]
    extent = _extent(kept)
    low = min(scores) - 2 * extent
    high = max(scores) + 2 * extent
    return axis([*scores, *(min(max(value, low), high) for point in kept for value in point.around)])


def _extent(best_first: Sequence[Point]) -> float:
    """Return the range that these points need, with a minimum for scores that happen to be close."""
    best = best_first[0].score
    worst = best_first[-1].score
    widths = [point.width for point in best_first if point.around] or [0]
    return max(abs(best - worst), median_low(widths), abs(best) * 0.05) or 0.05


def around_zero(values: Iterable[float]) -> Axis:
    """Return an axis with zero in the middle."""
    furthest = max(map(abs, values), default=0)
    return axis([-furthest, furthest])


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
    """Return a plot of the leaders and baselines, a plot of the next teams, and how many are in neither."""
    scored = [row for row in ranking.rows if row.score is not None]
    leaders = _ROWS_SHOWN if len(scored) >= _ROWS_SHOWN + _MIN_COLLAPSED else len(scored)
    first = [row for index, row in enumerate(scored) if index < leaders or row.baseline]
    rest = [row for row in scored[leaders:] if not row.baseline]
    shown = rest[: _MAX_ROWS - leaders]
    return (
        _plot(first, ranking.about),
        _plot(shown, replace(ranking.about, references={})),
        len(rest) - len(shown),
    )


def of_task(task: TaskResult) -> Axis:
    systems = task.systems or [task]
    points = (
        Point(system.score, (*(system.ci or ()), *system.run_scores))
        for system in systems
        if system.score is not None
    )
    return _axis(points, task.about)

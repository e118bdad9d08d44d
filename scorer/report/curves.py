"""Score against training step: a panel for each task and group, and a line for each system."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil, nan
from textwrap import fill
from typing import TYPE_CHECKING, Any

from scorer.base.problems import printable
from scorer.report.blocks import on_split
from scorer.report.figures import COLUMN_WIDTH, FigureFormat, saved
from scorer.report.paper_columns import Column, all_of, in_percent
from scorer.scoring.results.standings import Look, ResultsTable, Standing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PANEL_HEIGHT = 2.3  # inches
_SMALL_PANEL_HEIGHT = 1.65
_MOST_LARGE_PANELS = 6
_LEGEND_LINE = 0.17  # inches
_LEGEND_WIDTH = 44  # characters in one column of the legend
_MOST_TICKS = 8
_LOG_RANGE = 100  # the axis is logarithmic if the last step is at least this many times the first
_DOUBLING = 1.9  # the axis is also logarithmic if each step is at least this many times the one before
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000", "#e69f00", "#56b4e9")
_MARKERS = "os^DvPX<>*h"
_DASHES = ((), (5, 2), (1, 1.3), (6, 1.5, 1, 1.5), (10, 2), (3, 1.2, 1, 1.2, 1, 1.2), (2.5, 2.5), (1, 3.5))


@dataclass(frozen=True)
class _Series:
    """A line's name in the legend, and its matplotlib style."""

    name: str
    style: dict[str, Any]


def _system(row: Standing) -> str:
    return replace(row, step=None).title


def _published(name: str) -> str:
    return f"{name} (published)"


def _panels(table: ResultsTable) -> list[Column]:
    return [
        column
        for column in all_of(table)
        if any(row.step is not None and row.score is not None for row in column.ranking.rows)
    ]


def exist(table: ResultsTable) -> bool:
    return bool(_panels(table))


def _style(index: int, is_curve: bool) -> dict[str, Any]:
    """Return the style of the n-th line. Dashes and markers keep the lines distinct in greyscale."""
    needs_marker = is_curve or index >= len(_DASHES)
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": (0, _DASHES[index % len(_DASHES)]),
        "markersize": 4,
        "marker": _MARKERS[index % len(_MARKERS)] if needs_marker else "",
        "linewidth": 1.3 if is_curve else 0.9,
    }


def _rows(panels: list[Column]) -> list[Standing]:
    return [row for column in panels for row in column.ranking.rows]


def _all_series(panels: list[Column], look: Look) -> list[_Series]:
    """Return the curves, then the horizontal lines of the systems without steps and of published scores."""
    rows = [row for row in _rows(panels) if row.score is not None]
    rows.sort(key=lambda row: look.order.index(row.team))
    curves = dict.fromkeys(_system(row) for row in rows if row.step is not None)
    levels = [name for name in map(_system, rows) if name not in curves]
    if look.published:
        levels += [_published(name) for column in panels for name in column.published]
    names = [*curves, *dict.fromkeys(levels)]
    return [_Series(name, _style(index, name in curves)) for index, name in enumerate(names)]


def _is_evenly_spaced(steps: set[int]) -> bool:
    return len(steps) > 2 and len({later - step for step, later in pairwise(sorted(steps))}) == 1


def _schedules(panels: list[Column]) -> dict[str, list[int]]:
    """Return the steps at which each system should have a score, so that a missing score shows as a gap.

    These are the steps that the system has in any task. If they are unevenly spaced, and are a subset of
    another system's steps, the other system's steps are expected instead.
    """
    by_system: dict[str, set[int]] = {}
    for row in _rows(panels):
        if row.step is not None:
            by_system.setdefault(_system(row), set()).add(row.step)
    schedules = {}
    for name, steps in by_system.items():
        supersets = (
            [] if _is_evenly_spaced(steps) else [other for other in by_system.values() if steps < other]
        )
        supersets.sort(key=len)
        schedules[name] = sorted(supersets[0] if supersets else steps)
    return schedules


def _curve(axes: Axes, rows: list[Standing], steps: list[int], style: dict[str, Any], scale: float) -> None:
    """Draw one system's scores, with a bar for each interval and a hollow marker for a provisional score."""
    by_step = {row.step: row for row in rows}
    points = [by_step.get(step) for step in steps]
    scores = [nan if row is None or row.score is None else scale * row.score for row in points]
    axes.plot(steps, scores, **style, zorder=3)
    for step, score, row in zip(steps, scores, points, strict=True):
        if row is None:
            continue
        if row.ci:
            low, high = row.ci
            bar = [scale * low, scale * high]
            axes.plot([step, step], bar, color=style["color"], linewidth=0.7, alpha=0.6)
        if row.status != "official":
            axes.plot([step], [score], **style, markerfacecolor="white", zorder=4)


def _has_room_for_all_ticks(steps: list[int], is_logarithmic: bool) -> bool:
    if len(steps) > _MOST_TICKS:
        return False
    if is_logarithmic:
        return all(later >= _DOUBLING * step for step, later in pairwise(steps))
    return all(later - step >= (steps[-1] - steps[0]) / _MOST_TICKS for step, later in pairwise(steps))


def _needs_log_scale(steps: list[int]) -> bool:
    positive = [step for step in steps if step]
    doubles = len(positive) > 2 and all(later >= _DOUBLING * step for step, later in pairwise(positive))
    return doubles or steps[-1] >= _LOG_RANGE * min(positive, default=1)


def _step_axis(axes: Axes, steps: list[int]) -> None:
    from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator

    is_logarithmic = _needs_log_scale(steps)
    if is_logarithmic and steps[0]:
        axes.set_xscale("log")
    elif is_logarithmic:  # step 0 needs a linear stretch up to the next step
        axes.set_xscale("symlog", linthresh=min(filter(None, steps)), linscale=0.4)
    if _has_room_for_all_ticks(steps, is_logarithmic):
        axes.set_xticks(steps)
    elif not is_logarithmic:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("step (log scale)" if is_logarithmic else "step")


def _draw_series(
    axes: Axes, column: Column, all_series: list[_Series], schedules: dict[str, list[int]], scale: float
) -> None:
    levels = {_system(row): row.score for row in column.ranking.rows if row.step is None}
    levels |= {_published(name): score for name, score in column.published.items()}
    for series in all_series:
        rows = [row for row in column.ranking.rows if _system(row) == series.name]
        if rows and series.name in schedules:
            _curve(axes, rows, schedules[series.name], series.style, scale)
        if (level := levels.get(series.name)) is not None:
            axes.axhline(scale * level, **series.style)


def _panel(
    axes: Axes, column: Column, series: list[_Series], schedules: dict[str, list[int]], table: ResultsTable
) -> None:
    scale = 100 if in_percent(column, table.look) else 1
    _draw_series(axes, column, series, schedules, scale)
    _step_axis(axes, sorted({row.step for row in column.ranking.rows if row.step is not None}))
    axes.set_title(fill(printable(on_split(column.name, table.split)), 28))
    axes.set_ylabel(fill(printable(column.ranking.about.caption + (" (%)" if scale > 1 else "")), 24))
    axes.grid(axis="y", color="0.92", linewidth=0.6)
    axes.set_axisbelow(True)


def _marker_legend(panels: list[Column]) -> list[_Series]:
    """Return the entries of the legend that say what bars and hollow markers mean."""
    rows = [row for row in _rows(panels) if row.step is not None]
    grey = {"color": "0.3", "linestyle": ""}
    entries = []
    if any(row.ci for row in rows):
        entries.append(_Series("bars: 95% intervals", grey | {"marker": "|", "markersize": 8}))
    if any(row.status == "provisional" for row in rows):
        hollow = {"marker": "o", "markersize": 4, "markerfacecolor": "white"}
        entries.append(_Series("hollow: provisional score", grey | hollow))
    return entries


def figure(table: ResultsTable) -> Figure:
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    panels = _panels(table)
    series = _all_series(panels, table.look)
    are_many = len(panels) > _MOST_LARGE_PANELS
    columns = 3 if are_many else min(len(panels), 2)
    rows = ceil(len(panels) / columns)
    legend_columns = min(columns, 2)
    legend_entries = [*series, *_marker_legend(panels)]
    names = [fill(printable(entry.name), _LEGEND_WIDTH) for entry in legend_entries]
    legend_lines = ceil(sum(name.count("\n") + 1 for name in names) / legend_columns) + 1
    height = rows * (_SMALL_PANEL_HEIGHT if are_many else _PANEL_HEIGHT) + legend_lines * _LEGEND_LINE
    size = legend_columns * COLUMN_WIDTH, height
    drawing = Figure(size, layout="constrained")
    schedules = _schedules(panels)
    for position, column in enumerate(panels, 1):
        _panel(drawing.add_subplot(rows, columns, position), column, series, schedules, table)
    handles = [Line2D([], [], **entry.style) for entry in legend_entries]
    legend = drawing.legend(handles, ["-"] * len(names), loc="outside lower center", ncols=legend_columns)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # set afterwards, since legend() drops names that start with an underscore
    return drawing


def drawn(table: ResultsTable, form: FigureFormat) -> bytes | None:
    """Return the figure's file, or None if no system has training steps."""
    return saved(lambda: figure(table), form, table.signature) if exist(table) else None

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
_LEGEND_WIDTH = 44  # characters under one panel
_MOST_TICKS = 8
_DECADES = 100  # the last step over the first, from which the scale is logarithmic
_DOUBLING = 1.9  # each step over the one before, from which it is so too
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000", "#e69f00", "#56b4e9")
_MARKERS = "os^DvPX<>*h"
_DASHES = ((), (5, 2), (1, 1.3), (6, 1.5, 1, 1.5), (10, 2), (3, 1.2, 1, 1.2, 1, 1.2), (2.5, 2.5), (1, 3.5))


@dataclass(frozen=True)
class _Pen:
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


def _pens(panels: list[Column], look: Look) -> list[_Pen]:
    """Return a pen for each curve, and then each level line. Dashes and markers tell them apart in grey."""
    rows = [row for column in panels for row in column.ranking.rows if row.score is not None]
    rows.sort(key=lambda row: look.order.index(row.team))
    curves = dict.fromkeys(_system(row) for row in rows if row.step is not None)
    levels = [_system(row) for row in rows if _system(row) not in curves]
    levels += [_published(name) for column in panels for name in column.published if look.published]
    pens = []
    for at, name in enumerate([*curves, *dict.fromkeys(levels)]):
        style = {
            "color": _COLOURS[at % len(_COLOURS)],
            "linestyle": (0, _DASHES[at % len(_DASHES)]),
            "markersize": 4,
        }
        marked = name in curves or at >= len(_DASHES)
        marker = _MARKERS[at % len(_MARKERS)] if marked else ""
        pens.append(_Pen(name, style | {"marker": marker, "linewidth": 1.3 if name in curves else 0.9}))
    return pens


def _schedules(panels: list[Column]) -> dict[str, list[int]]:
    """Return the steps at which each system should have a score, so that a missing one is a gap.

    They are its steps in any task. If those are some of another system's, and are not evenly spaced
    on their own, they are that system's.
    """
    own: dict[str, set[int]] = {}
    for row in (row for column in panels for row in column.ranking.rows):
        if row.step is not None:
            own.setdefault(_system(row), set()).add(row.step)
    schedules = {}
    for name, steps in own.items():
        is_regular = len(steps) > 2 and len({b - a for a, b in pairwise(sorted(steps))}) == 1
        fuller = [] if is_regular else [other for other in own.values() if steps < other]
        fuller.sort(key=len)
        schedules[name] = sorted(fuller[0] if fuller else steps)
    return schedules


def _curve(axes: Axes, rows: dict[int | None, Standing], steps: list[int], pen: _Pen, scale: float) -> None:
    own = [rows.get(step) for step in steps]
    scores = [nan if row is None or row.score is None else scale * row.score for row in own]
    axes.plot(steps, scores, **pen.style, zorder=3)
    for step, score, row in zip(steps, scores, own, strict=True):
        if row and row.ci:
            axes.plot(
                [step, step],
                [scale * end for end in row.ci],
                color=pen.style["color"],
                linewidth=0.7,
                alpha=0.6,
            )
        if row and row.status != "official":
            axes.plot([step], [score], **pen.style, markerfacecolor="white", zorder=4)


def _step_axis(axes: Axes, steps: list[int]) -> None:
    from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator

    smallest = min(filter(None, steps), default=1)
    positive = [step for step in steps if step]
    doubles = len(positive) > 2 and all(later >= _DOUBLING * step for step, later in pairwise(positive))
    is_logarithmic = doubles or steps[-1] >= _DECADES * smallest
    if is_logarithmic and steps[0]:
        axes.set_xscale("log")
    elif is_logarithmic:
        axes.set_xscale("symlog", linthresh=smallest, linscale=0.4)
    is_roomy = all(
        b >= _DOUBLING * a if is_logarithmic else b - a >= (steps[-1] - steps[0]) / _MOST_TICKS
        for a, b in pairwise(steps)
    )
    if is_roomy and len(steps) <= _MOST_TICKS:
        axes.set_xticks(steps)
    elif not is_logarithmic:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("step (log scale)" if is_logarithmic else "step")


def _panel(
    axes: Axes, column: Column, pens: list[_Pen], schedules: dict[str, list[int]], table: ResultsTable
) -> None:
    scale = 100 if in_percent(column, table.look) else 1
    levels = {_system(row): row.score for row in column.ranking.rows if row.step is None}
    levels |= {_published(name): score for name, score in column.published.items()}
    for pen in pens:
        rows = {row.step: row for row in column.ranking.rows if _system(row) == pen.name}
        if rows and pen.name in schedules:
            _curve(axes, rows, schedules[pen.name], pen, scale)
        if (level := levels.get(pen.name)) is not None:
            axes.axhline(scale * level, **pen.style)
    _step_axis(axes, sorted({row.step for row in column.ranking.rows if row.step is not None}))
    axes.set_title(fill(printable(on_split(column.name, table.split)), 28))
    axes.set_ylabel(fill(printable(column.ranking.about.caption + (" (%)" if scale > 1 else "")), 24))
    axes.grid(axis="y", color="0.92", linewidth=0.6)
    axes.set_axisbelow(True)


def _keys(panels: list[Column]) -> list[_Pen]:
    """Return the entries of the legend that say what bars and hollow markers mean."""
    rows = [row for panel in panels for row in panel.ranking.rows if row.step is not None]
    grey = {"color": "0.3", "linestyle": ""}
    keys = []
    if any(row.ci for row in rows):
        keys.append(_Pen("bars: 95% intervals", grey | {"marker": "|", "markersize": 8}))
    if any(row.status == "provisional" for row in rows):
        hollow = {"marker": "o", "markersize": 4, "markerfacecolor": "white"}
        keys.append(_Pen("hollow: provisional score", grey | hollow))
    return keys


def figure(table: ResultsTable) -> Figure:
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    panels = _panels(table)
    pens = _pens(panels, table.look)
    are_many = len(panels) > _MOST_LARGE_PANELS
    across = 3 if are_many else min(len(panels), 2)
    down = ceil(len(panels) / across)
    legend_columns = min(across, 2)
    pens_shown = [*pens, *_keys(panels)]
    names = [fill(printable(pen.name), _LEGEND_WIDTH) for pen in pens_shown]
    legend_lines = ceil(sum(name.count("\n") + 1 for name in names) / legend_columns) + 1
    height = down * (_SMALL_PANEL_HEIGHT if are_many else _PANEL_HEIGHT) + legend_lines * _LEGEND_LINE
    size = legend_columns * COLUMN_WIDTH, height
    whole = Figure(size, layout="constrained")
    schedules = _schedules(panels)
    for at, column in enumerate(panels, 1):
        _panel(whole.add_subplot(down, across, at), column, pens, schedules, table)
    handles = [Line2D([], [], **pen.style) for pen in pens_shown]
    legend = whole.legend(handles, ["-"] * len(names), loc="outside lower center", ncols=legend_columns)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # afterwards, since a legend leaves out a name that starts with an underscore
    return whole


def drawn(table: ResultsTable, form: FigureFormat) -> bytes | None:
    """Return the figure's file, or None where no system has steps."""
    return saved(lambda: figure(table), form, table.signature) if exist(table) else None

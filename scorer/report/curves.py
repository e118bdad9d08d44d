"""Score against training step: a panel for each task and group, and a line for each system."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import pairwise
from math import ceil, nan
from textwrap import fill
from typing import TYPE_CHECKING, Any, Literal

from scorer.base.problems import printable
from scorer.report.blocks import on_split
from scorer.report.paper_columns import Column, all_of, in_percent
from scorer.scoring.results.standings import Look, ResultsTable, Standing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PANEL = 3.15, 2.3  # inches, so that two fill the width of a paper's page
_ACROSS = 2
_LEGEND_LINE = 0.17  # inches
_LEGEND_WIDTH = 44  # characters under one panel
_MOST_TICKS = 8
_DECADES = 100  # the last step over the first, from which the scale is logarithmic
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000", "#e69f00", "#56b4e9")
_MARKERS = "os^DvPX<>*h"
_DASHES = ((), (5, 2), (1, 1.3), (6, 1.5, 1, 1.5), (10, 2), (3, 1.2, 1, 1.2, 1, 1.2), (2.5, 2.5), (1, 3.5))
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.handlelength": 4,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "curves",
    "pdf.fonttype": 42,  # publishers refuse Type 3
}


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
    is_logarithmic = steps[-1] >= _DECADES * smallest
    if is_logarithmic and steps[0]:
        axes.set_xscale("log")
    elif is_logarithmic:
        axes.set_xscale("symlog", linthresh=smallest, linscale=0.4)
    is_roomy = all(
        b >= 2 * a if is_logarithmic else b - a >= (steps[-1] - steps[0]) / _MOST_TICKS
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
    axes.set_title(fill(printable(on_split(column.name, table.split)), 40))
    axes.set_ylabel(fill(printable(column.ranking.about.caption + (" (%)" if scale > 1 else "")), 34))
    axes.grid(axis="y", color="0.92", linewidth=0.6)
    axes.set_axisbelow(True)


def figure(table: ResultsTable) -> Figure:
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

    panels = _panels(table)
    pens = _pens(panels, table.look)
    across = min(len(panels), _ACROSS)
    down = ceil(len(panels) / across)
    if any(
        row.status == "provisional" and row.step is not None for one in panels for row in one.ranking.rows
    ):
        hollow = {"color": "0.3", "marker": "o", "markersize": 4, "markerfacecolor": "white", "linestyle": ""}
        pens_shown = [*pens, _Pen("hollow: provisional score", hollow)]
    else:
        pens_shown = pens
    names = [fill(printable(pen.name), _LEGEND_WIDTH) for pen in pens_shown]
    lines = sum(name.count("\n") + 1 for name in names)
    size = across * _PANEL[0], down * _PANEL[1] + (ceil(lines / across) + 1) * _LEGEND_LINE
    whole = Figure(size, layout="constrained")
    schedules = _schedules(panels)
    for at, column in enumerate(panels, 1):
        _panel(whole.add_subplot(down, across, at), column, pens, schedules, table)
    handles = [Line2D([], [], **pen.style) for pen in pens_shown]
    legend = whole.legend(handles, ["-"] * len(names), loc="outside lower center", ncols=across)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # afterwards, since a legend leaves out a name that starts with an underscore
    return whole


def drawn(table: ResultsTable, form: Literal["svg", "pdf"]) -> bytes | None:
    """Return the figure's file, which is the same on each run, or None where no system has steps."""
    if not exist(table):
        return None
    from matplotlib import style

    signature = f"score-submission {table.signature}"
    metadata = (
        {"Date": None, "Description": signature}
        if form == "svg"
        else {"CreationDate": None, "Subject": signature}
    )
    file = BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        if form == "svg":  # whose viewer finds the fonts
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure(table).savefig(file, format=form, metadata=metadata)
    return file.getvalue()

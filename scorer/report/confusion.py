"""The figure of one submission: a confusion matrix, or a scatter plot of predicted against gold values."""

from __future__ import annotations

from math import ceil
from textwrap import fill
from typing import TYPE_CHECKING, Any

import numpy as np

from scorer.base.arrays import Floats
from scorer.base.problems import ScorerError, counted, printable
from scorer.explain.breakdown import Confusion
from scorer.report.blocks import on_split
from scorer.report.figures import COLUMN_WIDTH, FigureFormat, saved
from scorer.scoring.results.scores import Result, TaskResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LONGEST_LABEL = 16
_MAX_LABELS_WITH_COUNTS = 14  # with more labels, a cell has no room for its count
_MAX_HORIZONTAL_TEXT = 32  # characters; if the labels on the x-axis need more, they are slanted


def _matrix(axes: Axes, matrix: Confusion, runs: int) -> None:
    counts = np.array(matrix.cells, float)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    size = len(matrix.labels)
    edges = np.arange(size + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(aspect="equal", ylim=(size - 0.5, -0.5), ylabel="gold")
    labels = [printable(label) for label in matrix.labels]
    labels = [
        label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…" for label in labels
    ]
    font = min(8, 130 / size)
    is_slanted = size * max(map(len, labels)) > _MAX_HORIZONTAL_TEXT
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    axes.set_xticks(range(size), labels, fontsize=font, **slant)
    axes.set_yticks(range(size), labels, fontsize=font)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    notes = ["The shade is the share of the row."]
    if size <= _MAX_LABELS_WITH_COUNTS:
        _write_counts(axes, counts, shares)
        if runs > 1:
            notes.append(f"Counts are means of {runs} runs.")
    if matrix.left_out:
        notes.append(f"It leaves out {counted(matrix.left_out, 'rare label')}.")
    axes.set_xlabel("predicted")
    axes.annotate("\n".join(notes), (0.5, -0.4), xycoords=axes.xaxis.label, ha="center", va="top", fontsize=6)


def _write_counts(axes: Axes, counts: Floats, shares: Floats) -> None:
    for (row, column), count in np.ndenumerate(counts):
        if count:
            text = f"{count:.0f}" if count >= 10 else f"{count:.2g}"
            colour = "white" if shares[row, column] > 0.55 else "black"
            font = min(8, 210 / len(counts) / max(len(text), 3))
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=font)


def _scatter(axes: Axes, points: list[tuple[float, float]]) -> None:
    gold, predicted = zip(*points, strict=True)
    axes.scatter(gold, predicted, s=6, alpha=0.4, color="#0072b2", linewidths=0)
    axes.set(xlabel="gold", ylabel="predicted", xlim=axes.get_xlim(), ylim=axes.get_ylim())
    axes.axline((0, 0), slope=1, color="0.4", linestyle="--", linewidth=0.8)


def _figure(tasks: dict[str, TaskResult], split: str) -> Figure:
    from matplotlib.figure import Figure

    columns = 1 if len(tasks) == 1 else 2
    rows = ceil(len(tasks) / columns)
    figure = Figure((columns * COLUMN_WIDTH, rows * COLUMN_WIDTH), layout="constrained")
    for position, (name, task) in enumerate(tasks.items(), 1):
        axes = figure.add_subplot(rows, columns, position)
        if matrix := task.tables.entity_confusion or task.tables.confusion:
            _matrix(axes, matrix, len(task.run_scores))
        else:
            _scatter(axes, task.tables.points)
        if len(tasks) > 1 or split != "test":
            axes.set_title(fill(printable(on_split(name, split)), 30))
    return figure


def drawn(result: Result, form: FigureFormat) -> bytes:
    """Return the figure's file, with a panel for each task that has one."""
    tasks = {
        name: task
        for name, task in result.tasks.items()
        if task.tables.points or task.tables.entity_confusion or task.tables.confusion
    }
    if not tasks:
        raise ScorerError(
            f"There is nothing to draw for --{form}. "
            "A figure needs a task that is scored by its classes, tags, entities or numbers."
        )
    return saved(lambda: _figure(tasks, result.split), form, result.signature)

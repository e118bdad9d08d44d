"""Descriptions of how the gold file and the runs were read, for the quick check."""

from __future__ import annotations

from scorer.base.problems import counted, listed, quoted
from scorer.kinds.base import Gold
from scorer.metrics.base import Known
from scorer.read.layout import Column, Layout
from scorer.runs.checking import Run

_COLUMNS_NAMED = 3


def _columns(columns: Column | tuple[Column, ...]) -> str:
    several = columns if isinstance(columns, tuple) else (columns,)
    names = [
        quoted(column) if isinstance(column, str) else str(column) for column in several[:_COLUMNS_NAMED]
    ]
    return ", ".join(names) + (", …" if len(several) > _COLUMNS_NAMED else "")


def _source(name: str, layout: Layout) -> str:
    if layout.format:
        return f"{name}, in the format {layout.format}"
    read_columns = [
        column
        for columns in layout.fields.values()
        for column in (columns if isinstance(columns, tuple) else [columns])
    ]
    is_the_only_column = read_columns == [1] and not layout.id
    if not read_columns or is_the_only_column:
        return name
    return f"{name}, {'column' if len(read_columns) == 1 else 'columns'} {_columns(tuple(read_columns))}"


def describe_gold(gold: Gold, known: Known, is_in_memory: bool) -> str:
    """Return where the gold is and what it holds. `known` has its labels, without those that runs add."""
    kind = gold.task.kind
    source = _source(str(gold.task.gold), gold.layout)
    if kind.alignment.item == "query":
        return f"{source}: {counted(len(gold), 'query')}"
    if gold.starts is None:
        size = counted(len(gold), "item")
    else:
        size = f"{counted(len(gold), kind.alignment.item)} in {counted(gold.units, 'sentence')}"
    if known.types:
        size += f", {counted(len(known.types), 'entity type')}"
    elif known.labels and kind.name == "classification":
        size += f", {len(known.labels):,} classes"
    elif known.labels:
        size += f", {counted(len(known.labels), 'label')}"
    else:
        size += f", {kind.name}"
    return f"{'in memory' if is_in_memory else source}: {size}"


def describe_runs(runs: list[Run], gold: Gold) -> str:
    """Return how the first valid run was read. Runs of one system are almost always written alike."""
    files = [run.files[0] for run in runs if run.files]
    name = _name_of_runs(len(runs), files) if runs else "none found"
    layout = next((run.aligned.layout for run in runs if run.aligned), None)
    if layout is None or gold.task.kind.alignment.has_a_fixed_form:
        return name
    if gold.task.includes_predictions or layout.format == "brat":
        return _source(name, layout)
    return f"{_source(name, layout)}, matched by {_matched_by(layout, gold, is_in_memory=not files)}"


def _name_of_runs(count: int, files: list[str]) -> str:
    if len(files) > 1:
        return f"{counted(count, 'run')}: {listed(files, 3)}"
    return "".join(files) or "in memory"


def _matched_by(layout: Layout, gold: Gold, is_in_memory: bool) -> str:
    """Return what matched the run's rows to the gold's."""
    if not layout.id:
        return "token" if layout.text and gold.starts is not None else "position"
    key = _columns(layout.id)
    if is_in_memory and layout.id == 1:
        key = "the index"
    elif not is_in_memory and isinstance(layout.id, int):
        key = f"column {key}"
    return key if layout.counts_from is None else f"the row numbers in {key}"

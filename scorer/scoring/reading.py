"""How a gold file and a run were read, in words, for the quick check."""

from __future__ import annotations

from scorer.base.problems import counted, listed, quoted
from scorer.kinds.base import Gold
from scorer.read.layout import Column, Layout
from scorer.runs.checking import Run

_COLUMNS_NAMED = 3


def _columns(columns: Column | tuple[Column, ...]) -> str:
    several = columns if isinstance(columns, tuple) else (columns,)
    names = [quoted(one) if isinstance(one, str) else str(one) for one in several[:_COLUMNS_NAMED]]
    return ", ".join(names) + (", …" if len(several) > _COLUMNS_NAMED else "")


def _source(name: str, layout: Layout) -> str:
    if layout.format:
        return f"{name}, in the format {layout.format}"
    placed = [
        place
        for columns in layout.fields.values()
        for place in (columns if isinstance(columns, tuple) else [columns])
    ]
    is_the_only_one = placed == [1] and not layout.id
    if not placed or is_the_only_one:
        return name
    return f"{name}, {'column' if len(placed) == 1 else 'columns'} {_columns(tuple(placed))}"


def of_the_gold(gold: Gold, is_in_memory: bool) -> str:
    kind = gold.task.kind
    known = kind.known()
    size = counted(len(gold), "item" if gold.starts is None else kind.alignment.item)
    if kind.alignment.item == "query":
        return f"{_source(str(gold.task.gold), gold.layout)}: {counted(len(gold), 'query')}"
    if gold.starts is not None:
        size += f" in {counted(gold.units, 'sentence')}"
    if known.types:
        size += f", {counted(len(known.types), 'entity type')}"
    elif known.labels:
        size += (
            f", {len(known.labels):,} classes"
            if kind.name == "classification"
            else f", {counted(len(known.labels), 'label')}"
        )
    else:
        size += f", {kind.name}"
    return f"{'in memory' if is_in_memory else _source(str(gold.task.gold), gold.layout)}: {size}"


def of_the_runs(runs: list[Run], gold: Gold) -> str:
    """Return how the first valid run was read. Runs of one system are almost always written alike."""
    files = [run.files[0] for run in runs if run.files]
    name = (
        f"{counted(len(runs), 'run')}: {listed(files, 3)}"
        if len(files) > 1
        else "".join(files) or "in memory"
    )
    layout = next((run.aligned.layout for run in runs if run.aligned), None)
    if layout is None or gold.task.kind.alignment.has_a_fixed_form:
        return name
    if gold.task.holds_a_run or layout.format == "brat":
        return _source(name, layout)
    if layout.id:
        key = "the index" if layout.id == 1 and not files else _columns(layout.id)
        key = f"column {key}" if isinstance(layout.id, int) and files else key
        matched_by = f"the row numbers in {key}" if layout.counts_from is not None else key
    else:
        matched_by = "token" if layout.text and gold.starts is not None else "position"
    return f"{_source(name, layout)}, matched by {matched_by}"

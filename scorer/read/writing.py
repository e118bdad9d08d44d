"""Writing gold, blind packs and templates."""

import csv
import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from io import StringIO
from typing import Any, TextIO

from scorer.base.arrays import LABEL, SCORE
from scorer.read.layout import LINE, Layout


def row_writer(out: TextIO, separator: str = "\t") -> Callable[[Iterable[object]], object]:
    """Return a function that writes a row, with quotes where pandas and the csv module expect them."""
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    return lambda row: writer.writerow(
        str(cell).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "") for cell in row
    )


def tsv(columns: Mapping[str, Iterable[object]]) -> str:
    write = row_writer(out := StringIO())
    write(columns)
    for row in zip(*columns.values(), strict=True):
        write(row)
    return out.getvalue()


def conll(tokens: Sequence[str], tags: Sequence[str], starts: Iterable[int]) -> str:
    lines = [f"{token}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)]
    for start in starts:
        lines[start - 1] += "\n"  # for the first sentence, this ends the last
    return "".join(lines)


def by_layout(
    layout: Layout,
    usual: Mapping[str, Sequence[str]],
    spare: Mapping[str, Sequence[str]],
    starts: Iterable[int] = (),
) -> str:
    """Return a run that this layout reads. A `spare` column is written only if the layout names it."""
    jobs = {job: cells for job, cells in usual.items() if getattr(layout, job) is not False}
    jobs |= {job: cells for job, cells in spare.items() if getattr(layout, job) not in (None, False, LINE)}
    size = len(next(iter(usual.values())))
    breaks = set(starts)
    wanted = [column for job, cells in jobs.items() for column in _columns_of(job, layout, cells, jobs)]
    wanted += [
        (int(c) if c.lstrip("-").isdecimal() else c, c, [cell] * size)
        for c, cell in (layout.where or {}).items()
    ]
    columns = _placed(wanted, size)
    rows: list[Sequence[str]] = [["_"]] * (layout.skip or 0)
    if layout.header or (layout.header is None and (layout.names or not breaks)):
        rows.append([title for title, _ in columns])
    for at, row in enumerate(zip(*(cells for _, cells in columns), strict=True)):
        rows += [(), row] if at and at in breaks else [row]
    separator = layout.separator if layout.separator and len(layout.separator) == 1 else "\t"
    if breaks and separator in "\t ":  # where quotes are tokens
        return "".join(separator.join(row) + "\n" for row in [*rows, ()])
    write = row_writer(out := StringIO(), separator)
    for cells in rows:
        write(cells)
    return out.getvalue()


def _columns_of(
    job: str, layout: Layout, cells: Sequence[str], jobs: Collection[str]
) -> list[tuple[Any, str, Sequence[str]]]:
    """Return where the layout wants a job's column, its title and its cells. Scores may take several."""
    told = getattr(layout, job)
    if job == SCORE and isinstance(told, tuple):
        rows = [json.loads(cell) for cell in cells]
        rows = [list(row.values()) if isinstance(row, dict) else [1 - row, row] for row in rows]
        return [(place, f"score{at}", [f"{row[at]:.6g}" for row in rows]) for at, place in enumerate(told)]
    is_the_prediction = job == LABEL or (job == SCORE and LABEL not in jobs)
    return [(told, "prediction" if is_the_prediction else job, cells)]


def _placed(wanted: list[tuple[Any, str, Sequence[str]]], size: int) -> list[tuple[str, Sequence[str]]]:
    """Return each column's title and cells. Those that are called by number take their places first."""
    numbers = [told for told, _, _ in wanted if type(told) is int]
    width = max(len(wanted), max([0, *numbers]) - min([0, *numbers]))
    columns: list[tuple[str, Sequence[str]] | None] = [None] * width
    for told, title, cells in sorted(wanted, key=lambda column: type(column[0]) is not int):
        place = columns.index(None) if type(told) is not int else told - 1 if told > 0 else told
        columns[place] = told if isinstance(told, str) else title, cells
    return [column or (f"column{at}", ["_"] * size) for at, column in enumerate(columns, 1)]


def json_lines(columns: Mapping[str, Iterable[object]]) -> str:
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)

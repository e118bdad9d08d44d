"""Writing gold, blind packs and templates."""

import csv
import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from io import StringIO
from typing import NamedTuple, TextIO

from scorer.base.arrays import LABEL, SCORE
from scorer.read.layout import LINE, Column, Layout


class _Column(NamedTuple):
    place: Column | None  # the name or number that the layout gives the column, if any
    title: str
    cells: Sequence[str]


def row_writer(out: TextIO, separator: str = "\t") -> Callable[[Iterable[object]], object]:
    """Return a function that writes a row, with quotes where pandas and the csv module expect them."""
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    return lambda row: writer.writerow(
        str(cell).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "") for cell in row
    )


def tsv(columns: Mapping[str, Iterable[object]]) -> str:
    out = StringIO()
    write = row_writer(out)
    write(columns)
    for row in zip(*columns.values(), strict=True):
        write(row)
    return out.getvalue()


def conll(tokens: Sequence[str], tags: Sequence[str], starts: Iterable[int]) -> str:
    lines = [f"{token}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)]
    for start in starts:
        lines[start - 1] += "\n"  # for start 0, this puts the blank line after the last sentence
    return "".join(lines)


def by_layout(
    layout: Layout,
    usual: Mapping[str, Sequence[str]],
    spare: Mapping[str, Sequence[str]],
    starts: Iterable[int] = (),
) -> str:
    """Return the text of a run that this layout can read.

    `usual` and `spare` have the cells for keys of the layout. A `spare` column is written only if the layout
    names it. `starts` has the first row of each sentence.
    """
    size = len(next(iter(usual.values())))
    columns = _placed(_wanted_columns(layout, usual, spare, size), size)
    breaks = set(starts)
    rows: list[Sequence[str]] = [["_"]] * (layout.skip or 0)
    if layout.header or (layout.header is None and (layout.names or not breaks)):
        rows.append([column.title for column in columns])
    for number, row in enumerate(zip(*(column.cells for column in columns), strict=True)):
        if number and number in breaks:
            rows.append(())
        rows.append(row)
    return _delimited(rows, layout, has_sentences=bool(breaks))


def _delimited(rows: list[Sequence[str]], layout: Layout, has_sentences: bool) -> str:
    separator = layout.separator if layout.separator and len(layout.separator) == 1 else "\t"
    if has_sentences and separator in "\t ":  # in such files a quote is a token, so nothing is quoted
        return "".join(separator.join(row) + "\n" for row in [*rows, ()])
    out = StringIO()
    write = row_writer(out, separator)
    for row in rows:
        write(row)
    return out.getvalue()


def _wanted_columns(
    layout: Layout, usual: Mapping[str, Sequence[str]], spare: Mapping[str, Sequence[str]], size: int
) -> list[_Column]:
    """Return the columns that the layout reads, including those that its `where` filters on."""
    jobs = {job: cells for job, cells in usual.items() if getattr(layout, job) is not False}
    jobs |= {job: cells for job, cells in spare.items() if getattr(layout, job) not in (None, False, LINE)}
    columns = [column for job, cells in jobs.items() for column in _columns_of(job, layout, cells, jobs)]
    for name, cell in (layout.where or {}).items():
        place = int(name) if name.lstrip("-").isdecimal() else name
        columns.append(_Column(place, name, [cell] * size))
    return columns


def _columns_of(job: str, layout: Layout, cells: Sequence[str], jobs: Collection[str]) -> list[_Column]:
    """Return the column for one key of the layout. Scores may take a column for each class."""
    place = getattr(layout, job)
    if job == SCORE and isinstance(place, tuple):
        return _score_columns(place, cells)
    is_the_prediction = job == LABEL or (job == SCORE and LABEL not in jobs)
    return [_Column(place, "prediction" if is_the_prediction else job, cells)]


def _score_columns(places: Sequence[Column], cells: Sequence[str]) -> list[_Column]:
    """Return a column for each class. A cell is a JSON object of scores, or the score of class 1."""
    rows = [list(row.values()) if isinstance(row, dict) else [1 - row, row] for row in map(json.loads, cells)]
    return [
        _Column(place, f"score{index}", [f"{row[index]:.6g}" for row in rows])
        for index, place in enumerate(places)
    ]


def _placed(wanted: list[_Column], size: int) -> list[_Column]:
    """Return the columns in the file's order. Numbered columns are placed first, and gaps are filled."""
    numbers = [column.place for column in wanted if type(column.place) is int]
    width = max(len(wanted), max([0, *numbers]) - min([0, *numbers]))
    columns: list[_Column | None] = [None] * width
    for column in sorted(wanted, key=lambda column: type(column.place) is not int):
        if type(column.place) is int:
            columns[column.place - 1 if column.place > 0 else column.place] = column
        else:
            title = column.place if isinstance(column.place, str) else column.title
            columns[columns.index(None)] = column._replace(title=title)
    return [column or _Column(None, f"column{n}", ["_"] * size) for n, column in enumerate(columns, 1)]


def json_lines(columns: Mapping[str, Iterable[object]]) -> str:
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)

"""Writing the two formats that gold, blind packs and templates have."""

import csv
from collections.abc import Callable, Iterable, Mapping, Sequence
from io import StringIO
from typing import TextIO


def row_writer(out: TextIO) -> Callable[[Iterable[object]], object]:
    """For TSV with quotes where a cell needs them, as pandas and the csv module expect."""
    writer = csv.writer(out, delimiter="\t", lineterminator="\n")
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

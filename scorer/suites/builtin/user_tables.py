"""Reading a few columns of a CSV file or an SQLite table, a batch of rows at a time."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from scorer.base.problems import ScorerError, listed, quoted

_BATCH = 1000


def rows(path: Path, table: str, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    try:
        with path.open("rb") as file:
            is_sqlite = file.read(16) == b"SQLite format 3\0"
        yield from _sqlite(path, table, columns) if is_sqlite else _csv(path, columns)
    except UnicodeDecodeError:
        raise ScorerError(
            f"{path} is neither UTF-8 CSV nor SQLite. Unpack it, or save it as UTF-8."
        ) from None
    except (OSError, ValueError, sqlite3.Error) as error:
        raise ScorerError(f"Cannot read {path}: {str(error).strip()}") from None


def _require(path: Path, columns: Sequence[str], present: Sequence[str]) -> None:
    for column in columns:
        if column not in present:
            raise ScorerError(
                f"{path} has no column {quoted(column)}. Its columns are {listed(present, 30)}."
            )


def _csv(path: Path, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    import pandas as pd

    with pd.read_csv(path, dtype=str, na_filter=False, encoding="utf-8-sig", chunksize=_BATCH) as batches:
        for batch in batches:
            _require(path, columns, list(batch.columns))
            yield from zip(*(batch[column].tolist() for column in columns), strict=True)


def _sqlite(path: Path, table: str, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        present = [row[0] for row in database.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        if not present:
            raise ScorerError(f"{path} has no table {quoted(table)}.")
        _require(path, columns, present)
        escaped = [column.replace('"', '""') for column in columns]
        cells = ", ".join(f"""coalesce(CAST("{column}" AS TEXT), '')""" for column in escaped)
        yield from database.execute(f'SELECT {cells} FROM "{table}" ORDER BY rowid')

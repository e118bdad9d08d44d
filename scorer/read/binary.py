"""Files that are not text: gzip, Excel, Parquet and NumPy. Each is unpacked within the limits."""

from __future__ import annotations

import gzip
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import Any

import numpy as np

from scorer.base import limits
from scorer.base.problems import Refusal
from scorer.read import declared
from scorer.read.cells import Cell, cell_of, is_blank
from scorer.read.grid import Grid

_PICKLE = "A pickle could run code, and is never opened. Save the predictions as TSV, JSON or .npy."
_OTHER = "Such files are not read. Save it as TSV, CoNLL, .xlsx, .parquet or .npy."
READ = (".xlsx", ".parquet", ".npy")
NOT_READ = {
    ".spacy": "This is a spaCy DocBin. Write each doc.to_json() on a line of a .jsonl file.",
    **dict.fromkeys((".pkl", ".pickle"), _PICKLE),
    **dict.fromkeys((".xls", ".ods", ".npz", ".feather", ".arrow", ".rds"), _OTHER),
}
_COUNTERS = {
    ".xlsx": declared.workbook_fields,
    ".parquet": declared.parquet_fields,
    ".npy": declared.array_fields,
}
_BATCH_ROWS = 65_536


@contextmanager
def _reading(what: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Refusal:
        raise
    except MemoryError:
        raise Refusal("too-large", f"Memory ran out while reading {what}. Save it as TSV.") from None
    except ImportError as error:
        is_parquet = (error.name or "").startswith("pyarrow")
        needs = (
            'the extra: pip install "score-submission[parquet]"'
            if is_parquet
            else f"the library {error.name}"
        )
        message = f"Reading {what} needs {needs}. Or else save the file as TSV."
        raise Refusal("unreadable", message) from None
    except Exception as error:  # these libraries raise many types of exception for a damaged file
        message = f"This is not {what}, or it is damaged ({str(error)[:80]}). Write it again."
        raise Refusal("unreadable", message) from None


def gunzipped(data: bytes) -> bytes:
    with _reading("a gzip file"), gzip.open(BytesIO(data)) as file:
        unpacked = file.read(limits.FILE_BYTES + 1)
    limits.enforce(len(unpacked), limits.FILE_BYTES, "bytes in an unpacked file")
    return unpacked


def fields_in(suffix: str, data: bytes) -> int:
    """Count the fields of an Excel, Parquet or NumPy file without loading it. Return 0 if it is refused."""
    with suppress(Refusal), _reading(suffix):
        return _COUNTERS[suffix](data)
    return 0


def worksheets(data: bytes) -> dict[str, Grid]:
    """Return the worksheets that hold anything, by name."""
    with _reading("an Excel workbook"):
        import openpyxl

        declared.workbook_fields(data)
        grids = {}
        lines = fields = characters = 0
        for sheet in openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            rows = []
            for values in sheet.iter_rows(values_only=True):
                lines += 1
                fields += len(values) + 1
                characters += sum(len(value) for value in values if isinstance(value, str))
                limits.enforce(lines, limits.LINES, "lines in a file")
                limits.enforce(fields, limits.FIELDS, "fields in a file")
                limits.enforce(characters, limits.FILE_BYTES, "bytes in an unpacked file")
                rows.append(_row(values))
            while rows and not rows[-1]:  # formatting alone can add empty rows at the end
                rows.pop()
            if rows:
                grids[sheet.title] = Grid.of("\t", rows)
    if not grids:
        raise Refusal("empty-file", "The workbook is empty. Check that the export finished.")
    return grids


def _row(values: tuple[Any, ...]) -> list[Cell]:
    cells = ["" if value is None else cell_of(value) for value in values]
    while cells and is_blank(cells[-1]):
        cells.pop()
    return cells


def parquet(data: bytes) -> list[dict[str, Any]]:
    with _reading("a Parquet file"):
        from pyarrow.parquet import ParquetFile

        stored = declared.check_parquet(data)
        file = ParquetFile(BytesIO(data))
        rows = []
        unpacked = 0
        # With delta encoding, each text may unpack to the size of the whole file, so batches must be small.
        batch_size = min(_BATCH_ROWS, limits.FILE_BYTES // max(stored, 1))
        for batch in file.iter_batches(batch_size, use_threads=False):
            unpacked += batch.nbytes
            limits.enforce(unpacked, limits.FILE_BYTES, "bytes in an unpacked file")
            rows += batch.to_pylist()
        # pandas stores a RangeIndex only in the metadata, and not as a column.
        for index in (file.schema_arrow.pandas_metadata or {}).get("index_columns", ()):
            if isinstance(index, dict) and (index["name"] or (index["start"], index["step"]) != (0, 1)):
                for row, key in zip(rows, range(index["start"], index["stop"], index["step"]), strict=False):
                    row.setdefault(index["name"] or "", key)
        return rows


def array(data: bytes) -> Any:
    if b"'|O'" in data[:1000].partition(b"\n")[0]:
        raise Refusal("unreadable", f"The array holds Python objects. {_PICKLE} Use np.array(values, str).")
    with _reading("a NumPy array"):
        declared.array_fields(data)
        values = np.lib.format.read_array(BytesIO(data), allow_pickle=False)
        if values.dtype.names:
            return [dict(zip(values.dtype.names, row, strict=True)) for row in values.tolist()]
        return (values.astype(str) if values.dtype.kind == "S" else values).tolist()

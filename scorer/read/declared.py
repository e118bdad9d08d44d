"""Checking the size that a workbook, a Parquet file or a NumPy array declares, before it is read.

A small file in any of these formats can unpack to a huge table.
"""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import accumulate
from math import prod
from operator import mul
from string import digits
from typing import Any
from xml.parsers import expat

import numpy as np

from scorer.base import limits
from scorer.base.problems import Refusal

UNPACKED = "bytes in an unpacked file"
_CELL_ELEMENTS = frozenset(["row", "c", "v", "f", "is", "si", "t"])  # the XML elements that grow with a table
_ELEMENTS_PER_CELL = 4


class _ElementCounter:
    """Counts a workbook's XML elements. It goes by element names, since the parts may have any file names."""

    def __init__(self) -> None:
        self.cell_elements = 0
        self.other_elements = 0
        self.sheets = 0  # the sheets that the workbook lists
        self.sheet_parts = 0
        self.widths = 0  # the sum of all rows' widths, including empty cells before a row's last cell
        self._last_cell = ""

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if name in _CELL_ELEMENTS:
            self.cell_elements += 1
            if name == "c":
                self._last_cell = attributes.get("r", "")
            elif name == "row":
                self.end_row()
            return
        self.other_elements += 1
        if name == "sheet":
            self.sheets += 1
        elif name in ("worksheet", "chartsheet", "dialogsheet", "macrosheet"):
            self.sheet_parts += 1
        limits.enforce(self.sheets, limits.WORKSHEETS, "worksheets")
        limits.enforce(self.other_elements, limits.WORKBOOK_EXTRAS, "styles and other extras in a workbook")

    def end_row(self) -> None:
        from openpyxl.utils import column_index_from_string

        self.widths += column_index_from_string(self._last_cell.rstrip(digits) or "A")
        self._last_cell = ""
        limits.enforce(self.widths, limits.FIELDS, "fields in a file")


def _refuse_doctype(*_: object) -> None:
    raise ValueError("it has a DTD")


def workbook_fields(data: bytes) -> int:
    """Return about how many cells a workbook has."""
    limits.enforce(data.count(b"PK\x01\x02"), limits.MEMBERS, "files in an archive")
    counter = _ElementCounter()
    with zipfile.ZipFile(BytesIO(data)) as archive:
        limits.enforce(sum(info.file_size for info in archive.infolist()), limits.FILE_BYTES, UNPACKED)
        for info in archive.infolist():
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is not compressed with Deflate")
            parser = expat.ParserCreate()
            parser.StartElementHandler = counter.start
            parser.StartDoctypeDeclHandler = _refuse_doctype
            with archive.open(info) as part, suppress(expat.ExpatError):  # a picture, say, is not XML
                parser.Parse(part.read(info.file_size), True)
            counter.end_row()
    if counter.sheets > counter.sheet_parts:
        raise ValueError("it lists more worksheets than it has")
    return max(counter.cell_elements // _ELEMENTS_PER_CELL, counter.widths)


def _chunks(metadata: Any) -> list[Any]:
    """Return the column chunks that a Parquet file's metadata lists."""
    limits.enforce(metadata.num_rows, limits.LINES, "lines in a file")
    limits.enforce(metadata.num_columns, limits.COLUMNS, "columns")
    limits.enforce(metadata.num_row_groups * metadata.num_columns, limits.CHUNKS, "column chunks in a file")
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [group.column(column) for group in groups for column in range(metadata.num_columns)]


def parquet_fields(data: bytes) -> int:
    from pyarrow.parquet import read_metadata

    return sum(chunk.num_values for chunk in _chunks(read_metadata(BytesIO(data))))


def _leaves(array: Any) -> Iterator[Any]:
    """Yield the flat arrays inside an Arrow array."""
    import pyarrow as pa

    if isinstance(array, pa.ExtensionArray):
        yield from _leaves(array.storage)
    elif pa.types.is_struct(array.type):
        for field in array.flatten():
            yield from _leaves(field)
    elif pa.types.is_nested(array.type):
        yield from _leaves(array.values)
    else:
        yield array


def _text_bytes(data: bytes, column: int) -> int:
    """Return the total length of a column's texts, computed from its dictionary without expanding them."""
    import pyarrow.compute as pc
    from pyarrow.parquet import ParquetFile

    reader = ParquetFile(BytesIO(data), read_dictionary=[column]).reader
    chunks = reader.read_all(column_indices=[column], use_threads=False).column(0).chunks
    total = 0
    for leaf in (leaf for chunk in chunks for leaf in _leaves(chunk)):
        if hasattr(leaf, "dictionary"):
            total += pc.sum(pc.binary_length(leaf.dictionary).take(leaf.indices)).as_py() or 0
        else:
            total += leaf.nbytes
    return total


def check_parquet(data: bytes) -> int:
    """Refuse a file that would be too large when unpacked, and return the number of bytes that it stores.

    A value is stored once however many rows have it, so a column can unpack to its rows times its bytes.
    """
    from pyarrow.parquet import read_metadata

    metadata = read_metadata(BytesIO(data))
    chunks = _chunks(metadata)
    limits.enforce(sum(chunk.num_values for chunk in chunks), limits.FIELDS, "fields in a file")
    stored: int = sum(chunk.total_uncompressed_size for chunk in chunks)
    limits.enforce(stored, limits.FILE_BYTES, UNPACKED)
    unpacked = 0
    for index in range(metadata.num_columns):
        column_chunks = chunks[index :: metadata.num_columns]
        unpacked += _unpacked_bytes(data, index, metadata.schema.column(index), column_chunks)
        limits.enforce(unpacked, limits.FILE_BYTES, UNPACKED)
    return stored


def _unpacked_bytes(data: bytes, index: int, column: Any, chunks: list[Any]) -> int:
    """Return how many bytes a column's texts may unpack to, or 0 if reading in batches limits its size."""
    if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
        return int(column.length * sum(chunk.num_values for chunk in chunks))
    if column.physical_type != "BYTE_ARRAY":
        return 0
    if not any(encoding.startswith("DELTA") for chunk in chunks for encoding in chunk.encodings):
        return _text_bytes(data, index)
    if not column.max_repetition_level:
        return 0
    # In a column of lists, one row may hold all the texts, so no batch is small enough.
    deltas = (chunk for chunk in chunks if "DELTA_BYTE_ARRAY" in chunk.encodings)
    return sum(chunk.num_values * chunk.total_uncompressed_size for chunk in deltas)


def _objects(shape: tuple[int, ...], dtype: np.dtype[Any]) -> int:
    """Return how many values an array unpacks to, or how many lists if there are more lists than values.

    An array with an axis of length 0 has no values, but the lists of its outer axes are still created.
    """
    lengths = [max(length, 1) for length in (*shape, *dtype.shape)]
    in_a_record = sum(_objects((), dtype.base[name]) for name in dtype.base.names or ())
    values = prod(lengths) * max(in_a_record, 1)
    return max(values, sum(accumulate(lengths[:-1], mul)))


def array_fields(data: bytes) -> int:
    file = BytesIO(data)
    npy = np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    fields = _objects(shape, dtype)
    limits.enforce(fields, limits.FIELDS, "fields in a file")
    limits.enforce(prod(shape) * dtype.itemsize, limits.FILE_BYTES, UNPACKED)
    if not prod(shape) * dtype.itemsize:
        raise Refusal("empty-file", "The array is empty. Check that the export finished.")
    return fields

"""What a workbook, a Parquet file or an array says of its own size, which is checked before it is read.

Each of them can describe far more than it stores.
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
_OF_CELLS = frozenset(["row", "c", "v", "f", "is", "si", "t"])  # the XML elements that grow with a table
_ELEMENTS_A_CELL = 4


class _Census:
    """Counts the elements of a workbook's parts. It goes by their names, since a part may have any."""

    def __init__(self) -> None:
        self.cell_elements = 0
        self.other_elements = 0
        self.sheets = 0  # that the workbook lists
        self.sheet_parts = 0
        self.widths = 0  # of all rows, with the empty cells before their last
        self._last_cell = ""

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if name in _OF_CELLS:
            self.cell_elements += 1
            if name == "c":
                self._last_cell = attributes.get("r", "")
            elif name == "row":
                self.end_row()
            return
        self.other_elements += 1
        self.sheets += name == "sheet"
        self.sheet_parts += name in ("worksheet", "chartsheet", "dialogsheet", "macrosheet")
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
    census = _Census()
    with zipfile.ZipFile(BytesIO(data)) as archive:
        limits.enforce(sum(info.file_size for info in archive.infolist()), limits.FILE_BYTES, UNPACKED)
        for info in archive.infolist():
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("it is not compressed with Deflate")
            parser = expat.ParserCreate()
            parser.StartElementHandler = census.start
            parser.StartDoctypeDeclHandler = _refuse_doctype
            with archive.open(info) as part, suppress(expat.ExpatError):  # as for a picture
                parser.Parse(part.read(info.file_size), True)
            census.end_row()
    if census.sheets > census.sheet_parts:
        raise ValueError("it lists more worksheets than it has")
    return max(census.cell_elements // _ELEMENTS_A_CELL, census.widths)


def _chunks(about: Any) -> list[Any]:
    """Return the column chunks that a Parquet file's metadata lists."""
    limits.enforce(about.num_rows, limits.LINES, "lines in a file")
    limits.enforce(about.num_columns, limits.COLUMNS, "columns")
    limits.enforce(about.num_row_groups * about.num_columns, limits.CHUNKS, "column chunks in a file")
    groups = map(about.row_group, range(about.num_row_groups))
    return [group.column(column) for group in groups for column in range(about.num_columns)]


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
    """Return the length of all of a column's texts, from its dictionary and without spelling them out."""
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
    """Refuse a file that would unpack to too much, and return the bytes that it stores.

    A value is stored once however many rows have it, so a column may be its rows times its bytes.
    """
    from pyarrow.parquet import read_metadata

    about = read_metadata(BytesIO(data))
    chunks = _chunks(about)
    limits.enforce(sum(chunk.num_values for chunk in chunks), limits.FIELDS, "fields in a file")
    stored: int = sum(chunk.total_uncompressed_size for chunk in chunks)
    limits.enforce(stored, limits.FILE_BYTES, UNPACKED)
    unpacked = 0
    for at in range(about.num_columns):
        column = about.schema.column(at)
        own = chunks[at :: about.num_columns]
        if column.physical_type == "FIXED_LEN_BYTE_ARRAY":
            unpacked += column.length * sum(chunk.num_values for chunk in own)
        elif column.physical_type != "BYTE_ARRAY":
            continue
        elif not any(encoding.startswith("DELTA") for chunk in own for encoding in chunk.encodings):
            unpacked += _text_bytes(data, at)
        elif column.max_repetition_level:  # one row may hold them all, so no batch is small enough
            shared = (chunk for chunk in own if "DELTA_BYTE_ARRAY" in chunk.encodings)
            unpacked += sum(chunk.num_values * chunk.total_uncompressed_size for chunk in shared)
        limits.enforce(unpacked, limits.FILE_BYTES, UNPACKED)
    return stored


def _objects(shape: tuple[int, ...], dtype: np.dtype[Any]) -> int:
    """Return how many values an array makes, or how many lists where those are more.

    An axis of length 0 leaves no values, but all the lists around it.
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

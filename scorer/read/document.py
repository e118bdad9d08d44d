"""A file's content in whichever syntax it has, or values in memory. Each is parsed at most once."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import numpy as np

from scorer.base import limits
from scorer.base.problems import Log, Refusal, quoted
from scorer.read import binary, conllu, records, xml
from scorer.read.grid import Grid
from scorer.read.layout import Form
from scorer.read.records import Tree
from scorer.read.table import Table

Syntax = Literal["records", "xml", "delimited"]

RAW_TEXT = ".raw.txt"  # the suffix of running text, which is never taken for JSON or XML
_BY_SUFFIX: dict[str, Syntax] = {".json": "records", ".jsonl": "records", ".ndjson": "records", ".xml": "xml"}
_JSON = re.compile(r'\s*+(\{\s*+"|\[[ \n]*+(["\[{\d-]|null))')
_PYTHON = re.compile(r"\s*+[^\n\"']*+'|\[[^\n]*?\]\t")  # single quotes, or a list as a first cell
_XML = re.compile(r"\s*+(<\?xml|<[\w!][^\t\n>]*+>\s*+<)")
_STANDOFF = re.compile(r"T\d+\t\S+ \d+ \d+")
_NOT_SPACE = re.compile(r"[^ \t\n]")
_LINES_PER_FILE = 10**7  # in a folder, a line number is the file's index times this, plus the line
_SAVE_AGAIN = "Save it again as UTF-8: 'CSV UTF-8' in a spreadsheet, encoding='utf-8' in Python."


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Refusal("unreadable", f"Cannot read the file: {error.strerror}.") from None


def decode(data: bytes) -> str:
    """Return the text of a UTF-8 file with its line ends unchanged. An empty file is refused."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        byte = error.object[error.start]
        raise Refusal("not-utf8", f"Byte 0x{byte:02X} is not UTF-8. {_SAVE_AGAIN}", line) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Refusal("not-utf8", f"Found a zero byte, which UTF-8 text does not have. {_SAVE_AGAIN}", line)
    if not text or text.isspace():
        raise Refusal("empty-file", "The file is empty. Check that the export finished, and write it again.")
    return text


def with_plain_line_ends(text: str) -> str:
    """Return the text with every line ending in \\n. U+0085 and U+2028 do not end a line."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def syntax_of(name: str, text: str) -> Syntax:
    if name.endswith(RAW_TEXT):
        return "delimited"
    if by_suffix := _BY_SUFFIX.get(PurePosixPath(name).suffix.lower()):
        return by_suffix
    if _JSON.match(text) and not _PYTHON.match(text[:10_000]):
        return "records"
    return "xml" if _XML.match(text) else "delimited"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise Refusal("duplicate-id", f"An object has the key {quoted(key)} twice. Keep one.")
    return record


def json_values(text: str) -> tuple[list[Any], list[int]]:
    """Return the one value of a JSON document, or all of JSON Lines, and the line that each starts on."""
    limits.enforce(text.count(",") + text.count('"') // 2, limits.FIELDS, "fields in a file")
    limits.enforce(text.count("\n"), limits.LINES, "lines in a file")
    limits.enforce(text.count("[") + text.count("{"), limits.LINES, "lists and objects in a file")
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    values: list[Any] = []
    lines = [1]
    start = 0
    end = 0
    while opening := _NOT_SPACE.search(text, end):
        lines.append(lines[-1] + text.count("\n", start, opening.start()))
        start = opening.start()
        try:
            if values and "\n" not in text[end:start]:
                raise json.JSONDecodeError("Extra text after a complete JSON value", text, start)
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _invalid(error) from None
        except (RecursionError, ValueError):  # ValueError means an integer of thousands of digits
            message = "This JSON is nested too deeply, or has far too long a number. Write plain predictions."
            raise Refusal("too-large", message, lines[-1]) from None
        except Refusal as refusal:
            raise Refusal(refusal.code, refusal.message, lines[-1]) from None
        values.append(value)
    return values, lines[1:]


def _json_tree(text: str, suffix: str) -> Tree:
    """Return the value of a JSON document, or the list of the records of a JSON Lines file."""
    values, lines = json_values(text)
    is_one_record = suffix == ".jsonl" and isinstance(values[0], dict) and "id" in values[0]
    return Tree(values, np.array(lines)) if len(values) > 1 or is_one_record else Tree(values[0])


def _invalid(error: json.JSONDecodeError) -> Refusal:
    at_the_end = not error.doc[error.pos :].strip()
    remedy = "The file may be cut off." if at_the_end else "Write it with json.dump."
    message = f"This is not valid JSON: {error.msg.removesuffix(' at')} (column {error.colno}). {remedy}"
    return Refusal("unreadable", message, error.lineno)


@dataclass(frozen=True, eq=False)
class Document:
    syntax: Syntax
    verbatim: str = ""  # the text, with the original line ends
    tree: Tree | None = None  # the parsed lists and records
    worksheets: Mapping[str, Grid] = field(default_factory=dict)
    suffix: str = ""
    files: Mapping[str, bytes] = field(default_factory=dict)  # a BRAT folder's files, by name
    # Caches of the grids and tables made from this document, keyed by the settings that made them.
    grids: dict[Hashable, Grid] = field(default_factory=dict, init=False)
    tables: dict[Hashable, Table] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, name: str, data: bytes) -> Document:
        if name.lower().endswith(".gz"):
            name = name[: -len(".gz")]
            data = binary.gunzipped(data)
        suffix = PurePosixPath(name).suffix.lower()
        if suffix in binary.NOT_READ:
            raise Refusal("unreadable", binary.NOT_READ[suffix])
        if suffix == ".xlsx":
            return cls("delimited", worksheets=binary.worksheets(data))
        if suffix in binary.READ:
            return cls.in_memory(binary.parquet(data) if suffix == ".parquet" else binary.array(data))
        verbatim = decode(data)
        text = with_plain_line_ends(verbatim)
        if suffix == ".ann" and _STANDOFF.match(text):
            raise Refusal(
                "unreadable", "This is one document in BRAT's format. Give the folder that holds it."
            )
        syntax = syntax_of(name, text)
        if syntax != "records":
            return cls(syntax, verbatim, suffix=suffix)
        return cls(syntax, verbatim, _json_tree(text, suffix))

    def first_lines(self) -> dict[str, int]:
        """Return the line number that stands for the first line of each file in a folder."""
        return {name: index * _LINES_PER_FILE + 1 for index, name in enumerate(self.files)}

    @contextmanager
    def locating(self, log: Log) -> Iterator[None]:
        """Rewrite the problems found in a folder, so that each names its file and its line in that file."""
        if not self.files:
            yield
            return
        first_new = len(log.problems)
        try:
            yield
        except Refusal as refusal:
            log.refuse(refusal)
        names = list(self.files)
        for index, problem in enumerate(log.problems[first_new:], first_new):
            if problem.line and problem.file == log.file:
                file, line = divmod(problem.line, _LINES_PER_FILE)
                log.problems[index] = replace(problem, file=f"{problem.file}/{names[file]}", line=line)

    @classmethod
    def in_memory(cls, value: Any) -> Document:
        """Return the document of these lists, dicts and scalars."""
        return cls("records", tree=Tree(value))

    @cached_property
    def text(self) -> str:
        return with_plain_line_ends(self.verbatim)

    @cached_property
    def test_sets(self) -> list[records.TestSet]:
        return records.test_sets(self.tree.value) if self.tree else []

    def part(self, number: int) -> Document:
        """Return one test set's predictions, from a BENCHić file."""
        return replace(self, tree=Tree(self.test_sets[number].predictions))

    def is_delimited(self, form: Form) -> bool:
        """Return whether the document needs a layout to be split into columns."""
        return self.syntax == "delimited" and not (form == "token" and self._is_conllu)

    @cached_property
    def _is_conllu(self) -> bool:
        return conllu.recognises(self.text)

    def structured_table(self, form: Form) -> Table:
        """Return the columns of a document that is not delimited."""
        if self.files:
            raise Refusal("unreadable", "This is a folder in BRAT's format, which holds spans and no table.")
        if form not in self.tables:
            if self.tree:
                self.tables[form] = records.table(self.tree, form)
            elif self.syntax == "xml":
                self.tables[form] = xml.read(self.text)
            else:
                self.tables[form] = conllu.read(self.text)
        return self.tables[form]

"""A file's content in whichever syntax it has, or values in memory. Each is parsed at most once."""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from scorer.columns import binary, conllu, json_text, records, xml
from scorer.columns.layout import Form
from scorer.columns.sheet import Sheet
from scorer.columns.text import Syntax, decode, syntax_of
from scorer.kept import Keeper
from scorer.problems import Refusal, listed, quoted


@dataclass(frozen=True, eq=False)
class Document(Keeper):
    text: str
    syntax: Syntax
    tree: records.Tree | None = None  # of lists and records
    worksheets: Mapping[str, str] = field(default_factory=dict)  # of a workbook, whose text is the first
    data: bytes = b""  # of delimited text

    @classmethod
    def of(cls, name: str, data: bytes) -> Document:
        suffix = PurePosixPath(name).suffix.lower()
        if suffix == ".gz":
            return cls._unpacked(name[:-3], binary.gunzipped(data))
        return cls._unpacked(name, data)

    @classmethod
    def _unpacked(cls, name: str, data: bytes) -> Document:
        suffix = PurePosixPath(name).suffix.lower()
        if suffix in binary.NOT_READ:
            raise Refusal("unreadable", binary.NOT_READ[suffix])
        if suffix == ".xlsx":
            sheets = binary.worksheets(data)
            return cls(next(iter(sheets.values())), "delimited", worksheets=sheets)
        if suffix in binary.READ:
            return cls.in_memory(binary.parquet(data) if suffix == ".parquet" else binary.array(data))
        text = decode(data)
        syntax = syntax_of(name, text)
        if syntax != "records":
            return cls(text, syntax, data=data)
        parsed = json_text.parse(text)
        return cls(text, syntax, records.Tree(parsed.value, parsed.item_lines))

    @classmethod
    def in_memory(cls, value: Any) -> Document:
        """Of lists, dicts and scalars."""
        return cls("", "records", records.Tree(value))

    @cached_property
    def test_sets(self) -> list[records.TestSet]:
        return records.test_sets(self.tree.value) if self.tree else []

    @cached_property
    def encoded(self) -> bytes:
        """Its text, which for most files is what they hold."""
        as_read = self.data and not self.data.startswith(BOM_UTF8) and b"\r" not in self.data
        return self.data if as_read else self.text.encode()

    @property
    def line_ends(self) -> int:
        return int(np.count_nonzero(np.frombuffer(self.encoded, np.uint8) == ord("\n")))

    def part(self, number: int) -> Document:
        """One test set's predictions, of a BENCHić file."""
        return replace(self, tree=self.tree and self.tree.at(self.test_sets[number].predictions))

    def worksheet(self, name: str | None) -> Document:
        if name is None or not self.worksheets:
            return self
        if name not in self.worksheets:
            message = f"Found no worksheet {quoted(name)} among {listed(self.worksheets)}."
            raise Refusal("ambiguous-columns", message)
        return self.kept(("worksheet", name), lambda: replace(self, text=self.worksheets[name]))

    def is_delimited(self, form: Form) -> bool:
        """Plain text, which has no columns until a layout cuts it."""
        return self.sheet(form) is None

    def sheet(self, form: Form) -> Sheet | None:
        return self.kept(form, lambda: self._sheet(form))

    def _sheet(self, form: Form) -> Sheet | None:
        if self.tree:
            return records.sheet(self.tree, form)
        if self.syntax == "xml":
            return xml.read(self.text)
        return conllu.read(self.text) if form == "token" and conllu.recognises(self.text) else None

"""A file's content in whichever syntax it has, or values in memory. Each is parsed at most once."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from scorer.columns import binary, conllu, records, xml
from scorer.columns.grid import Grid
from scorer.columns.layout import Form
from scorer.columns.records import Tree
from scorer.columns.sheet import Sheet
from scorer.columns.text import Syntax, decode, json_values, syntax_of, with_plain_line_ends
from scorer.problems import Refusal


@dataclass(frozen=True, eq=False)
class Document:
    syntax: Syntax
    verbatim: str = ""  # its text, with the file's own line ends
    tree: Tree | None = None  # its lists and records
    worksheets: Mapping[str, Grid] = field(default_factory=dict)
    suffix: str = ""
    # What has been cut from it, by the part of a layout that says how.
    grids: dict[Hashable, Grid] = field(default_factory=dict, init=False)
    sheets: dict[Hashable, Sheet] = field(default_factory=dict, init=False)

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
        syntax = syntax_of(name, text)
        if syntax != "records":
            return cls(syntax, verbatim, suffix=suffix)
        values, lines = json_values(text)
        is_one_item = suffix == ".jsonl" and isinstance(values[0], dict) and "id" in values[0]
        return cls(
            syntax, verbatim, Tree(values, np.array(lines)) if values[1:] or is_one_item else Tree(values[0])
        )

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
        """Return whether it has no columns until a layout cuts it."""
        return self.syntax == "delimited" and not (form == "token" and self._is_conllu)

    @cached_property
    def _is_conllu(self) -> bool:
        return conllu.recognises(self.text)

    def own_sheet(self, form: Form) -> Sheet:
        """Return the columns of a document that is not delimited."""
        if form not in self.sheets:
            if self.tree:
                self.sheets[form] = records.sheet(self.tree, form)
            elif self.syntax == "xml":
                self.sheets[form] = xml.read(self.text)
            else:
                self.sheets[form] = conllu.read(self.text)
        return self.sheets[form]

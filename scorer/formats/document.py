"""A file's text in whichever syntax it has, parsed at most once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from scorer.formats import conllu, json, json_text, xml
from scorer.formats.sheet import Sheet
from scorer.formats.text import Syntax, decode, syntax_of


@dataclass(frozen=True, eq=False)
class Document:
    text: str
    syntax: Syntax
    parsed: json_text.Parsed | None = None
    entry: json.Entry | None = None  # the part of a BENCHić file to read

    @classmethod
    def of(cls, name: str, data: bytes) -> Document:
        text = decode(data)
        syntax = syntax_of(name, text)
        return cls(text, syntax, json_text.parse(text) if syntax == "json" else None)

    @cached_property
    def entries(self) -> list[json.Entry]:
        return json.entries(self.parsed) if self.parsed else []

    def part(self, entry: int | None) -> Document:
        return self if entry is None else replace(self, entry=self.entries[entry])

    @cached_property
    def _xml(self) -> Sheet:
        return xml.read(self.text)

    def sheet(self, sentences: bool) -> Sheet | None:
        """None for plain delimited text, whose header and columns only the gold can tell."""
        if self.parsed:
            return json.sheet(
                self.parsed, self.entry.predictions if self.entry else self.parsed.value, sentences
            )
        if self.syntax == "xml":
            return self._xml
        return conllu.read(self.text) if sentences and conllu.recognises(self.text) else None

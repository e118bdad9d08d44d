"""XML as ASSIN has it: each child of the root is a row, with its attributes and children as columns."""

from xml.parsers import expat

import numpy as np

from scorer.base import limits
from scorer.base.problems import Refusal
from scorer.read.table import Table


class _Rows:
    def __init__(self) -> None:
        self.rows: list[dict[str, list[str]]] = []
        self.lines: list[int] = []
        self.depth = 0
        self.fields = 0
        self.cell: list[str] = []
        self.parser = expat.ParserCreate("utf-8")
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self.open
        self.parser.EndElementHandler = self.close
        self.parser.CharacterDataHandler = self.text
        self.parser.StartDoctypeDeclHandler = self.doctype

    def open(self, name: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        self.fields += 1 + len(attributes)
        line = self.parser.CurrentLineNumber
        limits.enforce(self.depth, limits.NESTING, "levels of nesting", line)
        limits.enforce(self.fields, limits.LINES, "elements and attributes in a file", line)
        if self.depth == 2:
            self.rows.append({key: [value] for key, value in attributes.items()})
            self.lines.append(line)
        elif self.depth == 3:
            if name in self.rows[-1]:
                raise Refusal("unreadable", f"This item has {name[:40]!r} twice. Keep one.", line)
            self.cell = self.rows[-1][name] = []

    def close(self, _name: str) -> None:
        self.depth -= 1

    def text(self, text: str) -> None:
        if self.depth > 2:
            self.cell.append(text)

    def doctype(self, _name: str, system: str | None, _public: str | None, has_declarations: bool) -> None:
        if system or has_declarations:
            message = "The file has a DTD, whose entities are never expanded. Remove the DOCTYPE."
            raise Refusal("unreadable", message, self.parser.CurrentLineNumber)


def read(text: str) -> Table:
    collected = _Rows()
    try:
        collected.parser.Parse(text, True)
    except expat.ExpatError as error:
        message = f"This is not valid XML: {expat.ErrorString(error.code)}. Write it with an XML library."
        raise Refusal("unreadable", message, error.lineno) from None
    names = list(dict.fromkeys(name for row in collected.rows for name in row))
    if not names:
        raise Refusal("empty-file", 'The file has no items. Expected elements such as <pair id="1" …>.')
    limits.enforce(len(names), limits.COLUMNS, "columns")
    limits.enforce(len(names) * len(collected.rows), limits.FIELDS, "fields in a file")
    columns = [["".join(row.get(name, ())) for row in collected.rows] for name in names]
    return Table(columns, np.array(collected.lines), names)

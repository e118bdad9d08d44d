"""How one file is read."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from scorer.base import toml_keys
from scorer.base.toml_keys import LABELS, SWITCH, TEXT, Rule, key, one_of

# What a row holds: one value, a list of values, or a token of a sentence.
Form = Literal["value", "list", "token"]
Joint = str | Literal[False] | None  # the separator of the labels in a cell; False if cells are never split
Column = str | int  # a name, or a number from 1, or from -1 for the last

# What inference may have assumed about a file. "class numbers" means that the labels are numbers, which a
# model could have used in another order. "ids" means that a column was assumed to hold the ids.
Assumption = Literal["column", "row order", "ids", "class order", "class numbers", "offsets"]
FORMATS = (
    "brat",
    "doccano",
    "fasttext",
    "gliner",
    "label-studio",
    "pipeline",
    "prodigy",
    "spacy",
    "squad",
    "trec",
    "zero-shot",
)
OFFSETS = ("characters", "utf-16", "bytes", "tokens")
SCALES = ("probability", "percent", "log-probability", "logit")
FIELDS = ("label", "score")  # the keys that give the column of a field
WHITESPACE = "whitespace"
NO_SEPARATOR = "none"
DOCUMENT = "document"  # as the value of `cluster`: use the document breaks that a CoNLL file marks
LINE = "line"  # as the value of `sentence`: each row is a whole sentence


def _is_column(value: Any) -> bool:
    return type(value) in (str, int) and bool(value)


_A_COLUMN = "a column's name, or its number from 1 or from -1"
COLUMN = Rule(_A_COLUMN, _is_column)
_COLUMN_OR_NONE = Rule(f"{_A_COLUMN}, or false", lambda value: value is False or _is_column(value))
_COLUMNS = Rule(
    f"{_A_COLUMN}, or a list of them",
    lambda value: _is_column(value) or (bool(value) and toml_keys.list_of(_is_column)(value)),
)
_ID = Rule(f"{_COLUMNS.wanted}, or false", lambda value: value is False or _COLUMNS.test(value))
_SEPARATOR = Rule(
    f'one character, "{WHITESPACE}" or "{NO_SEPARATOR}"',
    lambda value: (
        value in (WHITESPACE, NO_SEPARATOR)
        or (type(value) is str and len(value) == 1 and value not in '\0\n\r"' and ord(value) < 0xD800)
    ),
)
_COUNT = Rule("a whole number from 0", lambda value: type(value) is int and value >= 0)
_START = Rule("the text that a comment starts with", lambda value: type(value) is str)
_JOINT = Rule(
    "the text between two labels, or false",
    lambda value: value is False or (type(value) is str and bool(value)),
)
_CELLS = Rule(
    'a table of columns and their values, such as { split = "test" }',
    lambda value: type(value) is dict and all(type(cell) in (str, int) for cell in value.values()),
    lambda value: {name: str(cell) for name, cell in value.items()},
)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The settings for reading one file.

    A key that is None was not given. Inference may fill it in. If it stays None, the reader assumes that the
    file has no such thing.
    """

    format: str | None = key(one_of(*FORMATS), None)
    separator: str | None = key(_SEPARATOR, None)
    skip: int | None = key(_COUNT, None)
    comment: str | None = key(_START, None)
    header: bool | None = key(SWITCH, None)
    blank_lines: bool | None = key(SWITCH, None)  # whether a blank line is an item with no value
    id: Column | tuple[Column, ...] | None = key(_ID, None)
    label: Column | tuple[Column, ...] | None = key(_COLUMNS, None)
    score: Column | tuple[Column, ...] | None = key(_COLUMNS, None)
    classes: tuple[str, ...] | None = key(LABELS, None)
    scale: str | None = key(one_of(*SCALES), None)
    joined_by: Joint = key(_JOINT, None)
    start: Column | None = key(COLUMN, None)
    end: Column | None = key(COLUMN, None)
    type: Column | None = key(COLUMN, None)
    offsets: str | None = key(one_of(*OFFSETS), None)
    inclusive: bool | None = key(SWITCH, None)
    text: Column | None = key(_COLUMN_OR_NONE, None)
    sentence: Column | None = key(_COLUMN_OR_NONE, None)
    cluster: Column | None = key(_COLUMN_OR_NONE, None)
    query: Column | None = key(_COLUMN_OR_NONE, None)
    slice: Column | None = key(COLUMN, None)
    where: Mapping[str, str] | None = key(_CELLS, None)
    worksheet: str | None = key(TEXT, None)

    # The remaining fields cannot be set in suite.toml.
    comment_lines: tuple[int, ...] = ()  # comments by line number, if some tokens start like a comment
    most_rows: int | None = None  # blank lines at the end are not items beyond this number of rows
    multiword: bool = False  # CoNLL-U range rows are tokens
    listed: int | None = None  # each row is a sentence, as long as the list in the column of this index
    has_spans: bool = False  # each row is a sentence, whose entities are spans of characters
    span_rows: bool = False  # each row is one span of the document that `id` names
    whole_rows: bool = False  # each row is also kept with all its columns
    joins_on: tuple[str, ...] = ()  # the gold columns to match the `id` columns with, instead of its ids
    counts_from: int | None = None  # the `id` column holds row numbers, which start at this number
    is_confidence: bool = False  # a row's single score is the confidence in its predicted label
    assumed: frozenset[Assumption] = frozenset()
    # A named format or a suite gave the layout, so a low score does not suggest that the file was misread.
    is_explicit: bool = False

    @property
    def is_by_position(self) -> bool:
        """Whether the rows are matched by their order or by row numbers, and not by ids."""
        return not self.id or self.counts_from is not None

    @property
    def fields(self) -> dict[str, Column | tuple[Column, ...]]:
        """The column or columns of each field that the layout gives."""
        return {name: getattr(self, name) for name in FIELDS if getattr(self, name) is not None}

    @property
    def names(self) -> list[str]:
        """The columns that the layout refers to by name, which requires a header."""
        columns = [self.text, self.sentence, self.cluster, self.query, self.slice, *(self.where or ())]
        columns += [self.start, self.end, self.type] if self.label is None else []
        for placed in (self.id, *self.fields.values()):
            columns += placed if isinstance(placed, tuple) else [placed]
        return [column for column in columns if isinstance(column, str) and column not in (LINE, DOCUMENT)]

    def written(self) -> Layout:
        """Return the layout with only the keys that suite.toml has."""
        layout: Layout = LAYOUT.convert(toml_keys.table_of(self))
        return layout

    @property
    def shape(self) -> Hashable:
        """A cache key, equal for layouts that split a file into the same columns, whatever their jobs."""
        lines = self.worksheet, self.skip, self.comment, self.comment_lines, self.blank_lines, self.most_rows
        cells = self.separator, self.header, self.is_flat, self.listed, self.multiword
        return lines, cells, tuple((self.where or {}).items())

    @property
    def is_flat(self) -> bool:
        """Whether each row is a sentence, and each cell a token."""
        return self.sentence == LINE and self.listed is None

    def assuming(self, *assumptions: Assumption) -> Layout:
        return replace(self, assumed=self.assumed.union(assumptions))

    def filled(self, **keys: Any) -> Layout:
        """Return the layout with these values for the keys that are still None."""
        return replace(self, **{name: value for name, value in keys.items() if getattr(self, name) is None})


LAYOUT = Rule(
    "a table",
    lambda value: type(value) is dict,
    lambda table: Layout(**toml_keys.values(table, Layout)),
    inner=toml_keys.rules(Layout),
)

"""CoNLL-U and CoNLL-U Plus. An entity tag in MISC becomes a column of its own, `ner`.

The conllu package reads each distinct ID and MISC value once, rather than an object for each token.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scorer.base.problems import Refusal, quoted
from scorer.read import grid as grids
from scorer.read.table import Table

_FIRST_ROW = re.compile(r"(1(-\d+)?|0\.1)(\t[^\t]*){9}$")
_PLUS = re.compile(r"#\s*global\.columns\s*=(.*)")
_TAG_KEYS = ("ner", "ne", "namedentity")
_DISCOURSE_KEYS = ("seg", "beginseg", "conn")  # as in the DISRPT shared tasks
_OPENING_TAG = re.compile(r"B[-_]\w[\w.:-]*")
FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


def recognises(text: str) -> bool:
    lines = grids.head(text)
    first_row = next((line for line in lines if line[0] != "#"), "")
    return bool(lines and _PLUS.match(lines[0])) or bool(_FIRST_ROW.match(first_row.rstrip(" \t")))


def is_a_treebank(text: str) -> bool:
    """Return whether it is plain CoNLL-U with trees, and with no task's tags in MISC."""
    if not recognises(text) or _PLUS.match(grids.head(text)[0]):
        return False
    table = read(text)
    return table.width == len(FIELDS) and set(table.texts(FIELDS.index("head"))) != {"_"}


def lines_of_words(text: str, names: Sequence[str] = FIELDS) -> Table:
    """Return a row for each line that is not a comment, with one column for each name."""
    grid = grids.split(text, "\t")
    starts_with_ids = names[0] == "id"  # otherwise a token may start with #
    grid = grid.without([row for row in grid.starting("#") if starts_with_ids or grid.widths[row] == 1])
    if not len(grid):
        raise Refusal("empty-file", "The file has no words. Check that the export finished.")
    malformed = np.flatnonzero(grid.widths != len(names))
    if len(malformed):
        row = malformed[0]
        message = (
            f"Found {grid.widths[row]} fields, expected the {len(names)} of CoNLL-U with tabs between them."
        )
        raise Refusal("unreadable", f"{message} Write _ for an empty field.", int(grid.lines[row]))
    return grid.table(len(names), list(names))


def read(text: str) -> Table:
    """Return the tokens, for a tagging task."""
    plus = _PLUS.match(grids.head(text)[0])
    names = (plus and plus[1].lower().split()) or list(FIELDS)
    table = lines_of_words(text, names)
    if "id" in names:
        table = _with_ranges(table, names.index("id"))
    columns = list(table.columns)
    for column in table.having("label", "prediction", "gold"):
        columns[column] = _with_outside(table.texts(column), table.ranges)
    if "misc" not in names or table.having("label", "prediction"):
        return replace(table, columns=columns)
    tags = _tags(table.texts(names.index("misc")))
    titles = [f"{key}=" for key in tags] if len(tags) > 1 else ["ner" for _ in tags]
    return replace(table, columns=[*columns, *tags.values()], names=[*names, *titles])


def _with_outside(cells: Sequence[str], ranges: list[int]) -> list[str]:
    """Return the tags with `O` for no entity, which CoNLL-U Plus writes as `*`, or else as `_`."""
    outside = "*" if "*" in cells or "O" in cells else "_"
    tags = ["O" if cell == outside else cell for cell in cells]
    for row in ranges:
        tags[row] = "O" if tags[row] == "_" else tags[row]
    return tags


def _with_ranges(table: Table, column: int) -> Table:
    """Mark multiword rows (7-8), and drop empty nodes (7.1), which are not part of the text."""
    from conllu.exceptions import ParseException
    from conllu.parser import parse_id_value

    id_separators = {}
    for cell in dict.fromkeys(table.texts(column)):
        try:
            parsed = parse_id_value(cell)
        except (ParseException, ValueError):
            message = f"Found the ID {quoted(cell)}, expected a word number such as 7 or a range such as 7-8."
            raise Refusal("unreadable", message, table.line(table.texts(column).index(cell))) from None
        id_separators[cell] = parsed[1] if isinstance(parsed, tuple) else ""
    if "." in id_separators.values():
        empty_nodes = [row for row, cell in enumerate(table.texts(column)) if id_separators[cell] == "."]
        table = table.without(empty_nodes)
    return replace(table, ranges=[row for row, cell in enumerate(table.texts(column)) if id_separators[cell]])


def _tags(misc: Sequence[str]) -> dict[str, list[str]]:
    """Return a column for each MISC key that holds tags, or one column if the keys never disagree.

    A row without a tag gets `O`.
    """
    layers = _tag_layers(_values_by_key(misc))
    merged = {cell: tag for tags in layers.values() for cell, tag in tags.items()}
    if layers and all(tags.items() <= merged.items() for tags in layers.values()):
        layers = {"ner": merged}
    return {key: [tags.get(cell, "O") for cell in misc] for key, tags in layers.items()}


def _values_by_key(misc: Sequence[str]) -> dict[str, dict[str, str]]:
    """Return, for each key in the MISC column, its value in each distinct cell that has the key."""
    from conllu.parser import parse_dict_value

    by_key: dict[str, dict[str, str]] = {}
    for cell in dict.fromkeys(misc):
        for key, value in (parse_dict_value(cell) or {}).items():
            by_key.setdefault(key, {})[cell] = value or ""
    return by_key


def _tag_layers(by_key: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """Keep the keys that hold entity tags. If there are none, keep those with discourse or BIO tags."""
    entity_layers = {}
    for key, values in by_key.items():
        if key.lower() not in _TAG_KEYS:
            continue
        # NamedEntity=Yes is a flag, and not a tag.
        if tags := {cell: tag for cell, tag in values.items() if tag not in ("Yes", "No")}:
            entity_layers[key] = tags
    return entity_layers or {
        key: values
        for key, values in by_key.items()
        if key.lower() in _DISCOURSE_KEYS or any(map(_OPENING_TAG.fullmatch, values.values()))
    }


def _inherited(tags: Sequence[str], ids: Sequence[str], ranges: list[int]) -> list[str]:
    """Return the tags with each multiword row's entity tag spread over its words, if they are all `O`."""
    cells = list(tags)
    for row in ranges:
        first, last = map(int, ids[row].split("-"))
        words = range(row + 1, min(row + 2 + last - first, len(cells)))
        prefix = cells[row][:1]
        suffix = cells[row][1:]
        if suffix[:1] == "-" and words and all(cells[word] == "O" for word in words):
            cells[words.start : words.stop] = ["I" + suffix] * len(words)
            if prefix in "SUEL":
                cells[words[-1]] = "E" + suffix
            if prefix in "BSU":
                cells[words[0]] = ("B" if len(words) > 1 else prefix) + suffix
    return cells


def words_only(table: Table) -> Table:
    """Drop the multiword rows. Stanza tags that row and not its words, so they inherit its tag."""
    ids = table.texts(table.named("id") or 0)
    columns = list(table.columns)
    for tags in table.having("label"):
        columns[tags] = _inherited(table.texts(tags), ids, table.ranges)
    return replace(table, columns=columns, ranges_left_out=len(table.ranges)).without(table.ranges)

"""Reading the words of a CoNLL-U file into fields.

No field holds an absolute position, so the words of several files can be concatenated.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, cast

import numpy as np

from scorer.base.arrays import LABEL, Values
from scorer.base.problems import Refusal, quoted
from scorer.read import conllu

# The fields of a word. Its LABEL field is its relation, without a subtype.
FORM = "form"
LEMMA = "lemma"
UPOS = "upos"
XPOS = "xpos"
FEATURES = "features"
HEAD = "head"  # the head's position minus the word's position, or 0 for the root
HAS_TREE = "has_tree"
TOKEN = "token"  # the token's characters if the word is the first of its token, and otherwise ""
IN_MULTIWORD = "in_multiword"
OPENS_SENTENCE = "opens_sentence"

EMPTY = "_"
PARAGRAPH = "\n\n"
# The field for each aspect of a word that a metric may compare.
FIELD_OF = {"upos": UPOS, "xpos": XPOS, "features": FEATURES, "lemma": LEMMA, "relation": LABEL}
_TEXT_FIELDS = (FORM, LEMMA, UPOS, XPOS, FEATURES, LABEL, TOKEN)
_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_NEW_PARAGRAPH = re.compile(r"#\s*new(doc|par)\b")
_UNIVERSAL_FEATURES = frozenset([
    "PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr", "Gender", "Animacy", "Number", "Case",
    "Definite", "Degree", "VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident", "Polarity", "Person",
    "Polite",
])  # fmt: skip


def without_spaces(text: str) -> str:
    return "".join(text.split())


@lru_cache(maxsize=4096)
def _universal(features: str) -> str:
    universal = [
        feature for feature in features.split("|") if feature.partition("=")[0] in _UNIVERSAL_FEATURES
    ]
    return "|".join(sorted(universal))


@dataclass
class Words:
    """A file's words. Each list has one entry per word."""

    cells: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    lines: list[int] = field(default_factory=list)
    running_text: list[str] = field(default_factory=list)  # the token as written, after any space before it


def values_of(cells: dict[str, Any]) -> Values:
    return Values(
        {name: np.array(column, object if name in _TEXT_FIELDS else None) for name, column in cells.items()}
    )


def unfilled(values: Values) -> set[str]:
    """Return the keys of FIELD_OF whose column is empty for every word."""
    return {name for name, field in FIELD_OF.items() if all(cell in (EMPTY, "") for cell in values[field])}


Row = tuple[int, Sequence[str]]  # a line's number and its columns


def read(text: str) -> Words:
    table = conllu.lines_of_words(text)
    cells = zip(*map(table.texts, range(table.width)), strict=True)
    rows: list[Row] = list(zip(table.lines.tolist(), cells, strict=True))
    starts = table.sentence_starts
    paragraph_lines = [
        number for number, line in enumerate(text.split("\n"), 1) if _NEW_PARAGRAPH.match(line)
    ]
    paragraph_openers = set(np.searchsorted(table.lines[starts], paragraph_lines).tolist())
    words = Words()
    space = ""
    for sentence, (start, end) in enumerate(pairwise([*starts.tolist(), len(rows)])):
        space = _add_sentence(words, rows[start:end], PARAGRAPH if sentence in paragraph_openers else space)
    if not words.lines:
        raise Refusal("empty-file", "The file has no words. Check that the export finished.")
    has_tree = words.cells[HAS_TREE]
    if len(set(has_tree)) > 1:
        message = "This word has no head, but other words do. Give a head to every word or to none."
        raise Refusal("invalid-tree", message, words.lines[has_tree.index(False)])
    return words


def _words_and_tokens(rows: list[Row]) -> tuple[list[Row], list[Sequence[str]]]:
    """Return a sentence's words, and for each word the columns of its token: its own line or a range."""
    words: list[Row] = []
    tokens: list[Sequence[str]] = []
    for line, columns in rows:
        number = len(words) + 1
        mark, last = (None, 0) if columns[0] == str(number) else _id_of(columns[0], number, line)
        if mark == ".":  # an empty node
            continue
        starts_a_token = len(tokens) < number
        size = 1  # the number of words in the token
        if mark == "-":
            if not starts_a_token or last < number:
                message = f"The range {columns[0]} is empty, or lies in another range."
                raise Refusal("unreadable", message, line)
            size = min(last - number + 1, len(rows))
        else:
            words.append((line, columns))
        if starts_a_token:
            if not columns[1].strip():
                raise Refusal("missing-value", "This token has no form.", line)
            tokens += [columns] * size
    if len(tokens) > len(words):
        raise Refusal("unreadable", f"The sentence ends before the range {tokens[-1][0]} does.", rows[-1][0])
    return words, tokens


def _add_sentence(words: Words, rows: list[Row], space: str) -> str:
    """Add a sentence that follows this space, and return the space after it."""
    word_rows, tokens = _words_and_tokens(rows)
    if not word_rows:
        return space
    lines, columns = zip(*word_rows, strict=True)
    _, forms, lemmas, upos, xpos, features, head_cells, relations, _, _ = zip(*columns, strict=True)
    heads = _checked_heads(head_cells, lines)
    token_texts = _token_texts(tokens)
    spaces = [space, *_spaces_after(tokens)]
    words.lines += lines
    words.running_text += [
        before + text if text else "" for before, text in zip(spaces, token_texts, strict=False)
    ]
    cells = words.cells
    cells[FORM] += forms
    cells[LEMMA] += lemmas
    cells[UPOS] += upos
    cells[XPOS] += xpos
    cells[FEATURES] += map(_universal, features)
    cells[HEAD] += [head - number if head else 0 for number, head in enumerate(heads, 1)]
    cells[HAS_TREE] += [head is not None for head in heads]
    cells[LABEL] += [relation.partition(":")[0] for relation in relations]
    cells[TOKEN] += map(without_spaces, token_texts)
    cells[IN_MULTIWORD] += ["-" in token[0] for token in tokens]
    cells[OPENS_SENTENCE] += [True] + [False] * (len(word_rows) - 1)
    return spaces[-1]


def _token_texts(tokens: list[Sequence[str]]) -> list[str]:
    """Return each word's token as it is written, or "" for the later words of a multiword token."""
    return ["" if token is previous else token[1] for previous, token in pairwise([[], *tokens])]


def _spaces_after(tokens: list[Sequence[str]]) -> list[str]:
    return ["" if "SpaceAfter=No" in token[9].split("|") else " " for token in tokens]


def _checked_heads(cells: Sequence[str], lines: Sequence[int]) -> list[int | None]:
    """Return each word's head, or None for `_`. If every word has a head, they must form a tree."""
    heads = list(map(_head_of, cells, lines))
    if None not in heads:
        _check_tree(cast(list[int], heads), lines)
    return heads


def _id_of(cell: str, expected: int, line: int) -> tuple[str | None, int]:
    """Return an ID's mark, which is - for a range and . for an empty node, and the number after it."""
    parts = _ID.fullmatch(cell)
    if not parts or (parts[2] != "." and int(parts[1]) != expected):
        message = f"Found the ID {quoted(cell)}, expected {expected}."
        raise Refusal("unreadable", f"{message} Words count from 1, and a blank line ends a sentence.", line)
    return parts[2], int(parts[3] or 0)


def _head_of(cell: str, line: int) -> int | None:
    if cell == EMPTY:
        return None
    if not (cell.isascii() and cell.isdecimal() and len(cell) < 10):
        raise Refusal("invalid-tree", f"Found the head {quoted(cell)}, expected a word's number or 0.", line)
    return int(cell)


def _check_tree(heads: list[int], lines: Sequence[int]) -> None:
    for head, line in zip(heads, lines, strict=True):
        if head > len(heads):
            message = f"The head {head} is beyond the sentence's {len(heads)} words."
            raise Refusal("invalid-tree", message, line)
    roots = [line for head, line in zip(heads, lines, strict=True) if head == 0]
    if len(roots) > 1:
        message = "This is the sentence's second root. Only one word may have the head 0."
        raise Refusal("invalid-tree", message, roots[1])
    reaches_the_root = {0}
    for word in range(1, len(heads) + 1):
        path: set[int] = set()
        while word not in reaches_the_root:
            if word in path:
                message = "This word's heads lead back to it: the tree has a cycle."
                raise Refusal("invalid-tree", message, lines[word - 1])
            path.add(word)
            word = heads[word - 1]
        reaches_the_root |= path

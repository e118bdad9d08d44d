"""Aligning a system's words with the gold's words.

Two words match if they cover the same characters. Words inside multiword tokens have no characters of their
own, so they are matched by the longest common subsequence of their lower-case forms.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from scorer.base.arrays import LABEL, Flags, Ints, Values
from scorer.kinds.parsing.words import FORM, HEAD, IN_MULTIWORD, OPENS_SENTENCE, TOKEN, without_spaces

UNMATCHED = -1
_CONTENT_RELATIONS = frozenset([
    "nsubj", "obj", "iobj", "csubj", "ccomp", "xcomp", "obl", "vocative", "expl", "dislocated", "advcl",
    "advmod", "discourse", "nmod", "appos", "nummod", "acl", "amod", "conj", "fixed", "flat", "compound",
    "list", "parataxis", "orphan", "goeswith", "reparandum", "root", "dep",
])  # fmt: skip
_FUNCTION_RELATIONS = frozenset(["aux", "cop", "mark", "det", "clf", "case", "cc"])


class Parse:
    """A file's words, with the character offsets of their tokens in the text without spaces."""

    def __init__(self, fields: Values) -> None:
        self.fields = fields
        widths = np.fromiter(map(len, fields[TOKEN]), np.intp)
        self.opens_token: Flags = widths > 0
        self.opens_sentence: Flags = fields[OPENS_SENTENCE]
        self.end: Ints = np.cumsum(widths)
        self.start: Ints = np.maximum.accumulate(np.where(self.opens_token, self.end - widths, 0))
        self.head: Ints = np.arange(len(widths)) + fields[HEAD]
        self.is_root: Flags = fields[HEAD] == 0

    def __len__(self) -> int:
        return len(self.start)

    def spans(self, opens: Flags) -> list[tuple[int, int]]:
        """Return the start and end offsets of the tokens or sentences whose first words `opens` flags."""
        starts = self.start[opens].tolist()
        return list(zip(starts, [*starts[1:], int(self.end[-1])], strict=True))

    def has_one_of(self, relations: Iterable[str]) -> Flags:
        """Return which words have one of these relations, in any letter case."""
        wanted = {relation.lower() for relation in relations}
        if not wanted:
            return np.zeros(len(self), bool)
        spellings = {relation for relation in set(self.fields[LABEL]) if relation.lower() in wanted}
        return np.fromiter(map(spellings.__contains__, self.fields[LABEL].tolist()), bool, len(self))

    @cached_property
    def is_content_word(self) -> Flags:
        return self.has_one_of(_CONTENT_RELATIONS)

    @cached_property
    def function_words(self) -> dict[int, list[int]]:
        """Each word's dependents that are function words."""
        words = np.flatnonzero(self.has_one_of(_FUNCTION_RELATIONS) & ~self.is_root)
        dependents: dict[int, list[int]] = {}
        for word, head in zip(words.tolist(), self.head[words].tolist(), strict=True):
            dependents.setdefault(head, []).append(word)
        return dependents

    @cached_property
    def placed(self) -> list[tuple[int, int, bool]]:
        """Each word's start, its end, and whether it is in a multiword token."""
        return list(
            zip(self.start.tolist(), self.end.tolist(), self.fields[IN_MULTIWORD].tolist(), strict=True)
        )


class _Cursor:
    """A position in the words of a parse."""

    def __init__(self, parse: Parse) -> None:
        self.words = parse.placed
        self.forms = parse.fields[FORM]
        self.index = 0

    @property
    def is_done(self) -> bool:
        return self.index == len(self.words)

    @property
    def start(self) -> int:
        return self.words[self.index][0]

    @property
    def end(self) -> int:
        return self.words[self.index][1]

    @property
    def in_multiword(self) -> bool:
        return self.words[self.index][2]

    def is_within(self, end: int) -> bool:
        """Return whether the current word ends by `end`, or is in a multiword token that starts earlier."""
        if self.is_done:
            return False
        return self.start < end if self.in_multiword else self.end <= end

    def forms_since(self, first: int) -> list[str]:
        return [without_spaces(form).lower() for form in self.forms[first : self.index]]


def partners(gold_parse: Parse, system_parse: Parse) -> Ints:
    """Return the system's word for each word of the gold, or UNMATCHED."""
    if all(
        np.array_equal(gold_parse.fields[name], system_parse.fields[name])
        for name in (TOKEN, FORM, IN_MULTIWORD)
    ):
        return np.arange(len(gold_parse))
    partner = np.full(len(gold_parse), UNMATCHED)
    gold = _Cursor(gold_parse)
    system = _Cursor(system_parse)
    while not gold.is_done and not system.is_done:
        if gold.in_multiword or system.in_multiword:
            for gold_word, system_word in _across_multiwords(gold, system):
                partner[gold_word] = system_word
        elif (gold.start, gold.end) == (system.start, system.end):
            partner[gold.index] = system.index
            gold.index += 1
            system.index += 1
        elif gold.start <= system.start:
            gold.index += 1
        else:
            system.index += 1
    return partner


def _across_multiwords(gold: _Cursor, system: _Cursor) -> list[tuple[int, int]]:
    """Advance both cursors over the shortest stretch that splits no multiword token, and match its words."""
    opener, other = (gold, system) if gold.in_multiword else (system, gold)
    end = opener.end
    if not other.in_multiword and other.start < opener.start:
        other.index += 1
    gold_first = gold.index
    system_first = system.index
    while gold.is_within(end) or system.is_within(end):
        gold_is_behind = not gold.is_done and (system.is_done or gold.start <= system.start)
        behind = gold if gold_is_behind else system
        if behind.in_multiword:
            end = max(end, behind.end)
        behind.index += 1
    common = _common_subsequence(gold.forms_since(gold_first), system.forms_since(system_first))
    return [(gold_first + left, system_first + right) for left, right in common]


def _common_subsequence(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    """Return the index pairs of a longest common subsequence. In a tie, the word on the left is skipped."""
    # longest[a, b] is the length of the longest common subsequence of left[a:] and right[b:].
    longest = np.zeros((len(left) + 1, len(right) + 1), np.int32)
    right_forms = np.array(right, object)
    for a in reversed(range(len(left))):
        without_skipping_right = np.maximum(
            longest[a + 1, :-1], (longest[a + 1, 1:] + 1) * (right_forms == left[a])
        )
        longest[a, :-1] = np.maximum.accumulate(without_skipping_right[::-1])[::-1]
    pairs = []
    a = b = 0
    while a < len(left) and b < len(right):
        if left[a] == right[b]:
            pairs.append((a, b))
            a += 1
            b += 1
        elif longest[a, b] == longest[a + 1, b]:
            a += 1
        else:
            b += 1
    return pairs

"""Aligning a tagging file with the gold's tokens and sentences."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from scorer.align.base import Aligned, Expected, in_order
from scorer.align.items import Items
from scorer.base.arrays import LABEL, Ints, Values, starts_of
from scorer.base.problems import Log, counted, quoted
from scorer.read.cells import unquoted
from scorer.read.layout import Layout
from scorer.read.table import Table

# Tokens that pandas reads as missing, and writes back as nothing or as nan.
_LOST = frozenset(["na", "n/a", "nan", "null", "none"])
_SUBWORD = ("##", "▁", "Ġ")


def _same(given: str, expected: str) -> bool:
    if given == expected:
        return True
    wanted = normalize("NFKC", expected).casefold().strip()
    forms = {normalize("NFKC", form).casefold().strip() for form in (given, unquoted(given))}
    return wanted in forms or (wanted in _LOST and bool(forms & {"", "nan"}))


@dataclass(frozen=True, eq=False)
class _File:
    table: Table
    tokens: Sequence[str] | None
    lengths: Ints | None  # of its sentences

    def differences(self, expected: list[str]) -> list[int]:
        """Return the rows whose token is not the expected one, as far as both go."""
        if self.tokens is None or self.tokens == expected:
            return []
        pairs = enumerate(zip(self.tokens, expected, strict=False))
        return [row for row, (given, wanted) in pairs if given != wanted and not _same(given, wanted)]


def align(table: Table, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
    gold = expected.items
    if table.ranges_left_out:
        log.add("adapted", "Passed over multiword rows such as 7-8, which are not tokens of this task.")
    tokens = table.single(layout.text) if gold.has_keys and expected.check_text else None
    file = _file(table, None if tokens is None else table.texts(tokens), gold)
    values = expected.read(table, layout, places_of(table, gold), log)
    if len(table) == len(gold) and (file.lengths is None or np.array_equal(file.lengths, gold.lengths)):
        if file.lengths is None:
            log.add("adapted", "The file marks no sentences, so the test set's were used.")
        return (
            Aligned(values, table.lines, layout, tokens is None) if _check_tokens(file, gold, log) else None
        )
    message, line, count = _first_difference(file, gold)
    places = _cut_off_places(file, gold)
    if places is None or expected.label.blank is None:
        cause = _multiword_cause(file, gold) or expected.size_hint(len(table)) or _cause(file, gold, places)
        log.add("token-count", message + cause, line, count)
        return None
    log.forgive("token-count", f"{message} The tags that are missing count as O.", line, count)
    filled = Values({name: expected.fields[name].blanks(len(gold)) for name in values})
    filled[LABEL][:] = expected.label.cut_off
    for name, by_row in values.items():
        filled[name][places] = by_row
    lines = np.zeros(len(gold), np.intp)
    lines[places] = table.lines
    return Aligned(filled, lines, layout, tokens is None)


def _file(table: Table, tokens: Sequence[str] | None, gold: Items) -> _File:
    if table.starts is None or (len(table.starts) == 1 and gold.units > 1):  # it marks no sentences
        return _File(table, tokens, None)
    return _File(table, tokens, np.diff(table.starts, append=len(table)))


def places_of(table: Table, gold: Items) -> Ints:
    """Return each row's token, as far as lengths tell: sentences may stop early."""
    places = None if len(table) == len(gold) else _cut_off_places(_file(table, None, gold), gold)
    return in_order(len(table), gold) if places is None else places


def _check_tokens(file: _File, gold: Items, log: Log) -> bool:
    if file.tokens is None or file.tokens == gold.keys:
        return True
    rows = file.differences(gold.keys)
    if not rows:
        log.add("adapted", "Matched tokens without regard to letter case, Unicode form or CSV quotes.")
        return True
    given = file.tokens[rows[0]]
    expected = gold.keys[rows[0]]
    cause = "Predict on the test set's own tokens, in their order."
    if given.encode("cp1252", "ignore") == expected.encode():
        cause = "The test file was read in another encoding: open it with encoding='utf-8'."
    message = f"Found the token {quoted(given)}, expected {quoted(expected)}. {cause}"
    are_respelt = len(rows) < len(gold) / 2
    remedies = [{"check_text": False}] if are_respelt else []
    log.add("token-mismatch", message, file.table.line(rows[0]), len(rows), remedies=remedies)
    return False


def _first_difference(file: _File, gold: Items) -> tuple[str, int, int]:
    """Return where the file leaves the gold: a message, its line, and how many sentences it concerns."""
    table = file.table
    lengths = file.lengths
    noun = "tag" if file.tokens is None else "token"
    row = next(iter(file.differences(gold.keys)), None)
    message = f"Found {counted(len(table), noun)}, expected {len(gold):,}."
    start = len(gold)
    count = 1
    if lengths is not None and table.starts is not None:
        shared = min(len(lengths), gold.units)
        wrong = np.flatnonzero(lengths[:shared] != gold.lengths[:shared])
        message = ""
        if len(lengths) != gold.units:
            message = f"Found {counted(len(lengths), 'sentence')}, expected {gold.units:,}. "
        if len(wrong):
            at = int(wrong[0])
            start = int(table.starts[at])
            count = len(wrong) if len(lengths) == gold.units else 1
            opening = " ".join(gold.keys[start : start + min(gold.lengths[at], 8)])
            opening = f" ({quoted(opening, 30)})" if gold.has_keys else ""
            message += (
                f"Sentence {at + 1:,}{opening} has {counted(int(lengths[at]), noun)}, "
                f"expected {gold.lengths[at]:,}."
            )
            if row is not None and not start <= row < start + min(lengths[at], gold.lengths[at]):
                row = None  # it is in another sentence than the one that the message names
    if row is None or file.tokens is None:
        return message.strip(), table.line(start), count
    message = (
        f"{message.strip()} This line has {quoted(file.tokens[row])} where {quoted(gold.keys[row])} belongs."
    )
    return message, table.line(row), count


def _multiword_cause(file: _File, gold: Items) -> str:
    ranges = gold.multiword
    size = len(file.table)
    if ranges and size == len(gold) - len(ranges):
        words = np.delete(np.array(gold.keys, dtype=object), np.array(ranges) - 1).tolist()
        if not file.differences(words):
            return (
                f" The file lacks exactly the {len(ranges)} multiword range rows (such as 7-8), "
                "which this task counts as tokens beside their words. Keep those rows, with the tag O."
            )
    if gold.ranges_left_out and size == len(gold) + gold.ranges_left_out:
        return f" The gold's {gold.ranges_left_out} multiword rows (such as 7-8) are not tokens: drop them."
    return ""


def _cause(file: _File, gold: Items, cut_off: Ints | None) -> str:
    """Return the likely cause. `cut_off` is given if all that is wrong is that sentences stop early."""
    missing = set(gold.keys) - set(file.tokens or gold.keys)
    if missing and all(token.startswith("#") for token in missing):
        return " Tokens that begin with # are missing: they may have been read as comments."
    same_sentences = file.lengths is not None and len(file.lengths) == gold.units
    if _is_reordered(file, gold):
        return " The sentences seem to be in another order: keep the test set's."
    if len(file.table) == len(gold):
        return " The total is right: keep the test set's own sentence breaks."
    if _has_subwords(file, gold):
        return " It seems to have a tag for each subword: keep the first of each word."
    if cut_off is not None and not same_sentences:
        return " The file may have been cut off."
    if cut_off is not None and file.lengths is not None and _stops_at_a_limit(file.lengths, gold.lengths):
        return " Only long sentences are short, as when they are cut at max_seq_length: raise it."
    return " Write one tag for each token of the test set."


def _is_reordered(file: _File, gold: Items) -> bool:
    """Return whether the sentences have the gold's lengths, and are not its tokens with breaks moved."""
    if file.lengths is None or not np.array_equal(np.sort(file.lengths), np.sort(gold.lengths)):
        return False
    return file.tokens is None or bool(file.differences(gold.keys))


def _has_subwords(file: _File, gold: Items) -> bool:
    if len(file.table) < len(gold):
        return False
    if file.tokens is not None:
        return sum(token.startswith(_SUBWORD) for token in file.tokens) > sum(
            k.startswith(_SUBWORD) for k in gold.keys
        )
    if file.lengths is None or len(file.lengths) != gold.units:
        return len(file.table) > 1.1 * len(gold)
    return bool((file.lengths >= gold.lengths).all() and (file.lengths > gold.lengths).mean() > 0.3)


def _stops_at_a_limit(lengths: Ints, expected: Ints) -> bool:
    """Return whether only long sentences are short. A limit counts subwords, so its word varies."""
    short = lengths < expected
    longest_whole = expected[~short].max(initial=0)
    return bool(expected[short].max() > longest_whole and 2 * lengths[short].min() >= longest_whole)


def _cut_off_places(file: _File, gold: Items) -> Ints | None:
    """Return each row's gold token, if all that is wrong is that sentences, or the file, stop early."""
    if file.lengths is None:
        places = np.arange(len(file.table))
        possible = file.tokens is not None and len(places) < len(gold)
    else:
        sentences = len(file.lengths)
        possible = sentences == gold.units or (sentences < gold.units and file.tokens is not None)
        if not possible or (file.lengths > gold.lengths[:sentences]).any():
            return None
        gaps = starts_of(gold.lengths)[:sentences] - starts_of(file.lengths)
        places = np.arange(len(file.table)) + np.repeat(gaps, file.lengths)
    if not possible or _multiword_cause(file, gold):
        return None
    return None if file.differences([gold.keys[place] for place in places.tolist()]) else places

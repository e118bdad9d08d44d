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
_READ_AS_MISSING = frozenset(["na", "n/a", "nan", "null", "none"])
_SUBWORD_PREFIXES = ("##", "▁", "Ġ")


def _same(given: str, expected: str) -> bool:
    if given == expected:
        return True
    wanted = normalize("NFKC", expected).casefold().strip()
    forms = {normalize("NFKC", form).casefold().strip() for form in (given, unquoted(given))}
    return wanted in forms or (wanted in _READ_AS_MISSING and bool(forms & {"", "nan"}))


@dataclass(frozen=True, eq=False)
class _File:
    table: Table
    tokens: Sequence[str] | None
    lengths: Ints | None  # the length of each sentence, or None if the file marks no sentences

    def differences(self, expected: list[str]) -> list[int]:
        """Return the rows whose token is not the expected one, up to the end of the shorter list."""
        if self.tokens is None or self.tokens == expected:
            return []
        pairs = enumerate(zip(self.tokens, expected, strict=False))
        return [row for row, (given, wanted) in pairs if given != wanted and not _same(given, wanted)]


def align(table: Table, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
    gold = expected.items
    if table.ranges_left_out:
        log.add("adapted", "Skipped multiword rows such as 7-8, which are not tokens of this task.")
    tokens = table.single(layout.text) if gold.has_keys and expected.check_text else None
    file = _file(table, None if tokens is None else table.texts(tokens), gold)
    values = expected.read(table, layout, places_of(table, gold), log)
    if len(table) != len(gold) or not (file.lengths is None or np.array_equal(file.lengths, gold.lengths)):
        return _with_wrong_lengths(file, values, layout, expected, log)
    if file.lengths is None:
        log.add("adapted", "The file marks no sentences, so the test set's were used.")
    if not _check_tokens(file, gold, log):
        return None
    return Aligned(values, table.lines, layout, by_position=tokens is None)


def _with_wrong_lengths(
    file: _File, values: Values, layout: Layout, expected: Expected, log: Log
) -> Aligned | None:
    """Report sentence lengths that differ from the gold's. With `lenient`, pad sentences that stop early."""
    gold = expected.items
    table = file.table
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
    return Aligned(filled, lines, layout, by_position=file.tokens is None)


def _file(table: Table, tokens: Sequence[str] | None, gold: Items) -> _File:
    if table.starts is None or (len(table.starts) == 1 and gold.units > 1):  # the file marks no sentences
        return _File(table, tokens, None)
    return _File(table, tokens, np.diff(table.starts, append=len(table)))


def places_of(table: Table, gold: Items) -> Ints:
    """Return each row's gold token, judging by sentence lengths alone. Sentences may stop early."""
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
    most_tokens_match = len(rows) < len(gold) / 2
    remedies = [{"check_text": False}] if most_tokens_match else []
    log.add("token-mismatch", message, file.table.line(rows[0]), len(rows), remedies=remedies)
    return False


def _first_difference(file: _File, gold: Items) -> tuple[str, int, int]:
    """Describe where the file first differs from the gold: a message, a line, and a count of sentences."""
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
            first = int(wrong[0])
            start = int(table.starts[first])
            count = len(wrong) if len(lengths) == gold.units else 1
            message += _wrong_length(gold, first, counted(int(lengths[first]), noun))
            if row is not None and not start <= row < start + min(lengths[first], gold.lengths[first]):
                row = None  # the wrong token is not in the sentence that the message names
    if row is None or file.tokens is None:
        return message.strip(), table.line(start), count
    message = (
        f"{message.strip()} This line has {quoted(file.tokens[row])} where {quoted(gold.keys[row])} belongs."
    )
    return message, table.line(row), count


def _wrong_length(gold: Items, sentence: int, found: str) -> str:
    """Return the message for a sentence of the wrong length, which quotes its first words."""
    start = int(gold.unit_starts[sentence])
    length = int(gold.lengths[sentence])
    first_words = " ".join(gold.keys[start : start + min(length, 8)])
    quote = f" ({quoted(first_words, 30)})" if gold.has_keys else ""
    return f"Sentence {sentence + 1:,}{quote} has {found}, expected {length:,}."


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
    """Return the likely cause of wrong lengths. `cut_off` is given if sentences merely stop early."""
    if _lacks_hash_tokens(file, gold):
        return " Tokens that begin with # are missing: they may have been read as comments."
    if _is_reordered(file, gold):
        return " The sentences seem to be in another order: keep the test set's."
    if len(file.table) == len(gold):
        return " The total number of tokens is right: keep the test set's sentence breaks."
    if _has_subwords(file, gold):
        return " The file seems to have a tag for each subword: keep the first of each word."
    if cut_off is not None:
        if file.lengths is None or len(file.lengths) != gold.units:
            return " The file may have been cut off."
        if _stops_at_a_limit(file.lengths, gold.lengths):
            return " Only long sentences lack tokens. They may have been truncated: raise max_seq_length."
    return " Write one tag for each token of the test set."


def _lacks_hash_tokens(file: _File, gold: Items) -> bool:
    missing = set(gold.keys) - set(file.tokens or gold.keys)
    return bool(missing) and all(token.startswith("#") for token in missing)


def _is_reordered(file: _File, gold: Items) -> bool:
    """Return whether the file has the gold's sentence lengths in another order.

    That does not count if the tokens are in the gold's order, since then only the breaks have moved.
    """
    if file.lengths is None or not np.array_equal(np.sort(file.lengths), np.sort(gold.lengths)):
        return False
    return file.tokens is None or bool(file.differences(gold.keys))


def _has_subwords(file: _File, gold: Items) -> bool:
    if len(file.table) < len(gold):
        return False
    if file.tokens is not None:
        return _count_subwords(file.tokens) > _count_subwords(gold.keys)
    if file.lengths is None or len(file.lengths) != gold.units:
        return len(file.table) > 1.1 * len(gold)
    return bool((file.lengths >= gold.lengths).all() and (file.lengths > gold.lengths).mean() > 0.3)


def _count_subwords(tokens: Sequence[str]) -> int:
    return sum(token.startswith(_SUBWORD_PREFIXES) for token in tokens)


def _stops_at_a_limit(lengths: Ints, expected: Ints) -> bool:
    """Return whether only long sentences were cut. A limit counts subwords, so the cut varies in words."""
    short = lengths < expected
    longest_whole = expected[~short].max(initial=0)
    return bool(expected[short].max() > longest_whole and 2 * lengths[short].min() >= longest_whole)


def _cut_off_places(file: _File, gold: Items) -> Ints | None:
    """Return each row's gold token if the only fault is that sentences, or the file, stop early."""
    if not _could_be_cut_off(file, gold) or _multiword_cause(file, gold):
        return None
    places = np.arange(len(file.table))
    if file.lengths is not None:
        gaps = gold.unit_starts[: len(file.lengths)] - starts_of(file.lengths)
        places += np.repeat(gaps, file.lengths)
    return None if file.differences([gold.keys[place] for place in places.tolist()]) else places


def _could_be_cut_off(file: _File, gold: Items) -> bool:
    """Return whether the lengths fit a truncated run. Without tokens, no sentence may be missing."""
    if file.lengths is None:
        return file.tokens is not None and len(file.table) < len(gold)
    sentences = len(file.lengths)
    if sentences > gold.units or (sentences < gold.units and file.tokens is None):
        return False
    return bool((file.lengths <= gold.lengths[:sentences]).all())

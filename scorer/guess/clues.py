"""What a suite says of a gold file before it is read, and the signs that any gold may show."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from scorer.read.cells import sample

NO_TAG = "_"
ENTITY_TAG = re.compile(r"O|[BIESLUM][-_].+|.+[-_][BIESLUM]")
GOLD_COLUMN = "Say which with --gold-column, or with gold_layout.label in suite.toml."


@dataclass(frozen=True)
class GoldClues:
    labels: Collection[str] = ()
    column: str | None = None
    blind: bool = False
    holds_a_run: bool = False  # the same file is handed in as the predictions
    blanks_are_items: bool = False
    label_sets: bool = True  # where values are lists, columns of 0 and 1 may be one for each label
    is_open: bool = False  # any text is a label


def holds_entity_tags(texts: Sequence[str]) -> bool:
    some = sample(texts, 1000)
    return sum(bool(ENTITY_TAG.fullmatch(text)) for text in some) > 0.9 * len(some)


def is_numbering(texts: Sequence[str]) -> bool:
    return all(text[:1].isdecimal() for text in sample(texts))

"""What a path says of its seed, and of the slice that the file holds."""

import re
from collections.abc import Iterable
from itertools import pairwise

from scorer.suites.names import words

_SEEDS = [re.compile(rf"(?<![^\W\d_]){word}[-_ =.]?(\d{{1,20}})", re.IGNORECASE) for word in ("seed", "run")]
_SHORT_SEED = re.compile(r"[sr]?(\d{1,10})")


def seed_in(path: str) -> str | None:
    """`seed13` wins over `run-2`, and the deeper over the higher."""
    for pattern in _SEEDS:
        if found := pattern.findall(path):
            return str(int(found[-1]))
    return None


def bare_seed(path: str, rest: tuple[str, ...]) -> str | None:
    """A number that ends a file's or its folder's name, as in `ner/13.conll` or `ner_s13/test.tsv`."""
    for part in path.split("/")[:-3:-1]:
        last = words(part)[-1:]
        if last and last[0] in rest and (found := _SHORT_SEED.fullmatch(last[0])):
            return str(int(found[1]))
    return None


def slice_in(rest: tuple[str, ...], slices: Iterable[str]) -> str | None:
    """`ptbr` may be written `pt-br`."""
    spelt = {*rest, *map("".join, pairwise(rest))}
    named = [name for name in slices if "".join(words(name)) in spelt]
    return named[0] if len(named) == 1 else None

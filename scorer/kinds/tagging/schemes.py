"""Tag schemes: finding the entities in a sequence of tags, and writing entities as tags.

Every scheme's prefixes are read as B, I, E and S: BILOU's L and U are E and S, BMES's M is I, and a tag of IO
is I. By default, as in conlleval and seqeval, every token with a type is in an entity. Strictly, an entity
counts only if it starts and ends as its scheme allows. No entity crosses a sentence break.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.base.arrays import Flags, Ints
from scorer.metrics.matching import Entities

PREFIXES = "OBIES"
OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
Pairs = NDArray[np.bool_]  # by the earlier prefix, the later one, and whether their types are the same


def _pairs(rules: str) -> Pairs:
    """Return the pairs of tags that these rules allow.

    `BI>IE=` is B or I, and then I or E of the same type. `≠` is another type, and `*` any.
    """
    table = np.zeros((5, 5, 2), bool)
    for rule in rules.split():
        earlier, later = (
            [PREFIXES.index(p) for p in side.replace("*", PREFIXES)] for side in rule.rstrip("=≠").split(">")
        )
        table[np.ix_(earlier, later, {"=": [1], "≠": [0]}.get(rule[-1], [0, 1]))] = True
    return table


@dataclass(frozen=True)
class Scheme:
    """The pairs of tags at which an entity starts, goes on and ends, as seqeval's strict mode has them."""

    name: str
    prefixes: str
    starts: str
    goes_on: str
    ends: str

    @cached_property
    def tables(self) -> tuple[Pairs, Pairs, Pairs]:
        return _pairs(self.starts), _pairs(self.goes_on), _pairs(self.ends)


LOOSE = Scheme("", "BIES", "*>BIES", "BI>IE=", "*>*")
IOB2 = Scheme("IOB2", "BI", "*>B", "BI>I=", "*>*")
IOB1 = Scheme("IOB1", "BI", "OB>I I>I≠ IB>B=", "BI>I=", "IB>O IB>I≠ I>B B>B=")
IOE2 = Scheme("IOE2", "IE", "OE>IE I>IE≠", "I>IE=", "E>*")
IOE1 = Scheme("IOE1", "IE", "OE>I I>I≠ E>E=", "I>IE=", "I>O I>IE≠ E>IE=")
BIOES = Scheme("BIOES", "BIES", "*>BS", "BI>IE=", "ES>*")
IO = Scheme("IO", "I", "*>I", "I>I=", "*>*")
ALL = (IOB2, IOB1, IOE2, IOE1, BIOES, IO)  # the commoner first
BY_NAME = {scheme.name: scheme for scheme in ALL} | {"BILOU": BIOES, "BMES": BIOES}
_CLEAR = 5  # ill-formed entities, from which on another scheme is believed over the one that is expected


def _previous(values: NDArray[Any], first: int) -> NDArray[Any]:
    return np.concatenate([np.array([first], values.dtype), values])[:-1]


def _next(values: NDArray[Any], last: int) -> NDArray[Any]:
    return np.concatenate([values, np.array([last], values.dtype)])[1:]


def _pair(earlier: Ints, later: Ints, same: Flags) -> Ints:
    place: Ints = (earlier * len(PREFIXES) + later) * 2 + same
    return place


class Tagged:
    """The tokens that have a type, and how each stands to its neighbours."""

    def __init__(self, at: Ints, prefix: Ints, types: Ints, opens_sentence: Flags) -> None:
        self.at = at
        self.prefix = prefix
        self.types = types
        self.joined = (at - _previous(at, -2) == 1) & ~opens_sentence[at]
        self.same = self.joined & (types == _previous(types, -1))
        # Each token's pair with the one before it, as a place in a table of pairs.
        self._before = _pair(np.where(self.joined, _previous(prefix, OUTSIDE), OUTSIDE), prefix, self.same)

    def _spans(self, scheme: Scheme) -> tuple[Ints, Ints]:
        """Return the entities' ends as places in `at`. A chain of tags is one entity from its first start."""
        starts, goes_on, ends = scheme.tables
        opens = np.flatnonzero(~goes_on.take(self._before))
        chain_ends = _next(opens, len(self.at)) - 1
        if scheme is LOOSE:  # where each chain is an entity
            return opens, chain_ends
        possible = np.flatnonzero(starts.take(self._before))
        chain = np.searchsorted(chain_ends, possible)
        earliest = chain > _previous(chain, -1)
        first = possible[earliest]
        last = chain_ends[chain[earliest]]
        following = _next(np.where(self.joined, self.prefix, OUTSIDE), OUTSIDE)[last]
        closed = ends.take(_pair(self.prefix[last], following, _next(self.same, False)[last]))
        return first[closed], last[closed]

    @cached_property
    def _loose(self) -> tuple[Ints, Ints]:
        return self._spans(LOOSE)

    def entities(self, scheme: Scheme = LOOSE) -> Entities:
        first, last = self._loose if scheme is LOOSE else self._spans(scheme)
        return Entities(self.at[first], self.at[last], self.types[first])

    def written_in(self, scheme: Scheme) -> Ints:
        """Return the prefixes that the entities would have in this scheme."""
        (first, last) = self._loose
        prefixes = np.full(len(self.at), INSIDE)
        if scheme in (IOB2, BIOES):
            prefixes[first] = BEGIN
        if scheme in (IOE2, BIOES):
            prefixes[last] = END
        if scheme is BIOES:
            prefixes[first[first == last]] = SINGLE
        if scheme is IOB1:
            prefixes[first[self.same[first]]] = BEGIN
        if scheme is IOE1:
            prefixes[last[_next(self.same, False)[last]]] = END
        return prefixes

    def ill_formed(self, scheme: Scheme) -> Ints:
        """Return the first token that breaks the scheme, of each entity that has one."""
        wrong = np.flatnonzero(self.written_in(scheme) != self.prefix)
        entity = np.searchsorted(self._loose[0], wrong, side="right")
        return self.at[wrong[entity > _previous(entity, -1)]]

    @cached_property
    def _prefixes(self) -> set[str]:
        return {PREFIXES[prefix] for prefix in np.flatnonzero(np.bincount(self.prefix))}

    def fits(self, scheme: Scheme) -> bool:
        return self._prefixes.issubset(scheme.prefixes)

    def scheme(self, expected: Scheme | None = None, told: bool = False) -> Scheme:
        """Return the scheme that the tags are written in: the expected one, unless it is clearly another."""
        fitting = [scheme for scheme in ALL if self.fits(scheme)]
        usual = expected if expected and expected in fitting else fitting[0]
        faults = len(self.ill_formed(usual))
        if not faults:
            return usual
        best = min(fitting, key=lambda scheme: len(self.ill_formed(scheme)))
        is_a_near_relative = best is not IOB2 and best.prefixes == usual.prefixes
        needs_clear_evidence = expected is not None and (told or is_a_near_relative)
        enough_evidence = faults >= _CLEAR or not needs_clear_evidence
        far_better = 10 * len(self.ill_formed(best)) <= faults
        return best if far_better and enough_evidence else usual

"""Tag schemes: finding the entities in a sequence of tags, and writing entities as tags.

Every scheme's prefixes are read as B, I, E and S: BILOU's L and U are E and S, BMES's M is I, and a tag of IO
is I. By default, as in conlleval and seqeval, every token with a type is in an entity. In strict mode, an
entity counts only if it starts and ends as its scheme allows. No entity crosses a sentence break.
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
# The index of each prefix in PREFIXES.
OUTSIDE = 0
BEGIN = 1
INSIDE = 2
END = 3
SINGLE = 4
# A flag for each pair of adjacent tags, indexed by [earlier prefix, later prefix, whether the types match].
Pairs = NDArray[np.bool_]


def _pairs(rules: str) -> Pairs:
    """Return the pairs of tags that these rules allow.

    The rule `BI>IE=` allows B or I, followed by I or E of the same type. A final `≠` requires different
    types instead, and `*` stands for any prefix.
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
    """The pairs of tags at which an entity starts, continues and ends, as in seqeval's strict mode."""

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
ALL = (IOB2, IOB1, IOE2, IOE1, BIOES, IO)  # the most common schemes come first
BY_NAME = {scheme.name: scheme for scheme in ALL} | {"BILOU": BIOES, "BMES": BIOES}
_CLEAR_EVIDENCE = 5  # this many ill-formed entities are clear evidence against the expected scheme


def _previous(values: NDArray[Any], first: int) -> NDArray[Any]:
    return np.concatenate([np.array([first], values.dtype), values])[:-1]


def _next(values: NDArray[Any], last: int) -> NDArray[Any]:
    return np.concatenate([values, np.array([last], values.dtype)])[1:]


def _pair_index(earlier: Ints, later: Ints, same_type: Flags) -> Ints:
    index: Ints = (earlier * len(PREFIXES) + later) * 2 + same_type
    return index


class Tagged:
    """The tokens that have an entity type, and how each relates to the token before it."""

    def __init__(self, positions: Ints, prefix: Ints, types: Ints, opens_sentence: Flags) -> None:
        self.positions = positions
        self.prefix = prefix
        self.types = types
        # Whether a token directly follows a typed token in its sentence, and whether their types match too.
        self.joined = (positions - _previous(positions, -2) == 1) & ~opens_sentence[positions]
        self.same_type = self.joined & (types == _previous(types, -1))
        # Each token's pair with the token before it, as an index into a flattened `Pairs` table.
        self._before = _pair_index(
            np.where(self.joined, _previous(prefix, OUTSIDE), OUTSIDE), prefix, self.same_type
        )

    def _spans(self, scheme: Scheme) -> tuple[Ints, Ints]:
        """Return each entity's first and last token, as indices into `positions`.

        A chain is a run of tags that continue one another. Its entity begins at its first valid start.
        """
        starts, goes_on, ends = scheme.tables
        opens = np.flatnonzero(~goes_on.take(self._before))
        chain_ends = _next(opens, len(self.positions)) - 1
        if scheme is LOOSE:  # every chain is an entity
            return opens, chain_ends
        possible = np.flatnonzero(starts.take(self._before))
        chain = np.searchsorted(chain_ends, possible)
        earliest = chain > _previous(chain, -1)
        first = possible[earliest]
        last = chain_ends[chain[earliest]]
        following = _next(np.where(self.joined, self.prefix, OUTSIDE), OUTSIDE)[last]
        closed = ends.take(_pair_index(self.prefix[last], following, _next(self.same_type, False)[last]))
        return first[closed], last[closed]

    @cached_property
    def _loose(self) -> tuple[Ints, Ints]:
        return self._spans(LOOSE)

    def entities(self, scheme: Scheme = LOOSE) -> Entities:
        first, last = self._loose if scheme is LOOSE else self._spans(scheme)
        return Entities(self.positions[first], self.positions[last], self.types[first])

    def written_in(self, scheme: Scheme) -> Ints:
        """Return the prefixes that the entities would have in this scheme."""
        first, last = self._loose
        prefixes = np.full(len(self.positions), INSIDE)
        if scheme in (IOB2, BIOES):
            prefixes[first] = BEGIN
        if scheme in (IOE2, BIOES):
            prefixes[last] = END
        if scheme is BIOES:
            prefixes[first[first == last]] = SINGLE
        if scheme is IOB1:
            prefixes[first[self.same_type[first]]] = BEGIN
        if scheme is IOE1:
            prefixes[last[_next(self.same_type, False)[last]]] = END
        return prefixes

    def ill_formed(self, scheme: Scheme) -> Ints:
        """Return, for each entity that breaks the scheme, the first token that breaks it."""
        wrong = np.flatnonzero(self.written_in(scheme) != self.prefix)
        entity = np.searchsorted(self._loose[0], wrong, side="right")
        return self.positions[wrong[entity > _previous(entity, -1)]]

    @cached_property
    def _prefixes(self) -> set[str]:
        return {PREFIXES[prefix] for prefix in np.flatnonzero(np.bincount(self.prefix))}

    def fits(self, scheme: Scheme) -> bool:
        return self._prefixes.issubset(scheme.prefixes)

    def scheme(self, expected: Scheme | None = None, is_declared: bool = False) -> Scheme:
        """Return the scheme that the tags are written in: the expected one, unless it is clearly another.

        `is_declared` says that the task names the expected scheme, so that overruling it takes more evidence.
        """
        fitting = list(filter(self.fits, ALL))
        usual = expected if expected and expected in fitting else fitting[0]
        faults = len(self.ill_formed(usual))
        if not faults:
            return usual
        best = min(fitting, key=lambda scheme: len(self.ill_formed(scheme)))
        is_similar = best is not IOB2 and best.prefixes == usual.prefixes
        needs_clear_evidence = expected is not None and (is_declared or is_similar)
        if needs_clear_evidence and faults < _CLEAR_EVIDENCE:
            return usual
        return best if 10 * len(self.ill_formed(best)) <= faults else usual

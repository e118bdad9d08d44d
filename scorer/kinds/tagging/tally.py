"""A tagging run's tally, by token and by entity."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from scorer.arrays import Values
from scorer.columns.sheet import starts_of
from scorer.kept import Keeper
from scorer.kinds.class_tally import ClassTally
from scorer.kinds.tagging import schemes
from scorer.metrics.counts import NO_ANSWER, Counts, Events
from scorer.metrics.entities import Entities, Listed, matches


class TagTally(ClassTally, Keeper):
    def _found(self, tags: Values, strict: bool) -> Entities:
        found, orphans = schemes.spans(tags, starts_of(self.gold.lengths), tuple(self.labels))
        return found.only(~orphans) if strict else found

    def entities(self, strict: bool) -> tuple[Entities, Entities]:
        gold = self.gold.kept(("entities", strict), lambda: self._found(self.gold.truth, strict))
        return gold, self.kept(("entities", strict), lambda: self._found(self.predicted, strict))

    def entity_counts(self, strict: bool) -> Counts | None:
        return self.kept(strict, lambda: self._count(strict)) if schemes.is_bio(self.labels) else None

    def _count(self, strict: bool) -> Counts:
        (gold, found), types, unit_of = (
            self.entities(strict),
            schemes.scheme(tuple(self.labels))[0],
            self.gold.unit_of,
        )
        events = self.gold.kept(("types", strict), lambda: Events(unit_of[gold.first], gold.type, len(types)))
        missed, wrong = ~matches(found, gold)[1], ~matches(gold, found)[1]
        return Counts.of(events, missed, (unit_of[found.first[wrong]], found.type[wrong]), types)

    def listed_entities(self, strict: bool) -> tuple[Listed, Listed] | None:
        from seqeval.metrics.sequence_labeling import get_entities
        from seqeval.scheme import IOB2, Tokens

        names, edges = [*self.labels, f"I-{NO_ANSWER}", f"B-{NO_ANSWER}"], [0, *np.cumsum(self.gold.lengths)]

        def sentence(codes: list[int]) -> list[tuple[int, int, str]]:
            """B- opens each stretch with no answer."""
            tags = [names[c + (before != c == len(self.labels))] for before, c in pairwise([-1, *codes])]
            if strict:
                return [(e.start, e.end, e.tag) for e in Tokens(tags, IOB2).entities]
            return [(first, last + 1, name) for name, first, last in get_entities(tags)]

        if not schemes.is_bio(self.labels):
            return None
        gold, found = ([sentence(tags[a:b].tolist()) for a, b in pairwise(edges)] for tags in self.sides())
        return gold, found

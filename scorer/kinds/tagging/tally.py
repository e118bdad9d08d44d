"""A tagging run's tally, by token and by entity."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from scorer.arrays import Values
from scorer.kept import Keeper
from scorer.kinds import mistakes
from scorer.kinds.class_tally import ClassTally
from scorer.kinds.mistakes import Mistake, Stretch
from scorer.kinds.tagging import schemes
from scorer.kinds.tagging.tagset import TagSet
from scorer.kinds.task import Gold
from scorer.metrics import matching
from scorer.metrics.counts import NO_ANSWER, Counts, Events
from scorer.metrics.entities import Entity, Listed
from scorer.metrics.matching import Entities

_IN_SEQEVAL = {"BIOES": "IOBES", "IO": None}  # IO has no strict mode, since all of its sequences are valid


class TagTally(ClassTally, Keeper):
    def __init__(self, gold: Gold, predicted: Values, tags: TagSet, positive: str | None) -> None:
        truth = gold.kept("labels", lambda: gold.truth["label"].astype(np.intp))
        super().__init__(gold, predicted, tags.classes, positive, (truth, predicted["label"].astype(np.intp)))
        self.tags = tags

    def is_constant(self) -> bool:
        return not np.ptp(self.sides()[1])

    def _found(self, keeper: Keeper, values: Values, strict: bool) -> Entities:
        tagged = keeper.kept("tagged", lambda: self.tags.tagged(values["tag"], self.gold))
        found = tagged.entities(schemes.ALL[values["scheme"][0]] if strict else schemes.LOOSE)
        unanswered = keeper.kept("unanswered", lambda: self.tags.unanswered(values["tag"], self.gold))
        if not len(unanswered.first):
            return found
        first, last, types = (np.concatenate(pair) for pair in zip(found, unanswered, strict=True))
        return Entities(first, last, types).only(np.argsort(first))

    def entities(self, strict: bool) -> tuple[Entities, Entities]:
        gold = self.gold.kept(("entities", strict), lambda: self._found(self.gold, self.gold.truth, strict))
        return gold, self.kept(("entities", strict), lambda: self._found(self, self.predicted, strict))

    def entity_counts(self, strict: bool = False, match: str = "exact") -> Counts | None:
        return (
            self.kept((strict, match), lambda: self._count(strict, match)) if self.tags.has_entities else None
        )

    def _count(self, strict: bool, match: str) -> Counts:
        (gold, found), types, unit_of = self.entities(strict), self.tags.types, self.gold.unit_of
        events = self.gold.kept(("types", strict), lambda: Events(unit_of[gold.first], gold.type, len(types)))
        return matching.counts(events, gold, found, unit_of[found.first], match, types)

    def mistakes(self) -> Iterable[Mistake]:
        if self.tags.has_entities:
            return mistakes.of_entities(*self.entities(False), self.tags.types)
        return (
            replace(
                m,
                gold_stretch=Stretch(m.item, m.item, m.gold),
                predicted_stretch=Stretch(m.item, m.item, m.predicted),
            )
            for m in super().mistakes()
        )

    def blamed_as(self, label: str) -> str:
        meaning = self.tags.meanings[self.tags.classes.index(label)] if label in self.tags.classes else None
        return meaning[1] if meaning else label

    def listed_entities(self, strict: bool) -> tuple[Listed, Listed] | None:
        if not self.tags.has_entities:
            return None
        gold = self.gold.kept(("listed", strict), lambda: self._by_seqeval(self.gold.truth, strict))
        return gold, self.kept(("listed", strict), lambda: self._by_seqeval(self.predicted, strict))

    def _by_seqeval(self, values: Values, strict: bool) -> Listed:
        """It gets each tag's own prefix, and its type's number, since it cuts a name at some hyphens."""
        from seqeval import scheme as by_scheme
        from seqeval.metrics.sequence_labeling import get_entities

        own, types = schemes.ALL[values["scheme"][0]].name, self.tags.types
        name = _IN_SEQEVAL.get(own, own) if strict else None
        spelt = [f"{tag[0]}-{types.index(tag[1])}" if tag else "O" for tag in self.tags.meanings]

        def sentence(codes: list[int]) -> list[Entity]:
            tags = [spelt[code] for code in codes]
            if name:
                found = [
                    (e.start, e.end, types[int(e.tag)])
                    for e in by_scheme.Tokens(tags, getattr(by_scheme, name)).entities
                ]
            else:
                found = [(first, last + 1, types[int(kind)]) for kind, first, last in get_entities(tags)]
            for unanswered, group in groupby(range(len(codes)), lambda at: codes[at] == len(spelt) - 1):
                places = list(group)
                found += [(places[0], places[-1] + 1, NO_ANSWER)] if unanswered else []
            return sorted(found)

        edges, tags = [0, *np.cumsum(self.gold.lengths).tolist()], values["tag"].tolist()
        return [sentence(tags[a:b]) for a, b in pairwise(edges)]

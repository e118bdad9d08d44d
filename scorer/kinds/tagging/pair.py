"""The gold and a tagging run, counted by token and by entity."""

from __future__ import annotations

from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from scorer.align.from_spans import MISFITS
from scorer.base.arrays import Ints, Values
from scorer.fields.labels import NO_ANSWER
from scorer.kinds.base import Gold
from scorer.kinds.class_pair import ClassPair
from scorer.kinds.entity_pair import EntityPair
from scorer.kinds.tagging import schemes
from scorer.kinds.tagging.schemes import Scheme, Tagged
from scorer.kinds.tagging.tagset import CLASS, SCHEME, TagSet
from scorer.metrics import matching
from scorer.metrics.counts import Counts, Events
from scorer.metrics.entities import Entity, Listed
from scorer.metrics.matching import Entities

# IO has no strict mode, since all of its sequences are valid.
_SEQEVAL_SCHEMES = {"BIOES": "IOBES", "IO": None}


class TagPair(EntityPair, ClassPair):
    class_field = CLASS

    def __init__(self, gold: Gold, run: Values, tags: TagSet, positive: str | None) -> None:
        super().__init__(gold, run, tags.classes, positive)
        self.tags = tags
        self.types = tags.types
        self.has_entities = tags.has_entities
        # These caches are keyed by `strict`, and the last one by `match` as well.
        self._entities: dict[bool, tuple[Entities, Events]] = {}
        self._listed: dict[bool, Listed] = {}
        self._counts: dict[tuple[bool, str], Counts] = {}

    @property
    def scheme(self) -> Scheme:
        return schemes.ALL[int(self.run[SCHEME][0])]

    @cached_property
    def _tagged(self) -> Tagged:
        return self.tags.tagged(self.predicted, self.gold)

    @property
    def _misfits(self) -> Ints:
        """The first token of each predicted span that misses the token boundaries. Such a span is wrong."""
        return np.repeat(np.arange(len(self.gold)), self.run.get(MISFITS, 0))

    def _run_entities(self, strict: bool) -> tuple[Entities, Events]:
        """Return the run's entities, and their sentences and types as events."""
        if strict not in self._entities:
            entities = self._tagged.entities(self.scheme if strict else schemes.LOOSE)
            unanswered = self.tags.unanswered(self.predicted, self.gold)
            if len(misfits := self._misfits):
                no_type = np.full(len(misfits), len(self.types) - 1)
                unanswered = unanswered.joined(Entities(misfits, misfits, no_type))
            if len(unanswered.first):
                entities = entities.joined(unanswered)
                entities = entities.only(np.argsort(entities.first))
            events = Events(self.unit_of[entities.first], entities.type, len(self.tags.types))
            self._entities[strict] = entities, events
        return self._entities[strict]

    def entities(self, strict: bool) -> tuple[Entities, Entities]:
        return self.perfect._run_entities(strict)[0], self._run_entities(strict)[0]

    def entity_counts(self, strict: bool = False, match: str = "exact") -> Counts | None:
        if not self.tags.has_entities:
            return None
        if (strict, match) not in self._counts:
            gold, gold_events = self.perfect._run_entities(strict)
            run, run_events = self._run_entities(strict)
            if match == "proportional":
                counts = matching.proportional_counts(gold, run, self.unit_of.take, self.types)
            else:
                counts = matching.counts(gold_events, gold, run, run_events.unit, match, self.types)
            self._counts[strict, match] = counts
        return self._counts[strict, match]

    def listed_entities(self, strict: bool) -> tuple[Listed, Listed] | None:
        if not self.tags.has_entities:
            return None
        return self.perfect._by_seqeval(strict), self._by_seqeval(strict)

    def _by_seqeval(self, strict: bool) -> Listed:
        if strict not in self._listed:
            scheme = _SEQEVAL_SCHEMES.get(self.scheme.name, self.scheme.name) if strict else None
            codes = self.predicted.tolist()
            edges = pairwise([*self.gold.unit_starts.tolist(), len(codes)])
            self._listed[strict] = _seqeval_entities(
                [codes[start:end] for start, end in edges], self.tags, scheme
            )
            for number, unit in enumerate(self.unit_of[self._misfits].tolist(), 1):
                self._listed[strict][unit].append((-number, -number, NO_ANSWER))
        return self._listed[strict]

    def written(self, entities: Entities) -> Values:
        return self.tags.of_entities(entities, self.gold, self.perfect.scheme)

    def mentions(self) -> list[str]:
        return [
            " ".join(self.gold.keys[first : last + 1]) for first, last, _ in self.scored_entities[1].rows()
        ]


def _seqeval_entities(sentences: list[list[int]], tagset: TagSet, scheme: str | None) -> Listed:
    """Return the entities that seqeval finds. Types are passed as numbers, as it cuts names at hyphens."""
    from seqeval import scheme as seqeval_schemes
    from seqeval.metrics.sequence_labeling import get_entities

    types = tagset.types
    spelt = [f"{tag[0]}-{types.index(tag[1])}" if tag else "O" for tag in tagset.meanings]

    def entities_of(codes: list[int]) -> list[Entity]:
        tags = [spelt[code] for code in codes]
        if scheme:
            strict = seqeval_schemes.Tokens(tags, getattr(seqeval_schemes, scheme)).entities
            entities = [(entity.start, entity.end, types[int(entity.tag)]) for entity in strict]
        else:
            entities = [(first, last + 1, types[int(kind)]) for kind, first, last in get_entities(tags)]
        for unanswered, group in groupby(range(len(codes)), lambda token: codes[token] == len(tagset.tags)):
            if unanswered:
                tokens = list(group)
                entities.append((tokens[0], tokens[-1] + 1, NO_ANSWER))
        return sorted(entities)

    return list(map(entities_of, sentences))

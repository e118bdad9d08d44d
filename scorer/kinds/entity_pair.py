"""The base class of the pairs whose runs consist of entities, which are those of tagging and spans."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from scorer.base.arrays import Flags, Values
from scorer.kinds.base import Pair
from scorer.metrics.matching import Entities


class EntityPair(Pair):
    types: Sequence[str]
    has_entities = True

    def entities(self, strict: bool) -> tuple[Entities, Entities]:
        """Return the gold's entities and the run's."""
        raise NotImplementedError

    def written(self, entities: Entities) -> Values:
        """Return a run with these entities. If the kind allows no overlaps, the later entity wins."""
        raise NotImplementedError

    def mentions(self) -> list[str]:
        """Return the words of each of the run's entities."""
        raise NotImplementedError

    @cached_property
    def scored_entities(self) -> tuple[Entities, Entities]:
        """The gold's and the run's entities, decoded strictly if the official metric is strict."""
        parts = self.gold.task.metric.simple_parts
        return self.entities(any(part.family.startswith("strict_") for part in parts))

    def keeping(self, kept: Flags) -> Values:
        return self.written(self.scored_entities[1].only(kept))

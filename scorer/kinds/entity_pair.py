"""What tagging and spans share: a run as entities, which can be put right or left out one by one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from scorer.base.arrays import Flags, Values
from scorer.kinds import mistakes
from scorer.kinds.base import Pair
from scorer.kinds.mistakes import ErrorGroup, Mistake, Stretch
from scorer.metrics import matching
from scorer.metrics.matching import Entities


class EntityPair(Pair):
    types: Sequence[str]
    has_entities = True

    def entities(self, strict: bool) -> tuple[Entities, Entities]:
        """Return the gold's entities and the run's."""
        raise NotImplementedError

    def written(self, entities: Entities) -> Values:
        """Return the run that has these entities. Where two cannot overlap, the later one wins."""
        raise NotImplementedError

    def mentions(self) -> list[str]:
        """Return the words of each of the run's entities."""
        raise NotImplementedError

    def placed(self, mistake: Mistake) -> Mistake:
        """Return a mistake between entities as one of an item."""
        return mistake

    @cached_property
    def scored_entities(self) -> tuple[Entities, Entities]:
        """Both sides' entities, as the official metric finds them."""
        parts = self.gold.task.metric.simple_parts
        return self.entities(any(part.family.startswith("strict_") for part in parts))

    def keeping(self, kept: Flags) -> Values:
        return self.written(self.scored_entities[1].only(kept))

    def entity_groups(self) -> Iterable[ErrorGroup]:
        """Yield the errors on each type's entities. In a mean over types, its false positives join them."""
        is_a_mean = self.gold.task.metric.is_mean_over_labels
        groups: dict[tuple[str, bool], list[Mistake]] = defaultdict(list)
        for mistake in mistakes.of_entities(*self.scored_entities, self.types):
            involved = [mistake.gold, mistake.predicted] if is_a_mean else [mistake.label]
            for name in filter(None, dict.fromkeys(involved)):
                groups[name, not is_a_mean and not mistake.gold].append(mistake)
        supports = np.bincount(self.scored_entities[0].type, minlength=len(self.types))
        for (name, is_spurious), own in groups.items():
            yield ErrorGroup(
                mistakes.spurious(name) if is_spurious else name,
                int(supports[self.types.index(name)]),
                len(own),
                partial(self._without, own),
                partial(map, self.placed, own),
            )

    def _without(self, own: list[Mistake]) -> Pair:
        predicted = self.scored_entities[1]
        wrong = self._as_entities(mistake.predicted_stretch for mistake in own)
        lacking = self._as_entities(mistake.gold_stretch for mistake in own)
        kept = predicted.only(~matching.among(predicted, wrong))
        return self.with_run(self.written(Entities(*map(np.append, kept, lacking))))

    def _as_entities(self, stretches: Iterable[Stretch | None]) -> Entities:
        rows = sorted((one.first, one.last, self.types.index(one.label)) for one in stretches if one)
        return Entities(*np.array(rows, np.intp).reshape(-1, 3).T)

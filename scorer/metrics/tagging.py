"""Tagging metrics.

`macro_f1` and `micro_f1` are over tokens: each tag is a class, `O` too, and only tags that occur in gold
count. The entity metrics follow seqeval, whose macro average also counts a type that is only predicted.
They do not exist where the tags are not BIO.
"""

from __future__ import annotations

from functools import cached_property, lru_cache
from operator import attrgetter

import numpy as np

from scorer.metrics import classification, counts, entities
from scorer.task import Gold, Values


def spans_in(gold: Gold, tags: Values) -> entities.Spans:
    return entities.spans(tags, np.cumsum(gold.lengths) - gold.lengths, gold.task.labels)


@lru_cache(maxsize=16)
def _gold_entities(gold: Gold, strict: bool) -> tuple[entities.Spans, counts.Events]:
    spans, types = spans_in(gold, gold.truth), entities.scheme(gold.task.labels)[0]
    spans = spans.strict() if strict else spans
    return spans, counts.Events(gold.unit_of[spans.first], spans.type, len(types))


class Tally(classification.Tally):
    @cached_property
    def spans(self) -> tuple[entities.Spans, entities.Spans]:
        return _gold_entities(self.gold, False)[0], spans_in(self.gold, self.predicted)

    @cached_property
    def types(self) -> counts.Counts | None:
        return self._count(strict=False)

    @cached_property
    def strict_types(self) -> counts.Counts | None:
        return self._count(strict=True)

    def _count(self, strict: bool) -> counts.Counts | None:
        labels = self.gold.task.labels
        if not entities.is_bio(labels):
            return None
        gold, events = _gold_entities(self.gold, strict)
        found = self.spans[1].strict() if strict else self.spans[1]
        missed, wrong = ~entities.matches(found, gold)[1], ~entities.matches(gold, found)[1]
        spurious = self.gold.unit_of[found.first[wrong]], found.type[wrong]
        return counts.Counts.of(events, missed, spurious, entities.scheme(labels)[0])


_TAGS, _TYPES, _STRICT = map(attrgetter, ("labels", "types", "strict_types"))
METRICS = {
    "macro_f1": counts.metric("token macro F1", _TAGS, counts.macro_f1),
    "micro_f1": counts.metric("token micro F1", _TAGS, counts.micro_f1),
    "entity_macro_f1": counts.metric("entity macro F1", _TYPES, counts.union_macro_f1),
    "entity_micro_f1": counts.metric("entity micro F1", _TYPES, counts.union_micro_f1),
    "strict_entity_macro_f1": counts.metric("strict entity macro F1", _STRICT, counts.union_macro_f1),
    "strict_entity_micro_f1": counts.metric("strict entity micro F1", _STRICT, counts.union_micro_f1),
}

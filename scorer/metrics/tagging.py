"""Tagging metrics.

`macro_f1` and `micro_f1` are over tokens: each tag is a class, `O` too, and only tags that occur in gold
count. The entity metrics follow seqeval, whose macro average also counts a type that is only predicted.
They do not exist where the tags are not BIO.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from scorer.metrics import classification, counts, entities
from scorer.metrics.base import Metric, Weights
from scorer.task import Floats, Gold, Values


def spans_in(gold: Gold, tags: Values) -> entities.Spans:
    return entities.spans(tags, np.cumsum(gold.lengths) - gold.lengths, gold.task.labels)


class Tally(classification.Tally):
    @cached_property
    def spans(self) -> tuple[entities.Spans, entities.Spans]:
        return spans_in(self.gold, self.gold.truth), spans_in(self.gold, self.predicted)

    @cached_property
    def entities(self) -> counts.Counts:
        return self._count(*self.spans)

    @cached_property
    def strict_entities(self) -> counts.Counts:
        return self._count(*(spans.strict() for spans in self.spans))

    def _count(self, gold: entities.Spans, predicted: entities.Spans) -> counts.Counts:
        unit_of, types = self.gold.unit_of, entities.scheme(self.gold.task.labels)[0]
        return counts.Counts.of(
            (unit_of[gold.first], gold.type),
            (unit_of[predicted.first], predicted.type),
            entities.matches(gold, predicted)[1],
            self.gold.units,
            len(types),
        )


def micro_f1(tally: Tally, weights: Weights) -> Floats:
    return counts.micro_f1(tally.labels.totals(weights))


def entity_f1(average: Callable[[counts.Totals], Floats], strict: bool, tally: Tally, weights: Weights) -> Floats:
    if not entities.is_bio(tally.gold.task.labels):
        return np.full(len(weights), np.nan)
    return average((tally.strict_entities if strict else tally.entities).totals(weights))


METRICS = {
    "macro_f1": Metric("token macro F1", classification.macro_f1),
    "micro_f1": Metric("token micro F1", micro_f1),
    "entity_macro_f1": Metric("entity macro F1", partial(entity_f1, counts.union_macro_f1, False)),
    "entity_micro_f1": Metric("entity micro F1", partial(entity_f1, counts.union_micro_f1, False)),
    "strict_entity_macro_f1": Metric("strict entity macro F1", partial(entity_f1, counts.union_macro_f1, True)),
    "strict_entity_micro_f1": Metric("strict entity micro F1", partial(entity_f1, counts.union_micro_f1, True)),
}

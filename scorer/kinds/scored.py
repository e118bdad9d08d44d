"""The base class of the pairs whose runs may have scores, which are those of classes and label sets."""

from __future__ import annotations

from functools import cached_property
from math import nan
from typing import Any, ClassVar, Self

import numpy as np

from scorer.base.arrays import Array, Flags, Floats, Values
from scorer.fields.scores import PROBABILITY, RANKING, SCALE_IS_UNKNOWN
from scorer.kinds.base import Pair
from scorer.metrics import hierarchy
from scorer.metrics.base import Metric
from scorer.metrics.counts import Counts
from scorer.metrics.scores import Scores, roc_auc


def certain(truth: Floats) -> Values:
    """Return the score fields of a gold, whose probabilities are its soft labels, or else 0 and 1."""
    return Values({PROBABILITY: truth, RANKING: truth})


class ScoredPair(Pair):
    """A pair whose run has score fields if one of the task's metrics needs them."""

    exclusive: ClassVar[bool]
    names: tuple[str, ...]  # the labels, followed by NO_ANSWER

    def gold_flags(self) -> Flags:
        """Return which labels each item has in the gold."""
        raise NotImplementedError

    @property
    def has_scores(self) -> bool:
        return RANKING in self.run and RANKING in self.gold.answers

    @cached_property
    def scores(self) -> Scores:
        by_unit = np.argsort(self.unit_of)
        known = self.gold.task.kind.known()
        is_binary = self.exclusive and len(known.labels) == 2
        return Scores(
            truth=self.gold_flags()[by_unit],
            soft_truth=self.gold.answers[PROBABILITY][by_unit],
            probability=self.run[PROBABILITY][by_unit],
            ranking=self.run[RANKING][by_unit],
            exclusive=self.exclusive,
            positive=list(known.labels).index(known.usual_positive or known.labels[1]) if is_binary else None,
        )

    @cached_property
    def sets_with_ancestors(self) -> list[tuple[set[int], set[int]]]:
        """Each item's labels in the gold and in the run, with their ancestors."""
        lineage = hierarchy.lineages(self.gold.task.kind.known().parents, self.names)

        def with_ancestors(value: Any) -> set[int]:
            return lineage[value] if self.exclusive else set().union(*(lineage[code] for code in value))

        rows = zip(self.gold.truth.tolist(), self.predicted.tolist(), strict=True)
        return [(with_ancestors(gold), with_ancestors(predicted)) for gold, predicted in rows]

    @cached_property
    def counts_with_ancestors(self) -> Counts:
        return hierarchy.counts_of(self.sets_with_ancestors, self.unit_of, self.names)

    @cached_property
    def pooled_with_ancestors(self) -> Counts:
        sizes = np.array([(len(gold & run), len(gold), len(run)) for gold, run in self.sets_with_ancestors])
        return Counts.pooled(*sizes[np.argsort(self.unit_of)].T)

    def score(self, metric: Metric[Self]) -> float:
        """Return NaN for a metric that needs labels, if they depend on the unknown scale of the scores."""
        return nan if SCALE_IS_UNKNOWN in self.run and not metric.needs_scores else super().score(metric)

    def outcomes(self, metric: Metric[Self]) -> Array:
        if not metric.needs_scores:
            return super().outcomes(metric)
        outcomes: Floats = self.run[RANKING] @ np.sqrt(np.arange(self.run[RANKING].shape[1]) + 1)
        return outcomes

    def reading_agreement(self) -> float:
        """Return the agreement of the labels, or 2 × ROC AUC − 1 of the scores if that is higher."""
        if not self.has_scores:
            return self.agreement()
        scores = self.scores
        once = self.gold.unit_weights
        areas = np.array([roc_auc(scores.truth[:, c], scores.ranking[:, c], once)[0] for c in scores.labels])
        return max(self.agreement(), 2 * float(np.nan_to_num(areas, nan=0.5).mean()) - 1)

    def with_usual_scores(self, run: Values) -> Values:
        """Add constant probabilities to a run: each label's relative frequency in the gold."""
        if PROBABILITY not in self.gold.answers:
            return run
        shares = self.gold.answers[PROBABILITY].mean(axis=0)
        return Values(run | certain(np.tile(shares, (len(self.gold), 1))))

"""The mistakes of runs that give numbers, rankings or answers in text."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from scorer.base.arrays import Floats, Ints
from scorer.base.problems import counted
from scorer.explain.mistakes import Mistake, Mistakes
from scorer.kinds.regression import NumberPair
from scorer.kinds.text import REFERENCES, AnswerPair
from scorer.metrics.numbers import CORRELATIONS
from scorer.metrics.ranking import Ranking

_RANKS_SHOWN = 10


class NumberMistakes(Mistakes[NumberPair]):
    has_graded_losses = True

    def __init__(self, pair: NumberPair) -> None:
        super().__init__(pair)
        self.is_correlation = self.metric.family in CORRELATIONS
        self.order = "The largest errors come first."
        if self.is_correlation:
            self.order = "The largest residuals from the line that best fits the gold come first."

    @cached_property
    def errors(self) -> Floats:
        """How far each prediction is above the gold. A correlation ignores the scale, so a line is fitted."""
        truth = self.gold.truth
        if not self.is_correlation or np.ptp(self.pair.predicted) == 0:
            errors: Floats = self.pair.predicted - truth
            return errors
        centred = self.pair.predicted - self.pair.predicted.mean()
        slope = centred @ truth / (centred @ centred)
        residuals: Floats = truth.mean() + slope * centred - truth
        return np.where(np.abs(residuals) > 1e-9 * np.ptp(truth), residuals, 0)

    @cached_property
    def losses(self) -> Floats:
        return np.abs(self.errors)

    def of_item(self, item: int) -> Mistake:
        gold = float(self.gold.truth[item])
        error = float(self.errors[item])
        predicted = f"{self.pair.predicted[item]:g}"
        if self.is_correlation:
            predicted += f" ({gold + error:.3g} on the line)"
        return Mistake(item, "too high" if error > 0 else "too low", f"{gold:g}", predicted)


class QueryMistakes(Mistakes[Any]):
    """Queries that are not ranked as well as they could be. A query's loss is put on its first item."""

    metric: Ranking
    has_graded_losses = True
    order = "The queries with the lowest scores come first."

    @cached_property
    def _query_of(self) -> Ints:
        """Each item's query. In TREC's files, an item is a query."""
        ranked = self.pair.ranked
        query: Ints = ranked.query if ranked.is_retrieved is None else np.arange(len(self.gold))
        return query

    @cached_property
    def _first_items(self) -> Ints:
        return np.unique(self._query_of, return_index=True)[1]

    @cached_property
    def losses(self) -> Floats:
        ranked = self.pair.ranked
        ideal = self.pair.perfect.ranked
        losses = np.zeros(len(self.gold))
        losses[self._first_items] = (
            self.metric.of_each_query(ideal) - self.metric.of_each_query(ranked)
        ).round(9)
        return losses

    @cached_property
    def _relevant_ranks(self) -> list[Floats]:
        """The ranks of each query's relevant items."""
        ranked = self.pair.ranked
        relevant = np.flatnonzero(ranked.gain > 0)
        ranks = self.metric.ranks(ranked)[relevant]
        queries = ranked.query[relevant]
        sizes = np.bincount(queries, minlength=len(self._first_items))
        return np.split(ranks[np.lexsort((ranks, queries))], np.cumsum(sizes)[:-1])

    def answer(self, item: int) -> str:
        ranks = self._relevant_ranks[self._query_of[item]]
        retrieved = ranks[np.isfinite(ranks)]
        shown = ", ".join(f"{rank:g}" for rank in retrieved[:_RANKS_SHOWN])
        parts = []
        if len(retrieved):
            parts.append(f"at {'rank' if len(retrieved) == 1 else 'ranks'} {shown}")
        if len(retrieved) > _RANKS_SHOWN:
            parts.append(f"{len(retrieved) - _RANKS_SHOWN:,} more below")
        if len(retrieved) < len(ranks):
            parts.append(f"{len(ranks) - len(retrieved):,} not retrieved")
        return "; ".join(parts)

    def right_answer(self, item: int) -> str:
        return counted(len(self._relevant_ranks[self._query_of[item]]), "relevant item")

    def place(self, item: int) -> tuple[str, str]:
        if self.pair.ranked.is_retrieved is not None:
            return f"query {self.gold.keys[item]}", ""
        if self.gold.queries is None:
            return "all items", ""
        return f"query {self.gold.queries[item]}", ""

    def of_item(self, item: int) -> Mistake:
        return Mistake(item, "ranked too low", self.right_answer(item), self.answer(item))


class AnswerMistakes(Mistakes[AnswerPair]):
    has_graded_losses = True
    order = "The answers that share the least with their references come first."

    @cached_property
    def losses(self) -> Floats:
        return 1 - self.pair.outcomes(self.metric)

    @cached_property
    def _overlaps(self) -> Floats:
        return self.pair.credits_by_item("token_f1")

    def answer(self, item: int) -> str:
        return str(self.pair.predicted[item])

    def right_answer(self, item: int) -> str:
        return " | ".join(dict.fromkeys(self.gold.answers[REFERENCES][item]))

    def kind_of(self, item: int) -> str:
        if self._overlaps[item]:
            return "partly right"
        return "wrong answer" if self.pair.predicted[item] else "no answer"

    def of_item(self, item: int) -> Mistake:
        return Mistake(item, self.kind_of(item), self.right_answer(item), self.answer(item))

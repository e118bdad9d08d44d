"""Metrics of how a run ranks the items of each query. Each is a mean over the queries.

An item is relevant if its gain is above 0. With `k`, only the first k ranks count. As in trec_eval, average
precision still divides by all of a query's relevant items, and precision by k.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from math import comb, log2, nan
from statistics import fmean
from typing import Protocol

import numpy as np

from scorer.base.arrays import Flags, Floats, Ints, starts_of
from scorer.base.problems import quoted
from scorer.base.toml_keys import Rule, key, one_of
from scorer.metrics.base import SHARE, Known, Metric
from scorer.metrics.counts import ratio
from scorer.metrics.weights import Weights

_RANK = Rule("a whole number from 1", lambda value: type(value) is int and 0 < value < 10**9)


@dataclass(frozen=True, eq=False)
class Ranked:
    """Each array has an entry for each item, in the order of the test set."""

    query: Ints
    gain: Floats
    score: Floats
    unit: Ints  # the item's index among the ids, when those are sorted as text
    are_queries_drawn_whole: bool  # each query lies within one cluster, so no resample splits it
    is_retrieved: Flags | None = None  # set if a run may leave items out; those have the lowest scores
    # A cache of each query's results, by the metric's name.
    by_query: dict[str, tuple[Floats, Floats, Ints]] = field(default_factory=dict, init=False)


class WithRanks(Protocol):
    @property
    def ranked(self) -> Ranked: ...


class _RankedLists:
    """The ranks of all queries, one query after another and from the best rank to the worst.

    Consecutive ranks with the same score form a tie, and each order of a tie's items is equally likely.
    Each array has an entry for each rank.
    """

    def __init__(self, ranked: Ranked, items: Ints, score: Floats, k: int | None) -> None:
        """`items` must be sorted by query and rank. `score` is equal only for tied items."""
        query = ranked.query[items]
        gain = ranked.gain[items]
        score = score[items]
        sizes = np.bincount(query)
        sizes = sizes[sizes > 0]
        self.starts = starts_of(sizes)
        self.query = np.repeat(np.arange(len(sizes)), sizes)
        self.gain = gain
        self.k = k or len(query)
        self.rank = np.arange(len(query)) - self.starts[self.query] + 1
        self.is_retrieved = (
            np.ones(len(items), bool) if ranked.is_retrieved is None else ranked.is_retrieved[items]
        )
        self.is_in_the_top = (self.rank <= self.k) & self.is_retrieved

        opens_a_tie = (self.rank == 1) | (score != np.roll(score, 1))
        tie = np.cumsum(opens_a_tie) - 1
        tie_start = np.flatnonzero(opens_a_tie)[tie]
        is_relevant = gain > 0
        relevant_before: Ints = np.cumsum(is_relevant) - is_relevant
        self.place_in_tie = np.arange(len(query)) - tie_start
        self.tie_size = np.bincount(tie)[tie]
        self.relevant_in_tie = np.bincount(tie[is_relevant], minlength=tie[-1] + 1)[tie]
        self.relevant_above_tie: Ints = relevant_before[tie_start] - relevant_before[self.starts][self.query]
        self.mean_gain = np.bincount(tie, gain)[tie] / self.tie_size
        self.chance_of_a_hit = self.is_in_the_top * self.relevant_in_tie / self.tie_size
        self.relevant_in_query = self.summed(is_relevant.astype(float))

    def summed(self, each: Floats) -> Floats:
        """Return the sum over each query's ranks."""
        return np.add.reduceat(each, self.starts)


def _average_precision(lists: _RankedLists) -> Floats:
    # Given a hit at this rank, the tie's other relevant items are spread evenly over its other ranks.
    share_of_others = (lists.relevant_in_tie - 1) / np.maximum(lists.tie_size - 1, 1)
    hits_so_far = lists.relevant_above_tie + 1 + lists.place_in_tie * share_of_others
    return ratio(lists.summed(lists.chance_of_a_hit * hits_so_far / lists.rank), lists.relevant_in_query)


def _reciprocal_rank(lists: _RankedLists) -> Floats:
    """Only the first tie with a relevant item matters. Equal ties in several queries are computed once."""
    firsts = (lists.place_in_tie == 0) & (lists.relevant_in_tie > 0) & (lists.relevant_above_tie == 0)
    firsts &= lists.is_retrieved
    ties = np.column_stack([lists.rank, lists.tie_size, lists.relevant_in_tie])[firsts]
    distinct, which = np.unique(ties, axis=0, return_inverse=True)
    values = np.array([_mean_reciprocal_rank(rank, size, hits, lists.k) for rank, size, hits in distinct])
    by_query = np.zeros(len(lists.starts))
    by_query[lists.query[firsts]] = values[which.ravel()]
    return by_query


def _mean_reciprocal_rank(first_rank: int, size: int, relevant: int, k: int) -> float:
    """Return the mean, over all orders of one tie, of 1 / the rank of its first relevant item."""
    places = np.arange(size - relevant + 1)
    chance_of_a_hit = relevant / (size - places)
    chance_of_none_before = np.cumprod(np.append(1, 1 - chance_of_a_hit[:-1]))
    ranks = first_rank + places
    return float((chance_of_none_before * chance_of_a_hit / ranks)[ranks <= k].sum())


def _precision(lists: _RankedLists) -> Floats:
    return lists.summed(lists.chance_of_a_hit / lists.k)


def _ndcg(lists: _RankedLists) -> Floats:
    discount = (lists.rank <= lists.k) / np.log2(lists.rank + 1)
    relevant = np.flatnonzero(lists.gain)
    ideal = np.zeros(len(lists.gain))
    best_first = relevant[np.lexsort((-lists.gain[relevant], lists.query[relevant]))]
    ideal[lists.rank <= lists.relevant_in_query[lists.query]] = lists.gain[best_first]
    return ratio(
        lists.summed(lists.mean_gain * discount * lists.is_retrieved), lists.summed(ideal * discount)
    )


@dataclass(frozen=True, kw_only=True)
class Ranking(Metric[WithRanks]):
    by_query: Callable[[_RankedLists], Floats]
    bounds: tuple[float, float] = SHARE
    lower_is_better: bool = False
    takes: tuple[str, ...] = ("k", "ties", "empty")
    needs_only_an_order: bool = True

    k: int | None = key(_RANK, None)
    ties: str = key(one_of("average", "gold-order", "trec"), "average")
    empty: str = key(one_of("zero", "skip"), "zero")

    def best_first(self, ranked: Ranked) -> tuple[Ints, Floats]:
        """Return the items by query and rank, and a number for each that is equal only for tied items."""
        if self.ties == "average":
            return np.lexsort((-ranked.score, ranked.query)), ranked.score
        if self.ties == "trec":  # trec_eval stores scores in single precision
            order = np.lexsort((-ranked.unit, -ranked.score.astype(np.float32), ranked.query))
        else:
            order = np.lexsort((-ranked.score, ranked.query))
        return order, ranked.unit.astype(float)

    def _of_queries(self, ranked: Ranked, items: Ints, score: Floats) -> tuple[Floats, Floats, Ints]:
        """Return each query's value, 1 if it counts towards the mean and else 0, and its first unit."""
        lists = _RankedLists(ranked, items, score, self.k)
        counts = (lists.relevant_in_query > 0) | (self.empty == "zero")
        return self.by_query(lists), counts.astype(float), ranked.unit[items[lists.starts]]

    def _of_all_queries(self, ranked: Ranked) -> tuple[Floats, Floats, Ints]:
        if self.name not in ranked.by_query:
            ranked.by_query[self.name] = self._of_queries(ranked, *self.best_first(ranked))
        return ranked.by_query[self.name]

    def of_each_query(self, ranked: Ranked) -> Floats:
        return self._of_all_queries(ranked)[0]

    def ranks(self, ranked: Ranked) -> Floats:
        """Return each item's rank within its query. Tied items share the mean of their ranks."""
        order, score = self.best_first(ranked)
        lists = _RankedLists(ranked, order, score, self.k)
        ranks = np.empty(len(order))
        shared = lists.rank - lists.place_in_tie + (lists.tie_size - 1) / 2
        ranks[order] = np.where(lists.is_retrieved, shared, np.inf)
        return ranks

    def compute(self, pair: WithRanks, weights: Weights) -> Floats:
        ranked = pair.ranked
        if ranked.are_queries_drawn_whole:
            values, counts, units = self._of_all_queries(ranked)
            total, queries = weights.part(np.arange(len(weights)), units).sums(values, counts)
            return total / queries
        order, score = self.best_first(ranked)
        means = []
        for row in weights.rows():
            drawn = np.repeat(order, row[ranked.unit[order]].astype(np.intp))
            values, counts, _ = self._of_queries(ranked, drawn, score)
            means.append(values.sum() / counts.sum())
        return np.array(means)

    def outcomes(self, pair: WithRanks) -> Floats | None:
        """Return each query's value at its first item, since runs differ only where those values differ."""
        ranked = pair.ranked
        if not ranked.are_queries_drawn_whole:
            return None
        outcomes = np.zeros(len(ranked.query))
        first_items = np.unique(ranked.query, return_index=True)[1]
        outcomes[first_items] = self.of_each_query(ranked).round(12)
        return outcomes

    def observations(self, pair: WithRanks) -> float | None:
        ranked = pair.ranked
        if not ranked.are_queries_drawn_whole:
            return float(np.count_nonzero(ranked.gain))
        return float(self._of_all_queries(ranked)[1].sum())

    def reference(self, pair: WithRanks) -> float:
        ranked = pair.ranked
        order, score = self.best_first(ranked)
        values = []
        is_retrieved = np.ones(len(order), bool) if ranked.is_retrieved is None else ranked.is_retrieved
        for _, group in groupby(order, ranked.query.__getitem__):
            items = list(group)
            retrieved = filter(is_retrieved.__getitem__, items)
            ties = [[ranked.gain[item] for item in tie] for _, tie in groupby(retrieved, score.__getitem__)]
            if ranked.gain[items].any():
                values.append(self._of_one_query(ties, sorted(ranked.gain[items], reverse=True)))
            elif self.empty == "zero":
                values.append(0)
        return fmean(values) if values else nan

    def _of_one_query(self, ties: list[list[float]], gains: list[float]) -> float:
        """Return one query's value from the gains of each tie, by counting the ways to place its hits."""
        ideal = sum(gain / log2(rank + 1) for rank, gain in enumerate(gains[: self.k], 1))
        relevant = sum(map(bool, gains))
        total = 0.0
        ranks_above = 0
        hits_above = 0
        for tie in ties:
            size = len(tie)
            hits = sum(map(bool, tie))
            mean_gain = fmean(tie)
            places_in_the_top = min(size, (self.k or len(gains)) - ranks_above) if hits else 0
            for place in range(places_in_the_top):
                rank = ranks_above + place + 1
                if self.family == "map":
                    pairs_of_hits = place * comb(hits, 2) / max(comb(size, 2), 1)
                    total += (hits / size * (hits_above + 1) + pairs_of_hits) / rank / relevant
                elif self.family == "mrr":
                    total += 0 if hits_above else comb(size - place - 1, hits - 1) / comb(size, hits) / rank
                elif self.family == "ndcg":
                    total += mean_gain / log2(rank + 1) / ideal
                else:
                    total += hits / size / (self.k or 1)
            ranks_above += size
            hits_above += hits
        return total

    def faults(self, known: Known) -> list[str]:
        if self.family == "precision_at" and self.k is None:
            return ["'precision_at' needs the option k, as in precision_at(k=10)."]
        if self.needs_scores and known.labels and known.usual_positive is None:
            return [
                f"{quoted(self.family)} needs the key 'positive', which is the label of the relevant items."
            ]
        return []


def catalogue(needs_scores: bool, of_class: type[Ranking] = Ranking) -> dict[str, Ranking]:
    formulas = {
        "map": ("MAP", _average_precision),
        "mrr": ("MRR", _reciprocal_rank),
        "precision_at": ("precision at rank", _precision),
        "ndcg": ("nDCG", _ndcg),
    }
    return {
        family: of_class(family=family, words=words, by_query=formula, needs_scores=needs_scores)
        for family, (words, formula) in formulas.items()
    }

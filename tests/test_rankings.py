"""Metrics over ranks, against pytrec_eval, scikit-learn and a mean over every order of the tied items."""

from itertools import permutations
from math import log2
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from sklearn.metrics import ndcg_score

import scorer

IN_TREC_EVAL = {
    "map": ({}, "map"),
    "map at 3": ({"k": 3}, "map_cut_3"),
    "mrr": ({}, "recip_rank"),
    "precision_at 5": ({"k": 5}, "P_5"),
    "ndcg": ({}, "ndcg"),
    "ndcg at 5": ({"k": 5}, "ndcg_cut_5"),
}


def judged(seed, queries, most):
    """Return graded documents with coarse scores, and with the relevant ones first."""
    rng = np.random.default_rng(seed)
    query = np.repeat(np.arange(queries), rng.integers(1, most + 1, queries))
    frame = pd.DataFrame(
        {
            "id": [f"d{n}" for n in rng.permutation(len(query))],
            "query": [f"q{n}" for n in query],
            "label": rng.choice(4, len(query), p=[0.6, 0.2, 0.1, 0.1]),
            "prediction": rng.integers(3, size=len(query)) / 2 + 0.25,
        }
    )
    return frame.sort_values("label", ascending=False, ignore_index=True)


def result(frame, metric, resamples=0, **layout):
    scored = scorer.score(
        frame[["id", "prediction"]],
        gold=frame[["id", "query", "label"]],
        kind="regression",
        metric=metric,
        keys={"gold_layout": {"query": "query", **layout}},
        verify=True,
        resamples=resamples,
    )
    assert scored.ok, scored.problems
    return scored.tasks["gold"]


@pytest.mark.parametrize("name", IN_TREC_EVAL)
@pytest.mark.parametrize("seed", range(3))
def test_trec_ties_equal_pytrec_eval(seed, name):
    frame = judged(seed, 15, 14)
    frame["prediction"] += np.random.default_rng(seed).integers(2, size=len(frame)) * 1e-10
    options, measure = IN_TREC_EVAL[name]
    qrels, run = (
        {
            query: dict(zip(rows.id, rows[column].tolist(), strict=True))
            for query, rows in frame.groupby("query")
        }
        for column in ("label", "prediction")
    )
    by_query = pytrec_eval.RelevanceEvaluator(qrels, {measure}).evaluate(run)
    score = result(frame, {"name": name.split()[0], "ties": "trec", **options}).score
    assert score == pytest.approx(fmean(values[measure] for values in by_query.values()))


def of_one_order(name, gains, k):
    def discounted(ordered):
        return sum(gain / log2(rank + 1) for rank, gain in enumerate(ordered[:k], 1))

    ranks = [rank for rank, gain in enumerate(gains[:k], 1) if gain]
    if not ranks:
        return 0
    return {
        "map": sum(hits / rank for hits, rank in enumerate(ranks, 1)) / np.count_nonzero(gains),
        "mrr": 1 / ranks[0],
        "precision_at": len(ranks) / k,
        "ndcg": discounted(gains) / discounted(sorted(gains, reverse=True)),
    }[name]


@pytest.mark.parametrize("empty", ["zero", "skip"])
@pytest.mark.parametrize("k", [2, 10])
@pytest.mark.parametrize("name", ["map", "mrr", "precision_at", "ndcg"])
def test_the_default_is_the_mean_over_all_orders(name, k, empty):
    frame = judged(k, 25, 6)
    means = []
    for _, rows in frame.groupby("query"):
        orders = permutations(zip(rows.prediction, rows.label, strict=True))
        ranked = ([gain for _, gain in sorted(order, key=lambda item: -item[0])] for order in orders)
        if empty == "zero" or rows.label.any():
            means.append(fmean(of_one_order(name, gains, k) for gains in ranked))
    metric = {"name": name, "k": k, "empty": empty}
    assert result(frame, metric).score == pytest.approx(fmean(means))
    assert result(frame[::-1], metric).score == pytest.approx(fmean(means))


def test_ndcg_of_one_long_query_equals_scikit_learns():
    frame = judged(0, 200, 9).assign(query="q")
    assert result(frame, "ndcg(k=300)").score == pytest.approx(
        ndcg_score([frame.label], [frame.prediction], k=300)
    )


@pytest.mark.parametrize("layout", [{}, {"cluster": False}])
@pytest.mark.parametrize("queries", [2, 8, 12])
def test_queries_are_resampled_whole(queries, layout):
    """Every query has the same average precision, which drawing single items would change."""
    rows = np.arange(2 * queries)
    frame = pd.DataFrame(
        {"id": rows, "query": rows // 2, "label": rows % 2, "prediction": 0.75 - rows % 2 / 2}
    )
    low, high = result(frame, "map", 200, **layout).ci
    assert (low, high) == pytest.approx(result(frame, "map", 50, **layout).ci)
    assert low + high == pytest.approx(1)

"""Bootstrap resamples, as the number of times that each unit is drawn.

They depend only on the seed and the number of units, so all runs, systems and tasks over the same
items share them. They come from PCG64's raw stream, which NumPy keeps the same in all its releases.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from scorer.align.items import Items
from scorer.base.arrays import Floats, Ints
from scorer.metrics.base import Metric
from scorer.metrics.weights import BLOCK_CELLS, Weights

T = TypeVar("T")
_MAX_CLUSTERS = 20_000  # with more clusters than this, fixed random groups of clusters are drawn instead
_GROUPS = 4_000
_DRAW_CELLS = 32_000  # how many numbers are drawn at once, so that they stay in the processor's cache


def _blocks(units: int, resamples: int, seed: int, precision: str) -> Iterator[Weights]:
    stream = np.random.PCG64([seed, units])
    block_rows = max(1, BLOCK_CELLS // units)
    draw_rows = max(1, _DRAW_CELLS // units)
    by_columns = precision == "float32" and block_rows >= resamples
    for start in range(0, resamples, block_rows):
        # Weights for counts are stored column-major, since each run selects the columns of its wrong units.
        block = np.empty((min(block_rows, resamples - start), units), precision, "F" if by_columns else "C")
        for first in range(0, len(block), draw_rows):
            rows = block[first : first + draw_rows]
            # The top 32 bits, scaled to the number of units.
            drawn = stream.random_raw(rows.shape)
            drawn >>= np.uint64(32)
            drawn *= np.uint64(units)
            drawn >>= np.uint64(32)
            cells = drawn.view(np.int64) + np.arange(len(rows))[:, None] * units
            rows[:] = np.bincount(cells.ravel(), minlength=rows.size).reshape(rows.shape)
        yield Weights(block)


@lru_cache(maxsize=16)
def _cached_blocks(units: int, resamples: int, seed: int, precision: str) -> tuple[Weights, ...]:
    return tuple(_blocks(units, resamples, seed, precision))


def weights(units: int, resamples: int, seed: int, precision: str = "float32") -> Iterable[Weights]:
    """Return the resamples, a block of rows at a time. If they fit in one block, they are cached."""
    if units * resamples > BLOCK_CELLS:
        return _blocks(units, resamples, seed, precision)
    return _cached_blocks(units, resamples, seed, precision)


@lru_cache(maxsize=4)
def _groups(clusters: int) -> Ints:
    """Return a random group for each cluster. The groups are of equal size, and always the same."""
    return np.argsort(np.random.PCG64(clusters).random_raw(clusters)) % _GROUPS


def drawn_together(items: Items) -> Ints | None:
    """Return each unit's cluster, or its group in a large set, or None where units are drawn one by one."""
    clusters = items.cluster_of_unit
    count = items.cluster_count or items.units
    if count <= _MAX_CLUSTERS:
        return clusters
    return _groups(count) if clusters is None else _groups(count)[clusters]


def resampled(metric: Metric[T], pairs: Sequence[T], items: Items, resamples: int, seed: int) -> Floats:
    """Return the mean of the runs' scores in each resample."""
    precision = "float32" if metric.whole_numbers else "float64"
    clusters = drawn_together(items)
    if clusters is None:
        blocks = weights(items.units, resamples, seed, precision)
    else:
        cluster_blocks = weights(int(clusters.max()) + 1, resamples, seed, precision)
        blocks = (Weights(block.drawn, clusters) for block in cluster_blocks)
    with np.errstate(all="ignore"):
        return np.concatenate(
            [np.mean([metric.compute(pair, block) for pair in pairs], axis=0) for block in blocks]
        )


@cache
def _thread_limiter() -> Callable[..., Any]:
    limit: Callable[..., Any] = ThreadpoolController().limit
    return limit


def one_thread() -> Any:
    """Return a context in which BLAS sums in one fixed order, and leaves the other cores to other workers."""
    return _thread_limiter()(limits=1)

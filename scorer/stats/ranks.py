"""Ranks, and the range of ranks that the pairwise tests leave open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isclose

import numpy as np

from scorer.base.arrays import Array, Flags, Floats, Ints
from scorer.stats.inference import ALPHA, Estimate
from scorer.stats.paired import p_values


def shared_ranks(best_first: Sequence[float]) -> list[int]:
    """Return ranks such as 1, 2, 2, 4. Scores that differ only by floating-point rounding share one."""
    ranks: list[int] = []
    for place, score in enumerate(best_first):
        tied = place > 0 and isclose(score, best_first[ranks[-1] - 1], rel_tol=1e-12)
        ranks.append(ranks[-1] if tied else place + 1)
    return ranks


def holm(p: Floats) -> Floats:
    """Return Holm's step-down adjusted p-values within each row. NaN is a test that was not made."""
    order = np.argsort(p, axis=1)
    tests_left = np.isfinite(p).sum(axis=1, keepdims=True) - np.arange(p.shape[1])
    in_order = np.maximum.accumulate(np.take_along_axis(p, order, axis=1) * tests_left, axis=1)
    adjusted = np.empty(p.shape)
    np.put_along_axis(adjusted, order, in_order.clip(max=1), axis=1)
    return adjusted


@dataclass(frozen=True, eq=False)
class Contest:
    """The rows of one table, best first, and the results of the pairwise tests between them."""

    ranks: Ints
    teams: Array
    p: Floats  # the uncorrected p-value of each pair of rows, or NaN if the pair was not tested

    @cached_property
    def _is_first(self) -> Flags:
        is_first: Flags = self.ranks == 1
        return is_first

    @cached_property
    def rivals(self) -> Flags:
        """The rows that could contest the lead, which are all rows of teams that are not in first place."""
        return ~np.isin(self.teams, self.teams[self._is_first])

    @cached_property
    def contesting(self) -> Flags:
        """The rivals that are not significantly worse than a leader, by the uncorrected test."""
        return self.rivals & (self.p[self._is_first] >= ALPHA).any(axis=0)

    @property
    def has_a_verified_lead(self) -> bool:
        """Whether the leader beats each rival. That needs no correction (Sood 2025, arXiv:2503.01065)."""
        return bool(self.rivals.any() and not self.contesting.any())

    def ranges(self) -> list[tuple[int, int]]:
        """Return each row's possible ranks, corrected for its own comparisons (Mogstad et al. 2023)."""
        differs = holm(self.p) < ALPHA
        best = 1 + np.tril(differs, -1).sum(axis=1)
        worst = len(differs) - np.triu(differs, 1).sum(axis=1)
        if self.has_a_verified_lead:
            leaders = self._is_first.sum()
            best = np.where(self._is_first, best, best.clip(min=leaders + 1))
            worst = np.where(self._is_first, leaders, worst)
        return list(zip(best.tolist(), worst.tolist(), strict=True))


def contest(best_first: Sequence[Estimate], teams: Sequence[str], is_minor: Sequence[bool]) -> Contest:
    """Test all pairs of rows, unless both are minor, such as checkpoints that are not a system's best."""
    ranks = np.array(shared_ranks([estimate.value for estimate in best_first]))
    p = p_values(best_first)
    p[ranks[:, None] == ranks] = 1
    p[np.outer(is_minor, is_minor)] = np.nan
    np.fill_diagonal(p, np.nan)
    return Contest(ranks, np.array(teams), p)

"""Student's t distribution, for arrays.

SciPy has it, but importing SciPy takes as long as scoring a whole submission. The tests check that this
module agrees with SciPy.
"""

from __future__ import annotations

from math import exp, inf, lgamma, pi, sqrt

import numpy as np
from numpy.typing import ArrayLike

from scorer.base.arrays import Floats

# Stands in for infinite degrees of freedom: the 97.5% point is then within 3e-7 of the normal one.
_MAX_FREEDOM = 1e7
_Z = 1.959963984540054  # the normal distribution's 97.5% point
_FISHER = (  # the series for Student's 97.5% point in powers of 1/ν (Abramowitz and Stegun 26.7.5)
    _Z,
    (_Z**3 + _Z) / 4,
    (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
    (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
)
_SERIES_SUFFICES = 40  # from this many degrees of freedom on, the series is accurate to 1e-8
_EVEN = np.arange(0.0, 800, 2)
_log_gamma = np.vectorize(lgamma, otypes=[float])


def _log_beta(half: Floats) -> Floats:
    """Return log B(half, 1/2). Large arguments use a series, because the two log gammas would cancel."""
    result: Floats = np.log(pi / half) / 2 + 1 / (8 * half) - 1 / (192 * half**3) + 1 / (640 * half**5)
    small = half < 50
    result[small] = _log_gamma(half[small]) + lgamma(0.5) - _log_gamma(half[small] + 0.5)
    return result


def _fraction(a: Floats, b: Floats, x: Floats) -> Floats:
    """Return the incomplete beta function's continued fraction (DLMF 8.17.22), by Lentz's method."""
    result = np.empty(len(x))
    unfinished = np.arange(len(x))
    upper = np.ones_like(x)
    lower = 1 / (1 - (a + b) * x / (a + 1))
    value = lower.copy()
    for m in range(1, 500):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for term in (even, odd):
            upper = 1 + term / upper
            lower = 1 / (1 + term * lower)
            value *= upper * lower
        result[unfinished] = value
        go_on = np.abs(upper * lower - 1) > 1e-14
        if not go_on.any():
            break
        unfinished = unfinished[go_on]
        a, b, x, upper, lower, value = (v[go_on] for v in (a, b, x, upper, lower, value))
    return result


def two_sided_p(t: ArrayLike, freedom: ArrayLike) -> Floats:
    """P(|T| ≥ |t|) = I_x(ν/2, 1/2) with x = ν / (ν + t²)."""
    half = np.minimum(np.atleast_1d(freedom), _MAX_FREEDOM) / 2
    odds = np.minimum(np.abs(np.atleast_1d(t)), 1e100) ** 2 / (2 * half)
    x = 1 / (1 + odds)
    rest = odds / (1 + odds)
    front = np.exp(-half * np.log1p(odds) - _log_beta(half)) * np.sqrt(rest)
    tail = x < (half + 1) / (half + 2.5)  # elsewhere the fraction of the complement converges faster
    a = np.where(tail, half, 0.5)
    b = np.where(tail, 0.5, half)
    part = front * _fraction(a, b, np.where(tail, x, rest)) / a
    p: Floats = np.where(tail, part, 1 - part)
    return p


def critical_value(freedom: float) -> float:
    """Return the t whose two-sided p is 0.05. Newton's method starts below it, and so cannot overshoot."""
    df = min(freedom, _MAX_FREEDOM)
    t = sum(term / df**power for power, term in enumerate(_FISHER))
    step = inf if df < _SERIES_SUFFICES else 0
    while step > 1e-4:  # the error left is about the square of the last step
        peak = exp(lgamma((df + 1) / 2) - lgamma(df / 2)) / sqrt(df * pi)
        density = peak * (1 + t * t / df) ** (-(df + 1) / 2)
        # This far from 0, the tail probability is a short power series (DLMF 8.17.8).
        terms = np.cumprod((df + 1 + _EVEN) / (df + 2 + _EVEN) * (df / (df + t * t)))
        step = t / df * (1 + float(terms.sum())) - 0.025 / density
        t += step
    return t

"""Goodness of fit. Classes run along the last axis."""

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats


def chi2(observed: ArrayLike, expected: ArrayLike) -> Floats:
    """Pearson's χ². A class with nothing expected and nothing seen adds nothing."""
    square = np.subtract(observed, expected, dtype=float) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.where(square == 0, 0, square / np.asarray(expected)).sum(axis=-1))


def g2(observed: ArrayLike, expected: ArrayLike) -> Floats:
    """Twice the log-likelihood ratio of a perfect fit to this one."""
    seen, excess = np.asarray(observed), np.subtract(observed, expected, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        # The excesses sum to zero. Subtracting each from its term keeps the digits.
        terms = np.where(seen > 0, seen * np.log1p(excess / np.asarray(expected)), 0) - excess
    return np.asarray(2 * terms.sum(axis=-1))


def tail(statistic: ArrayLike, df: int) -> Floats:
    """The chance of a larger χ² on `df` degrees of freedom."""
    x = np.asarray(statistic, dtype=float)
    if df == 2:  # as in every cross; importing SciPy would take longer than all the rest
        return np.asarray(np.exp(-x / 2))
    from scipy.special import chdtrc

    return np.asarray(chdtrc(df, x))


def p_value(statistic: float, df: int) -> float | None:
    """There is no test without a degree of freedom."""
    return float(tail(statistic, df)) if df > 0 else None


def describe(statistic: float, df: int, p: float | None) -> str:
    if p is None:
        return "No degree of freedom is left, so there is no test of fit."
    return f"χ² = {statistic:.5g} on {df} degree{'s' * (df > 1)} of freedom, P = {p:.4g}"

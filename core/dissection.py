"""Pearson's dissection of a frequency curve into two normal curves, by moments (1894).

Measure the two means from the mean of the whole. Let p be their product, s their sum, and
w = ps. The first three moments then fix the weights and variances, and the next two say

    2w² + 4κ₃w = κ₃² + 3κ₄p + 6p³
    2w³ − (5κ₃² + 4p³)w = 3κ₅p² − 20κ₃p³.

The first equation reduces the second to one that is linear in w. Putting that w back into the
first leaves the nonic in p.
"""

from dataclasses import dataclass
from math import comb

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core import display, polynomials
from core.arrays import Floats, frequencies, numbers
from core.checks import DataError
from core.curves import Mixture

NEGLIGIBLE = 1e-11  # a standardised cumulant no larger than this is rounding error


@dataclass(frozen=True, eq=False)
class Candidate:
    """What one negative real root of the nonic implies. A variance may be negative."""

    p: float
    weights: Floats
    means: Floats
    variances: Floats


@dataclass(frozen=True, eq=False)
class Dissection:
    cumulants: Floats  # κ₁ to κ₆
    roots: NDArray[np.complex128]  # all nine, in order of real part
    candidates: tuple[Candidate, ...]
    solutions: tuple[Mixture, ...]  # the admissible ones, nearest in the sixth moment first
    misses: tuple[float, ...]  # how far each solution's sixth moment is from the sample's
    reason: str  # why there is no solution, or which special case arose

    def __repr__(self) -> str:
        rows = [
            [f"{i}" if j == 0 else "", *component]
            for i, found in enumerate(self.solutions, 1)
            for j, component in enumerate(zip(found.weights, found.means, found.sds, strict=True))
        ]
        table = display.table(["solution", "weight", "mean", "sd"], rows) if rows else ""
        return f"{table}\n{self.reason}".strip()


def central_moments(values: ArrayLike, counts: ArrayLike | None = None) -> Floats:
    """The mean, then the second to the sixth moments about it."""
    x = numbers(values, "values").ravel()
    w = np.ones(len(x)) if counts is None else frequencies(counts).ravel()
    if w.shape != x.shape or not w.sum():
        raise DataError("there must be some values, and one count for each")
    n = w.sum()
    mean = w @ x / n
    deviations = x - mean
    deviations -= w @ deviations / n  # what rounding the mean has lost
    term, moments = w * deviations, [mean]
    for _ in range(5):
        term *= deviations
        moments.append(term.sum() / n)
    return np.array(moments)


def cumulants(central: Floats) -> Floats:
    mean, m2, m3, m4, m5, m6 = central
    sixth = m6 - 15 * m4 * m2 - 10 * m3**2 + 30 * m2**3
    return np.array([mean, m2, m3, m4 - 3 * m2**2, m5 - 10 * m3 * m2, sixth])


def moment(curve: Mixture, power: int, about: float = 0.0) -> float:
    means = curve.means - about
    terms = (
        comb(power, j) * np.prod(np.arange(1, j, 2)) * means ** (power - j) * curve.sds**j
        for j in range(0, power + 1, 2)
    )
    return float(curve.weights @ sum(terms))


def _w(k3: float, k4: float, k5: float) -> tuple[Floats, Floats]:
    """The numerator and denominator of w: two cubics in p, highest power first."""
    return np.array([-8 * k3, 3 * k5, 6 * k3 * k4, 2 * k3**3]), np.array([2, 0, 3 * k4, 4 * k3**2])


def nonic(kappa: Floats) -> Floats:
    """Its ten coefficients, highest power first, scaled so that the first is 8."""
    k3, k4, k5 = kappa[2:5]
    top, bottom = _w(k3, k4, k5)
    right = np.convolve([6, 0, 3 * k4, k3**2], np.convolve(bottom, bottom))
    left = np.convolve(top, 2 * top + 4 * k3 * bottom)
    return np.asarray(np.polysub(right, left) / 3)


def candidate(kappa: Floats, p: float) -> Candidate:
    k1, k2, k3, k4, k5 = kappa[:5]
    top, bottom = _w(k3, k4, k5)
    s = np.polyval(top, p) / (p * np.polyval(bottom, p))
    far = (s + np.copysign(np.sqrt(s * s - 4 * p), s)) / 2
    offsets = np.sort([far, p / far])
    weights = np.abs(offsets[::-1]) / np.ptp(offsets)
    return Candidate(p, weights, k1 + offsets, k2 + p - offsets * (k3 / p + s) / 3)


def equal_means(kappa: Floats) -> Candidate:
    """With no skewness and κ₄ > 0, only the sixth moment can separate the two variances."""
    k1, k2, _, k4, _, k6 = kappa
    middle = k6 / (10 * k4)
    offsets = middle + np.array([-1, 1]) * np.sqrt(middle**2 + k4 / 3)
    return Candidate(0.0, np.abs(offsets[::-1]) / np.ptp(offsets), np.full(2, k1), k2 + offsets)


def dissect(values: ArrayLike, counts: ArrayLike | None = None) -> Dissection:
    """Every pair of normal curves that has the first five moments of the data."""
    with np.errstate(over="ignore", invalid="ignore"):  # which `solve` reports
        kappa = cumulants(central_moments(values, counts))
    return solve(kappa)


def solve(kappa: Floats) -> Dissection:
    """The same, from the first six cumulants."""
    mean, variance = kappa[:2]
    if not (1e-100 < variance < 1e100 and np.isfinite(kappa).all()):
        raise DataError("moments need values that differ, on a scale between 1e-50 and 1e50")
    sd = np.sqrt(variance)
    unit = np.append(0, kappa[1:] / sd ** np.arange(2, 7))
    unit[np.abs(unit) < NEGLIGIBLE] = 0
    roots = polynomials.roots(nonic(unit))
    symmetric, k4 = unit[2] == unit[4] == 0, unit[3]
    if not symmetric:
        found = [candidate(unit, p) for p in roots.real[(roots.imag == 0) & (roots.real < 0)]]
        reason = ""
    elif k4 < 0:  # the nonic is p³(2p² + κ₄)(2p² + 3κ₄)², and only the middle factor is of use
        found = [candidate(unit, -np.sqrt(-k4 / 2))]
        reason = "The data are symmetric and flat-topped, so the two curves are mirror images."
    elif k4 > 0:
        found = [equal_means(unit)]
        reason = "The data are symmetric and peaked, so the two curves share one mean."
    else:
        found, reason = [], "The first five moments are those of a single normal curve."
    found = [
        Candidate(c.p * variance, c.weights, mean + sd * c.means, c.variances * variance)
        for c in found
    ]
    curves = [
        Mixture(c.weights, c.means, np.sqrt(c.variances)) for c in found if c.variances.min() > 0
    ]
    if found and not curves:
        reason += " No solution is admissible: each one gives a curve a negative variance."
    elif not found and not symmetric:
        reason = "There is no solution: the nonic has no negative real root."
    # The lower moments agree, so the sixth misses by the same amount about any origin.
    _, k2, k3, k4, _, k6 = kappa
    sixth = k6 + 15 * k4 * k2 + 10 * k3**2 + 15 * k2**3
    misses = {curve: float(abs(moment(curve, 6, mean) - sixth)) for curve in curves}
    best = tuple(sorted(curves, key=misses.__getitem__))
    ordered = tuple(misses[curve] for curve in best)
    return Dissection(kappa, roots * variance, tuple(found), best, ordered, reason.strip())

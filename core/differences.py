"""Derivatives of a user's class probabilities, by finite differences."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats

REFUSALS = (ArithmeticError, ValueError, AssertionError)  # how functions refuse a point
VANISHED = 1e-300  # stands for a probability, far in a tail, that has been rounded to zero


@dataclass(frozen=True)
class Expansion:
    value: Floats  # (classes,)
    slopes: Floats  # (classes, parameters), good to about twelve digits
    bends: Floats  # (parameters, parameters, classes), good to about six


@np.errstate(all="ignore")
def expand(probabilities: Callable[[Floats], ArrayLike], at: Floats, classes: int) -> Expansion:
    """The value is NaN at a point where the function fails."""

    def p(shift: Floats | float) -> Floats:
        try:
            result = np.ravel(probabilities(at + shift))
        except REFUSALS:
            return np.full(classes, np.nan)
        return np.full(classes, np.nan) if np.iscomplexobj(result) else result.astype(float)

    centre, size = p(0.0), len(at)
    slopes, bends = np.zeros((classes, size)), np.zeros((size, size, classes))
    if not np.isfinite(centre).all():
        return Expansion(centre, slopes, bends)
    shifts = np.diag(2 ** np.floor(np.log2(1e-3 * np.maximum(np.abs(at), 1))))  # they add exactly
    vanished = np.abs(centre) < 1e-15
    for i, shift in enumerate(shifts):
        near = _probe(p, centre, shift)
        change = (near[0] - 8 * near[1] + 8 * near[2] - near[3]) / 12
        slopes[:, i] = 0 if (np.abs(change) <= 1e-13 * np.abs(centre)).all() else change / shift[i]
        if not slopes[:, i].any() and shift[i] < 1e-11 * abs(at[i]):  # no room for a step
            centre[:] = np.nan
        bends[i, i] = (near[1] + near[2]) / shift[i] ** 2
        vanished &= (np.abs(near) < 1e-15).all(axis=0)
    for i, j in combinations(range(size), 2):
        both, h, k = shifts[i] + shifts[j], shifts[i, i], shifts[j, j]
        mixed = p(both) + p(-both) - 2 * centre - bends[i, i] * h**2 - bends[j, j] * k**2
        bends[i, j] = bends[j, i] = np.nan_to_num(mixed) / (2 * h * k)
    vanished &= centre <= 0
    centre[vanished], slopes[vanished] = VANISHED, 0
    return Expansion(centre, slopes, bends)


def _probe(p: Callable[[Floats], Floats], centre: Floats, shift: Floats) -> Floats:
    """How the classes move over ±1 and ±2 steps. Parameters come in any units, so `shift` is
    first lengthened until some class moves, then shortened until none moves by over 0.5%."""
    for _ in range(25):
        if not (np.abs(p(shift) - centre) < 1e-5 * np.abs(centre)).all():
            break
        shift *= 4
    for _ in range(100):
        near = np.array([p(multiple * shift) - centre for multiple in (-2, -1, 1, 2)])
        if (np.abs(near) <= 5e-3 * (np.abs(centre) + 1e-4)).all():
            break
        shift /= 4
    return near

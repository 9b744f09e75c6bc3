"""Derivatives of a user's class probabilities, by finite differences."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats


@dataclass(frozen=True)
class Expansion:
    value: Floats  # (classes,)
    slopes: Floats  # (classes, parameters), good to about twelve digits
    bends: Floats  # (parameters, parameters, classes), good to about six


def expand(probabilities: Callable[[Floats], ArrayLike], at: Floats) -> Expansion:
    """Everything is NaN at a point where the function fails."""

    def p(shift: Floats | float) -> Floats:
        try:
            with np.errstate(all="ignore"):
                result = np.asarray(probabilities(at + shift))
        except (ArithmeticError, ValueError, AssertionError):  # how functions refuse a point
            return np.array([np.nan])
        return np.array([np.nan]) if np.iscomplexobj(result) else result.astype(float)

    centre, size = p(0.0), len(at)
    slopes, bends = np.full((centre.size, size), np.nan), np.zeros((size, size, centre.size))
    if not np.isfinite(centre).all():
        return Expansion(centre, slopes, bends)
    shifts = np.diag(1e-3 * np.maximum(np.abs(at), 1))
    for i, shift in enumerate(shifts):
        # Parameters come in any units: shorten the step until no class moves by more than 0.5%.
        for _ in range(40):
            near = [p(multiple * shift) - centre for multiple in (-2, -1, 1, 2)]
            if (np.abs(near) <= 5e-3 * (np.abs(centre) + 1e-4)).all():
                break
            shift /= 4
        change = (near[0] - 8 * near[1] + 8 * near[2] - near[3]) / 12
        slopes[:, i] = 0 if (np.abs(change) < 1e-15).all() else change / shift[i]
        bends[i, i] = (near[1] + near[2]) / shift[i] ** 2
    for i, j in combinations(range(size), 2):
        both, h, k = shifts[i] + shifts[j], shifts[i, i], shifts[j, j]
        mixed = p(both) + p(-both) - 2 * centre - bends[i, i] * h**2 - bends[j, j] * k**2
        bends[i, j] = bends[j, i] = np.nan_to_num(mixed) / (2 * h * k)
    return Expansion(centre, slopes, bends)

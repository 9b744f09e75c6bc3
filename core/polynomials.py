"""Roots of a polynomial, whose coefficients run from the highest power down."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core import newton
from core.arrays import Floats


def approximations(polynomial: Floats, start: ArrayLike) -> Iterator[Floats]:
    """By Newton's method."""
    slope = np.polyder(polynomial)

    def curve(x: Floats) -> tuple[Floats, Floats]:
        return np.asarray(np.polyval(polynomial, x)), np.asarray(np.polyval(slope, x))

    return newton.steps(curve, np.asarray(start, dtype=float))


def roots(polynomial: Floats) -> NDArray[np.complex128]:
    """Eigenvalues of the companion matrix, with the simple real ones polished."""
    found = np.sort_complex(np.roots(polynomial))
    with np.errstate(all="ignore"):
        polished = next(approximations(polynomial, found.real))
    simple = (found.imag == 0) & (np.abs(polished - found.real) < 1e-6 * np.abs(found.real))
    return np.where(simple, polished, found)

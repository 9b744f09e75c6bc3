"""The few tools that the authors had, for replaying their arithmetic."""

from collections.abc import Callable
from decimal import ROUND_DOWN
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from core import goodness, polynomials
from core.arrays import Floats
from core.curves import Mixture
from replications.ledger import printed


def rounded(x: float, places: int) -> float:
    """In decimals, with halves going up."""
    return float(printed.to_places(x, places))


def each_rounded(values: ArrayLike, places: int) -> Floats:
    return np.array([rounded(x, places) for x in np.asarray(values)])


def truncated(x: float, places: int) -> float:
    return float(printed.to_places(x, places, ROUND_DOWN))


def elderton(chi2: float, n_prime: int, places: int) -> tuple[float, float, float]:
    """The two entries on either side of χ², and the straight line between them.

    The table has a row for each whole χ², and n′ is one more than the degrees of freedom. Its
    entries are recomputed here, not copied.
    """
    below = int(chi2)
    first, second = each_rounded(goodness.tail([below, below + 1], n_prime - 1), places)
    return first, second, first + (chi2 - below) * (second - first)


def newton_steps(polynomial: Floats, start: float, count: int) -> list[float]:
    return [float(x) for x in islice(polynomials.approximations(polynomial, start), count)]


def em(
    x: Floats, counts: Floats, tolerance: float, *, equal_variance: bool = False
) -> list[Mixture]:
    """Two normal curves after each round of EM, started and stopped as the crab notebook's is.

    The start is the split below the median. Rounds go on until |ΔL|/(1 + |L|) is under
    `tolerance`, and then there is one more.
    """
    below = x < x[counts.cumsum().searchsorted(counts.sum() / 2)]
    shares, path = np.column_stack([below, ~below]).astype(float), []
    last, settled = -np.inf, False
    while True:
        held = shares * counts[:, None]
        sizes = held.sum(axis=0)
        means = x @ held / sizes
        squares = (held * (x[:, None] - means) ** 2).sum(axis=0)
        variances = np.full(2, squares.sum() / sizes.sum()) if equal_variance else squares / sizes
        path.append(Mixture(sizes / sizes.sum(), means, np.sqrt(variances)))
        if settled:
            return path
        parts = path[-1].parts(x)
        shares, loglik = (
            parts / parts.sum(axis=1, keepdims=True),
            counts @ np.log(parts.sum(axis=1)),
        )
        last, settled = loglik, abs(loglik - last) / (1 + abs(loglik)) < tolerance


def propagated(result: Callable[[Floats], Floats], inputs: Floats, errors: Floats) -> Floats:
    """The most that errors of these sizes in the inputs can move each result, to first order."""
    shifts = np.diag(errors) * 1000  # magnified, to stand clear of our own rounding
    moves = [np.abs(result(inputs + shift) - result(inputs - shift)) / 2000 for shift in shifts]
    return np.asarray(np.sum(moves, axis=0))


def one_digit_apart(text: str, right: float) -> bool:
    """Whether a slip in a single character turns the right value into the printed text."""
    wrong, mended = (printed.like(x, text).lstrip("+") for x in (float(printed.value(text)), right))
    return len(wrong) == len(mended) and sum(map(str.__ne__, wrong, mended)) == 1

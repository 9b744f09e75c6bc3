"""Newton's method, on a whole batch of problems at once: the one optimiser and root finder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from core.arrays import Flags, Floats, Indices

Curve = Callable[[Floats], tuple[Floats, Floats]]  # x -> height, slope


def steps(curve: Curve, x: Floats) -> Iterator[Floats]:
    """Newton's successive approximations to a root."""
    while True:
        height, slope = curve(x)
        x = x - height / slope
        yield x


def root(curve: Curve, x: Floats) -> Floats:
    """The root of a convex or concave curve, from the side on which no step can overshoot."""
    for closer in islice(steps(curve, x), 100):
        settled = (np.abs(closer - x) <= 1e-9 * np.abs(x)).all()  # the next error is its square
        x = closer
        if settled:
            break
    return x


@dataclass(frozen=True)
class Surface:
    """A criterion and its derivatives at each point of a batch, which runs along the first axis."""

    value: Floats  # NaN or -inf outside the valid region
    gradient: Floats
    curvature: Floats  # minus the Hessian
    stiffness: Floats  # a positive stand-in for its diagonal, which sets each parameter's scale


@dataclass(frozen=True)
class Maxima:
    at: Floats
    value: Floats
    curvature: Floats
    converged: Flags


def maximise(
    criterion: Callable[[Floats, Indices], Surface],
    starts: Floats,
    *,
    lower: Floats | float = -np.inf,
    upper: Floats | float = np.inf,
    damping: float = 0.0,
    tolerance: float = 1e-12,
    rounds: int = 200,
    abandon: Callable[[Maxima, Indices], Flags] | None = None,
) -> Maxima:
    """Climb from each row of `starts` until a Newton step promises less than `tolerance`.

    `criterion` gets the points and their rows in the batch. A step that loses, or leaves the
    valid region, is tried again with more damping (Levenberg and Marquardt). `abandon` picks out
    those of the rows still climbing that are not worth finishing.
    """
    at = np.array(starts, dtype=float)
    rows = np.arange(len(at))
    damp = np.full(len(at), damping)
    with np.errstate(all="ignore"):
        now = criterion(at, rows)
        found = Maxima(at, now.value, now.curvature, np.zeros(len(at), dtype=bool))
        rows = rows[np.isfinite(now.value)]
        for _ in range(rounds):
            if not len(rows):
                break
            here, slope, height, ridge = at[rows], now.gradient[rows], now.value[rows], damp[rows]
            held = np.where(slope > 0, here >= upper, here <= lower)
            unit = ~held / np.sqrt(now.stiffness[rows])
            step = unit * _solve(now.curvature[rows], unit, ridge + 1e-13, slope * unit)
            promise = np.vecdot(step, slope) / 2
            trial = np.minimum(np.maximum(here + step, lower), upper)
            new = criterion(trial, rows)

            noise = 1e-14 * np.abs(height)
            gain = new.value - height + noise
            better = gain >= 0
            won = rows[better]
            at[won], now.value[won] = trial[better], new.value[better]
            now.gradient[won], now.stiffness[won] = new.gradient[better], new.stiffness[better]
            now.curvature[won] = new.curvature[better]
            relax = np.where(gain > promise / 2, 0.2, 1.0)
            damp[rows] = np.where(better, ridge * relax, np.maximum(ridge * 6, FIRST_DAMPING))

            done = promise * (1 + ridge * CAUTION) < tolerance + noise
            found.converged[rows] = done
            rows = rows[~done]
            if abandon is not None and len(rows):
                rows = rows[~abandon(found, rows)]
    return found


FIRST_DAMPING = 1e-3
CAUTION = 100  # a damped step understates what is left to gain along a flat ridge


def _solve(curvature: Floats, unit: Floats, ridge: Floats, slope: Floats) -> Floats:
    """Solve (scaled curvature + ridge) step = slope, by elimination across the batch.

    Where the surface curves the wrong way a pivot is negative. Taking its size instead keeps
    every step uphill, and leads away from saddles.
    """
    size = slope.shape[1]
    unit = np.ascontiguousarray(unit.T)
    system = np.empty((size, size + 1, len(slope)))
    np.multiply(curvature.transpose(1, 2, 0), unit[:, None] * unit, out=system[:, :size])
    system[:, size] = slope.T
    for i in range(size):
        row = system[i, i + 1 :]
        scaled = row / (np.abs(system[i, i] + ridge) + ridge)
        system[i + 1 :, i + 1 :] -= row[:-1, None] * scaled
        row[...] = scaled
    step = system[:, size]
    for i in range(size - 1, 0, -1):
        step[:i] -= system[:i, i] * step[i]
    return step.T

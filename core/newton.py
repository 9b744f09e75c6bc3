"""Newton's method, on a whole batch of problems at once: the one optimiser and root finder."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from core.arrays import Flags, Floats, Indices

Curve = Callable[[Floats], tuple[Floats, Floats]]  # x -> height, slope
Move = Callable[[Floats, Floats], Floats]  # points, steps -> where they lead

FIRST_DAMPING, LEAST_DAMPING = 1e-3, 1e-7  # after a step that loses
VALLEY = 3e-4  # so little damping means long steps along a ridge, which fall off where it bends
CAUTION = 1000  # a damped step understates what is left to gain along a flat ridge
NEAR_TOP = 1e-5  # still to gain
FEW = 8  # problems for each parameter, past which a batch is solved sooner all at once


def steps(curve: Curve, x: Floats) -> Iterator[Floats]:
    """Newton's successive approximations to a root, without end.

    Parameters
    ----------
    curve : callable
        From x to the curve's height and slope there.
    x : ndarray
        Where to start each problem of a batch.

    Examples
    --------
    >>> next(steps(lambda x: (x * x - 2, 2 * x), np.array([1.0])))
    array([1.5])
    """
    while True:
        height, slope = curve(x)
        x = x - height / slope
        yield x


def root(curve: Curve, x: Floats) -> Floats:
    """The root of a convex or concave curve, from the side on which no step can overshoot.

    The parameters are those of `steps`.

    >>> root(lambda x: (x * x - 2, 2 * x), np.array([2.0]))
    array([1.41421356])
    """
    for closer in islice(steps(curve, x), 100):
        settled = (np.abs(closer - x) <= 1e-9 * np.abs(x)).all()  # the next error is its square
        x = closer
        if settled:
            break
    return x


@dataclass(frozen=True)
class Surface:
    """A criterion and its derivatives at each point of a batch, which runs along the first axis.

    Attributes
    ----------
    value : ndarray
        NaN or −inf outside the valid region.
    gradient, curvature : ndarray
        The curvature is minus the Hessian.
    stiffness : ndarray
        A positive stand-in for the curvature's diagonal, which sets each parameter's scale.
    """

    value: Floats
    gradient: Floats
    curvature: Floats
    stiffness: Floats

    def __getitem__(self, rows: Flags) -> Surface:
        return Surface(*(part[rows] for part in vars(self).values()))

    def __setitem__(self, rows: Flags, other: Surface) -> None:
        for part, new in zip(vars(self).values(), vars(other).values(), strict=True):
            part[rows] = new


@dataclass(frozen=True)
class Maxima:
    """For each start: where the climb ended (`at`), its `value`, and whether it `converged`."""

    at: Floats
    value: Floats
    converged: Flags


def maximise(
    criterion: Callable[[Floats, Indices], Surface],
    starts: Floats,
    *,
    lower: Floats | float = -np.inf,
    upper: Floats | float = np.inf,
    tolerance: float = 1e-12,
    rounds: int = 200,
    damping: float = 0,
    move: Move | None = None,
    abandon: Callable[[Maxima, Indices], Flags] | None = None,
) -> Maxima:
    """Climb from each row of `starts` until a Newton step promises less than `tolerance`.

    A step that loses, or leaves the valid region, is tried again with more damping (Levenberg and
    Marquardt).

    Parameters
    ----------
    criterion : callable
        From points, and their rows in the batch, to a `Surface`.
    starts : ndarray, shape (problems, parameters)
    lower, upper : ndarray or float
        Bounds on each parameter.
    tolerance : float
        In the criterion's units.
    rounds : int
        The most steps to try.
    damping : float
        Of the first step, as a share of the stiffness.
    move : callable, optional
        From points and steps to new points, if the derivatives are in local coordinates. It is
        trusted to follow the ridges, and to keep within the valid region.
    abandon : callable, optional
        Given all that has been found and the rows still climbing, it picks out those that are not
        worth finishing.

    Returns
    -------
    Maxima

    Examples
    --------
    >>> def hill(x, rows):
    ...     bend = np.exp(x)
    ...     return Surface((2 * x - bend)[:, 0], 2 - bend, bend[:, None], bend.copy())
    >>> maximise(hill, np.zeros((1, 1))).at.round(6)
    array([[0.693147]])
    """
    points = np.array(starts, dtype=float)
    rows, damp = np.arange(len(points)), np.full(len(points), damping / 2)
    step = partial(_step, lower=lower, upper=upper, move=move)
    with np.errstate(all="ignore"):
        now = criterion(points, rows)
        found = Maxima(points.copy(), now.value.copy(), np.zeros(len(points), dtype=bool))
        going = np.isfinite(now.value)
        for _ in range(rounds):
            if np.count_nonzero(going) < len(rows):
                rows, points, damp, now = rows[going], points[going], damp[going], now[going]
            if not len(rows):
                break
            trial, promise = step(points, now, damp)
            noise = 1e-14 * np.abs(now.value)
            done = promise * (1 + damp * CAUTION) < tolerance + noise
            if move and np.count_nonzero(done) == len(rows):  # the last step needs no check
                found.at[rows], found.value[rows] = trial, now.value + promise
                found.converged[rows] = True
                break
            new = criterion(trial, rows)
            if not move:  # before judging a step that fell off a ridge, climb back up its side
                off = (new.value - now.value < promise / 2) & (damp > 0) & (damp < VALLEY) & ~done
                if np.count_nonzero(off):
                    back = step(trial[off], new[off], 30 * damp[off] + VALLEY / 3)[0]
                    trial[off], new[off] = back, criterion(back, rows[off])

            gain = new.value - now.value + noise
            lost = ~(gain >= 0)
            damp[gain > promise / 2] /= 3
            if move:  # near the top, damping would only cost digits
                damp[(gain > promise / 2) & (promise < NEAR_TOP)] /= 100
            if np.count_nonzero(lost):
                least = np.where(damp[lost], LEAST_DAMPING, FIRST_DAMPING)
                damp[lost] = np.maximum(damp[lost] * 6, least)
                trial[lost], new[lost] = points[lost], now[lost]
            points, now = trial, new

            found.at[rows], found.value[rows], found.converged[rows] = points, now.value, done
            going = ~done if abandon is None else ~(done | abandon(found, rows))
    return found


def _step(
    points: Floats,
    now: Surface,
    damp: Floats,
    lower: Floats | float,
    upper: Floats | float,
    move: Move | None,
) -> tuple[Floats, Floats]:
    """Where a damped Newton step leads, and the gain that it promises."""
    free = 1 if move else np.where(now.gradient > 0, points < upper, points > lower)
    unit = free / np.sqrt(now.stiffness)
    step = unit * _solve(now.curvature, unit, damp + 1e-13, now.gradient * unit)
    promise = np.vecdot(step, now.gradient) / 2
    if move:
        return move(points, step), promise
    aim = points + step
    trial = np.minimum(np.maximum(aim, lower), upper)
    stopped = np.abs(trial - aim) > 0
    if stopped.any():  # hold those parameters at their bounds, and solve again for the others
        rows = stopped.any(axis=1)
        held, curvature = stopped[rows], now.curvature[rows]
        moved, unit = np.where(held, trial[rows], points[rows]), unit[rows] * ~held
        slope = now.gradient[rows] - np.vecdot(curvature, (moved - points[rows])[:, None])
        moved += unit * _solve(curvature, unit, damp[rows] + 1e-13, slope * unit)
        trial[rows] = np.minimum(np.maximum(moved, lower), upper)
    return trial, promise


def _solve(curvature: Floats, unit: Floats, ridge: Floats, slope: Floats) -> Floats:
    """Solve (scaled curvature + twice the ridge) step = slope.

    LAPACK takes the problems one at a time, and elimination one parameter at a time, so each is
    the quicker where it has the fewer turns to take. Only elimination copes away from a peak.
    """
    count, size = slope.shape
    if count <= FEW * size:
        system = np.multiply(curvature, unit[:, None] * unit[:, :, None], order="C")
        system.reshape(count, size * size)[:, :: size + 1] += 2 * ridge[:, None]
        try:
            np.linalg.cholesky(system)
            return np.asarray(np.linalg.solve(system, slope[..., None])[..., 0], dtype=float)
        except np.linalg.LinAlgError:
            pass
    return _eliminate(curvature, unit, ridge, slope)


def _eliminate(curvature: Floats, unit: Floats, ridge: Floats, slope: Floats) -> Floats:
    """Where the surface curves the wrong way a pivot is negative. Taking its size instead keeps
    every step uphill, and leads away from saddles."""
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

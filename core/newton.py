"""The one optimiser: damped Newton ascent on a batch of problems at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Indices

# (points, the rows of the batch that they belong to) -> value, gradient, Hessian.
# A point outside the valid region has a value of NaN or -inf.
Criterion = Callable[[Floats, Indices], tuple[Floats, Floats, Floats]]


@dataclass(frozen=True)
class Maxima:
    at: Floats
    value: Floats
    hessian: Floats
    converged: Flags


def maximise(
    criterion: Criterion,
    starts: Floats,
    *,
    lower: Floats | float = -np.inf,
    upper: Floats | float = np.inf,
    tolerance: float = 1e-12,
    rounds: int = 200,
) -> Maxima:
    """Climb from each row of `starts` until a Newton step promises less than `tolerance`.

    A step that loses, or leaves the valid region, is tried again with more damping (Marquardt).
    """
    at = np.array(starts, dtype=float)
    rows = np.arange(len(at))
    identity = np.eye(at.shape[1])
    damping, converged = np.zeros(len(at)), np.zeros(len(at), dtype=bool)
    with np.errstate(all="ignore"):
        value, gradient, hessian = criterion(at, rows)
        rows = rows[np.isfinite(value)]
        for _ in range(rounds):
            if not len(rows):
                break
            here, slope = at[rows], gradient[rows]
            free = ~((here <= lower) & (slope <= 0) | (here >= upper) & (slope >= 0))
            slope = slope * free
            curvature = -hessian[rows] * free[:, :, None] * free[:, None, :]
            scale = np.abs(curvature.diagonal(axis1=1, axis2=2))
            ridge = np.where(scale > 0, scale, 1) * (damping[rows, None] + 1e-13)
            system = curvature + ridge[:, :, None] * identity
            step = np.linalg.solve(system, slope[:, :, None])[:, :, 0]
            promise = (step * slope).sum(axis=1) / 2
            trial = np.clip(here + step, lower, upper)
            new = criterion(trial, rows)
            noise = 1e-14 * np.abs(value[rows])
            better = (promise >= 0) & (new[0] >= value[rows] - noise)
            won = rows[better]
            at[won], value[won], gradient[won], hessian[won] = (a[better] for a in (trial, *new))
            converged[rows] = (promise >= 0) & (promise * (1 + damping[rows]) < tolerance + noise)
            damping[rows] = np.where(
                better, damping[rows] / 10, np.maximum(damping[rows] * 8, 0.01)
            )
            rows = rows[~converged[rows]]
    return Maxima(at, value, hessian, converged)

"""Whether the default fit of a mixture reaches the maximum, and whether its intervals cover."""

from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

import numpy as np

from benchmarks import data, reference
from benchmarks.measure import Row, Table
from core import mixture
from core.arrays import Floats
from core.curves import Mixture

SEEDS = range(10_000, 10_500)  # the search's constants were chosen on seeds below 2,500
STARTS = 40
SAMPLES = 2000
Z95 = 1.959964


def _lead(seed: int) -> tuple[float, float]:
    """Of the product over the best random start with no spike, and over the best of them all."""
    x, k = data.random_mixture(seed)
    ours = reference.loglik(x, mixture.fit(x, k))
    found = reference.maxima(x, k, STARTS, np.random.default_rng([seed, 1]))
    heights = {curve: reference.loglik(x, curve) for curve in found}
    ranked = sorted(found, key=heights.__getitem__, reverse=True)
    sound = next((heights[c] for c in ranked if not reference.degenerate(x, c)), -np.inf)
    return ours - sound, ours - max(heights.values(), default=-np.inf)


@cache
def _leads() -> Floats:
    with ProcessPoolExecutor() as pool:
        return np.array(list(pool.map(_lead, SEEDS, chunksize=10))).T


def _share(column: int, least: float, goal: str) -> list[str]:
    reached = _leads()[column] > least
    return [f"{reached.sum()} of {len(SEEDS)} ({reached.mean():.1%})", goal]


def _coverage(curve: Mixture, n: int) -> list[str]:
    def covered(seed: int) -> Floats:
        fit = mixture.fit(data.draw(curve, n, seed), len(curve.means))
        misses = [fit.weights - curve.weights, fit.means - curve.means, fit.sds - curve.sds]
        return np.asarray(
            np.abs(misses) < Z95 * np.array([fit.se.weights, fit.se.means, fit.se.sds])
        )

    rates = np.mean([covered(seed) for seed in range(SAMPLES)], axis=0)
    return [f"{rates.min():.1%} to {rates.max():.1%}", "93% to 97%"]


THREE = data.mixture((0.25, 0, 1), (0.45, 7, 1.2), (0.3, 13, 0.6))
QUALITY = Table(
    "Quality",
    ["Study", "Result", "Goal"],
    [
        Row(f"Within 0.01 of the best of {STARTS} starts", partial(_share, 0, -0.01, "99.5%")),
        Row("Better than that best by more than 0.01", partial(_share, 0, 0.01, "")),
        Row("Within 0.01, were the starts allowed spikes", partial(_share, 1, -0.01, "")),
        Row("Coverage, 2 components, n = 500", partial(_coverage, data.SEPARATED, 500)),
        Row("Coverage, 3 components, n = 2,000", partial(_coverage, THREE, 2000)),
    ],
)

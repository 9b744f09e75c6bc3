"""A rival search for mixtures that shares no code with the product: SciPy's, from random starts.

The rule of docs/mixtures.md is written out afresh here, for values that are not tied.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from scipy.stats import norm

from core.arrays import Floats
from core.curves import Mixture


def loglik(x: Floats, curve: Mixture) -> float:
    """The log-density, summed directly over every value. A point mass is spread over one step."""
    smooth, total = curve.sds > 0, 0.0
    for weight, value in zip(curve.weights[~smooth], curve.means[~smooth], strict=True):
        total += (x == value).sum() * np.log(weight / np.diff(np.unique(x)).min())
    x = x[~np.isin(x, curve.means[~smooth])]
    for piece in np.array_split(x, 1 + len(x) // 100_000):
        parts = norm.logpdf(piece[:, None], curve.means[smooth], curve.sds[smooth])
        total += logsumexp(parts, b=curve.weights[smooth], axis=1).sum()
    return float(total)


def score(x: Floats, curve: Mixture) -> tuple[float, float]:
    """The log-likelihood less the charges for point masses, and the whole score."""
    least = np.diff(np.unique(x)).min() / np.sqrt(2 * np.pi)
    height = loglik(x, curve) - (curve.sds == 0).sum() * np.log(len(x) * x.std() / least)
    return height, height + 2 * np.log(curve.sds[curve.sds > 0] / x.std()).sum()


def improves(x: Floats, curve: Mixture, fewer: Mixture) -> bool:
    """Whether the rule lets this fit replace one with fewer components."""
    (height, whole), (old_height, old_whole) = score(x, curve), score(x, fewer)
    doubled = old_whole + 2 * np.log(fewer.sds.max() / x.std())
    return bool(height > old_height + 1e-3 and whole > doubled - np.log(len(x)))


def climb(x: Floats, start: Mixture) -> Mixture | None:
    """The maximum above `start`, by L-BFGS-B on every value, or None if it reaches none."""
    k, least = len(start.means), np.log(1e-6 * x.std())

    def loss(at: Floats) -> tuple[float, Floats]:
        logits, means, log_sds = at.reshape(3, k, 1)
        weights = np.exp(logits) / np.exp(logits).sum()
        z = (x - means) * np.exp(-log_sds)
        parts = np.exp(-np.minimum(z * z, 1000) / 2) * (weights * np.exp(-log_sds))
        density = parts.sum(axis=0)
        parts /= density
        held, first = parts.sum(axis=1), parts * z
        slopes = [
            held - len(x) * weights[:, 0],
            first.sum(axis=1) * np.exp(-log_sds[:, 0]),
            np.vecdot(first, z) - held,
        ]
        return -float(np.log(density).sum()), -np.concatenate(slopes)

    found = minimize(
        loss,
        np.concatenate([np.log(start.weights), start.means, np.log(start.sds)]),
        jac=True,
        method="L-BFGS-B",
        bounds=[(-20, 20)] * k + [(x.min(), x.max())] * k + [(least, np.log(np.ptp(x)))] * k,
        options={"ftol": 1e-13, "gtol": 1e-5, "maxiter": 1000, "maxcor": 30},
    )
    logits, means, log_sds = found.x.reshape(3, k)
    weights = np.exp(logits) / np.exp(logits).sum()
    if log_sds.min() <= least or np.abs(found.jac).max() > 0.05 or len(x) * weights.min() <= 1.5:
        return None
    # On a flat ridge L-BFGS-B also stops at saddles and shoulders. The first logit is redundant.
    nudges = 1e-5 * np.concatenate([np.ones(k), np.exp(log_sds), np.ones(k)])
    slopes = [loss(found.x + it)[1] - loss(found.x - it)[1] for it in np.diag(nudges)]
    hessian = (slopes / (2 * nudges[:, None]))[1:, 1:]
    newton_step = np.linalg.lstsq(hessian, found.jac[1:])[0] * 1e-5 / nudges[1:]
    if np.linalg.eigvalsh(hessian)[0] <= 0 or np.abs(newton_step).max() > 0.1:
        return None
    return Mixture(weights, means, np.exp(log_sds))


def maxima(x: Floats, k: int, starts: int, rng: np.random.Generator) -> Iterator[Mixture]:
    """Where each random start ends, and a quarter as many with either end value a point mass."""
    x = np.sort(x)
    for low, high in product((0, 1), repeat=2):
        rest, curves = x[low : len(x) - high], k - low - high
        lone = np.setdiff1d(x, rest)
        for _ in range(0 if not curves else starts // 4 if len(lone) else starts):
            start = Mixture(
                rng.dirichlet(np.full(curves, 3)),
                rng.choice(rest, curves, replace=False),
                rest.std() * np.exp(rng.uniform(np.log(0.1), 0, curves)),
            )
            found = climb(rest, start)
            if found and (np.abs(lone[:, None] - found.means) > 3 * found.sds).all():
                yield Mixture(
                    np.append(found.weights * len(rest), np.ones(len(lone))) / len(x),
                    np.append(found.means, lone),
                    np.append(found.sds, 0 * lone),
                )

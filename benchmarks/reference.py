"""An optimiser for mixtures that shares no code with the product: SciPy's, from random starts."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from scipy.stats import norm

from core.arrays import Floats
from core.curves import Mixture


def _log_parts(x: Floats, curve: Mixture) -> Floats:
    return np.asarray(np.log(curve.weights) + norm.logpdf(x[:, None], curve.means, curve.sds))


def loglik(x: Floats, curve: Mixture) -> float:
    """The log-density, summed directly over every value."""
    pieces = np.array_split(x, 1 + len(x) // 100_000)
    return float(sum(logsumexp(_log_parts(piece, curve), axis=1).sum() for piece in pieces))


def degenerate(x: Floats, curve: Mixture) -> bool:
    """The product's definition of a spike in unrounded data, written out afresh."""
    n, parts = len(x), _log_parts(x, curve)
    whole = logsumexp(parts, axis=1)
    for j, (weight, sd) in enumerate(zip(curve.weights, curve.sds, strict=True)):
        loss = np.minimum(whole - logsumexp(np.delete(parts, j, axis=1), axis=1), np.log(1e15))
        evidence = np.sort(loss - np.exp(parts[:, j] - whole))
        if n * weight < 1.9 or evidence[:-1].sum() < min(evidence[-1] / 5, 3):
            return True
        price = (3 if n * weight < 10 else 1.5) * np.log(n)
        narrow = sd < curve.sds.max() / 10
        if narrow and (n * weight < 4.9 or loss.sum() + n * np.log1p(-weight) < price):
            return True
    return False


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
    if log_sds.min() <= least or np.abs(found.jac).max() > 0.05:
        return None
    return Mixture(np.exp(logits) / np.exp(logits).sum(), means, np.exp(log_sds))


def maxima(x: Floats, k: int, starts: int, rng: np.random.Generator) -> list[Mixture]:
    """Where each random start ends: means at values of the data, any weights and spreads."""
    begun = (
        Mixture(
            rng.dirichlet(np.full(k, 3)),
            rng.choice(x, k, replace=False),
            x.std() * rng.uniform(0.2, 1, k),
        )
        for _ in range(starts)
    )
    return [found for start in begun if (found := climb(x, start)) is not None]

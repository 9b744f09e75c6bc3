"""The log-likelihood of a batch of mixtures, its derivatives, and the climb to its maxima.

A batch has shape (mixtures, 3, components): log weights, means and log standard deviations.
The weights are left free and Σ n log f − N Σ weights is maximised, which brings their sum to 1
by itself and spares the derivatives a constraint.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from core import newton
from core.arrays import Flags, Floats, Indices
from core.mixture.nodes import Nodes

LOG_ROOT_2PI = np.log(2 * np.pi) / 2
VANISHING = -200.0  # the log of a share too small to matter, yet clear of slow subnormal numbers

Abandon = Callable[[Floats, newton.Maxima, Indices], Flags]  # points, all so far, and their rows


@dataclass(frozen=True)
class Model:
    equal_variance: bool
    floor: float  # a component with this standard deviation has collapsed

    def parameters(self, components: int) -> int:
        return 2 * components if self.equal_variance else 3 * components - 1


@dataclass(frozen=True)
class Peaks:
    at: Floats
    loglik: Floats
    converged: Flags

    def __len__(self) -> int:
        return len(self.loglik)

    def __getitem__(self, rows: Flags | Indices | slice) -> "Peaks":
        return Peaks(self.at[rows], self.loglik[rows], self.converged[rows])

    def __add__(self, other: "Peaks") -> "Peaks":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Peaks(*map(np.concatenate, pairs))


def shares(nodes: Nodes, at: Floats) -> tuple[Floats, Floats]:
    """Each component's share of each node, with all that the derivatives need.

    Returns the log of each node's likelihood, and the share times the means of z⁰ to z⁴ over
    the node, where z is the distance from the component in standard deviations. Those have
    shape (powers, components, mixtures, nodes), and a sixth plane of room to work in.
    """
    log_weights, means, log_sds = at.transpose(1, 2, 0)[..., None]
    powers = np.empty((6, *means.shape[:2], len(nodes)))
    share, z = powers[0], powers[5]
    if nodes.limits is None:
        np.subtract(nodes.x, means, out=z)
        z *= np.exp(-log_sds)
        np.multiply(z, z, out=share)
        share *= -0.5
        share += log_weights - log_sds - LOG_ROOT_2PI
    else:
        from scipy.special import log_ndtr

        z = (nodes.limits[:, None, None] - means) * np.exp(-log_sds)
        low, high = log_ndtr(np.where(z[0] + z[1] > 0, -z[::-1], z))  # always in the near tail
        mass = high + np.log(-np.expm1(low - high))
        np.add(mass, log_weights, out=share)
    top = share.max(axis=0)
    share -= top
    np.exp(np.maximum(share, VANISHING, out=share), out=share)
    total = share.sum(axis=0)
    share /= total
    if nodes.limits is None:
        for m in range(1, 5):
            np.multiply(powers[m - 1], z, out=powers[m])
    else:  # the moments of a truncated normal, by parts
        edge = share * np.exp(np.clip(-z * z / 2 - LOG_ROOT_2PI - mass, VANISHING, 50))
        for m in range(1, 5):
            powers[m] = edge[0] - edge[1] + (m - 1) * powers[m - 2 if m > 1 else 0]
            edge *= z
    return np.log(total) + top, powers


def surface(nodes: Nodes, w: Floats, at: Floats) -> newton.Surface:
    """`w` is one row of weights for the nodes, or a row for each mixture."""
    size, _, k = at.shape
    log_f, powers = shares(nodes, at)
    n = w.sum(axis=-1)
    s0, s1, s2, s3, s4 = powers[:5] @ w if w.ndim == 1 else np.vecdot(powers[:5], w)
    mass, precision = n * np.exp(at[:, 0].T), np.exp(-at[:, 2].T)

    # The first three planes become each node's scores, and the rest their weighted copies.
    powers[1] *= precision[..., None]
    powers[2] -= powers[0]
    np.multiply(powers[:3], w, out=powers[3:])
    scores, weighted = powers.reshape(2, 3 * k, size, -1).swapaxes(1, 2)
    curvature = weighted @ scores.mT

    # Less Σ n f″/f, which joins only the parameters of one component.
    weight, mean, sd, mean_sd = s0 - mass, s1 * precision, s2 - s0, (s3 - 3 * s1) * precision
    square, held = precision**2, np.maximum(s0, mass)
    own = [weight, mean, sd, mean, sd * square, mean_sd, sd, mean_sd, s4 - 4 * s2 + s0]
    known = [held, held * square, held + np.maximum(s0, s2)]  # the information, given the labels
    columns = np.concatenate(own + known).T
    curvature.reshape(size, -1)[:, _blocks(k)] -= columns[:, : 9 * k]
    value = np.vecdot(log_f, w) - mass.sum(axis=0) + n
    return newton.Surface(value, columns[:, : 3 * k], curvature, columns[:, 9 * k :])


@cache
def _blocks(k: int) -> Indices:
    row, column, component = np.indices((3, 3, k)).reshape(3, -1)
    return np.asarray((row * k + component) * 3 * k + column * k + component)


@cache
def tie(k: int, equal_variance: bool) -> Floats:
    """The matrix that spreads the free parameters over all 3k."""
    free = 2 * k + 1 if equal_variance else 3 * k
    return np.eye(free)[np.minimum(np.arange(3 * k), free - 1)]


def climb(
    nodes: Nodes,
    model: Model,
    starts: Floats,
    *,
    weights: Floats | None = None,
    damping: float = 0.0,
    tolerance: float = 1e-9,
    rounds: int = 200,
    abandon: Abandon | None = None,
) -> Peaks:
    """`weights` gives each start its own sample."""
    size, _, k = starts.shape
    spread = tie(k, model.equal_variance)

    def full(free: Floats) -> Floats:
        return (free @ spread.T if model.equal_variance else free).reshape(-1, 3, k)

    def criterion(free: Floats, rows: Indices) -> newton.Surface:
        found = surface(nodes, nodes.w if weights is None else weights[rows], full(free))
        if not model.equal_variance:
            return found
        gradient, stiffness = found.gradient @ spread, found.stiffness @ spread
        return newton.Surface(found.value, gradient, spread.T @ found.curvature @ spread, stiffness)

    def give_up(found: newton.Maxima, rows: Indices) -> Flags:
        assert abandon is not None
        return abandon(full(found.at[rows]), found, rows)

    lower = np.where(np.arange(spread.shape[1]) < 2 * k, -np.inf, np.log(model.floor))
    found = newton.maximise(
        criterion,
        np.maximum(starts.reshape(size, 3 * k) @ (spread / spread.sum(axis=0)), lower),
        lower=lower,
        damping=damping,
        tolerance=tolerance,
        rounds=rounds,
        abandon=give_up if abandon else None,
    )
    return Peaks(full(found.at), found.value, found.converged)


def standard_errors(nodes: Nodes, model: Model, at: Floats) -> Floats:
    """Of the weights, means and standard deviations, from the observed information."""
    spread = tie(at.shape[1], model.equal_variance)
    found = surface(nodes, nodes.w, at[None])
    unit = 1 / np.sqrt(found.stiffness[0] @ spread)
    sizes, axes = np.linalg.eigh(spread.T @ found.curvature[0] @ spread * unit * unit[:, None])
    flat = sizes < 1e-12  # what moves along a flat ridge has no standard error
    variances = (spread @ (axes[:, ~flat] ** 2 @ (1 / sizes[~flat]) * unit**2)).reshape(at.shape)
    variances[(spread @ (axes**2 @ flat)).reshape(at.shape) > 1e-3] = np.nan
    variances[0] = (variances[0] - 1 / nodes.w.sum()) * (at.shape[1] > 1)  # the total is fixed
    return np.asarray(
        np.sqrt(np.abs(variances)) * [np.exp(at[0]), np.ones_like(at[0]), np.exp(at[2])]
    )

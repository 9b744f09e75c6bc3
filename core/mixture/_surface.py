"""The log-likelihood of a batch of mixtures, and its derivatives.

A batch has shape (3, components, mixtures): weights, means and sds, in units of the recording
step. A component whose sd is 0 is a point mass, and only its weight can change.

A step changes each curve's first three moments about its own mean. In those terms a curve of
weight w becomes w φ(z) (1 + a + b He₁ + c He₂ + b c He₃ + c² He₄/2 + ...), where He are Hermite's
polynomials in z = (x − μ)/σ, and the flat ridges of the likelihood are nearly straight. EM's step
divides the score by the information given the labels, which is n w (1, 1, 2); Newton's divides it
by the observed information. The first is the stiffness with which we damp the second.
The weights are left free, since maximising Σ log f − n Σ w brings their sum to 1 by itself.
"""

from functools import cache

import numpy as np

from core.arrays import Floats
from core.mixture._constants import SHRINK, SLIGHT
from core.mixture._nodes import ROOT_2PI, Nodes
from core.newton import Surface

VANISHING = -300.0  # the log of a share too small to matter, yet clear of slow subnormal numbers


def shares(nodes: Nodes, at: Floats) -> tuple[Floats, Floats]:
    """The log of each node's chance, and each component's share of it times √w and z⁰ to z⁴."""
    weights, means, sds = at[..., None]
    points = sds == 0
    powers, sds = np.empty((5, *means.shape[:2], len(nodes))), sds + points
    share = powers[0]
    if nodes.limits is None:
        z = nodes.x - means
        z /= sds
        np.square(z, out=share)
        share *= -0.5
        share += np.log(weights / (ROOT_2PI * sds))
    else:
        from scipy.special import log_ndtr

        z = (nodes.limits.reshape(2, 1, -1, len(nodes)) - means) / sds
        low, high = log_ndtr(np.where(z[0] + z[1] > 0, -z[::-1], z))  # always in the near tail
        within = high + np.log(-np.expm1(low - high))
        np.add(within, np.log(weights), out=share)
    if masses := np.count_nonzero(points):  # each takes the whole of its own node, and no other
        own = points & (nodes.x == means)
        np.copyto(share, -np.inf, where=points | own.any(axis=0))
        np.copyto(share, np.log(weights), where=own)
    top = np.maximum.reduce(share)
    share -= top
    np.exp(np.maximum(share, VANISHING, out=share), out=share)
    total = np.add.reduce(share)
    share *= nodes.root_w / total
    if nodes.limits is None:
        for m in range(4):
            np.multiply(powers[m], z, out=powers[m + 1])
    else:  # the moments of a truncated normal, by parts
        edge = share * np.exp(np.clip(-z * z / 2 - within, VANISHING, -VANISHING)) / ROOT_2PI
        for m in range(4):
            powers[m + 1] = edge[0] - edge[1] + m * powers[m - 1 if m else 0]
            edge *= z
    if masses:  # with a whole normal curve's moments, it has no slope in its mean or sd
        powers[:, points[..., 0]] = np.multiply.outer([1, 0, 1, 0, 3], share[points[..., 0]])
    top += np.log(total)
    return top, powers


@cache
def _layout(k: int, equal: bool) -> tuple[Floats, Floats]:
    """Two constant matrices, for the p parameters of k curves.

    The first turns each curve's sums of z⁰ to z⁴ into its second derivatives and its score, as
    p rows of p + 1. The second turns n w into the information given the labels.
    """
    hermite = [[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [-1, 0, 1, 0, 0], [0, -3, 0, 1, 0]]
    he0, he1, he2, he3, he4, none = np.array([*hermite, [3, 0, -6, 0, 1], [0] * 5], dtype=float)
    tied = he2 if equal else none  # a shared variance cannot make up for a move of one mean
    own = np.array([[none, none, tied, he0], [none, tied, he3, he1], [tied, he3, he4, he2]])
    p = 2 * k + 1 if equal else 3 * k
    place = np.eye(p + 1)[np.minimum(np.arange(3 * k), p - 1)].reshape(3, k, p + 1)
    columns = np.concatenate([place, np.tile(np.eye(p + 1)[p], (1, k, 1))])
    sums = np.einsum("abm,ajr,bjc->mjrc", own, place[..., :p], columns).reshape(5 * k, -1)
    return sums, np.einsum("a,ajr->jr", [1.0, 1, 2], place[..., :p])


def surface(nodes: Nodes, at: Floats, equal: bool, floor: float = 0) -> Surface:
    """The parameters are each weight, then each mean, then each sd or the shared one.

    A point mass's place is held still, and so is an sd that would go below the `floor`.
    """
    _, k, size = at.shape
    (sums, labelled), (log_f, powers) = _layout(k, equal), shares(nodes, at)
    p, mass = labelled.shape[1], (nodes.n * at[0]).T
    own = (np.vecdot(powers, nodes.root_w).reshape(-1, size).T @ sums).reshape(size, p, p + 1)
    own[:, :k, p] -= mass
    powers[2] -= powers[0]
    if equal:
        powers[2, 0] = np.add.reduce(powers[2])
    scores = powers.reshape(5 * k, size, -1)[:p].swapaxes(0, 1)
    slopes, curvature, stiffness = own[..., p], scores @ scores.mT - own[..., :p], mass @ labelled
    if np.count_nonzero(at[2] <= floor):
        sds, diagonal = at[2].T, np.einsum("mii->mi", curvature)
        free = sds.max(axis=1, keepdims=True) if equal else sds
        held = np.hstack([sds < 0, sds == 0, free <= floor * (slopes[:, 2 * k :] <= 0)])
        if not equal:  # the sd can then no longer make up for a move of the mean
            diagonal[:, k : 2 * k] -= held[:, 2 * k :] * slopes[:, 2 * k :]
        if floor:  # so that a point mass whose value a resample lacks can fade away
            np.copyto(diagonal[:, :k], mass, where=sds == 0)
        slopes[held] = curvature[held[:, None] | held[..., None]] = 0
        diagonal[held] = stiffness[held]
    return Surface(np.vecdot(log_f, nodes.w), slopes, curvature, stiffness)


def tidied(starts: Floats, equal: bool, floor: float) -> Floats:
    """With no curve below the floor, and with one sd for them all if they must share it."""
    weights, means, sds = starts
    if equal:
        pooled = (weights * sds**2).sum(axis=0) / (weights * (sds > 0)).sum(axis=0)
    sds = np.where(sds > 0, np.maximum(np.sqrt(pooled) if equal else sds, floor), 0)
    return np.array([weights, means, sds])


def moved(at: Floats, step: Floats, equal: bool, floor: float) -> Floats:
    """Where a step in the moments leads. It is shortened, so that no mean moves by over an sd."""
    k, step = at.shape[1], step / np.maximum(np.maximum.reduce(np.abs(step)), 1)
    growth = np.maximum(1 + step[:k], SHRINK)
    weights, shift = at[0] * growth, step[k : 2 * k] / growth
    weights /= np.add.reduce(weights)
    if equal:
        spread = 2 * step[-1] - np.add.reduce(weights * shift * shift)
    else:
        spread = 2 * step[2 * k :] / growth - shift * shift
    # Near the floor an sd falls slowly, lest it leap past a peak and on to a spike.
    least = np.maximum(SHRINK**0.5 * at[2] + ((1 - SHRINK**0.5) * floor - SLIGHT), floor)
    sds = np.fmax(at[2] * np.sqrt(1 + spread), least) * (at[2] > 0)
    return np.array([weights, at[1] + shift * at[2], sds])


def plain_surface(nodes: Nodes, at: Floats, equal: bool) -> Surface:
    """Of one mixture, by the chain rule, in weights, means and log sds in place of moments."""
    found, k = surface(nodes, at[..., None], equal), at.shape[1]
    slope, bend = found.gradient[0], found.curvature[0]
    weight, mean, sd = np.arange(k), np.arange(k, 2 * k), np.arange(2 * k, len(slope))
    slope[weight] += nodes.n * at[0]  # the weights are not free here
    pairs = [(weight, mean, slope[mean]), (sd, sd, slope[sd])]
    pairs += [] if equal else [(weight, sd, slope[sd]), (mean, mean, slope[sd] / 2)]
    for row, column, term in pairs:
        bend[row, column] -= term
        bend[column, row] -= term
    unit = np.concatenate([at[0], at[2] + (at[2] == 0), np.ones(len(sd))])
    scaled = found.gradient / unit, found.curvature / np.outer(unit, unit)
    return Surface(found.value, *scaled, found.stiffness / unit**2)

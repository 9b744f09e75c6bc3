"""Which maximum is the answer.

A component is a normal curve, or a point mass that takes every observation of one value. A point
mass must lie over 3 sds from every curve, or be a heap at one end of the data. The curves must be
at a true local maximum of the likelihood of the other observations, each holding two or more.
Of all such fits with K components, the answer has the greatest score,

    log L + Σ 2 log(σ/s) over the curves − Σ log(n s/σ₀) over the point masses,

where s is the sample's sd and σ₀ is the recording step over √(2π). The first sum is, to Laplace's
approximation, the log of the room under a peak, so a spike on a few close values counts for little.
With equal variances there are no spikes, and it is left out. The second charges a point mass for
its weight and its place, and BIC charges the same. The answer must also improve on the fit with
fewer components; if none does, that fit is the answer. docs/mixtures.md has the sources.
"""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Flags, Floats, Indices
from core.mixture import _constants as c
from core.mixture._nodes import ROOT_2PI, ROUNDING, Nodes
from core.mixture._surface import shares


@dataclass(frozen=True, eq=False)
class Rule:
    """The rule for each of some samples. `owners` always says whose each mixture is."""

    data: Nodes
    equal: bool
    n: Floats
    spread: Floats
    piles: Floats  # a row for each place where a point mass need not stand apart
    bars: Floats  # a row of heights and a row of scores, which a fit must pass

    def marks(self, at: Floats, owners: Indices, loglik: Floats) -> Floats:
        """The heights, which are log L less the charges for point masses, and the scores."""
        points, spread = at[2] == 0, self.spread[owners]
        height = loglik - points.sum(axis=0) * charge(self.n[owners], spread)
        room = 2 * np.log(at[2] / spread + points).sum(axis=0)
        return np.array([height, height if self.equal else height + room])

    def above(self, at: Floats, owners: Indices, loglik: Floats) -> "Rule":
        """The rule for fits that must improve on these, which have fewer components.

        A fit must be higher. And lest it be a spike, its score must not trail by log n that of the
        smaller fit with its widest curve counted twice.
        """
        height, score = self.marks(np.hstack([at, at.max(axis=1, keepdims=True)]), owners, loglik)
        bars = self.bars.copy()
        bars[:, owners] = height + c.IDLE, score - np.log(self.n[owners])
        return replace(self, bars=bars)

    def is_faulty(self, at: Floats, owners: Indices) -> Flags:
        """Whether a curve is empty or a copy, or a narrow component fails to stand apart."""
        weights, means, sds = at
        gaps = np.abs(means - means[:, None]) + np.diag(np.full(len(sds), np.inf))[..., None]
        faults = np.maximum(gaps, np.abs(sds - sds[:, None])) < c.SLIGHT * sds
        if np.count_nonzero(narrow := sds <= self.data.floor):
            narrow &= (sds > 0) | (means != self.piles[:, None, owners]).all(axis=0)
            faults |= narrow[:, None] & (gaps < c.APART * sds)
        empty = (self.n[owners] * weights < c.FEWEST) & (sds > 0)
        return np.asarray((faults | empty).any(axis=(0, 1)))

    def is_spike(self, nodes: Nodes, at: Floats, owners: Indices) -> Flags:
        """Whether a curve has shrunk on to one tied value, or on to one bin of a crowd."""
        if nodes.w.max() < c.FEWEST:  # on an untied value it is empty, and so already faulty
            return np.zeros(len(owners), dtype=bool)
        nodes = nodes[owners]
        (_, means, sds), (low, high) = at[..., None], nodes.edges
        under = (low < means + c.APART * sds) & (high > means - c.APART * sds) & (nodes.w > 0)
        least = np.where(nodes.binned & (nodes.n * at[0] > c.CROWD), 4, 2)  # two nodes to a bin
        free = (at[2] > 0) & (at[2] <= nodes.floor if self.equal else True)
        return np.asarray((free & (under.sum(axis=-1) < least)).any(axis=0))


def charge(n: Floats, spread: Floats) -> Floats:
    """A point mass's part of the score, with the sign reversed. No change of units affects it."""
    return np.asarray(np.log(n * np.maximum(ROOT_2PI * spread, 1)))


def parameters(curves: int, equal: bool) -> int:
    """Of the curves, less one since the weights sum to 1. Each point mass is charged apart."""
    return (2 * curves + min(curves, 1) if equal else 3 * curves) - 1


def is_coarse(data: Nodes, at: Floats) -> Flags:
    """Whether the values are rounded so coarsely that a curve's sd should allow for it."""
    narrowest = _narrowest(at)
    coarse = (data.floor <= narrowest) & (narrowest < c.COARSE) & (data.limits is None)
    if np.count_nonzero(coarse):  # they must be three or more, some tied, and whole steps apart
        on_grid = np.abs((np.diff(data.x) + 0.5) % 1 - 0.5).max(axis=-1) < c.SLIGHT
        coarse &= on_grid & (data.n > len(data)) & (len(data) > 2)
    return np.asarray(coarse)


def corrected(at: Floats, coarse: Flags | bool) -> Floats:
    """With Sheppard's correction, where the rounding is coarse."""
    return np.array([at[0], at[1], np.sqrt(at[2] ** 2 - ROUNDING * coarse * (at[2] > 0))])


def comparable(data: Nodes, at: Floats, loglik: Floats) -> Floats:
    """The log-likelihoods, as logs of true chances.

    On a grid, the density of a curve narrower than a step sums to more or less than 1. Such a fit
    is judged by the chance of each value's own step, and so is one curve that is below the floor.
    """
    narrowest, coarse = _narrowest(at), is_coarse(data, at)
    rows = (narrowest < np.where(coarse, 1, data.floor * (data.limits is None))).nonzero()[0]
    if len(rows):
        own, curves = data[rows], corrected(at, coarse)[..., rows]
        loglik[rows] = np.vecdot(shares(replace(own, limits=own.edges), curves)[0], own.w)
    return loglik


def _narrowest(at: Floats) -> Floats:
    return np.asarray(at[2].min(axis=0, where=at[2] > 0, initial=np.inf))


@np.errstate(all="ignore")
def as_masses(nodes: Nodes, n: Floats, at: Floats) -> tuple[Floats, Floats]:
    """What would follow if each node were taken from its nearest curve, to be a point mass.

    Returns the gain in score, and the node's distance in sds from what is left of that curve,
    with a row for each mixture. Both are estimates, from one step of EM.
    """
    distances, n = np.abs(nodes.x - at[1, ..., None]) / at[2, ..., None], n[..., None]
    nearest, z, taken = distances.argmin(axis=0), distances.min(axis=0), nodes.w
    weight, _, sd = at[:, nearest, np.arange(at.shape[2])[:, None]]
    left = np.maximum(n * weight - taken, 1)
    kept = left / (left + taken)
    shrunk = np.sqrt(np.maximum((1 - taken / left * z * z) / kept, c.SHRINK))
    gain = taken * (np.log((1 - kept) * ROOT_2PI * sd) + 0.5) + left * np.log(kept / shrunk)
    return gain - charge(n, sd), z / (kept * shrunk)

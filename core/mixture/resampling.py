"""Refits of a known model to many samples at once, as in the bootstrap."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from core import inputs
from core._batches import in_batches
from core.arrays import Floats
from core.checks import DataError
from core.curves import Mixtures
from core.mixture import _starts
from core.mixture._constants import BINS, CELLS, WIDE
from core.mixture._nodes import ROUNDING, Bins, Nodes
from core.mixture._search import Search
from core.mixture.results import Errors, Fit, natural

MOST_REPLICATES = 1_000_000

Progress = Callable[[int, int], object]


@dataclass(frozen=True, eq=False)
class Bootstrap(Mixtures):
    """Refits of one model to many samples.

    Attributes
    ----------
    weights, means, sds : ndarray
        A row for each refit that has a maximum, with components matched to the original's.
    failed : int
        How many have none.
    se : Errors
        The standard deviations of the rows.

    Examples
    --------
    >>> from core import mixture
    >>> fit = mixture.fit([1.0, 1.2, 0.9, 1.4, 4.8, 5.1, 5.3, 4.6], 1)
    >>> mixture.bootstrap(fit, 50).means.shape
    (50, 1)
    """

    failed: int

    @property
    def se(self) -> Errors:
        if len(self.means) < 2:
            return Errors(*np.full((3, self.means.shape[1]), np.nan))
        return Errors(*((a - a[0]).std(0, ddof=1) for a in (self.weights, self.means, self.sds)))

    def __repr__(self) -> str:
        return f"{self.se!r}\n{len(self.means):,} refits converged and {self.failed:,} failed."


def bootstrap(
    fit: Fit,
    replicates: int,
    *,
    progress: Progress | None = None,
    rng: inputs.Seed | np.random.RandomState = 0,
) -> Bootstrap:
    """Resample all the observations with replacement, and refit the model to each sample.

    A point mass keeps its place, and its weight varies.

    Parameters
    ----------
    fit : Fit
    replicates : int
    progress : callable, optional
        Called with the number of replicates done, and their total.
    rng : int or Generator
        Any whole number serves as a seed.

    Returns
    -------
    Bootstrap

    Examples
    --------
    >>> from core import mixture
    >>> bootstrap(mixture.fit(np.arange(100), 1), 2000).se.means.round(0)
    array([3.])
    """
    if replicates not in range(2, MOST_REPLICATES + 1):
        raise DataError(f"replicates must be from 2 to {MOST_REPLICATES:,}, not {replicates!r}")
    source = rng if isinstance(rng, np.random.RandomState) else inputs.generator(rng)
    key, nodes = np.frombuffer(source.bytes(16), dtype="<u4"), fit.observed.bins.fine(fit._at)
    nodes = nodes.resolving(fit._at, WIDE) if len(nodes) > BINS else nodes

    def draw(batch: slice) -> Floats:
        # A stream for each batch, whichever thread takes it, and of the kind that numpy has frozen.
        stream = np.random.RandomState(np.append(key, batch.start))
        size = batch.stop - batch.start
        return stream.multinomial(fit.n, nodes.w / nodes.n, size).astype(float)

    return _refit(fit, nodes, draw, int(replicates), progress)


def refit(fit: Fit, counts: ArrayLike) -> Bootstrap:
    """Refit the model to other counts of the same values or classes, starting near `fit`.

    Parameters
    ----------
    fit : Fit
    counts : array_like
        A row for each sample, and a column for each of `fit.observed.values`.

    Returns
    -------
    Bootstrap

    Examples
    --------
    >>> from core import mixture
    >>> refit(mixture.fit([0, 1, 9], 1), [[1, 1, 2], [3, 1, 1]]).means
    array([[4.75],
           [2.  ]])
    """
    data, table = fit.observed.nodes, inputs.frequencies(counts)
    if table.ndim != 2 or table.shape[1] != len(data) or not 1 <= len(table) <= MOST_REPLICATES:
        raise DataError(
            f"counts must have from 1 to {MOST_REPLICATES:,} rows of {len(data)}, one for each "
            f"value or class with observations, not shape {table.shape}"
        )
    if not table.any(axis=1).all():
        raise DataError("a row of the counts is all zeros")
    return _refit(fit, data, table.__getitem__, len(table), None)


@np.errstate(all="ignore")
def _refit(
    fit: Fit, nodes: Nodes, draw: Callable[[slice], Floats], total: int, progress: Progress | None
) -> Bootstrap:
    """Climb from the fit, and from new splits of the best fit with one curve fewer."""
    k, equal, parent = len(fit.means), fit.equal_variance, None
    if k > 1 and fit.sds.all():
        parent = Search(fit.observed.bins, equal).level(k - 1).at[..., :1]

    @np.errstate(all="ignore")
    def work(batch: slice) -> Floats:
        each = Nodes(nodes.x, draw(batch), nodes.limits)
        search = Search(Bins(each), equal)
        if k == 1:
            at = search.level(1).at
            return at[..., at[2, 0] ** 2 > ROUNDING * bool(fit.rounding)]
        starts, owners = np.tile(fit._at[..., None], len(each.w)), search.all
        rule = replace(search.rule, piles=starts[1], spread=np.ones(len(owners)))
        if parent is not None and parent[2].all():
            split = _starts.splits(np.tile(parent, len(owners)), equal, each)
            starts, owners = _starts.joined((starts, owners), split)
        peaks = search.contest(rule, starts, owners, light=True).best()
        return _matched(peaks.at[..., np.isfinite(peaks.score)], fit._at)

    size, parts = 1 + CELLS // max(k * k * len(nodes), BINS), []
    for done, part in enumerate(in_batches(work, total, size), 1):
        parts.append(natural(fit.observed, part, bool(fit.rounding)))
        if progress:
            progress(min(done * size, total), total)
    weights, means, sds = np.concatenate(parts, axis=2).mT
    return Bootstrap(weights, means, sds, total - len(means))


def _matched(at: Floats, original: Floats) -> Floats:
    """Order each mixture's curves to lie nearest the original's in mean and sd."""
    costs = ((at[1:, None] - original[1:, :, None, None]) ** 2).sum(axis=0)
    if len(costs) < 2 or not at.size:
        return at
    from scipy.optimize import linear_sum_assignment

    orders = np.array([linear_sum_assignment(cost)[1] for cost in costs.transpose(2, 0, 1)])
    return np.take_along_axis(at, orders.T[None], axis=1)

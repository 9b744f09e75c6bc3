"""Refits of many samples at once: the bootstrap, and simulations."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Flags, Floats, frequencies, in_batches
from core.checks import DataError
from core.mixture import search, spikes, starts
from core.mixture.fitting import natural
from core.mixture.likelihood import climb
from core.mixture.nodes import Nodes
from core.mixture.results import Errors, Fit

MOST_REPLICATES = 1_000_000
CELLS = 200_000  # starts × components × nodes in one batch, which fixes the memory in use
FEW = 100  # values or classes, which are resampled as they are; more are first put into bins

Progress = Callable[[int, int], object]


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """A row for each refit that converged, with its components matched to the original fit's."""

    weights: Floats
    means: Floats
    sds: Floats
    failed: int  # replicates that have no maximum free of spikes

    @property
    def se(self) -> Errors:
        if len(self.means) < 2:
            return Errors(*np.full((3, self.means.shape[1]), np.nan))
        return Errors(*(a.std(axis=0, ddof=1) for a in (self.weights, self.means, self.sds)))

    def __repr__(self) -> str:
        return f"{self.se!r}\n{len(self.means):,} refits converged and {self.failed:,} failed."


def bootstrap(
    fit: Fit,
    replicates: int,
    *,
    progress: Progress | None = None,
    rng: int | np.random.Generator | np.random.RandomState = 0,
) -> Bootstrap:
    """Resample the fitted observations with replacement, and refit each sample to its maximum.

    `progress` is called with the number of replicates done, and their total.
    """
    if replicates not in range(2, MOST_REPLICATES + 1):
        raise DataError(f"replicates must be from 2 to {MOST_REPLICATES:,}, not {replicates!r}")
    source = np.random.RandomState(rng) if isinstance(rng, int | np.integer) else rng
    key = np.frombuffer(source.bytes(16), dtype="<u4")
    nodes = fit.working.nodes
    if len(nodes) > FEW:
        nodes = search.coarse(nodes, fit.working.peaks.at[0])
    n, chances = fit.working.sample.size, nodes.w / nodes.w.sum()

    def draw(batch: slice) -> Floats:
        # A stream for each batch, whichever thread takes it, and of the kind that numpy has frozen.
        stream = np.random.RandomState(np.append(key, batch.start))
        return stream.multinomial(n, chances, batch.stop - batch.start).astype(float)

    return _refit(fit, nodes, draw, int(replicates), progress)


def refit(fit: Fit, counts: ArrayLike) -> Bootstrap:
    """Refit each row of `counts`, which has a column for each value or class that `fit` used.

    Those are the distinct values, or the classes, that held observations, in rising order.
    """
    nodes, table = fit.working.sample.nodes, frequencies(counts)
    if table.ndim != 2 or table.shape[1] != len(nodes) or not 1 <= len(table) <= MOST_REPLICATES:
        raise DataError(
            f"counts must have from 1 to {MOST_REPLICATES:,} rows of {len(nodes)}, one for each "
            f"value or class with observations, not shape {table.shape}"
        )
    if not table.any(axis=1).all():
        raise DataError("a row of the counts is all zeros")
    return _refit(fit, nodes, table.__getitem__, len(table), None)


def _refit(
    fit: Fit, nodes: Nodes, draw: Callable[[slice], Floats], total: int, progress: Progress | None
) -> Bootstrap:
    model, known = fit.working.model, fit.working.peaks.at
    first = np.concatenate([known[:3], starts.resplits(known[0], model.equal_variance)])

    def work(batch: slice) -> Floats:
        counts = draw(batch)
        w = np.repeat(counts, len(first), axis=0)
        found = climb(nodes, model, np.tile(first, (len(counts), 1, 1)), weights=w, damping=0.01)
        sound: Flags = found.converged & ~spikes.spikes(nodes, model, found.at, w)
        heights = np.where(sound, found.loglik, -np.inf).reshape(len(counts), -1)
        best = heights.argmax(axis=1) + len(first) * np.arange(len(counts))
        return found[best[sound[best]]].at

    size, parts = max(1, CELLS // (first[:, 0].size * len(nodes))), []
    for done, part in enumerate(in_batches(work, total, size), 1):
        parts.append(_matched(part, known[0]))
        if progress:
            progress(min(done * size, total), total)
    at = np.concatenate(parts)
    return Bootstrap(*natural(fit.working.sample, at), total - len(at))


def _matched(at: Floats, original: Floats) -> Floats:
    """Order each mixture's components to lie nearest the original's in mean and spread."""
    from scipy.optimize import linear_sum_assignment

    means = at[:, None, 1] - original[1, :, None]
    sds = np.exp(at[:, None, 2]) - np.exp(original[2, :, None])
    orders = [linear_sum_assignment(cost)[1] for cost in means**2 + sds**2]
    return np.take_along_axis(at, np.array(orders, dtype=int).reshape(-1, 1, at.shape[2]), axis=2)

"""Weighted points or classes, and how to shrink them to a few hundred without losing much."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Indices

BINS = 256  # of equal width, and as many again of equal count
SMOOTH = 0.25  # a change in log-density across a bin that two points can follow


@dataclass(frozen=True, eq=False)
class Nodes:
    """Sorted. For classes, `limits` has a row of lower and a row of upper limits."""

    x: Floats
    w: Floats
    limits: Floats | None = None
    binned: bool = False  # the points stand for others, and a narrow component could tell

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def n(self) -> float:
        return float(self.w.sum())

    def resolving(self, means: Floats, widths: Floats, reach: Floats) -> "Nodes":
        """Merge into bins no wider than each of `widths`, within its `reach` of its mean.

        None holds much more than a twelfth of the weight, lest it hide a tight cluster.
        """
        x = self.x
        distance = np.maximum(x[:-1] - means[:, None], means[:, None] - x[1:]) / reach[:, None]
        distance *= distance
        widest = ((1 + distance * distance) * widths[:, None]).min(axis=0)
        strides = np.maximum((x[1:] - x[:-1]) / widest, 12 / self.n * self.w[1:])
        bins = np.minimum(strides, 1).cumsum().astype(np.intp)
        return self.merged(_changes(np.append(0, bins)))

    def merged(self, starts: Indices) -> "Nodes":
        """Merge the runs that begin at `starts`, unless that would save nothing."""
        ends = np.append(starts[1:], len(self))
        if self.limits is not None:
            w = np.add.reduceat(self.w, starts)
            limits = np.array([self.limits[0, starts], self.limits[1, ends - 1]])
            return Nodes(np.add.reduceat(self.w * self.x, starts) / w, w, limits)
        return self._gauss(starts, ends) if 2.2 * len(starts) < len(self) else self

    def _gauss(self, starts: Indices, ends: Indices) -> "Nodes":
        """Two points for each bin, with its count and its first three moments.

        This is Gauss's quadrature, so the error in a smooth sum over the data, such as a
        log-likelihood, falls as the fourth power of the width of the bins.
        """
        origin = self.x[(starts + ends) // 2]
        offset = np.repeat(origin, ends - starts)
        np.subtract(self.x, offset, out=offset)
        w, term = np.add.reduceat(self.w, starts), self.w * offset
        mean = np.add.reduceat(term, starts) / w
        term *= offset
        variance = np.add.reduceat(term, starts) / w - mean**2
        term *= offset
        third = np.add.reduceat(term, starts) / w - mean * (3 * variance + mean**2)
        spread = variance > 1e-12 * (self.x[ends - 1] - self.x[starts]) ** 2
        lean = np.divide(third, 2 * variance, out=np.zeros(len(w)), where=spread)
        half = np.sqrt(lean**2 + variance * spread)
        left = (1 + np.divide(lean, half, out=np.ones(len(w)), where=spread)) / 2
        x = np.column_stack([lean - half, lean + half]) + (origin + mean)[:, None]
        shares = np.column_stack([left, 1 - left]) * w[:, None]
        return Nodes(x[shares > 0], shares[shares > 0], binned=True)


def _changes(labels: Floats | Indices) -> Indices:
    """Where each run of equal labels begins."""
    return np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))


@dataclass(frozen=True, eq=False)
class Summary:
    """A sample, and the bins that stand in for it, which take the one pass over the whole of it."""

    data: Nodes
    starts: Indices
    base: Nodes

    @cached_property
    def cuts(self) -> Floats:
        """The limits of the bins."""
        x, limits, inner = self.data.x, self.data.limits, self.starts[1:]
        if limits is None:
            sums = [3 * x[:1] - x[1], x[inner - 1] + x[inner], 3 * x[-1:] - x[-2]]
            return np.concatenate(sums) / 2
        ends = np.append(limits[0, self.starts], limits[1, -1])
        return np.asarray(np.clip(ends, 2 * x[0] - x[1], 2 * x[-1] - x[-2]))

    @cached_property
    def below(self) -> Floats:
        """The count below each cut."""
        return np.append(0, np.add.reduceat(self.data.w, self.starts).cumsum())

    def fine(self, mixtures: Floats) -> Nodes:
        """Nodes that give the likelihood of the whole sample, for mixtures such as these."""
        data, base = self.data, self.base
        if base is data or data.limits is not None:
            return data
        sizes = np.diff(self.starts, append=len(data))
        low, high = data.x[self.starts], data.x[self.starts + sizes - 1]
        pieces = _roughness(low, high, mixtures) / SMOOTH
        rough = (pieces > 1) & (sizes > 2)
        if not rough.any():
            return base
        sizes, firsts = sizes[rough], sizes[rough].cumsum() - sizes[rough]
        rows = np.arange(sizes.sum()) + np.repeat(self.starts[rough] - firsts, sizes)
        inside = Nodes(data.x[rows], data.w[rows])
        scale = np.ceil(pieces[rough]) / (high - low)[rough]
        piece = np.floor((inside.x - np.repeat(low[rough], sizes)) * np.repeat(scale, sizes))
        inside = inside.merged(np.union1d(_changes(piece), firsts))
        kept = ~rough[self.cuts[1:-1].searchsorted(base.x)]
        x, w = np.append(base.x[kept], inside.x), np.append(base.w[kept], inside.w)
        order = np.argsort(x, kind="stable")
        return Nodes(x[order], w[order], binned=True)


def _roughness(low: Floats, high: Floats, mixtures: Floats) -> Floats:
    """The most by which the log-density of a component that matters changes across each bin.

    It is nil where one component rules alone: the log-density is then a parabola, and two
    points sum it exactly.
    """
    log_weights, means, log_sds = mixtures.transpose(1, 2, 0)[..., None]
    precision = np.exp(-log_sds)
    middle, half = np.abs((low + high) / 2 - means) * precision, (high - low) / 2 * precision
    most = log_weights - log_sds - np.maximum(middle - half, 0) ** 2 / 2
    least = log_weights - log_sds - (middle + half) ** 2 / 2
    matters = most > least.max(axis=0) - 20
    change = (2 * half * (middle + half + 1) * matters).max(axis=0)
    return np.asarray((change * (matters.sum(axis=0) > 1)).max(axis=0))


def summarise(data: Nodes) -> Summary:
    """The bins are narrow where the data are dense, where they are sparse, and in long tails."""
    size = len(data)
    if size <= 5 * BINS:
        return Summary(data, np.arange(size), data)
    even = data.x.searchsorted(np.linspace(data.x[0], data.x[-1], BINS, endpoint=False))
    tail = np.geomspace(1.1, size / 20, 40).astype(np.intp)
    starts = np.unique(np.concatenate([even, np.arange(BINS) * size // BINS, tail, size - tail]))
    return Summary(data, starts, data.merged(starts))

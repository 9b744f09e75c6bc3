"""Weighted points or classes, and how to shrink them to a few hundred without losing much."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from core.arrays import Flags, Floats, Indices
from core.mixture._constants import BINS, CHANCE, CROWD, EXACT, FINE, HEAP, REACH

ROOT_2PI = np.sqrt(2 * np.pi)
ROUNDING = 1 / 12  # steps²: the variance that rounding adds, which is Sheppard's correction


@dataclass(frozen=True, eq=False)
class Nodes:
    """Sorted, in units of the step. Where `w` has a row for each of many samples, so may `x`."""

    x: Floats
    w: Floats
    limits: Floats | None = None  # for classes: the lower limits, and the upper
    binned: bool = False  # the points stand for others, and a narrow curve could tell

    def __len__(self) -> int:
        return int(self.x.shape[-1])

    def __getitem__(self, samples: Indices) -> "Nodes":
        """One sample serves for every row."""
        if self.w.ndim == 1:
            return self
        return Nodes(self.x if self.x.ndim == 1 else self.x[samples], self.w[samples], self.limits)

    @cached_property
    def n(self) -> Floats:
        return np.asarray(self.w.sum(axis=-1))

    @cached_property
    def root_w(self) -> Floats:
        return np.sqrt(self.w)

    @property
    def floor(self) -> float:
        """The least sd. A narrower curve would give one recorded value a chance above 1.

        A class's own width is not part of the sd that is fitted to it, as a step is for a value.
        """
        return float((1 / ROOT_2PI**2 - ROUNDING * (self.limits is not None)) ** 0.5)

    @property
    def edges(self) -> Floats:
        """The limits, where a value stands for a class one step wide."""
        return np.array([self.x - 0.5, self.x + 0.5]) if self.limits is None else self.limits

    @np.errstate(all="ignore")
    def resolving(self, curves: Floats, grain: float) -> "Nodes":
        """Merge into bins of `grain` sds near each of these curves, and wider ones elsewhere."""
        x, (_, means, sds) = self.x, curves.reshape(3, -1, 1)
        sds = np.maximum(sds, self.floor)
        far = (np.maximum(x[:-1] - means, means - x[1:]) / (REACH * sds)) ** 2
        widest = ((1 + far * far) * (grain * sds)).min(axis=0)
        strides = np.maximum((x[1:] - x[:-1]) / widest, CROWD / self.n * self.w[1:])
        return self.merged(changes(np.append(0, np.minimum(strides, 1).cumsum()).astype(int)))

    @np.errstate(all="ignore")
    def merged(self, starts: Indices) -> "Nodes":
        """Merge the runs that begin at `starts`, unless that would save nothing.

        A bin of values becomes two points with its count and its first three moments. This is
        Gauss's quadrature, so the error in a log-likelihood falls as the bin's width to the fourth.
        """
        if 2 * len(starts) >= len(self):
            return self
        ends, w = np.append(starts[1:], len(self)), np.add.reduceat(self.w, starts)
        origin = self.x[(starts + ends) // 2]
        offset, term = self.x - origin.repeat(ends - starts), self.w.copy()
        mean, square, cube = (
            np.add.reduceat(np.multiply(term, offset, out=term), starts) / w for _ in range(3)
        )
        if self.limits is not None:
            return Nodes(
                origin + mean, w, np.array([self.limits[0, starts], self.limits[1, ends - 1]])
            )
        variance = np.maximum(square - mean * mean, 0)
        lean = np.where(variance > 0, (cube - mean * (3 * variance + mean**2)) / (2 * variance), 0)
        half = np.sqrt(lean * lean + variance)
        left, middle = w * np.where(variance > 0, (1 + lean / half) / 2, 1), origin + mean + lean
        x, shares = np.array([[middle - half, middle + half], [left, w - left]]).mT.reshape(2, -1)
        return Nodes(x[shares > 0], shares[shares > 0], binned=True)


class Bins:
    """Runs of the data that are short where the data are dense or sparse, in the tails, and at
    each heap. A small sample, or a batch of samples, has one for each value."""

    def __init__(self, data: Nodes) -> None:
        x, size = data.x, len(data)
        is_large = size > 2 * BINS and data.w.ndim == 1
        starts = np.arange(BINS if is_large else size)
        if is_large:
            even = x.searchsorted(x[0] + (x[-1] - x[0]) / BINS * starts)
            tall = heaps(data).nonzero()[0]
            tall = tall[data.w[tall].argsort()[-BINS:]]
            spans = np.log(np.diff(x[::CROWD]))  # a tight cluster makes these change abruptly
            tight = CROWD * (1 + (np.abs(np.diff(spans)) > np.log(CROWD)).nonzero()[0][:BINS])
            starts = np.sort(np.concatenate([_ranks(size), even, tight, tall, (tall + 1) % size]))
            starts = starts[changes(starts)]
        self.data, self.starts, self.sizes = data, starts, np.append(starts[1:], size) - starts
        self.base = data.merged(starts) if size > EXACT and data.limits is None else data
        low, high = (data.x, data.x) if data.limits is None else data.limits
        half = 0.5 * (data.limits is None)
        self.low, self.high = low[..., starts] - half, high[..., starts + self.sizes - 1] + half
        self.counts = np.add.reduceat(data.w, starts, axis=-1)

    def fine(self, curves: Floats) -> Nodes:
        """Nodes that give the likelihood of all the data, for curves such as these."""
        data, base = self.data, self.base
        if not base.binned:
            return data
        _, means, sds = curves.reshape(3, -1, 1)
        near = np.maximum(self.low - means, means - self.high) <= 2 * REACH * sds
        rough = (near & (self.high - self.low > FINE * sds)).any(axis=0) & (self.sizes > 2)
        if not rough.any():
            return base
        kept, opened = ~rough[self.high.searchsorted(base.x)], rough.repeat(self.sizes)
        x, w = np.append(base.x[kept], data.x[opened]), np.append(base.w[kept], data.w[opened])
        order = x.argsort(kind="stable")
        nodes = Nodes(x[order], w[order], binned=True)
        return nodes.resolving(curves, FINE / 2) if len(nodes) > EXACT else nodes


def changes(labels: Floats | Indices) -> Indices:
    """Where each run of equal labels begins."""
    return np.concatenate([[True], labels[1:] != labels[:-1]]).nonzero()[0]


def heaps(data: Nodes, usual: Floats | float = 1) -> Flags:
    """Which values are tied far more often than their neighbours, and than is `usual`."""
    seen = data.w
    if data.limits is not None or seen.max() <= HEAP:
        return np.zeros(seen.shape, dtype=bool)
    padded = np.insert(seen, [0, len(data)], 1, axis=-1)
    usual = np.maximum(np.maximum(padded[..., :-2], padded[..., 2:]), usual)
    surprise = seen * np.log(seen / usual) - seen + usual  # half the Poisson deviance
    return np.asarray((seen > HEAP * usual) & (surprise > np.log(len(data)) + CHANCE))


@lru_cache
def _ranks(size: int) -> Indices:
    """Even steps through so many values, and steps that shorten towards each end."""
    tail = np.append(np.arange(1, CROWD), np.geomspace(CROWD, size / CROWD, CROWD).astype(int))
    return np.concatenate([np.arange(BINS) * size // BINS, tail, size - tail])

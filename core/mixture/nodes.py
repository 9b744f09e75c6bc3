"""Weighted points or classes, and how to shrink them to a few hundred without losing much."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Nodes:
    """Sorted. For classes, `limits` has a row of lower and a row of upper limits."""

    x: Floats
    w: Floats
    limits: Floats | None = None

    def __len__(self) -> int:
        return len(self.x)

    def quantiles(self, shares: Floats) -> Floats:
        """The first node at which each share of the weight is reached."""
        running = self.w.cumsum()
        return self.x[np.minimum(running.searchsorted(shares * running[-1]), len(self) - 1)]

    def edges(self, bins: int) -> Floats:
        """Bins that are narrow both where the data are dense and where they are sparse."""
        shares = np.arange(1, bins) / bins
        spaced = self.x[0] + shares * (self.x[-1] - self.x[0])
        return np.concatenate([self.quantiles(shares), spaced])

    def binned(self, edges: Floats) -> "Nodes":
        """Merge what lies between neighbouring edges, unless that would save nothing."""
        starts = np.unique(np.append(self.x.searchsorted(edges), 0))
        starts = starts[starts < len(self)]
        ends = np.append(starts[1:], len(self))
        if self.limits is not None:
            w = np.add.reduceat(self.w, starts)
            limits = np.array([self.limits[0, starts], self.limits[1, ends - 1]])
            return Nodes(np.add.reduceat(self.w * self.x, starts) / w, w, limits)
        return self._gauss(starts, ends) if 2.5 * len(starts) < len(self) else self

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
        spread = variance > 0
        lean = np.divide(third, 2 * variance, out=np.zeros(len(w)), where=spread)
        half = np.sqrt(lean**2 + variance * spread)
        left = (1 + np.divide(lean, half, out=np.ones(len(w)), where=spread)) / 2
        x = np.column_stack([lean - half, lean + half]) + (origin + mean)[:, None]
        shares = np.column_stack([left, 1 - left]) * w[:, None]
        return Nodes(x[shares > 0], shares[shares > 0])

"""Where to start climbing. Each function gives a batch of mixtures, and whose each is."""

from functools import cache, lru_cache

import numpy as np

from core.arrays import Floats, Indices
from core.mixture import _constants as c
from core.mixture._nodes import ROUNDING, Bins, Nodes
from core.mixture._rule import as_masses
from core.mixture._surface import shares

Starts = tuple[Floats, Indices]


def joined(first: Starts, second: Starts) -> Starts:
    return np.concatenate([first[0], second[0]], axis=2), np.append(first[1], second[1])


def estimated(x: Floats, parts: Floats) -> Floats:
    """EM's step: the components that these parts of the counts would give, were they known."""
    held = parts.sum(axis=-1)
    means = np.vecdot(parts, x) / held
    variances = np.vecdot(parts, (x - means[..., None]) ** 2) / held
    return np.array([held / held.sum(axis=0), means, np.sqrt(variances)])


def settled(x: Floats, parts: Floats) -> Floats:
    """As `estimated`, but a part that lies on one node is a point mass."""
    weights, means, sds = estimated(x, parts)
    places = np.vecdot(parts == parts.max(axis=-1, keepdims=True), x)
    return np.where(sds > c.SLIGHT, [weights, means, sds], [weights, places, 0 * sds])


def parts_of(nodes: Nodes, at: Floats) -> Floats:
    """How much of each node's count belongs to each component."""
    return np.asarray(shares(nodes, at)[1][0] * nodes.root_w)


def pairs(x: Floats, counts: Floats, curves: Floats, equal: bool) -> Starts:
    """Pairs of curves to take the place of each of `curves`, given its row of `counts`.

    At any maximum a pair has the mean and variance of its data. That leaves three parameters,
    which a table covers. The starts are its best peaks along the weight.
    """
    table, narrowest, logs, rooms = _table(equal)
    (_, mean, sd), width, size = curves[..., None], len(logs), curves.shape[1]
    places = np.minimum(np.maximum((x - mean) / (c.CELL * sd) + (width - 1) / 2, 0), width - 2)
    # Each count is shared between two cells, or values on a grid would beat against the cells.
    cells = places.astype(np.intp)
    passed, cells = counts * (places - cells), (cells + width * np.arange(size)[:, None]).ravel()
    tallies = np.bincount(cells, (counts - passed).ravel(), width * size)
    tallies += np.bincount(cells + 1, passed.ravel(), width * size)
    scores = (tallies.reshape(size, width) @ logs).reshape(size, *rooms.shape)
    scores += rooms
    if sd.min() * narrowest.min() < 0.5:  # narrower than half a step, a curve starts as a spike
        np.copyto(scores, -np.inf, where=narrowest < 0.5 / sd[..., None])
    shapes, gains = scores.argmax(axis=-1), scores.max(axis=-1)
    top = gains.max(axis=1, keepdims=True)
    chosen = gains >= top - np.maximum(c.MARGIN / 2, c.GRAINY * top)
    chosen[:, 1:] &= gains[:, 1:] > gains[:, :-1]
    chosen[:, :-1] &= gains[:, :-1] >= gains[:, 1:]
    rows, weights = chosen.nonzero()
    return _in_place_of(curves[:, rows], table[:, :, weights, shapes[chosen]]), rows


def _standard(odds: Floats, gaps: Floats, ratios: Floats) -> Floats:
    """Pairs of mean 0 and variance 1: by the ratio of their weights, their gap, and that of sds."""
    weights = np.array([odds, odds**0]) / (1 + odds)
    means, sds = gaps * np.array([-weights[1], weights[0]]), np.sqrt([ratios, 1 / ratios])
    spread = np.sqrt((weights * (means**2 + sds**2)).sum(axis=0))
    return np.array([weights, means / spread, sds / spread])


def _in_place_of(curves: Floats, standard: Floats) -> Floats:
    (weight, mean, sd), (weights, means, sds) = curves, standard
    return np.array([weight * weights, mean + sd * means, sd * sds])


@cache
def _table(equal: bool) -> tuple[Floats, ...]:
    """Standard pairs by weight and shape; their lesser sds; their gains by cell; and their room."""
    even = np.linspace(-1, 1, c.SHAPES)
    gaps, ratios = np.sinh((even + 1) / 2 * np.arcsinh(c.GAP)), [1.0] if equal else c.RATIO**even
    odds, gaps, ratios = np.meshgrid(c.ODDS**even, gaps, ratios, indexing="ij")
    table = _standard(odds, gaps, ratios).reshape(3, 2, c.SHAPES, -1)
    rooms = 2 * (not equal) * np.log(table[2].clip(0, 1)).sum(axis=0)
    weights, means, sds = table.reshape(3, 2, 1, -1)
    z = np.arange(-c.REACH - 1, c.REACH + 1 + c.CELL / 2, c.CELL)[:, None]
    sds = np.sqrt(sds**2 + 2 * ROUNDING * c.CELL**2)  # what sharing between cells adds
    logs = np.logaddexp(*(np.log(weights / sds) - ((z - means) / sds) ** 2 / 2))
    return table, table[2].min(axis=0), logs + 0.5, rooms  # on this scale one curve has −1/2 each


def splits(parents: Floats, equal: bool, nodes: Nodes | None = None) -> Starts:
    """Split each curve of each parent: as its part of the `nodes` suggests, or else in set ways."""
    curve, parent = (parents[2] > 0).nonzero()
    curves, far = parents[:, curve, parent], c.SPLIT
    if nodes:
        counts = parts_of(nodes, parents)[curve, parent]
        halves, rows = pairs(nodes[parent].x, counts, curves, equal)
    else:  # side by side in three proportions; one inside the other; and with a light skirt
        ways = [(far**-2, far, 1), (1, far, 1), (far**2, far, 1), (1, 0, far), (far**-2, 0, far)]
        rows, way = np.indices((len(curve), 3 if equal else len(ways))).reshape(2, -1)
        halves = _in_place_of(curves[:, rows], _standard(*np.array(ways)[way].T))
    batch = np.hstack([parents[..., parent[rows]], halves[:, :1]])
    batch[:, curve[rows], np.arange(len(rows))] = halves[:, 1]
    return batch, parent[rows]


def slices(nodes: Nodes, k: int) -> Floats:
    """Cut one sample into k: at its widest gaps, into equal shares, and into equal lengths."""
    x, w, parts = nodes.x, nodes.w, np.arange(1, k) / k
    at_gaps = np.sort((x[:-1] - x[1:]).argsort(kind="stable")[: k - 1])
    by_count = w.cumsum().searchsorted(parts * nodes.n)
    by_length = x.searchsorted(x[0] + parts * (x[-1] - x[0])) - 1
    labels = (np.arange(len(x)) > np.c_[at_gaps, by_count, by_length][..., None]).sum(axis=0)
    batch = settled(x, w * (labels == np.arange(k)[:, None, None]))
    return batch[..., batch[0].all(axis=0)]


def scattered(nodes: Nodes, k: int, spread: float, size: int) -> Floats:
    """Random mixtures with their means at the data, the tails getting more than their share."""
    places, widths = np.random.RandomState(k).random_sample((2, k, size))  # a frozen stream
    means = nodes.x[nodes.w[:-1].cumsum().searchsorted(np.sin(np.pi / 2 * places) ** 2 * nodes.n)]
    sds = spread / (2 * k) ** widths
    return np.array([np.full(sds.shape, 1 / k), means + (places - 0.5) * sds, sds])


def masses(bins: Bins, parents: Floats, owners: Indices, piles: Floats, least: Floats) -> Starts:
    """Give a point mass to each of the few values that promise most, if over `least`."""
    data, rows = bins.data[owners], bins.starts[bins.sizes == 1]
    lone = Nodes(data.x[..., rows], data.w[..., rows])
    gains, distances = as_masses(lone, data.n, parents)
    # The curves have yet to settle without it, so it need not be quite apart.
    gains[(distances < c.APART - 1) & (lone.x != piles[:, owners, None]).all(axis=0)] = -np.inf
    also_ran = np.sort(gains)[:, : -c.INSERTIONS].max(axis=1, initial=-np.inf)
    parent, node = (gains > np.maximum(least, also_ran)[:, None]).nonzero()
    if not len(parent):
        return np.empty((3, parents.shape[1] + 1, 0)), parent
    nodes, places = bins.base[owners[parent]], np.broadcast_to(lone.x, gains.shape)[parent, node]
    batch = np.hstack([parents[..., parent], np.array([places**0, places, 0 * places])[:, None]])
    return settled(nodes.x, parts_of(nodes, batch)), parent


class Shortfall:
    """Where each mixture expects fewer observations than there are, over every run of bins.

    `gains` is what a new curve on each run would add to the score, were the rest held still.
    """

    def __init__(self, bins: Bins, mixtures: Floats, owners: Indices) -> None:
        from scipy.special import ndtr

        low, high, counts = (np.atleast_2d(it)[owners] for it in (bins.low, bins.high, bins.counts))
        (weights, means, sds), n = mixtures[..., None], counts.sum(axis=1, keepdims=True)
        before, due = (n * (weights * ndtr((it - means) / sds)).sum(axis=0) for it in (low, high))
        self.bins, self.mixtures, self.seen, self.due = bins, mixtures, counts.cumsum(axis=1), due
        first, last = _runs(len(bins.starts))
        count = self.seen.take(last, 1) - (self.seen - counts).take(first, 1)
        expected = np.maximum(due.take(last, 1) - before.take(first, 1), np.spacing(n))
        low, high, widest = low.take(first, 1), high.take(last, 1), sds.max(axis=0)
        self.excess, self.middles = count - expected, (low + high) / 2
        # A run is as wide as a uniform distribution with the new curve's sd.
        self.sds = np.minimum((high - low) * ROUNDING**0.5, widest)
        gains = count * np.log(count / expected) - self.excess + 2 * np.log(self.sds / widest)
        self.gains = np.where((self.excess > 0) & (count > c.FEWEST), gains, -np.inf)

    def unexplained(self) -> float:
        """The most that more curves could add to the first mixture's log-likelihood.

        One run may show it, or only χ² over the whole, as where many curves are evenly spaced.
        By chance, χ² may be two sds below its mean.
        """
        n, seen, due = self.seen[0, -1], self.seen[0, :-1], self.due[0]
        cuts = np.unique(seen.searchsorted(np.arange(0, n, max(c.FEW, 2 * n / c.BINS))[1:]))
        cuts = cuts[cuts < len(seen)]
        seen, due = (np.diff(total[cuts], prepend=0, append=n) for total in (seen, due))
        df = max(len(cuts) - self.mixtures[..., 0].size + 1, 1)
        overall = seen @ np.log(seen / np.maximum(due, np.spacing(n))) - df / 2
        return float(max(self.gains[0].max(), overall + np.sqrt(2 * df), 0))

    def insertions(self, least: Floats, equal: bool) -> Starts:
        """New curves on the best runs that gain over `least`, of which no two mostly overlap."""
        (first, last), chosen = _runs(self.seen.shape[1]), np.zeros(self.gains.shape, dtype=bool)
        rows, gains = np.arange(len(least)), self.gains - least[:, None]
        if gains.max() <= 0:
            return np.empty((3, self.mixtures.shape[1] + 1, 0)), rows[:0]
        for _ in range(c.INSERTIONS):
            if not (left := gains.max(axis=1) > 0).any():
                break
            rows, gains = rows[left], gains[left]
            best = gains.argmax(axis=1)
            chosen[rows, best] = True
            shared = np.minimum(last, last[best, None]) - np.maximum(first, first[best, None]) + 1
            gains[2 * shared > np.maximum(last - first, (last - first)[best, None]) + 1] = 0
        rows, x = chosen.nonzero()[0], self.bins.data.x
        weights = np.maximum(self.excess[chosen], 2 * c.FEWEST) / self.seen[rows, -1]
        means = np.clip(self.middles[chosen], x.min(), x.max())  # an end class may be open
        sds = self.mixtures[2].max(axis=0)[rows] if equal else self.sds[chosen]
        batch = np.hstack([self.mixtures[..., rows], np.array([weights, means, sds])[:, None]])
        batch[0] /= 1 + weights
        return batch, rows


@lru_cache
def _runs(size: int) -> tuple[Indices, Indices]:
    """The first and last bins of runs of lengths 1, 2, 3, 5, 8, 11, ..., which overlap."""
    powers = np.arange(np.log(size / 2) // np.log(c.STRETCH) + 1)
    lengths = np.unique(np.rint(c.STRETCH**powers)).astype(int)
    steps = np.maximum(lengths - lengths / c.STRETCH, 1).astype(int)
    firsts = [[*range(0, size - m, step), size - m] for m, step in zip(lengths, steps, strict=True)]
    first = np.concatenate(firsts)
    return first, first + np.repeat(lengths, list(map(len, firsts))) - 1

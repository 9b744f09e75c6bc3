"""Where to start climbing. Each function gives a batch of mixtures, as in `likelihood`."""

from functools import lru_cache

import numpy as np

from core.arrays import Floats, Indices
from core.mixture import spikes
from core.mixture.nodes import Nodes, Summary

# Ways to split a component in two: for each half, its share of the weight, the shift of its mean
# in standard deviations, and its share of the standard deviation.
SPLITS = np.array(
    [
        [[0.5, 0.5], [-0.8, 0.8], [0.6, 0.6]],  # side by side
        [[0.2, 0.8], [-1.3, 0.33], [0.7, 0.75]],  # a shoulder on the left
        [[0.8, 0.2], [-0.33, 1.3], [0.75, 0.7]],  # and on the right
        [[0.5, 0.5], [0.0, 0.0], [0.55, 1.3]],  # one inside the other
    ]
)


def single(nodes: Nodes) -> Floats:
    mean = nodes.w @ nodes.x / nodes.n
    return np.array([[[0.0], [mean], [np.log(nodes.w @ (nodes.x - mean) ** 2 / nodes.n) / 2]]])


def splits(parents: Floats, most: int, equal_variance: bool) -> Floats:
    """Split each of the heaviest components of each parent, in each way."""
    return np.concatenate(
        [
            _split(parent, j, equal_variance)
            for parent in parents
            for j in np.argsort(-parent[0], kind="stable")[:most]
        ]
    )


def _split(parent: Floats, j: int, equal_variance: bool) -> Floats:
    ways, k = SPLITS[:3] if equal_variance else SPLITS, parent.shape[1]
    batch = np.empty((len(ways), 3, k + 1))
    batch[:, :, :k] = parent
    log_weight, mean, log_sd = parent[:, j]
    halves = batch[:, :, j :: k - j]  # its own place, and the new one
    halves[:, 0], halves[:, 2] = log_weight + np.log(ways[:, 0]), log_sd + np.log(ways[:, 2])
    halves[:, 1] = mean + np.exp(log_sd) * ways[:, 1]
    return batch


def resplits(mixture: Floats, equal_variance: bool) -> Floats:
    """Merge the two components that overlap most, and split the result in each way."""
    if mixture.shape[1] == 1:
        return np.empty((0, 3, 1))
    weights, means, variances = np.exp(mixture[0]), mixture[1], np.exp(2 * mixture[2])
    i, j = np.triu_indices(len(means), 1)
    nearest = ((means[i] - means[j]) ** 2 / (variances[i] + variances[j])).argmin()
    pair = [i[nearest], j[nearest]]
    mean = np.average(means[pair], weights=weights[pair])
    variance = np.average(variances[pair] + (means[pair] - mean) ** 2, weights=weights[pair])
    merged = [np.log(weights[pair].sum()), mean, np.log(variance) / 2]
    return _split(np.column_stack([merged, np.delete(mixture, pair, axis=1)]), 0, equal_variance)


def insertions(
    summary: Summary, parent: Floats, most: int, least: float, equal_variance: bool
) -> Floats:
    """Add a component in each of the places where `parent` falls furthest short of the data.

    A place is a run of bins, which must promise to gain `least` in log-likelihood.
    """
    from scipy.special import ndtr

    n, cuts = summary.base.n, summary.cuts
    due = n * np.exp(parent[0]) @ ndtr((cuts - parent[1, :, None]) * np.exp(-parent[2, :, None]))
    first, last = _runs(len(cuts) - 1)
    count = summary.below[last] - summary.below[first]
    expected = np.maximum(due[last] - due[first], 1e-9)
    gain = count * np.log(count / expected) - count + expected
    keep = np.flatnonzero((count > np.maximum(expected, spikes.FEWEST)) & (gain > max(least, 0.1)))
    first, last = first[keep], last[keep]
    count, expected, gain = count[keep], expected[keep], gain[keep]
    sd = np.maximum(cuts[last] - cuts[first], 1e-300) / 3
    slight = (count < spikes.FEWEST_IF_NARROW) | (gain < 0.7 * spikes.price(n, count))
    gain[(1.3 * spikes.NARROW * sd < np.exp(parent[2].max())) & (slight | equal_variance)] = 0
    gain *= sd**0.3  # the narrowest places are many, and most lead to spikes

    chosen: list[int] = []
    while len(chosen) < most and gain.any():
        chosen.append(best := int(gain.argmax()))
        shared = np.minimum(last, last[best]) - np.maximum(first, first[best])
        gain[2 * shared > np.maximum(last - first, last[best] - first[best])] = 0
    weights = np.minimum(np.maximum(count[chosen] - expected[chosen], 3) / n, 0.8)
    batch = np.empty((len(chosen), 3, parent.shape[1] + 1))
    batch[:, :, :-1] = parent
    batch[:, 0, :-1] += np.log1p(-weights)[:, None]
    batch[:, 0, -1] = np.log(weights)
    batch[:, 1, -1] = (cuts[first[chosen]] + cuts[last[chosen]]) / 2
    batch[:, 2, -1] = parent[2, 0] if equal_variance else np.log(sd[chosen])
    return batch


@lru_cache(16)
def _runs(size: int) -> tuple[Indices, Indices]:
    """Where runs of bins begin and end: of lengths 1, 2, 3, 5, 8, 11, ..., and overlapping."""
    lengths = sorted({round(1.5**i) for i in range(int(np.log(size / 2) / np.log(1.5)) + 1)})
    firsts = [np.append(np.arange(0, size - m, max(1, m // 4)), size - m) for m in lengths]
    first = np.concatenate(firsts)
    return first, first + np.repeat(lengths, [len(run) for run in firsts])


def slices(nodes: Nodes, k: int) -> Floats:
    """Cut the data at their widest gaps, and into equal shares, with one spread for all."""
    x, w = nodes.x, nodes.w
    gaps = np.sort(np.argsort(x[:-1] - x[1:], kind="stable")[: k - 1]) + 1
    shares = w.cumsum().searchsorted(np.arange(1, k) / k * nodes.n) + 1
    batch = []
    for cuts in (gaps, shares):
        firsts = np.unique(np.append(0, cuts[cuts < len(x)]))
        held = np.add.reduceat(w, firsts)
        means = np.add.reduceat(w * x, firsts) / held
        variance = w @ (x - np.repeat(means, np.diff(firsts, append=len(x)))) ** 2 / nodes.n
        if len(firsts) == k and variance > 0:
            batch.append([np.log(held / nodes.n), means, np.full(k, np.log(variance) / 2)])
    return np.reshape(batch, (-1, 3, k))


def scattered(nodes: Nodes, k: int, size: int, rng: np.random.RandomState) -> Floats:
    """Random mixtures, with their means at the data."""
    places = rng.beta(0.7, 0.7, (size, k))  # the tails get more than their share of tries
    means = nodes.x[nodes.w[:-1].cumsum().searchsorted(places * nodes.n)]
    log_sd = single(nodes)[0, 2] - rng.uniform(0, np.log(5 * k), (size, k))
    means += 0.1 * np.exp(log_sd) * rng.standard_normal((size, k))
    return np.stack([np.full((size, k), -np.log(k)), means, log_sd], axis=1)

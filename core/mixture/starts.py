"""Where to start climbing. Each function gives a batch of mixtures, as in `likelihood`."""

from functools import cache

import numpy as np

from core.arrays import Floats, Indices
from core.mixture import spikes
from core.mixture.nodes import Nodes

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


def single(nodes: Nodes, floor: float) -> Floats:
    n = nodes.w.sum()
    mean = nodes.w @ nodes.x / n
    sd = np.sqrt(nodes.w @ (nodes.x - mean) ** 2 / n)
    return np.array([[[0.0], [mean], [np.log(max(sd, 2 * floor))]]])


def splits(parent: Floats, equal_variance: bool) -> Floats:
    """Split each component of `parent` in each way."""
    k, ways = parent.shape[1], SPLITS[:3] if equal_variance else SPLITS
    batch = np.empty((k, len(ways), 3, k + 1))
    for j, (log_weight, mean, log_sd) in enumerate(parent.T):
        batch[j, :, :, :k] = parent
        halves = log_weight + np.log(ways[:, 0]), mean + np.exp(log_sd) * ways[:, 1]
        batch[j][..., [j, k]] = np.stack([*halves, log_sd + np.log(ways[:, 2])], axis=1)
    return batch.reshape(-1, 3, k + 1)


def insertions(nodes: Nodes, parent: Floats, most: int, equal_variance: bool) -> Floats:
    """Add a component in each of the places where `parent` falls furthest short of the data."""
    from scipy.special import ndtr

    x, n = nodes.x, nodes.w.sum()
    if nodes.limits is None:
        cuts = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
    else:
        cuts = np.clip(np.append(nodes.limits[0], nodes.limits[1, -1]), x[0], x[-1])
    due = n * ndtr((cuts[:, None] - parent[1]) * np.exp(-parent[2])) @ np.exp(parent[0])
    seen = np.append(0, nodes.w.cumsum())
    first, last = _windows(len(nodes))
    count, expected = seen[last] - seen[first], np.maximum(due[last] - due[first], 1e-9)
    gain = np.where(count > expected, count * np.log(count / expected) - count + expected, 0)
    sd = np.maximum(cuts[last] - cuts[first], 1e-300) / 3
    narrow = sd * spikes.NARROW < np.exp(parent[2].max())
    doomed = narrow & ((count < spikes.FEWEST_IF_NARROW) | (gain < spikes.price(n) * 0.7))
    gain[(count < spikes.FEWEST) | doomed | (narrow & equal_variance)] = 0

    batch = []
    for _ in range(most):
        best = gain.argmax()
        if gain[best] <= 0:
            break
        weight = min(max(count[best] - expected[best], 3) / n, 0.8)
        centre = (cuts[first[best]] + cuts[last[best]]) / 2
        new = [np.log(weight), centre, parent[2, 0] if equal_variance else np.log(sd[best])]
        batch.append(np.column_stack([parent + np.array([[np.log1p(-weight)], [0], [0]]), new]))
        shared = np.minimum(last, last[best]) - np.maximum(first, first[best])
        gain[shared > 0.25 * np.maximum(last - first, last[best] - first[best])] = 0
    return np.reshape(batch, (-1, 3, parent.shape[1] + 1))


@cache
def _windows(size: int) -> tuple[Indices, Indices]:
    """Runs of neighbouring nodes, of every length on a doubling scale."""
    lengths = [1 << i for i in range(size.bit_length() - 1)]
    firsts = [np.append(np.arange(0, size - m, max(1, m // 2)), size - m) for m in lengths]
    return np.concatenate(firsts), np.concatenate(
        [a + m for a, m in zip(firsts, lengths, strict=True)]
    )


def scattered(nodes: Nodes, k: int, size: int, rng: np.random.RandomState) -> Floats:
    """Random mixtures, with their means at the data."""
    shares = rng.beta(0.7, 0.7, (size, k))  # the tails get more than their share of tries
    means = nodes.quantiles(shares)
    log_sd = single(nodes, 1e-300)[0, 2] - rng.uniform(0, np.log(2 * k), (size, k))
    means += 0.1 * np.exp(log_sd) * rng.standard_normal((size, k))
    return np.stack([np.full((size, k), -np.log(k)), means, log_sd], axis=1)


def removals(parent: Floats) -> Floats:
    """Leave out each component in turn."""
    k = parent.shape[1]
    batch = np.stack([np.delete(parent, j, axis=1) for j in range(k)])
    batch[:, 0] -= np.log(np.exp(batch[:, 0]).sum(axis=1, keepdims=True))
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
    batch = splits(np.column_stack([merged, np.delete(mixture, pair, axis=1)]), equal_variance)
    return batch[: len(batch) // (len(means) - 1)]

"""What counts as a degenerate maximum.

The likelihood of a mixture has no upper bound: it grows without limit as a component shrinks on
to one value, and it has lesser peaks wherever a few values happen to lie close. Such a component
is a spike, and a maximum that has one is passed over.
"""

import numpy as np

from core.arrays import Flags, Floats
from core.mixture.likelihood import Model, shares
from core.mixture.nodes import Nodes

FEWEST = 1.9  # observations in any component: two, less what its neighbours take
NARROW = 10  # times narrower than the widest component
FEWEST_IF_NARROW = 4.9


def price(n: float) -> float:
    """The log-likelihood that a narrow component must earn: BIC's price for three parameters."""
    return float(1.5 * np.log(n))


def _narrow(at: Floats) -> Flags:
    return np.asarray(at[:, 2] < at[:, 2].max(axis=1, keepdims=True) - np.log(NARROW))


def too_small(at: Floats, n: float, model: Model, slack: float = 1.0) -> Flags:
    """For each component: has it collapsed, or does it hold too few observations?"""
    fewest = np.where(_narrow(at), FEWEST_IF_NARROW, FEWEST) * slack
    return np.asarray((at[:, 0] < np.log(fewest / n)) | (at[:, 2] < np.log(model.floor) + 1e-9))


def spikes(nodes: Nodes, model: Model, at: Floats, w: Floats | None = None) -> Flags:
    """For each component: is it too small, or a narrow cluster that chance could have made?"""
    n = float(nodes.w.sum())
    found, narrow = too_small(at, n, model), _narrow(at)
    rows = np.flatnonzero(narrow.any(axis=1) & ~found.any(axis=1))
    if len(rows):
        with np.errstate(all="ignore"):
            share = np.minimum(shares(nodes, at[rows])[1][0], 1 - 1e-16)
            weights = nodes.w if w is None else w[rows, None]
            earned = n * np.log1p(-np.exp(at[rows, 0])) - np.vecdot(np.log1p(-share), weights)
        found[rows] = narrow[rows] & (earned < price(n))
    return found

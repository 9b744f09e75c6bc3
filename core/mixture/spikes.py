"""What counts as a degenerate maximum.

The likelihood of a mixture has no upper bound: it grows without limit as a component shrinks on
to one value, and it has lesser peaks wherever a few values happen to lie close. Such a component
is a spike, and a maximum that has one is passed over. A component is a spike if

- it holds fewer than two observations, or has collapsed;
- nearly all the evidence for it comes from one value or class, such as an outlier or a pile; or
- it is a tenth as wide as the widest, and is a cluster that chance could have made.

A maximum in which one component is a copy of another is passed over too.
"""

import numpy as np

from core.arrays import Flags, Floats
from core.mixture.likelihood import Model, shares
from core.mixture.nodes import Nodes

NARROW = 10  # times narrower than the widest component
FEWEST, FEWEST_IF_NARROW = 1.9, 4.9  # observations: two and five, less what the neighbours take
SLIGHT = 3  # evidence, in log-likelihood
LONE = 5  # times as much evidence from one value as from all the others


def price(n: Floats | float, held: Floats) -> Floats:
    """The log-likelihood that a narrow component must earn, if it holds so many observations.

    It is BIC's price for three parameters, and twice that for fewer than ten observations,
    which often lie close by chance.
    """
    return np.asarray(np.where(held < 10, 3, 1.5) * np.log(n))


def _narrow(at: Floats) -> Flags:
    return np.asarray(at[:, 2] < at[:, 2].max(axis=1, keepdims=True) - np.log(NARROW))


def too_few(n: Floats | float, at: Floats) -> Flags:
    """For each mixture: does a component hold too few of the `n` observations?"""
    fewest = np.where(_narrow(at), FEWEST_IF_NARROW, FEWEST)
    return np.asarray((n * np.exp(at[:, 0]) < fewest).any(axis=1))


def doomed(nodes: Nodes, at: Floats) -> Flags:
    """For each mixture, cheaply: is it far gone towards a spike, or too narrow for the nodes?"""
    lost = too_few(nodes.n / 0.6, at)
    if nodes.limits is None:
        reach = 3 * np.exp(at[:, 2])
        under = nodes.x.searchsorted(at[:, 1] + reach) - nodes.x.searchsorted(at[:, 1] - reach)
        needed = np.where(at[:, 0] > np.log(12 / nodes.n), 4, 2) if nodes.binned else 2
        lost |= (under < needed).any(axis=1)
    return lost


def _copies(at: Floats) -> Flags:
    """For each mixture: are two components the same, to a fiftieth of a standard deviation?"""
    apart = np.abs(at[:, 1:, :, None] - at[:, 1:, None])
    same = np.maximum(apart[:, 0] * np.exp(-at[:, 2, None]), apart[:, 1]) < 0.02
    return np.asarray(same.sum(axis=(1, 2)) > at.shape[2])


@np.errstate(all="ignore")
def spikes(nodes: Nodes, model: Model, at: Floats, w: Floats | None = None) -> Flags:
    """For each mixture: has it a spike, or a copy? `w` gives each its own weights for the nodes."""
    if at.shape[2] == 1:
        return np.zeros(len(at), dtype=bool)
    w = nodes.w if w is None else w
    n, weights = w.sum(axis=-1, keepdims=True), np.exp(at[:, 0])
    share = np.minimum(shares(nodes, at)[1][0], 1 - 1e-15)
    loss = -np.log1p(-share)  # to each observation's log-likelihood, without the component
    earned = np.vecdot(loss, w).T + n * np.log1p(-weights)
    evidence = (loss - share) * w  # never negative: that, less what the freed weight gives back
    chief = evidence.max(axis=-1).T
    rest = evidence.sum(axis=-1).T - chief
    if nodes.limits is None:
        collapsed = at[:, 2] < np.log(model.floor) + 1e-9
    else:  # a real cluster may be narrower than the classes, but it shows in more than one
        collapsed = (at[:, 2] < np.log(2.5 * model.floor)) & (rest < price(n, n))
    lone = rest < np.minimum(chief / LONE, SLIGHT)
    chance = _narrow(at) & (earned < price(n, n * weights))
    return np.asarray((collapsed | lone | chance).any(axis=1) | too_few(n, at) | _copies(at))

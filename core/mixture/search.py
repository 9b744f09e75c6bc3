"""The search for the best maximum that is not degenerate, one component at a time.

Many starts climb together on a hundred or so nodes. The best few then finish on nodes so fine
that they give the likelihood of the whole sample.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Indices
from core.mixture import spikes, starts
from core.mixture.likelihood import Model, Peaks, climb
from core.mixture.nodes import Nodes

BASE_BINS, COARSE_BINS = 512, 14
FINE = np.linspace(-8, 8, 513)  # edges about each component, in standard deviations
COARSE = np.array([-3.5, -2, -1, 0, 1, 2, 3.5])
MARGIN = 1.0  # a coarse peak within this of the best may prove the better on fine nodes
PATIENCE = 12
TOL = 1e-3
RANDOM = 8
EXTRA = 3
DAMP = 0.3


@dataclass(frozen=True)
class Level:
    """What the search found with one number of components."""

    peaks: Peaks  # not degenerate, best first; there may be none
    nodes: Nodes  # on which the best was finished
    spike: Floats | None  # the degenerate component of a still higher peak


def levels(data: Nodes, model: Model) -> Iterator[Level]:
    """The best fits with 1, 2, 3, ... components, each grown from the one before."""
    base = data.binned(data.edges(BASE_BINS)) if len(data) > 4 * BASE_BINS else data
    rng = np.random.RandomState(1894)  # its stream is frozen, so the answer is too
    one = climb(base, model, starts.single(base, model.floor))
    yield Level(one, base, None)
    parents = one.at
    while True:
        k = parents.shape[2] + 1
        inserted = starts.insertions(base, parents[0], 1 + k, model.equal_variance)
        batch = [inserted, *(starts.splits(parent, model.equal_variance) for parent in parents)]
        around = np.column_stack([parents[0], inserted[:, :, -1].T])
        coarse = base.binned(np.append(base.edges(COARSE_BINS), about(around, COARSE)))
        found = _explore(coarse, model, np.concatenate(batch))
        for attempt in range(EXTRA if k > 2 else 1):
            sound = _sound(coarse, model, found)
            hits = (sound.loglik > sound.loglik[:1] - 0.01).sum()
            if hits >= (3 if k > 2 else 2) and (attempt or k == 2):
                break
            found += _explore(coarse, model, starts.scattered(coarse, k, RANDOM * 2, rng), sound)
        level = _finish(data, base, coarse, model, found)
        yield level
        parents = level.peaks.at[:2] if len(level.peaks) else batch[-1][:1]


def about(mixture: Floats, offsets: Floats) -> Floats:
    return np.asarray(mixture[1] + np.exp(mixture[2]) * offsets[:, None]).ravel()


def _explore(nodes: Nodes, model: Model, batch: Floats, known: Peaks | None = None) -> Peaks:
    n, history = float(nodes.w.sum()), []
    bar = known.loglik[0] if known else -np.inf

    def hopeless(at: Floats, values: Floats, rows: Indices) -> Flags:
        history.append(values.copy())
        lost = spikes.too_small(at, n, model, slack=0.6).any(axis=1)
        return np.asarray(lost)

    return climb(nodes, model, batch, damping=DAMP, tolerance=TOL, rounds=100, abandon=hopeless)


def _sound(nodes: Nodes, model: Model, found: Peaks) -> Peaks:
    """Those with no spike, best first."""
    found = found[np.isfinite(found.loglik) & ~spikes.spikes(nodes, model, found.at).any(axis=1)]
    return found[np.argsort(-found.loglik, kind="stable")]


def _distinct(peaks: Peaks) -> Peaks:
    return peaks[np.diff(peaks.loglik, prepend=np.inf) < -0.003]


def _finish(data: Nodes, base: Nodes, coarse: Nodes, model: Model, found: Peaks) -> Level:
    waiting = _distinct(_sound(coarse, model, found))
    done = waiting[:0]
    while len(waiting) and not len(done):
        near = min(int((waiting.loglik > waiting.loglik[0] - MARGIN).sum()), 4)
        done, waiting = _sound(base, model, climb(base, model, waiting.at[:near])), waiting[near:]
        done = _distinct(done)
    nodes = base
    if len(done) and base is not data:
        narrowest = np.exp(done.at[0, 2].min())
        if data.limits is not None:
            nodes = data
        elif np.ptp(base.x) > 16 * narrowest:
            nodes = data.binned(np.append(base.x, about(done.at[0], FINE)))
        if nodes is not base:
            done = _sound(nodes, model, climb(nodes, model, done.at))
    top = found[np.argsort(-np.nan_to_num(found.loglik, nan=-np.inf))[:1]]
    flagged = spikes.spikes(coarse, model, top.at)[0]
    spike = top.at[0, :, flagged.argmax()] if flagged.any() else None
    return Level(done + waiting if len(done) else done, nodes, spike)

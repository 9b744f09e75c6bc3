"""The search for the best maximum that is not degenerate, one component at a time.

Many starts climb together on a hundred or so nodes. The best few then finish on nodes so fine
that they give the likelihood of the whole sample.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core import newton
from core.arrays import Flags, Floats, Indices
from core.mixture import spikes, starts
from core.mixture.likelihood import Abandon, Model, Peaks, climb
from core.mixture.nodes import Nodes, Summary

# Differences in log-likelihood
IDLE = 1e-3  # a component that adds no more than this is not a component
ROUGH = 0.01  # how near the top a coarse climb ends, and so how near two are the same peak
MARGIN = 0.5  # a coarse peak this close to the best may prove the better on fine nodes
CONTENDER = 5  # a peak this close to the best may be the better one to grow from


@dataclass(frozen=True)
class Effort:
    """How many starts, of each kind."""

    parents: int  # peaks with one component fewer
    splits: int  # components of each parent, heaviest first
    insertions: int  # into the best parent, and half as many into each of the others
    scattered: int


# By whether the variances are equal, which makes for fewer peaks.
THOROUGH = {False: Effort(6, 4, 12, 20), True: Effort(2, 9, 4, 6)}
BRISK = {False: Effort(1, 2, 8, 0), True: Effort(1, 2, 4, 0)}
SURPLUS = 3  # components more than BIC would choose (or two), past which the search is brisk


@dataclass(frozen=True)
class Level:
    """What the search found with one number of components."""

    peaks: Peaks  # with no spike, and above all with fewer components; best first; maybe none
    nodes: Nodes  # on which the best was finished


def levels(summary: Summary, model: Model) -> Iterator[Level]:
    """The best fits with 1, 2, 3, ... components, each grown from the one before."""
    rng = np.random.RandomState(1894)  # its stream is frozen, so the answer is too
    level, bic = _single(summary, model), {}
    best, parents = level, level.peaks.at
    while True:
        yield level
        k = parents.shape[2]
        if level.peaks:
            best, heights = level, level.peaks.loglik
            parents = level.peaks.at[heights > heights[0] - CONTENDER]
            bic[k] = model.parameters(k) * np.log(summary.base.n) - 2 * heights[0]
        brisk = k >= max(2, min(bic, key=bic.__getitem__)) + SURPLUS
        effort = (BRISK if brisk else THOROUGH)[model.equal_variance]
        parents = parents[: effort.parents]
        sound, found = _grow(summary, model, best, parents, effort, rng)
        level = _finish(summary, model, sound, best.peaks.loglik[0])
        # Should no peak be sound, one more component may yet mend it.
        parents = _distinct(found).at if found else starts.splits(parents, 1, model.equal_variance)


def _single(summary: Summary, model: Model) -> Level:
    at = starts.single(summary.base)
    if summary.data.limits is not None:
        return Level(climb(summary.data, model, at), summary.data)
    loglik = -summary.base.n * (at[:, 2, 0] + np.log(2 * np.pi * np.e) / 2)
    return Level(Peaks(at, loglik, np.ones(1, dtype=bool)), summary.base)


def _grow(
    summary: Summary,
    model: Model,
    best: Level,
    parents: Floats,
    effort: Effort,
    rng: np.random.RandomState,
) -> tuple[Peaks, Peaks]:
    """Coarse peaks with one more component than `parents`: the sound ones, and all."""
    k, equal, bar = parents.shape[2] + 1, model.equal_variance, best.peaks.loglik[0]
    nodes = best.nodes if best.nodes.binned else summary.base
    batch, least = starts.splits(parents, effort.splits, equal), 0.0
    if k == 2:  # the splits usually gain so much that few insertions, or none, could compete
        sound, found = _explore(summary, model, nodes, parents[0], batch)
        batch, least = found.at, (sound.loglik.max(initial=bar) - bar) / 2 - 3
    inserted = np.concatenate(
        [
            starts.insertions(summary, parent, effort.insertions // (2 if i else 1), least, equal)
            for i, parent in enumerate(parents)
        ]
    )
    components = np.hstack([*parents, inserted[:, :, -1].T])
    if k > 2:
        afresh = [starts.slices(nodes, k), starts.scattered(nodes, k, effort.scattered, rng)]
        batch = np.concatenate([batch, *afresh])
    elif len(inserted):
        components = np.hstack([components, *sound.at[:1]])
    else:
        return sound, found
    return _explore(summary, model, nodes, components, np.concatenate([inserted, batch]))


def coarse(nodes: Nodes, components: Floats) -> Nodes:
    """Enough nodes for these components, and for others down to a quarter of their width."""
    sds = np.exp(components[2])
    return nodes.resolving(components[1], 0.4 * sds, 3.5 * sds)


def _explore(
    summary: Summary, model: Model, fine: Nodes, components: Floats, batch: Floats
) -> tuple[Peaks, Peaks]:
    """Race the starts on nodes that suit `components`, for the sound peaks, and all."""
    for _ in range(3):
        nodes = coarse(fine, components)
        race = _race(nodes, model, 1.5)
        found = climb(nodes, model, batch, damping=0.05, tolerance=ROUGH, rounds=40, abandon=race)
        found = found[np.isfinite(found.loglik)]
        lost = spikes.doomed(nodes, found.at)
        sound = _distinct(found[~lost & ~spikes.spikes(nodes, model, found.at)])

        # A start that grew too narrow for these nodes, and is far ahead, may be on to something.
        clear = sound.loglik.max(initial=-np.inf) + CONTENDER
        ahead = found[lost & (found.loglik > clear) & ~spikes.too_few(nodes.n, found.at)]
        if not (nodes.binned and ahead):
            break
        fine, closer = _polish(summary, model, _distinct(ahead).at[:2], clear)
        closer = closer[(closer.loglik > clear) & ~spikes.spikes(fine, model, closer.at)]
        if not closer:
            break
        components, batch = np.hstack([components, *closer.at]), np.concatenate([closer.at, batch])
    return sound, found[~lost]


def _race(nodes: Nodes, model: Model, slack: float, bar: float = -np.inf) -> Abandon:
    """Drop each start that is doomed, or that at its pace will end `slack` behind a sound peak."""
    past = []

    def hopeless(at: Floats, found: newton.Maxima, rows: Indices) -> Flags:
        nonlocal bar
        values, ended, lost = found.value[rows], found.converged[rows], spikes.doomed(nodes, at)
        leading = ended & ~lost & (values > bar + slack / 4)
        if leading.any() and not ended.all():
            bar = values[leading][~spikes.spikes(nodes, model, at[leading])].max(initial=bar)
        past.append(found.value.copy())
        if len(past) > 3:
            lost |= values + 3 * (values - past[-4][rows]) < bar - slack
        return lost

    return hopeless


def _distinct(peaks: Peaks) -> Peaks:
    """Best first."""
    order = np.argsort(-peaks.loglik, kind="stable")
    heights = peaks.loglik[order]
    return peaks[np.append(order[:1], order[1:][heights[:-1] - heights[1:] > ROUGH])]


def _finish(summary: Summary, model: Model, waiting: Peaks, bar: float) -> Level:
    """Climb on fine nodes from the best coarse peaks, until those left are behind a sound one."""
    done, nodes, rough = waiting[:0], summary.base, -np.inf
    while waiting and waiting.loglik[0] > rough:
        near = int((waiting.loglik[:3] > waiting.loglik[0] - MARGIN).sum())
        fine, found = _polish(summary, model, waiting.at[:near])
        sound = found.converged & ~spikes.spikes(fine, model, found.at)
        heights = np.where(sound, found.loglik, -np.inf)
        if heights.max() > done.loglik.max(initial=-np.inf):
            nodes, rough = fine, waiting.loglik[heights.argmax()]
        done, waiting = _distinct(done + found[sound]), waiting[near:]
        if found.loglik.max() < bar + IDLE:
            break
    if not done or done.loglik[0] < bar + IDLE:
        return Level(done[:0], nodes)
    return Level(done + waiting, nodes)


def _polish(
    summary: Summary, model: Model, at: Floats, bar: float = -np.inf
) -> tuple[Nodes, Peaks]:
    """Climb on nodes that suit the starts, and again if they may not suit the best end."""
    for _ in range(5):
        nodes = summary.fine(at)
        found = climb(
            nodes, model, at, damping=1e-5, rounds=80, abandon=_race(nodes, model, 0, bar)
        )
        best = found.loglik.argmax()
        _, means, log_sds = np.abs(found.at[best] - at[best])
        moved = max(log_sds.max(), (means * np.exp(-at[best, 2])).max()) > 0.5
        if not (nodes.binned and moved and found.loglik[best] > bar):
            break
        at = found.at
    return nodes, found

"""The search for the best fit of 1, 2, 3, ... components.

The curves are first started directly, which is enough where no rival is then in sight. Otherwise
they are grown from the fits with one component fewer: by splitting a curve, or by inserting a curve
or a point mass. Many starts race on wide bins, and the best few finish on fine ones.
"""

import numpy as np

from core.arrays import Floats, Indices
from core.mixture import _constants as c
from core.mixture import _starts
from core.mixture._nodes import ROOT_2PI, Bins, heaps
from core.mixture._race import Peaks, leads, race
from core.mixture._rule import Rule, comparable, parameters
from core.mixture._starts import Starts


class Search:
    """The peaks of one sample, found when first asked for; or of many, up to two components."""

    def __init__(self, bins: Bins, equal: bool) -> None:
        data, base = bins.data, bins.base
        at = _starts.estimated(base.x, base.w.reshape(1, -1, len(base)))
        self.bins, self.all = bins, np.arange(at.shape[2])
        piles = np.where(heaps(data)[..., [0, -1]], data.x[..., [0, -1]], np.nan).reshape(-1, 2)
        n, bars = data.n.reshape(-1), np.full(piles.T.shape, -np.inf)
        self.rule = Rule(data, equal, n, at[2, 0], piles.T, bars)
        self._moments = at
        self._levels: dict[int, Peaks] = {}

    def level(self, k: int) -> Peaks:
        """Each sample's best few peaks, in order. It has at least one, if not an admitted one."""
        if k not in self._levels:
            if k == 1:
                self._levels[k] = self._one()
            elif k == len(self.bins.data) and self.bins.data.limits is None:
                self._levels[k] = self._only_masses()
            else:
                self._levels[k] = (self._two() if k == 2 else self._several(k)).best(c.PARENTS)
        return self._levels[k]

    def _one(self) -> Peaks:
        data, at = self.bins.data, self._moments
        if data.limits is not None:  # only values have a closed form
            return self.polish(self.rule, at, self.all)
        loglik = comparable(data, at, -data.n * (np.log(ROOT_2PI * at[2, 0]) + 0.5))
        return Peaks(at, self.all, loglik, loglik, firmness=np.ones(len(loglik)))

    def _only_masses(self) -> Peaks:
        """With a component for each value, nothing is left for a curve."""
        data = self.bins.data
        at = np.array([data.w / data.n[..., None], data.x, 0 * data.x]).reshape(3, -1, len(data))
        return self.polish(self.rule, at.mT, self.all)

    def _two(self) -> Peaks:
        base, one, rule = self.bins.base, self.level(1), self._above(1)
        starts, owners = _starts.pairs(base.x, base.w, one.at[:, 0], rule.equal)
        starts = _starts.estimated(base[owners].x, _starts.parts_of(base[owners], starts))
        found = self.polish(rule, starts, owners)
        # A rival start promises about half of what it gains once its curves have moved.
        least = np.maximum(leads(rule, owners, found.score) - one.loglik, 0) / 2 - c.MARGIN
        inserted = self._inserted(one, least)
        if not len(doubts := np.unique(inserted[1])):
            return found
        split, into = _starts.splits(one.at[..., doubts], rule.equal)
        return found + self.contest(rule, *_starts.joined(inserted, (split, doubts[into])))

    def _several(self, k: int) -> Peaks:
        base, spread = self.bins.base, self.rule.spread[0]
        direct = _starts.slices(base, k)
        found = self.contest(self.rule, direct, self.all.repeat(direct.shape[2]), light=True).best()
        weight, _, sd = found.at.min(axis=(1, 2))
        # What it would cost to move a curve elsewhere, less the room that it might gain there.
        cost = base.n * weight * found.firmness[0] / 2 - 2 * np.log(spread / sd)
        if cost > 0 and self.unexplained(found.at) < min(cost, c.EXPLAINED):
            return found
        light = self._is_surplus(k)
        parents = self.level(k - 1).best(1 if light else c.PARENTS)
        least = np.full(len(parents.owners), -np.log(base.n))
        inserted = self._inserted(parents, least)[0]
        split = _starts.splits(parents.at, self.rule.equal)[0]
        scattered = _starts.scattered(base, k, spread, 0 if light else c.SCATTERED)
        starts = np.concatenate([found.at, inserted, split, scattered], axis=2)
        guides = np.hstack([found.at[..., 0], parents.at.reshape(3, -1), inserted[:, -1]])
        owners = self.all.repeat(starts.shape[2])
        return self.contest(self._above(k - 1), starts, owners, guides, light)

    def _is_surplus(self, k: int) -> bool:
        """Whether the last few components before this one did not repay their parameters."""
        if (fewer := k - 1 - c.SURPLUS) < 2:
            return False
        added = parameters(k - 1, self.rule.equal) - parameters(fewer, self.rule.equal)
        gain = self.level(k - 1).loglik[0] - self.level(fewer).loglik[0]
        return bool(2 * gain < added * np.log(self.bins.data.n))

    def _above(self, k: int) -> Rule:
        """The rule for a fit that must improve on the best with k components or fewer."""
        best, rule = self.level(k).best(), self.rule
        if not (admitted := np.isfinite(best.score)).all():
            best, rule = best[admitted], self._above(k - 1) if k > 1 else rule
        return rule.above(best.at, best.owners, best.loglik)

    def _inserted(self, parents: Peaks, least: Floats) -> Starts:
        """The parents, with each new curve or point mass that promises more than `least`."""
        at, owners = parents.at, parents.owners
        curves = _starts.Shortfall(self.bins, at, owners).insertions(least, self.rule.equal)
        points = _starts.masses(self.bins, at, owners, self.rule.piles, least)
        starts, into = _starts.joined(curves, points)
        return starts, owners[into]

    def unexplained(self, at: Floats) -> float:
        """The most that further components could add to one mixture's log-likelihood."""
        strays = _starts.masses(self.bins, at, self.all, self.rule.piles, np.zeros(1))[1]
        return np.inf if len(strays) else _starts.Shortfall(self.bins, at, self.all).unexplained()

    def contest(
        self,
        rule: Rule,
        starts: Floats,
        owners: Indices,
        guides: Floats | None = None,
        light: bool = False,
    ) -> Peaks:
        """Race on wide bins that suit the `guides`, or else the starts, and polish the best."""
        nodes, guides = self.bins.base, starts if guides is None else guides
        if len(self.bins.starts) < len(self.bins.data):
            grain = c.WIDE / np.clip((nodes.n / c.EXACT) ** 0.25, 1, 2)  # the error is n × grain⁴
            if starts.shape[1] == 2:  # there are then few enough starts to afford finer bins
                nodes = self.bins.fine(guides)
            nodes = nodes.resolving(guides, float(grain))
        waiting = race(rule, nodes, starts, owners, rough=True)
        waiting = waiting.best(c.TRIES if light else len(owners))
        done = waiting[:0]
        while len(waiting.owners):  # until the rest are well behind one that the rule admits
            near = waiting.best(1 if light else c.FINALISTS, c.MARGIN)
            done += self.polish(rule, near.at, near.owners)
            waiting = waiting[~np.isin(waiting.loglik, near.loglik)]
            lead = leads(rule, done.owners, done.score)[waiting.owners]
            behind = waiting.score <= lead - c.MARGIN
            done, waiting = done + waiting[behind], waiting[~behind]
        return done

    def polish(self, rule: Rule, at: Floats, owners: Indices) -> Peaks:
        """Climb to the top on nodes that suit the starts, and again if those may not suit it."""
        for _ in range(c.TRIES):
            nodes, start = self.bins.fine(at), at
            found = race(rule, nodes, at, owners, rough=False)
            at = found.at
            if not (nodes.binned and (np.abs(at[1:] - start[1:]) > c.WIDE * at[2]).any()):
                break
        return found

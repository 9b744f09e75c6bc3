"""Climbs from many starts at once, for one sample or many, and the ranking of where they end."""

from dataclasses import dataclass

import numpy as np

from core import newton
from core.arrays import Flags, Floats, Indices
from core.mixture import _constants as c
from core.mixture._nodes import Nodes
from core.mixture._rule import Rule, comparable, parameters
from core.mixture._surface import moved, surface, tidied


@dataclass(frozen=True)
class Peaks:
    """Where climbs ended. Each part runs over the mixtures along its last axis."""

    at: Floats
    owners: Indices  # the sample that each is for
    loglik: Floats
    score: Floats  # −inf if the rule does not admit it
    firmness: Floats  # the least share of the information given the labels that is observed

    def __getitem__(self, rows: Flags | Indices | slice) -> "Peaks":
        return Peaks(*(part[..., rows] for part in vars(self).values()))

    def __add__(self, other: "Peaks") -> "Peaks":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Peaks(*(np.concatenate(pair, axis=-1) for pair in pairs))

    def best(self, most: int = 1, margin: float = np.inf) -> "Peaks":
        """Each sample's best, and those of its next best that are distinct and within `margin`."""
        if len(self.owners) == 1:
            return self
        order = np.lexsort([-self.loglik, -self.score, self.owners])
        marks = np.vstack([self.owners, self.loglik, np.log1p(np.sort(self.at[2], axis=0))])
        order = order[np.append(True, ~(np.abs(np.diff(marks[:, order])) <= c.SLIGHT).all(axis=0))]
        firsts = self.owners[order].searchsorted(self.owners[order])
        ranks, scores = np.arange(len(order)) - firsts, self.score[order]
        return self[order[(ranks < most) & (scores >= scores[firsts] - margin)]]


def leads(rule: Rule, owners: Indices, scores: Floats) -> Floats:
    """The best of each sample's scores."""
    np.maximum.at(best := np.full(len(rule.spread), -np.inf), owners, scores)
    return best


def race(rule: Rule, nodes: Nodes, starts: Floats, owners: Indices, *, rough: bool) -> Peaks:
    """Climb to the top, or near it if `rough`, and score each peak.

    A start is dropped once it is faulty, or at its pace will not catch a finished rival.
    """
    k, floor, equal = starts.shape[1], nodes.floor, rule.equal
    p = parameters(k, equal) + 1  # every weight is free in a climb
    curvature, stiffness, heights = np.empty((len(owners), p, p)), np.empty((len(owners), p)), []

    def criterion(points: Floats, rows: Indices) -> newton.Surface:
        found = surface(nodes[owners[rows]], points.T, equal, floor)
        curvature[rows], stiffness[rows] = found.curvature, found.stiffness
        return found

    def hopeless(found: newton.Maxima, rows: Indices) -> Flags:
        heights.append(found.value.copy())
        if len(heights) % c.LAP or (not rough and len(heights) < c.TRIES * c.LAP):
            return np.zeros(len(rows), dtype=bool)
        at = found.at.T
        lost = rule.is_faulty(at, owners) | rule.is_spike(nodes, at, owners)
        marks = rule.marks(at, owners, found.value)
        finished = found.converged & ~lost & (marks > rule.bars[:, owners]).all(axis=0)
        lead = leads(rule, owners[finished], marks[1, finished])[owners]
        pace = found.value - heights[-c.LAP - 1 :][0]
        return np.asarray(lost | (marks[1] + c.LAP * pace < lead - c.MARGIN))[rows]

    found = newton.maximise(
        criterion,
        tidied(starts, equal, floor).T,
        tolerance=c.ROUGH if rough else c.SHARP,
        rounds=c.ROUNDS if rough else c.TRIES * c.ROUNDS,
        damping=c.DAMPING if rough else c.SETTLED,
        move=lambda points, step: moved(points.T, step.T, equal, floor).T,
        abandon=hopeless,
    )
    at, firmness = found.at.T, np.zeros(len(owners))
    loglik = comparable(rule.data[owners], at, found.value)
    marks = rule.marks(at, owners, loglik)
    good = (marks + rough * c.MARGIN / 2 > rule.bars[:, owners]).all(axis=0)
    good &= ~rule.is_faulty(at, owners)
    if not (rough and nodes.binned):  # finer bins may show a spike to be a curve
        good &= ~rule.is_spike(nodes, at, owners)
    if not rough:  # short of the top, a ridge may still curve the wrong way
        good &= found.converged
        scaled = curvature / np.sqrt(stiffness[:, None] * stiffness[..., None])
        firmness[good] = np.linalg.eigvalsh(scaled[good])[:, 0]
        good &= firmness > c.FLAT
    return Peaks(at, owners, loglik, np.where(good, marks[1], -np.inf), firmness)

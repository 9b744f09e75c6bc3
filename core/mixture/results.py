"""A fitted mixture: its estimates in the user's units, their errors, and what to say of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import display, goodness, newton
from core.arrays import Flags, Floats, Indices
from core.checks import DataError
from core.curves import Mixture
from core.inference import SAME, Inference, Likelihood, Parameter, Scale
from core.mixture import _rule
from core.mixture._constants import APART, FEW
from core.mixture._nodes import ROUNDING, Nodes, heaps
from core.mixture._race import Peaks
from core.mixture._surface import plain_surface
from core.mixture.sample import Sample


@dataclass(frozen=True, eq=False)
class Errors:
    """The standard errors of a mixture.

    Attributes
    ----------
    weights, means, sds : ndarray
        One for each component, or NaN where there is none.

    Examples
    --------
    >>> from core import mixture
    >>> mixture.fit([1.0, 1.2, 0.9, 1.4, 4.8, 5.1, 5.3, 4.6]).se.weights.round(3)
    array([0.177, 0.177])
    """

    weights: Floats
    means: Floats
    sds: Floats

    def __repr__(self) -> str:
        rows = zip(range(1, len(self.means) + 1), self.weights, self.means, self.sds, strict=True)
        return display.table(["component", "se of weight", "se of mean", "se of sd"], rows)


@dataclass(frozen=True)
class Goodness:
    """The test of fit to classes: `chi2`, `df`, `p`, and the number of `cells` after pooling."""

    chi2: float
    df: int
    p: float | None
    cells: int

    def __repr__(self) -> str:
        pooled = f" ({self.cells} cells, each expecting {FEW} or more)"
        return goodness.describe(self.chi2, self.df, self.p) + pooled * (self.p is not None)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Inference, Mixture):
    """A mixture fitted by maximum likelihood. Its parameters are weight_1, mean_1, sd_1, ...

    Attributes
    ----------
    weights, means, sds : ndarray
        In order of mean. A point mass has sd 0.
    se : Errors
        From the observed information.
    loglik : float
        Of all `n` observations. For values it is a log-density, in which a point mass is spread
        over one recording step.
    bic : float
        −2 loglik + parameters × log n, plus the charge for the place of any point mass.
    n : int
    equal_variance : bool
    rounding : float or None
        The recording step, if it is coarse beside a curve. The sds then have Sheppard's correction.
    point_masses, heaps : tuple of (value, count)
        A heap is tied far more often than the fit expects, and is fitted as ordinary values.
    goodness : Goodness or None
        For classes.
    notes : tuple of str
    observed : Sample

    Examples
    --------
    >>> from core import mixture
    >>> fit = mixture.fit([0, 0, 0, 0, 18.2, 19.1, 19.8, 20.4, 21.0, 21.9])
    >>> fit.point_masses, fit.confint(0.95).loc["weight_1"].round(2).tolist()
    (((0.0, 4),), [0.15, 0.7])
    """

    loglik: float
    bic: float
    n: int
    equal_variance: bool
    rounding: float | None
    observed: Sample
    _at: Floats  # the weights, means and sds in steps, as the search found them
    _asked: int

    @staticmethod
    def of(sample: Sample, rule: _rule.Rule, peak: Peaks, row: int, asked: int = 0) -> Fit:
        """One of the peaks that a search found, in the user's units."""
        at, data = peak.at[:, peak.at[1, :, row].argsort(), row], sample.nodes
        coarse, curves = bool(_rule.is_coarse(data, at)), int(np.count_nonzero(at[2]))
        loglik = float(peak.loglik[row] - data.n * np.log(sample.step) * (sample.classes is None))
        charges = (at.shape[1] - curves) * _rule.charge(data.n, rule.spread[peak.owners[row]])
        bic = float(_rule.parameters(curves, rule.equal) * np.log(data.n) + 2 * (charges - loglik))
        (weights, means, sds), step = natural(sample, at, coarse), sample.step if coarse else None
        n = int(data.n)
        return Fit(weights, means, sds, loglik, bic, n, rule.equal, step, sample, at, asked)

    @cached_property
    def se(self) -> Errors:
        errors, step = np.sqrt(self._peak.observed_covariance.diagonal()), self.observed.step
        weights, means, log_sds = errors[self._coordinates]
        log_sds[~self._peak.inside[self._coordinates[2]]] = np.nan  # on the floor
        curves = self.sds > 0
        sds = np.divide(log_sds * (step * self._at[2]) ** 2, self.sds, 0 * self.sds, where=curves)
        return Errors(weights, step * means * curves, sds)

    @cached_property
    def point_masses(self) -> tuple[tuple[float, int], ...]:
        return self._named(np.isin(self.observed.values, self.means[self.sds == 0]))

    @cached_property
    def heaps(self) -> tuple[tuple[float, int], ...]:
        sample = self.observed
        tied, due = sample.counts > 1, np.ones(len(sample.values))
        due[tied] = self.n * sample.step * self.density(sample.values[tied])
        heaped = heaps(sample.nodes, due) & ~np.isin(sample.values, self.means[self.sds == 0])
        return self._named(heaped)

    def _named(self, rows: Flags) -> tuple[tuple[float, int], ...]:
        values, counts = self.observed.values[rows], self.observed.counts[rows].astype(int)
        return tuple(zip(values.tolist(), counts.tolist(), strict=True))

    @cached_property
    def goodness(self) -> Goodness | None:
        """χ² on the classes, pooled from the left until each cell expects enough."""
        if self.observed.classes is None:
            return None
        _, upper, counts = self.observed.classes
        cuts = [(0.0, 0.0)]
        for seen, due in zip(counts.cumsum()[:-1], self.n * self.cdf(upper[:-1]), strict=True):
            if min(due - cuts[-1][1], self.n - due) >= FEW:
                cuts.append((seen, due))
        chi2 = float(goodness.chi2(*np.diff([*cuts, (self.n, self.n)], axis=0).T))
        fitted = _rule.parameters(int((self.sds > 0).sum()), self.equal_variance)
        df = max(len(cuts) - 1 - fitted - 2 * len(self.point_masses), 0)
        return Goodness(chi2, df, goodness.p_value(chi2, df), len(cuts))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return (*self.observed.notes, *self._on_components(), *self._on_values())

    def _on_components(self) -> Iterator[str]:
        sample, masses, k = self.observed, iter(self.point_masses), len(self.means)
        if k < self._asked:
            yield (
                f"The data do not support {self._asked} components: every better fit found has a "
                f"spike, or a component that copies another. This fit has {k}."
            )
        for j, (weight, sd, error) in enumerate(np.c_[self.weights, self.sds, self.se.sds], 1):
            if sd == 0:
                value, count = next(masses)
                what = "a lone value" if count == 1 else f"{count:,} observations"
                where = "of exactly" if sample.classes is None else "in the class at"
                yield f"Component {j} is a point mass: {what} {where} {value:.10g}."
            elif np.isnan(error):
                yield f"Component {j} is too narrow for the data to measure: its sd may be less."
            elif k > 1 and round(weight * self.n) < FEW:
                yield f"Component {j} rests on only about {weight * self.n:.0f} observations."
        if self.point_masses and self.sds.any():
            yield (
                "A point mass counts as a component. One more component would free a curve, and so "
                "would removing the value, if it is a code such as 999."
            )

    def _on_values(self) -> Iterator[str]:
        if self.heaps:
            largest = sorted(sorted(self.heaps, key=lambda heap: -heap[1])[:FEW])
            listed = ", ".join(f"{value:.10g} ({count:,} times)" for value, count in largest)
            more = f" and {len(self.heaps) - FEW:,} more" * (len(self.heaps) > FEW)
            yield f"Ties heap up at {listed}{more}. They are fitted as ordinary values."
        if self.rounding:
            yield (
                f"The values are rounded to steps of {self.rounding:.4g}, which is coarse beside "
                "a curve, so the sds have Sheppard's correction."
            )
        ends = Nodes(self.observed.nodes.x[[0, -1]], self.observed.counts[[0, -1]])
        gains, distances = _rule.as_masses(ends, self.observed.nodes.n, self._at[..., None])
        strays = (gains[0] > 0) & (distances[0] > APART) & (ends.w < FEW)
        for value in self.observed.values[[0, -1]][strays]:
            yield (
                f"An outlier at {value:.10g} is in the fit, and may distort it. One more "
                "component could give it a point mass of its own."
            )

    def _summary(self) -> display.Summary:
        columns = self.weights, self.se.weights, self.means, self.se.means, self.sds, self.se.sds
        rows = list(zip(range(1, len(self.means) + 1), *columns, strict=True))
        notes = [f"n = {self.n:,}, log-likelihood = {self.loglik:.3f}, BIC = {self.bic:.3f}"]
        notes += [*([repr(self.goodness)] if self.goodness else []), *self.notes]
        header = ["component", "weight", "se", "mean", "se", "sd", "se"]
        return display.Summary("", header, rows, notes)

    @property
    def _coordinates(self) -> Indices:
        """Where each weight, mean and log sd stands among the likelihood's coordinates."""
        k = len(self.sds)
        return np.arange(3 * k).clip(0, 2 * k if self.equal_variance else None).reshape(3, k)

    @cached_property
    def parameters(self) -> Sequence[Parameter]:
        origin, step = self.observed.origin, self.observed.step
        added = ROUNDING * bool(self.rounding)
        mean = Scale(lambda x: origin + step * x, lambda value: (value - origin) / step)
        sd = Scale(
            lambda x: step * np.sqrt(np.exp(2 * x) - added),
            lambda value: np.log((value / step) ** 2 + added) / 2,
        )
        kinds = ("weight", SAME), ("mean", mean), ("sd", sd)
        free = [self.weights < 1, self.sds > 0, self.sds > 0]
        estimates, errors = (self.weights, self.means, self.sds), list(vars(self.se).values())
        places = self._coordinates.astype(object)
        places[~np.array(free)] = None
        return [
            Parameter(f"{name}_{j + 1}", estimates[i][j], errors[i][j], places[i, j], scale)
            for j in range(len(self.sds))
            for i, (name, scale) in enumerate(kinds)
        ]

    def _refuse(self, values: Mapping[str, float]) -> None:
        if any(name.startswith("weight") and value in (0, 1) for name, value in values.items()):
            raise DataError(
                "a weight of 0 or 1 changes the number of components, and χ² is not valid for a "
                "test of that: compare the models by BIC, with `select`"
            )

    def _likelihood(self) -> Likelihood:
        nodes, places, curves = self.observed.bins.fine(self._at), self._coordinates, self.sds > 0
        start = np.zeros(places.max() + 1)
        start[places[:2]], start[places[2, curves]] = self._at[:2], np.log(self._at[2, curves])

        def criterion(points: Floats, _: Indices | None = None) -> newton.Surface:
            weights, means, log_sds = points[0, places]
            at = np.array([weights, means, np.exp(log_sds) * curves])
            return plain_surface(nodes, at, self.equal_variance)

        lower = np.full(len(start), -np.inf)
        if len(curves) > 1 or self.rounding:  # one curve alone cannot be a spike
            lower[places[2]] = np.log(nodes.floor)
        offset = self.loglik - criterion(start[None]).value[0]
        return Likelihood(criterion, start, lower, simplex=range(len(curves)), constant=offset)


def natural(sample: Sample, at: Floats, coarse: bool) -> Floats:
    """Weights, means and sds in the user's units. A point mass is exactly at its value."""
    weights, means, sds = _rule.corrected(at, coarse)
    places = sample.origin + sample.step * means
    places[sds == 0] = sample.values[sample.nodes.x.searchsorted(means[sds == 0])]
    return np.array([weights, places, sample.step * sds])

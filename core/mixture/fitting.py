"""From a user's data to a fitted mixture, or to the choice of one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core import display, dissection, inputs
from core.checks import DataError
from core.curves import Mixture
from core.mixture import _rule
from core.mixture._search import Search
from core.mixture.results import Fit
from core.mixture.sample import Sample, observed

MOST_COMPONENTS = 9
Model = tuple[int, bool]  # components, and whether their variances are equal


@np.errstate(all="ignore")
def fit(
    values: Any,
    components: int | None = None,
    *,
    counts: ArrayLike | None = None,
    equal_variance: bool = False,
    start: Mixture | None = None,
) -> Fit:
    """Fit normal curves by maximum likelihood, to every observation given.

    The likelihood of a mixture has many maxima and no upper bound. docs/mixtures.md gives the rule
    that chooses among them. A pile or a lone value that stands apart becomes a point mass, which
    counts as a component. If no fit with so many components improves on fewer, the fit has fewer
    and a note says so.

    Parameters
    ----------
    values : array_like, Classes or DataFrame
        As `observed` takes them.
    components : int, optional
        From 1 to 9. By default 2, or as many as `start` has.
    counts : array_like, optional
        How often each value was seen.
    equal_variance : bool
        Whether the curves share one sd.
    start : Mixture, optional
        Climb from here alone, to the maximum above it, in place of the search.

    Returns
    -------
    Fit

    Examples
    --------
    >>> found = fit([1.1, 1.9, 2.4, 3.0, 7.2, 8.1, 8.3, 9.0, 9.9, 999], 3)
    >>> found.weights.round(2), found.means.round(2), found.sds.round(2)
    (array([0.4, 0.5, 0.1]), array([  2.1,   8.5, 999. ]), array([0.7 , 0.91, 0.  ]))
    """
    size = checked_components(2 if components is None else components)
    sample = observed(values, counts)
    search = Search(sample.bins, bool(equal_variance))
    if start is not None:
        return _from_start(sample, search, start, components)
    found = answer(sample, search, min(size, distinct := len(sample.values)), size)
    needed = size if sample.classes is None else _rule.parameters(size, search.rule.equal) + 1
    if len(found.means) < size and distinct < needed:
        what = "distinct values" if sample.classes is None else "classes with observations"
        raise DataError(f"{distinct} {what} are too few for {size} components")
    return found


def answer(sample: Sample, search: Search, k: int, asked: int = 0, row: int = 0) -> Fit:
    """The best fit with k components or fewer. `row` is the sample's place in the search."""
    peaks = search.level(k)
    best = int(peaks.owners.searchsorted(row))
    if np.isinf(peaks.score[best]):
        return answer(sample, search, k - 1, asked, row)
    return Fit.of(sample, search.rule, peaks, best, asked)


def checked_components(components: int) -> int:
    """`components` as an int, if it is one that can be fitted."""
    if components not in range(1, MOST_COMPONENTS + 1):
        raise DataError(f"components must be from 1 to {MOST_COMPONENTS}, not {components!r}")
    return int(components)


def _from_start(sample: Sample, search: Search, start: Mixture, components: int | None) -> Fit:
    given = (start.weights, start.means, start.sds) if isinstance(start, Mixture) else start
    at = inputs.numbers(given, "the starting weights, means and sds").copy()
    if at.ndim != 2 or len(at) != 3 or components not in (None, at.shape[1]):
        raise DataError("the start needs a weight, a mean and an sd for each component")
    checked_components(at.shape[1])
    if at[0].min() <= 0 or at[2].min() < 0 or not at[2].any():
        raise DataError("the start needs positive weights, no negative sd, and at least one curve")
    rows = np.abs(sample.values[:, None] - at[1, at[2] == 0]).argmin(axis=0)
    if (np.abs(sample.values[rows] - at[1, at[2] == 0]) > sample.step / 2).any():
        raise DataError("a point mass in the start must be at one of the values")
    at = np.array([at[0] / at[0].sum(), (at[1] - sample.origin) / sample.step, at[2] / sample.step])
    at[1, at[2] == 0] = sample.nodes.x[rows]
    peak = search.polish(replace(search.rule, piles=at[1:2].T), at[..., None], search.all)
    if np.isinf(peak.score[0]):
        raise DataError(
            "the climb from this start reaches no maximum: a curve shrinks on to one value, "
            "empties or copies another. Try another start, or none"
        )
    return Fit.of(sample, search.rule, peak, 0)


@dataclass(frozen=True, eq=False)
class Selection:
    """Models compared by BIC, each named by (components, equal variance).

    A model is left out if it does not improve on one with fewer components.

    Attributes
    ----------
    best : Fit
        Of the models tried, the one with the lowest BIC.
    tried : dict
        `select` stops once the best leaves too little unexplained for any larger model to repay
        its parameters.
    fits : dict
        The whole table, which is fitted when first asked for.

    Examples
    --------
    >>> list(select([1, 2, 3, 11, 12, 13], equal_variance=True).tried)
    [(1, True), (2, True), (6, True)]
    """

    best: Fit
    tried: dict[Model, Fit]
    _searches: dict[Model, Search]  # of every model, in the table's order

    @cached_property
    @np.errstate(all="ignore")
    def fits(self) -> dict[Model, Fit]:
        fits = {
            model: self.tried.get(model) or answer(self.best.observed, search, model[0])
            for model, search in self._searches.items()
        }
        return {model: found for model, found in fits.items() if len(found.means) == model[0]}

    def __repr__(self) -> str:
        def bic(k: int, equal: bool) -> str | None:
            found = self.tried.get((k, equal))
            return f"{found.bic:.2f}{' *' if found is self.best else '  '}" if found else None

        sizes = sorted({k for k, _ in self.tried})
        rows: list[list[display.Cell]] = [[k, bic(k, True), bic(k, False)] for k in sizes]
        return display.table(["components", "BIC, equal sd", "BIC, unequal sd"], rows)


@np.errstate(all="ignore")
def select(
    values: Any, *, counts: ArrayLike | None = None, equal_variance: bool | None = None
) -> Selection:
    """Choose among 1 to 9 components by BIC (Schwarz's criterion).

    Parameters
    ----------
    values, counts
        As for `fit`.
    equal_variance : bool, optional
        By default both models are tried.

    Returns
    -------
    Selection

    Examples
    --------
    >>> x = np.random.RandomState(0).normal(size=(200, 3)) + [0, 5, 10]
    >>> select(x.ravel()).best.means.round(1)
    array([0.1, 5. , 9.8])
    """
    sample = observed(values, counts)
    kinds = (True, False) if equal_variance is None else (bool(equal_variance),)
    searches, sizes = [Search(sample.bins, equal) for equal in kinds], range(1, MOST_COMPONENTS + 1)
    models = {(k, it.rule.equal): it for it in searches for k in sizes[: len(sample.values)]}
    tried: dict[Model, Fit] = {}
    best, lacking = None, np.inf
    for k, equal in sorted(models, key=lambda model: _rule.parameters(*model)):
        if best and k > len(best.means) + 1 and len(sample.values) > 2 * MOST_COMPONENTS:
            masses = len(best.point_masses)
            spent = _rule.parameters(len(best.means) - masses, best.equal_variance)
            price = (_rule.parameters(k - masses, equal) - spent) * np.log(best.n) / 2
            # Equal curves are quick to fit, and a row of them is what `lacking` most understates.
            if price > (2 * lacking if equal else lacking):
                continue
        found = answer(sample, models[k, equal], k)
        if len(found.means) == k:
            tried[k, equal] = found
            if not best or found.bic < best.bic:
                best, lacking = found, models[k, equal].unexplained(found._at[..., None])
    assert best
    return Selection(best, {model: tried[model] for model in models if model in tried}, models)


def moments(values: Any, *, counts: ArrayLike | None = None) -> dissection.Dissection:
    """Pearson's dissection (1894) of every observation, with classes at their midpoints.

    Parameters
    ----------
    values, counts
        As for `fit`.

    Returns
    -------
    core.dissection.Dissection

    Examples
    --------
    >>> moments(range(9), counts=[2, 9, 20, 14, 8, 12, 15, 7, 1]).solutions[0].means.round(1)
    array([2.2, 5.7])
    """
    sample = observed(values, counts)
    return dissection.dissect(sample.values, sample.counts)

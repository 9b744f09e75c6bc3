"""From a user's data to fitted mixtures."""

from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from core import dissection, goodness
from core.arrays import Floats
from core.checks import DataError
from core.curves import Mixture
from core.mixture import likelihood, search
from core.mixture.results import Errors, Fit, Goodness, Selection, Working
from core.mixture.sample import Classes, Sample, prepare

MOST_COMPONENTS = 9
COARSE_ROUNDING = 2  # rounding matters to a component whose sd is fewer steps than this


def fit(
    values: ArrayLike | Classes,
    components: int = 2,
    *,
    counts: ArrayLike | None = None,
    equal_variance: bool = False,
) -> Fit:
    """The best maximum of the likelihood that has no spike.

    Where every maximum with so many components has one, the fit has fewer, and a note says so.
    """
    if components not in range(1, MOST_COMPONENTS + 1):
        raise DataError(f"components must be from 1 to {MOST_COMPONENTS}, not {components!r}")
    sample, components = prepare(values, counts), int(components)
    if components > _most(sample, equal_variance):
        what = "distinct values" if sample.classes is None else "classes with observations"
        raise DataError(
            f"{len(sample.nodes)} {what} are too few for {components} components: "
            f"they can determine at most {_most(sample, equal_variance)}"
        )
    if _plainly_coarse(sample):
        sample = sample.unrounded()
    found = _grow(sample, components, equal_variance)
    if _coarse(sample, found[-1]):
        sample = sample.unrounded()
        found = _grow(sample, components, equal_variance)
    notes = []
    if (spike := found[-1].spike) is not None:
        notes.append(
            f"Passed over a higher peak of the likelihood, with a spike of about "
            f"{max(1, np.exp(spike[0]) * sample.size):,.0f} of the observations at "
            f"{sample.origin + sample.unit * spike[1]:.6g}."
        )
    best = _result(sample, equal_variance, [level for level in found if level.peaks][-1])
    if len(best.means) < components:
        notes.append(
            f"The data do not support {components} components: in every maximum found, one is a "
            f"spike or a copy of another. This fit has {len(best.means)}."
        )
    return replace(best, notes=(*best.notes, *notes))


def select(
    values: ArrayLike | Classes,
    *,
    counts: ArrayLike | None = None,
    equal_variance: bool | None = None,
) -> Selection:
    """Fit 1 to 9 components, under both variance models unless one is named, and compare by BIC."""

    def compare(sample: Sample) -> tuple[Selection, list[search.Level]]:
        fits, levels = {}, {}
        for equal in (True, False) if equal_variance is None else (equal_variance,):
            for k, level in enumerate(_grow(sample, _most(sample, equal), equal), 1):
                levels[k, equal] = level
                if level.peaks:
                    fits[k, equal] = _result(sample, equal, level)
        chosen = len(Selection(fits).best.means)
        return Selection(fits), [level for (k, _), level in levels.items() if 0 <= k - chosen <= 1]

    sample = prepare(values, counts)
    if _plainly_coarse(sample):
        sample = sample.unrounded()
    selection, rivals = compare(sample)
    best = selection.best
    if sample.on_grid and best.sds.min() < COARSE_ROUNDING * sample.step * sample.unit:
        return compare(sample.unrounded())[0]
    return selection


def moments(
    values: ArrayLike | Classes, *, counts: ArrayLike | None = None
) -> dissection.Dissection:
    """Pearson's dissection of the same observations that `fit` uses, with classes at midpoints."""
    sample = prepare(values, counts)
    central = dissection.central_moments(sample.nodes.x, sample.nodes.w)
    with np.errstate(all="ignore"):
        kappa = dissection.cumulants(central) * np.float64(sample.unit) ** np.arange(1, 7)
    kappa[0] += sample.origin
    return dissection.solve(kappa)


def _most(sample: Sample, equal_variance: bool) -> int:
    """No more parameters than the distinct values can determine."""
    known = len(sample.nodes) - (sample.classes is not None)
    return min(known // 2 if equal_variance else (known + 1) // 3, MOST_COMPONENTS)


def _model(sample: Sample, equal_variance: bool) -> likelihood.Model:
    # Classes can reveal a component somewhat narrower than themselves; points cannot.
    floor = sample.step / (2 if sample.nodes.limits is None else 5)
    return likelihood.Model(equal_variance, max(floor, 1e-12))


def _grow(sample: Sample, components: int, equal_variance: bool) -> list[search.Level]:
    return list(islice(search.levels(sample.nodes, _model(sample, equal_variance)), components))


def _plainly_coarse(sample: Sample) -> bool:
    """Coarse beside the spread of the whole sample, and so beside any component."""
    if sample.step < 1e-3 or not sample.on_grid:
        return False
    variance = dissection.central_moments(sample.nodes.x, sample.nodes.w)[1]
    return bool(variance < (COARSE_ROUNDING * sample.step) ** 2)


def _coarse(sample: Sample, level: search.Level) -> bool:
    log_sds = [*level.peaks.at[:1, 2].ravel(), *([] if level.spike is None else level.spike[2:])]
    return min(log_sds, default=-np.inf) < np.log(COARSE_ROUNDING * sample.step) and sample.on_grid


def natural(sample: Sample, at: Floats) -> tuple[Floats, Floats, Floats]:
    """Weights, means and standard deviations in the user's units."""
    weights = np.exp(at[..., 0, :])
    means, sds = sample.unit * at[..., 1, :], sample.unit * np.exp(at[..., 2, :])
    return weights / weights.sum(axis=-1, keepdims=True), sample.origin + means, sds


def _result(sample: Sample, equal_variance: bool, level: search.Level) -> Fit:
    model, order = _model(sample, equal_variance), np.argsort(level.peaks.at[0, 1])
    peaks = replace(level.peaks, at=level.peaks.at[..., order])
    at, n, parameters = peaks.at[0], sample.size, model.parameters(len(order))
    se = likelihood.standard_errors(level.nodes, model, at) * [[1], [sample.unit], [sample.unit]]
    loglik = float(peaks.loglik[0])
    if sample.classes is None:  # a density in the user's units, rounded or not
        loglik -= n * np.log(sample.unit * (1 if sample.nodes.limits is None else sample.step))
    curve = natural(sample, at)
    test = None if sample.classes is None else _test(sample.classes, Mixture(*curve), parameters)
    return Fit(
        *curve,
        se=Errors(*se),
        loglik=float(loglik),
        bic=float(parameters * np.log(n) - 2 * loglik),
        n=n + sum(count for _, count in sample.set_aside),
        equal_variance=equal_variance,
        goodness=test,
        set_aside=sample.set_aside,
        notes=sample.notes,
        working=Working(sample, model, level.nodes, peaks),
    )


def _test(classes: Floats, curve: Mixture, parameters: int) -> Goodness:
    """χ² on the classes, pooled from the left until each cell expects five observations."""
    _, upper, counts = classes
    seen = counts.cumsum()
    due = seen[-1] * curve.cdf(upper)
    cuts = [(0.0, 0.0)]
    for pair in zip(seen[:-1], due[:-1], strict=True):
        if pair[1] - cuts[-1][1] >= 5 and seen[-1] - pair[1] >= 5:
            cuts.append(pair)
    observed, expected = np.diff([*cuts, (seen[-1], seen[-1])], axis=0).T
    chi2, df = float(goodness.chi2(observed, expected)), max(len(cuts) - 1 - parameters, 0)
    return Goodness(chi2, df, goodness.p_value(chi2, df), len(cuts))

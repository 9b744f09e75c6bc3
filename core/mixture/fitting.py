"""From a user's data to fitted mixtures."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from core import dissection, goodness
from core.arrays import Floats
from core.checks import DataError
from core.curves import Mixture
from core.mixture import likelihood, search, ties
from core.mixture.results import Errors, Fit, Goodness, Selection, Working
from core.mixture.sample import Classes, Sample, prepare

MOST_COMPONENTS = 9
REMOTE = 0.01  # a value is an outlier if the fit gives a sample less chance than this of one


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
    sample = prepare(values, counts)
    components, equal_variance = int(components), bool(equal_variance)
    if components > _most(sample, equal_variance):
        what = "distinct values" if sample.classes is None else "classes with observations"
        raise DataError(
            f"{len(sample.nodes)} {what} are too few for {components} components: "
            f"they can determine at most {_most(sample, equal_variance)}"
        )
    found = [level for level in _grow(sample, components, equal_variance) if level.peaks]
    best = _result(sample, equal_variance, found[-1])
    if len(best.means) == components:
        return best
    note = (
        f"The data do not support {components} components: every better fit found has a spike, "
        f"or a component that copies another. This fit has {len(best.means)}."
    )
    return replace(best, notes=(*best.notes, note))


def select(
    values: ArrayLike | Classes,
    *,
    counts: ArrayLike | None = None,
    equal_variance: bool | None = None,
) -> Selection:
    """Fit 1 to 9 components, under both variance models unless one is named, and compare by BIC."""
    sample = prepare(values, counts)
    return Selection(
        {
            (k, equal): _result(sample, equal, level)
            for equal in ((True, False) if equal_variance is None else (bool(equal_variance),))
            for k, level in enumerate(_grow(sample, _most(sample, equal), equal), 1)
            if level.peaks
        }
    )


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
    return list(islice(search.levels(sample.summary, _model(sample, equal_variance)), components))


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
        notes=(*sample.notes, *_cautions(sample, at)),
        working=Working(sample, model, level.nodes, peaks),
    )


def _cautions(sample: Sample, at: Floats) -> Iterator[str]:
    """What the estimates and their standard errors would not tell a reader."""
    for j, (weight, _, sd) in enumerate(np.exp(at * [[1], [0], [1]]).T, 1):
        if len(at[0]) > 1 and weight * sample.size < 4.5:
            yield f"Component {j} rests on only about {weight * sample.size:.0f} observations."
        if sample.nodes.limits is not None and sd < sample.step / 4:
            yield f"Component {j} is too narrow for the classes to measure: its sd may be less."
    x, limits = sample.nodes.x, sample.nodes.limits
    for end, beside in (0, 1), (-1, -2):
        nearest = x[end] if limits is None else np.clip(at[1], limits[0, end], limits[1, end])
        z = (np.abs(nearest - at[1]) * np.exp(-at[2])).min()
        # An outlier can hide by widening a component, but not from its neighbour. The range is 1.
        apart = abs(x[end] - x[beside]) > 1 / 4 and len(x) >= ties.ENOUGH
        if z > (3 if apart else np.sqrt(2 * np.log(sample.size / REMOTE))):
            yield (
                f"An outlier at {sample.origin + sample.unit * x[end]:.6g} lies {z:.1f} standard "
                "deviations from the nearest component. It was kept, and may distort the fit."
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

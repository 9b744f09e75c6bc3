"""Independent fits of many samples at once, for simulations."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core import inputs
from core._batches import in_batches
from core.arrays import Floats
from core.checks import DataError
from core.curves import Mixtures
from core.mixture._constants import BINS, CELLS
from core.mixture._nodes import Bins, Nodes
from core.mixture._search import Search
from core.mixture.fitting import answer, checked_components
from core.mixture.sample import Sample, tallied


@dataclass(frozen=True, eq=False, repr=False)
class Fits(Mixtures):
    """What `fit_each` returns.

    Attributes
    ----------
    weights, means, sds : ndarray
        A row for each sample, in order of mean. Where a fit has fewer components, its row ends
        in weights of 0, and means and sds of NaN.
    loglik : ndarray

    Examples
    --------
    >>> fit_each([[1.0, 1.2, 0.9, 1.4, 4.8, 5.1, 5.3, 4.6]]).means.round(3)
    array([[1.125, 4.95 ]])
    """

    loglik: Floats


def fit_each(
    samples: ArrayLike,
    components: int = 2,
    *,
    counts: ArrayLike | None = None,
    equal_variance: bool = False,
) -> Fits:
    """Fit each of many samples, as `fit` would. Two components of small samples are fitted at once.

    Parameters
    ----------
    samples : array_like
        A row for each sample. With `counts`, it may be one row of values that all share.
    components : int
    counts : array_like, optional
        A row for each sample.
    equal_variance : bool

    Returns
    -------
    Fits

    Examples
    --------
    >>> samples = np.random.RandomState(0).normal(size=(50, 200)) + np.repeat([0, 6], 100)
    >>> fit_each(samples).means.mean(axis=0).round(1)
    array([-0.,  6.])
    """
    k, equal = checked_components(components), bool(equal_variance)
    try:
        values: Any = np.ma.asarray(samples)
        tallies: Any = np.ma.asarray(1 if counts is None else counts)
    except ValueError:
        raise DataError("the samples must be rows of one length: mask what is missing") from None
    x, w = inputs.numbers(values.filled(0), "samples"), inputs.frequencies(tallies.filled(0))
    if max(x.ndim, w.ndim) != 2 or (counts is not None and x.shape not in (w.shape, w.shape[1:])):
        raise DataError("there must be a row for each sample, and one count for each value")
    x, w = np.broadcast_arrays(x, w * ~np.ma.getmaskarray(values))
    table = np.full((len(x), 3 * k + 1), np.nan)
    table[:, :k] = 0

    @np.errstate(all="ignore")
    def work(batch: slice) -> None:
        # Small samples with as many distinct values as one another can share their arrays.
        groups: dict[int, dict[int, Sample]] = defaultdict(dict)
        for i in range(len(x))[batch]:
            try:
                sample = tallied(x[i], w[i])
            except DataError as error:
                raise DataError(f"in row {i} of the samples, {error}") from None
            size = len(sample.values)
            groups[size if k <= 2 and size <= 2 * BINS else -i][i] = sample
        for group in groups.values():
            parts = np.array([(it.nodes.x, it.counts) for it in group.values()]).swapaxes(0, 1)
            search = Search(Bins(Nodes(*(parts if len(group) > 1 else parts[:, 0]))), equal)
            for row, (i, sample) in enumerate(group.items()):
                one = answer(sample, search, k, row=row)
                table[i, :-1].reshape(3, k)[:, : len(one.means)] = one.weights, one.means, one.sds
                table[i, -1] = one.loglik

    list(in_batches(work, len(x), 1 + CELLS // (k * x.shape[1])))
    weights, means, sds = np.split(table[:, :-1], 3, axis=1)
    return Fits(weights, means, sds, table[:, -1])

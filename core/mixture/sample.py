"""A user's values or classes: checked, sorted, and measured in steps of their own."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core import inputs
from core.arrays import Flags, Floats
from core.checks import DataError
from core.curves import NOISE
from core.mixture._constants import BINS, CLEAR
from core.mixture._nodes import Bins, Nodes, changes

MOST_VALUES = 20_000_000
MOST_CLASSES = 100_000
MOST_STEPS = 1e70  # in the range of the data, so that a fourth power cannot overflow
COLUMNS = "lower", "upper", "count"


@dataclass(frozen=True, eq=False)
class Classes:
    """Grouped data.

    Attributes
    ----------
    lower, upper : array_like
        The limits of each class. An open end is -inf or inf. Classes that stop short of one
        another, such as 10–19 and 20–29, are widened to meet.
    counts : array_like

    Examples
    --------
    >>> observed(Classes([10, 20, 30], [19, 29, np.inf], [4, 9, 2])).values
    array([14.5, 24.5, 34.5])
    """

    lower: ArrayLike
    upper: ArrayLike
    counts: ArrayLike


@dataclass(frozen=True, eq=False)
class Sample:
    """The observations, as every fit sees them.

    Attributes
    ----------
    values, counts : ndarray
        The distinct values, or the midpoints of the classes that hold any, in rising order.
    step : float
        The least gap between values, or the width of the narrowest class.
    classes : ndarray or None
        Rows of lower limits, upper limits and counts, empty classes included.
    notes : tuple of str

    Examples
    --------
    >>> observed([3, 1, 3]).counts
    array([1., 2.])
    """

    values: Floats
    counts: Floats
    step: float
    classes: Floats | None = None
    notes: tuple[str, ...] = ()

    @property
    def origin(self) -> float:
        """A value is origin + step × its node."""
        return float(self.values[len(self.values) // 2])

    @cached_property
    def nodes(self) -> Nodes:
        x = self.values - self.origin
        x /= self.step
        if self.classes is None:
            return Nodes(x, self.counts)
        limits = (self.classes[:2, self.classes[2] > 0] - self.origin) / self.step
        far = (x[-1] - x[0]) / NOISE**0.5  # where an open end is closed
        return Nodes(x, self.counts, np.clip(limits, -far, far))

    @cached_property
    def bins(self) -> Bins:
        return Bins(self.nodes)

    def __repr__(self) -> str:
        what = "distinct values" if self.classes is None else "classes"
        return f"{self.counts.sum():,.0f} observations in {len(self.values):,} {what}"


def observed(values: Any, counts: ArrayLike | None = None) -> Sample:
    """The observations that `fit`, `select` and `moments` would use: all that are not masked.

    Parameters
    ----------
    values : array_like, Classes or DataFrame
        A DataFrame has the columns `lower`, `upper` and `count`, or `value` and `count`, or one
        column of values.
    counts : array_like, optional
        How often each value was seen.

    Returns
    -------
    Sample

    Examples
    --------
    >>> observed([0.3, 0.1 + 0.2, 0.7]).counts
    array([2., 1.])
    """
    names = set(inputs.labels(values) or ()) if np.ndim(getattr(values, "columns", 0)) else set()
    if names & set(COLUMNS[:2]):
        table = inputs.by_label(values, COLUMNS, "the classes")
        values = Classes(*(table[name] for name in COLUMNS))
    elif names >= {"value", "count"} and counts is None:
        values, counts = values["value"], values["count"]
    if not isinstance(values, Classes):
        return tallied(*inputs.observations(values, counts))
    if counts is not None:
        raise DataError("classes carry their own counts")
    return _classes(values)


def tallied(x: Floats, w: Floats | None) -> Sample:
    """As `observed`, for values and counts that are known to be numbers."""
    if len(x) > MOST_VALUES:
        raise DataError(f"{len(x):,} values are too many: the limit is {MOST_VALUES:,}")
    if w is None:
        x, w = np.sort(x), np.ones(len(x))
    else:
        order = np.flatnonzero(w)[np.argsort(x[w > 0])]
        x, w = x[order], w[order]
    if not len(x):
        raise DataError("there are no values")
    size = max(-x[0], x[-1])
    if x[-1] / 2 - x[0] / 2 <= np.spacing(size):
        raise DataError(f"the data are constant: every value is {x[0]:g}")
    if not 1e-150 < x[-1] / 2 - x[0] / 2 < 1e150:
        raise DataError("the range of the values must be between 1e-150 and 1e150")
    gaps = x[1:] - x[:-1]
    if (step := gaps.min()) == 0:
        firsts = changes(x)
        x, w = x[firsts], np.add.reduceat(w, firsts)
        gaps = x[1:] - x[:-1]
        step = gaps.min()
    if step <= NOISE * size and (noise := _noise(x, gaps, size)).any():
        joined = np.add.reduceat(w, np.append(True, ~noise).nonzero()[0])
        x, w = x[w.cumsum().searchsorted(joined.cumsum() - joined / 2)], joined  # each run's median
        step = np.diff(x).min()
    return Sample(x, w, float(max(step, (x[-1] - x[0]) / MOST_STEPS)))


def _noise(x: Floats, gaps: Floats, size: float) -> Flags:
    """Which gaps are only in the last digits, if those are far less than any others.

    A value near 0 may be a difference of two usual ones, and so have their noise.
    """
    usual = np.quantile(np.abs(x[:: 1 + len(x) // BINS]), 0.75, method="higher")
    noise = gaps <= NOISE * size  # the few that are worth a closer look
    noise[noise] = gaps[noise] <= NOISE * np.maximum(np.abs(x[1:][noise]), usual)
    least = gaps.min(where=~noise, initial=np.inf)
    return np.asarray(noise & (gaps[noise].max(initial=0) < CLEAR * least < np.inf))


def _classes(given: Classes) -> Sample:
    try:
        columns = np.ma.array([np.ma.asarray(part, dtype=float) for part in vars(given).values()])
        table = columns.data[:, ~np.ma.getmaskarray(columns).any(axis=0)]
    except (TypeError, ValueError):
        raise DataError("each class needs a lower limit, an upper limit and a count") from None
    if table.size > 3 * MOST_CLASSES:
        raise DataError(f"the classes must be one list, of at most {MOST_CLASSES:,}")
    table = table.reshape(3, -1)[:, np.argsort(table[:1].ravel())]
    lower, upper, counts = table[0], table[1], inputs.frequencies(table[2])
    if not (lower < upper).all():
        i = np.argmin(lower < upper)
        raise DataError(f"the class {lower[i]:g} to {upper[i]:g} does not run upwards")
    if np.count_nonzero(counts) < 3:
        raise DataError("at least three classes must hold observations")
    gaps, slack, notes = lower[1:] - upper[:-1], NOISE**0.5 * (upper - lower).min(), []
    if (gaps < -slack).any():
        i = gaps.argmin()
        raise DataError(
            f"the classes {lower[i]:g} to {upper[i]:g} and {lower[i + 1]:g} to {upper[i + 1]:g} "
            "overlap"
        )
    if (gap := gaps.min()) > slack:  # 10–19, 20–29, ...: the limits are recorded values
        lower -= gap / 2
        upper += gap / 2
        notes.append(f"The classes stop {gap:g} short of one another, so each was widened to meet.")
    if (gaps > gaps.min() + slack).any():
        notes.append("Gaps between the classes were taken as classes with no observations.")
    held, step = counts > 0, float((upper - lower)[counts > 0].min())
    return Sample(midpoints(lower, upper)[held], counts[held], step, table, tuple(notes))


def closed(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """The limits of sorted classes, with an open one taken to be as wide as its neighbour."""
    lower, upper = lower.copy(), upper.copy()
    if np.isinf(lower[0]):
        lower[0] = upper[0] - (upper[1] - lower[1])
    if np.isinf(upper[-1]):
        upper[-1] = lower[-1] + (upper[-2] - lower[-2])
    return lower, upper


def midpoints(lower: Floats, upper: Floats) -> Floats:
    """Of sorted classes, once they are `closed`."""
    return np.asarray(np.add(*closed(lower, upper)) / 2)

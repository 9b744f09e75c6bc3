"""A user's values or classes: checked, sorted, and scaled so that their units cannot matter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats, frequencies, numbers
from core.checks import DataError
from core.mixture import ties
from core.mixture.nodes import Nodes, Summary, summarise

MOST_VALUES = 20_000_000
MOST_CLASSES = 100_000
FAR = 1e6  # ranges of the data: where an open end is closed


@dataclass(frozen=True, eq=False)
class Classes:
    """Grouped data. An open end is -inf or inf."""

    lower: ArrayLike
    upper: ArrayLike
    counts: ArrayLike


@dataclass(frozen=True, eq=False)
class Sample:
    """A value is origin + unit × its node."""

    nodes: Nodes
    origin: float
    unit: float
    step: float  # the least gap between nodes, or the narrowest class
    classes: Floats | None = None  # rows of lower limits, upper limits and counts, as fitted
    set_aside: tuple[tuple[float, int], ...] = ()  # (value, count)
    notes: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return round(self.nodes.n)

    @cached_property
    def summary(self) -> Summary:
        return summarise(self.nodes)


def prepare(values: ArrayLike | Classes, counts: ArrayLike | None) -> Sample:
    if not isinstance(values, Classes):
        return _values(values, counts)
    if counts is not None:
        raise DataError("classes carry their own counts")
    return _classes(values)


def _values(values: ArrayLike, counts: ArrayLike | None) -> Sample:
    x = np.atleast_1d(np.squeeze(numbers(values, "values")))
    if x.ndim != 1:
        raise DataError(f"values must be one list of numbers, not shape {x.shape}")
    if len(x) > MOST_VALUES:
        raise DataError(f"{len(x):,} values are too many: the limit is {MOST_VALUES:,}")
    if counts is None:
        x, w = np.sort(x), np.ones(len(x))
    else:
        w = frequencies(counts)
        if w.shape != x.shape:
            raise DataError(f"there are {len(x)} values but {w.size} counts")
        order = np.flatnonzero(w)[np.argsort(x[w > 0])]
        x, w = x[order], w[order]
    if not len(x):
        raise DataError("there are no values")
    if x[0] == x[-1]:
        raise DataError(f"the data are constant: every value is {x[0]:g}")
    if not 1e-150 < x[-1] / 2 - x[0] / 2 < 1e150:
        raise DataError("the range of the values must be between 1e-150 and 1e150")
    fresh = x[1:] != x[:-1]
    if not fresh.all():
        firsts = np.flatnonzero(np.append(True, fresh))
        x, w = x[firsts], np.add.reduceat(w, firsts)

    aside, notes = ties.strays(x, w)
    set_aside = tuple((float(x[i]), int(count)) for i, count in sorted(aside.items()))
    if aside:
        w[list(aside)] -= list(aside.values())
        x, w = x[w > 0], w[w > 0]
    origin, unit = float(x[len(x) // 2]), float(x[-1] - x[0])
    x -= origin
    x /= unit
    step, limits = float(np.diff(x).min()), None
    if w.max() > 1 and ties.coarsely_rounded(x, w, step):
        limits = x + np.array([[-0.5], [0.5]]) * step
        notes.append(
            f"The values are rounded to steps of {step * unit:.4g}, which is coarse beside the "
            "components, so each was fitted as a class of that width."
        )
    return Sample(Nodes(x, w, limits), origin, unit, step, None, set_aside, tuple(notes))


def _classes(given: Classes) -> Sample:
    counts = frequencies(given.counts)
    try:
        table = np.array([given.lower, given.upper, counts], dtype=float)
    except (TypeError, ValueError):
        raise DataError("each class needs a lower limit, an upper limit and a count") from None
    if table.ndim != 2 or table.shape[1] > MOST_CLASSES:
        raise DataError(f"the classes must be one list, of at most {MOST_CLASSES:,}")
    table = table[:, np.argsort(table[0])]
    lower, upper, counts = table
    if not (lower < upper).all():
        i = np.argmin(lower < upper)
        raise DataError(f"the class {lower[i]:g} to {upper[i]:g} does not run upwards")
    if np.count_nonzero(counts) < 3:
        raise DataError("at least three classes must hold observations")
    widths, gaps, notes = upper - lower, lower[1:] - upper[:-1], []
    slack = 1e-6 * widths.min()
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
    middles = midpoints(lower, upper)
    origin, unit = float(np.median(middles[counts > 0])), float(np.ptp(middles[counts > 0]))
    limits = np.clip((table[:2, counts > 0] - origin) / unit, -FAR, FAR)
    nodes = Nodes((middles[counts > 0] - origin) / unit, counts[counts > 0], limits)
    return Sample(
        nodes, origin, unit, float(np.diff(limits, axis=0).min()), table, (), tuple(notes)
    )


def midpoints(lower: Floats, upper: Floats) -> Floats:
    """Of sorted classes. An open one is taken to be as wide as its neighbour."""
    lower, upper = lower.copy(), upper.copy()
    if np.isinf(lower[0]):
        lower[0] = upper[0] - (upper[1] - lower[1])
    if np.isinf(upper[-1]):
        upper[-1] = lower[-1] + (upper[-2] - lower[-2])
    return (lower + upper) / 2

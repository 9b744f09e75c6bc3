"""A simulated quantity, with its Monte Carlo error."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from core.arrays import Floats
from replications.tables import Estimate

BATCHES = 20


def mean(replicates: ArrayLike) -> Estimate:
    values = np.asarray(replicates, dtype=float)
    return Estimate(float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values))))


def of(statistic: Callable[[Floats], object], values: Floats) -> Estimate:
    """Any statistic, with the error that its spread over batches of the replicates implies."""
    batches = np.array([statistic(batch) for batch in np.array_split(values, BATCHES)])
    return Estimate(float(np.array(statistic(values))), mean(batches).error)


def columns(estimates: list[Estimate]) -> tuple[list[float], list[float]]:
    """The values, and the half-lengths of their 95% error bars."""
    return [it.value for it in estimates], [1.96 * it.error for it in estimates]

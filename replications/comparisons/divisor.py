"""n or n − 1? Each rival of 1912 divides Σv² by one or the other."""

from functools import cache

import numpy as np
from scipy.special import gamma

from core.arrays import Floats
from replications.chapter import Outline, Study
from replications.charts import Chart, Line, Looks, Mark, Panel, Points
from replications.comparisons import montecarlo
from replications.tables import Cell, Estimate, Table

outline = Outline()

SIZES, REPLICATES, SHOWN = np.array([8, 10, 14, 20, 30]), 20_000, 10
RIVALS = {"n (Fisher)": 0, "n − 1 (Bennett, the text-book)": 1}
LOOKS: Looks = ("blue", "o"), ("orange", "s")
TARGETS = {"σ²": 1.0, "h": -0.5}  # as powers of the estimated variance


def _theory(n: int, less: int, power: float) -> tuple[float, float]:
    """Relative bias and mean squared error, since Σv²/σ² is χ² on n − 1 degrees of freedom."""
    half = (n - 1) / 2
    mean, square = (
        (2 / (n - less)) ** k * gamma(half + k) / gamma(half) for k in (power, 2 * power)
    )
    return mean - 1, square - 2 * mean + 1


@cache
def _simulated(n: int, less: int, power: float) -> tuple[Estimate, Estimate]:
    errors = (_squares(n) / (n - less)) ** power - 1
    return montecarlo.mean(errors), montecarlo.mean(errors**2)


@cache
def _squares(n: int) -> Floats:
    return np.asarray(n * np.random.RandomState(1912).standard_normal((REPLICATES, n)).var(axis=1))


@outline.figure
def squared_errors(_: Study) -> Chart:
    panels, sizes = [], range(SIZES[0], SIZES[-1] + 1)
    for target, power in TARGETS.items():
        marks: list[Mark] = []
        for (name, less), (colour, marker) in zip(RIVALS.items(), LOOKS, strict=True):
            values, errors = montecarlo.columns([_simulated(n, less, power)[1] for n in SIZES])
            marks.append(Line(sizes, [_theory(n, less, power)[1] for n in sizes], "", colour))
            marks.append(Points(SIZES, values, name, colour, marker, y_error=errors))
        title = f"Estimating {target}"
        panels.append(Panel("observations, n", "relative mean squared error", marks, title=title))
    return Chart(
        f"The winner depends on the parameter. Lines are exact; points are {REPLICATES:,} normal "
        "samples, with 95% Monte Carlo bars.",
        "Two pairs of falling curves. For the variance, dividing by n gives the lower one; for the "
        "precision h, dividing by n minus one does.",
        panels,
    )


@outline.table
def rivals(_: Study) -> Table:
    rows: list[list[Cell]] = []
    for target, power in TARGETS.items():
        for name, less in RIVALS.items():
            theory, simulated = _theory(SHOWN, less, power), _simulated(SHOWN, less, power)
            rows.append([target, name, theory[0], simulated[0], theory[1], simulated[1]])
    return Table(
        f"Relative bias and mean squared error (MSE) at n = {SHOWN}, ± Monte Carlo error.",
        {"Target": "", "Divisor": "", "Bias": "+.3f", "Bias, simulated": "+.3f"}
        | {"MSE": ".3f", "MSE, simulated": ".3f"},
        rows,
    )

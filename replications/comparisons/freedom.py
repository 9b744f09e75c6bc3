"""How many degrees of freedom?"""

from functools import cache

import numpy as np
from scipy.special import chdtri

from core import goodness, linkage
from core.arrays import Floats
from replications import engledow_yule1914 as paper
from replications.chapter import Outline, Study
from replications.charts import Chart, Line, Looks, Mark, Panel, Points
from replications.comparisons import montecarlo
from replications.tables import Cell, Table

outline = Outline()

THETA, OFFSPRING, REPLICATES = 0.1, 5000, 20_000
FITS = {"θ known": None, "θ by minimum χ²": "min_chi2", "θ by their (2)": "least_squares"}


@cache
def _simulated() -> dict[str, Floats]:
    counts = np.random.RandomState(1922).multinomial(
        OFFSPRING, linkage.probabilities(THETA), REPLICATES
    )
    return {
        name: linkage.fit(counts, method).chi2 if method else linkage.chi2(counts, THETA)
        for name, method in FITS.items()
    }


@outline.figure
def tails(_: Study) -> Chart:
    curve, at = np.linspace(0, 13, 66), np.arange(1.0, 13)
    marks: list[Mark] = [
        Line(curve, goodness.tail(curve, 2), "2 degrees of freedom"),
        Line(curve, goodness.tail(curve, 3), "3 degrees of freedom", "green", "--"),
    ]
    looks: Looks = ("green", "^"), ("blue", "o"), ("orange", "s")
    for (name, chi2), look in zip(_simulated().items(), looks, strict=True):
        values, errors = montecarlo.columns([montecarlo.mean(chi2 > x) for x in at])
        marks.append(Points(at, values, name, *look, y_error=errors))
    return Chart(
        f"χ² in {REPLICATES:,} crosses of {OFFSPRING:,} at θ = {THETA}, with 95% Monte Carlo bars. "
        "After an efficient fit it has 2 degrees of freedom. After an inefficient one it is larger "
        "than with no fit at all, and follows neither curve.",
        "Tail probabilities on a logarithmic scale. Points for the efficient fit lie on the curve "
        "for two degrees, those for known theta on that for three, and the rest above both.",
        [Panel("χ²", "chance of a larger value", marks, log="y")],
    )


@outline.table
def rejections(_: Study) -> Table:
    rows: list[list[Cell]] = []
    for (name, chi2), method in zip(_simulated().items(), FITS.values(), strict=True):
        # Q² has mean 2, and the error of estimation adds what the estimator wastes.
        theory = 1 + float(1 / linkage.efficiency(method, THETA)) if method else 3
        rates = [montecarlo.mean(100 * (chi2 > chdtri(df, 0.05))) for df in (2, 3)]
        rows.append([name, theory, montecarlo.mean(chi2), *rates])
    return Table(
        "The same simulation, ± Monte Carlo error: how often a test at 5% rejects a true model.",
        {"Fit": "", "Mean χ², theory": ".2f", "Mean χ², simulated": ".2f"}
        | {"Rejected on 2 (%)": ".1f", "Rejected on 3 (%)": ".1f"},
        rows,
    )


@outline.table
def corrected(study: Study) -> Table:
    rng, rows = np.random.RandomState(1923), []
    for cross in paper.CROSSES:
        fit = linkage.fit(paper.counts(study, cross), "min_chi2")
        counts = rng.multinomial(
            int(fit.counts.sum()), linkage.probabilities(fit.theta), REPLICATES
        )
        worse = montecarlo.mean(linkage.fit(counts, "min_chi2").chi2 >= fit.chi2)
        row: list[Cell] = [
            cross.title(),
            *map(float, (fit.chi2, goodness.tail(fit.chi2, 3), fit.p)),
        ]
        rows.append([*row, worse])
    return Table(
        f"Engledow and Yule's P values corrected, and found from {REPLICATES:,} simulated crosses.",
        {"Cross": "", "Least χ²": ".3f", "P on 3": ".3f", "P on 2": ".3f", "P simulated": ".3f"},
        rows,
    )

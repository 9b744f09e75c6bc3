"""What does an inefficient estimator cost?"""

from typing import Any

import numpy as np
from scipy.special import ndtri

from core import linkage
from replications import engledow_yule1914 as paper
from replications import fisher_chisq
from replications.chapter import Outline, Study
from replications.charts import Chart, Colour, Dash, Line, Mark, Panel, Points
from replications.comparisons import montecarlo
from replications.tables import Cell, Estimate, Table

outline = Outline()

OFFSPRING, REPLICATES = 1000, 10_000
THETAS = np.array([0.03, 0.1, 0.25, 0.4, 0.55, 0.7, 0.85, 0.95])
LOOKS: dict[str, tuple[Colour, str, Dash]] = {
    "ml": ("blue", "o", "-"),
    "min_chi2": ("sky", "^", "-"),
    "product": ("green", "x", "-"),
    "least_squares": ("orange", "s", "--"),
    "linear": ("purple", "D", "-."),
}


@outline.figure
def efficiencies(_: Study) -> Chart:
    rng, curve = np.random.RandomState(1914), np.linspace(0.002, 0.998, 100)
    crosses = [rng.multinomial(OFFSPRING, linkage.probabilities(t), REPLICATES) for t in THETAS]
    marks: list[Mark] = []
    for shift, (method, (colour, marker, dash)) in zip(
        (-1, 0, 1, 0, 0), LOOKS.items(), strict=True
    ):
        ratios = []
        for theta, counts in zip(THETAS, crosses, strict=True):
            square = montecarlo.mean((linkage.fit(counts, method).theta - theta) ** 2)
            ratio = float(1 / (OFFSPRING * linkage.information(theta) * square.value))
            ratios.append(Estimate(ratio, ratio * square.error / square.value))
        values, errors = montecarlo.columns(ratios)
        name = linkage.METHODS[method].name
        marks.append(Points(THETAS + 0.012 * shift, values, name, colour, marker, y_error=errors))
        if method not in ("min_chi2", "product"):  # whose line is the same as likelihood's
            marks.append(Line(curve, linkage.efficiency(method, curve), "", colour, dash))
    return Chart(
        f"Efficiency: the information bound over the mean squared error. Lines are the theory of "
        f"large samples; points are {REPLICATES:,} simulated crosses of {OFFSPRING:,}, with 95% "
        "Monte Carlo bars. The three efficient estimators are set slightly apart to be seen.",
        "Three estimators stay at an efficiency near one for every theta. The two linear ones "
        "fall far below it, most of all at small theta.",
        [Panel("θ (repulsion below 0.25, coupling above)", "efficiency", marks, y_range=(0, 1.1))],
    )


@outline.table
def probable_errors(study: Study) -> Table:
    rng, rows = np.random.RandomState(1915), []
    for cross in paper.CROSSES:
        seen = paper.counts(study, cross)
        best, rough = linkage.fit(seen, "min_chi2"), linkage.fit(seen, "least_squares")
        counts = rng.multinomial(int(seen.sum()), linkage.probabilities(best.theta), REPLICATES)
        row: list[Cell] = [cross.title()]
        row += [float(ndtri(3 / 4) * fit.recombination_se / 2) for fit in (rough, best)]
        for method in ("min_chi2", "product"):
            misses = np.abs(np.sqrt(linkage.fit(counts, method).theta) - np.sqrt(best.theta)) / 2
            row.append(montecarlo.of(np.median, misses))
        rows.append(row)
    return Table(
        f"The probable error of p. The simulated one is the median error in {REPLICATES:,} crosses "
        "of the same size, ± its Monte Carlo error.",
        {"Cross": "", "Their guide, from (2)": ".5f", "Minimum χ², theory": ".5f"}
        | {"Minimum χ², simulated": ".5f", "Collins, simulated": ".5f"},
        rows,
    )


@outline.facts
def facts(study: Study) -> dict[str, Any]:
    crosses = {cross: paper.counts(study, cross) for cross in paper.CROSSES}
    crosses["carver"] = fisher_chisq.maize(study)
    gaps = [
        abs(linkage.fit(seen, "product").theta - linkage.fit(seen, "min_chi2").theta)
        / linkage.fit(seen).se
        for seen in crosses.values()
    ]
    kept = {name: linkage.fit(seen, "least_squares").efficiency for name, seen in crosses.items()}
    return kept | {"collins_gap": max(gaps)}

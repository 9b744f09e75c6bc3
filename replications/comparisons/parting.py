"""When do minimum χ² and likelihood part?"""

from functools import cache
from typing import Any

import numpy as np
from scipy.special import ndtr

from core import goodness, linkage
from replications import engledow_yule1914 as paper
from replications.chapter import Outline, Study
from replications.charts import Chart, Line, Mark, Panel, Points, Rule
from replications.comparisons import montecarlo
from replications.tables import Estimate

outline = Outline()

THETA, SIZES, CROSSES = 0.1, np.array([25, 50, 100, 200, 400, 800, 1600, 3200]), 10_000
VALUES, SAMPLES, CLASSES = 100, 200, np.array([6, 12, 24, 48, 96])


@cache
def _gaps() -> list[Estimate]:
    """The mean of minimum χ² less maximum likelihood, in standard errors, at each size."""
    rng, gaps = np.random.RandomState(1916), []
    for n in SIZES:
        counts = rng.multinomial(n, linkage.probabilities(THETA), CROSSES)
        gap = linkage.fit(counts, "min_chi2").theta - linkage.fit(counts).theta
        gaps.append(montecarlo.mean(np.abs(gap) * np.sqrt(n * linkage.information(THETA))))
    return gaps


@outline.figure
def small_samples(study: Study) -> Chart:
    wheat, thetas = paper.counts(study, "wheat"), np.linspace(0.02, 0.2, 91)
    criteria = [
        Line(thetas, -linkage.g2(wheat, thetas) / 2, "log-likelihood"),
        Line(thetas, -linkage.chi2(wheat, thetas) / 2, "−χ²/2", "orange", "--"),
    ]
    values, errors = montecarlo.columns(_gaps())
    gaps: list[Mark] = [
        Line(SIZES, values[-1] * np.sqrt(SIZES[-1] / SIZES), "theory: falls as 1/√n", "black", ":"),
        Points(SIZES, values, "simulated", "green", y_error=errors),
    ]
    return Chart(
        "Left: on the wheat, whose rarest class has three plants, the log-likelihood (from a "
        f"perfect fit) and −χ²/2 agree only near the top. Right: the mean gap between the two "
        f"estimates in {CROSSES:,} crosses at θ = {THETA}, with 95% Monte Carlo bars.",
        "Two arches that share a summit and diverge at the sides; and a gap that approaches a "
        "straight line on logarithmic axes as the number of offspring grows.",
        [
            Panel("θ", "criterion", criteria, title="Wheat"),
            Panel("offspring", "gap, in standard errors", gaps, title="Simulated", log="xy"),
        ],
    )


@cache
def _grouped() -> tuple[list[Estimate], list[Estimate], list[float]]:
    """A normal curve's sd, by each criterion and in theory, as the classes grow finer."""
    samples = np.random.RandomState(1917).standard_normal((SAMPLES, VALUES))
    sds = np.linspace(0.7, 1.7, 101)  # searched one by one
    by_chi2, by_likelihood, theory = [], [], []
    for classes in CLASSES:
        edges = np.concatenate([[-np.inf], np.linspace(-3, 3, classes + 1)[1:-1], [np.inf]])
        seen = np.array([np.histogram(sample, edges)[0] for sample in samples])[:, None]
        due = VALUES * np.diff(ndtr(edges / sds[:, None]))
        by_chi2.append(montecarlo.mean(sds[goodness.chi2(seen, due).argmin(axis=1)]))
        by_likelihood.append(montecarlo.mean(sds[goodness.g2(seen, due).argmin(axis=1)]))
        # The mean of χ² is that of the true frequencies, plus their variances over the expected.
        true = VALUES * np.diff(ndtr(edges))
        mean_chi2 = goodness.chi2(true, due) + (true * (1 - true / VALUES) / due).sum(axis=1)
        theory.append(sds[mean_chi2.argmin()])
    return by_chi2, by_likelihood, theory


@outline.figure
def fine_classes(_: Study) -> Chart:
    by_chi2, by_likelihood, theory = _grouped()
    (chi2, chi2_errors), (ml, ml_errors) = map(montecarlo.columns, (by_chi2, by_likelihood))
    at = np.arange(len(CLASSES))
    marks: list[Mark] = [
        Rule("y", 1, "the truth"),
        Line(at, theory, "where the mean of χ² is least", "orange", "--"),
        Points(at, chi2, "minimum χ²", "orange", "s", y_error=chi2_errors),
        Points(at, ml, "maximum likelihood", y_error=ml_errors),
    ]
    names = list(map(str, CLASSES))
    return Chart(
        f"Fisher's objection to Kirstine Smith. The same {SAMPLES} samples of {VALUES} normal "
        "values, with known mean, are grouped ever more finely. Bars are 95% Monte Carlo errors.",
        "As the classes multiply, the standard deviation found by minimum chi-square climbs above "
        "one, while that found by likelihood stays there.",
        [Panel("number of classes", "mean fitted standard deviation", marks, x_names=names)],
    )


@outline.facts
def facts(_: Study) -> dict[str, Any]:
    by_chi2, by_likelihood, _theory = _grouped()
    return {"gaps": dict(zip(SIZES.tolist(), _gaps(), strict=True)), "values": VALUES} | {
        "classes": CLASSES[-1],
        "by_chi2": by_chi2[-1],
        "by_likelihood": by_likelihood[-1],
    }

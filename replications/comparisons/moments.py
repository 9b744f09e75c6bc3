"""What did moments cost Pearson?"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.special import ndtr, owens_t

from core import dissection, mixture, multinomial
from core.arrays import Floats
from core.curves import Mixture
from core.differences import expand
from replications import hand
from replications import pearson1894 as paper
from replications.chapter import Outline, Study
from replications.charts import Bars, Chart, Colour, Line, Mark, Panel, Rule
from replications.comparisons import montecarlo
from replications.tables import Cell, Table

outline = Outline()

REPLICATES = 400
LABELS = "First weight", "First mean", "Second mean", "First sd", "Second sd"


def _curve(five: Floats) -> Mixture:
    return Mixture(np.array([five[0], 1 - five[0]]), five[1:3], five[3:])


@cache
def _theory(study: Study) -> tuple[Floats, Floats]:
    """Large-sample standard errors at the crabs' parameters, by likelihood and by moments."""
    fit, n = paper.on_middles(study), paper.counts(study).sum()
    mean, sd = fit.weights @ fit.means, fit.sds.max()
    z = np.linspace(-10, 10, 401)  # a sum over this grid stands for each integral

    def chances(five: Floats) -> Floats:
        return _curve(five).density(mean + sd * z) * float(sd * (z[1] - z[0]))

    model = expand(chances, paper.five(fit), len(z))
    information = (model.slopes.T / model.value) @ model.slopes
    powers = z ** np.arange(1, 6)[:, None]
    sensitivity = np.linalg.inv(powers @ model.slopes)
    by_moments = sensitivity @ np.cov(powers, aweights=model.value, ddof=0) @ sensitivity.T
    return np.sqrt(np.linalg.inv(information).diagonal() / n), np.sqrt(by_moments.diagonal() / n)


@cache
def _simulated(study: Study) -> dict[str, Floats]:
    """The five parameters from each new catch of crabs that has an estimate."""
    fit, n = paper.on_middles(study), int(paper.counts(study).sum())
    x = paper.middles(study)[0] + paper.WIDTH * np.arange(-5, 34)  # room for stragglers
    chances = fit.density(x) / fit.density(x).sum()
    catches = np.random.RandomState(1894).multinomial(n, chances, REPLICATES).astype(float)
    ideal = mixture.fit(x, counts=np.ceil(1e6 * chances))  # the truth, on those classes
    refits = mixture.refit(ideal, catches)
    solved = (dissection.dissect(x, counts).solutions for counts in catches)
    return {
        "Likelihood": np.column_stack([refits.weights[:, 0], refits.means, refits.sds]),
        "Moments": np.array([paper.five(found[0]) for found in solved if found]),
        "EM, stopped early": np.array(
            [paper.five(hand.em(x, c, paper.EM_TOLERANCE)[-1]) for c in catches]
        ),
    }


@outline.table
def cost(study: Study) -> Table:
    likelihood, moments = _theory(study)
    rows: list[list[Cell]] = []
    for i, label in enumerate(LABELS):
        spreads = [montecarlo.of(np.std, found[:, i]) for found in _simulated(study).values()]
        rows.append([label, (likelihood[i] / moments[i]) ** 2, likelihood[i], moments[i], *spreads])
    return Table(
        f"Standard errors at the crabs' parameters: in the theory of large samples, and over "
        f"{REPLICATES} simulated catches of 1000 (± Monte Carlo error). The simulated figure for "
        "moments covers only the catches that they can dissect.",
        {"Parameter": "", "Efficiency of moments": ".2f", "Theory: likelihood": ".4f"}
        | dict.fromkeys(["Theory: moments", *_simulated(study)], ".4f"),
        rows,
    )


@outline.figure
def weight(study: Study) -> Chart:
    edges, truth, panels = np.linspace(0, 1, 21), paper.on_middles(study).weights[0], []
    colours: Sequence[Colour] = "blue", "orange", "purple"
    for (name, found), colour in zip(_simulated(study).items(), colours, strict=True):
        shares = 100 * np.histogram(found[:, 0], edges)[0] / REPLICATES
        marks: list[Mark] = [
            Bars(edges[1:] - 0.025, shares, 0.05, colour=colour),
            Rule("x", truth, "the truth"),
        ]
        panels.append(Panel("first weight", "catches (%)", marks, title=name, y_range=(0, 65)))
    return Chart(
        f"The weight of the first curve in {REPLICATES} simulated catches. Likelihood and moments "
        "both show how little a thousand crabs can say. EM, stopped as the notebook's is, has "
        "hardly left its start, and so looks precise.",
        "Three histograms of the estimated weight. Those for likelihood and moments spread across "
        "most of the range; that for EM stopped early is a narrow peak.",
        panels,
    )


@cache
def _fits(study: Study) -> dict[str, multinomial.Fit]:
    """Each curve as a multinomial model for the classes, numbered to have whole limits."""
    crabs, two = paper.counts(study), paper.on_middles(study)
    limits = np.arange(1, len(crabs))

    def between(cumulative: Floats) -> Floats:
        return np.diff(cumulative, prepend=0, append=1)

    def skew_normal(at: Floats) -> Floats:
        z = (limits - at[0]) / at[1]
        return between(ndtr(z) - 2 * owens_t(z, at[2]))

    origin = paper.middles(study)[0] - paper.WIDTH / 2
    start = [two.weights[0], *(two.means - origin) / paper.WIDTH, *two.sds / paper.WIDTH]
    return {
        "One normal curve": multinomial.fit(
            crabs, lambda at: skew_normal(np.append(at, 0)), [16, 5]
        ),
        "One skew-normal curve": multinomial.fit(crabs, skew_normal, [21, 7, -2]),
        "Two normal curves": multinomial.fit(
            crabs, lambda at: between(_curve(at).cdf(limits)), start
        ),
    }


def _bic(study: Study, fit: multinomial.Fit) -> float:
    return float(fit.g2 + len(fit.estimate) * np.log(paper.counts(study).sum()))


@outline.table
def one_curve_or_two(study: Study) -> Table:
    least = min(_bic(study, fit) for fit in _fits(study).values())
    return Table(
        "Three models for the 29 classes. G² is twice the log-likelihood lost to a perfect fit.",
        {"Model": "", "Parameters": ".0f", "G²": ".2f", "Degrees of freedom": ".0f"}
        | {"BIC above the best": ".2f"},
        [
            [name, len(fit.estimate), fit.g2, fit.df, _bic(study, fit) - least]
            for name, fit in _fits(study).items()
        ],
    )


@outline.figure
def skew_curve(study: Study) -> Chart:
    x, (_, skew, two) = paper.middles(study), _fits(study).values()
    marks: list[Mark] = [
        Bars(x, paper.counts(study), paper.WIDTH, "crabs"),
        Line(x, two.expected, "two normal curves"),
        Line(x, skew.expected, "one skew-normal curve", "orange", "--"),
    ]
    return Chart(
        "The frequencies expected from two kinds of crab, and from one kind that varies skewly. "
        "The end classes are open.",
        "The histogram of the crabs with two fitted lines that nearly coincide.",
        [Panel(paper.RATIO, "crabs in each class", marks)],
    )


@outline.facts
def facts(study: Study) -> dict[str, Any]:
    found, (likelihood, moments) = _simulated(study), _theory(study)
    _, skew, two = _fits(study).values()
    return {
        "efficiency": ((likelihood / moments) ** 2).tolist(),
        "unsolved": montecarlo.mean(100.0 * (np.arange(REPLICATES) >= len(found["Moments"]))),
        "weights": np.quantile(found["Likelihood"][:, 0], [0.05, 0.95]).tolist(),
        "hidden": found["Likelihood"][:, 0].std() / found["EM, stopped early"][:, 0].std(),
        "skew_loss": (skew.g2 - two.g2) / 2,
        "skew_bic": _bic(study, two) - _bic(study, skew),
    }

"""The product and a peer on the same data: the main jobs, and shapes that it was not tuned on."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from benchmarks import data, measure, peers, reference
from benchmarks.measure import Cost, MissingError, Row, Table
from core import genemap, linkage, mixture, multinomial
from core.arrays import Floats
from core.curves import Mixture

Side = tuple[Cost, ArrayLike]  # and the log-likelihood reached, in each of the job's fits
Race = tuple[Side, Callable[[], Side]]

HEADER = ["Work", "Peer", "Time", "Memory", "Peer's time", "Peer's memory", "Ratio"]
HEADER += ["Shortfall", "Peer's shortfall"]


def _row(name: str, peer: str, race: Callable[[], Race]) -> Row:
    def cells() -> list[str]:
        (cost, ours), rival = race()
        try:
            other, theirs = rival()
        except MissingError as error:
            return [peer, *cost.cells(), str(error), "", "", "", ""]
        lead, ratio = np.subtract(ours, theirs), other.seconds / cost.seconds
        short = [f"{np.nanmean(np.maximum(gap, 0)):,.3f}" for gap in (-lead, lead)]
        speed = f"{ratio:,.0f}×" if ratio >= 10 else f"{ratio:.2g}×"
        return [peer, *cost.cells(), *other.cells(), speed, *short]

    return Row(name, cells)


def _scored(x: Floats, result: tuple[Cost, Mixture]) -> Side:
    return result[0], reference.loglik(x, result[1])


def _fit(x: Floats, k: int = 2) -> Race:
    ours = measure.call(lambda: mixture.fit(x, k))
    return _scored(x, ours), lambda: _scored(x, peers.sklearn(x, k))


def _fit_to_the_maximum(k: int) -> Race:
    x = data.draw(data.spaced(k), 10_000)
    ours = _scored(x, measure.call(lambda: mixture.fit(x, k)))
    return ours, lambda: _scored(x, peers.sklearn_reaching(x, k, np.max(ours[1])))


def _many_samples(every: int) -> Race:
    samples = data.draw(data.CRAB_LIKE, 1000 * 200).reshape(1000, 200)
    cost, fits = measure.call(lambda: mixture.fit_each(samples))

    def rival() -> Side:
        cost, curves = peers.sklearn_loop(samples[::every], 2)
        return cost.times(every), [*map(reference.loglik, samples[::every], curves)]

    return (cost, fits.loglik[::every]), rival


def _averaged(race: Callable[[Floats], Race], curve: Mixture, n: int, samples: int) -> Race:
    """The mean over some samples, for jobs whose time varies much between them."""

    def mean(sides: list[Side]) -> Side:
        costs = [cost for cost, _ in sides]
        cost = Cost(sum(c.seconds for c in costs) / len(costs), max(c.peak for c in costs))
        return cost, np.array([heights for _, heights in sides])

    races = [race(data.draw(curve, n, seed)) for seed in range(samples)]
    return mean([ours for ours, _ in races]), lambda: mean([rival() for _, rival in races])


def _converged(x: Floats) -> Race:
    def rival() -> Side:
        cost, numbers = peers.mclust("me", x)
        return _scored(x, (cost, Mixture(*numbers.reshape(3, 2))))

    return _scored(x, measure.call(lambda: mixture.fit(x))), rival


def _choice(x: Floats) -> Race:
    """Each side is judged by its chosen model's log-likelihood, less the charge that BIC makes."""
    cost, best = measure.call(lambda: mixture.select(x).best)

    def rival() -> Side:
        cost, heights = peers.mclust("bic", x)
        k = np.arange(1, 10)
        return cost, np.nanmax(heights - np.concatenate([2 * k, 3 * k - 1]) * np.log(len(x)) / 2)

    return (cost, -best.bic / 2), rival


def _whole_table(x: Floats) -> Race:
    cost, fits = measure.call(lambda: dict(mixture.select(x).fits))
    table = np.full((2, 9), -np.inf)
    for (k, equal), fit in fits.items():
        table[int(not equal), k - 1] = reference.loglik(x, fit)
    # Where no more components help, the fit with fewer is the answer.
    return (cost, np.maximum.accumulate(table, axis=1).ravel()), lambda: peers.mclust("bic", x)


def _bootstrap() -> Race:
    x, counts = data.crabs()
    fit = mixture.fit(x, counts=counts)
    cost, _ = measure.call(lambda: mixture.bootstrap(fit, 1000))

    def rival() -> Side:
        """Its heights are measured from the product's, on the samples that R drew."""
        cost, numbers = peers.mclust("bootstrap", np.repeat(x, counts.astype(int)))
        theirs, samples = np.split(numbers.reshape(-1, 1000).T, [6], axis=1)
        ours = mixture.refit(fit, samples)
        curves = zip(ours.weights, ours.means, ours.sds, theirs, strict=True)
        ratios = [
            Mixture(*other.reshape(3, 2)).density(x) / Mixture(*own).density(x)
            for *own, other in curves
        ]
        return cost, np.vecdot(samples, np.log(ratios))

    return (cost, 0), rival


def _crosses() -> Race:
    crosses = data.crosses(100_000)

    def side(work: Callable[[], Floats]) -> Side:
        cost, theta = measure.call(work)
        return cost, -linkage.chi2(crosses, theta) / 2

    ours = side(lambda: linkage.fit(crosses, "min_chi2", cross="f2").theta)
    return ours, lambda: side(lambda: peers.minimum_chi2(crosses))


def _ranking(every: int) -> Race:
    pairs = data.flies()
    cost, ranking = measure.call(lambda: genemap.rank(pairs))

    def rival() -> Side:
        orders = ranking.orders[::every]
        cost, heights = measure.call(lambda: [peers.map_loglik(pairs, order) for order in orders])
        return cost.times(every), heights

    return (cost, ranking.loglik[::every]), rival


def _map(genes: int) -> Race:
    pairs, order = data.chromosome(genes)

    def ours() -> tuple[float, Floats]:
        fit = genemap.fit(pairs, order, function="additive")
        return fit.loglik, fit.se

    def side(work: Callable[[], tuple[float, Floats]]) -> Side:
        cost, (loglik, _) = measure.call(work)
        return cost, loglik

    return side(ours), lambda: side(lambda: peers.map_with_errors(pairs, order))


def _multinomial() -> Race:
    def ours() -> tuple[Floats, Floats]:
        fit = multinomial.fit(data.BLOOD, data.blood_groups, [0.3, 0.1])
        return fit.estimate, fit.se

    def side(work: Callable[[], tuple[Floats, Floats]]) -> Side:
        cost, (genes, _) = measure.call(work)
        return cost, peers.blood_loglik(genes)

    return side(ours), lambda: side(peers.blood_groups)


def _file(n: int, suffix: str) -> Race:
    x, folder = data.draw(data.CRAB_LIKE, n), TemporaryDirectory()
    file, frame = Path(folder.name, f"values.{suffix}"), pd.DataFrame({"value": x})
    (frame.to_csv if suffix == "csv" else frame.to_excel)(file, index=False)
    cost, output = measure.process(["-m", "replications", "fit", "mixture", file, "--json"])
    fit = json.loads(output)["ml"]
    curve = Mixture(*np.array([fit["weights"], fit["means"], fit["sds"]]))

    def rival() -> Side:
        with folder:
            return _scored(x, peers.sklearn_script(file))

    return _scored(x, (cost, curve)), rival


def _drawn(name: str, curve: Mixture, n: int) -> Row:
    race = partial(_averaged, partial(_fit, k=len(curve.means)), curve, n, 20 if n <= 1000 else 1)
    return _row(f"{name}, n = {n:,}", "scikit-learn", race)


def _heavy_tails() -> Race:
    return _fit(np.random.default_rng(0).standard_t(3, 100_000))


def _heavy_ties() -> Race:
    """Both sides are judged by the chances of the whole numbers, which is the true likelihood."""
    x = data.draw(data.SEPARATED, 100_000).round()

    def side(cost: Cost, curve: Mixture) -> Side:
        return cost, np.log(curve.cdf(x + 0.5) - curve.cdf(x - 0.5)).sum()

    return side(*measure.call(lambda: mixture.fit(x))), lambda: side(*peers.sklearn(x, 2))


SCRIPT = "pandas and scikit-learn"


def _crab_like(name: str, peer: str, race: Callable[[Floats], Race], *sizes: int) -> list[Row]:
    return [
        _row(f"{name}, n = {n:,}", peer, partial(_averaged, race, data.CRAB_LIKE, n, 3))
        for n in sizes
    ]


MAIN = Table(
    "Beside the peers",
    HEADER,
    [
        *(_drawn("Two normals", data.CRAB_LIKE, n) for n in (1000, 100_000, 1_000_000)),
        *_crab_like("Two normals", "mclust `me`, converged", _converged, 1000, 10_000, 100_000),
        _row("1,000 samples of 200", "scikit-learn loop, on 1 in 5", partial(_many_samples, 5)),
        *(
            _row(
                f"{k} components, n = 10,000",
                "scikit-learn, to our maximum",
                partial(_fit_to_the_maximum, k),
            )
            for k in (3, 4, 5)
        ),
        *_crab_like("Choosing the model", "`mclustBIC`", _choice, 10_000, 100_000),
        *_crab_like("BIC of all 18 models", "`mclustBIC`", _whole_table, 10_000, 100_000),
        _row("1,000 bootstrap refits of the crabs", "`MclustBootstrap`", _bootstrap),
        _row("100,000 crosses, minimum χ²", "SciPy `brentq` loop", _crosses),
        _row("Ranking 20,160 orders", "SciPy loop, on 1 in 96", partial(_ranking, 96)),
        _row("30-gene map, with errors", "SciPy L-BFGS-B", partial(_map, 30)),
        _row("Multinomial model, with errors", "SciPy Nelder–Mead", _multinomial),
        _row("`fit mixture`, CSV of 1,000,000", SCRIPT, partial(_file, 1_000_000, "csv")),
    ],
)
SHAPES = Table(
    "Other shapes",
    HEADER,
    [
        *(_drawn("Well separated", data.SEPARATED, n) for n in (1000, 100_000)),
        *(_drawn(f"{k} components", data.spaced(k), 10_000) for k in (3, 4, 5)),
        _row("Heavy tails (t₃), n = 100,000", "scikit-learn", _heavy_tails),
        _row("Heavy ties, n = 100,000", "scikit-learn", _heavy_ties),
        _drawn("Two normals", data.CRAB_LIKE, 50),
        _row("`fit mixture`, xlsx of 100,000", SCRIPT, partial(_file, 100_000, "xlsx")),
    ],
)

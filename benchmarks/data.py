"""The seeded data that the benchmarks fit."""

import csv
from importlib.resources import files
from itertools import combinations

import numpy as np

from core import genemap, linkage
from core.arrays import Floats
from core.curves import Mixture


def mixture(*components: tuple[float, float, float]) -> Mixture:
    """From each component's weight, mean and standard deviation."""
    return Mixture(*np.array(components, dtype=float).T)


CRAB_LIKE = mixture((0.43, 0.6317, 0.0183), (0.57, 0.6546, 0.0126))
SEPARATED = mixture((0.3, 0, 1), (0.7, 8, 1.5))


def draw(curve: Mixture, size: int, seed: int = 0) -> Floats:
    return curve.draw(size, rng=np.random.default_rng(seed))


def spaced(k: int) -> Mixture:
    """Components three or four standard deviations apart."""
    return mixture(*((1 / k, 3.5 * j, 1 + 0.2 * (-1) ** j) for j in range(k)))


def random_mixture(seed: int) -> tuple[Floats, int]:
    """From 100 to 10,000 values of 2 to 5 components, which often overlap, and their number."""
    rng = np.random.default_rng(seed)
    k, n = int(rng.integers(2, 6)), round(10 ** rng.uniform(2, 4))
    weights = rng.dirichlet(np.full(k, 2))
    means, sds = rng.uniform(0, 3 * k, k), np.exp(rng.uniform(np.log(0.3), np.log(2), k))
    return Mixture(weights, means, sds).draw(n, rng=rng), k


def _example(name: str) -> list[list[str]]:
    text = (files("replications") / "examples" / name).read_text(encoding="utf-8")
    return list(csv.reader(text.splitlines()))[1:]


def crabs() -> tuple[Floats, Floats]:
    """The midpoints and counts of the classes that hold any of Weldon's crabs."""
    counts = np.array([row[2] for row in _example("crabs.csv")], dtype=float)
    return 0.5815 + 0.004 * np.flatnonzero(counts), counts[counts > 0]


def flies() -> list[genemap.Pair]:
    """Fisher's Table II."""
    return [(a, b, float(x), float(n)) for a, b, x, n in _example("willistoni.csv")]


def chromosome(genes: int) -> tuple[list[genemap.Pair], list[str]]:
    """Every pair of the genes, in 1,000 flies each, and their order."""
    rng = np.random.default_rng(0)
    places, names = rng.uniform(0.005, 0.02, genes).cumsum(), [f"g{i}" for i in range(genes)]
    return [
        (names[i], names[j], float(rng.binomial(1000, places[j] - places[i])), 1000.0)
        for i, j in combinations(range(genes), 2)
    ], names


def crosses(size: int) -> Floats:
    rng = np.random.default_rng(0)
    return rng.multinomial(1000, linkage.probabilities(rng.uniform(0.1, 0.9, size))).astype(float)


BLOOD = np.array([182.0, 60, 17, 176])  # made-up counts of groups A, B, AB and O


def blood_groups(genes: Floats) -> Floats:
    p, q = genes
    r = 1 - p - q
    return np.array([p * p + 2 * p * r, q * q + 2 * q * r, 2 * p * q, r * r])

"""Gene maps from two-point crossover counts (Fisher 1922). Distances are in morgans."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

import numpy as np

from core import display, goodness, newton
from core.arrays import Floats, Indices, frequencies, in_batches
from core.checks import DataError, one_of

Pair = tuple[str, str, float, float]  # first gene, second gene, crossovers, total

MOST_RANKED = 8  # genes, which have 20,160 orders
MOST_GENES = 300
UNLINKED = 4.0  # morgans: past this, the crossover fraction is one half to three places


@dataclass(frozen=True)
class MapFunction:
    fraction: Callable[[Floats], Floats]  # of crossovers, over a distance
    distance: Callable[[Floats], Floats]  # its inverse
    slopes: Callable[[Floats], tuple[Floats | float, Floats | float]]  # its two derivatives, in r
    longest: float


FUNCTIONS = {
    "additive": MapFunction(lambda m: m, lambda r: r, lambda r: (1.0, 0.0), 1.0),
    "haldane": MapFunction(
        lambda m: -np.expm1(-2 * m) / 2,
        lambda r: -np.log1p(-2 * r) / 2,
        lambda r: (1 - 2 * r, 4 * r - 2),
        UNLINKED,
    ),
    "kosambi": MapFunction(
        lambda m: np.tanh(2 * m) / 2,
        lambda r: np.arctanh(2 * r) / 2,
        lambda r: (1 - 4 * r**2, -8 * r * (1 - 4 * r**2)),
        UNLINKED,
    ),
}


@dataclass(frozen=True)
class Crossovers:
    """The data, with repeated pairs pooled."""

    genes: tuple[str, ...]
    ends: Indices  # (pairs, 2), into genes
    x: Floats
    n: Floats

    @property
    def names(self) -> list[tuple[str, str]]:
        return [(self.genes[i], self.genes[j]) for i, j in self.ends]

    def spans(self, orders: Indices) -> Floats:
        """For each order, which intervals lie between each pair: Fisher's "unknowns involved"."""
        passed = np.argsort(orders).astype(np.int16)[..., None] <= np.arange(len(self.genes) - 1)
        return np.not_equal(passed[:, self.ends[:, 0]], passed[:, self.ends[:, 1]]).astype(float)


@dataclass(frozen=True, eq=False)
class Map:
    order: tuple[str, ...]
    distances: Floats  # between neighbours
    se: Floats  # NaN for a distance held at zero
    pairs: list[tuple[str, str]]  # the rest have an entry for each of these
    observed: Floats  # crossover fractions
    fitted: Floats
    sigma: Floats  # the sampling error of an observed fraction, if the fitted one is true
    residuals: Floats  # (observed − fitted) / sigma
    loglik: float
    chi2: float
    df: int
    p: float | None

    def __repr__(self) -> str:
        rows = zip(map("–".join, pairwise(self.order)), self.distances, self.se, strict=True)
        table = display.table(["interval", "distance", "se"], rows)
        return f"{table}\n{goodness.describe(self.chi2, self.df, self.p)}"


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """matrix @ distances = totals, built from a weight and a term for each pair."""

    weights: Floats  # Fisher's n³/xy
    terms: Floats  # his n²/y
    spans: Floats

    @property
    def matrix(self) -> Floats:
        return (self.spans.T * self.weights) @ self.spans

    @property
    def totals(self) -> Floats:
        return self.terms @ self.spans

    def solve(self) -> Floats:
        return np.asarray(np.linalg.solve(self.matrix, self.totals), dtype=float)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every order, best first. An order and its reverse count as one."""

    orders: list[tuple[str, ...]]
    loglik: Floats

    @property
    def tied(self) -> int:
        """How many orders share the best likelihood."""
        return int((self.loglik > self.loglik[0] - 1e-6).sum())

    def place(self, order: Sequence[str]) -> int:
        """Where `order` stands, from 1."""
        return 1 + self.orders.index(tuple(order if tuple(order) in self.orders else order[::-1]))

    def __repr__(self) -> str:
        rows = zip(map(", ".join, self.orders[:5]), self.loglik[0] - self.loglik[:5], strict=True)
        return display.table(["order", "log-likelihood behind"], ((a, f"{b:.3f}") for a, b in rows))


def fit(
    pairs: Iterable[Pair], order: Sequence[str] | None = None, *, function: str = "additive"
) -> Map:
    """The exact maximum of the likelihood, for `order` or else for the most likely order."""
    pairs = list(pairs)
    order = rank(pairs, function=function).orders[0] if order is None else order
    data, spans, curve = _ordered(pairs, order, function)
    found = _climb(data, spans[None], curve, 1e-14)
    distances = found.at[0]
    if curve.longest == UNLINKED:
        names = _intervals(order, distances > UNLINKED - 1e-3)
        if names:
            raise DataError(f"the pairs do not determine {names}: they show no linkage across it")
    if not found.converged[0]:
        raise DataError("no additive map fits: the distances add up to 1. Try Haldane's function")
    r = curve.fraction(spans @ distances)
    weights = data.n * curve.slopes(r)[0] ** 2 / np.maximum(r * (1 - r), 1e-6 / data.n)
    se = _errors(NormalEquations(weights, weights, spans))
    return _map(data, order, spans, curve, distances, np.where(distances > 0, se, np.nan))


def normal_equations(
    pairs: Iterable[Pair],
    order: Sequence[str],
    *,
    function: str = "additive",
    about: Floats | None = None,
) -> NormalEquations:
    """The likelihood equations made linear: about the observed fractions, or about a map."""
    data, spans, curve = _ordered(pairs, order, function)
    if about is None:
        with np.errstate(divide="ignore", invalid="ignore"):
            lengths = curve.distance(data.x / data.n)
        for (first, second), x, n, length in zip(data.names, data.x, data.n, lengths, strict=True):
            if x in (0, n):
                raise DataError(
                    f"Fisher's weight n³/xy does not exist for {first}–{second}: with "
                    f"{'no' if x == 0 else 'nothing but'} crossovers, it divides by zero"
                )
            if not np.isfinite(length):
                raise DataError(
                    f"Fisher's weights do not exist for {first}–{second}: half or more are "
                    "crossovers, which is an infinite distance"
                )
    else:
        lengths = spans @ about
    _, score, weights = terms(data.x, data.n, lengths, curve)
    return NormalEquations(weights, weights * lengths + score, spans)


def linearised(
    pairs: Iterable[Pair],
    order: Sequence[str],
    *,
    function: str = "additive",
    about: Floats | None = None,
) -> Map:
    """Fisher's solution. A distance may come out negative."""
    pairs = list(pairs)
    equations = normal_equations(pairs, order, function=function, about=about)
    data, spans, curve = _ordered(pairs, order, function)
    return _map(data, order, spans, curve, equations.solve(), _errors(equations))


def rank(
    pairs: Iterable[Pair],
    *,
    function: str = "additive",
    among: Iterable[Sequence[str]] | None = None,
) -> Ranking:
    """Maximise the likelihood for every order of the genes, or for each of those in `among`."""
    one_of("function", function, FUNCTIONS)
    data = _pooled(pairs)
    if among is None and len(data.genes) > MOST_RANKED:
        raise DataError(
            f"{len(data.genes)} genes have too many orders to rank (the limit is {MOST_RANKED} "
            "genes): give the order"
        )
    _require_joined(data, data.genes)
    if among is None:
        orders = np.array([o for o in permutations(range(len(data.genes))) if o[0] < o[-1]])
    else:
        listed = list(among)
        if not listed or any(sorted(order) != sorted(data.genes) for order in listed):
            raise DataError("there must be an order to rank, and each must name every gene once")
        orders = np.array([[data.genes.index(gene) for gene in order] for order in listed])

    def best(batch: slice) -> Floats:
        return _climb(data, data.spans(orders[batch]), FUNCTIONS[function], 1e-7).value

    loglik = np.concatenate(list(in_batches(best, len(orders), 1260)))
    ranks = np.argsort(-loglik.round(6), kind="stable")
    places = np.array(data.genes, dtype=object)[orders[ranks].T]
    return Ranking(list(zip(*places.tolist(), strict=True)), loglik[ranks])


def terms(
    x: Floats, n: Floats, lengths: Floats, curve: MapFunction = FUNCTIONS["additive"]
) -> tuple[Floats, Floats, Floats]:
    """Each pair's log-likelihood, its derivative in the pair's distance, and minus its second."""
    r, y = curve.fraction(lengths), n - x
    p, q = r + (x == 0), 1 - r + (y == 0) * r  # so that an empty class adds nothing
    crossed, uncrossed = x / p, y / q
    score, (slope, bend) = crossed - uncrossed, curve.slopes(r)
    value = x * np.log(p) + y * np.log(q)
    return value, score * slope, (crossed / p + uncrossed / q) * slope**2 - score * bend


def _climb(data: Crossovers, spans: Floats, curve: MapFunction, tolerance: float) -> newton.Maxima:
    def criterion(distances: Floats, rows: Indices) -> newton.Surface:
        a = spans if len(rows) == len(spans) else spans[rows]
        lengths = np.einsum("bpi,bi->bp", a, distances)
        value, score, weights = terms(data.x, data.n, lengths, curve)
        possible = (lengths <= 1).all(axis=1) | (curve.longest == UNLINKED)
        curvature = (a.mT * weights[:, None]) @ a
        stiffness = np.abs(curvature.diagonal(axis1=1, axis2=2)) + 1e-6
        gradient = np.einsum("bpi,bp->bi", a, score)
        return newton.Surface(
            np.where(possible, value.sum(axis=1), np.nan), gradient, curvature, stiffness
        )

    # To start, share each pair's crossovers among its intervals, in proportion to their lengths.
    start, flies = np.ones((len(spans), spans.shape[2])), data.n @ spans
    for _ in range(12):
        shares = (data.x + 0.01) / np.einsum("bpi,bi->bp", spans, start)
        start *= np.einsum("bpi,bp->bi", spans, shares) / flies
    if curve.longest != UNLINKED:
        start /= np.maximum(np.einsum("bpi,bi->bp", spans, start).max(1, keepdims=True) / 0.9, 1)
    return newton.maximise(criterion, start, lower=0, upper=curve.longest, tolerance=tolerance)


def _errors(equations: NormalEquations) -> Floats:
    return np.asarray(np.sqrt(np.linalg.inv(equations.matrix).diagonal()))


def _map(
    data: Crossovers,
    order: Sequence[str],
    spans: Floats,
    curve: MapFunction,
    distances: Floats,
    se: Floats,
) -> Map:
    observed, fitted = data.x / data.n, curve.fraction(spans @ distances)
    with np.errstate(divide="ignore", invalid="ignore"):
        sigma = np.sqrt(fitted * (1 - fitted) / data.n)
        residuals = np.where(observed == fitted, 0, (observed - fitted) / sigma)
        loglik = float(terms(data.x, data.n, spans @ distances, curve)[0].sum())
    chi2, df = float(residuals @ residuals), len(fitted) - len(distances)
    by_pair = data.names, observed, fitted, sigma, residuals
    return Map(tuple(order), distances, se, *by_pair, loglik, chi2, df, goodness.p_value(chi2, df))


def _pooled(pairs: Iterable[Pair]) -> Crossovers:
    rows = [tuple(pair) for pair in pairs]
    if not rows or any(len(row) != 4 for row in rows):
        raise DataError("each pair must be (first gene, second gene, crossovers, total)")
    counts = frequencies([row[2:] for row in rows], "crossovers and totals")  # type: ignore[arg-type]
    genes: dict[str, int] = {}
    pooled: dict[frozenset[int], list[float]] = {}
    for row, (x, n) in zip(rows, counts.tolist(), strict=True):
        ends = [genes.setdefault(str(gene), len(genes)) for gene in row[:2]]
        for fault, bad in (
            ("pairs a gene with itself", ends[0] == ends[1]),
            ("has a total of zero", n == 0),
            (f"has more crossovers ({x:g}) than its total ({n:g})", x > n),
        ):
            if bad:
                raise DataError(f"{row[0]}–{row[1]} {fault}")
        entry = pooled.setdefault(frozenset(ends), [*ends, 0, 0])
        entry[2:] = entry[2] + x, entry[3] + n
    if len(genes) > MOST_GENES:
        raise DataError(f"{len(genes):,} genes are too many: the limit is {MOST_GENES}")
    table = np.array(list(pooled.values()))
    return Crossovers(tuple(genes), table[:, :2].astype(np.intp), table[:, 2], table[:, 3])


def _ordered(
    pairs: Iterable[Pair], order: Sequence[str], function: str
) -> tuple[Crossovers, Floats, MapFunction]:
    one_of("function", function, FUNCTIONS)
    data = _pooled(pairs)
    for fault, genes in (
        ("names twice", [gene for i, gene in enumerate(order) if gene in order[:i]]),
        ("leaves out", [gene for gene in data.genes if gene not in order]),
    ):
        if genes:
            raise DataError(f"the order {fault}: {', '.join(genes)}")
    _require_joined(data, order)
    spans = data.spans(np.array([[data.genes.index(gene) for gene in order]]))[0]
    return data, spans, FUNCTIONS[function]


def _require_joined(data: Crossovers, order: Sequence[str]) -> None:
    """An interval is determined just when a chain of pairs joins its two genes."""
    group = {gene: {gene} for gene in order}
    for first, second in data.names:
        if second not in group[first]:
            joined = group[first] | group[second]
            group.update(dict.fromkeys(joined, joined))
    if names := _intervals(order, [b not in group[a] for a, b in pairwise(order)]):
        raise DataError(f"the pairs do not determine {names}: no chain of pairs joins those genes")


def _intervals(order: Sequence[str], chosen: Iterable[object]) -> str:
    return ", ".join(
        "–".join(ends) for ends, take in zip(pairwise(order), chosen, strict=True) if take
    )

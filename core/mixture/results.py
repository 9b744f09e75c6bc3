"""What a mixture fit returns."""

from dataclasses import dataclass, field

from core import display, goodness
from core.arrays import Floats
from core.curves import Mixture
from core.mixture.likelihood import Model, Peaks
from core.mixture.nodes import Nodes
from core.mixture.sample import Sample


@dataclass(frozen=True, eq=False)
class Errors:
    """Standard errors."""

    weights: Floats
    means: Floats
    sds: Floats

    def __repr__(self) -> str:
        rows = zip(range(1, len(self.means) + 1), self.weights, self.means, self.sds, strict=True)
        return display.table(["component", "se of weight", "se of mean", "se of sd"], rows)


@dataclass(frozen=True)
class Goodness:
    chi2: float
    df: int
    p: float | None
    cells: int  # after pooling

    def __repr__(self) -> str:
        pooled = f" ({self.cells} cells, each expecting 5 or more)"
        return goodness.describe(self.chi2, self.df, self.p) + pooled * (self.p is not None)


@dataclass(frozen=True)
class Working:
    """What a refit starts from, in the sample's own units."""

    sample: Sample
    model: Model
    nodes: Nodes
    peaks: Peaks


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Mixture):
    se: Errors  # from the observed information
    loglik: float
    bic: float  # −2 loglik + parameters × log(observations fitted): the lower the better
    n: int  # observations given, with any that were set aside
    equal_variance: bool
    goodness: Goodness | None  # for classes
    set_aside: tuple[tuple[float, int], ...]  # (value, count)
    notes: tuple[str, ...]
    working: Working = field(kw_only=True)

    def __repr__(self) -> str:
        columns = self.weights, self.se.weights, self.means, self.se.means, self.sds, self.se.sds
        rows = zip(range(1, len(self.means) + 1), *columns, strict=True)
        lines = [
            display.table(["component", "weight", "se", "mean", "se", "sd", "se"], rows),
            f"n = {self.n:,}, log-likelihood = {self.loglik:.3f}, BIC = {self.bic:.3f}",
        ]
        return "\n".join([*lines, *([repr(self.goodness)] if self.goodness else []), *self.notes])


@dataclass(frozen=True, eq=False)
class Selection:
    """Every model that has a maximum with no spike, by (components, equal variance)."""

    fits: dict[tuple[int, bool], Fit]

    @property
    def best(self) -> Fit:
        return min(self.fits.values(), key=lambda fit: fit.bic)

    def __repr__(self) -> str:
        def bic(k: int, equal: bool) -> str | None:
            fit = self.fits.get((k, equal))
            return f"{fit.bic:.2f}{' *' if fit is self.best else '  '}" if fit else None

        sizes = sorted({k for k, _ in self.fits})
        rows: list[list[display.Cell]] = [[k, bic(k, True), bic(k, False)] for k in sizes]
        return display.table(["components", "BIC, equal sd", "BIC, unequal sd"], rows)

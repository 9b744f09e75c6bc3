"""A sum of normal curves: what both moments and likelihood estimate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from core import display
from core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Mixture:
    """Normal components, in order of mean."""

    weights: Floats
    means: Floats
    sds: Floats

    @staticmethod
    def single(mean: float, sd: float) -> "Mixture":
        return Mixture(np.ones(1), np.array([mean]), np.array([sd]))

    def _standardised(self, x: ArrayLike) -> Floats:
        return np.asarray((np.asarray(x, dtype=float)[..., None] - self.means) / self.sds)

    def parts(self, x: ArrayLike) -> Floats:
        """Each component's share of the density at `x`, along a new last axis."""
        height = self.weights / (self.sds * np.sqrt(2 * np.pi))
        return np.asarray(height * np.exp(-(self._standardised(x) ** 2) / 2))

    def density(self, x: ArrayLike) -> Floats:
        return np.asarray(self.parts(x).sum(axis=-1))

    def cdf(self, x: ArrayLike) -> Floats:
        from scipy.special import ndtr

        return ndtr(self._standardised(x)) @ self.weights

    def draw(self, size: int | tuple[int, ...], *, rng: np.random.Generator) -> Floats:
        component = rng.choice(len(self.weights), size=size, p=self.weights)
        return rng.normal(self.means[component], self.sds[component])

    def __repr__(self) -> str:
        rows = zip(range(1, len(self.means) + 1), self.weights, self.means, self.sds, strict=True)
        return display.table(["component", "weight", "mean", "sd"], rows)

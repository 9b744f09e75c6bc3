"""Normal mixtures in one dimension, by maximum likelihood and by Pearson's moments."""

from core.mixture.fitting import fit, moments, select
from core.mixture.resampling import Bootstrap, bootstrap, refit
from core.mixture.results import Errors, Fit, Selection
from core.mixture.sample import Classes

__all__ = [
    "Bootstrap",
    "Classes",
    "Errors",
    "Fit",
    "Selection",
    "bootstrap",
    "fit",
    "moments",
    "refit",
    "select",
]

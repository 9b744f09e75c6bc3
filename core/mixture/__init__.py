"""Normal mixtures in one dimension, by maximum likelihood and by Pearson's moments."""

from core.mixture.fitting import fit, moments, select
from core.mixture.results import Errors, Fit, Selection
from core.mixture.sample import Classes

__all__ = ["Classes", "Errors", "Fit", "Selection", "fit", "moments", "select"]

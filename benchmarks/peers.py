"""The same jobs as their users would do them in scikit-learn, mclust and SciPy."""

import shutil
import subprocess
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import xlog1py, xlogy

from benchmarks import data, measure
from benchmarks.measure import Cost, MissingError
from core import genemap
from core.arrays import Floats
from core.curves import Mixture

SCRIPT = """
import sys, pandas
from sklearn.mixture import GaussianMixture
read = pandas.read_excel if sys.argv[1].endswith("xlsx") else pandas.read_csv
fit = GaussianMixture(2, random_state=0).fit(read(sys.argv[1]).to_numpy())
print(*fit.weights_, *fit.means_.ravel(), *fit.covariances_.ravel() ** 0.5)
"""


def _require_sklearn() -> None:
    if find_spec("sklearn") is None:
        raise MissingError("missing")


def sklearn(x: Floats, k: int) -> tuple[Cost, Mixture]:
    _require_sklearn()
    from sklearn.mixture import GaussianMixture

    cost, fit = measure.call(lambda: GaussianMixture(k, random_state=0).fit(x[:, None]))
    return cost, Mixture(fit.weights_, fit.means_.ravel(), np.sqrt(fit.covariances_.ravel()))


def sklearn_script(file: Path) -> tuple[Cost, Mixture]:
    _require_sklearn()
    cost, output = measure.process(["-c", SCRIPT, file])
    return cost, Mixture(*np.array(output.split(), dtype=float).reshape(3, -1))


def mclust(task: str, x: Floats) -> tuple[Cost, Floats]:
    """R times the task itself, so neither its start nor the files count."""
    if shutil.which("Rscript") is None:
        raise MissingError("missing")
    with TemporaryDirectory() as folder:
        values, result = Path(folder, "values"), Path(folder, "result")
        x.tofile(values)
        script = Path(__file__).with_name("mclust.R")
        done = subprocess.run(["Rscript", script, task, values, result])
        if done.returncode:
            raise MissingError("missing" if done.returncode == 3 else "failed")
        numbers = np.fromfile(result)
    return Cost(*numbers[:2]), numbers[2:]


def minimum_chi2(crosses: Floats) -> Floats:
    def slope(t: float, a: float, b: float, c: float, d: float) -> float:
        return (b * b + c * c) / (1 - t) ** 2 - (a / (2 + t)) ** 2 - (d / t) ** 2

    return np.array([brentq(slope, 1e-9, 1 - 1e-9, args=tuple(row)) for row in crosses.tolist()])


def map_loglik(pairs: Sequence[genemap.Pair], order: Sequence[str]) -> float:
    """The additive map's maximum, by L-BFGS-B with a gradient."""
    place = {gene: i for i, gene in enumerate(order)}
    ends = np.array([(place[a], place[b]) for a, b, *_ in pairs])
    passed = ends[..., None] <= np.arange(len(order) - 1)
    spans = (passed[:, 0] != passed[:, 1]).astype(float)
    x, n = np.array([pair[2:] for pair in pairs]).T

    def loss(centimorgans: Floats) -> tuple[float, Floats]:
        r = np.minimum(spans @ centimorgans / 100, 1 - 1e-9)
        slope = (x / r - (n - x) / (1 - r)) @ spans / 100
        return -float((xlogy(x, r) + xlog1py(n - x, -r)).sum()), -slope

    start, bounds = np.ones(len(order) - 1), [(1e-7, 50)] * (len(order) - 1)
    return -float(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).fun)


def blood_loglik(genes: Floats) -> float:
    return float(data.BLOOD @ np.log(data.blood_groups(genes)))


def blood_groups() -> Floats:
    """The estimate alone, with no standard errors or test."""

    def loss(genes: Floats) -> float:
        return -blood_loglik(genes)

    return minimize(loss, np.array([0.3, 0.1]), method="Nelder-Mead").x

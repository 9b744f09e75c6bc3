"""The search reaches maxima that are hard to find, as SciPy's optimiser confirms them."""

import numpy as np
import pytest
from scipy import stats
from test_mixture import curve, draw, em, loglik, table

from benchmarks import reference
from core import mixture
from core.mixture import Classes

# By the seed of a sample: each curve's rough weight, mean and sd at its best known maximum.
# Of 420 samples, these are some on which a search with fewer kinds of start does worse.
HARD = {
    59: [(0.091, -2.366, 0.012), (0.076, -2.35, 0.17), (0.46, 2.04, 0.15), (0.38, 2.375, 0.083)],
    64: [(0.21, 0.31, 0.22), (0.79, 0.49, 0.37)],
    113: [(0.72, -2.517, 0.076), (0.11, -1.83, 0.76), (0.099, 0.072, 0.069), (0.067, 1.57, 0.37)],
    125: [(0.56, -2.64, 0.13), (0.18, -2.37, 0.5), (0.21, -2.09, 0.16), (0.047, -1.6501, 0.0096)],
    126: [(0.93, -2.27, 0.36), (0.068, 1.55, 0.37)],
    165: [(0.89, 1.5, 2.1), (0.11, 3.83, 0.44)],
    192: [(0.84, -1.05, 0.89), (0.16, 2.6, 0.14)],
    194: [(0.021, -0.65, 0.19), (0.2, 0.291, 0.09), (0.78, 1.34, 0.57)],
    205: [(0.62, 2.1, 1.7), (0.38, 2.66, 0.53)],
    221: [(0.2, -3.6, 1.3), (0.07, -1.5, 0.33), (0.017, 0.585, 0.043), (0.72, 2.8, 0.28)],
    232: [(0.56, -0.7, 0.56), (0.44, 0.87, 0.41)],
    269: [(0.033, -3.741, 0.062), (0.29, -2.98, 0.67), (0.39, -1.63, 0.55), (0.28, -0.09, 0.1)],
    300: [(0.74, -1.56, 0.7), (0.26, 0.1, 1.1)],
    394: [(0.27, -0.331, 0.054), (0.73, 0.3, 2.0)],
}


def sample(seed):
    rng = np.random.RandomState(seed)
    k, n = rng.randint(2, 5), rng.choice([30, 60, 120, 400])
    means, sds = rng.uniform(-3, 3, k), np.exp(rng.uniform(-2.5, 0.7, k))
    labels = rng.choice(k, n, p=rng.dirichlet(np.full(k, 1.5)))
    return rng.normal(means[labels], sds[labels])


@pytest.mark.parametrize("seed", HARD)
def test_no_known_maximum_has_a_better_score(seed):
    x, k = sample(seed), len(HARD[seed])
    known = reference.score(x, reference.climb(x, curve(HARD[seed])))[1]
    for found in mixture.fit(x, k), *([mixture.fit_each([x])[0]] if k == 2 else []):
        assert reference.score(x, found)[1] > known - 1e-3


@pytest.mark.parametrize("seed", [6, 167, 170])
def test_the_better_of_two_peaks_on_one_ridge_is_found_in_rounded_values(seed):
    x = np.arange(-20.0, 21)
    chances = curve([(0.43, -3.2, 4.6), (0.57, 2.5, 3.2)]).density(x)
    values = x.repeat(np.random.RandomState(seed).multinomial(1000, chances / chances.sum()))
    starts = [(0.2, -6, 3.3), (0.8, 1.5, 3.3)], [(0.65, -1.5, 5), (0.35, 3, 2.6)]
    ends = [reference.climb(values, curve(start)) for start in starts]
    worse, better = sorted(ends, key=lambda end: reference.score(values, end)[1])
    assert abs(worse.weights[0] - better.weights[0]) > 0.1
    assert mixture.fit(values).weights == pytest.approx(better.weights, abs=1e-3)


def test_as_many_as_nine_components():
    truth = [(1 / 9, 10 * j - 500, 1) for j in range(9)]
    x = draw(truth, 180)
    fit = mixture.fit(x, 9, equal_variance=True)
    assert fit.means == pytest.approx([x[abs(x - m) < 5].mean() for _, m, _ in truth])


def test_three_curves_in_hundreds_of_classes_with_open_ends():
    truth = [(0.3, -52, 1), (0.1, -50, 0.2), (0.6, -47, 2)]
    counts, edges = np.histogram(draw(truth, 5000), 500)
    edges[[0, -1]] = -np.inf, np.inf
    classes = Classes(edges[:-1], edges[1:], counts)
    fit = mixture.fit(classes, 3)
    assert fit.loglik == pytest.approx(loglik(classes, *table(fit)), abs=1e-6)
    assert table(fit) == pytest.approx(table(curve(truth)), abs=0.1)


def test_a_large_sample_far_from_zero_with_heaps_and_a_tight_cluster():
    truth = [(0.6, -900, 1), (0.01, -899, 0.003), (0.39, -896, 0.5)]
    x = np.append(draw(truth, 6000), [-901.5] * 30)
    fit, best = mixture.fit(x, 3), em(x, curve(truth), 40)
    assert fit.loglik == pytest.approx(loglik(x, *best), abs=2e-3)
    assert (table(fit) - best) / table(fit.se) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("masses", [0, 2])
def test_select_chooses_as_the_whole_table_does(masses):
    x = np.append(draw([(0.5, 0, 1), (0.5, 9, 1)], 60), [-40, -40, 70, 70][: 2 * masses])
    found = mixture.select(x, equal_variance=True)
    best, tried = found.best, len(found.tried)
    assert (len(best.means), len(best.point_masses)) == (2 + masses, masses)
    assert best is min(found.fits.values(), key=lambda fit: fit.bic)
    assert tried <= len(found.fits)


def test_the_table_has_equal_variances_first_and_then_rises():
    tried = list(mixture.select(stats.expon.ppf(np.arange(0.5, 40) / 40)).tried)
    assert tried == sorted(tried, key=lambda model: (not model[1], model[0]))
    assert (tried[0][1], tried[-1][1]) == (True, False)

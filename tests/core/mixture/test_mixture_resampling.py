"""The bootstrap, and refits of many samples at once."""

import os

import numpy as np
import pytest
from test_mixture import CLASSES, CRABS, MIDDLES, OVERLAPPING, SEPARATED, draw, table

from core import DataError, mixture
from core.curves import Mixture

FIT = mixture.fit(MIDDLES, counts=CRABS)
X, COUNTS = MIDDLES[CRABS > 0], CRABS[CRABS > 0]


def test_the_error_of_one_mean_is_the_closed_form():
    x = np.random.RandomState(0).exponential(size=5000)
    found = mixture.bootstrap(mixture.fit(x, 1), 4000)
    sd_error = np.std((x - x.mean()) ** 2) / (2 * x.std())  # twice that of a normal sample
    assert table(found.se).ravel() * 5000**0.5 == pytest.approx([0, x.std(), sd_error], rel=0.04)


@pytest.mark.parametrize("equal", [False, True])
def test_separated_components_have_the_errors_of_theory(equal):
    fit = mixture.fit(draw([(0.4, 0, 1), (0.6, 6, 1)], 20_000), equal_variance=equal)
    found = mixture.bootstrap(fit, 800)
    assert table(found.se) == pytest.approx(table(fit.se), rel=0.1)
    assert (table(found).mean(axis=1) - table(fit)) / table(fit.se) == pytest.approx(0, abs=0.15)
    assert repr(found).endswith("800 refits converged and 0 failed.")


def test_refits_reach_the_maxima_that_a_whole_search_does():
    samples = np.random.RandomState(0).multinomial(1000, COUNTS / 1000, 40)
    found = mixture.refit(FIT, samples)
    heights = [
        counts @ np.log(Mixture(*row).density(X)) - mixture.fit(X, counts=counts).loglik
        for counts, row in zip(samples, table(found).swapaxes(0, 1), strict=True)
    ]
    assert np.count_nonzero(np.abs(heights) > 1e-6) <= 1


@pytest.mark.parametrize("fit", [FIT, mixture.fit(CLASSES)])
def test_refitting_the_same_counts_gives_the_same_fit(fit):
    found = mixture.refit(fit, [COUNTS, 3 * COUNTS])
    assert table(found).swapaxes(0, 1) == pytest.approx(np.array([table(fit)] * 2), abs=1e-5)


def test_components_with_one_mean_keep_their_labels():
    fit = mixture.fit(draw([(0.5, 0, 1), (0.5, 0, 5)], 1000))
    found = mixture.bootstrap(fit, 200)
    assert 0 < (found.means[:, 0] > found.means[:, 1]).sum() < 200
    assert (found.sds.argmin(axis=1) == fit.sds.argmin()).all()


def test_a_replicate_with_only_spikes_is_counted_as_failed():
    one_value = np.eye(28)[10] * 1000
    found = mixture.refit(FIT, [one_value, COUNTS])
    assert (found.failed, found.means.shape) == (1, (1, 2))
    assert np.isnan(table(found.se)).all()
    assert mixture.refit(FIT, [one_value]).means.shape == (0, 2)


def test_the_seed_alone_decides_the_result(monkeypatch):
    fit, calls = mixture.fit(draw(SEPARATED, 300)), []
    first = mixture.bootstrap(fit, 700, progress=lambda *done: calls.append(done), rng=5)
    assert len(calls) > 1
    assert calls == sorted(set(calls))
    assert calls[-1] == (700, 700)
    assert len(np.unique(first.means[:, 0])) == 700
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    again = mixture.bootstrap(fit, 700, rng=np.random.default_rng(5))
    assert np.array_equal(table(first), table(again))
    a, b, c = (mixture.bootstrap(fit, 3, rng=np.random.default_rng(s)).means for s in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)


@pytest.mark.parametrize("replicates", [1, -5, 2.5, 1_000_001])
def test_the_number_of_replicates_is_limited(replicates):
    with pytest.raises(DataError, match="from 2 to 1,000,000"):
        mixture.bootstrap(FIT, replicates)


@pytest.mark.parametrize(
    ("counts", "message"),
    [([CRABS], "rows of 28"), (COUNTS, "rows of 28"), ([0 * COUNTS], "zeros")],
)
def test_counts_must_match_the_fit(counts, message):
    with pytest.raises(DataError, match=message):
        mixture.refit(FIT, counts)


@pytest.mark.parametrize("seed", [-1, 2**200])
def test_any_whole_seed_serves(seed):
    first, again, other = (mixture.bootstrap(FIT, 2, rng=s).means for s in (seed, seed, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_point_mass_is_resampled_with_the_rest():
    fit = mixture.fit(np.append(draw(SEPARATED, 300), [-40] * 100), 3)
    found = mixture.bootstrap(fit, 300)
    assert table(found.se) == pytest.approx(table(fit.se), rel=0.25)
    assert (found.means[:, 0] == -40).all()
    assert found.weights.sum(axis=1) == pytest.approx(1)
    doubled = fit.observed.counts * np.where(fit.observed.values == -40, 3, 1)
    assert mixture.refit(fit, [doubled]).weights[0] == pytest.approx([0.5, *fit.weights[1:] / 1.5])


def test_a_resample_without_the_lone_value_gives_it_no_weight():
    found = mixture.bootstrap(mixture.fit(np.append(draw(SEPARATED, 99), 999), 3), 200)
    counts = 100 * found.weights[:, 2]
    assert found.failed == 0
    assert counts == pytest.approx(counts.round(), abs=1e-6)
    assert np.mean(counts < 0.5) == pytest.approx(0.99**100, abs=0.1)


def test_stopping_a_bootstrap_leaves_the_rest_undone():
    def stop(done, total):
        raise KeyboardInterrupt(done, total)

    with pytest.raises(KeyboardInterrupt) as stopped:
        mixture.bootstrap(FIT, 1_000_000, progress=stop)
    assert stopped.value.args[0] < 10_000


def agrees(each, fits):
    for i, fit in enumerate(fits):
        assert each.loglik[i] == pytest.approx(fit.loglik, abs=1e-6)
        assert table(each[i]) == pytest.approx(table(fit), abs=1e-5, rel=1e-9)


@pytest.mark.parametrize("equal", [False, True])
def test_each_sample_is_fitted_as_it_would_be_alone(equal):
    samples = draw(OVERLAPPING, 12 * 100).reshape(12, 100)
    samples[0, :20] = -9  # a point mass
    samples[1] = draw(SEPARATED, 100).round()  # coarsely rounded
    samples[2, :15] = 0.5 + 0.01 * samples[2, :15]  # a narrow curve
    samples[3] = samples[3].round(1) - samples[4].round(1)  # with noise in the last bits
    samples[4] = samples[4] > 0
    samples[5] = 1e6 * samples[5].round(2) + 1e9
    each = mixture.fit_each(samples, equal_variance=equal)
    assert each.means.shape == (12, 2)
    agrees(each, [mixture.fit(x, equal_variance=equal) for x in samples])


def test_each_takes_shared_values_with_counts_and_masks():
    counts = np.random.RandomState(1).multinomial(1000, CRABS / 1000, 6)
    agrees(
        mixture.fit_each(MIDDLES, counts=counts), [mixture.fit(MIDDLES, counts=c) for c in counts]
    )
    masked = np.ma.masked_greater(draw(SEPARATED, 240).reshape(3, 80), 8)
    for k in 1, 2:
        agrees(mixture.fit_each(masked, k), [mixture.fit(x.compressed(), k) for x in masked])


def test_a_sample_with_fewer_components_is_padded():
    each = mixture.fit_each([[1, 2, 4, 8], [0, 0, 20, 20]])
    assert each.weights.tolist() == [[1, 0], [0.5, 0.5]]
    assert np.isnan(each.means[0, 1])


@pytest.mark.parametrize(
    ("samples", "counts", "message"),
    [
        ([1, 2, 3, 4], None, "a row for each sample"),
        ([1, 2, 3], [[1, 2]], "one count for each value"),
        ([[1, 2, 3, 4], [1, 2]], None, "rows of one length"),
        ([[0, 1, 8, 9], [5, 5, 5, 5]], None, "in row 1 of the samples, the data are constant"),
        ([0, 1, 8, 9], [[1, 1, 1, 1], [0, 0, 0, 0]], "in row 1 .* no values"),
    ],
)
def test_bad_samples_are_refused(samples, counts, message):
    with pytest.raises(DataError, match=message):
        mixture.fit_each(samples, counts=counts)


def test_the_errors_of_two_refits_have_the_divisor_one():
    found = mixture.refit(mixture.fit([0, 1, 9], 1), [[1, 1, 2], [3, 1, 1]])
    assert found.se.means == pytest.approx([np.std([4.75, 2], ddof=1)])


def test_point_masses_alone_have_binomial_errors():
    found = mixture.bootstrap(mixture.fit([0] * 80 + [1] * 20), 500)
    assert table(found.se) == pytest.approx(np.array([[0.04, 0.04], [0, 0], [0, 0]]), rel=0.1)


def test_a_masked_count_leaves_its_value_out():
    counts = np.ma.masked_equal([[*CRABS, 99_999]], 99_999)
    agrees(mixture.fit_each([*MIDDLES, 0.64], counts=counts), [FIT])


def test_a_refit_fails_if_rounding_explains_all_of_its_spread():
    fit = mixture.fit([0, 1, 2], 1, counts=[30, 40, 30])
    found = mixture.refit(fit, [[4, 92, 4], [5, 90, 5]])
    assert (found.failed, found.sds.item()) == (1, pytest.approx((0.1 - 1 / 12) ** 0.5))

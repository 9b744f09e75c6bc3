"""Point masses, heaps, noise and rounding: every observation is in the fit."""

import numpy as np
import pytest
from scipy import stats
from test_mixture import SEPARATED, curve, draw, em, table

from benchmarks import reference
from core import DataError, mixture
from core.curves import Mixture
from core.mixture import Classes

CLEAN = draw(SEPARATED, 200).round(3)
BELL = stats.norm.ppf(np.arange(0.5, 100) / 100)


@pytest.mark.parametrize("equal", [False, True])
@pytest.mark.parametrize(("value", "count"), [(999, 1), (-1e12, 1), (-9, 40), (0, 300)])
def test_what_stands_apart_is_a_point_mass(value, count, equal):
    rest = CLEAN + 20
    fit = mixture.fit(np.append(rest, [value] * count), 3, equal_variance=equal)
    alone, n, mass = mixture.fit(rest, equal_variance=equal), 200 + count, fit.sds == 0
    share = count / n
    assert (fit.n, fit.point_masses, fit.heaps) == (n, ((value, count),), ())
    assert table(fit)[:, mass].ravel() == pytest.approx([share, value, 0])
    assert table(fit)[:, ~mass] == pytest.approx(table(alone) * [[1 - share], [1], [1]])
    assert table(fit.se)[:, mass].ravel() == pytest.approx([(share * (1 - share) / n) ** 0.5, 0, 0])
    assert table(fit.se)[1:, ~mass] == pytest.approx(table(alone.se)[1:], rel=1e-5)
    assert fit.loglik == pytest.approx(
        alone.loglik + count * np.log(share / 0.001) + 200 * np.log(1 - share)
    )
    what = "a lone value" if count == 1 else f"{count} observations"
    assert fit.notes[0].endswith(f"is a point mass: {what} of exactly {value:.10g}.")
    assert "One more component would free a curve" in fit.notes[1]


def test_a_point_mass_counts_among_the_components():
    fit = mixture.fit(np.append(CLEAN, [999] * 3))
    assert table(fit)[1:].ravel() == pytest.approx([CLEAN.mean(), 999, CLEAN.std(), 0])


def test_several_point_masses_and_one_between_the_curves():
    x = np.concatenate([BELL - 20, BELL + 20, [0] * 30, [-999, 999, 999]])
    fit = mixture.fit(x, 5)
    assert fit.point_masses == ((-999, 1), (0, 30), (999, 2))
    assert fit.means == pytest.approx([-999, -20, 0, 20, 999])
    again = mixture.fit(
        x, start=curve([(1, m, sd) for m, sd in zip(fit.means, 2 * fit.sds, strict=True)])
    )
    assert again.loglik == pytest.approx(fit.loglik)


def test_a_pile_at_the_end_of_the_data_is_a_point_mass_however_near():
    amounts = np.abs(BELL + 1.5).round(2) + 0.01
    fit = mixture.fit(np.append(amounts, [0] * 60))
    assert table(fit)[1:].ravel() == pytest.approx([0, amounts.mean(), 0, amounts.std()])


@pytest.mark.parametrize("unit", [1, 1e-6, -300])
def test_bic_charges_for_a_point_mass_in_any_unit(unit):
    x = np.append(BELL.round(1), [30] * 5) * unit
    best, step = mixture.select(x).best, 0.1 * abs(unit)
    assert best.point_masses == ((30 * unit, 5),)
    place = 2 * np.log(x.std() * np.sqrt(2 * np.pi) / step)
    assert best.bic == pytest.approx(4 * np.log(105) + place - 2 * best.loglik)


def test_two_values_are_two_point_masses():
    x = [0] * 380 + [1] * 20
    for fit in mixture.fit(x), mixture.select(x).best:
        assert table(fit) == pytest.approx(np.array([[0.95, 0.05], [0, 1], [0, 0]]))
        assert fit.loglik == pytest.approx(380 * np.log(0.95) + 20 * np.log(0.05))
    one = mixture.fit(x, 1)
    assert table(one).ravel() == pytest.approx([1, 0.05, np.std(x)])
    assert one.se.means == pytest.approx([np.std(x) / 20])


def test_the_smallest_samples_get_an_answer():
    assert mixture.select([1, 2]).best.means == pytest.approx([1.5])
    assert mixture.fit([1, 2, 4]).means == pytest.approx([7 / 3])


def test_a_class_that_stands_apart_is_a_point_mass():
    counts, edges = np.histogram(np.append(CLEAN, [40.5] * 6), np.arange(-5, 42))
    fit = mixture.fit(Classes(edges[:-1], edges[1:], counts), 3)
    rest = mixture.fit(Classes(edges[:-2], edges[1:-1], counts[:-1]))
    assert fit.point_masses == ((40.5, 6),)
    assert table(fit)[1:, :2] == pytest.approx(table(rest)[1:])
    assert fit.loglik == pytest.approx(rest.loglik + 6 * np.log(6 / 206) + 200 * np.log(200 / 206))
    assert fit.goodness.df == fit.goodness.cells - 1 - 7
    assert "6 observations in the class at 40.5" in fit.notes[0]


def test_four_classes_are_enough_for_a_curve_and_a_point_mass():
    fit = mixture.fit(Classes([0, 1, 2, 30], [1, 2, 3, 31], [20, 50, 20, 5]))
    assert fit.means == pytest.approx([1.5, 30.5])


def test_a_tall_class_within_the_data_is_no_curve():
    counts = np.round(2000 * stats.norm.pdf(np.arange(-10, 11), 0, 4))
    counts[12] *= 3
    fit = mixture.fit(Classes(np.arange(21), np.arange(1, 22), counts))
    assert fit.sds.min() > 0.3


def test_a_heap_within_the_data_is_fitted_as_ordinary_values_and_named():
    x = np.concatenate([CLEAN, [0] * 25, [6] * 40])
    fit = mixture.fit(x)
    assert table(fit) == pytest.approx(em(x, curve(SEPARATED)), abs=1e-6)
    assert (fit.heaps, fit.point_masses) == (((0, 25), (6, 40)), ())
    assert fit.notes == (
        "Ties heap up at 0 (25 times), 6 (40 times). They are fitted as ordinary values.",
    )


def test_a_habit_of_rounding_loses_no_observations():
    x = np.append(draw(SEPARATED, 500), draw(SEPARATED, 500, 1).round())
    fit = mixture.fit(x)
    assert f"and {len(fit.heaps) - 5} more" in fit.notes[0]
    assert table(fit) == pytest.approx(em(x, curve(SEPARATED)), abs=1e-6)


@pytest.mark.parametrize(("n", "places"), [(60, 1), (300, 2), (3000, 1), (20_000, 4)])
def test_chance_ties_and_fine_rounding_are_not_remarked_on(n, places):
    x = draw([(1, 0, 1)], n).round(places)
    fit = mixture.fit(x, 1)
    assert (fit.notes, fit.rounding) == ((), None)
    assert fit.sds == pytest.approx([x.std()])


def test_one_component_and_the_moments_use_every_observation():
    x = np.concatenate([CLEAN, [0] * 50, [999]])
    fit = mixture.fit(x, 1)
    assert table(fit).ravel() == pytest.approx([1, x.mean(), x.std()])
    assert fit.notes[-1].startswith("An outlier at 999 is in the fit")
    assert mixture.fit(-x, 1).notes[-1].startswith("An outlier at -999 is in the fit")
    assert mixture.moments(x).cumulants[:3] == pytest.approx(
        [x.mean(), x.var(), stats.moment(x, 3)]
    )


def test_a_few_close_values_are_not_a_component():
    x = np.append(BELL, 0.5 + 1e-4 * np.arange(3))
    assert mixture.fit(x).sds.min() > 0.1
    assert len(mixture.select(x).best.means) == 1


def test_a_component_of_very_few_values_is_pointed_out():
    fit = mixture.fit(np.append(CLEAN, [16, 17, 18]), 3)
    assert fit.means[2] == pytest.approx(17, abs=1e-3)
    assert fit.notes == ("Component 3 rests on only about 3 observations.",)
    assert mixture.fit(np.append(BELL, [16, 17, 18])).notes[0].startswith("Component 2 rests")
    assert mixture.fit([16, 17, 18.3], 1).notes == ()


@pytest.mark.parametrize("base", [0, 1000])
def test_values_that_differ_only_by_noise_are_one_value(base):
    tenths = np.append(draw([(0.4, 40, 3), (0.6, 70, 6)], 150).round(), [0] * 20)
    taken = base + np.random.RandomState(0).randint(1, 30, 170) / 10
    noisy = (taken + tenths / 10) - taken + (0.1 + 0.2 - 0.3) * (np.arange(170) % 2)
    assert len(np.unique(noisy)) > len(np.unique(tenths))
    fit, clean = mixture.fit(noisy, 3), mixture.fit(tenths / 10, 3)
    assert table(fit) == pytest.approx(table(clean))
    assert fit.bic == pytest.approx(clean.bic)


def test_small_differences_in_large_numbers_are_not_noise():
    assert len(mixture.observed(1e13 + np.array([0, 1, 2, 30, 31, 33])).values) == 6


def test_coarse_rounding_gets_sheppards_correction():
    x = draw([(1, 0.3, 1)], 20_000).round()
    fit = mixture.fit(x, 1)
    assert table(fit).ravel() == pytest.approx([1, x.mean(), (x.var() - 1 / 12) ** 0.5])
    assert fit.se.sds == pytest.approx(x.var() / fit.sds / 40_000**0.5)
    assert fit.notes[0].startswith("The values are rounded to steps of 1,")
    assert mixture.fit(x, 5).bic >= fit.bic


@pytest.mark.parametrize("step", [1, 0.01])
def test_coarsely_rounded_clusters_get_their_true_spreads(step):
    truth = [(0.3, 0.2, 0.5), (0.3, 20, 0.6), (0.4, 50.4, 0.5)]
    fit = mixture.fit(draw(truth, 6000).round() * step, 3)
    assert table(fit) / [[1], [step], [step]] == pytest.approx(table(curve(truth)), abs=0.03)
    assert fit.rounding == pytest.approx(step)


def test_values_off_a_grid_or_without_ties_are_not_rounded():
    assert mixture.fit([0, 1, 2.5, 3.5], 1, counts=[9, 30, 30, 9]).rounding is None
    assert mixture.fit([1, 2, 3, 4], 1).rounding is None
    assert mixture.fit([1, 2, 2, 3], 1).rounding == 1


def test_a_cluster_on_two_values_is_a_curve_too_narrow_to_measure():
    fit = mixture.fit([0, 1, 10, 11, 12, 13, 14], counts=[90, 10, 5, 25, 40, 25, 5])
    assert table(fit)[:2] == pytest.approx(np.array([[0.5, 0.5], [0.1, 12]]))
    assert fit.se.weights == pytest.approx((0.25 / 200) ** 0.5)
    assert fit.notes[0].startswith("Component 1 is too narrow")
    assert mixture.bootstrap(fit, 20).failed == 0


def test_a_rounded_narrow_curve_inside_a_wide_one_is_no_heap():
    truth = [(0.15, 0, 0.5), (0.85, 3, 15)]
    fit = mixture.fit(draw(truth, 5000).round())
    assert (fit.heaps, fit.point_masses) == ((), ())
    assert table(fit) == pytest.approx(table(curve(truth)), rel=0.1, abs=0.05)


def test_huge_counts_give_the_fit_of_their_proportions():
    x, counts = np.arange(10), np.array([1, 5, 9, 6, 2, 3, 8, 10, 4, 1])
    fit = mixture.fit(x, counts=counts * 10**14)
    assert table(fit) == pytest.approx(table(mixture.fit(x, counts=counts)), abs=1e-6)
    assert mixture.bootstrap(fit, 5).failed == 0


def test_the_largest_heaps_are_the_ones_named():
    x = np.append(draw([(1, 0, 3)], 600), np.repeat(np.arange(-3, 4), [20, 21, 30, 31, 32, 33, 34]))
    (note,) = mixture.fit(x, 1).notes
    assert note.startswith("Ties heap up at -1 (30 times), 0 (31 times), 1 (32 times), 2 (33")
    assert "and 2 more" in note


def test_a_tie_is_no_heap_unless_it_towers_over_its_neighbours():
    counts = np.round(1e6 * stats.norm.pdf(np.arange(-20, 21), 0, 6))
    for times, heaps in (1.5, []), (10, [4]):
        raised = np.round(counts * np.where(np.arange(-20, 21) == 4, times, 1))
        fit = mixture.fit(range(-20, 21), 1, counts=raised)
        assert [value for value, _ in fit.heaps] == heaps


@pytest.mark.parametrize("centre", [0.5, 0.2])
def test_a_narrow_curve_on_a_grid_is_judged_by_the_chance_of_each_step(centre):
    x = np.arange(-3.0, 4)
    counts = np.round(1000 * stats.norm.pdf(x, centre, 0.48))
    fit = mixture.fit(x, 1, counts=counts)
    chances = np.diff(stats.norm.cdf([x - 0.5, x + 0.5], fit.means, fit.sds), axis=0)[0]
    assert fit.loglik == pytest.approx(counts[counts > 0] @ np.log(chances[counts > 0]))


@pytest.mark.parametrize("centre", [0, 0.3, 0.5])
def test_select_knows_one_normal_curve_however_coarsely_it_is_rounded(centre):
    x = draw([(1, centre, 0.5)], 100_000).round()
    assert table(mixture.select(x).best).ravel() == pytest.approx([1, centre, 0.5], abs=0.02)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("sds", [2.8, 3.2])
def test_a_pile_is_a_point_mass_only_beyond_three_sds(sds, side):
    pile = side * (40 - sds * BELL.std())
    x = np.concatenate([side * np.append(BELL[::2], BELL + 40), [pile] * 12])
    assert mixture.fit(x, 3).point_masses == ((pile, 12),) * (sds > 3)


@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_a_tight_cluster_is_a_curve_only_if_the_rule_prefers_it(unit):
    chosen = []
    for size, width in (2, 1e-4), (3, 1e-3), (4, 1e-2), (5, 1e-4):
        x = unit * np.append(BELL[2::5], 0.5 + width * np.sqrt(np.arange(size)))
        narrow = Mixture(*em(x, curve([(0.8, 0, unit), (0.2, x[-size:].mean(), x[-size:].std())])))
        fit, one = mixture.fit(x), Mixture.single(x.mean(), x.std())
        chosen.append(fit.sds.min() < 2 * narrow.sds[1])
        assert len(fit.means) == 1 or reference.improves(x, fit, one)
        if reference.improves(x, narrow, one):
            assert reference.score(x, fit)[1] > reference.score(x, narrow)[1] - 1e-6
    assert (chosen[0], chosen[-1]) == (False, True)


@pytest.mark.parametrize("unit", [1e-9, -1e9])
def test_noise_is_relative_to_the_size_of_the_values(unit):
    x = unit * np.array([0.3, 0.1 + 0.2, 0.3 + 2e-16, 0.5, 0.7, 0.9])
    assert sorted(mixture.observed(x).counts) == [1, 1, 1, 3]


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_classes_that_meet_but_for_rounding_error_meet(unit):
    lower = unit * np.array([0.1, 0.2, 0.3, 0.4])
    upper = lower + unit * np.array([0.1 + 1e-10, 0.1 - 1e-10, 0.1, 0.1])
    assert mixture.observed(Classes(lower, upper, [3, 9, 8, 2])).notes == ()


def test_a_point_mass_in_a_start_goes_to_the_nearest_value_within_half_a_step():
    x = [0, 1, 2, 2, 3, 4, 50]
    assert mixture.fit(x, start=curve([(6, 2, 1), (1, 50.4, 0)])).point_masses == ((50, 1),)
    with pytest.raises(DataError, match="at one of the values"):
        mixture.fit(x, start=curve([(6, 2, 1), (1, 50.6, 0)]))


def test_two_values_are_enough_for_a_curve_beside_a_point_mass():
    x = [0, 1, 0, 1, 0, 1, 900, 900]
    for fit in mixture.fit(x), mixture.fit(x, start=curve([(3, 0.4, 1), (1, 900, 0)])):
        assert table(fit)[:2] == pytest.approx(np.array([[0.75, 0.25], [0.5, 900]]))

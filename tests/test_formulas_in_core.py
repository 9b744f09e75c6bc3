"""Each printed formula, read again with numbers that come from `core`.

The ledger proves the formulas from first principles. These tests show that the code computes the
same things. A tie is a notation, and the value that every side must then have, if any.
"""

import numpy as np
import pytest
from papers import SOURCES, claims, study
from scipy.integrate import quad
from scipy.stats import chi2 as chi2_law

from core import dissection, genemap, goodness, linkage, multinomial, normal
from core.curves import Mixture
from replications import fisher1922
from replications.ledger import tex
from replications.ledger.tex import Operator

COMMON = {r"\log": Operator(np.log, greedy=True), r"\exp": Operator(np.exp), r"\pi": np.pi}
COMMON |= {r"\pm": 1, r"+\dots": 1}
SUM = Operator(np.sum, greedy=True)
INTEGRAL = r"\int_{-\infty}^{+\infty}"


def slope(function, at, step=1e-5):
    return (function(at + step) - function(at - step)) / (2 * step)


def ties(names, notation, value=None):
    return dict.fromkeys(names.split(), (dict(notation), value))


def fisher1912():
    x, grid = np.array([3.0, 5, 6, 10, 4.5]), np.linspace(-40, 50, 901)
    n, best, other = len(x), normal.fit(x), normal.bennett(x)

    def at(m, h):
        names = {"x": x, "n": n, "m": m, "h": h, "v": x - best.m, r"\bar{x}": best.m}
        names |= {r"\sum": SUM, r"\sum_1^n": SUM, r"\mu^2": best.sd**2, r"\delta x": 0.1}
        names |= {"f": normal.Normal(m, h).density(x), r"\log P": normal.log_p(x, m, h)}
        return names | {r"x_1 - m + x_2 - m \cdots x_n - m": np.sum(x - m)}

    anywhere, top, unbiased = at(5.2, 0.4), at(best.m, best.h), at(other.m, other.h)
    found = ties("density log-p mean textbook.mu textbook.residuals", anywhere)
    found |= ties("slope.m slope.h solution.m solution.h maximum.m maximum.h", top)
    found |= ties("usual bennett.equation bennett.solution textbook.solution", unbiased)
    found |= ties("residual", top, x - best.m)
    found |= ties("edwards.factor", top, (best.h / other.h) ** 2)

    # Moments, on a histogram and on a curve.
    y = np.bincount(np.searchsorted(grid, x - 0.01), minlength=len(grid))
    counted = {"x": grid, "y": y, "f": n * 0.1 * normal.moments(x, 2).density(grid), "n": n, "p": 2}
    counted |= {r"\sum": SUM, INTEGRAL: SUM, "dx": 0.1}
    counted[r"\sum_1^n"] = Operator(lambda g: np.sum(y * g), greedy=True)
    for kind in ("integral", "sum", "finite"):
        found |= ties(" ".join(f"moment{power}.{kind}" for power in "012"), counted)
    found |= ties("momentp.finite", counted)
    y_curve = best.density(grid) * (1 + 0.1 * np.sin(grid))
    least = normal.least_squares(y_curve, lambda curve: curve.density(grid), best)
    residuals = least.density(grid) - y_curve
    assert residuals @ slope(lambda m: normal.Normal(m, least.h).density(grid), least.m) == (
        pytest.approx(0, abs=1e-10)
    )
    fitted = counted | {"f": least.density(grid), "y": y_curve}
    found |= ties("least-squares.sum", fitted, residuals @ residuals)
    found |= ties("least-squares.integral", fitted, residuals @ residuals * 0.1)

    # The criterion, with the constant that §4 neglects.
    whole = anywhere[r"\log P"] - n * np.log(np.pi) / 2
    chances = anywhere | {"p": anywhere["f"] * 0.1, r"\log P": whole}
    found |= ties(
        "chance chance-of-sample criterion", chances | {r"\log P'": whole + n * np.log(0.1)}
    )
    record = counted | {"dx": 1, "f": normal.Normal(5.2, 0.2).density(grid)}
    record |= {r"\int_{-\infty}^{\infty}": SUM}
    record[r"\log P"] = normal.log_p(x, 5.2, 0.2) - n * np.log(np.pi) / 2
    found |= ties("criterion.continuous", record)

    area = quad(lambda m: np.exp(normal.log_p(x, m, 0.4)), -40, 50, points=[best.m])[0]
    across = anywhere | {"m": grid, "P": np.exp(normal.log_p(x, grid, 0.4)), "dm": 0.1}
    found |= ties(
        "bennett.integral bennett.factored bennett.section", across | {INTEGRAL: SUM}, area
    )

    variance = other.sd**2
    found |= ties("textbook.variance", unbiased, variance)
    found |= ties("textbook.error", anywhere, (best.m - 5.2) ** 2)
    found |= ties("textbook.squares", top, best.sd**2 / n)
    found |= ties("textbook.error-average textbook.error-again", unbiased, variance / n)
    found |= ties("textbook.split", anywhere, n * best.sd**2)
    found |= ties("textbook.average", unbiased, n * best.sd**2)
    found |= ties("textbook.absurdity", unbiased, best.m + np.sqrt(variance / n))

    def b(h):
        return 2 * h * h * n * chi2_law.pdf(2 * h * h * n * best.sd**2, n - 1)

    assert slope(b, other.h) == pytest.approx(0, abs=1e-7)
    ordinate = {"b": b(best.h), r"\frac{\partial b}{\partial h}": slope(b, best.h)}
    found |= ties("ordinate", top | ordinate)
    # A mere shift of the origin is a change of parameters that does satisfy the condition.
    name = SOURCES["fisher1912"].claims["jacobian"].printed.removesuffix(" = 1")
    return found | ties("jacobian", {name: slope(lambda shift: normal.fit(x + shift).m, 0)})


def engledow_yule1914():
    counts = np.array([300, 60, 45, 95])
    n, shares = counts.sum(), counts / counts.sum()

    def at(fit):
        names = {f"f_{i}": share for i, share in enumerate(fit.counts / fit.counts.sum(), 1)}
        names |= {"p": np.sqrt(fit.theta) / 2, "N": n, "r": fit.ratio, r"\theta": fit.recombination}
        errors = {
            r"\varepsilon_p^2": fit.recombination_se**2 / 4,
            r"\varepsilon_r^2": fit.ratio_se**2,
        }
        return names | errors

    best, rough = linkage.fit(counts, "min_chi2"), linkage.fit(counts, "least_squares")
    apart = linkage.fit([120, 47, 43, 3], "least_squares")
    due, c = linkage.expected(counts, best.theta), best.recombination
    found = ties("chi2", {"F": due, "F'": counts, r"\sum": SUM, r"\chi^2": best.chi2})
    found |= ties("gametes", at(best), np.array([1 - c, c, c, 1 - c]) / 2)
    found |= ties("zygotes", at(best), linkage.probabilities(best.theta))
    found |= ties("proportions equation1 coupling-ratio edwards.p", at(best))
    found |= ties("discrepancy", at(best), best.chi2 / n)
    found |= ties("edwards.ratio edwards.ratio-modern", at(best), best.ratio)
    found |= ties("equation2 equation3 equation4", at(rough))
    found |= ties("repulsion-ratio", at(apart), apart.ratio)
    found |= ties(
        "equation4.repulsion", at(apart), (apart.recombination_se / apart.ratio_se) ** 2 / 16
    )
    near = 1e12 * shares + 1e4 * np.array([3, -1, -4, 2])
    large = {r"\chi^2": goodness.chi2(near, 1e12 * shares)}
    return found | ties("edwards.expansion", large, -goodness.g2(near, 1e12 * shares) / 2)


def fisher1922_ties():
    three = [("S", "B", 4, 279), ("B", "R", 11, 455), ("S", "R", 453, 6388)]
    exact, equations = genemap.fit(three, "SBR"), genemap.normal_equations(three, "SBR")

    def at(distances, number=float):
        return {f"p_{i}": number(d) for i, d in enumerate(distances, 1)}

    from mpmath import exp, mpf  # the likelihood is too small for a double

    found = ties("likelihood", at(exact.distances, mpf), exp(exact.loglik))
    found |= ties("exact-equation1 exact-equation2", at(exact.distances))
    (a11, a12), (_, a22) = equations.matrix
    sums = {"a_{11}": a11, "a_{12}": a12, "a_{22}": a22}
    sums |= {"b_1": equations.totals[0], "b_2": equations.totals[1]}
    linear = "linear-equation1 linear-equation2 general-equation1 general-equation2"
    found |= ties(linear, at(equations.solve()) | sums)
    one, p = {"x": 4, "y": 275, "n": 279}, 4 / 279 * (1 + 1e-8)
    found |= ties("observed-fraction", one, exact.observed[0])
    found |= ties("weight", one, equations.weights[0]) | ties("term", one, equations.terms[0])
    score = genemap.terms(np.array([4.0]), np.array([279.0]), np.array([p]))[1][0]
    found |= ties("expansion", one | {"p": p}, score)
    pairs, order = (get(study("fisher1922")) for get in (fisher1922.pairs, fisher1922.order))
    for (first, second, *_), span in zip(
        pairs, genemap.normal_equations(pairs, order).spans, strict=True
    ):
        found |= ties(
            f"table2.{first}-{second}.unknowns".lower(), at(range(7)), np.flatnonzero(span)
        )
    return found


def fisher_chisq():
    a, n = np.array([300.0, 60, 45, 95]), 500
    best, (x, y) = linkage.fit(a), linkage.contrasts(a)

    def at(theta):
        p, dp = linkage.probabilities(theta), slope(linkage.probabilities, theta)
        covariance = n * np.cov(np.array(linkage.contrasts(np.eye(4))), aweights=p, ddof=0)
        names = {f"a_{i}": count for i, count in enumerate(a, 1)} | {"a": a, "p": p, "n": n}
        names |= {"x": x, "y": y, r"\theta": theta, "S": Operator(np.sum)}
        names |= {r"\chi^2": linkage.chi2(a, theta), "Q^2": linkage.q2(a, theta)}
        names |= {rf"\sigma_{i + 1}": np.sqrt(covariance[i, i]) for i in (0, 1)}
        names |= {r"\rho": covariance[0, 1] / covariance[0, 0], r"\partial p / \partial \theta": dp}
        names |= {rf"\frac{{\partial p}}{{\partial \theta{i}}}": dp for i in ("", "_1", "_r")}
        return names | {
            "L": a @ np.log(4 * a / n) - linkage.g2(a, theta) / 2,
            r"\frac{\partial L}{\partial \theta}": linkage.score(a, theta),
            r"\frac{\partial^2 L}{\partial \theta^2}": slope(lambda t: linkage.score(a, t), theta),
        }

    anywhere, top, p = at(0.4), at(best.theta), linkage.probabilities(0.4)
    found = ties("x y chi2 q2 identity log-likelihood score second-derivative total", anywhere)
    found |= ties("expectations", anywhere, linkage.expected(a, 0.4))
    found |= ties("binomial", anywhere, (p[:2].sum() + p[2:].sum()) ** n)
    found |= ties("bivariate", anywhere, linkage.q2(a, 0.4))
    found |= ties("information", anywhere, -n * linkage.information(0.4))
    found |= ties("scores", anywhere, linkage.score(a, 0.4))
    found |= ties(
        "likelihood-equation efficient-equation equation.first equation.last surfaces", top
    )

    def k(theta):  # the score of one offspring of each class
        return linkage.score(np.eye(4), theta)

    information = n * linkage.information(best.theta)
    linear = top | {"k": k(best.theta), r"\frac{\partial k}{\partial \theta}": slope(k, best.theta)}
    linear |= {"X": linkage.score(a, best.theta), "V(X)": information, "V(T)": best.se**2}
    linear |= {r"\partial \bar{X} / \partial \theta": -information, r"\propto": 1}
    section3 = "linear linear.variance linear.slope consistent consistent.slope variance"
    found |= ties(f"{section3} least-variance best-k bound", linear)

    parts = multinomial.resolve(a, lambda t: linkage.probabilities(t[0]), [0.4])
    first, second = parts.coefficients
    general = anywhere | {"k": first, "k_c": first, "k_d": second, r"\chi^2": parts.chi2}
    general |= dict.fromkeys(["x", "x_1"], parts.components[0] * np.sqrt(n))
    general[r"\xi"] = np.sign(a - n * p) * np.sqrt(goodness.chi2(a[:, None], n * p[:, None]))
    section4 = "component component.mean condition2 condition3 xi component.xi normalised distance"
    found |= ties(section4, general)
    each = {
        "S": Operator(np.sum),
        "x": parts.coefficients @ a,
        "S(npk^2)": n * parts.coefficients**2 @ p,
    }
    return found | ties("q2.general", each, parts.q2)


def pearson1894():
    x, counts = np.arange(8.0), np.array([2, 5, 9, 10, 21, 30, 15, 3])
    kappa = dissection.cumulants(dissection.central_moments(x, counts))
    names = {f"m_{r}": np.average(x**r, weights=counts) for r in range(1, 7)}
    names |= {f"k_{r}": k for r, k in enumerate(kappa, 1)}
    found = ties(" ".join(f"cumulant{r}" for r in range(1, 7)), names)

    curve = Mixture(np.array([0.3, 0.7]), np.array([1.0, 4.0]), np.array([1.5, 0.8]))
    mixed = {r"\alpha": 0.3, r"\mu_1": 1, r"\mu_2": 4, r"\sigma_1": 1.5, r"\sigma_2": 0.8}
    mixed |= {f"m_{r}": dissection.moment(curve, r) for r in range(1, 7)}
    found |= ties(" ".join(f"moment{r}" for r in range(1, 7)), mixed)

    found |= ties("nonic", names | {"p": 0.7}, np.polyval(dissection.nonic(kappa), 0.7))
    root = dissection.solve(kappa).candidates[0]
    offsets, variances = root.means - kappa[0], root.variances
    names |= {"p": root.p, "s": offsets.sum(), r"\alpha": root.weights[0]}
    names |= {"R_1": root.weights @ variances, "R_2": -np.diff(variances)[0] / np.ptp(offsets)}
    for i in (0, 1):
        names |= {
            f"m_{i + 1}": offsets[i],
            f"v_{i + 1}": variances[i],
            rf"\mu_{i + 1}": root.means[i],
        }
    found |= ties("sum offset1 offset2 r1 r2 variance1 variance2 weight mean1 mean2", names)

    peaked = np.array([0, 2, 0, 3, 0, 5.0])
    root = dissection.equal_means(peaked)
    v1, v2 = root.variances
    names = {f"k_{r}": k for r, k in enumerate(peaked, 1)} | {"a": root.weights[0]}
    names |= {"v_1": v1, "v_2": v2, "e_1": v1 + v2, "e_2": v1 * v2, "d": (v2 - v1) ** 2}
    parts = "product", "sum", "discriminant", "variance1", "variance2", "weight"
    return found | ties(" ".join(f"equal-means.{part}" for part in parts), names)


TIES = {
    tie.__name__.removesuffix("_ties"): tie
    for tie in (pearson1894, fisher1912, engledow_yule1914, fisher1922_ties, fisher_chisq)
}


@pytest.mark.parametrize("paper", TIES)
def test_core_computes_every_printed_formula(paper):
    found = TIES[paper]()
    assert set(found) == {name for of, name in claims("formula") if of == paper}
    for name, (notation, value) in found.items():
        claim = SOURCES[paper].claims[name]
        sides = tex.read(claim.right or claim.printed, COMMON | notation, float, np.array)
        sides += [] if value is None else [value]
        assert len(sides) > 1, name
        for side in sides[:-1]:
            if np.any(sides[-1]):
                assert np.all(abs(side - sides[-1]) <= 1e-6 * abs(sides[-1])), (name, sides)
            else:
                assert abs(side) < 1e-7, (name, sides)

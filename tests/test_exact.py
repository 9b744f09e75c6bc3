"""The exact side of every printed number, again at 40 digits and without `core`."""

from itertools import pairwise

import mpmath as mp
import pytest
import sympy as sp
from papers import SOURCES, claims, study


def rows(paper, name):
    return SOURCES[paper].data[name].rows


def tail(chi2, df):
    return mp.gammainc(mp.mpf(df) / 2, chi2 / 2, regularized=True)


def stationary(function, start):
    size = len(start)
    orders = [[int(i == j) for j in range(size)] for i in range(size)]
    return list(
        mp.findroot(lambda *at: [mp.diff(function, at, o) for o in orders], start, tol=1e-30)
    )


def cross(name):
    [counts] = rows("engledow_yule1914", name)
    n, f = sum(counts), [mp.mpf(count) / sum(counts) for count in counts]

    def expected(p):
        return [n * share for share in (p * p + 0.5, 0.25 - p * p, 0.25 - p * p, p * p)]

    def chi2(p):
        return sum((seen - due) ** 2 / due for seen, due in zip(counts, expected(p), strict=True))

    def ratio(p):
        return max(p / (0.5 - p), (0.5 - p) / p)

    best = mp.findroot(lambda p: mp.diff(chi2, p), (0.05, 0.49), solver="bisect")
    rough = mp.sqrt(f[0] + f[3] - f[1] - f[2]) / 2
    error = mp.sqrt((f[0] + f[3]) * (f[1] + f[2]) / (16 * n * rough**2))
    row = {"n": n, "p1": best, "p2": rough, "r1": ratio(best), "r2": ratio(rough), "se-p": error}
    row["se-r"] = error * abs(mp.diff(ratio, rough))
    found = {"p": best, "ratio": ratio(best), "ratio-short": ratio(best), "se-r": row["se-r"]}
    trials = {str(r): mp.mpf(1 if name == "wheat" else r) / (2 + 2 * r) for r in (3, 15, 20)}
    for trial, p in (trials | {"best": best}).items():
        chance = tail(chi2(p), 3)
        found |= {f"{trial}.chi2": chi2(p), f"{trial}.P": chance, f"{trial}.in-100": 100 * chance}
    found |= {"once-in": 1 / found["3.P"], "root": best**2, "suggested.p": trials["3"]}
    found |= dict.fromkeys(["suggested.p2", "suggested.trial"], trials["3"] ** 2)
    found |= {f"f{i + 1}": f[i] for i in range(4)}
    found |= {f"expected{i + 1}": expected(best)[i] for i in range(4)}

    def association(a, b, c, d):
        return (a * d - b * c) / (a * d + b * c)

    def collins(p):
        return association(*expected(p)) - association(*f)

    found["collins"] = ratio(mp.findroot(collins, (0.05, 0.49), solver="bisect"))
    x = sp.Symbol("x")
    shares = [sp.Rational(1, 2) + x, sp.Rational(1, 4) - x, sp.Rational(1, 4) - x, x]
    total = sum(sp.Rational(c, n) ** 2 / share for c, share in zip(counts, shares, strict=True))
    quartic = sp.Poly(sp.cancel(total.diff(x) * (shares[0] * shares[1] * x) ** 2), x)
    found |= {f"quartic.x{power}": quartic.nth(power) for power in range(5)}
    found = {f"{name}.{key}": value for key, value in found.items()}
    return found | {f"table.{name}.{key}": value for key, value in row.items()}


def engledow_yule1914():
    found = {"n-prime": 4, "degree": 4, "no-linkage": 0.25}
    found["probable-error"] = mp.sqrt(2) * mp.erfinv(0.5)
    return found | cross("wheat") | cross("maize") | cross("peas")


def fisher1922():
    order, pairs = [gene for (gene,) in rows("fisher1922", "order")], rows("fisher1922", "pairs")
    spans = sp.Matrix(
        [[int(order.index(a) <= i < order.index(b)) for i in range(7)] for a, b, _, _ in pairs]
    )
    weights = [sp.Rational(n**3, x * (n - x)) for _, _, x, n in pairs]
    terms = sp.Matrix([sp.Rational(n**2, n - x) for _, _, x, n in pairs])
    matrix, totals = spans.T * sp.diag(*weights) * spans, spans.T * terms
    found = {f"equation{i + 1}.p{j + 1}": matrix[i, j] for i in range(7) for j in range(7)}
    found |= {f"equation{i + 1}.total": totals[i] for i in range(7)} | {"chi2": 0}
    fitted = spans * matrix.LUsolve(totals)
    for (a, b, x, n), weight, term, p in zip(pairs, weights, terms, fitted, strict=True):
        key, seen, variance = f"{a}-{b}".lower(), sp.Rational(x, n), p * (1 - p) / n
        found |= {f"table1.{key}.n": n, f"table1.{key}.x": x, f"likelihood.{key}.y": n - x}
        found |= {f"table{i}.{key}.percentage": 100 * seen for i in (1, 2)}
        found |= {f"table2.{key}.weight": weight, f"table2.{key}.term": term}
        cells = {"calculated": p, "observed": seen, "difference": seen - p}
        cells["sigma"] = mp.sqrt(mp.mpf(variance.p) / variance.q)
        found |= {f"table3.{key}.{cell}": 100 * value for cell, value in cells.items()}
        found[f"table3.{key}.square"] = (seen - p) ** 2 / variance
        found["chi2"] += (seen - p) ** 2 / variance
    found |= dict.fromkeys(["genes", "edwards.loci"], len(order))
    found |= dict.fromkeys(["intervals", "df.unknowns", "edwards.parameters"], spans.rank())
    found |= dict.fromkeys(["percentages", "df.equations"], len(pairs))
    left = len(pairs) - spans.rank()
    return found | {"df": left, "df.n-prime": left + 1, "df.wrong-n-prime": len(pairs) + 1}


def crabs():
    """The upper limits, as fractions, and the counts."""
    table = rows("pearson1894", "crabs")
    return [sp.Rational(str(upper)) for _, upper, _ in table], [count for *_, count in table]


def rational_nonic():
    """From the notebook's own formulas, which the ledger proves, in rational arithmetic."""
    from replications.ledger import tex

    (limits, counts), printed = crabs(), SOURCES["pearson1894"].claims
    names = {
        f"m_{r}": sum(c * x**r for x, c in zip(limits, counts, strict=True)) / 1000
        for r in range(1, 6)
    }
    for r in (3, 4, 5):
        right_side = printed[f"cumulant{r}"].printed.partition("=")[2]
        names[f"k_{r}"] = tex.read(right_side, names, sp.Rational, list)[0]
    p = sp.Symbol("p")
    return sp.Poly(tex.read(printed["nonic"].printed, names | {"p": p}, sp.Rational, list)[0], p)


def pearson1894():
    limits, counts = crabs()
    data = [(mp.mpf(x.p) / x.q, c) for x, c in zip(limits, counts, strict=True)]
    width, names = mp.mpf("0.004"), ("alpha", "mu1", "mu2", "sigma1", "sigma2")
    found = {"crabs": sum(counts), "rows": len(counts), "width": width, "nonic.moments": 5}
    found |= {
        "nonic.degree": rational_nonic().degree(),
        "roots": rational_nonic().count_roots(sup=0),
    }

    def grouped(mean, sd):
        return sum(c * mp.log(mp.ncdf(x + width, mean, sd) - mp.ncdf(x, mean, sd)) for x, c in data)

    mean, sd = stationary(grouped, [0.6487, 0.01903])
    edges = [data[0][0] + (7 * j - 3) * width for j in range(6)]
    chi2 = 0
    for low, high in pairwise(edges):
        due = 1000 * (mp.ncdf(high, mean, sd) - mp.ncdf(low, mean, sd))
        chi2 += (sum(c for x, c in data if low < x + width / 2 < high) - due) ** 2 / due
    found |= {"normal.mean": mean, "normal.sd": sd, "normal.p": tail(chi2, 2)}

    def miss(r, alpha, mu1, mu2, sd1, sd2):
        def moment(mu, sd):
            return sum(
                mp.binomial(r, j) * mp.fac2(j - 1) * mu ** (r - j) * sd**j
                for j in range(0, r + 1, 2)
            )

        sample = sum(c * x**r for x, c in data) / 1000
        return alpha * moment(mu1, sd1) + (1 - alpha) * moment(mu2, sd2) - sample

    for label in ("solution1", "solution2", "chosen"):  # the five equations themselves, no nonic
        start = [study("pearson1894").printed(f"{label}.{name}") for name in names]
        root = mp.findroot(lambda *at: [miss(r, *at) for r in range(1, 6)], start)
        found |= {f"{label}.{name}": value for name, value in zip(names, root, strict=True)}
        found[f"{label}.sixth"] = abs(miss(6, *root))
    distinct = {mp.nstr(found[f"solution{i}.alpha"], 9) for i in (1, 2)}
    found |= dict.fromkeys(["solutions", "solutions.text"], len(distinct))

    def scores(alpha, mu1, mu2, sd1, sd2):
        total = mp.zeros(5, 1)
        for x, c in data:
            z1, z2 = (x + width / 2 - mu1) / sd1, (x + width / 2 - mu2) / sd2
            a, b = alpha * mp.npdf(z1) / sd1, (1 - alpha) * mp.npdf(z2) / sd2
            each = [a / alpha - b / (1 - alpha), a * z1, b * z2, a * (z1**2 - 1), b * (z2**2 - 1)]
            total += c / (a + b) * mp.matrix(each)
        return list(total)

    best = mp.findroot(scores, [0.433, 0.6357, 0.6586, 0.0183, 0.0126])
    return found | {f"em.{name}": value for name, value in zip(names, best, strict=True)}


@pytest.mark.parametrize("oracle", [pearson1894, engledow_yule1914, fisher1922])
def test_exact_to_ten_digits(oracle):
    with mp.workdps(40):
        truth = oracle()
    for paper, name in claims("number"):
        if paper == oracle.__name__:
            exact = study(paper).ledger[name].exact
            assert exact == pytest.approx(float(truth[name]), rel=1e-10, abs=0), name


def test_pearson1894_real_roots_by_an_exact_count():
    from replications.pearson1894 import dissected

    roots = dissected(study("pearson1894")).roots
    assert (roots.imag == 0).sum() == rational_nonic().count_roots() == 3
    exact = [complex(root) for root in rational_nonic().nroots(n=30, maxsteps=500)]
    for root in roots:
        assert min(abs(root / other - 1) for other in exact) < 1e-10

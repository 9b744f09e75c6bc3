"""How good was Fisher's shortcut of 1922?"""

from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from core import genemap
from core.arrays import Floats
from replications import fisher1922 as paper
from replications.chapter import Outline, Study
from replications.charts import Chart, Line, Mark, Panel, Points
from replications.comparisons import montecarlo
from replications.tables import Cell, Table

outline = Outline()

ROUNDS, REPLICATES, RIVALS = 4, 200, 30


@cache
def _ranking(study: Study) -> genemap.Ranking:
    return genemap.rank(paper.pairs(study))


@cache
def _errors(study: Study) -> Floats:
    """After each round, how far the worst distance is from the exact one, in standard errors."""
    (found, exact), errors = paper.maps(study), []
    for _ in range(ROUNDS):
        errors.append((np.abs(found.distances - exact.distances) / exact.se).max())
        found = genemap.linearised(paper.pairs(study), exact.order, about=found.distances)
    return np.array(errors)


@cache
def _repeats(study: Study) -> list[list[genemap.Pair]]:
    """The experiments over again, if his order and the exact distances are true."""
    pairs, exact = paper.pairs(study), paper.maps(study)[1]
    totals = np.array([pair[3] for pair in pairs], dtype=int)
    draws = np.random.RandomState(1922).binomial(totals, exact.fitted, (REPLICATES, len(pairs)))
    return [[(a, b, x, n) for (a, b, _, n), x in zip(pairs, row, strict=True)] for row in draws]


@outline.figure
def rounds_and_orders(study: Study) -> Chart:
    ranking, rounds = _ranking(study), np.arange(ROUNDS)
    behind, places = (ranking.loglik[0] - ranking.loglik)[:RIVALS], np.arange(1, RIVALS + 1)
    his, errors = ranking.place(paper.order(study)), _errors(study)
    closing: list[Mark] = [
        Line(rounds, errors),
        Points(rounds, errors),
        Points([0], errors[:1], "Fisher's", "orange", "s"),
    ]
    orders = [Points(places, behind), Points([his], [behind[his - 1]], "Fisher's", "orange", "s")]
    names = [str(i + 1) for i in rounds]
    return Chart(
        "Left: making the equations linear again about each new solution is Newton's method, and "
        f"soon reaches the exact maximum. Right: the best {RIVALS} of the {len(ranking.orders):,} "
        "orders of the genes.",
        "An error that falls ever faster over four rounds; and a slowly rising row of dots, the "
        "fifth of which is marked as Fisher's order.",
        [
            Panel("round", "worst error, in standard errors", closing, log="y", x_names=names),
            Panel("rank of the order", "log-likelihood behind the best", orders),
        ],
    )


@outline.table
def bias(study: Study) -> Table:
    exact = paper.maps(study)[1]
    usable = [pairs for pairs in _repeats(study) if all(pair[2] for pair in pairs)]
    misses = [
        100
        * (np.array([solve(pairs, exact.order).distances for pairs in usable]) - exact.distances)
        for solve in (genemap.linearised, genemap.fit)
    ]
    rows: list[list[Cell]] = [
        [
            "–".join(ends),
            *(montecarlo.mean(miss[:, i]) for miss in misses),
            *(montecarlo.of(lambda e: np.sqrt(np.mean(e**2)), miss[:, i]) for miss in misses),
            100 * exact.se[i],
        ]
        for i, ends in enumerate(pairwise(exact.order))
    ]
    return Table(
        f"Errors in percentages, over the {len(usable)} of {REPLICATES} simulated sets of "
        "experiments in which his weights exist (± Monte Carlo error). RMS is root mean square.",
        {"Interval": "", "Bias: his": "+.2f", "Bias: exact": "+.2f"}
        | {"RMS: his": ".2f", "RMS: exact": ".2f", "Theory": ".2f"},
        rows,
    )


@outline.facts
def facts(study: Study) -> dict[str, Any]:
    ranking, order = _ranking(study), paper.order(study)
    behind, place = ranking.loglik[0] - ranking.loglik, ranking.place(order)
    rivals = ranking.orders[: max(RIVALS, place)]
    reruns = [genemap.rank(pairs, among=rivals) for pairs in _repeats(study)]
    lags = np.array([it.loglik[0] - it.loglik[it.place(order) - 1] for it in reruns])
    return {
        "errors": _errors(study).tolist(),
        "no_weights": montecarlo.mean(
            100.0 * np.array([not all(p[2] for p in it) for it in _repeats(study)])
        ),
        "orders": len(ranking.orders),
        "place": place,
        "best": genemap.fit(paper.pairs(study), ranking.orders[0]),
        "behind": behind[place - 1],
        "close": int((behind < 3).sum()),
        "rivals": len(rivals),
        "first": montecarlo.mean(100.0 * (lags < 1e-4)),
        "as_far": montecarlo.mean(100.0 * (lags >= behind[place - 1])),
    }

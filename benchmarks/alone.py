"""The product by itself: how its costs grow, and how long its commands take."""

from collections.abc import Callable
from functools import cache, partial
from tempfile import TemporaryDirectory

from benchmarks import data, measure
from benchmarks.measure import Cost, MissingError, Row, Table
from core import mixture
from core.arrays import Floats

IMPORTS = "import numpy, scipy.stats, pandas, matplotlib.pyplot"


def _values(work: Callable[[Floats], object], n: int) -> list[str]:
    x = data.draw(data.CRAB_LIKE, n)
    return measure.call(lambda: work(x))[0].cells()


def _refits(replicates: int) -> list[str]:
    x, counts = data.crabs()
    fit = mixture.fit(x, counts=counts)
    return measure.call(lambda: mixture.bootstrap(fit, replicates))[0].cells()


@cache
def _unit() -> Cost:
    return measure.process(["-c", IMPORTS])[0]


def _command(line: str, goal: float) -> list[str]:
    """DIR stands for an empty folder."""
    with TemporaryDirectory() as folder:
        try:
            cost, _ = measure.process(["-m", *(folder if a == "DIR" else a for a in line.split())])
        except MissingError as error:
            return [str(error), "", "", f"{goal:g}"]
    return [*cost.cells(), f"{cost.seconds / _unit().seconds:.2f}", f"{goal:g}"]


GROWTH = Table(
    "Growth",
    ["Work", "Time", "Memory"],
    [
        *(
            Row(f"`{work.__name__}`, n = {n:,}", partial(_values, work, n))
            for work in (mixture.fit, mixture.select)
            for n in (100_000, 1_000_000, 10_000_000)
        ),
        *(Row(f"{b:,} bootstrap refits", partial(_refits, b)) for b in (10_000, 100_000)),
    ],
)
COMMANDS = Table(
    "Whole commands",
    ["Command", "Time", "Memory", "Units", "Goal"],
    [
        Row(f"The unit: `{IMPORTS}`", lambda: [*_unit().cells(), "1", ""]),
        *(
            Row(f"`{line}`", partial(_command, line, goal))
            for line, goal in (
                ("replications --help", 0.2),
                ("replications fit linkage 1997 906 904 32", 0.5),
                ("replications check", 2),
                ("replications all --out DIR", 6),
                ("replications export DIR", 15),
                ("pytest -q", 40),
            )
        ),
    ],
)

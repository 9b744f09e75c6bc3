"""What a paper's module computes for each printed claim."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Step = tuple[str, float]


@dataclass(frozen=True)
class Working:
    """The author's arithmetic, replayed. `recipe` names its description in the TOML file."""

    recipe: str
    steps: Sequence[Step]

    @property
    def result(self) -> float:
        return float(self.steps[-1][1])


@dataclass(frozen=True)
class Bound:
    """How far the author's working can stray from `centre`. Its last step is that distance."""

    centre: float
    working: Working


@dataclass(frozen=True)
class Finding:
    """Something computed that is true or false: a claim in words, or evidence of a slip."""

    holds: bool
    text: str


@dataclass(frozen=True)
class Number:
    exact: float  # the stated method, from the raw counts
    replay: Working | None = None
    bound: Bound | None = None
    slip: Sequence[Finding] = ()  # all must hold for an erratum


@dataclass(frozen=True)
class Formula:
    """What the printed TeX must equal, once its symbols take their meanings in `notation`.

    All sides of an identity are equal, and equal to `value` if there is one. For an equation that
    states a condition, `difference` is what its last two sides differ by. `under` is applied to
    each side first: an average, say, or an expansion to first order.
    """

    notation: Mapping[str, Any]
    value: Any = None
    difference: Any = 0
    under: Callable[[Any], Any] | None = None


Computed = Number | Formula | Finding
Claims = Iterator[tuple[str, Computed]]

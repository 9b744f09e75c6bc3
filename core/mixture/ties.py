"""What in sorted, distinct values `x` with counts `w` is not a sample of normal curves.

That is rounding, piles of ties and far outliers. All are judged before any fit, so that every
model sees the same observations and their likelihoods can be compared.
"""

import numpy as np

from core.arrays import Floats

COARSE = 2  # rounding matters to a curve whose standard deviation is fewer steps than this
MOST_ROUNDED = 10_000  # distinct values: with more, the rounding is fine
ENOUGH = 10  # distinct values for a pile to stand out from, or observations for an outlier
MOST_PILES = 5  # more are a habit of rounding, which is no reason to lose the observations
MOST_OUTLIERS = 4  # at each end: five can be a component


def coarsely_rounded(x: Floats, w: Floats, step: float) -> bool:
    """Whether tied values lie whole steps apart, and rise and fall within a few of them."""
    if not 3 <= len(x) <= MOST_ROUNDED:
        return False
    gaps = np.diff(x) / step
    if np.abs(gaps - np.rint(gaps)).max() > 0.05 or gaps.sum() > 1e9:
        return False
    place, n = np.append(0, np.rint(gaps).cumsum()), w.sum()
    longest = np.diff(np.flatnonzero(np.concatenate([[True], gaps > 2.5, [True]]))).max()
    if w @ (place - w @ place / n) ** 2 < n * COARSE**2 or (longest <= 5 and n >= 2 * len(x)):
        return True

    def count(places: Floats) -> Floats:
        rows = np.minimum(place.searchsorted(places), len(x) - 1)
        return np.where(place[rows] == places, w[rows], 0)

    # Wider curves, however mixed, cannot raise one value far above the two that are h steps away.
    for h in (1, 2, 3):
        beside = count(place - h) + count(place + h)
        due = (w + beside) / (1 + 2 * np.exp(-((h / COARSE) ** 2) / 2))
        surprise = _surprise(w, due) + _surprise(beside, w + beside - due)
        if (surprise[w > due] > np.log(len(x)) + 4).any():
            return True
    return False


def _surprise(seen: Floats, due: Floats) -> Floats:
    """Half the Poisson deviance: roughly, minus the log of the chance of such a count."""
    return np.asarray(seen * np.log(np.maximum(seen, 1) / due) - seen + due)


def strays(x: Floats, w: Floats) -> tuple[dict[int, float], list[str]]:
    """The counts to set aside, by row, since a component could fit them only as a spike."""
    piles, notes = _piles(x, w), []
    if len(piles) > MOST_PILES:
        notes.append(
            f"Ties pile up at {len(piles):,} values, as if some observations were rounded. All "
            "were kept, and no component is a spike on one of them."
        )
        piles = {}
    far = _outliers(x, w) + [len(x) - 1 - i for i in _outliers(x[::-1], w[::-1])]
    aside = piles | {i: float(w[i]) for i in far}
    if np.count_nonzero(w[list(aside)] == list(aside.values())) > len(x) - 3:
        return {}, []
    for i, count in sorted(aside.items()):
        what = "a far outlier" if count == 1 else f"a pile of {count:,.0f} tied values"
        notes.append(
            f"Set aside {what} at {x[i]:.10g}, which a normal curve could fit only as a spike."
        )
    return aside, notes + ["The weights are shares of the rest."] * bool(aside)


def _piles(x: Floats, w: Floats) -> dict[int, float]:
    """Values tied far more often than those about them, and by how many observations."""
    rows = np.flatnonzero(w >= 5)
    if len(x) < ENOUGH or not len(rows):
        return {}
    before, after = np.abs(rows - 1), np.where(rows + 1 < len(x), rows + 1, rows - 1)
    sharp = w[rows] >= 2.5 * np.maximum(w[before], w[after])
    rows, before, after = rows[sharp], before[sharp], after[sharp]

    # The usual count of a value, from those about it less the two largest. One that is seen at
    # all is seen once, so where ties are rare their rate is twice the excess over one.
    span = min(21, len(x))
    about = w[np.clip(rows - span // 2, 0, len(x) - span)[:, None] + np.arange(span)]
    usual = np.sort(about, axis=1)[:, :-2].mean(axis=1)
    level = (w[before] + w[after]) / 2
    rare = np.maximum(2 * (usual - 1), 3 * np.mean(w > 1)) + 0.05  # so few may miss by luck
    rate = np.minimum(np.where(usual < 2, rare, np.maximum(usual, level)), w[rows])
    unlikely = _surprise(w[rows], rate) + np.log(np.minimum(rate, 1)) > np.log(len(x)) + 6

    # A tight cluster that has been rounded has shoulders, and a pile has none.
    running = np.append(0, w.cumsum())
    gap = np.minimum(np.abs(x[rows] - x[before]), np.abs(x[rows] - x[after]))
    near, wide = (
        running[x.searchsorted(x[rows] + reach)] - running[x.searchsorted(x[rows] - reach)]
        for reach in (1.5 * gap, 3.5 * gap)
    )
    bare = near - w[rows] < 0.65 * (wide - near) + 3 * np.sqrt(wide - near) + 3
    # Among rounded values, leave as many as the neighbours have, so as not to dig a hole.
    excess = w[rows] - np.rint(level) * ((usual >= 2) & (wide > near))
    return dict(zip(rows[unlikely & bare].tolist(), excess[unlikely & bare].tolist(), strict=True))


def _outliers(x: Floats, w: Floats) -> list[int]:
    """The first few rows, if a gap parts them from the rest that is wider than all of those.

    Heavy tails leave such gaps too, so it must also be far wider than the power law through
    the next values would give: on a log scale, rank × spacing has one mean for any such law.
    """
    most = min(MOST_OUTLIERS, len(x) // 3)
    other_end = x[-1 - min(most, len(x) // ENOUGH)]
    for m in range(most, 0, -1):
        if abs(x[m] - x[m - 1]) <= abs(other_end - x[m]):
            continue
        n = w[m:].sum()
        if n < ENOUGH - 1 or (m > 1 and w[:m].sum() > min(MOST_OUTLIERS, 2 + n / 50)):
            continue
        size = int(np.clip(n // 8, 3, 20))
        tail = np.repeat(x[m : m + size + 1], np.minimum(w[m : m + size + 1], 21).astype(int))
        centre = x[max(len(x) // 2, m + 1)]
        logs = np.log(np.abs(np.append(x[m - 1], tail[: size + 1]) - centre) + 1e-300)
        if logs[0] - logs[1] > 5 * min((logs[1:-1] - logs[-1]).mean(), (size + 2) / 10):
            return list(range(m))
    return []

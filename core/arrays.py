"""Array types, the checks that turn a caller's numbers into arrays, and work in batches."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from core.checks import DataError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
T = TypeVar("T")

LARGEST_COUNT = 1e15  # whole numbers stay exact in a double, and so do sums of a few


def numbers(given: ArrayLike, what: str) -> Floats:
    """`given` as finite floats."""
    try:
        array = np.asarray(given, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(f"{what} must be numbers: {error}") from None
    if not np.isfinite(array).all():
        raise DataError(f"{what} must be finite, but one is {array[~np.isfinite(array)][0]}")
    return array


def frequencies(given: ArrayLike, what: str = "counts") -> Floats:
    """`given` as whole numbers, zero or more, held in floats."""
    array = numbers(given, what)
    for fault, bad in (
        ("must not be negative", array < 0),
        ("must be whole numbers", array != np.rint(array)),
        (f"must not exceed {LARGEST_COUNT:.0e}", array > LARGEST_COUNT),
    ):
        if bad.any():
            raise DataError(f"{what} {fault}, but one is {array[bad][0]:g}")
    return array


def in_batches(work: Callable[[slice], T], total: int, size: int) -> Iterator[T]:
    """Do `work` on successive slices of range(total), on several cores, and yield in order."""
    batches = [slice(start, min(start + size, total)) for start in range(0, total, size)]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        yield from pool.map(work, batches)

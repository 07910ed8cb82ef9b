"""Fixed-point arithmetic. Whatever is summed over rows is first rounded to a binary grid.

Every sum is then exact, so that neither row order nor bucketing can change a result.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

# NumPy's annotations lose an array's type in most arithmetic.
Array = Any

_GRID = 2.0**10  # A value's resolution. A product of two has its square.
_SHIFT = 1.5 * 2.0**52 / _GRID  # Adding this to a float64 pushes everything finer than the grid off its end.


def snap(values: Array) -> Array:
    """Moves these onto the grid, in place, and returns them."""
    values += _SHIFT
    values -= _SHIFT
    return values


def to_whole(values: Array) -> Array:
    return np.rint(np.asarray(values) * _GRID**2).astype(np.int64)


def from_whole(values: Array) -> Array:
    return values / _GRID**2


def sums_by(groups: Array, series: Sequence[Array], size: int, *, whole: bool = False) -> Array:
    """A row of sums by group for each series; with `whole`, as `to_whole` gives them."""
    sums = np.empty((len(series), size), np.int64 if whole else float)
    for row, values in zip(sums, series, strict=True):
        np.multiply(np.bincount(groups, values, size), _GRID**2 if whole else 1, row, casting="unsafe")
    return sums


def dots(left: Array, right: Array) -> Array:
    """The dot product of each pair of columns."""
    return np.einsum("qr,qr->r", left, right)


def ordered_product(matrix: Array, values: Array) -> Array:
    """`matrix @ values`, added in the same order whatever the number of columns."""
    return sum(factors[:, None] * row for factors, row in zip(matrix.T, values, strict=True))

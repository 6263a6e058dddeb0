"""Products of CSR matrices that never store the whole sparse result."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

FloatArray = NDArray[np.float32]
# Row offsets, column indices and values. Unsigned indices spare numba its test for negative ones.
CsrArrays = tuple[NDArray[np.uint64], NDArray[np.uint32], FloatArray]


def to_csr_arrays(matrix: csr_array) -> CsrArrays:
    return (
        matrix.indptr.astype(np.uint64),
        matrix.indices.astype(np.int32, copy=False).view(np.uint32),
        matrix.data.astype(np.float32, copy=False),
    )


@numba.njit(cache=True)
def add_product(output: FloatArray, left: CsrArrays, right: CsrArrays) -> None:
    """Add `left @ right` to the dense matrix `output`."""
    (left_offsets, left_indices, left_values), (offsets, indices, values) = left, right
    for row in range(len(output)):
        sums = output[row]
        for n in range(left_offsets[row], left_offsets[row + 1]):
            inner, weight = left_indices[n], left_values[n]
            for m in range(offsets[inner], offsets[inner + 1]):
                sums[indices[m]] += weight * values[m]


@numba.njit(cache=True)
def _find_threshold(keys: NDArray[np.int32], count: int) -> tuple[Any, int]:
    """Return a threshold for the `count` largest keys, and how many of those equal it.

    It bisects, because counting is vectorised and has no unpredictable branch.
    """
    low, high, greater_count = 0, 2**31 - 1, 0
    while low < high:
        middle, total = np.int32((low + high) // 2), np.int32(0)
        for n in range(len(keys)):
            total = np.int32(total + (keys[n] > middle))
        if total == count:
            return middle, 0
        if total > count:
            low = int(middle) + 1
        else:
            high, greater_count = int(middle), int(total)
    return np.int32(low), count - greater_count


@numba.njit(cache=True, error_model="numpy")
def find_top_products(
    left: CsrArrays, right: CsrArrays, norms: FloatArray, shrinkage: float, count: int
) -> CsrArrays:
    """Return each row's `count` largest off-diagonal values of a square matrix.

    Its cell (i, j) is `(left @ right)[i, j] / (norms[i] * norms[j] + shrinkage)`. All values must
    be non-negative. Of equal values, those that the product reaches first are kept.
    """
    (left_offsets, left_indices, left_values), (offsets, indices, values) = left, right
    size = len(norms)
    top_offsets = np.zeros(size + 1, np.uint64)
    capacity = size * min(count, size) + 1
    top_indices, top_values = np.empty(capacity, np.uint32), np.empty(capacity, np.float32)
    sums, last_rows = np.zeros(size, np.float32), np.full(size, -1, np.int32)
    columns, cells = np.empty(size + 1, np.uint32), np.empty(size, np.float32)
    # Non-negative floats have the same order as their bit patterns.
    keys, end = cells.view(np.int32), 0
    for row in range(size):
        column_count, last_rows[row] = 0, row
        for n in range(left_offsets[row], left_offsets[row + 1]):
            inner, weight = left_indices[n], left_values[n]
            for m in range(offsets[inner], offsets[inner + 1]):
                column = columns[column_count] = indices[m]
                column_count += last_rows[column] != row
                last_rows[column] = row
                sums[column] += weight * values[m]
        for n in range(column_count):
            column = columns[n]
            cells[n] = sums[column] / (norms[row] * norms[column] + np.float32(shrinkage))
            sums[column] = 0
        sums[row] = 0
        threshold, tie_count = np.int32(-1), 0
        if column_count > count:
            threshold, tie_count = _find_threshold(keys[:column_count], count)
        for n in range(column_count):
            top_indices[end], top_values[end] = columns[n], cells[n]
            is_tie = (keys[n] == threshold) & (tie_count > 0)
            tie_count -= is_tie
            end += (keys[n] > threshold) | is_tie
        top_offsets[row + 1] = end
    return top_offsets, top_indices[:end], top_values[:end]


@numba.njit(cache=True)
def compute_quadratic_forms(rows: CsrArrays, matrix: FloatArray) -> NDArray[np.float64]:
    """Return `x @ matrix @ x` for each row `x`."""
    offsets, indices, values = rows
    forms = np.zeros(len(offsets) - 1)
    for row in range(len(forms)):
        for n in range(offsets[row], offsets[row + 1]):
            for m in range(offsets[row], offsets[row + 1]):
                forms[row] += values[n] * values[m] * matrix[indices[n], indices[m]]
    return forms

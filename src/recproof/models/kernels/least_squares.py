"""The inner loops of alternating least squares."""

import numba
import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray

FloatArray = NDArray[np.float64]
# The squared residual norm at which conjugate gradients stop.
TOLERANCE = 1e-20


@numba.njit(cache=True, fastmath=True)
def compute_row_products(
    left: FloatArray, right: FloatArray, left_rows: IntArray, right_rows: IntArray
) -> FloatArray:
    products = np.empty(len(left_rows))
    for n in range(len(products)):
        products[n] = _compute_dot(left[left_rows[n]], right[right_rows[n]])
    return products


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def solve_ridge(
    offsets: IntArray,
    other_ids: IntArray,
    targets: FloatArray,
    Y: FloatArray,
    penalties: FloatArray,
    priors: FloatArray,
    X_start: FloatArray,
    step_count: int,
) -> FloatArray:
    """Minimise Σ(target − x·y)² + penalty ‖x − prior‖² for each row x, by conjugate gradients.

    The system matrix is A = Σ y yᵀ + penalty I, `r` is the residual and `p` the search direction.
    A step costs ratings × factors, and a direct solution ratings × factors².
    """
    X, size = X_start.copy(), Y.shape[1]
    r, p, Ap = np.empty(size), np.empty(size), np.empty(size)
    for row in range(len(X)):
        first, end = offsets[row], offsets[row + 1]
        if first == end:
            X[row] = priors[row]
            continue
        for k in range(size):
            p[k] = X[row, k]
            r[k] = penalties[row] * (priors[row, k] - p[k])
        for n in range(first, end):
            _add_row(r, targets[n] - _compute_dot(p, Y[other_ids[n]]), Y, other_ids[n])
        rr_previous = 1e300
        for _ in range(step_count):
            rr = _compute_dot(r, r)
            if rr < TOLERANCE:
                break
            for k in range(size):
                p[k] = r[k] + rr / rr_previous * p[k]
                Ap[k] = penalties[row] * p[k]
            for n in range(first, end):
                _add_row(Ap, _compute_dot(p, Y[other_ids[n]]), Y, other_ids[n])
            alpha, rr_previous = rr / _compute_dot(p, Ap), rr
            for k in range(size):
                X[row, k] += alpha * p[k]
                r[k] -= alpha * Ap[k]
    return X


@numba.njit(fastmath=True, inline="always")
def _compute_dot(left: FloatArray, right: FloatArray) -> float:
    total = 0.0
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@numba.njit(fastmath=True, inline="always")
def _add_row(vector: FloatArray, weight: float, table: FloatArray, row: int) -> None:
    for k in range(len(vector)):
        vector[k] += weight * table[row, k]


@numba.njit(cache=True)
def solve_biases(
    residuals: FloatArray,
    ids: IntArray,
    other_ids: IntArray,
    other_biases: FloatArray,
    denominators: NDArray[np.floating],
) -> FloatArray:
    """b = Σ(residual − other bias) / (rating count + penalty), for each id."""
    sums = np.zeros(len(denominators))
    for n in range(len(residuals)):
        sums[ids[n]] += residuals[n] - other_biases[other_ids[n]]
    return sums / denominators

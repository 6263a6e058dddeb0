"""The inner loops of iALS and BPR."""

import numba
import numpy as np

from recproof.data.events import IntArray
from recproof.models.kernels.sparse_products import CsrArrays, FloatArray

MAX_CG_STEPS = 100


@numba.njit(cache=True, fastmath=True, inline="always")
def _compute_dot(left: FloatArray, right: FloatArray) -> np.float32:
    total = np.float32(0)
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def solve_whitened_rows(
    rows: CsrArrays, Y: FloatArray, alpha: float, tolerance: float
) -> tuple[FloatArray, float]:
    """Solve (I + Σ α v y yᵀ) x = Σ (1 + α v) y for each row, whose values are v.

    Conjugate gradients stop at a relative residual of `tolerance`. A row with n values needs at
    most n steps. The second result is the rows' summed weighted least-squares loss.
    """
    offsets, indices, values = rows
    size, scale, loss = Y.shape[1], np.float32(alpha), 0.0
    X = np.zeros((len(offsets) - 1, size), np.float32)
    r, p, Ap = np.empty(size, np.float32), np.empty(size, np.float32), np.empty(size, np.float32)
    for row in range(len(X)):
        r[:] = 0
        for n in range(offsets[row], offsets[row + 1]):
            index, confidence = indices[n], np.float32(1) + scale * values[n]
            loss += confidence
            for k in range(size):
                r[k] += confidence * Y[index, k]
        for k in range(size):
            p[k] = Ap[k] = r[k]
        residual = _compute_dot(r, r)
        limit = max(tolerance**2 * float(residual), 1e-30)
        for _ in range(MAX_CG_STEPS):
            if residual <= limit:
                break
            for n in range(offsets[row], offsets[row + 1]):
                index, weight = indices[n], np.float32(0)
                for k in range(size):
                    weight += Y[index, k] * p[k]
                weight *= scale * values[n]
                for k in range(size):
                    Ap[k] += weight * Y[index, k]
            step = residual / _compute_dot(p, Ap)
            loss -= float(step * residual)
            for k in range(size):
                X[row, k] += step * p[k]
                r[k] -= step * Ap[k]
            previous_residual, residual = residual, _compute_dot(r, r)
            ratio = residual / previous_residual
            for k in range(size):
                p[k] = Ap[k] = r[k] + ratio * p[k]
    return X, loss


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def run_bpr_steps(
    rows: CsrArrays,
    users: IntArray,
    negatives: IntArray,
    P: FloatArray,
    Q: FloatArray,
    biases: FloatArray,
    learning_rate: float,
    penalty: float,
) -> float:
    """Take an SGD step for each item of each of `users`, and return the summed σ(-margin).

    `negatives` has an item for each cell of `rows`. One that the user has is skipped.
    """
    offsets, indices, _ = rows
    rate, decay = np.float32(learning_rate), np.float32(1 - learning_rate * penalty)
    last_users, total_error = np.full(len(Q), -1, np.int32), 0.0
    difference = np.empty(P.shape[1], np.float32)
    for u in users:
        for n in range(offsets[u], offsets[u + 1]):
            last_users[indices[n]] = u
        for n in range(offsets[u], offsets[u + 1]):
            i, j = indices[n], negatives[n]
            if last_users[j] == u:
                continue
            margin = biases[i] - biases[j]
            for k in range(P.shape[1]):
                difference[k] = Q[i, k] - Q[j, k]
            for k in range(P.shape[1]):
                margin += P[u, k] * difference[k]
            error = np.float32(1) / (np.float32(1) + np.exp(min(margin, np.float32(30))))
            total_error += error
            step = rate * error
            # One store per loop: two rows of `Q` may overlap, which hinders vectorisation.
            for k in range(P.shape[1]):
                Q[i, k] = decay * Q[i, k] + step * P[u, k]
            for k in range(P.shape[1]):
                Q[j, k] = decay * Q[j, k] - step * P[u, k]
            for k in range(P.shape[1]):
                P[u, k] = decay * P[u, k] + step * difference[k]
            biases[i] = decay * biases[i] + step
            biases[j] = decay * biases[j] - step
    return total_error

"""The recurrence of `nn.GRU` over concatenated sequences, on the CPU.

With a_x = W_x x_t + b_x and a_h = W_h h_{t-1} + b_h, each split into the blocks r, z and n:

    r = σ(a_x^r + a_h^r)    z = σ(a_x^z + a_h^z)    n = tanh(a_x^n + r ⊙ a_h^n)
    h_t = (1 − z) ⊙ n + z ⊙ h_{t-1}
"""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from recproof.data.events import IntArray
from recproof.models.kernels.arrays import FloatArray, to_numpy


class Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a_x: Tensor, W_h: Tensor, b_h: Tensor, offsets: IntArray) -> Tensor:
        h, *saved = _run_forward(to_numpy(a_x), to_numpy(W_h.T), to_numpy(b_h), offsets)
        ctx.arrays = (*saved, to_numpy(W_h), offsets)
        return torch.from_numpy(h)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        arrays = _run_backward(to_numpy(gradients[0]), *ctx.arrays)
        d_a_x, d_a_h, h_previous = map(torch.from_numpy, (*arrays, ctx.arrays[0]))
        return d_a_x, d_a_h.T @ h_previous, d_a_h.sum(0), None


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _run_forward(
    a_x: FloatArray, W_h: FloatArray, b_h: FloatArray, offsets: IntArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return h_t, h_{t-1} and (r, z, n, a_h^n) for each t. `W_h` is transposed."""
    size, one = len(W_h), np.float32(1)
    h, h_previous = np.zeros((2, len(a_x), size), np.float32)
    gates = np.empty((len(a_x), 4, size), np.float32)
    a_h = np.empty(3 * size, np.float32)
    for sequence in range(len(offsets) - 1):
        for t in range(offsets[sequence], offsets[sequence + 1]):
            for k in range(3 * size):
                a_h[k] = b_h[k]
            if t > offsets[sequence]:
                for k in range(size):
                    h_previous[t, k] = h[t - 1, k]
                _add_product(a_h, h_previous[t], W_h)
            # LLVM vectorizes a loop only if it writes to few arrays.
            for gate in range(2):
                a_x_gate, a_h_gate = a_x[t, gate * size :], a_h[gate * size :]
                for k in range(size):
                    gates[t, gate, k] = _compute_sigmoid(a_x_gate[k] + a_h_gate[k])
            a_x_n, a_h_n = a_x[t, 2 * size :], a_h[2 * size :]
            for k in range(size):
                gates[t, 3, k] = a_h_n[k]
            for k in range(size):
                a_n = a_x_n[k] + gates[t, 0, k] * a_h_n[k]
                # tanh(a) = 2σ(2a) − 1
                gates[t, 2, k] = np.float32(2) * _compute_sigmoid(a_n + a_n) - one
            for k in range(size):
                z, n = gates[t, 1, k], gates[t, 2, k]
                h[t, k] = (one - z) * n + z * h_previous[t, k]
    return h, h_previous, gates


@numba.njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def _compute_sigmoid(x: np.float32) -> np.float32:
    """σ(x) = 1 / (2 + expm1(−x)), within 1e-6. A call to `np.exp` would not be vectorized."""
    one, two = np.float32(1), np.float32(2)
    y = min(max(x, np.float32(-20)), np.float32(20)) * np.float32(-1 / 128)
    # The Taylor series of expm1(y), then seven times expm1(2y) = expm1(y) (expm1(y) + 2).
    e = y * (one + y / two * (one + y / np.float32(3) * (one + y / np.float32(4))))
    for _ in range(7):
        e *= e + two
    value: np.float32 = one / (two + e)
    return value


@numba.njit(cache=True, fastmath=True, inline="always")
def _add_product(y: FloatArray, x: FloatArray, W: FloatArray) -> None:
    """y += x W. Four rows per pass save loads and stores of `y`."""
    for block in range(len(x) // 4):
        j = 4 * block
        x_0, x_1, x_2, x_3 = x[j], x[j + 1], x[j + 2], x[j + 3]
        for k in range(len(y)):
            y[k] += x_0 * W[j, k] + x_1 * W[j + 1, k] + x_2 * W[j + 2, k] + x_3 * W[j + 3, k]
    for j in range(len(x) // 4 * 4, len(x)):
        for k in range(len(y)):
            y[k] += x[j] * W[j, k]


@numba.njit(cache=True, fastmath=True)
def _run_backward(
    d_output: FloatArray,
    h_previous: FloatArray,
    gates: FloatArray,
    W_h: FloatArray,
    offsets: IntArray,
) -> tuple[FloatArray, FloatArray]:
    size, one = h_previous.shape[1], np.float32(1)
    d_a_x, d_a_h = np.empty((2, len(h_previous), 3 * size), np.float32)
    for sequence in range(len(offsets) - 1):
        d_h_next = np.zeros(size, np.float32)
        for t in range(offsets[sequence + 1] - 1, offsets[sequence] - 1, -1):
            for k in range(size):
                r, z, n = gates[t, 0, k], gates[t, 1, k], gates[t, 2, k]
                d_h = d_output[t, k] + d_h_next[k]
                d_n = d_h * (one - z) * (one - n * n)
                d_a_x[t, k] = d_a_h[t, k] = d_n * gates[t, 3, k] * r * (one - r)
                d_z = d_h * (h_previous[t, k] - n) * z * (one - z)
                d_a_x[t, size + k] = d_a_h[t, size + k] = d_z
                d_a_x[t, 2 * size + k], d_a_h[t, 2 * size + k] = d_n, d_n * r
                d_h_next[k] = d_h * z
            if t > offsets[sequence]:
                _add_product(d_h_next, d_a_h[t], W_h)
    return d_a_x, d_a_h

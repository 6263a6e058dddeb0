"""y_n = Σ_j w_j · E[rows_j], for j in `offsets[n]:offsets[n + 1]`, on the CPU."""

from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor

from recproof.data.events import IntArray
from recproof.models.kernels.arrays import FloatArray, to_numpy


class WeightedSum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, E: Tensor, rows: IntArray, w: Tensor, offsets: IntArray) -> Tensor:
        ctx.arrays = (to_numpy(E), rows, to_numpy(w), offsets)
        return torch.from_numpy(_compute_sums(*ctx.arrays))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, Tensor | None, None]:
        d_y, (E, rows, w, offsets) = to_numpy(gradients[0]), ctx.arrays
        d_E = torch.from_numpy(_compute_table_gradient(d_y, len(E), rows, w, offsets))
        if not ctx.needs_input_grad[2]:
            return d_E, None, None, None
        return d_E, None, torch.from_numpy(_compute_weight_gradient(d_y, E, rows, offsets)), None


@numba.njit(cache=True, fastmath=True)
def _compute_sums(E: FloatArray, rows: IntArray, w: FloatArray, offsets: IntArray) -> FloatArray:
    y = np.zeros((len(offsets) - 1, E.shape[1]), np.float32)
    for n in range(len(y)):
        for j in range(offsets[n], offsets[n + 1]):
            row, w_j = rows[j], w[j]
            for k in range(E.shape[1]):
                y[n, k] += w_j * E[row, k]
    return y


@numba.njit(cache=True, fastmath=True)
def _compute_table_gradient(
    d_y: FloatArray, row_count: int, rows: IntArray, w: FloatArray, offsets: IntArray
) -> FloatArray:
    d_E = np.zeros((row_count, d_y.shape[1]), np.float32)
    for n in range(len(d_y)):
        for j in range(offsets[n], offsets[n + 1]):
            row, w_j = rows[j], w[j]
            for k in range(d_y.shape[1]):
                d_E[row, k] += w_j * d_y[n, k]
    return d_E


@numba.njit(cache=True, fastmath=True)
def _compute_weight_gradient(
    d_y: FloatArray, E: FloatArray, rows: IntArray, offsets: IntArray
) -> FloatArray:
    d_w = np.empty(len(rows), np.float32)
    for n in range(len(d_y)):
        for j in range(offsets[n], offsets[n + 1]):
            row, total = rows[j], np.float32(0)
            for k in range(d_y.shape[1]):
                total += d_y[n, k] * E[row, k]
            d_w[j] = total
    return d_w

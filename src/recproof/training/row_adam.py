"""Adam for tables of vectors, which updates only the rows that a batch used.

The cost of a step depends on the batch size, not on the table size.
"""

from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from recproof.training.devices import allow_unordered_writes

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
FloatArray = NDArray[np.float32]


class RowAdam:
    """What `torch.optim.SparseAdam` does, with an L2 penalty on the rows used, and faster."""

    def __init__(self, table: Tensor, learning_rate: float, weight_decay: float) -> None:
        self.table, self.learning_rate, self.weight_decay = table, learning_rate, weight_decay
        # A tensor, so that a CUDA graph's replay advances it.
        self.steps = table.new_zeros((), dtype=torch.float64)
        self.mean, self.square = torch.zeros_like(table), torch.zeros_like(table)

    def take_step(self, gradient: Tensor) -> None:
        self.steps += 1
        steps: Any = self.steps.item() if gradient.is_cpu else self.steps
        step_size = self.learning_rate * (1 - BETA2**steps) ** 0.5 / (1 - BETA1**steps)
        step = step_with_numba if gradient.is_cpu else step_with_torch
        step(self.table.detach(), self.mean, self.square, gradient, step_size, self.weight_decay)


def step_with_numba(
    table: Tensor,
    mean: Tensor,
    square: Tensor,
    gradient: Tensor,
    step_size: float,
    weight_decay: float,
) -> None:
    rows, values = gradient._indices().numpy()[0], gradient._values().contiguous().numpy()
    _update_rows(
        table.numpy(),
        mean.numpy(),
        square.numpy(),
        rows,
        values,
        np.float32(step_size),
        np.float32(weight_decay),
    )


def step_with_torch(
    table: Tensor,
    mean: Tensor,
    square: Tensor,
    gradient: Tensor,
    step_size: float,
    weight_decay: float,
) -> None:
    """Finding the distinct rows would synchronize the GPU, so a repeated row is written twice."""
    rows = gradient._indices()[0]
    weights, sums = table[rows], torch.empty_like(table).index_fill_(0, rows, 0)
    total = sums.index_add_(0, rows, gradient._values())[rows].add_(weights, alpha=weight_decay)
    with allow_unordered_writes():
        mean[rows] = new_mean = mean[rows].lerp_(total, 1 - BETA1)
        square[rows] = new_square = square[rows].lerp_(total.square(), 1 - BETA2)
        table[rows] = weights - step_size * new_mean / (new_square.sqrt() + EPSILON)


@numba.njit(cache=True, error_model="numpy")
def _update_rows(
    table: FloatArray,
    mean: FloatArray,
    square: FloatArray,
    rows: NDArray[np.int64],
    values: FloatArray,
    step_size: np.float32,
    weight_decay: np.float32,
) -> None:
    order = np.argsort(rows, kind="mergesort")
    total = np.zeros(table.shape[1], np.float32)
    for n, index in enumerate(order):
        row = rows[index]
        for k in range(len(total)):
            total[k] += values[index, k]
        if n + 1 < len(order) and rows[order[n + 1]] == row:
            continue
        for k in range(len(total)):
            gradient = total[k] + weight_decay * table[row, k]
            mean[row, k] += np.float32(1 - BETA1) * (gradient - mean[row, k])
            square[row, k] += np.float32(1 - BETA2) * (gradient * gradient - square[row, k])
            table[row, k] -= (
                step_size * mean[row, k] / (np.sqrt(square[row, k]) + np.float32(EPSILON))
            )
            total[k] = 0

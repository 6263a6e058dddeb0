"""Array routines that the other kernels and the layers share."""

import numba
import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from recproof.data.events import IntArray

FloatArray = NDArray[np.float32]


def to_numpy(tensor: Tensor) -> FloatArray:
    return tensor.detach().contiguous().numpy()


@numba.njit(cache=True)
def find_unique(values: NDArray[np.integer], limit: int) -> tuple[IntArray, IntArray]:
    """`np.unique` with its inverse, for values below `limit`, without sorting."""
    is_used = np.zeros(limit, np.bool_)
    for value in values:
        is_used[value] = True
    unique_values = np.flatnonzero(is_used)
    indices = np.empty(limit, np.int64)
    for index, value in enumerate(unique_values):
        indices[value] = index
    return unique_values, indices[values]


@numba.njit(cache=True, fastmath=True, error_model="numpy", inline="always")
def apply_softmax_in_place(values: FloatArray, start: int, end: int) -> None:
    maximum, total = np.float32(-3e38), np.float32(0)
    for i in range(start, end):
        maximum = max(maximum, values[i])
    for i in range(start, end):
        values[i] = np.exp(values[i] - maximum)
        total += values[i]
    for i in range(start, end):
        values[i] /= total

"""Batch building for click models, in one pass over each row's history."""

import numba
import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.models.kernels.arrays import FloatArray


@numba.njit(cache=True)
def select_histories(
    start: IntArray, end: IntArray, candidates: NDArray[np.integer], items: NDArray[np.integer]
) -> tuple[IntArray, IntArray]:
    """Return the index ranges [`start`, `end`) without the candidate's events, and offsets."""
    indices = np.empty((end - start).sum(), np.int64)
    offsets = np.zeros(len(start) + 1, np.int64)
    count = 0
    for n, candidate in enumerate(candidates):
        for index in range(start[n], end[n]):
            indices[count] = index
            count += items[index] != candidate
        offsets[n + 1] = count
    return indices[:count], offsets


@numba.njit(cache=True)
def compute_level_fractions(levels: IntArray, offsets: IntArray, level_count: int) -> FloatArray:
    """Return each level's fraction of each history, as (histories, `level_count`)."""
    fractions = np.zeros((len(offsets) - 1, level_count), np.float32)
    for n in range(len(fractions)):
        for index in range(offsets[n], offsets[n + 1]):
            fractions[n, levels[index]] += 1
        for level in range(level_count):
            fractions[n, level] /= max(offsets[n + 1] - offsets[n], 1)
    return fractions

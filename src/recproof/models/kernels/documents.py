"""Concatenation of each user's or item's reviews into one document."""

import numba
import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray


@numba.njit(cache=True)
def concatenate_reviews(
    tokens: NDArray[np.int32],
    offsets: IntArray,
    order: IntArray,
    bounds: IntArray,
    ids: IntArray,
    excluded_rows: IntArray,
    prefix_tokens: NDArray[np.int32],
    prefix_offsets: IntArray,
    max_length: int,
) -> tuple[NDArray[np.int32], IntArray]:
    joined = np.empty(len(ids) * max_length, np.int32)
    ends = np.zeros(len(ids) + 1, np.int64)
    end = 0
    for n, entity in enumerate(ids):
        limit = end + max_length
        for token in prefix_tokens[prefix_offsets[n] : prefix_offsets[n + 1]][:max_length]:
            joined[end] = token
            end += 1
        for row in order[bounds[entity] : bounds[entity + 1]]:
            if end == limit:
                break
            if row != excluded_rows[n]:
                for token in tokens[offsets[row] : offsets[row + 1]][: limit - end]:
                    joined[end] = token
                    end += 1
        ends[n + 1] = end
    return joined[:end], ends

"""Adds a weight to an item's score for each of its occurrences in the row's history."""

import numba
import numpy as np

from recproof.data.events import IntArray
from recproof.evaluation.ranks import Scores


@numba.njit(cache=True)
def add_history_counts(
    scores: Scores, items: IntArray, start: IntArray, end: IntArray, weight: np.float32
) -> None:
    for row in range(len(scores)):
        for item in items[start[row] : end[row]]:
            scores[row, item] += weight

"""The ranks of several held-out items for each user, under full ranking."""

from dataclasses import dataclass
from typing import Any, Self

import numba
import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.evaluation.ranks import MISS, TOP, Scores, compute_expected_gains, select_top_items

# How many candidates score above a row's item and how many tie with it. Then its user's best items.
LIST_RANKS = np.dtype(
    [(f"full:{count}", np.int32) for count in ("above", "tied")]
    + [(f"top:{position}", np.int32) for position in range(1, TOP + 1)]
)
# For a user with more targets, sorting the scores is faster than a vectorised pass for each target.
MAX_LINEAR_TARGETS = 1024


def rank_target_lists(scores: Scores, targets: IntArray, offsets: IntArray) -> NDArray[Any]:
    """Return a `LIST_RANKS` record for each of the targets `offsets[n]:offsets[n + 1]` of row `n`.

    An item with the score `-inf` is no candidate. As a target, it is a `MISS`.
    """
    top_items = select_top_items(scores, TOP).repeat(np.diff(offsets), axis=0)
    counts = _count_above_and_tied(scores, targets, offsets)
    return np.column_stack([counts, top_items]).view(LIST_RANKS)[:, 0]


@numba.njit(cache=True)
def _count_above_and_tied(
    scores: Scores, targets: IntArray, offsets: IntArray
) -> NDArray[np.int32]:
    counts = np.zeros((len(targets), 2), np.int32)
    for row in range(len(scores)):
        row_scores = scores[row]
        is_sorted = offsets[row + 1] - offsets[row] > MAX_LINEAR_TARGETS
        if is_sorted:
            row_scores = np.sort(row_scores)
        for index in range(offsets[row], offsets[row + 1]):
            target_score, above, at_least = scores[row, targets[index]], np.int32(0), np.int32(0)
            if target_score == -np.inf:
                counts[index, 0] = MISS
                continue
            if is_sorted:
                above = np.int32(
                    len(row_scores) - np.searchsorted(row_scores, target_score, "right")
                )
                at_least = np.int32(len(row_scores) - np.searchsorted(row_scores, target_score))
            else:
                for item in range(len(row_scores)):
                    above = np.int32(above + (row_scores[item] > target_score))
                    at_least = np.int32(at_least + (row_scores[item] >= target_score))
            counts[index, 0], counts[index, 1] = above, at_least - above - 1
    return counts


@dataclass(frozen=True)
class TargetRanks:
    """The ranks of each user's distinct targets, sorted by user and then by rank.

    Attributes:
        user: Each target's user, numbered consecutively from 0.
        above: The number of candidates with a higher score, or `MISS`.
        tied: The number of other candidates with an equal score.
    """

    user: IntArray
    above: IntArray
    tied: IntArray

    @classmethod
    def from_rows(cls, users: IntArray, items: IntArray, ranks: Any) -> Self:
        """`ranks` has the fields of `LIST_RANKS`. A repeated user-item pair is counted once."""
        above, tied = (np.asarray(ranks[f"full:{count}"], np.int64) for count in ("above", "tied"))
        rows = np.unique(users * (items.max() + 1) + items, return_index=True)[1]
        rows = rows[np.lexsort((above[rows], users[rows]))]
        return cls(np.unique(users[rows], return_inverse=True)[1], above[rows], tied[rows])

    @property
    def target_counts(self) -> IntArray:
        return np.bincount(self.user)

    def sum_by_user(self, values: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(self.user, values), np.float64)

    def compute_ndcg(self, cutoff: int) -> NDArray[np.float64]:
        """Return each user's expected NDCG when ties are broken uniformly at random."""

        def compute_gains(ranks: IntArray) -> NDArray[np.floating]:
            return (ranks <= cutoff) / np.log2(ranks + 1)

        counts = self.target_counts
        ideal_gains = np.cumsum(compute_gains(np.arange(1, counts.max() + 1)))[counts - 1]
        gains = compute_expected_gains(self.above, self.tied, compute_gains)
        return np.asarray(self.sum_by_user(gains) / ideal_gains)

"""The rank of each held-out item under a model's scores."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.evaluation.protocols import PROTOCOLS, TAIL_SETS

TOP, BLOCK = 10, 64
# float32 or float64. A cast to float32 could overflow, or tie scores that differ.
Scores = NDArray[np.floating]
# Maps the ranks 1, 2, ... to their gains.
type GainFunction = Callable[[IntArray], NDArray[np.floating]]
# The count of higher scores for a target that its history hides. Every metric gives it 0.
MISS = np.iinfo(np.int32).max
SAMPLED_SETS = (*PROTOCOLS[:-1], *TAIL_SETS)
# For each set, how many candidates score above the target and how many tie with it. Then the
# best items of the whole catalogue.
RANKS = np.dtype(
    [
        (f"{name}:{count}", np.int32)
        for name in (*SAMPLED_SETS, "full")
        for count in ("above", "tied")
    ]
    + [(f"top:{position}", np.int32) for position in range(1, TOP + 1)]
)


def rank_targets(
    scores: Scores,
    items: IntArray,
    start: IntArray,
    end: IntArray,
    targets: IntArray,
    negatives: NDArray[np.int32],
) -> NDArray[Any]:
    """Rank `targets[n]` without the items `items[start[n]:end[n]]`. Overwrites `scores`.

    Under full ranking, a target that is one of those items is a `MISS`. The sampled protocols
    always list the target among their candidates, as the papers do.
    """
    target_scores = scores[np.arange(len(scores)), targets]
    hide_seen(scores, items, start, end)
    counts = _count_above_and_tied(scores, target_scores, targets, negatives)
    return np.column_stack([counts, select_top_items(scores, TOP)]).view(RANKS)[:, 0]


def compute_expected_gains(
    above: NDArray[np.integer], tied: NDArray[np.integer], compute_gains: GainFunction
) -> NDArray[Any]:
    """Return each row's expected gain when ties are broken uniformly at random."""
    is_ranked = above != MISS
    above = above * is_ranked
    ranks = np.arange(1, (above + tied).max() + 2)
    totals = np.append(0, np.cumsum(compute_gains(ranks)))
    expected: NDArray[Any] = (totals[above + tied + 1] - totals[above]) / (tied + 1) * is_ranked
    return expected


@numba.njit(cache=True)
def hide_seen(scores: Scores, items: IntArray, start: IntArray, end: IntArray) -> None:
    """Set the scores of each row's history, and of the padding column 0, to `-inf`."""
    for row in range(len(scores)):
        scores[row, 0] = -np.inf
        for item in items[start[row] : end[row]]:
            scores[row, item] = -np.inf


@numba.njit(cache=True)
def select_top_items(scores: Scores, count: int) -> NDArray[np.int32]:
    """Return each row's `count` best columns. The lower index wins a tie, and 0 pads a row."""
    best = np.zeros((len(scores), count), np.int32)
    for row in range(len(scores)):
        top_scores = np.full(count, -np.inf, scores.dtype)
        threshold = top_scores[-1]
        for first in range(0, scores.shape[1], BLOCK):
            # Most blocks hold no score above the threshold, and this test is vectorised.
            block, has_candidates = scores[row, first : first + BLOCK], np.int32(0)
            for n in range(len(block)):
                has_candidates |= block[n] > threshold
            for n in range(len(block) if has_candidates else 0):
                if block[n] > threshold:
                    position = count - 1
                    while position and block[n] > top_scores[position - 1]:
                        top_scores[position], best[row, position] = (
                            top_scores[position - 1],
                            best[row, position - 1],
                        )
                        position -= 1
                    top_scores[position], best[row, position] = block[n], first + n
                    threshold = top_scores[-1]
    return best


@numba.njit(cache=True)
def _count_above_and_tied(
    scores: Scores, target_scores: Scores, targets: IntArray, negatives: NDArray[np.int32]
) -> NDArray[np.int32]:
    counts = np.zeros((len(scores), 2 * negatives.shape[1] + 2), np.int32)
    for row in range(len(scores)):
        row_scores, target_score = scores[row], target_scores[row]
        for protocol in range(negatives.shape[1]):
            for item in negatives[row, protocol]:
                counts[row, 2 * protocol] += row_scores[item] > target_score
                counts[row, 2 * protocol + 1] += row_scores[item] == target_score
        above, tied = 0, 0
        for item in range(len(row_scores)):
            above += row_scores[item] > target_score
            tied += row_scores[item] == target_score
        is_hidden = row_scores[targets[row]] == -np.inf
        counts[row, -2], counts[row, -1] = (MISS, 0) if is_hidden else (above, tied - 1)
    return counts

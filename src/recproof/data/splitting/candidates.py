"""Which held-out rows are ranked, and the negatives that a split stores for them."""

from pathlib import Path

import numba
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recproof.data.baskets import find_basket_ends
from recproof.data.events import IntArray, Timeline
from recproof.data.splitting.popularity import read_popularity
from recproof.data.splitting.storage import HELD_OUT, UNKNOWN, Partition, read_partition

# A target costs time in proportion to its history. This limit keeps a user's total cost linear.
MAX_TARGETS_PER_USER = 1000
# Rejection sampling stops after this many draws for each negative.
MAX_DRAWS_PER_NEGATIVE = 32


def select_scored_rows(split: Path, partition: Partition) -> NDArray[np.bool_]:
    """Mark at most `MAX_TARGETS_PER_USER` evenly spaced rows of each user."""
    user_indices = read_partition(split, partition, "owner")["owner"].to_numpy()
    indices = pd.Series(user_indices).groupby(user_indices).cumcount().to_numpy()
    row_counts = np.bincount(user_indices)[user_indices]
    mask: NDArray[np.bool_] = indices * MAX_TARGETS_PER_USER % row_counts < MAX_TARGETS_PER_USER
    return mask


def write_candidates(split: Path, negative_count: int, seed: int) -> None:
    """Sample and store two sets of negatives: by training popularity, and uniformly."""
    popularity = read_popularity(split)
    uniform_weights = (np.arange(len(popularity)) != UNKNOWN).astype(np.int64)
    for partition_index, partition in enumerate(HELD_OUT):
        events, rng = (
            Timeline.from_split(split, partition),
            np.random.default_rng([seed, partition_index]),
        )
        is_scored = select_scored_rows(split, partition)
        targets = events.row_indices[is_scored]
        basket_end = find_basket_ends(events.basket_start)[targets]
        rows = (events.get_column("entry"), events.start[targets], basket_end)
        negatives = np.zeros((len(is_scored), 2, negative_count), np.int32)
        for protocol, weights in enumerate((popularity, uniform_weights)):
            negatives[is_scored, protocol] = _sample_negatives(weights, *rows, negative_count, rng)
        np.save(split / f"{partition}-negatives.npy", negatives)


def read_candidates(split: Path, partition: Partition) -> NDArray[np.int32]:
    """Return an array of shape (rows, protocols, negatives), padded with 0."""
    return np.asarray(np.load(split / f"{partition}-negatives.npy", mmap_mode="r"))


@numba.njit(cache=True)
def _sample_negatives(
    weights: IntArray,
    items: IntArray,
    start: IntArray,
    end: IntArray,
    negative_count: int,
    rng: np.random.Generator,
) -> NDArray[np.int32]:
    """Sample in proportion to `weights`, without replacement and without `items[start:end]`."""
    negatives = np.zeros((len(end), negative_count), np.int32)
    weighted_items, candidate_count = (
        np.repeat(np.arange(len(weights)), weights),
        int((weights > 0).sum()),
    )
    excluded_in_row = np.full(len(weights), -1)
    for row in range(len(end)):
        available_count = candidate_count
        for item in items[start[row] : end[row]]:
            available_count -= excluded_in_row[item] != row and weights[item] > 0
            excluded_in_row[item] = row
        sampled_count, required_count = 0, min(negative_count, available_count)
        for _ in range(MAX_DRAWS_PER_NEGATIVE * negative_count):
            if sampled_count == required_count:
                break
            item = weighted_items[int(rng.random() * len(weighted_items))]
            if excluded_in_row[item] != row:
                excluded_in_row[item], negatives[row, sampled_count] = row, item
                sampled_count += 1
        if sampled_count < required_count:
            # Nearly all weight is excluded. Sorting exponential keys has the same distribution.
            remaining = np.flatnonzero((excluded_in_row != row) & (weights > 0))
            keys = -np.log1p(-rng.random(len(remaining))) / weights[remaining]
            for item in remaining[np.argsort(keys)[: required_count - sampled_count]]:
                negatives[row, sampled_count] = item
                sampled_count += 1
    return negatives

"""The NDCG@10 that scores every side. It needs only NumPy, so that peers can import it."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

FILE = "sequences.npz"
# The offset of each partition's target from the end of a sequence.
TARGET_OFFSETS = {"validation": 2, "test": 1}
USER_COUNT, CHUNK_SIZE, CUTOFF = 4000, 250, 10

# Maps histories to one score per catalogue item.
Scorer = Callable[[list[np.ndarray]], np.ndarray]


@cache
def read_sequences(directory: Path) -> list[np.ndarray]:
    """Each user's items. The last two are the validation and test targets, and 0 is no item."""
    with np.load(directory / FILE) as arrays:
        return np.split(arrays["items"], arrays["offsets"][1:-1])


def read_events(directory: Path, drop_last: int = 0) -> np.ndarray:
    """Return rows of (user, item, time), without each user's last `drop_last` events."""
    sequences = [items[: len(items) - drop_last] for items in read_sequences(directory)]
    users = np.arange(len(sequences)).repeat([len(items) for items in sequences])
    return np.column_stack([users, np.concatenate(sequences), np.arange(len(users))])


def compute_ndcg(scorer: Scorer, directory: Path, partition: str) -> float:
    """Rank all items outside the history, for evenly spaced users. A tie counts as half a rank."""
    all_sequences, offset = read_sequences(directory), TARGET_OFFSETS[partition]
    users = [
        all_sequences[n] for n in np.linspace(0, len(all_sequences) - 1, USER_COUNT).astype(int)
    ]
    ranks = []
    for first in range(0, USER_COUNT, CHUNK_SIZE):
        chunk = users[first : first + CHUNK_SIZE]
        for items, scores in zip(
            chunk, scorer([sequence[:-offset] for sequence in chunk]), strict=True
        ):
            scores[0] = scores[items[:-offset]] = -np.inf
            target_score = scores[items[-offset]]
            rank = (scores > target_score).sum() + ((scores == target_score).sum() + 1) / 2
            ranks.append(rank if np.isfinite(target_score) else np.inf)
    return float(np.mean(np.less_equal(ranks, CUTOFF) / np.log2(np.add(ranks, 1))))

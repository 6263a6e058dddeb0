"""Item popularity in the training partition, and the long tail."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recproof.data.events import IntArray
from recproof.data.splitting.storage import read_catalogue, read_partition


def read_popularity(split: Path) -> IntArray:
    """Return the training row count of each catalogue item."""
    items = read_partition(split, "train", "entry")["entry"].to_numpy()
    return np.bincount(items, minlength=len(read_catalogue(split)))


def is_tail(popularity: IntArray, tail_fraction: float) -> NDArray[np.bool_]:
    """Mark the least popular `tail_fraction` of the training items, and all other items.

    Ties go to the head in order of first appearance in the training rows.
    """
    head_count = max(round(np.count_nonzero(popularity) * (1 - tail_fraction)), 1)
    mask = np.ones(len(popularity), bool)
    mask[np.argsort(-popularity, kind="stable")[:head_count]] = False
    return mask

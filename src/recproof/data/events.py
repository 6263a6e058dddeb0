"""A split's rows as one array of events, in which a history is a pair of offsets."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from recproof.data.baskets import BASKET, find_run_starts
from recproof.data.splitting.storage import HELD_OUT, Partition, has_partition, read_partition

IntArray = NDArray[np.int64]


@dataclass(frozen=True)
class Timeline:
    """Events sorted by user, then by time."""

    events: pa.Table
    # For each event, the index of its user's first event.
    start: IntArray
    # For each row of the requested partition, its index in `events`.
    row_indices: IntArray
    # For each event, the index at which its basket begins, and so its history ends.
    basket_start: IntArray

    @classmethod
    def from_split(cls, split: Path, partition: Partition, *columns: str) -> "Timeline":
        """Read the events of `partition` and earlier partitions. Later ones are not opened."""
        partitions: list[Partition] = [
            "uncut" if partition != "train" and has_partition(split, "uncut") else "train"
        ]
        partitions += HELD_OUT[: HELD_OUT.index(partition) + 1] if partition in HELD_OUT else ()
        tables = [
            read_partition(split, name, "owner", "entry", BASKET, *columns) for name in partitions
        ]
        events = pa.concat_tables(tables)
        # In a random split, or with held-out files, a held-out row can precede a training row.
        keys = [
            events[name].to_numpy() for name in (BASKET, "owner") if name in events.schema.names
        ]
        order = np.lexsort(keys)
        row_indices = np.argsort(order)[len(events) - len(tables[-1]) :]
        user_indices, basket_ids = keys[-1][order], keys[0][order] if len(keys) > 1 else order
        start, basket_start = (
            find_run_starts(np.diff(ids, prepend=-1) != 0) for ids in (user_indices, basket_ids)
        )
        return cls(events.take(order), start, row_indices, basket_start)

    def get_column(self, name: str) -> NDArray[Any]:
        values: NDArray[Any] = self.events[name].to_numpy()
        return values.astype(np.int64 if values.dtype.kind == "i" else np.float64)


def compute_offsets(lengths: NDArray[Any]) -> IntArray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def filter_lists(
    values: NDArray[Any], offsets: IntArray, mask: NDArray[np.bool_]
) -> tuple[NDArray[Any], IntArray]:
    """Return the values and offsets of concatenated lists, filtered by `mask`."""
    return values[mask], compute_offsets(mask)[offsets]


def expand_ranges(start: IntArray, end: IntArray) -> tuple[IntArray, IntArray]:
    """Return the concatenated index ranges [`start`, `end`), and their offsets."""
    lengths = end - start
    offsets = compute_offsets(lengths)
    return np.arange(offsets[-1]) + (start - offsets[:-1]).repeat(lengths), offsets

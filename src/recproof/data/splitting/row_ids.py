"""Row ids of exported splits. They depend on the content, so stale predictions match no row."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.artifacts import read_inputs, read_record
from recproof.data.labels import read_labels
from recproof.data.splitting.storage import HELD_OUT, read_partition

# Ids have 11 digits, the most that a spreadsheet saves without an exponent.
_MIN_OFFSET, _OFFSET_COUNT = 10**10, 8 * 10**10


def compute_row_id_offset(split: Path, include_labels: bool) -> int:
    """Hash the values of the cleaned table, each partition's rows, and the click labels.

    All rows count, because a prediction also depends on the rows that its model was trained on.
    """
    digest = hashlib.sha256(read_record(read_inputs(split)["clean"])["table_sha256"].encode())
    for partition in ("train", *HELD_OUT):
        row_indices = read_partition(split, partition, "row")["row"].to_numpy()
        digest.update(np.append(row_indices, -1).astype("<i8").tobytes())
        if include_labels:
            digest.update(
                np.nan_to_num(read_labels(split, partition), nan=-1).astype("i1").tobytes()
            )
    return _MIN_OFFSET + int.from_bytes(digest.digest()) % _OFFSET_COUNT


def get_row_ids(row_indices: pa.ChunkedArray, offset: int) -> pa.ChunkedArray:
    return pc.add(row_indices.cast(pa.int64()), offset)

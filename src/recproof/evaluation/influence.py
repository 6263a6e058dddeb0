"""Each test user's influence on a score. The squared influences sum to the score's variance."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from recproof.evaluation.settings import Score

FILE = "influence.parquet"
# A score, and each row's influence on it if that is known.
Measurement = tuple[Score, NDArray[np.float64] | None]


def _get_column_name(slice: str, metric: str, protocol: str) -> str:
    return f"{slice} {metric} {protocol}"


class UserInfluences:
    def __init__(self, user_indices: NDArray[np.integer]) -> None:
        users, self.group_indices = np.unique(user_indices, return_inverse=True)
        self.columns: dict[str, NDArray[np.generic]] = {"owner": users}

    def add_score(self, score: Score, by_row: NDArray[np.float64]) -> None:
        sums = np.bincount(self.group_indices, by_row).astype(np.float32)
        self.columns[_get_column_name(score.slice, score.metric, score.protocol)] = sums

    def save(self, directory: Path) -> None:
        pq.write_table(pa.table(self.columns), directory / FILE, compression="zstd")


def read_influence(
    file: pq.ParquetFile, slice: str, metric: str, protocol: str
) -> NDArray[np.float64] | None:
    """Return the influences by user index, which is the same under every seed."""
    if (name := _get_column_name(slice, metric, protocol)) not in file.schema_arrow.names:
        return None
    user_indices, sums = (column.to_numpy() for column in file.read(["owner", name]).columns)
    return np.bincount(user_indices, sums).astype(np.float64)

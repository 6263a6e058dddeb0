"""The training data and input artifacts that a pretraining step may read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from recproof.data.graphs import get_graph_path
from recproof.data.schema import CONTEXT
from recproof.data.splitting.storage import (
    count_ids,
    get_field_sizes,
    read_batches,
    read_catalogue,
    read_fields,
    read_ids,
)


@dataclass(frozen=True)
class Context:
    _split: Path
    inputs: dict[str, Path]
    seed: int

    def read_training_texts(self) -> Iterator[pa.Array]:
        return read_batches(self._split, "train", "text")

    def read_catalogue(self) -> tuple[pa.Table, int]:
        """Return the item table, and the count of its leading rows that occur in training."""
        return read_catalogue(self._split), count_ids(self._split, "item")

    def read_graph(self, name: str) -> pa.Table | None:
        path = get_graph_path(self._split, name)
        return pq.ParquetFile(path).read() if path.exists() else None

    def read_training_fields(self) -> tuple[NDArray[np.int64], list[int]]:
        """Return the user, item and context indices of the training rows, and the field sizes."""
        return read_fields(self._split, "train"), list(get_field_sizes(self._split).values())

    def read_context_values(self) -> dict[str, list[str | None]]:
        fields = list(get_field_sizes(self._split))[2:]
        return {field.removeprefix(CONTEXT): read_ids(self._split, field) for field in fields}

"""A run's stored predictions, in the order of a partition's rows."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from recproof.data.splitting.storage import Partition


def write_predictions(
    run_directory: Path,
    partition: Partition,
    rows: pa.ChunkedArray,
    predicted: NDArray[Any],
    extra_columns: dict[str, Any],
) -> None:
    """`predicted` has a value, or a record, for each row."""
    columns = {name: predicted[name] for name in predicted.dtype.names or ()}
    columns = (columns or {"prediction": predicted}) | extra_columns
    pq.write_table(pa.table({"row": rows, **columns}), run_directory / f"{partition}.parquet")

"""Reorders, writes and reads large tables in batches, so that texts are not duplicated."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

BATCH_ROWS = 50_000
# Each of these batches visits every chunk of the texts, so they are larger.
TAKE_BATCH_ROWS = 250_000


def iterate_batches(table: pa.Table, rows: NDArray[np.intp]) -> Iterator[pa.Table]:
    """Yield `table.take(rows)` in batches, without first copying all texts into one array."""
    columns = {
        name: table[name] if name == "text" else table[name].combine_chunks()
        for name in table.schema.names
    }
    for batch_rows in np.split(rows, range(TAKE_BATCH_ROWS, len(rows), TAKE_BATCH_ROWS)):
        yield pa.table({name: _take_rows(column, batch_rows) for name, column in columns.items()})


def _take_rows(column: pa.Array | pa.ChunkedArray, rows: NDArray[np.intp]) -> pa.Array:
    if isinstance(column, pa.Array):
        return column.take(rows)
    order, starts = np.argsort(rows), np.cumsum([0, *map(len, column.chunks)])
    rows_by_chunk = np.split(rows[order], np.searchsorted(rows[order], starts[1:-1]))
    selections = [
        chunk.take(batch_rows - start)
        for chunk, batch_rows, start in zip(column.chunks, rows_by_chunk, starts, strict=False)
    ]
    return pa.chunked_array(selections, column.type).combine_chunks().take(np.argsort(order))


def write_rows(table: pa.Table, rows: NDArray[np.intp], path: Path) -> None:
    with pq.ParquetWriter(path, table.schema, compression="zstd") as file:
        for batch in iterate_batches(table, rows):
            file.write_table(batch)


def read_table(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        groups = [file.read_row_group(index, columns) for index in range(file.num_row_groups)]
        return pa.concat_tables(groups) if groups else file.read(columns)

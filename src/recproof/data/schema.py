"""Column names and types of the interaction table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Codes = NDArray[np.int64]
ID_ROLES = ("user", "item")
DROPPED = "dropped.parquet"
INTERACTIONS = "interactions.parquet"
# Prefix of context column names.
CONTEXT = "context:"
# The column of a format that gives the order of events, but no times.
ORDER = "order"
# The column of impression ids. Rows of one impression are unordered.
IMPRESSION = "impression"
# The column of fractional seconds.
FRACTION = "fraction"
# The column of positive event weights, such as quantities.
WEIGHT = "weight"
# The column of predefined partitions: 0 (training), `VALIDATION` or `TEST`.
PARTITION = "part"
VALIDATION, TEST = 1, 2
SCHEMA = pa.schema(
    {
        "user": pa.large_string(),
        "item": pa.large_string(),
        "rating": pa.float64(),
        "time": pa.float64(),
        "text": pa.large_string(),
    }
)


def encode_column(column: pa.ChunkedArray) -> Codes:
    """Return a code from 0 for each value. A plain column's follow their first appearance."""
    return encode_values(column)[0]


def encode_values(column: pa.ChunkedArray) -> tuple[Codes, pa.Array]:
    """Return the result of `encode_column`, and the value of each code."""
    if pa.types.is_dictionary(column.type):
        encoded = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if not encoded.null_count:
            codes = encoded.indices.to_numpy().astype(np.int64)
            if np.count_nonzero(np.bincount(codes)) == len(encoded.dictionary):
                return codes, encoded.dictionary
        codes, indices = encode_values(pa.chunked_array([encoded.indices]))
        return codes, encoded.dictionary.take(indices)
    encoded = pc.dictionary_encode(column, null_encoding="encode").combine_chunks()
    return encoded.indices.to_numpy().astype(np.int64), encoded.dictionary


def list_distinct_ids(ids: pa.ChunkedArray) -> pa.Array:
    """Return the distinct non-null values of a plain or dictionary-encoded column."""
    return pc.unique(ids).drop_null().cast(pa.large_string())


def decode_ids(table: pa.Table) -> pa.Table:
    """Return `table` with plain string ids. An import encodes them, so that it hashes them once."""
    return table.cast(
        pa.schema(SCHEMA.field(f.name) if f.name in ID_ROLES else f for f in table.schema)
    )


def find_repeat_candidates(*columns: NDArray[np.integer]) -> NDArray[np.intp]:
    """Return, in order, the rows whose hash occurs twice. They include every repeated row.

    Sorting one column of hashes is several times as fast as grouping by `columns`.
    """
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        np.add(hashes, column, out=hashes, dtype=np.uint64, casting="unsafe")
        hashes *= np.uint64(0x9E3779B97F4A7C15)
    sorted_hashes = np.sort(hashes)
    repeated_hashes = sorted_hashes[1:][sorted_hashes[1:] == sorted_hashes[:-1]]
    return np.flatnonzero(pc.is_in(hashes, pa.array(repeated_hashes)))


def get_context_names(schema: pa.Schema) -> list[str]:
    return [name.removeprefix(CONTEXT) for name in schema.names if name.startswith(CONTEXT)]

"""Reads Parquet files, directories of Parquet parts, and DataFrames."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from recproof.core.errors import RecproofError
from recproof.data.batches import BATCH_ROWS
from recproof.data.custom.cells import Cells
from recproof.data.custom.extraction import (
    ALWAYS_ALLOWED_DECODED_BYTES,
    CELL_BYTES,
    ColumnRequest,
    format_cell,
)
from recproof.data.io.lines import check_unpacked_size

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def read_frame_cells(frame: pd.DataFrame, request: ColumnRequest) -> Cells:
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    name = "the DataFrame"
    indices, names_by_role = request.select_columns(list(map(str, frame.columns)), name)
    columns = []
    for index in indices:
        series = frame.iloc[:, index]
        # A column of objects may mix numbers and text.
        is_mixed = series.dtype.name in ("object", "category")
        columns.append(pa.array(series.astype(object).map(format_cell) if is_mixed else series))
    return _build_cells(name, names_by_role, [_format_columns(columns, names_by_role)])


def read_parquet_cells(
    source: pa.NativeFile | Path, name: str, file_size: int, request: ColumnRequest
) -> Cells:
    return _read_parquet_files({source: {}}, name, file_size, request)


def read_parquet_directory(directory: Path, request: ColumnRequest) -> Cells:
    """Read the parts that Spark or pyarrow writes. A subdirectory `key=value` is a column."""
    partition_values_by_file = {}
    for path in sorted(directory.rglob("*")):
        segments = path.relative_to(directory).parts
        if path.is_file() and not any(segment.startswith(("_", ".")) for segment in segments):
            pairs = (unquote(segment).split("=", 1) for segment in segments[:-1] if "=" in segment)
            partition_values_by_file[path] = {
                key: "" if value == _HIVE_NULL else value for key, value in pairs
            }
    if not partition_values_by_file or any(
        path.suffix.lower() not in (".parquet", ".pq", "") for path in partition_values_by_file
    ):
        raise RecproofError(f"{directory}: a directory must hold only Parquet parts. Name a file.")
    # Such a table's log says which parts are still current.
    if (directory / "_delta_log").exists():
        raise RecproofError(f"{directory}: this is a Delta table. Export it as Parquet.")
    return _read_parquet_files(
        partition_values_by_file,
        str(directory),
        sum(path.stat().st_size for path in partition_values_by_file),
        request,
    )


def _read_parquet_files(
    partition_values_by_file: Mapping[pa.NativeFile | Path, dict[str, str]],
    name: str,
    file_size: int,
    request: ColumnRequest,
) -> Cells:
    """Read and concatenate files. Hive partition values become constant columns."""
    names_by_role: dict[str, str] = {}
    tables, decoded_size = [], 0

    def check_size(size: int) -> None:
        check_unpacked_size(name, size, file_size, ALWAYS_ALLOWED_DECODED_BYTES)

    for source, partition_values in partition_values_by_file.items():
        file_name = str(source) if isinstance(source, Path) else name
        try:
            metadata = pq.read_metadata(source)
            file_columns = metadata.schema.to_arrow_schema().names
            column_names = list(dict.fromkeys([*file_columns, *partition_values]))
            _, selected_columns = request.select_columns(column_names, file_name)
            if selected_columns != (names_by_role := names_by_role or selected_columns):
                raise RecproofError(f"{file_name}: its columns differ from the first part's")
            stored_columns = [n for n in dict.fromkeys(names_by_role.values()) if n in file_columns]
            chunks = _list_column_chunks(metadata, stored_columns)
            check_size(decoded_size + _estimate_size(metadata, chunks))
            for batch in _read_batches(source, stored_columns, chunks):
                columns = [
                    batch[n] if n in file_columns else pa.repeat(partition_values[n], len(batch))
                    for n in names_by_role.values()
                ]
                decoded_size += sum(map(_measure_decoded_size, columns))
                check_size(decoded_size)
                tables.append(_format_columns(columns, names_by_role))
        except (pa.ArrowException, OSError) as error:
            raise RecproofError(f"{file_name}: not a readable Parquet file ({error})") from None
    return _build_cells(name, names_by_role, tables)


def _list_column_chunks(
    metadata: pq.FileMetaData, column_names: list[str]
) -> list[pq.ColumnChunkMetaData]:
    prefixes = tuple(f"{name}." for name in column_names)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    return [chunk for chunk in chunks if f"{chunk.path_in_schema}.".startswith(prefixes)]


def _estimate_size(metadata: pq.FileMetaData, chunks: list[pq.ColumnChunkMetaData]) -> int:
    """Return a lower bound on the decoded size, from the footer alone."""
    widths = {column.path: max(column.length, CELL_BYTES) for column in metadata.schema}
    return sum(
        max(chunk.total_uncompressed_size, chunk.num_values * widths[chunk.path_in_schema])
        for chunk in chunks
    )


def _read_batches(
    source: pa.NativeFile | Path, column_names: list[str], chunks: list[pq.ColumnChunkMetaData]
) -> Iterator[pa.RecordBatch]:
    """Keep strings dictionary-encoded, so that a batch is measured before it expands."""
    dictionary_paths = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    batch_size = BATCH_ROWS
    for chunk in chunks:
        if any(encoding.startswith("DELTA") for encoding in chunk.encodings):
            dictionary_paths.discard(chunk.path_in_schema)
        # Each value can repeat the one before it, which can be as large as the chunk.
        if "DELTA_BYTE_ARRAY" in chunk.encodings:
            max_rows = ALWAYS_ALLOWED_DECODED_BYTES // chunk.total_uncompressed_size
            batch_size = min(batch_size, max(max_rows, 8))
    with pq.ParquetFile(source, read_dictionary=list(dictionary_paths)) as file:
        # The reader cannot join the dictionaries of a nested column across row groups.
        for group_index in range(file.num_row_groups):
            yield from file.iter_batches(batch_size, [group_index], column_names, use_threads=False)


def _measure_decoded_size(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type) and not pa.types.is_primitive(values.type.value_type):
        lengths = pc.binary_length(values.dictionary).take(values.indices)
        return CELL_BYTES * len(values) + int(pc.sum(lengths, min_count=0).as_py())
    if pa.types.is_struct(values.type):
        return sum(map(_measure_decoded_size, values.flatten()))
    if pa.types.is_nested(values.type):
        return _measure_decoded_size(values.values)
    return max(int(values.nbytes), CELL_BYTES * len(values))


def _format_column(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    dtype = values.type
    if pa.types.is_nested(dtype):
        return pa.array(map(format_cell, values.to_pylist()), pa.large_string())
    if dtype == pa.uuid() or pa.types.is_decimal(dtype) or pa.types.is_fixed_size_binary(dtype):
        return pa.array(map(format_cell, values.to_pylist()), pa.large_string())
    if isinstance(dtype, pa.ExtensionType):
        # The storage of a pandas period is its ordinal, which is not a timestamp.
        return pa.array(map(format_cell, values.to_pandas()), pa.large_string())
    if pa.types.is_floating(dtype):
        values = values.cast(pa.float32()) if pa.types.is_float16(dtype) else values
        distinct = pc.unique(values)
        # A float32 is read as its shortest decimal: 3.7, and not 3.700000047683716.
        decimals = distinct.cast(pa.string()).cast(pa.float64()).to_pylist()
        strings = pa.array(map(format_cell, decimals), pa.large_string())
        if pa.types.is_float32(dtype):
            # From 2**24, a float32 has lost digits. An id with an exponent is rejected.
            is_rounded = pc.greater(pc.abs(distinct), 2**24).fill_null(False)
            exponent_strings = pa.array((f"{value or 0:.8e}" for value in decimals), strings.type)
            strings = pc.if_else(is_rounded, exponent_strings, strings)
        return strings.take(pc.index_in(values, distinct))
    if pa.types.is_timestamp(dtype):
        values = values.cast(pa.timestamp(dtype.unit))
    return pc.utf8_trim_whitespace(values.cast(pa.large_string())).fill_null("")


def _format_columns(columns: Iterable[pa.Array], roles: Iterable[str]) -> pa.Table:
    return pa.table(list(map(_format_column, columns)), list(roles))


def _build_cells(name: str, names_by_role: dict[str, str], tables: list[pa.Table]) -> Cells:
    table = pa.concat_tables(tables) if tables else pa.table({})
    return Cells(name, table, names_by_role, np.arange(1, len(table) + 1), "row")

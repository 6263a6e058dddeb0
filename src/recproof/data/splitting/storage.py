"""A split's files. Users and items are encoded from the training partition alone."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from recproof.data.batches import BATCH_ROWS, write_rows
from recproof.data.items import ITEMS, reindex_items
from recproof.data.schema import (
    CONTEXT,
    encode_column,
    get_context_names,
)

# `uncut` is the training rows before new items were withheld. Only such a split has it.
Partition = Literal["train", "validation", "test", "uncut"]
PartitionRows = dict[Partition, NDArray[np.intp]]
HELD_OUT: tuple[Partition, ...] = ("validation", "test")
# The code of every user, item or context value that has no training row, and of UNK.
UNKNOWN = 0


def write_split(
    table: pa.Table, partitions: PartitionRows, directory: Path, items: pa.Table
) -> None:
    """Write the partitions. `user` and `item` are codes, and `UNKNOWN` without a training row.

    The `owner` column is a distinct index for every user. The `entry` column is the item's index in
    the catalogue, which equals its code for a training item.
    """
    partition_items = table["item"].take(np.concatenate(list(partitions.values())))
    catalogue = pa.concat_arrays([pa.nulls(1, partition_items.type), pc.unique(partition_items)])
    pq.write_table(reindex_items(items, catalogue), directory / ITEMS)
    table = table.append_column("entry", pc.index_in(table["item"], catalogue))
    table = table.append_column("owner", pa.array(encode_column(table["user"]), pa.int32()))
    pq.write_table(pa.table({"id": pc.unique(table["user"])}), _get_ids_path(directory, "owner"))
    for name in _list_fields(table.schema):
        training_ids = pc.unique(table[name].take(partitions["train"])).drop_null()
        ids = pa.concat_arrays([pa.nulls(1, training_ids.type), training_ids])
        codes = pc.index_in(table[name], ids).fill_null(UNKNOWN)
        table = table.set_column(table.schema.get_field_index(name), name, codes)
        pq.write_table(pa.table({"id": ids}), _get_ids_path(directory, name))
    table = table.append_column("row", pa.array(np.arange(len(table))))
    for partition, rows in partitions.items():
        write_rows(table, rows, directory / f"{partition}.parquet")


def read_partition(split: Path, partition: Partition, *columns: str) -> pa.Table:
    """Read those of `columns` that the partition has."""
    with pq.ParquetFile(split / f"{partition}.parquet") as file:
        return file.read([name for name in columns if name in file.schema_arrow.names])


def read_schema(split: Path) -> pa.Schema:
    return pq.read_schema(split / "train.parquet")


def read_batches(split: Path, partition: Partition, column: str) -> Iterator[pa.Array]:
    with pq.ParquetFile(split / f"{partition}.parquet") as file:
        for batch in file.iter_batches(BATCH_ROWS, columns=[column]):
            yield batch[0]


def has_partition(split: Path, partition: Partition) -> bool:
    return (split / f"{partition}.parquet").exists()


def read_catalogue(split: Path) -> pa.Table:
    return pq.ParquetFile(split / ITEMS).read()


def _list_fields(schema: pa.Schema) -> list[str]:
    return ["user", "item", *(CONTEXT + name for name in get_context_names(schema))]


def _get_ids_path(split: Path, field: str) -> Path:
    return split / f"{field.replace(':', '-')}-ids.parquet"


def read_ids(split: Path, field: str) -> list[str | None]:
    """Return the external id of each code of `field`."""
    ids: list[str | None] = pq.ParquetFile(_get_ids_path(split, field)).read()["id"].to_pylist()
    return ids


def count_ids(split: Path, field: str) -> int:
    """Return the number of codes of `field`, including `UNKNOWN`."""
    return int(pq.read_metadata(_get_ids_path(split, field)).num_rows)


def get_field_sizes(split: Path) -> dict[str, int]:
    """Return the number of codes of the user, item and context columns, by name."""
    return {field: count_ids(split, field) for field in _list_fields(read_schema(split))}


def read_fields(split: Path, partition: Partition) -> NDArray[np.int64]:
    """Return the codes as an array of shape (rows, fields)."""
    return np.column_stack(
        read_partition(split, partition, *get_field_sizes(split)).columns
    ).astype(np.int64)

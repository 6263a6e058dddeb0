"""Writes a comparison's splits under external ids, for another program to train on."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from recproof.comparison.declarations import read_declarations
from recproof.core.artifacts import read_inputs
from recproof.core.checksums import verify_artifact
from recproof.core.errors import RecproofError
from recproof.core.git_ignore import create_ignored_directory
from recproof.core.output_files import check_file_replaceable, resolve_link, write_output_file
from recproof.data.batches import BATCH_ROWS
from recproof.data.labels import read_labels
from recproof.data.schema import CONTEXT
from recproof.data.splitting.row_ids import compute_row_id_offset, get_row_ids
from recproof.data.splitting.storage import (
    HELD_OUT,
    Partition,
    get_field_sizes,
    read_catalogue,
    read_ids,
    read_partition,
)
from recproof.reporting.csv_format import format_csv
from recproof.serving.publications import Published
from recproof.tasks.base import load_task

_PARTITIONS: tuple[Partition, ...] = ("train", *HELD_OUT)


def check_table_path(path: Path, root: Path) -> None:
    """Raise unless `write_table` may write `path`, and the workspace `root` does not read it."""
    check_file_replaceable(resolve_link(path))
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise RecproofError(f"{path}: the name must end in .csv or .parquet")
    check_not_input(path, root)


def check_not_input(path: Path, root: Path) -> None:
    """Raise if a data set of the workspace `root` reads `path`."""
    for name, data in read_declarations(root).items():
        if any(map(path.resolve().is_relative_to, map(Path.resolve, data.get_paths().values()))):
            raise RecproofError(
                f"{path} is an input of the data set {name}. Choose another output path."
            )


def write_table(batches: Iterable[pa.Table], path: Path) -> int:
    """Write Parquet or CSV, by the suffix of `path`, and return the row count."""
    row_count, writer = 0, None
    with write_output_file(path) as temporary_path, temporary_path.open("wb") as file:
        for batch_index, batch in enumerate(batches):
            row_count += len(batch)
            if path.suffix.lower() == ".parquet":
                writer = writer or pq.ParquetWriter(file, batch.schema)
                writer.write_table(batch)
                continue
            file.write(format_csv([batch.schema.names] * (batch_index == 0)).encode())
            for chunk in batch.to_batches(BATCH_ROWS):
                file.write(format_csv(zip(*chunk.to_pydict().values(), strict=True)).encode())
        if writer:
            writer.close()
    return row_count


def export_splits(
    root: Path, published: Published, output_directory: Path, suffix: str
) -> list[Path]:
    """Write a subdirectory for each seed, and return their paths. A refusal writes nothing."""
    task = load_task(published.task)
    splits = {
        output_directory / f"seed-{run.seed}": read_inputs(root / run.run)["split"]
        for run in published.runs
    }
    partition_files = {partition: f"{partition}.{suffix}" for partition in _PARTITIONS}
    for directory, split in splits.items():
        verify_artifact(split)
        for name in [
            *partition_files.values(),
            *map("{}.parquet".format, task.export_split(split)),
        ]:
            check_table_path(directory / name, root)
    for directory, split in splits.items():
        create_ignored_directory(directory)
        offset = compute_row_id_offset(split, task.uses_labels)
        for partition, name in partition_files.items():
            write_table([_read_rows(split, partition, task.uses_labels, offset)], directory / name)
        for stem, read_table in task.export_split(split).items():
            table = read_table()
            row_ids = get_row_ids(table["row"], offset)
            table = table.set_column(table.schema.get_field_index("row"), "row", row_ids)
            write_table([table], directory / f"{stem}.parquet")
    return list(splits)


def _read_rows(
    split: Path, partition: Partition, include_labels: bool, row_id_offset: int
) -> pa.Table:
    contexts = list(get_field_sizes(split))[2:]
    rows = read_partition(
        split, partition, "row", "owner", "entry", "rating", "weight", "time", "text", *contexts
    )
    columns = {"row": get_row_ids(rows["row"], row_id_offset)}
    columns["user"] = pa.array(read_ids(split, "owner")).take(rows["owner"])
    columns["item"] = read_catalogue(split)["item"].take(rows["entry"])
    if include_labels:
        columns["label"] = pa.array(read_labels(split, partition), from_pandas=True).cast(pa.int8())
    columns |= {
        name: rows[name]
        for name in ("rating", "weight", "time", "text")
        if name in rows.schema.names
    }
    for name in contexts:
        values = pa.array(read_ids(split, name), pa.string()).take(rows[name])
        columns[
            name.removeprefix(CONTEXT) + "_context" * (name.removeprefix(CONTEXT) in columns)
        ] = values
    return pa.table(columns)

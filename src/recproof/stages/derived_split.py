"""Derives a split from a held-out one: merges partitions into training, or adds weights."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa

from recproof.core.artifacts import Job, Metadata
from recproof.data.baskets import BASKET
from recproof.data.batches import read_table
from recproof.data.graphs import get_graph_path
from recproof.data.items import ITEMS
from recproof.data.schema import DROPPED, INTERACTIONS
from recproof.data.splitting import repeats
from recproof.data.splitting.candidates import write_candidates
from recproof.data.splitting.derived_settings import DerivedSplitSettings
from recproof.data.splitting.feedback import write_feedback_weights
from recproof.data.splitting.storage import (
    HELD_OUT,
    Partition,
    PartitionRows,
    has_partition,
    read_partition,
    write_split,
)


def _merge_partitions(split: Path, merged: tuple[Partition, ...]) -> PartitionRows:
    """Return the row indices of each partition, with `merged` in the training partition."""
    is_uncut = "test" in merged and has_partition(split, "uncut")
    sources: tuple[Partition, ...] = ("uncut" if is_uncut else "train", *merged)
    training = pa.concat_tables(
        read_partition(split, name, BASKET, "owner", "row") for name in sources
    )
    # The order of `Timeline`: by user, then by basket, then by partition.
    keys = [
        training[name].to_numpy() for name in (BASKET, "owner") if name in training.schema.names
    ]
    order = np.lexsort(keys)
    partitions: PartitionRows = {"train": training["row"].to_numpy()[order]}
    for name in HELD_OUT:
        rows = read_partition(split, name, "row")["row"].to_numpy()
        partitions[name] = rows[:0] if name in merged else rows
    return partitions


def run_stage(job: Job[DerivedSplitSettings], output_directory: Path) -> Metadata:
    settings, source, cleaned = job.settings, job.inputs["held_out"], job.inputs["clean"]
    table, partitions = (
        read_table(cleaned / INTERACTIONS),
        _merge_partitions(source, settings.merged),
    )
    if settings.feedback and "text" in table.schema.names:
        table = table.drop_columns("text")
    write_split(table, partitions, output_directory, read_table(cleaned / ITEMS))
    # Copying the repeat rule keeps the decision under which the model was selected.
    for pattern in (get_graph_path(Path(), "*").name, DROPPED, repeats.FILE):
        for file in source.glob(pattern):
            shutil.copyfile(file, output_directory / file.name)
    if settings.feedback:
        write_feedback_weights(output_directory, settings.feedback)
    if settings.splitting.negatives and len(partitions["test"]):
        write_candidates(output_directory, settings.splitting.negatives, settings.seed)
    return {"rows": {partition: len(rows) for partition, rows in partitions.items()}}

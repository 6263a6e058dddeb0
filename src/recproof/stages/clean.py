"""Reads a data set's raw files into one cleaned table."""

from pathlib import Path

import pyarrow.parquet as pq

from recproof.core.artifacts import Job, Metadata, compute_sha256
from recproof.core.errors import RecproofError
from recproof.data.batches import write_rows
from recproof.data.cleaning.items import choose_items
from recproof.data.cleaning.rows import clean_rows
from recproof.data.contexts import count_values
from recproof.data.formats import read_format
from recproof.data.graphs import write_graph
from recproof.data.items import ITEMS
from recproof.data.schema import DROPPED, INTERACTIONS, ORDER
from recproof.data.settings import Cleaning


def run_stage(job: Job[Cleaning], output_directory: Path) -> Metadata:
    settings, files = job.settings, ", ".join(map(str, job.inputs.values()))
    if settings.format == "imported":
        files = "your data"
    raw, items, graph = read_format(settings.format, job.inputs, settings.options)
    try:
        items = choose_items(items, settings.attributes, raw["item"])
        cleaned = clean_rows(raw, settings)
    except RecproofError as error:
        raise RecproofError(f"{files}: {error}") from None
    if not len(cleaned.rows):
        drop_counts = "".join(
            f"; {count} dropped: {reason}" for reason, count in cleaned.dropped.items()
        )
        raise RecproofError(f"{files}: no usable row ({len(raw)} read{drop_counts})")
    if settings.table_sha256 not in (None, cleaned.checksum):
        raise RecproofError(
            f"{files}: wrong checksum. The cleaned table's is {cleaned.checksum}, and the data set "
            f"pins {settings.table_sha256}. Replace the file or, if the table changed on purpose, "
            "its `table_sha256` in workflow/datasets."
        )
    write_rows(cleaned.source, cleaned.rows, output_directory / INTERACTIONS)
    pq.write_table(items, output_directory / ITEMS, compression="zstd")
    pq.write_table(cleaned.get_dropped_pairs(), output_directory / DROPPED, compression="zstd")
    write_graph(output_directory, graph)
    return {
        "raw_sha256": {role: compute_sha256(path) for role, path in job.inputs.items()},
        "rows_in": len(raw),
        "dropped": cleaned.dropped,
        "sizes": cleaned.count_sizes(),
        "is_ordered": bool({"time", ORDER} & set(cleaned.source.schema.names)),
        "contexts": count_values(cleaned.select_without_texts()),
        "table_sha256": cleaned.checksum,
    }

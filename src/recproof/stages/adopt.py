"""Imports the user's files as the common tables."""

from collections.abc import Mapping
from pathlib import Path

from recproof.core.artifacts import Job, Metadata
from recproof.data.custom.importing import read_data, write_tables
from recproof.data.custom.settings import CustomData
from recproof.data.custom.table_sources import Source
from recproof.data.graphs import NAMES, TRIPLES
from recproof.data.io.tables import Tables
from recproof.data.schema import list_distinct_ids


def run_stage(job: Job[CustomData], output_directory: Path) -> Metadata:
    return adopt_sources(job.settings, job.inputs, output_directory)


def adopt_sources(
    data: CustomData, sources: Mapping[str, Source], output_directory: Path
) -> Metadata:
    tables, metadata = read_sources(data, sources)
    return metadata | write_tables(tables, output_directory)


def read_sources(data: CustomData, sources: Mapping[str, Source]) -> tuple[Tables, Metadata]:
    """Read `sources`, and add the graph's counts and any coverage error to the metadata."""
    tables, metadata = read_data(data, sources)
    if TRIPLES in metadata["declared"]["knowledge"]:
        # The linker's imports are slow, and only a graph needs them.
        from recproof.pretraining.graph_coverage import measure_graph

        rows, items, graph = tables
        metadata["graph"], error_message = measure_graph(
            list_distinct_ids(rows["item"]), items, graph[TRIPLES], graph.get(NAMES)
        )
        if error_message:
            metadata["refused"][TRIPLES] = error_message
    return tables, metadata

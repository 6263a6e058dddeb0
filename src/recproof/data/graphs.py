"""File and column names of a stored knowledge graph."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

TRIPLES, NAMES, VECTORS = "triples", "names", "vectors"
TRIPLE_COLUMNS = ("head", "relation", "tail")
ENTITY_COLUMNS = ("head", "tail")


def list_entities(triples: pa.Table) -> pa.Array:
    """Return the distinct heads, followed by the other distinct tails."""
    chunks = [*triples["head"].chunks, *triples["tail"].chunks]
    return pc.unique(pa.chunked_array(chunks, triples["head"].type))


def format_graph_counts(counts: Mapping[str, int]) -> str:
    return (
        "{triples:,} triples, {entities:,} entities and {relations:,} relations. "
        "Items with a triple: {covered_items:,} of {items:,} ({share:.1%})"
    ).format(**counts, share=counts["covered_items"] / max(counts["items"], 1))


def get_graph_path(directory: Path, name: str) -> Path:
    return directory / f"graph-{name}.parquet"


def write_graph(directory: Path, graph: Mapping[str, pa.Table]) -> None:
    for name, table in graph.items():
        pq.write_table(table, get_graph_path(directory, name), compression="zstd")

"""A custom data set, as stored by `data.custom.importing`."""

from pathlib import Path

from recproof.data.batches import read_table
from recproof.data.graphs import NAMES, TRIPLES, VECTORS, get_graph_path
from recproof.data.io.tables import Tables
from recproof.data.items import ITEMS


def read_dataset(rows: Path) -> Tables:
    items = rows.with_name(ITEMS)
    graph = {name: get_graph_path(rows.parent, name) for name in (TRIPLES, NAMES, VECTORS)}
    return Tables(
        read_table(rows),
        read_table(items) if items.exists() else None,
        {name: read_table(path) for name, path in graph.items() if path.exists()},
    )

"""Selects the rows and attributes of the cleaned item table."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.errors import RecproofError, format_unknown_name
from recproof.data.io.column_names import normalize_name
from recproof.data.io.tables import collect_items
from recproof.data.items import MENTIONS, reindex_items


def choose_items(
    items: pa.Table | None, attributes: Sequence[str], ids: pa.ChunkedArray
) -> pa.Table:
    """Return the items that occur in `ids`, with their titles and `attributes`."""
    if items is None:
        items = collect_items(Path(), [], [])
    elif len(ids) and not pc.any(pc.is_in(items["item"], ids)).as_py():
        raise RecproofError("the item file describes none of the items that have rows")
    columns_by_name = {
        normalize_name(name.partition(":")[2]): name for name in items.schema.names if ":" in name
    }
    for name in attributes:
        if normalize_name(name) not in columns_by_name:
            raise RecproofError(
                f"attributes: {format_unknown_name('attribute', name, columns_by_name)}"
            )
    columns = ["item", "title", *(columns_by_name[normalize_name(name)] for name in attributes)]
    columns += [MENTIONS] * (MENTIONS in items.schema.names)
    return reindex_items(items.select(columns), pc.unique(ids).drop_null())

"""The table of items: a title, and attributes that are sets of tags or numbers."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

ITEMS = "items.parquet"
# Prefixes of attribute column names.
TAGS, NUMBER = "tags:", "number:"
MENTIONS = "mentions"


class Mention(NamedTuple):
    """An entity, and the characters of a title that name it."""

    entity: str
    start: int
    end: int


def reindex_items(items: pa.Table, ids: pa.Array) -> pa.Table:
    """Return one row per id in `ids`, with nulls for ids that `items` lacks."""
    return items.take(pc.index_in(ids, items["item"])).set_column(0, "item", ids)

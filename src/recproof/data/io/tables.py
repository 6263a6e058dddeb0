"""Builds Arrow tables from parsed rows."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from recproof.core.errors import RecproofError
from recproof.data.batches import BATCH_ROWS
from recproof.data.items import MENTIONS, NUMBER, TAGS, Mention
from recproof.data.schema import CONTEXT, FRACTION, SCHEMA


class Review(NamedTuple):
    """None is a missing value. `time` is in seconds since 1970."""

    user: str | None
    item: str | None
    rating: float | None
    time: float | None
    text: str


def build_table(rows: Iterable[Sequence[Any]], schema: pa.Schema) -> pa.Table:
    row_iterator, batches = iter(rows), []
    while batch := list(islice(row_iterator, BATCH_ROWS)):
        batches.append(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))
    return pa.Table.from_batches(batches, schema)


def build_string_table(rows: Iterable[Sequence[str | None]], *names: str) -> pa.Table:
    return build_table(rows, pa.schema((name, pa.large_string()) for name in names))


def build_review_table(
    reviews: Iterable[tuple[Any, ...]], contexts: Sequence[str] = ()
) -> pa.Table:
    """Build a table from rows of `Review` fields followed by one value per context."""
    schema = pa.schema([*SCHEMA, *((CONTEXT + name, pa.large_string()) for name in contexts)])
    return split_subseconds(build_table(reviews, schema))


def split_subseconds(table: pa.Table) -> pa.Table:
    """Cast `time` to integer seconds, and add a `FRACTION` column if any is fractional."""
    seconds = pc.floor(table["time"])
    fraction = pc.subtract(table["time"], seconds).fill_null(0)
    table = table.set_column(table.schema.get_field_index("time"), "time", seconds.cast(pa.int64()))
    return table.append_column(FRACTION, fraction) if pc.max(fraction).as_py() else table


class Tables(NamedTuple):
    """The result of a reader."""

    interactions: pa.Table
    items: pa.Table | None = None
    # The tables of `data.graphs`, by name.
    graph: Mapping[str, pa.Table] = {}


def collect_items(
    path: Path,
    rows: Iterable[tuple[Any, ...]],
    tag_columns: Sequence[str],
    numeric_columns: Sequence[str] = (),
) -> pa.Table:
    """Build the item table from rows of an id, a title, tag tuples, then numeric values."""
    rows_by_id: dict[str, tuple[Any, ...]] = {}
    for row in rows:
        if row[0] is not None and rows_by_id.setdefault(row[0], row) != row:
            raise RecproofError(f"{path}: the item {row[0]} is described twice, and differently")
    schema = pa.schema(
        [
            ("item", pa.large_string()),
            ("title", pa.large_string()),
            *((TAGS + name, pa.list_(pa.string())) for name in tag_columns),
            *((NUMBER + name, pa.float64()) for name in numeric_columns),
        ]
    )
    columns = list(zip(*rows_by_id.values(), strict=True))
    return pa.table(columns, schema=schema) if columns else schema.empty_table()


def add_mentions(items: pa.Table, mentions: Mapping[str, Sequence[Mention]]) -> pa.Table:
    mention_type = pa.struct({"entity": pa.string(), "start": pa.int32(), "end": pa.int32()})
    lists = [mentions.get(item, []) for item in items["item"].to_pylist()]
    return items.append_column(MENTIONS, pa.array(lists, pa.list_(mention_type)))
